package regroup

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// extreme takes the smallest or the largest of some values before a step that they share, and that keeps their order.
//
//	min(a - r, min(c, b - r))  =>  min(c, min(a, b) - r)
//	min(length(a), length(b))  =>  sqrt(min(dot(a, a), dot(b, b)))
func (r *Regrouper) extreme(v ir.ID) ir.ID {
	m, op, t := r.m, r.m.Op(v), r.m.Type(v)
	r.addCandidates(v)
	result := ir.None
	for i := range r.operands {
		first := r.operands[i].value
		if first == ir.None {
			continue
		}
		inner := ir.None
		for j := i + 1; j < len(r.operands); j++ {
			other := r.operands[j].value
			if other == ir.None || !r.endAlike(first, other) {
				continue
			}
			if inner == ir.None {
				inner = r.beforeLastStep(first)
			}
			inner = r.f.Op(op, t, inner, r.beforeLastStep(other))
			r.operands[j].value = ir.None
		}
		switch {
		case inner == ir.None:
		case r.isRoot(first):
			first = r.f.Op(spirv.GLSLSqrt, t, inner)
		default:
			first = r.f.Op(m.Op(first), t, inner, m.Arg(first, 1))
		}
		if result != ir.None {
			first = r.f.Op(op, t, result, first)
		}
		result = first
	}
	return result
}

// addCandidates takes a nest of minima, or of maxima, apart.
func (r *Regrouper) addCandidates(v ir.ID) {
	m := r.m
	r.parts = append(r.parts, v)
	for _, arg := range [2]ir.ID(m.Args(v)) {
		if m.Op(arg) == m.Op(v) && r.isPart(arg) {
			r.addCandidates(arg)
		} else {
			r.operands = append(r.operands, operand{value: arg})
		}
	}
}

// endAlike reports whether two values end in the same rising function, and only this expression uses them.
func (r *Regrouper) endAlike(x, y ir.ID) bool {
	m := r.m
	switch op := m.Op(x); {
	case !r.isPart(x) || !r.isPart(y):
		return false
	case r.isRoot(x):
		return r.isRoot(y)
	case op == spirv.OpFAdd || op == spirv.OpFSub:
		return m.Op(y) == op && m.Arg(x, 1) == m.Arg(y, 1)
	}
	scaled, isScaled := r.asMultiple(x)
	return isScaled && scaled.factor > 0 && m.Op(y) == m.Op(x) && m.Arg(x, 1) == m.Arg(y, 1)
}

func (r *Regrouper) beforeLastStep(v ir.ID) ir.ID {
	r.parts = append(r.parts, v)
	if r.isRoot(v) {
		return r.square(v)
	}
	return r.m.Arg(v, 0)
}
