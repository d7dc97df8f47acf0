package write

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A form is the operator or the built-in that an opcode is.
type form struct {
	token   syntax.TokenKind
	builtin check.BuiltinID
	sign    signedness
}

// signedness is what an operation needs of its integers.
type signedness uint8

const (
	either signedness = iota
	signed
	unsigned
)

// makeForms turns the checker's tables around.
func makeForms() []form {
	forms := make([]form, ir.OpRegion)
	add := func(ops check.Ops, f form) {
		forms[ops[0]], forms[ops[1]], forms[ops[2]] = f, f, f
		if ops[1] != ops[2] {
			forms[ops[1]].sign, forms[ops[2]].sign = signed, unsigned
		}
	}
	for id := range check.Builtins {
		add(check.Builtins[id].Ops, form{builtin: check.BuiltinID(id)})
	}
	for token := syntax.Less; token <= syntax.ShiftRight; token++ {
		var ops check.Ops
		for i, t := range [...]check.Type{check.F32, check.I32, check.U32} {
			ops[i] = check.BinaryOp(token, t, t)
		}
		add(ops, form{token: token})
	}
	for op := spirv.OpVectorTimesScalar; op <= spirv.OpMatrixTimesMatrix; op++ {
		forms[op].token = syntax.Star
	}
	forms[spirv.OpLogicalEqual].token, forms[spirv.OpLogicalNotEqual].token = syntax.EqualEqual, syntax.NotEqual
	forms[0] = form{}
	return forms
}
