package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A turn is a condition in a loop that has one value for some first trips: while its Bound holds.
// After those, an inequality has the other value for good, and an equality for one trip.
type turn struct {
	analysis.Bound
	condition ir.ID
	first     bool
}

// turns yields the conditions of a loop's Ifs and selects that compare a steady counter with an invariant.
func (e *Engine) turns(yield func(*turn) bool) {
	m, l := e.m, &e.l
	if len(l.Counters) == 0 {
		return
	}
	for v := range m.Inside(l.Body) {
		if m.Op(v) != ir.OpIf && m.Op(v) != spirv.OpSelect || v == l.Limit.If || !l.Contains(m.Arg(v, 0)) {
			continue
		}
		t := turn{condition: m.Arg(v, 0), first: true}
		var ok bool
		if t.Bound, ok = l.BoundOf(t.condition, true); !ok || t.condition == l.LimitCondition() {
			continue
		}
		if t.Holds == analysis.Equal || !t.IsEquality() && !t.Approaches() {
			t.Comparison, t.first = t.Not(), false
		}
		if l.Steady(&t.Bound) && !yield(&t) {
			return
		}
	}
}

func (e *Engine) fix(condition ir.ID, value bool) { e.m.Become(condition, e.m.Bool(value)) }

// split cuts a loop in two where a test of its counter changes its answer.
//
//	for i in 0..n { if i < k {A} else {B} }  =>  for i in 0..k {A}; for i in k..n {B}
func (e *Engine) split() bool {
	l := &e.l
	reason := "no test compares the counter with an invariant"
	for t := range e.turns {
		trips, known := l.TripsWhile(t.Bound)
		switch {
		case t.IsEquality():
			reason = "a test for equality changes its answer twice, which is for peeling to remove"
		case known && (trips == 0 || trips >= l.Max):
			reason = "the test has the same answer on every trip"
		case !e.canCount(&t.Bound):
			reason = "the trip on which the test changes cannot be computed before the loop"
		case !e.staysConvergent(&t.Bound):
			reason = divergent
		case !e.forced() && (!e.guardsWork(t.condition) || !e.canCountTrips() || l.Max < 8):
			reason = "removing the test would save too little"
		case !e.uniformBound(&t.Bound) && e.mustLookUniform():
			reason = hidesUniform
		case !e.pays(largestSplit) || !e.mayCopy(1):
			return false
		default:
			e.runUntil(t)
			e.fix(t.condition, !t.first)
			e.again(l.ID)
			return e.done("split in two where a test of the counter changes its answer")
		}
	}
	return e.decline(reason)
}

// guardsWork reports whether a condition chooses between arms, and does not just leave the loop.
func (e *Engine) guardsWork(condition ir.ID) bool {
	m := e.m
	for v := m.Next(e.l.Body); v != e.l.Body; v = m.Next(v) {
		if _, _, guard := m.Guard(v); m.Op(v) == ir.OpIf && m.Arg(v, 0) == condition && !guard {
			return true
		}
	}
	return false
}

// runUntil moves the trips before a turn into a loop of their own.
func (e *Engine) runUntil(t *turn) {
	e.before()
	// If the loop ends before the turn, its last trip must still see the first answer.
	trips, limited := e.tripsWhile(&t.Bound), e.countsAllTrips() && !e.l.RunsOnLastTrip(t.condition)
	if t.Holds&analysis.Equal != 0 { // which may hold for every value of the counter
		all := e.f.Op(spirv.OpLogicalAnd, e.m.BoolType(), e.f.Op(spirv.OpIEqual, e.m.BoolType(), trips, e.m.Uint(0)),
			e.f.Op(t.Op(), e.m.BoolType(), e.compute(e.m.Type(t.Counter), &t.Start), t.End))
		trips = e.f.Select(all, e.m.Uint(^uint32(0)), trips)
	}
	if limited {
		trips = e.f.Op(spirv.GLSLUMin, e.m.Type(trips), trips, e.tripCount())
	}
	e.runAhead(trips, 1, limited, func() { e.fix(e.cloner.Get(t.condition), t.first) })
}
