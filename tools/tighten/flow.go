package main

import (
	"slices"
	"strings"
)

// A flow is a function as straight code with labels and jumps.
type flow struct {
	code []instruction
	// resumeAt is the label at which each value of localPC enters the function, or -1 if it cannot occur.
	resumeAt         []int
	labels           int
	unwind           int // the label that answers 1
	waits, isShallow bool
	// entry runs once, before the first label.
	entry []instruction
}

var (
	reloadSP = []instruction{is(opGlobalGet, globalSP), set(localSP)}
	// pushReturn precedes each call. The constant is the function's number above the PC's 16 bits.
	pushReturn = []instruction{
		get(localSP), i32(8), bare(opI32Sub), tee(localSP), is(opGlobalSet, globalSP),
		get(localSP), is(opI64Const, anything), is(opI64Store, 0),
	}
)

const (
	returnAddressIndex = 6 // in pushReturn
	pcBits             = 16
	pcMask             = 1<<pcBits - 1
)

// recoverFlow takes apart the shape that Go gives a function. It fails for any other.
//
//	block (unwind)  loop (dispatch)  block ... block  br_table PC  end
//	    segment 0  end  segment 1  end ...  segment n
//	end  unreachable  end  i32.const 1
func recoverFlow(m *module, code []instruction) (*flow, bool) {
	if !startsWith(code, reloadSP...) {
		return nil, false
	}
	code = code[len(reloadSP) : len(code)-1]
	unwinds := endsWith(code, bare(opUnreachable), bare(opEnd), i32(1))
	if unwinds {
		code = code[1 : len(code)-2]
	}
	code = code[:len(code)-1]
	dispatches := startsWith(code, is(opLoop, noResult), is(opBlock, noResult))
	if dispatches {
		code = code[1 : len(code)-1]
	}
	segmentOf, last := []int{0}, 0
	blocks := slices.IndexFunc(code, func(in instruction) bool { return in.op != opBlock })
	if blocks > 0 && startsWith(code[blocks:], get(localPC), bare(opBrTable), bare(opEnd)) {
		segmentOf, last, code = code[blocks+1].table, blocks-1, code[blocks+3:]
	} else if dispatches {
		return nil, false
	}
	labelOf := func(pc int64) int64 { return int64(clamped(segmentOf, int(pc))) }

	f := &flow{code: []instruction{is(opLabel, 0)}, labels: last + 2, unwind: last + 1, entry: reloadSP}
	segment, depth := 0, 0
	for _, in := range code {
		outside := int(in.n) - depth - (last - segment) // 0 for the construct around the segments
		switch {
		case in.op == opEnd && depth == 0:
			segment++
			f.code = append(f.code, is(opLabel, int64(segment)))
			continue
		case in.op == opBrTable:
			return nil, false
		case in.op != opBr && in.op != opBrIf || int(in.n) < depth:
			f.code = append(f.code, in)
		case in.op == opBr && dispatches && outside == 0 && endsWith(f.code, i32(anything), set(localPC)):
			at := len(f.code) - 2
			f.code = append(f.code[:at], is(opJump, labelOf(f.code[at].n)))
		case in.op == opBrIf && unwinds && (dispatches && outside == 1 || !dispatches && outside == 0):
			f.endCall(m)
		default:
			return nil, false
		}
		depth += nesting(in.op)
	}
	f.code = append(f.code, bare(opUnreachable), is(opLabel, f.unwindLabel()), i32(1), bare(opReturn))
	f.findResumePoints(m, segmentOf)
	return f, segment == last && depth == 0
}

// unwindLabel follows those of the segments. A callee answers 1 to unwind WebAssembly's stack, as when goroutines switch.
func (f *flow) unwindLabel() int64 { return int64(f.unwind) }

// endCall handles the answer of the call that ends the code.
func (f *flow) endCall(m *module) {
	if at := len(f.code) - len(reloadSP); neverReturns(m.callee(f.code[at-1])) {
		f.code = append(f.code[:at], bare(opReturn))
	} else {
		f.code = append(f.code, is(opJumpIf, f.unwindLabel()))
	}
}

// callee is the name of the function that an instruction calls directly, if it does.
func (m *module) callee(in instruction) string {
	if in.op != opCall {
		return ""
	}
	return m.names[int(in.n)]
}

func failsBounds(name string) bool {
	return strings.HasPrefix(name, "runtime.goPanicIndex") || strings.HasPrefix(name, "runtime.goPanicSlice")
}

const sigpanic = "runtime.sigpanic"

// neverReturns holds for functions that always unwind. After morestack, the caller starts again.
func neverReturns(name string) bool {
	panics := []string{sigpanic, "runtime.gopanic", "runtime.throw", "runtime.panicdivide", "runtime.panicshift"}
	return failsBounds(name) || growsStack(name) || slices.Contains(panics, name)
}

func growsStack(name string) bool {
	return name == "runtime.morestack" || name == "runtime.morestack_noctxt"
}

// findResumePoints keeps the segments that follow a call. Recovering from a panic resumes just before
// a call of deferreturn, so a function that has one keeps them all.
func (f *flow) findResumePoints(m *module, segmentOf []int) {
	resumes := make([]bool, f.labels)
	resumes[0] = true
	defers, pc := false, 0
	for i, in := range f.code {
		if startsWith(f.code[i:], pushReturn...) {
			pc = int(f.code[i+returnAddressIndex].n & pcMask)
		}
		if in.op == opCallIndirect || in.op == opCall && !neverReturns(m.callee(in)) {
			resumes[clamped(segmentOf, pc)] = true
		}
		defers = defers || m.callee(in) == "runtime.deferreturn"
	}
	for _, segment := range segmentOf {
		if !resumes[segment] && !defers {
			segment = -1
		}
		f.resumeAt = append(f.resumeAt, segment)
	}
}
