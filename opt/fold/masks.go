package fold

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Shaders often spell a condition as a float that is zero or one, and then multiply or mix by it. We call that a mask.
// Under --fast-math, which ignores that zero times infinity is not zero, masks become conditions again.

// step spells a step as a mask.
//
//	step(edge, x)  =>  x >= edge ? 1 : 0
func (f *Folder) step(v ir.ID) ir.ID {
	edge, x := f.args2(v)
	return f.mask(f.M.Type(v), f.Compare(spirv.OpFOrdGreaterThanEqual, x, edge), true)
}

// Compare compares two scalars, or two vectors lane by lane.
func (f *Folder) Compare(op spirv.Op, x, y ir.ID) ir.ID {
	m, t := f.M, f.M.BoolType()
	if m.IsVector(m.Type(x)) {
		t = m.Vector(t, m.Lanes(m.Type(x)))
	}
	return f.Op(op, t, x, y)
}

// mask is one where a condition has the given value, and zero elsewhere.
func (f *Folder) mask(t, condition ir.ID, when bool) ir.ID {
	return f.selectWhen(condition, when, f.FloatConst(t, 1), f.FloatConst(t, 0))
}

func (f *Folder) selectWhen(condition ir.ID, when bool, x, y ir.ID) ir.ID {
	if when {
		return f.Select(condition, x, y)
	}
	return f.Select(condition, y, x)
}

// conditionOf matches a mask, or a vector that repeats one. The mask is one where the condition equals when.
func (f *Folder) conditionOf(mask ir.ID) (condition ir.ID, when bool) {
	m := f.M
	if m.Op(mask) == spirv.OpCompositeConstruct && m.IsVector(m.Type(mask)) && m.Arg(mask, 0) == m.Arg(mask, m.NumArgs(mask)-1) {
		mask = f.SplatOf(mask)
	}
	if !f.is(mask, spirv.OpSelect) {
		return ir.None, false
	}
	when = f.isFloat(m.Arg(mask, 1), 1) && f.isFloat(m.Arg(mask, 2), 0)
	if when || f.isFloat(m.Arg(mask, 1), 0) && f.isFloat(m.Arg(mask, 2), 1) {
		return m.Arg(mask, 0), when
	}
	return ir.None, false
}

// masked simplifies an operation on masks.
//
//	mix(a, b, c ? 1 : 0)       =>  c ? b : a
//	1 - (c ? 1 : 0)            =>  c ? 0 : 1
//	(c ? 1 : 0) * (d ? 1 : 0)  =>  c && d ? 1 : 0
func (f *Folder) masked(v ir.ID) ir.ID {
	m, t, op := f.M, f.M.Type(v), f.M.Op(v)
	condition, when := f.conditionOf(m.Arg(v, m.NumArgs(v)-1))
	if condition == ir.None {
		return ir.None
	}
	x, y := f.args2(v)
	switch op {
	case spirv.GLSLFMix:
		return f.selectWhen(condition, when, y, x)
	case spirv.OpFSub:
		if f.isFloat(x, 1) {
			return f.mask(t, condition, !when)
		}
	case spirv.OpFMul:
		other, otherWhen := f.conditionOf(x)
		if other == ir.None || m.Type(other) != m.Type(condition) {
			return ir.None
		}
		if !when {
			condition = f.Not(condition)
		}
		if !otherWhen {
			other = f.Not(other)
		}
		return f.mask(t, f.Op(spirv.OpLogicalAnd, m.Type(condition), other, condition), true)
	}
	return ir.None
}
