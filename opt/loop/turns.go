package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A turn is a condition in a loop that has one value for some first trips: while its Bound holds.
// After those, an inequality has the other value for good, and an equality for one trip.
// Splitting and peeling both remove turns.
type turn struct {
	analysis.Bound
	user      ir.ID // the If or the select
	condition ir.ID
	atFirst   bool // its value on the first trips
}

// nextTurn moves t to the next If or select whose condition compares a steady counter with an invariant.
// A search starts with the loop's body as t.user.
func (s *site) nextTurn(t *turn) bool {
	m, l := s.m, &s.l
	if len(l.Counters) == 0 {
		return false
	}
	for v := m.Step(l.Body, t.user); v != ir.None; v = m.Step(l.Body, v) {
		if m.Op(v) != ir.OpIf && m.Op(v) != spirv.OpSelect || v == l.Limit.If {
			continue
		}
		condition := m.Arg(v, 0)
		if !l.Contains(condition) || condition == l.LimitCondition() {
			continue
		}
		bound, ok := l.BoundOf(condition, true)
		if !ok {
			continue
		}
		*t = turn{bound, v, condition, true}
		if t.Holds == analysis.Equal || !t.IsEquality() && !t.Approaches() {
			t.Comparison, t.atFirst = t.Not(), false
		}
		if l.Steady(&t.Bound) {
			return true
		}
	}
	return false
}

// fix makes a condition a constant for all its users.
func (s *site) fix(condition ir.ID, value bool) { s.m.Become(condition, s.m.Bool(value)) }

// choosesWork reports whether a condition chooses between two arms on every trip, and does not just leave the loop.
func (s *site) choosesWork(condition ir.ID) bool {
	m := s.m
	for v := m.Next(s.l.Body); v != s.l.Body; v = m.Next(v) {
		if _, _, isGuard := m.Guard(v); m.Op(v) == ir.OpIf && m.Arg(v, 0) == condition && !isGuard {
			return true
		}
	}
	return false
}

// runUntil moves the trips before a turn into a loop of their own.
func (s *site) runUntil(t *turn) {
	m := s.m
	s.buildBeforeLoop()
	trips := s.tripsWhile(&t.Bound)
	if t.Inclusive() != 0 {
		// A bound such as i <= n may hold for every value of the counter, and tripsWhile is then zero.
		noTrips := s.f.Op(spirv.OpIEqual, m.BoolType(), trips, m.Uint(0))
		holdsAtStart := s.f.Op(t.Op(), m.BoolType(), s.compute(m.Type(t.Counter), &t.Start), t.End)
		trips = s.f.Select(s.f.Op(spirv.OpLogicalAnd, m.BoolType(), noTrips, holdsAtStart), m.Uint(^uint32(0)), trips)
	}
	// The new loop can do without the limiting test, unless the trip that leaves must still see the turn's first value.
	skipsLimit := s.countsAllTrips() && !s.l.RunsOnLastTrip(t.condition)
	if skipsLimit {
		trips = s.f.Op(spirv.GLSLUMin, m.Type(trips), trips, s.tripCount())
	}
	s.runAhead(trips, 1, skipsLimit, func() { s.fix(s.cloner.Get(t.condition), t.atFirst) })
}
