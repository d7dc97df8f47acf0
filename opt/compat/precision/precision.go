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
		if mayRelax(m, v) {
			m.At(v).Flags |= ir.Relaxed
		}
	}
}

func mayRelax(m *ir.Module, v ir.ID) bool {
	op := m.Op(v)
	switch {
	case compares(op):
		return isSingle(m, m.Type(m.Arg(v, 0)))
	case !isSingle(m, m.Type(v)):
		return false
	case op == spirv.OpLoad || isPhi(m, v) || computes(op) || moves(op):
		return true
	}
	entry := op.Entry()
	return entry != nil && (entry.Class == spirv.ClassImage || entry.Class == spirv.ClassDerivative)
}

// isPhi reports whether v is a construct's result or a loop's parameter. A function's parameter must keep its type.
func isPhi(m *ir.Module, v ir.ID) bool {
	return m.Op(v) == ir.OpResult || m.Op(v) == ir.OpParam && m.Op(m.Parent(m.Parent(v))) != spirv.OpFunction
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
