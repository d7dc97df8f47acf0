// Package spirv handles a SPIR-V module as words: the grammar, decoding and encoding.
package spirv

import (
	"strconv"
	"strings"
)

//go:generate go run ./internal/gentables $SPIRV_GRAMMAR .

// An ID names a result. Zero is no id.
type ID = uint32

// An Op is an opcode.
type Op uint16

// OpGLSL plus the number of a GLSL.std.450 instruction is an opcode that stands for that instruction.
// It never appears in a binary; it lets one switch cover both core and GLSL operations.
const OpGLSL Op = 7168

// A Kind says what an operand is.
type Kind uint8

// A Class groups instructions as the specification's chapters do.
type Class uint8

// A Set is an extended instruction set.
type Set uint8

// An Extension is one that the grammar mentions.
type Extension uint8

// A Category groups kinds by how they are encoded.
type Category uint8

// The categories of operand kinds.
const (
	CategoryNone Category = iota
	CategoryID
	CategoryLiteral
	CategoryValueEnum
	CategoryBitEnum
	CategoryComposite
)

// A Quantifier says how often an operand appears.
type Quantifier uint8

// The quantifiers.
const (
	One Quantifier = iota
	Optional
	Variadic
)

// An Operand is one place in the grammar of an instruction or an enumerant.
type Operand struct {
	Kind       Kind
	Quantifier Quantifier
}

// NoVersion in an entry's Version means that only an extension offers it. In its LastVersion it means that no version has removed it.
const NoVersion = 0xff

// An Entry describes an instruction, an extended instruction or an enumerant.
type Entry struct {
	Value                                    uint32
	name, operands, capabilities, extensions span
	Version, LastVersion                     uint8 // minor versions of SPIR-V 1
	Class                                    Class
	HasType, HasResult                       bool
}

// A span is a range of one of the generated pools. It takes the place of a slice, so that the tables hold no pointers.
type span struct{ start, count uint16 }

type alias struct {
	name  span
	entry uint16
}

type kindInfo struct {
	name, entries span
	category      Category
}

type setInfo struct{ name, entries span }

func cut[T any](pool []T, s span) []T { return pool[s.start : int(s.start)+int(s.count)] }

func (s span) text() string { return names[s.start : int(s.start)+int(s.count)] }

// Name is the entry's name in the specification.
func (e *Entry) Name() string { return e.name.text() }

// Operands lists what follows the result type and result, or an enumerant's parameters.
func (e *Entry) Operands() []Operand { return cut(operandPool[:], e.operands) }

// Capabilities lists those of which any one enables the entry. For a capability, they are the ones it implies.
func (e *Entry) Capabilities() []uint16 { return cut(capabilityPool[:], e.capabilities) }

// Extensions lists those of which any one offers the entry before its Version.
func (e *Entry) Extensions() []Extension { return cut(extensionPool[:], e.extensions) }

func (x Extension) String() string { return extensionNames[x].text() }

// Ops lists the core instructions by opcode.
func Ops() []Entry { return entries[:opCount] }

// Aliases yields the older names of entries.
func Aliases(yield func(string, *Entry) bool) {
	for _, a := range aliases {
		if !yield(a.name.text(), &entries[a.entry]) {
			return
		}
	}
}

// Entry describes a core opcode, or is nil if the grammar lacks it.
func (op Op) Entry() *Entry {
	if int(op) >= len(opIndex) || opIndex[op] == 0 {
		return nil
	}
	return &entries[opIndex[op]-1]
}

// IsGLSL reports whether op stands for an instruction of GLSL.std.450.
func (op Op) IsGLSL() bool { return op > OpGLSL && op <= GLSLNClamp }

func (op Op) String() string {
	if op.IsGLSL() {
		return SetGLSL.Lookup(uint32(op - OpGLSL)).Name()
	}
	if e := op.Entry(); e != nil {
		return e.Name()
	}
	return "Op" + strconv.Itoa(int(op))
}

// IsTerminator reports whether op ends a block.
func (op Op) IsTerminator() bool {
	switch op {
	case OpBranch, OpBranchConditional, OpSwitch, OpReturn, OpReturnValue, OpUnreachable, OpKill,
		OpTerminateInvocation, OpIgnoreIntersectionKHR, OpTerminateRayKHR, OpEmitMeshTasksEXT, OpAbortKHR:
		return true
	}
	return false
}

func (k Kind) String() string { return kinds[k].name.text() }

// Category says how operands of this kind are encoded.
func (k Kind) Category() Category { return kinds[k].category }

// IsID reports whether an operand of this kind refers to an id. The result that an instruction defines does not.
func (k Kind) IsID() bool {
	return k >= KindIdMemorySemantics && k <= KindIdRef || k == KindIdResultType
}

// Entries lists the enumerants of a kind by value.
func (k Kind) Entries() []Entry { return cut(entries[:], kinds[k].entries) }

// Lookup finds an enumerant by its value, which for a mask is one bit. It is nil if there is none.
func (k Kind) Lookup(value uint32) *Entry { return lookup(k.Entries(), value) }

// Name is an enumerant's name, or its number if it has none.
func (k Kind) Name(value uint32) string {
	if e := k.Lookup(value); e != nil {
		return e.Name()
	}
	return strconv.FormatUint(uint64(value), 10)
}

// SetNamed finds the set that OpExtInstImport names.
func SetNamed(name string) Set {
	for s := SetUnknown + 1; int(s) < len(sets); s++ {
		known := s.String()
		if name == known || strings.HasSuffix(known, ".") && strings.HasPrefix(name, known) {
			return s
		}
	}
	return SetUnknown
}

// String is the set's import name. It ends in a dot where a version follows.
func (s Set) String() string { return sets[s].name.text() }

// Entries lists the set's instructions by number.
func (s Set) Entries() []Entry { return cut(entries[:], sets[s].entries) }

// Lookup finds an instruction by its number, or is nil.
func (s Set) Lookup(number uint32) *Entry { return lookup(s.Entries(), number) }

func lookup(list []Entry, value uint32) *Entry {
	if len(list) == 0 {
		return nil
	}
	if i := value - list[0].Value; i < uint32(len(list)) && list[i].Value == value {
		return &list[i] // most lists start out dense
	}
	for low, high := 0, len(list); low < high; {
		switch middle := (low + high) / 2; {
		case list[middle].Value == value:
			return &list[middle]
		case list[middle].Value < value:
			low = middle + 1
		default:
			high = middle
		}
	}
	return nil
}

// ExtensionMinor is the lowest minor version of SPIR-V 1 in which a module may declare an extension, given as a literal string.
func ExtensionMinor(name []uint32) uint8 {
	var buffer [64]byte
	switch string(AppendText(buffer[:0], name)) {
	case "SPV_KHR_vulkan_memory_model":
		return 3
	case "SPV_KHR_workgroup_memory_explicit_layout", "SPV_EXT_mesh_shader", "SPV_NV_shader_invocation_reorder",
		"SPV_EXT_shader_invocation_reorder", "SPV_NV_cluster_acceleration_structure", "SPV_NV_linear_swept_spheres",
		"SPV_KHR_opacity_micromap":
		return 4
	}
	return 0
}
