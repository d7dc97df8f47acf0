package convert

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl"
)

// A buffer whose layout no WGSL type has, such as one with a vec3 at offset 4, becomes an array of words.
// So does one with 8- or 16-bit integers, and one that is written through two declarations.

// wordsType is the type of that array. A uniform array must have a stride of 16 bytes, so there the words come in fours.
func (c *converter) wordsType(v ir.ID, s *shape, uniform bool) ir.ID {
	m := c.m
	word, bytes := c.u32(), uint32(4)
	if uniform {
		word, bytes = m.Vector(word, 4), 16
	} else if c.knows(hasAtomics, c.firstView(v)) {
		word = wgsl.AtomicType(m, false)
	}
	size, bounded := c.extent(s)
	if bounded && !c.knows(hasViews, c.firstView(v)) { // another view may be longer
		return m.Intern(spirv.OpTypeArray, ir.None, []ir.ID{word, m.Uint(roundUp(size, bytes) / bytes)}, nil)
	}
	return m.Intern(spirv.OpTypeRuntimeArray, ir.None, []ir.ID{word}, nil)
}

// extent is where the last byte of a shape ends.
func (c *converter) extent(s *shape) (size uint32, bounded bool) {
	switch c.from.Op(s.source) {
	case spirv.OpTypeRuntimeArray:
		return 0, false
	case spirv.OpTypeArray:
		lastStart := s.size - s.stride
		lastSize, _ := c.extent(s.parts[0])
		return lastStart + lastSize, true
	case spirv.OpTypeMatrix:
		return s.stride * uint32(c.m.Count(s.typ)), true
	case spirv.OpTypeStruct:
		for _, part := range s.parts {
			end, bounded := c.extent(part)
			size = max(size, part.offset+end)
			if !bounded {
				return 0, false
			}
		}
		return size, true
	}
	return s.size, true
}

// advance adds index times stride to an offset.
func (c *converter) advance(offset, index ir.ID, stride uint32) ir.ID {
	return c.uintOp(spirv.OpIAdd, offset, c.uintOp(spirv.OpIMul, c.cast(index, c.u32()), c.m.Uint(stride)))
}

func (c *converter) uintOp(op spirv.Op, x, y ir.ID) ir.ID { return c.emit(op, c.u32(), x, y) }

// word points to the word that holds a scalar.
func (c *converter) word(p place) ir.ID {
	m := c.m
	index := c.uintOp(spirv.OpShiftRightLogical, p.offset, m.Uint(2))
	if !m.IsVector(m.Arg(m.Pointee(p.pointer), 0)) {
		return c.chain(p.pointer, index)
	}
	vector := c.uintOp(spirv.OpShiftRightLogical, index, m.Uint(2))
	lane := c.uintOp(spirv.OpBitwiseAnd, index, m.Uint(3))
	return c.chain(p.pointer, vector, lane)
}

// bitOffset is where a scalar starts in its word.
func (c *converter) bitOffset(p place) ir.ID {
	byteInWord := c.uintOp(spirv.OpBitwiseAnd, p.offset, c.m.Uint(3))
	return c.uintOp(spirv.OpShiftLeftLogical, byteInWord, c.m.Uint(3))
}

func (c *converter) loadWord(p place) ir.ID {
	word := c.loadDirectly(c.word(p))
	t := p.shape.source
	if c.from.Width(t) == 32 {
		return c.fromBits(word, ir.None, t)
	}
	return c.fromBits(word, c.bitOffset(p), t)
}

// storeWord needs atomics for part of a word, since other invocations may be writing the rest.
func (c *converter) storeWord(p place, v ir.ID) {
	word := c.word(p)
	bits := c.toBits(v, p.shape.source)
	width := c.from.Width(p.shape.source)
	if width == 32 {
		c.storeDirectly(word, bits)
		return
	}
	c.learn(hasAtomics, c.firstView(p.variable), 0)
	if c.holdsAtomic(word) { // it will when Convert has started again
		offset := c.bitOffset(p)
		mask := c.uintOp(spirv.OpShiftLeftLogical, c.m.Uint(uint32(sem.Mask(width))), offset)
		c.atomicOp(spirv.OpAtomicAnd, word, c.op(spirv.OpNot, mask))
		c.atomicOp(spirv.OpAtomicOr, word, c.uintOp(spirv.OpShiftLeftLogical, bits, offset))
	}
}
