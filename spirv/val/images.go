package val

import (
	"math/bits"

	"github.com/shaderopt/shaderopt/spirv"
)

// An image is the operands of an OpTypeImage.
type image struct {
	texel                                      *node
	dim, depth, arrayed, multisampled, sampled uint32
	format                                     uint32
}

func (v *Validator) imageOf(t *node) image {
	w := v.operands(t)
	return image{v.node(w[0]), w[1], w[2], w[3], w[4], w[5], w[6]}
}

// axes is the number of coordinates within one layer.
func (m *image) axes() uint32 {
	switch m.dim {
	case spirv.Dim1D, spirv.DimBuffer:
		return 1
	case spirv.Dim3D, spirv.DimCube:
		return 3
	}
	return 2
}

func (m *image) hasLevels() bool { return m.dim <= spirv.DimCube }

func (v *Validator) checkImageType(t *node) {
	t.elem = v.arg(0)
	if t.op == spirv.OpTypeSampledImage {
		v.requireOf(t.elem, t.elem.op == spirv.OpTypeImage, "is not an image type")
		m := v.imageOf(t.elem)
		v.requireOf(t.elem, m.sampled != 2 && (m.dim != spirv.DimBuffer || !v.since(6)), "is an image that cannot be sampled")
		return
	}
	m := v.imageOf(t)
	v.requireOf(m.texel, m.texel.fits(numeric|scalar) || m.texel.op == spirv.OpTypeVoid, "is not a scalar number type or void")
	v.require(!m.texel.fits(integer|bits64) || v.has(spirv.CapabilityInt64ImageEXT), "it needs the capability Int64ImageEXT")
	v.require(m.depth <= 2 && m.arrayed <= 1 && m.multisampled <= 1 && m.sampled <= 2,
		"Depth and Sampled go up to 2, and Arrayed and MS up to 1")
	v.require(m.dim != spirv.DimSubpassData || m.sampled == 2 && m.format == spirv.ImageFormatUnknown,
		"subpass data must have Sampled 2 and an unknown format")
	v.require(m.sampled != 0 || !v.options.Env.vulkan, "in Vulkan Sampled must be 1 or 2")
}

// An access describes an instruction that reads or writes texels.
type access uint16

const (
	implicit access = 1 << iota
	explicit
	gather
	fetch
	read
	write
	dref
	proj

	sampling = implicit | explicit | gather
)

// The accesses of the opcodes from OpImageSampleImplicitLod on. The sparse ones come in the same order.
var accesses = [...]access{
	implicit, explicit, implicit | dref, explicit | dref,
	implicit | proj, explicit | proj, implicit | proj | dref, explicit | proj | dref,
	fetch, gather, gather | dref, read, write,
}

// imageArg describes the first operand, which must have a type of the given opcode.
func (v *Validator) imageArg(op spirv.Op) image {
	t := v.argType(0)
	if op == spirv.OpTypeSampledImage {
		v.requireOf(v.arg(0), t.op == op, "is not a sampled image")
		t = t.elem
	}
	v.requireOf(v.arg(0), t.op == spirv.OpTypeImage, "is not an image")
	return v.imageOf(t)
}

func (v *Validator) checkImageInstruction(t *node) {
	switch op := v.op; {
	case op >= spirv.OpImageSampleImplicitLod && op <= spirv.OpImageWrite:
		v.checkImageAccess(accesses[op-spirv.OpImageSampleImplicitLod], t)
	case op >= spirv.OpImageSparseSampleImplicitLod && op <= spirv.OpImageSparseDrefGather:
		v.checkImageAccess(accesses[op-spirv.OpImageSparseSampleImplicitLod], v.sparseTexel(t))
	case op == spirv.OpImageSparseRead:
		v.checkImageAccess(read, v.sparseTexel(t))
	case op == spirv.OpImageSparseTexelsResident:
		v.match(bool1, integer|scalar)
	case op == spirv.OpSampledImage:
		v.require(t.op == spirv.OpTypeSampledImage, "its result must be a sampled image")
		got, want := v.imageArg(spirv.OpTypeImage), v.imageOf(t.elem)
		got.depth = want.depth
		v.require(got == want, "its image must have the result's image type")
		v.requireOf(v.arg(1), v.argType(1).op == spirv.OpTypeSampler, "is not a sampler")
		v.at.flags |= hasUseRules
	case op == spirv.OpImage:
		v.imageArg(spirv.OpTypeSampledImage)
		v.require(v.argType(0).elem == t, "its result must have its operand's image type")
	case op == spirv.OpImageQueryLod:
		m := v.imageArg(spirv.OpTypeSampledImage)
		v.match(float|vec2, anything, numeric)
		v.require(m.hasLevels(), "its image must be 1D, 2D, 3D or a cube")
		v.checkCoordinate(float, m.axes())
		v.restrictToStages(derivativeStages)
	case op >= spirv.OpImageQueryFormat && op <= spirv.OpImageQuerySamples:
		v.checkImageQuery(v.imageArg(spirv.OpTypeImage), t)
	}
}

func (v *Validator) sparseTexel(t *node) *node {
	residency, texel := v.pair(t)
	v.require(residency.fits(integer|scalar), "its result's first member must be an integer")
	return texel
}

func (v *Validator) checkImageQuery(m image, t *node) {
	components, ok := uint32(1), true
	switch v.op {
	case spirv.OpImageQuerySizeLod, spirv.OpImageQuerySize:
		components = m.axes() + m.arrayed
		if m.dim == spirv.DimCube {
			components--
		}
		ok = m.hasLevels() && m.multisampled == 0
		if v.op == spirv.OpImageQuerySize {
			ok = m.dim <= spirv.DimBuffer && (!ok || m.sampled != 1)
		}
	case spirv.OpImageQueryLevels:
		ok = m.hasLevels()
	case spirv.OpImageQuerySamples:
		ok = m.dim == spirv.Dim2D && m.multisampled == 1
	}
	v.require(ok, "this kind of image has no such query")
	v.match(integer, anything, integer|scalar)
	v.require(t.count == components, "its result has the wrong number of components")
}

func (v *Validator) checkCoordinate(kind rule, count uint32) {
	if v.has(spirv.CapabilityKernel) && kind == float {
		kind = numeric
	}
	v.matchArg(1, kind)
	v.requireOf(v.arg(1), v.argType(1).count >= count, "has too few components to be this image's coordinate")
}

func (v *Validator) checkImageAccess(a access, texel *node) {
	imageType, coordinate := spirv.OpTypeImage, integer
	if a&sampling != 0 {
		imageType, coordinate = spirv.OpTypeSampledImage, float
	}
	m := v.imageArg(imageType)
	axes, want, next := m.axes()+m.arrayed, numeric|vec4, 2
	switch {
	case a&(read|write) != 0:
		v.checkStorageImage(&m)
		want, coordinate = numeric, numeric
		if m.dim == spirv.DimCube {
			axes = 3
		}
		if m.dim == spirv.DimSubpassData {
			v.require(a == read, "subpass data cannot be written")
			v.restrictToStages(fragment)
		}
		if a == write {
			texel, next = v.argType(2), 3
		}
	case a == fetch:
		v.require(m.sampled == 1 && m.dim != spirv.DimCube, "its image must have Sampled 1, and cannot be a cube")
	case a&gather != 0:
		v.require(m.dim == spirv.Dim2D || m.dim == spirv.DimCube || m.dim == spirv.DimRect, "its image must be 2D, a cube or a rectangle")
		if a&dref == 0 {
			v.matchArg(2, int32s)
			next++
		}
	case a&dref != 0:
		want = numeric | scalar
	}
	if a&dref != 0 {
		v.matchArg(2, float1)
		next++
	}
	if a&proj != 0 {
		v.require(m.dim != spirv.DimCube && m.dim <= spirv.DimRect && m.arrayed == 0,
			"a projection needs a 1D, 2D, 3D or rectangle image without layers")
		axes++
	}
	if a&implicit != 0 {
		v.restrictToStages(derivativeStages)
	}
	if !texel.fits(want) {
		v.fail("its texel must be" + want.String())
	}
	v.require(m.texel == texel.scalar() || m.texel.op == spirv.OpTypeVoid, "its texel must have the image's sampled type")
	v.require(a&sampling == 0 || m.multisampled == 0, "a multisampled image cannot be sampled")
	v.checkCoordinate(coordinate, axes)
	v.checkImageOperands(a, &m, next)
}

func (v *Validator) checkStorageImage(m *image) {
	v.require(m.sampled != 1, "its image must be a storage image")
	var capability uint32
	switch {
	case m.sampled != 2:
		return
	case m.dim == spirv.Dim1D:
		capability = spirv.CapabilityImage1D
	case m.dim == spirv.DimRect:
		capability = spirv.CapabilityImageRect
	case m.dim == spirv.DimBuffer:
		capability = spirv.CapabilityImageBuffer
	case m.dim == spirv.DimCube && m.arrayed == 1:
		capability = spirv.CapabilityImageCubeArray
	default:
		return
	}
	if !v.has(capability) {
		v.fail("it needs the capability " + spirv.KindCapability.Name(capability))
	}
}

// checkImageOperands checks the optional operands, whose mask is at args[i].
func (v *Validator) checkImageOperands(a access, m *image, i int) {
	const offsets = spirv.ImageOperandsConstOffset | spirv.ImageOperandsOffset | spirv.ImageOperandsConstOffsets | spirv.ImageOperandsOffsets
	mask := uint32(0)
	if i < len(v.args) {
		mask = v.args[i]
	}
	v.require((mask&spirv.ImageOperandsSample != 0) == (m.multisampled != 0), "multisampled images, and only they, take a Sample operand")
	v.require(bits.OnesCount32(mask&offsets) <= 1 && (mask&offsets == 0 || m.dim != spirv.DimCube),
		"it takes at most one offset, and none for a cube")
	v.require(a&explicit == 0 || bits.OnesCount32(mask&(spirv.ImageOperandsLod|spirv.ImageOperandsGrad)) == 1, "it needs either Lod or Grad")
	takes := func(ok bool, r rule) {
		i++
		if !ok {
			v.fail("the operand " + spirv.KindImageOperands.Name(mask&-mask) + " does not suit this instruction or image")
		}
		v.matchArg(i, r)
		v.requireOf(v.arg(i), r&kinds == 0 || r&scalar != 0 || v.argType(i).count == m.axes(),
			"must have a component for each of the image's axes")
	}
	gatherLod := a&gather != 0 && v.has(spirv.CapabilityImageGatherBiasLodAMD)
	for grad := mask&spirv.ImageOperandsGrad != 0; mask != 0; mask &= mask - 1 {
		switch mask & -mask {
		case spirv.ImageOperandsBias:
			takes((a&implicit != 0 || gatherLod) && m.hasLevels(), float|scalar)
		case spirv.ImageOperandsLod:
			if a&sampling != 0 {
				takes((a&explicit != 0 || gatherLod) && m.hasLevels(), float|scalar)
			} else {
				takes((a == fetch || v.has(spirv.CapabilityImageReadWriteLodAMD)) && m.hasLevels() && m.multisampled == 0, integer|scalar)
			}
		case spirv.ImageOperandsGrad:
			takes(a&explicit != 0, float)
			takes(true, float)
		case spirv.ImageOperandsConstOffset:
			takes(true, integer|constant)
		case spirv.ImageOperandsOffset:
			takes(true, integer)
			v.require(a&gather != 0 || !v.options.Env.vulkan || v.options.AllowOffsetTextureOperand,
				"in Vulkan only a gather takes Offset, and others need ConstOffset; with maintenance8, use --allow-offset-texture-operand")
		case spirv.ImageOperandsConstOffsets:
			takes(a&gather != 0, constant)
			t := v.argType(i)
			v.requireOf(v.arg(i), t.op == spirv.OpTypeArray && t.count == 4 && t.elem.fits(integer|vec2),
				"must be an array of 4 integer vectors of 2")
		case spirv.ImageOperandsSample:
			takes(true, integer|scalar)
		case spirv.ImageOperandsMinLod:
			takes((a&implicit != 0 || grad) && m.hasLevels(), float|scalar)
		case spirv.ImageOperandsMakeTexelAvailable, spirv.ImageOperandsMakeTexelVisible:
			i++
			v.checkMemoryScope(i)
		}
	}
}

func (v *Validator) checkTexelPointer(t *node) {
	pointee := v.pointerArg(0).elem
	v.requireOf(v.arg(0), pointee.op == spirv.OpTypeImage, "does not point to an image")
	m := v.imageOf(pointee)
	v.require(t.isPointer() && t.storage() == spirv.StorageClassImage &&
		(t.elem == m.texel || t.elem == v.none || t.elem.fits(float|bits16|vector)),
		"its result must be an Image pointer to the image's sampled type")
	v.match(anything, anything, integer, integer|scalar)
	v.require(v.argType(1).count == min(m.axes()+m.arrayed, 3), "its coordinate has the wrong number of components")
	sample, known := v.integer(v.arg(2))
	v.require(m.multisampled != 0 || known && sample == 0, "its sample must be the constant 0")
}
