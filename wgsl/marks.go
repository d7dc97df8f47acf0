package wgsl

import (
	"slices"

	"github.com/shaderopt/shaderopt/internal/base/order"
)

// A Mark says that the output from one offset on was made from the input at another. A list of marks rises by Output.
type Mark struct{ Output, Input int32 }

// ComposeMarks makes the marks of a second step lead through those of the first, to its input.
func ComposeMarks(first, second []Mark) []Mark {
	composed := second[:0]
	for _, mark := range second {
		after, _ := slices.BinarySearchFunc(first, mark.Input+1, func(m Mark, offset int32) int { return int(m.Output - offset) })
		if after > 0 {
			composed = append(composed, Mark{mark.Output, first[after-1].Input})
		}
	}
	return composed
}

// ShiftMarks accounts for text that was put before the output.
func ShiftMarks(marks []Mark, length int) {
	for i := range marks {
		marks[i].Output += int32(length)
	}
}

// SortMarks puts marks in order, and keeps that of those at one offset.
func SortMarks(marks []Mark) []Mark {
	order.Stable(marks, func(a, b Mark) int { return int(a.Output - b.Output) })
	return marks
}
