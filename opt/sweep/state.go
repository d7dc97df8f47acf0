package sweep

import "github.com/shaderopt/shaderopt/spirv/ir"

// state is what the promoted variables and the memories hold at the sweep's place. It keeps a trail of its changes, so that
// each arm of a branch can start from what the state was before the branch.
//
// The first slots belong to the memories. Each holds the latest store to its memory, or else a token that stands for
// changes that are not known. The other slots hold the values of variables.
type state struct {
	slots []slot
	trail []change

	// A slot goes on the trail only the first time that it changes in a scope.
	scope, lastScope uint32
	lastToken        ir.ID

	// firstUnseen is, for each memory, the ID from which on stores have been neither read nor branched past.
	// Such a store is needless if a later one overwrites it.
	firstUnseen [ir.Memories]ir.ID
}

type slot struct {
	value    ir.ID  // None if it is undefined
	scope    uint32 // in which it last changed
	typ      ir.ID
	variable ir.ID // that it is all or a part of
}

// A change is what a slot held before.
type change struct {
	slot  uint32
	value ir.ID
	scope uint32
}

const (
	memorySlots = uint32(ir.Memories)
	// firstToken is above the ID of any store.
	firstToken ir.ID = 1 << 31
)

func isToken(version ir.ID) bool { return version >= firstToken }

func (s *state) reset() {
	*s = state{slots: s.slots[:0], trail: s.trail[:0], lastToken: firstToken}
	for range memorySlots {
		s.slots = append(s.slots, slot{value: s.newToken()})
	}
}

// newToken is a version of memory that equals no other.
func (s *state) newToken() ir.ID {
	s.lastToken++
	return s.lastToken
}

func (s *state) addSlot(t, variable, value ir.ID) {
	s.slots = append(s.slots, slot{value: value, scope: s.scope, typ: t, variable: variable})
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
	s.lastScope++
	s.scope = s.lastScope
}

func (s *state) restore(c checkpoint) {
	for i := len(s.trail) - 1; i >= c.trail; i-- {
		undo := s.trail[i]
		s.slots[undo.slot].value, s.slots[undo.slot].scope = undo.value, undo.scope
	}
	s.trail, s.slots, s.scope = s.trail[:c.trail], s.slots[:c.slots], c.scope
}
