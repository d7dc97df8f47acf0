package core_test

import (
	"slices"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// Whatever the input, Optimize gives a valid result or says what is wrong with the input.
func FuzzOptimize(f *testing.F) {
	ways := [][]string{
		{"O"}, {"Os", "strip-debug"},
		{"ssa-rewrite", "loop-rotate", "loop-unswitch", "loop-peeling", "loop-split", "loop-fusion", "loop-fission", "loop-unroll-runtime=2"},
	}
	for i, path := range slices.Concat(
		testenv.Files(f, "../testdata/passes", ".wgsl"), testenv.Files(f, "../testdata/passes", ".spvasm"), testenv.Files(f, "../testdata/valid", ".spvasm"),
	) {
		text := testenv.Read(f, path)
		f.Add(text, uint8(i))
		if binary, err := core.Optimize(text, core.Options{Level: core.LevelNone, To: core.SPIRV}); err == nil {
			f.Add(binary.Code, uint8(i+1))
		}
	}
	f.Fuzz(func(t *testing.T, input []byte, way uint8) {
		result, err := core.Optimize(input, core.Options{Passes: ways[int(way)%len(ways)], ValidateAfterAll: true})
		if err != nil && core.AsError(err).Kind == core.Internal {
			t.Fatal(err)
		}
		if err == nil {
			if err := core.Validate(result.Code, core.Options{From: result.Language}); err != nil {
				t.Fatalf("the result is invalid: %v", err)
			}
		}
	})
}
