package val

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

func isDescriptor(storage uint32) bool {
	return storage == spirv.StorageClassUniformConstant || storage == spirv.StorageClassUniform ||
		storage == spirv.StorageClassStorageBuffer ||
		storage == spirv.StorageClassTileAttachmentQCOM
}

// checkVulkanFeatures checks for what belongs to other APIs.
func (v *Validator) checkVulkanFeatures() {
	forbidden := [...]uint32{
		spirv.CapabilityLinkage, spirv.CapabilityKernel, spirv.CapabilityAddresses, spirv.CapabilityAtomicStorage, spirv.CapabilitySampledRect,
	}
	for _, c := range forbidden {
		if v.has(c) {
			v.fail("Vulkan forbids the capability " + spirv.KindCapability.Name(c))
		}
	}
}

// checkBinding checks a global variable that an entry point uses or lists.
func (v *Validator) checkBinding(n *node) {
	d := v.decorationsOf(n)
	v.requireOf(n, !isDescriptor(n.typ.storage()) || d.Has(spirv.DecorationDescriptorSet) && d.Has(spirv.DecorationBinding) ||
		d.Has(spirv.DecorationBuiltIn),
		"needs a DescriptorSet and a Binding")
}

func (v *Validator) checkVulkanVariable(storage uint32, data *node, initialized bool) {
	v.require(!initialized || storage == spirv.StorageClassOutput || storage == spirv.StorageClassPrivate ||
		storage == spirv.StorageClassFunction ||
		storage == spirv.StorageClassWorkgroup && v.arg(len(v.args)-1).op == spirv.OpConstantNull,
		"in Vulkan this storage class cannot have this initializer")
	own := v.decorationsOf(v.at)
	v.require(isDescriptor(storage) || !own.Has(spirv.DecorationBinding) && !own.Has(spirv.DecorationDescriptorSet),
		"this storage class has no bindings")
	v.require(!isDescriptor(storage) || own.Has(spirv.DecorationBuiltIn) ||
		own.Has(spirv.DecorationBinding) == own.Has(spirv.DecorationDescriptorSet),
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
	v.require(data.op != spirv.OpTypeRuntimeArray || v.has(spirv.CapabilityRuntimeDescriptorArray),
		"it needs the capability RuntimeDescriptorArray")
}

// checkVulkanUse checks a global variable that an entry point uses.
func (v *Validator) checkVulkanUse(stage stages, n *node, pushConstants **node) {
	n.count = v.at.index
	v.checkBinding(n)
	switch n.typ.storage() {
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
	v.require(stage != compute || f.modes&workgroupSize != 0 || v.sizedByConstant, "a compute shader needs a workgroup size")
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
