package val

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/decor"
)

func isDescriptor(storage uint32) bool {
	return storage == spirv.StorageClassUniformConstant || storage == spirv.StorageClassUniform || storage == spirv.StorageClassStorageBuffer ||
		storage == spirv.StorageClassTileAttachmentQCOM
}

// checkVulkanFeatures checks for what belongs to other APIs.
func (v *Validator) checkVulkanFeatures() {
	for _, c := range [...]uint32{spirv.CapabilityLinkage, spirv.CapabilityKernel, spirv.CapabilityAddresses, spirv.CapabilityAtomicStorage, spirv.CapabilitySampledRect} {
		if v.has(c) {
			v.fail("Vulkan forbids the capability " + spirv.KindCapability.Name(c))
		}
	}
}

// checkBinding checks a global variable that an entry point uses or lists.
func (v *Validator) checkBinding(n *node) {
	d := v.decorationsOf(n)
	v.requireOf(n, !isDescriptor(n.typ.storage()) || d.Has(spirv.DecorationDescriptorSet) && d.Has(spirv.DecorationBinding) || d.Has(spirv.DecorationBuiltIn),
		"needs a DescriptorSet and a Binding")
}

func (v *Validator) checkVulkanVariable(storage uint32, data *node, initialized bool) {
	v.require(!initialized || storage == spirv.StorageClassOutput || storage == spirv.StorageClassPrivate || storage == spirv.StorageClassFunction ||
		storage == spirv.StorageClassWorkgroup && v.arg(len(v.args)-1).op == spirv.OpConstantNull, "in Vulkan this storage class cannot have this initializer")
	own := v.decorationsOf(v.at)
	v.require(isDescriptor(storage) || !own.Has(spirv.DecorationBinding) && !own.Has(spirv.DecorationDescriptorSet), "this storage class has no bindings")
	v.require(!isDescriptor(storage) || own.Has(spirv.DecorationBuiltIn) || own.Has(spirv.DecorationBinding) == own.Has(spirv.DecorationDescriptorSet),
		"it needs both a DescriptorSet and a Binding")
	if data == v.none {
		return
	}
	v.checkBlockLayout(storage, data)
	resource := data
	if data.isArray() && storage != spirv.StorageClassPushConstant {
		resource = data.elem
	}
	d := v.decorationsOf(resource)
	switch storage {
	case spirv.StorageClassUniformConstant:
		v.require(resource.shape == 0 && resource.op != spirv.OpTypeStruct && resource.op != spirv.OpTypeMatrix && !resource.isArray() ||
			own.Has(spirv.DecorationBuiltIn), "in Vulkan it must hold images, samplers or acceleration structures")
	case spirv.StorageClassUniform:
		v.require(resource.is(hasBlock), "in Vulkan it must hold a Block or BufferBlock, or an array of them")
	case spirv.StorageClassStorageBuffer, spirv.StorageClassPushConstant:
		v.require(d.Has(spirv.DecorationBlock), "in Vulkan it must hold a Block")
	case spirv.StorageClassFunction, spirv.StorageClassPrivate, spirv.StorageClassInput, spirv.StorageClassOutput:
		v.require(!data.is(hasRuntimeArray) || v.options.BeforeHLSLLegalization, "in Vulkan this storage class cannot hold a runtime array")
	}
	v.require(data.op != spirv.OpTypeRuntimeArray || v.has(spirv.CapabilityRuntimeDescriptorArray), "it needs the capability RuntimeDescriptorArray")
}

// checkVulkanUse checks a global variable that an entry point uses.
func (v *Validator) checkVulkanUse(stage stages, n *node, pushConstants **node) {
	n.count = v.at.index
	switch v.checkBinding(n); n.typ.storage() {
	case spirv.StorageClassPushConstant:
		v.requireOf(n, *pushConstants == v.none || *pushConstants == n || v.has(spirv.CapabilityPushConstantBanksNV),
			"is the entry point's second block of push constants")
		*pushConstants = n
	case spirv.StorageClassWorkgroup:
		v.requireOf(n, stage&workgroupStages != 0, "is in Workgroup storage, which this stage lacks")
	}
}

func (v *Validator) checkVulkanEntryPoint(stage stages, f *function, listed []uint32) {
	v.require(f.modes&(1<<spirv.ExecutionModeOriginLowerLeft|1<<spirv.ExecutionModePixelCenterInteger) == 0,
		"Vulkan forbids OriginLowerLeft and PixelCenterInteger")
	v.require(stage != compute || f.modes&workgroupSize != 0 || v.hasWorkgroupSizeConstant(), "a compute shader needs a workgroup size")
	v.slots = v.slots[:0]
	stamp, payloads := v.newStamp(), 0
	for _, id := range listed {
		n := v.node(id)
		if isStageIO(n.typ.storage()) && n.mark != stamp {
			n.mark = stamp
			v.checkStageVariable(stage, n)
		} else if n.typ.storage() == spirv.StorageClassIncomingRayPayloadKHR {
			payloads++
		}
	}
	v.limit(payloads, 1, "incoming ray payloads")
	slices.Sort(v.slots)
	for i := 1; i < len(v.slots); i++ {
		if slot := v.slots[i]; slot == v.slots[i-1] {
			v.fail("two of its inputs or outputs share location " + number(uint32(slot/4)) + ", component " + number(uint32(slot%4)))
		}
	}
}

func (v *Validator) hasWorkgroupSizeConstant() bool {
	list := v.section(annotations)
	v.step(len(list))
	for i := range list {
		if w := v.operands(&list[i]); list[i].op == spirv.OpDecorate && w[1] == spirv.DecorationBuiltIn && w[2] == spirv.BuiltInWorkgroupSize {
			return true
		}
	}
	return false
}

// checkStageVariable checks an input or output, and adds its components to v.slots.
func (v *Validator) checkStageVariable(stage stages, n *node) {
	d, t, input := v.decorationsOf(n), v.variableType(n), n.typ.storage() == spirv.StorageClassInput
	if stage == fragment && input && !d.Has(spirv.DecorationFlat) && !d.Has(spirv.DecorationPerVertexKHR) {
		v.requireOf(n, !t.fits(integer) && !t.fits(bits64|scalar) || d.Has(spirv.DecorationBuiltIn), "is an integer or a double, so it must be Flat")
	}
	if d.Has(spirv.DecorationBuiltIn) {
		v.checkBuiltIn(stage, n, d.Value(spirv.DecorationBuiltIn), t)
		return
	}
	if t.withoutArrays().is(isBuiltIns) || stage&(vertex|tessellation|geometry|fragment) == 0 {
		return
	}
	perVertex := !d.Has(spirv.DecorationPatch) && (stage == tessControl || input && stage&(tessEvaluation|geometry) != 0) || d.Has(spirv.DecorationPerVertexKHR)
	if perVertex && t.isArray() {
		t = t.elem
	}
	// Inputs, outputs, streams, patches and the second source of blending each have their own locations.
	space := uint64(uint16(d.Value(spirv.DecorationStream)))<<7 | uint64(n.typ.storage())<<5 | uint64(d.Value(spirv.DecorationIndex)%16)<<1
	if d.Has(spirv.DecorationPatch) {
		space |= 1
	}
	if d.Has(spirv.DecorationLocation) {
		v.occupy(t, space<<40+uint64(d.Value(spirv.DecorationLocation)), d)
		return
	}
	v.requireOf(n, t.op == spirv.OpTypeStruct && v.isBlock(t) || d.Has(spirv.DecorationPassthroughNV), "needs a Location")
	for i := 0; t.op == spirv.OpTypeStruct && i < int(t.count) && !d.Has(spirv.DecorationPassthroughNV); i++ {
		member := v.decorations.Member(t.id, i)
		v.requireOf(n, member.Has(spirv.DecorationLocation), "needs a Location, or one on each member")
		v.occupy(v.member(t, i), space<<40+uint64(member.Value(spirv.DecorationLocation)), member)
	}
}

// occupy adds the components that a type takes from a location on, and returns the next location.
func (v *Validator) occupy(t *node, location uint64, d *decor.Set) uint64 {
	const enough = 1 << 14 // far more components than any device has
	v.step(1)
	if t.shape == 0 && isComposite(t) {
		for i := 0; i < int(max(t.count, 1)) && len(v.slots) < enough && (t.count > 0 || t.isArray()); i++ {
			location = v.occupy(v.member(t, i), location, d)
		}
		return location
	}
	first, count := location*4+uint64(d.Value(spirv.DecorationComponent)%4), uint64(min(t.count, 4))
	if t.isPointer() {
		count = 2
	} else if t.fits(bits64) {
		count *= 2
	}
	for i := range count {
		v.slots = append(v.slots, first+i)
	}
	return (first + max(count, 1) + 3) / 4
}

// builtInUse gives the type of a core built-in (or of its elements, if it is an array) and the stages that read and write it.
func builtInUse(builtIn uint32) (t rule, inputOf, outputOf stages) {
	const float4, geometric = float | bits32 | vec4, tessellation | geometry
	switch builtIn {
	case spirv.BuiltInPosition:
		return float4, geometric, vertex | geometric | mesh
	case spirv.BuiltInPointSize:
		return float1, geometric, vertex | geometric | mesh
	case spirv.BuiltInClipDistance, spirv.BuiltInCullDistance:
		return float1, geometric | fragment, vertex | geometric | mesh
	case spirv.BuiltInVertexIndex, spirv.BuiltInInstanceIndex, spirv.BuiltInBaseVertex, spirv.BuiltInBaseInstance:
		return int32s, vertex, 0
	case spirv.BuiltInInvocationId:
		return int32s, tessControl | geometry, 0
	case spirv.BuiltInPrimitiveId, spirv.BuiltInLayer, spirv.BuiltInViewportIndex:
		return int32s, allStages, allStages
	case spirv.BuiltInTessLevelOuter, spirv.BuiltInTessLevelInner:
		return float1, tessEvaluation, tessControl
	case spirv.BuiltInTessCoord:
		return float3, tessEvaluation, 0
	case spirv.BuiltInPatchVertices:
		return int32s, tessellation, 0
	case spirv.BuiltInFragCoord:
		return float4, fragment, 0
	case spirv.BuiltInPointCoord, spirv.BuiltInSamplePosition:
		return float | bits32 | vec2, fragment, 0
	case spirv.BuiltInFrontFacing, spirv.BuiltInHelperInvocation:
		return bool1, fragment, 0
	case spirv.BuiltInSampleId:
		return int32s, fragment, 0
	case spirv.BuiltInSampleMask:
		return int32s, fragment, fragment
	case spirv.BuiltInFragDepth:
		return float1, 0, fragment
	case spirv.BuiltInNumWorkgroups, spirv.BuiltInWorkgroupId, spirv.BuiltInLocalInvocationId, spirv.BuiltInGlobalInvocationId:
		return integer | bits32 | vec3, workgroupStages, 0
	case spirv.BuiltInLocalInvocationIndex, spirv.BuiltInNumSubgroups, spirv.BuiltInSubgroupId:
		return int32s, workgroupStages, 0
	}
	return anything, allStages, allStages
}

// checkBuiltIn checks a built-in variable, if the current entry point uses it: front ends list some that it does not.
func (v *Validator) checkBuiltIn(stage stages, n *node, builtIn uint32, t *node) {
	want, allowed, outputOf := builtInUse(builtIn)
	if n.typ.storage() == spirv.StorageClassOutput {
		allowed = outputOf
	}
	if n.count == v.at.index && (allowed&stage == 0 || !t.withoutArrays().fits(want)) {
		v.failOn(n, "has the wrong type, stage or direction for the built-in "+spirv.KindBuiltIn.Name(builtIn))
	}
}
