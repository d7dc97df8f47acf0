package interp

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// instruction compiles anything but control flow. op and words differ from the instruction's own
// for an extended instruction and for OpSpecConstantOp.
func (c *compiler) instruction(in *spirv.Inst, op spirv.Op, words []uint32) {
	c.precise = isArithmetic(op) && c.has(in.Result, whole, spirv.DecorationNoContraction)
	switch {
	case op == spirv.OpFmaKHR:
		c.lanewise(spirv.GLSLFma, c.value(in.Result), c.values(words))
	case op == spirv.OpSelect:
		c.selectBetween(c.value(in.Result), c.value(words[0]), c.value(words[1]), c.value(words[2]))
	case op == spirv.OpLogicalAnd || op == spirv.OpLogicalOr:
		c.junction(bit(op == spirv.OpLogicalOr), c.value(in.Result), c.value(words[0]).at, c.value(words[1]).at)
	case sem.IsLanewise(op):
		c.lanewise(op, c.value(in.Result), c.values(words))
	case sem.Arity(op) > 0:
		c.wholeValue(op, c.value(in.Result), c.values(words[:sem.Arity(op)]))
	case c.composite(in, op, words), c.memory(in, op, words), c.atomic(in, op, words),
		c.imageInstruction(in, op, words), c.convergent(in, op, words):
	default:
		panic(Unsupported(op.String()))
	}
}

func (c *compiler) values(ids []spirv.ID) []value {
	values := make([]value, len(ids))
	for i, id := range ids {
		values[i] = c.value(id)
	}
	return values
}

func (c *compiler) move(to int, from value) {
	if at, count := from.at, from.cells; count > 0 {
		c.emit(func(t *thread) { t.copy(to, &t.cells, at, count) })
	}
}

// composite compiles the instructions that only rearrange cells, and reports whether op is one.
func (c *compiler) composite(in *spirv.Inst, op spirv.Op, words []uint32) bool {
	switch op {
	case spirv.OpNop, spirv.OpAssumeTrueKHR:
	case spirv.OpUndef:
		v := c.value(in.Result)
		c.emit(func(t *thread) { t.forget(v.at, v.cells) })
	case spirv.OpCopyObject, spirv.OpExpectKHR:
		c.info(in.Result).value = c.value(words[0])
	case spirv.OpCopyLogical:
		c.info(in.Result).value = c.valueAt(c.shape(in.Type), c.value(words[0]).at)
	case spirv.OpCompositeExtract: // a value cannot change while a part of it is live, so they share cells
		from := c.value(words[0])
		c.info(in.Result).value = c.valueAt(c.shape(in.Type), from.at+partOffset(from.shape, words[1:]))
	case spirv.OpCompositeInsert:
		result := c.value(in.Result)
		c.move(result.at, c.value(words[1]))
		c.move(result.at+partOffset(result.shape, words[2:]), c.value(words[0]))
	case spirv.OpCompositeConstruct, spirv.OpConstantComposite, spirv.OpSpecConstantComposite,
		spirv.OpCompositeConstructReplicateEXT, spirv.OpConstantCompositeReplicateEXT, spirv.OpSpecConstantCompositeReplicateEXT:
		result := c.value(in.Result)
		for i, filled := 0, 0; filled < result.cells; i++ {
			part := c.value(words[i%len(words)])
			c.move(result.at+filled, part)
			filled += part.cells
		}
	case spirv.OpVectorShuffle:
		c.shuffle(c.value(in.Result).at, c.value(words[0]), c.value(words[1]), words[2:])
	default:
		return false
	}
	return true
}

func partOffset(s *shape, indices []uint32) (total int) {
	for _, index := range indices {
		var offset uint64
		s, offset = s.child(uint64(index))
		total += int(offset)
	}
	return total
}

func (c *compiler) shuffle(to int, a, b value, lanes []uint32) {
	sources := make([]int, len(lanes))
	for i, lane := range lanes {
		switch {
		case lane == 0xffffffff:
			sources[i] = -1
		case int(lane) < a.cells:
			sources[i] = a.at + int(lane)
		default:
			sources[i] = b.at + int(lane) - a.cells
		}
	}
	c.emit(func(t *thread) {
		for i, from := range sources {
			if from < 0 {
				t.forget(to+i, 1)
			} else {
				t.set(to+i, t.bits[from], t.undefined[from])
			}
		}
	})
}

// laneStride is 0 for a scalar, which takes part in every lane, and otherwise 1.
func (v value) laneStride() int { return min(v.cells-1, 1) }

func (c *compiler) selectBetween(result, condition, a, b value) {
	to, count, test, stride, choices := result.at, result.cells, condition.at, condition.laneStride(), [2]int{b.at, a.at}
	c.emit(func(t *thread) {
		for i := range count {
			from := choices[t.bits[test+i*stride]&1] + i
			t.set(to+i, t.bits[from], t.undefined[from] || t.undefined[test+i*stride])
		}
	})
}

// junction compiles "and" or "or". An operand that has the deciding value hides an undefined one.
func (c *compiler) junction(deciding uint64, result value, a, b int) {
	to, count := result.at, result.cells
	c.emit(func(t *thread) {
		for i := range count {
			x, y := a+i, b+i
			if t.undefined[x] && t.bits[y] == deciding || t.bits[x] != deciding {
				x, y = y, x
			}
			t.set(to+i, t.bits[x], t.undefined[x] || t.undefined[y] && t.bits[x] != deciding)
		}
	})
}

func (c *compiler) lanewise(op spirv.Op, result value, operands []value) {
	var at, stride [3]int
	for i := range at {
		operand := operands[i%len(operands)]
		at[i], stride[i] = operand.at, operand.laneStride()
		if result.scalar.Kind == Bool && i < len(operands) {
			c.noteLandmark(operand)
		}
	}
	to, count := result.at, result.cells
	width, operandWidth := int(result.scalar.Width), int(operands[0].scalar.Width)
	noisy := (result.scalar.Kind == Float || operands[0].scalar.Kind == Float) && !c.precise
	divides := op == spirv.OpUDiv || op == spirv.OpSDiv || op == spirv.OpUMod || op == spirv.OpSRem || op == spirv.OpSMod
	c.emit(func(t *thread) {
		x, y, z := at[0], at[1], at[2]
		for i := to; i < to+count; i++ {
			bits, status := sem.Lane(op, width, operandWidth, t.bits[x], t.bits[y], t.bits[z])
			if status == sem.Undefined && op == spirv.GLSLSmoothStep {
				// Many shaders give the edges in falling order, and every driver does what WGSL defines.
				bits, status = sem.LaneWGSL(op, width, operandWidth, t.bits[x], t.bits[y], t.bits[z])
			}
			t.set(i, bits, t.undefined[x] || t.undefined[y] || t.undefined[z])
			if status == sem.Undefined {
				t.spoil(i)
			}
			if divides {
				t.check(status != sem.Undefined, t.undefined[i] && status != sem.Undefined, "divides an integer by zero, or overflows in a division")
			}
			if noisy && t.Noise != NoNoise {
				t.disturb(op, status, i, x, y, z)
			}
			x, y, z = x+stride[0], y+stride[1], z+stride[2]
		}
	})
}

func (t *thread) semValue(v *value) sem.Value {
	result := sem.Value{Width: int(t.scalars[v.at].Width), Lanes: t.bits[v.at : v.at+v.cells]}
	if v.op == spirv.OpTypeMatrix {
		result.Rows = v.element.count
	}
	return result
}

func (c *compiler) wholeValue(op spirv.Op, result value, operands []value) {
	c.emit(func(t *thread) {
		var args [4]sem.Value
		undefined := false
		for i := range operands {
			args[i] = t.semValue(&operands[i])
			undefined = undefined || t.anyUndefined(operands[i].at, operands[i].cells)
			undefined = undefined || t.Noise == FastMathNoise && t.anyExtreme(operands[i].at, operands[i].cells)
		}
		if op == spirv.GLSLMatrixInverse && t.Noise == FastMathNoise {
			args[0].Lanes = t.shaken(args[0].Lanes)
		}
		status := sem.Eval(op, t.semValue(&result), args[:len(operands)]...)
		for i := range result.cells {
			t.undefined[result.at+i] = undefined
			if status >= sem.Undefined {
				t.spoil(result.at + i)
			}
			if t.Noise != NoNoise {
				t.disturb(op, status, result.at+i)
			}
		}
		if op == spirv.OpBitcast && operands[0].scalar.Kind == Float {
			t.hideNaNs(result, operands[0])
		}
	})
}

// hideNaNs makes the bits of a NaN undefined, since arithmetic need not keep them.
func (t *thread) hideNaNs(result, from value) {
	for lane := range from.cells {
		if t.isNaN(from.at + lane) {
			for i := lane * result.cells / from.cells; i*from.cells < (lane+1)*result.cells; i++ {
				t.undefined[result.at+i] = true
			}
		}
	}
}
