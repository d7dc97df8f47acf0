package fold

import (
	"math"
	"math/bits"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// builtIn has the rules of --fast-math for built-in functions. Some give a cheaper formula. Others only spell out the
// arithmetic that a driver would, so that it can be regrouped with what is around it.
func (f *Folder) builtIn(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	switch op := m.Op(v); {
	case op == spirv.GLSLPow:
		return f.power(v)
	case f.KeepsShort:
		return ir.None
	case op == spirv.GLSLStep:
		return f.step(v)
	case !f.hasFullPrecision(v):
		return ir.None
	}
	switch m.Op(v) {
	case spirv.GLSLDegrees:
		return f.scale(m.Arg(v, 0), 180/math.Pi)
	case spirv.GLSLRadians:
		return f.scale(m.Arg(v, 0), math.Pi/180)
	case spirv.GLSLDistance:
		x, y := f.args2(v)
		return f.Op(spirv.GLSLLength, t, f.Op(spirv.OpFSub, m.Type(x), x, y))
	case spirv.GLSLSmoothStep:
		return f.smoothStep(v)
	case spirv.GLSLTanh:
		return f.tanh(m.Arg(v, 0))
	case spirv.GLSLSin, spirv.GLSLCos:
		return f.ofInverse(v)
	}
	return ir.None
}

// hasFullPrecision reports whether v is computed in at least 32 bits, which leave room for steps that the source did not have.
func (f *Folder) hasFullPrecision(v ir.ID) bool {
	return f.M.Width(f.M.Type(v)) >= 32 && !f.M.Has(v, ir.Relaxed)
}

// Like is an operation that has the type of its first operand.
func (f *Folder) Like(op spirv.Op, args ...ir.ID) ir.ID { return f.Op(op, f.M.Type(args[0]), args...) }

func (f *Folder) scale(x ir.ID, factor float64) ir.ID {
	return f.Like(spirv.OpFMul, x, f.FloatConst(f.M.Type(x), factor))
}

func (f *Folder) reciprocal(x ir.ID) ir.ID {
	return f.Like(spirv.OpFDiv, f.FloatConst(f.M.Type(x), 1), x)
}

// smoothStep moves the edges out. Constant ones become one multiply-add, which can merge with what computes x. The
// distance between other edges is often constant, or the same for many calls.
//
//	smoothstep(2, 6, x)  =>  smoothstep(0, 1, x * 0.25 - 0.5)
//	smoothstep(a, b, x)  =>  smoothstep(0, 1, (x - a) / (b - a))
func (f *Folder) smoothStep(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	lowEdge, highEdge := f.args2(v)
	low, knowsLow := f.FloatOf(lowEdge)
	high, knowsHigh := f.FloatOf(highEdge)
	x := m.Arg(v, 2)
	switch {
	case !knowsLow || !knowsHigh:
		x = f.Like(spirv.OpFDiv, f.Like(spirv.OpFSub, x, lowEdge), f.distanceOf(lowEdge, highEdge))
	case low == 0 && high == 1:
		return ir.None
	case math.Abs(high-low) <= max(1, math.Abs(low))/1024:
		return ir.None // edges that lie so close together, for their size, would lose their difference in the rounding
	default:
		x = f.Like(spirv.OpFSub, f.scale(x, 1/(high-low)), f.FloatConst(t, low/(high-low)))
	}
	return f.Like(spirv.GLSLSmoothStep, f.FloatConst(t, 0), f.FloatConst(t, 1), x)
}

// distanceOf is high - low, without a centre that both have.
//
//	(r + e) - (r - e)  =>  e + e
func (f *Folder) distanceOf(low, high ir.ID) ir.ID {
	lowCentre, lowOffset := f.offsetOf(low)
	highCentre, highOffset := f.offsetOf(high)
	switch {
	case highCentre == low:
		return highOffset
	case lowCentre == high:
		return f.Like(spirv.OpFNegate, lowOffset)
	case lowCentre != ir.None && lowCentre == highCentre:
		return f.Like(spirv.OpFSub, highOffset, lowOffset)
	}
	return f.Like(spirv.OpFSub, high, low)
}

// offsetOf splits a sum or a difference into its first operand and what is added to that.
func (f *Folder) offsetOf(v ir.ID) (centre, offset ir.ID) {
	switch {
	case f.M.Has(v, ir.NoContraction):
	case f.is(v, spirv.OpFAdd):
		return f.args2(v)
	case f.is(v, spirv.OpFSub):
		return f.M.Arg(v, 0), f.Like(spirv.OpFNegate, f.M.Arg(v, 1))
	}
	return ir.None, ir.None
}

// tanh takes one exponential where drivers take two. The result is one long before the exponent is held back from overflow.
//
//	tanh(x)  =>  1 - 2 / (exp(2 * x) + 1)
func (f *Folder) tanh(x ir.ID) ir.ID {
	t := f.M.Type(x)
	exponent := f.Like(spirv.GLSLFMin, f.scale(x, 2*math.Log2E), f.FloatConst(t, 32))
	one := f.FloatConst(t, 1)
	divisor := f.Like(spirv.OpFAdd, f.Like(spirv.GLSLExp2, exponent), one)
	return f.Like(spirv.OpFSub, one, f.scale(f.reciprocal(divisor), 2))
}

// ofInverse finds the sine or cosine of an angle that was itself made from one.
//
//	cos(acos(x))  =>  x
//	sin(acos(x))  =>  sqrt((1 - x) * (1 + x))
func (f *Folder) ofInverse(v ir.ID) ir.ID {
	m, angle := f.M, f.M.Arg(v, 0)
	if !f.is(angle, spirv.GLSLAcos) && !f.is(angle, spirv.GLSLAsin) || m.Has(angle, ir.NoContraction) {
		return ir.None
	}
	x, one := m.Arg(angle, 0), f.FloatConst(m.Type(v), 1)
	if (m.Op(v) == spirv.GLSLCos) == (m.Op(angle) == spirv.GLSLAcos) {
		return x
	}
	return f.Like(spirv.GLSLSqrt, f.Like(spirv.OpFMul, f.Like(spirv.OpFSub, one, x), f.Like(spirv.OpFAdd, one, x)))
}

// power multiplies out small exponents that are whole, or half more.
//
//	pow(x, 2.5)  =>  x * x * sqrt(x)
//	pow(x, -2)   =>  1 / (x * x)
func (f *Folder) power(v ir.ID) ir.ID {
	x, y := f.args2(v)
	exponent, known := f.FloatOf(y)
	switch {
	case f.isFloat(x, 2):
		return f.Like(spirv.GLSLExp2, y)
	case !known || math.Abs(exponent) > 1<<target.MostPowerProducts:
		return ir.None
	case exponent == 0.5:
		return f.Like(spirv.GLSLSqrt, x)
	case exponent == -0.5:
		return f.Like(spirv.GLSLInverseSqrt, x)
	}
	whole := uint(math.Abs(exponent))
	products := bits.Len(whole) + bits.OnesCount(whole) - 2
	// A root or a reciprocal leaves room for fewer multiplications.
	const besideSpecial = target.MostPowerProducts - 3
	switch {
	case whole == 0, f.KeepsShort && exponent != 1 && exponent != 2:
	case exponent == float64(whole) && products <= target.MostPowerProducts:
		return f.wholePower(x, whole)
	case exponent == float64(whole)+0.5 && products < besideSpecial:
		return f.Like(spirv.OpFMul, f.wholePower(x, whole), f.Like(spirv.GLSLSqrt, x))
	case exponent == -float64(whole) && products <= besideSpecial:
		return f.wholePower(f.reciprocal(x), whole)
	}
	return ir.None
}

// wholePower multiplies by repeated squaring.
func (f *Folder) wholePower(x ir.ID, exponent uint) ir.ID {
	if exponent == 1 {
		return x
	}
	if exponent%2 == 1 {
		return f.Like(spirv.OpFMul, f.wholePower(x, exponent-1), x)
	}
	root := f.wholePower(x, exponent/2)
	return f.Like(spirv.OpFMul, root, root)
}
