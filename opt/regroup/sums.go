package regroup

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// sum adds constants first, then what is invariant, and scalars before vectors. It takes out a factor that terms share.
//
//	v * a + 1 + v * b + 2  =>  3 + v * (a + b)
func (r *Regrouper) sum(v ir.ID) ir.ID {
	r.addTerms(v, false)
	for r.factorOut() {
	}
	return r.widen(r.m.Type(v), r.addAll(0))
}

// addTerms takes a sum apart.
func (r *Regrouper) addTerms(v ir.ID, negative bool) {
	m := r.m
	r.parts = append(r.parts, v)
	for i := range m.NumArgs(v) {
		term := m.Arg(v, i)
		subtracts := negative != (m.Op(v) == spirv.OpFNegate || i == 1 && m.Op(v) == spirv.OpFSub)
		if op := m.Op(term); (op == spirv.OpFAdd || op == spirv.OpFSub || op == spirv.OpFNegate) && r.isPart(term) {
			r.addTerms(term, subtracts)
		} else {
			r.operands = append(r.operands, operand{r.scalarIfSplat(term), subtracts})
		}
	}
}

// addAll builds the sum of the operands from first on, and takes them off the list.
func (r *Regrouper) addAll(first int) ir.ID {
	m := r.m
	r.sortOperands(first)
	sum, negative := r.operands[first].value, r.operands[first].inverse
	for _, term := range r.operands[first+1:] {
		t := m.Type(sum)
		if !m.IsVector(t) {
			t = m.Type(term.value)
		}
		x, y := r.widen(t, sum), r.widen(t, term.value)
		switch {
		case negative == term.inverse:
			sum = r.f.Op(spirv.OpFAdd, t, x, y)
		case negative:
			sum, negative = r.f.Op(spirv.OpFSub, t, y, x), false
		default:
			sum = r.f.Op(spirv.OpFSub, t, x, y)
		}
	}
	r.operands = r.operands[:first]
	if negative {
		return r.f.Op(spirv.OpFNegate, m.Type(sum), sum)
	}
	return sum
}

// otherFactor matches a term that is the product of a given factor and another, and that only this sum uses.
func (r *Regrouper) otherFactor(term, factor ir.ID) ir.ID {
	m := r.m
	if op := m.Op(term); op != spirv.OpFMul && op != spirv.OpVectorTimesScalar || !r.isPart(term) {
		return ir.None
	}
	switch factor {
	case m.Arg(term, 0):
		return m.Arg(term, 1)
	case m.Arg(term, 1):
		return m.Arg(term, 0)
	}
	return ir.None
}

// factorOut replaces the terms that share a factor by one, and reports whether there were any.
func (r *Regrouper) factorOut() bool {
	m := r.m
	for i, term := range r.operands {
		for side := range min(2, m.NumArgs(term.value)) {
			factor := m.Arg(term.value, side)
			shares := func(other operand) bool { return r.otherFactor(other.value, factor) != ir.None }
			if shares(term) && slices.ContainsFunc(r.operands[i+1:], shares) {
				r.takeOut(factor)
				return true
			}
		}
	}
	return false
}

func (r *Regrouper) takeOut(factor ir.ID) {
	var others []operand
	kept := r.operands[:0]
	for _, term := range r.operands {
		if other := r.otherFactor(term.value, factor); other != ir.None {
			others = append(others, operand{r.scalarIfSplat(other), term.inverse})
			r.parts = append(r.parts, term.value)
		} else {
			kept = append(kept, term)
		}
	}
	r.operands = append(kept, others...)
	product := r.times(r.addAll(len(kept)), factor)
	r.operands = append(r.operands, operand{value: product})
}

// blend finds a mix that is spelled out.
//
//	a * (1 - t) + b * t  =>  a + (b - a) * t
func (r *Regrouper) blend(v ir.ID) ir.ID {
	m, t := r.m, r.m.Type(v)
	if m.Op(v) != spirv.OpFAdd {
		return ir.None
	}
	for i := range 4 {
		fading, rising := m.Arg(v, i/2), m.Arg(v, 1-i/2)
		if !isProduct(m.Op(fading)) {
			continue
		}
		rest := m.Arg(fading, i%2)
		if m.Op(rest) != spirv.OpFSub || !r.isOne(m.Arg(rest, 0)) || !r.isPart(rest) {
			continue
		}
		weight := m.Arg(rest, 1)
		from, to := r.otherFactor(fading, rest), r.otherFactor(rising, weight)
		if from != ir.None && to != ir.None && m.Type(from) == t && m.Type(to) == t {
			r.parts = append(r.parts, v, fading, rising, rest)
			return r.f.Op(spirv.OpFAdd, t, from, r.times(r.f.Op(spirv.OpFSub, t, to, from), weight))
		}
	}
	return ir.None
}
