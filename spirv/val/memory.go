package val

import (
	"math/bits"

	"github.com/shaderopt/shaderopt/spirv"
)

func isPhysical(t *node) bool { return t.isPointer() && !t.is(hasPointer) }

// pointerArg is the type of an operand that must be a pointer.
func (v *Validator) pointerArg(i int) *node {
	p := v.arg(i)
	v.requireOf(p, p.typ.isPointer(), "is not a pointer")
	return p.typ
}

// mayVary reports whether the capabilities let a logical pointer of this type be chosen at run time.
func (v *Validator) mayVary(pointer *node) bool {
	return pointer.storage() == spirv.StorageClassStorageBuffer && v.variablePointers ||
		pointer.storage() == spirv.StorageClassWorkgroup && v.has(spirv.CapabilityVariablePointers)
}

// checkPointerSource checks that the current instruction may give a result of type t, if that is a logical pointer.
func (v *Validator) checkPointerSource(t *node) {
	if !t.isPointer() {
		return
	}
	switch v.op {
	case spirv.OpSelect, spirv.OpPhi, spirv.OpFunctionCall, spirv.OpPtrAccessChain, spirv.OpLoad, spirv.OpConstantNull:
		v.require(v.mayVary(t), "its result can be a logical pointer only as the capabilities for variable pointers allow")
	case spirv.OpCompositeExtract, spirv.OpBitcast:
		v.fail("its result cannot be a logical pointer")
	}
}

func (v *Validator) checkPointerUse(pointer *node) {
	switch v.op {
	case spirv.OpPtrAccessChain, spirv.OpReturnValue:
		v.requireOf(pointer, !pointer.typ.is(hasPointer) || v.options.RelaxLogicalPointer || v.mayVary(pointer.typ),
			"is a logical pointer, which this instruction takes only as the capabilities for variable pointers allow")
	case spirv.OpCompositeConstruct, spirv.OpCompositeInsert, spirv.OpBitcast, spirv.OpConstantComposite, spirv.OpSpecConstantComposite:
		v.requireOf(pointer, !pointer.typ.is(hasPointer) || v.options.RelaxLogicalPointer,
			"is a logical pointer, which this instruction cannot take")
	}
}

// variableType is the type of what a variable holds, or none for an untyped variable that gives no type.
func (v *Validator) variableType(n *node) *node {
	if words := v.operands(n); n.op == spirv.OpUntypedVariableKHR && len(words) > 1 {
		return v.node(words[1])
	}
	return n.typ.elem
}

func (v *Validator) checkVariable() {
	n, storage := v.at, v.args[0]
	data, initializer := v.variableType(n), v.args[1:]
	if v.op == spirv.OpVariable {
		v.require(n.typ.op == spirv.OpTypePointer && n.typ.index < n.index, "its result type must be a pointer")
	} else {
		v.require(n.typ.op == spirv.OpTypeUntypedPointerKHR, "its result type must be an untyped pointer")
		if len(initializer) > 0 { // the data's type comes first
			v.typeArg(1)
			initializer = initializer[1:]
		}
	}
	v.require(storage == n.typ.storage(), "its storage class must be that of its result type")
	v.require((storage == spirv.StorageClassFunction) == (n.block != 0),
		"the storage class is Function exactly for variables inside functions")
	v.require(storage != spirv.StorageClassGeneric && storage != spirv.StorageClassPhysicalStorageBuffer,
		"no variable can have this storage class")
	if len(initializer) > 0 {
		value := v.node(initializer[0])
		v.requireOf(value, value.is(isConstant) || value.isVariable() && value.block == 0, "is not a constant or a global variable")
		v.requireOf(value, value.typ == data, "does not have the variable's type")
		v.require(storage != spirv.StorageClassInput && storage != spirv.StorageClassTaskPayloadWorkgroupEXT,
			"this storage class takes no initializer")
	}
	if data.is(hasPointer) && !v.options.RelaxLogicalPointer {
		v.require(v.variablePointers && (!data.isPointer() || v.mayVary(data)) &&
			(storage == spirv.StorageClassFunction || storage == spirv.StorageClassPrivate),
			"only a Function or Private variable may hold a logical pointer, and only with variable pointers")
	}
	switch storage {
	case spirv.StorageClassInput, spirv.StorageClassOutput:
		v.require(!data.is(hasBool) || v.decorationsOf(n).Has(spirv.DecorationBuiltIn) || data.withoutArrays().is(isBuiltIns),
			"only a built-in input or output may hold a boolean")
	case spirv.StorageClassUniform, spirv.StorageClassStorageBuffer, spirv.StorageClassPushConstant, spirv.StorageClassShaderRecordBufferKHR:
		v.require(!data.is(hasBool), "a boolean cannot be stored in this storage class")
	case spirv.StorageClassFunction, spirv.StorageClassPrivate:
		v.require(!data.is(hasNarrow), "the capabilities allow no 8- or 16-bit types in this storage class")
	}
	if v.options.Env.vulkan {
		v.checkVulkanVariable(storage, data, len(initializer) > 0)
	}
}

func (v *Validator) checkLoad(t *node) {
	pointer := v.pointerArg(0)
	v.require(pointer.elem == t || pointer.op != spirv.OpTypePointer, "its result must have the type that its pointer points to")
	v.require(t.op != spirv.OpTypeVoid && (!t.is(hasRuntimeArray) || v.options.BeforeHLSLLegalization),
		"void and runtime arrays cannot be loaded")
	v.checkAccess(pointer, t, 1, spirv.MemoryAccessMakePointerAvailable)
}

func (v *Validator) checkStore() {
	pointer, t := v.pointerArg(0), v.argType(1)
	v.require(t.op != spirv.OpTypeVoid && (pointer.elem == t || pointer.op != spirv.OpTypePointer ||
		v.options.RelaxStructStore && t.op == spirv.OpTypeStruct && v.matchLogically(pointer.elem, t)),
		"its object must have the type that its pointer points to")
	switch pointer.storage() {
	case spirv.StorageClassUniformConstant, spirv.StorageClassInput, spirv.StorageClassPushConstant, spirv.StorageClassShaderRecordBufferKHR:
		v.fail("its pointer's storage class is read-only")
	case spirv.StorageClassUniform:
		if v.options.Env.vulkan {
			v.require(!v.decorationsOf(v.rootOf(v.arg(0)).typ.elem.withoutArrays()).Has(spirv.DecorationBlock),
				"in Vulkan a uniform block is read-only")
		}
	case spirv.StorageClassHitAttributeKHR:
		v.restrictToStages(^(anyHit | closestHit))
	}
	v.checkAccess(pointer, t, 2, spirv.MemoryAccessMakePointerVisible)
}

// rootOf follows a pointer back through access chains.
func (v *Validator) rootOf(pointer *node) *node {
	for pointer.op == spirv.OpAccessChain || pointer.op == spirv.OpInBoundsAccessChain {
		v.step(1)
		pointer = v.node(v.operands(pointer)[0])
	}
	return pointer
}

func (v *Validator) checkCopyMemory() {
	to, from := v.pointerArg(0).elem, v.pointerArg(1).elem
	v.require(to.op != spirv.OpTypeVoid && (to == from || to == v.none || from == v.none), "its pointers must point to the same type")
}

// checkAccess checks a load or store of type t whose memory operands start at args[i].
func (v *Validator) checkAccess(pointer, t *node, i int, forbidden uint32) {
	const scoped = spirv.MemoryAccessMakePointerAvailable | spirv.MemoryAccessMakePointerVisible
	v.require(!t.is(hasNarrow) || t.shape != 0 || t.op == spirv.OpTypeMatrix,
		"8- and 16-bit data must be accessed as scalars, vectors or matrices")
	mask := uint32(0)
	if i < len(v.args) {
		mask = v.args[i]
	}
	if mask&spirv.MemoryAccessAligned != 0 {
		i++
		v.require(bits.OnesCount32(v.args[i]) == 1, "its alignment must be a power of two")
	} else {
		v.require(pointer.storage() != spirv.StorageClassPhysicalStorageBuffer, "an access through a physical pointer must be Aligned")
	}
	switch pointer.storage() {
	case spirv.StorageClassUniformConstant, spirv.StorageClassInput, spirv.StorageClassOutput, spirv.StorageClassPrivate,
		spirv.StorageClassFunction:
		v.require(mask&spirv.MemoryAccessNonPrivatePointer == 0, "NonPrivatePointer needs a storage class that invocations share")
	}
	if mask&scoped != 0 {
		v.require(mask&forbidden == 0 && mask&spirv.MemoryAccessNonPrivatePointer != 0,
			"only a store makes available and only a load makes visible, and both need NonPrivatePointer")
		v.checkMemoryScope(i + 1)
	}
}

// checkAccessChain checks a chain whose base pointer and first index are at the given operands.
func (v *Validator) checkAccessChain(result *node, base, first int) {
	pointer := v.pointerArg(base)
	v.require(result.isPointer() && result.storage() == pointer.storage(), "its result must be a pointer of its base's storage class")
	untyped := base > 0
	t := pointer.elem
	if untyped {
		t = v.typeArg(0)
	}
	v.require(untyped == (result.op != spirv.OpTypePointer), "untyped chains, and only they, give untyped pointers")
	if first > base+1 {
		v.matchArg(base+1, integer|scalar)
		if s := pointer.storage(); v.shader && !untyped && (s == spirv.StorageClassUniform || s == spirv.StorageClassStorageBuffer ||
			s == spirv.StorageClassPhysicalStorageBuffer || s == spirv.StorageClassPushConstant) {
			v.require(v.decorationsOf(pointer).Has(spirv.DecorationArrayStride), "its base's type needs an ArrayStride")
		}
	}
	if v.options.Env.vulkan && pointer.storage() == spirv.StorageClassPhysicalStorageBuffer && !pointer.is(isLaidOut) {
		pointer.flags |= isLaidOut
		v.checkBlockLayout(pointer.storage(), t)
	}
	v.limit(len(v.args)-first, MaxIndexes, "indexes")
	for _, id := range v.args[first:] {
		index := v.node(id)
		v.requireOf(index, index.typ.fits(integer|scalar), "is not an integer, so it cannot be an index")
		v.require(isComposite(t), "it has more indexes than its base has levels")
		value, known := v.integer(index)
		if t.op == spirv.OpTypeStruct {
			v.requireOf(index, known && uint64(value) < uint64(t.count), "is not a constant that selects a member")
		} else {
			v.requireOf(index, value >= 0 || !pointer.is(hasPointer) || !index.typ.fits(signed), "is a negative index")
		}
		t = v.member(t, int(value))
	}
	v.require(untyped || result.elem == t, "its result must point to the type of the selected part")
}

func (v *Validator) checkArrayLength(block *node) {
	v.match(unsigned | scalar | bits32 | bits64)
	last := v.args[len(v.args)-1]
	v.require(block.op == spirv.OpTypeStruct && uint64(last)+1 == uint64(block.count) &&
		v.member(block, int(last)).op == spirv.OpTypeRuntimeArray,
		"it must select a runtime array that is the last member of a struct")
}

func (v *Validator) checkPointerComparison(result rule) {
	v.match(result)
	a, b := v.pointerArg(0), v.pointerArg(1)
	v.require(a == b || a.storage() == b.storage() && (a.elem == v.none || b.elem == v.none) && v.op != spirv.OpPtrDiff,
		"its operands must have the same type")
	v.require(!a.is(hasPointer) || v.mayVary(a), "comparing logical pointers needs the capabilities for variable pointers")
}
