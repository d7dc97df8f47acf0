package check

import "github.com/shaderopt/shaderopt/wgsl"

// Type identifies a type; equal types have equal values. Scalars, vectors and matrices are
// numbered by arithmetic: the low three bits are the scalar, and those above it the shape.
type Type uint32

// The scalar types. Void is the type of a call that returns nothing.
const (
	Void Type = iota
	Bool
	AbstractInt
	AbstractFloat
	I32
	U32
	F32
	F16

	firstVector = 1 << 3
	firstMatrix = 4 << 3
	firstListed = 13 << 3 // the types from here on are described by a TypeInfo alone

	maxComponents = 16
)

// Vec returns the vector of n components of the scalar t, or t if n is 1.
func (t Type) Vec(n int) Type { return t + Type(n-1)<<3 }

// Mat returns a matrix of the scalar t.
func (t Type) Mat(columns, rows int) Type { return t + firstMatrix + Type((columns-2)*3+rows-2)<<3 }

// IsScalar reports whether t is a scalar.
func (t Type) IsScalar() bool { return t != Void && t < firstVector }

// IsVector reports whether t is a vector.
func (t Type) IsVector() bool { return firstVector <= t && t < firstMatrix }

// IsMatrix reports whether t is a matrix.
func (t Type) IsMatrix() bool { return firstMatrix <= t && t < firstListed }

// Scalar returns the component type of a scalar, vector or matrix, and Void for any other type.
func (t Type) Scalar() Type {
	if t >= firstListed {
		return Void
	}
	return t & 7
}

// With returns the type of t's shape that has another scalar.
func (t Type) With(scalar Type) Type { return t&^7 | scalar }

// Rows returns the size of a vector or of a matrix's column, and 1 for a scalar.
func (t Type) Rows() int {
	if t < firstMatrix {
		return int(t>>3) + 1
	}
	return int(t-firstMatrix)>>3%3 + 2
}

// Columns returns how many columns a matrix has, and 1 for a scalar or vector.
func (t Type) Columns() int {
	if t < firstMatrix {
		return 1
	}
	return int(t-firstMatrix)>>3/3 + 2
}

// Components counts the scalars of a scalar, vector or matrix.
func (t Type) Components() int { return t.Rows() * t.Columns() }

// IsFloat reports whether t's components are floating-point.
func (t Type) IsFloat() bool { return floats.has(t.Scalar()) }

// IsInteger reports whether t's components are integers.
func (t Type) IsInteger() bool { return integers.has(t.Scalar()) }

// scalarSet has a bit for each scalar type.
type scalarSet uint8

const (
	bools          scalarSet = 1 << Bool
	concreteInts   scalarSet = 1<<I32 | 1<<U32
	concreteFloats scalarSet = 1<<F32 | 1<<F16
	abstracts      scalarSet = 1<<AbstractInt | 1<<AbstractFloat
	integers                 = concreteInts | 1<<AbstractInt
	floats                   = concreteFloats | 1<<AbstractFloat
	numbers                  = integers | floats
	signed                   = numbers &^ (1 << U32)
	scalars                  = numbers | bools
)

func (s scalarSet) has(t Type) bool { return t < firstVector && s>>t&1 != 0 }

// Kind is a family of types.
type Kind uint8

// The families.
const (
	Scalar Kind = iota + 1
	Vector
	Matrix
	Array
	Struct
	Atomic
	Buffer
	Pointer
	Sampler
	Texture
)

// Space is an address space.
type Space uint8

// The address spaces.
const (
	Function Space = iota + 1
	Private
	Workgroup
	Uniform
	Storage
	Immediate
	Handle
)

var spaceNames = [...]string{"", "function", "private", "workgroup", "uniform", "storage", "immediate", "handle"}

func (s Space) String() string { return spaceNames[s] }

// Access is an access mode.
type Access uint8

// The access modes.
const (
	Read Access = 1 << iota
	Write
	ReadWrite = Read | Write
)

var accessNames = [...]string{"", "read", "write", "read_write"}

func (a Access) String() string { return accessNames[a] }

// traits are what a type contains at any depth.
type traits uint16

const (
	hasAbstract traits = 1 << iota
	hasBool
	hasF16
	hasAtomic
	hasArray
	hasLongArray
	hasRuntimeSize
	hasOverrideSize
	hasBuffer
	opaque // a pointer, texture or sampler

	notConstructible = hasAtomic | hasRuntimeSize | hasOverrideSize | hasBuffer | opaque
)

// TypeInfo describes a type.
type TypeInfo struct {
	Kind       Kind
	Space      Space  // of a pointer
	Access     Access // of a pointer or a storage texture
	Comparison bool   // of a sampler
	Texture    wgsl.Texture
	Format     wgsl.Format
	// Elem is what indexing gives, what an atomic or pointer holds, or a texture's channel type.
	Elem  Type
	Count uint32 // of elements, members or a buffer's bytes; zero if not a constant
	// Node is a structure's declaration, or the override expression that sizes an array.
	Node        NodeID
	Size, Align uint32 // in bytes; a runtime-sized array counts one element

	traits  traits
	depth   uint8
	members int32 // index of the first
}

// Member is a member of a structure.
type Member struct {
	Name   string
	Node   NodeID // zero in a built-in's result
	Type   Type
	Offset uint32
}

type typeTable struct {
	Types    []TypeInfo // by Type
	members  []Member
	interned map[TypeInfo]Type
	results  map[[2]uint32]Type // the structures that built-ins return
}

func (tt *typeTable) reset() {
	if tt.Types == nil {
		tt.Types = make([]TypeInfo, firstListed, 2*firstListed)
		for t := range Type(firstListed) {
			tt.Types[t] = arithmeticInfo(t)
		}
	}
	tt.Types, tt.members = tt.Types[:firstListed], tt.members[:0]
	tt.interned = wgsl.Emptied(tt.interned)
	tt.results = wgsl.Emptied(tt.results)
}

func arithmeticInfo(t Type) TypeInfo {
	info := TypeInfo{Kind: Scalar}
	switch t.Scalar() {
	case Void:
		return TypeInfo{traits: opaque}
	case Bool:
		info.traits = hasBool
	case AbstractInt, AbstractFloat:
		info.traits = hasAbstract
	case F16:
		info.traits = hasF16
	}
	layout := wgsl.VectorLayout(t.Scalar() == F16, max(t.Rows(), 1))
	if rows := uint32(t.Rows()); rows > 1 {
		info.Kind, info.Elem, info.Count, info.depth = Vector, t.Scalar(), rows, 1
	}
	if columns := uint32(t.Columns()); columns > 1 {
		info.Kind, info.Elem, info.Count, info.depth = Matrix, t.Scalar().Vec(t.Rows()), columns, 2
		layout = layout.Times(int(columns))
	}
	info.Size, info.Align = uint32(layout.Size), layout.Align
	return info
}

func (tt *typeTable) intern(info TypeInfo) Type {
	t, ok := tt.interned[info]
	if !ok {
		t = tt.add(info)
		tt.interned[info] = t
	}
	return t
}

func (tt *typeTable) add(info TypeInfo) Type {
	tt.Types = append(tt.Types, info)
	return Type(len(tt.Types) - 1)
}

// Members returns a structure's members.
func (tt *typeTable) Members(t Type) []Member {
	info := &tt.Types[t]
	return tt.members[info.members:][:info.Count]
}

// Stride returns the distance in bytes between elements of type t.
func (tt *typeTable) Stride(t Type) uint32 { return uint32(tt.Types[t].layout().Stride()) }

func (info *TypeInfo) layout() wgsl.Layout {
	return wgsl.Layout{Size: uint64(info.Size), Align: info.Align}
}

// HasF16 reports whether t is or contains f16.
func (tt *typeTable) HasF16(t Type) bool { return tt.has(t, hasF16) }

// IsOpaque reports whether t is a pointer, a texture or a sampler.
func (tt *typeTable) IsOpaque(t Type) bool { return tt.has(t, opaque) }

func (tt *typeTable) has(t Type, any traits) bool { return tt.Types[t].traits&any != 0 }

// arrayOf returns an array type. Without a count, size is an override expression or zero.
func (tt *typeTable) arrayOf(elem Type, count uint32, size NodeID) Type {
	e := &tt.Types[elem]
	info := TypeInfo{
		Kind: Array, Elem: elem, Count: count, Node: size, Size: tt.Stride(elem) * max(count, 1), Align: e.Align,
		traits: e.traits | hasArray, depth: e.depth + 1,
	}
	if count > MaxArrayCount {
		info.traits |= hasLongArray
	}
	if size != 0 {
		info.traits |= hasOverrideSize
	} else if count == 0 {
		info.traits |= hasRuntimeSize
	}
	return tt.intern(info)
}

func (tt *typeTable) pointerTo(elem Type, space Space, access Access) Type {
	return tt.intern(TypeInfo{Kind: Pointer, Elem: elem, Space: space, Access: access, traits: opaque})
}

// resultOf returns the structure that frexp, modf or atomicCompareExchangeWeak gives for t.
func (tt *typeTable) resultOf(id BuiltinID, t Type) Type {
	key := [2]uint32{uint32(id), uint32(t)}
	if result, ok := tt.results[key]; ok {
		return result
	}
	first, second := Member{Name: "fract", Type: t}, Member{Name: "whole", Type: t}
	switch {
	case id == AtomicCompareExchangeWeak:
		first.Name, second = "old_value", Member{Name: "exchanged", Type: Bool}
	case id == Frexp && t.Scalar() == AbstractFloat:
		second = Member{Name: "exp", Type: t.With(AbstractInt)}
	case id == Frexp:
		second = Member{Name: "exp", Type: t.With(I32)}
	}
	a, b := &tt.Types[t], &tt.Types[second.Type]
	layout := a.layout()
	second.Offset = uint32(layout.Append(b.layout()))
	tt.results[key] = tt.add(TypeInfo{
		Kind: Struct, Elem: t, Count: 2, Size: uint32(layout.Stride()), Align: layout.Align,
		traits: a.traits | b.traits, depth: a.depth + 1, members: int32(len(tt.members)),
	})
	tt.members = append(tt.members, first, second)
	return tt.results[key]
}

// ResultBuiltin returns the built-in whose result has the structure type t, which has no Node.
func (tt *typeTable) ResultBuiltin(t Type) BuiltinID {
	switch tt.Members(t)[1].Name {
	case "exp":
		return Frexp
	case "whole":
		return Modf
	}
	return AtomicCompareExchangeWeak
}

// leaf returns the scalar at the bottom of an abstract type.
func (tt *typeTable) leaf(t Type) Type {
	for t >= firstListed {
		t = tt.Types[t].Elem
	}
	return t.Scalar()
}

// withLeaf returns the abstract type t with another scalar at the bottom.
func (tt *typeTable) withLeaf(t, scalar Type) Type {
	switch info := tt.Types[t]; info.Kind {
	case Array:
		return tt.arrayOf(tt.withLeaf(info.Elem, scalar), info.Count, 0)
	case Struct:
		return tt.resultOf(tt.ResultBuiltin(t), info.Elem.With(scalar))
	}
	return t.With(scalar)
}

// concrete returns the type that t takes when nothing asks for another.
func (tt *typeTable) concrete(t Type) Type {
	if !tt.has(t, hasAbstract) {
		return t
	}
	if tt.leaf(t) == AbstractInt {
		return tt.withLeaf(t, I32)
	}
	return tt.withLeaf(t, F32)
}

func scalarConverts(from, to Type) bool {
	return from == to || from == AbstractInt && numbers.has(to) || from == AbstractFloat && floats.has(to)
}

// commonScalar returns the scalar to which both convert, or Void.
func commonScalar(a, b Type) Type {
	switch {
	case scalarConverts(a, b):
		return b
	case scalarConverts(b, a):
		return a
	}
	return Void
}

// converts reports whether a value of one type converts to the other implicitly.
func (tt *typeTable) converts(from, to Type) bool {
	if from == to || !tt.has(from, hasAbstract) {
		return from == to
	}
	scalar := tt.leaf(to)
	return scalarConverts(tt.leaf(from), scalar) && tt.withLeaf(from, scalar) == to
}
