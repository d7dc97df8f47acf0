package val

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/decor"
)

// A node is what is known about one instruction. Its pointers are never nil, and stay within Validator.nodes.
type node struct {
	typ  *node // of a value
	elem *node // a type's component, column, element, pointee, image, texel or return type
	id   spirv.ID
	// index is the node's place in Validator.nodes.
	index uint32
	// count is a type's number of components, columns, members or elements (zero if that is not known),
	// a pointer type's storage class, an import's spirv.Set, a function's place in Validator.functions,
	// the last entry point found to use a variable, or the stages that may run an instruction.
	count uint32
	// block is where the instruction stands: zero outside functions, and the first block for a parameter.
	block uint32
	mark  uint32 // a stamp, for walks
	op    spirv.Op
	flags flags
	shape rule   // of a scalar or vector type: one kind, one size and one width
	depth uint16 // of a type's nesting
	// structDepth counts only structs that are directly members of structs.
	structDepth uint16
}

type flags uint16

const (
	isType flags = 1 << iota
	isConstant
	isForward   // a pointer type that OpTypeForwardPointer announced
	hasUseRules // a value whose uses need more than the common checks
	isBuiltIns  // a struct whose members are built-ins
	isLaidOut   // a type whose layout decorations are known to be complete
	isCalled    // a function that some call names
	hasSizeByID // a cooperative matrix, or another type whose size is an id; its operations go unchecked
	hasNarrow   // holds an 8- or 16-bit number that the capabilities allow only to be loaded, stored and converted
	hasBool
	hasRuntimeArray
	hasBlock
	hasOpaque
	hasPointer // holds a logical pointer
	hasNoNull  // holds something that OpConstantNull cannot make

	inherited = hasNarrow | hasBool | hasRuntimeArray | hasBlock | hasOpaque | hasPointer | hasNoNull
)

func (n *node) is(f flags) bool { return n.flags&f != 0 }

func (n *node) isPointer() bool {
	return n.op == spirv.OpTypePointer || n.op == spirv.OpTypeUntypedPointerKHR
}

func (n *node) isArray() bool { return n.op == spirv.OpTypeArray || n.op == spirv.OpTypeRuntimeArray }

func (n *node) isVariable() bool {
	return n.op == spirv.OpVariable || n.op == spirv.OpUntypedVariableKHR
}

// storage is a pointer type's storage class.
func (n *node) storage() uint32 { return n.count }

// scalar is a vector's component type, or else the type itself.
func (n *node) scalar() *node {
	if n.op == spirv.OpTypeVector {
		return n.elem
	}
	return n
}

// withoutArrays is the innermost element type, or else the type itself.
func (n *node) withoutArrays() *node {
	for n.isArray() {
		n = n.elem
	}
	return n
}

func (v *Validator) node(id spirv.ID) *node { return &v.nodes[v.m.DefIndex(id)+1] }

func (v *Validator) inst(n *node) *spirv.Inst { return &v.m.Insts[n.index-1] }

func (v *Validator) operands(n *node) []uint32 { return v.m.Operands(v.inst(n)) }

func (v *Validator) decorationsOf(n *node) *decor.Set { return v.decorations.Of(n.id) }

// visit makes n the current instruction.
func (v *Validator) visit(n *node) { v.at, v.op, v.args = n, n.op, v.operands(n) }

func (v *Validator) arg(i int) *node { return v.node(v.args[i]) }

func (v *Validator) argType(i int) *node { return v.node(v.args[i]).typ }

// member is the type of a composite's part.
func (v *Validator) member(t *node, i int) *node {
	if t.op == spirv.OpTypeStruct {
		return v.node(v.operands(t)[i])
	}
	return t.elem
}

// integer gives the value of an integer constant that cannot be specialized.
func (v *Validator) integer(n *node) (value int64, known bool) {
	if !n.typ.fits(integer|scalar) || n.op != spirv.OpConstant {
		return 0, n.op == spirv.OpConstantNull && n.typ.fits(integer|scalar)
	}
	words := v.operands(n)
	switch {
	case len(words) > 1:
		return int64(words[1])<<32 | int64(words[0]), true
	case n.typ.fits(signed):
		return int64(int32(words[0])), true
	}
	return int64(words[0]), true
}
