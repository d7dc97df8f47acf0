package generate

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

const maxExpressionDepth = 3

// expression emits code for some value of a type.
func (g *generator) expression(t *typ) id {
	g.depth++
	defer func() { g.depth-- }()
	if g.depth > maxExpressionDepth || g.chance(10+20*g.depth) {
		return g.leaf(t)
	}
	scalar, count := t.lanes()
	switch roll := g.random.IntN(100); {
	case roll < 8 && !g.onlyUniform && !g.onlyInvariant && !g.onlyLinear:
		if result, ok := g.call(t); ok {
			return result
		}
		return g.leaf(t)
	case roll < 11 && !g.onlyLinear:
		return g.choose(t, g.expression(g.boolean), func() id { return g.expression(t) }, func() id { return g.expression(t) })
	case !t.isScalar() && t.op != spirv.OpTypeVector:
		return g.construct(t)
	case roll < 17:
		return g.emit(spirv.OpSelect, t, g.expression(g.vector(g.boolean, count)), g.expression(t), g.expression(t))
	case roll < 45 && count > 1 || roll < 21:
		return g.rearrange(t)
	case scalar == g.boolean:
		return g.condition(t)
	case scalar == g.float:
		return g.floatExpression(t)
	}
	return g.integerExpression(t)
}

// apply emits an operation on expressions of its result's type.
func (g *generator) apply(op spirv.Op, t *typ, arity int) id {
	operands := make([]id, arity)
	for i := range operands {
		operands[i] = operands[0]
		if i == 0 || g.chance(92) {
			operands[i] = g.expression(t)
		}
	}
	return g.emit(op, t, operands...)
}

func (g *generator) leaf(t *typ) id {
	if g.chance(72) {
		if p, ok := g.find(t, false); ok {
			return g.load(p)
		}
	}
	if scalar, count := t.lanes(); scalar == g.boolean && g.chance(90) {
		return g.emit(pick(g, integerComparisons...), t, g.leaf(g.vector(g.signed, count)), g.leaf(g.vector(g.signed, count)))
	}
	return g.literal(t)
}

// literal favours the constants that folding rules look for.
func (g *generator) literal(t *typ) id {
	switch {
	case t == g.boolean:
		return g.constant(t, g.random.Uint32N(2))
	case t == g.float:
		return g.real(t, pick(g, 0, 1, 1, -1, 2, 0.5, 0.25, 3, 0.1, -0.7, 1.5, 4, float32(math.Copysign(0, -1))))
	case t.isScalar() && g.chance(12):
		return g.constant(t, pick(g, uint32(1<<31), 1<<31-1, 1<<32-1, 1<<32-1, 1<<32-2, 255, 31, 32, 1<<16, 0x9e3779b9))
	case t.isScalar():
		return g.constant(t, pick(g, uint32(0), 1, 1, 2, 2, 3, 4, 5, 7, 8, 15, 16))
	case g.chance(10):
		return g.global(spirv.OpConstantNull, t)
	case t.op == spirv.OpTypeVector && g.chance(40):
		return g.global(spirv.OpConstantComposite, t, slices.Repeat([]id{g.literal(t.element)}, t.count)...)
	}
	var parts []id
	for _, part := range t.parts() {
		parts = append(parts, g.literal(part))
	}
	return g.global(spirv.OpConstantComposite, t, parts...)
}

func (g *generator) construct(t *typ) id {
	g.depth++ // there may be many parts
	defer func() { g.depth-- }()
	var parts []id
	for _, part := range t.parts() {
		parts = append(parts, g.expression(part))
	}
	return g.emit(spirv.OpCompositeConstruct, t, parts...)
}

// rearrange makes a scalar or a vector from the lanes of others.
func (g *generator) rearrange(t *typ) id {
	scalar, count := t.lanes()
	source := g.vector(scalar, 2+g.random.IntN(3))
	switch roll := g.random.IntN(6); {
	case count == 1 && roll == 0:
		return g.emit(spirv.OpVectorExtractDynamic, t, g.expression(source), g.index(source.count))
	case count == 1:
		return g.emit(spirv.OpCompositeExtract, t, g.expression(source), g.random.Uint32N(uint32(source.count)))
	case roll == 0:
		return g.emit(spirv.OpCompositeInsert, t, g.expression(scalar), g.expression(t), g.random.Uint32N(uint32(count)))
	case roll == 1 && count > 2:
		return g.emit(spirv.OpCompositeConstruct, t, g.expression(g.vector(scalar, count-1)), g.expression(scalar))
	case roll == 1:
		return g.emit(spirv.OpVectorInsertDynamic, t, g.expression(t), g.expression(scalar), g.index(count))
	case roll == 2:
		return g.emit(spirv.OpCompositeConstruct, t, slices.Repeat([]id{g.expression(scalar)}, count)...)
	case roll == 3:
		return g.construct(t)
	}
	first := g.expression(source)
	operands := []uint32{first, first}
	if g.chance(50) {
		operands[1] = g.expression(source)
	}
	for range count {
		operands = append(operands, g.random.Uint32N(2*uint32(source.count)))
	}
	return g.emit(spirv.OpVectorShuffle, t, operands...)
}

// choose evaluates only one of two expressions.
func (g *generator) choose(t *typ, condition id, yes, no func() id) id {
	scope, slots := len(g.scope), len(g.slots)
	result := g.local(t, g.constant(t, 0))
	result.hidden = true
	g.ifElse(condition, false, func() { g.store(result.whole(), yes()) }, func() { g.store(result.whole(), no()) })
	chosen := g.load(result.whole())
	g.scope, g.slots = g.scope[:scope], g.slots[:slots]
	return chosen
}

var integerComparisons = []spirv.Op{
	spirv.OpIEqual, spirv.OpINotEqual, spirv.OpSLessThan, spirv.OpSLessThanEqual, spirv.OpSGreaterThan, spirv.OpSGreaterThanEqual,
	spirv.OpULessThan, spirv.OpULessThanEqual, spirv.OpUGreaterThan, spirv.OpUGreaterThanEqual,
}

var floatComparisons = []spirv.Op{
	spirv.OpFOrdLessThan, spirv.OpFOrdLessThanEqual, spirv.OpFOrdGreaterThan, spirv.OpFOrdGreaterThanEqual,
	spirv.OpFOrdEqual, spirv.OpFUnordNotEqual,
}

func (g *generator) integerType() *typ { return pick(g, g.signed, g.unsigned) }

func (g *generator) condition(t *typ) id {
	_, count := t.lanes()
	switch roll := g.random.IntN(20); {
	case roll < 2:
		return g.apply(spirv.OpLogicalNot, t, 1)
	case roll < 5:
		return g.apply(pick(g, spirv.OpLogicalAnd, spirv.OpLogicalOr, spirv.OpLogicalEqual, spirv.OpLogicalNotEqual), t, 2)
	case roll < 7 && count == 1 && !g.onlyLinear: // && and ||
		first, second := g.expression(t), func() id { return g.expression(t) }
		if roll == 5 {
			return g.choose(t, first, second, func() id { return first })
		}
		return g.choose(t, first, func() id { return first }, second)
	case roll < 8 && count == 1:
		return g.emit(pick(g, spirv.OpAny, spirv.OpAll), t, g.expression(g.vector(t, 2+g.random.IntN(3))))
	case roll < 11:
		op, operand := pick(g, floatComparisons...), g.vector(g.float, count)
		if !g.WGSL && g.chance(15) {
			op ^= 1 // switches between the ordered and the unordered comparison
		}
		return g.emit(op, t, g.expression(operand), g.expression(operand))
	}
	operand := g.vector(g.integerType(), count)
	return g.emit(pick(g, integerComparisons...), t, g.expression(operand), g.expression(operand))
}

// bounded is an integer from low to low+mask.
func (g *generator) bounded(t *typ, low, mask uint32) id {
	if g.chance(55) {
		return g.constant(t, low+g.random.Uint32N(mask+1))
	}
	return g.emit(spirv.OpIAdd, t, g.emit(spirv.OpBitwiseAnd, t, g.expression(t), g.constant(t, mask)), g.constant(t, low))
}

func (g *generator) integerExpression(t *typ) id {
	scalar, count := t.lanes()
	other, floats := g.vector(g.signed, count), g.vector(g.float, count)
	divide, remainder, toInteger := spirv.OpUDiv, spirv.OpUMod, spirv.OpConvertFToU
	if scalar == g.signed {
		other = g.vector(g.unsigned, count)
		divide = spirv.OpSDiv
		remainder = pick(g, spirv.OpSRem, spirv.OpSMod)
		toInteger = spirv.OpConvertFToS
	}
	switch roll := g.random.IntN(40); {
	case roll < 18:
		return g.apply(pick(g, spirv.OpIAdd, spirv.OpIAdd, spirv.OpISub, spirv.OpIMul), t, 2)
	case roll < 24:
		return g.apply(pick(g, spirv.OpBitwiseAnd, spirv.OpBitwiseOr, spirv.OpBitwiseXor), t, 2)
	case roll < 27:
		return g.emit(pick(g, spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic), t, g.expression(t),
			g.bounded(t, 0, pick(g, uint32(3), 31)))
	case roll < 30:
		return g.emit(pick(g, divide, remainder), t, g.expression(t), g.bounded(t, 1, pick(g, uint32(3), 15)))
	case roll < 31 && count == 1 && !g.onlyLinear: // a division that only its guard makes safe
		divisor := g.expression(t)
		positive := g.emit(spirv.OpSGreaterThan, g.boolean, divisor, g.constant(t, 0))
		return g.choose(t, positive, func() id { return g.emit(divide, t, g.expression(t), divisor) }, func() id { return g.leaf(t) })
	case roll < 33:
		return g.apply(pick(g, spirv.GLSLSMin, spirv.GLSLSMax, spirv.GLSLUMin, spirv.GLSLUMax), t, 2)
	case roll < 35:
		return g.apply(pick(g, spirv.OpNot, spirv.OpSNegate, spirv.OpNot, spirv.OpSNegate, spirv.GLSLSAbs, spirv.GLSLSSign, spirv.OpBitCount,
			spirv.OpBitReverse, spirv.GLSLFindUMsb, spirv.GLSLFindILsb), t, 1)
	case roll < 36:
		return g.emit(toInteger, t, g.emit(spirv.GLSLFClamp, floats, g.expression(floats), g.real(floats, 0), g.real(floats, 100)))
	case roll < 37 && g.chance(40):
		return g.emit(pick(g, spirv.OpBitFieldSExtract, spirv.OpBitFieldUExtract), t, g.expression(t), g.bounded(g.unsigned, 0, 15),
			g.bounded(g.unsigned, 1, 15))
	case roll < 37 && !g.WGSL && count == 1:
		return g.highProduct(t)
	}
	return g.emit(spirv.OpBitcast, t, g.expression(other))
}

// highProduct multiplies in 64 bits, to test the conversions to and from that width.
func (g *generator) highProduct(t *typ) id {
	g.require(spirv.CapabilityInt64)
	long := g.declare(spirv.OpTypeInt, 64, 1)
	product := g.emit(spirv.OpIMul, long, g.emit(spirv.OpSConvert, long, g.expression(t)), g.emit(spirv.OpSConvert, long, g.expression(t)))
	return g.emit(spirv.OpSConvert, t, g.emit(spirv.OpShiftRightArithmetic, long, product, g.bounded(g.unsigned, 1, 31)))
}

func (g *generator) floatExpression(t *typ) id {
	_, count := t.lanes()
	switch roll := g.random.IntN(40); {
	case roll < 17:
		result := g.apply(pick(g, spirv.OpFAdd, spirv.OpFSub, spirv.OpFMul), t, 2)
		if g.chance(3) && !g.WGSL {
			g.decorate(result, spirv.DecorationNoContraction)
		}
		return result
	case roll < 22:
		return g.apply(pick(g, spirv.OpFNegate, spirv.OpFNegate, spirv.GLSLFAbs, spirv.GLSLFloor, spirv.GLSLFract, spirv.GLSLSin, spirv.GLSLCos,
			spirv.GLSLTrunc, spirv.GLSLFSign), t, 1)
	case roll < 24:
		return g.apply(pick(g, spirv.GLSLFMin, spirv.GLSLFMax, spirv.GLSLStep), t, 2)
	case roll < 26:
		return g.apply(pick(g, spirv.GLSLFMix, spirv.GLSLFma), t, 3)
	case roll < 27:
		return g.emit(spirv.GLSLFClamp, t, g.expression(t), g.real(t, pick(g, float32(0), -1)), g.real(t, pick(g, float32(1), 4)))
	case roll < 29:
		return g.emit(spirv.OpFDiv, t, g.expression(t), g.positive(t))
	case roll < 30:
		return g.emit(pick(g, spirv.GLSLSqrt, spirv.GLSLInverseSqrt, spirv.GLSLLog2), t, g.positive(t))
	case roll < 33:
		integers := g.vector(g.integerType(), count)
		return g.emit(pick(g, spirv.OpConvertSToF, spirv.OpConvertUToF), t,
			g.emit(spirv.OpBitwiseAnd, integers, g.expression(integers), g.constant(integers, 15)))
	case roll < 36 && g.texture != nil && !g.onlyUniform:
		return g.derivativeOrSample(t)
	case count == 1:
		operand := g.vector(t, 2+g.random.IntN(3))
		return g.emit(spirv.OpDot, t, g.expression(operand), g.expression(operand))
	case roll < 38:
		return g.emit(spirv.OpVectorTimesScalar, t, g.expression(t), g.expression(g.float))
	}
	return g.emit(spirv.OpMatrixTimesVector, t, g.expression(g.repeat(spirv.OpTypeMatrix, t, 2)), g.expression(g.vector(g.float, 2)))
}

func (g *generator) positive(t *typ) id {
	if g.chance(50) {
		return g.real(t, pick(g, float32(1), 2, 3, 0.5, 4, 10))
	}
	return g.emit(spirv.OpFAdd, t, g.apply(spirv.GLSLFAbs, t, 1), g.real(t, 1))
}

// derivativeOrSample takes a derivative or samples the texture, with an implicit level only where the whole quad is active.
func (g *generator) derivativeOrSample(t *typ) id {
	if g.together && g.chance(50) {
		g.require(spirv.CapabilityDerivativeControl)
		return g.apply(pick(g, spirv.OpDPdxFine, spirv.OpDPdyFine, spirv.OpFwidthFine), t, 1)
	}
	coordinate, four := g.expression(g.vector(g.float, 2)), g.vector(g.float, 4)
	sampled := g.emit(spirv.OpSampledImage, g.declare(spirv.OpTypeSampledImage, g.texture.id), g.load(g.texture.whole()),
		g.load(g.sampler.whole()))
	var texel id
	if g.together {
		texel = g.emit(spirv.OpImageSampleImplicitLod, four, sampled, coordinate)
	} else {
		texel = g.emit(spirv.OpImageSampleExplicitLod, four, sampled, coordinate, spirv.ImageOperandsLod, g.real(g.float, 0))
	}
	if t == g.float {
		return g.emit(spirv.OpCompositeExtract, t, texel, g.random.Uint32N(4))
	}
	return g.emit(spirv.OpVectorShuffle, t, append([]uint32{texel, texel}, []uint32{3, 0, 2, 1}[:t.count]...)...)
}
