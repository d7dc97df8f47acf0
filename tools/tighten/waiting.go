package main

import (
	"slices"
	"strings"
)

// To switch goroutines or move a stack, Go unwinds WebAssembly's whole stack, and later resumes each frame through the
// dispatch at the top of its function. So every call is also a way into its function, which costs a block and a table
// entry, and keeps engines from optimizing the loops around it.
//
// If only one goroutine runs the program's own code, its frames need not unwind, because they always resume in the
// reverse order of their calls. Such a function waits instead: it calls whatever may unwind through a stub, which runs
// the other goroutines until the callee has returned. A function that waits is entered only at its top. It answers 1
// only when a panic has ended it, and then its caller, if that waits too, has no deferred call and has ended as well.

// runtimePackages start the names of functions that the collector's goroutines may run.
var runtimePackages = []string{"runtime.", "internal_", "sync.", "sync_", "unique.", "weak."}

// startGoroutines names the functions by which a program gets its code to run on another goroutine.
var startGoroutines = []string{"runtime.newproc", "runtime.newcoro", "runtime.SetFinalizer", "runtime.AddCleanup", "time.AfterFunc"}

func hasAnyPrefix(name string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// isProgram reports whether a function is the program's own, and neither the runtime's nor a wrapper of the linker.
func (m *module) isProgram(index int) bool {
	name := m.names[index]
	return strings.Contains(name, ".") && !hasAnyPrefix(name, runtimePackages)
}

// hasOneGoroutine reports whether all of the program's own code runs on one goroutine.
func (m *module) hasOneGoroutine(functions []function) bool {
	for i, f := range functions {
		starts := func(in instruction) bool { return hasAnyPrefix(m.callee(in), startGoroutines) }
		if m.isProgram(m.imports+i) && slices.ContainsFunc(f.code, starts) {
			return false
		}
	}
	return true
}

// hasTailCall reports whether a function passes on a callee's answer. It then answers 1 without having ended.
func (f *flow) hasTailCall(m *module) bool {
	for i, in := range f.code[1:] {
		call := f.code[i]
		if in.op == opReturn && (call.op == opCallIndirect || call.op == opCall && !neverReturns(m.callee(call))) {
			return true
		}
	}
	return false
}

// anyCallee stands for the callee of an indirect call.
const anyCallee = -1

// stubs makes the functions through which those that wait call those that may unwind.
type stubs struct {
	*module
	tables    *tables
	waits     []bool          // by body
	functions []function      // by body; the stubs are appended
	indexOf   map[int64]int64 // of each callee's stub
}

// redirect sends the calls of a waiting function through stubs where they need one.
func (s *stubs) redirect(f *flow) {
	var out []instruction
	for i, in := range f.code {
		resumes := startsWith(f.code[i+1:], reloadSP[0], reloadSP[1], is(opJumpIf, f.unwindLabel()))
		switch {
		case in.op == opCallIndirect && resumes:
			// The operands were the PC at which to enter, which is zero, and the callee. The stub takes only the callee.
			if !endsWith(out, is(opI32Const, 0), is(opLocalGet, localPC)) {
				panic("an indirect call has an unknown shape")
			}
			out = slices.Delete(out, len(out)-2, len(out)-1)
			in = is(opCall, s.stub(anyCallee))
		case in.op == opCall && (resumes && s.mayUnwind(in.n) || growsStack(s.callee(in))):
			in.n = s.stub(in.n)
		}
		out = append(out, in)
	}
	f.code = out
}

// mayUnwind reports whether a function can answer 1 and expect to be resumed.
func (s *stubs) mayUnwind(index int64) bool {
	body := int(index) - s.imports
	if s.waits[body] {
		return false
	}
	// What has no calls, such as memmove, always answers 0, unless it is assembly that switches stacks.
	code := s.functions[body].code
	for i, in := range code {
		if in.op == opCall || in.op == opCallIndirect || in.op == opReturn && !endsWith(code[:i], is(opI32Const, 0)) {
			return true
		}
	}
	return !endsWith(code, bare(opUnreachable), bare(opEnd))
}

// The stubs' locals, after the two that Go's functions have.
const (
	localGoroutine = 2
	localDepth     = 3
)

// stub is the index of a function that calls callee and waits for it to return.
//
// It knows its caller's frame by the goroutine and the distance from the top of the stack, which stay the same when
// the stack moves. If that goroutine is about to resume a frame nearer to the top, a panic has ended the caller.
func (s *stubs) stub(callee int64) int64 {
	if index, ok := s.indexOf[callee]; ok {
		return index
	}
	goroutine := list(is(opGlobalGet, globalG), bare(opWrap))
	depth := slices.Concat(goroutine, list(load32(int64(s.tables.stackTop)), is(opGlobalGet, globalSP), bare(opI32Sub)))

	prologue, call := reloadSP, list(is(opI32Const, 0), is(opCall, callee))
	if callee == anyCallee {
		prologue, call = nil, list(is(opI32Const, 0), is(opLocalGet, 0), callIndirect)
	}
	answer := slices.Concat(depth, list(is(opLocalGet, localDepth), bare(opI32Ne)))
	if growsStack(s.callee(is(opCall, callee))) {
		answer = resumeNext // the caller starts again from its top
	}
	code := slices.Concat(
		prologue,
		goroutine, list(is(opLocalSet, localGoroutine)),
		depth, list(is(opI32Const, wordBytes), bare(opI32Sub), is(opLocalSet, localDepth)), // without the return address
		call, list(bare(opI32Eqz), is(opIf, noResult), is(opI32Const, 0), bare(opReturn), bare(opEnd)),

		list(is(opLoop, noResult)),
		goroutine, list(is(opLocalGet, localGoroutine), bare(opI32Ne)),
		depth, list(is(opLocalGet, localDepth), bare(opI32GtU), bare(opI32Or), is(opIf, noResult)),
		resumeNext, list(bare(opDrop), is(opBr, 1), bare(opEnd), bare(opEnd)),

		answer, list(bare(opEnd)),
	)
	s.indexOf[callee] = int64(s.imports + len(s.functions))
	s.functions = append(s.functions, function{locals: []byte{1, 3, typeI32}, code: code})
	return s.indexOf[callee]
}

var callIndirect = instruction{op: opCallIndirect, n: goFunctionType, extra: "\x00"}

// resumeNext does one step of the runtime's wasm_pc_f_loop: it enters the function whose address is below the stack pointer.
var resumeNext = list(
	is(opGlobalGet, globalSP), is(opI32Const, wordBytes), bare(opI32Sub), instruction{op: opI32Load16U, extra: "\x01"},
	is(opGlobalGet, globalSP), is(opI32Const, wordBytes), bare(opI32Sub), instruction{op: opI32Load, n: pcBits / 8, extra: "\x01"},
	callIndirect,
)
