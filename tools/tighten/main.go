// Tighten makes a WebAssembly module from Go's linker smaller and faster, in place:
//
//	go run ./tools/tighten shaderopt.wasm
//
// Go's compiler sends every jump through one table at the top of its function, so that a goroutine can
// be resumed anywhere. Engines see no loops in that, and optimize little. Tighten restores real branches
// and loops, gives each function one block for all its failed bounds and nil checks, and drops what only
// stack traces need. A fault in a tightened module is still a panic that can be recovered, but it always
// reads as a nil dereference; run the native program to see the real one.
//
// The module must have been linked without -s, since functions are known by name.
package main

import (
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
)

// knownGo is the release whose code shapes and runtime tables this program knows.
const knownGo = "go1.26"

func main() {
	log.SetFlags(0)
	log.SetPrefix("tighten: ")
	if len(os.Args) != 2 {
		log.Fatal("usage: tighten MODULE.wasm")
	}
	if !strings.HasPrefix(runtime.Version(), knownGo) {
		log.Printf("leaving %s as it is, which is larger and slower: only the output of %s is known", os.Args[1], knownGo)
		return
	}
	data, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = os.WriteFile(os.Args[1], tighten(data), 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func tighten(data []byte) []byte {
	m := parseModule(data)
	t := findTables(m.memory)
	for i, body := range m.bodies {
		f := decodeFunction(body)
		if neverRuns(m.names[m.imports+i]) {
			f = function{locals: []byte{0}, code: []instruction{{op: opUnreachable}, {op: opEnd}}}
		} else if flow, ok := recoverFlow(m, f.code); ok {
			flow.simplify(m)
			t.renumber(flow, i)
			f.code = flow.structure()
		}
		m.bodies[i] = f.encode()
	}
	t.shrink()
	return m.encode()
}

// unusedRuntime starts the names of functions that run only for the execution tracer, for metrics, for
// debugging settings, or to print stacks after the message of a fatal error.
var unusedRuntime = []string{
	"runtime.__trace", "runtime.traceAdvance", "runtime.traceLocker.", "runtime.traceWriter.", "runtime.traceEventWriter.", "runtime.traceStack",
	"runtime.initMetrics", "runtime.schedtrace", "runtime.__statAggregate", "runtime.__heapStatsAggregate", "runtime.__schedStatsAggregate",
	"runtime.dopanic_m", "runtime.traceback1", "runtime.traceback2", "runtime.tracebackothers", "runtime.tracebacksomeothers", "runtime.tracebackHexdump",
	"runtime.goroutineheader", "runtime.printArgs", "runtime.printAncestor", "runtime.printcreatedby", "runtime.printCgo", "runtime.printOneCgo",
	"runtime.hexdump", "runtime.__hexdumper", "runtime.gcDumpObject", "runtime.__mspan_.reportZombies", "runtime.checkFinalizersAndCleanups",
	"runtime.findGoroutineLeaks", "runtime.doRecordGoroutineProfile", "runtime.runCheckmark", "runtime.printScavTrace",
}

func neverRuns(name string) bool {
	return slices.ContainsFunc(unusedRuntime, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}
