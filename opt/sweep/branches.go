package sweep

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The branches part evaluates Ifs and Switches. It remembers what each arm says about its condition, and takes a branch
// whose outcome is known.
type branches struct {
	*evaluation
	sweep *Sweeper
	joins *joins

	facts     []fact
	factIndex ir.Table[uint32] // of a condition: one more than its index into facts

	// settled is a source If whose outcome the trip count has decided, for the trip that is being unrolled.
	settled settledTest
}

// A fact is the value that a condition has inside a region, or behind a guard.
type fact struct {
	value bool
	// holder is that region. For a guard it is the exit by which control passes, which goes when the guard stops being one.
	holder ir.ID
}

type settledTest struct {
	test  ir.ID
	value bool
}

func (b *branches) start() {
	b.facts, b.settled = b.facts[:0], settledTest{}
	b.factIndex.Clear(b.m)
}

// assume records the value of a condition, and what follows for its operands.
func (b *branches) assume(condition ir.ID, value bool, holder ir.ID, depth int) {
	m := b.m
	if _, known := b.known(condition); known {
		return
	}
	b.facts = append(b.facts, fact{value, holder})
	b.factIndex.Set(condition, uint32(len(b.facts)))
	switch op := m.Op(condition); {
	case depth == 0:
	case op == spirv.OpLogicalNot:
		b.assume(m.Arg(condition, 0), !value, holder, depth-1)
	case op == spirv.OpLogicalAnd && value, op == spirv.OpLogicalOr && !value:
		b.assume(m.Arg(condition, 0), value, holder, depth-1)
		b.assume(m.Arg(condition, 1), value, holder, depth-1)
	}
}

// known gives the value of a condition at the sweep's place.
func (b *branches) known(condition ir.ID) (value, ok bool) {
	m := b.m
	if bits, ok := m.Bits(condition); ok {
		return bits != 0, true
	}
	index := b.factIndex.Get(condition)
	if index == 0 {
		return false, false
	}
	fact := b.facts[index-1]
	region := fact.holder
	if m.Op(region) != ir.OpRegion {
		guard := m.Parent(m.Parent(fact.holder))
		region = m.Parent(guard)
	}
	return fact.value, m.Has(region, ir.Open)
}

// applyFacts replaces the known conditions among the operands of a logical operation or a select.
func (b *branches) applyFacts(v ir.ID) {
	m := b.m
	if op := m.Op(v); op < spirv.OpLogicalEqual || op > spirv.OpSelect {
		return
	}
	for i, arg := range m.Args(v) {
		if m.Op(m.Type(arg)) != spirv.OpTypeBool {
			continue
		}
		if value, ok := b.known(arg); ok {
			constant := m.Bool(value)
			m.Args(v)[i] = constant
		}
	}
}

// ifElse evaluates an If, and reports whether anything comes after it.
func (b *branches) ifElse(v ir.ID) bool {
	m := b.m
	condition, arms := b.value(m.Arg(v, 0)), [2]ir.ID(m.Regions(v))
	if b.settled.test == v {
		condition = m.Bool(b.settled.value)
	}
	for m.Op(condition) == spirv.OpLogicalNot {
		condition = m.Arg(condition, 0)
		arms[0], arms[1] = arms[1], arms[0]
	}
	value, known := b.known(condition)
	if !known {
		return b.bothArms(v, condition, arms)
	}
	b.progress = true
	if value {
		return b.sweep.block(v, arms[0])
	}
	return b.sweep.block(v, arms[1])
}

// bothArms builds an If. If one arm never comes back, the If becomes a guard and the other arm goes behind it:
//
//	if c { A; return } else { B }  =>  if c { A; return }; B
func (b *branches) bothArms(v, condition ir.ID, arms [2]ir.ID) bool {
	m := b.m
	first, second := 0, 1
	if m.IsExitTo(m.Terminator(arms[0]), v) && !m.IsExitTo(m.Terminator(arms[1]), v) {
		first, second = 1, 0 // the arm that leaves must be evaluated first
	}
	construct := b.f.Insert(m.NewConstruct(ir.OpIf, condition, 2))
	m.At(construct).Flags = m.At(v).Flags & (ir.Flatten | ir.DontFlatten)
	fr := b.joins.push(v, construct)

	b.arm(fr, first, arms[first])
	if len(fr.exits) == 0 {
		passing := b.f.In(m.Region(construct, second)).Exit(construct)
		b.joins.pop(fr)
		b.joins.retire(fr)
		b.assume(condition, second == 0, passing, target.DeepestFact)
		return b.sweep.block(v, arms[second])
	}
	b.arm(fr, second, arms[second])
	b.joins.pop(fr)
	b.progress = b.progress || len(fr.exits) == 1
	return b.joins.join(fr, v)
}

// arm evaluates a source region into one arm of a frame's If, and goes back to the state before the If.
func (b *branches) arm(fr *frame, index int, source ir.ID) {
	region, outer, loc := b.m.Region(fr.label, index), b.f.At, b.f.Loc
	b.enter(region)
	b.assume(b.m.Arg(fr.label, 0), index == 0, region, target.DeepestFact)
	b.sweep.code(source)
	b.leave(region, outer, loc)
	b.state.restore(fr.start)
	b.state.newScope()
}

// switchOn evaluates a Switch, and reports whether anything comes after it.
func (b *branches) switchOn(v ir.ID) bool {
	m := b.m
	selector, cases := b.value(m.Arg(v, 0)), m.Regions(v)
	if bits, known := m.Bits(selector); known || len(cases) == 1 {
		return b.takeCase(v, analysis.CaseFor(m, v, bits))
	}
	outer, loc := b.f.At, b.f.Loc
	construct := b.f.Insert(m.NewConstruct(ir.OpSwitch, selector, len(cases)))
	m.At(construct).Flags = m.At(v).Flags & (ir.Flatten | ir.DontFlatten)
	breaks := b.joins.push(v, construct)

	// Each case has a frame for the edges into it: those that fall through from the case before, and then the switch's own.
	entering := b.joins.push(cases[0], m.Body(construct))
	b.joins.pop(entering)
	for i, source := range cases {
		region := m.Region(construct, i)
		m.SetLits(region, m.Lits(source)...)
		m.At(region).Flags = m.At(source).Flags & ir.Default
		entering.exits = append(entering.exits, region)
		for _, arg := range m.Args(source) {
			entering.args = append(entering.args, b.value(arg))
		}
		following := min(i+1, len(cases)-1)
		falling := b.joins.push(cases[following], m.Region(construct, following))
		b.enter(region)
		b.joins.join(entering, source)
		b.sweep.code(source)
		b.leave(region, outer, loc)
		b.joins.pop(falling)
		entering = falling
	}
	b.joins.retire(entering)
	b.joins.pop(breaks)
	return b.joins.join(breaks, v)
}

// takeCase evaluates one case of a switch in line, and those that it falls through to.
func (b *branches) takeCase(v, region ir.ID) bool {
	b.progress = true
	breaks := b.joins.openBlock(v)
	b.bindJoins(region, region)
	for {
		next := b.m.NextRegion(region)
		if next == ir.None {
			b.sweep.code(region)
			break
		}
		falling := b.joins.openBlock(next)
		b.sweep.code(region)
		if !b.joins.closeBlock(falling, next) {
			break
		}
		region = next
	}
	return b.joins.closeBlock(breaks, v)
}
