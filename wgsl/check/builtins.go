package check

import (
	"sort"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/wgsl"
)

// BuiltinID is an index into Builtins. Zero means none.
type BuiltinID uint8

// Builtin describes a built-in function.
type Builtin struct {
	Name string
	// signature lists overloads as "parameters:result", a letter for each, separated by '|'.
	// T is one of scalars, and N a size that all letters share:
	//
	//	T  T              b i u  bool, i32, u32    A  pointer to atomic<T>
	//	S  T or vecN<T>   k      i32 or u32        R  pointer to a runtime-sized array
	//	V  vecN<T>        B      vecN<bool>        U  pointer to a buffer
	//	M  a matrix of T  E      i32 shaped as S   W  pointer into workgroup memory
	//	Q  a square one   2 3 4  vec2<T> and so on *  a result that resultType works out
	//
	// Textures have textureRoles instead, and a built-in with a template argument has neither.
	signature string
	scalars   scalarSet
	traits    builtinTraits
	Ops       Ops // the opcodes that compute it, if one instruction can
}

// Ops gives an operation's opcode for floats, for signed integers, and for unsigned integers or bools.
type Ops [3]spirv.Op

// For returns the opcode for the components of t. Any type but a number or bool takes the first.
func (o *Ops) For(t Type) spirv.Op {
	switch t.Scalar() {
	case I32, AbstractInt:
		return o[1]
	case U32, Bool:
		return o[2]
	}
	return o[0]
}

type builtinTraits uint8

const (
	constant builtinTraits = 1 << iota // evaluated when its arguments are known
	derivative
	atomic
	barrier
	textured
	subgroup
	sameInSubgroup // every invocation of a subgroup gets one result

	concretes = concreteInts | concreteFloats
)

func (id BuiltinID) String() string { return Builtins[id].Name }

func (id BuiltinID) is(traits builtinTraits) bool { return Builtins[id].traits&traits != 0 }

// IsAtomic reports whether the built-in's first argument points to an atomic.
func (id BuiltinID) IsAtomic() bool { return id.is(atomic) }

// IsTextured reports whether the built-in takes a texture.
func (id BuiltinID) IsTextured() bool { return id.is(textured) }

// IsSubgroup reports whether the built-in works across a subgroup or a quad.
func (id BuiltinID) IsSubgroup() bool { return id.is(subgroup) }

// UniformityRule returns the rule by which a diagnostic filter can excuse a call in non-uniform control flow.
func (id BuiltinID) UniformityRule() (rule int, ok bool) {
	if id.is(subgroup) {
		return wgsl.SubgroupUniformity, true
	}
	return wgsl.DerivativeUniformity, id.is(derivative)
}

// BuiltinNamed looks up a built-in function.
func BuiltinNamed(name string) BuiltinID {
	if name == "" {
		return 0
	}
	first := sort.Search(len(Builtins)-1, func(i int) bool { return Builtins[i+1].Name[0] >= name[0] }) + 1
	for i := first; i < len(Builtins) && Builtins[i].Name[0] == name[0]; i++ {
		if Builtins[i].Name == name {
			return BuiltinID(i)
		}
	}
	return 0
}

// The built-in functions, sorted by name.
const (
	_ BuiltinID = iota
	Abs
	Acos
	Acosh
	All
	Any
	ArrayLength
	Asin
	Asinh
	Atan
	Atan2
	Atanh
	AtomicAdd
	AtomicAnd
	AtomicCompareExchangeWeak
	AtomicExchange
	AtomicLoad
	AtomicMax
	AtomicMin
	AtomicOr
	AtomicStore
	AtomicSub
	AtomicXor
	Bitcast
	BufferArrayView
	BufferLength
	BufferView
	Ceil
	Clamp
	Cos
	Cosh
	CountLeadingZeros
	CountOneBits
	CountTrailingZeros
	Cross
	Degrees
	Determinant
	Distance
	Dot
	Dot4I8Packed
	Dot4U8Packed
	Dpdx
	DpdxCoarse
	DpdxFine
	Dpdy
	DpdyCoarse
	DpdyFine
	Exp
	Exp2
	ExtractBits
	FaceForward
	FirstLeadingBit
	FirstTrailingBit
	Floor
	Fma
	Fract
	Frexp
	Fwidth
	FwidthCoarse
	FwidthFine
	InsertBits
	InverseSqrt
	Ldexp
	Length
	Log
	Log2
	Max
	Min
	Mix
	Modf
	Normalize
	Pack2x16float
	Pack2x16snorm
	Pack2x16unorm
	Pack4x8snorm
	Pack4x8unorm
	Pack4xI8
	Pack4xI8Clamp
	Pack4xU8
	Pack4xU8Clamp
	Pow
	QuadBroadcast
	QuadSwapDiagonal
	QuadSwapX
	QuadSwapY
	QuantizeToF16
	Radians
	Reflect
	Refract
	ReverseBits
	Round
	Saturate
	Select
	Sign
	Sin
	Sinh
	Smoothstep
	Sqrt
	Step
	StorageBarrier
	SubgroupAdd
	SubgroupAll
	SubgroupAnd
	SubgroupAny
	SubgroupBallot
	SubgroupBroadcast
	SubgroupBroadcastFirst
	SubgroupElect
	SubgroupExclusiveAdd
	SubgroupExclusiveMul
	SubgroupInclusiveAdd
	SubgroupInclusiveMul
	SubgroupMax
	SubgroupMin
	SubgroupMul
	SubgroupOr
	SubgroupShuffle
	SubgroupShuffleDown
	SubgroupShuffleUp
	SubgroupShuffleXor
	SubgroupXor
	Tan
	Tanh
	TextureBarrier
	TextureDimensions
	TextureGather
	TextureGatherCompare
	TextureLoad
	TextureNumLayers
	TextureNumLevels
	TextureNumSamples
	TextureSample
	TextureSampleBaseClampToEdge
	TextureSampleBias
	TextureSampleCompare
	TextureSampleCompareLevel
	TextureSampleGrad
	TextureSampleLevel
	TextureStore
	Transpose
	Trunc
	Unpack2x16float
	Unpack2x16snorm
	Unpack2x16unorm
	Unpack4x8snorm
	Unpack4x8unorm
	Unpack4xI8
	Unpack4xU8
	WorkgroupBarrier
	WorkgroupUniformLoad
)

// Builtins describes every built-in function.
var Builtins = [...]Builtin{
	Abs:         {"abs", "S:S", numbers, constant, Ops{spirv.GLSLFAbs, spirv.GLSLSAbs}},
	Acos:        {"acos", "S:S", floats, constant, Ops{spirv.GLSLAcos}},
	Acosh:       {"acosh", "S:S", floats, constant, Ops{spirv.GLSLAcosh}},
	All:         {"all", "S:T", bools, constant, Ops{0, 0, spirv.OpAll}},
	Any:         {"any", "S:T", bools, constant, Ops{0, 0, spirv.OpAny}},
	ArrayLength: {"arrayLength", "R:u", 0, 0, Ops{}},
	Asin:        {"asin", "S:S", floats, constant, Ops{spirv.GLSLAsin}},
	Asinh:       {"asinh", "S:S", floats, constant, Ops{spirv.GLSLAsinh}},
	Atan:        {"atan", "S:S", floats, constant, Ops{spirv.GLSLAtan}},
	Atan2:       {"atan2", "SS:S", floats, constant, Ops{spirv.GLSLAtan2}},
	Atanh:       {"atanh", "S:S", floats, constant, Ops{spirv.GLSLAtanh}},
	AtomicAdd:   {"atomicAdd", "AT:T", concreteInts, atomic, Ops{0, spirv.OpAtomicIAdd, spirv.OpAtomicIAdd}},
	AtomicAnd:   {"atomicAnd", "AT:T", concreteInts, atomic, Ops{0, spirv.OpAtomicAnd, spirv.OpAtomicAnd}},
	AtomicCompareExchangeWeak: {"atomicCompareExchangeWeak", "ATT:*", concreteInts, atomic,
		Ops{0, spirv.OpAtomicCompareExchange, spirv.OpAtomicCompareExchange}},
	AtomicExchange:     {"atomicExchange", "AT:T", concreteInts, atomic, Ops{0, spirv.OpAtomicExchange, spirv.OpAtomicExchange}},
	AtomicLoad:         {"atomicLoad", "A:T", concreteInts, atomic, Ops{0, spirv.OpAtomicLoad, spirv.OpAtomicLoad}},
	AtomicMax:          {"atomicMax", "AT:T", concreteInts, atomic, Ops{0, spirv.OpAtomicSMax, spirv.OpAtomicUMax}},
	AtomicMin:          {"atomicMin", "AT:T", concreteInts, atomic, Ops{0, spirv.OpAtomicSMin, spirv.OpAtomicUMin}},
	AtomicOr:           {"atomicOr", "AT:T", concreteInts, atomic, Ops{0, spirv.OpAtomicOr, spirv.OpAtomicOr}},
	AtomicStore:        {"atomicStore", "AT:", concreteInts, atomic, Ops{0, spirv.OpAtomicStore, spirv.OpAtomicStore}},
	AtomicSub:          {"atomicSub", "AT:T", concreteInts, atomic, Ops{0, spirv.OpAtomicISub, spirv.OpAtomicISub}},
	AtomicXor:          {"atomicXor", "AT:T", concreteInts, atomic, Ops{0, spirv.OpAtomicXor, spirv.OpAtomicXor}},
	Bitcast:            {"bitcast", "", 0, constant, Ops{}},
	BufferArrayView:    {"bufferArrayView", "", 0, 0, Ops{}},
	BufferLength:       {"bufferLength", "U:u", 0, 0, Ops{}},
	BufferView:         {"bufferView", "", 0, 0, Ops{}},
	Ceil:               {"ceil", "S:S", floats, constant, Ops{spirv.GLSLCeil}},
	Clamp:              {"clamp", "SSS:S", numbers, constant, Ops{spirv.GLSLFClamp, spirv.GLSLSClamp, spirv.GLSLUClamp}},
	Cos:                {"cos", "S:S", floats, constant, Ops{spirv.GLSLCos}},
	Cosh:               {"cosh", "S:S", floats, constant, Ops{spirv.GLSLCosh}},
	CountLeadingZeros:  {"countLeadingZeros", "S:S", concreteInts, constant, Ops{}},
	CountOneBits:       {"countOneBits", "S:S", concreteInts, constant, Ops{0, spirv.OpBitCount, spirv.OpBitCount}},
	CountTrailingZeros: {"countTrailingZeros", "S:S", concreteInts, constant, Ops{}},
	Cross:              {"cross", "33:3", floats, constant, Ops{spirv.GLSLCross}},
	Degrees:            {"degrees", "S:S", floats, constant, Ops{spirv.GLSLDegrees}},
	Determinant:        {"determinant", "Q:T", floats, constant, Ops{spirv.GLSLDeterminant}},
	Distance:           {"distance", "SS:T", floats, constant, Ops{spirv.GLSLDistance}},
	Dot:                {"dot", "VV:T", numbers, constant, Ops{spirv.OpDot, spirv.OpSDot, spirv.OpUDot}},
	Dot4I8Packed:       {"dot4I8Packed", "uu:i", 0, constant, Ops{}},
	Dot4U8Packed:       {"dot4U8Packed", "uu:u", 0, constant, Ops{}},
	Dpdx:               {"dpdx", "S:S", 1 << F32, derivative, Ops{spirv.OpDPdx}},
	DpdxCoarse:         {"dpdxCoarse", "S:S", 1 << F32, derivative, Ops{spirv.OpDPdxCoarse}},
	DpdxFine:           {"dpdxFine", "S:S", 1 << F32, derivative, Ops{spirv.OpDPdxFine}},
	Dpdy:               {"dpdy", "S:S", 1 << F32, derivative, Ops{spirv.OpDPdy}},
	DpdyCoarse:         {"dpdyCoarse", "S:S", 1 << F32, derivative, Ops{spirv.OpDPdyCoarse}},
	DpdyFine:           {"dpdyFine", "S:S", 1 << F32, derivative, Ops{spirv.OpDPdyFine}},
	Exp:                {"exp", "S:S", floats, constant, Ops{spirv.GLSLExp}},
	Exp2:               {"exp2", "S:S", floats, constant, Ops{spirv.GLSLExp2}},
	ExtractBits:        {"extractBits", "Suu:S", concreteInts, constant, Ops{0, spirv.OpBitFieldSExtract, spirv.OpBitFieldUExtract}},
	FaceForward:        {"faceForward", "VVV:V", floats, constant, Ops{spirv.GLSLFaceForward}},
	FirstLeadingBit:    {"firstLeadingBit", "S:S", concreteInts, constant, Ops{0, spirv.GLSLFindSMsb, spirv.GLSLFindUMsb}},
	FirstTrailingBit:   {"firstTrailingBit", "S:S", concreteInts, constant, Ops{0, spirv.GLSLFindILsb, spirv.GLSLFindILsb}},
	Floor:              {"floor", "S:S", floats, constant, Ops{spirv.GLSLFloor}},
	Fma:                {"fma", "SSS:S", floats, constant, Ops{spirv.GLSLFma}},
	Fract:              {"fract", "S:S", floats, constant, Ops{spirv.GLSLFract}},
	Frexp:              {"frexp", "S:*", floats, constant, Ops{spirv.GLSLFrexpStruct}},
	Fwidth:             {"fwidth", "S:S", 1 << F32, derivative, Ops{spirv.OpFwidth}},
	FwidthCoarse:       {"fwidthCoarse", "S:S", 1 << F32, derivative, Ops{spirv.OpFwidthCoarse}},
	FwidthFine:         {"fwidthFine", "S:S", 1 << F32, derivative, Ops{spirv.OpFwidthFine}},
	InsertBits:         {"insertBits", "SSuu:S", concreteInts, constant, Ops{0, spirv.OpBitFieldInsert, spirv.OpBitFieldInsert}},
	InverseSqrt:        {"inverseSqrt", "S:S", floats, constant, Ops{spirv.GLSLInverseSqrt}},
	Ldexp:              {"ldexp", "SE:S", floats, constant, Ops{spirv.GLSLLdexp}},
	Length:             {"length", "S:T", floats, constant, Ops{spirv.GLSLLength}},
	Log:                {"log", "S:S", floats, constant, Ops{spirv.GLSLLog}},
	Log2:               {"log2", "S:S", floats, constant, Ops{spirv.GLSLLog2}},
	Max:                {"max", "SS:S", numbers, constant, Ops{spirv.GLSLFMax, spirv.GLSLSMax, spirv.GLSLUMax}},
	Min:                {"min", "SS:S", numbers, constant, Ops{spirv.GLSLFMin, spirv.GLSLSMin, spirv.GLSLUMin}},
	Mix:                {"mix", "SSS:S|VVT:V", floats, constant, Ops{spirv.GLSLFMix}},
	Modf:               {"modf", "S:*", floats, constant, Ops{spirv.GLSLModfStruct}},
	Normalize:          {"normalize", "V:V", floats, constant, Ops{spirv.GLSLNormalize}},
	Pack2x16float:      {"pack2x16float", "2:u", 1 << F32, constant, Ops{spirv.GLSLPackHalf2x16}},
	Pack2x16snorm:      {"pack2x16snorm", "2:u", 1 << F32, constant, Ops{spirv.GLSLPackSnorm2x16}},
	Pack2x16unorm:      {"pack2x16unorm", "2:u", 1 << F32, constant, Ops{spirv.GLSLPackUnorm2x16}},
	Pack4x8snorm:       {"pack4x8snorm", "4:u", 1 << F32, constant, Ops{spirv.GLSLPackSnorm4x8}},
	Pack4x8unorm:       {"pack4x8unorm", "4:u", 1 << F32, constant, Ops{spirv.GLSLPackUnorm4x8}},
	Pack4xI8:           {"pack4xI8", "4:u", 1 << I32, constant, Ops{}},
	Pack4xI8Clamp:      {"pack4xI8Clamp", "4:u", 1 << I32, constant, Ops{}},
	Pack4xU8:           {"pack4xU8", "4:u", 1 << U32, constant, Ops{}},
	Pack4xU8Clamp:      {"pack4xU8Clamp", "4:u", 1 << U32, constant, Ops{}},
	Pow:                {"pow", "SS:S", floats, constant, Ops{spirv.GLSLPow}},
	QuadBroadcast: {"quadBroadcast", "Sk:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformQuadBroadcast, spirv.OpGroupNonUniformQuadBroadcast, spirv.OpGroupNonUniformQuadBroadcast}},
	QuadSwapDiagonal: {"quadSwapDiagonal", "S:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformQuadSwap, spirv.OpGroupNonUniformQuadSwap, spirv.OpGroupNonUniformQuadSwap}},
	QuadSwapX: {"quadSwapX", "S:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformQuadSwap, spirv.OpGroupNonUniformQuadSwap, spirv.OpGroupNonUniformQuadSwap}},
	QuadSwapY: {"quadSwapY", "S:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformQuadSwap, spirv.OpGroupNonUniformQuadSwap, spirv.OpGroupNonUniformQuadSwap}},
	QuantizeToF16:  {"quantizeToF16", "S:S", 1 << F32, constant, Ops{spirv.OpQuantizeToF16}},
	Radians:        {"radians", "S:S", floats, constant, Ops{spirv.GLSLRadians}},
	Reflect:        {"reflect", "VV:V", floats, constant, Ops{spirv.GLSLReflect}},
	Refract:        {"refract", "VVT:V", floats, constant, Ops{spirv.GLSLRefract}},
	ReverseBits:    {"reverseBits", "S:S", concreteInts, constant, Ops{0, spirv.OpBitReverse, spirv.OpBitReverse}},
	Round:          {"round", "S:S", floats, constant, Ops{spirv.GLSLRoundEven}},
	Saturate:       {"saturate", "S:S", floats, constant, Ops{}},
	Select:         {"select", "SSb:S|VVB:V", scalars, constant, Ops{}},
	Sign:           {"sign", "S:S", signed, constant, Ops{spirv.GLSLFSign, spirv.GLSLSSign}},
	Sin:            {"sin", "S:S", floats, constant, Ops{spirv.GLSLSin}},
	Sinh:           {"sinh", "S:S", floats, constant, Ops{spirv.GLSLSinh}},
	Smoothstep:     {"smoothstep", "SSS:S", floats, constant, Ops{spirv.GLSLSmoothStep}},
	Sqrt:           {"sqrt", "S:S", floats, constant, Ops{spirv.GLSLSqrt}},
	Step:           {"step", "SS:S", floats, constant, Ops{spirv.GLSLStep}},
	StorageBarrier: {"storageBarrier", ":", 0, barrier, Ops{}},
	SubgroupAdd: {"subgroupAdd", "S:S", concretes, subgroup | sameInSubgroup,
		Ops{spirv.OpGroupNonUniformFAdd, spirv.OpGroupNonUniformIAdd, spirv.OpGroupNonUniformIAdd}},
	SubgroupAll: {"subgroupAll", "b:b", 0, subgroup | sameInSubgroup, Ops{spirv.OpGroupNonUniformAll}},
	SubgroupAnd: {"subgroupAnd", "S:S", concreteInts, subgroup | sameInSubgroup,
		Ops{0, spirv.OpGroupNonUniformBitwiseAnd, spirv.OpGroupNonUniformBitwiseAnd}},
	SubgroupAny:    {"subgroupAny", "b:b", 0, subgroup | sameInSubgroup, Ops{spirv.OpGroupNonUniformAny}},
	SubgroupBallot: {"subgroupBallot", "b:4", 1 << U32, subgroup | sameInSubgroup, Ops{0, 0, spirv.OpGroupNonUniformBallot}},
	SubgroupBroadcast: {"subgroupBroadcast", "Sk:S", concretes, subgroup | sameInSubgroup,
		Ops{spirv.OpGroupNonUniformBroadcast, spirv.OpGroupNonUniformBroadcast, spirv.OpGroupNonUniformBroadcast}},
	SubgroupBroadcastFirst: {"subgroupBroadcastFirst", "S:S", concretes, subgroup | sameInSubgroup,
		Ops{spirv.OpGroupNonUniformBroadcastFirst, spirv.OpGroupNonUniformBroadcastFirst, spirv.OpGroupNonUniformBroadcastFirst}},
	SubgroupElect: {"subgroupElect", ":b", 0, subgroup, Ops{spirv.OpGroupNonUniformElect}},
	SubgroupExclusiveAdd: {"subgroupExclusiveAdd", "S:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformFAdd, spirv.OpGroupNonUniformIAdd, spirv.OpGroupNonUniformIAdd}},
	SubgroupExclusiveMul: {"subgroupExclusiveMul", "S:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformFMul, spirv.OpGroupNonUniformIMul, spirv.OpGroupNonUniformIMul}},
	SubgroupInclusiveAdd: {"subgroupInclusiveAdd", "S:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformFAdd, spirv.OpGroupNonUniformIAdd, spirv.OpGroupNonUniformIAdd}},
	SubgroupInclusiveMul: {"subgroupInclusiveMul", "S:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformFMul, spirv.OpGroupNonUniformIMul, spirv.OpGroupNonUniformIMul}},
	SubgroupMax: {"subgroupMax", "S:S", concretes, subgroup | sameInSubgroup,
		Ops{spirv.OpGroupNonUniformFMax, spirv.OpGroupNonUniformSMax, spirv.OpGroupNonUniformUMax}},
	SubgroupMin: {"subgroupMin", "S:S", concretes, subgroup | sameInSubgroup,
		Ops{spirv.OpGroupNonUniformFMin, spirv.OpGroupNonUniformSMin, spirv.OpGroupNonUniformUMin}},
	SubgroupMul: {"subgroupMul", "S:S", concretes, subgroup | sameInSubgroup,
		Ops{spirv.OpGroupNonUniformFMul, spirv.OpGroupNonUniformIMul, spirv.OpGroupNonUniformIMul}},
	SubgroupOr: {"subgroupOr", "S:S", concreteInts, subgroup | sameInSubgroup,
		Ops{0, spirv.OpGroupNonUniformBitwiseOr, spirv.OpGroupNonUniformBitwiseOr}},
	SubgroupShuffle: {"subgroupShuffle", "Sk:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformShuffle, spirv.OpGroupNonUniformShuffle, spirv.OpGroupNonUniformShuffle}},
	SubgroupShuffleDown: {"subgroupShuffleDown", "Su:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformShuffleDown, spirv.OpGroupNonUniformShuffleDown, spirv.OpGroupNonUniformShuffleDown}},
	SubgroupShuffleUp: {"subgroupShuffleUp", "Su:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformShuffleUp, spirv.OpGroupNonUniformShuffleUp, spirv.OpGroupNonUniformShuffleUp}},
	SubgroupShuffleXor: {"subgroupShuffleXor", "Su:S", concretes, subgroup,
		Ops{spirv.OpGroupNonUniformShuffleXor, spirv.OpGroupNonUniformShuffleXor, spirv.OpGroupNonUniformShuffleXor}},
	SubgroupXor: {"subgroupXor", "S:S", concreteInts, subgroup | sameInSubgroup,
		Ops{0, spirv.OpGroupNonUniformBitwiseXor, spirv.OpGroupNonUniformBitwiseXor}},
	Tan:                          {"tan", "S:S", floats, constant, Ops{spirv.GLSLTan}},
	Tanh:                         {"tanh", "S:S", floats, constant, Ops{spirv.GLSLTanh}},
	TextureBarrier:               {"textureBarrier", ":", 0, barrier, Ops{}},
	TextureDimensions:            {"textureDimensions", "", 0, textured, Ops{}},
	TextureGather:                {"textureGather", "", 0, textured, Ops{}},
	TextureGatherCompare:         {"textureGatherCompare", "", 0, textured, Ops{}},
	TextureLoad:                  {"textureLoad", "", 0, textured, Ops{}},
	TextureNumLayers:             {"textureNumLayers", "", 0, textured, Ops{}},
	TextureNumLevels:             {"textureNumLevels", "", 0, textured, Ops{}},
	TextureNumSamples:            {"textureNumSamples", "", 0, textured, Ops{}},
	TextureSample:                {"textureSample", "", 0, textured | derivative, Ops{}},
	TextureSampleBaseClampToEdge: {"textureSampleBaseClampToEdge", "", 0, textured, Ops{}},
	TextureSampleBias:            {"textureSampleBias", "", 0, textured | derivative, Ops{}},
	TextureSampleCompare:         {"textureSampleCompare", "", 0, textured | derivative, Ops{}},
	TextureSampleCompareLevel:    {"textureSampleCompareLevel", "", 0, textured, Ops{}},
	TextureSampleGrad:            {"textureSampleGrad", "", 0, textured, Ops{}},
	TextureSampleLevel:           {"textureSampleLevel", "", 0, textured, Ops{}},
	TextureStore:                 {"textureStore", "", 0, textured, Ops{}},
	Transpose:                    {"transpose", "M:*", floats, constant, Ops{spirv.OpTranspose}},
	Trunc:                        {"trunc", "S:S", floats, constant, Ops{spirv.GLSLTrunc}},
	Unpack2x16float:              {"unpack2x16float", "u:2", 1 << F32, constant, Ops{spirv.GLSLUnpackHalf2x16}},
	Unpack2x16snorm:              {"unpack2x16snorm", "u:2", 1 << F32, constant, Ops{spirv.GLSLUnpackSnorm2x16}},
	Unpack2x16unorm:              {"unpack2x16unorm", "u:2", 1 << F32, constant, Ops{spirv.GLSLUnpackUnorm2x16}},
	Unpack4x8snorm:               {"unpack4x8snorm", "u:4", 1 << F32, constant, Ops{spirv.GLSLUnpackSnorm4x8}},
	Unpack4x8unorm:               {"unpack4x8unorm", "u:4", 1 << F32, constant, Ops{spirv.GLSLUnpackUnorm4x8}},
	Unpack4xI8:                   {"unpack4xI8", "u:4", 1 << I32, constant, Ops{}},
	Unpack4xU8:                   {"unpack4xU8", "u:4", 1 << U32, constant, Ops{}},
	WorkgroupBarrier:             {"workgroupBarrier", ":", 0, barrier, Ops{}},
	WorkgroupUniformLoad:         {"workgroupUniformLoad", "W:*", 0, barrier, Ops{}},
}
