package fold

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// As is x with type t, which may differ from its own in signedness.
func (f *Folder) As(t, x ir.ID) ir.ID {
	if f.M.Type(x) == t {
		return x
	}
	return f.Op(spirv.OpBitcast, t, x)
}

func (f *Folder) integer(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	switch op := m.Op(v); op {
	case spirv.OpBitcast:
		return f.bitcast(v)
	case spirv.OpSNegate, spirv.OpNot:
		if x := m.Arg(v, 0); f.is(x, op) {
			return f.As(t, m.Arg(x, 0))
		}
	case spirv.OpIAdd, spirv.OpISub, spirv.OpIMul, spirv.OpUDiv, spirv.OpSDiv, spirv.OpUMod, spirv.OpSMod, spirv.OpSRem,
		spirv.OpBitwiseAnd, spirv.OpBitwiseOr, spirv.OpBitwiseXor, spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical,
		spirv.OpShiftRightArithmetic, spirv.GLSLUMin, spirv.GLSLUMax, spirv.GLSLSMin, spirv.GLSLSMax:
		f.dropSignCasts(v)
		x, y := f.args2(v)
		if c, ok := m.SplatBits(y); ok {
			if c == 0 && op >= spirv.OpUDiv && op <= spirv.OpSMod && m.Has(v, ir.Total) {
				c = 1 // WGSL divides by one in place of zero
			}
			return f.withConstant(op, t, x, c)
		}
		return f.withVariables(op, t, x, y)
	}
	return ir.None
}

// dropSignCasts uses that these operations take operands of either signedness.
func (f *Folder) dropSignCasts(v ir.ID) {
	m := f.M
	if op := m.Op(v); op == spirv.OpUDiv || op == spirv.OpUMod || op.IsGLSL() || !f.target.MixesSignedness() {
		return
	}
	for i, arg := range m.Args(v) {
		if f.isSignCast(arg) {
			m.Args(v)[i] = m.Arg(arg, 0)
		}
	}
}

func (f *Folder) isSignCast(v ir.ID) bool {
	m := f.M
	if !f.is(v, spirv.OpBitcast) {
		return false
	}
	from := m.Type(m.Arg(v, 0))
	return m.Op(m.Scalar(from)) == spirv.OpTypeInt && m.Width(from) == m.Width(m.Type(v)) && !m.Has(m.Arg(v, 0), ir.Relaxed)
}

func (f *Folder) bitcast(v ir.ID) ir.ID {
	m := f.M
	switch x := m.Arg(v, 0); {
	case m.Type(x) == m.Type(v):
		return x
	case f.is(x, spirv.OpBitcast) && !m.Has(m.Type(m.Arg(x, 0)), ir.Opaque):
		return f.As(m.Type(v), m.Arg(x, 0))
	}
	return ir.None
}

func (f *Folder) withConstant(op spirv.Op, t, x ir.ID, c uint64) ir.ID {
	m, width := f.M, f.M.Width(t)
	ones := sem.Mask(width)
	switch op {
	case spirv.OpIMul, spirv.OpUDiv, spirv.OpSDiv:
		switch {
		case c == 1:
			return f.As(t, x)
		case c == 0 && op == spirv.OpIMul:
			return m.Null(t)
		case c == ones && op == spirv.OpIMul:
			return f.Op(spirv.OpSNegate, t, x)
		}
	case spirv.OpUMod, spirv.OpSMod, spirv.OpSRem:
		if c == 1 {
			return m.Null(t)
		}
	case spirv.OpBitwiseAnd:
		if c == 0 {
			return m.Null(t)
		} else if c == ones {
			return f.As(t, x)
		}
	case spirv.OpIAdd, spirv.OpISub, spirv.OpBitwiseOr, spirv.OpBitwiseXor,
		spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic:
		if c == 0 {
			return f.As(t, x)
		} else if c == ones && op == spirv.OpBitwiseOr {
			return m.Const(t, ones)
		}
	}
	if f.alreadyWithin(op, x, c) {
		return f.As(t, x)
	}
	return f.combineConstants(op, t, x, c)
}

// alreadyWithin reports whether an operation only confines x to a range that it is known to be in.
//
//	min(i & 63, 255)  =>  i & 63
func (f *Folder) alreadyWithin(op spirv.Op, x ir.ID, c uint64) bool {
	m, width, signed := f.M, f.M.Width(f.M.Type(x)), op == spirv.GLSLSMin || op == spirv.GLSLSMax
	if width > 32 || !analysis.IsInt(m, x) {
		return false
	}
	unchanged := analysis.Domain(width, signed)
	switch {
	case op == spirv.GLSLUMin, op == spirv.OpBitwiseAnd && c&(c+1) == 0:
		unchanged.Hi = int64(c)
	case op == spirv.OpUMod:
		unchanged.Hi = int64(c) - 1
	case op == spirv.GLSLSMin:
		unchanged.Hi = sem.Signed(c, width)
	case op == spirv.GLSLUMax:
		unchanged.Lo = int64(c)
	case op == spirv.GLSLSMax:
		unchanged.Lo = sem.Signed(c, width)
	default:
		return false
	}
	values := analysis.Values{M: m}
	return values.Range(x, signed).Within(unchanged)
}

// combineConstants merges the constants of two operations in a row.
//
//	(x + 1) + 2  =>  x + 3
func (f *Folder) combineConstants(op spirv.Op, t, x ir.ID, c uint64) ir.ID {
	m, width := f.M, f.M.Width(t)
	if m.NumArgs(x) != 2 || !f.is(x, m.Op(x)) || m.Op(x) == spirv.OpConstantComposite {
		return ir.None
	}
	inner, base := m.Op(x), m.Arg(x, 0)
	d, ok := m.SplatBits(m.Arg(x, 1))
	if !ok {
		return ir.None
	}
	if op == spirv.OpISub {
		op, c = spirv.OpIAdd, -c
	}
	if inner == spirv.OpISub {
		inner, d = spirv.OpIAdd, -d
	}
	switch {
	case op != inner:
	case commutes(op):
		both, _ := sem.Lane(op, width, width, c&sem.Mask(width), d&sem.Mask(width), 0)
		if op == spirv.OpIAdd && sem.Signed(both, width) < 0 {
			op, both = spirv.OpISub, -both
		}
		return f.Op(op, t, base, m.Const(t, both))
	case op >= spirv.OpShiftRightLogical && op <= spirv.OpShiftLeftLogical && max(c, d, c+d) < uint64(width):
		return f.Op(op, t, base, m.Const(m.Type(m.Arg(x, 1)), c+d))
	}
	return ir.None
}

func (f *Folder) withVariables(op spirv.Op, t, x, y ir.ID) ir.ID {
	m := f.M
	switch op {
	case spirv.OpIAdd:
		for range 2 {
			if f.is(x, spirv.OpISub) && m.Arg(x, 1) == y {
				return f.As(t, m.Arg(x, 0)) // (a - y) + y
			}
			if f.is(y, spirv.OpSNegate) {
				return f.Op(spirv.OpISub, t, x, m.Arg(y, 0))
			}
			x, y = y, x
		}
	case spirv.OpISub:
		switch {
		case x == y:
			return m.Null(t)
		case m.IsNull(x):
			return f.Op(spirv.OpSNegate, t, y)
		case f.is(y, spirv.OpSNegate):
			return f.Op(spirv.OpIAdd, t, x, m.Arg(y, 0))
		case f.is(x, spirv.OpIAdd) && m.Arg(x, 0) == y:
			return f.As(t, m.Arg(x, 1))
		case f.is(x, spirv.OpIAdd) && m.Arg(x, 1) == y:
			return f.As(t, m.Arg(x, 0))
		}
	case spirv.OpBitwiseXor:
		if x == y {
			return m.Null(t)
		}
	case spirv.OpBitwiseAnd, spirv.OpBitwiseOr, spirv.GLSLUMin, spirv.GLSLUMax, spirv.GLSLSMin, spirv.GLSLSMax:
		if x == y {
			return f.As(t, x)
		}
	case spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic:
		if m.IsNull(x) {
			return m.Null(t)
		}
	}
	return ir.None
}
