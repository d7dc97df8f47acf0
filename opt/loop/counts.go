package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// This file computes, in front of a loop, numbers that the analysis knows only as formulas.

// before points the folder at the place just before e.l.
func (e *Engine) before() {
	e.f.Reset(e.m, false)
	e.f.Builder = e.m.Before(e.l.ID)
}

// canCompute reports whether sum can be computed before the loop.
func (e *Engine) canCompute(sum *analysis.Linear) bool {
	for _, t := range sum.Terms() {
		if !e.canHoistAll(t.Value) {
			return false
		}
	}
	return true
}

func (e *Engine) compute(t ir.ID, sum *analysis.Linear) ir.ID {
	m, value := e.m, e.m.Const(t, uint64(sum.Const))
	for _, term := range sum.Terms() {
		e.hoistAll(term.Value)
		value = e.f.Op(spirv.OpIAdd, t, e.f.Op(spirv.OpIMul, t, term.Value, m.Const(t, uint64(term.Factor))), value)
	}
	return value
}

// canCount reports whether tripsWhile works for a bound.
func (e *Engine) canCount(b *analysis.Bound) bool {
	counts := b.Approaches() || b.Holds == analysis.Less|analysis.Greater && b.Stride() == 1
	return counts && b.Step.Width == 32 && e.canCompute(&b.Start) && e.canHoistAll(b.End)
}

// tripsWhile is the number of trips for which a bound holds before its counter reaches or passes the end.
// Where that is all 2^32 values, it is zero.
func (e *Engine) tripsWhile(b *analysis.Bound) ir.ID {
	m, t := e.m, e.m.IntType(32, false)
	e.hoistAll(b.End)
	start := e.compute(m.Type(b.Counter), &b.Start)
	from, to := start, b.End
	if b.Step.Const < 0 {
		from, to = to, from
	}
	distance := e.f.Op(spirv.OpISub, t, to, from)
	if b.IsEquality() {
		return distance
	}
	if b.Holds&analysis.Equal == 0 {
		distance = e.f.Op(spirv.OpISub, t, distance, m.Uint(1))
	}
	trips := e.f.Op(spirv.OpIAdd, t, e.f.Op(spirv.OpUDiv, t, distance, m.Uint(uint32(b.Stride()))), m.Uint(1))
	return e.f.Select(e.f.Op(b.Op(), m.BoolType(), start, b.End), trips, m.Uint(0))
}

// canCountTrips reports whether tripCount works.
func (e *Engine) canCountTrips() bool {
	l := &e.l
	return l.Limit.If != ir.None && l.Min == l.Max && l.Max < 1<<32 || l.HasBound && e.canCount(&l.Bound)
}

// tripCount is a number of trips that the limiting test lets pass. It is all of them unless the counter wraps.
func (e *Engine) tripCount() ir.ID {
	if l := &e.l; l.Min != l.Max {
		return e.tripsWhile(&l.Bound)
	}
	return e.m.Uint(uint32(e.l.Max))
}

// countsAllTrips reports whether tripCount is exact.
func (e *Engine) countsAllTrips() bool {
	l := &e.l
	return e.canCountTrips() && (l.Min == l.Max || l.Bound.IsEquality() || !l.Bound.Wraps)
}

// countersAfter gives, for each parameter, its value after a constant number of trips, or None.
func (e *Engine) countersAfter(trips ir.ID) []ir.ID {
	m, values := e.m, make([]ir.ID, len(e.l.Params))
	if n, ok := m.Bits(trips); ok {
		for _, c := range e.l.Counters {
			if c.Start.IsConst() && c.Step.IsConst() {
				values[c.Index] = m.Const(m.Type(c.Param), uint64(c.Start.Const)+n*uint64(c.Step.Const))
			}
		}
	}
	return values
}

// uniformBound reports whether all invocations agree on where a bound stops holding.
func (e *Engine) uniformBound(b *analysis.Bound) bool {
	for _, t := range b.Start.Terms() {
		if !analysis.Uniform(e.m, t.Value) {
			return false
		}
	}
	return analysis.Uniform(e.m, b.End)
}

// staysConvergent reports whether the loop may be cut at a trip that depends on its count, and on another bound if given.
func (e *Engine) staysConvergent(cut *analysis.Bound) bool {
	l := &e.l
	return (l.Min == l.Max || l.HasBound && e.uniformBound(&l.Bound)) && (cut == nil || e.uniformBound(cut)) ||
		l.Effects&ir.Convergent == 0 && !analysis.ReliesOnAgreement(e.m, l.Body)
}

// mustLookUniform reports whether WGSL's analysis may need to see that what the loop computes is uniform, which
// a divergent choice among its copies would hide.
func (e *Engine) mustLookUniform() bool {
	m, l := e.m, &e.l
	if !e.c.ToWGSL || m.AfterJoins(l.ID) == m.Next(l.ID) && l.Effects&ir.LocalMemory.Writes() == 0 {
		return false
	}
	if !e.sought {
		e.sought, e.converges = true, hasConvergent(m)
	}
	return e.converges
}

func hasConvergent(m *ir.Module) bool {
	for _, f := range m.Functions {
		for v := range m.Inside(f) {
			if op := m.Op(v); (op < ir.OpRegion || op >= ir.OpCustom) && op != spirv.OpFunctionCall && m.Effects(v)&ir.Convergent != 0 {
				return true
			}
		}
	}
	return false
}
