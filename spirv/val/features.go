package val

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// features is what a module's capabilities, extensions and memory model allow.
type features struct {
	declared   [128]uint64 // a bit for each capability
	extensions [256]answer
	// allowed has, for each kind of enumerant, a bit for each of its first values that is known to be allowed.
	allowed [spirv.KindIdResultType]uint64

	// available says of the core opcodes whether they are known to be allowed.
	available [512]bool

	shader, logical, variablePointers bool
	sizedByConstant                   bool // some constant is decorated as the built-in WorkgroupSize
}

type answer uint8

const (
	unasked answer = iota
	yes
	no
)

func (v *Validator) has(capability uint32) bool {
	return v.declared[capability/64%128]&(1<<(capability%64)) != 0
}

func (v *Validator) hasAny(capabilities ...uint32) bool {
	return slices.ContainsFunc(capabilities, v.has)
}

func (v *Validator) since(minor uint32) bool { return v.m.Version >= spirv.Version(minor) }

func (v *Validator) hasExtension(name string) bool {
	list := v.section(extensions)
	v.step(len(list))
	for i := range list {
		words := v.operands(&list[i])
		if list[i].op == spirv.OpConditionalExtensionINTEL {
			words = words[1:]
		}
		if spirv.HasTextPrefix(words, name) && len(words) == len(name)/4+1 && words[len(name)/4]>>(len(name)%4*8) == 0 {
			return true
		}
	}
	return false
}

func (v *Validator) declare(capability uint32) {
	if !v.has(capability) {
		v.declared[capability/64%128] |= 1 << (capability % 64)
		for _, implied := range spirv.KindCapability.Lookup(capability).Capabilities() {
			v.declare(uint32(implied))
		}
	}
}

func (v *Validator) readFeatures() {
	v.features = features{}
	for i, list := 0, v.section(capabilities); i < len(list); i++ {
		words := v.operands(&list[i])
		v.declare(words[len(words)-1])
	}
	v.shader = v.has(spirv.CapabilityShader)
	v.variablePointers = v.has(spirv.CapabilityVariablePointersStorageBuffer)

	v.at = v.none
	models := v.section(memoryModel)
	v.require(len(models) > 0 && models[0].op == spirv.OpMemoryModel, "the module has no OpMemoryModel")
	v.visit(&models[len(models)-1])
	v.require(len(models) == 1 || v.op != spirv.OpMemoryModel, "a module has only one")
	v.visit(&models[0])
	v.logical = v.args[0] == spirv.AddressingModelLogical || v.args[0] == spirv.AddressingModelPhysicalStorageBuffer64
	v.require(v.args[1] == spirv.MemoryModelVulkan || !v.has(spirv.CapabilityVulkanMemoryModel),
		"the capability VulkanMemoryModel needs the Vulkan memory model")
	if v.options.Env.vulkan {
		v.checkVulkanFeatures()
	}
}

// checkAvailable checks that the module may use an opcode.
func (v *Validator) checkAvailable(op spirv.Op) {
	if e := op.Entry(); len(e.Capabilities()) > 0 && op != spirv.OpTerminateInvocation {
		v.checkCapabilities(e)
	} else if e.Version != 0 || e.LastVersion != spirv.NoVersion {
		v.checkVersion(e)
	}
	if int(op) < len(v.available) {
		v.available[op] = true
	}
}

func (v *Validator) checkCapabilities(e *spirv.Entry) {
	for _, c := range e.Capabilities() {
		if v.has(uint32(c)) {
			return
		}
	}
	if len(e.Capabilities()) > 0 {
		v.fail(e.Name() + " needs the capability " + spirv.KindCapability.Name(uint32(e.Capabilities()[0])))
	}
}

func (v *Validator) checkVersion(e *spirv.Entry) {
	minor := uint8(v.m.Version >> 8)
	if minor > e.LastVersion {
		v.fail(e.Name() + " does not exist after SPIR-V 1." + number(uint32(e.LastVersion)))
	}
	if minor >= e.Version || e.Version == spirv.NoVersion && len(e.Extensions()) == 0 {
		return
	}
	for _, x := range e.Extensions() {
		if v.extensions[x] == unasked {
			v.extensions[x] = no
			if v.hasExtension(x.String()) {
				v.extensions[x] = yes
			}
		}
		if v.extensions[x] == yes {
			return
		}
	}
	if len(e.Extensions()) > 0 {
		v.fail(e.Name() + " needs the extension " + e.Extensions()[0].String())
	}
	v.fail(e.Name() + " needs SPIR-V 1." + number(uint32(e.Version)))
}

// checkEnum checks that the module may use the value of an operand that is not an id or a literal.
func (v *Validator) checkEnum(kind spirv.Kind, word uint32) {
	if v.allowed[kind]>>word&1 != 0 {
		return
	}
	if kind.Category() == spirv.CategoryValueEnum {
		v.checkEnumerant(kind, word)
	} else {
		for mask := word; mask != 0; mask &= mask - 1 {
			v.checkEnumerant(kind, mask&-mask)
		}
	}
	v.allowed[kind] |= 1 << word
}

func (v *Validator) checkEnumerant(kind spirv.Kind, value uint32) {
	switch {
	case kind == spirv.KindBuiltIn && value <= spirv.BuiltInCullDistance: // gl_PerVertex names them whether used or not
	case kind == spirv.KindGroupOperation && value <= spirv.GroupOperationExclusiveScan && v.hasExtension("SPV_AMD_shader_ballot"):
	default:
		e := kind.Lookup(value)
		if kind != spirv.KindCapability {
			v.checkCapabilities(e)
		}
		v.checkVersion(e)
	}
}
