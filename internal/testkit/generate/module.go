package generate

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

type id = spirv.ID

// A module collects the sections of a binary.
type module struct {
	bound                                       id
	capabilities                                []uint32
	entryPoint, annotations, globals, functions []uint32
	glsl                                        id
	types                                       map[typeKey]*typ
	constants                                   map[[2]uint32]id

	void, boolean, signed, unsigned, float *typ
}

// A typ is a declared type.
type typ struct {
	id      id
	op      spirv.Op
	element *typ // of a vector, matrix or array
	count   int
	members []*typ
}

type typeKey struct {
	op       spirv.Op
	operands [8]uint32
}

func newModule() *module {
	m := &module{bound: 1, types: map[typeKey]*typ{}, constants: map[[2]uint32]id{}}
	m.require(spirv.CapabilityShader)
	m.glsl = m.fresh()
	m.void = m.declare(spirv.OpTypeVoid)
	m.boolean = m.declare(spirv.OpTypeBool)
	m.signed = m.declare(spirv.OpTypeInt, 32, 1)
	m.unsigned = m.declare(spirv.OpTypeInt, 32, 0)
	m.float = m.declare(spirv.OpTypeFloat, 32)
	return m
}

func (m *module) fresh() id {
	m.bound++
	return m.bound - 1
}

func (m *module) require(capability uint32) {
	if !slices.Contains(m.capabilities, capability) {
		m.capabilities = append(m.capabilities, capability)
	}
}

// declare finds or adds a type.
func (m *module) declare(op spirv.Op, operands ...uint32) *typ {
	key := typeKey{op: op}
	copy(key.operands[:], operands)
	if m.types[key] == nil {
		m.types[key] = m.distinct(op, operands...)
	}
	return m.types[key]
}

// distinct adds a type that is not shared, so that it can be given a layout.
func (m *module) distinct(op spirv.Op, operands ...uint32) *typ {
	t := &typ{id: m.fresh(), op: op}
	m.globals = spirv.AppendInst(m.globals, op, append([]uint32{t.id}, operands...)...)
	return t
}

// repeat is a vector, matrix or array.
func (m *module) repeat(op spirv.Op, element *typ, count int) *typ {
	length := uint32(count)
	if op == spirv.OpTypeArray {
		length = m.uint(count)
	}
	t := m.declare(op, element.id, length)
	t.element, t.count = element, count
	return t
}

// vector is the scalar itself if count is 1.
func (m *module) vector(scalar *typ, count int) *typ {
	if count == 1 {
		return scalar
	}
	return m.repeat(spirv.OpTypeVector, scalar, count)
}

func (m *module) structure(members ...*typ) *typ {
	t := m.distinct(spirv.OpTypeStruct, typeIDs(members)...)
	t.members = members
	return t
}

func typeIDs(types []*typ) (ids []id) {
	for _, t := range types {
		ids = append(ids, t.id)
	}
	return ids
}

func (m *module) pointer(class uint32, to *typ) *typ {
	return m.declare(spirv.OpTypePointer, class, to.id)
}

func (t *typ) isScalar() bool { return t.element == nil && t.members == nil }

// lanes is the scalar type and length of a scalar or a vector.
func (t *typ) lanes() (*typ, int) {
	if t.isScalar() {
		return t, 1
	}
	return t.element, t.count
}

func (t *typ) parts() []*typ {
	if t.element != nil {
		return slices.Repeat([]*typ{t.element}, t.count)
	}
	return t.members
}

func (t *typ) contains(part *typ) bool {
	return t == part || t.element != nil && t.element.contains(part) ||
		slices.ContainsFunc(t.members, func(m *typ) bool { return m.contains(part) })
}

func (m *module) global(op spirv.Op, t *typ, operands ...uint32) id {
	result := m.fresh()
	m.globals = spirv.AppendInst(m.globals, op, append([]uint32{t.id, result}, operands...)...)
	return result
}

// constant has the same bits in every scalar.
func (m *module) constant(t *typ, bits uint32) id {
	key := [2]uint32{t.id, bits}
	switch {
	case m.constants[key] != 0:
	case !t.isScalar():
		var parts []id
		for _, part := range t.parts() {
			parts = append(parts, m.constant(part, bits))
		}
		m.constants[key] = m.global(spirv.OpConstantComposite, t, parts...)
	case t != m.boolean:
		m.constants[key] = m.global(spirv.OpConstant, t, bits)
	case bits != 0:
		m.constants[key] = m.global(spirv.OpConstantTrue, t)
	default:
		m.constants[key] = m.global(spirv.OpConstantFalse, t)
	}
	return m.constants[key]
}

func (m *module) uint(n int) id { return m.constant(m.unsigned, uint32(n)) }

func (m *module) real(t *typ, x float32) id { return m.constant(t, math.Float32bits(x)) }

func (m *module) decorate(target id, decoration ...uint32) {
	m.annotations = spirv.AppendInst(m.annotations, spirv.OpDecorate, append([]uint32{target}, decoration...)...)
}

func (m *module) words() []uint32 {
	words := spirv.AppendHeader(nil, spirv.Version(3), 0, m.bound)
	for _, capability := range m.capabilities {
		words = spirv.AppendInst(words, spirv.OpCapability, capability)
	}
	words = spirv.AppendInst(words, spirv.OpExtInstImport, spirv.AppendString([]uint32{m.glsl}, "GLSL.std.450")...)
	words = spirv.AppendInst(words, spirv.OpMemoryModel, spirv.AddressingModelLogical, spirv.MemoryModelGLSL450)
	return slices.Concat(words, m.entryPoint, m.annotations, m.globals, m.functions)
}
