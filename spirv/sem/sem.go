// Package sem says what each pure operation computes. The folder, trip counts, the WGSL constant
// evaluator and the interpreter all ask it, so each meaning is written once.
//
// A lane is one scalar as zero-extended bits: a boolean is 0 or 1 and has width 1, an integer has
// width 8, 16, 32 or 64, and a float 16, 32 or 64. Nothing here allocates, and every platform gets
// the same bits.
package sem

import "github.com/shaderopt/shaderopt/spirv"

// A Status says how far a result can be relied on. A greater one is weaker.
type Status uint8

const (
	// Exact is the one result that the specification and IEEE 754 allow.
	Exact Status = iota
	// Approximate is one of several allowed results. Every NaN is approximate, because its bits are not specified.
	Approximate
	// Undefined means that the operands are outside the operation's domain. The result is then what
	// the usual formula gives, or zero.
	Undefined
	// Unsupported means that the operation or the shape of its operands is not known here.
	Unsupported
)

func (s Status) String() string {
	return [...]string{"exact", "approximate", "undefined", "unsupported"}[s]
}

// IsLanewise reports whether Lane computes op. Where such an operation mixes vectors and scalars,
// as OpVectorTimesScalar does, the scalar takes part in every lane.
func IsLanewise(op spirv.Op) bool { return familyOf(op) != notLanewise }

// Lane computes one lane of op from up to three operands. operandWidth is the width of the first.
func Lane(op spirv.Op, resultWidth, operandWidth int, a, b, c uint64) (uint64, Status) {
	switch familyOf(op) {
	case integerFamily:
		result, status := integerLane(op, operandWidth, a, b, c)
		return result & Mask(resultWidth), status
	case floatFamily:
		return floatLane(op, operandWidth, a, b, c)
	case comparisonFamily:
		return bit(compareFloats(op, Float(a, operandWidth), Float(b, operandWidth))), Exact
	case conversionFamily:
		return convert(op, resultWidth, operandWidth, a)
	}
	return 0, Unsupported
}

type family uint8

const (
	notLanewise family = iota
	integerFamily
	floatFamily
	comparisonFamily
	conversionFamily
)

func familyOf(op spirv.Op) family {
	switch op {
	case spirv.OpSNegate, spirv.OpIAdd, spirv.OpISub, spirv.OpIMul, spirv.OpUDiv, spirv.OpSDiv, spirv.OpUMod,
		spirv.OpSRem, spirv.OpSMod, spirv.OpUConvert, spirv.OpSConvert,
		spirv.OpLogicalEqual, spirv.OpLogicalNotEqual, spirv.OpLogicalOr, spirv.OpLogicalAnd, spirv.OpLogicalNot,
		spirv.OpSelect, spirv.OpIEqual, spirv.OpINotEqual, spirv.OpUGreaterThan, spirv.OpSGreaterThan,
		spirv.OpUGreaterThanEqual, spirv.OpSGreaterThanEqual, spirv.OpULessThan, spirv.OpSLessThan,
		spirv.OpULessThanEqual, spirv.OpSLessThanEqual,
		spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic, spirv.OpShiftLeftLogical,
		spirv.OpBitwiseOr, spirv.OpBitwiseXor, spirv.OpBitwiseAnd, spirv.OpNot,
		spirv.OpBitFieldSExtract, spirv.OpBitFieldUExtract, spirv.OpBitReverse, spirv.OpBitCount,
		spirv.GLSLSAbs, spirv.GLSLSSign, spirv.GLSLUMin, spirv.GLSLSMin, spirv.GLSLUMax, spirv.GLSLSMax,
		spirv.GLSLUClamp, spirv.GLSLSClamp, spirv.GLSLFindILsb, spirv.GLSLFindSMsb, spirv.GLSLFindUMsb:
		return integerFamily
	case spirv.OpFNegate, spirv.OpFAdd, spirv.OpFSub, spirv.OpFMul, spirv.OpFDiv, spirv.OpFRem, spirv.OpFMod,
		spirv.OpVectorTimesScalar, spirv.OpMatrixTimesScalar, spirv.OpQuantizeToF16,
		spirv.GLSLRound, spirv.GLSLRoundEven, spirv.GLSLTrunc, spirv.GLSLFAbs, spirv.GLSLFSign, spirv.GLSLFloor,
		spirv.GLSLCeil, spirv.GLSLFract, spirv.GLSLRadians, spirv.GLSLDegrees,
		spirv.GLSLSin, spirv.GLSLCos, spirv.GLSLTan, spirv.GLSLAsin, spirv.GLSLAcos, spirv.GLSLAtan,
		spirv.GLSLSinh, spirv.GLSLCosh, spirv.GLSLTanh, spirv.GLSLAsinh, spirv.GLSLAcosh, spirv.GLSLAtanh,
		spirv.GLSLAtan2, spirv.GLSLPow, spirv.GLSLExp, spirv.GLSLLog, spirv.GLSLExp2, spirv.GLSLLog2,
		spirv.GLSLSqrt, spirv.GLSLInverseSqrt, spirv.GLSLFMin, spirv.GLSLFMax, spirv.GLSLFClamp,
		spirv.GLSLNMin, spirv.GLSLNMax, spirv.GLSLNClamp,
		spirv.GLSLFMix, spirv.GLSLStep, spirv.GLSLSmoothStep, spirv.GLSLFma:
		return floatFamily
	case spirv.OpIsNan, spirv.OpIsInf, spirv.OpFOrdEqual, spirv.OpFUnordEqual, spirv.OpFOrdNotEqual,
		spirv.OpFUnordNotEqual, spirv.OpFOrdLessThan, spirv.OpFUnordLessThan, spirv.OpFOrdGreaterThan,
		spirv.OpFUnordGreaterThan, spirv.OpFOrdLessThanEqual, spirv.OpFUnordLessThanEqual,
		spirv.OpFOrdGreaterThanEqual, spirv.OpFUnordGreaterThanEqual:
		return comparisonFamily
	case spirv.OpConvertFToU, spirv.OpConvertFToS, spirv.OpConvertSToF, spirv.OpConvertUToF, spirv.OpFConvert:
		return conversionFamily
	}
	return notLanewise
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func undefinedIf(outside bool, otherwise Status) Status {
	if outside {
		return Undefined
	}
	return otherwise
}
