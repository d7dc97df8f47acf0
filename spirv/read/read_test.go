package read_test

import (
	"fmt"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// Reading and writing must give a valid module that behaves as the input does.
func TestReadingLosesNothing(t *testing.T) {
	inputs := map[string][]byte{}
	for _, path := range testenv.Files(t, "../../testdata", ".spvasm") {
		inputs[path] = testenv.Read(t, path)
	}
	for seed := range uint64(20) {
		inputs[fmt.Sprint("seed ", seed)] = generate.Shader(seed, generate.Options{})
	}
	for name, input := range inputs {
		if _, err := core.Optimize(input, core.Options{Level: core.LevelNone, Verify: true}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
