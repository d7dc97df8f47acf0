package ir

import "github.com/shaderopt/shaderopt/spirv"

// Constants are interned, so equal ones have one ID. For that, OpConstantNull stands only for types that
// are not scalars, vectors or matrices.

// IsConstant reports whether v's value is known. That of a specialization constant is not.
func (m *Module) IsConstant(v ID) bool {
	op := m.Op(v)
	return op >= spirv.OpConstantTrue && op <= spirv.OpConstantComposite || op == spirv.OpConstantNull
}

// Bits is the value of a scalar constant, extended with zeros. A Boolean is zero or one.
func (m *Module) Bits(v ID) (bits uint64, ok bool) {
	switch in := &m.insts[v]; in.Op {
	case spirv.OpConstantTrue:
		return 1, true
	case spirv.OpConstantFalse:
		return 0, true
	case spirv.OpConstant:
		bits = uint64(m.pool[in.operands])
		if in.numLits > 1 {
			return bits | uint64(m.pool[in.operands+1])<<32, in.numLits == 2
		}
		return bits & (1<<m.Lit(in.Type, 0) - 1), true
	}
	return 0, false
}

// SplatBits is Bits for a scalar, or for a vector whose lanes are equal.
func (m *Module) SplatBits(v ID) (bits uint64, ok bool) {
	if m.Op(v) != spirv.OpConstantComposite {
		return m.Bits(v)
	}
	lanes := m.Args(v)
	if !m.IsVector(m.Type(v)) {
		return 0, false
	}
	for _, lane := range lanes[1:] {
		if lane != lanes[0] {
			return 0, false
		}
	}
	return m.Bits(lanes[0])
}

// Const is the constant of a scalar, vector or matrix type whose lanes all have the given low bits.
func (m *Module) Const(t ID, bits uint64) ID {
	switch m.Op(t) {
	case spirv.OpTypeBool:
		if bits&1 != 0 {
			return m.Intern(spirv.OpConstantTrue, t, nil, nil)
		}
		return m.Intern(spirv.OpConstantFalse, t, nil, nil)
	case spirv.OpTypeInt, spirv.OpTypeFloat:
		var words [2]uint32
		return m.Intern(spirv.OpConstant, t, nil, m.AppendLiteral(words[:0], t, bits))
	}
	var storage [4]ID
	parts, part := storage[:0], m.Const(m.Arg(t, 0), bits)
	for range m.Count(t) {
		parts = append(parts, part)
	}
	return m.Composite(t, parts)
}

// AppendLiteral adds the words that spell a number of type t.
func (m *Module) AppendLiteral(words []uint32, t ID, bits uint64) []uint32 {
	width := m.Lit(t, 0)
	switch {
	case width > 32:
		return append(words, uint32(bits), uint32(bits>>32))
	case m.Op(t) == spirv.OpTypeInt && m.Lit(t, 1) != 0:
		return append(words, uint32(int32(bits<<(32-width))>>(32-width)))
	}
	return append(words, uint32(bits&(1<<width-1)))
}

// Bool is true or false.
func (m *Module) Bool(value bool) ID {
	if value {
		return m.Const(m.BoolType(), 1)
	}
	return m.Const(m.BoolType(), 0)
}

// Uint is a 32-bit unsigned constant.
func (m *Module) Uint(value uint32) ID { return m.Const(m.IntType(32, false), uint64(value)) }

// Composite is the constant made of the given constants, one for each part.
func (m *Module) Composite(t ID, parts []ID) ID {
	return m.Intern(spirv.OpConstantComposite, t, parts, nil)
}

// Null is the zero of a type.
func (m *Module) Null(t ID) ID {
	if m.Width(t) != 0 && !m.Has(t, Opaque) {
		return m.Const(t, 0)
	}
	return m.Intern(spirv.OpConstantNull, t, nil, nil)
}

// IsNull reports whether v is a constant with no bit set.
func (m *Module) IsNull(v ID) bool {
	if m.Op(v) != spirv.OpConstantComposite {
		bits, ok := m.Bits(v)
		return ok && bits == 0 || m.Op(v) == spirv.OpConstantNull
	}
	previous := None
	for _, part := range m.Args(v) {
		if part != previous && !m.IsNull(part) {
			return false
		}
		previous = part
	}
	return true
}

// Undef is the undefined value of a type.
func (m *Module) Undef(t ID) ID { return m.Intern(spirv.OpUndef, t, nil, nil) }
