package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A transform that cuts a loop in two, or chooses between copies of it, separates invocations that disagree on where.
// This file says when that is allowed.

// A divergenceCache keeps the analysis of the site's function until a transform changes that.
type divergenceCache struct {
	analysis.Divergence
	function ir.ID
	current  bool
	updates  int
}

func (d *divergenceCache) startOn(function ir.ID) {
	d.function, d.current, d.updates = function, false, 0
}

// divergenceNow analyses the function if it must. A function with very many loops that change gets a coarser answer in the end,
// which keeps the time linear.
func (s *site) divergenceNow() *analysis.Divergence {
	d := &s.divergence
	switch {
	case d.current:
	case d.updates < target.MostDivergenceUpdates:
		d.Analyze(s.m, d.function)
		d.updates++
	default:
		d.Forget(s.m)
	}
	d.current = true
	return &d.Divergence
}

// uniform reports whether the invocations that compute a value together all get the same.
func (s *site) uniform(v ir.ID) bool { return analysis.Uniform(s.m, v) || s.divergenceNow().Uniform(v) }

// uniformBound reports whether all invocations agree on where a bound stops holding.
func (s *site) uniformBound(b *analysis.Bound) bool {
	for _, t := range b.Start.Terms() {
		if !s.uniform(t.Value) {
			return false
		}
	}
	return s.uniform(b.End)
}

// staysConvergent reports whether the loop may be cut at a trip that depends on its count, and on another bound if given.
func (s *site) staysConvergent(cut *analysis.Bound) bool {
	l := &s.l
	uniformCount := l.Min == l.Max || l.HasBound && s.uniformBound(&l.Bound)
	if uniformCount && (cut == nil || s.uniformBound(cut)) {
		return true
	}
	return l.Effects&ir.Convergent == 0 && !analysis.ReliesOnAgreement(s.m, l.Body)
}

// moduleConvergence says whether a module has a barrier, a derivative or a subgroup operation anywhere.
type moduleConvergence uint8

const (
	notSearched moduleConvergence = iota
	hasConvergent
	hasNoConvergent
)

// mustLookUniform reports whether WGSL's analysis may need to see that what the loop computes is uniform, which
// a divergent choice among its copies would hide.
func (s *site) mustLookUniform() bool {
	m, l := s.m, &s.l
	leavesValues := m.IsJoin(m.Next(l.ID)) || l.Effects&ir.LocalMemory.Writes() != 0
	if !s.c.Target.AnalysesUniformity() || !leavesValues {
		return false
	}
	if s.convergence == notSearched {
		s.convergence = searchConvergent(m)
	}
	return s.convergence == hasConvergent
}

func searchConvergent(m *ir.Module) moduleConvergence {
	for _, f := range m.Functions {
		for v := range m.Inside(f) {
			if ir.IsOperation(m.Op(v)) && m.Op(v) != spirv.OpFunctionCall && m.Effects(v)&ir.Convergent != 0 {
				return hasConvergent
			}
		}
	}
	return hasNoConvergent
}
