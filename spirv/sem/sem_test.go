package sem

import (
	"math"
	"slices"
	"testing"

	"github.com/shaderopt/shaderopt/spirv"
)

func f32(x float64) uint64 { return FloatBits(x, 32) }

func floats32(rows int, xs ...float64) Value {
	v := Value{Width: 32, Rows: rows}
	for _, x := range xs {
		v.Lanes = append(v.Lanes, f32(x))
	}
	return v
}

func TestEveryHalfSurvivesARoundTrip(t *testing.T) {
	for lane := range uint64(1 << 16) {
		if x := Float(lane, 16); !math.IsNaN(x) && FloatBits(x, 16) != lane {
			t.Fatalf("%#x is %v, which is %#x", lane, x, FloatBits(x, 16))
		}
	}
}

func TestWGSLDefinesWhatSPIRVDoesNot(t *testing.T) {
	const least, minusOne = 1 << 31, 1<<32 - 1
	for _, c := range []struct {
		op            spirv.Op
		a, b, c, want uint64
	}{
		{spirv.OpUDiv, 7, 0, 0, 7},
		{spirv.OpSDiv, least, minusOne, 0, least},
		{spirv.OpSRem, least, minusOne, 0, 0},
		{spirv.OpUMod, 7, 0, 0, 0},
		{spirv.OpShiftLeftLogical, 1, 33, 0, 2},
		{spirv.OpBitFieldUExtract, minusOne, 30, 8, 3},
		{spirv.GLSLUClamp, 0, 5, 3, 3},
		{spirv.GLSLSmoothStep, f32(1), f32(0), f32(0.25), f32(0.84375)},
		{spirv.OpConvertFToU, f32(-3), 0, 0, 0},
		{spirv.OpConvertFToU, f32(1e20), 0, 0, 4294967040},
		{spirv.OpConvertFToS, f32(1e20), 0, 0, 2147483520},
		{spirv.OpConvertFToS, f32(math.Inf(-1)), 0, 0, least},
	} {
		_, plain := Lane(c.op, 32, 32, c.a, c.b, c.c)
		if got, status := LaneWGSL(c.op, 32, 32, c.a, c.b, c.c); got != c.want || status > Approximate || plain != Undefined {
			t.Errorf("%v(%#x, %#x, %#x) = %#x (%v; %v in SPIR-V), want %#x", c.op, c.a, c.b, c.c, got, status, plain, c.want)
		}
	}
}

func TestWholeValues(t *testing.T) {
	word := func(bits uint64) Value { return Value{Width: 32, Lanes: []uint64{bits}} }
	wide := floats32(2, 1, 2, 3, 4, 5, 6)
	for _, c := range []struct {
		op     spirv.Op
		args   []Value
		want   Value
		status Status
	}{
		{spirv.OpMatrixTimesVector, []Value{wide, floats32(0, 1, 10, 100)}, floats32(0, 531, 642), Approximate},
		{spirv.OpVectorTimesMatrix, []Value{floats32(0, 1, 10), wide}, floats32(0, 21, 43, 65), Approximate},
		{spirv.OpTranspose, []Value{wide}, floats32(3, 1, 3, 5, 2, 4, 6), Exact},
		{spirv.GLSLMatrixInverse, []Value{floats32(2, 1, 2, 3, 4)}, floats32(2, -2, 1, 1.5, -0.5), Approximate},
		{spirv.GLSLNormalize, []Value{floats32(0, 0, 0)}, floats32(0, math.NaN(), math.NaN()), Undefined},
		{spirv.OpFAdd, []Value{floats32(0, math.Copysign(0, -1), math.Inf(1)), floats32(0, 0, math.Inf(-1))}, floats32(0, 0, math.NaN()),
			Approximate},
		{spirv.OpBitcast, []Value{word(0x04030201)}, Value{Width: 8, Lanes: []uint64{1, 2, 3, 4}}, Exact},
		{spirv.OpSDot, []Value{word(0x000002ff), word(0x00000305)}, word(1), Exact},
		{spirv.OpSDotAccSat, []Value{word(2), word(3), word(1<<31 - 2)}, word(1<<31 - 1), Exact},
		{spirv.OpLoad, []Value{word(1)}, word(0), Unsupported},
	} {
		got := Value{c.want.Width, c.want.Rows, make([]uint64, len(c.want.Lanes))}
		if status := Eval(c.op, got, c.args...); status != c.status || !slices.Equal(got.Lanes, c.want.Lanes) {
			t.Errorf("%v = %#x (%v), want %#x (%v)", c.op, got.Lanes, status, c.want.Lanes, c.status)
		}
	}
}

func TestEvalDoesNotAllocate(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() {
		var in, out [4]uint64
		Eval(spirv.GLSLNormalize, Value{Width: 32, Lanes: out[:]}, Value{Width: 32, Lanes: in[:]})
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}
