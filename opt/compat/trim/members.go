package trim

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Members removes the members of structures that nothing reads or writes. The others keep their offsets.
// What another stage or the application may read stays whole: interfaces, storage buffers and payloads.
func Members(m *ir.Module) {
	if m.HasCapability(spirv.CapabilityLinkage) || m.HasCapability(spirv.CapabilityKernel) {
		return // other modules share the types, or they have no offsets
	}
	s := members{m: m, live: map[ir.ID][]bool{}, whole: map[ir.ID]bool{}}
	code := slices.Collect(rewrite.Code(m))
	for _, v := range slices.Concat(m.Globals, code) {
		s.mark(v)
	}
	all := ir.ID(m.Len())
	for t := range all {
		if m.Op(t) == spirv.OpTypePointer && m.Lit(t, 0) == spirv.StorageClassPhysicalStorageBuffer {
			s.markWhole(m.Arg(t, 0))
		}
	}
	for _, v := range code {
		s.renumber(v)
	}
	for v := range all {
		switch t := m.Type(v); m.Op(v) {
		case spirv.OpConstantComposite, spirv.OpSpecConstantComposite, spirv.OpCompositeConstruct:
			if m.Op(t) == spirv.OpTypeStruct && m.NumArgs(v) == m.NumArgs(t) {
				s.dropArgs(v, t)
			}
		}
	}
	for t := range all {
		if m.Op(t) == spirv.OpTypeStruct && !s.whole[t] {
			s.renumberNotes(t)
			s.dropArgs(t, t)
		}
	}
}

// members records which members of each structure are needed.
type members struct {
	m     *ir.Module
	live  map[ir.ID][]bool // by structure
	whole map[ir.ID]bool   // the types that lose nothing, at any depth
}

func (s *members) of(structure ir.ID) []bool {
	if s.live[structure] == nil {
		s.live[structure] = make([]bool, s.m.NumArgs(structure))
	}
	return s.live[structure]
}

func (s *members) markWhole(t ir.ID) {
	if t == ir.None || s.whole[t] {
		return
	}
	s.whole[t] = true
	for i, part := range s.m.Args(t) {
		s.markWhole(part)
		if s.m.Op(t) == spirv.OpTypeStruct {
			s.of(t)[i] = true
		}
	}
}

// path calls visit for each structure that v indexes, with the member and the place of its index among v's
// Args or Lits. It reports whether v is an instruction that has such a path.
func (s *members) path(v ir.ID, visit func(structure ir.ID, member uint32, at int)) bool {
	m := s.m
	var t ir.ID
	var indices []uint32
	first := 0
	switch op := m.Op(v); {
	case ir.IsAccessChain(op):
		t, first = m.Pointee(m.Arg(v, 0)), 1
		for _, index := range m.Args(v)[1:] {
			bits, _ := m.Bits(index)
			indices = append(indices, uint32(bits))
		}
	case op == spirv.OpArrayLength:
		t = m.Pointee(m.Arg(v, 0))
		indices = m.Lits(v)
	case op == spirv.OpCompositeExtract || op == spirv.OpCompositeInsert:
		t = m.Type(m.Arg(v, m.NumArgs(v)-1))
		indices = m.Lits(v)
	default:
		return false
	}
	for i, index := range indices {
		if m.Op(t) == spirv.OpTypeStruct {
			visit(t, index, first+i)
		}
		t = m.Part(t, index)
	}
	return true
}

// mark notes the members that an instruction needs. One that only moves a value needs none, and any unknown use needs all.
func (s *members) mark(v ir.ID) {
	m := s.m
	if s.path(v, func(structure ir.ID, member uint32, _ int) { s.of(structure)[member] = true }) {
		return
	}
	switch op := m.Op(v); op {
	case spirv.OpVariable:
		if !s.isUnseen(v) {
			s.markWhole(m.Pointee(v))
		}
		return
	case spirv.OpStore:
		if m.Pointee(m.Arg(v, 0)) == m.Type(m.Arg(v, 1)) {
			return
		}
	case spirv.OpLoad:
		if m.Pointee(m.Arg(v, 0)) != ir.None {
			return
		}
	case spirv.OpCompositeConstruct, spirv.OpSpecConstantComposite, spirv.OpCopyObject, spirv.OpFunctionCall, spirv.OpSelect:
		return
	default:
		if isControlFlow := op >= ir.OpRegion && op <= ir.OpResult; isControlFlow {
			return
		}
	}
	s.markWhole(m.Type(v))
	for _, arg := range m.Args(v) {
		if entry := m.Op(arg).Entry(); entry != nil && entry.Class == spirv.ClassTypeDeclaration {
			s.markWhole(arg)
		} else if m.Parent(v) != ir.None || m.Op(v) != spirv.OpExtInst { // debug information names variables
			s.markWhole(m.Type(arg))
		}
	}
}

// isUnseen reports whether nothing but this shader reads a variable.
func (s *members) isUnseen(variable ir.ID) bool {
	switch s.m.StorageClass(variable) {
	case spirv.StorageClassFunction, spirv.StorageClassPrivate, spirv.StorageClassPushConstant:
		return true
	case spirv.StorageClassUniform:
		block := rewrite.Element(s.m, s.m.Pointee(variable))
		hasOffsets := s.m.Note(block, spirv.OpMemberDecorate, 0, spirv.DecorationOffset) != ir.None
		return hasOffsets && s.m.Has(variable, ir.ReadOnly)
	case spirv.StorageClassWorkgroup:
		return s.m.Traits&ir.SharedAliases == 0
	}
	return false
}

// stays also holds for the first member of a structure that would otherwise be empty.
func (s *members) stays(structure ir.ID, member int) bool {
	live := s.of(structure)
	return live[member] || member == 0 && !slices.Contains(live, true)
}

func (s *members) newIndex(structure ir.ID, member uint32) (index uint32) {
	for _, live := range s.of(structure)[:member] {
		if live {
			index++
		}
	}
	return index
}

func (s *members) renumber(v ir.ID) {
	m := s.m
	s.path(v, func(structure ir.ID, member uint32, at int) {
		index := s.newIndex(structure, member)
		if !ir.IsAccessChain(m.Op(v)) {
			m.Lits(v)[at] = index
		} else if index != member {
			constant := m.Const(m.Type(m.Arg(v, at)), uint64(index))
			m.Args(v)[at] = constant
		}
	})
}

func (s *members) dropArgs(v, structure ir.ID) {
	var kept []ir.ID
	for i, arg := range s.m.Args(v) {
		if s.stays(structure, i) {
			kept = append(kept, arg)
		}
	}
	s.m.SetArgs(v, kept...)
}

func (s *members) renumberNotes(structure ir.ID) {
	m := s.m
	onMember := func(note ir.ID) bool {
		switch m.Op(note) {
		case spirv.OpMemberName, spirv.OpMemberDecorate, spirv.OpMemberDecorateString, spirv.OpMemberDecorateIdEXT:
			return true
		}
		return false
	}
	m.KeepNotes(structure, func(note ir.ID) bool { return !onMember(note) || s.stays(structure, int(m.Lit(note, 0))) })
	for note := m.At(structure).Notes; note != ir.None; note = m.Next(note) { // KeepNotes has made copies, which no other type shares
		if onMember(note) {
			m.Lits(note)[0] = s.newIndex(structure, m.Lit(note, 0))
		}
	}
}
