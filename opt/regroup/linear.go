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
func (r *Regrouper) linear(v ir.ID) ir.ID { return r.multiplyOut(v, 1) }

// multiplyOut builds a multiple of a linear expression.
func (r *Regrouper) multiplyOut(v ir.ID, factor float64) ir.ID {
	m, t := r.m, r.m.Type(v)
	r.multiples, r.constant = r.multiples[:0], 0
	if !r.expand(v, factor) {
		return ir.None
	}
	r.findFractions()
	if len(r.parts) < 2 && r.hoped == 0 {
		return ir.None
	}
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
	case spirv.GLSLFMix:
		return r.expandMix(v, factor)
	case spirv.GLSLLog:
		r.parts = append(r.parts, v)
		r.addMultiple(r.f.Op(spirv.GLSLLog2, m.Type(v), m.Arg(v, 0)), factor*math.Ln2)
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

// expandMix is for a mix whose weight is constant, or both of whose ends are.
func (r *Regrouper) expandMix(v ir.ID, factor float64) bool {
	args := [3]ir.ID(r.m.Args(v))
	from, knowsFrom := r.f.FloatOf(args[0])
	to, knowsTo := r.f.FloatOf(args[1])
	weight, knowsWeight := r.f.FloatOf(args[2])
	switch {
	case knowsWeight:
		r.parts = append(r.parts, v)
		r.addMultiple(args[0], factor*(1-weight))
		r.addMultiple(args[1], factor*weight)
	case knowsFrom && knowsTo:
		r.parts = append(r.parts, v)
		r.constant += factor * from
		r.addMultiple(args[2], factor*(to-from))
	default:
		return false
	}
	return true
}

// linearThroughShared also looks into values that have other users, if they are one multiply-add of constants. Such a value
// goes once all its users have done so.
//
//	t = x * 2 - 1; t * 3, t * 5  =>  x * 6 - 3, x * 10 - 5
func (r *Regrouper) linearThroughShared(v ir.ID) ir.ID {
	r.seesShared = true
	result := r.linear(v)
	r.seesShared = false
	return result
}

// expandShared adds a multiple of such a value to the expression, and reports whether v is one.
func (r *Regrouper) expandShared(v ir.ID, factor float64) bool {
	m := r.m
	isPlain := func(v ir.ID) bool { return m.Parent(v) == m.Parent(r.f.At) && r.isFree(v) && !m.Has(v, ir.Relaxed) }
	if !isPlain(v) || r.uses.Of(v) < 2 {
		return false
	}
	term, constant := multiple{v, 1}, 0.0
	if op := m.Op(v); op == spirv.OpFAdd || op == spirv.OpFSub {
		sign := 1.0
		if op == spirv.OpFSub {
			sign = -1
		}
		if c, ok := r.f.FloatOf(m.Arg(v, 1)); ok {
			term, constant = multiple{m.Arg(v, 0), 1}, sign*c
		} else if c, ok := r.f.FloatOf(m.Arg(v, 0)); ok {
			term, constant = multiple{m.Arg(v, 1), sign}, c
		}
	}
	if scaled, ok := r.asMultiple(term.value); ok && isPlain(term.value) && (term.value == v || r.uses.Of(term.value) == 1) {
		term = multiple{scaled.value, term.factor * scaled.factor}
	}
	// A constant that is added to a product of its own costs nothing as it is.
	if term.value == v || isProduct(m.Op(term.value)) && r.uses.Of(term.value) == 1 {
		return false
	}
	r.hoped += float64(m.Lanes(m.Type(v))) * r.trips(v) / float64(r.uses.Of(v))
	r.constant += factor * constant
	r.addTerm(term.value, factor*term.factor)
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
	if r.seesShared && r.expandShared(v, factor) {
		return
	}
	r.addTerm(v, factor)
}

func (r *Regrouper) addTerm(v ir.ID, factor float64) {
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
