package lower

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// Total spells out, for Vulkan, the results that WGSL defines and SPIR-V does not. It guards the
// operands of each instruction flagged ir.Total, and clears the flag.
func Total(m *ir.Module) {
	for _, f := range m.Functions {
		for v := range m.Inside(f) {
			if m.Has(v, ir.Total) {
				m.At(v).Flags &^= ir.Total
				guard{m.Before(v), v}.run()
			}
		}
	}
}

// A guard builds the code in front of one instruction.
type guard struct {
	ir.Builder
	v ir.ID
}

func (g guard) arg(i int) ir.ID        { return g.M.Arg(g.v, i) }
func (g guard) setArg(i int, to ir.ID) { g.M.Args(g.v)[i] = to }

// op emits an operation whose result has the type of its first operand.
func (g guard) op(op spirv.Op, args ...ir.ID) ir.ID { return g.Emit(op, g.M.Type(args[0]), args...) }

// like and floatLike return a constant with the type of v.
func (g guard) like(v ir.ID, bits uint64) ir.ID { return g.M.Const(g.M.Type(v), bits) }

func (g guard) floatLike(v ir.ID, x float64) ir.ID {
	return g.like(v, sem.FloatBits(x, g.M.Width(g.M.Type(v))))
}

func (g guard) become(op spirv.Op, args ...ir.ID) {
	g.M.At(g.v).Op = op
	g.M.SetArgs(g.v, args...)
}

func (g guard) run() {
	m := g.M
	switch op := m.Op(g.v); op {
	case spirv.OpUDiv, spirv.OpUMod, spirv.OpSDiv:
		g.divisor(op == spirv.OpSDiv)
	case spirv.OpSRem: // which Vulkan leaves undefined for negative operands
		g.divisor(true)
		x, y := g.arg(0), g.arg(1)
		g.become(spirv.OpISub, x, g.op(spirv.OpIMul, g.op(spirv.OpSDiv, x, y), y))
	case spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic:
		g.setArg(1, g.op(spirv.OpBitwiseAnd, g.arg(1), g.like(g.arg(1), 31)))
	case spirv.OpConvertFToS, spirv.OpConvertFToU:
		g.saturate(op)
	case spirv.OpBitFieldInsert, spirv.OpBitFieldSExtract, spirv.OpBitFieldUExtract:
		count := m.NumArgs(g.v) - 1
		offset := g.op(spirv.GLSLUMin, g.arg(count-1), m.Uint(32))
		g.setArg(count-1, offset)
		g.setArg(count, g.op(spirv.GLSLUMin, g.arg(count), g.op(spirv.OpISub, m.Uint(32), offset)))
	case spirv.GLSLFClamp, spirv.GLSLUClamp, spirv.GLSLSClamp:
		kind := op - spirv.GLSLFClamp // min, max and clamp each come as F, U and S
		g.become(spirv.GLSLFMin+kind, g.op(spirv.GLSLFMax+kind, g.arg(0), g.arg(1)), g.arg(2))
	case spirv.GLSLSmoothStep:
		g.smoothStep()
	case spirv.OpVectorExtractDynamic:
		g.bound(1, m.Uint(uint32(m.Lanes(m.Type(g.arg(0))))))
	case spirv.OpAccessChain:
		g.indices()
	case spirv.OpImageFetch, spirv.OpImageRead:
		g.texel(op)
	}
}

// divisor divides by one where the quotient would be undefined, which also makes the remainder zero.
func (g guard) divisor(signed bool) {
	x, y := g.arg(0), g.arg(1)
	bools := g.M.Vector(g.M.BoolType(), g.M.Lanes(g.M.Type(y)))
	equals := func(v ir.ID, bits uint64) ir.ID { return g.Emit(spirv.OpIEqual, bools, v, g.like(v, bits)) }
	undefined := equals(y, 0)
	if signed {
		undefined = g.op(spirv.OpLogicalOr, undefined, g.op(spirv.OpLogicalAnd, equals(x, 1<<31), equals(y, 1<<32-1)))
	}
	g.setArg(1, g.Emit(spirv.OpSelect, g.M.Type(y), undefined, g.like(y, 1), y))
}

// saturate clamps a float to the range that both it and the integer can hold.
func (g guard) saturate(op spirv.Op) {
	x := g.arg(0)
	width, back := g.M.Width(g.M.Type(x)), spirv.OpConvertUToF
	if op == spirv.OpConvertFToS {
		back = spirv.OpConvertSToF
	}
	limit := func(infinity float64) ir.ID {
		integer, _ := sem.LaneWGSL(op, 32, width, sem.FloatBits(infinity, width), 0, 0)
		bits, _ := sem.Lane(back, width, 32, integer, 0, 0)
		return g.like(x, bits)
	}
	g.setArg(0, g.op(spirv.GLSLNClamp, x, limit(math.Inf(-1)), limit(math.Inf(1))))
}

// smoothStep uses the formula unless the edges are known to rise.
func (g guard) smoothStep() {
	m, low, high, x := g.M, g.arg(0), g.arg(1), g.arg(2)
	a, knownA := m.SplatBits(low)
	b, knownB := m.SplatBits(high)
	if width := m.Width(m.Type(x)); knownA && knownB && sem.Float(a, width) < sem.Float(b, width) {
		return
	}
	t := g.op(spirv.OpFDiv, g.op(spirv.OpFSub, x, low), g.op(spirv.OpFSub, high, low))
	t = g.op(spirv.GLSLFClamp, t, g.floatLike(x, 0), g.floatLike(x, 1))
	g.become(spirv.OpFMul, g.op(spirv.OpFMul, t, t), g.op(spirv.OpFSub, g.floatLike(x, 3), g.op(spirv.OpFMul, g.floatLike(x, 2), t)))
}

// texel bounds the coordinates, and the level or sample, of a read. Vulkan itself drops a stray write.
func (g guard) texel(op spirv.Op) {
	m, image := g.M, g.arg(0)
	m.Require(spirv.CapabilityImageQuery)
	u32 := m.IntType(32, false)
	size := m.Vector(u32, m.Lanes(m.Type(g.arg(1))))
	if op == spirv.OpImageFetch && m.Lit(g.v, 0) == spirv.ImageOperandsLod {
		if !m.IsNull(g.arg(2)) {
			g.bound(2, g.Emit(spirv.OpImageQueryLevels, u32, image))
		}
		g.bound(1, g.Emit(spirv.OpImageQuerySizeLod, size, image, g.arg(2)))
		return
	}
	if op == spirv.OpImageFetch {
		g.bound(2, g.Emit(spirv.OpImageQuerySamples, u32, image))
	}
	g.bound(1, g.Emit(spirv.OpImageQuerySize, size, image))
}
