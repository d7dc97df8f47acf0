package analysis

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A Range says that an integer's bits are those of some number from Lo to Hi. Ranges are kept for
// integers of up to 32 bits, so that sums and products of their ends cannot overflow unseen.
type Range struct{ Lo, Hi int64 }

const rangeLimit = 1 << 40

var anything = Range{-rangeLimit, rangeLimit}

type assumption struct {
	value ir.ID
	is    Range
}

// Assume gives a value a range, until Forget.
func (a *Values) Assume(v ir.ID, r Range) { a.assumed = append(a.assumed, assumption{v, r}) }

// Forget drops all assumptions.
func (a *Values) Forget() { a.assumed = a.assumed[:0] }

// Domain is the range of all signed or all unsigned integers of a width.
func Domain(width int, signed bool) Range {
	if signed {
		return Range{-1 << (width - 1), 1<<(width-1) - 1}
	}
	return Range{0, 1<<width - 1}
}

// Within reports whether r lies inside another range.
func (r Range) Within(outer Range) bool { return r.Lo >= outer.Lo && r.Hi <= outer.Hi }

// As is the range of the bits read as a signed or an unsigned number.
func (r Range) As(width int, signed bool) Range {
	domain := Domain(width, signed)
	shift := (r.Lo - domain.Lo) >> width << width
	if moved := (Range{r.Lo - shift, r.Hi - shift}); moved.Within(domain) {
		return moved
	}
	return domain
}

func (r Range) plus(s Range) Range { return Range{r.Lo + s.Lo, r.Hi + s.Hi}.limited() }

func (r Range) times(s Range) Range {
	if float64(max(-r.Lo, r.Hi))*float64(max(-s.Lo, s.Hi)) > rangeLimit {
		return anything
	}
	a, b, c, d := r.Lo*s.Lo, r.Lo*s.Hi, r.Hi*s.Lo, r.Hi*s.Hi
	return Range{min(a, b, c, d), max(a, b, c, d)}
}

func (r Range) limited() Range {
	if r.Within(anything) {
		return r
	}
	return anything
}

func exactly(n int64) Range { return Range{n, n} }

// Range bounds a scalar integer of up to 32 bits, read as signed or unsigned.
func (a *Values) Range(v ir.ID, signed bool) Range {
	return a.rangeOf(v, target.DeepestRange).As(a.M.Width(a.M.Type(v)), signed)
}

// RangeOfLinear bounds a Linear, read as signed or unsigned.
func (a *Values) RangeOfLinear(l *Linear, signed bool) Range {
	sum := exactly(l.Const)
	for _, t := range l.Terms() {
		sum = sum.plus(a.rangeOf(t.Value, target.DeepestTermRange).times(exactly(t.Factor)))
	}
	return sum.As(l.Width, signed)
}

func (a *Values) rangeOf(v ir.ID, depth int) Range {
	m := a.M
	v = a.Origin(v)
	width := m.Width(m.Type(v))
	if width > 32 || !IsInt(m, v) {
		return anything
	}
	if bits, ok := m.Bits(v); ok {
		return exactly(sem.Signed(bits, width))
	}
	for i := len(a.assumed) - 1; i >= 0; i-- {
		if a.assumed[i].value == v {
			return a.assumed[i].is
		}
	}
	if depth == 0 {
		return anything
	}
	r := a.rangeOfOperation(v, width, depth-1)
	if m.Has(v, ir.Relaxed) && !r.Within(Domain(16, m.Lit(m.Type(v), 1) != 0)) {
		return anything // a driver may keep 16 bits, and extend them
	}
	return r
}

func (a *Values) rangeOfOperation(v ir.ID, width, depth int) Range {
	op, args := a.M.Op(v), a.M.Args(v)
	arg := func(i int) Range { return a.rangeOf(args[i], depth) }
	switch op {
	case spirv.OpIAdd:
		return arg(0).plus(arg(1))
	case spirv.OpISub:
		return arg(0).plus(arg(1).times(exactly(-1)))
	case spirv.OpSNegate:
		return arg(0).times(exactly(-1))
	case spirv.OpIMul:
		return arg(0).times(arg(1))
	case spirv.OpLoad:
		return invocationRange(a.M, v, nil)
	case spirv.OpCompositeExtract:
		return invocationRange(a.M, a.Origin(args[0]), a.M.Lits(v))
	case spirv.OpBitcast:
		return arg(0)
	case spirv.OpBitwiseAnd:
		return Range{0, min(arg(0).As(width, false).Hi, arg(1).As(width, false).Hi)}
	case spirv.OpSelect:
		x, y := arg(1), arg(2)
		return Range{min(x.Lo, y.Lo), max(x.Hi, y.Hi)}
	case spirv.OpUMod, spirv.OpUDiv, spirv.OpSMod, spirv.OpSRem, spirv.OpSDiv:
		signed := op != spirv.OpUMod && op != spirv.OpUDiv
		x := arg(0).As(width, signed)
		if x.Lo < 0 && op != spirv.OpSDiv && !a.M.Has(v, ir.Total) {
			break // Vulkan leaves the remainder of a negative number undefined
		}
		return divisionRange(op, x, arg(1).As(width, signed))
	case spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic, spirv.OpShiftLeftLogical:
		x, by := arg(0).As(width, op == spirv.OpShiftRightArithmetic), arg(1)
		if !by.Within(Range{0, int64(width - 1)}) {
			break
		}
		if op == spirv.OpShiftLeftLogical {
			return x.times(Range{1 << by.Lo, 1 << by.Hi})
		}
		return Range{min(x.Lo>>by.Lo, x.Lo>>by.Hi), max(x.Hi>>by.Lo, x.Hi>>by.Hi)}
	case spirv.GLSLUMin, spirv.GLSLSMin:
		return lesser(arg(0).As(width, op == spirv.GLSLSMin), arg(1).As(width, op == spirv.GLSLSMin))
	case spirv.GLSLUMax, spirv.GLSLSMax:
		return greater(arg(0).As(width, op == spirv.GLSLSMax), arg(1).As(width, op == spirv.GLSLSMax))
	case spirv.GLSLUClamp, spirv.GLSLSClamp:
		signed := op == spirv.GLSLSClamp
		low, high := arg(1).As(width, signed), arg(2).As(width, signed)
		if low.Hi <= high.Lo || a.M.Has(v, ir.Total) { // crossed bounds give any value, except in WGSL
			return lesser(greater(arg(0).As(width, signed), low), high)
		}
	}
	return anything
}

func lesser(x, y Range) Range  { return Range{min(x.Lo, y.Lo), min(x.Hi, y.Hi)} }
func greater(x, y Range) Range { return Range{max(x.Lo, y.Lo), max(x.Hi, y.Hi)} }

func divisionRange(op spirv.Op, x, by Range) Range {
	switch {
	case by.Lo < 1:
		return anything
	case op == spirv.OpUDiv || op == spirv.OpSDiv:
		return Range{min(x.Lo/by.Lo, x.Lo/by.Hi), max(x.Hi/by.Lo, x.Hi/by.Hi)}
	case x.Lo < 0:
		return Range{1 - by.Hi, by.Hi - 1}
	}
	return Range{0, min(x.Hi, by.Hi-1)}
}

// Decide gives the answer of a comparison of scalar integers, if ranges settle it.
func (a *Values) Decide(v ir.ID) (answer, known bool) {
	c, ok := ComparisonOf(a.M.Op(v))
	if !ok || !IsInt(a.M, a.M.Arg(v, 0)) || a.M.Width(a.M.Type(a.M.Arg(v, 0))) > 32 {
		return false, false
	}
	x, y := a.Range(a.M.Arg(v, 0), c.Signed), a.Range(a.M.Arg(v, 1), c.Signed)
	var possible Order
	if x.Lo < y.Hi {
		possible |= Less
	}
	if x.Hi > y.Lo {
		possible |= Greater
	}
	if x.Lo <= y.Hi && y.Lo <= x.Hi {
		possible |= Equal
	}
	return possible&^c.Holds == 0, possible&^c.Holds == 0 || possible&c.Holds == 0
}
