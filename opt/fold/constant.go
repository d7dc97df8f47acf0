package fold

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// evaluate computes an operation whose operands are all constants.
func (f *Folder) evaluate(v ir.ID) ir.ID {
	m := f.M
	for _, arg := range m.Args(v) {
		if !m.IsConstant(arg) {
			return ir.None
		}
	}
	return f.evaluateConstants(v)
}

func (f *Folder) evaluateConstants(v ir.ID) ir.ID {
	const mostOperands = 4
	m, op, t := f.M, f.M.Op(v), f.M.Type(v)
	if n := m.NumArgs(v); n == 0 || n != sem.Arity(op) || m.Width(t) == 0 {
		return ir.None
	}
	var storage [mostOperands + 1][sem.MaxLanes]uint64
	var values [mostOperands]sem.Value
	for i, arg := range m.Args(v) {
		lanes, ok := f.appendLanes(storage[i][:0], arg)
		values[i] = f.shape(m.Type(arg), lanes)
		if !ok || !f.foldable(m.Type(arg), lanes) {
			return ir.None
		}
	}
	count := m.Lanes(t)
	if m.Op(t) == spirv.OpTypeMatrix {
		count = m.Count(t) * m.Lanes(m.Arg(t, 0))
	}
	if count > sem.MaxLanes {
		return ir.None
	}
	result := f.shape(t, storage[mostOperands][:count])
	var status sem.Status
	if m.Has(v, ir.Total) {
		status = sem.EvalWGSL(op, result, values[:m.NumArgs(v)]...)
	} else {
		status = sem.Eval(op, result, values[:m.NumArgs(v)]...)
	}
	if status > sem.Approximate || !f.foldable(t, result.Lanes) {
		return ir.None
	}
	return f.constant(t, result.Lanes)
}

func (f *Folder) shape(t ir.ID, lanes []uint64) sem.Value {
	value := sem.Value{Width: f.M.Width(t), Lanes: lanes}
	if f.M.Op(t) == spirv.OpTypeMatrix {
		value.Rows = f.M.Lanes(f.M.Arg(t, 0))
	}
	return value
}

// foldable leaves infinities, NaNs and subnormals to the driver, which has its own view of them.
func (f *Folder) foldable(t ir.ID, lanes []uint64) bool {
	m := f.M
	if m.Has(t, ir.Opaque) {
		return false
	}
	if m.Op(m.Scalar(t)) != spirv.OpTypeFloat {
		return true
	}
	width := m.Width(t)
	for _, lane := range lanes {
		if !sem.IsFinite(lane, width) || sem.IsSubnormal(lane, width) {
			return false
		}
	}
	return f.exactFloats
}

func (f *Folder) appendLanes(lanes []uint64, constant ir.ID) (_ []uint64, ok bool) {
	if f.M.Op(constant) != spirv.OpConstantComposite {
		bits, ok := f.M.Bits(constant)
		if !ok || len(lanes) == cap(lanes) {
			return lanes, false
		}
		return append(lanes, bits), true
	}
	for _, part := range f.M.Args(constant) {
		lanes, ok = f.appendLanes(lanes, part)
		if !ok {
			break
		}
	}
	return lanes, ok && f.M.Width(f.M.Type(constant)) != 0
}

func (f *Folder) constant(t ir.ID, lanes []uint64) ir.ID {
	m := f.M
	if m.IsScalar(t) {
		return m.Const(t, lanes[0])
	}
	var parts [sem.MaxLanes]ir.ID
	count := m.Count(t)
	each := len(lanes) / count
	for i := range count {
		parts[i] = f.constant(m.Arg(t, 0), lanes[i*each:][:each])
	}
	return m.Composite(t, parts[:count])
}

// FloatConst is the constant of a float type whose lanes all have one value.
func (f *Folder) FloatConst(t ir.ID, value float64) ir.ID {
	return f.M.Const(t, sem.FloatBits(value, f.M.Width(t)))
}
