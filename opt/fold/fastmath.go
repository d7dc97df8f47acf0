package fold

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// fastFloat may reassociate, and ignore NaN, infinity and the sign of zero, as Vulkan and WGSL allow.
func (f *Folder) fastFloat(v ir.ID) ir.ID {
	m, t, op := f.M, f.M.Type(v), f.M.Op(v)
	if op == spirv.GLSLFMix || op == spirv.OpFSub || op == spirv.OpFMul {
		if simpler := f.masked(v); simpler != ir.None {
			return simpler
		}
	}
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
	case spirv.OpMatrixTimesVector, spirv.OpVectorTimesMatrix, spirv.GLSLCross:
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
		} else if f.hasFullPrecision(v) && !f.KeepsShort {
			if divisor := f.SplatOf(y); divisor != ir.None {
				return f.Op(spirv.OpVectorTimesScalar, t, x, f.reciprocal(divisor))
			}
		}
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
	default:
		return f.builtIn(v)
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
