package sem

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv"
)

func integerEdges(width int) []uint64 {
	mask, sign := Mask(width), SignBit(width)
	return []uint64{0, 1, 2, 3, 7, uint64(width - 1), uint64(width), 100, sign - 1, sign, sign + 1, 0x9e3779b97f4a7c15 & mask,
		mask - 6, mask - 1, mask}
}

func floatEdges(width int) (edges []uint64) {
	for _, x := range []float64{0, 0.1, 0.5, 1, 1.5, 2.5, 3, 127, 128, 255.5, 256, 2049, 32768, 1 << 31, 1 << 32, 1 << 63, 1 << 64,
		math.Inf(1)} {
		edges = append(edges, FloatBits(x, width))
	}
	one, smallestNormal := FloatBits(1, width), infinity(width)&-infinity(width)
	edges = append(edges, 1, smallestNormal, one-1, one+1, FloatBits(1<<31, width)-1, infinity(width)-1)
	for _, lane := range edges {
		edges = append(edges, lane|SignBit(width))
	}
	return append(edges, FloatBits(math.NaN(), width))
}

// operations lists every opcode that passes a test.
func operations(wanted func(spirv.Op) bool) (ops []spirv.Op) {
	for op := range spirv.GLSLNClamp + 1 {
		if wanted(op) {
			ops = append(ops, op)
		}
	}
	return ops
}
