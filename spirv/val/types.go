package val

import (
	"math/bits"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// checkDeclarations checks the types, constants and global variables.
func (v *Validator) checkDeclarations() {
	list := v.section(declarations)
	v.clearUnique(len(list))
	variables := 0
	for i := range list {
		n := &list[i]
		v.checkOperands(n)
		switch {
		case n.is(isType):
			v.checkType(n)
		case n.is(isConstant):
			v.checkConstant(n.typ)
		case n.isVariable():
			variables++
			v.limit(variables, MaxGlobalVariables, "global variables")
			v.checkVariable()
			n.flags |= hasUseRules
		case n.op == spirv.OpTypeForwardPointer:
			v.checkForwardPointer()
		case n.op == spirv.OpExtInst || n.op == spirv.OpExtInstWithForwardRefsKHR:
			v.require(v.isDebugInfo(n), "only debug and non-semantic instructions may stand outside a function")
			v.checkExtInst()
		case n.op == spirv.OpUndef || n.op == spirv.OpLine:
			v.checkInstruction()
		}
	}
}

func (v *Validator) clearUnique(capacity int) {
	size := 2 << bits.Len(uint(capacity))
	v.unique = slices.Grow(v.unique[:0], size)[:size]
	clear(v.unique)
}

// addUnique adds the current instruction to v.unique, and reports false if an equal one is there already.
func (v *Validator) addUnique() bool {
	hash := uint32(v.op)
	for _, word := range v.args {
		hash = bits.RotateLeft32((hash^word)*0x9e3779b1, 15)
	}
	for ; ; hash++ {
		slot := &v.unique[hash&uint32(len(v.unique)-1)]
		if *slot == 0 {
			*slot = v.at.index
			return true
		}
		if other := &v.nodes[*slot]; other.op == v.op && slices.Equal(v.operands(other), v.args) {
			return false
		}
		v.step(1)
	}
}

func (v *Validator) checkType(t *node) {
	switch t.op {
	case spirv.OpTypeArray, spirv.OpTypeRuntimeArray, spirv.OpTypeNodePayloadArrayAMDX:
		v.checkArrayType(t)
		return
	case spirv.OpTypeStruct:
		v.checkStructType(t)
		return
	case spirv.OpTypePointer, spirv.OpTypeUntypedPointerKHR:
		v.checkPointerType(t)
		return
	case spirv.OpTypeVoid:
		t.flags |= hasNoNull
	case spirv.OpTypeBool:
		t.shape, t.count = boolean|scalar, 1
		t.flags |= hasBool
	case spirv.OpTypeInt, spirv.OpTypeFloat:
		v.checkNumberType(t)
	case spirv.OpTypeVector:
		v.checkVectorType(t)
	case spirv.OpTypeMatrix:
		t.elem, t.count = v.addPart(t, v.arg(0)), v.args[1]
		v.require(t.elem.fits(float|vector) && t.count >= 2 && t.count <= 4, "a matrix has 2 to 4 columns, which are float vectors")
	case spirv.OpTypeFunction:
		v.limit(len(v.args)-1, MaxParameters, "parameters")
		for i := range v.args {
			v.requireOf(v.arg(i), v.typeArg(i).op != spirv.OpTypeVoid || i == 0, "is void, which a parameter cannot be")
		}
		t.elem = v.arg(0)
	case spirv.OpTypeImage, spirv.OpTypeSampledImage:
		v.checkImageType(t)
		t.flags |= hasOpaque | hasNoNull
	case spirv.OpTypeSampler, spirv.OpTypeAccelerationStructureKHR, spirv.OpTypeRayQueryKHR:
		t.flags |= hasOpaque | hasNoNull
	case spirv.OpTypeCooperativeMatrixKHR, spirv.OpTypeCooperativeMatrixNV, spirv.OpTypeVectorIdEXT, spirv.OpTypeTensorARM:
		t.elem = v.addPart(t, v.arg(0))
		t.flags = t.flags&^hasNarrow | hasSizeByID
		v.requireOf(t.elem, t.elem.fits(scalar), "is not a scalar type")
		for i := 1; i < len(v.args); i++ {
			v.matchArg(i, constant)
		}
		if t.op == spirv.OpTypeCooperativeMatrixKHR {
			v.checkWorkgroupMatrix(t)
		}
	}
	v.require(v.addUnique() || v.hasExtension("SPV_VALIDATOR_ignore_type_decl_unique"), "the same type is already declared")
}

// checkWorkgroupMatrix checks that a matrix which a workgroup shares comes after the workgroup's size.
func (v *Validator) checkWorkgroupMatrix(t *node) {
	if scope, known := v.integer(v.arg(1)); !known || scope != spirv.ScopeWorkgroup {
		return
	}
	modes := v.section(executionModes)
	v.step(len(modes))
	for i := range modes {
		if words := v.operands(&modes[i]); words[1] == spirv.ExecutionModeLocalSizeId {
			for _, id := range words[2:] {
				size := v.node(id)
				v.requireOf(size, size.index < t.index, "is a workgroup's size, so it must be defined before a matrix of workgroup scope")
			}
		}
	}
}

// typeArg is an operand that must be the type of some data, or void.
func (v *Validator) typeArg(i int) *node {
	t := v.arg(i)
	v.requireOf(t, t.is(isType) && (t.op != spirv.OpTypeFunction || v.has(spirv.CapabilityFunctionPointersINTEL)), "is not a type of data")
	return t
}

// addPart records that t holds a part, and returns the part.
func (v *Validator) addPart(t, part *node) *node {
	v.requireOf(part, part.is(isType) && part.op != spirv.OpTypeVoid && part.op != spirv.OpTypeFunction, "is not a type of data")
	t.flags |= part.flags & inherited
	t.depth = max(t.depth, part.depth+1)
	v.limit(int(t.depth), MaxTypeDepth, "the nesting of types")
	return part
}

func (v *Validator) checkNumberType(t *node) {
	width := v.args[0]
	t.shape, t.count = float, 1
	if t.op == spirv.OpTypeInt {
		v.require(v.args[1] == 0 || v.args[1] == 1 && !v.has(spirv.CapabilityKernel) || width != 32, "its signedness must be 0, or in a shader 1")
		t.shape = unsigned >> min(v.args[1], 1)
	}
	var arithmetic, storage bool
	storage16 := v.hasAny(spirv.CapabilityStorageBuffer16BitAccess, spirv.CapabilityStoragePushConstant16,
		spirv.CapabilityStorageInputOutput16, spirv.CapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR)
	switch isFloat := t.op == spirv.OpTypeFloat; {
	case isFloat && len(v.args) > 1: // the encoding needs its own capability
		arithmetic = width == 16 && v.args[1] == spirv.FPEncodingBFloat16KHR ||
			width > 0 && width <= 8 && v.args[1] != spirv.FPEncodingBFloat16KHR
	case width == 32:
		arithmetic = true
	case width == 64:
		arithmetic = isFloat && v.has(spirv.CapabilityFloat64) || !isFloat && v.has(spirv.CapabilityInt64)
	case width == 16 && isFloat:
		arithmetic = v.has(spirv.CapabilityFloat16)
		storage = storage16 || v.has(spirv.CapabilityFloat16Buffer) || v.hasExtension("SPV_AMD_gpu_shader_half_float") ||
			v.hasExtension("SPV_AMD_gpu_shader_half_float_fetch")
	case width == 16:
		arithmetic = v.has(spirv.CapabilityInt16)
		storage = storage16 || v.hasExtension("SPV_AMD_gpu_shader_int16")
	case width == 8 && !isFloat:
		arithmetic = v.has(spirv.CapabilityInt8)
		storage = v.hasAny(spirv.CapabilityStorageBuffer8BitAccess, spirv.CapabilityStoragePushConstant8,
			spirv.CapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR)
	case !isFloat:
		arithmetic = width > 0 && v.hasAny(spirv.CapabilityInt4TypeINTEL, spirv.CapabilityArbitraryPrecisionIntegersALTERA)
	}
	v.require(arithmetic || storage, "no declared capability allows this width")
	size := bitsOther
	if width >= 8 && width <= 64 && bits.OnesCount32(width) == 1 {
		size = bits8 * rule(width/8)
	}
	t.shape |= scalar | size
	if !arithmetic && v.shader {
		t.flags |= hasNarrow
	}
}

func (v *Validator) checkVectorType(t *node) {
	t.elem, t.count = v.addPart(t, v.arg(0)), v.args[1]
	v.requireOf(t.elem, t.elem.fits(scalar) || t.elem.isPointer() && v.has(spirv.CapabilityMaskedGatherScatterINTEL), "is not a scalar type")
	size := vecLong
	if t.count >= 2 && t.count <= 4 {
		size = vec2 << (t.count - 2)
	} else {
		v.require((t.count == 8 || t.count == 16) && v.has(spirv.CapabilityVector16) ||
			t.count > 0 && v.hasAny(spirv.CapabilityLongVectorEXT, spirv.CapabilityVectorAnyINTEL), "a vector has 2 to 4 components")
	}
	t.shape = t.elem.shape&^scalar | size
}

func (v *Validator) isBlock(t *node) bool {
	d := v.decorationsOf(t)
	return d.Has(spirv.DecorationBlock) || d.Has(spirv.DecorationBufferBlock)
}

func (v *Validator) checkArrayType(t *node) {
	t.elem = v.addPart(t, v.arg(0))
	v.require(t.elem.op != spirv.OpTypeRuntimeArray || !v.options.Env.vulkan, "in Vulkan an element cannot be a runtime array")
	if v.shader && t.elem.op == spirv.OpTypeStruct && v.isBlock(t.elem) {
		v.require(!v.decorationsOf(t).Has(spirv.DecorationArrayStride), "an array of blocks cannot have an ArrayStride")
	}
	if t.op != spirv.OpTypeArray {
		t.flags |= hasRuntimeArray | hasNoNull
		return
	}
	v.matchArg(1, integer|scalar|constant)
	if length, known := v.integer(v.arg(1)); known {
		v.require(length > 0 || length < 0 && v.argType(1).fits(unsigned), "its length must be at least 1")
		t.count = uint32(min(uint64(length), 1<<32-1))
	}
}

func (v *Validator) checkStructType(t *node) {
	v.limit(len(v.args), MaxStructMembers, "members")
	t.count, t.structDepth = uint32(len(v.args)), 1
	builtIns := 0
	for i := range v.args {
		member := v.addPart(t, v.arg(i))
		t.structDepth = max(t.structDepth, member.structDepth+1)
		v.requireOf(member, !member.is(isBuiltIns), "holds built-ins, so it cannot be a member")
		if v.decorations.Member(t.id, i).Has(spirv.DecorationBuiltIn) {
			builtIns++
		}
		if member.op == spirv.OpTypeRuntimeArray && v.options.Env.vulkan {
			v.require(i == len(v.args)-1 && v.isBlock(t), "in Vulkan a runtime array must be the last member of a block")
		}
	}
	v.limit(int(t.structDepth), MaxStructDepth, "the nesting of structs")
	if builtIns > 0 {
		v.require(builtIns == len(v.args), "if one member is a built-in, all must be")
		t.flags |= isBuiltIns
	}
	if v.isBlock(t) {
		v.require(!t.is(hasBlock), "a block cannot hold another block")
		t.flags |= hasBlock
	}
}

func (v *Validator) checkPointerType(t *node) {
	t.count = v.args[0]
	if t.op == spirv.OpTypePointer {
		t.elem = v.typeArg(1)
	}
	if t.storage() == spirv.StorageClassPhysicalStorageBuffer {
		t.flags |= hasNoNull
	} else if v.logical {
		t.flags |= hasPointer
	}
	if v.options.Env.vulkan {
		s := t.storage()
		v.require(s != spirv.StorageClassCrossWorkgroup && s != spirv.StorageClassGeneric && s != spirv.StorageClassAtomicCounter,
			"Vulkan lacks this storage class")
	}
}

func (v *Validator) checkForwardPointer() {
	t := v.arg(0)
	v.requireOf(t, t.isPointer() && v.operands(t)[0] == v.args[1], "is not a pointer type of this storage class")
	v.requireOf(t, t.op != spirv.OpTypePointer || v.node(v.operands(t)[1]).op == spirv.OpTypeStruct, "must point to a struct")
	t.flags |= isForward
	t.count = v.args[1]
}

// matchLogically reports whether two types differ at most in the identity and decorations of arrays and structs.
func (v *Validator) matchLogically(a, b *node) bool {
	v.step(1)
	switch {
	case a == b:
		return true
	case a.op != b.op || a.count != b.count:
		return false
	case a.op == spirv.OpTypeArray:
		return (a.count != 0 || v.operands(a)[1] == v.operands(b)[1]) && v.matchLogically(a.elem, b.elem)
	case a.op != spirv.OpTypeStruct:
		return false
	}
	for i := range int(a.count) {
		if !v.matchLogically(v.member(a, i), v.member(b, i)) {
			return false
		}
	}
	return true
}
