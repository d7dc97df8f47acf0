package sem

import (
	"math"
	"math/bits"

	"github.com/shaderopt/shaderopt/spirv"
)

// A precision is a float width. Its arithmetic rounds every step to that width, as a GPU's does.
// A float64 has more than twice the digits of the narrower floats, so rounding twice does no harm.
type precision int

func (p precision) round(x float64) float64 {
	switch p {
	case 32:
		return float64(float32(x))
	case 16:
		return Round(x, 16)
	}
	return x
}

func (p precision) add(x, y float64) float64 { return p.round(x + y) }
func (p precision) sub(x, y float64) float64 { return p.round(x - y) }
func (p precision) mul(x, y float64) float64 { return p.round(mul(x, y)) }
func (p precision) div(x, y float64) float64 { return p.round(x / y) }

// mul multiplies. Its conversion forbids the compiler to fuse the product with an addition.
func mul(x, y float64) float64 { return float64(x * y) }

func floatLane(op spirv.Op, width int, a, b, c uint64) (uint64, Status) {
	switch op {
	case spirv.OpFNegate:
		return a ^ SignBit(width), Exact
	case spirv.GLSLFAbs:
		return a &^ SignBit(width), Exact
	}
	result, status := floatValue(op, precision(width), Float(a, width), Float(b, width), Float(c, width))
	return roundTo(width, result, status)
}

func floatValue(op spirv.Op, p precision, x, y, z float64) (float64, Status) {
	switch op {
	case spirv.OpFAdd:
		return x + y, Exact
	case spirv.OpFSub:
		return x - y, Exact
	case spirv.OpFMul, spirv.OpVectorTimesScalar, spirv.OpMatrixTimesScalar:
		return mul(x, y), Exact
	case spirv.OpFDiv:
		return x / y, Approximate // correctly rounded here, but a GPU may be 2.5 units off
	case spirv.OpFRem: // Vulkan and WGSL both define the remainders by these formulas
		return p.sub(x, p.mul(y, math.Trunc(p.div(x, y)))), undefinedIf(y == 0, Approximate)
	case spirv.OpFMod:
		return p.sub(x, p.mul(y, math.Floor(p.div(x, y)))), undefinedIf(y == 0, Approximate)
	case spirv.OpQuantizeToF16:
		if half := Round(x, 16); math.Abs(x) >= 0x1p-14 || x == 0 || math.IsNaN(x) {
			return half, approximateIf(half != x)
		}
		return math.Copysign(0, x), Approximate
	case spirv.GLSLRound:
		return math.RoundToEven(x), approximateIf(math.Abs(x-math.Trunc(x)) == 0.5)
	case spirv.GLSLRoundEven:
		return math.RoundToEven(x), Exact
	case spirv.GLSLTrunc:
		return math.Trunc(x), Exact
	case spirv.GLSLFloor:
		return math.Floor(x), Exact
	case spirv.GLSLCeil:
		return math.Ceil(x), Exact
	case spirv.GLSLFract:
		return x - math.Floor(x), Exact
	case spirv.GLSLFSign:
		return float64(bit(x > 0)) - float64(bit(x < 0)), undefinedIf(math.IsNaN(x), approximateIf(x == 0 && math.Signbit(x)))
	case spirv.GLSLStep:
		return float64(1 - bit(y < x)), undefinedIf(math.IsNaN(x) || math.IsNaN(y), Exact)
	case spirv.GLSLFMin:
		return smaller(x, y), undefinedIf(math.IsNaN(x) || math.IsNaN(y), Exact)
	case spirv.GLSLFMax:
		return larger(x, y), undefinedIf(math.IsNaN(x) || math.IsNaN(y), Exact)
	case spirv.GLSLFClamp:
		return smaller(larger(x, y), z), undefinedIf(math.IsNaN(x) || !(y <= z), Exact)
	case spirv.GLSLNMin:
		return smaller(x, y), Exact
	case spirv.GLSLNMax:
		return larger(x, y), Exact
	case spirv.GLSLNClamp:
		return smaller(larger(x, y), z), undefinedIf(y > z, Exact)
	case spirv.GLSLFMix:
		return p.mul(x, p.sub(1, z)) + p.mul(y, z), Approximate
	case spirv.GLSLSmoothStep:
		t := p.div(p.sub(z, x), p.sub(y, x))
		status := undefinedIf(!(x < y) || math.IsNaN(t), Approximate)
		t = smaller(larger(t, 0), 1)
		return mul(p.mul(t, t), p.sub(3, p.mul(2, t))), status
	case spirv.GLSLFma:
		return math.FMA(x, y, z), Approximate // a GPU may round the product
	}
	return elementary(op, x, y)
}

func approximateIf(inexact bool) Status { return Status(bit(inexact)) }

// smaller and larger ignore one NaN, and order -0 before +0.
func smaller(x, y float64) float64 {
	if math.IsNaN(x) || y < x || y == x && math.Signbit(y) {
		return y
	}
	return x
}

func larger(x, y float64) float64 { return -smaller(-x, -y) }

func compareFloats(op spirv.Op, x, y float64) bool {
	switch op {
	case spirv.OpIsNan:
		return math.IsNaN(x)
	case spirv.OpIsInf:
		return math.IsInf(x, 0)
	case spirv.OpFOrdEqual:
		return x == y
	case spirv.OpFUnordEqual:
		return !(x < y || x > y)
	case spirv.OpFOrdNotEqual:
		return x < y || x > y
	case spirv.OpFUnordNotEqual:
		return x != y
	case spirv.OpFOrdLessThan:
		return x < y
	case spirv.OpFUnordLessThan:
		return !(x >= y)
	case spirv.OpFOrdGreaterThan:
		return x > y
	case spirv.OpFUnordGreaterThan:
		return !(x <= y)
	case spirv.OpFOrdLessThanEqual:
		return x <= y
	case spirv.OpFUnordLessThanEqual:
		return !(x > y)
	case spirv.OpFOrdGreaterThanEqual:
		return x >= y
	}
	return !(x < y)
}

func convert(op spirv.Op, to, from int, a uint64) (uint64, Status) {
	switch op {
	case spirv.OpConvertFToU:
		if x := math.Trunc(Float(a, from)); x >= 0 && x < 2*float64(SignBit(to)) {
			return uint64(x), Exact
		}
		return 0, Undefined
	case spirv.OpConvertFToS:
		if x, limit := math.Trunc(Float(a, from)), float64(SignBit(to)); x >= -limit && x < limit {
			return uint64(int64(x)) & Mask(to), Exact
		}
		return 0, Undefined
	case spirv.OpConvertSToF:
		if x := Signed(a, from); x < 0 {
			return magnitudeToFloat(uint64(-x), to) | SignBit(to), Exact
		}
		return magnitudeToFloat(a, to), Exact
	case spirv.OpConvertUToF:
		return magnitudeToFloat(a, to), Exact
	}
	return roundTo(to, Float(a, from), Exact)
}

func magnitudeToFloat(n uint64, width int) uint64 {
	// Bits that a float64 would round away are folded into one, so that only one rounding counts.
	if excess := bits.Len64(n) - 53; excess > 0 && width < 64 && n&Mask(excess) != 0 {
		n = n&^Mask(excess) | 1<<uint(excess)
	}
	return FloatBits(float64(n), width)
}

func roundTo(width int, x float64, status Status) (uint64, Status) {
	return FloatBits(x, width), max(status, approximateIf(math.IsNaN(x)))
}

func ldexp(width int, a uint64, exponent int64) (uint64, Status) {
	limit := int64(infinity(width)>>uint(significandBits(width)) + 1) // 128 for 32 bits
	result := FloatBits(math.Ldexp(Float(a, width), int(min(max(exponent, -4096), 4096))), width)
	return result, undefinedIf(exponent > limit || !IsFinite(result, width), approximateIf(exponent < 2-limit))
}

// split computes both members of the result of ModfStruct or FrexpStruct.
func split(op spirv.Op, width int, a uint64) (fraction, rest uint64, status Status) {
	x := Float(a, width)
	if op == spirv.GLSLModfStruct {
		whole := math.Trunc(x)
		return FloatBits(math.Copysign(x-whole, x), width), FloatBits(whole, width), undefinedIf(!IsFinite(a, width), Exact)
	}
	significand, exponent := math.Frexp(x)
	return FloatBits(significand, width), uint64(uint32(exponent)), undefinedIf(!IsFinite(a, width), Exact)
}
