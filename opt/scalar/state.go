package scalar

import "github.com/shaderopt/shaderopt/spirv/ir"

// state is what the variables and the memories hold at the sweep's place, with a trail to undo changes.
//
// The first slots are the memories'. Each holds the latest store to it, whose Mark is what the slot held
// before, or else a token that stands for changes that are not known.
type state struct {
	slots  []slot
	trail  []change
	scope  uint32 // a slot goes on the trail once in each scope
	scopes uint32
	tokens uint32
}

type slot struct {
	value    ir.ID // None if it is undefined
	scope    uint32
	typ      ir.ID
	variable ir.ID
	column   uint32 // scratch for a join
}

type change struct {
	slot  uint32
	value ir.ID
	scope uint32
}

const (
	memorySlots = uint32(ir.Memories)
	firstToken  = 1 << 31
)

func (s *state) resetState() {
	*s = state{slots: s.slots[:0], trail: s.trail[:0]}
	for range memorySlots {
		s.slots = append(s.slots, slot{value: s.token()})
	}
}

func (s *state) token() ir.ID {
	s.tokens++
	return ir.ID(firstToken + s.tokens)
}

func (s *state) set(index uint32, value ir.ID) {
	slot := &s.slots[index]
	if slot.scope != s.scope {
		s.trail = append(s.trail, change{index, slot.value, slot.scope})
		slot.scope = s.scope
	}
	slot.value = value
}

// A checkpoint is a state to come back to.
type checkpoint struct {
	trail, slots int
	scope        uint32
}

func (s *state) checkpoint() checkpoint {
	c := checkpoint{len(s.trail), len(s.slots), s.scope}
	s.newScope()
	return c
}

func (s *state) newScope() {
	s.scopes++
	s.scope = s.scopes
}

func (s *state) restore(c checkpoint) {
	for i := len(s.trail) - 1; i >= c.trail; i-- {
		undo := s.trail[i]
		s.slots[undo.slot].value, s.slots[undo.slot].scope = undo.value, undo.scope
	}
	s.trail, s.slots, s.scope = s.trail[:c.trail], s.slots[:c.slots], c.scope
}
