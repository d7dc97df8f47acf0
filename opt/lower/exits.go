// Package lower rewrites what a target language cannot express.
package lower

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Exits is the last step before writing. It leaves only the exits that a target can express:
//
//   - a return, from anywhere;
//   - a break or continue of the innermost loop, or an exit from that loop's Continuing Block;
//   - an exit from the innermost Switch or Block, with no loop in between;
//   - an exit from an If, or a fallthrough, as the region's terminator or as an ExitIf directly in it.
//
// It also decides which Blocks are Continuing. It keeps its storage from one module to the next.
type Exits struct {
	// NoBreakInSwitch is for WGSL, where a break inside a switch cannot leave the loop around it.
	NoBreakInSwitch bool
	// NoNewContinue is for WGSL too, where one divergent continue makes its whole loop count as divergent.
	NoNewContinue bool

	m *ir.Module
	// open is a stack of the exits, in program order, whose labels have not ended yet.
	open  []openExit
	own   []ir.ID
	joins []ir.ID
}

type openExit struct {
	exit    ir.ID
	crossed bool // it leaves an If that has a merge block
}

// Run lowers every function of a module.
func (x *Exits) Run(m *ir.Module) {
	x.m = m
	for _, f := range m.Functions {
		if m.IsStructured(f) {
			x.open = x.open[:0]
			x.code(m.Next(m.Body(f)), m.Body(f))
		}
	}
}

// code lowers the instructions from v up to end.
func (x *Exits) code(v, end ir.ID) {
	m := x.m
	for v != end {
		switch op := m.Op(v); {
		case op == ir.OpExit && m.Op(m.Target(v)) != spirv.OpFunction:
			x.open = append(x.open, openExit{exit: v})
		case ir.IsConstruct(op):
			v = x.construct(v)
			continue
		}
		v = m.Next(v)
	}
}

// construct lowers v, and returns the next instruction that has not been lowered.
func (x *Exits) construct(v ir.ID) ir.ID {
	m := x.m
	start, before := len(x.open), m.Prev(v)
	if m.Op(v) == ir.OpLoop {
		x.chooseContinuing(v)
	} else if m.Op(m.Parent(m.Parent(v))) != ir.OpLoop {
		m.At(v).Flags &^= ir.Continuing
	}
	for _, region := range m.Regions(v) {
		x.region(v, region)
	}
	crossed := x.takeExits(start, v)

	switch {
	case m.Op(v) == ir.OpIf && crossed:
		x.open = x.open[:start]
		return x.wrapIf(v)
	case m.Op(v) == ir.OpIf:
		if _, _, ok := m.ExitIf(v); !ok {
			for i := range x.open[start:] {
				x.open[start+i].crossed = true
			}
		}
	case m.Has(v, ir.Continuing):
	case m.Op(v) == ir.OpBlock && m.Dissolve(v, x.own):
		x.open = x.open[:start]
		return m.Next(before)
	default:
		x.relay(v, start)
	}
	return m.Next(v)
}

func (x *Exits) region(construct, region ir.ID) {
	m, start := x.m, len(x.open)
	x.code(m.Next(region), region)
	if m.Op(construct) == ir.OpLoop {
		x.takeExits(start, region)
	}
	if m.Op(construct) != ir.OpSwitch {
		return
	}
	if next := m.NextRegion(region); next != ir.None && x.takeExits(start, next) {
		x.open = x.open[:start]
		x.wrapCase(region, next)
		x.region(construct, region)
	}
}

// takeExits moves the open exits that go to a label into x.own, and reports whether any crossed an If.
func (x *Exits) takeExits(start int, label ir.ID) (crossed bool) {
	x.own = x.own[:0]
	kept := x.open[:start]
	for _, e := range x.open[start:] {
		if x.m.Target(e.exit) == label {
			x.own = append(x.own, e.exit)
			crossed = crossed || e.crossed
		} else {
			kept = append(kept, e)
		}
	}
	x.open = kept
	return crossed
}

// wrapIf gives an If's exits and results to a new Block around it.
func (x *Exits) wrapIf(v ir.ID) ir.ID {
	m := x.m
	b := m.Before(v)
	block := b.Block()
	m.Remove(v)
	b = b.In(m.Body(block))
	b.Insert(v)
	b.Emit(spirv.OpUnreachable, ir.None)
	x.redirect(block)
	return block
}

// wrapCase makes a case fall through at one place, behind a new Block.
func (x *Exits) wrapCase(region, next ir.ID) {
	m := x.m
	b := m.Before(m.AfterJoins(region))
	block := b.Block()
	m.Move(b.At, region, m.Body(block))
	x.redirect(block)
	b = b.In(region)
	var results []ir.ID
	for _, arg := range m.Args(next) {
		results = append(results, b.Emit(ir.OpResult, m.Type(arg)))
	}
	b.Exit(next, results...)
}

func (x *Exits) redirect(label ir.ID) {
	for _, exit := range x.own {
		x.m.SetTarget(exit, label)
	}
}

// chooseContinuing flags at most one Block of a loop's body, behind which the continue construct can start.
func (x *Exits) chooseContinuing(loop ir.ID) {
	m, body := x.m, x.m.Body(loop)
	chosen, hinted := ir.None, false
	for v := m.Next(body); v != body; v = m.Next(v) {
		if m.Op(v) == ir.OpBlock {
			if !hinted {
				chosen, hinted = v, m.Has(v, ir.Continuing)
			}
			m.At(v).Flags &^= ir.Continuing
		}
	}
	if chosen != ir.None && (hinted || !x.NoNewContinue) && x.canContinueAfter(chosen) {
		m.At(chosen).Flags |= ir.Continuing
	}
}

// canContinueAfter reports whether all that follows a Block runs straight to the loop's only continue.
func (x *Exits) canContinueAfter(block ir.ID) bool {
	m := x.m
	body := m.Parent(block)
	loop, last := m.Parent(body), m.Terminator(body)
	if m.Op(last) == spirv.OpUnreachable && m.Next(block) == last {
		return len(m.Exits(x.joins[:0], body)) == 0
	}
	x.joins = m.Exits(x.joins[:0], body)
	if len(x.joins) != 1 || !m.EndsLoop(x.joins[0]) {
		return false
	}
	end := last
	if exit, _, ok := m.ExitIf(m.Prev(last)); ok && (exit == x.joins[0] || m.Target(exit) == loop) {
		end = m.Prev(last)
	}
	for v := m.Next(block); v != end; v = m.Step(body, v) {
		if ir.IsTerminator(m.Op(v)) && (m.Op(v) != ir.OpExit || !m.Contains(body, m.Parent(m.Owner(m.Target(v))))) {
			return false
		}
	}
	return true
}

// canLeave reports whether an exit to a label may pass through a Loop, Switch or Block.
func (x *Exits) canLeave(through, label ir.ID) bool {
	m := x.m
	if m.Op(through) == ir.OpLoop {
		return false
	}
	if m.Op(label) == ir.OpLoop {
		return !x.NoBreakInSwitch
	}
	return m.Op(m.Owner(label)) == ir.OpLoop || m.Has(label, ir.Continuing)
}

// relay makes the exits that cannot pass through a construct leave it, and go on from behind it.
//
//	loop { ... exit outer(x) ... }  =>  taken, y = loop { ... break(true, x) ... }; if taken { exit outer(y) }
func (x *Exits) relay(v ir.ID, start int) {
	for {
		i := slices.IndexFunc(x.open[start:], func(e openExit) bool { return !x.canLeave(v, x.m.Target(e.exit)) })
		if i < 0 {
			return
		}
		label, normal := x.m.Target(x.open[start+i].exit), slices.Clone(x.own)
		x.takeExits(start, label)
		x.relayTo(v, label, normal, x.own)
		x.own = append(x.own, normal...)
	}
}

func (x *Exits) relayTo(v, label ir.ID, normal, relayed []ir.ID) {
	m := x.m
	next := m.AfterJoins(v)
	b := ir.Builder{M: m, At: next, Loc: m.At(v).Loc}
	passed := m.Args(relayed[0])
	if m.IsExitTo(next, label) || len(normal) == 0 && m.Op(next) == spirv.OpUnreachable {
		// Every path goes on to the label, so no flag has to tell them apart.
		for _, exit := range normal {
			m.Thread(exit, next)
		}
		b.At = m.Parent(v)
		for m.Next(v) != b.At {
			m.Remove(m.Next(v))
		}
		b.Exit(label, x.addResults(b, passed)...)
		for _, exit := range slices.Concat(normal, relayed) {
			m.SetTarget(exit, v)
		}
		return
	}

	var ignored []ir.ID
	for _, result := range m.Joins(x.joins[:0], v) {
		ignored = append(ignored, m.Undef(m.Type(result)))
	}
	for _, exit := range relayed {
		m.SetArgs(exit, slices.Concat(ignored, m.Args(exit), []ir.ID{m.Bool(true)})...)
		m.SetTarget(exit, v)
	}
	for _, exit := range normal {
		for _, arg := range passed {
			m.AppendArg(exit, m.Undef(m.Type(arg)))
		}
		m.AppendArg(exit, m.Bool(false))
	}
	results := x.addResults(b, passed)
	b.ExitIf(b.Emit(ir.OpResult, m.BoolType()), true, label, results...)
}

func (x *Exits) addResults(b ir.Builder, like []ir.ID) []ir.ID {
	x.joins = x.joins[:0]
	for _, v := range like {
		x.joins = append(x.joins, b.Emit(ir.OpResult, x.m.Type(v)))
	}
	return x.joins
}
