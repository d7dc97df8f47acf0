package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

// vulkanForm reads into the dialect ir.SPIRV, as Vulkan 1.1 wants it.
type vulkanForm struct {
	r *Reader

	needsCode map[ir.ID]bool  // override expressions that no specialization constant can compute
	computed  map[ir.ID]ir.ID // their code in the current function

	workgroupSize [3]ir.ID // of the compute entry points so far, if they agree
	sizesDiffer   bool
	sizeConstant  ir.ID
}

// Vulkan restricts pointers and textures.
func (k *vulkanForm) cannotPass(t check.Type) bool { return k.r.src.IsOpaque(t) }

func (k *vulkanForm) require(capability uint32) {
	k.r.m.Require(capability)
	if capability == spirv.CapabilityDemoteToHelperInvocation {
		k.r.m.RequireExtension("SPV_EXT_demote_to_helper_invocation")
	}
}

func (*vulkanForm) marked(t ir.ID, _ uint32) ir.ID { return t }

func (*vulkanForm) decorateMember(ir.ID, uint32, nodeID) {}

func (k *vulkanForm) variable(s *check.Symbol) place {
	r := k.r
	var pointee, start ir.ID
	switch {
	case k.inWords(s):
		pointee = k.wordsType(s)
		start = r.uint(0)
	case k.isLaidOut(s.Space):
		pointee = r.blockType(s.Type)
	default:
		pointee = r.typeOf(s.Type)
	}
	if r.initializedByEntryPoint(s) {
		return place{id: r.newGlobal(storageClasses[s.Space], pointee, ir.None), offset: start}
	}
	return place{id: r.initialized(s, pointee).id, offset: start}
}

func (k *vulkanForm) inWords(s *check.Symbol) bool {
	return k.r.isBuffer(s) || s.Space == check.Uniform && !k.r.options.StandardLayout && !k.r.isStd140(s.Type)
}

func (k *vulkanForm) wordsType(s *check.Symbol) ir.ID {
	r, word := k.r, check.U32
	if s.Space == check.Uniform {
		word = word.Vec(4)
	}
	array := r.newWords(s, word)
	if !k.isLaidOut(s.Space) {
		return r.m.Unique(array)
	}
	r.m.Decorate(array, spirv.DecorationArrayStride, r.src.Stride(word))
	return r.wrap(r.m.Unique(array), word)
}

func (*vulkanForm) isLaidOut(space check.Space) bool {
	return check.Uniform <= space && space <= check.Immediate
}

// isWrapped reports whether a variable's contents are the only member of a block.
func (r *Reader) isWrapped(s *check.Symbol) bool {
	return r.form.isLaidOut(s.Space) && r.src.Types[s.Type].Kind != check.Struct
}

func (r *Reader) laidOutType(t check.Type) ir.ID {
	info := &r.src.Types[t]
	switch {
	case info.Kind != check.Array && info.Kind != check.Struct:
		return r.typeOf(t)
	case r.laidOut[t] != ir.None:
	case info.Kind == check.Struct:
		r.laidOut[t] = r.m.Unique(r.laidOutStruct(t))
	default:
		array := r.newArray(r.laidOutType(info.Elem), info.Count, 0)
		r.m.Decorate(array, spirv.DecorationArrayStride, r.src.Stride(info.Elem))
		r.laidOut[t] = r.m.Unique(array)
	}
	return r.laidOut[t]
}

func (r *Reader) laidOutStruct(t check.Type) ir.ID {
	s := r.newStruct(t, r.laidOutType)
	for i, member := range r.src.Members(t) {
		r.layOutMember(s, uint32(i), member.Type, member.Offset)
	}
	return s
}

func (r *Reader) layOutMember(s ir.ID, index uint32, t check.Type, offset uint32) {
	r.m.DecorateMember(s, index, spirv.DecorationOffset, offset)
	for r.src.Types[t].Kind == check.Array {
		t = r.src.Types[t].Elem
	}
	if t.IsMatrix() {
		r.m.DecorateMember(s, index, spirv.DecorationColMajor)
		r.m.DecorateMember(s, index, spirv.DecorationMatrixStride, r.src.Stride(r.src.Types[t].Elem))
	}
}

// blockType returns the type of a buffer that holds t.
func (r *Reader) blockType(t check.Type) ir.ID {
	if r.src.Types[t].Kind != check.Struct {
		return r.wrap(r.laidOutType(t), t)
	}
	block := r.laidOutStruct(t)
	r.m.Decorate(block, spirv.DecorationBlock)
	return r.m.Unique(block)
}

func (r *Reader) wrap(contents ir.ID, t check.Type) ir.ID {
	block := r.m.New(spirv.OpTypeStruct, ir.None, []ir.ID{contents}, nil)
	r.layOutMember(block, 0, t, 0)
	r.m.Decorate(block, spirv.DecorationBlock)
	return r.m.Unique(block)
}

// isStd140 reports whether every array, matrix and structure inside t keeps to 16-byte boundaries.
func (r *Reader) isStd140(t check.Type) bool {
	src, info := r.src, &r.src.Types[t]
	if info.Kind == check.Array || info.Kind == check.Matrix {
		return src.Stride(info.Elem)%16 == 0 && r.isStd140(info.Elem)
	}
	ok, known := r.std140[t]
	if known || info.Kind != check.Struct {
		return ok || !known
	}
	ok = true
	var paddedEnd uint32
	for _, member := range src.Members(t) {
		ok = ok && member.Offset >= paddedEnd && r.isStd140(member.Type)
		if inner := &src.Types[member.Type]; inner.Kind >= check.Matrix {
			ok, paddedEnd = ok && member.Offset%16 == 0, (member.Offset+inner.Size+15)&^15
		}
	}
	r.std140[t] = ok
	return ok
}

func (k *vulkanForm) textureType(info *check.TypeInfo) ir.ID {
	r := k.r
	switch t := info.Texture; {
	case t == wgsl.Dim1D:
		r.form.require(spirv.CapabilitySampled1D)
	case t.Dim() == wgsl.Dim1D:
		r.form.require(spirv.CapabilityImage1D)
	case t.Dim() == wgsl.DimCube && t.Is(wgsl.Arrayed):
		r.form.require(spirv.CapabilitySampledCubeArray)
	}
	if format := wgsl.Formats[info.Format].SPIRV; format != spirv.ImageFormatUnknown {
		r.form.require(uint32(spirv.KindImageFormat.Lookup(format).Capabilities()[0]))
	} else if info.Format != 0 {
		if info.Access&check.Read != 0 {
			r.form.require(spirv.CapabilityStorageImageReadWithoutFormat)
		}
		if info.Access&check.Write != 0 {
			r.form.require(spirv.CapabilityStorageImageWriteWithoutFormat)
		}
	}
	return r.m.Intern(spirv.OpTypeImage, ir.None, []ir.ID{r.typeOf(info.Elem)}, info.Texture.ImageLiterals(info.Format))
}

func (k *vulkanForm) finishVariable(v ir.ID, s *check.Symbol, access check.Access) {
	r := k.r
	if access == check.ReadWrite && r.src.Synchronizes {
		r.m.Decorate(v, spirv.DecorationCoherent)
	}
	if r.form.isLaidOut(s.Space) && r.src.HasF16(s.Type) && !k.inWords(s) {
		r.form.require([...]uint32{
			check.Uniform:   spirv.CapabilityUniformAndStorageBuffer16BitAccess,
			check.Storage:   spirv.CapabilityStorageBuffer16BitAccess,
			check.Immediate: spirv.CapabilityStoragePushConstant16,
		}[s.Space])
	}
}
