package loop

import (
	"math/bits"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The few tree edits that the transforms are made of.

// hint is the operand of a loop's control, or zero if it lacks that control.
func hint(m *ir.Module, loop ir.ID, control uint32) int {
	const withOperand = spirv.LoopControlDependencyLength | spirv.LoopControlMinIterations | spirv.LoopControlMaxIterations |
		spirv.LoopControlIterationMultiple | spirv.LoopControlPeelCount | spirv.LoopControlPartialCount
	mask := m.Control(loop)
	if mask&control == 0 {
		return 0
	}
	return int(min(m.Lit(m.Body(loop), 1+bits.OnesCount32(mask&withOperand&(control-1))), 1<<20))
}

// keepHints leaves a changed loop only the given wishes. Promises about its trips no longer hold.
func keepHints(m *ir.Module, loop ir.ID, wishes uint32) {
	lits := []uint32{m.Control(loop) & wishes}
	if lits[0]&spirv.LoopControlPartialCount != 0 {
		lits = append(lits, uint32(hint(m, loop, spirv.LoopControlPartialCount)))
	}
	m.SetLits(m.Body(loop), lits...)
}

const unrollWishes = spirv.LoopControlUnroll | spirv.LoopControlDontUnroll | spirv.LoopControlPartialCount

func forbidsUnrolling(m *ir.Module, loop ir.ID) bool {
	return m.Control(loop)&spirv.LoopControlDontUnroll != 0
}

// joinsLike appends joins for a label, one like each of the given values.
func (e *Engine) joinsLike(label ir.ID, like []ir.ID) []ir.ID {
	m, joins := e.m, make([]ir.ID, len(like))
	at := m.AfterJoins(label)
	for i, v := range like {
		joins[i] = m.NewJoin(label, m.Type(v))
		m.At(joins[i]).Flags = m.At(v).Flags & (ir.Relaxed | ir.NonUniform)
		m.InsertBefore(at, joins[i])
	}
	return joins
}

// moveInto moves a loop to the end of a region of a construct that stands just before it.
// The construct takes over the loop's results.
func (e *Engine) moveInto(region, loop ir.ID) {
	m := e.m
	results := m.Joins(nil, loop)
	m.Remove(loop)
	m.InsertBefore(region, loop)
	m.Before(loop).In(region).Exit(m.Parent(region), e.joinsLike(loop, results)...)
}

// enclose puts a Block around a loop, by which copies in front of the loop can break.
func (e *Engine) enclose(loop ir.ID) ir.ID {
	block := e.m.Before(loop).Block()
	e.moveInto(e.m.Body(block), loop)
	return block
}

// trip copies one trip of e.l before at, and returns the values for the next. Its breaks go to a label.
func (e *Engine) trip(args []ir.ID, breakTo, at ir.ID) []ir.ID {
	m, l := e.m, &e.l
	block := ir.Builder{M: m, At: at, Loc: m.At(l.ID).Loc}.Block()
	e.cloner.Reset(m)
	e.cloner.Map(l.ID, breakTo)
	e.cloner.Map(l.Body, block)
	for i, param := range l.Params {
		e.cloner.Map(param, args[i])
	}
	e.cloner.Range(m.AfterJoins(l.Body), l.Body, m.Body(block))
	return e.joinsLike(block, l.Params)
}

// settle gives a test of the latest copy a constant outcome.
func (e *Engine) settle(test analysis.Test, leave bool) {
	e.setCondition(e.cloner.Get(test.If), test.LeaveWhen == leave)
}

func (e *Engine) setCondition(v ir.ID, value bool) {
	constant := e.m.Bool(value)
	e.m.Args(v)[0] = constant
}

// newLoop adds an empty loop like e.l, with parameters that start at the given values.
func (e *Engine) newLoop(at ir.ID, initial []ir.ID) (loop ir.ID, params []ir.ID) {
	m := e.m
	loop = ir.Builder{M: m, At: at, Loc: m.At(e.l.ID).Loc}.Loop()
	m.SetOperands(m.Body(loop), initial, m.Lits(e.l.Body))
	keepHints(m, loop, unrollWishes)
	params = e.joinsLike(m.Body(loop), initial)
	for i, param := range e.l.Params {
		m.At(params[i]).Flags, m.At(params[i]).Notes = m.At(param).Flags, m.At(param).Notes
	}
	return loop, params
}

// runAhead puts a loop in front of e.l that takes over its first rounds*factor trips, of which there must
// be that many. They skip the limiting test if limited says that it is known to pass. copied, if not
// nil, may change each copy of a trip.
func (e *Engine) runAhead(rounds ir.ID, factor int, limited bool, copied func()) ir.ID {
	m, l := e.m, &e.l
	starts := e.countersAfter(e.f.Op(spirv.OpIMul, m.Type(rounds), rounds, m.Const(m.Type(rounds), uint64(factor))))
	block := e.enclose(l.ID)
	ahead, params := e.newLoop(l.ID, append(append([]ir.ID(nil), m.Args(l.Body)...), rounds))
	body, t := m.Body(ahead), m.Type(rounds)
	args, left := params[:len(l.Params)], params[len(l.Params)]
	b := m.Before(ahead).In(body)
	b.ExitIf(b.Emit(spirv.OpIEqual, m.BoolType(), left, m.Const(t, 0)), true, ahead, args...)
	for range factor {
		if args = e.trip(args, block, body); limited {
			e.settle(l.Limit, false)
		}
		if copied != nil {
			copied()
		}
	}
	b.Exit(body, append(args, b.Emit(spirv.OpISub, t, left, m.Const(t, 1)))...)

	results := e.joinsLike(ahead, l.Params)
	for i, start := range starts {
		if m.IsConstant(start) { // which keeps the remaining trips countable
			results[i] = start
		}
	}
	m.SetArgs(l.Body, results...)
	keepHints(m, l.ID, unrollWishes)
	return ahead
}

// peelFirst copies the first trips of e.l in front of it. copied may change each copy.
func (e *Engine) peelFirst(trips int, copied func(trip int)) {
	m, l := e.m, &e.l
	block, args := e.enclose(l.ID), m.Args(l.Body)
	for trip := range trips {
		if args = e.trip(args, block, l.ID); uint64(trip) < l.Min {
			e.settle(l.Limit, false)
		}
		if copied != nil {
			copied(trip)
		}
	}
	m.SetArgs(l.Body, args...)
	keepHints(m, l.ID, unrollWishes)
}

// oneLatch makes a loop's only continue the terminator of its body. What comes before first stays as it is.
func (e *Engine) oneLatch(l *analysis.Loop, first ir.ID) (latch ir.ID) {
	m := e.m
	if latch = m.Terminator(l.Body); len(l.Continues) == 1 && l.Continues[0] == latch {
		return latch
	}
	b := m.Before(first)
	block := b.Block()
	m.Move(first, l.Body, m.Body(block))
	for _, exit := range l.Continues {
		m.SetTarget(exit, block)
	}
	results := e.joinsLike(block, l.Params)
	return b.In(l.Body).Exit(l.Body, results...)
}
