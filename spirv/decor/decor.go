// Package decor gathers a module's decorations by what they decorate.
package decor

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// A Set holds the decorations of one id or member. It records the core decorations and a few from extensions.
type Set struct {
	present, repeated uint64
	values            [len(withValue)]uint32
}

// The decorations whose operand is kept, and those from extensions that are recorded.
var (
	withValue = [...]uint32{
		spirv.DecorationOffset, spirv.DecorationArrayStride, spirv.DecorationMatrixStride, spirv.DecorationBinding,
		spirv.DecorationDescriptorSet, spirv.DecorationLocation, spirv.DecorationBuiltIn, spirv.DecorationComponent,
		spirv.DecorationIndex, spirv.DecorationSpecId, spirv.DecorationInputAttachmentIndex, spirv.DecorationStream,
	}
	fromExtensions = [...]uint32{
		spirv.DecorationArrayStrideIdEXT, spirv.DecorationOffsetIdEXT, spirv.DecorationPassthroughNV,
		spirv.DecorationPerPrimitiveEXT, spirv.DecorationPerViewNV, spirv.DecorationPerTaskNV, spirv.DecorationPerVertexKHR,
		spirv.DecorationNonUniform, spirv.DecorationRestrictPointer, spirv.DecorationAliasedPointer,
	}
)

// bit is a decoration's place in a Set, or zero if it is not recorded. Those from extensions count down from the top.
func bit(decoration uint32) uint64 {
	if decoration <= spirv.DecorationMaxByteOffsetId {
		return 1 << decoration
	}
	if i := slices.Index(fromExtensions[:], decoration); i >= 0 {
		return 1 << (63 - i)
	}
	return 0
}

// Has reports whether the decoration is present.
func (s *Set) Has(decoration uint32) bool { return s.present&bit(decoration) != 0 }

// Repeats reports whether the decoration is applied more than once.
func (s *Set) Repeats(decoration uint32) bool { return s.repeated&bit(decoration) != 0 }

// Value is the operand of a decoration that places something, such as Offset or Binding. It is zero if absent.
func (s *Set) Value(decoration uint32) uint32 {
	return s.values[slices.Index(withValue[:], decoration)]
}

func (s *Set) add(words []uint32) {
	b := bit(words[0])
	s.repeated |= s.present & b
	s.present |= b
	if i := slices.Index(withValue[:], words[0]); i >= 0 {
		s.values[i] = words[1]
	}
}

func (s *Set) merge(group *Set) {
	s.present |= group.present
	for i, decoration := range withValue {
		if group.Has(decoration) {
			s.values[i] = group.values[i]
		}
	}
}

// A Table finds the decorations of a module's ids. Building it again reuses its storage.
type Table struct {
	m     *spirv.Module
	slots []uint32 // by instruction, an index in sets; for a struct, the start of its run in members
	// A decorated struct has one index in sets for itself, then one for each member.
	members []uint32
	sets    []Set // the first stays empty, and the second absorbs decorations whose target does not exist
}

// Build indexes m. It passes over decorations of ids and members that do not exist.
func (t *Table) Build(m *spirv.Module) {
	t.m = m
	t.slots = slices.Grow(t.slots[:0], len(m.Insts))[:len(m.Insts)]
	clear(t.slots)
	t.members = append(t.members[:0], 0)
	t.sets = append(t.sets[:0], Set{}, Set{})
	for i := range m.Insts {
		switch in := &m.Insts[i]; in.Op {
		case spirv.OpDecorate, spirv.OpDecorateId:
			words := m.Operands(in)
			t.edit(words[0], Whole).add(words[1:])
		case spirv.OpMemberDecorate, spirv.OpMemberDecorateIdEXT:
			words := m.Operands(in)
			t.edit(words[0], int64(words[1])).add(words[2:])
		case spirv.OpGroupDecorate:
			words := m.Operands(in)
			for _, target := range words[1:] {
				t.edit(target, Whole).merge(t.Of(words[0]))
			}
		case spirv.OpGroupMemberDecorate:
			words := m.Operands(in)
			for j := 1; j < len(words); j += 2 {
				t.edit(words[j], int64(words[j+1])).merge(t.Of(words[0]))
			}
		case spirv.OpFunction:
			return
		}
	}
}

// Whole, in place of a member's number, stands for the id itself.
const Whole = -1

// slot is where the index of a Set is kept, or nil if there is no such place.
func (t *Table) slot(id spirv.ID, member int64, create bool) *uint32 {
	i := t.m.DefIndex(id)
	if i < 0 {
		return nil
	}
	in, slot := &t.m.Insts[i], &t.slots[i]
	if in.Op != spirv.OpTypeStruct {
		if member != Whole {
			return nil
		}
		return slot
	}
	count := int(in.Len) - 2
	if *slot == 0 && create {
		*slot = uint32(len(t.members))
		t.members = slices.Grow(t.members, 1+count)[:len(t.members)+1+count]
		clear(t.members[*slot:])
	}
	if *slot == 0 || member >= int64(count) {
		return nil
	}
	return &t.members[int64(*slot)+1+member]
}

func (t *Table) edit(id spirv.ID, member int64) *Set {
	slot := t.slot(id, member, true)
	if slot == nil {
		return &t.sets[1]
	}
	if *slot == 0 {
		*slot = uint32(len(t.sets))
		t.sets = append(t.sets, Set{})
	}
	return &t.sets[*slot]
}

func (t *Table) find(id spirv.ID, member int64) *Set {
	if slot := t.slot(id, member, false); slot != nil {
		return &t.sets[*slot]
	}
	return &t.sets[0]
}

// Of gives the decorations of an id. It is never nil.
func (t *Table) Of(id spirv.ID) *Set { return t.find(id, Whole) }

// Member gives the decorations of a struct's member. It is never nil.
func (t *Table) Member(structID spirv.ID, member int) *Set { return t.find(structID, int64(member)) }
