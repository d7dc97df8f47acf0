package fold

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Not is the negation of a condition.
func (f *Folder) Not(x ir.ID) ir.ID { return f.Op(spirv.OpLogicalNot, f.M.Type(x), x) }

// logic simplifies an operation that gives Booleans.
func (f *Folder) logic(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	switch op := m.Op(v); op {
	case spirv.OpLogicalNot:
		return f.negation(m.Arg(v, 0))
	case spirv.OpLogicalAnd, spirv.OpLogicalOr:
		x, y := f.args2(v)
		return f.junction(op, x, y)
	case spirv.OpLogicalEqual, spirv.OpLogicalNotEqual:
		x, y := f.args2(v)
		if c, ok := m.SplatBits(y); ok && (c != 0) == (op == spirv.OpLogicalEqual) {
			return x
		} else if ok {
			return f.Not(x)
		}
	case spirv.OpAny, spirv.OpAll:
		return f.SplatOf(m.Arg(v, 0))
	default:
		if op >= spirv.OpIEqual && op <= spirv.OpFUnordGreaterThanEqual {
			return f.comparison(v, t)
		}
	}
	return ir.None
}

func (f *Folder) negation(x ir.ID) ir.ID {
	m := f.M
	if !f.is(x, m.Op(x)) {
		return ir.None
	}
	if c, ok := analysis.ComparisonOf(m.Op(x)); ok {
		return f.Op(c.Not().Op(), m.Type(x), m.Args(x)...)
	}
	switch m.Op(x) {
	case spirv.OpLogicalNot:
		return m.Arg(x, 0)
	case spirv.OpFOrdEqual:
		return f.Op(spirv.OpFUnordNotEqual, m.Type(x), m.Args(x)...)
	case spirv.OpFUnordNotEqual:
		return f.Op(spirv.OpFOrdEqual, m.Type(x), m.Args(x)...)
	}
	return ir.None
}

// junction simplifies x && y, or x || y.
func (f *Folder) junction(op spirv.Op, x, y ir.ID) ir.ID {
	m := f.M
	if c, ok := m.SplatBits(y); ok && (c != 0) == (op == spirv.OpLogicalOr) {
		return y
	} else if ok || x == y {
		return x
	}
	other := spirv.OpLogicalAnd + spirv.OpLogicalOr - op
	for range 2 {
		if f.is(y, op) && (m.Arg(y, 0) == x || m.Arg(y, 1) == x) {
			return y // x && (x && b)
		}
		if f.is(y, other) && (m.Arg(y, 0) == x || m.Arg(y, 1) == x) {
			return x // x && (x || b)
		}
		x, y = y, x
	}
	return ir.None
}

func (f *Folder) comparison(v, t ir.ID) ir.ID {
	m, op := f.M, f.M.Op(v)
	c, ofIntegers := analysis.ComparisonOf(op)
	if ofIntegers {
		f.dropSignCasts(v)
	} else if f.exactFloats {
		f.dropAddedZeros(v)
	}
	x, y := f.args2(v)
	if f.is(x, spirv.OpSelect) && m.IsConstant(y) && m.IsConstant(m.Arg(x, 1)) && m.IsConstant(m.Arg(x, 2)) && m.Type(m.Arg(x, 0)) == t {
		// A Boolean that went through a number: (c ? 1 : 0) != 0.
		onTrue, onFalse := f.Op(op, t, m.Arg(x, 1), y), f.Op(op, t, m.Arg(x, 2), y)
		if m.IsConstant(onTrue) && m.IsConstant(onFalse) {
			return f.Select(m.Arg(x, 0), onTrue, onFalse)
		}
	}
	if !ofIntegers {
		return ir.None
	}
	if x == y {
		return m.Const(t, uint64(c.Inclusive()))
	}
	if m.IsConstant(x) || m.IsConstant(y) {
		values := analysis.Values{M: m}
		if answer, known := values.Decide(v); known {
			return m.Bool(answer)
		}
	}
	return ir.None
}

// CanSelect reports whether Select takes values of a type under a scalar condition.
func (f *Folder) CanSelect(t ir.ID) bool {
	m := f.M
	return !m.Has(t, ir.Opaque) && (m.IsScalar(t) || m.IsVector(t) && m.Count(t) <= maxLanes)
}

// Select is x if the condition holds, and otherwise y.
func (f *Folder) Select(condition, x, y ir.ID) ir.ID {
	m, t := f.M, f.M.Type(x)
	if m.Version < spirv.Version(4) && m.Lanes(m.Type(condition)) != m.Lanes(t) {
		condition = f.Splat(m.Vector(m.BoolType(), m.Lanes(t)), condition)
	}
	return f.Op(spirv.OpSelect, t, condition, x, y)
}

func (f *Folder) selection(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	args := m.Args(v)
	if f.is(args[0], spirv.OpLogicalNot) {
		args[0], args[1], args[2] = m.Arg(args[0], 0), args[2], args[1]
	}
	for i := 1; i <= 2; i++ {
		if f.is(args[i], spirv.OpSelect) && m.Arg(args[i], 0) == args[0] {
			args[i] = m.Arg(args[i], i)
		}
	}
	condition, x, y := args[0], args[1], args[2]
	c, known := m.SplatBits(condition)
	switch {
	case known && c != 0, x == y:
		return x
	case known:
		return y
	case f.isNonZeroTest(condition, x) && y == m.Const(t, 0):
		return x
	case m.Type(condition) == t:
		return f.selectBooleans(condition, x, y)
	case m.Version >= spirv.Version(4) && m.IsVector(m.Type(condition)):
		if scalar := f.SplatOf(condition); scalar != ir.None {
			return f.Op(spirv.OpSelect, t, scalar, x, y)
		}
	}
	return ir.None
}

// isNonZeroTest matches a comparison that holds exactly if the integer x is not zero.
func (f *Folder) isNonZeroTest(condition, x ir.ID) bool {
	m := f.M
	switch m.Op(condition) {
	case spirv.OpINotEqual, spirv.OpUGreaterThan:
		return m.Arg(condition, 0) == x && m.Arg(condition, 1) == m.Const(m.Type(x), 0)
	case spirv.OpULessThan:
		return m.Arg(condition, 1) == x && m.Arg(condition, 0) == m.Const(m.Type(x), 0)
	}
	return false
}

func (f *Folder) selectBooleans(condition, x, y ir.ID) ir.ID {
	m, t := f.M, f.M.Type(x)
	onTrue, xKnown := m.SplatBits(x)
	onFalse, yKnown := m.SplatBits(y)
	switch {
	case xKnown && onTrue != 0, x == condition:
		return f.Op(spirv.OpLogicalOr, t, condition, y)
	case yKnown && onFalse == 0, y == condition:
		return f.Op(spirv.OpLogicalAnd, t, condition, x)
	case xKnown && yKnown:
		return f.Not(condition)
	case f.opposite(condition, y):
		return f.Op(spirv.OpLogicalOr, t, y, x)
	case f.opposite(condition, x):
		return f.Op(spirv.OpLogicalAnd, t, x, y)
	}
	return ir.None
}

// opposite reports whether y is the negation of x.
func (f *Folder) opposite(x, y ir.ID) bool {
	m := f.M
	if c, ok := analysis.ComparisonOf(m.Op(x)); ok && m.Op(y) == c.Not().Op() {
		return slices.Equal(m.Args(x), m.Args(y))
	}
	return m.Op(y) == spirv.OpLogicalNot && m.Arg(y, 0) == x
}
