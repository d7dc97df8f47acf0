package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// unswitch moves an invariant If or Switch out of the loop.
//
//	loop { if c {A} else {B} }  =>  if c { loop {A} } else { loop {B} }
func (e *Engine) unswitch() bool {
	m, l := e.m, &e.l
	test, reason := e.invariantTest()
	if test == ir.None {
		return e.decline(reason)
	}
	arms := len(m.Regions(test))
	if !e.forced() && (arms-1)*(l.Size-sizeOf(m, test)) > largestUnswitched>>e.unswitchings() {
		return e.decline("too much of the loop is outside the test, and would be copied")
	}
	if !e.mayCopy(arms - 1) {
		return false
	}
	selector := m.Arg(test, 0)
	e.hoistAll(selector)
	outer := m.Before(l.ID).Insert(m.NewConstruct(m.Op(test), selector, arms))
	m.At(outer).Loc = m.At(l.ID).Loc
	for i := arms - 1; i >= 0; i-- {
		arm, region, loop := m.Region(test, i), m.Region(outer, i), l.ID
		m.SetLits(region, m.Lits(arm)...)
		m.At(region).Flags = m.At(arm).Flags & ir.Default
		value, exact := e.selectorFor(test, i)
		e.cloner.Reset(m)
		if i > 0 {
			loop = e.cloner.Construct(l.ID, region)
			m.Before(loop).In(region).Exit(outer, m.Joins(nil, loop)...)
		} else {
			e.moveInto(region, l.ID)
		}
		if m.Args(e.cloner.Get(test))[0] = value; exact {
			m.Replace(m.Body(loop), selector, value)
		}
		e.again(loop)
	}
	return e.done("moved an invariant test out, with a copy of the loop for each of its " + plural(arms, "outcome"))
}

// sizeOf counts the instructions inside a construct, as analysis.Loop does.
func sizeOf(m *ir.Module, construct ir.ID) (size int) {
	for v := range m.Inside(construct) {
		if op := m.Op(v); ir.IsConstruct(op) {
			size += 2
		} else if op < ir.OpRegion || op >= ir.OpCustom {
			size++
		}
	}
	return size
}

// unswitchings counts the tests that have been moved out of the loop.
func (e *Engine) unswitchings() (n int) {
	m := e.m
	for v := m.Parent(m.Parent(e.l.ID)); ir.IsConstruct(m.Op(v)) && m.Op(v) != ir.OpBlock && m.At(v).Loc == m.At(e.l.ID).Loc; v = m.Parent(m.Parent(v)) {
		n++
	}
	return n
}

func (e *Engine) invariantTest() (test ir.ID, reason string) {
	m, l := e.m, &e.l
	reason = "no test in the loop is invariant"
	for v := m.Next(l.Body); v != ir.None; v = m.Step(l.Body, v) {
		if m.Op(v) != ir.OpIf && m.Op(v) != ir.OpSwitch || len(m.Regions(v)) < 2 {
			continue
		}
		switch selector := m.Arg(v, 0); {
		case m.IsConstant(selector) || m.Op(selector) == spirv.OpUndef || e.neverRuns(v):
		case !e.forced() && l.Contains(selector): // a level has hoisted all that it could
		case !e.canHoistAll(selector):
			if l.Invariant(selector) {
				reason = "the invariant test needs a guarded load or division that the loop might not run"
			}
		case l.Effects&ir.Convergent != 0 && !analysis.Uniform(m, selector):
			// Invocations that disagree would never meet inside the loop again.
			reason = "invocations may disagree on the invariant test, and the loop has convergent operations"
		case !e.forced() && !analysis.Uniform(m, selector):
			reason = "invocations may disagree on the invariant test, and would run both loops in turn"
		case !e.forced() && m.Parent(m.Parent(v)) != l.ID && !m.Has(m.Parent(m.Parent(v)), ir.Continuing):
			reason = "the invariant test does not come on every trip"
		case !analysis.Uniform(m, selector) && e.mustLookUniform():
			reason = hidesUniform
		default:
			return v, ""
		}
	}
	return ir.None, reason
}

// neverRuns reports whether v is in an arm that an earlier unswitching has ruled out.
func (e *Engine) neverRuns(v ir.ID) bool {
	m := e.m
	for region := m.Parent(v); region != e.l.Body; region = m.Parent(m.Parent(region)) {
		if construct := m.Parent(region); m.Op(construct) == ir.OpIf {
			if bits, ok := m.Bits(m.Arg(construct, 0)); ok && bits != 0 != (region == m.Body(construct)) {
				return true
			}
		}
	}
	return false
}

// selectorFor is a constant that makes a test take one of its regions, and whether no other would.
func (e *Engine) selectorFor(test ir.ID, index int) (value ir.ID, exact bool) {
	m := e.m
	if m.Op(test) == ir.OpIf {
		return m.Bool(index == 0), true
	}
	region, t := m.Region(test, index), m.Type(m.Arg(test, 0))
	if lits := m.Lits(region); len(lits) > 0 {
		return m.Const(t, uint64(lits[0])|uint64(lits[1])<<32), len(lits) == 2 && !m.Has(region, ir.Default)
	}
	unlisted := uint64(0)
	for analysis.CaseFor(m, test, unlisted) != region {
		unlisted++
	}
	return m.Const(t, unlisted), false
}
