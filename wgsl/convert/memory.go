package convert

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A place is what a pointer becomes.
type place struct {
	pointer  ir.ID
	variable ir.ID  // in SPIR-V
	shape    *shape // nil where memory has the types of values
	offset   ir.ID  // in bytes, if pointer is to an array of words
	// Inside a matrix or vector, the shape stays that of the whole. These are the indices that have been taken.
	column, row ir.ID
	member      int // of an input or output block, plus one
}

// inWords reports whether the place is in a buffer that has become an array of words.
func (p place) inWords() bool { return p.offset != ir.None }

// place converts a pointer. A variable at module scope is declared when it is first used.
func (c *converter) place(pointer ir.ID) place {
	p, ok := c.places[pointer]
	if !ok {
		if c.from.Op(pointer) != spirv.OpVariable {
			c.refusePointer(c.from.Type(pointer))
		}
		p = c.global(pointer)
		c.places[pointer] = p
	}
	return p
}

func (c *converter) global(v ir.ID) place {
	from := c.from
	switch class := from.StorageClass(v); class {
	case spirv.StorageClassInput, spirv.StorageClassOutput, spirv.StorageClassPrivate:
		t := c.typeOf(from.Pointee(v))
		initializer := c.m.Null(t)
		if from.NumArgs(v) > 0 {
			initializer = c.moduleValue(from.Arg(v, 0))
		}
		private := c.variable(spirv.StorageClassPrivate, t, initializer, identifier(from.Name(v)))
		if class == spirv.StorageClassPrivate && c.m.IsConstant(initializer) {
			c.m.At(private).Flags |= from.At(v).Flags & ir.ReadOnly
		}
		return place{pointer: private, variable: v}
	case spirv.StorageClassUniform:
		if from.Decoration(from.Pointee(v), spirv.DecorationBufferBlock) != ir.None {
			class = spirv.StorageClassStorageBuffer // as it was spelt before SPIR-V 1.3
		}
		return c.buffer(v, class)
	case spirv.StorageClassPushConstant:
		return c.buffer(v, spirv.StorageClassUniform)
	case spirv.StorageClassStorageBuffer:
		return c.buffer(v, class)
	case spirv.StorageClassWorkgroup:
		return c.workgroupVariable(v)
	case spirv.StorageClassUniformConstant: // neither an image nor a sampler, which are handles
		refuseByName(from.Op(from.Pointee(v)).String())
	default:
		refuseByName("the storage class " + spirv.KindStorageClass.Name(class))
	}
	return place{}
}

// chain leads into what a pointer points to.
func (c *converter) chain(pointer ir.ID, indices ...ir.ID) ir.ID {
	m, t := c.m, c.m.Pointee(pointer)
	for _, index := range indices {
		i, _ := m.Bits(index)
		t = m.Part(t, uint32(i))
	}
	return c.emit(spirv.OpAccessChain, m.Pointer(m.StorageClass(pointer), t), append([]ir.ID{pointer}, indices...)...)
}

// step goes from a place to one of its parts.
func (c *converter) step(p place, index ir.ID) place {
	m, s := c.m, p.shape
	i, _ := m.Bits(index)
	if s == nil {
		if p.member == 0 {
			p.member = int(i) + 1
		}
		p.pointer = c.chain(p.pointer, index)
		return p
	}
	switch op := c.from.Op(s.source); {
	case op == spirv.OpTypeMatrix && p.column == ir.None:
		p.column = index
	case op == spirv.OpTypeMatrix || op == spirv.OpTypeVector:
		p.row = index
	case op == spirv.OpTypeStruct:
		return c.stepToMember(p, s.parts[i])
	default:
		return c.stepToElement(p, index)
	}
	return p
}

func (c *converter) stepToMember(p place, member *shape) place {
	p.shape = member
	if p.inWords() {
		p.offset = c.uintOp(spirv.OpIAdd, p.offset, c.m.Uint(member.offset))
	} else {
		p.pointer = c.chain(p.pointer, c.m.Uint(member.index))
	}
	return p
}

func (c *converter) stepToElement(p place, index ir.ID) place {
	array := p.shape
	p.shape = array.parts[0]
	switch {
	case p.inWords():
		p.offset = c.advance(p.offset, index, array.stride)
	case p.shape.wrapped:
		p.pointer = c.chain(p.pointer, index, c.m.Uint(0))
	default:
		p.pointer = c.chain(p.pointer, index)
	}
	return p
}

// settle applies the indices into a matrix or vector. It reports whether one access then reaches a value of type t.
func (c *converter) settle(p place, t ir.ID) (settled place, whole bool) {
	m, s := c.m, p.shape
	if s == nil {
		return p, true
	}
	major, minor := p.column, p.row
	if s.rowMajor {
		major, minor = minor, major
	}
	if p.inWords() {
		if major != ir.None {
			p.offset = c.advance(p.offset, major, s.stride)
		}
		if minor != ir.None {
			p.offset = c.advance(p.offset, minor, uint32(c.from.Width(s.source)/8))
		}
		return p, m.IsScalar(t)
	}
	if s.rowMajor && !m.IsScalar(t) {
		return p, false
	}
	for _, index := range [...]ir.ID{major, minor} {
		if index != ir.None && !m.IsScalar(m.Pointee(p.pointer)) {
			p.pointer = c.chain(p.pointer, index)
		}
	}
	return p, m.Pointee(p.pointer) == t || m.IsScalar(t)
}

// isTransposed reports whether a place holds a row-major matrix with nothing between its rows.
func (c *converter) isTransposed(p place, t ir.ID) bool {
	return p.shape != nil && p.shape.rowMajor && c.m.Op(t) == spirv.OpTypeMatrix && !p.inWords() &&
		c.m.Count(c.m.Arg(p.shape.typ, 0)) == c.m.Count(t)
}

// load reads a value of type t, part by part where memory has another type.
func (c *converter) load(p place, t ir.ID) ir.ID {
	c.touch(p, ir.None)
	settled, whole := c.settle(p, t)
	switch {
	case c.isTransposed(p, t):
		return c.emit(spirv.OpTranspose, t, c.loadDirectly(p.pointer))
	case !whole:
		return c.build(t, func(i uint32) ir.ID { return c.load(c.step(p, c.m.Uint(i)), c.m.Part(t, i)) })
	case p.inWords():
		return c.loadWord(settled)
	default:
		return c.cast(c.loadDirectly(settled.pointer), t)
	}
}

func (c *converter) store(p place, v ir.ID) {
	c.touch(p, v)
	settled, whole := c.settle(p, c.m.Type(v))
	switch {
	case c.isTransposed(p, c.m.Type(v)):
		c.storeDirectly(p.pointer, c.emit(spirv.OpTranspose, p.shape.typ, v))
	case !whole:
		for i := range uint32(c.countOf(c.m, c.m.Type(v))) {
			c.store(c.step(p, c.m.Uint(i)), c.extract(v, i))
		}
	case p.inWords():
		c.storeWord(settled, v)
	default:
		c.storeDirectly(settled.pointer, v)
	}
}

// touch notes an access, with the value if it is a store.
func (c *converter) touch(p place, stored ir.ID) {
	switch class := c.from.StorageClass(p.variable); {
	case class == spirv.StorageClassInput || class == spirv.StorageClassOutput:
		c.touchVarying(p, stored)
		c.computeInput(p)
	case stored != ir.None && p.shape != nil && class != spirv.StorageClassWorkgroup:
		c.writesMemory = true
		if c.m.Has(c.m.Root(p.pointer), ir.ReadOnly) {
			c.learn(isWritten, p.variable, 0)
		}
	}
}

// holdsAtomic relies on atomics being the only integer types with a decoration.
func (c *converter) holdsAtomic(pointer ir.ID) bool {
	return c.m.Op(c.m.Pointee(pointer)) == spirv.OpTypeInt && c.m.Has(c.m.Pointee(pointer), ir.Decorated)
}

func (c *converter) loadDirectly(pointer ir.ID) ir.ID {
	if c.holdsAtomic(pointer) {
		return c.atomicOp(spirv.OpAtomicLoad, pointer)
	}
	return c.emit(spirv.OpLoad, c.m.Pointee(pointer), pointer)
}

func (c *converter) storeDirectly(pointer, v ir.ID) {
	if c.holdsAtomic(pointer) {
		c.atomicOp(spirv.OpAtomicStore, pointer, v)
	} else {
		c.emit(spirv.OpStore, ir.None, pointer, v)
	}
}

// arrayLength counts the elements of a buffer's last member.
func (c *converter) arrayLength(p place, member uint32) ir.ID {
	array := c.step(p, c.m.Uint(member))
	length := c.emit(spirv.OpArrayLength, c.u32(), array.pointer)
	if !p.inWords() {
		return length
	}
	bufferBytes := c.uintOp(spirv.OpIMul, length, c.m.Uint(4))
	arrayBytes := c.uintOp(spirv.OpISub, bufferBytes, array.offset)
	return c.uintOp(spirv.OpUDiv, arrayBytes, c.m.Uint(array.shape.stride))
}
