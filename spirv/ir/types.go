package ir

import "github.com/shaderopt/shaderopt/spirv"

// Void is the type of nothing.
func (m *Module) Void() ID { return m.Intern(spirv.OpTypeVoid, None, nil, nil) }

// BoolType is the type of conditions.
func (m *Module) BoolType() ID { return m.Intern(spirv.OpTypeBool, None, nil, nil) }

// IntType is an integer type.
func (m *Module) IntType(width uint32, signed bool) ID {
	lits := []uint32{width, 0}
	if signed {
		lits[1] = 1
	}
	return m.Intern(spirv.OpTypeInt, None, nil, lits)
}

// FloatType is an IEEE 754 type.
func (m *Module) FloatType(width uint32) ID {
	return m.Intern(spirv.OpTypeFloat, None, nil, []uint32{width})
}

// Vector is a vector type, or the scalar itself if there is one lane.
func (m *Module) Vector(scalar ID, lanes int) ID {
	if lanes == 1 {
		return scalar
	}
	return m.Intern(spirv.OpTypeVector, None, []ID{scalar}, []uint32{uint32(lanes)})
}

// Matrix is a matrix type.
func (m *Module) Matrix(column ID, columns int) ID {
	return m.Intern(spirv.OpTypeMatrix, None, []ID{column}, []uint32{uint32(columns)})
}

// Pointer is a pointer type.
func (m *Module) Pointer(class uint32, pointee ID) ID {
	return m.Intern(spirv.OpTypePointer, None, []ID{pointee}, []uint32{class})
}

// IsPointer reports whether t is a pointer type, typed or not.
func (m *Module) IsPointer(t ID) bool {
	return m.Op(t) == spirv.OpTypePointer || m.Op(t) == spirv.OpTypeUntypedPointerKHR
}

// Pointee is the type of what a pointer value points to, or None if it is untyped.
func (m *Module) Pointee(pointer ID) ID {
	if t := m.Type(pointer); m.Op(t) == spirv.OpTypePointer {
		return m.Arg(t, 0)
	}
	return None
}

// StorageClass is that of a pointer value.
func (m *Module) StorageClass(pointer ID) uint32 { return m.Lit(m.Type(pointer), 0) }

// IsScalar reports whether t is a Boolean, integer or float type.
func (m *Module) IsScalar(t ID) bool {
	return m.Op(t) >= spirv.OpTypeBool && m.Op(t) <= spirv.OpTypeFloat
}

// IsStorageOnly reports whether t is a number, vector or matrix that can only be loaded, stored and converted.
func (m *Module) IsStorageOnly(t ID) bool { return m.Has(t, Opaque) && m.Width(t) != 0 }

// IsVector reports whether t is a vector type.
func (m *Module) IsVector(t ID) bool { return m.Op(t) == spirv.OpTypeVector }

// IsAggregate reports whether t is a structure or a sized array.
func (m *Module) IsAggregate(t ID) bool {
	return m.Op(t) == spirv.OpTypeStruct || m.Op(t) == spirv.OpTypeArray
}

// Scalar is the type of the lanes of a vector or matrix type, and otherwise t.
func (m *Module) Scalar(t ID) ID {
	for m.Op(t) == spirv.OpTypeVector || m.Op(t) == spirv.OpTypeMatrix {
		t = m.Arg(t, 0)
	}
	return t
}

// Lanes is the size of a vector type, and otherwise one.
func (m *Module) Lanes(t ID) int {
	if m.IsVector(t) {
		return int(m.Lit(t, 0))
	}
	return 1
}

// Width is the number of bits in each lane of t: one for Booleans, and zero if t has no lanes.
func (m *Module) Width(t ID) int {
	switch t = m.Scalar(t); m.Op(t) {
	case spirv.OpTypeBool:
		return 1
	case spirv.OpTypeInt, spirv.OpTypeFloat:
		return int(m.Lit(t, 0))
	}
	return 0
}

// Count is the number of parts of a composite type. It is zero for other types, and where it is not known.
func (m *Module) Count(t ID) int {
	switch m.Op(t) {
	case spirv.OpTypeVector, spirv.OpTypeMatrix:
		return int(m.Lit(t, 0))
	case spirv.OpTypeStruct:
		return m.NumArgs(t)
	case spirv.OpTypeArray:
		if n, ok := m.Bits(m.Arg(t, 1)); ok && n < 1<<31 {
			return int(n)
		}
	}
	return 0
}

// Part is the type of one part of a composite type.
func (m *Module) Part(t ID, index uint32) ID {
	if m.Op(t) == spirv.OpTypeStruct {
		return m.Arg(t, int(index))
	}
	return m.Arg(t, 0)
}

// Classify derives the flags of a type or variable from its operands and decorations. Unique calls it;
// whoever makes a module-level Inst with New calls it once the Inst is complete.
func (m *Module) Classify(v ID) {
	var flags Flags
	switch op := m.Op(v); op {
	case spirv.OpTypeVoid, spirv.OpTypeBool:
	case spirv.OpTypeInt, spirv.OpTypeFloat:
		if !m.allowsArithmetic(v) {
			flags = Opaque
		}
	case spirv.OpTypeVector, spirv.OpTypeMatrix, spirv.OpTypeArray, spirv.OpTypeStruct:
		for _, part := range m.Args(v) {
			flags |= m.At(part).Flags & (Opaque | Volatile)
			if m.Has(part, Forward) {
				flags |= Opaque
			}
		}
	case spirv.OpTypeRuntimeArray:
		flags = Opaque | m.At(m.Arg(v, 0)).Flags&Volatile
	case spirv.OpVariable:
		flags = m.At(m.Pointee(v)).Flags & Volatile
		if m.neverChanges(v) {
			flags |= ReadOnly
		}
	default:
		if m.Type(v) == None {
			flags = Opaque
		}
	}
	m.At(v).Flags |= flags
}

// allowsArithmetic reports whether a numeric type is an ordinary one, and may be used for more than storage.
func (m *Module) allowsArithmetic(t ID) bool {
	width := m.Lit(t, 0)
	if m.Op(t) == spirv.OpTypeFloat {
		return len(m.Lits(t)) == 1 && (width == 32 || width == 64 || width == 16 && m.Traits&Float16Math != 0)
	}
	return width == 32 || width == 64 || width == 16 && m.Traits&Int16Math != 0 || width == 8 && m.Traits&Int8Math != 0
}

func (m *Module) neverChanges(variable ID) bool {
	switch m.StorageClass(variable) {
	case spirv.StorageClassInput, spirv.StorageClassUniformConstant, spirv.StorageClassPushConstant:
		return true
	case spirv.StorageClassUniform:
		block := m.Pointee(variable)
		for m.Op(block) == spirv.OpTypeArray || m.Op(block) == spirv.OpTypeRuntimeArray {
			block = m.Arg(block, 0)
		}
		return m.Decoration(block, spirv.DecorationBlock) != None
	}
	return false
}
