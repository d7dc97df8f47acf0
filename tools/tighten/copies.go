package main

import "slices"

// Engines run memory.copy and memory.fill by calling out of WebAssembly, which takes longer than moving a few words.
// Go uses them for every structure of more than three words, and for every append of a slice.

const (
	memoryCopy, memoryFill = 10, 11 // follow opPrefix
	longestShortCopy       = 16 * wordBytes
	longestShortFill       = 32 * wordBytes
)

// The parameters of the functions that take their place.
const (
	localTo     = 0
	localFrom   = 1
	localLength = 2
)

// shortenCopies replaces short copies and fills by calls of functions that move words.
func (m *module) shortenCopies() {
	type kind struct{ op, length int64 }
	indexOf := map[kind]int64{}
	call := func(k kind, parameters int, f function) instruction {
		if _, ok := indexOf[k]; !ok {
			indexOf[k] = int64(m.imports + len(m.bodies))
			m.bodies, m.signatures = append(m.bodies, f.encode()), append(m.signatures, m.signature(parameters, 0))
		}
		return is(opCall, indexOf[k])
	}
	for body := range len(m.bodies) {
		f := decodeFunction(m.bodies[body])
		var code []instruction
		for i, in := range f.code {
			code = append(code, in)
			if in.op != opPrefix {
				continue
			}
			length := f.code[i-1].n
			switch {
			case endsWith(code, i32(0), i32(anything), is(opPrefix, memoryFill)) && length >= wordBytes && length <= longestShortFill:
				code = append(code[:len(code)-3], call(kind{memoryFill, length}, 1, zeroWords(length)))
			case endsWith(code, i32(anything), is(opPrefix, memoryCopy)) && length >= wordBytes && length <= longestShortCopy:
				code = append(code[:len(code)-2], call(kind{memoryCopy, length}, 2, copyWords(length)))
			case in.n == memoryCopy && f.code[i-1].op != opI32Const:
				code[len(code)-1] = call(kind{op: memoryCopy}, 3, copyAnyLength(in))
			}
		}
		f.code = code
		m.bodies[body] = f.encode()
	}
}

// wordsOf lists the offsets of the words that cover so many bytes. The last may overlap the one before it.
func wordsOf(length int64) (offsets []int64) {
	for offset := int64(0); offset < length; offset += wordBytes {
		offsets = append(offsets, min(offset, length-wordBytes))
	}
	return offsets
}

func zeroWords(length int64) function {
	var code []instruction
	for _, offset := range wordsOf(length) {
		code = append(code, get(localTo), is(opI64Const, 0), store64(offset))
	}
	return function{locals: []byte{0}, code: append(code, bare(opEnd))}
}

// copyWords reads all words before it writes any, since the two ranges may overlap.
func copyWords(length int64) function {
	var loads, stores []instruction
	for _, offset := range wordsOf(length) {
		loads = append(loads, get(localTo), get(localFrom), load64(offset))
		stores = append(stores, store64(offset))
	}
	slices.Reverse(stores)
	return function{locals: []byte{0}, code: slices.Concat(loads, stores, list(bare(opEnd)))}
}

// copyAnyLength copies up to 32 bytes as two pieces that may overlap, one from each end. It leaves the rest to copyAll.
func copyAnyLength(copyAll instruction) function {
	code := list(
		get(localLength), i32(4*wordBytes), bare(opI32GtU), is(opIf, noResult),
		get(localTo), get(localFrom), get(localLength), copyAll, bare(opReturn), bare(opEnd),
	)
	byteAccess := func(op int) instruction { return instruction{op: op, extra: "\x00"} }
	for _, piece := range []struct {
		size        int64
		load, store instruction
		starts      []int64 // from the front, or from the end if negative
	}{
		{16, load64(0), store64(0), []int64{0, 8, -16, -8}},
		{8, load64(0), store64(0), []int64{0, -8}},
		{4, load32(0), store32(0), []int64{0, -4}},
		{2, byteAccess(opI32Load8U), byteAccess(opI32Store8), []int64{0, 1, -1}},
		{1, byteAccess(opI32Load8U), byteAccess(opI32Store8), []int64{0}},
	} {
		address := func(local, start int64) []instruction {
			if start < 0 {
				return list(get(local), get(localLength), bare(opI32Add), i32(start), bare(opI32Add))
			}
			return list(get(local), i32(start), bare(opI32Add))
		}
		code = append(code, get(localLength), i32(piece.size), bare(opI32GeU), is(opIf, noResult))
		for _, start := range piece.starts {
			code = slices.Concat(code, address(localTo, start), address(localFrom, start), list(piece.load))
		}
		code = slices.Concat(code, slices.Repeat(list(piece.store), len(piece.starts)), list(bare(opReturn), bare(opEnd)))
	}
	return function{locals: []byte{0}, code: append(code, bare(opEnd))}
}
