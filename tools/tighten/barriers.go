package main

import (
	"errors"
	"slices"
	"strings"
)

// A reactor is saved with a collector that stops the program for the whole of a collection (see package collector).
// So a function that waits, which only the program's goroutine runs, never finds write barriers on.

// findBarrierFlag is the address of runtime.writeBarrier. The module has no names for data, so it is known as the
// one 32-bit variable that every function with a barrier reads.
func findBarrierFlag(m *module, functions []function) (int64, error) {
	isBarrier := func(in instruction) bool { return strings.HasPrefix(m.callee(in), "runtime.gcWriteBarrier") }
	var candidates []int64
	first := true
	for i, f := range functions {
		if !m.isProgram(m.imports+i) || !slices.ContainsFunc(f.code, isBarrier) {
			continue
		}
		var read []int64
		for at, in := range f.code {
			if startsWith(f.code[at:], is(opI64Const, anything), bare(opWrap), is(opI64Load32U, 0)) && !slices.Contains(read, in.n) {
				read = append(read, in.n)
			}
		}
		if first {
			candidates, first = read, false
		}
		candidates = slices.DeleteFunc(candidates, func(address int64) bool { return !slices.Contains(read, address) })
	}
	if len(candidates) != 1 {
		return 0, errors.New("write barriers are guarded in an unknown way")
	}
	return candidates[0], nil
}

// dropBarriers makes the flag read as zero, which leaves the barriers dead.
func (f *flow) dropBarriers(flag int64) {
	var out []instruction
	holder := int64(-1) // Go often keeps the answer to "is it zero?" in a local for a few instructions
	for _, in := range peephole(f.code) {
		switch {
		case in.op == opLocalGet && in.n == holder:
			in = is(opI64Const, 1)
		case in.op == opLabel || in.op == opEnd || (in.op == opLocalSet || in.op == opLocalTee) && in.n == holder:
			holder = -1
		}
		if in.op == opLocalSet && endsWith(out, is(opI64Const, 0), bare(opI64Eqz), bare(opExtend)) {
			holder = in.n
		}
		out = append(out, in)
		if endsWith(out, i32(flag), is(opI64Load32U, 0)) {
			out = append(out[:len(out)-2], is(opI64Const, 0))
		}
	}
	f.code = out
}
