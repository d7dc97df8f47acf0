package loop

import (
	"strings"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// simplify does what needs no copy of the loop. Dead code removal deletes the loops that this makes needless.
func (e *Engine) simplify() bool {
	if e.removeBackEdge() {
		return e.done("removed the back edge of a loop with one trip at most")
	}
	var did []string
	for _, part := range [...]struct {
		apply      func(*Engine) int
		verb, noun string
	}{
		{(*Engine).decideTests, "decided ", "test"},
		{(*Engine).computeExitValues, "computed ", "exit value"},
		{func(e *Engine) int { return e.mergeCounters(e.forced()) }, "merged ", "counter"},
		{(*Engine).reduceStrength, "replaced ", "multiplication"},
	} {
		if n := part.apply(e); n > 0 {
			did = append(did, part.verb+plural(n, part.noun))
			e.l.Analyze(e.l.ID)
		}
	}
	if did == nil {
		return e.decline("no counter, test or exit value can be simplified")
	}
	return e.done(strings.Join(did, ", "))
}

func (e *Engine) removeBackEdge() bool {
	l := &e.l
	if l.Limit.If == ir.None || l.Max > 1 || l.Max == 1 && (!e.forced() || l.TripCount() > 1 || !e.mayCopy(1)) {
		return false
	}
	if l.Max == 1 {
		e.peelFirst(1, nil)
	}
	e.setCondition(l.Limit.If, l.Limit.LeaveWhen)
	return true
}

// decideTests folds the comparisons, minima and maxima that the ranges of the counters settle.
func (e *Engine) decideTests() (decided int) {
	m, l := e.m, &e.l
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
	behind := ir.None
	if m.Parent(l.Limit.If) == l.Body {
		behind = m.Next(l.Limit.If)
	}
	for v := range m.Inside(l.Body) {
		if v == behind {
			assume(false)
		}
		if answer, known := l.Decide(v); known {
			e.fix(v, answer)
			decided++
		} else if operand := e.needlessLimit(v); operand != ir.None {
			m.Become(v, operand)
			decided++
		}
	}
	l.Forget()
	return decided
}

// needlessLimit is the first operand of a minimum, maximum or clamp that never changes it.
func (e *Engine) needlessLimit(v ir.ID) ir.ID {
	m, op := e.m, e.m.Op(v)
	signed := op == spirv.GLSLSMin || op == spirv.GLSLSMax || op == spirv.GLSLSClamp
	if !signed && op != spirv.GLSLUMin && op != spirv.GLSLUMax && op != spirv.GLSLUClamp ||
		!analysis.IsInt(m, v) || m.Width(m.Type(v)) > 32 || m.Type(m.Arg(v, 0)) != m.Type(v) {
		return ir.None
	}
	x := e.l.Range(m.Arg(v, 0), signed)
	if op != spirv.GLSLSMin && op != spirv.GLSLUMin && x.Lo < e.l.Range(m.Arg(v, 1), signed).Hi ||
		op != spirv.GLSLSMax && op != spirv.GLSLUMax && x.Hi > e.l.Range(m.Arg(v, m.NumArgs(v)-1), signed).Lo {
		return ir.None
	}
	return m.Arg(v, 0)
}

// computeExitValues gives a result that follows a counter its value by formula.
func (e *Engine) computeExitValues() (computed int) {
	m, l := e.m, &e.l
	if len(l.Leaves) != 1 || !m.IsExitTo(l.Leaves[0], l.ID) || m.NumArgs(l.Leaves[0]) == 0 || !e.countsAllTrips() {
		return 0
	}
	// A formula that is not a constant pays only if the loop then goes.
	anyFormula := e.forced() || l.Effects&ir.Lasting == 0 && len(l.Counters) == len(l.Params) && e.c.Goal == pass.Speed
	exit, trips := l.Leaves[0], ir.None
	for i, arg := range m.Args(exit) {
		if !analysis.IsInt(m, arg) || m.Width(m.Type(arg)) != 32 || !l.Contains(arg) {
			continue
		}
		v, ok := l.Evolution(arg)
		if !ok || !anyFormula && (l.Min != l.Max || !v.Start.IsConst() || !v.Step.IsConst()) || !e.canCompute(&v.Start) || !e.canCompute(&v.Step) {
			continue
		}
		if trips == ir.None {
			e.before()
			trips = e.tripCount()
		}
		t := m.Type(arg)
		value := e.f.Op(spirv.OpIAdd, t, e.compute(t, &v.Start), e.f.Op(spirv.OpIMul, t, e.compute(t, &v.Step), trips))
		m.Args(exit)[i] = value
		computed++
	}
	return computed
}

// mergeCounters derives a counter from another that has the same step, and unless anyStart the same start.
func (e *Engine) mergeCounters(anyStart bool) (merged int) {
	m, l := e.m, &e.l
	kept := -1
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
func (e *Engine) reduceStrength() (reduced int) {
	m, l := e.m, &e.l
	if !e.forced() {
		return 0
	}
	for v := range m.Inside(l.Body) {
		if m.Op(v) != spirv.OpIMul || !analysis.IsInt(m, v) || m.Has(v, ir.Relaxed) {
			continue
		}
		x, factor := m.Arg(v, 0), m.Arg(v, 1)
		if l.Invariant(x) {
			x, factor = factor, x
		}
		c, ok := l.Evolution(x)
		if !ok || c.Step.IsConst() && c.Step.Const == 0 || !e.canCompute(&c.Start) || !e.canCompute(&c.Step) ||
			!e.canHoistAll(factor) {
			continue
		}
		e.before()
		e.hoistAll(factor)
		t := m.Type(v)
		step := e.f.Op(spirv.OpIMul, t, e.compute(t, &c.Step), factor)
		m.AppendArg(l.Body, e.f.Op(spirv.OpIMul, t, e.compute(t, &c.Start), factor))
		product := m.AddJoin(l.Body, t)
		for _, exit := range l.Continues {
			m.AppendArg(exit, m.Before(exit).Emit(spirv.OpIAdd, t, product, step))
		}
		m.Become(v, product)
		reduced++
	}
	return reduced
}
