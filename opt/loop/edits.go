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

// unrollWishes are the controls that stay true of a loop whose trips have changed.
const unrollWishes = spirv.LoopControlUnroll | spirv.LoopControlDontUnroll | spirv.LoopControlPartialCount

func forbidsUnrolling(m *ir.Module, loop ir.ID) bool {
	return m.Control(loop)&spirv.LoopControlDontUnroll != 0
}

// joinsLike appends joins for a label, one like each of the given values.
func (s *site) joinsLike(label ir.ID, like []ir.ID) []ir.ID {
	m, joins := s.m, make([]ir.ID, len(like))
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
func (s *site) moveInto(region, loop ir.ID) {
	m := s.m
	results := m.Joins(nil, loop)
	m.Remove(loop)
	m.InsertBefore(region, loop)
	m.Before(loop).In(region).Exit(m.Parent(region), s.joinsLike(loop, results)...)
}

// enclose puts a Block around a loop, by which copies in front of the loop can break.
func (s *site) enclose(loop ir.ID) ir.ID {
	block := s.m.Before(loop).Block()
	s.moveInto(s.m.Body(block), loop)
	return block
}

// copyTrip copies one trip of the loop before at, and returns the values for the next. Its breaks go to a label.
func (s *site) copyTrip(args []ir.ID, breakTo, at ir.ID) []ir.ID {
	m, l := s.m, &s.l
	block := ir.Builder{M: m, At: at, Loc: m.At(l.ID).Loc}.Block()
	s.cloner.Reset(m)
	s.cloner.Map(l.ID, breakTo)
	s.cloner.Map(l.Body, block)
	for i, param := range l.Params {
		s.cloner.Map(param, args[i])
	}
	s.cloner.Range(m.AfterJoins(l.Body), l.Body, m.Body(block))
	return s.joinsLike(block, l.Params)
}

// skipLimit makes the latest copy of a trip pass the limiting test.
func (s *site) skipLimit() { s.setCondition(s.cloner.Get(s.l.Limit.If), !s.l.Limit.LeaveWhen) }

func (s *site) setCondition(v ir.ID, value bool) {
	constant := s.m.Bool(value)
	s.m.Args(v)[0] = constant
}

// newLoop adds an empty loop like the site's, with parameters that start at the given values.
func (s *site) newLoop(at ir.ID, initial []ir.ID) (loop ir.ID, params []ir.ID) {
	m := s.m
	loop = ir.Builder{M: m, At: at, Loc: m.At(s.l.ID).Loc}.Loop()
	m.SetOperands(m.Body(loop), initial, m.Lits(s.l.Body))
	keepHints(m, loop, unrollWishes)
	params = s.joinsLike(m.Body(loop), initial)
	for i, param := range s.l.Params {
		m.At(params[i]).Flags = m.At(param).Flags
		m.At(params[i]).Notes = m.At(param).Notes
	}
	return loop, params
}

// runAhead puts a loop in front of the site's that takes over its first rounds*factor trips, of which there must
// be that many. They skip the limiting test if skipsLimit says that it is known to pass. copied, if not
// nil, may change each copy of a trip.
func (s *site) runAhead(rounds ir.ID, factor int, skipsLimit bool, copied func()) {
	m, l := s.m, &s.l
	starts := s.countersAfter(s.f.Op(spirv.OpIMul, m.Type(rounds), rounds, m.Const(m.Type(rounds), uint64(factor))))
	block := s.enclose(l.ID)
	ahead, params := s.newLoop(l.ID, append(append([]ir.ID(nil), m.Args(l.Body)...), rounds))
	body, t := m.Body(ahead), m.Type(rounds)
	args, left := params[:len(l.Params)], params[len(l.Params)]
	b := m.Before(ahead).In(body)
	b.ExitIf(b.Emit(spirv.OpIEqual, m.BoolType(), left, m.Const(t, 0)), true, ahead, args...)
	for range factor {
		args = s.copyTrip(args, block, body)
		if skipsLimit {
			s.skipLimit()
		}
		if copied != nil {
			copied()
		}
	}
	b.Exit(body, append(args, b.Emit(spirv.OpISub, t, left, m.Const(t, 1)))...)

	results := s.joinsLike(ahead, l.Params)
	for i, start := range starts {
		if m.IsConstant(start) { // which keeps the remaining trips countable
			results[i] = start
		}
	}
	m.SetArgs(l.Body, results...)
	keepHints(m, l.ID, unrollWishes)
}

// oneLatch makes a loop's only continue the terminator of its body. What comes before first stays as it is.
func (s *site) oneLatch(l *analysis.Loop, first ir.ID) (latch ir.ID) {
	m := s.m
	latch = m.Terminator(l.Body)
	if len(l.Continues) == 1 && l.Continues[0] == latch {
		return latch
	}
	b := m.Before(first)
	block := b.Block()
	m.Move(first, l.Body, m.Body(block))
	for _, exit := range l.Continues {
		m.SetTarget(exit, block)
	}
	results := s.joinsLike(block, l.Params)
	return b.In(l.Body).Exit(l.Body, results...)
}
