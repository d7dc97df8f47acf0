package interp

import "github.com/shaderopt/shaderopt/spirv"

// A shape is a type together with its layout: in cells, or in bytes if it came from inBytes.
type shape struct {
	op      spirv.Op
	id      spirv.ID
	cells   int    // how many scalars a value has
	scalar  Scalar // of a scalar, vector or matrix
	element *shape // of a vector, matrix or array
	count   int    // of elements; zero for a runtime array
	stride  uint64
	members []member
	size    uint64 // in bytes, without a runtime array

	class   uint32   // of a pointer
	pointee spirv.ID // may be declared after the pointer
	image   *imageType
	refusal Unsupported // why no value can have this type
	bytes   *shape      // caches inBytes
}

type member struct {
	*shape
	offset uint64
}

// child is the part of a composite at an index, and where it starts.
func (s *shape) child(index uint64) (*shape, uint64) {
	if s.op == spirv.OpTypeStruct {
		return s.members[index].shape, s.members[index].offset
	}
	return s.element, index * s.stride
}

// walk visits every scalar in order. A runtime array gets the given length.
func (s *shape) walk(offset uint64, length int, visit func(offset uint64, scalar Scalar)) {
	switch {
	case s.op == spirv.OpTypeStruct:
		for _, m := range s.members {
			m.walk(offset+m.offset, length, visit)
		}
	case s.element != nil && s.element.cells > 0:
		count := s.count
		if s.op == spirv.OpTypeRuntimeArray {
			count = length
		}
		for i := range uint64(count) {
			s.element.walk(offset+i*s.stride, length, visit)
		}
	case s.cells > 0:
		visit(offset, s.scalar)
	}
}

func (s *shape) isArray() bool { return s.op == spirv.OpTypeArray || s.op == spirv.OpTypeRuntimeArray }

func (c *compiler) declareType(in *spirv.Inst, words []uint32) {
	s := &shape{op: in.Op, id: in.Result, cells: 1}
	c.info(in.Result).shape = s
	switch in.Op {
	case spirv.OpTypeVoid, spirv.OpTypeFunction:
		s.cells = 0
	case spirv.OpTypeBool:
		s.scalar = Scalar{Bool, 1}
	case spirv.OpTypeInt:
		s.scalar = Scalar{Int, uint8(words[0])}
	case spirv.OpTypeFloat:
		if s.scalar = (Scalar{Float, uint8(words[0])}); len(words) > 1 {
			s.refusal = "floats that are not IEEE 754"
		}
	case spirv.OpTypeVector, spirv.OpTypeMatrix:
		s.repeat(c.shape(words[0]), uint64(words[1]))
		s.scalar = s.element.scalar
	case spirv.OpTypeArray:
		length, known := c.constant(words[1])
		if s.repeat(c.shape(words[0]), length); !known || length == 0 {
			s.refusal = "an array whose length is not a positive constant"
		}
	case spirv.OpTypeRuntimeArray:
		s.repeat(c.shape(words[0]), 0)
	case spirv.OpTypeStruct:
		s.cells = 0
		for _, id := range words {
			part := c.shape(id)
			s.members = append(s.members, member{part, uint64(s.cells)})
			s.cells, s.refusal = min(s.cells+part.cells, MaxCells+1), max(s.refusal, part.refusal)
		}
	case spirv.OpTypePointer:
		s.scalar, s.class, s.pointee = Scalar{Pointer, 64}, words[0], words[1]
	case spirv.OpTypeImage:
		s.scalar, s.image = Scalar{handle, 64}, newImageType(c.shape(words[0]).scalar, words)
	case spirv.OpTypeSampledImage:
		s.scalar, s.image = Scalar{handle, 64}, c.shape(words[0]).image
	case spirv.OpTypeSampler:
		s.scalar = Scalar{handle, 64}
	default:
		s.refusal = Unsupported(in.Op.String())
	}
}

func (s *shape) repeat(element *shape, count uint64) {
	s.element = element
	s.count = int(min(count, 1<<30))
	s.stride = uint64(element.cells)
	s.refusal = element.refusal
	s.cells = int(min(uint64(s.count)*s.stride, MaxCells+1))
}

func (c *compiler) shape(id spirv.ID) *shape { return c.info(id).shape }

// inBytes lays a type out as its decorations say. Where they are missing, it is packed.
func (c *compiler) inBytes(s *shape) *shape {
	if s.bytes == nil {
		s.bytes = c.layOut(s, 0, false)
	}
	return s.bytes
}

func (c *compiler) layOut(logical *shape, matrixStride uint64, rowMajor bool) *shape {
	s := *logical
	switch {
	case s.op == spirv.OpTypeStruct:
		if logical.bytes != nil {
			return logical.bytes
		}
		logical.bytes, s.members = &s, make([]member, len(s.members))
		for i, m := range logical.members {
			stride, _ := c.decoration(s.id, i, spirv.DecorationMatrixStride)
			part := c.layOut(m.shape, uint64(stride), c.has(s.id, i, spirv.DecorationRowMajor))
			offset := (s.size + 7) &^ 7
			if declared, ok := c.decoration(s.id, i, spirv.DecorationOffset); ok {
				offset = uint64(declared)
			}
			s.members[i], s.size = member{part, offset}, max(s.size, offset+part.size)
		}
	case s.op == spirv.OpTypeMatrix && rowMajor:
		column := c.layOut(s.element, 0, false)
		s.element, s.stride, column.stride = column, column.stride, matrixStride
		s.size = uint64(column.count) * matrixStride
	case s.element != nil:
		s.element = c.layOut(s.element, matrixStride, rowMajor)
		s.stride = max(s.element.size, 1)
		if declared, ok := c.decoration(s.id, whole, spirv.DecorationArrayStride); ok {
			s.stride = max(uint64(declared), 1)
		} else if s.op == spirv.OpTypeMatrix && matrixStride != 0 {
			s.stride = matrixStride
		}
		s.size = min(uint64(s.count)*s.stride, 1<<32)
	case s.scalar.Kind == handle:
		panic(Unsupported("images and samplers in buffers"))
	default:
		s.size = uint64(s.scalar.Bytes())
	}
	return &s
}

// inBuffer reports whether a storage class is addressed in bytes.
func inBuffer(class uint32) bool {
	switch class {
	case spirv.StorageClassUniform, spirv.StorageClassStorageBuffer, spirv.StorageClassPushConstant,
		spirv.StorageClassPhysicalStorageBuffer, spirv.StorageClassImage, spirv.StorageClassAtomicCounter:
		return true
	}
	return false
}
