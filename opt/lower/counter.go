package lower

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// This file chooses the counter for CountedLoops, and computes its start and bound in front of the loop.

// mostTrips is what a counter can count. It stands for any greater number too: no GPU lets one invocation run that long.
const mostTrips = math.MaxUint32

// A counter moves by one on each trip, for as long as a strict comparison with its bound holds.
type counter struct {
	start, bound ir.ID
	step         int64
	comparison   analysis.Comparison
	derived      []derivation // in the order of the parameters
	isSpare      bool         // it never runs out, because the loop keeps its own test
}

// A derivation says that the parameter with an index is factor * counter + offset.
type derivation struct {
	index  int
	factor int64
	offset ir.ID
}

// A progression is the integer that a loop tests, with a comparison that has been made strict where that is possible.
type progression struct {
	analysis.Bound
	end analysis.Linear
}

// chooseCounter finds a counter that runs out exactly when c.test would leave.
func (c *CountedLoops) chooseCounter() (k counter, ok bool) {
	m, l := c.m, &c.l
	p, isProgression := c.progression()
	isUnit := isProgression && p.Stride() == 1 && (p.Holds == analysis.Less || p.Holds == analysis.Greater)
	// In its source a bound that is an expression of overrides was a constant to the browser. In a let it would not be.
	isOfOverrides := isUnit && c.isOfOverrides(p.End, 8)
	if isUnit && (c.isPlainBound(&p) || c.PreferOwn && !isOfOverrides) {
		if k, ok := c.unitCounter(&p); ok {
			return k, true
		}
	}
	if c.CountTrips || isOfOverrides {
		if l.Limit.If == c.test.If && l.Min == l.Max && l.Max < mostTrips {
			return c.constantCounter(&p, isProgression), true
		}
		if trips := c.trips(&p, isProgression); trips != ir.None {
			if !isOfOverrides && !c.divergence.Uniform(trips) {
				return c.spareCounter(uint32(min(l.Max, mostTrips-1)) + 1), true
			}
			comparison := analysis.Comparison{Holds: analysis.Greater, Signed: m.Lit(m.Type(trips), 1) != 0}
			return counter{start: trips, bound: m.Const(m.Type(trips), 0), step: -1, comparison: comparison}, true
		}
	}
	if isUnit {
		return c.unitCounter(&p)
	}
	return k, false
}

// spareCounter counts up to a number of trips that the loop does not reach.
func (c *CountedLoops) spareCounter(trips uint32) counter {
	less := analysis.Comparison{Holds: analysis.Less}
	return counter{start: c.m.Uint(0), bound: c.m.Uint(trips), step: 1, comparison: less, isSpare: true}
}

// isPlainBound reports whether a progression's end can stand in a for loop's header as a constant or an override.
func (c *CountedLoops) isPlainBound(p *progression) bool {
	if c.atEnd {
		return p.end.IsConst() && p.Start.IsConst()
	}
	original := c.l.Linear(p.End)
	isOverride := c.m.Op(p.End) == spirv.OpSpecConstant && original.Equal(&p.end) && c.m.Type(p.End) == c.m.IntType(32, p.Signed)
	return p.end.IsConst() || isOverride
}

// isOfOverrides reports whether a value is computed from constants and overrides alone, looking only so deep.
func (c *CountedLoops) isOfOverrides(v ir.ID, depth int) bool {
	m := c.m
	if m.Parent(v) == ir.None {
		return m.Op(v) != spirv.OpVariable
	}
	return depth > 0 && m.Op(v) < ir.OpRegion && m.NumArgs(v) > 0 &&
		!slices.ContainsFunc(m.Args(v), func(arg ir.ID) bool { return !c.isOfOverrides(arg, depth-1) })
}

// constantCounter counts the trips of a loop that the analysis has counted.
func (c *CountedLoops) constantCounter(p *progression, isProgression bool) counter {
	trips := uint32(c.l.Max)
	if c.atEnd {
		trips++
	}
	k := counter{start: c.m.Uint(0), bound: c.m.Uint(trips), step: 1, comparison: analysis.Comparison{Holds: analysis.Less}}
	if isProgression {
		k.derived = c.derivations(p, &analysis.Linear{Width: 32}, 1)
	}
	return k
}

// progression describes the test, if it compares a 32-bit integer that has a constant step.
func (c *CountedLoops) progression() (p progression, ok bool) {
	m, l := c.m, &c.l
	condition, holdsWhen := l.Origin(m.Arg(c.test.If, 0)), !c.test.LeaveWhen
	if m.Op(condition) == spirv.OpLogicalNot {
		condition, holdsWhen = m.Arg(condition, 0), !holdsWhen
	}
	p.Bound, ok = l.BoundOf(condition, holdsWhen)
	if !ok || p.Step.Width != 32 {
		return p, false
	}
	p.end = l.Linear(p.End)
	if p.IsEquality() {
		p.Signed = m.Lit(m.Type(p.Counter), 1) != 0
	}
	switch {
	case p.Holds == analysis.Less|analysis.Greater && p.Stride() == 1 && c.isNotPast(&p, &p.Start):
		// i != n  =>  i < n
		p.Holds = analysis.Less
		if p.Step.Const < 0 {
			p.Holds = analysis.Greater
		}
	case p.Approaches() && p.Holds&analysis.Equal != 0:
		// i <= n  =>  i < n + 1. That differs if n + 1 wraps, but then only another way out could have ended the loop.
		if c.room(&p, &p.end) < 1 && (p.end.IsConst() || c.mayLeaveLater()) {
			return p, false
		}
		p.Holds &^= analysis.Equal
		p.end.Add(&analysis.Linear{Width: 32, Const: 1}, p.direction())
	}
	return p, true
}

// mayLeaveLater reports whether something other than c.test could end the loop after its first trip.
func (c *CountedLoops) mayLeaveLater() bool {
	others := len(c.l.Leaves) - 1
	for _, test := range c.l.Tests {
		if test.If != c.test.If && c.m.IsBareExit(test.Leaving) && c.l.Invariant(c.m.Arg(test.If, 0)) {
			others--
		}
	}
	return others > 0
}

func (p *progression) direction() int64 { return p.Step.Const / p.Stride() }

// room is how far a value can surely move in the direction of a progression without wrapping.
func (c *CountedLoops) room(p *progression, value *analysis.Linear) int64 {
	values, domain := c.l.RangeOfLinear(value, p.Signed), analysis.Domain(32, p.Signed)
	if p.Step.Const > 0 {
		return domain.Hi - values.Hi
	}
	return values.Lo - domain.Lo
}

// isNotPast reports whether a value is surely no further than a progression's end.
func (c *CountedLoops) isNotPast(p *progression, value *analysis.Linear) bool {
	values, end := c.l.RangeOfLinear(value, p.Signed), c.l.RangeOfLinear(&p.end, p.Signed)
	if p.Step.Const > 0 {
		return values.Hi <= end.Lo
	}
	return values.Lo >= end.Hi
}

// unitCounter makes the tested integer itself the counter.
func (c *CountedLoops) unitCounter(p *progression) (k counter, ok bool) {
	if c.atEnd && !p.Approaches() {
		return k, false
	}
	t, start := c.m.IntType(32, p.Signed), p.Start
	isFirstTripSure := true
	if c.atEnd {
		// The test sees the next trip's value. Moved to the front, it must also let the first trip pass.
		start.Add(&p.Step, -1)
		isFirstTripSure = c.isGuarded(p, &start) || c.room(p, &start) > 0 && c.isNotPast(p, &p.Start)
		if !isFirstTripSure && c.room(p, &start) < 1 {
			return k, false
		}
	}
	k = counter{start: c.compute(t, &start), step: p.Step.Const, comparison: p.Comparison}
	if isFirstTripSure {
		k.bound = c.computeEnd(t, p)
	} else {
		k.bound = c.further(t, p)
	}
	k.derived = c.derivations(p, &start, k.step)
	return k, true
}

// isGuarded reports whether the loop is only reached if a value is before a progression's end, as a rotated loop is.
func (c *CountedLoops) isGuarded(p *progression, value *analysis.Linear) bool {
	const reach = 256
	m, v := c.m, c.l.ID
	for range reach {
		v = m.Prev(v)
		if m.Op(v) == ir.OpRegion {
			construct := m.Parent(v)
			if m.Op(construct) == ir.OpIf && c.provesBefore(p, value, m.Arg(construct, 0), v == m.Body(construct)) {
				return true
			}
			if m.Op(construct) == spirv.OpFunction {
				return false
			}
			v = construct
		} else if _, when, ok := m.ExitIf(v); ok && c.provesBefore(p, value, m.Arg(v, 0), !when) {
			return true
		}
	}
	return false
}

// provesBefore reports whether a condition with a known outcome says that a value is before a progression's end.
func (c *CountedLoops) provesBefore(p *progression, value *analysis.Linear, condition ir.ID, outcome bool) bool {
	m, l := c.m, &c.l
	known, ok := analysis.ComparisonOf(m.Op(condition))
	if !ok || !analysis.IsInt(m, m.Arg(condition, 0)) {
		return false
	}
	if !outcome {
		known = known.Not()
	}
	for side := range 2 {
		left, right := l.Linear(m.Arg(condition, side)), l.Linear(m.Arg(condition, 1-side))
		if left.Equal(value) && right.Equal(&p.end) {
			return known == p.Comparison || known.Holds == analysis.Less|analysis.Greater && c.isNotPast(p, value)
		}
		known = known.Swapped()
	}
	return false
}

// trips computes how often the work of the loop is done unless it is left another way, or returns None.
// A signed count may be negative instead of zero.
func (c *CountedLoops) trips(p *progression, isProgression bool) ir.ID {
	if !isProgression {
		return ir.None
	}
	m, f, stride := c.m, &c.folder, p.Stride()
	t, u32 := m.IntType(32, p.Signed), m.IntType(32, false)
	isUnequal := p.Holds == analysis.Less|analysis.Greater && stride == 1
	mayWrap := !isUnequal && c.room(p, &p.end) < stride-1
	if !isUnequal && !p.Approaches() || mayWrap && stride&(stride-1) != 0 {
		return ir.None
	}

	start, isBefore, extra := p.Start, isUnequal, uint32(0)
	if c.atEnd {
		// The test sees the next trip's value. Behind a guard the loop is one that tests first, and otherwise it makes one more trip.
		earlier := start
		earlier.Add(&p.Step, -1)
		if c.isGuarded(p, &earlier) && !mayWrap {
			start, isBefore = earlier, true
		} else {
			extra = 1
		}
	}
	if p.Step.Const == 1 && start.IsConst() && start.Const == 0 && extra == 0 && !isUnequal {
		return c.computeEnd(t, p)
	}

	first := c.compute(t, &start)
	var end ir.ID
	if isBefore {
		end = c.computeEnd(t, p)
	} else {
		end = c.further(t, p)
	}
	from, to := first, end
	if p.Step.Const < 0 {
		from, to = to, from
	}
	distance := c.as(u32, f.Op(spirv.OpISub, t, to, from))
	steps := f.Op(spirv.OpUDiv, u32, f.Op(spirv.OpIAdd, u32, distance, m.Uint(uint32(stride-1))), m.Uint(uint32(stride)))
	if extra == 1 && stride == 1 {
		steps = f.Op(spirv.GLSLUMin, u32, steps, m.Uint(mostTrips-1))
	}
	trips := f.Op(spirv.OpIAdd, u32, steps, m.Uint(extra))

	// A counter whose step is a power of two comes to the same values again once it wraps, so its test never ends the loop.
	// With no other way out WGSL calls that an error. With one, the loop must go on for as long as it can.
	if mayWrap && c.mayLeaveLater() {
		last := f.Op(spirv.OpIAdd, t, first, f.Op(spirv.OpIMul, t, c.as(t, steps), m.Const(t, uint64(p.Step.Const))))
		trips = f.Select(f.Op(p.Op(), m.BoolType(), last, end), m.Uint(mostTrips), trips)
	}
	return trips
}

// further computes whichever of a progression's start and end lies further in its direction.
func (c *CountedLoops) further(t ir.ID, p *progression) ir.ID {
	end := c.computeEnd(t, p)
	if c.isNotPast(p, &p.Start) {
		return end
	}
	var op spirv.Op
	switch up := p.Step.Const > 0; {
	case up && p.Signed:
		op = spirv.GLSLSMax
	case up:
		op = spirv.GLSLUMax
	case p.Signed:
		op = spirv.GLSLSMin
	default:
		op = spirv.GLSLUMin
	}
	return c.folder.Op(op, t, end, c.compute(t, &p.Start))
}

// derivations lists the parameters that a progression is made of, as functions of a counter with a start and a step of one or minus one.
func (c *CountedLoops) derivations(p *progression, start *analysis.Linear, step int64) (derived []derivation) {
	tested := c.l.Linear(p.Counter)
	for _, own := range c.l.Counters {
		if tested.Factor(own.Param) == 0 || !own.Step.IsConst() || own.Step.Width != 32 {
			continue
		}
		factor, offset := own.Step.Const*step, own.Start
		if offset.Add(start, -factor) {
			derived = append(derived, derivation{own.Index, factor, c.compute(c.m.Type(own.Param), &offset)})
		}
	}
	return derived
}

func (c *CountedLoops) computeEnd(t ir.ID, p *progression) ir.ID {
	if original := c.l.Linear(p.End); !original.Equal(&p.end) {
		return c.compute(t, &p.end)
	}
	c.l.Hoist(p.End)
	return c.as(t, p.End)
}

// compute returns a sum of invariant values, in front of the loop. In WGSL every load and every division is safe to run early.
func (c *CountedLoops) compute(t ir.ID, sum *analysis.Linear) ir.ID {
	m, f := c.m, &c.folder
	for _, own := range c.l.Counters {
		if !sum.IsConst() && own.Start.Equal(sum) {
			return c.as(t, m.Arg(c.l.Body, own.Index))
		}
	}
	value := m.Const(t, 0)
	for _, term := range sum.Terms() {
		c.l.Hoist(term.Value)
		value = f.Op(spirv.OpIAdd, t, value, f.Op(spirv.OpIMul, t, c.as(t, term.Value), m.Const(t, uint64(term.Factor))))
	}
	return f.Op(spirv.OpIAdd, t, value, m.Const(t, uint64(sum.Const)))
}

// as gives an integer the signedness of a type.
func (c *CountedLoops) as(t, v ir.ID) ir.ID {
	if c.m.Type(v) == t {
		return v
	}
	return c.folder.Op(spirv.OpBitcast, t, v)
}
