package sem

import (
	"math"
	"math/bits"

	"github.com/shaderopt/shaderopt/spirv"
)

// LaneWGSL is Lane with the run-time results that WGSL defines where SPIR-V does not: for integer
// division, remainder and clamp, shifts, bit fields, conversion from float to integer, and a
// smoothstep that falls.
func LaneWGSL(op spirv.Op, resultWidth, operandWidth int, a, b, c uint64) (uint64, Status) {
	result, status := Lane(op, resultWidth, operandWidth, a, b, c)
	if status != Undefined {
		return result, status
	}
	switch op {
	case spirv.OpUDiv, spirv.OpSDiv:
		return a, Exact
	case spirv.OpUMod, spirv.OpSRem, spirv.OpSMod:
		return 0, Exact
	case spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic:
		return Lane(op, resultWidth, operandWidth, a, b&uint64(operandWidth-1), c)
	case spirv.OpBitFieldSExtract, spirv.OpBitFieldUExtract:
		b, c = clampField(operandWidth, b, c)
		return Lane(op, resultWidth, operandWidth, a, b, c)
	case spirv.GLSLUClamp, spirv.GLSLSClamp:
		return result, Exact
	case spirv.GLSLSmoothStep:
		fall := Float(a, operandWidth) - Float(b, operandWidth)
		if fall > 0 && IsFinite(FloatBits(fall, operandWidth), operandWidth) && IsFinite(c, operandWidth) {
			return result, Approximate
		}
	case spirv.OpConvertFToU, spirv.OpConvertFToS:
		return saturate(op == spirv.OpConvertFToS, resultWidth, operandWidth, a)
	}
	return result, status
}

func clampField(width int, offset, count uint64) (uint64, uint64) {
	offset = min(offset, uint64(width))
	return offset, min(count, uint64(width)-offset)
}

// saturate converts a float that is out of range to the nearest integer that both types can hold.
func saturate(signed bool, to, from int, a uint64) (uint64, Status) {
	x := Float(a, from)
	switch {
	case math.IsNaN(x):
		return 0, Undefined
	case x < 0 && !signed:
		return 0, Exact
	}
	limit := Mask(to)
	if signed {
		limit = SignBit(to) - bit(x > 0)
	}
	if from == 16 {
		limit = min(limit, 65504)
	}
	limit &^= Mask(max(bits.Len64(limit)-significandBits(from), 0))
	if x < 0 {
		limit = -limit
	}
	return limit & Mask(to), Exact
}
