package precision

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// ToHalf computes in 16 bits what is marked RelaxedPrecision, and removes all such marks. It leaves
// conversions that nothing uses, for dead code removal.
//
//	c = relaxed a * b  =>  c = float(half(a) * half(b))
func ToHalf(m *ir.Module) {
	h := halver{m: m, halves: map[ir.ID]ir.ID{}}
	for _, f := range m.Functions {
		if m.IsStructured(f) {
			h.function(f)
		}
	}
	for v := range ir.ID(m.Len()) {
		m.At(v).Flags &^= ir.Relaxed
		if m.Op(v) == spirv.OpTypeStruct {
			rewrite.Undecorate(m, v, spirv.DecorationRelaxedPrecision)
		}
	}
}

type halver struct {
	m      *ir.Module
	halves map[ir.ID]ir.ID // for a 32-bit value, the 16-bit one that it was widened from
}

func (h *halver) function(f ir.ID) {
	m, code := h.m, slices.Collect(h.m.Inside(f))
	for _, v := range code {
		if h.narrows(v) {
			h.narrow(v)
		}
	}
	// Now that the joins have their types, so can the values that are passed to them.
	for _, v := range code {
		label := v
		if m.Op(v) == ir.OpExit {
			label = m.Target(v)
		} else if m.Op(v) != ir.OpRegion {
			continue
		}
		if label == f || m.NumArgs(v) == 0 {
			continue
		}
		b := m.Before(m.Owner(v))
		for i, join := range m.Joins(nil, label) {
			if m.Type(join) != m.Type(m.Arg(v, i)) {
				half := h.half(b, m.Arg(v, i))
				m.Args(v)[i] = half
			}
		}
	}
}

// narrows reports whether an instruction is to be done in 16 bits.
func (h *halver) narrows(v ir.ID) bool {
	m, op := h.m, h.m.Op(v)
	holdsNoNumbers := func(arg ir.ID) bool { return m.Width(m.Type(arg)) == 0 }
	switch {
	case m.Has(v, ir.Decorated|ir.Total), slices.ContainsFunc(m.Args(v), holdsNoNumbers):
		return false
	case compares(op):
		return m.Has(v, ir.Relaxed) && isSingle(m, m.Type(m.Arg(v, 0)))
	case !isSingle(m, m.Type(v)):
		return false
	case m.IsJoin(v):
		return m.Has(v, ir.Relaxed) && isPhi(m, v)
	case !moves(op):
		return m.Has(v, ir.Relaxed) && computes(op)
	}
	// Moving is worth doing in 16 bits only for values that have them, and loses nothing if all do.
	narrow, wide := 0, 0
	for _, arg := range m.Args(v) {
		if h.halves[arg] != ir.None {
			narrow++
		} else if isSingle(m, m.Type(arg)) {
			wide++
		}
	}
	return narrow > 0 && (wide == 0 || m.Has(v, ir.Relaxed))
}

// narrow puts a 16-bit twin before v. Then v itself becomes the twin's conversion to 32 bits, so its users need no change.
func (h *halver) narrow(v ir.ID) {
	m := h.m
	m.Require(spirv.CapabilityFloat16)
	half := m.Copy(v)
	for i, arg := range m.Args(v) {
		if isSingle(m, m.Type(arg)) {
			arg = h.half(m.Before(v), arg)
			m.Args(half)[i] = arg
		}
	}
	if compares(m.Op(v)) {
		m.SetArgs(v, m.Args(half)...)
		return
	}
	rewrite.Retype(m, half, h.halfType(m.Type(v)))
	m.InsertBefore(v, half)
	b := rewrite.After(m, v)
	m.Remove(v)
	wide := convert(b, half, m.Type(v))
	m.Become(b.Insert(v), wide)
	h.halves[v] = half
}

func (h *halver) halfType(t ir.ID) ir.ID {
	if h.m.IsScalar(t) {
		return h.m.FloatType(16)
	}
	return h.m.Intern(h.m.Op(t), ir.None, []ir.ID{h.halfType(h.m.Arg(t, 0))}, h.m.Lits(t))
}

// half is a value in 16 bits.
func (h *halver) half(b ir.Builder, v ir.ID) ir.ID {
	m := h.m
	if half, ok := h.halves[v]; ok {
		return half
	}
	t := h.halfType(m.Type(v))
	if bits, ok := m.Bits(v); ok {
		// A number beyond the range of 16 bits usually stands for "very large", and an infinity would breed NaNs.
		const largest = 65504
		x := sem.Float(bits, 32)
		if sem.IsFinite(bits, 32) {
			x = max(-largest, min(x, largest))
		}
		return m.Const(t, sem.FloatBits(x, 16))
	}
	switch m.Op(v) {
	case spirv.OpUndef:
		return m.Undef(t)
	case spirv.OpConstantComposite:
		var parts []ir.ID
		for _, part := range m.Args(v) {
			parts = append(parts, h.half(b, part))
		}
		return m.Composite(t, parts)
	}
	return convert(b, v, t)
}

// convert is OpFConvert, also for matrices.
func convert(b ir.Builder, v, to ir.ID) ir.ID {
	m := b.M
	if m.Op(to) != spirv.OpTypeMatrix {
		return b.Emit(spirv.OpFConvert, to, v)
	}
	var columns []ir.ID
	for i := range m.Count(to) {
		column := b.EmitLits(spirv.OpCompositeExtract, m.Arg(m.Type(v), 0), []ir.ID{v}, uint32(i))
		columns = append(columns, b.Emit(spirv.OpFConvert, m.Arg(to, 0), column))
	}
	return b.Emit(spirv.OpCompositeConstruct, to, columns...)
}
