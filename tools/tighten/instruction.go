package main

const (
	opUnreachable  = 0x00
	opNop          = 0x01
	opBlock        = 0x02
	opLoop         = 0x03
	opIf           = 0x04
	opElse         = 0x05
	opEnd          = 0x0b
	opBr           = 0x0c
	opBrIf         = 0x0d
	opBrTable      = 0x0e
	opReturn       = 0x0f
	opCall         = 0x10
	opCallIndirect = 0x11
	opDrop         = 0x1a
	opSelect       = 0x1b
	opLocalGet     = 0x20
	opLocalSet     = 0x21
	opLocalTee     = 0x22
	opGlobalGet    = 0x23
	opGlobalSet    = 0x24
	opI32Load      = 0x28
	opI64Load      = 0x29
	opI32Load8U    = 0x2d
	opI32Load16U   = 0x2f
	opI64Load32U   = 0x35
	opI32Store     = 0x36
	opI64Store     = 0x37
	opI32Store8    = 0x3a
	opI64Store32   = 0x3e
	opMemorySize   = 0x3f
	opMemoryGrow   = 0x40
	opI32Const     = 0x41
	opI64Const     = 0x42
	opF32Const     = 0x43
	opF64Const     = 0x44
	opI32Eqz       = 0x45
	opI32Eq        = 0x46
	opI32Ne        = 0x47
	opI32LtS       = 0x48
	opI32LtU       = 0x49
	opI32GtU       = 0x4b
	opI32LeU       = 0x4d
	opI32GeU       = 0x4f
	opI64Eqz       = 0x50
	opI64Eq        = 0x51
	opI32Add       = 0x6a
	opI32Sub       = 0x6b
	opI32Mul       = 0x6c
	opI32Or        = 0x72
	opI32ShrU      = 0x76
	opI64Add       = 0x7c
	opI64And       = 0x83
	opI64ShrU      = 0x88
	opWrap         = 0xa7
	opExtend       = 0xad // unsigned
	opPrefix       = 0xfc

	// These exist only between recoverFlow and structure. Their operand is a label.
	opLabel  = 0x100
	opJump   = 0x101
	opJumpIf = 0x102

	noResult       = 0x40 // a block's type
	goFunctionType = 0    // the index of the type that all of Go's own functions have
)

// Go keeps the place to resume in its first local, and a copy of the stack pointer in its second.
const (
	localPC     = 0
	localReturn = 0 // a function that waits is given its return address instead
	localSP     = 1
	globalSP    = 0
	globalG     = 2 // the running goroutine
)

type instruction struct {
	op    int
	n     int64  // an index, depth, constant, block type or memory offset
	extra string // other immediates, still encoded: a float, an alignment
	table []int  // a br_table's depths, ending with the default
}

type function struct {
	locals []byte // their declaration, still encoded
	code   []instruction
}

// firstLocalCount is the place in a function's locals of the size of their first group. Go gives that group one i32, the stack pointer.
const firstLocalCount = 1

func isLoad(op int) bool   { return op >= opI32Load && op <= opI64Load32U }
func isStore(op int) bool  { return op >= opI32Store && op <= opI64Store32 }
func isOpener(op int) bool { return op >= opBlock && op <= opIf }

func hasIndex(op int) bool {
	return isOpener(op) || op == opBr || op == opBrIf || op == opCall || op == opCallIndirect ||
		op >= opLocalGet && op <= opGlobalSet || op == opMemorySize || op == opMemoryGrow || op == opPrefix
}

// nesting is how an instruction changes the depth of blocks.
func nesting(op int) int {
	switch {
	case isOpener(op):
		return 1
	case op == opEnd:
		return -1
	}
	return 0
}

// inputs is the number of operands of an instruction that has one result, or -1 for any other.
func inputs(op int) int {
	within := func(first, last int) bool { return op >= first && op <= last }
	switch {
	case op == opLocalGet, op == opGlobalGet, within(opI32Const, opF64Const):
		return 0
	case op == opLocalTee, isLoad(op), op == opI32Eqz, op == opI64Eqz,
		within(0x67, 0x69), within(0x79, 0x7b), within(0x8b, 0x91), within(0x99, 0x9f), within(opWrap, 0xc4):
		return 1
	case within(opI32Eq, 0xa6):
		return 2
	case op == opSelect:
		return 3
	}
	return -1
}

func decodeFunction(body []byte) (f function) {
	r := reader(body)
	for range r.unsigned() {
		r.unsigned()
		r.byte()
	}
	f.locals = body[:len(body)-len(r)]
	for len(r) > 0 {
		f.code = append(f.code, r.instruction())
	}
	return f
}

func (r *reader) instruction() instruction {
	in := instruction{op: int(r.byte())}
	if hasIndex(in.op) {
		in.n = int64(r.unsigned())
	}
	switch {
	case isLoad(in.op) || isStore(in.op):
		in.extra, in.n = string(r.take(1)), int64(r.unsigned())
	case in.op == opI32Const || in.op == opI64Const:
		in.n = r.signed()
	case in.op == opF32Const:
		in.extra = string(r.take(4))
	case in.op == opF64Const:
		in.extra = string(r.take(8))
	case in.op == opCallIndirect, in.op == opPrefix && in.n == memoryFill:
		in.extra = string(r.take(1))
	case in.op == opPrefix && in.n == memoryCopy:
		in.extra = string(r.take(2))
	case in.op == opBrTable:
		for range r.unsigned() + 1 {
			in.table = append(in.table, r.unsigned())
		}
	}
	return in
}

func (f function) encode() []byte {
	data := append([]byte(nil), f.locals...)
	for _, in := range f.code {
		data = append(data, byte(in.op))
		switch {
		case isLoad(in.op) || isStore(in.op):
			data = appendUnsigned(append(data, in.extra...), int(in.n))
		case in.op == opI32Const || in.op == opI64Const:
			data = appendSigned(data, in.n)
		case hasIndex(in.op):
			data = append(appendUnsigned(data, int(in.n)), in.extra...)
		case in.op == opBrTable:
			data = appendUnsigned(data, len(in.table)-1)
			for _, depth := range in.table {
				data = appendUnsigned(data, depth)
			}
		default:
			data = append(data, in.extra...)
		}
	}
	return data
}

// anything matches every operand in a pattern.
const anything = -1 << 63

func is(op int, n int64) instruction { return instruction{op: op, n: n} }

func load32(offset int64) instruction { return instruction{op: opI32Load, n: offset, extra: "\x02"} }

func load64(offset int64) instruction  { return instruction{op: opI64Load, n: offset, extra: "\x03"} }
func store32(offset int64) instruction { return instruction{op: opI32Store, n: offset, extra: "\x02"} }
func store64(offset int64) instruction { return instruction{op: opI64Store, n: offset, extra: "\x03"} }

func i32(value int64) instruction { return is(opI32Const, value) }
func get(local int64) instruction { return is(opLocalGet, local) }
func set(local int64) instruction { return is(opLocalSet, local) }
func tee(local int64) instruction { return is(opLocalTee, local) }

// bare is an instruction that has no operand.
func bare(op int) instruction { return instruction{op: op} }

func startsWith(code []instruction, pattern ...instruction) bool {
	if len(code) < len(pattern) {
		return false
	}
	for i, want := range pattern {
		if code[i].op != want.op || want.n != anything && code[i].n != want.n {
			return false
		}
	}
	return true
}

func endsWith(code []instruction, pattern ...instruction) bool {
	return len(code) >= len(pattern) && startsWith(code[len(code)-len(pattern):], pattern...)
}
