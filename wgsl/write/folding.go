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

// A browser folds expressions of constants and overrides before the shader runs, and refuses the shader or the
// pipeline if one overflows, divides by zero or leaves an array, even in code that is never reached. At run time
// the same values are allowed. Passes make such expressions out of valid code, so this file hides an operand in
// a variable. A let would do for Chromium, but naga looks through it.

func (t *translator) isFoldable(v ir.ID) bool {
	m := t.m
	if m.Op(v) == spirv.OpVariable {
		return isTable(m, v)
	}
	return m.Parent(v) == ir.None || t.traits.Get(v)&foldable != 0
}

// preventErrors notes that a translated instruction is foldable, or keeps it from being so if that could be an error.
func (t *translator) preventErrors(v ir.ID) {
	m := t.m
	own := t.traits.Get(v) & assembled
	switch m.Op(v) {
	case opUnary, opBinary, opBuiltin, opConvert, spirv.OpCompositeConstruct, spirv.OpCompositeExtract, spirv.OpVectorShuffle,
		spirv.OpVectorExtractDynamic, spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpLoad:
		t.guardOperands(v)
		if m.NumArgs(v) == 0 || slices.ContainsFunc(m.Args(v), func(arg ir.ID) bool { return !t.isFoldable(arg) }) {
			break
		}
		if t.foldsSafely(v) {
			own |= foldable
		} else {
			// One variable for an override may serve many instructions.
			t.hide(v, max(0, slices.IndexFunc(m.Args(v), func(arg ir.ID) bool { return !m.IsConstant(arg) })))
		}
	case spirv.OpVectorInsertDynamic:
		t.guardIndex(v, 2, m.Type(v))
	case wgsl.OpCounter:
		own = immutable
	}
	t.traits.Set(v, own)
}

// hide makes an operand a run-time value.
func (t *translator) hide(v ir.ID, operand int) {
	m, arg := t.m, t.m.Arg(v, operand)
	variable := t.hidden.Get(arg)
	if !t.isVisible(variable) {
		variable = t.emit(opVar, m.Type(arg), []ir.ID{arg}, 0, 0)
		t.hidden.Set(arg, variable)
	}
	m.Args(v)[operand] = variable
}

// isVisible reports whether an instruction that was translated earlier is still in scope.
func (t *translator) isVisible(v ir.ID) bool {
	return v != ir.None && t.m.Contains(t.m.Parent(v), t.at)
}

// isOverrideExpression reports whether v is a translated computation at module scope.
func isOverrideExpression(m *ir.Module, v ir.ID) bool {
	switch op := m.Op(v); op {
	case spirv.OpCompositeConstruct, spirv.OpCompositeExtract, spirv.OpVectorShuffle, spirv.OpVectorExtractDynamic:
		return m.Parent(v) == ir.None
	default:
		return op >= opUnary && m.Parent(v) == ir.None
	}
}

// evaluateHere copies an expression of overrides into the function, where it is made safe like any other.
// Vulkan lets a specialization constant divide by zero if a branch keeps the result from being used.
func (t *translator) evaluateHere(v ir.ID) ir.ID {
	if earlier := t.evaluated.Get(v); t.isVisible(earlier) {
		return earlier
	}
	outer, local := t.at, t.m.Copy(v)
	t.m.InsertBefore(outer, local)
	t.at = local
	t.resolveOperands(local)
	t.preventErrors(local)
	t.at = outer
	t.evaluated.Set(v, local)
	return local
}

// foldsSafely reports whether every browser can fold an instruction, whatever values the overrides have.
func (t *translator) foldsSafely(v ir.ID) bool {
	m, op := t.m, t.m.Op(v)
	onlyConstants := !slices.ContainsFunc(m.Args(v), func(arg ir.ID) bool { return !m.IsConstant(arg) })
	switch {
	case op == spirv.OpCompositeConstruct || op == spirv.OpLoad || ir.IsAccessChain(op):
		return true
	case op < opUnary:
		return onlyConstants // naga fails to take apart some composites of overrides
	case op == opBuiltin && (check.BuiltinID(m.Lit(v, 0)).IsSubgroup() || effectsOf(m, v)&ir.Derivative != 0):
		return true // these are never folded
	case onlyConstants:
		return false // literals alone would be computed as abstract numbers
	case slices.ContainsFunc(m.Args(v), func(arg ir.ID) bool { return !m.IsScalar(m.Type(arg)) }):
		return false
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
	switch check.BuiltinID(m.Lit(v, 0)) {
	case check.Select, check.Min, check.Max, check.Floor, check.Ceil, check.Saturate:
		return true
	}
	return false
}

// guardOperands hides the operands that are checked even if the others are not known.
func (t *translator) guardOperands(v ir.ID) {
	m := t.m
	require := func(operand int, low, end uint64) {
		if t.mayFoldOutside(m.Arg(v, operand), low, end) {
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
			// The offset and the count together may not pass 32.
			if offset, isKnown := m.Bits(m.Arg(v, last-1)); isKnown {
				require(last, 0, 33-min(offset, 33))
			} else if t.isFoldable(m.Arg(v, last-1)) {
				require(last, 0, 0)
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

// mayFoldOutside reports whether a browser may find a lane of v outside a range. naga also looks at the foldable
// parts of a vector that is not foldable as a whole.
func (t *translator) mayFoldOutside(v ir.ID, low, end uint64) bool {
	if t.isFoldable(v) {
		return !t.within(v, low, end)
	}
	return t.m.Op(v) == spirv.OpCompositeConstruct &&
		slices.ContainsFunc(t.m.Args(v), func(part ir.ID) bool { return t.mayFoldOutside(part, low, end) })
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
	operand = lanes[0]
	if m.IsVector(typ) {
		operand = m.Composite(typ, lanes[:m.Lanes(typ)])
	}
	m.Args(v)[1] = operand
}

func (t *translator) guardIndex(v ir.ID, operand int, composite ir.ID) {
	count := uint64(t.m.Count(composite))
	if t.m.Op(composite) == spirv.OpTypeRuntimeArray {
		count = 1 << 31
	}
	if t.mayFoldOutside(t.m.Arg(v, operand), 0, max(count, 1)) {
		t.hide(v, operand)
	}
}

// guardBounds hides the first of two neighbouring operands, unless they are known to be in order.
func (t *translator) guardBounds(v ir.ID, operand int, order syntax.TokenKind) {
	m := t.m
	low, high := m.Arg(v, operand), m.Arg(v, operand+1)
	if !t.isFoldable(low) || !t.isFoldable(high) {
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
		holds, _ := sem.Lane(check.BinaryOp(order, scalar, scalar), 1, m.Width(typ), x, y, 0)
		if !knownLow || !knownHigh || holds == 0 {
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
		if t.traits.Get(v)&allFinite != 0 { // parts may be shared, and are searched only once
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
			t.traits.Set(v, allFinite)
			return v
		}
		return t.emit(spirv.OpCompositeConstruct, typ, parts)
	}
	bits, _ := m.Bits(v)
	switch {
	case m.Op(typ) != spirv.OpTypeFloat || sem.IsFinite(bits, m.Width(typ)):
		return v
	case m.Width(typ) == 16: // naga has no bitcast that changes the width of components
		wide := m.Const(m.FloatType(32), sem.FloatBits(sem.Float(bits, 16), 32))
		return t.emit(spirv.OpFConvert, typ, []ir.ID{t.finite(wide)})
	}
	return t.emit(spirv.OpBitcast, typ, []ir.ID{m.Uint(uint32(bits))})
}
