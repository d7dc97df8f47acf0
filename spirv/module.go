package spirv

import (
	"cmp"
	"slices"
	"strconv"
)

const (
	// Magic is a module's first word.
	Magic = 0x07230203
	// HeaderWords is the number of words before the first instruction.
	HeaderWords = 5
	// BoundWord is the place of the id bound in the header.
	BoundWord = 3
	// MaxBound is the default limit on a module's id bound, which every implementation must support.
	MaxBound = 0x3fffff
	// MaxBytes is the size of the largest module that is decoded.
	MaxBytes = 64 << 20
	// MaxInstWords is the length of the longest instruction that can be encoded.
	MaxInstWords = 0xffff
)

// Version is the header's word for SPIR-V 1.minor.
func Version(minor uint32) uint32 { return 1<<16 | minor<<8 }

// A Module is a decoded binary. Every instruction in it matches the grammar, every id is within the
// bound, and no id is defined twice. Decoding into a Module again reuses its storage.
type Module struct {
	// BoundLimit, if not zero, replaces MaxBound.
	BoundLimit uint32

	Version, Generator, Bound uint32
	BigEndian                 bool // how the binary was stored

	Words []uint32 // the whole module, with its header
	Kinds []Kind   // for each word, the kind of operand that it is part of
	Insts []Inst

	defs    []uint32 // by id: one more than the index of its instruction
	imports []importedSet
	glsl    ID // of the latest import of GLSL.std.450, which nearly every extended instruction names
	pattern Pattern
}

type importedSet struct {
	offset uint32 // of the OpExtInstImport
	set    Set
}

// An Inst locates one instruction in a Module.
type Inst struct {
	Op           Op
	Len          uint16 // in words
	Offset       uint32 // of its first word
	Type, Result ID     // zero where it has none
	operands     uint32 // the offset of the first word after those
}

func (in *Inst) operandRange() (start, end uint32) { return in.operands, in.Offset + uint32(in.Len) }

// Operands returns the words after the instruction's result type and result.
func (m *Module) Operands(in *Inst) []uint32 {
	start, end := in.operandRange()
	return m.Words[start:end]
}

// OperandKinds returns the kind of each word of Operands.
func (m *Module) OperandKinds(in *Inst) []Kind {
	start, end := in.operandRange()
	return m.Kinds[start:end]
}

// DefIndex is the index in Insts of the instruction that defines id, or -1.
func (m *Module) DefIndex(id ID) int {
	if id >= uint32(len(m.defs)) {
		return -1
	}
	return int(m.defs[id]) - 1
}

// Def is the instruction that defines id, or nil.
func (m *Module) Def(id ID) *Inst {
	if i := m.DefIndex(id); i >= 0 {
		return &m.Insts[i]
	}
	return nil
}

func (m *Module) isImport(id ID) bool {
	def := m.Def(id)
	return def != nil && def.Op == OpExtInstImport
}

// SetOf is the set that an OpExtInstImport's result names.
func (m *Module) SetOf(id ID) Set {
	if id == m.glsl && id != 0 {
		return SetGLSL
	}
	if m.isImport(id) {
		offset := m.Def(id).Offset
		i, found := slices.BinarySearchFunc(m.imports, offset, func(s importedSet, offset uint32) int { return cmp.Compare(s.offset, offset) })
		if found {
			return m.imports[i].set
		}
	}
	return SetUnknown
}

// An Error is a fault in a binary module.
type Error struct {
	Offset  int // in words from the start of the module
	Message string
}

func (e *Error) Error() string { return "word " + strconv.Itoa(e.Offset) + ": " + e.Message }
