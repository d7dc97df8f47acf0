package regroup

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Noise functions hash the corners of a cell, such as floor(p) + vec2(1, 0). Two cells must get the very same number for the
// corner that they share, or the picture has seams. So the sums that lead from floor to a hash are left as they are.

// A grain says what a value is made of.
type grain uint8

const (
	smooth grain = iota
	offset       // constants and integers
	cell         // a floor, perhaps scaled
	hashed       // a sum of cells and offsets, something made of one, or the angle of a hash
)

func (r *Regrouper) grainOf(v ir.ID) grain {
	if r.m.IsConstant(v) {
		return offset
	}
	return r.grains.Get(v)
}

// findGrain needs the grains of v's operands.
func (r *Regrouper) findGrain(v ir.ID) grain {
	m, adds := r.m, false
	switch m.Op(v) {
	case spirv.GLSLFloor:
		return cell
	case spirv.OpConvertSToF, spirv.OpConvertUToF:
		return offset
	case spirv.OpFAdd, spirv.OpFSub, spirv.OpDot:
		adds = true
	case spirv.OpFMul, spirv.OpVectorTimesScalar, spirv.OpCompositeExtract, spirv.OpCompositeConstruct, spirv.OpVectorShuffle:
	default:
		return smooth
	}
	result := offset
	for _, arg := range m.Args(v) {
		if r.grainOf(arg) == smooth {
			return smooth
		}
		result = max(result, r.grainOf(arg))
	}
	if adds && result == cell {
		return hashed
	}
	return result
}

// protectHashes also takes the angle of a hash out of the code to be regrouped, as far as nothing else uses it.
//
//	fract(sin(dot(p, k)) * 43758.5)
func (r *Regrouper) protectHashes() {
	m := r.m
	for _, v := range r.code {
		scaled, isScaled := r.asMultiple(v)
		if op := m.Op(scaled.value); isScaled && scaled.factor >= target.LeastHashFactor && (op == spirv.GLSLSin || op == spirv.GLSLCos) {
			r.grains.Set(scaled.value, hashed)
		}
	}
	for _, v := range slices.Backward(r.code) {
		if r.grains.Get(v) != hashed {
			continue
		}
		for _, arg := range m.Args(v) {
			if r.uses.DiesWithUser(arg) && m.Op(arg) != spirv.GLSLFloor {
				r.grains.Set(arg, hashed)
			}
		}
	}
	r.code = slices.DeleteFunc(r.code, func(v ir.ID) bool { return !r.isFree(v) })
}
