// Package ir is the structured intermediate representation that every reader, pass and writer shares.
//
// Everything is an Inst in one slice, named by its index: types, constants, decorations, functions,
// regions and code. An Inst has SPIR-V's opcode, its id operands (Args) and then its literal words
// (Lits), each in SPIR-V's order. GLSL.std.450 instructions have opcodes of their own (spirv.GLSLSin).
//
// A function is a tree; control.go describes its nodes. A value is visible from its definition to the
// end of its region, and module-level values are visible everywhere.
//
// An Inst has no room for a pass's own notes. Those go in a Table.
//
// Making an Inst may move the storage. So do not write through an *Inst, or through Args or Lits,
// that was obtained before a call that makes one.
package ir

import (
	"slices"
	"unsafe"

	"github.com/shaderopt/shaderopt/spirv"
)

// An ID names an Inst. It is not an id of SPIR-V: the writer numbers those.
type ID uint32

// asIDs views words of the pool as the IDs that they hold. Both kinds of operand share one pool, so that
// copying, hashing and comparing an instruction is one loop.
func asIDs(words []uint32) []ID { return *(*[]ID)(unsafe.Pointer(&words)) }

// asWords is the reverse of asIDs.
func asWords(ids []ID) []uint32 { return *(*[]uint32)(unsafe.Pointer(&ids)) }

// None is the absent ID.
const None ID = 0

// MaxDepth limits the nesting of constructs, and of types and constants.
const MaxDepth = 1023

// An Inst is fixed in size and free of pointers.
type Inst struct {
	Op    spirv.Op
	Flags Flags
	Type  ID // None if there is no result type; the target of an OpExit

	operands         uint32 // where Args, then Lits, start in the pool
	numArgs, numLits uint16

	Parent     ID // the region that holds it; a region's construct; None at module level
	Next, Prev ID // a region is the head of the ring of its own instructions
	Loc        Loc
	Notes      ID // a chain of decorations and debug information; see notes.go
}

// Flags are the facts about an Inst that passes ask for often.
type Flags uint16

// The flags.
const (
	Relaxed       Flags = 1 << iota // the RelaxedPrecision decoration
	NoContraction                   // the decoration of that name
	NonUniform                      // the decoration of that name
	Decorated                       // its Notes hold a decoration
	// Total gives an instruction WGSL's meaning, in which every input has a defined result: integer
	// division and remainder, shifts, conversion of floats to integers, bit fields and dynamic indices.
	Total

	Volatile // a variable or type: volatile or coherent, in whole or in part
	ReadOnly // a variable: nothing changes it while the shader runs
	Restrict // a variable: no other one aliases it
	Opaque   // a type: its values cannot pass through a phi or a select
	Forward  // a module-level Inst: used before it is defined

	Flatten     // an If or Switch: the selection control of that name
	DontFlatten // likewise
	Default     // a region of a Switch: it takes the values that no other does
	Continuing  // a Block in a loop's body: what follows it is the loop's continue construct
	Open        // a region: a pass is still appending to it
	Raw         // a function: it could not be structured, and its region lists its blocks as they were

	// ValueFlags are those that change what an operation computes.
	ValueFlags = Relaxed | NoContraction | NonUniform | Decorated | Total

	// hasSpareRoom says of an exit or a region that its operands may grow in place, up to the next power of two.
	// It shares a bit with Forward, which is only for module-level Insts.
	hasSpareRoom = Forward
)

// A Module is a whole shader. Reset makes it ready for another while keeping its storage.
type Module struct {
	Version, Generator uint32

	Preamble    []ID // capabilities, extensions and the memory model
	EntryPoints []ID // Args: the function, then the interface. Lits: the execution model, then the name.
	Modes       []ID // execution modes; the first Arg is the function
	Sources     []ID // OpSource and its kin, and OpModuleProcessed
	// Globals are written in this order, used or not: variables, specialization constants, decorated
	// constants and debug information. Any other module-level Inst is written only if something uses it.
	Globals   []ID
	Functions []ID

	Dialect Dialect
	Traits  Traits
	// WorkgroupSize is set for the passes. It is zero unless it is fixed.
	WorkgroupSize [3]uint32

	insts    []Inst
	pool     []uint32
	interned internTable
	places   []Place
	// callEffects has what calling a function does, by its ID, or zero if that is not known.
	callEffects []Effects
}

// Traits are facts about a whole module that limit what passes may do.
type Traits uint16

// The traits. Add and Decorate set them.
const (
	FloatControls Traits = 1 << iota // denormals are flushed, or rounding is not to nearest
	HasInvariant                     // some output must be computed as other shaders compute it
	HasVolatile                      // something is volatile or coherent
	SharedAliases                    // workgroup variables may overlay each other
	Int8Math                         // the capabilities that allow arithmetic on narrow types
	Int16Math
	Float16Math
	HasDebugInfo // there are debug scopes or debug variables
	NamedValues  // values take the names of the variables that they are stored in; no rule may depend on this
)

// Reset empties the module.
func (m *Module) Reset() {
	*m = Module{
		Preamble: m.Preamble[:0], EntryPoints: m.EntryPoints[:0], Modes: m.Modes[:0], Sources: m.Sources[:0],
		Globals: m.Globals[:0], Functions: m.Functions[:0],
		insts: append(m.insts[:0], Inst{}), pool: m.pool[:0], interned: m.interned, places: append(m.places[:0], Place{}),
		callEffects: m.callEffects[:0],
	}
	m.interned.reset()
}

// CopyFrom makes m a clone of a whole module, with the same IDs.
func (m *Module) CopyFrom(from *Module) {
	old := *m
	*m = *from
	m.Preamble = append(old.Preamble[:0], from.Preamble...)
	m.EntryPoints = append(old.EntryPoints[:0], from.EntryPoints...)
	m.Modes = append(old.Modes[:0], from.Modes...)
	m.Sources = append(old.Sources[:0], from.Sources...)
	m.Globals = append(old.Globals[:0], from.Globals...)
	m.Functions = append(old.Functions[:0], from.Functions...)
	m.insts = append(old.insts[:0], from.insts...)
	m.pool = append(old.pool[:0], from.pool...)
	m.places = append(old.places[:0], from.places...)
	m.callEffects = append(old.callEffects[:0], from.callEffects...)
	m.interned.slots = append(old.interned.slots[:0], from.interned.slots...)
}

// Len is one more than the highest ID.
func (m *Module) Len() int { return len(m.insts) }

// At is the Inst with the given ID. At(None) is all zero.
func (m *Module) At(v ID) *Inst { return &m.insts[v] }

// Op is v's opcode.
func (m *Module) Op(v ID) spirv.Op { return m.insts[v].Op }

// Type is v's type.
func (m *Module) Type(v ID) ID { return m.insts[v].Type }

// Has reports whether v has any of the flags.
func (m *Module) Has(v ID, flags Flags) bool { return m.insts[v].Flags&flags != 0 }

// Args are v's id operands.
func (m *Module) Args(v ID) []ID {
	in := &m.insts[v]
	return asIDs(m.pool[in.operands : in.operands+uint32(in.numArgs)])
}

// Arg is one of v's id operands.
func (m *Module) Arg(v ID, i int) ID { return ID(m.pool[m.insts[v].operands+uint32(i)]) }

// NumArgs is len(m.Args(v)).
func (m *Module) NumArgs(v ID) int { return int(m.insts[v].numArgs) }

// Lits are v's literal words.
func (m *Module) Lits(v ID) []uint32 {
	in := &m.insts[v]
	start := in.operands + uint32(in.numArgs)
	return m.pool[start : start+uint32(in.numLits)]
}

// Lit is one of v's literal words.
func (m *Module) Lit(v ID, i int) uint32 {
	in := &m.insts[v]
	return m.pool[in.operands+uint32(in.numArgs)+uint32(i)]
}

// Words is about how many words v takes in a binary.
func (m *Module) Words(v ID) int {
	in := &m.insts[v]
	words := 1 + int(in.numArgs) + int(in.numLits)
	if in.Type != None {
		words += 2
	}
	if in.Op.IsGLSL() {
		words += 2
	}
	return words
}

// A LimitError is the panic of a module that has outgrown what the IR or SPIR-V can hold.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// New makes an Inst that is in no region. It copies args and lits.
func (m *Module) New(op spirv.Op, typ ID, args []ID, lits []uint32) ID {
	if len(args)|len(lits) > spirv.MaxInstWords {
		panic(tooManyOperands)
	}
	if !m.hasRoom(len(args) + len(lits)) {
		m.grow(len(args) + len(lits))
	}
	v, in, start := m.extend(len(args) + len(lits))
	*in = Inst{}
	in.Op = op
	in.Type = typ
	in.operands = uint32(start)
	in.numArgs = uint16(len(args))
	in.numLits = uint16(len(lits))
	// The lists are so short that loops beat calls to memmove.
	pool := m.pool
	for i, arg := range args {
		pool[start+i] = uint32(arg)
	}
	for i, word := range lits {
		pool[start+len(args)+i] = word
	}
	return v
}

const tooManyOperands = LimitError("an instruction has too many operands")

// hasRoom reports whether one more Inst and its operands fit.
func (m *Module) hasRoom(operands int) bool {
	return len(m.insts) < cap(m.insts) && len(m.pool)+operands <= cap(m.pool)
}

// extend takes that room, and says where the operands start. It writes only lengths, which spares the garbage collector's barrier.
func (m *Module) extend(operands int) (v ID, in *Inst, start int) {
	n, start := len(m.insts), len(m.pool)
	m.insts = m.insts[:n+1]
	m.pool = m.pool[:start+operands]
	return ID(n), &m.insts[n], start
}

func (m *Module) grow(operands int) {
	if len(m.insts) >= MaxInsts || len(m.pool)+operands > maxPool {
		panic(LimitError("the shader is too large: working on it takes more than the limit of 10 million instructions"))
	}
	if len(m.insts) == cap(m.insts) {
		m.insts = withRoom(m.insts, min(roomAfter(len(m.insts))+1, MaxInsts))
	}
	if len(m.pool)+operands > cap(m.pool) {
		m.pool = withRoom(m.pool, min(roomAfter(len(m.pool))+operands, maxPool))
	}
}

// MaxInsts limits a module's Insts, with those that passes have replaced, and maxPool their operands. With the side
// tables, that is as much as fits in the memory of a WebAssembly module.
const (
	MaxInsts = 10_000_000
	maxPool  = 6 * MaxInsts
)

// roomAfter is the next capacity for a full slice. A large one grows by less, since every side table follows it.
func roomAfter(length int) int {
	if length > 1<<20 {
		return length + length/2
	}
	return 2 * length
}

// Expect makes room for a module of about so many instructions and words, and for the usual sweeps over it.
func (m *Module) Expect(insts, words int) {
	const copies = 3
	m.insts = withRoom(m.insts, min(copies*insts, MaxInsts))
	m.pool = withRoom(m.pool, min(copies*words*2/3, maxPool))
}

// withRoom is not slices.Grow, which would touch all the new memory, and so make the system provide it.
func withRoom[T any](list []T, capacity int) []T {
	if capacity <= cap(list) {
		return list
	}
	return append(make([]T, 0, capacity), list...)
}

// Copy makes an Inst like v, with its flags, place and notes, that is in no region.
func (m *Module) Copy(v ID) ID { return m.CopyWith(v, &noReplacements) }

var noReplacements Table[ID]

// CopyWith is Copy, except that each id operand that has an entry in a table is replaced by it.
func (m *Module) CopyWith(v ID, replacements *Table[ID]) ID {
	numArgs := int(m.insts[v].numArgs)
	count := numArgs + int(m.insts[v].numLits)
	if !m.hasRoom(count) {
		m.grow(count)
	}
	c, in, start := m.extend(count)
	*in = m.insts[v]
	pool, from := m.pool, int(in.operands)
	in.operands = uint32(start)
	in.Flags &^= hasSpareRoom
	in.Parent, in.Next, in.Prev = None, None, None
	for i := range count {
		word := pool[from+i]
		if replacement := replacements.Get(ID(word)); i < numArgs && replacement != None {
			word = uint32(replacement)
		}
		pool[start+i] = word
	}
	return c
}

// Discard takes back v's storage if v is the newest Inst. Nothing may refer to v.
func (m *Module) Discard(v ID) {
	if int(v) != len(m.insts)-1 {
		return
	}
	if in := &m.insts[v]; int(in.operands)+int(in.numArgs)+int(in.numLits) == len(m.pool) {
		m.pool = m.pool[:in.operands]
	}
	m.insts = m.insts[:v]
}

// SetOperands replaces v's operands by copies of args and lits.
func (m *Module) SetOperands(v ID, args []ID, lits []uint32) {
	if len(args)|len(lits) > spirv.MaxInstWords {
		panic(tooManyOperands)
	}
	in := &m.insts[v]
	in.operands, in.numArgs, in.numLits = uint32(len(m.pool)), uint16(len(args)), uint16(len(lits))
	if in.Op >= OpRegion {
		in.Flags &^= hasSpareRoom
	}
	m.pool = append(append(m.pool, asWords(args)...), lits...)
}

// SetArgs replaces v's id operands.
func (m *Module) SetArgs(v ID, args ...ID) { m.SetOperands(v, args, m.Lits(v)) }

// SetLits replaces v's literal words.
func (m *Module) SetLits(v ID, lits ...uint32) { m.SetOperands(v, m.Args(v), lits) }

// AppendArg adds an id operand to an exit or a region, in amortized constant time.
func (m *Module) AppendArg(v, arg ID) {
	in := &m.insts[v]
	n := int(in.numArgs)
	if n == spirv.MaxInstWords {
		panic(LimitError("too many values are live where branches meet"))
	}
	if in.Flags&hasSpareRoom == 0 || n&(n-1) == 0 {
		room := 1
		for room <= n {
			room *= 2
		}
		m.SetOperands(v, m.Args(v), m.Lits(v))
		m.pool = slices.Grow(m.pool, room-n)[:len(m.pool)+room-n]
		in.Flags |= hasSpareRoom
	}
	lits := m.Lits(v)
	in.numArgs++
	copy(m.Lits(v), lits)
	m.Args(v)[n] = arg
}

// TruncateArgs keeps v's first n id operands.
func (m *Module) TruncateArgs(v ID, n int) {
	lits := m.Lits(v)
	m.insts[v].numArgs = uint16(n)
	copy(m.Lits(v), lits)
}
