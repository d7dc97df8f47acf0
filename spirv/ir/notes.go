package ir

import "github.com/shaderopt/shaderopt/spirv"

// A note is an OpDecorate, OpMemberDecorate, OpName or the like without its target operand, or a debug
// variable (see debug.go). Notes are chained by Next. Copies of an Inst share its chain, so a chain is
// never edited: notes are only put in front of it.

// AddNote puts a new Inst in front of v's notes.
func (m *Module) AddNote(v, note ID) {
	m.At(note).Next, m.At(v).Notes = m.At(v).Notes, note
	if m.IsDebugNote(note) {
		return
	}
	flags := Decorated
	switch m.DecorationOf(note) {
	case spirv.DecorationVolatile, spirv.DecorationCoherent:
		flags |= Volatile
		m.Traits |= HasVolatile
	case spirv.DecorationRestrict:
		if m.Op(note) == spirv.OpDecorate {
			flags |= Restrict
		}
	case spirv.DecorationInvariant:
		m.Traits |= HasInvariant
	case spirv.DecorationBuiltIn:
		lits := m.Lits(note)
		if builtIn := lits[len(lits)-1]; builtIn == spirv.BuiltInHelperInvocation || builtIn == spirv.BuiltInRayTmaxKHR {
			flags |= Volatile
		}
	}
	m.At(v).Flags |= flags
}

// DecorationFlag is the flag that stands for a decoration in place of a note, or zero.
func DecorationFlag(decoration uint32) Flags {
	switch decoration {
	case spirv.DecorationRelaxedPrecision:
		return Relaxed
	case spirv.DecorationNoContraction:
		return NoContraction
	case spirv.DecorationNonUniform:
		return NonUniform
	}
	return 0
}

// Decorate adds a decoration. Do not decorate what has been interned.
func (m *Module) Decorate(v ID, decorationAndOperands ...uint32) {
	if flag := DecorationFlag(decorationAndOperands[0]); flag != 0 {
		m.At(v).Flags |= flag
		return
	}
	m.AddNote(v, m.New(spirv.OpDecorate, None, nil, decorationAndOperands))
}

// DecorateMember adds a decoration to a member of a structure.
func (m *Module) DecorateMember(structure ID, memberDecorationAndOperands ...uint32) {
	m.AddNote(structure, m.New(spirv.OpMemberDecorate, None, nil, memberDecorationAndOperands))
}

// SetName gives v a name.
func (m *Module) SetName(v ID, name string) {
	var words [16]uint32
	m.AddNote(v, m.New(spirv.OpName, None, nil, spirv.AppendString(words[:0], name)))
}

// SetMemberName gives a member of a structure a name.
func (m *Module) SetMemberName(structure ID, member uint32, name string) {
	words := [16]uint32{member}
	m.AddNote(structure, m.New(spirv.OpMemberName, None, nil, spirv.AppendString(words[:1], name)))
}

// IsDebugNote reports whether a note is a name or a debug variable.
func (m *Module) IsDebugNote(note ID) bool {
	op := m.Op(note)
	return op == spirv.OpName || op == spirv.OpMemberName || op == spirv.OpExtInst
}

// NoDecoration is DecorationOf a note that is none.
const NoDecoration = ^uint32(0)

// DecorationOf is the decoration that a note gives its target, or a member of it.
func (m *Module) DecorationOf(note ID) uint32 {
	switch m.Op(note) {
	case spirv.OpDecorate, spirv.OpDecorateId, spirv.OpDecorateString:
		return m.Lit(note, 0)
	case spirv.OpMemberDecorate, spirv.OpMemberDecorateString, spirv.OpMemberDecorateIdEXT:
		return m.Lit(note, 1)
	}
	return NoDecoration
}

// Note finds v's note with the given opcode whose Lits start with prefix, or None.
func (m *Module) Note(v ID, op spirv.Op, prefix ...uint32) ID {
notes:
	for note := m.At(v).Notes; note != None; note = m.Next(note) {
		if m.Op(note) != op {
			continue
		}
		for i, word := range prefix {
			if m.Lit(note, i) != word {
				continue notes
			}
		}
		return note
	}
	return None
}

// Decoration finds the note that gives v a decoration, or None.
func (m *Module) Decoration(v ID, decoration uint32) ID {
	return m.Note(v, spirv.OpDecorate, decoration)
}

// DecorationValue is the first operand of v's decoration.
func (m *Module) DecorationValue(v ID, decoration uint32) (value uint32, ok bool) {
	if note := m.Decoration(v, decoration); note != None {
		return m.Lit(note, 1), true
	}
	return 0, false
}

// Name is v's name, or empty.
func (m *Module) Name(v ID) string {
	if note := m.Note(v, spirv.OpName); note != None {
		return spirv.Text(m.Lits(note))
	}
	return ""
}

// KeepNotes gives v a new chain with only the notes that keep accepts.
func (m *Module) KeepNotes(v ID, keep func(note ID) bool) {
	var first, last ID
	flags := m.At(v).Flags &^ Decorated
	for note := m.At(v).Notes; note != None; note = m.Next(note) {
		if !keep(note) {
			continue
		}
		kept := m.Copy(note)
		if last == None {
			first = kept
		} else {
			m.At(last).Next = kept
		}
		last = kept
		if !m.IsDebugNote(kept) {
			flags |= Decorated
		}
	}
	m.At(v).Notes, m.At(v).Flags = first, flags
}
