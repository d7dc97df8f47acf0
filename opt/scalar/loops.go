package scalar

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A forcedTest is a source If whose outcome the trip count has settled for the trip being unrolled.
type forcedTest struct {
	test  ir.ID
	value bool
}

func (s *Simplifier) loop(v ir.ID) bool {
	m, source := s.m, s.m.Body(v)
	if facts := &s.loops[s.index[v]]; s.Unroller != nil && m.NumArgs(source) > 0 && !facts.inlines {
		if plan, ok := s.Unroller.Plan(v, facts.height, s.copies, s.resolve); ok {
			return s.unroll(v, plan)
		}
	}
	outer, loc := s.f.At, s.f.Loc
	loop := s.f.Loop()
	body := m.Body(loop)
	breaks, continues := s.pushFrame(v, loop), s.pushFrame(source, body)
	continues.isLoop = true
	s.open(body)

	first := len(s.stack)
	param := m.Next(source)
	for _, arg := range m.Args(source) {
		s.stack = append(s.stack, s.value(arg))
		s.bind(param, s.f.Insert(m.Copy(param)))
		param = m.Next(param)
	}
	s.carryVariables(v, continues)
	m.SetOperands(body, s.stack[first:], m.Lits(source))
	s.stack = s.stack[:first]

	s.code(source)
	s.leave(body, outer, loc)
	if len(continues.exits) == 0 {
		s.runOnce(loop)
	}
	s.popFrame(continues)
	s.retire(continues)
	s.popFrame(breaks)
	return s.join(breaks, v)
}

// carryVariables gives a parameter to each slot that a source loop may write, and pushes its initial value.
func (s *Simplifier) carryVariables(source ir.ID, fr *frame) {
	m, facts := s.m, s.loops[s.index[source]]
	s.observe(facts.effects & ir.WritesAny)
	for _, root := range s.writes[facts.start:facts.end] {
		if !isPlace(s.value(root)) || m.Contains(source, root) {
			continue
		}
		p := s.place(s.value(root))
		for p.kind == partOfValue {
			p = s.place(p.parent)
		}
		count := uint32(1)
		switch p.kind {
		case manyValues:
			count = uint32(leaves(m, p.typ))
		case manyVariables:
			continue
		}
		for index := p.slot; index < p.slot+count; index++ {
			if slot := &s.slots[index]; slot.scope != s.scope {
				s.stack, fr.carried = append(s.stack, s.read(index)), append(fr.carried, index)
				param := s.f.Emit(ir.OpParam, slot.typ)
				m.At(param).Flags = m.At(slot.variable).Flags & ir.Relaxed
				if s.set(index, param); s.tracksDebug && m.Pointee(slot.variable) == slot.typ {
					m.InheritDebug(param, slot.variable)
				}
			}
		}
	}
}

// runOnce turns a loop that never continues into a Block.
func (s *Simplifier) runOnce(loop ir.ID) {
	m, body := s.m, s.m.Body(loop)
	s.c.Remark("loop-simplify", loop, true, "removed the back edge, which is never taken")
	param := m.Next(body)
	for _, initial := range m.Args(body) {
		m.Become(param, initial)
		param = m.Next(param)
	}
	m.SetOperands(body, nil, nil)
	m.At(loop).Op, s.progress = ir.OpBlock, true
}

// unroll evaluates a loop's body once for each trip, up to the one on which the limiting test must leave.
func (s *Simplifier) unroll(v ir.ID, plan analysis.Trips) bool {
	body, outer := s.m.Body(v), s.forced
	s.progress = true
	whole := s.openBlock(v)
	s.bindParams(body)
	for trip, again := uint64(0), true; again; trip++ {
		s.c.Check()
		s.forced = forcedTest{}
		if trip < plan.Min || trip == plan.Max {
			s.forced = forcedTest{plan.Limit.If, plan.Limit.LeaveWhen == (trip == plan.Max)}
		}
		fr := s.openBlock(body)
		s.code(body)
		again = s.closeBlock(fr, body)
	}
	s.forced = outer
	return s.closeBlock(whole, v)
}

// isLoopBody reports whether new code is being appended directly to the body of a loop.
func (s *Simplifier) isLoopBody() bool { return s.m.Op(s.m.Parent(s.f.At)) == ir.OpLoop }
