package ir

import "github.com/shaderopt/shaderopt/spirv"

// types checks the operands of the instructions that passes build or rewrite. Images, atomics and the like are only ever
// carried along, and are left to the validator of the written module.
func (c *checker) types(v ID) {
	m, op := c.m, c.m.Op(v)
	c.require(m.Dialect.allows(op), v, "is not in the module's dialect")
	switch {
	case m.Dialect == WGSLText:
	case op == spirv.OpLoad:
		c.require(c.pointsTo(m.Arg(v, 0), m.Type(v)), v, "loads another type than its pointer's")
	case op == spirv.OpStore:
		c.require(c.pointsTo(m.Arg(v, 0), m.Type(m.Arg(v, 1))), v, "stores another type than its pointer's")
	case IsAccessChain(op):
		c.require(c.chainFits(v), v, "does not point to the part that its indices name")
	case op == spirv.OpCompositeExtract:
		c.require(c.matches(c.partAt(m.Type(m.Arg(v, 0)), m.Lits(v)), m.Type(v)), v, "does not have the type of the part that it names")
	case op == spirv.OpCompositeInsert:
		fits := c.matches(c.partAt(m.Type(v), m.Lits(v)), m.Type(m.Arg(v, 0)))
		c.require(fits && m.Type(m.Arg(v, 1)) == m.Type(v), v, "inserts a part of the wrong type")
	case op == spirv.OpCompositeConstruct:
		c.require(c.partsFit(v), v, "is not given the parts of its type")
	case op == spirv.OpCopyObject:
		c.require(c.matches(m.Type(m.Arg(v, 0)), m.Type(v)), v, "changes the type")
	case op == spirv.OpSelect:
		chooses := m.Op(m.Scalar(m.Type(m.Arg(v, 0)))) == spirv.OpTypeBool
		c.require(chooses && m.Type(m.Arg(v, 1)) == m.Type(v) && m.Type(m.Arg(v, 2)) == m.Type(v), v, "has operands of the wrong type")
	case op == spirv.OpFunctionCall:
		c.require(m.Type(v) == m.Type(m.Arg(v, 0)), v, "does not have its function's type")
	default:
		c.require(c.lanesFit(v), v, "has an operand of the wrong kind or size")
	}
}

// matches reports whether a value of one type may stand where another is expected. The WGSL dialect keeps plain values in atomics.
// Before legalization, SPIR-V from HLSL may confuse structures and pointers, which only the validator can be told to allow.
func (c *checker) matches(expected, t ID) bool {
	m := c.m
	if expected == t || expected == None {
		return true
	}
	if m.Dialect == WGSL {
		return m.Op(t) == spirv.OpTypeInt && m.Op(expected) == spirv.OpTypeInt && m.Lit(t, 1) == m.Lit(expected, 1)
	}
	return m.Op(t) == m.Op(expected) && m.Width(t) == 0
}

func (c *checker) pointsTo(pointer, t ID) bool {
	return c.m.IsPointer(c.m.Type(pointer)) && c.matches(c.m.Pointee(pointer), t)
}

// partAt is the type that a path leads to, or the void type if there is no such part.
func (c *checker) partAt(t ID, path []uint32) ID {
	for _, index := range path {
		if count := c.m.Count(t); c.m.NumArgs(t) == 0 || count > 0 && int(index) >= count {
			return c.m.Void()
		}
		t = c.m.Part(t, index)
	}
	return t
}

func (c *checker) chainFits(chain ID) bool {
	m := c.m
	t := m.Pointee(m.Arg(chain, 0))
	if t == None {
		return m.IsPointer(m.Type(m.Arg(chain, 0)))
	}
	for _, index := range m.Args(chain)[1:] {
		if m.Op(m.Type(index)) != spirv.OpTypeInt {
			return false
		}
		member := uint64(0)
		if m.Op(t) == spirv.OpTypeStruct {
			member, _ = m.Bits(index)
		}
		t = c.partAt(t, []uint32{uint32(member)})
	}
	return c.matches(m.Pointee(chain), t)
}

func (c *checker) partsFit(v ID) bool {
	m, t := c.m, c.m.Type(v)
	count := 0
	for _, part := range m.Args(v) {
		if m.IsVector(t) {
			if m.Scalar(m.Type(part)) != m.Scalar(t) {
				return false
			}
			count += m.Lanes(m.Type(part))
			continue
		}
		if !c.matches(c.partAt(t, []uint32{uint32(count)}), m.Type(part)) {
			return false
		}
		count++
	}
	return count == m.Count(t) || m.Count(t) == 0
}

// lanesFit checks arithmetic, bit operations and comparisons: each operand has the result's lanes, and the opcode's kind of number.
func (c *checker) lanesFit(v ID) bool {
	m := c.m
	kind := operandKind(m.Op(v))
	if kind == spirv.OpNop || m.Width(m.Type(v)) == 0 { // such as a cooperative matrix
		return true
	}
	for _, arg := range m.Args(v) {
		if m.Op(m.Scalar(m.Type(arg))) != kind || m.Lanes(m.Type(arg)) != m.Lanes(m.Type(v)) {
			return false
		}
	}
	return true
}

// operandKind is the kind of type that all operands of a lanewise operation have, or OpNop for other opcodes.
func operandKind(op spirv.Op) spirv.Op {
	switch op {
	case spirv.OpFNegate, spirv.OpFAdd, spirv.OpFSub, spirv.OpFMul, spirv.OpFDiv, spirv.OpFRem, spirv.OpFMod:
		return spirv.OpTypeFloat
	case spirv.OpLogicalEqual, spirv.OpLogicalNotEqual, spirv.OpLogicalOr, spirv.OpLogicalAnd, spirv.OpLogicalNot:
		return spirv.OpTypeBool
	}
	switch {
	case op >= spirv.OpFOrdEqual && op <= spirv.OpFUnordGreaterThanEqual:
		return spirv.OpTypeFloat
	case op >= spirv.OpSNegate && op <= spirv.OpSMod, op >= spirv.OpIEqual && op <= spirv.OpSLessThanEqual,
		op >= spirv.OpShiftRightLogical && op <= spirv.OpNot:
		return spirv.OpTypeInt
	}
	return spirv.OpNop
}
