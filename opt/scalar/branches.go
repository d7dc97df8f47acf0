package scalar

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A fact is the value that a condition has inside a region, or behind a guard. In that case its holder
// is the exit by which control passes the guard, which goes when the guard stops being one.
// The condition's Mark is the fact's index.
type fact struct {
	condition, holder ir.ID
	value             bool
}

func (s *Simplifier) assume(condition ir.ID, value bool, holder ir.ID, depth int) {
	m := s.m
	if _, known := s.known(condition); known {
		return
	}
	m.At(condition).Mark = uint32(len(s.facts))
	s.facts = append(s.facts, fact{condition, holder, value})
	switch op := m.Op(condition); {
	case depth == 0:
	case op == spirv.OpLogicalNot:
		s.assume(m.Arg(condition, 0), !value, holder, depth-1)
	case op == spirv.OpLogicalAnd && value, op == spirv.OpLogicalOr && !value:
		s.assume(m.Arg(condition, 0), value, holder, depth-1)
		s.assume(m.Arg(condition, 1), value, holder, depth-1)
	}
}

func (s *Simplifier) known(condition ir.ID) (value, ok bool) {
	m := s.m
	if bits, ok := m.Bits(condition); ok {
		return bits != 0, true
	}
	i := int(m.At(condition).Mark)
	if i >= len(s.facts) || s.facts[i].condition != condition {
		return false, false
	}
	holder := s.facts[i].holder
	if m.Op(holder) != ir.OpRegion {
		holder = m.Parent(m.Parent(m.Parent(holder)))
	}
	return s.facts[i].value, m.Has(holder, ir.Open)
}

// applyFacts replaces the conditions among v's operands whose values are known.
func (s *Simplifier) applyFacts(v ir.ID) {
	m := s.m
	if op := m.Op(v); op < spirv.OpLogicalEqual || op > spirv.OpSelect {
		return
	}
	for i, arg := range m.Args(v) {
		if m.Op(m.Type(arg)) != spirv.OpTypeBool {
			continue
		}
		if value, ok := s.known(arg); ok {
			constant := m.Bool(value)
			m.Args(v)[i] = constant
		}
	}
}

func (s *Simplifier) ifElse(v ir.ID) bool {
	const factDepth = 3
	m := s.m
	condition, arms := s.value(m.Arg(v, 0)), [2]ir.ID(m.Regions(v))
	if s.forced.test == v {
		condition = m.Bool(s.forced.value)
	}
	for m.Op(condition) == spirv.OpLogicalNot {
		condition, arms = m.Arg(condition, 0), [2]ir.ID{arms[1], arms[0]}
	}
	if value, ok := s.known(condition); ok {
		s.progress = true
		if value {
			return s.block(v, arms[0])
		}
		return s.block(v, arms[1])
	}

	// An arm that leaves goes first, so that the other can be evaluated behind the If, in the outer region.
	first := 0
	if m.IsExitTo(m.Terminator(arms[0]), v) && !m.IsExitTo(m.Terminator(arms[1]), v) {
		first = 1
	}
	outer, loc := s.f.At, s.f.Loc
	construct := s.f.Insert(m.NewConstruct(ir.OpIf, condition, 2))
	m.At(construct).Flags = m.At(v).Flags & (ir.Flatten | ir.DontFlatten)
	fr := s.pushFrame(v, construct)
	for _, i := range [2]int{first, 1 - first} {
		region := m.Region(construct, i)
		if i != first && len(fr.exits) == 0 {
			passing := s.f.In(region).Exit(construct)
			s.popFrame(fr)
			s.retire(fr)
			s.assume(condition, i == 0, passing, factDepth)
			return s.block(v, arms[i])
		}
		s.open(region)
		s.assume(condition, i == 0, region, factDepth)
		s.code(arms[i])
		s.leave(region, outer, loc)
		s.restore(fr.start)
		s.newScope()
	}
	s.popFrame(fr)
	s.progress = s.progress || len(fr.exits) == 1
	return s.join(fr, v)
}

func (s *Simplifier) leave(region, outer ir.ID, loc ir.Loc) {
	s.m.At(region).Flags &^= ir.Open
	s.f.At, s.f.Loc = outer, loc
	s.branched()
}

// convertIf moves both arms of a cheap If in front of it and removes it, so that selects can join its values.
func (s *Simplifier) convertIf(fr *frame, arguments int) bool {
	m, construct := s.m, fr.label
	if !s.ConvertIfs || len(fr.exits) != 2 {
		return false
	}
	if ends := armEnds(m, construct); !m.IsExitTo(ends[0], construct) || !m.IsExitTo(ends[1], construct) || !s.cheapArms(construct, ends) {
		return false
	}
	for i := range arguments + len(s.changed) {
		if i >= arguments && s.changed[i-arguments] < memorySlots {
			continue
		}
		if value, ok := s.common(s.row(fr, i)); !ok && !s.f.CanSelect(m.Type(value)) {
			return false
		}
	}
	for _, arm := range m.Regions(construct) {
		m.Move(m.Next(arm), m.Terminator(arm), construct)
	}
	m.Remove(construct)
	return true
}

func armEnds(m *ir.Module, construct ir.ID) pair {
	return pair{m.Terminator(m.Region(construct, 0)), m.Terminator(m.Region(construct, 1))}
}

// cheapArms reports whether an If may as well run both arms, each up to an instruction.
func (s *Simplifier) cheapArms(construct ir.ID, ends pair) bool {
	m, budget := s.m, 4
	switch {
	case m.Has(construct, ir.DontFlatten):
		return false
	case m.Has(construct, ir.Flatten):
		budget = 32
	case s.c.Goal != pass.Speed:
		budget = 16
	}
	for i, arm := range m.Regions(construct) {
		for v := m.Next(arm); v != ends[i]; v = m.Next(v) {
			if budget -= analysis.Cost(m, v); budget < 0 || !analysis.CanSpeculate(m, v) {
				return false
			}
		}
	}
	return true
}

func (s *Simplifier) selectRow(fr *frame, row []ir.ID) ir.ID {
	x, y := row[0], row[1]
	if s.m.Parent(fr.exits[0]) != s.m.Body(fr.label) {
		x, y = y, x
	}
	return s.f.Select(s.m.Arg(fr.label, 0), x, y)
}

func (s *Simplifier) switchOn(v ir.ID) bool {
	m := s.m
	selector, regions := s.value(m.Arg(v, 0)), m.Regions(v)
	if bits, ok := m.Bits(selector); ok || len(regions) == 1 {
		return s.takeCase(v, analysis.CaseFor(m, v, bits))
	}
	outer, loc := s.f.At, s.f.Loc
	construct := s.f.Insert(m.NewConstruct(ir.OpSwitch, selector, len(regions)))
	m.At(construct).Flags = m.At(v).Flags & (ir.Flatten | ir.DontFlatten)
	fr := s.pushFrame(v, construct)
	entering := s.pushFrame(regions[0], m.Body(construct))
	s.popFrame(entering)
	for i, source := range regions {
		region := m.Region(construct, i)
		m.SetLits(region, m.Lits(source)...)
		m.At(region).Flags = m.At(source).Flags & ir.Default
		// The header's edge joins those that fall through.
		entering.exits = append(entering.exits, region)
		for _, arg := range m.Args(source) {
			entering.args = append(entering.args, s.value(arg))
		}
		following := min(i+1, len(regions)-1)
		next := s.pushFrame(regions[following], m.Region(construct, following))
		s.open(region)
		s.join(entering, source)
		s.code(source)
		s.leave(region, outer, loc)
		s.popFrame(next)
		entering = next
	}
	s.retire(entering)
	s.popFrame(fr)
	return s.join(fr, v)
}

// takeCase evaluates one case of a switch in line, and those that it falls through to.
func (s *Simplifier) takeCase(v, region ir.ID) bool {
	m := s.m
	s.progress = true
	fr := s.openBlock(v)
	s.bindParams(region)
	for {
		next := m.NextRegion(region)
		if next == ir.None {
			s.code(region)
			break
		}
		falling := s.openBlock(next)
		s.code(region)
		if region = next; !s.closeBlock(falling, next) {
			break
		}
	}
	return s.closeBlock(fr, v)
}

// bindParams gives a source region's parameters the values that it is entered with.
func (s *Simplifier) bindParams(region ir.ID) {
	param := s.m.Next(region)
	for _, arg := range s.m.Args(region) {
		s.define(param, s.value(arg))
		param = s.m.Next(param)
	}
}
