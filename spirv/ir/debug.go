package ir

import "github.com/shaderopt/shaderopt/spirv"

// Debug information is never among a region's instructions, so it cannot change what passes do.
// Lines and scopes are Locs. A debug variable is a note on the variable or value that holds it: an
// OpExtInst DebugDeclare or DebugValue without the operand that names that holder.

// A Loc names a Place. Zero is nowhere.
type Loc uint32

// inText marks a Loc that holds its own Place.Offset. Each instruction that is read from text has a position of its own,
// and this way they need no storage.
const inText Loc = 1 << 31

// TextLoc is the place at a byte offset of the source text.
func TextLoc(offset int) Loc { return inText | Loc(offset+1) }

// A Place says where an instruction came from.
type Place struct {
	File         ID // an OpString, or None if no OpLine is to be written
	Line, Column uint32
	Offset       uint32 // one more than the byte offset in the source text, or zero if the input was not text
	DebugLine    ID     // an interned DebugLine, or None
	DebugScope   ID     // an interned DebugScope, or None
	// A loop is known to users by the function that it was written in, and by a number that no other
	// loop has: in SPIR-V, the id of its header block.
	Function ID
	Header   uint32
}

// NewLoc names a place.
func (m *Module) NewLoc(p Place) Loc {
	if p == (Place{}) {
		return 0
	}
	if m.places[len(m.places)-1] != p {
		m.places = append(m.places, p)
	}
	return Loc(len(m.places) - 1)
}

// Place is what a Loc names.
func (m *Module) Place(loc Loc) Place {
	if loc&inText != 0 {
		return Place{Offset: uint32(loc &^ inText)}
	}
	return m.places[loc]
}

// IsDebugSet reports whether a set describes source code. These sets agree in the numbers of the instructions they share.
func IsDebugSet(set spirv.Set) bool {
	return set == spirv.SetShaderDebugInfo || set == spirv.SetOpenCLDebugInfo || set == spirv.SetDebugInfo
}

// IsDebugInfo reports whether v is an instruction of such a set.
func (m *Module) IsDebugInfo(v ID) bool {
	op := m.Op(v)
	return (op == spirv.OpExtInst || op == spirv.OpExtInstWithForwardRefsKHR) && IsDebugSet(m.SetOf(m.Arg(v, 0)))
}

// InlinedLoc is the place of a callee's instruction once the call at site has been inlined.
func (m *Module) InlinedLoc(loc, site Loc) Loc {
	place, call := m.Place(loc), m.Place(site)
	if place.DebugScope == None || call.DebugScope == None {
		return loc
	}
	scope := m.Args(place.DebugScope) // the set, the scope, and maybe where that was inlined
	inlinedAt := m.inlinedAt(call)
	if len(scope) > 2 {
		inlinedAt = m.extendInlinedAt(scope[2], inlinedAt)
	}
	place.DebugScope = m.Intern(spirv.OpExtInst, m.Type(place.DebugScope), []ID{scope[0], scope[1], inlinedAt}, []uint32{spirv.DebugScope})
	return m.NewLoc(place)
}

func (m *Module) inlinedAt(call Place) ID {
	scope := m.Args(call.DebugScope)
	args, lits := append(make([]ID, 0, 4), scope[0]), append(make([]uint32, 0, 2), spirv.DebugInlinedAt)
	if m.SetOf(scope[0]).IsNonSemantic() {
		args = append(args, m.Uint(call.Line))
	} else {
		lits = append(lits, call.Line)
	}
	return m.Intern(spirv.OpExtInst, m.Type(call.DebugScope), append(args, scope[1:]...), lits)
}

// extendInlinedAt copies a chain of DebugInlinedAt, with outer at its end.
func (m *Module) extendInlinedAt(chain, outer ID) ID {
	args, lits := append(make([]ID, 0, 4), m.Args(chain)...), m.Lits(chain)
	const operandsWithoutOuter = 4 // the set, the instruction, the line and the scope
	if last := len(args) - 1; len(args)+len(lits) > operandsWithoutOuter {
		args[last] = m.extendInlinedAt(args[last], outer)
	} else {
		args = append(args, outer)
	}
	return m.Intern(spirv.OpExtInst, m.Type(chain), args, lits)
}

// InheritDebug records that value is now what a variable, or another value, held: it takes over the debug
// variables, and under NamedValues the name. If indices are given, it is that part of them.
func (m *Module) InheritDebug(value, from ID, indices ...uint32) {
	if m.Parent(value) == None {
		return
	}
	const most = 8 // a value that is copied on and on must not collect a chain without end
	count := 0
	for note := m.At(value).Notes; note != None; note = m.Next(note) {
		count++
	}
	for note := m.At(from).Notes; note != None && count < most; note = m.Next(note) {
		switch {
		case m.Op(note) == spirv.OpExtInst:
			args := append(make([]ID, 0, 8), m.Args(note)...)
			for _, index := range indices {
				args = append(args, m.Uint(index))
			}
			m.addDebugValue(value, m.Type(note), args)
			count++
		case m.Op(note) == spirv.OpName && m.Traits&NamedValues != 0 && m.Note(value, spirv.OpName) == None:
			m.AddNote(value, m.Copy(note))
		}
	}
}

func (m *Module) addDebugValue(value, void ID, args []ID) {
	added := m.New(spirv.OpExtInst, void, args, []uint32{spirv.DebugValue})
	for note := m.At(value).Notes; note != None; note = m.Next(note) {
		if m.Same(note, added) {
			m.Discard(added)
			return
		}
	}
	m.AddNote(value, added)
}
