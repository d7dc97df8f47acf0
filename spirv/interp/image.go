package interp

import (
	"cmp"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// Every image has these numbers of levels, layers and samples, if it can have more than one.
const (
	imageLevels  = 4
	imageLayers  = 3
	imageSamples = 4
)

type imageType struct {
	texel            Scalar
	dim              uint32
	axes             int      // of a texel's coordinate, without the layer
	extent           [3]int64 // along each axis, then the layers
	samples          int64
	channels         int
	arrayed, storage bool
}

func newImageType(texel Scalar, words []uint32) *imageType {
	image := &imageType{texel: texel, dim: words[1], axes: 2, extent: [3]int64{32, 24, 1}, samples: 1, channels: 4, arrayed: words[3] == 1}
	image.texel.Width = max(texel.Width, 32)
	image.storage = words[5] == 2 && image.dim != spirv.DimSubpassData
	switch image.dim {
	case spirv.Dim1D, spirv.DimBuffer:
		image.axes, image.extent = 1, [3]int64{256, 1, 1}
	case spirv.Dim3D:
		image.axes, image.extent = 3, [3]int64{16, 12, 8}
	case spirv.DimCube:
		image.extent = [3]int64{16, 16, 6}
	}
	if image.arrayed && image.axes < 3 {
		image.extent[image.axes] *= imageLayers
	}
	if words[4] == 1 {
		image.samples = imageSamples
	}
	switch format := spirv.KindImageFormat.Name(words[6]); {
	case !image.storage || strings.HasPrefix(format, "Rgb"):
	case strings.HasPrefix(format, "R11"):
		image.channels = 3
	case strings.HasPrefix(format, "Rg"):
		image.channels = 2
	case strings.HasPrefix(format, "R"):
		image.channels = 1
	}
	return image
}

// layout is the memory of a storage image: four channels for each sample of each texel.
func (image *imageType) layout() *shape {
	count, size := 4*image.extent[0]*image.extent[1]*image.extent[2]*image.samples, uint64(image.texel.Bytes())
	channel := &shape{cells: 1, scalar: image.texel}
	return &shape{op: spirv.OpTypeArray, element: channel, count: int(count), stride: size, size: uint64(count) * size}
}

func (image *imageType) size(axis int, level int64) int64 {
	if axis >= image.axes {
		return image.extent[axis]
	}
	return max(image.extent[axis]>>level, 1)
}

// imageOperands are the optional operands of an image instruction. One that is absent has no shape.
type imageOperands struct{ bias, level, gradX, gradY, offset, sample, minLevel value }

func (c *compiler) imageOperands(words []uint32) (o imageOperands) {
	if len(words) == 0 {
		return o
	}
	var scope value
	ids := words[1:]
	for _, operand := range [...]struct {
		mask uint32
		to   *value
	}{
		{spirv.ImageOperandsBias, &o.bias}, {spirv.ImageOperandsLod, &o.level},
		{spirv.ImageOperandsGrad, &o.gradX}, {spirv.ImageOperandsGrad, &o.gradY},
		{spirv.ImageOperandsConstOffset | spirv.ImageOperandsOffset | spirv.ImageOperandsConstOffsets, &o.offset},
		{spirv.ImageOperandsSample, &o.sample}, {spirv.ImageOperandsMinLod, &o.minLevel},
		{spirv.ImageOperandsMakeTexelAvailable | spirv.ImageOperandsMakeTexelVisible, &scope},
		{spirv.ImageOperandsOffsets, &o.offset},
	} {
		if words[0]&operand.mask != 0 {
			*operand.to, ids = c.value(ids[0]), ids[1:]
		}
	}
	return o
}

// imageInstruction compiles an instruction on images, and reports whether op is one.
func (c *compiler) imageInstruction(in *spirv.Inst, op spirv.Op, words []uint32) bool {
	switch op {
	case spirv.OpSampledImage:
		to, image, sampler := c.value(in.Result).at, c.value(words[0]).at, c.value(words[1]).at
		c.emit(func(t *thread) {
			t.set(to, t.bits[sampler]<<32|uint64(uint32(t.bits[image])), t.undefined[image] || t.undefined[sampler])
		})
	case spirv.OpImage:
		c.move(c.value(in.Result).at, c.value(words[0]))
	case spirv.OpImageSampleImplicitLod, spirv.OpImageSampleExplicitLod, spirv.OpImageSampleDrefImplicitLod,
		spirv.OpImageSampleDrefExplicitLod, spirv.OpImageSampleProjImplicitLod, spirv.OpImageSampleProjExplicitLod,
		spirv.OpImageSampleProjDrefImplicitLod, spirv.OpImageSampleProjDrefExplicitLod,
		spirv.OpImageGather, spirv.OpImageDrefGather, spirv.OpImageQueryLod:
		c.sample(op, c.value(in.Result), words)
	case spirv.OpImageFetch, spirv.OpImageRead:
		c.readTexel(c.value(in.Result), c.texelAccess(words, words[2:]))
	case spirv.OpImageWrite:
		c.writeTexel(c.texelAccess(words, words[3:]), c.value(words[2]))
	case spirv.OpImageTexelPointer:
		pointer := c.value(words[0])
		access := &texelAccess{image: c.temporary(pointer.target), coordinate: c.value(words[1])}
		access.sample = c.value(words[2])
		to := c.value(in.Result).at
		c.emit(loader(access.image.at, pointer))
		c.emit(func(t *thread) {
			pointer, undefined := access.locate(t)
			t.set(to, pointer, undefined)
		})
	case spirv.OpImageQuerySize, spirv.OpImageQuerySizeLod:
		c.querySize(c.value(in.Result), c.values(words))
	case spirv.OpImageQueryLevels:
		c.initial.bits[c.value(in.Result).at] = imageLevels
	case spirv.OpImageQuerySamples:
		c.initial.bits[c.value(in.Result).at] = imageSamples
	default:
		return false
	}
	return true
}

func (c *compiler) querySize(result value, operands []value) {
	image := operands[0].image
	c.emit(func(t *thread) {
		level, undefined := int64(0), false
		if len(operands) > 1 {
			level, undefined = t.signed(operands[1].at), t.undefined[operands[1].at]
		}
		if level < 0 || level >= imageLevels {
			t.forget(result.at, result.cells)
			return
		}
		for axis := range result.cells {
			size := image.size(axis, level)
			if axis >= image.axes {
				size = imageLayers
			} else if image.dim == spirv.DimBuffer {
				size = t.texelsIn(operands[0])
			}
			t.set(result.at+axis, uint64(size), undefined)
		}
	})
}

// A texelAccess names one texel by integers.
type texelAccess struct {
	image, coordinate value
	pixel             [2]value // where the coordinates of an input attachment start
	imageOperands
}

func (c *compiler) texelAccess(words, optional []uint32) *texelAccess {
	a := &texelAccess{image: c.value(words[0]), coordinate: c.value(words[1]), imageOperands: c.imageOperands(optional)}
	for axis := 0; axis < len(a.pixel) && a.image.image.dim == spirv.DimSubpassData; axis++ {
		float := Scalar{Float, 32}
		a.pixel[axis] = c.temporary(&shape{cells: 1, scalar: float})
		place := Place{BuiltIn: true, Location: spirv.BuiltInFragCoord, Component: uint32(axis)}
		c.Inputs = append(c.Inputs, Slot{Place: place, Scalar: float, cell: a.pixel[axis].at})
	}
	return a
}

// bindingOf is what an image is bound to. It is empty if the image is undefined.
func (t *thread) bindingOf(image value) Binding {
	if index := int(uint32(t.bits[image.at])); !t.undefined[image.at] && index < len(t.Bindings) {
		return t.Bindings[index]
	}
	return Binding{}
}

func (t *thread) channelsOf(image value) int {
	return cmp.Or(t.bindingOf(image).Channels, image.image.channels)
}

// texelsIn is the length of a texel buffer.
func (t *thread) texelsIn(buffer value) int64 {
	memory := t.bindingOf(buffer).Memory
	if memory == nil {
		return 0
	}
	return int64(len(memory.Data) / (t.channelsOf(buffer) * buffer.image.texel.Bytes()))
}

// locate is a pointer to the texel, which is nowhere if it is outside the image.
func (a *texelAccess) locate(t *thread) (pointer uint64, undefined bool) {
	image := a.image.image
	read := func(v value, lane int) int64 {
		if v.shape == nil || lane >= v.cells {
			return 0
		}
		undefined = undefined || t.undefined[v.at+lane]
		return t.signed(v.at + lane)
	}
	var index int64
	inside := true
	descend := func(position, size int64) {
		index, inside = index*size+position, inside && position >= 0 && position < size
	}
	level, stride := read(a.level, 0), 4
	descend(level, imageLevels)
	for axis := 2; axis >= 0 && inside; axis-- {
		if image.extent[axis] == 1 {
			continue
		}
		position, size := read(a.coordinate, axis)+read(a.offset, axis), image.size(axis, level)
		if image.dim == spirv.DimBuffer {
			size = t.texelsIn(a.image)
			stride = t.channelsOf(a.image)
		} else if axis < len(a.pixel) && a.pixel[axis].shape != nil {
			position += int64(t.float(a.pixel[axis].at))
		}
		descend(position, size)
	}
	descend(read(a.sample, 0), image.samples)
	if undefined = undefined || t.undefined[a.image.at]; !inside {
		return nowhere, undefined
	}
	return pointerTo(resourceRegion+int(uint32(t.bits[a.image.at])), int(index)*stride*image.texel.Bytes()), undefined
}

func (c *compiler) readTexel(result value, access *texelAccess) {
	image := access.image.image
	c.emit(func(t *thread) {
		pointer, undefined := access.locate(t)
		for i := range result.cells {
			to, channel := result.at+i, pointer+uint64(i*image.texel.Bytes())
			switch {
			case pointer == nowhere || undefined:
				t.forget(to, 1)
			case i >= t.channelsOf(access.image):
				t.set(to, texelValue(result.scalar, float64(i/3), 1), false)
			case image.storage || image.dim == spirv.DimBuffer:
				t.readBytes(to, channel, result.scalar)
			default:
				seed := Mix(t.Bindings[pointer>>32-resourceRegion].Seed + uint64(uint32(channel)))
				t.set(to, texelValue(result.scalar, fraction(seed), integerTexels), false)
			}
		}
	})
}

// integerTexels is how many different values a texture of integers holds.
const integerTexels = 16

// texelValue turns a number between 0 and 1 into a channel. scale applies to integers.
func texelValue(s Scalar, x, scale float64) uint64 {
	if s.Kind == Float {
		return sem.FloatBits(x, int(s.Width))
	}
	return uint64(x * scale)
}

// writeTexel does nothing outside the image, as Vulkan says. Channels that the texel lacks become undefined.
func (c *compiler) writeTexel(access *texelAccess, texel value) {
	image := access.image.image
	missing := c.temporary(&shape{cells: 1, scalar: texel.scalar})
	c.emit(func(t *thread) {
		pointer, undefined := access.locate(t)
		t.astray = t.astray || undefined
		for i := range t.channelsOf(access.image) {
			from := texel.at + i
			if i >= texel.cells {
				from = missing.at
				t.forget(from, 1)
			}
			t.writeBytes(pointer+uint64(i*image.texel.Bytes()), from, texel.scalar)
		}
	})
}
