package encoded

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// trimmable lists the capabilities whose every use is one that the grammar or needs.special knows.
var trimmable = []uint32{
	spirv.CapabilityFloat16, spirv.CapabilityFloat64,
	spirv.CapabilityInt8, spirv.CapabilityInt16, spirv.CapabilityInt64, spirv.CapabilityInt64Atomics,
	spirv.CapabilityStorageBuffer16BitAccess, spirv.CapabilityUniformAndStorageBuffer16BitAccess,
	spirv.CapabilityStoragePushConstant16, spirv.CapabilityStorageInputOutput16,
	spirv.CapabilityImageMSArray, spirv.CapabilityStorageImageReadWithoutFormat, spirv.CapabilityStorageImageWriteWithoutFormat,
	spirv.CapabilityStorageImageExtendedFormats, spirv.CapabilityImageQuery, spirv.CapabilityImageGatherExtended,
	spirv.CapabilityMinLod, spirv.CapabilitySparseResidency, spirv.CapabilityInputAttachment,
	spirv.CapabilityDerivativeControl, spirv.CapabilityInterpolationFunction, spirv.CapabilitySampleRateShading,
	spirv.CapabilityClipDistance, spirv.CapabilityCullDistance, spirv.CapabilityDrawParameters, spirv.CapabilityMultiView,
	spirv.CapabilityGeometry, spirv.CapabilityTessellation, spirv.CapabilityLinkage, spirv.CapabilityGroups,
	spirv.CapabilityGroupNonUniform, spirv.CapabilityGroupNonUniformVote, spirv.CapabilityGroupNonUniformArithmetic,
	spirv.CapabilityGroupNonUniformBallot, spirv.CapabilityGroupNonUniformShuffle, spirv.CapabilityGroupNonUniformShuffleRelative,
	spirv.CapabilityGroupNonUniformClustered, spirv.CapabilityGroupNonUniformQuad, spirv.CapabilityQuadControlKHR,
	spirv.CapabilityFragmentShaderSampleInterlockEXT, spirv.CapabilityFragmentShaderPixelInterlockEXT,
	spirv.CapabilityFragmentShaderShadingRateInterlockEXT, spirv.CapabilityFragmentBarycentricKHR,
	spirv.CapabilityComputeDerivativeGroupQuadsKHR, spirv.CapabilityComputeDerivativeGroupLinearKHR,
	spirv.CapabilityDemoteToHelperInvocation, spirv.CapabilityShaderClockKHR, spirv.CapabilityShaderNonUniform,
	spirv.CapabilityRayQueryKHR, spirv.CapabilityRayTracingKHR, spirv.CapabilityPhysicalStorageBufferAddresses,
}

// TrimCapabilities removes the capabilities that the module is known not to need, and the extensions
// that were there only for them.
func TrimCapabilities(m *spirv.Module) []uint32 {
	n := needs{
		m: m, declared: map[uint32]bool{}, capabilities: map[uint32]bool{}, extensions: map[string]bool{}, holds16: map[spirv.ID]bool{},
	}
	for i := range m.Insts {
		n.inst(&m.Insts[i])
	}
	kept := n.choose()
	ofCapabilities := map[string]bool{} // the extensions that a declared capability belongs to
	for capability := range n.declared {
		for _, extension := range spirv.KindCapability.Lookup(capability).Extensions() {
			if kept[capability] {
				n.extensions[extension.String()] = true
			}
			ofCapabilities[extension.String()] = true
		}
	}
	stays := func(in *spirv.Inst) bool {
		switch in.Op {
		case spirv.OpCapability:
			return kept[m.Operands(in)[0]]
		case spirv.OpExtension:
			name := spirv.Text(m.Operands(in))
			return n.extensions[name] || !ofCapabilities[name]
		}
		return true
	}
	words := slices.Clone(m.Words[:spirv.HeaderWords])
	for i := range m.Insts {
		in := &m.Insts[i]
		if stays(in) {
			words = append(words, m.Words[in.Offset:][:in.Len]...)
		}
	}
	return words
}

// needs collects what a module declares, and which capabilities and extensions its instructions need.
type needs struct {
	m             *spirv.Module
	order         []uint32 // of the declared capabilities
	declared      map[uint32]bool
	capabilities  map[uint32]bool
	extensions    map[string]bool
	holds16       map[spirv.ID]bool // the types with a 16-bit number in them
	hasEntryPoint bool
}

func (n *needs) need(capability uint32, isNeeded bool) {
	if isNeeded {
		n.capabilities[capability] = true
	}
}

// choose keeps the capabilities that are needed, and then those that imply one that would be missing.
func (n *needs) choose() (kept map[uint32]bool) {
	n.need(spirv.CapabilityLinkage, !n.hasEntryPoint)
	n.need(spirv.CapabilityShader, true)
	n.need(spirv.CapabilityMatrix, true)
	kept = map[uint32]bool{}
	enabled := map[uint32]bool{}
	keep := func(capability uint32) {
		kept[capability] = true
		for _, implied := range closure(capability) {
			enabled[implied] = true
		}
	}
	for _, capability := range n.order {
		if n.capabilities[capability] || !slices.Contains(trimmable, capability) {
			keep(capability)
		}
	}
	for _, capability := range n.order {
		if slices.ContainsFunc(closure(capability), func(c uint32) bool { return n.capabilities[c] && !enabled[c] }) {
			keep(capability)
		}
	}
	return kept
}

// closure lists a capability and all that it implies.
func closure(capability uint32) []uint32 {
	list := []uint32{capability}
	for _, implied := range spirv.KindCapability.Lookup(capability).Capabilities() {
		list = append(list, closure(uint32(implied))...)
	}
	return list
}

// entry notes the needs of an opcode or an enumerant. Where any one of several capabilities would do, it keeps all,
// since each may also allow the types that the instruction is used with.
func (n *needs) entry(e *spirv.Entry) {
	if e == nil {
		return
	}
	for _, capability := range e.Capabilities() {
		n.capabilities[uint32(capability)] = true
	}
	for _, extension := range e.Extensions() {
		n.extensions[extension.String()] = true
	}
}

func (n *needs) inst(in *spirv.Inst) {
	operands := n.m.Operands(in)
	if in.Op == spirv.OpCapability {
		n.declared[operands[0]] = true
		n.order = append(n.order, operands[0])
		return
	}
	n.entry(in.Op.Entry())
	for i, kind := range n.m.OperandKinds(in) {
		switch word := operands[i]; {
		case kind == spirv.KindLiteralExtInstInteger:
			n.entry(n.m.SetOf(operands[0]).Lookup(word))
		case kind.Category() == spirv.CategoryValueEnum:
			n.entry(kind.Lookup(word))
		case kind.Category() == spirv.CategoryBitEnum:
			for ; word != 0; word &= word - 1 {
				n.entry(kind.Lookup(word & -word))
			}
		}
	}
	n.special(in, operands)
}

// The operands of OpTypeImage.
const (
	imageDim     = 1
	imageArrayed = 3
	imageMS      = 4
	imageFormat  = 6
)

// special knows the needs that the specification states in words.
func (n *needs) special(in *spirv.Inst, operands []uint32) {
	switch in.Op {
	case spirv.OpEntryPoint:
		n.hasEntryPoint = true
	case spirv.OpTypeInt:
		n.need(spirv.CapabilityInt8, operands[0] == 8)
		n.need(spirv.CapabilityInt64, operands[0] == 64)
		n.declare16(in, spirv.CapabilityInt16)
	case spirv.OpTypeFloat:
		n.need(spirv.CapabilityFloat64, operands[0] == 64)
		n.declare16(in, spirv.CapabilityFloat16)
	case spirv.OpTypeVector, spirv.OpTypeMatrix, spirv.OpTypeArray, spirv.OpTypeRuntimeArray:
		n.holds16[in.Result] = n.holds16[operands[0]]
	case spirv.OpTypeStruct:
		n.holds16[in.Result] = slices.ContainsFunc(operands, func(member spirv.ID) bool { return n.holds16[member] })
	case spirv.OpTypePointer, spirv.OpTypeUntypedPointerKHR:
		for _, capability := range storage16(operands[0]) {
			n.need(capability, len(operands) == 1 || n.holds16[operands[1]])
		}
	case spirv.OpTypeImage:
		n.need(spirv.CapabilityImageMSArray, operands[imageArrayed] == 1 && operands[imageMS] == 1)
	case spirv.OpImageRead, spirv.OpImageSparseRead:
		n.need(spirv.CapabilityStorageImageReadWithoutFormat, n.lacksFormat(operands[0]))
	case spirv.OpImageWrite:
		n.need(spirv.CapabilityStorageImageWriteWithoutFormat, n.lacksFormat(operands[0]))
	case spirv.OpImageGather, spirv.OpImageDrefGather, spirv.OpImageSparseGather, spirv.OpImageSparseDrefGather:
		n.need(spirv.CapabilityImageGatherExtended, true)
	default:
		if in.Op.Entry().Class == spirv.ClassAtomic {
			n.need(spirv.CapabilityInt64Atomics, n.capabilities[spirv.CapabilityInt64])
		}
	}
}

// declare16 notes a scalar type. If it has 16 bits, either the capability for arithmetic allows it or one for storage does.
func (n *needs) declare16(in *spirv.Inst, arithmetic uint32) {
	if n.m.Operands(in)[0] != 16 {
		return
	}
	n.holds16[in.Result] = true
	n.need(arithmetic, true)
	for capability := uint32(spirv.CapabilityStorageBuffer16BitAccess); capability <= spirv.CapabilityStorageInputOutput16; capability++ {
		n.need(capability, !n.declared[arithmetic])
	}
}

// storage16 lists the capabilities that allow 16-bit numbers in a storage class.
func storage16(class uint32) []uint32 {
	switch class {
	case spirv.StorageClassInput, spirv.StorageClassOutput:
		return []uint32{spirv.CapabilityStorageInputOutput16}
	case spirv.StorageClassPushConstant:
		return []uint32{spirv.CapabilityStoragePushConstant16}
	case spirv.StorageClassUniform:
		return []uint32{spirv.CapabilityStorageBuffer16BitAccess, spirv.CapabilityUniformAndStorageBuffer16BitAccess}
	case spirv.StorageClassStorageBuffer, spirv.StorageClassPhysicalStorageBuffer, spirv.StorageClassShaderRecordBufferKHR:
		return []uint32{spirv.CapabilityStorageBuffer16BitAccess}
	}
	return nil
}

func (n *needs) lacksFormat(image spirv.ID) bool {
	operands := n.m.Operands(n.m.Def(n.m.Def(image).Type))
	return operands[imageFormat] == spirv.ImageFormatUnknown && operands[imageDim] != spirv.DimSubpassData
}
