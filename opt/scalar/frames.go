package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A frame collects the exits to one source label while it is being evaluated.
type frame struct {
	label ir.ID // of the new code; None for a Block that may turn out not to be needed
	start checkpoint

	exits   []ir.ID
	args    []ir.ID  // those of all exits, end to end
	changes []change // what each exit sees that is not as at the start; scope is the exit's index

	isLoop  bool
	carried []uint32 // of a loop's body: the slots that have parameters
}

type frames struct {
	active, idle []*frame
	joiner
}

func (s *Simplifier) pushFrame(source, label ir.ID) *frame {
	var fr *frame
	if last := len(s.idle) - 1; last >= 0 {
		fr, s.idle = s.idle[last], s.idle[:last]
	} else {
		fr = new(frame)
	}
	fr.label, fr.start, fr.isLoop = label, s.checkpoint(), false
	fr.exits, fr.args, fr.changes, fr.carried = fr.exits[:0], fr.args[:0], fr.changes[:0], fr.carried[:0]
	s.bind(source, ir.ID(len(s.active)))
	s.active = append(s.active, fr)
	return fr
}

// popFrame goes back to the state at the frame's start. The frame is still to be joined or retired.
func (s *Simplifier) popFrame(fr *frame) {
	s.restore(fr.start)
	s.active = s.active[:len(s.active)-1]
}

func (s *Simplifier) retire(fr *frame) { s.idle = append(s.idle, fr) }

func (s *Simplifier) exit(v ir.ID) {
	m := s.m
	if m.Target(v) == s.function {
		s.returnFrom(s.copy(v))
		return
	}
	fr := s.active[m.At(m.Target(v)).Mark]
	first := len(fr.args)
	for _, arg := range m.Args(v) {
		fr.args = append(fr.args, s.value(arg))
	}
	if fr.isLoop {
		for _, index := range fr.carried {
			fr.args = append(fr.args, s.read(index))
		}
		fr.exits, fr.args = append(fr.exits, s.f.Exit(fr.label, fr.args...)), fr.args[:first]
		return
	}
	for _, changed := range s.trail[fr.start.trail:] {
		if int(changed.slot) < fr.start.slots {
			fr.changes = append(fr.changes, change{changed.slot, s.slots[changed.slot].value, uint32(len(fr.exits))})
		}
	}
	fr.exits = append(fr.exits, s.f.Exit(fr.label))
}

// returnFrom adds a return, and turns a choice between two into a select.
func (s *Simplifier) returnFrom(exit ir.ID) {
	m := s.m
	for s.ConvertIfs && m.NumArgs(exit) == 1 && s.f.CanSelect(m.Type(s.function)) && len(s.active) == 0 {
		guard := m.Prev(s.f.At)
		other, when, ok := m.ExitIf(guard)
		if !ok || m.Target(other) != s.function || m.Has(guard, ir.DontFlatten) {
			break
		}
		m.Remove(guard)
		x, y := m.Arg(other, 0), m.Arg(exit, 0)
		if !when {
			x, y = y, x
		}
		m.SetArgs(exit, s.f.Select(m.Arg(guard, 0), x, y))
	}
	s.f.Insert(exit)
}

// block evaluates a source region in line, as the only one of a label.
func (s *Simplifier) block(label, region ir.ID) bool {
	m := s.m
	if exit := m.Next(region); m.IsExitTo(exit, label) {
		result := m.Next(label)
		for _, arg := range m.Args(exit) {
			s.define(result, s.value(arg))
			result = m.Next(result)
		}
		return true
	}
	fr := s.openBlock(label)
	s.code(region)
	return s.closeBlock(fr, label)
}

func (s *Simplifier) openBlock(source ir.ID) *frame { return s.pushFrame(source, ir.None) }

// closeBlock ends what openBlock began, with a Block only if there is an exit from within a construct.
// It binds the joins of source, or its value if it is a call, and reports whether any exit came.
func (s *Simplifier) closeBlock(fr *frame, source ir.ID) bool {
	m, region := s.m, s.f.At
	s.popFrame(fr)
	if len(fr.exits) == 1 && fr.exits[0] == m.Terminator(region) {
		m.Remove(fr.exits[0])
	} else if len(fr.exits) > 0 {
		first := fr.exits[0]
		for m.Parent(first) != region {
			first = m.Parent(first)
		}
		fr.label = s.f.Block()
		m.Move(first, fr.label, m.Body(fr.label))
		for _, exit := range fr.exits {
			m.SetTarget(exit, fr.label)
		}
		if s.isLoopBody() {
			m.At(fr.label).Flags = m.At(source).Flags & ir.Continuing
		}
		s.branched()
	}
	return s.join(fr, source)
}

// A joiner merges the exits of a frame. It lays out their values in a table, with a row for each
// argument and for each slot that some exit has changed.
type joiner struct {
	table   []ir.ID
	changed []uint32 // the slots
	merged  []ir.ID  // for each row, what it is after the join
	phis    []int    // the rows that need a result of their own
}

func (j *joiner) row(fr *frame, i int) []ir.ID { return j.table[i*len(fr.exits):][:len(fr.exits)] }

// layOut fills the table, and returns the number of arguments.
func (s *Simplifier) layOut(fr *frame) (arguments int) {
	exits := len(fr.exits)
	arguments, s.table, s.changed = len(fr.args)/exits, s.table[:0], s.changed[:0]
	for i := range arguments {
		for e := range exits {
			s.table = append(s.table, fr.args[e*arguments+i])
		}
	}
	for _, c := range fr.changes {
		slot := &s.slots[c.slot]
		if int(slot.column) >= len(s.changed) || s.changed[slot.column] != c.slot {
			slot.column, s.changed = uint32(len(s.changed)), append(s.changed, c.slot)
			for range exits {
				s.table = append(s.table, slot.value)
			}
		}
		s.row(fr, arguments+int(slot.column))[c.scope] = c.value
	}
	return arguments
}

// common is the one value of a row, if it needs no phi. An undefined value could agree with any, but
// shaders that read a variable before writing it should get from a driver what they got before.
func (s *Simplifier) common(row []ir.ID) (value ir.ID, ok bool) {
	value = slices.Max(row)
	opaque := s.m.Has(s.m.Type(value), ir.Opaque) // which no phi may carry
	differs := func(v ir.ID) bool { return v != value && (v != ir.None || !opaque) }
	return value, !slices.ContainsFunc(row, differs) && s.f.InScope(value)
}

// join retires a popped frame, and makes the state that of its label. It reports whether any exit came.
func (s *Simplifier) join(fr *frame, source ir.ID) bool {
	defer s.retire(fr)
	if len(fr.exits) == 0 {
		return false
	}
	m := s.m
	arguments := s.layOut(fr)
	selects := m.Op(fr.label) == ir.OpIf && s.convertIf(fr, arguments)
	s.merged, s.phis = s.merged[:0], s.phis[:0]
	first := source
	if m.Op(source) != spirv.OpFunctionCall {
		first = m.Next(source)
	}
	for i, like := 0, first; i < arguments; i, like = i+1, m.Next(like) {
		s.merge(fr, i, like, selects)
	}
	for i, index := range s.changed {
		if row := s.row(fr, arguments+i); index >= memorySlots {
			s.merge(fr, arguments+i, s.slots[index].variable, selects)
		} else if slices.Min(row) == slices.Max(row) {
			s.merged = append(s.merged, row[0])
		} else {
			s.merged = append(s.merged, s.token())
		}
	}
	s.passPhis(fr)
	if m.Op(fr.label) == ir.OpBlock && (!m.Has(fr.label, ir.Continuing) || len(fr.exits) == 1) && m.Dissolve(fr.label, fr.exits) {
		s.progress = true
	}

	for i, like := 0, first; i < arguments; i, like = i+1, m.Next(like) {
		s.define(like, s.merged[i])
	}
	for i, index := range s.changed {
		s.set(index, s.merged[arguments+i])
	}
	return true
}

// merge appends a row's value after the join. A new one gets the precision and debug information of like.
func (s *Simplifier) merge(fr *frame, i int, like ir.ID, selects bool) {
	m, row := s.m, s.row(fr, i)
	value, ok := s.common(row)
	if !ok {
		t := m.Type(value)
		for e := range row {
			if row[e] == ir.None {
				row[e] = m.Undef(t)
			}
		}
		if s.f.Flags = m.At(like).Flags & (ir.Relaxed | ir.NonUniform); selects {
			value = s.selectRow(fr, row)
		} else {
			value = s.phi(fr, i, t)
		}
		if s.tracksDebug && (m.Op(like) != spirv.OpVariable || m.Pointee(like) == t) {
			m.InheritDebug(value, like)
		}
	}
	s.merged = append(s.merged, value)
}

func (s *Simplifier) phi(fr *frame, i int, t ir.ID) ir.ID {
	const mostCompared = 32
	for _, other := range s.phis[max(0, len(s.phis)-mostCompared):] {
		if s.m.At(s.merged[other]).Flags == s.f.Flags && slices.Equal(s.row(fr, other), s.row(fr, i)) {
			return s.merged[other]
		}
	}
	s.phis = append(s.phis, i)
	join := s.f.Insert(s.m.NewJoin(fr.label, t))
	s.m.At(join).Flags = s.f.Flags
	return join
}

func (s *Simplifier) passPhis(fr *frame) {
	if len(s.phis) == 0 {
		return
	}
	for e, exit := range fr.exits {
		first := len(s.stack)
		for _, i := range s.phis {
			s.stack = append(s.stack, s.row(fr, i)[e])
		}
		s.m.SetArgs(exit, s.stack[first:]...)
		s.stack = s.stack[:first]
	}
}
