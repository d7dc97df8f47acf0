package convert

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// moduleValue converts a constant that is written outside all functions: the length of an array, a workgroup's size or an initializer.
//
// Vulkan allows `n != 0 ? 64 / n : 1` when n is zero, but WGSL's select evaluates both sides, and a division by zero or a shift
// that overflows fails the pipeline. In a function the writer hides such operands in variables. Here there are none, so
// the operands are made harmless. Vectors are taken apart, since naga fails on some arithmetic with those.
func (c *converter) moduleValue(v ir.ID) ir.ID {
	value, at := c.value(v), c.b.At
	c.b.At = ir.None
	value = c.withoutErrors(value)
	c.b.At = at
	return value
}

// withoutErrors copies an expression of overrides into one that can be evaluated whatever their values are.
func (c *converter) withoutErrors(v ir.ID) ir.ID {
	m, t := c.m, c.m.Type(v)
	switch {
	case m.IsConstant(v):
		return v
	case m.IsScalar(t):
		return c.component(v, 0)
	case m.IsVector(t):
		return c.build(t, func(lane uint32) ir.ID { return c.component(v, lane) })
	case m.Op(v) == spirv.OpSpecConstantComposite:
		return c.build(t, func(i uint32) ir.ID { return c.withoutErrors(m.Arg(v, int(i))) })
	}
	return v
}

// component is withoutErrors for a scalar, or for one lane of a vector.
func (c *converter) component(v ir.ID, lane uint32) ir.ID {
	m, t := c.m, c.m.Scalar(c.m.Type(v))
	switch {
	case isComposite(m, v):
		return c.component(m.Arg(v, int(lane)), 0)
	case m.Op(v) != spirv.OpSpecConstantOp && m.IsVector(m.Type(v)):
		return m.Null(t)
	case m.Op(v) != spirv.OpSpecConstantOp:
		return v
	}
	op := spirv.Op(m.Lit(v, 0))
	switch op {
	case spirv.OpCompositeExtract:
		return c.extracted(v, lane)
	case spirv.OpVectorShuffle:
		chosen, firstLanes := m.Lit(v, 1+int(lane)), uint32(m.Lanes(m.Type(m.Arg(v, 0))))
		switch {
		case chosen == math.MaxUint32: // undefined
			return m.Null(t)
		case chosen < firstLanes:
			return c.component(m.Arg(v, 0), chosen)
		}
		return c.component(m.Arg(v, 1), chosen-firstLanes)
	}
	args := make([]ir.ID, m.NumArgs(v))
	for i := range args {
		args[i] = c.component(m.Arg(v, i), lane)
	}
	return c.harmless(op, t, args)
}

func isComposite(m *ir.Module, v ir.ID) bool {
	return m.Op(v) == spirv.OpConstantComposite || m.Op(v) == spirv.OpSpecConstantComposite
}

// extracted is component for an extraction.
func (c *converter) extracted(v ir.ID, lane uint32) ir.ID {
	m, whole := c.m, c.m.Arg(v, 0)
	for _, index := range m.Lits(v)[1:] {
		switch {
		case m.IsVector(m.Type(whole)):
			return c.component(whole, index)
		case !isComposite(m, whole):
			refuse("so intricate an expression of specialization constants; pin them with --set")
		}
		whole = m.Arg(whole, int(index))
	}
	return c.component(whole, lane)
}

// harmless emits an operation on scalars, whose result is only different where SPIR-V has none.
func (c *converter) harmless(op spirv.Op, t ir.ID, args []ir.ID) ir.ID {
	switch op {
	case spirv.OpUDiv, spirv.OpUMod, spirv.OpSDiv, spirv.OpSRem:
		args[1] = c.safeDivisor(args[0], args[1], op == spirv.OpSDiv || op == spirv.OpSRem)
	case spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic:
		args[1] = c.safeShift(args[1])
	case spirv.OpShiftLeftLogical:
		// No set bit may be shifted out, and without a sign there is none to change.
		count := c.safeShift(args[1])
		surviving := c.op(spirv.OpShiftRightLogical, c.m.Uint(math.MaxUint32), count)
		return c.cast(c.op(op, c.op(spirv.OpBitwiseAnd, c.cast(args[0], c.u32()), surviving), count), t)
	}
	return c.emit(op, t, args...)
}

// safeDivisor is 1 where the quotient would be undefined, and otherwise y.
func (c *converter) safeDivisor(x, y ir.ID, signed bool) ir.ID {
	m := c.m
	if bits, ok := m.Bits(y); ok && bits != 0 && bits != math.MaxUint32 {
		return y
	}
	equals := func(v ir.ID, bits uint64) ir.ID { return c.compare(spirv.OpIEqual, v, m.Const(m.Type(v), bits)) }
	undefined := equals(y, 0)
	if bits, ok := m.Bits(x); signed && (!ok || bits == 1<<31) {
		overflows := c.op(spirv.OpLogicalAnd, equals(x, 1<<31), equals(y, math.MaxUint32))
		undefined = c.op(spirv.OpLogicalOr, undefined, overflows)
	}
	return c.emit(spirv.OpSelect, m.Type(y), undefined, m.Const(m.Type(y), 1), y)
}

// safeShift is a count of less than 32.
func (c *converter) safeShift(count ir.ID) ir.ID {
	if bits, ok := c.m.Bits(count); ok {
		return c.m.Const(c.m.Type(count), bits%32)
	}
	return c.op(spirv.OpBitwiseAnd, count, c.m.Const(c.m.Type(count), 31))
}
