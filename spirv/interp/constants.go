package interp

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// isUndeclared reports whether an instruction is a type or a constant that has not been mentioned yet.
func (c *compiler) isUndeclared(index int) bool {
	if index >= c.firstFunction {
		return false
	}
	switch c.module.Insts[index].Op {
	case spirv.OpVariable, spirv.OpExtInst, spirv.OpExtInstWithForwardRefsKHR, spirv.OpExtInstImport, spirv.OpString:
		return false
	}
	return !c.known(index).declared
}

// declare declares a type or a constant after what it is made of. A chain of constants may be too long for recursion.
func (c *compiler) declare(index int) {
	for stack := []int{index}; len(stack) > 0; {
		top, depth := stack[len(stack)-1], len(stack)
		in := &c.module.Insts[top]
		for i := int(in.Offset); i < int(in.Offset)+int(in.Len); i++ {
			if !c.module.Kinds[i].IsID() {
				continue
			}
			if part := c.module.DefIndex(c.module.Words[i]); part < top && c.isUndeclared(part) {
				stack = append(stack, part)
			}
		}
		if len(stack) > depth {
			continue
		}
		if stack = stack[:depth-1]; !c.isUndeclared(top) {
			continue
		}
		info, words := c.known(top), c.module.Operands(in)
		if info.declared = true; in.Type == 0 {
			c.declareType(in, words)
			continue
		}
		// This may interrupt an instruction of a function.
		steps, bulk, precise := len(c.code), c.bulk, c.precise
		info.refusal = attempt(func() { c.declareConstant(in, words) })
		c.code, c.bulk, c.precise = c.code[:steps], bulk, precise
	}
}

// lanes are the bits of a constant.
func (c *compiler) lanes(v value) []uint64 { return c.initial.bits[v.at:][:v.cells] }

// constant is the value of a scalar constant.
func (c *compiler) constant(id spirv.ID) (bits uint64, known bool) {
	if info := c.info(id); info.value.constant && info.refusal == "" && !c.initial.undefined[info.value.at] {
		return c.initial.bits[info.value.at], true
	}
	return 0, false
}

func (c *compiler) declareConstant(in *spirv.Inst, words []uint32) {
	switch in.Op {
	case spirv.OpConstantNull:
		c.value(in.Result)
	case spirv.OpConstantTrue, spirv.OpSpecConstantTrue:
		c.declareScalar(in.Result, 1)
	case spirv.OpConstantFalse, spirv.OpSpecConstantFalse:
		c.declareScalar(in.Result, 0)
	case spirv.OpConstant, spirv.OpSpecConstant:
		c.declareScalar(in.Result, literal(words))
	case spirv.OpSpecConstantOp:
		c.evaluate(in, spirv.Op(words[0]), words[1:])
	default:
		c.evaluate(in, in.Op, words)
	}
	c.info(in.Result).value.constant = true
}

func literal(words []uint32) (bits uint64) {
	for i, word := range words {
		bits |= uint64(word) << (32 * i)
	}
	return bits
}

func (c *compiler) declareScalar(id spirv.ID, bits uint64) {
	v := c.value(id)
	specID, isSpec := c.decoration(id, whole, spirv.DecorationSpecId)
	if given, ok := c.spec[specID]; ok && isSpec {
		bits = given
	}
	bits &= sem.Mask(int(v.scalar.Width))
	if c.initial.bits[v.at] = bits; isSpec {
		c.SpecConstants = append(c.SpecConstants, SpecConstant{specID, Constant{v.scalar, bits}})
	}
}

// evaluate compiles an instruction on constants and runs it at once.
func (c *compiler) evaluate(in *spirv.Inst, op spirv.Op, words []uint32) {
	first := len(c.code)
	c.instruction(in, op, words)
	t := thread{cells: c.initial, machine: &machine{Program: c.Program}}
	for _, s := range c.code[first:] {
		s(&t)
	}
}

// noteLandmark records the lanes of a constant that something is compared against.
func (c *compiler) noteLandmark(v value) {
	if v.constant && v.scalar.Kind != Bool {
		for _, bits := range c.lanes(v) {
			c.Landmarks = append(c.Landmarks, Constant{v.scalar, bits})
		}
	}
}
