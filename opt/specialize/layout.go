package specialize

import (
	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// DescriptorStride is the distance that offsets put between the buffers of an array of descriptors.
const DescriptorStride = 1 << 32

// A part is a uniform variable, or any member, element, column or component inside it.
type part struct {
	variable ir.ID
	typ      ir.ID
	offset   uint64

	// SPIR-V says how a matrix is laid out on the member that holds it, and not on its type.
	matrixStride uint64
	rowMajor     bool
}

// A measure is what is known about a type wherever it lies.
type measure struct {
	size     uint64 // of a structure
	scalars  int
	hasArray bool
	members  []part // of a structure, with offsets from its start
}

// A layout finds the parts of uniform variables. SPIR-V gives their offsets by decorations, and WGSL by rules.
type layout struct {
	m        *ir.Module
	rules    wgsl.Layouts
	measures map[ir.ID]*measure
	natural  wgsl.Layouts
}

func newLayout(m *ir.Module) *layout { return &layout{m: m, measures: map[ir.ID]*measure{}} }

// Uniforms lists a module's uniform buffers and its push constants or immediates.
func Uniforms(m *ir.Module) (variables []ir.ID) {
	for _, v := range m.Globals {
		if isUniform(m, v) {
			variables = append(variables, v)
		}
	}
	return variables
}

// isUniform tells them from old SPIR-V's storage buffers, which have the same storage class, by their never changing.
func isUniform(m *ir.Module, v ir.ID) bool {
	if m.Op(v) != spirv.OpVariable || !m.Has(v, ir.ReadOnly) || m.Pointee(v) == ir.None {
		return false
	}
	return m.StorageClass(v) == spirv.StorageClassUniform || m.StorageClass(v) == spirv.StorageClassPushConstant
}

func (l *layout) whole(variable ir.ID) part {
	return part{variable: variable, typ: l.m.Pointee(variable)}
}

// inner is one of the parts of p.
func (l *layout) inner(p part, index int) part {
	if l.m.Op(p.typ) == spirv.OpTypeStruct {
		member := l.measure(p.typ).members[index]
		member.variable = p.variable
		member.offset += p.offset
		return member
	}
	p.offset += uint64(index) * l.stride(p)
	p.typ = l.m.Arg(p.typ, 0)
	return p
}

// lane is a component of a vector, or a scalar itself.
func (l *layout) lane(p part, index int) part {
	if l.m.IsVector(p.typ) {
		return l.inner(p, index)
	}
	return p
}

// stride is the distance between the parts of an array, a matrix or a vector.
func (l *layout) stride(p part) uint64 {
	m := l.m
	if m.Dialect == ir.WGSL {
		return l.natural.Of(m, m.Arg(p.typ, 0)).Stride()
	}
	if m.Width(p.typ) == 0 {
		if stride, ok := m.DecorationValue(p.typ, spirv.DecorationArrayStride); ok {
			return uint64(stride)
		}
		return DescriptorStride
	}
	// The matrix stride lies between the columns, or else between the components of each column.
	if m.IsVector(p.typ) == p.rowMajor {
		return p.matrixStride
	}
	return uint64(m.Width(p.typ) / 8)
}

// end is an offset before which all of p's bytes lie.
func (l *layout) end(p part) uint64 {
	m := l.m
	switch count := m.Count(p.typ); {
	case m.IsScalar(p.typ):
		return p.offset + uint64(m.Width(p.typ)/8)
	case m.Op(p.typ) == spirv.OpTypeStruct:
		return p.offset + l.measure(p.typ).size
	case count > 0:
		return l.end(l.inner(p, count-1))
	}
	return p.offset
}

// holding finds the part of p that holds the byte at an offset.
func (l *layout) holding(p part, offset uint64) (index int, ok bool) {
	count := l.m.Count(p.typ)
	if count == 0 || offset < p.offset {
		return 0, false
	}
	if l.m.Op(p.typ) == spirv.OpTypeArray {
		index := (offset - p.offset) / max(l.stride(p), 1)
		return int(index), index < uint64(count)
	}
	for i := range count {
		inner := l.inner(p, i)
		holds := inner.offset <= offset && offset < l.end(inner)
		if holds && l.m.IsVector(inner.typ) { // the columns of a row-major matrix are interleaved
			_, holds = l.holding(inner, offset)
		}
		if holds {
			return i, true
		}
	}
	return 0, false
}

func (l *layout) measure(t ir.ID) *measure {
	if known := l.measures[t]; known != nil {
		return known
	}
	const mostScalars = 1 << 30
	m, result := l.m, &measure{scalars: 1, hasArray: rewrite.IsArray(l.m, t)}
	switch count := uint64(m.Count(t)); {
	case m.Op(t) == spirv.OpTypeStruct:
		result.scalars, result.members = 0, l.members(t)
		for _, member := range result.members {
			result.hasArray = result.hasArray || l.measure(member.typ).hasArray
			result.size = max(result.size, l.end(member))
			result.scalars = min(result.scalars+l.measure(member.typ).scalars, mostScalars)
		}
	case count > 0:
		result.scalars = int(min(count*uint64(l.measure(m.Arg(t, 0)).scalars), mostScalars))
	}
	l.measures[t] = result
	return result
}

func (l *layout) members(structure ir.ID) (members []part) {
	m := l.m
	if m.Dialect == ir.WGSL {
		var sofar wgsl.Layout
		for i, member := range l.rules.Members(m, structure) {
			members = append(members, part{typ: m.Arg(structure, i), offset: sofar.Append(member)})
		}
		return members
	}
	for _, t := range m.Args(structure) {
		members = append(members, part{typ: t})
	}
	for note := m.At(structure).Notes; note != ir.None; note = m.Next(note) {
		if m.Op(note) != spirv.OpMemberDecorate {
			continue
		}
		switch member := &members[m.Lit(note, 0)]; m.Lit(note, 1) {
		case spirv.DecorationOffset:
			member.offset = uint64(m.Lit(note, 2))
		case spirv.DecorationMatrixStride:
			member.matrixStride = uint64(m.Lit(note, 2))
		case spirv.DecorationRowMajor:
			member.rowMajor = m.Op(rewrite.Element(m, member.typ)) == spirv.OpTypeMatrix
		}
	}
	return members
}

// pointee finds the part of a uniform variable that a pointer leads to. If an index is not a constant within its bounds,
// the part is the one that it indexes, and is not exact. For a pointer into anything else, the part has no variable.
func (l *layout) pointee(pointer ir.ID) (p part, exact bool) {
	m := l.m
	switch op := m.Op(pointer); {
	case isUniform(m, pointer):
		return l.whole(pointer), true
	case op != spirv.OpCopyObject && !ir.IsAccessChain(op):
		return part{}, false
	}
	p, exact = l.pointee(m.Arg(pointer, 0))
	for _, index := range m.Args(pointer)[1:] {
		position, isConstant := m.Bits(index)
		if !exact || !isConstant || position >= uint64(m.Count(p.typ)) {
			return p, false
		}
		p = l.inner(p, int(position))
	}
	return p, exact
}

// source is the part of a uniform that a load or an extraction from one gives. It has no variable if there is none.
func (l *layout) source(v ir.ID) part {
	m := l.m
	switch m.Op(v) {
	case spirv.OpLoad:
		if p, exact := l.pointee(m.Arg(v, 0)); exact && m.Effects(v)&ir.Ordered == 0 {
			return p
		}
	case spirv.OpCompositeExtract:
		if p := l.source(m.Arg(v, 0)); p.variable != ir.None {
			for _, index := range m.Lits(v) {
				p = l.inner(p, int(index))
			}
			return p
		}
	}
	return part{}
}
