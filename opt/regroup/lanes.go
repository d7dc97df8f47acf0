package regroup

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// SplitLanes spells out vector arithmetic lane by lane where the lanes differ in kind, and reports whether there was any.
// A GPU computes each lane apart anyway, and as scalars they can each be regrouped in their own way.
//
//	vec2(x * 3, y) * vec2(2, 0) + v  =>  vec2(x * 3 * 2 + v.x, y * 0 + v.y)
func (r *Regrouper) SplitLanes(c *pass.Context, f ir.ID) (changed bool) {
	if !r.start(c, f) {
		return false
	}
	m := r.m
	for _, v := range r.code {
		if !r.hasUnlikeLanes(v) {
			continue
		}
		c.Check()
		r.f.Builder, r.f.Flags = m.Before(v), 0
		m.Become(v, r.byLanes(v))
		changed = true
	}
	return changed
}

func (r *Regrouper) hasUnlikeLanes(v ir.ID) bool {
	m, t := r.m, r.m.Type(r.m.Arg(v, 0))
	switch op := m.Op(v); {
	case !m.IsVector(t) || m.Width(t) < 32 || m.Has(v, ir.Relaxed):
		return false
	case op == spirv.OpDot || op == spirv.GLSLSin || op == spirv.GLSLCos:
		return slices.ContainsFunc(m.Args(v), r.isMixed)
	case isProduct(op) || op == spirv.OpFAdd || op == spirv.OpFSub || op == spirv.OpFNegate || op == spirv.GLSLFAbs:
		return r.uses.OnlyInParts(v) || slices.ContainsFunc(m.Args(v), r.isMixed)
	}
	return false
}

// isMixed matches a vector that is put together from different scalars, constant or not.
func (r *Regrouper) isMixed(v ir.ID) bool {
	v = r.uncopied(v)
	op := r.m.Op(v)
	return (op == spirv.OpConstantComposite || op == spirv.OpCompositeConstruct || op == spirv.OpCompositeInsert) && r.scalarIfSplat(v) == v
}

// uncopied sees the lanes of an operation that has just been split.
func (r *Regrouper) uncopied(v ir.ID) ir.ID {
	if r.m.Op(v) == spirv.OpCopyObject {
		return r.m.Arg(v, 0)
	}
	return v
}

func (r *Regrouper) byLanes(v ir.ID) ir.ID {
	m, op := r.m, r.m.Op(v)
	t := m.Type(m.Arg(v, 0))
	scalar, lanes := m.Scalar(t), make([]ir.ID, m.Lanes(t))
	if op == spirv.OpDot || op == spirv.OpVectorTimesScalar {
		op = spirv.OpFMul
	}
	for i := range lanes {
		args := slices.Clone(m.Args(v))
		for j, arg := range args {
			if m.IsVector(m.Type(arg)) {
				args[j] = r.f.Extract(r.uncopied(arg), uint32(i))
			}
		}
		lanes[i] = r.f.Op(op, scalar, args...)
	}
	if m.Op(v) != spirv.OpDot {
		return r.f.Emit(spirv.OpCompositeConstruct, t, lanes...)
	}
	sum := lanes[0]
	for _, lane := range lanes[1:] {
		sum = r.f.Op(spirv.OpFAdd, scalar, sum, lane)
	}
	return sum
}
