package main

import (
	"fmt"
	"slices"
	"strings"
)

// To switch goroutines or move a stack, Go unwinds WebAssembly's whole stack, and later resumes each frame through the
// dispatch at the top of its function. So every call is also a way into its function, which costs a block and a table
// entry, and keeps engines from optimizing the loops around it.
//
// If only one goroutine runs the program's own code, its frames need not unwind, because they always resume in the
// reverse order of their calls. Such a function waits instead: it calls whatever may unwind through a stub, which runs
// the other goroutines until the callee has returned (see bridge.go). A function with a deferred call never waits.
//
// Functions that wait call each other in a cheaper way than Go's:
//
//	           Go's way                                      Among those that wait
//	takes      the PC at which to enter                      the return address and the stack pointer
//	answers    1 to unwind, else 0                           0 if a fault or a panic has ended it, else the stack pointer
//	the stack  is in a global, stored at each change         is stored only on the way into a stub
//
// When a callee has ended, so has its caller, which has no deferred call that could recover. Arguments, results and
// frames stay where Go puts them, so the collector finds what it expects.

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
func (f *flow) hasTailCall() bool {
	for i, in := range f.code {
		if (in.op == opCall || in.op == opCallIndirect) && startsWith(f.code[i+1:], reloadSP[0], reloadSP[1], bare(opReturn)) {
			return true
		}
	}
	return false
}

// The shapes of Go's code that wait replaces, as peephole leaves them.
var (
	loadGuard    = list(get(localSP), is(opGlobalGet, globalG), bare(opWrap), is(opI32Load, anything))
	addToGuard   = list(i32(anything), bare(opI32Add)) // for a large frame
	callGrow     = slices.Concat(list(bare(opI32LeU), is(opIf, noResult)), directCall, list(bare(opReturn), bare(opEnd)))
	pushFrame    = list(get(localSP), i32(anything), bare(opI32Sub), tee(localSP), is(opGlobalSet, globalSP))
	popAndReturn = list(tee(localSP), is(opGlobalSet, globalSP), i32(0), bare(opReturn))
	indirectCall = slices.Concat(pushReturn, takeNumber, list(i32(0), get(localPC), callIndirect))
	takeNumber   = list(is(opI64Const, pcBits), bare(opI64ShrU), bare(opWrap), set(localPC)) // of the function at an address
)

// A prologue is what a function does before its own code.
type prologue struct {
	frame int64 // in bytes, without the return address
	// grow is the function that makes the stack larger, or 0 if the function does not check. It runs unless the stack
	// pointer is more than extra bytes above the guard.
	grow, extra int64
}

// cutPrologue takes the check of the stack and the making of the frame off the front of the code.
func (f *flow) cutPrologue(m *module) (p prologue) {
	code := f.code[1:] // after the first label
	if startsWith(code, loadGuard...) {
		check, extra := code[len(loadGuard):], int64(0)
		if startsWith(check, addToGuard...) {
			check, extra = check[len(addToGuard):], check[0].n
		}
		if startsWith(check, callGrow...) && growsStack(m.callee(check[len(callGrow)-3])) {
			code, p.grow, p.extra = check[len(callGrow):], check[len(callGrow)-3].n, extra
		}
	}
	if startsWith(code, pushFrame...) && !startsWith(code, directCall...) {
		code, p.frame = code[len(pushFrame):], code[1].n
	}
	f.code = slices.Concat(f.code[:1], code)
	return p
}

// wait rewrites a function, whose prologue has been cut, to call and be called as those that wait do.
func (b *bridge) wait(body int) error {
	f := b.flows[body]
	var out []instruction
	for code := f.code; len(code) > 0; {
		length, replacement := b.replace(f, code)
		if length == 0 {
			if in := code[0]; in.op == opReturn || (in.op == opGlobalGet || in.op == opGlobalSet) && in.n == globalSP {
				return fmt.Errorf("%s uses the stack in an unknown way", b.names[b.imports+body])
			}
			length, replacement = 1, code[:1]
		}
		out, code = append(out, replacement...), code[length:]
	}
	f.code, f.entry, f.isShallow = out, b.entry(body), b.isShallow(int64(b.imports+body))
	return nil
}

// replace says how many instructions at the start of code to replace, and by what.
func (b *bridge) replace(f *flow, code []instruction) (int, []instruction) {
	afterCall := slices.Concat(reloadSP, list(is(opJumpIf, f.unwindLabel())))
	checkAnswer := list(tee(localSP), bare(opI32Eqz), is(opJumpIf, f.unwindLabel()))
	switch {
	case startsWith(code, directCall...):
		callee := code[len(directCall)-1].n
		address := code[returnAddressIndex].n
		if b.isShallow(callee) {
			address = 0
		}
		call := list(i32(address), get(localSP), is(opCall, b.target(callee)))
		if startsWith(code[len(directCall):], bare(opReturn)) { // it panics
			return len(directCall) + 1, append(call, bare(opReturn))
		}
		if !b.mayEnd(callee) {
			checkAnswer = list(set(localSP))
		}
		if startsWith(code[len(directCall):], afterCall...) {
			return len(directCall) + len(afterCall), append(call, checkAnswer...)
		}
	case startsWith(code, slices.Concat(indirectCall, afterCall)...):
		call := list(i32(code[returnAddressIndex].n), get(localSP), get(localPC), is(opCall, b.stub(anyCallee)))
		return len(indirectCall) + len(afterCall), slices.Concat(takeNumber, call, checkAnswer)
	case code[0].op == opCall && startsWith(code[1:], reloadSP...): // an import or a helper in assembly, which has no frame
		return 1 + len(reloadSP), code[:1]
	case startsWith(code, popAndReturn...):
		return len(popAndReturn), list(bare(opReturn))
	case startsWith(code, is(opLabel, f.unwindLabel()), i32(1), bare(opReturn)):
		return 3, list(code[0], i32(0), bare(opReturn))
	}
	return 0, nil
}

// entry is the new prologue of a function that waits.
func (b *bridge) entry(body int) (code []instruction) {
	p := b.prologues[body]
	makeFrame := list(get(localSP), i32(p.frame+wordBytes), bare(opI32Sub))
	if b.isShallow(int64(b.imports + body)) {
		return append(makeFrame, set(localSP))
	}
	if p.grow != 0 {
		code = slices.Concat(
			b.isShortOfStack(get(localSP), p.extra), list(is(opIf, noResult)),
			list(get(localReturn), get(localSP), i32(int64(firstFunctionNumber+body)<<pcBits), i32(p.extra)),
			list(is(opCall, b.grower(p.grow)), set(localSP), bare(opEnd)),
		)
	}
	return slices.Concat(code, makeFrame, list(tee(localSP), get(localReturn), bare(opExtend), store64(p.frame)))
}

func (b *bridge) isShortOfStack(sp instruction, extra int64) []instruction {
	code := list(sp, is(opGlobalGet, globalG), bare(opWrap), load32(int64(b.tables.stackGuard)))
	if extra != 0 {
		code = append(code, i32(extra), bare(opI32Add))
	}
	return append(code, bare(opI32LeU))
}
