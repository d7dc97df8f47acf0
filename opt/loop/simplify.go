package loop

import (
	"strings"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The simplifier does what needs no copy of the loop. Dead code removal deletes the loops that this makes needless.
// Each of its rules is legal wherever it matches, and counts what it changed.
type simplifier struct {
	*site
	wholeLoop
	did []string
}

func (s *simplifier) pays() reason  { return "" }
func (s *simplifier) legal() reason { return "" }
func (s *simplifier) copies() int   { return 0 }

func (s *simplifier) apply() (string, reason) {
	if s.removeBackEdge() {
		return "removed the back edge of a loop with one trip at most", ""
	}
	s.did = s.did[:0]
	s.record("decided ", s.decideTests(), "test")
	s.record("computed ", s.computeExitValues(), "exit value")
	s.record("merged ", s.mergeCounters(s.policy.tradesFreely), "counter")
	if s.policy.tradesFreely {
		s.record("replaced ", s.reduceStrength(), "multiplication")
	}
	if len(s.did) == 0 {
		return "", "no counter, test or exit value can be simplified"
	}
	return strings.Join(s.did, ", "), ""
}

// record notes what a rule did, and analyses the loop again for the next.
func (s *simplifier) record(verb string, count int, noun string) {
	if count > 0 {
		s.did = append(s.did, verb+plural(count, noun))
		s.l.Analyze(s.l.ID)
	}
}

// removeBackEdge lets the limiting test always leave, if the loop never passes it, or passes it once and only tests after that.
func (s *simplifier) removeBackEdge() bool {
	l := &s.l
	if l.Limit.If == ir.None || l.Max > 1 {
		return false
	}
	if l.Max == 1 {
		// A level leaves this to unrolling.
		if !s.policy.tradesFreely || l.TripCount() > 1 || s.reserve(1) != "" {
			return false
		}
		s.peelFirst(1, nil)
	}
	s.setCondition(l.Limit.If, l.Limit.LeaveWhen)
	return true
}

// decideTests folds the comparisons, minima and maxima that the ranges of the counters settle.
func (s *simplifier) decideTests() (decided int) {
	m, l := s.m, &s.l
	if len(l.Counters) == 0 || l.Max == analysis.Unbounded {
		return 0
	}
	assume := func(onLastTrip bool) {
		l.Forget()
		for i := range l.Counters {
			l.Assume(l.Counters[i].Param, l.CounterRange(&l.Counters[i], onLastTrip))
		}
	}
	assume(true)
	behind := ir.None // the place from which on the counters are known to have passed the limiting test
	if m.Parent(l.Limit.If) == l.Body {
		behind = m.Next(l.Limit.If)
	}
	for v := range m.Inside(l.Body) {
		if v == behind {
			assume(false)
		}
		if answer, known := l.Decide(v); known {
			s.fix(v, answer)
			decided++
		} else if operand := s.needlessLimit(v); operand != ir.None {
			m.Become(v, operand)
			decided++
		}
	}
	l.Forget()
	return decided
}

// needlessLimit is the first operand of a minimum, maximum or clamp that never changes it.
func (s *simplifier) needlessLimit(v ir.ID) ir.ID {
	m := s.m
	var limitsBelow, limitsAbove bool
	switch m.Op(v) {
	case spirv.GLSLSMax, spirv.GLSLUMax:
		limitsBelow = true
	case spirv.GLSLSMin, spirv.GLSLUMin:
		limitsAbove = true
	case spirv.GLSLSClamp, spirv.GLSLUClamp:
		limitsBelow, limitsAbove = true, true
	default:
		return ir.None
	}
	if !analysis.IsInt(m, v) || m.Width(m.Type(v)) > 32 || m.Type(m.Arg(v, 0)) != m.Type(v) {
		return ir.None
	}
	signed := m.Op(v) == spirv.GLSLSMin || m.Op(v) == spirv.GLSLSMax || m.Op(v) == spirv.GLSLSClamp
	x := s.l.Range(m.Arg(v, 0), signed)
	if limitsBelow && x.Lo < s.l.Range(m.Arg(v, 1), signed).Hi || limitsAbove && x.Hi > s.l.Range(m.Arg(v, m.NumArgs(v)-1), signed).Lo {
		return ir.None
	}
	return m.Arg(v, 0)
}

// computeExitValues gives a result that follows a counter its value by formula.
//
//	for i in 0..n { t += 3 }  =>  t += 3 * max(n, 0)
func (s *simplifier) computeExitValues() (computed int) {
	m, l := s.m, &s.l
	if len(l.Leaves) != 1 || !m.IsExitTo(l.Leaves[0], l.ID) || m.NumArgs(l.Leaves[0]) == 0 || !s.countsAllTrips() {
		return 0
	}
	// A formula that is not a constant pays only if the loop then goes.
	onlyCounts := l.Effects&ir.Lasting == 0 && len(l.Counters) == len(l.Params)
	anyFormula := s.policy.tradesFreely || onlyCounts && s.c.Goal == pass.Speed
	exit, trips := l.Leaves[0], ir.None
	for i, arg := range m.Args(exit) {
		if !analysis.IsInt(m, arg) || m.Width(m.Type(arg)) != 32 || !l.Contains(arg) {
			continue
		}
		v, ok := l.Evolution(arg)
		isConstant := l.Min == l.Max && v.Start.IsConst() && v.Step.IsConst()
		if !ok || !anyFormula && !isConstant || !s.canCompute(&v.Start) || !s.canCompute(&v.Step) {
			continue
		}
		if trips == ir.None {
			s.buildBeforeLoop()
			trips = s.tripCount()
		}
		t := m.Type(arg)
		value := s.f.Op(spirv.OpIAdd, t, s.compute(t, &v.Start), s.f.Op(spirv.OpIMul, t, s.compute(t, &v.Step), trips))
		m.Args(exit)[i] = value
		computed++
	}
	return computed
}

// mergeCounters derives a counter from another that has the same step, and unless anyStart the same start.
func (s *site) mergeCounters(anyStart bool) (merged int) {
	m, l := s.m, &s.l
	kept := -1 // the counter that the limiting test uses, or else the first
	for i := range l.Counters {
		if c := &l.Counters[i]; kept < 0 || l.HasBound && l.Origin(l.Bound.Counter) == c.Param {
			kept = i
		}
	}
	if kept >= 0 && l.Effects&ir.Convergent != 0 { // WGSL must still see that a uniform counter is one
		anyStart = anyStart && analysis.Uniform(m, m.Arg(l.Body, l.Counters[kept].Index))
	}
	for i := range l.Counters {
		c, base := &l.Counters[i], &l.Counters[kept]
		if i == kept || !c.Step.Equal(&base.Step) || m.Has(c.Param, ir.Relaxed) || m.Has(base.Param, ir.Relaxed) ||
			!anyStart && !c.Start.Equal(&base.Start) {
			continue
		}
		t, b := m.Type(c.Param), m.Before(m.AfterJoins(l.Body))
		offset := m.Const(t, 0)
		if !c.Start.Equal(&base.Start) {
			offset = m.Before(l.ID).Emit(spirv.OpISub, t, m.Arg(l.Body, c.Index), m.Arg(l.Body, base.Index))
		}
		m.Replace(l.Body, c.Param, b.Emit(spirv.OpIAdd, t, base.Param, offset))
		for _, exit := range l.Continues {
			m.Args(exit)[c.Index] = m.Arg(l.Body, c.Index)
		}
		merged++
	}
	return merged
}

// reduceStrength turns a product of a counter into a counter of its own.
// On a GPU that trades a fast multiplication for a register, so only a request by name does it.
func (s *simplifier) reduceStrength() (reduced int) {
	m, l := s.m, &s.l
	for v := range m.Inside(l.Body) {
		if m.Op(v) != spirv.OpIMul || !analysis.IsInt(m, v) || m.Has(v, ir.Relaxed) {
			continue
		}
		x, factor := m.Arg(v, 0), m.Arg(v, 1)
		if l.Invariant(x) {
			x, factor = factor, x
		}
		c, ok := l.Evolution(x)
		if !ok || c.Step.IsConst() && c.Step.Const == 0 || !s.canCompute(&c.Start) || !s.canCompute(&c.Step) ||
			!s.canHoistAll(factor) {
			continue
		}
		s.buildBeforeLoop()
		s.l.Hoist(factor)
		t := m.Type(v)
		step := s.f.Op(spirv.OpIMul, t, s.compute(t, &c.Step), factor)
		m.AppendArg(l.Body, s.f.Op(spirv.OpIMul, t, s.compute(t, &c.Start), factor))
		product := m.AddJoin(l.Body, t)
		for _, exit := range l.Continues {
			m.AppendArg(exit, m.Before(exit).Emit(spirv.OpIAdd, t, product, step))
		}
		m.Become(v, product)
		reduced++
	}
	return reduced
}
