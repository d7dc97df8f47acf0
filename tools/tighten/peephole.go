package main

import (
	"math"
	"slices"
)

// peephole removes the detours of Go's code, which computes with 64 bits and converts at each use.
func peephole(code []instruction) (out []instruction) {
	var add func(in instruction)
	add = func(in instruction) {
		out = append(out, in)
		if length, replacement := rewrite(out); length > 0 {
			replacement = slices.Clone(replacement)
			out = out[:len(out)-length]
			for _, in := range replacement {
				add(in)
			}
		}
	}
	for _, in := range code {
		add(in)
	}
	return out
}

func list(code ...instruction) []instruction { return code }

// popFrameAndReturn pops a frame and then its return address.
var popFrameAndReturn = list(
	i32(anything), bare(opI32Add), tee(localSP), is(opGlobalSet, globalSP), get(localSP),
	i32(wordBytes), bare(opI32Add), tee(localSP), is(opGlobalSet, globalSP),
)

// rewrite says how many instructions at the end of code to replace, and by what.
func rewrite(code []instruction) (int, []instruction) {
	back := func(i int) instruction { return code[len(code)-i] }
	ends := func(pattern ...instruction) bool { return endsWith(code, pattern...) }
	last, eqz := back(1), bare(opI32Eqz)
	switch {
	case last.op == opNop:
		return 1, nil
	case last.op == opDrop && len(code) > 1 && isPure(back(2).op):
		return 2, slices.Repeat(list(last), inputs(back(2).op))
	case ends(get(last.n), set(last.n)):
		return 2, nil
	case ends(get(last.n), tee(last.n)):
		return 1, nil
	case ends(tee(last.n), set(last.n)):
		return 2, list(last)
	case ends(tee(anything), bare(opDrop)):
		return 2, list(set(back(2).n))
	case ends(bare(opExtend), bare(opWrap)):
		return 2, nil
	case ends(bare(opExtend), bare(opI64Eqz)):
		return 2, list(eqz)
	case ends(is(opI64Const, 0), bare(opI64Eqz)), ends(i32(0), eqz):
		return 2, list(i32(1))
	case ends(is(opI64Const, 1), bare(opI64Eqz)), ends(i32(1), eqz):
		return 2, list(i32(0))
	case ends(i32(0), is(opJumpIf, anything)):
		return 2, nil
	case ends(i32(1), is(opJumpIf, anything)):
		return 2, list(is(opJump, last.n))
	case ends(is(opI64Const, anything), bare(opWrap)):
		return 2, list(i32(int64(int32(back(2).n))))
	case ends(is(opI64Load, anything), bare(opWrap)), ends(is(opI64Load32U, anything), bare(opWrap)):
		return 2, list(load32(back(2).n))
	case ends(is(opI64Const, math.MaxUint32), bare(opI64And)):
		return 2, list(bare(opWrap), bare(opExtend))
	case ends(bare(opExtend), is(opI64Const, anything), bare(opI64Add), bare(opWrap)):
		return 4, list(i32(int64(int32(back(3).n))), bare(opI32Add))
	case ends(set(last.n), get(last.n)) && last.n != localSP:
		return 2, list(tee(last.n))
	case ends(popFrameAndReturn...):
		return 9, list(i32(back(9).n+wordBytes), back(3), back(2), last)
	case last.op == opI32Eqz && len(code) > 1 && opposite(back(2).op) != 0:
		return 2, list(bare(opposite(back(2).op)))
	case (last.op == opIf || last.op == opJumpIf || last.op == opSelect) && ends(eqz, eqz, last):
		return 3, list(last)
	case ends(is(opIf, noResult), is(opJump, anything), bare(opEnd)):
		return 3, list(is(opJumpIf, back(2).n))
	case last.op == opLabel && ends(is(opJump, last.n), last):
		return 2, list(last)
	case last.op == opLabel && ends(is(opJumpIf, last.n), is(opJump, anything), last) && !endsWith(code[:len(code)-3], reloadSP...):
		return 3, list(eqz, is(opJumpIf, back(2).n), last)
	case isLoad(last.op) || isStore(last.op):
		return foldFrameOffset(code)
	}
	return 0, nil
}

// foldFrameOffset moves the constant of an address in the frame into the load or store that ends code.
func foldFrameOffset(code []instruction) (int, []instruction) {
	access, addressEnd := code[len(code)-1], len(code)-1
	if isStore(access.op) {
		addressEnd = operandStart(code, addressEnd)
	}
	inFrame := addressEnd >= 0 && endsWith(code[:addressEnd], get(localSP), i32(anything), bare(opI32Add))
	if !inFrame || code[addressEnd-2].n < 0 {
		return 0, nil
	}
	access.n += code[addressEnd-2].n
	return len(code) - addressEnd + 2, slices.Concat(code[addressEnd:len(code)-1], list(access))
}

// opposite is the integer comparison that has the other answer, or 0.
func opposite(op int) int {
	// eq, ne, lt_s, lt_u, gt_s, gt_u, le_s, le_u, ge_s, ge_u
	opposites := [...]int{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}
	for _, first := range [...]int{opI32Eq, opI64Eq} {
		if op >= first && op < first+len(opposites) {
			return first + opposites[op-first]
		}
	}
	return 0
}

// isPure reports whether an instruction does nothing but give one value. Go has checked what would trap.
func isPure(op int) bool { return inputs(op) >= 0 && op != opLocalTee }
