package core_test

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
)

// costOf estimates a fragment shader whose body starts on line 6, and leaves its colour in c.
func costOf(t *testing.T, body string) core.EntryPointCost {
	t.Helper()
	costs, err := core.Cost(fragmentWith(body), core.Options{})
	if err != nil || len(costs) != 1 {
		t.Fatal(costs, err)
	}
	return costs[0]
}

func fragmentWith(body string) []byte {
	return []byte(`struct U { m: mat4x4f, n: i32, k: f32 }
@group(0) @binding(0) var<uniform> u: U;
@group(0) @binding(1) var image: texture_2d<f32>;
@fragment fn main(@location(0) p: vec4f) -> @location(0) vec4f {
  var c = p;
` + body + `
  return c;
}`)
}

func TestCostsAreInOrder(t *testing.T) {
	for _, cheapThenDear := range [][2]string{
		{"c.x *= p.y;", "c *= p.y;"},
		{"c *= p.y;", "c = u.m * c;"},
		{"c *= c;", "c = pow(c, p);"},
		{"c = u.m * (u.m * c);", "c = u.m * u.m * c;"},
		{"c.x = f32(i32(p.x) / 4);", "c.x = f32(i32(p.x) / u.n);"},
		{"c += p.yzwx;", "c += textureLoad(image, vec2i(p.xy), 0);"},
		{
			"c = textureLoad(image, vec2i(p.xy), 0) + textureLoad(image, vec2i(p.zw), 0);",
			"c = textureLoad(image, vec2i(textureLoad(image, vec2i(p.xy), 0).xy), 0);", // it waits twice
		},
		{"for (var i = 0; i < 4; i++) { c = sin(c); }", "for (var i = 0; i < 40; i++) { c = sin(c); }"},
		{"if u.k > 0 { c = sin(c); } else { c = cos(c); }", "if p.x > 0 { c = sin(c); } else { c = cos(c); }"},
	} {
		cheap, dear := costOf(t, cheapThenDear[0]), costOf(t, cheapThenDear[1])
		if cheap.Cycles >= dear.Cycles {
			t.Errorf("%s costs %d, and %s only %d", cheapThenDear[0], cheap.Cycles, cheapThenDear[1], dear.Cycles)
		}
	}
}

func TestAVertexShaderWaitsForItsVaryingsAndUniforms(t *testing.T) {
	previous := int64(0)
	for _, shader := range []string{
		"@vertex fn main(@location(0) p: vec4f) -> @builtin(position) vec4f { return p; }",
		"@vertex fn main(@location(0) p: vec4f) -> Out { return Out(p, p.x); }",
		"@vertex fn main(@location(0) p: vec4f) -> Out { return Out(p, u); }",
	} {
		costs, err := core.Cost([]byte(`struct Out { @builtin(position) p: vec4f, @location(0) x: f32 }
			@group(0) @binding(0) var<uniform> u: f32;`+shader), core.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if costs[0].Cycles < previous+15 {
			t.Errorf("%s costs %d, after %d", shader, costs[0].Cycles, previous)
		}
		previous = costs[0].Cycles
	}
}

func TestWhatEveryDriverRemovesIsFree(t *testing.T) {
	plain := costOf(t, "c = sin(c);")
	padded := costOf(t, "let unused = exp(c); let one = 3.0 - 2.0; if one < 0 { c = tan(c); } c = sin(c * one);")
	if plain.Cycles != padded.Cycles {
		t.Errorf("%d cycles, not %d", padded.Cycles, plain.Cycles)
	}
}

func TestCostCounts(t *testing.T) {
	got := costOf(t, `var table: array<f32, 40>;
for (var i = 0; i < 5; i++) { c += textureLoad(image, vec2i(c.xy), 0); }
for (var i = 0; i < u.n; i += u.n / 8 + 1) { if i > 2 { table[i] = c.x; } }
if p.x > 0 { c.x = table[u32(p.y)] + exp(p.w) + sin(p.z); }`)
	if got.Samples != 5 || got.Loops != 2 || got.GuardedLoops != 1 || got.DivergentBranches != 1 || got.Stage != "fragment" {
		t.Errorf("%+v", got)
	}
	if want := []core.ArrayCost{{Name: "table", Line: 6, Bytes: 160}}; !reflect.DeepEqual(got.Arrays, want) {
		t.Errorf("arrays: %+v", got.Arrays)
	}
	if dearest := got.Lines[0]; dearest.Line != 7 {
		t.Errorf("lines: %+v", got.Lines)
	}
}

func TestCostLinesEndAsInWGSL(t *testing.T) {
	source := fragmentWith("c = sin(c);\nc = pow(c, p);")
	for _, lineBreak := range []string{"\n", "\r\n", "\r", "\u2028"} {
		costs, err := core.Cost(bytes.ReplaceAll(append([]byte("\ufeff"), source...), []byte("\n"), []byte(lineBreak)), core.Options{})
		if err != nil || costs[0].Lines[0].Line != 7 {
			t.Errorf("%q: %+v, %v", lineBreak, costs, err)
		}
	}
}

func TestRegistersCountLanesAndKeepUniformValuesApart(t *testing.T) {
	const loop = "for (var i = 0; i < u.n; i++) { m = m * m; } c = m * c;"
	own := costOf(t, "var m = mat4x4f(p, p.yzwx, p.zwxy, -p);"+loop)
	shared := costOf(t, "c = u.m * c;")
	if own.Registers < 16 || shared.Registers >= 16 || shared.UniformRegisters < 16 {
		t.Errorf("a matrix of its own: %+v\na uniform one: %+v", own, shared)
	}
}

func TestOptimizeReportsCosts(t *testing.T) {
	input := fragmentWith("c = u.m * transpose(u.m) * u.m * c;")
	result, err := core.Optimize(input, core.Options{Cost: true, FastMath: true})
	if err != nil || len(result.Costs) != 1 {
		t.Fatal(result.Costs, err)
	}
	if change := result.Costs[0]; change.After.Cycles >= change.Before.Cycles*2/3 {
		t.Errorf("%d cycles before, and %d after", change.Before.Cycles, change.After.Cycles)
	}
}

func TestAResultThatIsTooLargeToEstimateIsStillGiven(t *testing.T) {
	name := strings.Repeat("long", 1000)
	source := "@group(0) @binding(0) var<storage, read_write> " + name + `: array<u32>;
		@compute @workgroup_size(1) fn main() {
			// @unroll
			for (var i = 0u; i < 600; i++) { ` + name + `[i] = i; }
		}`
	result, err := core.Optimize([]byte(source), core.Options{Cost: true})
	if err != nil || len(result.Code) <= core.MaxWGSLBytes {
		t.Fatal(len(result.Code), err)
	}
	if len(result.Costs) != 0 || len(result.Warnings) != 1 || !strings.Contains(result.Warnings[0].Message, "not estimated") {
		t.Error(result.Costs, result.Warnings)
	}
}
