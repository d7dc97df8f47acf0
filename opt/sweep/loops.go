package sweep

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An Unroller chooses the loops that a sweep replaces by their trips.
type Unroller interface {
	// Plan looks at a source loop that is about to be evaluated, given the height of its nest and how many copies inlining
	// will make of its function. outside gives what the values from outside the loop have become.
	Plan(loop ir.ID, height, copies int, outside analysis.Resolver) (plan analysis.Trips, unroll bool)
}

// The loops part evaluates a loop either once, with a parameter for each variable that it writes, or once for each trip.
type loops struct {
	*evaluation
	sweep *Sweeper
	joins *joins

	copies int // of the function, once it is inlined
}

func (l *loops) start(copies int) { l.copies = copies }

// Resolve is what a source value has evaluated to. A value of the new code stands for itself.
func (l *loops) Resolve(v ir.ID) ir.ID {
	value := l.value(v)
	if isPlace(value) {
		return v
	}
	return value
}

// loop evaluates a Loop, and reports whether anything comes after it.
func (l *loops) loop(v ir.ID) bool {
	// Counters must be parameters before they can be counted, so a loop that has none waits for the next sweep.
	facts := l.sweep.survey.loop(v)
	if l.Unroller != nil && l.m.NumArgs(l.m.Body(v)) > 0 && !facts.inlines {
		if plan, ok := l.Unroller.Plan(v, facts.height, l.copies, l); ok {
			return l.unroll(v, plan)
		}
	}
	return l.keep(v)
}

func (l *loops) keep(v ir.ID) bool {
	m, source := l.m, l.m.Body(v)
	outer, loc := l.f.At, l.f.Loc
	loop := l.f.Loop()
	body := m.Body(loop)
	breaks := l.joins.push(v, loop)
	continues := l.joins.push(source, body)
	continues.isLoopBody = true
	l.enter(body)

	// The stack collects the values that the parameters start with.
	first := len(l.stack)
	param := m.Next(source)
	for _, arg := range m.Args(source) {
		l.stack = append(l.stack, l.value(arg))
		l.bind(param, l.f.Insert(m.Copy(param)))
		param = m.Next(param)
	}
	l.carryVariables(v, continues)
	m.SetOperands(body, l.stack[first:], m.Lits(source))
	l.stack = l.stack[:first]

	l.sweep.code(source)
	l.leave(body, outer, loc)
	if len(continues.exits) == 0 {
		l.runOnce(loop)
	}
	l.joins.pop(continues)
	l.joins.retire(continues)
	l.joins.pop(breaks)
	return l.joins.join(breaks, v)
}

// carryVariables forgets what is in the memories that a source loop writes, and gives a parameter to each slot that it may write.
func (l *loops) carryVariables(source ir.ID, continues *frame) {
	survey := &l.sweep.survey
	facts := survey.loop(source)
	l.sweep.memory.observe(facts.effects & ir.WritesAny)
	for _, root := range survey.writes[facts.firstWrite:facts.endWrite] {
		if !isPlace(l.value(root)) || l.m.Contains(source, root) {
			continue
		}
		first, end := l.sweep.variables.slotsOf(l.value(root))
		for index := first; index < end; index++ {
			if alreadyCarried := l.state.slots[index].scope == l.state.scope; !alreadyCarried {
				l.carry(index, continues)
			}
		}
	}
}

func (l *loops) carry(index uint32, continues *frame) {
	m, slot := l.m, &l.state.slots[index]
	l.stack = append(l.stack, l.read(index))
	continues.carried = append(continues.carried, index)
	param := l.f.Emit(ir.OpParam, slot.typ)
	m.At(param).Flags = m.At(slot.variable).Flags & ir.Relaxed
	l.state.set(index, param)
	if l.tracksDebug && m.Pointee(slot.variable) == slot.typ {
		m.InheritDebug(param, slot.variable)
	}
}

// runOnce turns a loop that never continues into a Block.
func (l *loops) runOnce(loop ir.ID) {
	m, body := l.m, l.m.Body(loop)
	l.c.Remark("loop-simplify", loop, true, "removed the back edge, which is never taken")
	param := m.Next(body)
	for _, initial := range m.Args(body) {
		m.Become(param, initial)
		param = m.Next(param)
	}
	m.SetOperands(body, nil, nil)
	m.At(loop).Op = ir.OpBlock
	l.progress = true
}

// unroll evaluates a loop's body once for each trip, up to the one on which the limiting test must leave.
func (l *loops) unroll(v ir.ID, plan analysis.Trips) bool {
	body, settled := l.m.Body(v), &l.sweep.branches.settled
	outerTest := *settled
	l.progress = true
	breaks := l.joins.openBlock(v)
	l.bindJoins(body, body)
	for trip, again := uint64(0), true; again; trip++ {
		l.c.Check()
		switch {
		case trip == plan.Max:
			*settled = settledTest{plan.Limit.If, plan.Limit.LeaveWhen}
		case trip < plan.Min:
			*settled = settledTest{plan.Limit.If, !plan.Limit.LeaveWhen}
		default:
			*settled = settledTest{}
		}
		continues := l.joins.openBlock(body)
		l.sweep.code(body)
		again = l.joins.closeBlock(continues, body)
	}
	*settled = outerTest
	return l.joins.closeBlock(breaks, v)
}
