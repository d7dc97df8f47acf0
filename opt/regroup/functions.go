package regroup

import (
	"math"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A GPU has exponentials and logarithms only to the base of two, and measures angles in turns. So several built-ins hide
// a multiplication by a constant, which is free if the arithmetic around them has a constant to take it in.

// exponential moves the change of base into the exponent.
//
//	exp(x * 2 + 1)  =>  exp2(x * 2.885 + 1.443)
func (r *Regrouper) exponential(v ir.ID) ir.ID {
	exponent := r.scaledArgument(v, math.Log2E)
	if exponent == ir.None {
		return ir.None
	}
	return r.f.Op(spirv.GLSLExp2, r.m.Type(v), exponent)
}

// wave computes the angle of a sine or cosine in turns. The product with a whole turn cancels the driver's own division.
//
//	sin(x * 2 + 1)  =>  sin((x * 0.318 + 0.159) * 6.283)
func (r *Regrouper) wave(v ir.ID) ir.ID {
	m, t := r.m, r.m.Type(v)
	// An angle that already has this form must keep it.
	if scaled, ok := r.asMultiple(m.Arg(v, 0)); ok && float32(scaled.factor) == 2*math.Pi {
		r.absorbed.Set(m.Arg(v, 0), true)
	}
	if op := m.Op(m.Arg(v, 0)); op != spirv.OpFAdd && op != spirv.OpFSub {
		return ir.None
	}
	turns := r.scaledArgument(v, 1/(2*math.Pi))
	if turns == ir.None {
		return ir.None
	}
	angle := r.times(turns, r.f.FloatConst(m.Scalar(t), 2*math.Pi))
	// Neither this multiplication nor the driver's will be left.
	r.saved = 2 * float64(m.Lanes(t)) * r.trips(v)
	return r.f.Op(m.Op(v), t, angle)
}

// scaledArgument multiplies out a built-in's operand with a factor.
func (r *Regrouper) scaledArgument(v ir.ID, factor float64) ir.ID {
	x := r.m.Arg(v, 0)
	r.parts = append(r.parts, v)
	if !r.isPart(x) {
		return ir.None
	}
	return r.multiplyOut(x, factor)
}

// power raises a colour that is constant but for its brightness. That takes one logarithm and one exponential for all lanes.
//
//	pow(vec3(1, 0.5, 0.25) * x, vec3(2.2))  =>  vec3(1, 0.218, 0.047) * pow(x, 2.2)
func (r *Regrouper) power(v ir.ID) ir.ID {
	m, t := r.m, r.m.Type(v)
	r.parts = append(r.parts, v)
	colour, brightness := r.unscale(m.Arg(v, 0))
	exponent := r.scalarIfSplat(m.Arg(v, 1))
	if brightness == ir.None || m.Op(colour) != spirv.OpConstantComposite || m.IsVector(m.Type(exponent)) {
		return ir.None
	}
	for _, lane := range m.Args(colour) {
		if x, _ := r.f.FloatOf(lane); x <= 0 {
			return ir.None
		}
	}
	raised := r.f.Op(spirv.GLSLPow, t, colour, m.Arg(v, 1))
	if !m.IsConstant(raised) || r.isExtreme(raised) {
		return ir.None
	}
	return r.times(raised, r.f.Op(spirv.GLSLPow, m.Scalar(t), brightness, exponent))
}

// direction finds the sine or cosine of a point's angle without the angle. The origin keeps the angle of zero that GPUs give it.
//
//	cos(atan2(y, x))  =>  x * inversesqrt(x * x + y * y)
func (r *Regrouper) direction(v ir.ID) ir.ID {
	m, t, angle := r.m, r.m.Type(v), r.m.Arg(v, 0)
	if m.Op(angle) != spirv.GLSLAtan2 || !m.IsScalar(t) || !r.isFree(angle) || int(r.waves.Get(angle)) != r.uses.Of(angle) {
		return ir.None
	}
	r.parts = append(r.parts, v)
	_, cycles := target.Cycles(m, angle)
	// The angle goes, and a sine and a cosine share the rest.
	r.saved = cycles * r.trips(v) / 2
	y, x := m.Arg(angle, 0), m.Arg(angle, 1)
	square := r.f.Op(spirv.OpFAdd, t, r.times(x, x), r.times(y, y))
	side, atOrigin := y, 0.0
	if m.Op(v) == spirv.GLSLCos {
		side, atOrigin = x, 1
	}
	isAway := r.f.Compare(spirv.OpFOrdGreaterThan, square, m.Null(t))
	return r.f.Select(isAway, r.times(side, r.f.Op(spirv.GLSLInverseSqrt, t, square)), r.f.FloatConst(t, atOrigin))
}

// angle builds atan2 on atan. A driver does too, but with more steps, for the sake of infinite and huge operands.
//
//	atan2(y, x)  =>  a = atan(y / abs(x)); x < 0 ? (y < 0 ? -pi : pi) - a : a
func (r *Regrouper) angle(v ir.ID) ir.ID {
	f, t := &r.f, r.m.Type(v)
	y, x, zero := r.m.Arg(v, 0), r.m.Arg(v, 1), r.m.Null(t)
	const tiny = 0x1p-63 // keeps the origin at an angle of zero
	run := f.Like(spirv.GLSLFMax, f.Like(spirv.GLSLFAbs, x), f.FloatConst(t, tiny))
	onRight := f.Like(spirv.GLSLAtan, f.Like(spirv.OpFDiv, y, run))
	halfTurn := f.Select(f.Compare(spirv.OpFOrdLessThan, y, zero), f.FloatConst(t, -math.Pi), f.FloatConst(t, math.Pi))
	return f.Select(f.Compare(spirv.OpFOrdLessThan, x, zero), f.Like(spirv.OpFSub, halfTurn, onRight), onRight)
}
