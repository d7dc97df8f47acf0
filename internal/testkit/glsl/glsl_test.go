package glsl

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/asm"
)

type recorder struct {
	testing.TB
	failed bool
}

func (r *recorder) Errorf(string, ...any) { r.failed = true }

func TestCompileKnowsHLSLByItsName(t *testing.T) {
	testenv.StandIn(t, "glslang", `echo "$@" >"$6"`)
	for path, want := range map[string]bool{"a.frag": false, "a.frag.hlsl": true} {
		if arguments := Compile(t, path, "vulkan1.2"); bytes.Contains(arguments, []byte(" -D ")) != want {
			t.Errorf("glslang %s", arguments)
		}
	}
}

func TestSavedFailsOnceAfterAChange(t *testing.T) {
	words, err := asm.Assemble([]byte("OpCapability Shader OpMemoryModel Logical GLSL450"), asm.Options{})
	if err != nil {
		t.Fatal(err)
	}
	// The shader is SPIR-V already, and the compiler copies it.
	shader := spirv.AppendBytes(nil, words, false)
	path := filepath.Join(t.TempDir(), "a.frag")
	if err := os.WriteFile(path, shader, 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.StandIn(t, "glslang", `cp "$4" "$6"`)
	for _, stale := range []bool{true, false} {
		r := recorder{TB: t}
		if got := Saved(&r, path); !bytes.Equal(got, shader) || r.failed != stale {
			t.Errorf("stale: %v, failed: %v, result: %x", stale, r.failed, got)
		}
	}
}
