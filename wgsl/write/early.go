package write

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// WGSL evaluates expressions of constants and overrides early, and then calls it an error if they overflow,
// divide by zero or leave an array. The same values are allowed at run time, so they are hidden in a let.

func (t *translator) isEarly(v ir.ID) bool {
	m := t.m
	if m.Op(v) == spirv.OpVariable {
		return isTable(m, v)
	}
	return m.Parent(v) == ir.None || t.natures.Get(v)&early != 0
}

// guard marks a translated instruction as early, or keeps it from being so if that could be an error.
func (t *translator) guard(v ir.ID) {
	m, op := t.m, t.m.Op(v)
	mark := t.natures.Get(v) & split
	switch op {
	case opUnary, opBinary, opBuiltin, opConvert, spirv.OpCompositeConstruct, spirv.OpCompositeExtract, spirv.OpVectorShuffle,
		spirv.OpVectorExtractDynamic, spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpLoad:
		t.guardOperands(v)
		if args := m.Args(v); len(args) == 0 || slices.ContainsFunc(args, func(arg ir.ID) bool { return !t.isEarly(arg) }) {
			break
		}
		if t.neverFails(v) {
			mark |= early
		} else {
			t.hide(v, 0)
		}
	case spirv.OpVectorInsertDynamic:
		t.guardIndex(v, 2, m.Type(v))
	case opLet:
		mark = bound
	}
	t.natures.Set(v, mark)
}

// hide makes an operand a run-time value.
func (t *translator) hide(v ir.ID, operand int) {
	m, arg := t.m, t.m.Arg(v, operand)
	if m.Parent(arg) == ir.None {
		arg = t.emit(opLet, m.Type(arg), []ir.ID{arg}, 0, 0)
		m.Args(v)[operand] = arg
	}
	t.natures.Set(arg, bound)
}

// neverFails reports whether an instruction is safe to evaluate early, whatever its operands are.
func (t *translator) neverFails(v ir.ID) bool {
	m, op := t.m, t.m.Op(v)
	if op < opUnary {
		return true
	}
	if !slices.ContainsFunc(m.Args(v), func(arg ir.ID) bool { return !m.IsConstant(arg) }) && m.Lit(v, 1) == 0 {
		return false // literals alone would be computed as abstract numbers
	}
	switch op {
	case opUnary:
		return true
	case opConvert:
		return m.Width(m.Type(v)) != 16
	case opBinary:
		switch token := syntax.TokenKind(m.Lit(v, 0)); token {
		case syntax.Plus, syntax.Minus, syntax.Star:
			return isInteger(m, m.Type(v))
		case syntax.Slash, syntax.Percent:
			return isInteger(m, m.Type(v)) && t.within(m.Arg(v, 1), 1, 1<<31)
		default:
			return token != syntax.ShiftLeft
		}
	}
	switch builtin := check.BuiltinID(m.Lit(v, 0)); builtin {
	case check.Select, check.Min, check.Max, check.All, check.Any, check.Floor, check.Ceil, check.Saturate:
		return true
	default:
		return builtin.IsSubgroup() || effectsOf(m, v)&ir.Derivative != 0
	}
}

// guardOperands hides the operands that are checked even if the others are not known.
func (t *translator) guardOperands(v ir.ID) {
	m := t.m
	require := func(operand int, low, end uint64) {
		if arg := m.Arg(v, operand); t.isEarly(arg) && !t.within(arg, low, end) {
			t.hide(v, operand)
		}
	}
	switch m.Op(v) {
	case spirv.OpAccessChain, spirv.OpInBoundsAccessChain:
		typ := m.Pointee(m.Arg(v, 0))
		for i := 1; i < m.NumArgs(v); i++ {
			member, _ := m.Bits(m.Arg(v, i))
			t.guardIndex(v, i, typ)
			typ = m.Part(typ, uint32(member))
		}
	case spirv.OpVectorExtractDynamic:
		t.guardIndex(v, 1, m.Type(m.Arg(v, 0)))
	case opBinary:
		switch token := syntax.TokenKind(m.Lit(v, 0)); {
		case token >= syntax.ShiftLeft:
			t.mend(v, func(count uint64) uint64 { return count % 32 })
			require(1, 0, 32)
		case (token == syntax.Slash || token == syntax.Percent) && isInteger(m, m.Type(v)):
			t.mend(v, func(divisor uint64) uint64 { return max(divisor, 1) })
			require(1, 1, 1<<32)
		}
	case opBuiltin:
		switch builtin, last := check.BuiltinID(m.Lit(v, 0)), m.NumArgs(v)-1; builtin {
		case check.ExtractBits, check.InsertBits:
			if offset, ok := m.Bits(m.Arg(v, last-1)); t.isEarly(m.Arg(v, last-1)) {
				if !ok {
					offset = 33
				}
				require(last, 0, 33-min(offset, 33))
			}
		case check.Ldexp:
			require(1, 0, 17)
		case check.SubgroupShuffle, check.SubgroupShuffleUp, check.SubgroupShuffleDown, check.SubgroupShuffleXor:
			require(1, 0, 128)
		case check.Clamp:
			t.guardBounds(v, 1, syntax.LessEqual)
		case check.Smoothstep:
			t.guardBounds(v, 0, syntax.Less)
		}
	}
}

// mend replaces a constant right operand by the one that WGSL would use at run time.
func (t *translator) mend(v ir.ID, used func(uint64) uint64) {
	m, operand := t.m, t.m.Arg(v, 1)
	var lanes [4]ir.ID
	typ := m.Type(operand)
	for i := range m.Lanes(typ) {
		bits, ok := laneOf(m, operand, i)
		if !ok {
			return
		}
		lanes[i] = m.Const(m.Scalar(typ), used(bits))
	}
	if operand = lanes[0]; m.IsVector(typ) {
		operand = m.Composite(typ, lanes[:m.Lanes(typ)])
	}
	m.Args(v)[1] = operand
}

func (t *translator) guardIndex(v ir.ID, operand int, composite ir.ID) {
	count := uint64(t.m.Count(composite))
	if t.m.Op(composite) == spirv.OpTypeRuntimeArray {
		count = 1 << 31
	}
	if index := t.m.Arg(v, operand); t.isEarly(index) && !t.within(index, 0, max(count, 1)) {
		t.hide(v, operand)
	}
}

// guardBounds hides the first of two neighbouring operands, unless they are known to be in order.
func (t *translator) guardBounds(v ir.ID, operand int, order syntax.TokenKind) {
	m := t.m
	low, high := m.Arg(v, operand), m.Arg(v, operand+1)
	if !t.isEarly(low) || !t.isEarly(high) {
		return
	}
	typ, scalar := m.Type(low), check.F32
	if isSigned(m, typ) {
		scalar = check.I32
	} else if isInteger(m, typ) {
		scalar = check.U32
	}
	for i := range m.Lanes(typ) {
		x, knownLow := laneOf(m, low, i)
		y, knownHigh := laneOf(m, high, i)
		if holds, _ := sem.Lane(check.BinaryOp(order, scalar, scalar), 1, m.Width(typ), x, y, 0); !knownLow || !knownHigh || holds == 0 {
			t.hide(v, operand)
			return
		}
	}
}

// within reports whether v is a constant whose lanes, taken as unsigned, are at least low and less than end.
func (t *translator) within(v ir.ID, low, end uint64) bool {
	for i := range t.m.Lanes(t.m.Type(v)) {
		if bits, ok := laneOf(t.m, v, i); !ok || bits < low || bits >= end {
			return false
		}
	}
	return true
}

// finite computes at run time a constant that holds an infinity or a NaN, for which WGSL has no literal.
func (t *translator) finite(v ir.ID) ir.ID {
	m, typ := t.m, t.m.Type(v)
	if m.Op(v) == spirv.OpConstantComposite {
		if t.natures.Get(v) == early|split { // it has been searched, which matters where parts are shared
			return v
		}
		var parts []ir.ID
		for i := range m.NumArgs(v) {
			if part := t.finite(m.Arg(v, i)); part != m.Arg(v, i) {
				if parts == nil {
					parts = slices.Clone(m.Args(v))
				}
				parts[i] = part
			}
		}
		if parts == nil {
			t.natures.Set(v, early|split)
			return v
		}
		return t.emit(spirv.OpCompositeConstruct, typ, parts)
	}
	bits, _ := m.Bits(v)
	switch {
	case m.Op(typ) != spirv.OpTypeFloat || sem.IsFinite(bits, m.Width(typ)):
		return v
	case m.Width(typ) == 16:
		return t.extract(t.emit(spirv.OpBitcast, m.Vector(typ, 2), []ir.ID{m.Uint(uint32(bits))}), 0)
	}
	return t.emit(spirv.OpBitcast, typ, []ir.ID{m.Uint(uint32(bits))})
}
