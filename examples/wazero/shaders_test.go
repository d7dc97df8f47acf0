// This example checks a folder of shaders with the very module that browsers load.
// Build the module with "go generate", and then run "go test".
package shaders

//go:generate env GOOS=wasip1 GOARCH=wasm go build -trimpath -buildmode=c-shared -o shaderopt.wasm github.com/shaderopt/shaderopt/wasm/reactor

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/wasm/host"
)

func TestShadersSurviveOptimization(t *testing.T) {
	reactor, err := os.ReadFile("shaderopt.wasm")
	if err != nil {
		t.Skip(`run "go generate" in this folder to build the module`)
	}
	h, err := host.New(t.Context(), reactor)
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close(t.Context())

	paths, err := filepath.Glob("../shaders/*")
	if len(paths) == 0 {
		t.Fatal("no shaders", err)
	}
	for _, path := range paths {
		if !slices.Contains([]string{".spv", ".spvasm", ".wgsl"}, filepath.Ext(path)) {
			continue
		}
		shader, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		result, err := h.Optimize(t.Context(), shader, core.Options{Minify: true, Verify: true})
		if err != nil {
			t.Errorf("%s:%v", path, err)
		}
		t.Logf("%s: %d to %d bytes", path, result.Stats.InputBytes, result.Stats.OutputBytes)
	}
}
