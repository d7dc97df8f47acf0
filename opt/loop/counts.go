package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// This file computes, in front of a loop, numbers that the analysis knows only as formulas.

// buildBeforeLoop points the folder at the place just before the loop.
func (s *site) buildBeforeLoop() {
	s.f.Reset(s.m, false, s.c.Target)
	s.f.Builder = s.m.Before(s.l.ID)
}

// canCompute reports whether sum can be computed before the loop.
func (s *site) canCompute(sum *analysis.Linear) bool {
	for _, t := range sum.Terms() {
		if !s.canHoistAll(t.Value) {
			return false
		}
	}
	return true
}

// compute builds a sum before the loop.
func (s *site) compute(t ir.ID, sum *analysis.Linear) ir.ID {
	m, value := s.m, s.m.Const(t, uint64(sum.Const))
	for _, term := range sum.Terms() {
		s.l.Hoist(term.Value)
		value = s.f.Op(spirv.OpIAdd, t, s.f.Op(spirv.OpIMul, t, term.Value, m.Const(t, uint64(term.Factor))), value)
	}
	return value
}

// canCount reports whether tripsWhile works for a bound.
func (s *site) canCount(b *analysis.Bound) bool {
	return b.HasFormula() && b.Step.Width == 32 && s.canCompute(&b.Start) && s.canHoistAll(b.End)
}

// tripsWhile is the number of trips for which a bound holds before its counter reaches or passes the end.
// Where that is all 2^32 values, it is zero.
func (s *site) tripsWhile(b *analysis.Bound) ir.ID {
	m, t := s.m, s.m.IntType(32, false)
	s.l.Hoist(b.End)
	start := s.compute(m.Type(b.Counter), &b.Start)
	from, to := start, b.End
	if b.Step.Const < 0 {
		from, to = to, from
	}
	distance := s.f.Op(spirv.OpISub, t, to, from)
	if b.IsEquality() {
		return distance
	}
	if b.Inclusive() == 0 {
		distance = s.f.Op(spirv.OpISub, t, distance, m.Uint(1))
	}
	trips := s.f.Op(spirv.OpIAdd, t, s.f.Op(spirv.OpUDiv, t, distance, m.Uint(uint32(b.Stride()))), m.Uint(1))
	return s.f.Select(s.f.Op(b.Op(), m.BoolType(), start, b.End), trips, m.Uint(0))
}

// canCountTrips reports whether tripCount works.
func (s *site) canCountTrips() bool {
	l := &s.l
	return l.Limit.If != ir.None && l.Min == l.Max && l.Max < 1<<32 || l.HasBound && s.canCount(&l.Bound)
}

// tripCount is a number of trips that the limiting test lets pass. It is all of them unless the counter wraps.
func (s *site) tripCount() ir.ID {
	if l := &s.l; l.Min != l.Max {
		return s.tripsWhile(&l.Bound)
	}
	return s.m.Uint(uint32(s.l.Max))
}

// countsAllTrips reports whether tripCount is exact.
func (s *site) countsAllTrips() bool {
	l := &s.l
	return s.canCountTrips() && (l.Min == l.Max || l.Bound.IsEquality() || !l.Bound.Wraps)
}

// countersAfter gives, for each parameter, its value after a constant number of trips, or None.
func (s *site) countersAfter(trips ir.ID) []ir.ID {
	m, values := s.m, make([]ir.ID, len(s.l.Params))
	if n, ok := m.Bits(trips); ok {
		for _, c := range s.l.Counters {
			if c.Start.IsConst() && c.Step.IsConst() {
				values[c.Index] = m.Const(m.Type(c.Param), uint64(c.Start.Const)+n*uint64(c.Step.Const))
			}
		}
	}
	return values
}
