package convert

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// Integers of 8 and 16 bits become ones of 32. A value is kept extended as the signedness of its type says. An operation
// that reads it with the other signedness extends it again first, and a result that may have overflowed is cut back.

// isNarrow reports whether a SPIR-V type is such an integer, or a vector of them.
func (c *converter) isNarrow(t ir.ID) bool {
	return t != ir.None && c.from.Op(c.from.Scalar(t)) == spirv.OpTypeInt && c.from.Width(t) < 32
}

func (c *converter) isSigned(t ir.ID) bool { return c.from.Lit(c.from.Scalar(t), 1) != 0 }

// extend fills the bits above a width with zeros, or with the sign.
func (c *converter) extend(v ir.ID, width int, signed bool) ir.ID {
	if signed && c.b.At != ir.None {
		return c.op(spirv.OpBitFieldSExtract, v, c.m.Uint(0), c.m.Uint(uint32(width)))
	}
	low := c.op(spirv.OpBitwiseAnd, v, c.m.Const(c.m.Type(v), sem.Mask(width)))
	if !signed {
		return low
	}
	// naga has no extractBits for overrides.
	sign := c.m.Const(c.m.Type(v), sem.SignBit(width))
	return c.op(spirv.OpISub, c.op(spirv.OpBitwiseXor, low, sign), sign)
}

// operation converts an operation on values, whose type and operands are those of the SPIR-V.
func (c *converter) operation(op spirv.Op, t ir.ID, operands []ir.ID, lits []uint32) ir.ID {
	from, resultType, args := c.from, c.typeOf(t), c.valuesOf(operands)
	hasNarrow := c.isNarrow(t) || slices.ContainsFunc(operands, func(v ir.ID) bool { return c.isNarrow(from.Type(v)) })
	changesWidth := op == spirv.OpBitcast && from.Width(t) != from.Width(from.Type(operands[0]))
	if !hasNarrow && !changesWidth || onlyMoves(op) {
		return c.compute(op, resultType, args, lits)
	}
	switch {
	case op == spirv.OpBitcast:
		return c.repack(args[0], from.Type(operands[0]), t)
	case op >= spirv.OpIAddCarry && op <= spirv.OpSMulExtended || op == spirv.OpBitReverse:
		refuse(op.String() + " on 8- and 16-bit integers")
	}
	for i, operand := range operands {
		if t := from.Type(operand); c.isNarrow(t) && !ignoresHighBits(op) && c.isSigned(t) != readsSigned(op) {
			args[i] = c.extend(args[i], from.Width(t), readsSigned(op))
		}
	}
	var result ir.ID
	if op == spirv.OpUConvert || op == spirv.OpSConvert {
		result = c.cast(args[0], resultType)
	} else {
		result = c.compute(op, resultType, args, lits)
	}
	if !c.isNarrow(t) || !c.isSigned(t) && neverGrows(op) {
		return result
	}
	return c.extend(result, from.Width(t), c.isSigned(t))
}

// widenCases extends the values of a switch's region, which have two words each, as its selector of type t is extended.
func (c *converter) widenCases(values []uint32, t ir.ID) {
	for i := 0; i < len(values) && c.isNarrow(t) && c.isSigned(t); i += 2 {
		values[i], values[i+1] = uint32(sem.Signed(uint64(values[i]), c.from.Width(t))), 0
	}
}

// onlyMoves reports whether an operation passes values on as they are. Nothing may come between the joins of a construct.
func onlyMoves(op spirv.Op) bool {
	if op == ir.OpParam || op == ir.OpResult {
		return true
	}
	return op >= spirv.OpVectorExtractDynamic && op <= spirv.OpCopyObject || op == spirv.OpSelect || op == spirv.OpCopyLogical
}

func ignoresHighBits(op spirv.Op) bool {
	switch op {
	case spirv.OpIAdd, spirv.OpISub, spirv.OpIMul, spirv.OpSNegate, spirv.OpNot, spirv.OpShiftLeftLogical:
		return true
	}
	return false
}

// neverGrows reports whether an operation on operands with zeros above their width has a result with the same.
func neverGrows(op spirv.Op) bool {
	switch op {
	case spirv.OpBitwiseAnd, spirv.OpBitwiseOr, spirv.OpBitwiseXor, spirv.OpShiftRightLogical, spirv.OpUDiv, spirv.OpUMod:
		return true
	}
	return false
}

func readsSigned(op spirv.Op) bool {
	switch op {
	case spirv.OpSDiv, spirv.OpSRem, spirv.OpSMod, spirv.OpShiftRightArithmetic, spirv.OpSConvert, spirv.OpConvertSToF,
		spirv.OpSLessThan, spirv.OpSLessThanEqual, spirv.OpSGreaterThan, spirv.OpSGreaterThanEqual, spirv.OpSDot,
		spirv.GLSLSAbs, spirv.GLSLSSign, spirv.GLSLSMin, spirv.GLSLSMax, spirv.GLSLSClamp, spirv.GLSLFindSMsb, spirv.GLSLLdexp,
		spirv.OpGroupNonUniformSMin, spirv.OpGroupNonUniformSMax:
		return true
	}
	return false
}

// repack is a bitcast between two SPIR-V types. It goes through words, of which a value has at most four.
func (c *converter) repack(v, fromType, toType ir.ID) ir.ID {
	m, from := c.m, c.from
	var words [4]ir.ID
	for lane := range from.Lanes(fromType) {
		scalar, at := v, lane*from.Width(fromType)
		if from.IsVector(fromType) {
			scalar = c.extract(v, uint32(lane))
		}
		bits := c.uintOp(spirv.OpShiftLeftLogical, c.toBits(scalar, fromType), m.Uint(uint32(at%32)))
		if words[at/32] != ir.None {
			bits = c.uintOp(spirv.OpBitwiseOr, words[at/32], bits)
		}
		words[at/32] = bits
	}
	lane := func(i uint32) ir.ID {
		at := i * uint32(from.Width(toType))
		return c.fromBits(words[at/32], m.Uint(at%32), toType)
	}
	if from.IsVector(toType) {
		return c.build(c.typeOf(toType), lane)
	}
	return lane(0)
}

// A 16-bit float is packed and unpacked by way of f32, since naga has no bitcast that changes the width of components.

// toBits is a word whose low bits are those of a scalar, which is a component of the SPIR-V type t.
func (c *converter) toBits(scalar, t ir.ID) ir.ID {
	m, typ := c.m, c.m.Type(scalar)
	if m.Width(typ) == 16 {
		f32 := m.FloatType(32)
		pair := c.emit(spirv.OpCompositeConstruct, m.Vector(f32, 2), c.emit(spirv.OpFConvert, f32, scalar), m.Null(f32))
		return c.emit(spirv.GLSLPackHalf2x16, c.u32(), pair)
	}
	bits := c.cast(scalar, c.u32())
	if c.isNarrow(t) && c.isSigned(t) {
		return c.extend(bits, c.from.Width(t), false)
	}
	return bits
}

// fromBits takes a component of the SPIR-V type t from a word, at an offset in bits.
func (c *converter) fromBits(word, offset, t ir.ID) ir.ID {
	m, typ, width := c.m, c.typeOf(c.from.Scalar(t)), c.from.Width(t)
	switch {
	case width == 32:
		return c.cast(word, typ)
	case !c.isNarrow(t):
		pair := c.emit(spirv.GLSLUnpackHalf2x16, m.Vector(m.FloatType(32), 2), c.uintOp(spirv.OpShiftRightLogical, word, offset))
		return c.emit(spirv.OpFConvert, typ, c.extract(pair, 0))
	}
	return c.extend(c.cast(c.uintOp(spirv.OpShiftRightLogical, word, offset), typ), width, c.isSigned(t))
}
