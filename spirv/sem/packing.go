package sem

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv"
)

func isPacking(op spirv.Op) bool {
	return op >= spirv.GLSLPackSnorm4x8 && op <= spirv.GLSLUnpackDouble2x32
}

// packing converts between a vector of 32-bit floats and the fields of one word.
func packing(op spirv.Op, out, in []uint64) (status Status) {
	if len(out) > 1 {
		width := 32 / len(out)
		for i := range out {
			var s Status
			out[i], s = unpackField(op, width, in[0]>>uint(i*width)&Mask(width))
			status = max(status, s)
		}
		return status
	}
	out[0] = 0
	width := 32 / len(in)
	for i, lane := range in {
		field, s := packField(op, width, Float(lane, 32))
		out[0] |= field & Mask(width) << uint(i*width)
		status = max(status, s)
	}
	return status
}

func packField(op spirv.Op, width int, x float64) (uint64, Status) {
	low, scale := 0.0, float64(Mask(width))
	switch {
	case op == spirv.GLSLPackHalf2x16:
		return FloatBits(x, 16), approximateIf(Round(x, 16) != x)
	case math.IsNaN(x):
		return 0, Undefined
	case op == spirv.GLSLPackSnorm4x8 || op == spirv.GLSLPackSnorm2x16:
		low, scale = -1, float64(Mask(width-1))
	}
	x = precision(32).mul(min(max(x, low), 1), scale)
	return uint64(int64(math.RoundToEven(x))), approximateIf(x-math.Floor(x) == 0.5)
}

func unpackField(op spirv.Op, width int, field uint64) (uint64, Status) {
	switch op {
	case spirv.GLSLUnpackHalf2x16:
		return roundTo(32, Float(field, 16), Exact)
	case spirv.GLSLUnpackSnorm4x8, spirv.GLSLUnpackSnorm2x16:
		return roundTo(32, max(float64(Signed(field, width))/float64(Mask(width-1)), -1), Approximate)
	}
	return roundTo(32, float64(field)/float64(Mask(width)), Approximate)
}
