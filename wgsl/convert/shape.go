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
		s.fits = s.fits && !s.facts[fact{isAtomic, s.variable, number}]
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
		result.size, s.fits = result.align*uint32(m.Lanes(t)), false
	}
	if !s.facts[fact{isAtomic, s.variable, result.number}] {
		return
	}
	s.fits = s.fits && m.Op(m.Scalar(t)) == spirv.OpTypeInt
	result.typ, result.align = wgsl.AtomicType(m, m.Scalar(t) == m.IntType(32, true)), 4
	if m.IsVector(t) { // WGSL has no vector of atomics
		result.typ = m.Intern(spirv.OpTypeArray, ir.None, []ir.ID{result.typ, m.Uint(uint32(m.Lanes(t)))}, nil)
	}
}

func vectorLayout(m *ir.Module, t ir.ID) (size, align uint32) {
	layout := wgsl.VectorLayout(m.Width(t) == 16, m.Lanes(t))
	return uint32(layout.Size), layout.Align
}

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
		s.fits = s.fits && stride == matrix.align
	}
	matrix.typ, matrix.size, matrix.stride, matrix.rowMajor = m.Matrix(vector, count), uint32(count)*matrix.align, stride, rowMajor
}

func (s *shaper) elements(array, element *shape) {
	t := element.typ
	array.parts, array.align, array.rowMajor = []*shape{element}, element.align, element.rowMajor
	array.stride, _ = s.from.DecorationValue(array.source, spirv.DecorationArrayStride)
	if natural := roundUp(element.size, element.align); s.explicit && array.stride != natural {
		s.fits = s.fits && array.stride > natural && array.stride%element.align == 0
		element.wrapped = true
		t = s.structure("Padded", []member{{"value", t, [][]uint32{{wgsl.DecorationSize, array.stride}}}})
	}
	s.fits = s.fits && (!s.uniform || array.stride%16 == 0)
	array.typ = s.arrayOf(t, array.source, !s.explicit && array.number == 0)
	array.size = array.stride * uint32(max(s.from.Count(array.source), 1))
}

func (s *shaper) members(structure *shape) {
	t := structure.source
	names, notes := s.memberNames(t), s.memberDecorations(t)
	for i, memberType := range s.from.Args(t) {
		part := s.shape(memberType, notes[i].value(spirv.DecorationMatrixStride), s.explicit && notes[i].has(spirv.DecorationRowMajor))
		part.index = uint32(i)
		if s.explicit {
			part.offset = notes[i].value(spirv.DecorationOffset)
		}
		structure.parts, structure.rowMajor = append(structure.parts, part), structure.rowMajor || part.rowMajor
	}
	inOrder := slices.Clone(structure.parts)
	order.Stable(inOrder, func(a, b *shape) int { return cmp.Compare(a.offset, b.offset) })

	var members []member
	var start, end, free uint32 // of the member before; and where the next may start
	structure.align = 1
	for _, part := range inOrder {
		if len(members) == 0 && part.offset > 0 {
			members, end, free, structure.align = append(members, member{name: "padding", typ: s.u32()}), 4, 4, 4
		}
		if s.explicit {
			isAggregate := s.m.IsAggregate(part.typ)
			s.fits = s.fits && part.offset >= free && part.offset%part.align == 0 && (!s.uniform || !isAggregate || part.offset%16 == 0)
			if part.offset > roundUp(end, part.align) {
				members[len(members)-1].decorations = [][]uint32{{wgsl.DecorationSize, part.offset - start}}
			}
		}
		start, end, free = part.offset, part.offset+part.size, part.offset+part.size
		if s.uniform && s.m.Op(part.typ) == spirv.OpTypeStruct {
			free = roundUp(end, 16)
		}
		members = append(members, member{name: names[part.index], typ: part.typ})
		part.index, structure.align = uint32(len(members)-1), max(structure.align, part.align)
	}
	structure.typ, structure.size = s.structure(identifier(s.from.Name(t)), members), roundUp(end, structure.align)
}

// shaped declares a variable in a buffer or in workgroup memory.
func (c *converter) shaped(v ir.ID, class uint32) place {
	m, from := c.m, c.from
	if class != spirv.StorageClassWorkgroup && from.Op(from.Pointee(v)) != spirv.OpTypeStruct {
		c.refuseResource(v, "buffers")
	}
	s := shaper{
		converter: c, variable: v, explicit: class != spirv.StorageClassWorkgroup, uniform: class == spirv.StorageClassUniform, fits: true,
	}
	p := place{variable: v, shape: s.shape(from.Pointee(v), 0, false)}
	t := p.shape.typ
	switch {
	case !s.explicit && (!s.fits || from.Traits&ir.SharedAliases != 0):
		refuse("workgroup memory with an explicit layout, or with atomics that are not whole integers")
	case !s.explicit:
		p.pointer = c.variable(class, t, m.Null(t), identifier(from.Name(v)))
		return p
	case !s.uniform && c.isView(v):
		p.pointer, p.offset = c.viewedWords(v, p.shape), m.Uint(0)
		return p
	case !s.fits:
		t, p.offset = c.wordsType(v, p.shape, s.uniform), m.Uint(0)
	}
	p.pointer = c.resource(v, class, t)
	if s.uniform {
		m.At(p.pointer).Flags |= ir.Restrict | ir.ReadOnly
		return p
	}
	c.setAccess(p.pointer, c.isReadOnly(v))
	if c.isReadOnly(v) && !c.isDeclaredReadOnly(v) {
		c.changed(ReadOnlyBuffer, p.pointer, "", "is never written, and is declared read-only")
	}
	return p
}

// firstView is the storage buffer that was met first of those that have the binding of v.
func (c *converter) firstView(v ir.ID) ir.ID {
	if c.options.Plan.mayShare || c.from.StorageClass(v) == spirv.StorageClassWorkgroup {
		return v
	}
	r := c.moverOf(v)
	r.namesakes = 0
	if c.views[r] == ir.None {
		c.views[r] = v
	}
	return c.views[r]
}

// isView reports whether a storage buffer must share one variable with others. WebGPU cannot bind writable memory twice.
func (c *converter) isView(v ir.ID) bool {
	first := c.firstView(v)
	if first != v && (!c.isReadOnly(v) || !c.isReadOnly(first)) {
		c.learn(hasViews, first, 0)
	}
	return c.knows(hasViews, first)
}

// viewedWords returns the variable that such buffers share.
func (c *converter) viewedWords(v ir.ID, s *shape) ir.ID {
	first := c.firstView(v)
	if p := c.places[first]; p.offset != ir.None {
		return p.pointer
	}
	r := c.moverOf(v)
	r.namesakes = 0
	words := c.resourceAt(r, v, spirv.StorageClassStorageBuffer, c.wordsType(v, s, false))
	c.setAccess(words, false)
	return words
}

// isReadOnly follows a storage buffer's declaration in a compute shader. A vertex shader can have no other kind,
// and a fragment shader must agree with it.
func (c *converter) isReadOnly(v ir.ID) bool {
	return !c.knows(isWritten, v) && (c.isDeclaredReadOnly(v) || c.entry.Stage != wgsl.Compute || c.options.InferReadOnly)
}

func (c *converter) isDeclaredReadOnly(v ir.ID) bool {
	isWritable := func(member decorations) bool { return !member.has(spirv.DecorationNonWritable) }
	return c.from.Decoration(v, spirv.DecorationNonWritable) != ir.None ||
		!slices.ContainsFunc(c.memberDecorations(c.from.Pointee(v)), isWritable)
}
