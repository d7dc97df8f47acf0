package convert

import (
	"math"
	"math/bits"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl"
)

// An imageCall is an image instruction on its way to the WGSL form.
type imageCall struct {
	*converter
	handle
	op      spirv.Op
	texture wgsl.Texture
	texel   ir.ID   // the type of four components
	args    []ir.ID // the coordinates, and then what must follow them
	extra   [32][]ir.ID
}

func (c *converter) image(v ir.ID) ir.ID {
	m, from := c.m, c.from
	call := imageCall{converter: c, handle: c.handle(from.Arg(v, 0)), op: from.Op(v)}
	dim := c.imageTypeOf(call.handle.image).dim
	if c.isNarrow(from.Type(v)) {
		refuse("16-bit texels")
	}
	if dim == spirv.DimBuffer {
		return c.texelBufferAccess(v, call.handle.image)
	}
	image := c.loadDirectly(c.texture(call.handle.image))
	if partner := c.partners[call.handle.image]; partner != ir.None {
		// The host binds both halves, whether or not this shader filters.
		if sampler := c.sampler(partner); !c.paired[sampler] {
			c.entry.Uses, c.paired[sampler] = append(c.entry.Uses, sampler), true
		}
	}
	call.texture, _ = wgsl.TextureOf(m, m.Type(image))
	call.texel = m.Vector(m.Arg(m.Type(image), 0), 4)
	for _, arg := range from.Args(v)[1:] {
		call.args = append(call.args, c.value(arg))
	}
	t := c.typeOf(from.Type(v))
	if call.op >= spirv.OpImageQueryFormat {
		return c.emit(call.op, t, append([]ir.ID{image}, call.args...)...)
	}
	if lits := from.Lits(v); len(lits) > 0 {
		call.takeOperands(lits[0])
	}
	if dim == spirv.DimSubpassData { // its coordinates count from the fragment's own pixel
		pixel := c.resize(c.addedInput(spirv.BuiltInPosition, m.Vector(m.FloatType(32), 4)), 2)
		offset := c.resize(call.args[0], 2)
		call.op, call.args[0] = spirv.OpImageFetch, c.op(spirv.OpIAdd, offset, c.emit(spirv.OpConvertFToS, m.Type(offset), pixel))
	}
	if call.op == spirv.OpImageFetch || call.op >= spirv.OpImageRead {
		return call.access(image, t)
	}
	return call.sample(image, t)
}

// operand is the place of an image operand in extra.
func operand(bit uint32) int { return bits.TrailingZeros32(bit) }

// takeOperands moves the image operands from the end of args to extra.
func (c *imageCall) takeOperands(mask uint32) {
	const supported = spirv.ImageOperandsBias | spirv.ImageOperandsLod | spirv.ImageOperandsGrad |
		spirv.ImageOperandsConstOffset | spirv.ImageOperandsOffset | spirv.ImageOperandsSample
	const ignored = spirv.ImageOperandsNonPrivateTexel | spirv.ImageOperandsSignExtend | spirv.ImageOperandsZeroExtend |
		spirv.ImageOperandsNontemporal
	for mask &^= ignored; mask != 0; {
		bit, count := uint32(1)<<(bits.Len32(mask)-1), 1
		if bit&supported == 0 {
			refuse("the image operand " + spirv.KindImageOperands.Name(bit))
		} else if bit == spirv.ImageOperandsGrad {
			count = 2
		}
		mask &^= bit
		if bit == spirv.ImageOperandsOffset {
			bit = spirv.ImageOperandsConstOffset
		}
		c.args, c.extra[operand(bit)] = c.args[:len(c.args)-count], slices.Clone(c.args[len(c.args)-count:])
	}
}

func (c *imageCall) finish(first, t ir.ID) ir.ID {
	args, mask := append([]ir.ID{first}, c.args...), uint32(0)
	for i, values := range c.extra {
		args = append(args, values...)
		if values != nil {
			mask |= 1 << i
		}
	}
	if mask == 0 {
		return c.emit(c.op, t, args...)
	}
	return c.emitLits(c.op, t, args, mask)
}

// resize keeps the first components of a scalar or vector, or adds zeros.
func (c *converter) resize(v ir.ID, lanes int) ir.ID {
	m := c.m
	has, scalar := m.Lanes(m.Type(v)), m.Scalar(m.Type(v))
	switch {
	case has == lanes:
		return v
	case lanes == 1:
		return c.extract(v, 0)
	case lanes < has:
		return c.emitLits(spirv.OpVectorShuffle, m.Vector(scalar, lanes), []ir.ID{v, v}, []uint32{0, 1, 2}[:lanes]...)
	}
	return c.emit(spirv.OpCompositeConstruct, m.Vector(scalar, lanes), v, m.Null(m.Vector(scalar, lanes-has)))
}

func (c *imageCall) coordinateCount() int {
	if c.texture.Is(wgsl.Arrayed) {
		return c.texture.Coords() + 1
	}
	return c.texture.Coords()
}

// texelAs gives a texel the type that the SPIR-V reads it as.
func (c *converter) texelAs(texel, t ir.ID) ir.ID {
	if c.m.Width(t) != 32 {
		refuse("16-bit texels")
	}
	return c.cast(c.resize(texel, c.m.Lanes(t)), t)
}

// access converts a fetch, a read or a write.
func (c *imageCall) access(image, t ir.ID) ir.ID {
	c.args[0] = c.resize(c.args[0], c.coordinateCount())
	if offset := &c.extra[operand(spirv.ImageOperandsConstOffset)]; *offset != nil {
		c.args[0], *offset = c.converter.op(spirv.OpIAdd, c.args[0], c.resize((*offset)[0], c.coordinateCount())), nil
	}
	switch level := &c.extra[operand(spirv.ImageOperandsLod)]; {
	case c.op == spirv.OpImageWrite:
		c.learn(isWritten, c.handle.image, 0)
		c.args[1], c.writesMemory = c.cast(c.resize(c.args[1], 4), c.texel), true
		return c.finish(image, ir.None)
	case c.op == spirv.OpImageRead:
		c.learn(isRead, c.handle.image, 0)
	case *level == nil && !c.texture.Is(wgsl.Multisampled):
		*level = []ir.ID{c.m.Uint(0)}
	}
	return c.texelAs(c.finish(image, c.texel), t)
}

func (c *imageCall) sample(image, t ir.ID) ir.ID {
	m := c.m
	if c.op >= spirv.OpImageSampleProjImplicitLod && c.op <= spirv.OpImageSampleProjDrefExplicitLod {
		c.project()
	}
	c.args[0] = c.resize(c.args[0], c.coordinateCount())
	compares := c.op == spirv.OpImageSampleDrefImplicitLod || c.op == spirv.OpImageSampleDrefExplicitLod || c.op == spirv.OpImageDrefGather
	if gradients := &c.extra[operand(spirv.ImageOperandsGrad)]; compares && *gradients != nil && m.IsNull((*gradients)[0]) &&
		m.IsNull((*gradients)[1]) { // that is how GLSL asks a shadow array for level 0
		*gradients, c.extra[operand(spirv.ImageOperandsLod)] = nil, []ir.ID{m.Null(m.FloatType(32))}
	}
	if !compares && c.partners[c.handle.image] != ir.None && c.imageTypeOf(c.handle.image).isDepth && !c.knows(isFiltered, c.handle.image) {
		c.learn(isFiltered, c.handle.image, 0)
		return m.Null(t) // Convert starts again
	}
	level, offset := c.extra[operand(spirv.ImageOperandsLod)], c.extra[operand(spirv.ImageOperandsConstOffset)]
	switch varies := c.extra[operand(spirv.ImageOperandsBias)] != nil || c.extra[operand(spirv.ImageOperandsGrad)] != nil; {
	case compares && (varies || level != nil && !m.IsNull(level[0])):
		refuse("a depth comparison with a bias, gradients or a level other than 0")
	case offset != nil && !m.IsConstant(offset[0]):
		refuse("texel offsets that are not constant")
	case c.texture.Dim() == wgsl.Dim1D && (varies || offset != nil):
		refuse("sampling a 1D image with a bias, gradients or an offset")
	case c.op < spirv.OpImageGather && m.Op(m.Scalar(c.texel)) == spirv.OpTypeInt:
		refuse("sampling an image of integers")
	case compares:
		c.learnCompared(c.handle.image)
		c.learnCompared(c.handle.sampler)
	case c.compares(c.handle.sampler):
		refuse("a sampler that is used both with and without a depth comparison")
	case c.texture.Is(wgsl.Depth) && (varies || level != nil && !c.isWhole(level[0])):
		refuse("sampling a depth texture with a bias, gradients or a level that may not be a whole number")
	case c.texture.Is(wgsl.Depth) && c.op == spirv.OpImageGather && !m.IsNull(c.args[1]):
		refuse("gathering any but the first component of a depth texture")
	}
	pair := m.Intern(spirv.OpTypeSampledImage, ir.None, []ir.ID{m.Type(image)}, nil)
	sampled := c.emit(spirv.OpSampledImage, pair, image, c.loadDirectly(c.converter.sampler(c.handle.sampler)))
	if compares {
		return c.finish(sampled, t)
	}
	return c.texelAs(c.finish(sampled, c.texel), t)
}

// isWhole reports whether a float is sure to have no fraction.
func (c *converter) isWhole(v ir.ID) bool {
	switch c.m.Op(v) {
	case spirv.OpConvertSToF, spirv.OpConvertUToF, spirv.GLSLFloor, spirv.GLSLCeil, spirv.GLSLTrunc, spirv.GLSLRoundEven:
		return true
	}
	bits, isConstant := c.m.Bits(v)
	x := sem.Float(bits, c.m.Width(c.m.Type(v)))
	return isConstant && x == math.Floor(x)
}

// project divides the coordinates, and any depth, by the coordinate after them.
func (c *imageCall) project() {
	count := c.texture.Coords()
	q, coordinates := c.extract(c.args[0], uint32(count)), c.resize(c.args[0], count)
	if c.op >= spirv.OpImageSampleProjDrefImplicitLod {
		c.args[1] = c.converter.op(spirv.OpFDiv, c.args[1], q)
	}
	divisor := q
	if count > 1 {
		divisor = c.build(c.m.Type(coordinates), func(uint32) ir.ID { return q })
	}
	c.args[0] = c.converter.op(spirv.OpFDiv, coordinates, divisor)
	c.op -= spirv.OpImageSampleProjImplicitLod - spirv.OpImageSampleImplicitLod
}
