package regroup

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// geometry scales the result of a dot product or a length, which is one number, instead of each lane of its operands.
//
//	dot(a * s, normalize(b))  =>  dot(a, b) * s * inversesqrt(dot(b, b))
//	length(a * s)             =>  length(a) * abs(s)
//	normalize(a * 3)          =>  normalize(a)
func (r *Regrouper) geometry(v ir.ID) ir.ID {
	m, t, op := r.m, r.m.Type(v), r.m.Op(v)
	r.parts = append(r.parts, v)
	x, scale := r.unscale(m.Arg(v, 0))
	if op == spirv.OpDot {
		y, otherScale := r.unscale(m.Arg(v, 1))
		if otherScale != ir.None {
			scale = r.times(scale, otherScale)
		}
		if scale == ir.None {
			return ir.None
		}
		return r.times(r.f.Op(op, t, x, y), scale)
	}
	if scale == ir.None {
		return ir.None
	}
	if op == spirv.GLSLLength {
		return r.times(r.f.Op(op, t, x), r.f.Op(spirv.GLSLFAbs, t, scale))
	}
	if factor, known := r.f.FloatOf(scale); known && factor > 0 {
		return r.f.Op(op, t, x)
	}
	return ir.None
}

// unscale splits a vector that only this expression uses into another vector and a scalar factor, which may be None.
func (r *Regrouper) unscale(v ir.ID) (vector, scale ir.ID) {
	m := r.m
	if !m.IsVector(m.Type(v)) || !r.isPart(v) {
		return v, ir.None
	}
	vector, scalar := m.Arg(v, 0), m.Scalar(m.Type(v))
	switch m.Op(v) {
	case spirv.OpVectorTimesScalar:
		scale = m.Arg(v, 1)
	case spirv.OpFDiv:
		if divisor := r.scalarIfSplat(m.Arg(v, 1)); divisor != m.Arg(v, 1) {
			scale = r.reciprocal(divisor)
		}
	case spirv.GLSLNormalize:
		scale = r.f.Op(spirv.GLSLInverseSqrt, scalar, r.f.Op(spirv.OpDot, scalar, vector, vector))
	}
	if scale == ir.None || r.isExtreme(scale) {
		return v, ir.None
	}
	r.parts = append(r.parts, v)
	return vector, scale
}
