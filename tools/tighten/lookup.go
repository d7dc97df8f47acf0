package main

// The runtime finds a function's record through two indexes, made for functions of any length. In WebAssembly every
// function has a number instead. So shrink gives all records one size and lays them out by number, over the larger
// index, and findfunc is replaced by one that multiplies.

// slotSize is the room for a record with one PC table, and every kind of data up to the last that the runtime needs.
func (t *tables) slotSize() int { return t.recordSize + offsetBytes*(t.stackMapTable+1+t.lastData+1) }

// slot is the place of the record of a function's body.
func (t *tables) slot(body int) []byte {
	return t.memory[t.word(t.moduleBuckets)+body*t.slotSize():][:t.slotSize()]
}

// findFunction is the new runtime.findfunc. It takes a PC, and gives the addresses of a record and of the moduledata, or zeros.
// It also fills in the record's entry, since a column of rising numbers would compress badly.
func (t *tables) findFunction(bodies int) function {
	const (
		body, record                 = 2, 3
		pc, recordResult, dataResult = 1 * wordBytes, 2 * wordBytes, 3 * wordBytes // on the stack
	)
	code := append(list(reloadSP...),
		get(localSP), is(opI64Const, 0), store64(recordResult),
		get(localSP), is(opI64Const, 0), store64(dataResult),

		get(localSP), load32(pc), i32(pcBits), bare(opI32ShrU), i32(firstFunctionNumber), bare(opI32Sub), tee(body),
		i32(int64(bodies)), bare(opI32LtU), is(opIf, noResult),
		get(body), i32(int64(t.slotSize())), bare(opI32Mul), i32(int64(t.word(t.moduleBuckets))), bare(opI32Add), tee(record),
		get(body), i32(int64(firstFunctionNumber-t.word(t.moduleText))), bare(opI32Add), store32(int64(t.recordEntry)),
		get(localSP), get(record), bare(opExtend), store64(recordResult),
		get(localSP), is(opI64Const, int64(t.moduleData)), store64(dataResult),
		bare(opEnd),

		get(localSP), i32(wordBytes), bare(opI32Add), is(opGlobalSet, globalSP), i32(0), bare(opReturn), bare(opUnreachable), bare(opEnd),
	)
	return function{locals: []byte{1, 3, typeI32}, code: code}
}

// forgetIndex empties what is left of the indexes, which the runtime checks when it starts and never reads again.
func (t *tables) forgetIndex() {
	clear(t.memory[t.word(t.moduleIndex):][:t.length(t.moduleIndex)*t.indexSize])
}
