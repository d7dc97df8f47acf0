package core_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
)

func compileGLSL(t *testing.T, path string, flags ...string) []byte {
	t.Helper()
	out := filepath.Join(t.TempDir(), "out.spv")
	args := append(flags, "-V", "--target-env", "vulkan1.1", path, "-o", out)
	if text, err := exec.Command(testenv.Tool(t, "glslang"), args...).CombinedOutput(); err != nil {
		t.Fatalf("%s%v", text, err)
	}
	return testenv.Read(t, out)
}

func mustOptimize(t *testing.T, input []byte, passes ...string) []byte {
	t.Helper()
	result, err := core.Optimize(input, core.Options{Passes: passes})
	if err != nil {
		t.Fatal(err)
	}
	return result.Code
}

// countDebugInsts counts the debug instructions by their numbers.
func countDebugInsts(t *testing.T, binary []byte) map[uint32]int {
	t.Helper()
	var m spirv.Module
	if err := m.Decode(binary); err != nil {
		t.Fatal(err)
	}
	counts := map[uint32]int{}
	for i := range m.Insts {
		if operands := m.Operands(&m.Insts[i]); m.Insts[i].Op == spirv.OpExtInst && m.SetOf(operands[0]) == spirv.SetShaderDebugInfo {
			counts[operands[1]]++
		}
	}
	return counts
}

func TestDebugInformationSurvivesAndChangesNothing(t *testing.T) {
	validator := testenv.Tool(t, "spirv-val")
	paths, _ := filepath.Glob("../testdata/glsl/*/*")
	for _, path := range testenv.Sample(paths, 4) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			plain := mustOptimize(t, compileGLSL(t, path), "O", "strip-debug")
			for _, flag := range []string{"-g", "-gVS"} {
				input := compileGLSL(t, path, flag)
				optimized := mustOptimize(t, input, "O")
				check := exec.Command(validator, "--target-env", "vulkan1.1", "-")
				check.Stdin = bytes.NewReader(optimized)
				if text, err := check.CombinedOutput(); err != nil {
					t.Errorf("%s: %s", flag, text)
				}
				if !bytes.Equal(mustOptimize(t, input, "O", "strip-debug"), plain) {
					t.Errorf("%s changes the code", flag)
				}
				if !bytes.Equal(mustOptimize(t, optimized, "strip-debug"), mustOptimize(t, plain, "strip-debug")) {
					t.Errorf("%s, stripped afterwards, changes the code", flag)
				}
				debug, inlined := countDebugInsts(t, optimized), countOps(t, input)[spirv.OpFunctionCall] > 0
				if flag == "-g" && countOps(t, optimized)[spirv.OpLine] == 0 ||
					flag == "-gVS" && (debug[spirv.DebugLine] == 0 || debug[spirv.DebugValue] == 0 || inlined && debug[spirv.DebugInlinedAt] == 0) {
					t.Errorf("%s: lines, variables or scopes are lost: %v", flag, debug)
				}
			}
		})
	}
}
