package convert

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A buffer whose layout no WGSL type has, such as one with a vec3 at offset 4, becomes an array of words.

func (c *converter) wordsType(v ir.ID, s *shape, uniform bool) ir.ID {
	m, word, bytes := c.m, c.u32(), uint32(4)
	if uniform {
		word, bytes = m.Vector(word, 4), 16
	} else if c.knows(hasAtomics, v) {
		word = c.atomicType(false)
	}
	if size, bounded := c.extent(s); bounded {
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
		size, _ = c.extent(s.parts[0])
		return s.size - s.stride + size, true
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
	return c.chain(p.pointer, c.uintOp(spirv.OpShiftRightLogical, index, m.Uint(2)), c.uintOp(spirv.OpBitwiseAnd, index, m.Uint(3)))
}

func (c *converter) loadWord(p place, t ir.ID) ir.ID {
	m, word := c.m, c.loadDirectly(c.word(p))
	if m.Width(t) == 32 {
		return c.cast(word, t)
	}
	half := c.uintOp(spirv.OpBitwiseAnd, c.uintOp(spirv.OpShiftRightLogical, p.offset, m.Uint(1)), m.Uint(1))
	return c.emit(spirv.OpVectorExtractDynamic, t, c.cast(word, m.Vector(t, 2)), half)
}

func (c *converter) storeWord(p place, v ir.ID) {
	if c.m.Width(c.m.Type(v)) != 32 {
		refuse("storing a 16-bit float in a buffer with this layout")
	}
	c.storeDirectly(c.word(p), c.cast(v, c.u32()))
}
