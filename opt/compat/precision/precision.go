// Package precision trades the precision of floats for speed, when the user asks for it.
package precision

import (
	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Relax marks every operation on 32-bit floats RelaxedPrecision. Variables stay as they are.
func Relax(m *ir.Module) {
	for v := range rewrite.Code(m) {
		op := m.Op(v)
		class := op.Entry()
		other := op == spirv.OpLoad || op == ir.OpResult || op == ir.OpParam && m.Op(m.Parent(m.Parent(v))) != spirv.OpFunction ||
			class != nil && (class.Class == spirv.ClassImage || class.Class == spirv.ClassDerivative)
		if isSingle(m, m.Type(v)) && (other || computes(op) || moves(op)) || compares(op) && isSingle(m, m.Type(m.Arg(v, 0))) {
			m.At(v).Flags |= ir.Relaxed
		}
	}
}

func isSingle(m *ir.Module, t ir.ID) bool {
	return m.Op(m.Scalar(t)) == spirv.OpTypeFloat && m.Width(t) == 32
}

// computes reports whether op has a float result, and may have it in 16 bits.
func computes(op spirv.Op) bool {
	switch op {
	case spirv.OpConvertSToF, spirv.OpConvertUToF, spirv.GLSLNMin, spirv.GLSLNMax, spirv.GLSLNClamp, spirv.GLSLLdexp:
		return true
	}
	return op >= spirv.OpFNegate && op <= spirv.OpDot || op >= spirv.GLSLRound && op <= spirv.GLSLMatrixInverse ||
		op >= spirv.GLSLFMin && op <= spirv.GLSLFma || op >= spirv.GLSLLength && op <= spirv.GLSLRefract
}

func compares(op spirv.Op) bool {
	return op >= spirv.OpFOrdEqual && op <= spirv.OpFUnordGreaterThanEqual
}

// moves reports whether op only rearranges values.
func moves(op spirv.Op) bool {
	return op >= spirv.OpVectorExtractDynamic && op <= spirv.OpTranspose || op == spirv.OpSelect
}
