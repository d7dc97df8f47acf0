package val

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/decor"
)

// checkPreamble checks what comes before the declarations, except for the rules about whole entry points.
func (v *Validator) checkPreamble() {
	for at := uint32(1); at < v.sections[declarations]; at++ {
		n := &v.nodes[at]
		if n.op == spirv.OpName && v.m.DefIndex(v.operands(n)[0]) >= 0 {
			continue
		}
		v.checkOperands(n)
		switch n.op {
		case spirv.OpExtension:
			v.require(v.since(uint32(spirv.ExtensionMinor(v.args))), "it needs a later version of SPIR-V")
		case spirv.OpExtInstImport:
			v.require(!spirv.Set(n.count).IsNonSemantic() || v.since(6) || v.hasExtension("SPV_KHR_non_semantic_info"),
				"it needs the extension SPV_KHR_non_semantic_info")
			v.require(spirv.Set(n.count) != spirv.SetUnknown, "this instruction set is unknown")
		case spirv.OpSource:
			if len(v.args) > 2 {
				v.requireOf(v.arg(2), v.arg(2).index < n.index, "is used before its definition")
			}
		case spirv.OpMemberName:
			v.checkMember(0)
		case spirv.OpDecorate, spirv.OpDecorateId, spirv.OpDecorateString:
			v.checkDecoration(v.arg(0), v.args[1])
		case spirv.OpMemberDecorate, spirv.OpMemberDecorateIdEXT:
			v.checkMember(0)
			v.checkCompatible(v.decorations.Member(v.args[0], int(v.args[1])), v.args[2])
			v.require(!isOnlyForIDs(v.args[2]), "this decoration cannot apply to a member")
			if v.args[2] == spirv.DecorationOffsetIdEXT {
				v.matchArg(3, int32s)
			}
		case spirv.OpGroupDecorate, spirv.OpGroupMemberDecorate:
			v.requireOf(v.arg(0), v.arg(0).op == spirv.OpDecorationGroup, "is not a decoration group")
			for i := 1; i < len(v.args); i++ {
				v.requireOf(v.arg(i), v.arg(i).op != spirv.OpDecorationGroup, "is itself a group")
				if n.op == spirv.OpGroupMemberDecorate {
					v.checkMember(i)
					i++
				}
			}
		}
	}
}

// checkMember checks that args[i] and the operand after it name a struct's member.
func (v *Validator) checkMember(i int) {
	t := v.arg(i)
	v.requireOf(t, t.op == spirv.OpTypeStruct && v.args[i+1] < t.count, "is not a struct with such a member")
}

func isOnlyForIDs(decoration uint32) bool {
	switch decoration {
	case spirv.DecorationSpecId, spirv.DecorationBlock, spirv.DecorationBufferBlock, spirv.DecorationArrayStride,
		spirv.DecorationGLSLShared, spirv.DecorationGLSLPacked, spirv.DecorationCPacked, spirv.DecorationAliased,
		spirv.DecorationConstant, spirv.DecorationUniform, spirv.DecorationUniformId, spirv.DecorationSaturatedConversion,
		spirv.DecorationIndex, spirv.DecorationBinding, spirv.DecorationDescriptorSet, spirv.DecorationNoSignedWrap,
		spirv.DecorationNoUnsignedWrap, spirv.DecorationNonUniform, spirv.DecorationRestrictPointer,
		spirv.DecorationAliasedPointer, spirv.DecorationCounterBuffer:
		return true
	}
	return decoration >= spirv.DecorationFuncParamAttr && decoration <= spirv.DecorationMaxByteOffsetId
}

// checkCompatible checks a decoration against the others on its target.
func (v *Validator) checkCompatible(others *decor.Set, decoration uint32) {
	v.require(!others.Repeats(decoration) || decoration == spirv.DecorationFuncParamAttr || v.op == spirv.OpDecorateId,
		"the decoration is applied more than once")
	switch decoration {
	case spirv.DecorationBlock, spirv.DecorationRowMajor, spirv.DecorationRestrict, spirv.DecorationRestrictPointer:
		v.require(!others.Has(decoration+1), "its target also has the opposite decoration") // the opposite has the next number
	case spirv.DecorationCoherent, spirv.DecorationVolatile:
		v.require(!v.has(spirv.CapabilityVulkanMemoryModel), "the Vulkan memory model replaces this decoration")
	}
}

func (v *Validator) checkDecoration(target *node, decoration uint32) {
	takesIDs := slices.ContainsFunc(v.m.OperandKinds(v.inst(v.at))[1:], spirv.Kind.IsID)
	v.require(takesIDs == (v.op == spirv.OpDecorateId) || decoration > spirv.DecorationUserTypeGOOGLE,
		"decorations that take ids, and only they, need OpDecorateId")
	for i := 2; v.op == spirv.OpDecorateId && i < len(v.args); i++ {
		v.requireOf(v.arg(i), v.arg(i).index < target.index || target.op == spirv.OpDecorationGroup, "must be defined before the target")
	}
	switch decoration {
	case spirv.DecorationArrayStrideIdEXT:
		v.matchArg(2, int32s)
	case spirv.DecorationUniformId:
		v.checkScope(2)
	case spirv.DecorationBuiltIn:
		v.sizedByConstant = v.sizedByConstant || v.args[2] == spirv.BuiltInWorkgroupSize
	}
	if target.op == spirv.OpDecorationGroup {
		return
	}
	v.checkCompatible(v.decorationsOf(target), decoration)
	isObject := target.isVariable() || target.typ.isPointer() &&
		(target.op == spirv.OpFunctionParameter || target.op == spirv.OpRawAccessChainNV || target.op == spirv.OpBufferPointerEXT)
	ok := true
	switch decoration {
	case spirv.DecorationSpecId:
		ok = target.op >= spirv.OpSpecConstantTrue && target.op <= spirv.OpSpecConstant || target.op > spirv.OpPtrDiff && target.is(isConstant)
	case spirv.DecorationBlock, spirv.DecorationBufferBlock, spirv.DecorationGLSLShared, spirv.DecorationGLSLPacked, spirv.DecorationCPacked:
		ok = target.op == spirv.OpTypeStruct
	case spirv.DecorationArrayStride, spirv.DecorationArrayStrideIdEXT:
		ok = target.isArray() || target.isPointer() || target.op == spirv.OpTypeNodePayloadArrayAMDX
	case spirv.DecorationRowMajor, spirv.DecorationColMajor, spirv.DecorationMatrixStride:
		ok = false
	case spirv.DecorationBuiltIn:
		ok = target.isVariable()
		if v.args[2] == spirv.BuiltInWorkgroupSize && v.shader {
			ok = target.is(isConstant)
			v.checkWorkgroupSize(target)
		}
	case spirv.DecorationNoPerspective, spirv.DecorationFlat, spirv.DecorationPatch, spirv.DecorationCentroid, spirv.DecorationSample,
		spirv.DecorationRestrict, spirv.DecorationAliased, spirv.DecorationVolatile, spirv.DecorationCoherent,
		spirv.DecorationNonReadable, spirv.DecorationXfbBuffer, spirv.DecorationXfbStride, spirv.DecorationStream,
		spirv.DecorationRestrictPointer, spirv.DecorationAliasedPointer:
		ok = isObject
	case spirv.DecorationComponent:
		ok = isObject && (!target.isVariable() || isStageIO(target.typ.storage()))
	case spirv.DecorationNonWritable:
		ok = isObject && v.mayBeNonWritable(target.typ)
	case spirv.DecorationInvariant, spirv.DecorationConstant, spirv.DecorationLocation, spirv.DecorationIndex,
		spirv.DecorationBinding, spirv.DecorationDescriptorSet, spirv.DecorationInputAttachmentIndex:
		ok = target.isVariable()
	case spirv.DecorationRelaxedPrecision:
		ok = !target.is(isType)
	case spirv.DecorationUniform, spirv.DecorationUniformId:
		ok = target.typ != v.none && target.typ.op != spirv.OpTypeVoid || target.op == spirv.OpFunction
	case spirv.DecorationNoSignedWrap, spirv.DecorationNoUnsignedWrap:
		ok = slices.Contains([]spirv.Op{spirv.OpIAdd, spirv.OpISub, spirv.OpIMul, spirv.OpShiftLeftLogical, spirv.OpSNegate,
			spirv.OpExtInst}, target.op)
	}
	if !ok {
		v.failOn(target, "cannot have the decoration "+spirv.KindDecoration.Name(decoration))
	}
}

func (v *Validator) checkWorkgroupSize(size *node) {
	if size.op == spirv.OpConstantComposite {
		for _, id := range v.operands(size) {
			value, known := v.integer(v.node(id))
			v.require(value != 0 || !known, "a workgroup cannot be empty")
		}
	}
}

func isStageIO(storage uint32) bool {
	return storage == spirv.StorageClassInput || storage == spirv.StorageClassOutput
}

func (v *Validator) mayBeNonWritable(pointer *node) bool {
	switch pointer.storage() {
	case spirv.StorageClassFunction, spirv.StorageClassPrivate:
		return v.since(4) || v.options.BeforeHLSLLegalization
	case spirv.StorageClassUniformConstant:
		t := pointer.elem.withoutArrays()
		return t.op != spirv.OpTypeSampler && t.op != spirv.OpTypeSampledImage && (t.op != spirv.OpTypeImage || v.imageOf(t).sampled != 1)
	}
	return !isStageIO(pointer.storage())
}
