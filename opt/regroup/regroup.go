// Package regroup changes the order of float arithmetic, as --fast-math allows. It takes a whole expression apart, builds it
// again in the order that should be cheapest, and keeps that if the cost model agrees. A driver has no time for this.
//
// What counts is where an operation has to run: constants fold, what is invariant leaves its loop, and a scalar is cheaper than
// a vector. The sweep that follows numbers the new values, and drops the old ones.
package regroup

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Regrouper keeps its storage from one module to the next.
type Regrouper struct {
	m          *ir.Module
	f          fold.Folder
	uses       analysis.Uses
	divergence analysis.Divergence

	code      []ir.ID          // the function's float operations, in program order
	ranks     ir.Table[rank]   // of each value in the function
	positions ir.Table[uint32] // of each value: they rise through a region
	absorbed  ir.Table[bool]   // into an expression that has been looked at
	grains    ir.Table[grain]
	waves     ir.Table[uint16] // of an angle: how many sines and cosines are taken of it
	divided   ir.Table[uint16] // of a divisor: how many divisions it is in
	demands   ir.Table[demand] // of a matrix

	parts     []ir.ID // the operations of the expression at hand
	operands  []operand
	multiples []multiple // with constant, its terms once it is multiplied out
	constant  float64
	// Besides the parts, the new expression saves the cycles of saved for certain, and those of hoped if other expressions follow it.
	saved, hoped float64
	seesShared   bool // whether multiplying out may look into values that have other users
}

// A rank says how often a value must be computed. Constants have zero. Above them, each loop that a value varies in adds two,
// and being divergent adds one.
type rank uint16

// An operand is a term of a sum or a factor of a product.
type operand struct {
	value   ir.ID
	inverse bool // it is subtracted, or divided by
}

// Function reports whether it has changed a function.
func (r *Regrouper) Function(c *pass.Context, f ir.ID) (changed bool) {
	if !r.start(c, f) {
		return false
	}
	m := r.m
	r.findDemands()
	// Users come first, so that each expression is taken at its root.
	for _, v := range slices.Backward(r.code) {
		if r.absorbed.Get(v) {
			continue
		}
		c.Check()
		r.f.Builder = m.Before(v)
		r.f.Flags = m.At(v).Flags & ir.Relaxed
		if better := r.improve(v); better != ir.None && better != v {
			m.Become(v, better)
			changed = true
		}
	}
	return changed
}

// start looks at a function, and reports whether it may be regrouped.
func (r *Regrouper) start(c *pass.Context, f ir.ID) bool {
	m := c.M
	r.m, r.code, r.divergence.TrustsMemory = m, r.code[:0], true
	r.f.Reset(m, c.FastMath, c.Target)
	if !r.f.FastMath() {
		return false
	}
	r.uses.Count(m, f)
	r.divergence.Analyze(m, f)
	r.ranks.Clear(m)
	r.positions.Clear(m)
	r.absorbed.Clear(m)
	r.demands.Clear(m)
	r.divided.Clear(m)
	r.grains.Clear(m)
	r.waves.Clear(m)
	r.survey(m.Body(f), 0)
	r.protectHashes()
	return true
}

func (r *Regrouper) survey(region ir.ID, loops rank) {
	m := r.m
	for v := m.Next(region); v != region; v = m.Next(v) {
		op := m.Op(v)
		r.positions.Set(v, r.positions.Get(m.Prev(v))+1)
		if ir.IsConstruct(op) {
			inside := loops
			if op == ir.OpLoop {
				inside++
			}
			for _, inner := range m.Regions(v) {
				r.survey(inner, inside)
			}
			continue
		}
		level := 1 + 2*loops
		if op < ir.OpRegion && op != spirv.OpVariable && m.Effects(v)&^ir.Guarded == 0 {
			level = max(1, r.highestRank(m.Args(v)))
		}
		if !r.divergence.Uniform(v) {
			level += level & 1
		}
		r.ranks.Set(v, level)
		r.grains.Set(v, r.findGrain(v))
		if op < ir.OpRegion && r.isFree(v) {
			r.code = append(r.code, v)
			r.countSharedOperands(v)
		}
	}
}

func (r *Regrouper) highestRank(values []ir.ID) (highest rank) {
	for _, v := range values {
		highest = max(highest, r.rank(v))
	}
	return highest
}

// rank also serves the values that have been built since the survey.
func (r *Regrouper) rank(v ir.ID) rank {
	m := r.m
	switch {
	case m.IsConstant(v):
		return 0
	case m.Parent(v) == ir.None:
		return 1
	case r.ranks.Get(v) == 0:
		r.ranks.Set(v, max(1, r.highestRank(m.Args(v))))
	}
	return r.ranks.Get(v)
}

// isFree reports whether v is an operation on floats that nothing forbids to regroup.
func (r *Regrouper) isFree(v ir.ID) bool {
	m := r.m
	if m.NumArgs(v) == 0 || m.Has(v, ir.NoContraction|ir.Decorated|ir.NonUniform) || m.Has(m.Type(v), ir.Opaque) {
		return false
	}
	return m.Op(m.Scalar(m.Type(m.Arg(v, 0)))) == spirv.OpTypeFloat && r.grains.Get(v) != hashed
}

// isPart reports whether v belongs to the expression that is being built at the folder's place, and to no other.
func (r *Regrouper) isPart(v ir.ID) bool {
	m := r.m
	return r.uses.DiesWithUser(v) && r.isFree(v) && m.At(v).Flags&ir.Relaxed == r.f.Flags && m.Parent(v) == m.Parent(r.f.At) &&
		len(r.parts) < target.LargestRegrouped
}

func (r *Regrouper) improve(v ir.ID) ir.ID {
	m := r.m
	r.parts = r.parts[:0]
	switch op := m.Op(v); {
	case op == spirv.OpMatrixTimesVector || op == spirv.OpVectorTimesMatrix:
		return r.matrixProduct(v)
	case m.Width(m.Type(m.Arg(v, 0))) < 32 || r.f.Flags&ir.Relaxed != 0:
		// A 16-bit float ends at 65,504, so its order often matters: x / 300 / 300 is fine, and x / (300 * 300) is not.
		return ir.None
	case op >= spirv.OpFOrdLessThan && op <= spirv.OpFUnordGreaterThanEqual:
		return r.compareSquares(v)
	case m.Op(m.Type(v)) == spirv.OpTypeMatrix:
		return ir.None
	case op == spirv.OpDot || op == spirv.GLSLLength || op == spirv.GLSLNormalize:
		return r.ifCheaper(v, (*Regrouper).geometry)
	case op == spirv.OpVectorTimesScalar && r.isConstantTransform(m.Arg(v, 0)) && m.IsConstant(m.Arg(v, 1)):
		return r.scaleMatrix(m.Arg(v, 0), m.Arg(v, 1))
	case op == spirv.GLSLFMin || op == spirv.GLSLFMax:
		return r.firstCheaper(v, (*Regrouper).extreme)
	case op == spirv.GLSLFMix:
		return r.firstCheaper(v, (*Regrouper).linear)
	case op == spirv.GLSLPow:
		return r.ifCheaper(v, (*Regrouper).power)
	case op == spirv.GLSLAtan2:
		return r.angle(v)
	case op == spirv.GLSLExp:
		return r.ifCheaper(v, (*Regrouper).exponential)
	case op == spirv.GLSLSin || op == spirv.GLSLCos:
		return r.firstCheaper(v, (*Regrouper).wave, (*Regrouper).direction)
	case isProduct(op):
		return r.firstCheaper(v, (*Regrouper).linear, (*Regrouper).product, (*Regrouper).linearThroughShared)
	case op == spirv.OpFAdd || op == spirv.OpFSub:
		return r.firstCheaper(v, (*Regrouper).linear, (*Regrouper).sum, (*Regrouper).blend, (*Regrouper).linearThroughShared)
	}
	return ir.None
}

func (r *Regrouper) firstCheaper(v ir.ID, ways ...func(*Regrouper, ir.ID) ir.ID) ir.ID {
	for _, rebuild := range ways {
		if better := r.ifCheaper(v, rebuild); better != ir.None {
			return better
		}
		// Trying again at every step of a long chain would take the square of its length.
		if len(r.parts) >= target.LargestRegrouped {
			r.absorbParts()
		}
	}
	return ir.None
}

// ifCheaper lets rebuild take v's expression apart and build another, and returns that if it costs less.
func (r *Regrouper) ifCheaper(v ir.ID, rebuild func(*Regrouper, ir.ID) ir.ID) ir.ID {
	m := r.m
	r.parts, r.operands, r.saved, r.hoped = r.parts[:0], r.operands[:0], 0, 0
	firstNew := ir.ID(m.Len())
	rebuilt := rebuild(r, v)
	before := r.saved
	for _, part := range r.parts {
		before += r.weightedCycles(part)
	}
	// Small differences are within what the driver's own rules decide.
	if rebuilt == ir.None || r.newCycles(rebuilt, firstNew) > before+min(0, r.hoped-target.LeastRegroupingGain) {
		for m.Prev(v) >= firstNew {
			m.Remove(m.Prev(v))
		}
		return ir.None
	}
	r.absorbParts()
	r.moveUp(v, firstNew)
	return rebuilt
}

func (r *Regrouper) absorbParts() {
	for _, part := range r.parts {
		r.absorbed.Set(part, true)
	}
}

// moveUp puts each new operation in front of v directly behind its last operand, though not before the old expression began.
// Left where they are, they would keep every term of a long sum in registers until its end.
func (r *Regrouper) moveUp(v, firstNew ir.ID) {
	m, start, first := r.m, v, v
	for _, part := range r.parts {
		if m.Parent(part) == m.Parent(v) && r.positions.Get(part) < r.positions.Get(start) {
			start = part
		}
	}
	for m.Prev(first) >= firstNew {
		first = m.Prev(first)
	}
	for next := first; next != v; {
		operation, last := next, start
		next = m.Next(next)
		for _, arg := range m.Args(operation) {
			if m.Parent(arg) == m.Parent(v) && r.positions.Get(arg) >= r.positions.Get(last) {
				last = arg
			}
		}
		r.positions.Set(operation, r.positions.Get(last))
		if last == v {
			continue
		}
		// It goes behind the joins of a construct, and behind what has already moved to the same place.
		place := m.Next(last)
		for place != operation && (m.IsJoin(place) || place >= firstNew) {
			place = m.Next(place)
		}
		if place != operation {
			m.Move(operation, next, place)
		}
	}
}

func (r *Regrouper) isOne(v ir.ID) bool { return v == r.f.FloatConst(r.m.Type(v), 1) }

func (r *Regrouper) countSharedOperands(v ir.ID) {
	switch r.m.Op(v) {
	case spirv.GLSLSin, spirv.GLSLCos:
		*r.waves.At(r.m.Arg(v, 0))++
	case spirv.OpFDiv:
		*r.divided.At(r.scalarIfSplat(r.m.Arg(v, 1)))++
	}
}

// scalarIfSplat sees through a vector that repeats one scalar.
func (r *Regrouper) scalarIfSplat(v ir.ID) ir.ID {
	m := r.m
	if op := m.Op(v); (op != spirv.OpCompositeConstruct && op != spirv.OpConstantComposite) || !m.IsVector(m.Type(v)) {
		return v
	}
	lanes := m.Args(v)
	if m.IsVector(m.Type(lanes[0])) || slices.Min(lanes) != slices.Max(lanes) {
		return v
	}
	return lanes[0]
}

// widen repeats a scalar to make a value of type t. It leaves a vector as it is.
func (r *Regrouper) widen(t, v ir.ID) ir.ID {
	if r.m.Type(v) == t {
		return v
	}
	return r.f.Splat(t, v)
}

// sortOperands puts the operands from first on in the order in which they are best combined: by rank, and scalars before vectors.
func (r *Regrouper) sortOperands(first int) {
	key := func(o operand) int { return 8*int(r.rank(o.value)) + r.m.Lanes(r.m.Type(o.value)) }
	// The lists are short, and insertion keeps equal operands in their order.
	list := r.operands[first:]
	for i := range list {
		for j := i; j > 0 && key(list[j-1]) > key(list[j]); j-- {
			list[j-1], list[j] = list[j], list[j-1]
		}
	}
}
