package convert

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// workgroupVariable declares a variable in workgroup memory, whose layout nothing outside the shader sees.
func (c *converter) workgroupVariable(v ir.ID) place {
	s := shaper{converter: c, variable: v, fits: true}
	whole := s.shape(c.from.Pointee(v), 0, false)
	if !s.fits || c.from.Traits&ir.SharedAliases != 0 {
		refuse("workgroup memory with an explicit layout, or with atomics that are not whole integers")
	}
	pointer := c.variable(spirv.StorageClassWorkgroup, whole.typ, c.m.Null(whole.typ), identifier(c.from.Name(v)))
	return place{pointer: pointer, variable: v, shape: whole}
}

// buffer declares a uniform or storage buffer: with types that have its layout if there are any, and otherwise as words.
func (c *converter) buffer(v ir.ID, class uint32) place {
	m, from := c.m, c.from
	if from.Op(from.Pointee(v)) != spirv.OpTypeStruct {
		c.refuseResource(v, "buffers")
	}
	isUniform := class == spirv.StorageClassUniform
	s := shaper{converter: c, variable: v, explicit: true, uniform: isUniform, fits: true}
	p := place{variable: v, shape: s.shape(from.Pointee(v), 0, false)}
	if !isUniform && c.isView(v) {
		p.pointer = c.viewedWords(v, p.shape)
		p.offset = m.Uint(0)
		return p
	}
	t := p.shape.typ
	if !s.fits {
		t = c.wordsType(v, p.shape, isUniform)
		p.offset = m.Uint(0)
	}
	p.pointer = c.resource(v, class, t)
	if isUniform {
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
	if p := c.places[first]; p.inWords() {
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
