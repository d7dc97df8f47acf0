package sem

import "github.com/shaderopt/shaderopt/spirv"

// MaxLanes is the number of lanes in the largest value.
const MaxLanes = 16

// A Value is a scalar, vector or matrix in storage that the caller owns.
type Value struct {
	Width int      // of each lane
	Rows  int      // of a matrix; other values may leave it zero
	Lanes []uint64 // a matrix is stored column by column
}

// lane repeats a scalar in every lane, and is zero for an operand that is absent.
func (v *Value) lane(i int) uint64 {
	switch {
	case i < len(v.Lanes):
		return v.Lanes[i]
	case len(v.Lanes) == 0:
		return 0
	}
	return v.Lanes[0]
}

// Eval computes any pure operation on scalars, vectors and matrices. It fills result.Lanes, which
// has the length of the result's type and overlaps no operand, and returns the weakest lane's status.
// The operands are those of a valid instruction, without its literals.
//
// Where the result is a structure (OpIAddCarry, OpISubBorrow, OpUMulExtended, OpSMulExtended,
// ModfStruct, FrexpStruct), the second member's lanes follow the first's. Exponents have 32 bits.
func Eval(op spirv.Op, result Value, args ...Value) Status { return eval(op, false, result, args) }

// EvalWGSL is to Eval as LaneWGSL is to Lane.
func EvalWGSL(op spirv.Op, result Value, args ...Value) Status { return eval(op, true, result, args) }

// Arity is the number of operands of an operation that Eval computes, and zero for any other.
func Arity(op spirv.Op) int {
	switch op {
	case spirv.OpBitFieldInsert:
		return 4
	case spirv.OpSelect, spirv.OpBitFieldSExtract, spirv.OpBitFieldUExtract, spirv.OpVectorInsertDynamic,
		spirv.OpSDotAccSat, spirv.OpUDotAccSat, spirv.OpSUDotAccSat,
		spirv.GLSLFClamp, spirv.GLSLUClamp, spirv.GLSLSClamp, spirv.GLSLNClamp, spirv.GLSLFMix,
		spirv.GLSLSmoothStep, spirv.GLSLFma, spirv.GLSLFaceForward, spirv.GLSLRefract:
		return 3
	case spirv.OpIAddCarry, spirv.OpISubBorrow, spirv.OpUMulExtended, spirv.OpSMulExtended,
		spirv.OpVectorExtractDynamic, spirv.OpSDot, spirv.OpUDot, spirv.OpSUDot, spirv.OpDot, spirv.OpOuterProduct,
		spirv.OpVectorTimesMatrix, spirv.OpMatrixTimesVector, spirv.OpMatrixTimesMatrix,
		spirv.GLSLLdexp, spirv.GLSLDistance, spirv.GLSLCross, spirv.GLSLReflect:
		return 2
	case spirv.OpBitcast, spirv.OpAny, spirv.OpAll, spirv.OpTranspose, spirv.GLSLModfStruct, spirv.GLSLFrexpStruct,
		spirv.GLSLDeterminant, spirv.GLSLMatrixInverse, spirv.GLSLLength, spirv.GLSLNormalize:
		return 1
	}
	switch {
	case isPacking(op):
		return 1
	case !IsLanewise(op):
		return 0
	case op.IsGLSL():
		return len(spirv.SetGLSL.Lookup(uint32(op - spirv.OpGLSL)).Operands())
	}
	return len(op.Entry().Operands())
}

func eval(op spirv.Op, wgsl bool, result Value, args []Value) (status Status) {
	var absent Value
	operand := func(i int) *Value {
		if i < len(args) {
			return &args[i]
		}
		return &absent
	}
	a, b, c, d := operand(0), operand(1), operand(2), operand(3)
	out := result.Lanes
	put := func(i int, lane uint64, s Status) { out[i], status = lane, max(status, s) }
	if IsLanewise(op) {
		compute := Lane
		if wgsl {
			compute = LaneWGSL
		}
		for i := range out {
			lane, s := compute(op, result.Width, a.Width, a.lane(i), b.lane(i), c.lane(i))
			put(i, lane, s)
		}
		return status
	}
	if len(args) == 0 || len(args) != Arity(op) {
		return Unsupported
	}
	switch op {
	case spirv.OpBitcast, spirv.GLSLPackDouble2x32, spirv.GLSLUnpackDouble2x32:
		return bitcast(result, *a)
	case spirv.OpAny, spirv.OpAll:
		var count uint64
		for _, lane := range a.Lanes {
			count += lane
		}
		out[0] = bit(count == uint64(len(a.Lanes)) || count > 0 && op == spirv.OpAny)
	case spirv.OpVectorExtractDynamic:
		index := b.Lanes[0]
		put(0, a.Lanes[index%uint64(len(a.Lanes))], undefinedIf(index >= uint64(len(a.Lanes)), Exact))
	case spirv.OpVectorInsertDynamic:
		index := c.Lanes[0]
		copy(out, a.Lanes)
		put(int(index%uint64(len(out))), b.Lanes[0], undefinedIf(index >= uint64(len(out)), Exact))
	case spirv.OpBitFieldInsert:
		offset, count := c.Lanes[0], d.Lanes[0]
		if wgsl {
			offset, count = clampField(a.Width, offset, count)
		}
		for i := range out {
			out[i], status = insertField(a.Width, a.Lanes[i], b.Lanes[i], offset, count)
		}
	case spirv.OpIAddCarry, spirv.OpISubBorrow, spirv.OpUMulExtended, spirv.OpSMulExtended:
		for i, lane := range a.Lanes {
			out[i], out[len(a.Lanes)+i] = extended(op, a.Width, lane, b.Lanes[i])
		}
	case spirv.GLSLModfStruct, spirv.GLSLFrexpStruct:
		for i, lane := range a.Lanes {
			fraction, rest, s := split(op, a.Width, lane)
			put(i, fraction, s)
			put(len(a.Lanes)+i, rest, s)
		}
	case spirv.GLSLLdexp:
		for i := range out {
			lane, s := ldexp(a.Width, a.Lanes[i], Signed(b.lane(i), b.Width))
			put(i, lane, s)
		}
	case spirv.OpSDot, spirv.OpUDot, spirv.OpSUDot, spirv.OpSDotAccSat, spirv.OpUDotAccSat, spirv.OpSUDotAccSat:
		out[0], status = integerDot(op, result.Width, args)
	case spirv.OpTranspose:
		columns := len(a.Lanes) / a.Rows
		for i, lane := range a.Lanes {
			out[i%a.Rows*columns+i/a.Rows] = lane
		}
	default:
		if isPacking(op) {
			return packing(op, out, a.Lanes)
		}
		return geometry(op, result, a, b, c)
	}
	return status
}

// bitcast regroups bits; the first lane holds the lowest.
func bitcast(result, a Value) Status {
	if result.Width*len(result.Lanes) != a.Width*len(a.Lanes) {
		return Unsupported
	}
	clear(result.Lanes)
	step := min(result.Width, a.Width)
	for at := 0; at < a.Width*len(a.Lanes); at += step {
		piece := a.Lanes[at/a.Width] >> uint(at%a.Width) & Mask(step)
		result.Lanes[at/result.Width] |= piece << uint(at%result.Width)
	}
	return Exact
}
