package target

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Cost is roughly what an instruction takes on a GPU, in units of one addition.
func Cost(m *ir.Module, v ir.ID) int {
	switch op := m.Op(v); op {
	case spirv.GLSLFAbs, spirv.GLSLSAbs, spirv.GLSLFloor, spirv.GLSLCeil, spirv.GLSLTrunc, spirv.GLSLFract, spirv.GLSLStep:
		return 1
	case spirv.OpFDiv, spirv.OpDot, spirv.GLSLFMix:
		return 2
	case spirv.OpUDiv, spirv.OpSDiv, spirv.OpUMod, spirv.OpSMod, spirv.OpSRem, spirv.OpFMod, spirv.OpFRem,
		spirv.OpVectorTimesMatrix, spirv.OpMatrixTimesVector:
		return 4
	case spirv.OpMatrixTimesMatrix, spirv.GLSLMatrixInverse, spirv.GLSLDeterminant:
		return 16
	default:
		if op.IsGLSL() && (op < spirv.GLSLFMin || op > spirv.GLSLSClamp) {
			return 4
		}
	}
	return 1
}

// IsDear reports whether an operation costs clearly more than a multiplication and an addition.
func IsDear(m *ir.Module, v ir.ID) bool { return Cost(m, v) > 2 }

// What both arms of an If may cost together and still be run unconditionally, so that selects can replace the branch.
const (
	CheapArmsForSpeed = 4
	CheapArmsForSize  = 16
	CheapArmsFlatten  = 32 // the author asked for it with the Flatten control
)
