package write

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

// image translates an instruction that takes a texture.
func (t *translator) image(v ir.ID) {
	m, op := t.m, t.m.Op(v)
	var operands, buffer [8]ir.ID
	rest := operands[:copy(operands[:], m.Args(v))]
	args := append(buffer[:0], rest[0])
	if m.Op(rest[0]) == spirv.OpSampledImage {
		args = append(args[:0], m.Args(rest[0])...)
	}
	texture, _ := wgsl.TextureOf(m, m.Type(args[0]))
	if op >= spirv.OpImageQueryFormat {
		t.query(v, texture)
		return
	}
	args = append(args, t.slice(rest[1], 0, texture.Coords()))
	if texture.Is(wgsl.Arrayed) {
		args = append(args, t.nearestInteger(t.slice(rest[1], texture.Coords(), 1)))
	}
	rest = rest[2:]

	// What remains is in WGSL's order already, but for these.
	var mask uint32
	if lits := m.Lits(v); len(lits) > 0 {
		mask = lits[0]
	}
	builtin := imageBuiltin(op, mask)
	switch depth := texture.Is(wgsl.Depth); {
	case builtin == check.TextureSampleBaseClampToEdge, builtin == check.TextureLoad && texture.Is(wgsl.External):
		rest = nil
	case builtin == check.TextureSampleCompareLevel:
		rest = append(rest[:1], rest[2:]...)
	case builtin == check.TextureSampleLevel && depth:
		rest[0] = t.nearestInteger(rest[0])
	case builtin == check.TextureGather && depth:
		rest = rest[1:]
	case builtin == check.TextureGather:
		args = append([]ir.ID{rest[0]}, args...)
		rest = rest[1:]
	}
	if mask&spirv.ImageOperandsConstOffset != 0 {
		rest[len(rest)-1] = t.withSign(rest[len(rest)-1], signed)
	}
	t.call(v, builtin, append(args, rest...)...)

	if typ := m.Type(v); texture.Is(wgsl.Depth) && m.IsVector(typ) && op != spirv.OpImageGather && op != spirv.OpImageDrefGather {
		scalar := m.Scalar(typ)
		depth := t.emit(opBuiltin, scalar, m.Args(v), m.Lits(v)...)
		t.assemble(v, depth, m.Null(scalar), m.Null(scalar), m.Const(scalar, sem.FloatBits(1, 32)))
	}
}

func imageBuiltin(op spirv.Op, mask uint32) check.BuiltinID {
	switch {
	case op == spirv.OpImageSampleImplicitLod && mask&spirv.ImageOperandsBias != 0:
		return check.TextureSampleBias
	case op == spirv.OpImageSampleImplicitLod:
		return check.TextureSample
	case mask&wgsl.ImageOperandsClampToEdge != 0:
		return check.TextureSampleBaseClampToEdge
	case op == spirv.OpImageSampleExplicitLod && mask&spirv.ImageOperandsGrad != 0:
		return check.TextureSampleGrad
	case op == spirv.OpImageSampleExplicitLod:
		return check.TextureSampleLevel
	case op == spirv.OpImageSampleDrefImplicitLod:
		return check.TextureSampleCompare
	case op == spirv.OpImageSampleDrefExplicitLod:
		return check.TextureSampleCompareLevel
	case op == spirv.OpImageGather:
		return check.TextureGather
	case op == spirv.OpImageDrefGather:
		return check.TextureGatherCompare
	case op == spirv.OpImageFetch || op == spirv.OpImageRead:
		return check.TextureLoad
	case op == spirv.OpImageWrite:
		return check.TextureStore
	}
	panic(wgsl.Lacks(op.String()))
}

// assemble makes v a vector of parts that its users may take apart again.
func (t *translator) assemble(v ir.ID, parts ...ir.ID) {
	t.m.At(v).Op = spirv.OpCompositeConstruct
	t.traits.Set(v, assembled)
	t.m.SetOperands(v, parts, nil)
}

// nearestInteger turns a layer or a level, which SPIR-V may have as a float, into an integer.
func (t *translator) nearestInteger(v ir.ID) ir.ID {
	m := t.m
	i32 := m.IntType(32, true)
	switch bits, isConstant := m.Bits(v); {
	case isInteger(m, m.Type(v)):
		return v
	case m.Op(v) == opConvert && isInteger(m, m.Type(m.Arg(v, 0))):
		return m.Arg(v, 0)
	case isConstant:
		return m.Const(i32, uint64(min(max(math.RoundToEven(sem.Float(bits, 32)), 0), math.MaxInt32)))
	}
	return t.emit(spirv.OpConvertFToS, i32, []ir.ID{t.emit(spirv.GLSLRoundEven, m.Type(v), []ir.ID{v})})
}

func (t *translator) query(v ir.ID, texture wgsl.Texture) {
	m, typ := t.m, t.m.Type(v)
	ask := func(builtin check.BuiltinID, lanes int, args []ir.ID) ir.ID {
		t.calls[builtin] = true
		answer := t.emit(opBuiltin, m.Vector(m.IntType(32, false), lanes), args, uint32(builtin), uint32(ir.Guarded))
		if isSigned(m, typ) {
			return t.withSign(answer, signed)
		}
		return answer
	}
	switch op := m.Op(v); op {
	case spirv.OpImageQueryLevels:
		t.forward(v, ask(check.TextureNumLevels, 1, m.Args(v)))
	case spirv.OpImageQuerySamples:
		t.forward(v, ask(check.TextureNumSamples, 1, m.Args(v)))
	case spirv.OpImageQuerySize, spirv.OpImageQuerySizeLod:
		if op == spirv.OpImageQuerySizeLod && m.IsNull(m.Arg(v, 1)) {
			m.TruncateArgs(v, 1)
		}
		size := ask(check.TextureDimensions, texture.Extents(), m.Args(v))
		if texture.Is(wgsl.Arrayed) {
			t.assemble(v, size, ask(check.TextureNumLayers, 1, m.Args(v)[:1]))
		} else {
			t.forward(v, size)
		}
	default:
		panic(wgsl.Lacks(op.String()))
	}
}
