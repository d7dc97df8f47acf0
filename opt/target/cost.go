package target

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The costs of this file are in cycles for which a wave keeps a processor busy: one for an addition in one lane.
// They were fitted to what AMD's compiler estimates for its own code on RDNA 3; docs/cost.md has the method.

// A Unit is the part of a GPU that an instruction keeps busy.
type Unit uint8

// The units.
const (
	Arithmetic Unit = iota
	Sampler         // samples, gathers and fetches
	Memory          // buffers, storage images, workgroup memory and local arrays
	Interface       // a stage's inputs and outputs
	Control         // branches and barriers
	Units           // how many there are
)

// Share is how much of a unit's work counts towards a shader's total. The rest goes on beside the arithmetic.
func (u Unit) Share() float64 {
	if u == Arithmetic || u == Interface {
		return 1
	}
	return 0.5
}

// What single operations cost.
const (
	special = 3 // for each lane: a reciprocal, a square root, a sine, an exponential or a logarithm

	integerProduct   = 2  // for each lane
	constantDivision = 6  // of integers, for each lane
	variableDivision = 24 // likewise

	sample       = 4
	bufferAccess = 2
	sharedAccess = 1.5 // for each 16 bytes
	uniformLoad  = 0.25
	atomic       = 8
	barrier      = 4
	subgroup     = 8

	// ScalarShare is what is left of the cost of an integer operation on uniform values, which has a unit of its own.
	ScalarShare = 0.2

	InputLane = 0.75
	// Interpolation multiplies that for a fragment shader.
	Interpolation   = 5
	OutputLane      = 0.25
	UniformBranch   = 0.5
	DivergentBranch = 1.5
	// DivergentArmShare is how often a wave has some invocation in an arm of a divergent branch.
	DivergentArmShare = 0.75
	// TableLoad is an element of a constant array, which a driver must keep in memory if the index is not known.
	TableLoad = 4
	// LoopGuard is the 64-bit counter that a browser adds to each trip of a loop whose end it cannot see.
	LoopGuard = 2
	// Launch is what any shader costs.
	Launch = 3
	// Wait is what one wait for memory costs a processor that is full of waves.
	Wait = 22
	// UnhiddenShare is how much of a shader's work adds to its waits, if those take longer.
	UnhiddenShare = 0.1
	// UnknownTrips is assumed for a loop whose count is not known.
	UnknownTrips = 8
)

// ArmShare is how often a wave that comes to a branch runs one of its arms.
func ArmShare(isUniform bool, arms int) float64 {
	if isUniform {
		return 1 / float64(arms)
	}
	return DivergentArmShare
}

// Cycles is what an operation costs if its operands differ between invocations.
func Cycles(m *ir.Module, v ir.ID) (Unit, float64) {
	op := m.Op(v)
	switch {
	case op == spirv.OpLoad || op == spirv.OpStore:
		return accessCycles(m, v)
	case op >= spirv.OpImageSampleImplicitLod && op <= spirv.OpImageDrefGather,
		op >= spirv.OpImageSparseSampleImplicitLod && op <= spirv.OpImageSparseDrefGather:
		return Sampler, sample
	case op == spirv.OpImageRead || op == spirv.OpImageWrite:
		return Memory, bufferAccess
	case op == spirv.OpControlBarrier || op == spirv.OpMemoryBarrier:
		return Control, barrier
	case op >= spirv.OpAtomicLoad && op <= spirv.OpAtomicXor:
		return Memory, atomic
	case op >= spirv.OpGroupNonUniformElect && op <= spirv.OpGroupNonUniformQuadSwap:
		return Arithmetic, subgroup
	case m.Width(m.Type(v)) == 0: // a pointer, a handle, an aggregate or nothing
		return Arithmetic, 0
	}
	cycles := arithmetic(m, v)
	switch kind := m.Op(m.Scalar(m.Type(v))); {
	case kind == spirv.OpTypeFloat && m.Width(m.Type(v)) == 64:
		cycles *= 16
	case kind == spirv.OpTypeInt:
		cycles *= 2 // only floats are issued two at a time
	}
	return Arithmetic, cycles
}

func accessCycles(m *ir.Module, v ir.ID) (Unit, float64) {
	pointer := m.Arg(v, 0)
	lanes := Registers(m, m.Pointee(pointer))
	vectors := float64((lanes + 3) / 4)
	switch m.StorageClass(pointer) {
	case spirv.StorageClassInput:
		return Interface, InputLane * float64(lanes)
	case spirv.StorageClassOutput:
		return Interface, OutputLane * float64(lanes)
	case spirv.StorageClassWorkgroup, spirv.StorageClassFunction, spirv.StorageClassPrivate:
		return Memory, sharedAccess * vectors
	}
	return Memory, bufferAccess * vectors
}

// UniformCycles is what an operation costs if all invocations agree on its operands. Floats gain nothing by that.
func UniformCycles(m *ir.Module, v ir.ID) (Unit, float64) {
	unit, cycles := Cycles(m, v)
	switch {
	case unit == Memory && m.Op(v) == spirv.OpLoad && m.StorageClass(m.Arg(v, 0)) != spirv.StorageClassWorkgroup:
		return unit, cycles * uniformLoad / bufferAccess
	case unit == Interface:
		return unit, 0
	case unit == Arithmetic && m.Op(m.Scalar(m.Type(v))) != spirv.OpTypeFloat:
		return unit, cycles * ScalarShare
	}
	return unit, cycles
}

// lanesOf counts the numbers in a scalar, vector or matrix.
func lanesOf(m *ir.Module, v ir.ID) float64 {
	t := m.Type(v)
	if m.Op(t) == spirv.OpTypeMatrix {
		return float64(m.Count(t) * m.Lanes(m.Arg(t, 0)))
	}
	return float64(m.Lanes(t))
}

// arithmetic covers the operations whose lanes depend on each other, and leaves the others to perLane.
func arithmetic(m *ir.Module, v ir.ID) float64 {
	if m.NumArgs(v) == 0 {
		return 0
	}
	lanes, first := lanesOf(m, v), lanesOf(m, m.Arg(v, 0))
	switch m.Op(v) {
	case spirv.OpDot, spirv.OpMatrixTimesVector, spirv.OpVectorExtractDynamic:
		return first
	case spirv.OpVectorTimesMatrix:
		return first * lanes
	case spirv.OpMatrixTimesMatrix:
		return first * float64(m.Count(m.Type(v)))
	case spirv.GLSLLength:
		return first + special
	case spirv.GLSLDistance, spirv.GLSLNormalize:
		return 2*first + special
	case spirv.GLSLRefract:
		return 3*lanes + 4 + special
	case spirv.GLSLDeterminant:
		return 2 * first
	case spirv.GLSLMatrixInverse:
		return 4.5 * first
	case spirv.OpFDiv:
		if divisor := m.Arg(v, 1); !m.IsConstant(divisor) {
			return lanes + special*distinctLanes(m, divisor)
		}
	}
	return lanes * perLane(m, v)
}

// distinctLanes counts a vector that repeats one scalar as one.
func distinctLanes(m *ir.Module, v ir.ID) float64 {
	if m.Op(v) == spirv.OpCompositeConstruct && m.Arg(v, 0) == m.Arg(v, m.NumArgs(v)-1) {
		return 1
	}
	return lanesOf(m, v)
}

func perLane(m *ir.Module, v ir.ID) float64 {
	switch m.Op(v) {
	case spirv.OpCompositeConstruct, spirv.OpCompositeExtract, spirv.OpCompositeInsert, spirv.OpVectorShuffle, spirv.OpCopyObject,
		spirv.OpTranspose, spirv.OpBitcast, spirv.OpUndef, spirv.OpFNegate, spirv.GLSLFAbs:
		return 0 // these only name registers, or modify an operand of their user
	case spirv.OpLogicalAnd, spirv.OpLogicalOr, spirv.OpLogicalNot, spirv.OpAny, spirv.OpAll:
		return ScalarShare
	case spirv.OpFAdd, spirv.OpFSub:
		if isProduct(m, m.Arg(v, 0)) || isProduct(m, m.Arg(v, 1)) {
			return 0.25 // it mostly fuses with the multiplication
		}
	case spirv.OpIMul:
		if !isPowerOfTwo(m, m.Arg(v, 1)) {
			return integerProduct
		}
	case spirv.OpUDiv, spirv.OpUMod, spirv.OpSDiv, spirv.OpSMod, spirv.OpSRem:
		return divisionCycles(m, v)
	case spirv.GLSLFMix, spirv.GLSLStep, spirv.GLSLCross, spirv.GLSLFSign, spirv.GLSLSSign, spirv.GLSLReflect, spirv.GLSLFaceForward,
		spirv.OpDPdx, spirv.OpDPdy, spirv.OpDPdxFine, spirv.OpDPdyFine, spirv.OpDPdxCoarse, spirv.OpDPdyCoarse:
		return 2
	case spirv.GLSLSqrt, spirv.GLSLInverseSqrt, spirv.GLSLExp2, spirv.GLSLLog2:
		return special
	case spirv.GLSLSin, spirv.GLSLCos, spirv.GLSLExp, spirv.GLSLLog, spirv.GLSLSmoothStep, spirv.OpFMod, spirv.OpFRem,
		spirv.OpFwidth, spirv.OpFwidthFine, spirv.OpFwidthCoarse:
		return special + 1
	case spirv.GLSLPow:
		return 2*special + 1
	case spirv.GLSLTan, spirv.GLSLSinh, spirv.GLSLCosh, spirv.GLSLTanh, spirv.GLSLAsin, spirv.GLSLAcos:
		return 3*special + 2
	case spirv.GLSLAtan, spirv.GLSLAtan2, spirv.GLSLAsinh, spirv.GLSLAcosh, spirv.GLSLAtanh:
		return 2*special + 16
	}
	return 1
}

func isProduct(m *ir.Module, v ir.ID) bool {
	return m.Op(v) == spirv.OpFMul || m.Op(v) == spirv.OpVectorTimesScalar
}

func isPowerOfTwo(m *ir.Module, v ir.ID) bool {
	bits, ok := m.SplatBits(v)
	return ok && bits&(bits-1) == 0
}

func divisionCycles(m *ir.Module, v ir.ID) float64 {
	cycles := float64(variableDivision)
	switch divisor := m.Arg(v, 1); {
	case isPowerOfTwo(m, divisor):
		cycles = 1
	case m.IsConstant(divisor):
		cycles = constantDivision
	case m.Has(v, ir.Total):
		cycles += 3 // the browser's test for zero
	}
	if op := m.Op(v); op != spirv.OpUDiv && op != spirv.OpUMod {
		cycles += 4 // the signs
	}
	return cycles
}

// IsDear reports whether an operation costs clearly more than a multiplication and an addition in each lane.
func IsDear(m *ir.Module, v ir.ID) bool {
	_, cycles := Cycles(m, v)
	return cycles > 2*lanesOf(m, v)
}

// Regrouping under --fast-math.
const (
	LeastRegroupingGain = 0.3
	// SecondLiteral is what a multiply-add pays in each lane for having two constants, where an instruction has room for one.
	SecondLiteral = 0.4
	// LeastHashFactor is the constant factor from which on a sine is taken to be a hash, whose angle must round as it did.
	LeastHashFactor = 100
	// MostPowerProducts is how many multiplications are cheaper than the logarithm and the exponential of a power.
	MostPowerProducts = 5
)

// What both arms of an If may cost together and still be run unconditionally, so that selects can replace the branch.
const (
	// CheapArms is for a divergent condition, where a wave mostly runs both arms anyway.
	CheapArms = 8
	// CheapUniformArms is for a uniform one, where the branch skips an arm at almost no cost.
	CheapUniformArms = 2
	// CheapArmsFlatten holds if the author asked for it with the Flatten control.
	CheapArmsFlatten = 128
	// LongestConvertedArms limits their instructions too, since many cost nothing.
	LongestConvertedArms = 32
)
