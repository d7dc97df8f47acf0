package write

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// integers gives an instruction's result and its first operands one signedness, as WGSL demands and SPIR-V
// does not. Further operands are counts, and become unsigned. Then finish translates the instruction.
func (t *translator) integers(v ir.ID, sign signedness, operands int, finish func(ir.ID)) {
	m := t.m
	result := m.Type(v)
	if sign == either {
		like := result
		if !isInteger(m, like) && m.NumArgs(v) > 0 {
			like = m.Type(m.Arg(v, 0))
			if m.IsConstant(m.Arg(v, 0)) {
				like = m.Type(m.Arg(v, m.NumArgs(v)-1))
			}
		}
		sign = unsigned
		if isSigned(m, like) {
			sign = signed
		}
	}
	for i := range m.NumArgs(v) {
		want := sign
		if i >= operands {
			want = unsigned
		}
		arg := t.withSign(m.Arg(v, i), want)
		m.Args(v)[i] = arg
	}
	computed := t.signedType(result, sign)
	m.At(v).Type = computed
	finish(v)
	if computed != result {
		t.convertResult(v, result)
	}
}

// convertResult moves v's work to a new instruction, and makes v a conversion of that.
func (t *translator) convertResult(v, typ ir.ID) {
	m := t.m
	inner := t.emit(m.Op(v), m.Type(v), m.Args(v), m.Lits(v)...)
	m.At(v).Op, m.At(v).Type = opConvert, typ
	m.SetOperands(v, []ir.ID{inner}, []uint32{0, 0})
}

func (t *translator) signedType(typ ir.ID, sign signedness) ir.ID {
	m := t.m
	if !isInteger(m, typ) || isSigned(m, typ) == (sign == signed) {
		return typ
	}
	return m.Vector(m.IntType(32, sign == signed), m.Lanes(typ))
}

// withSign converts an integer, and leaves anything else alone.
func (t *translator) withSign(v ir.ID, sign signedness) ir.ID {
	m := t.m
	typ := t.signedType(m.Type(v), sign)
	if typ == m.Type(v) {
		return v
	}
	if bits, ok := m.SplatBits(v); ok {
		return m.Const(typ, bits)
	}
	if m.Op(v) == spirv.OpConstantComposite {
		var lanes [4]ir.ID
		for i := range m.NumArgs(v) {
			lanes[i] = t.withSign(m.Arg(v, i), sign)
		}
		return m.Composite(typ, lanes[:m.NumArgs(v)])
	}
	if m.Op(v) == opConvert && m.Type(m.Arg(v, 0)) == typ {
		return m.Arg(v, 0)
	}
	return t.emit(opConvert, typ, []ir.ID{v}, 0, 0)
}
