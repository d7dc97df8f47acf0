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

// A handle is what an image, a sampler or a pointer to one becomes: the SPIR-V variables that they come from.
type handle struct{ image, sampler ir.ID }

func (c *converter) isHandle(t ir.ID) bool {
	op := c.from.Op(t)
	return op >= spirv.OpTypeImage && op <= spirv.OpTypeSampledImage ||
		op == spirv.OpTypePointer && c.from.Lit(t, 0) == spirv.StorageClassUniformConstant
}

func (c *converter) handle(v ir.ID) handle {
	if h, ok := c.handles[v]; ok {
		return h
	}
	if c.from.Op(v) != spirv.OpVariable {
		refuse("choosing a texture or sampler at run time")
	}
	switch t := c.from.Pointee(v); c.from.Op(t) {
	case spirv.OpTypeImage:
		return handle{image: v}
	case spirv.OpTypeSampler:
		return handle{sampler: v}
	case spirv.OpTypeSampledImage:
		return handle{v, v}
	case spirv.OpTypeArray, spirv.OpTypeRuntimeArray:
		refuse("arrays of textures or samplers")
	default:
		refuse(c.from.Op(t).String())
	}
	return handle{}
}

func (c *converter) newHandle(v ir.ID) handle {
	switch op := c.from.Op(v); {
	case op == spirv.OpSampledImage:
		return handle{c.handle(c.from.Arg(v, 0)).image, c.handle(c.from.Arg(v, 1)).sampler}
	case op != spirv.OpLoad && op != spirv.OpImage && op != spirv.OpCopyObject && !ir.IsAccessChain(op):
		refuse("choosing a texture or sampler at run time")
	}
	return c.handle(c.from.Arg(v, 0))
}

// texture returns the WGSL variable for an image.
func (c *converter) texture(v ir.ID) ir.ID {
	m, from := c.m, c.from
	if p, ok := c.places[v]; ok {
		return p.pointer
	}
	t := from.Pointee(v)
	if from.Op(t) == spirv.OpTypeSampledImage {
		t = from.Arg(t, 0)
	}
	lits := from.Lits(t)
	dim, arrayed, multisampled, isStorage := lits[0], lits[2], lits[3], lits[4] == 2
	if dim > spirv.DimCube {
		refuse("images of the dimension " + spirv.KindDim.Name(dim))
	}
	texture, format := wgsl.Texture(dim)|wgsl.Texture(arrayed)*wgsl.Arrayed|wgsl.Texture(multisampled)*wgsl.Multisampled, 0
	if isStorage {
		texture |= wgsl.StorageTexture
		format = slices.IndexFunc(wgsl.Formats[:], func(f wgsl.FormatInfo) bool { return f.SPIRV == lits[5] })
		if format <= 0 {
			refuse("storage images of the format " + spirv.KindImageFormat.Name(lits[5]))
		}
	} else if c.knows(isCompared, v) {
		texture |= wgsl.Depth
	}
	if texture.String() == "" || from.Width(from.Arg(t, 0)) != 32 {
		refuse("this kind of " + spirv.KindDim.Name(dim) + " image (arrayed, multisampled, depth, storage or not 32-bit)")
	}
	imageType := wgsl.ImageType(m, texture, c.typeOf(from.Arg(t, 0)), wgsl.Format(format))
	made := c.resource(v, spirv.StorageClassUniformConstant, imageType, false)
	if isStorage && !c.knows(isWritten, v) && (c.knows(isRead, v) || from.Decoration(v, spirv.DecorationNonReadable) == ir.None) {
		m.Decorate(made, spirv.DecorationNonWritable)
	} else if isStorage && !c.knows(isRead, v) {
		m.Decorate(made, spirv.DecorationNonReadable)
	}
	c.places[v] = place{pointer: made}
	return made
}

// sampler returns the WGSL variable for a sampler, or for that of a combined image.
func (c *converter) sampler(v ir.ID) ir.ID {
	if c.values[v] == ir.None {
		t := c.m.New(spirv.OpTypeSampler, ir.None, nil, nil)
		if c.knows(isCompared, v) {
			c.m.Decorate(t, wgsl.DecorationComparison)
		}
		c.values[v] = c.resource(v, spirv.StorageClassUniformConstant, c.m.Unique(t), c.from.Op(c.from.Pointee(v)) != spirv.OpTypeSampler)
	}
	return c.values[v]
}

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
	image := c.loadDirectly(c.texture(call.handle.image))
	if variable := call.handle.image; from.Op(from.Pointee(variable)) == spirv.OpTypeSampledImage {
		// The host binds both halves, whether or not this shader filters.
		if sampler := c.sampler(variable); !c.paired[sampler] {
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

func (c *imageCall) result(texel, t ir.ID) ir.ID {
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
	return c.result(c.finish(image, c.texel), t)
}

func (c *imageCall) sample(image, t ir.ID) ir.ID {
	m := c.m
	if c.op >= spirv.OpImageSampleProjImplicitLod && c.op <= spirv.OpImageSampleProjDrefExplicitLod {
		c.project()
	}
	c.args[0] = c.resize(c.args[0], c.coordinateCount())
	compares := c.op == spirv.OpImageSampleDrefImplicitLod || c.op == spirv.OpImageSampleDrefExplicitLod || c.op == spirv.OpImageDrefGather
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
		c.learn(isCompared, c.handle.image, 0)
		c.learn(isCompared, c.handle.sampler, 0)
	case c.knows(isCompared, c.handle.sampler):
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
	return c.result(c.finish(sampled, c.texel), t)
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
