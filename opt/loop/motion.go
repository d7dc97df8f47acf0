package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// This file says what may move from inside a loop to just before it.

// mayStop reports whether an instruction may end the invocation, or never finish: a call or an extension that is Ordered.
func mayStop(m *ir.Module, v ir.ID) bool {
	op := m.Op(v)
	return (op == spirv.OpFunctionCall || op > spirv.OpUnreachable && op < spirv.OpGLSL) && m.Effects(v)&ir.Ordered != 0
}

// alwaysPasses reports whether the first trip always gets past a construct.
func (s *site) alwaysPasses(construct ir.ID) bool {
	m := s.m
	if construct == s.l.Limit.If {
		return s.l.Min > 0
	}
	for v := range m.Inside(construct) {
		staysInside := m.Op(v) == ir.OpExit && m.Contains(construct, m.Target(v))
		if ir.IsTerminator(m.Op(v)) && !staysInside || mayStop(m, v) {
			return false
		}
	}
	return true
}

// alwaysRuns reports whether the loop, once entered, always runs v.
func (s *site) alwaysRuns(v ir.ID) bool {
	m := s.m
	for ; v != s.l.ID; v = m.Parent(m.Parent(v)) {
		region := m.Parent(v)
		if region != s.l.Body && m.Op(m.Parent(region)) != ir.OpBlock {
			return false
		}
		for before := m.Next(region); before != v; before = m.Next(before) {
			if ir.IsConstruct(m.Op(before)) && !s.alwaysPasses(before) || mayStop(m, before) {
				return false
			}
		}
	}
	return true
}

// sameOnEveryTrip reports whether an instruction gives one result on all trips, if its operands do. It needs s.accesses.
func (s *site) sameOnEveryTrip(v ir.ID) bool {
	m := s.m
	effects := m.Effects(v)
	switch {
	case effects&(ir.Lasting|ir.Convergent) != 0 || m.Op(v) == spirv.OpVariable || m.Type(v) == ir.None || m.IsRounded(v):
		return false
	case effects&s.l.Effects.Written() == 0:
		return true
	case m.Op(v) != spirv.OpLoad || m.Pointee(m.Arg(v, 0)) == ir.None:
		return false
	}
	// It loads from a memory that the loop writes, so each write must be known to go elsewhere.
	path := analysis.PathOf(m, m.Arg(v, 0))
	for i := range s.accesses {
		write := &s.accesses[i]
		if write.Effects.Written()&effects == 0 {
			continue
		}
		if write.Path.Root == ir.None || s.aliasing.Relate(&path, &write.Path) != analysis.Disjoint {
			return false
		}
	}
	return true
}

// canHoistAll reports whether a value is outside the loop, or can be moved there with all that it needs.
func (s *site) canHoistAll(v ir.ID) bool {
	if !s.l.Contains(v) {
		return true
	}
	s.findAccesses()
	budget := target.LargestHoisted
	return s.canHoist(v, &budget)
}

func (s *site) canHoist(v ir.ID, budget *int) bool {
	m := s.m
	if !s.l.Contains(v) {
		return true
	}
	*budget--
	if *budget < 0 || m.Op(v) >= ir.OpRegion {
		return false
	}
	for _, arg := range m.Args(v) {
		if !s.canHoist(arg, budget) {
			return false
		}
	}
	return s.sameOnEveryTrip(v) && (analysis.CanSpeculate(m, v) || s.alwaysRuns(v))
}
