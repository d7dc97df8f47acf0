package fold

import (
	"math"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// fastFloat may reassociate, and ignore NaN, infinity and the sign of zero, as Vulkan and WGSL allow.
func (f *Folder) fastFloat(v ir.ID) ir.ID {
	m, t, op := f.M, f.M.Type(v), f.M.Op(v)
	switch op {
	case spirv.OpFAdd, spirv.OpFSub:
		switch x, y := f.args2(v); {
		case f.isFloat(y, 0):
			return x
		case op == spirv.OpFSub && x == y:
			return m.Null(t)
		case op == spirv.OpFSub && f.isFloat(x, 0):
			return f.Op(spirv.OpFNegate, t, y)
		case f.withInnerConstant(x, y, spirv.OpFAdd):
			return f.regroup(spirv.OpFAdd, x, f.Op(op, t, m.Arg(x, 1), y))
		case f.withInnerConstant(x, y, spirv.OpFSub):
			return f.regroup(spirv.OpFSub, x, f.Op(spirv.OpFAdd+spirv.OpFSub-op, t, m.Arg(x, 1), y))
		}
	case spirv.OpFMul, spirv.OpVectorTimesScalar, spirv.OpDot:
		switch x, y := f.args2(v); {
		case f.isFloat(x, 0) || f.isFloat(y, 0):
			return m.Null(t)
		case op != spirv.OpDot && f.withInnerConstant(x, y, op):
			return f.regroup(op, x, f.Op(spirv.OpFMul, m.Type(y), m.Arg(x, 1), y))
		}
	case spirv.OpMatrixTimesVector, spirv.OpVectorTimesMatrix:
		if x, y := f.args2(v); f.isFloat(x, 0) || f.isFloat(y, 0) {
			return m.Null(t)
		}
	case spirv.OpFDiv:
		if x, y := f.args2(v); f.isFloat(x, 0) {
			return x
		} else if m.IsConstant(y) {
			if reciprocal := f.Op(op, t, f.FloatConst(t, 1), y); m.IsConstant(reciprocal) {
				return f.Op(spirv.OpFMul, t, x, reciprocal)
			}
		}
	case spirv.GLSLPow:
		return f.power(v)
	case spirv.GLSLSmoothStep:
		return f.smoothStep(v)
	case spirv.OpFMod:
		// Only with a power of two is the remainder of a whole number exact.
		if c, known := f.FloatOf(m.Arg(v, 1)); known && isPowerOfTwo(c) {
			quotient := f.Op(spirv.OpFMul, t, m.Arg(v, 0), f.FloatConst(t, 1/c))
			return f.Op(spirv.OpFMul, t, f.Op(spirv.GLSLFract, t, quotient), m.Arg(v, 1))
		}
	case spirv.GLSLFMix:
		if x, y := f.args2(v); x == y || f.isFloat(m.Arg(v, 2), 0) {
			return x
		} else if f.isFloat(m.Arg(v, 2), 1) {
			return y
		}
	}
	return ir.None
}

// withInnerConstant matches (a inner c) with a constant y.
func (f *Folder) withInnerConstant(x, y ir.ID, inner spirv.Op) bool {
	m := f.M
	return m.IsConstant(y) && f.is(x, inner) && !m.Has(x, ir.NoContraction) && m.IsConstant(m.Arg(x, 1))
}

func (f *Folder) regroup(op spirv.Op, x, merged ir.ID) ir.ID {
	if !f.M.IsConstant(merged) {
		return ir.None // it overflowed
	}
	return f.Op(op, f.M.Type(x), f.M.Arg(x, 0), merged)
}

// smoothStep moves constant edges into one multiply-add, which can then merge with what computes x.
//
//	smoothstep(2, 6, x)  =>  smoothstep(0, 1, x * 0.25 - 0.5)
func (f *Folder) smoothStep(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	low, knowsLow := f.FloatOf(m.Arg(v, 0))
	high, knowsHigh := f.FloatOf(m.Arg(v, 1))
	// Edges that lie close together, for their size, would lose their difference in the rounding.
	isWide := math.Abs(high-low) > max(1, math.Abs(low))/1024
	if !knowsLow || !knowsHigh || !isWide || low == 0 && high == 1 || m.Width(t) < 32 || m.Has(v, ir.Relaxed) {
		return ir.None
	}
	scaled := f.Op(spirv.OpFMul, t, m.Arg(v, 2), f.FloatConst(t, 1/(high-low)))
	x := f.Op(spirv.OpFSub, t, scaled, f.FloatConst(t, low/(high-low)))
	return f.Op(spirv.GLSLSmoothStep, t, f.FloatConst(t, 0), f.FloatConst(t, 1), x)
}

// wholePower multiplies by repeated squaring.
func (f *Folder) wholePower(x ir.ID, exponent int) ir.ID {
	if exponent == 1 {
		return x
	}
	t := f.M.Type(x)
	if exponent%2 == 1 {
		return f.Op(spirv.OpFMul, t, f.wholePower(x, exponent-1), x)
	}
	root := f.wholePower(x, exponent/2)
	return f.Op(spirv.OpFMul, t, root, root)
}

func (f *Folder) power(v ir.ID) ir.ID {
	x, y := f.args2(v)
	exponent, _ := f.FloatOf(y)
	switch t := f.M.Type(v); {
	case exponent >= 1 && exponent <= target.HighestMultipliedPower && exponent == math.Trunc(exponent):
		return f.wholePower(x, int(exponent))
	case f.isFloat(y, 0.5):
		return f.Op(spirv.GLSLSqrt, t, x)
	case f.isFloat(x, 2):
		return f.Op(spirv.GLSLExp2, t, y)
	}
	return ir.None
}
