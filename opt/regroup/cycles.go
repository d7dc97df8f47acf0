package regroup

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// newCycles adds up an expression as far as it is new.
func (r *Regrouper) newCycles(v, firstNew ir.ID) float64 {
	if v < firstNew || r.m.Parent(v) == ir.None {
		return 0
	}
	cycles := r.weightedCycles(v)
	for i, arg := range r.m.Args(v) {
		if !slices.Contains(r.m.Args(v)[:i], arg) {
			cycles += r.newCycles(arg, firstNew)
		}
	}
	return cycles
}

// weightedCycles is what an operation costs for each time that the function runs, once it has left all the loops that it can.
func (r *Regrouper) weightedCycles(v ir.ID) float64 {
	m := r.m
	_, cycles := target.Cycles(m, v)
	if op := m.Op(v); op == spirv.OpFAdd || op == spirv.OpFSub {
		cycles = float64(m.Lanes(m.Type(v))) * r.additionCycles(v)
	}
	if m.Op(v) == spirv.OpFDiv && r.isOne(m.Arg(v, 0)) {
		// A reciprocal needs no multiplication, and all divisions by one value will share it.
		cycles = (cycles - float64(m.Lanes(m.Type(v)))) / float64(max(1, r.divided.Get(m.Arg(v, 1))))
	}
	return cycles * r.trips(v)
}

// additionCycles is what an addition costs in each lane, besides the product that it may fuse with.
func (r *Regrouper) additionCycles(v ir.ID) float64 {
	m := r.m
	product, other := m.Arg(v, 0), m.Arg(v, 1)
	if !r.fuses(product, v) {
		product, other = other, product
	}
	switch {
	case !r.fuses(product, v):
		return 1
	case isProduct(m.Op(product)) && r.needsLiteral(other) && r.needsLiteral(m.Arg(product, 1)):
		return target.SecondLiteral
	}
	return 0
}

// needsLiteral reports whether v is a constant other than the few that an instruction can name for free.
func (r *Regrouper) needsLiteral(v ir.ID) bool {
	x, _ := r.f.FloatOf(v)
	x = math.Abs(x)
	return r.m.IsConstant(v) && x != 0.5 && x != 1 && x != 2 && x != 4
}

// fuses reports whether v is a product that becomes one instruction with the sum that uses it.
func (r *Regrouper) fuses(v, sum ir.ID) bool {
	if op := r.m.Op(v); op == spirv.OpVectorShuffle || op == spirv.OpCompositeExtract {
		return r.m.Op(r.m.Arg(v, 0)) == spirv.OpFMul && r.uses.Of(v) == 1 && r.trips(v) == r.trips(sum)
	}
	op := r.m.Op(v)
	return (op == spirv.OpFMul || op == spirv.OpVectorTimesScalar) && r.uses.Of(v) <= 1 && r.trips(v) == r.trips(sum)
}

// trips is how often a value is computed for each time that the function runs.
func (r *Regrouper) trips(v ir.ID) float64 {
	trips := 1.0
	for loops := (max(1, r.rank(v)) - 1) / 2; loops > 0 && trips < 1e9; loops-- {
		trips *= target.UnknownTrips
	}
	return trips
}
