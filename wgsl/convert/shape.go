package convert

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// A shape says how one part of a buffer or of workgroup memory lies there, and which WGSL type has that layout.
// Gaps become @size; an element that is shorter than its stride gets a structure around it; and a matrix is
// stored with the vectors that it has in memory.
type shape struct {
	source ir.ID // the type in SPIR-V
	number int   // among the shapes of its variable
	parts  []*shape

	offset   uint32 // in its structure
	stride   uint32 // of an array's elements or a matrix's vectors
	rowMajor bool   // it is such a matrix, or holds one

	typ         ir.ID
	size, align uint32
	index       uint32 // among the members of the WGSL structure
	wrapped     bool   // an element that is the only member of a structure
}

// A shaper builds the shapes of one variable.
type shaper struct {
	*converter
	variable ir.ID
	explicit bool // offsets and strides are given
	uniform  bool // arrays and structures must keep to 16-byte boundaries
	count    int
	fits     bool // so far, WGSL's types can have the layout
}

// require notes something that must hold for WGSL's types to have the layout.
func (s *shaper) require(holds bool) { s.fits = s.fits && holds }

func roundUp(n, multiple uint32) uint32 { return uint32(wgsl.RoundUp(uint64(n), multiple)) }

// shape takes the layout of any matrix in t from the member that holds it.
func (s *shaper) shape(t ir.ID, matrixStride uint32, rowMajor bool) *shape {
	const most = 1 << 20
	s.shapes++
	if s.shapes > most {
		panic(ir.LimitError("the buffers have too many members"))
	}
	from, number := s.from, s.count
	s.count++
	result := &shape{source: t, number: number}
	switch from.Op(t) {
	case spirv.OpTypeStruct:
		if from.NumArgs(t) == 0 {
			refuse("an empty structure in a buffer or in workgroup memory")
		}
		s.members(result)
	case spirv.OpTypeArray, spirv.OpTypeRuntimeArray:
		s.elements(result, s.shape(from.Arg(t, 0), matrixStride, rowMajor))
	case spirv.OpTypeMatrix:
		s.vectors(result, matrixStride, rowMajor)
		s.require(!s.facts[fact{isAtomic, s.variable, number}])
	default:
		s.numbers(result)
	}
	return result
}

// numbers shapes a scalar or a vector.
func (s *shaper) numbers(result *shape) {
	m, t := s.m, s.typeOf(result.source)
	result.typ = t
	result.size, result.align = vectorLayout(m, t)
	if s.explicit && s.isNarrow(result.source) {
		result.align = uint32(s.from.Width(result.source) / 8)
		result.size = result.align * uint32(m.Lanes(t))
		s.fits = false // its WGSL type is wider
	}
	if !s.facts[fact{isAtomic, s.variable, result.number}] {
		return
	}
	s.require(m.Op(m.Scalar(t)) == spirv.OpTypeInt)
	isSigned := m.Scalar(t) == m.IntType(32, true)
	result.typ = wgsl.AtomicType(m, isSigned)
	result.align = 4
	if m.IsVector(t) { // WGSL has no vector of atomics
		result.typ = m.Intern(spirv.OpTypeArray, ir.None, []ir.ID{result.typ, m.Uint(uint32(m.Lanes(t)))}, nil)
	}
}

func vectorLayout(m *ir.Module, t ir.ID) (size, align uint32) {
	layout := wgsl.VectorLayout(m.Width(t) == 16, m.Lanes(t))
	return uint32(layout.Size), layout.Align
}

// vectors shapes a matrix. One whose vectors lie further apart than WGSL's, as in std140, is stored with four lanes in each.
func (s *shaper) vectors(matrix *shape, stride uint32, rowMajor bool) {
	m, t := s.m, s.typeOf(matrix.source)
	count, lanes := m.Count(t), m.Lanes(m.Arg(t, 0))
	if rowMajor {
		count, lanes = lanes, count
	}
	vector := m.Vector(m.Scalar(t), lanes)
	_, matrix.align = vectorLayout(m, vector)
	if s.explicit && stride != matrix.align {
		vector = m.Vector(m.Scalar(t), 4)
		_, matrix.align = vectorLayout(m, vector)
		s.require(stride == matrix.align)
	}
	matrix.typ = m.Matrix(vector, count)
	matrix.size = uint32(count) * matrix.align
	matrix.stride = stride
	matrix.rowMajor = rowMajor
}

// elements shapes an array. WGSL cannot give a stride, but it can give the size of a structure's member.
func (s *shaper) elements(array, element *shape) {
	array.parts = []*shape{element}
	array.align = element.align
	array.rowMajor = element.rowMajor
	array.stride, _ = s.from.DecorationValue(array.source, spirv.DecorationArrayStride)
	t := element.typ
	natural := roundUp(element.size, element.align)
	if s.explicit && array.stride != natural {
		s.require(array.stride > natural && array.stride%element.align == 0)
		element.wrapped = true
		t = s.structure("Padded", []member{{"value", t, sized(array.stride)}})
	}
	s.require(!s.uniform || array.stride%16 == 0)
	isWholeWorkgroupVariable := !s.explicit && array.number == 0 // only its length may be an override
	array.typ = s.arrayOf(t, array.source, isWholeWorkgroupVariable)
	array.size = array.stride * uint32(max(s.from.Count(array.source), 1))
}

// sized is the attribute @size.
func sized(bytes uint32) decorations { return decorations{{wgsl.DecorationSize, bytes}} }

// members shapes a structure.
func (s *shaper) members(structure *shape) {
	notes := s.memberDecorations(structure.source)
	for i, memberType := range s.from.Args(structure.source) {
		isRowMajor := s.explicit && notes[i].has(spirv.DecorationRowMajor)
		part := s.shape(memberType, notes[i].value(spirv.DecorationMatrixStride), isRowMajor)
		part.index = uint32(i)
		if s.explicit {
			part.offset = notes[i].value(spirv.DecorationOffset)
		}
		structure.parts = append(structure.parts, part)
		structure.rowMajor = structure.rowMajor || part.rowMajor
	}
	s.arrange(structure)
}

// arrange makes the WGSL structure. WGSL cannot give offsets, so the members are sorted by theirs, and each is made to
// reach as far as the next. A gap at the start gets a member of its own.
func (s *shaper) arrange(structure *shape) {
	names := s.memberNames(structure.source)
	inOrder := slices.Clone(structure.parts)
	order.Stable(inOrder, func(a, b *shape) int { return cmp.Compare(a.offset, b.offset) })

	var members []member
	var start, end uint32 // of the member before
	var free uint32       // where the next may start
	structure.align = 1
	if inOrder[0].offset > 0 {
		members = append(members, member{name: "padding", typ: s.u32()})
		end, free, structure.align = 4, 4, 4
	}
	for _, part := range inOrder {
		if s.explicit {
			s.require(part.offset >= free && part.offset%part.align == 0)
			s.require(!s.uniform || !s.m.IsAggregate(part.typ) || part.offset%16 == 0)
			if part.offset > roundUp(end, part.align) {
				members[len(members)-1].decorations = sized(part.offset - start)
			}
		}
		start, end = part.offset, part.offset+part.size
		free = end
		if s.uniform && s.m.Op(part.typ) == spirv.OpTypeStruct {
			free = roundUp(end, 16)
		}
		members = append(members, member{name: names[part.index], typ: part.typ})
		part.index = uint32(len(members) - 1)
		structure.align = max(structure.align, part.align)
	}
	structure.typ = s.structure(identifier(s.from.Name(structure.source)), members)
	structure.size = roundUp(end, structure.align)
}
