package convert

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// moduleValue converts a constant that is written outside all functions: the length of an array, a workgroup's size or an initializer.
//
// Vulkan allows `n != 0 ? 64 / n : 1` when n is zero, but WGSL's select evaluates both sides, and a division by zero or a shift
// that overflows fails the pipeline. In a function the writer hides such operands in variables. Here there are none, so
// the operands are made harmless.
func (c *converter) moduleValue(v ir.ID) ir.ID {
	value, at := c.value(v), c.b.At
	c.b.At = ir.None
	value = c.withoutErrors(value)
	c.b.At = at
	return value
}

// withoutErrors copies an expression of overrides into one that can be evaluated whatever their values are.
func (c *converter) withoutErrors(v ir.ID) ir.ID {
	m := c.m
	if m.Op(v) != spirv.OpSpecConstantOp && m.Op(v) != spirv.OpSpecConstantComposite {
		return v
	}
	args := slices.Clone(m.Args(v))
	for i, arg := range args {
		args[i] = c.withoutErrors(arg)
	}
	if m.Op(v) == spirv.OpSpecConstantComposite {
		return c.emit(spirv.OpCompositeConstruct, m.Type(v), args...)
	}
	op := spirv.Op(m.Lit(v, 0))
	switch op {
	case spirv.OpUDiv, spirv.OpUMod, spirv.OpSDiv, spirv.OpSRem:
		args[1] = c.safeDivisor(args[0], args[1], op == spirv.OpSDiv || op == spirv.OpSRem)
	case spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic:
		args[1] = c.safeShift(args[1])
	case spirv.OpShiftLeftLogical:
		// No set bit may be shifted out, and without a sign there is none to change.
		t, count := c.like(v, c.u32()), c.safeShift(args[1])
		surviving := c.op(spirv.OpShiftRightLogical, m.Const(t, math.MaxUint32), count)
		return c.cast(c.op(op, c.op(spirv.OpBitwiseAnd, c.cast(args[0], t), surviving), count), m.Type(v))
	}
	return c.emitLits(op, m.Type(v), args, slices.Clone(m.Lits(v)[1:])...)
}

// safeDivisor is 1 where the quotient would be undefined, and otherwise y.
func (c *converter) safeDivisor(x, y ir.ID, signed bool) ir.ID {
	m := c.m
	if bits, ok := m.SplatBits(y); ok && bits != 0 && bits != math.MaxUint32 {
		return y
	}
	equals := func(v ir.ID, bits uint64) ir.ID { return c.compare(spirv.OpIEqual, v, m.Const(m.Type(v), bits)) }
	undefined := equals(y, 0)
	if bits, ok := m.SplatBits(x); signed && (!ok || bits == 1<<31) {
		overflows := c.op(spirv.OpLogicalAnd, equals(x, 1<<31), equals(y, math.MaxUint32))
		undefined = c.op(spirv.OpLogicalOr, undefined, overflows)
	}
	return c.emit(spirv.OpSelect, m.Type(y), undefined, m.Const(m.Type(y), 1), y)
}

// safeShift is a count of less than 32.
func (c *converter) safeShift(count ir.ID) ir.ID {
	if bits, ok := c.m.SplatBits(count); ok {
		return c.m.Const(c.m.Type(count), bits%32)
	}
	return c.op(spirv.OpBitwiseAnd, count, c.m.Const(c.m.Type(count), 31))
}
