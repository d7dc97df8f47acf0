package main

import "slices"

// A fifth of Go's code pushes return addresses. Here the callee does it, once for all its callers. They pass
// the address, negated, in place of the PC at which to enter, which is never negative.

var (
	directCall = slices.Concat(pushReturn, list(i32(0), is(opCall, anything)))
	// pushForCaller follows reloadSP.
	pushForCaller = slices.Concat(
		list(get(localPC), i32(0), bare(opI32LtS), is(opIf, noResult)),
		pushReturn[:returnAddressIndex],
		list(i32(0), get(localPC), bare(opI32Sub), bare(opExtend), instruction{op: opI64Store, extra: "\x03"}),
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
		f, index := &functions[i], int64(m.imports+i)
		if calls[index] >= fewestCalls && startsWith(f.code, reloadSP...) {
			f.code = slices.Insert(f.code, len(reloadSP), pushForCaller...)
		} else {
			delete(calls, index)
		}
	}
	for i, f := range functions {
		var code []instruction
		for _, in := range f.code {
			code = append(code, in)
			if calls[in.n] > 0 && endsWith(code, directCall...) {
				start := len(code) - len(directCall)
				code = append(code[:start], i32(-code[start+returnAddressIndex].n), in)
			}
		}
		functions[i].code = code
	}
}

// localAddress holds the address of its function.
const localAddress = 2

// shareFunctionNumber computes each of a function's return addresses from one local. What is left at a call is a small
// number, so calls in different functions look alike and compress well. Engines fold the sum again.
func (f *function) shareFunctionNumber(number int) {
	entry := int64(number) << pcBits
	var code []instruction
	uses := 0
	for i, in := range f.code {
		switch {
		case in.op == opI32Const && -in.n&^pcMask == entry && f.code[i+1].op == opCall:
			code = append(code, i32(in.n+entry), get(localAddress), bare(opI32Sub))
			uses++
		case in.op == opI32Const && in.n == entry:
			code = append(code, get(localAddress))
			uses++
		case in.op == opI32Const && in.n&^pcMask == entry:
			code = append(code, get(localAddress), i32(in.n-entry), bare(opI32Add))
			uses++
		case in.op == opI64Const && in.n&^pcMask == entry && endsWith(f.code[:i+2], pushReturn...):
			code = append(code, get(localAddress), i32(in.n-entry), bare(opI32Add), bare(opExtend))
			uses++
		case in.op >= opLocalGet && in.op <= opLocalTee && in.n >= localAddress:
			code = append(code, is(in.op, in.n+1))
		default:
			code = append(code, in)
		}
	}
	if uses == 0 {
		return
	}
	f.locals = slices.Clone(f.locals)
	f.locals[firstLocalCount]++
	f.code = slices.Insert(code, 0, i32(entry), set(localAddress))
}
