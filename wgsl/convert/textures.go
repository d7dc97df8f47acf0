package convert

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// A handle is what an image, a sampler or a pointer to one becomes: the SPIR-V variables that they come from.
type handle struct{ image, sampler ir.ID }

func (c *converter) isHandle(t ir.ID) bool {
	switch c.from.Op(t) {
	case spirv.OpTypeImage, spirv.OpTypeSampler, spirv.OpTypeSampledImage:
		return true
	case spirv.OpTypePointer:
		return c.from.Lit(t, 0) == spirv.StorageClassUniformConstant
	}
	return false
}

// handle converts an operand. WGSL has no such values, so each use must lead back to one variable.
func (c *converter) handle(v ir.ID) handle {
	if h, ok := c.handles[v]; ok {
		return h
	}
	if c.from.Op(v) != spirv.OpVariable {
		refuse("choosing a texture or sampler at run time")
	}
	switch c.from.Op(c.from.Pointee(v)) {
	case spirv.OpTypeImage:
		return handle{image: v}
	case spirv.OpTypeSampler:
		return handle{sampler: v}
	default:
		c.refuseResource(v, "textures or samplers")
	}
	return handle{}
}

// refuseResource explains a variable that is neither one buffer, one image nor one sampler.
func (c *converter) refuseResource(v ir.ID, kind string) {
	switch t := c.from.Pointee(v); c.from.Op(t) {
	case spirv.OpTypeRuntimeArray:
		refuse("bindless arrays of " + kind + ", which have no length")
	case spirv.OpTypeArray:
		refuse("an array of " + kind + " that is passed on whole, or that has more than 16 and is indexed at run time")
	default:
		panic(wgsl.Lacks(c.from.Op(t).String()))
	}
}

// newHandle converts an instruction that makes a handle.
func (c *converter) newHandle(v ir.ID) handle {
	switch op := c.from.Op(v); {
	case op == spirv.OpSampledImage:
		return handle{c.handle(c.from.Arg(v, 0)).image, c.handle(c.from.Arg(v, 1)).sampler}
	case op != spirv.OpLoad && op != spirv.OpImage && op != spirv.OpCopyObject && !ir.IsAccessChain(op):
		refuse("choosing a texture or sampler at run time")
	}
	return c.handle(c.from.Arg(v, 0))
}

// An imageType has the literals of an OpTypeImage.
type imageType struct {
	channel                                 ir.ID
	dim, format                             uint32
	isDepth, arrayed, multisampled, storage bool
}

func (c *converter) imageTypeOf(variable ir.ID) imageType {
	t := c.from.Pointee(variable)
	lits := c.from.Lits(t)
	return imageType{
		channel:      c.from.Arg(t, 0),
		dim:          lits[0],
		isDepth:      lits[1] == 1,
		arrayed:      lits[2] == 1,
		multisampled: lits[3] == 1,
		storage:      lits[4] == 2 && lits[0] != spirv.DimSubpassData,
		format:       lits[5],
	}
}

// compares reports whether a variable is a depth texture or a comparison sampler. A combined pair that is declared so counts
// even if this stage only asks for its size, since the other stage may compare.
func (c *converter) compares(v ir.ID) bool {
	image := v
	if c.options.Origins[v].IsSampler {
		image = c.partners[v]
	}
	return c.isDeclaredShadow(image) || c.knows(isCompared, v) || c.options.Plan.pipeline.compares(c.moverOf(v))
}

// isDeclaredShadow reports whether an image comes from a combined shadow sampler, and has not been seen to be used as another kind.
func (c *converter) isDeclaredShadow(image ir.ID) bool {
	return c.partners[image] != ir.None && c.imageTypeOf(image).isDepth && !c.knows(isFiltered, image)
}

func (c *converter) learnCompared(v ir.ID) {
	c.learn(isCompared, v, 0)
	c.options.Plan.pipeline.learnCompared(c.moverOf(v))
}

// texture returns the WGSL variable for an image.
func (c *converter) texture(v ir.ID) ir.ID {
	if p, ok := c.places[v]; ok {
		return p.pointer
	}
	image := c.imageTypeOf(v)
	if c.from.Width(image.channel) != 32 {
		refuse("images whose texels are not read as 32-bit numbers")
	}
	var made ir.ID
	if image.dim == spirv.DimBuffer {
		made = c.texelBuffer(v, image)
	} else {
		made = c.newTexture(v, image)
	}
	c.places[v] = place{pointer: made}
	return made
}

func (c *converter) newTexture(v ir.ID, image imageType) ir.ID {
	m := c.m
	texture := wgsl.Texture(image.dim) // the two agree on the numbers of 1D, 2D, 3D and cube
	var format wgsl.Format
	if image.dim == spirv.DimSubpassData {
		texture = wgsl.Dim2D
	} else if image.dim > spirv.DimCube {
		refuse("images of the dimension " + spirv.KindDim.Name(image.dim))
	}
	if image.arrayed {
		texture |= wgsl.Arrayed
	}
	if image.multisampled {
		texture |= wgsl.Multisampled
	}
	if image.storage {
		texture |= wgsl.StorageTexture
		format = c.formatOf(v, image)
	} else if c.compares(v) {
		texture |= wgsl.Depth
	}
	if texture.String() == "" {
		refuse("this kind of " + spirv.KindDim.Name(image.dim) + " image (arrayed, multisampled, depth or storage)")
	}
	made := c.resource(v, spirv.StorageClassUniformConstant, wgsl.ImageType(m, texture, c.typeOf(image.channel), format))
	if image.storage {
		c.restrictAccess(made, v, format)
	}
	if image.dim == spirv.DimSubpassData {
		attachment, _ := c.from.DecorationValue(v, spirv.DecorationInputAttachmentIndex)
		number := strconv.Itoa(int(attachment))
		c.changed(InputAttachment, made, number, "is a texture in place of input attachment "+number+"; draw it in an earlier pass")
	} else if image.storage && image.format == spirv.ImageFormatUnknown {
		c.changed(ImageFormat, made, format.String(), "has the format "+format.String())
	}
	return made
}

// restrictAccess gives a storage texture the least access that the shader needs.
func (c *converter) restrictAccess(texture, v ir.ID, format wgsl.Format) {
	reads, writes := c.knows(isRead, v), c.knows(isWritten, v)
	isDeclaredReadable := c.from.Decoration(v, spirv.DecorationNonReadable) == ir.None
	switch {
	case !writes && (reads || isDeclaredReadable):
		c.m.Decorate(texture, spirv.DecorationNonWritable)
	case !reads:
		c.m.Decorate(texture, spirv.DecorationNonReadable)
	default:
		if _, possible := format.Feature(true); !possible {
			refuse("both reading and writing a storage image of the format " + format.String())
		}
	}
}

// formatOf is the format that an image declares, or that the options give it. A sampled texel buffer has four channels by default.
func (c *converter) formatOf(v ir.ID, image imageType) wgsl.Format {
	if image.format != spirv.ImageFormatUnknown {
		format := slices.IndexFunc(wgsl.Formats[:], func(f wgsl.FormatInfo) bool { return f.SPIRV == image.format })
		if format < 0 {
			refuse("storage images of the format " + spirv.KindImageFormat.Name(image.format))
		}
		return wgsl.Format(format)
	}
	channel := "float"
	if c.from.Op(image.channel) == spirv.OpTypeInt {
		channel = "uint"
		if c.isSigned(image.channel) {
			channel = "sint"
		}
	}
	binding := bindingOf(c.from, v)
	key := strconv.Itoa(int(binding.Group)) + ":" + strconv.Itoa(int(binding.Number))
	name := c.from.Name(c.originOf(v).Variable)
	formats := c.options.Formats
	format := cmp.Or(formats[name], formats[key], formats["*"])
	switch {
	case format == 0 && image.dim == spirv.DimBuffer:
		return wgsl.FormatNamed("rgba32" + channel)
	case format == 0:
		refuse("a storage image without a format; give it one, as with --image-format " + cmp.Or(name, key) + "=rgba16" + channel)
	case format.Channel() != channel:
		refuse("the format " + format.String() + " on " + cmp.Or(name, key) + ", which needs one that is read as " + channel)
	}
	return format
}

// sampler returns the WGSL variable for a sampler.
func (c *converter) sampler(v ir.ID) ir.ID {
	if c.values[v] == ir.None {
		t := c.m.New(spirv.OpTypeSampler, ir.None, nil, nil)
		if c.compares(v) {
			c.m.Decorate(t, wgsl.DecorationComparison)
		}
		c.values[v] = c.resource(v, spirv.StorageClassUniformConstant, c.m.Unique(t))
	}
	return c.values[v]
}
