package write_test

import (
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// Optimize validates what it writes. The passes give the writer shapes that no input has.
func TestEveryWayOfWritingIsValid(t *testing.T) {
	paths := append(testenv.Files(t, "../../testdata", ".spvasm"), testenv.Files(t, "../../testdata", ".wgsl")...)
	for _, path := range paths {
		for _, options := range []core.Options{{Level: core.LevelNone}, {LoopClosedSSA: true}, {Minify: true}} {
			options.To = core.SPIRV
			if _, err := core.Optimize(testenv.Read(t, path), options); err != nil && core.AsError(err).Kind == core.Internal {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}
