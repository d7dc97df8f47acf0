package regroup

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A multiple is a value times a constant.
type multiple struct {
	value  ir.ID
	factor float64
}

// linear multiplies out the constants of an expression, so that each value in it takes one fused multiply-add.
//
//	((x * 2 - 1) * 3 + y + x) * 0.5  =>  -1.5 + x * 3.5 + y * 0.5
func (r *Regrouper) linear(v ir.ID) ir.ID {
	m, t := r.m, r.m.Type(v)
	r.multiples, r.constant = r.multiples[:0], 0
	if !r.expand(v, 1) || len(r.parts) < 2 {
		return ir.None
	}
	r.findFractions()
	if !isModest(r.constant) || slices.ContainsFunc(r.multiples, func(term multiple) bool { return !isModest(term.factor) }) {
		return ir.None
	}

	// Terms that need no multiplication come first, so that each of the others can fuse with its addition.
	if r.constant != 0 {
		r.operands = append(r.operands, operand{value: r.f.FloatConst(m.Scalar(t), r.constant)})
	}
	for _, term := range r.multiples {
		if math.Abs(term.factor) == 1 {
			r.operands = append(r.operands, operand{term.value, term.factor < 0})
		}
	}
	for _, term := range r.multiples {
		if size := math.Abs(term.factor); size != 1 && size != 0 {
			r.operands = append(r.operands, operand{value: r.times(term.value, r.f.FloatConst(m.Scalar(t), term.factor))})
		}
	}
	if len(r.operands) == 0 {
		return m.Null(t)
	}
	return r.widen(t, r.addAll(0))
}

// isModest reports whether a constant is far from overflow and underflow.
func isModest(x float64) bool { return x == 0 || math.Abs(x) > 0x1p-40 && math.Abs(x) < 0x1p40 }

// isExtreme reports whether v is a constant that could overflow or underflow if it met another, or itself.
func (r *Regrouper) isExtreme(v ir.ID) bool {
	if r.m.Op(v) == spirv.OpConstantComposite {
		return slices.ContainsFunc(r.m.Args(v), r.isExtreme)
	}
	x, isConstant := r.f.FloatOf(v)
	return isConstant && !isModest(x)
}

// expand adds a multiple of an operation's operands to the expression, if the operation is linear.
func (r *Regrouper) expand(v ir.ID, factor float64) bool {
	m := r.m
	switch op := m.Op(v); op {
	case spirv.OpFAdd, spirv.OpFSub:
		r.parts = append(r.parts, v)
		r.addMultiple(m.Arg(v, 0), factor)
		if op == spirv.OpFSub {
			factor = -factor
		}
		r.addMultiple(m.Arg(v, 1), factor)
	case spirv.OpFNegate:
		r.parts = append(r.parts, v)
		r.addMultiple(m.Arg(v, 0), -factor)
	default:
		scaled, ok := r.asMultiple(v)
		if !ok {
			return false
		}
		r.parts = append(r.parts, v)
		r.addMultiple(scaled.value, factor*scaled.factor)
	}
	return true
}

// asMultiple matches a product with a constant.
func (r *Regrouper) asMultiple(v ir.ID) (multiple, bool) {
	m := r.m
	if op := m.Op(v); op != spirv.OpFMul && op != spirv.OpVectorTimesScalar {
		return multiple{}, false
	}
	factor, ok := r.f.FloatOf(m.Arg(v, 1))
	return multiple{m.Arg(v, 0), factor}, ok
}

func (r *Regrouper) addMultiple(v ir.ID, factor float64) {
	if constant, ok := r.f.FloatOf(v); ok {
		r.constant += factor * constant
		return
	}
	if r.isPart(v) && r.expand(v, factor) {
		return
	}
	v = r.scalarIfSplat(v)
	if i := r.indexOfMultiple(v); i >= 0 {
		r.multiples[i].factor += factor
		return
	}
	r.multiples = append(r.multiples, multiple{v, factor})
}

func (r *Regrouper) indexOfMultiple(v ir.ID) int {
	return slices.IndexFunc(r.multiples, func(term multiple) bool { return term.value == v })
}

// findFractions joins a value and its floor.
//
//	x * 3 - floor(x) * 3  =>  fract(x) * 3
func (r *Regrouper) findFractions() {
	m := r.m
	for i, whole := range r.multiples {
		if m.Op(whole.value) != spirv.GLSLFloor || !r.isPart(whole.value) {
			continue
		}
		// With any other scale than a power of two, a remainder that was a whole number would no longer be exactly that.
		x := m.Arg(whole.value, 0)
		unscaled, isScaled := r.asMultiple(x)
		if fraction, _ := math.Frexp(unscaled.factor); !isScaled || fraction != 0.5 {
			unscaled = multiple{x, 1}
		}
		if j := r.indexOfMultiple(unscaled.value); j >= 0 && r.multiples[j].factor == -whole.factor*unscaled.factor {
			r.parts = append(r.parts, whole.value)
			r.multiples[i] = multiple{r.f.Op(spirv.GLSLFract, m.Type(x), x), -whole.factor}
			r.multiples[j].factor = 0
		}
	}
}
