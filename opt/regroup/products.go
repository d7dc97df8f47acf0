package regroup

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// product multiplies constants first, then what is invariant, and scalars before vectors. Division is by a reciprocal,
// which can be shared and leave a loop.
//
//	v * a * 2 / n * 3  =>  v * (a * (6 * (1 / n)))
func (r *Regrouper) product(v ir.ID) ir.ID {
	r.addFactors(v, false)
	for _, factor := range r.operands {
		if r.isExtreme(factor.value) {
			return ir.None
		}
	}
	return r.widen(r.m.Type(v), r.multiplyAll(0))
}

func isProduct(op spirv.Op) bool {
	return op == spirv.OpFMul || op == spirv.OpFDiv || op == spirv.OpVectorTimesScalar
}

// addFactors takes a product apart.
func (r *Regrouper) addFactors(v ir.ID, inverse bool) {
	m := r.m
	r.parts = append(r.parts, v)
	if x := m.Arg(v, 0); m.Op(v) == spirv.OpFMul && x == m.Arg(v, 1) && r.isScaledRoot(x) {
		first := len(r.operands)
		r.addFactors(x, inverse)
		r.operands = append(r.operands, r.operands[first:]...)
		return
	}
	for i, arg := range [2]ir.ID(m.Args(v)) {
		divides := inverse != (i == 1 && m.Op(v) == spirv.OpFDiv)
		factor := r.scalarIfSplat(arg)
		if isProduct(m.Op(factor)) && r.uses.DiesWithUser(arg) && r.isPart(factor) {
			r.addFactors(factor, divides)
		} else if m.Op(factor) == spirv.GLSLNormalize && m.IsVector(m.Type(factor)) && r.isPart(factor) {
			vector, scale := r.unscale(factor)
			r.operands = append(r.operands, operand{vector, divides}, operand{scale, divides})
		} else if !r.addScaledLanes(factor, divides) {
			r.operands = append(r.operands, operand{factor, divides})
		}
	}
}

// addScaledLanes takes apart a vector whose lanes all have the same factor, and reports whether v is one.
//
//	vec2(a * s, b * s)  =>  vec2(a, b) * s
func (r *Regrouper) addScaledLanes(v ir.ID, inverse bool) bool {
	m := r.m
	if m.Op(v) != spirv.OpCompositeConstruct || !r.isPart(v) || m.Op(m.Arg(v, 0)) != spirv.OpFMul {
		return false
	}
	factor := m.Arg(m.Arg(v, 0), 1)
	lanes := slices.Clone(m.Args(v))
	for i, lane := range lanes {
		lanes[i] = r.otherFactor(lane, factor)
		if lanes[i] == ir.None || m.IsVector(m.Type(lane)) {
			return false
		}
	}
	r.parts = append(r.parts, m.Args(v)...)
	r.operands = append(r.operands, operand{r.f.Op(spirv.OpCompositeConstruct, m.Type(v), lanes...), inverse}, operand{factor, inverse})
	return true
}

// isScaledRoot matches a product or quotient with a square root in it, which nothing uses but its own square.
func (r *Regrouper) isScaledRoot(v ir.ID) bool {
	m := r.m
	if !isProduct(m.Op(v)) || r.uses.Of(v) != 2 || !r.isFree(v) || m.At(v).Flags&ir.Relaxed != r.f.Flags {
		return false
	}
	return slices.ContainsFunc(m.Args(v), func(arg ir.ID) bool { return r.isRoot(arg) && r.isPart(arg) })
}

// multiplyAll builds the product of the operands from first on, and takes them off the list.
func (r *Regrouper) multiplyAll(first int) ir.ID {
	r.pairRoots(first)
	r.cancel(first)
	r.sortOperands(first)
	product := ir.None
	for rest := r.operands[first:]; len(rest) > 0; {
		n := 1
		for n < len(rest) && r.rank(rest[n].value) == r.rank(rest[0].value) && r.m.Type(rest[n].value) == r.m.Type(rest[0].value) {
			n++
		}
		product = r.multiplyGroup(product, rest[:n])
		rest = rest[n:]
	}
	r.operands = r.operands[:first]
	return product
}

// multiplyGroup multiplies a product by factors of one rank and type.
func (r *Regrouper) multiplyGroup(product ir.ID, group []operand) ir.ID {
	above, below := ir.None, ir.None
	// A scalar product takes scalars one by one, but a vector only their product.
	if product != ir.None && r.m.Type(product) == r.m.Type(group[0].value) || r.m.IsScalar(r.m.Type(product)) {
		above, product = product, ir.None
	}
	for _, factor := range group {
		switch {
		case !factor.inverse:
			above = r.times(above, factor.value)
		case r.divided.Get(factor.value) > 1: // others share its reciprocal
			above = r.times(above, r.reciprocal(factor.value))
		default:
			below = r.times(below, factor.value)
		}
	}
	if below != ir.None {
		above = r.times(above, r.reciprocal(below))
	}
	return r.times(product, above)
}

// cancel drops the factors that are also divided by, but keeps at least one.
func (r *Regrouper) cancel(first int) {
	for i := len(r.operands) - 1; i > first && len(r.operands) > first+2; i-- {
		factor := r.operands[i]
		undoes := func(other operand) bool { return r.cancels(factor, other) }
		if twin := slices.IndexFunc(r.operands[first:i], undoes); twin >= 0 {
			r.operands = slices.Delete(r.operands, i, i+1)
			r.operands = slices.Delete(r.operands, first+twin, first+twin+1)
			i--
		}
	}
}

// cancels reports whether the product of two factors is one. A reciprocal that others share is a factor like any other.
func (r *Regrouper) cancels(a, b operand) bool {
	m := r.m
	if a.inverse != b.inverse {
		return a.value == b.value
	}
	isReciprocal := func(x, of ir.ID) bool {
		return m.Op(x) == spirv.OpFDiv && r.isFree(x) && m.Arg(x, 1) == of && r.isOne(m.Arg(x, 0))
	}
	return isReciprocal(a.value, b.value) || isReciprocal(b.value, a.value)
}

// pairRoots joins two factors that are the same square root.
//
//	length(d) * length(d)  =>  dot(d, d)
func (r *Regrouper) pairRoots(first int) {
	for i := first; i < len(r.operands); i++ {
		factor := r.operands[i]
		twin := slices.Index(r.operands[i+1:], factor)
		if twin < 0 || r.uses.Of(factor.value) > 2 || !r.isRoot(factor.value) {
			continue
		}
		r.parts = append(r.parts, factor.value)
		r.operands[i].value = r.square(factor.value)
		r.operands = slices.Delete(r.operands, i+1+twin, i+2+twin)
	}
}

// times multiplies scalars and vectors in any mix. None stands for one.
func (r *Regrouper) times(x, y ir.ID) ir.ID {
	m := r.m
	switch {
	case x == ir.None:
		return y
	case m.Type(x) == m.Type(y):
		return r.f.Op(spirv.OpFMul, m.Type(x), x, y)
	case m.IsVector(m.Type(y)):
		x, y = y, x
	}
	return r.f.Op(spirv.OpVectorTimesScalar, m.Type(x), x, y)
}

func (r *Regrouper) reciprocal(x ir.ID) ir.ID {
	m, t := r.m, r.m.Type(x)
	if m.Op(x) == spirv.GLSLSqrt && r.isPart(x) {
		r.parts = append(r.parts, x)
		return r.f.Op(spirv.GLSLInverseSqrt, t, m.Arg(x, 0))
	}
	return r.f.Op(spirv.OpFDiv, t, r.f.FloatConst(t, 1), x)
}

// isRoot reports whether v ends in a square root.
func (r *Regrouper) isRoot(v ir.ID) bool {
	op := r.m.Op(v)
	return (op == spirv.GLSLSqrt || op == spirv.GLSLLength) && r.isFree(v)
}

// square is what a root is taken of.
func (r *Regrouper) square(root ir.ID) ir.ID {
	m, x := r.m, r.m.Arg(root, 0)
	if m.Op(root) == spirv.GLSLSqrt {
		return x
	}
	if !m.IsVector(m.Type(x)) {
		return r.times(x, x)
	}
	return r.f.Op(spirv.OpDot, m.Type(root), x, x)
}

// compareSquares compares a length without taking its root. The other side keeps its sign, in case it is negative.
//
//	length(d) < r  =>  dot(d, d) < r * abs(r)
func (r *Regrouper) compareSquares(v ir.ID) ir.ID {
	m := r.m
	sides := [2]ir.ID(m.Args(v))
	isLoneRoot := func(side ir.ID) bool { return r.isRoot(side) && r.isPart(side) }
	if !slices.ContainsFunc(sides[:], isLoneRoot) || slices.ContainsFunc(sides[:], r.isExtreme) {
		return ir.None
	}
	for i, side := range sides {
		if isLoneRoot(side) {
			sides[i] = r.square(side)
		} else {
			sides[i] = r.times(side, r.f.Op(spirv.GLSLFAbs, m.Type(side), side))
		}
	}
	return r.f.Op(m.Op(v), m.Type(v), sides[:]...)
}
