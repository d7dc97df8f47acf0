package main

import "slices"

// A fifth of Go's code pushes return addresses. Here the callee does it, once for all its callers. They pass
// the address, negated, in place of the PC at which to enter, which is never negative.

var (
	directCall = slices.Concat(pushReturn, list(is(opI32Const, 0), is(opCall, anything)))
	// pushForCaller follows reloadSP.
	pushForCaller = slices.Concat(
		list(is(opLocalGet, localPC), is(opI32Const, 0), bare(opI32LtS), is(opIf, noResult)),
		pushReturn[:returnAddressIndex],
		list(is(opI32Const, 0), is(opLocalGet, localPC), bare(opI32Sub), bare(opExtend), instruction{op: opI64Store, extra: "\x03"}),
		setPC(0), list(bare(opEnd)),
	)
)

// moveReturnAddresses rewrites the calls of functions that have enough callers to gain by it.
func moveReturnAddresses(m *module, functions []function) {
	const fewestCalls = 3
	calls := map[int64]int{}
	for _, f := range functions {
		for i := range f.code {
			if startsWith(f.code[i:], directCall...) {
				calls[f.code[i+len(directCall)-1].n]++
			}
		}
	}
	for i := range functions {
		if f, index := &functions[i], int64(m.imports+i); calls[index] >= fewestCalls && startsWith(f.code, reloadSP...) {
			f.code = slices.Insert(f.code, len(reloadSP), pushForCaller...)
		} else {
			delete(calls, index)
		}
	}
	for i, f := range functions {
		var code []instruction
		for _, in := range f.code {
			if code = append(code, in); calls[in.n] > 0 && endsWith(code, directCall...) {
				start := len(code) - len(directCall)
				code = append(code[:start], is(opI32Const, -code[start+returnAddressIndex].n), in)
			}
		}
		functions[i].code = code
	}
}
