//go:build !race

package core_test

import (
	"math"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// Sizes, steps and allocations do not depend on the machine, so they are held where they are. A figure that
// has improved must be recorded too, or it could slip back unseen. The race detector adds allocations.
func TestFiguresHold(t *testing.T) {
	const slack = 0.005
	speed, size := core.Options{}, core.Options{Minify: true}
	for _, c := range []struct {
		name, folder, extension string
		options                 core.Options
		measure                 func(*testing.T, [][]byte, core.Options) float64
		recorded                float64
	}{
		{"bytes of apps at -Os", "spirv/apps", ".spv", size, totalBytes, 779920},
		{"bytes of suites at -Os", "spirv/suites", ".spv", size, totalBytes, 595840},
		{"bytes of minified WGSL", "wgsl/suites", ".wgsl", size, totalBytes, 366278},
		{"bytes of apps at -O", "spirv/apps", ".spv", speed, totalBytes, 1082600},
		{"bytes of kernels at -O", "spirv/kernels", ".spv", speed, totalBytes, 106724},
		{"share of the kernels' steps", "spirv/kernels", ".spv", speed, stepsLeft, 0.3154},
		{"allocations for apps", "spirv/apps", ".spv", speed, warmAllocations, 1369},
		{"allocations for WGSL", "wgsl/suites", ".wgsl", speed, warmAllocations, 38811},
	} {
		t.Run(c.name, func(t *testing.T) {
			var inputs [][]byte
			for _, path := range testenv.Corpus(t, c.folder, c.extension) {
				inputs = append(inputs, testenv.Read(t, path))
			}
			if got := c.measure(t, inputs, c.options); math.Abs(got/c.recorded-1) > slack {
				t.Errorf("got %.6g, but %.6g is recorded", got, c.recorded)
			}
		})
	}
}

func optimized(t *testing.T, input []byte, options core.Options) []byte {
	t.Helper()
	result, err := core.Optimize(input, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Code
}

func totalBytes(t *testing.T, inputs [][]byte, options core.Options) (total float64) {
	for _, input := range inputs {
		total += float64(len(optimized(t, input, options)))
	}
	return total
}

// stepsLeft is the geometric mean of each output's steps over its input's.
func stepsLeft(t *testing.T, inputs [][]byte, options core.Options) float64 {
	logs := 0.0
	for _, input := range inputs {
		comparison, err := core.Verify(input, optimized(t, input, options), options)
		if err != nil || comparison.Verdict != core.Same {
			t.Fatal(err, comparison.Detail)
		}
		logs += math.Log(float64(comparison.Steps[1]) / float64(comparison.Steps[0]))
	}
	return math.Exp(logs / float64(len(inputs)))
}

func warmAllocations(t *testing.T, inputs [][]byte, options core.Options) float64 {
	core.DropWorkspaces()
	return testing.AllocsPerRun(1, func() { totalBytes(t, inputs, options) }) // which first runs it once more
}
