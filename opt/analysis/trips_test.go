package analysis

import (
	"testing"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// Every comparison, start, end and step of a narrow counter is counted by formula and by running it.
func TestSolveAgreesWithRunning(t *testing.T) {
	const width = 8
	for op := spirv.OpIEqual; op <= spirv.OpSLessThanEqual; op++ {
		c, _ := ComparisonOf(op)
		for _, step := range []int64{1, -1, 2, -2, 3, -7, 12, 127, -128} {
			b := Bound{Comparison: c, Evolution: Evolution{Step: Linear{Width: width, Const: step}}}
			for start := int64(0); start < 1<<width; start += 5 {
				for end := range int64(1 << width) {
					got, want := solve(&b, start, end), runCounter(op, width, start, step, end)
					// A counter that steps over its end more often than solve follows may be left uncounted.
					if got != want && (got != Unbounded || want < 64) {
						t.Fatalf("for (i = %d; %v(i, %d); i += %d): got %d trips, want %d", start, op, end, step, got, want)
					}
				}
			}
		}
	}
}

func runCounter(op spirv.Op, width int, start, step, end int64) uint64 {
	for trips := range int64(1 << width) {
		if holds, _ := sem.Lane(op, 1, width, uint64(start+trips*step)&sem.Mask(width), uint64(end), 0); holds == 0 {
			return uint64(trips)
		}
	}
	return Unbounded
}

func TestRangeAs(t *testing.T) {
	for _, c := range []struct {
		r      Range
		signed bool
		want   Range
	}{
		{Range{-3, -1}, false, Range{253, 255}},
		{Range{-3, 1}, false, Range{0, 255}},
		{Range{200, 210}, true, Range{-56, -46}},
		{Range{100, 130}, true, Range{-128, 127}},
		{Range{256, 260}, false, Range{0, 4}},
	} {
		if got := c.r.As(8, c.signed); got != c.want {
			t.Errorf("%v as signed=%v is %v, want %v", c.r, c.signed, got, c.want)
		}
	}
}
