package ir

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// internTable is an open-addressed set of module-level Insts.
type internTable struct {
	slots []internSlot
	count int
}

type internSlot struct {
	hash uint32
	id   ID
}

func (t *internTable) reset() {
	t.slots, t.count = slices.Grow(t.slots[:0], 256)[:256], 0
	clear(t.slots)
}

func (t *internTable) grow() {
	// The old slots are parked behind the new ones, so that a warm table allocates nothing.
	n := len(t.slots)
	all := slices.Grow(t.slots, 4*n)[:5*n]
	copy(all[4*n:], all[:n])
	t.slots = all[:4*n]
	clear(t.slots)
	mask := uint32(len(t.slots) - 1)
	for _, s := range all[4*n:] {
		if s.id != None {
			i := s.hash & mask
			for t.slots[i].id != None {
				i = (i + 1) & mask
			}
			t.slots[i] = s
		}
	}
}

// Hash mixes v's opcode, type and operands.
func (m *Module) Hash(v ID) uint32 {
	in := &m.insts[v]
	h := uint64(in.Op)<<32 | uint64(in.Type)
	for i := range uint32(in.numArgs) + uint32(in.numLits) {
		h = (h ^ h>>29 ^ uint64(m.pool[in.operands+i])) * 0x9e3779b97f4a7c15
	}
	return uint32((h ^ h>>32) * 0x9e3779b97f4a7c15 >> 32)
}

// Same reports whether two Insts have the same opcode, type, operands and ValueFlags.
func (m *Module) Same(a, b ID) bool {
	x, y := &m.insts[a], &m.insts[b]
	if x.Op != y.Op || x.Type != y.Type || x.numArgs != y.numArgs || x.numLits != y.numLits || (x.Flags^y.Flags)&ValueFlags != 0 {
		return false
	}
	for i := range uint32(x.numArgs) + uint32(x.numLits) {
		if m.pool[x.operands+i] != m.pool[y.operands+i] {
			return false
		}
	}
	return true
}

// Intern returns the one module-level Inst that has this opcode, type and operands, and no decoration.
func (m *Module) Intern(op spirv.Op, typ ID, args []ID, lits []uint32) ID {
	return m.Unique(m.New(op, typ, args, lits))
}

// Unique returns the interned Inst that equals v and has its decorations, which is v if there was none.
// Structures must also agree in their names. Do not use or change v afterwards.
func (m *Module) Unique(v ID) ID {
	t := &m.interned
	hash := m.Hash(v)
	withNames := m.Op(v) == spirv.OpTypeStruct
	if m.insts[v].Notes != None {
		hash ^= m.hashNotes(v, withNames)
	}
	mask := uint32(len(t.slots) - 1)
	i := hash & mask
	for ; t.slots[i].id != None; i = (i + 1) & mask {
		if s := t.slots[i]; s.hash == hash && m.Same(s.id, v) && m.sameNotes(s.id, v, withNames) {
			m.Discard(v)
			return s.id
		}
	}
	t.slots[i] = internSlot{hash, v}
	t.count++
	if 2*t.count > len(t.slots) {
		t.grow()
	}
	m.Classify(v)
	return v
}

func (m *Module) significantNote(note ID, withNames bool) ID {
	for note != None && !withNames && m.IsDebugNote(note) {
		note = m.Next(note)
	}
	return note
}

func (m *Module) hashNotes(v ID, withNames bool) (hash uint32) {
	for n := m.significantNote(m.insts[v].Notes, withNames); n != None; n = m.significantNote(m.Next(n), withNames) {
		hash = hash*31 + m.Hash(n)
	}
	return hash
}

func (m *Module) sameNotes(a, b ID, withNames bool) bool {
	for a, b = m.insts[a].Notes, m.insts[b].Notes; a != b; a, b = m.Next(a), m.Next(b) {
		a = m.significantNote(a, withNames)
		b = m.significantNote(b, withNames)
		if a == None || b == None {
			return a == b
		}
		if !m.Same(a, b) {
			return false
		}
	}
	return true
}
