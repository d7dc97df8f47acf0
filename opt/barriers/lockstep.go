package barriers

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// Lockstep makes all invocations pass every barrier, whatever decides it. No branch is left around a barrier. An invocation
// that would have jumped walks on with no effect, until it comes to where it was going.
//
//	if c { return }; A; barrier; B  =>  if c { goal = end }; if goal == 0 { A }; barrier; if goal == 0 { B }
//
// A loop that holds a barrier goes on while any invocation wants to. Lockstep returns the number of such loops, since each
// trip then takes a vote, and 8 bytes of workgroup memory are needed.
func Lockstep(m *ir.Module) (votingLoops int) {
	lower.Fallthroughs(m)
	l := lockstep{m: m}
	for _, entry := range m.EntryPoints {
		function := m.Arg(entry, 0)
		l.around = aroundBarriers(m, function)
		if len(l.around) == 0 {
			continue
		}
		body := m.Body(function)
		l.numbers, l.joins = map[ir.ID]uint32{}, map[ir.ID][]ir.ID{}
		first := m.AfterJoins(body)
		l.goal = m.Before(first).Variable(m.IntType(32, false), m.Uint(0))
		m.SetName(l.goal, "goal")
		l.code(first, body)
		l.at(body).Exit(function)
	}
	return l.votingLoops
}

type lockstep struct {
	m      *ir.Module
	around map[ir.ID]bool

	// goal is a variable with the number of the label that the invocation is on its way to, or zero while it runs.
	goal    ir.ID
	numbers map[ir.ID]uint32
	joins   map[ir.ID][]ir.ID // by label: the variables that have taken the place of its joins

	votes, rounds ir.ID // in workgroup memory
	votingLoops   int
}

func (l *lockstep) at(v ir.ID) ir.Builder { return ir.Builder{M: l.m, At: v} }

func (l *lockstep) number(label ir.ID) ir.ID {
	if l.numbers[label] == 0 {
		l.numbers[label] = uint32(len(l.numbers) + 1)
	}
	return l.m.Uint(l.numbers[label])
}

func (l *lockstep) load(b ir.Builder, variable ir.ID) ir.ID {
	return b.Emit(spirv.OpLoad, l.m.Pointee(variable), variable)
}

func (l *lockstep) equal(b ir.Builder, x, y ir.ID) ir.ID {
	return b.Emit(spirv.OpIEqual, l.m.BoolType(), x, y)
}

// redirect changes the goal if it is from.
func (l *lockstep) redirect(b ir.Builder, from, to ir.ID) {
	goal := l.load(b, l.goal)
	b.Emit(spirv.OpStore, ir.None, l.goal, b.Emit(spirv.OpSelect, l.m.Type(goal), l.equal(b, goal, from), to, goal))
}

// arrive lets the invocations that are on their way to a label run again.
func (l *lockstep) arrive(b ir.Builder, label ir.ID) { l.redirect(b, l.number(label), l.m.Uint(0)) }

// code rewrites the instructions from first to the end of their region, which is left without a terminator.
func (l *lockstep) code(first, region ir.ID) {
	m := l.m
	for v := first; v != region; {
		next := m.Next(v)
		if ir.IsConstruct(m.Op(v)) {
			next = m.AfterJoins(v)
		}
		switch op := m.Op(v); {
		case op == spirv.OpControlBarrier:
		case op == spirv.OpUnreachable:
			m.Remove(v)
		case l.around[v]:
			l.construct(v)
		case !ir.IsOperation(op) || op == ir.OpExit || m.Effects(v)&(ir.Lasting|ir.Convergent) != 0:
			l.guard(v)
		}
		v = next // all else is safe for any operands in WGSL
	}
}

// demote turns the joins of a label into loads from new variables, which are declared before an instruction.
func (l *lockstep) demote(label, before ir.ID) {
	m := l.m
	for _, join := range m.Joins(nil, label) {
		variable := l.at(before).Variable(m.Type(join), m.Null(m.Type(join)))
		l.joins[label] = append(l.joins[label], variable)
		rewrite.Turn(m, join, spirv.OpLoad, variable)
	}
}

// pass stores the arguments of an edge for the joins of its label.
func (l *lockstep) pass(b ir.Builder, edge, label ir.ID) {
	for i, variable := range l.joins[label] {
		b.Emit(spirv.OpStore, ir.None, variable, l.m.Arg(edge, i))
	}
}

func (l *lockstep) construct(v ir.ID) {
	m := l.m
	after := m.Next(v)
	l.demote(v, v)
	if m.Op(v) == ir.OpLoop {
		l.loop(v)
		l.arrive(l.at(after), v)
		return
	}
	b := l.at(v)
	l.redirect(b, m.Uint(0), l.chosenRegion(b, v))
	for i := range len(m.Regions(v)) {
		region := m.Region(v, i)
		l.arrive(b, region)
		l.code(m.Next(region), region)
		m.Move(m.Next(region), region, v)
	}
	l.arrive(b, v)
	m.Remove(v)
}

// chosenRegion computes the number of the region that a block, an if or a switch enters.
func (l *lockstep) chosenRegion(b ir.Builder, construct ir.ID) ir.ID {
	m, regions := l.m, slices.Clone(l.m.Regions(construct))
	u32 := m.IntType(32, false)
	if m.Op(construct) == ir.OpIf {
		return b.Emit(spirv.OpSelect, u32, m.Arg(construct, 0), l.number(regions[0]), l.number(regions[1]))
	}
	isDefault := func(region ir.ID) bool { return m.Has(region, ir.Default) }
	chosen := l.number(regions[max(slices.IndexFunc(regions, isDefault), 0)])
	if m.Op(construct) == ir.OpBlock {
		return chosen
	}
	selector := m.Arg(construct, 0)
	for _, region := range regions {
		for i := 0; i < len(m.Lits(region)); i += 2 { // each case has a low and a high word
			value := m.Const(m.Type(selector), uint64(m.Lit(region, i)))
			chosen = b.Emit(spirv.OpSelect, u32, l.equal(b, selector, value), l.number(region), chosen)
		}
	}
	return chosen
}

func (l *lockstep) loop(loop ir.ID) {
	m, body := l.m, l.m.Body(loop)
	l.demote(body, loop)
	l.pass(l.at(loop), body, body)
	m.SetArgs(body)
	m.At(loop).Flags &^= ir.Continuing
	l.code(m.Next(body), body)
	b := l.at(body)
	l.arrive(b, body)
	b.ExitIf(l.noneRuns(b), true, loop)
	b.Exit(body)
	l.votingLoops++
}

// guard lets only running invocations execute an instruction, an exit or a construct. Its values become the results of the guard.
func (l *lockstep) guard(v ir.ID) {
	m, b := l.m, l.at(v)
	guard, then, otherwise := b.If(l.equal(b, l.load(b, l.goal), m.Uint(0)))
	var values, zeros []ir.ID
	switch t := m.Type(v); {
	case ir.IsConstruct(m.Op(v)):
		joins := m.Joins(nil, v)
		m.Move(v, m.Next(v), then)
		for _, join := range joins {
			values = append(values, m.AddJoin(v, m.Type(join)))
		}
	case t != ir.None && m.Op(t) != spirv.OpTypeVoid:
		values = append(values, b.In(then).Insert(m.Copy(v)))
		rewrite.Turn(m, v, ir.OpResult)
	default:
		m.Move(v, m.Next(v), then)
	}
	for _, value := range values {
		zeros = append(zeros, m.Null(m.Type(value)))
	}
	if m.Op(v) != ir.OpExit {
		b.In(then).Exit(guard, values...)
	}
	b.In(otherwise).Exit(guard, zeros...)

	for _, exit := range rewrite.Collect(m, then, ir.OpExit) {
		if label := m.Target(exit); l.around[label] {
			l.pass(l.at(exit), exit, label)
			l.at(exit).Emit(spirv.OpStore, ir.None, l.goal, l.number(label))
			l.at(exit).Exit(guard, zeros...)
			m.Remove(exit)
		}
	}
}

// noneRuns holds a vote. Those who run raise a flag; the one invocation that then takes it down counts a round.
func (l *lockstep) noneRuns(b ir.Builder) ir.ID {
	m, u32 := l.m, l.m.IntType(32, false)
	if l.votes == ir.None {
		l.votes = l.workgroupVariable(wgsl.AtomicType(m, false), "votes")
		l.rounds = l.workgroupVariable(u32, "rounds")
	}
	exchange := func(b ir.Builder, value uint32) ir.ID {
		return b.Emit(spirv.OpAtomicExchange, u32, l.votes, m.Uint(spirv.ScopeWorkgroup), m.Uint(spirv.MemorySemanticsRelaxed), m.Uint(value))
	}
	onlyIf := func(condition ir.ID) ir.Builder {
		construct, then, otherwise := b.If(condition)
		b.In(otherwise).Exit(construct)
		return l.at(b.In(then).Exit(construct))
	}
	exchange(onlyIf(l.equal(b, l.load(b, l.goal), m.Uint(0))), 1)
	before := b.Emit(wgsl.OpUniformLoad, u32, l.rounds)
	counter := onlyIf(l.equal(b, exchange(b, 0), m.Uint(1)))
	counter.Emit(spirv.OpStore, ir.None, l.rounds, counter.Emit(spirv.OpIAdd, u32, before, m.Uint(1)))
	return l.equal(b, b.Emit(wgsl.OpUniformLoad, u32, l.rounds), before)
}

func (l *lockstep) workgroupVariable(t ir.ID, name string) ir.ID {
	m := l.m
	const class = spirv.StorageClassWorkgroup
	v := m.Add(m.New(spirv.OpVariable, m.Pointer(class, t), []ir.ID{m.Null(t)}, []uint32{class}))
	m.SetName(v, name)
	return v
}
