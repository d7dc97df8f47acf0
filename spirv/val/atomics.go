package val

import (
	"math/bits"

	"github.com/shaderopt/shaderopt/spirv"
)

func (v *Validator) checkAtomic(data rule) {
	pointer, t, values := v.pointerArg(0), v.at.typ, 3
	if v.op == spirv.OpAtomicStore {
		t = v.argType(3)
	}
	if !v.has(spirv.CapabilityAtomicFloat16VectorNV) {
		data |= scalar
	}
	if !t.fits(data) {
		v.fail("its data must be" + data.String())
	}
	v.require(pointer.elem == t || pointer.op != spirv.OpTypePointer, "its pointer must point to the type of its data")
	v.require(!t.fits(integer|bits64) || v.has(spirv.CapabilityInt64Atomics), "it needs the capability Int64Atomics")
	switch pointer.storage() {
	case spirv.StorageClassUniformConstant, spirv.StorageClassInput, spirv.StorageClassOutput, spirv.StorageClassPrivate,
		spirv.StorageClassPushConstant:
		v.fail("atomics cannot use this storage class")
	case spirv.StorageClassFunction:
		v.require(!v.shader, "a shader's atomics cannot use this storage class")
	}
	v.checkMemoryScope(1)
	v.checkSemantics(2)
	if v.op == spirv.OpAtomicCompareExchange || v.op == spirv.OpAtomicCompareExchangeWeak {
		v.checkSemantics(3)
		values++
	}
	for i := values; i < len(v.args); i++ {
		v.requireOf(v.arg(i), v.argType(i) == t, "must have the type that the pointer points to")
	}
}

// controlArg checks an operand that gives a scope or memory semantics, and returns its value if that is known.
func (v *Validator) controlArg(i int) (value uint32, known bool) {
	v.matchArg(i, int32s)
	arg := v.arg(i)
	wide, known := v.integer(arg)
	v.requireOf(arg,
		known || !v.shader || arg.is(isConstant) && v.hasAny(spirv.CapabilityCooperativeMatrixNV, spirv.CapabilityCooperativeMatrixKHR),
		"must be an OpConstant")
	return uint32(wide), known
}

func (v *Validator) checkScope(i int) (scope uint32, known bool) {
	scope, known = v.controlArg(i)
	v.requireOf(v.arg(i), scope <= spirv.ScopeShaderCallKHR, "is not a scope")
	return scope, known
}

func (v *Validator) checkMemoryScope(i int) {
	scope, known := v.checkScope(i)
	v.require(!known || scope != spirv.ScopeCrossDevice || !v.options.Env.vulkan, "Vulkan lacks the CrossDevice scope")
	if v.has(spirv.CapabilityVulkanMemoryModel) {
		v.require(scope != spirv.ScopeDevice || v.has(spirv.CapabilityVulkanMemoryModelDeviceScope),
			"the Device scope needs the capability VulkanMemoryModelDeviceScope")
	} else {
		v.require(scope != spirv.ScopeQueueFamily, "the QueueFamily scope needs the capability VulkanMemoryModel")
	}
}

func (v *Validator) checkSemantics(i int) {
	const (
		orders = spirv.MemorySemanticsAcquire | spirv.MemorySemanticsRelease | spirv.MemorySemanticsAcquireRelease |
			spirv.MemorySemanticsSequentiallyConsistent
		vulkanOnly = spirv.MemorySemanticsOutputMemory | spirv.MemorySemanticsMakeAvailable | spirv.MemorySemanticsMakeVisible |
			spirv.MemorySemanticsVolatile
	)
	semantics, _ := v.controlArg(i)
	v.requireOf(v.arg(i), bits.OnesCount32(semantics&orders) <= 1, "asks for more than one memory order")
	v.requireOf(v.arg(i), semantics&vulkanOnly == 0 || v.has(spirv.CapabilityVulkanMemoryModel), "needs the capability VulkanMemoryModel")
}
