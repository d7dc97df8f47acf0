package opt_test

import (
	"bytes"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// A shader is the parts of a fragment shader that differ from test to test. It stores %result to its one output.
type shader struct{ head, modes, notes, globals, functions, main string }

func (s shader) source() []byte {
	return []byte(`; SPIR-V
; Version: 1.0
OpCapability Shader
` + s.head + `
%glsl = OpExtInstImport "GLSL.std.450"
OpMemoryModel Logical GLSL450
OpEntryPoint Fragment %main "main" %color %out %which
` + s.modes + `
OpExecutionMode %main OriginUpperLeft
` + s.notes + `
OpDecorate %color Location 0
OpDecorate %which Location 1
OpDecorate %which Flat
OpDecorate %out Location 0
%void = OpTypeVoid
%bool = OpTypeBool
%int = OpTypeInt 32 1
%uint = OpTypeInt 32 0
%float = OpTypeFloat 32
%v2 = OpTypeVector %float 2
%v4 = OpTypeVector %float 4
%image = OpTypeImage %float 2D 0 0 0 1 Unknown
%sampler = OpTypeSampler
%combined = OpTypeSampledImage %image
%i0 = OpConstant %int 0
%i1 = OpConstant %int 1
%i2 = OpConstant %int 2
%i3 = OpConstant %int 3
%half = OpConstant %float 0.5
%uv = OpConstantComposite %v2 %half %half
%images = OpTypeArray %image %i3
%pImage = OpTypePointer UniformConstant %image
%pImages = OpTypePointer UniformConstant %images
%pSampler = OpTypePointer UniformConstant %sampler
%pCombined = OpTypePointer UniformConstant %combined
%fImage = OpTypePointer Function %image
%fV4 = OpTypePointer Function %v4
%uV4 = OpTypePointer Uniform %v4
%iV4 = OpTypePointer Input %v4
%iInt = OpTypePointer Input %int
%oV4 = OpTypePointer Output %v4
%color = OpVariable %iV4 Input
%which = OpVariable %iInt Input
%out = OpVariable %oV4 Output
%procedure = OpTypeFunction %void
` + s.globals + `
%main = OpFunction %void None %procedure
%entry = OpLabel
` + strings.Replace(s.main, "INPUTS", inputs, 1) + `
OpStore %out %result
OpReturn
OpFunctionEnd
` + s.functions)
}

// inputs is what INPUTS stands for in a shader's main, after its variables.
const inputs = `%c = OpLoad %v4 %color
%n = OpLoad %int %which
%positive = OpSGreaterThan %bool %n %i0`

func bind(variable string, binding int) string {
	return fmt.Sprintf("OpDecorate %%%s DescriptorSet 0\nOpDecorate %%%[1]s Binding %d\n", variable, binding)
}

// A result is a valid module that came from running flags on an input.
type result struct {
	t            *testing.T
	input, code  []byte
	text         string
	inputOptions core.Options
}

func parse(t *testing.T, flags ...string) core.Options {
	t.Helper()
	options, err := core.ParseFlags(flags)
	if err != nil {
		t.Fatal(err)
	}
	return options
}

func run(t *testing.T, input []byte, flags ...string) result {
	t.Helper()
	options := parse(t, append(flags, "--to=spv")...)
	out, err := core.Optimize(input, options)
	if err != nil {
		t.Fatal(err)
	}
	text, err := core.Disassemble(out.Code, core.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := core.Validate(out.Code, core.Options{Validation: core.Validation{TargetEnv: options.Validation.TargetEnv}}); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return result{t, input, out.Code, string(text), options}
}

// has checks how often a regular expression matches the disassembly.
func (r result) has(count int, pattern string) result {
	r.t.Helper()
	if got := len(regexp.MustCompile(pattern).FindAllString(r.text, -1)); got != count {
		r.t.Errorf("%q matches %d times, want %d:\n%s", pattern, got, count, r.text)
	}
	return r
}

func (r result) behavesLike(other []byte) result {
	r.t.Helper()
	if got, err := core.Verify(other, r.code, r.inputOptions); err != nil || got.Verdict != core.Same {
		r.t.Errorf("%s: %s %v\n%s", got.Verdict, got.Detail, err, r.text)
	}
	return r
}

func (r result) behavesAsBefore() result {
	r.t.Helper()
	return r.behavesLike(r.input)
}

func refuses(t *testing.T, input []byte, reason string, flags ...string) {
	t.Helper()
	_, err := core.Optimize(input, parse(t, flags...))
	if err == nil || !strings.Contains(err.Error(), reason) || core.AsError(err).Kind == core.Internal {
		t.Errorf("%v: got %v, want an error with %q", flags, err, reason)
	}
}

// spirvVal is the peer's complaint about a module, or empty.
func spirvVal(t *testing.T, code []byte, flags ...string) string {
	t.Helper()
	command := exec.Command(testenv.Tool(t, "spirv-val"), append(flags, "-")...)
	command.Stdin = bytes.NewReader(code)
	out, err := command.CombinedOutput()
	if err == nil {
		return ""
	}
	return err.Error() + ": " + string(out)
}

// assemble makes no check, so it also takes what is invalid.
func assemble(t *testing.T, text []byte) []byte {
	t.Helper()
	code, err := core.Assemble(text, core.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return code
}
