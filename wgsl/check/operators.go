package check

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

var operatorOps = [...]Ops{
	syntax.Plus:         {spirv.OpFAdd, spirv.OpIAdd, spirv.OpIAdd},
	syntax.Minus:        {spirv.OpFSub, spirv.OpISub, spirv.OpISub},
	syntax.Star:         {spirv.OpFMul, spirv.OpIMul, spirv.OpIMul},
	syntax.Slash:        {spirv.OpFDiv, spirv.OpSDiv, spirv.OpUDiv},
	syntax.Percent:      {spirv.OpFRem, spirv.OpSRem, spirv.OpUMod},
	syntax.And:          {0, spirv.OpBitwiseAnd, spirv.OpBitwiseAnd},
	syntax.Or:           {0, spirv.OpBitwiseOr, spirv.OpBitwiseOr},
	syntax.Xor:          {0, spirv.OpBitwiseXor, spirv.OpBitwiseXor},
	syntax.ShiftLeft:    {0, spirv.OpShiftLeftLogical, spirv.OpShiftLeftLogical},
	syntax.ShiftRight:   {0, spirv.OpShiftRightArithmetic, spirv.OpShiftRightLogical},
	syntax.Less:         {spirv.OpFOrdLessThan, spirv.OpSLessThan, spirv.OpULessThan},
	syntax.LessEqual:    {spirv.OpFOrdLessThanEqual, spirv.OpSLessThanEqual, spirv.OpULessThanEqual},
	syntax.Greater:      {spirv.OpFOrdGreaterThan, spirv.OpSGreaterThan, spirv.OpUGreaterThan},
	syntax.GreaterEqual: {spirv.OpFOrdGreaterThanEqual, spirv.OpSGreaterThanEqual, spirv.OpUGreaterThanEqual},
	syntax.EqualEqual:   {spirv.OpFOrdEqual, spirv.OpIEqual, spirv.OpIEqual},
	syntax.NotEqual:     {spirv.OpFUnordNotEqual, spirv.OpINotEqual, spirv.OpINotEqual},
}

// BinaryOp returns the instruction for x op y. A product of a float scalar with a vector or matrix
// is given as OpFMul, and the sum of two matrices as OpFAdd, both of which work lane by lane.
func BinaryOp(op syntax.TokenKind, x, y Type) spirv.Op {
	switch {
	case x.Scalar() == Bool:
		switch op {
		case syntax.And, syntax.AndAnd:
			return spirv.OpLogicalAnd
		case syntax.Or, syntax.OrOr:
			return spirv.OpLogicalOr
		case syntax.EqualEqual:
			return spirv.OpLogicalEqual
		}
		return spirv.OpLogicalNotEqual
	case op != syntax.Star || x.IsScalar() || y.IsScalar():
	case x.IsMatrix() && y.IsMatrix():
		return spirv.OpMatrixTimesMatrix
	case x.IsMatrix():
		return spirv.OpMatrixTimesVector
	case y.IsMatrix():
		return spirv.OpVectorTimesMatrix
	}
	return operatorOps[op].For(x)
}

// UnaryOp returns the instruction for -, ! or ~.
func UnaryOp(op syntax.TokenKind, x Type) spirv.Op {
	switch {
	case op == syntax.Bang:
		return spirv.OpLogicalNot
	case op == syntax.Tilde:
		return spirv.OpNot
	case x.IsFloat():
		return spirv.OpFNegate
	}
	return spirv.OpSNegate
}
