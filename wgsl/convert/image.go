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
	source  handle
	opcode  spirv.Op
	texture wgsl.Texture
	texel   ir.ID   // the type of four components
	args    []ir.ID // the coordinates, and then the depth to compare with, the component to gather or the texel to write

	// The image operands that WGSL can express. Each is None if the instruction lacks it.
	bias, level, dx, dy, offset, sampleIndex ir.ID
}

// image converts any instruction that samples, reads, writes or asks about an image.
func (c *converter) image(v ir.ID) ir.ID {
	m, from := c.m, c.from
	call := imageCall{converter: c, source: c.handle(from.Arg(v, 0)), opcode: from.Op(v)}
	dim := c.imageTypeOf(call.source.image).dim
	if c.isNarrow(from.Type(v)) {
		refuse("16-bit texels")
	}
	if dim == spirv.DimBuffer {
		return c.texelBufferAccess(v, call.source.image)
	}
	image := c.loadDirectly(c.texture(call.source.image))
	c.keepPairedSampler(call.source.image)
	call.texture, _ = wgsl.TextureOf(m, m.Type(image))
	call.texel = m.Vector(m.Arg(m.Type(image), 0), 4)
	call.args = c.valuesOf(from.Args(v)[1:])
	t := c.typeOf(from.Type(v))
	if isQuery := call.opcode >= spirv.OpImageQueryFormat; isQuery {
		return c.emit(call.opcode, t, append([]ir.ID{image}, call.args...)...)
	}
	if lits := from.Lits(v); len(lits) > 0 {
		call.takeOperands(lits[0])
	}
	if dim == spirv.DimSubpassData {
		call.fetchAtFragment()
	}
	switch call.opcode {
	case spirv.OpImageFetch, spirv.OpImageRead, spirv.OpImageWrite:
		return call.access(image, t)
	}
	return call.sample(image, t)
}

// keepPairedSampler makes the entry point mention the sampler of a combined image. The host binds both halves,
// whether or not this shader filters.
func (c *converter) keepPairedSampler(image ir.ID) {
	partner := c.partners[image]
	if partner == ir.None {
		return
	}
	sampler := c.sampler(partner)
	if !c.paired[sampler] {
		c.paired[sampler] = true
		c.entry.Uses = append(c.entry.Uses, sampler)
	}
}

// takeOperands moves the image operands out of args. They are at its end, in the order of their bits in the mask.
func (c *imageCall) takeOperands(mask uint32) {
	const ignored = spirv.ImageOperandsNonPrivateTexel | spirv.ImageOperandsSignExtend | spirv.ImageOperandsZeroExtend |
		spirv.ImageOperandsNontemporal
	mask &^= ignored
	for mask != 0 {
		highest := uint32(1) << (bits.Len32(mask) - 1)
		mask &^= highest
		switch highest {
		case spirv.ImageOperandsBias:
			c.bias = c.takeLast()
		case spirv.ImageOperandsLod:
			c.level = c.takeLast()
		case spirv.ImageOperandsGrad:
			c.dy = c.takeLast()
			c.dx = c.takeLast()
		case spirv.ImageOperandsConstOffset, spirv.ImageOperandsOffset:
			c.offset = c.takeLast()
		case spirv.ImageOperandsSample:
			c.sampleIndex = c.takeLast()
		default:
			refuse("the image operand " + spirv.KindImageOperands.Name(highest))
		}
	}
}

func (c *imageCall) takeLast() ir.ID {
	last := c.args[len(c.args)-1]
	c.args = c.args[:len(c.args)-1]
	return last
}

// finish emits the instruction on an image or a sampled image, with the image operands that are left.
func (c *imageCall) finish(image, t ir.ID) ir.ID {
	args := slices.Concat([]ir.ID{image}, c.args)
	var mask uint32
	add := func(bit uint32, value ir.ID) {
		if value != ir.None {
			mask |= bit
			args = append(args, value)
		}
	}
	add(spirv.ImageOperandsBias, c.bias)
	add(spirv.ImageOperandsLod, c.level)
	add(spirv.ImageOperandsGrad, c.dx)
	add(spirv.ImageOperandsGrad, c.dy)
	add(spirv.ImageOperandsConstOffset, c.offset)
	add(spirv.ImageOperandsSample, c.sampleIndex)
	if mask == 0 {
		return c.emit(c.opcode, t, args...)
	}
	return c.emitLits(c.opcode, t, args, mask)
}

// fetchAtFragment turns the read of a subpass input, whose coordinates count from the fragment's own pixel, into a fetch.
func (c *imageCall) fetchAtFragment() {
	m := c.m
	position := c.addedInput(spirv.BuiltInPosition, m.Vector(m.FloatType(32), 4))
	centre := c.resize(position, 2)
	offset := c.resize(c.args[0], 2)
	pixel := c.emit(spirv.OpConvertFToS, m.Type(offset), centre)
	c.opcode = spirv.OpImageFetch
	c.args[0] = c.op(spirv.OpIAdd, offset, pixel)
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

// coordinateCount includes the layer of an array. SPIR-V allows further components, which mean nothing.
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
	if c.offset != ir.None { // textureLoad takes none
		c.args[0] = c.op(spirv.OpIAdd, c.args[0], c.resize(c.offset, c.coordinateCount()))
		c.offset = ir.None
	}
	switch {
	case c.opcode == spirv.OpImageWrite:
		c.learn(isWritten, c.source.image, 0)
		c.writesMemory = true
		c.args[1] = c.cast(c.resize(c.args[1], 4), c.texel)
		return c.finish(image, ir.None)
	case c.opcode == spirv.OpImageRead:
		c.learn(isRead, c.source.image, 0)
	case c.level == ir.None && !c.texture.Is(wgsl.Multisampled):
		c.level = c.m.Uint(0) // textureLoad needs one
	}
	return c.texelAs(c.finish(image, c.texel), t)
}

// sample converts an instruction that takes a sampler.
func (c *imageCall) sample(image, t ir.ID) ir.ID {
	m, variable := c.m, c.source.image
	if c.opcode >= spirv.OpImageSampleProjImplicitLod && c.opcode <= spirv.OpImageSampleProjDrefExplicitLod {
		c.project()
	}
	c.args[0] = c.resize(c.args[0], c.coordinateCount())
	if c.isComparison() && c.dx != ir.None && m.IsNull(c.dx) && m.IsNull(c.dy) {
		// Zero gradients are how GLSL asks a shadow array for level 0.
		c.dx, c.dy = ir.None, ir.None
		c.level = m.Null(m.FloatType(32))
	}
	if !c.isComparison() && c.isDeclaredShadow(variable) {
		c.learn(isFiltered, variable, 0)
		return m.Null(t) // Convert starts again, and then declares an ordinary texture
	}
	if feature := c.missingFeature(); feature != "" {
		refuse(feature)
	}
	if c.isComparison() {
		c.learnCompared(variable)
		c.learnCompared(c.source.sampler)
	}
	pairType := m.Intern(spirv.OpTypeSampledImage, ir.None, []ir.ID{m.Type(image)}, nil)
	sampler := c.loadDirectly(c.sampler(c.source.sampler))
	pair := c.emit(spirv.OpSampledImage, pairType, image, sampler)
	if c.isComparison() {
		return c.finish(pair, t)
	}
	return c.texelAs(c.finish(pair, c.texel), t)
}

func (c *imageCall) isComparison() bool {
	switch c.opcode {
	case spirv.OpImageSampleDrefImplicitLod, spirv.OpImageSampleDrefExplicitLod, spirv.OpImageDrefGather:
		return true
	}
	return false
}

// missingFeature names what WGSL lacks for this way of sampling. It is empty if WGSL has a built-in that fits.
func (c *imageCall) missingFeature() string {
	m := c.m
	computesLevel := c.bias != ir.None || c.dx != ir.None
	isGather := c.opcode == spirv.OpImageGather || c.opcode == spirv.OpImageDrefGather
	switch {
	case c.isComparison() && (computesLevel || c.level != ir.None && !m.IsNull(c.level)):
		return "a depth comparison with a bias, gradients or a level other than 0"
	case c.offset != ir.None && !m.IsConstant(c.offset):
		return "texel offsets that are not constant"
	case c.texture.Dim() == wgsl.Dim1D && (computesLevel || c.offset != ir.None):
		return "sampling a 1D image with a bias, gradients or an offset"
	case !isGather && m.Op(m.Scalar(c.texel)) == spirv.OpTypeInt:
		return "sampling an image of integers"
	case c.isComparison():
		return ""
	case c.compares(c.source.sampler):
		return "a sampler that is used both with and without a depth comparison"
	case !c.texture.Is(wgsl.Depth):
		return ""
	case computesLevel || c.level != ir.None && !c.isWhole(c.level):
		return "sampling a depth texture with a bias, gradients or a level that may not be a whole number"
	case isGather && !m.IsNull(c.args[1]):
		return "gathering any but the first component of a depth texture"
	}
	return ""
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

// project makes an ordinary sample of a projective one. It divides the coordinates, and any depth, by the component after them.
func (c *imageCall) project() {
	count := c.texture.Coords()
	q := c.extract(c.args[0], uint32(count))
	coordinates := c.resize(c.args[0], count)
	if hasDepth := c.opcode >= spirv.OpImageSampleProjDrefImplicitLod; hasDepth {
		c.args[1] = c.op(spirv.OpFDiv, c.args[1], q)
	}
	divisor := q
	if count > 1 {
		divisor = c.splat(c.m.Type(coordinates), q)
	}
	c.args[0] = c.op(spirv.OpFDiv, coordinates, divisor)
	c.opcode -= spirv.OpImageSampleProjImplicitLod - spirv.OpImageSampleImplicitLod // the four of each kind are in the same order
}
