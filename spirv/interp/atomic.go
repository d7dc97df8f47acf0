package interp

import "github.com/shaderopt/shaderopt/spirv"

// atomicOperation is what a read-modify-write instruction does with the old value and its operand.
func atomicOperation(op spirv.Op) spirv.Op {
	switch op {
	case spirv.OpAtomicIAdd, spirv.OpAtomicIIncrement:
		return spirv.OpIAdd
	case spirv.OpAtomicISub, spirv.OpAtomicIDecrement:
		return spirv.OpISub
	case spirv.OpAtomicSMin:
		return spirv.GLSLSMin
	case spirv.OpAtomicUMin:
		return spirv.GLSLUMin
	case spirv.OpAtomicSMax:
		return spirv.GLSLSMax
	case spirv.OpAtomicUMax:
		return spirv.GLSLUMax
	case spirv.OpAtomicAnd:
		return spirv.OpBitwiseAnd
	case spirv.OpAtomicOr:
		return spirv.OpBitwiseOr
	case spirv.OpAtomicXor:
		return spirv.OpBitwiseXor
	case spirv.OpAtomicFAddEXT:
		return spirv.OpFAdd
	case spirv.OpAtomicFMinEXT:
		return spirv.GLSLNMin
	case spirv.OpAtomicFMaxEXT:
		return spirv.GLSLNMax
	case spirv.OpAtomicExchange, spirv.OpAtomicCompareExchange, spirv.OpAtomicCompareExchangeWeak:
		return spirv.OpSelect
	}
	return spirv.OpNop
}

// atomic compiles a read-modify-write instruction, and reports whether op is one. No other
// invocation runs between its steps.
func (c *compiler) atomic(in *spirv.Inst, op spirv.Op, words []uint32) bool {
	operation := atomicOperation(op)
	if operation == spirv.OpNop {
		return false
	}
	old, pointer := c.value(in.Result), c.value(words[0])
	updated := c.temporary(old.shape)
	c.emit(loader(old.at, pointer))
	switch {
	case op == spirv.OpAtomicExchange:
		updated = c.value(words[3])
	case operation == spirv.OpSelect:
		equal := c.temporary(&counter)
		c.lanewise(spirv.OpIEqual, equal, []value{old, c.value(words[5])})
		c.selectBetween(updated, equal, c.value(words[4]), old)
	case len(words) == 3:
		one := c.temporary(old.shape)
		c.initial.bits[one.at] = 1
		c.lanewise(operation, updated, []value{old, one})
	default:
		c.lanewise(operation, updated, []value{old, c.value(words[3])})
	}
	c.emit(storer(pointer, updated.at))
	c.emit(func(t *thread) {
		if t.discarded {
			t.forget(old.at, old.cells)
		}
	})
	return true
}
