package analysis

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Loop is what is known about one loop. Analyze fills it, and reuses its storage.
type Loop struct {
	Values
	ID, Body ir.ID

	Params    []ir.ID
	Continues []ir.ID
	// Leaves are all ways out: breaks, exits to further out, returns and kills.
	Leaves []ir.ID
	// Tests are the ways out that every trip comes to, unless it has left before, in order.
	Tests    []Test
	Counters []Counter
	Inner    []ir.ID // the loops directly inside

	Effects ir.Effects
	Size    int // instructions, with those of inner loops
	Words   int

	// JoinsStorageOnly says that such a value leaves a construct inside. No new exit may pass through that
	// construct, since it would need a phi.
	JoinsStorageOnly bool
	Trips

	// skips counts the exits so far by which a trip may pass over later code of the spine.
	skips int
	depth int // of the inner loops around the walk
	inner *Loop
	simulation
}

// A Test is a guard that leaves a loop.
type Test struct {
	If        ir.ID
	Leaving   ir.ID // its region that leaves
	LeaveWhen bool
}

// A Counter is an integer parameter that grows by the same amount on every trip.
type Counter struct {
	Param       ir.ID
	Index       int
	Start, Step Linear
}

// Analyze looks at a loop. Set Values.M first.
func (l *Loop) Analyze(loop ir.ID) {
	m := l.M
	l.ID, l.Body = loop, m.Body(loop)
	l.Params = m.Joins(l.Params[:0], l.Body)
	l.Continues = l.Continues[:0]
	l.Leaves = l.Leaves[:0]
	l.Tests = l.Tests[:0]
	l.Counters = l.Counters[:0]
	l.Inner = l.Inner[:0]
	l.Effects, l.Size, l.Words, l.skips, l.depth, l.JoinsStorageOnly = 0, 0, 0, 0, 0, false
	l.walk(l.Body, true)
	for i, param := range l.Params {
		l.findCounter(i, param)
	}
	l.countTrips()
}

// walk visits a region. It is on the spine if every trip that has not left or continued enters it.
func (l *Loop) walk(region ir.ID, spine bool) {
	m := l.M
	skips := l.skips
	for v := m.Next(region); v != region; v = m.Next(v) {
		switch op := m.Op(v); {
		case op == ir.OpParam || op == ir.OpResult:
			l.Words += target.PhiWords
			l.JoinsStorageOnly = l.JoinsStorageOnly || m.IsStorageOnly(m.Type(v))
		case ir.IsConstruct(op):
			l.construct(v, spine && len(l.Continues) == 0 && l.skips == skips)
		case op == ir.OpExit:
			l.exit(v)
		default:
			l.Effects |= m.Effects(v)
			l.Size, l.Words = l.Size+1, l.Words+m.Words(v)
			if m.Next(v) == region && op != spirv.OpUnreachable {
				l.Leaves = append(l.Leaves, v)
			}
		}
	}
}

func (l *Loop) construct(v ir.ID, spine bool) {
	m := l.M
	l.Size, l.Words = l.Size+2, l.Words+target.ConstructWords+1
	if m.Op(v) == ir.OpLoop {
		if l.depth == 0 {
			l.Inner = append(l.Inner, v)
		}
		l.depth++
		defer func() { l.depth-- }()
	}
	skips, continues := l.skips, len(l.Continues)
	for _, region := range m.Regions(v) {
		l.walk(region, spine && m.Op(v) == ir.OpBlock)
	}
	if m.Op(v) == ir.OpBlock && m.Parent(v) == l.Body {
		l.skips = skips // the paths have met again
	}
	if leaving, when, ok := m.Guard(v); ok && spine && l.skips == skips && len(l.Continues) == continues && !l.returnsTo(v, leaving) {
		l.Tests = append(l.Tests, Test{v, leaving, when})
	}
}

func (l *Loop) returnsTo(construct, region ir.ID) bool {
	for v := range l.M.Inside(region) {
		if l.M.IsExitTo(v, construct) {
			return true
		}
	}
	return false
}

func (l *Loop) exit(v ir.ID) {
	switch label := l.M.Target(v); {
	case label == l.Body:
		l.Continues = append(l.Continues, v)
	case label == l.M.Parent(l.M.Parent(v)) && l.M.Op(label) == ir.OpIf:
	case !l.endsInside(v):
		l.Leaves = append(l.Leaves, v)
	case l.M.Op(label) == ir.OpBlock && l.onSpine(label):
		l.skips++
	}
}

// endsInside reports whether an exit's label is in the loop. It looks outward from the exit, since that is seldom far.
func (l *Loop) endsInside(exit ir.ID) bool {
	owner := l.M.Owner(l.M.Target(exit))
	for v := exit; v != l.Body; v = l.M.Parent(v) {
		if v == owner {
			return true
		}
	}
	return false
}

// onSpine reports whether only Blocks lie between the body and v.
func (l *Loop) onSpine(v ir.ID) bool {
	for v = l.M.Parent(l.M.Parent(v)); l.M.Op(v) == ir.OpBlock; {
		v = l.M.Parent(l.M.Parent(v))
	}
	return v == l.ID
}

// Contains reports whether v is inside the loop's body.
func (l *Loop) Contains(v ir.ID) bool { return l.M.Contains(l.Body, v) }

// Invariant reports whether a value is the same on every trip: it is defined outside, or computed from such values alone.
func (l *Loop) Invariant(v ir.ID) bool {
	budget := target.LargestInvariant
	return l.invariant(v, &budget)
}

func (l *Loop) invariant(v ir.ID, budget *int) bool {
	m := l.M
	if !l.Contains(v) {
		return true
	}
	*budget--
	if *budget < 0 || m.Op(v) >= ir.OpRegion || m.Op(v) == spirv.OpVariable ||
		m.Effects(v)&(ir.Lasting|ir.Convergent|l.Effects.Written()) != 0 {
		return false
	}
	for _, arg := range m.Args(v) {
		if !l.invariant(arg, budget) {
			return false
		}
	}
	return true
}

func (l *Loop) invariantSum(sum *Linear) bool {
	for _, t := range sum.Terms() {
		if !l.Invariant(t.Value) {
			return false
		}
	}
	return true
}

func (l *Loop) findCounter(index int, param ir.ID) {
	if !IsInt(l.M, param) || len(l.Continues) == 0 {
		return
	}
	step := l.Linear(l.M.Arg(l.Continues[0], index))
	for _, other := range l.Continues[1:] {
		if next := l.Linear(l.M.Arg(other, index)); !next.Equal(&step) {
			return
		}
	}
	if step.Factor(param) == 1 && step.AddTerm(param, -1) && l.invariantSum(&step) {
		l.Counters = append(l.Counters, Counter{param, index, l.Linear(l.M.Arg(l.Body, index)), step})
	}
}

// Counter is the counter that a parameter is, or nil.
func (l *Loop) Counter(param ir.ID) *Counter {
	for i := range l.Counters {
		if l.Counters[i].Param == param {
			return &l.Counters[i]
		}
	}
	return nil
}

// An Evolution is an integer's value on each trip k: Start + k*Step, with both invariant.
type Evolution struct{ Start, Step Linear }

// Evolution follows an integer from trip to trip.
func (l *Loop) Evolution(v ir.ID) (e Evolution, ok bool) {
	sum := l.Linear(v)
	e = Evolution{Linear{Width: sum.Width, Const: sum.Const}, Linear{Width: sum.Width}}
	for _, t := range sum.Terms() {
		if c := l.Counter(t.Value); c != nil {
			ok = e.Start.Add(&c.Start, t.Factor) && e.Step.Add(&c.Step, t.Factor)
		} else {
			ok = l.Invariant(t.Value) && e.Start.AddTerm(t.Value, t.Factor)
		}
		if !ok {
			return e, false
		}
	}
	return e, true
}

// InInnerLoop reports whether v is, or lies in, a loop inside this one.
func (l *Loop) InInnerLoop(v ir.ID) bool {
	return slices.ContainsFunc(l.Inner, func(inner ir.ID) bool { return l.M.Contains(inner, v) })
}

// Hoist moves an invariant value in front of the loop, with the operands that it has inside. They must all be safe to run there.
func (l *Loop) Hoist(v ir.ID) {
	if !l.Contains(v) {
		return
	}
	for _, arg := range l.M.Args(v) {
		l.Hoist(arg)
	}
	l.M.Move(v, l.M.Next(v), l.ID)
}
