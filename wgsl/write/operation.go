package write

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// operation translates what the table of forms knows, and the families of built-ins.
func (t *translator) operation(v ir.ID) {
	m, op := t.m, t.m.Op(v)
	f := t.forms[op]
	switch {
	case op >= spirv.OpImageSampleImplicitLod && op <= spirv.OpImageQuerySamples:
		t.image(v)
	case op == spirv.OpAtomicCompareExchangeWeak:
		t.call(v, check.AtomicCompareExchangeWeak, m.Arg(v, 0), m.Arg(v, 5), m.Arg(v, 4))
	case f.builtin.IsAtomic():
		t.call(v, f.builtin, slices.Delete(m.Args(v), 1, 3)...)
	case f.builtin.IsSubgroup():
		t.subgroup(v, f)
	case (op == spirv.OpSDot || op == spirv.OpUDot) && len(m.Lits(v)) > 0:
		t.call(v, check.Dot4I8Packed+check.BuiltinID(op-spirv.OpSDot), t.withSign(m.Arg(v, 0), unsigned), t.withSign(m.Arg(v, 1), unsigned))
	case f.token != 0:
		t.binary(v, f)
	case f.builtin != 0:
		t.builtin(v, f)
	default:
		panic(wgsl.Lacks(op.String()))
	}
}

func (t *translator) binary(v ir.ID, f form) {
	m, operands := t.m, 2
	if f.token >= syntax.ShiftLeft {
		operands = 1
	}
	t.integers(v, f.sign, operands, func(v ir.ID) {
		x, y := m.Arg(v, 0), m.Arg(v, 1)
		if f.token >= syntax.Plus && f.token <= syntax.Percent && m.Type(x) == m.Type(y) {
			y = t.unsplat(y)
			if m.Type(x) == m.Type(y) {
				x = t.unsplat(x)
			}
		}
		if magnitude := t.negated(y); f.token == syntax.Plus && magnitude != ir.None {
			f.token, y = syntax.Minus, magnitude
		}
		t.become(v, opBinary, uint8(f.token), x, y)
	})
}

// negated is the magnitude of a negative literal, or None. An unsigned one counts if it is nearly 1 << 32.
func (t *translator) negated(v ir.ID) ir.ID {
	m, typ := t.m, t.m.Type(v)
	switch bits, ok := m.Bits(v); {
	case !ok || bits <= sem.SignBit(m.Width(typ)):
	case !isInteger(m, typ):
		return m.Const(typ, bits^sem.SignBit(m.Width(typ)))
	case isSigned(m, typ) || bits >= 0xffff0000:
		return m.Const(typ, -bits)
	}
	return ir.None
}

// unsplat returns the scalar that a vector repeats, or else the vector.
func (t *translator) unsplat(v ir.ID) ir.ID {
	m := t.m
	if scalar := splatOf(m, v); scalar != ir.None {
		return scalar
	}
	if lanes := m.Lits(v); m.Op(v) == spirv.OpVectorShuffle && m.At(v).Notes == ir.None && slices.Min(lanes) == slices.Max(lanes) {
		return t.extract(m.Arg(v, 0), lanes[0])
	}
	return v
}

func (t *translator) builtin(v ir.ID, f form) {
	m, operands := t.m, t.m.NumArgs(v)
	switch f.builtin {
	case check.ExtractBits, check.InsertBits:
		operands -= 2
	case check.Ldexp:
		f.sign = signed
	case check.Unpack2x16float, check.Unpack2x16snorm, check.Unpack2x16unorm, check.Unpack4x8snorm, check.Unpack4x8unorm,
		check.Pack2x16float, check.Pack2x16snorm, check.Pack2x16unorm, check.Pack4x8snorm, check.Pack4x8unorm:
		f.sign = unsigned
	case check.Mix:
		m.Args(v)[2] = t.unsplat(m.Arg(v, 2))
	case check.Clamp:
		if m.Op(v) == spirv.GLSLFClamp && t.maySaturate && m.IsNull(m.Arg(v, 1)) && isOne(m, m.Arg(v, 2)) {
			t.call(v, check.Saturate, m.Arg(v, 0))
			return
		}
	}
	t.integers(v, f.sign, operands, func(v ir.ID) { t.call(v, f.builtin, m.Args(v)...) })
}

func (t *translator) subgroup(v ir.ID, f form) {
	m, builtin := t.m, f.builtin
	args := m.Args(v)[1:] // without the scope
	switch {
	case m.Op(v) == spirv.OpGroupNonUniformQuadSwap:
		direction, _ := m.Bits(args[1])
		builtin, args = [...]check.BuiltinID{check.QuadSwapX, check.QuadSwapY, check.QuadSwapDiagonal}[direction], args[:1]
	case len(m.Lits(v)) == 0:
	case builtin == check.SubgroupAdd || builtin == check.SubgroupInclusiveAdd:
		builtin = [...]check.BuiltinID{check.SubgroupAdd, check.SubgroupInclusiveAdd, check.SubgroupExclusiveAdd}[m.Lit(v, 0)]
	case builtin == check.SubgroupMul || builtin == check.SubgroupInclusiveMul:
		builtin = [...]check.BuiltinID{check.SubgroupMul, check.SubgroupInclusiveMul, check.SubgroupExclusiveMul}[m.Lit(v, 0)]
	}
	t.call(v, builtin, args...)
	t.integers(v, f.sign, 1, func(ir.ID) {})
}

func (t *translator) barrier(v ir.ID) {
	semantics, _ := t.m.Bits(t.m.Arg(v, 2))
	builtin := check.WorkgroupBarrier
	if semantics&spirv.MemorySemanticsUniformMemory != 0 {
		builtin = check.StorageBarrier
	} else if semantics&spirv.MemorySemanticsImageMemory != 0 {
		builtin = check.TextureBarrier
	}
	t.call(v, builtin)
}

// unordered spells a comparison that differs from WGSL's where an operand is NaN.
func (t *translator) unordered(v ir.ID) {
	m := t.m
	typ, args := m.Type(v), []ir.ID{m.Arg(v, 0), m.Arg(v, 1)}
	var opposite ir.ID
	switch op := m.Op(v); op {
	case spirv.OpFUnordEqual, spirv.OpFOrdNotEqual:
		less, greater := t.emit(spirv.OpFOrdLessThan, typ, args), t.emit(spirv.OpFOrdGreaterThan, typ, args)
		opposite = t.emit(spirv.OpLogicalOr, typ, []ir.ID{less, greater})
		if op == spirv.OpFOrdNotEqual {
			t.forward(v, opposite)
			return
		}
	default: // the opcodes come in the order <, >, <=, >=
		opposite = t.emit(spirv.OpFOrdGreaterThanEqual-(op-spirv.OpFUnordLessThan), typ, args)
	}
	t.become(v, opUnary, uint8(syntax.Bang), opposite)
}

func (t *translator) bitcast(v ir.ID) {
	m := t.m
	switch x := m.Arg(v, 0); {
	case m.Type(x) == m.Type(v):
		t.forward(v, x)
	case isInteger(m, m.Type(x)) && isInteger(m, m.Type(v)):
		t.become(v, opConvert, 0, x)
	default:
		t.call(v, check.Bitcast, x)
	}
}

// distance is spelt out again for a library whose source had only the length of a difference.
func (t *translator) distance(v ir.ID) {
	if m := t.m; !t.vocabulary.Has("distance") && t.at != ir.None {
		t.call(v, check.Length, t.emit(spirv.OpFSub, m.Type(m.Arg(v, 0)), []ir.ID{m.Arg(v, 0), m.Arg(v, 1)}))
		return
	}
	t.operation(v)
}

// extreme translates the minimum or maximum of integers. A library whose source lacks the built-in gets a choice.
func (t *translator) extreme(v ir.ID) {
	m, op := t.m, t.m.Op(v)
	name, comparison := "min", spirv.OpSLessThan
	if op == spirv.GLSLUMin || op == spirv.GLSLUMax {
		comparison = spirv.OpULessThan
	}
	x, y := m.Arg(v, 0), m.Arg(v, 1)
	ifLess, otherwise := x, y
	if op == spirv.GLSLSMax || op == spirv.GLSLUMax {
		name, ifLess, otherwise = "max", y, x
	}
	if t.vocabulary.Has(name) || t.at == ir.None || !m.IsScalar(m.Type(v)) || m.Type(x) != m.Type(v) || m.Type(y) != m.Type(v) {
		t.operation(v)
		return
	}
	m.SetOperands(v, []ir.ID{t.emit(comparison, m.BoolType(), []ir.ID{x, y}), ifLess, otherwise}, nil)
	m.At(v).Op = spirv.OpSelect
	t.choice(v)
}

func (t *translator) choice(v ir.ID) {
	m := t.m
	condition, yes, no := m.Arg(v, 0), m.Arg(v, 1), m.Arg(v, 2)
	isConversion := m.IsNull(no) && isOne(m, yes) && m.Lanes(m.Type(condition)) == m.Lanes(m.Type(v))
	if isConversion && (t.vocabulary.Has(scalarName(m, m.Scalar(m.Type(v)))) || m.IsVector(m.Type(v))) {
		t.become(v, opConvert, 0, condition)
		return
	}
	condition = t.unsplat(condition)
	if m.Op(condition) == opUnary {
		condition, yes, no = m.Arg(condition, 0), no, yes
	}
	if !t.vocabulary.Has("select") && t.at != ir.None && m.IsScalar(m.Type(condition)) {
		b := m.Before(v)
		branch, then, otherwise := b.If(condition)
		b.In(then).Exit(branch, yes)
		b.In(otherwise).Exit(branch, no)
		m.At(v).Op = ir.OpResult
		m.SetOperands(v, nil, nil)
		return
	}
	t.call(v, check.Select, no, yes, condition)
}
