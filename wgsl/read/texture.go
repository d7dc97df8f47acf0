package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

// imageCall is a call of a texture built-in whose arguments have been evaluated.
type imageCall struct {
	*Reader
	check.TextureArgs
	info   *check.TypeInfo
	nodes  [7]nodeID
	values [7]ir.ID

	args  [7]ir.ID // of the instruction
	count int
	mask  uint32
}

// of returns the value of an argument.
func (c *imageCall) of(arg nodeID) ir.ID {
	i := 0
	for c.nodes[i] != arg {
		i++
	}
	return c.values[i]
}

func (c *imageCall) add(args ...ir.ID) { c.count += copy(c.args[c.count:], args) }

// operand adds an image operand, if the call has the argument.
func (c *imageCall) operand(bit uint32, arg nodeID) {
	if arg != 0 {
		c.mask |= bit
		c.add(c.of(arg))
	}
}

func (c *imageCall) finish(op spirv.Op, t ir.ID) ir.ID {
	if c.mask == 0 {
		return c.emit(op, t, c.args[:c.count]...)
	}
	return c.emitLits(op, t, c.args[:c.count], c.mask)
}

// texel finishes an instruction that yields four components, of which a depth is the first.
func (c *imageCall) texel(op spirv.Op, t check.Type) ir.ID {
	v := c.total(op == spirv.OpImageFetch || op == spirv.OpImageRead, c.finish(op, c.typeOf(c.info.Elem.Vec(4))))
	if t.IsScalar() {
		return c.extract(v, 0)
	}
	return v
}

func (r *Reader) textureCall(call nodeID, builtin check.BuiltinID) ir.ID {
	c := imageCall{Reader: r, TextureArgs: r.src.TextureArgs(call), nodes: r.src.Args(call)}
	copy(c.values[:], r.pop(r.pushValues(c.nodes[0])))
	c.info = &r.src.Types[r.src.Info[c.Texture].Type]
	t := r.src.Info[call].Type
	switch {
	case c.Coords == 0:
		return c.query(builtin)
	case c.Sampler != 0:
		return c.sample(builtin, t)
	}
	c.add(c.of(c.Texture), c.coordinates())
	switch {
	case builtin == check.TextureStore:
		c.add(c.of(c.Value))
		return c.finish(spirv.OpImageWrite, ir.None)
	case c.info.Texture.Is(wgsl.StorageTexture):
		return c.texel(spirv.OpImageRead, t)
	case c.info.Texture.Is(wgsl.External):
		c.mask = spirv.ImageOperandsLod
		c.add(r.uint(0))
	}
	c.operand(spirv.ImageOperandsLod, c.Level)
	c.operand(spirv.ImageOperandsSample, c.Sample)
	return c.texel(spirv.OpImageFetch, t)
}

// coordinates appends any layer to the coordinates.
func (c *imageCall) coordinates() ir.ID {
	if c.Layer == 0 {
		return c.of(c.Coords)
	}
	t := c.src.Info[c.Coords].Type
	layer := c.convert(c.of(c.Layer), c.src.Info[c.Layer].Type, t.Scalar())
	return c.emit(spirv.OpCompositeConstruct, c.typeOf(t.Scalar().Vec(t.Rows()+1)), c.of(c.Coords), layer)
}

func (c *imageCall) sample(builtin check.BuiltinID, t check.Type) ir.ID {
	image, coords := c.of(c.Texture), c.coordinates()
	if builtin == check.TextureSampleBaseClampToEdge {
		coords, c.mask = c.form.clampToEdge(*c, coords)
	}
	sampled := c.m.Intern(spirv.OpTypeSampledImage, ir.None, []ir.ID{c.m.Type(image)}, nil)
	c.add(c.emit(spirv.OpSampledImage, sampled, image, c.of(c.Sampler)), coords)
	c.operand(0, c.Reference)
	c.operand(0, c.Component)
	if c.Bias != 0 {
		c.mask |= spirv.ImageOperandsBias
		c.add(c.form.clamped(c.of(c.Bias), -16, 15.99))
	}
	op := spirv.OpImageSampleExplicitLod
	switch builtin {
	case check.TextureSample, check.TextureSampleBias:
		op = spirv.OpImageSampleImplicitLod
	case check.TextureSampleCompare:
		op = spirv.OpImageSampleDrefImplicitLod
	case check.TextureGatherCompare:
		op = spirv.OpImageDrefGather
	case check.TextureGather:
		op = spirv.OpImageGather
		if c.Component == 0 {
			c.add(c.uint(0))
		}
	case check.TextureSampleLevel:
		c.mask |= spirv.ImageOperandsLod
		c.add(c.convert(c.of(c.Level), c.src.Info[c.Level].Type, check.F32))
	case check.TextureSampleGrad:
		c.operand(spirv.ImageOperandsGrad, c.DX)
		c.operand(spirv.ImageOperandsGrad, c.DY)
	case check.TextureSampleCompareLevel:
		op = spirv.OpImageSampleDrefExplicitLod
		fallthrough
	default:
		c.mask |= spirv.ImageOperandsLod
		c.add(c.number(check.F32, 0))
	}
	c.operand(spirv.ImageOperandsConstOffset, c.Offset)
	if c.Reference != 0 {
		return c.finish(op, c.typeOf(t))
	}
	return c.texel(op, t)
}

func (c *imageCall) query(builtin check.BuiltinID) ir.ID {
	c.form.require(spirv.CapabilityImageQuery)
	image, texture := c.of(c.Texture), c.info.Texture
	switch builtin {
	case check.TextureNumLevels:
		return c.emit(spirv.OpImageQueryLevels, c.typeOf(check.U32), image)
	case check.TextureNumSamples:
		return c.emit(spirv.OpImageQuerySamples, c.typeOf(check.U32), image)
	}
	extents := texture.Extents()
	t := check.U32.Vec(extents)
	if texture.Is(wgsl.Arrayed) {
		t = check.U32.Vec(extents + 1)
	}
	var size ir.ID
	switch {
	case texture.Is(wgsl.Multisampled | wgsl.StorageTexture):
		size = c.emit(spirv.OpImageQuerySize, c.typeOf(t), image)
	case c.Level != 0:
		size = c.emit(spirv.OpImageQuerySizeLod, c.typeOf(t), image, c.of(c.Level))
	default:
		size = c.emit(spirv.OpImageQuerySizeLod, c.typeOf(t), image, c.uint(0))
	}
	switch {
	case builtin == check.TextureNumLayers:
		return c.extract(size, extents)
	case texture.Is(wgsl.Arrayed):
		return c.emitLits(spirv.OpVectorShuffle, c.typeOf(check.U32.Vec(2)), []ir.ID{size, size}, 0, 1)
	}
	return size
}
