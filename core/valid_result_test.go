package core_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/glsl"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// compileEdge compiles a shader of testdata/edges for an environment.
func compileEdge(t *testing.T, name, env string) []byte {
	t.Helper()
	return glsl.Compile(t, filepath.Join("../testdata/edges", name), env)
}

func optimizeWith(t *testing.T, input []byte, flags string) (core.Result, error) {
	t.Helper()
	options, err := core.ParseFlags(strings.Fields(flags))
	if err != nil {
		t.Fatal(err)
	}
	return core.Optimize(input, options)
}

func TestResultsAreValidAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		name, env, flags string
		text             string // which the result has so many times
		count            int
	}{
		{"constant-offset.frag.hlsl", "vulkan1.1", "--legalize-hlsl -O", "ConstOffset", 1},
		{"constant-offset.frag.hlsl", "vulkan1.1", "--legalize-hlsl", "ConstOffset", 1},
		{"cooperative-matrix-order.comp", "vulkan1.3", "-O", "LocalSizeId", 1},
		{"cooperative-matrix-order.comp", "vulkan1.3", "-O0", "LocalSizeId", 1},
		{"split-nonuniform.frag", "vulkan1.1", "--split-combined-image-sampler", "OpSampledImage", 2},
		{"passthrough.geom", "vulkan1.1", "-O", " PassthroughNV", 2},
		{"passthrough.geom", "vulkan1.1", "--remove-unused-interface-variables -Os", " PassthroughNV", 2},
	} {
		result, err := optimizeWith(t, compileEdge(t, c.name, c.env), c.flags+" --target-env="+c.env)
		if err != nil {
			t.Fatal(c.name, err)
		}
		if text, _ := core.Disassemble(result.Code, core.Options{}); strings.Count(string(text), c.text) != c.count {
			t.Errorf("%s %s: want %q %d times:\n%s", c.name, c.flags, c.text, c.count, text)
		}
		judge := exec.Command(testenv.Tool(t, "spirv-val"), "--target-env", c.env, "-")
		judge.Stdin = bytes.NewReader(result.Code)
		if log, err := judge.CombinedOutput(); err != nil {
			t.Errorf("%s %s: %s", c.name, c.flags, log)
		}
	}
}

func TestAnOffsetThatVariesCannotBeLegalized(t *testing.T) {
	input := compileEdge(t, "varying-offset.frag.hlsl", "vulkan1.1")
	const flags = "--legalize-hlsl --target-env=vulkan1.1"
	if _, err := optimizeWith(t, input, flags); err == nil || core.AsError(err).Kind != core.BadInput ||
		!strings.Contains(err.Error(), "Offset") {
		t.Errorf("got %v", err)
	}
	result, err := optimizeWith(t, input, flags+" --allow-offset-texture-operand")
	if err != nil {
		t.Fatal(err)
	}
	if err := core.Validate(result.Code, vulkan); err == nil || !strings.Contains(err.Error(), "only a gather takes Offset") {
		t.Errorf("validation gives %v", err)
	}
}

func TestAWorkgroupMatrixComesAfterTheSize(t *testing.T) {
	text, err := optimizeWith(t, compileEdge(t, "cooperative-matrix-order.comp", "vulkan1.3"), "-O --to=spvasm")
	if err != nil {
		t.Fatal(err)
	}
	const size = "%uint_1 = OpConstant %uint 1\n"
	late := strings.Replace(strings.Replace(string(text.Code), size, "", 1), "%main = OpFunction", size+"%main = OpFunction", 1)
	if err := core.Validate([]byte(late), core.Options{}); err == nil || !strings.Contains(err.Error(), "is a workgroup's size") {
		t.Errorf("got %v", err)
	}
}

func TestChannelsThatAWriteLeavesOutAreNotCompared(t *testing.T) {
	result, err := optimizeWith(t, compileEdge(t, "unwritten-alpha.comp.hlsl", "vulkan1.1"), "--legalize-hlsl -O --verify --to=wgsl")
	if err != nil || len(result.Warnings) > 0 {
		t.Error(err, result.Warnings)
	}
}

func TestVulkanGetsWhatWebGPUDoesByItself(t *testing.T) {
	source := testenv.Read(t, "../testdata/edges/bias-and-depth.wgsl")
	result, err := optimizeWith(t, source, "--verify --to=spvasm --target-env=vulkan1.1")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{"%float_n16 %float_15_98", "%float_0 %float_1\n", " Floor "} {
		if !strings.Contains(string(result.Code), text) {
			t.Errorf("no %q in\n%s", text, result.Code)
		}
	}
}

// Transforming the innermost loops of a nest that is just within SPIR-V's limit takes it past that.
func TestAResultPastALimitIsNoInternalFault(t *testing.T) {
	const depth = 1020
	source := `OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %main "main" %out OpDecorate %out Location 0
		%void = OpTypeVoid %action = OpTypeFunction %void %bool = OpTypeBool %float = OpTypeFloat 32 %one = OpConstant %float 1
		%pointer = OpTypePointer Output %float %out = OpVariable %pointer Output
		%main = OpFunction %void None %action %entry = OpLabel `
	const head = `OpBranch %head# %head# = OpLabel %x# = OpLoad %float %out %goes# = OpFOrdLessThan %bool %x# %one
		OpLoopMerge %merge# %next# None OpBranchConditional %goes# %body# %merge#
		%body# = OpLabel %y# = OpFAdd %float %x# %one OpStore %out %y# `
	const tail = `OpBranch %next# %next# = OpLabel OpBranch %head# %merge# = OpLabel `
	var heads, tails strings.Builder
	for i := range depth {
		heads.WriteString(strings.ReplaceAll(head, "#", strconv.Itoa(i)))
		tails.WriteString(strings.ReplaceAll(tail, "#", strconv.Itoa(depth-1-i)))
	}
	input := []byte(source + heads.String() + tails.String() + "OpReturn OpFunctionEnd")

	_, err := optimizeWith(t, input, "-O")
	if err == nil || core.AsError(err).Kind != core.BadInput || !strings.Contains(err.Error(), "nesting") {
		t.Errorf("-O: %v", err)
	}
	if _, err := optimizeWith(t, input, "-Os"); err != nil {
		t.Errorf("-Os, which the message advises: %v", err)
	}
}
