package ir

import "github.com/shaderopt/shaderopt/spirv"

// A Memory is a group of storage classes. Accesses to different ones never touch the same bytes.
type Memory uint8

// The memories.
const (
	LocalMemory   Memory = iota // Function
	PrivateMemory               // Private
	OutputMemory                // Output
	SharedMemory                // Workgroup
	BufferMemory                // buffers, storage images, physical pointers and all other classes
	Memories                    // how many there are; as a Memory, one that never changes
)

// Effects say what limits moving, merging or removing an instruction. None means a pure function of its operands.
type Effects uint16

// The effects. The low bits are those of Reads and Writes.
const (
	ReadsAny  Effects = 1<<Memories - 1
	WritesAny Effects = ReadsAny << Memories

	// Ordered instructions must run, in their order: atomics, barriers, volatile accesses, kills and the unknown.
	Ordered Effects = 1 << (2*Memories + iota - 2)
	// Derivative instructions are pure, but must not move to where their quad has diverged.
	Derivative
	// Collective instructions depend on exactly which invocations run them together.
	Collective
	// Guarded instructions may be undefined behaviour, or costly, where the program would not have run them.
	Guarded

	// Convergent instructions communicate between invocations.
	Convergent = Derivative | Collective
	// Lasting instructions cannot be removed for lack of uses.
	Lasting = WritesAny | Ordered

	visible      Effects = 1<<OutputMemory | 1<<SharedMemory | 1<<BufferMemory
	synchronizes         = visible | visible<<Memories | Ordered | Guarded
	// Anything is what an unknown instruction may do.
	Anything = ReadsAny | WritesAny | Ordered | Collective | Guarded
)

// Reads is the effect of reading the memory.
func (mem Memory) Reads() Effects { return 1 << mem & ReadsAny }

// Writes is the effect of writing the memory.
func (mem Memory) Writes() Effects { return mem.Reads() << Memories }

// Written is the Reads of each memory that e writes.
func (e Effects) Written() Effects { return e >> Memories & ReadsAny }

// IsAccessChain reports whether op points into its first operand by the indices that follow.
func IsAccessChain(op spirv.Op) bool {
	return op == spirv.OpAccessChain || op == spirv.OpInBoundsAccessChain
}

// Root is the variable, parameter or other pointer that a pointer leads into.
func (m *Module) Root(pointer ID) ID {
	for op := m.Op(pointer); IsAccessChain(op) || op == spirv.OpCopyObject; op = m.Op(pointer) {
		pointer = m.Arg(pointer, 0)
	}
	return pointer
}

// MemoryOf is the memory that a pointer points into, and whether accesses to it are volatile.
func (m *Module) MemoryOf(pointer ID) (mem Memory, volatile bool) {
	root := m.At(m.Root(pointer))
	volatile = root.Flags&Volatile != 0
	if root.Flags&ReadOnly != 0 {
		return Memories, volatile
	}
	switch m.StorageClass(pointer) {
	case spirv.StorageClassFunction:
		return LocalMemory, volatile
	case spirv.StorageClassPrivate:
		return PrivateMemory, volatile
	case spirv.StorageClassUniformConstant, spirv.StorageClassPushConstant:
		return Memories, volatile
	case spirv.StorageClassOutput:
		mem = OutputMemory
	case spirv.StorageClassWorkgroup:
		mem = SharedMemory
	case spirv.StorageClassInput, spirv.StorageClassGeneric:
		return BufferMemory, true // through a parameter, which may be any variable
	default:
		mem = BufferMemory
	}
	return mem, volatile || root.Op != spirv.OpVariable && m.Traits&HasVolatile != 0
}

// Effects are those of one instruction. A call has the worst until SetCallEffects; a construct and an exit have none of their own.
func (m *Module) Effects(v ID) Effects {
	if alwaysPure[m.insts[v].Op] {
		return 0
	}
	return m.effects(v)
}

// alwaysPure marks the common opcodes that have no effects, whatever their operands.
var alwaysPure [1 << 16]bool

func init() {
	for _, ops := range [...]struct{ first, last spirv.Op }{
		{spirv.OpAccessChain, spirv.OpInBoundsAccessChain},
		{spirv.OpVectorShuffle, spirv.OpTranspose},
		{spirv.OpConvertFToU, spirv.OpBitcast},
		{spirv.OpSNegate, spirv.OpFMul},
		{spirv.OpFDiv, spirv.OpFDiv},
		{spirv.OpFRem, spirv.OpBitCount},
		{spirv.GLSLRound, spirv.GLSLMatrixInverse},
		{spirv.GLSLFMin, spirv.GLSLFma},
		{spirv.GLSLLength, spirv.GLSLFindUMsb},
	} {
		for op := ops.first; op <= ops.last; op++ {
			alwaysPure[op] = true
		}
	}
}

func (m *Module) effects(v ID) Effects {
	switch op := m.Op(v); {
	case op == spirv.OpLoad || op == spirv.OpStore:
		return m.accessEffects(v)
	case op >= spirv.OpUDiv && op <= spirv.OpSMod:
		if m.dividesSafely(v) {
			return 0
		}
		return Guarded
	case op > spirv.OpGLSL:
		return m.extendedEffects(v)
	}
	return m.otherEffects(v)
}

func (m *Module) dividesSafely(v ID) bool {
	divisor, ok := m.SplatBits(m.Arg(v, 1))
	return m.Has(v, Total) || ok && divisor != 0 && divisor != 1<<m.Width(m.Type(v))-1
}

func (m *Module) extendedEffects(v ID) Effects {
	switch op := m.Op(v); {
	case op == spirv.GLSLModf || op == spirv.GLSLFrexp || op >= OpCustom:
		return Anything
	case op >= spirv.GLSLInterpolateAtCentroid && op <= spirv.GLSLInterpolateAtOffset:
		return Derivative | Guarded
	}
	return 0
}

// IsRounded reports whether v is a conversion with a rounding mode. It may have no user but a store, not even a phi,
// so it stays beside its store.
func (m *Module) IsRounded(v ID) bool { return m.Op(v) == spirv.OpFConvert && m.Has(v, Decorated) }

// accessEffects calls every load Guarded; package analysis can tell the ones that are safe anywhere.
func (m *Module) accessEffects(v ID) Effects {
	mem, volatile := m.MemoryOf(m.Arg(v, 0))
	effects := mem.Reads() | Guarded
	if m.Op(v) == spirv.OpStore {
		effects = min(mem, BufferMemory).Writes() | Guarded
		volatile = volatile || m.IsRounded(m.Arg(v, 1))
	}
	const harmless = spirv.MemoryAccessAligned | spirv.MemoryAccessNontemporal
	if volatile || m.At(v).numLits != 0 && m.Lit(v, 0)&^harmless != 0 {
		effects |= mem.Reads() | mem.Writes() | Ordered
		if m.StorageClass(m.Arg(v, 0)) == spirv.StorageClassGeneric { // which may lead into any memory
			effects |= ReadsAny | WritesAny
		}
	}
	return effects
}

func (m *Module) otherEffects(v ID) Effects {
	op := m.Op(v)
	switch op {
	case spirv.OpVariable, spirv.OpUndef, spirv.OpUnreachable, spirv.OpSampledImage, spirv.OpImage, spirv.OpCopyLogical,
		spirv.OpCompositeConstructReplicateEXT, spirv.OpImageSparseTexelsResident, spirv.OpFmaKHR,
		spirv.OpSDot, spirv.OpUDot, spirv.OpSUDot, spirv.OpSDotAccSat, spirv.OpUDotAccSat, spirv.OpSUDotAccSat:
		return 0
	case spirv.OpVectorExtractDynamic, spirv.OpVectorInsertDynamic, spirv.OpArrayLength, spirv.OpImageTexelPointer,
		spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain, spirv.OpPtrEqual, spirv.OpPtrNotEqual, spirv.OpPtrDiff,
		spirv.OpImageSampleExplicitLod, spirv.OpImageSampleDrefExplicitLod, spirv.OpImageSampleProjExplicitLod,
		spirv.OpImageSampleProjDrefExplicitLod, spirv.OpImageFetch, spirv.OpImageQuerySizeLod, spirv.OpImageQuerySize,
		spirv.OpImageQueryLevels, spirv.OpImageQuerySamples, spirv.OpImageSparseSampleExplicitLod,
		spirv.OpImageSparseSampleDrefExplicitLod, spirv.OpImageSparseFetch:
		return Guarded
	case spirv.OpImageSampleImplicitLod, spirv.OpImageSampleDrefImplicitLod, spirv.OpImageSampleProjImplicitLod,
		spirv.OpImageSampleProjDrefImplicitLod, spirv.OpImageQueryLod, spirv.OpImageSparseSampleImplicitLod,
		spirv.OpImageSparseSampleDrefImplicitLod,
		spirv.OpImageGather, spirv.OpImageDrefGather, spirv.OpImageSparseGather, spirv.OpImageSparseDrefGather: // which may have a bias
		return Derivative | Guarded
	case spirv.OpImageRead, spirv.OpImageSparseRead:
		if m.Traits&HasVolatile != 0 {
			return synchronizes
		}
		return BufferMemory.Reads() | Guarded
	case spirv.OpImageWrite:
		return BufferMemory.Writes() | Ordered | Guarded
	case spirv.OpFunctionCall:
		if callee := int(m.Arg(v, 0)); callee < len(m.callEffects) && m.callEffects[callee] != 0 {
			return m.callEffects[callee]
		}
	case spirv.OpControlBarrier:
		return synchronizes | Collective
	case spirv.OpMemoryBarrier:
		return synchronizes
	case spirv.OpKill, spirv.OpTerminateInvocation:
		return visible | Ordered | Guarded
	case spirv.OpDemoteToHelperInvocation, spirv.OpEmitVertex, spirv.OpEndPrimitive, spirv.OpEmitStreamVertex, spirv.OpEndStreamPrimitive:
		return synchronizes
	}
	switch entry := op.Entry(); {
	case entry == nil:
	case entry.Class == spirv.ClassDerivative:
		return Derivative | Guarded
	case entry.Class == spirv.ClassNonUniform:
		return Collective | Guarded
	case entry.Class == spirv.ClassAtomic:
		mem, _ := m.MemoryOf(m.Arg(v, 0))
		return synchronizes | mem.Reads() | mem.Writes()
	}
	return Anything
}

// SetCallEffects records what calling a function does.
func (m *Module) SetCallEffects(function ID, effects Effects) {
	if missing := int(function) + 1 - len(m.callEffects); missing > 0 {
		m.callEffects = append(m.callEffects, make([]Effects, missing)...)
	}
	m.callEffects[function] = effects | Guarded
}
