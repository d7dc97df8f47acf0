package convert

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// compute converts an operation on values, and spells out those that WGSL lacks. The writer refuses any others.
func (c *converter) compute(op spirv.Op, t ir.ID, args []ir.ID, lits []uint32) ir.ID {
	m := c.m
	switch op {
	case spirv.OpCopyObject, spirv.OpCopyLogical, spirv.OpExpectKHR:
		return c.retype(args[0], t)
	case spirv.OpCompositeConstruct:
		if len(args) == 0 {
			return m.Null(t)
		}
	case spirv.OpFMod:
		return c.floatModulo(args[0], args[1])
	case spirv.OpSMod:
		return c.signedModulo(c.cast(args[0], t), c.cast(args[1], t))
	case spirv.OpIsNan, spirv.OpIsInf:
		return c.classify(op, args[0])
	case spirv.OpOuterProduct:
		return c.build(t, func(i uint32) ir.ID { return c.op(spirv.OpVectorTimesScalar, args[0], c.extract(args[1], i)) })
	case spirv.GLSLMatrixInverse:
		return c.inverse(args[0])
	case spirv.OpCompositeConstructReplicateEXT:
		return c.splat(t, args[0])
	case spirv.OpFmaKHR:
		op = spirv.GLSLFma
	case spirv.GLSLRound:
		op = spirv.GLSLRoundEven
	case spirv.GLSLNMin, spirv.GLSLNMax:
		return c.ignoringNaN(op, args[0], args[1])
	case spirv.GLSLNClamp:
		return c.ignoringNaN(spirv.GLSLNMin, c.ignoringNaN(spirv.GLSLNMax, args[0], args[1]), args[2])
	case spirv.GLSLNormalize:
		if m.IsScalar(t) {
			return c.emit(spirv.GLSLFSign, t, args[0])
		}
	case spirv.GLSLReflect, spirv.GLSLRefract, spirv.GLSLFaceForward:
		if m.IsScalar(t) {
			return c.asVectors(op, args)
		}
	case spirv.GLSLModfStruct, spirv.GLSLFrexpStruct:
		first, second := c.split(op, args[0])
		return c.emit(spirv.OpCompositeConstruct, t, first, c.cast(second, m.Arg(t, 1)))
	case spirv.OpIAddCarry, spirv.OpISubBorrow, spirv.OpUMulExtended, spirv.OpSMulExtended:
		words := c.like(args[0], c.u32())
		low, high := c.extended(op, c.cast(args[0], words), c.cast(args[1], words))
		return c.emit(spirv.OpCompositeConstruct, t, c.cast(low, m.Arg(t, 0)), c.cast(high, m.Arg(t, 1)))
	case spirv.OpSelect:
		return c.choose(t, args[0], args[1], args[2])
	}
	if entry := op.Entry(); op < spirv.OpGLSL && entry != nil && entry.Class == spirv.ClassNonUniform {
		return c.subgroup(op, t, args, lits)
	}
	return c.emitLits(op, t, args, lits...)
}

// retype copies a value into a type that differs only in names.
func (c *converter) retype(v, t ir.ID) ir.ID {
	if c.m.Type(v) == t {
		return v
	}
	return c.build(t, func(i uint32) ir.ID { return c.retype(c.extract(v, i), c.m.Part(t, i)) })
}

// choose converts a select. That of the WGSL form takes only scalars and vectors, and a condition for each lane.
func (c *converter) choose(t, condition, ifTrue, ifFalse ir.ID) ir.ID {
	m := c.m
	if !m.IsScalar(t) && !m.IsVector(t) && c.b.At != ir.None {
		construct, then, otherwise := c.b.If(condition)
		c.b.In(then).Exit(construct, ifTrue)
		c.b.In(otherwise).Exit(construct, ifFalse)
		return c.emit(ir.OpResult, t)
	}
	if m.Lanes(m.Type(condition)) != m.Lanes(t) {
		condition = c.splat(c.like(ifTrue, m.BoolType()), condition)
	}
	return c.emit(spirv.OpSelect, t, condition, ifTrue, ifFalse)
}

// floatModulo is x - y * floor(x / y). WGSL's % would give the sign of x.
func (c *converter) floatModulo(x, y ir.ID) ir.ID {
	quotient := c.op(spirv.GLSLFloor, c.op(spirv.OpFDiv, x, y))
	return c.op(spirv.OpFSub, x, c.op(spirv.OpFMul, y, quotient))
}

// signedModulo gives a remainder the sign of the divisor.
func (c *converter) signedModulo(x, y ir.ID) ir.ID {
	rest := c.op(spirv.OpSRem, x, y)
	zero := c.m.Null(c.m.Type(x))
	hasRest := c.compare(spirv.OpINotEqual, rest, zero)
	signsDiffer := c.compare(spirv.OpSLessThan, c.op(spirv.OpBitwiseXor, rest, y), zero)
	differs := c.op(spirv.OpLogicalAnd, hasRest, signsDiffer)
	return c.emit(spirv.OpSelect, c.m.Type(x), differs, c.op(spirv.OpIAdd, rest, y), rest)
}

// classify converts IsNan and IsInf. It looks at the bits, since a browser may assume that x != x is false.
func (c *converter) classify(op spirv.Op, x ir.ID) ir.ID {
	if c.m.Width(c.m.Type(x)) == 16 {
		x = c.emit(spirv.OpFConvert, c.like(x, c.m.FloatType(32)), x)
	}
	t, test := c.like(x, c.u32()), spirv.OpIEqual
	if op == spirv.OpIsNan {
		test = spirv.OpUGreaterThan
	}
	magnitude := c.op(spirv.OpBitwiseAnd, c.cast(x, t), c.m.Const(t, math.MaxInt32))
	return c.compare(test, magnitude, c.m.Const(t, uint64(math.Float32bits(float32(math.Inf(1))))))
}

// ignoringNaN computes a minimum or maximum in which a NaN loses to a number.
func (c *converter) ignoringNaN(op spirv.Op, x, y ir.ID) ir.ID {
	t, plain := c.m.Type(x), spirv.GLSLFMin
	if op == spirv.GLSLNMax {
		plain = spirv.GLSLFMax
	}
	x = c.emit(spirv.OpSelect, t, c.classify(spirv.OpIsNan, x), y, x)
	y = c.emit(spirv.OpSelect, t, c.classify(spirv.OpIsNan, y), x, y)
	return c.op(plain, x, y)
}

// asVectors applies to scalars a built-in that WGSL has only for vectors.
func (c *converter) asVectors(op spirv.Op, args []ir.ID) ir.ID {
	t := c.m.Type(args[0])
	for i, arg := range args {
		if isRatio := op == spirv.GLSLRefract && i == 2; !isRatio {
			args[i] = c.emit(spirv.OpCompositeConstruct, c.m.Vector(t, 2), arg, c.m.Null(t))
		}
	}
	return c.extract(c.op(op, args...), 0)
}

// split returns the members of the result of ModfStruct or FrexpStruct.
func (c *converter) split(op spirv.Op, x ir.ID) (first, second ir.ID) {
	other := member{name: "whole", typ: c.m.Type(x)}
	if op == spirv.GLSLFrexpStruct {
		other = member{name: "exp", typ: c.like(x, c.m.IntType(32, true))}
	}
	result := c.emit(op, c.structure("Split", []member{{name: "fract", typ: c.m.Type(x)}, other}), x)
	return c.extract(result, 0), c.extract(result, 1)
}

// extended computes both halves of a sum, difference or product of unsigned words.
func (c *converter) extended(op spirv.Op, x, y ir.ID) (low, high ir.ID) {
	t := c.m.Type(x)
	number := func(n uint64) ir.ID { return c.m.Const(t, n) }
	ifLess := func(op spirv.Op, a, b, then ir.ID) ir.ID {
		return c.emit(spirv.OpSelect, t, c.compare(op, a, b), then, number(0))
	}
	switch op {
	case spirv.OpIAddCarry:
		low = c.op(spirv.OpIAdd, x, y)
		return low, ifLess(spirv.OpULessThan, low, x, number(1))
	case spirv.OpISubBorrow:
		return c.op(spirv.OpISub, x, y), ifLess(spirv.OpULessThan, x, y, number(1))
	}
	// The high half of a product comes from four products of 16-bit digits, as in long multiplication.
	top := func(v ir.ID) ir.ID { return c.op(spirv.OpShiftRightLogical, v, number(16)) }
	bottom := func(v ir.ID) ir.ID { return c.op(spirv.OpBitwiseAnd, v, number(math.MaxUint16)) }
	multiplyAdd := func(a, b, carry ir.ID) ir.ID { return c.op(spirv.OpIAdd, c.op(spirv.OpIMul, a, b), carry) }
	middle := multiplyAdd(top(x), bottom(y), top(c.op(spirv.OpIMul, bottom(x), bottom(y))))
	high = multiplyAdd(top(x), top(y), top(middle))
	otherMiddle := multiplyAdd(bottom(x), top(y), bottom(middle))
	high = c.op(spirv.OpIAdd, high, top(otherMiddle))
	if op == spirv.OpSMulExtended {
		// A negative factor has been taken as 2^32 more than it is, which added the other factor to the high half.
		excess := c.op(spirv.OpIAdd, ifLess(spirv.OpSLessThan, x, number(0), y), ifLess(spirv.OpSLessThan, y, number(0), x))
		high = c.op(spirv.OpISub, high, excess)
	}
	return c.op(spirv.OpIMul, x, y), high
}

// inverse divides the adjugate by the determinant.
func (c *converter) inverse(x ir.ID) ir.ID {
	t := c.m.Type(x)
	columnType := c.m.Arg(t, 0)
	divisor := c.splat(columnType, c.emit(spirv.GLSLDeterminant, c.m.Scalar(t), x))
	return c.build(t, func(column uint32) ir.ID {
		// The adjugate is the transpose of the cofactors, so the two indices change places.
		adjugate := c.build(columnType, func(row uint32) ir.ID { return c.cofactor(x, row, column) })
		return c.op(spirv.OpFDiv, adjugate, divisor)
	})
}

// cofactor is the determinant of a square matrix without one column and one row, with its sign.
func (c *converter) cofactor(x ir.ID, column, row uint32) ir.ID {
	m := c.m
	scalar, size := m.Scalar(m.Type(x)), m.Count(m.Type(x))
	without := func(i uint32) []uint32 { return slices.Delete([]uint32{0, 1, 2, 3}[:size], int(i), int(i)+1) }
	columns, rows := without(column), without(row)
	var minor ir.ID
	if size == 2 {
		minor = c.extract(x, columns[0], rows[0])
	} else {
		shorter := m.Vector(scalar, size-1)
		smaller := c.build(m.Matrix(shorter, size-1), func(i uint32) ir.ID {
			whole := c.extract(x, columns[i])
			return c.emitLits(spirv.OpVectorShuffle, shorter, []ir.ID{whole, whole}, rows...)
		})
		minor = c.emit(spirv.GLSLDeterminant, scalar, smaller)
	}
	if (row+column)%2 == 1 {
		return c.op(spirv.OpFNegate, minor)
	}
	return minor
}
