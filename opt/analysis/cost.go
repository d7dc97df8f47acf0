package analysis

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

// CaseFor is the region that a switch enters for a value.
func CaseFor(m *ir.Module, construct ir.ID, value uint64) (chosen ir.ID) {
	for _, region := range m.Regions(construct) {
		for values := m.Lits(region); len(values) > 0; values = values[2:] {
			if uint64(values[0])|uint64(values[1])<<32 == value {
				return region
			}
		}
		if m.Has(region, ir.Default) {
			chosen = region
		}
	}
	return chosen
}
