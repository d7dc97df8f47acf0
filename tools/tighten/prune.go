package main

import (
	"bytes"
	"slices"
	"strings"
)

// unusedRuntime starts the names of functions that run only for the execution tracer, for metrics and profiles, for
// debugging settings and tests, for threads and C, or to print stacks after the message of a fatal error.
var unusedRuntime = []string{
	"runtime.__trace", "runtime.traceAdvance", "runtime.traceAcquireEnabled", "runtime.traceRelease",
	"runtime.traceLocker.", "runtime.traceWriter.", "runtime.traceEventWriter.",
	"runtime.traceStack", "runtime.initMetrics", "runtime.schedtrace", "runtime.__statAggregate", "runtime.__heapStatsAggregate",
	"runtime.__schedStatsAggregate", "runtime.dopanic_m", "runtime.traceback1", "runtime.traceback2", "runtime.tracebackothers",
	"runtime.tracebacksomeothers", "runtime.tracebackHexdump", "runtime.goroutineheader", "runtime.printArgs",
	"runtime.printAncestor", "runtime.printcreatedby", "runtime.printCgo", "runtime.printOneCgo", "runtime.hexdump",
	"runtime.__hexdumper", "runtime.gcDumpObject", "runtime.__mspan_.reportZombies", "runtime.checkFinalizersAndCleanups",
	"runtime.findGoroutineLeaks", "runtime.doRecordGoroutineProfile", "runtime.runCheckmark", "runtime.printScavTrace",
	"runtime.dumpScanStats", "runtime.dumpgstatus", "runtime.fmtNSAsMS", "runtime.setCheckmark",
	"runtime.saveblockevent", "runtime.__synctestBubble_", "runtime.__mspan_.setUserArenaChunkToFault",
	"runtime.newm", "runtime.newextram", "runtime.mexit", "runtime.cgocall",
}

// startUp likewise names those that have done their work once a reactor has started.
var startUp = []string{"runtime.rt0_go", "runtime.schedinit", "runtime.doInit", "runtime.mProf_Malloc"}

// prune empties the functions that are listed as unused, and those that nothing else leads to. Types name their methods
// by offsets, which cannot be told from other data, so isMethod must say which functions those are. It returns the
// functions that may be called by their addresses.
func (m *module) prune(unused []string, isMethod func(index int) bool) (addressed map[int]bool) {
	addressed = map[int]bool{}
	live := map[int]bool{}
	var reach func(index int)
	reachAddress := func(address int64) {
		index := int(address>>pcBits) - firstFunctionNumber + m.imports
		addressed[index] = true
		reach(index)
	}
	reach = func(index int) {
		name := m.names[index]
		if index < m.imports || index >= m.imports+len(m.bodies) || live[index] || hasAnyPrefix(name, unused) {
			return
		}
		live[index] = true
		for _, in := range decodeFunction(m.bodies[index-m.imports]).code {
			if in.op == opCall {
				reach(int(in.n))
			} else if in.op == opI64Const {
				reachAddress(in.n)
			}
		}
	}
	for index, name := range m.names {
		isLinkers := !strings.Contains(name, ".") // such as the exports
		if isLinkers || isMethod(index) {
			addressed[index] = true
			reach(index)
		}
	}
	for word := range m.words() {
		reachAddress(word)
	}
	for i := range m.bodies {
		if !live[m.imports+i] {
			m.setBody(m.imports+i, bare(opUnreachable))
		}
	}
	return addressed
}

func (m *module) isEmpty(body int) bool {
	return bytes.Equal(m.bodies[body], []byte{0, opUnreachable, opEnd})
}

// thinTable puts an empty function in the place of each that is never called through the table. Runs of one index compress well.
func (m *module) thinTable(isNeeded func(body int) bool) {
	elements := m.section(sectionElement)
	r := reader(elements.content)
	r.take(2)       // one segment, for table 0
	r.instruction() // its offset
	r.byte()        // end
	count := r.unsigned()
	content := slices.Clone(elements.content[:len(elements.content)-len(r)])
	empty := 0
	for !m.isEmpty(empty) {
		empty++
	}
	for body := range count {
		if !isNeeded(body) {
			body = empty
		}
		content = appendUnsigned(content, m.imports+body)
	}
	elements.content = content
}

// mayBeMethod holds for all functions but the runtime's unexported ones.
func (m *module) mayBeMethod(index int) bool {
	name := m.names[index]
	last := name[strings.LastIndexByte(name, '.')+1:]
	return !strings.HasPrefix(name, "runtime.") || last != "" && last[0] < 'a'
}

// hasCode reports whether prune has left a function whose name starts with one of the prefixes.
func (m *module) hasCode(prefixes []string) bool {
	for body := range m.bodies {
		if hasAnyPrefix(m.names[m.imports+body], prefixes) && !m.isEmpty(body) {
			return true
		}
	}
	return false
}

func (m *module) setBody(index int, code ...instruction) {
	m.bodies[index-m.imports] = function{locals: []byte{0}, code: append(code, bare(opEnd))}.encode()
}
