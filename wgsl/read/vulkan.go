package read

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// vulkan is the state that only that target needs.
type vulkan struct {
	needsCode map[ir.ID]bool  // override expressions that no specialization constant can compute
	computed  map[ir.ID]ir.ID // their code in the current function

	workgroupSize [3]ir.ID // of the compute entry points so far, if they agree
	sizesDiffer   bool
	sizeConstant  ir.ID
}

// require declares a capability that Vulkan needs.
func (r *Reader) require(capability uint32) {
	if !r.options.Vulkan {
		return
	}
	r.m.Require(capability)
	if capability == spirv.CapabilityDemoteToHelperInvocation {
		r.m.RequireExtension("SPV_EXT_demote_to_helper_invocation")
	}
}

// isLaidOut reports whether an address space needs types of its own, with offsets and strides.
func (r *Reader) isLaidOut(space check.Space) bool {
	return r.options.Vulkan && check.Uniform <= space && space <= check.Immediate
}

// isWrapped reports whether a variable's contents are the only member of a block.
func (r *Reader) isWrapped(s *check.Symbol) bool {
	return r.isLaidOut(s.Space) && r.src.Types[s.Type].Kind != check.Struct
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

func (r *Reader) vulkanImage(info *check.TypeInfo) ir.ID {
	switch t := info.Texture; {
	case t == wgsl.Dim1D:
		r.require(spirv.CapabilitySampled1D)
	case t.Dim() == wgsl.Dim1D:
		r.require(spirv.CapabilityImage1D)
	case t.Dim() == wgsl.DimCube && t.Is(wgsl.Arrayed):
		r.require(spirv.CapabilitySampledCubeArray)
	}
	if format := wgsl.Formats[info.Format].SPIRV; format != spirv.ImageFormatUnknown {
		r.require(uint32(spirv.KindImageFormat.Lookup(format).Capabilities()[0]))
	} else if info.Format != 0 {
		if info.Access&check.Read != 0 {
			r.require(spirv.CapabilityStorageImageReadWithoutFormat)
		}
		if info.Access&check.Write != 0 {
			r.require(spirv.CapabilityStorageImageWriteWithoutFormat)
		}
	}
	return r.m.Intern(spirv.OpTypeImage, ir.None, []ir.ID{r.typeOf(info.Elem)}, info.Texture.ImageLiterals(info.Format))
}

func (r *Reader) vulkanGlobal(v ir.ID, s *check.Symbol, access check.Access) {
	if access == check.ReadWrite && r.src.Synchronizes {
		r.m.Decorate(v, spirv.DecorationCoherent)
	}
	if r.isLaidOut(s.Space) && r.src.HasF16(s.Type) && !r.inWords(s) {
		r.require([...]uint32{
			check.Uniform:   spirv.CapabilityUniformAndStorageBuffer16BitAccess,
			check.Storage:   spirv.CapabilityStorageBuffer16BitAccess,
			check.Immediate: spirv.CapabilityStoragePushConstant16,
		}[s.Space])
	}
}

// assignSpecIDs gives each override its @id or else, in source order, the lowest id that is free.
func (r *Reader) assignSpecIDs() {
	taken := map[int]bool{}
	for _, o := range r.Program.Overrides {
		taken[o.ID] = true
	}
	next := 0
	for _, o := range r.Program.Overrides {
		if o.Default != ir.None && !r.m.IsConstant(o.Default) {
			continue
		}
		for ; o.ID < 0; next++ {
			if !taken[next] {
				o.ID = next
			}
		}
		r.m.Decorate(o.Constant, spirv.DecorationSpecId, uint32(o.ID))
	}
}

// noteOverrideOp records whether an override expression is beyond what OpSpecConstantOp may do.
func (r *Reader) noteOverrideOp(v ir.ID, op spirv.Op) {
	allowed := spirv.OpLogicalEqual <= op && op <= spirv.OpSLessThanEqual || spirv.OpShiftRightLogical <= op && op <= spirv.OpNot
	switch op {
	case spirv.OpSNegate, spirv.OpIAdd, spirv.OpISub, spirv.OpIMul, spirv.OpUDiv, spirv.OpSDiv, spirv.OpUMod,
		spirv.OpVectorShuffle, spirv.OpCompositeExtract, spirv.OpCompositeConstruct:
		allowed = true
	}
	if !allowed || slices.ContainsFunc(r.m.Args(v), func(arg ir.ID) bool { return r.vulkan.needsCode[arg] }) {
		if r.vulkan.needsCode == nil {
			r.vulkan.needsCode = map[ir.ID]bool{}
		}
		r.vulkan.needsCode[v] = true
	}
}

// computed returns an override expression as a function may use it. What needs code gets it once, at
// the start of the function.
func (r *Reader) computed(v ir.ID, depth int) ir.ID {
	m, state := r.m, &r.vulkan
	if r.b.At == ir.None || !state.needsCode[v] {
		return v
	}
	if code, ok := state.computed[v]; ok {
		return code
	}
	if depth > ir.MaxDepth {
		panic(&syntax.Error{Message: "overrides depend on each other too deeply for Vulkan; pin some with --set"})
	}
	op, args, lits := spirv.OpCompositeConstruct, slices.Clone(m.Args(v)), slices.Clone(m.Lits(v))
	if len(lits) > 0 {
		op, lits = spirv.Op(lits[0]), lits[1:]
	}
	if op == spirv.OpVectorExtractDynamic && !m.IsVector(m.Type(args[0])) {
		panic(&syntax.Error{Message: "Vulkan cannot index an array by an override in another's default; pin it with --set"})
	}
	for i, arg := range args {
		args[i] = r.computed(arg, depth+1)
	}
	if state.computed == nil {
		state.computed = map[ir.ID]ir.ID{ir.None: m.Body(r.current)}
	}
	code := m.New(op, m.Type(v), args, lits)
	m.InsertBefore(m.AfterJoins(state.computed[ir.None]), code)
	state.computed[v], state.computed[ir.None] = r.total(true, code), code // None keys the latest
	return code
}
