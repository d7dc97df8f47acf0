package core

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/base/jsonw"
	"github.com/shaderopt/shaderopt/internal/testkit/generate"
)

func TestVerify(t *testing.T) {
	shader := generate.Shader(1, generate.Options{})
	text, err := Optimize(shader, Options{Level: LevelNone, To: Assembly})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		b    []byte
		want Verdict
	}{
		"in another language": {text.Code, Same},
		"changed":             {[]byte(strings.ReplaceAll(string(text.Code), "OpIAdd", "OpISub")), Different},
		"truncated":           {shader[:len(shader)-1], Different},
	} {
		got, err := Verify(shader, c.b, Options{})
		if err != nil || got.Verdict != c.want {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
		var w jsonw.Writer
		var parsed Comparison
		if got.WriteJSON(&w); json.Unmarshal(w.Bytes, &parsed) != nil || parsed.Detail != got.Detail || parsed.Steps != got.Steps {
			t.Errorf("%s: %s", name, w.Bytes)
		}
	}
	if _, err := Verify(shader[:len(shader)-1], shader, Options{}); err == nil || AsError(err).Kind != BadInput {
		t.Errorf("an invalid A gives %v", err)
	}
}

// No pass is known to be wrong, so the test relies on one that changes results on purpose.
func TestVerifyNamesTheGuiltyPass(t *testing.T) {
	const shader = `OpCapability Shader
		OpMemoryModel Logical GLSL450
		OpEntryPoint Fragment %main "main" %in %out
		OpExecutionMode %main OriginUpperLeft
		OpDecorate %in Location 0
		OpDecorate %out Location 0
		%void = OpTypeVoid
		%signature = OpTypeFunction %void
		%float = OpTypeFloat 32
		%zero = OpConstant %float 0
		%input = OpTypePointer Input %float
		%output = OpTypePointer Output %float
		%in = OpVariable %input Input
		%out = OpVariable %output Output
		%main = OpFunction %void None %signature
		%start = OpLabel
		%x = OpLoad %float %in
		%y = OpFMul %float %x %zero
		OpStore %out %y
		OpReturn
		OpFunctionEnd`
	options := Options{Passes: []string{"strip-debug", "simplify-instructions", "eliminate-dead-code-aggressive"}, FastMath: true, Verify: true}
	if _, err := Optimize([]byte(shader), options); err != nil {
		t.Fatal(err)
	}
	options.Exact = true
	if _, err := Optimize([]byte(shader), options); err == nil || !strings.Contains(err.Error(), "(step 2 of 3) changed the shader's behaviour") {
		t.Errorf("got %v", err)
	}
}

func TestVerifySkipsPassesThatMoveBindings(t *testing.T) {
	options := Options{Passes: []string{"switch-descriptorset=0:3", PassSpeed}, Verify: true}
	result, err := Optimize(generate.Shader(1, generate.Options{}), options)
	if err != nil || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0].Message, "up to switch-descriptorset") {
		t.Errorf("got %v, %v", result.Warnings, err)
	}
}

// A hash of a rounded value chooses the place of a store. Noise moves the store too, but hardly to where B has it.
func TestFastMathMayMoveAScatteredStore(t *testing.T) {
	shader := func(scaled, steady string) []byte {
		return []byte(`@group(0) @binding(0) var<storage, read_write> d: array<u32, 4200>;
			@group(0) @binding(1) var<uniform> x: f32;
			@compute @workgroup_size(1) fn main() {
				for (var i = 0; i < 100; i++) { d[4096 + i] = ` + steady + `; }
				var sum = 0u;
				for (var i = 1; i < 9; i++) { sum = sum * 31 + bitcast<u32>((x + f32(i)) ` + scaled + `); }
				d[(sum * 2654435761) >> 20] = 1000;
			}`)
	}
	a := shader("/ 3", "7")
	if got, err := Verify(a, shader("* 0.33333334", "7"), Options{FastMath: true}); err != nil || got.Verdict != Skipped {
		t.Errorf("a store that rounding moves: %+v, %v", got, err)
	}
	if got, err := Verify(a, shader("* 0.33333334", "8"), Options{FastMath: true}); err != nil || got.Verdict != Different {
		t.Errorf("a wrong constant beside it: %+v, %v", got, err)
	}
}
