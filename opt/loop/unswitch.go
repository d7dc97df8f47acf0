package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The unswitcher moves an invariant If or Switch out of the loop.
//
//	loop { if c {A} else {B} }  =>  if c { loop {A} } else { loop {B} }
type unswitcher struct {
	*site
	test ir.ID
}

func (u *unswitcher) selector() ir.ID { return u.m.Arg(u.test, 0) }

func (u *unswitcher) start() reason {
	u.test = u.l.Body
	return "no test in the loop is invariant"
}

func (u *unswitcher) next() bool {
	m, l := u.m, &u.l
	for u.test = m.Step(l.Body, u.test); u.test != ir.None; u.test = m.Step(l.Body, u.test) {
		if m.Op(u.test) != ir.OpIf && m.Op(u.test) != ir.OpSwitch || len(m.Regions(u.test)) < 2 {
			continue
		}
		selector := u.selector()
		if m.IsConstant(l.Origin(selector)) || m.Op(selector) == spirv.OpUndef || u.neverRuns() {
			continue
		}
		// A level has just hoisted all that it could, so it need not look inside the loop again.
		if !l.Contains(selector) || !u.policy.asksCostModel && (l.Invariant(selector) || u.canHoistAll(selector)) {
			return true
		}
	}
	return false
}

// neverRuns reports whether the test is in an arm that an earlier unswitching has ruled out.
func (u *unswitcher) neverRuns() bool {
	m := u.m
	for region := m.Parent(u.test); region != u.l.Body; region = m.Parent(m.Parent(region)) {
		if construct := m.Parent(region); m.Op(construct) == ir.OpIf {
			if bits, known := m.Bits(m.Arg(construct, 0)); known && (bits != 0) != (region == m.Body(construct)) {
				return true
			}
		}
	}
	return false
}

func (u *unswitcher) pays() reason {
	m := u.m
	around := m.Parent(m.Parent(u.test))
	switch {
	case u.isSpecialized(u.selector()):
		return leftToDriver
	case !u.uniform(u.selector()):
		return "invocations may disagree on the invariant test, and would run both loops in turn"
	case around != u.l.ID && !m.Has(around, ir.Continuing):
		return "the invariant test does not come on every trip"
	case u.copies()*(u.l.Size-sizeOf(m, u.test)) > target.LargestUnswitched>>u.earlierUnswitchings():
		return "too much of the loop is outside the test, and would be copied"
	}
	return ""
}

// sizeOf counts the instructions inside a construct, as analysis.Loop does.
func sizeOf(m *ir.Module, construct ir.ID) (size int) {
	for v := range m.Inside(construct) {
		if ir.IsConstruct(m.Op(v)) {
			size += 2
		} else if ir.IsOperation(m.Op(v)) {
			size++
		}
	}
	return size
}

// earlierUnswitchings counts the tests that have been moved out of the loop. They stand around it, with its place in the source.
func (u *unswitcher) earlierUnswitchings() (n int) {
	m, loc := u.m, u.m.At(u.l.ID).Loc
	v := m.Parent(m.Parent(u.l.ID))
	for ir.IsConstruct(m.Op(v)) && m.Op(v) != ir.OpBlock && m.At(v).Loc == loc {
		n++
		v = m.Parent(m.Parent(v))
	}
	return n
}

func (u *unswitcher) legal() reason {
	switch uniform := u.uniform(u.selector()); {
	case !u.canHoistAll(u.selector()):
		return "the invariant test needs a guarded load or division that the loop might not run"
	case !uniform && u.l.Effects&ir.Convergent != 0:
		// Invocations that disagree would never meet inside the loop again.
		return "invocations may disagree on the invariant test, and the loop has convergent operations"
	case !uniform && u.mustLookUniform():
		return hidesUniform
	}
	return ""
}

func (u *unswitcher) copies() int { return len(u.m.Regions(u.test)) - 1 }

func (u *unswitcher) apply() (string, reason) {
	m, l := u.m, &u.l
	selector, arms := u.selector(), len(m.Regions(u.test))
	u.l.Hoist(selector)
	outer := m.Before(l.ID).Insert(m.NewConstruct(m.Op(u.test), selector, arms))
	// The first arm gets the loop itself, and so comes last: the others are copied from it while it is unchanged.
	for i := arms - 1; i >= 0; i-- {
		arm, region, loop := m.Region(u.test, i), m.Region(outer, i), l.ID
		m.SetLits(region, m.Lits(arm)...)
		m.At(region).Flags = m.At(arm).Flags & ir.Default
		value, isOnlyValue := u.selectorFor(i)
		u.cloner.Reset(m)
		if i > 0 {
			loop = u.cloner.Construct(l.ID, region)
			m.Before(loop).In(region).Exit(outer, m.Joins(nil, loop)...)
		} else {
			u.moveInto(region, l.ID)
		}
		m.Args(u.cloner.Get(u.test))[0] = value
		if isOnlyValue {
			m.Replace(m.Body(loop), selector, value)
		}
		u.enqueue(loop)
	}
	return "moved an invariant test out, with a copy of the loop for each of its " + plural(arms, "outcome"), ""
}

// selectorFor is a constant that makes the test take one of its regions, and whether no other would.
func (u *unswitcher) selectorFor(index int) (value ir.ID, isOnlyValue bool) {
	m := u.m
	if m.Op(u.test) == ir.OpIf {
		return m.Bool(index == 0), true
	}
	region, t := m.Region(u.test, index), m.Type(u.selector())
	if lits := m.Lits(region); len(lits) > 0 {
		return m.Const(t, uint64(lits[0])|uint64(lits[1])<<32), len(lits) == 2 && !m.Has(region, ir.Default)
	}
	unlisted := uint64(0)
	for analysis.CaseFor(m, u.test, unlisted) != region {
		unlisted++
	}
	return m.Const(t, unlisted), false
}
