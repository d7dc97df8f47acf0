package core_test

import (
	"bytes"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/glsl"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// Each shader of testdata/quality is one that an optimizer can easily make slower. Its first comment says what is right.
func TestNeverWorse(t *testing.T) {
	for name, counts := range map[string]map[string]int{
		"array-by-value-in-loop.wgsl":         {`var \w+: array`: 1, `= a;`: 0},
		"array-let-of-storage.wgsl":           {`g\.cells\[`: 4, `g\.cells;`: 0},
		"array-struct-read-modify-write.wgsl": {`\.hist\[`: 1, `\.hist[^[]`: 0, `\] = \w`: 0},
		"matmul-accumulator.wgsl":             {`var \w+: array`: 0, `s[ab]\[[^=\n]*;`: 16},
		"matmul-fission.wgsl":                 {`var \w+: array`: 0, `s[ab]\[[^=\n]*;`: 16},
		"unroll-quadratic-exits.wgsl":         {`r\[\w+\] = `: 5},
		"unroll-256-exits.comp":               {`OpLoopMerge .* Unroll`: 1, `OpFMul`: 1},
		"unroll-specialization.comp":          {`OpLoopMerge`: 2, `OpFMul`: 1},
	} {
		t.Run(name, func(t *testing.T) {
			path, options := filepath.Join("../testdata/quality", name), core.Options{Verify: true}
			input := testenv.Read(t, path)
			if filepath.Ext(name) != ".wgsl" {
				input, options.To = glsl.Saved(t, path), core.Assembly
			}
			code := optimized(t, input, options)
			for pattern, want := range counts {
				if got := len(regexp.MustCompile(pattern).FindAll(code, -1)); got != want {
					t.Errorf("%s matches %d times, not %d:\n%s", pattern, got, want, code)
				}
			}
		})
	}
}

func TestCopyWithAnotherLayoutIsReadInPlace(t *testing.T) {
	input := glsl.Compile(t, "../testdata/quality/copy-logical-readonly.frag", "vulkan1.2")
	code := optimized(t, input, core.Options{Verify: true, To: core.Assembly})
	if bytes.Contains(code, []byte("OpCopyLogical")) || regexp.MustCompile(`OpVariable .* Function`).Match(code) {
		t.Errorf("the copy is still made:\n%s", code)
	}
}

// loopWith is a shader whose loop has too much in it for -O to unroll it unasked, or so little that it would.
func loopWith(comment string, isLarge bool) []byte {
	bound := "3"
	if isLarge {
		bound = "48"
	}
	return []byte(`@group(0) @binding(0) var<storage, read_write> data: array<f32, 64>;
@compute @workgroup_size(1) fn main() {
  var x = data[63];
  ` + comment + `
  for (var i = 0; i < ` + bound + `; i++) { x = sin(x) * cos(x + data[i]) + exp2(fract(x)) * floor(x * x + 0.5); }
  data[63] = x;
}`)
}

func TestUnrollComments(t *testing.T) {
	for _, c := range []struct {
		comment       string
		isLarge       bool
		loops, copies int
	}{
		{"", true, 1, 1},
		{"// @unroll", true, 0, 48},
		{"//@unroll\r", true, 0, 48},
		{"// @unroll because Metal will not\n// Sums the taps.", true, 0, 48},
		{"// @unroll(4)", true, 1, 4},
		{"// @unroll( 48 )", true, 0, 48},
		{"// @unroll\n@diagnostic(off, derivative_uniformity) @diagnostic(off, subgroup_uniformity)", true, 0, 48},
		{"// Do not write @unroll here.", true, 1, 1},
		{"// @unrolled", true, 1, 1},
		{"// @unroll(many)", true, 1, 1},
		{"", false, 0, 3},
		{"// @unroll(1)", false, 1, 1},
	} {
		code := string(optimized(t, loopWith(c.comment, c.isLarge), core.Options{Verify: true}))
		if loops, copies := strings.Count(code, "for ("), strings.Count(code, "sin("); loops != c.loops || copies != c.copies {
			t.Errorf("%q: %d loops and %d copies, not %d and %d", c.comment, loops, copies, c.loops, c.copies)
		}
	}
}

func TestDisable(t *testing.T) {
	input := loopWith("", false)
	if code := optimized(t, input, core.Options{Disable: []string{"loop-unroll"}}); !bytes.Contains(code, []byte("for (")) {
		t.Errorf("the loop was unrolled:\n%s", code)
	}
	_, err := core.Optimize(input, core.Options{Disable: []string{"loop-unrol"}})
	if err == nil || !strings.Contains(err.Error(), "loop-unroll") {
		t.Errorf("the error should list the passes: %v", err)
	}
}

// Whichever pass is left out, the rest of the level still gives a right result.
func TestEachPassCanBeDisabled(t *testing.T) {
	_, err := core.Optimize(loopWith("", false), core.Options{Disable: []string{"?"}})
	passes := slices.Compact(regexp.MustCompile(`[a-z]+(-[a-z]+)+`).FindAllString(err.Error(), -1))
	if len(passes) < 10 {
		t.Fatalf("too few passes in %q", err)
	}
	for _, name := range []string{"array-by-value-in-loop.wgsl", "unroll-quadratic-exits.wgsl"} {
		input := testenv.Read(t, filepath.Join("../testdata/quality", name))
		for _, pass := range passes {
			optimized(t, input, core.Options{Disable: []string{pass}, Verify: true})
		}
	}
}

func TestFastMathKeepsAnOrderThatAvoidsOverflow(t *testing.T) {
	for _, test := range []struct{ scalar, value, kept string }{
		{"f16", "d[1] / u.x / u.y", `d\[1\] / \w+\.x / \w+\.y`},
		{"f16", "d[1] * 300 * u.x * 400", `d\[1\] \* 300\.0 \* \w+\.x \* 400\.0`},
		{"f32", "d[1] * 1e-30 * u.x * 1e-30", `d\[1\] \* 1e-30 \* \w+\.x \* 1e-30`},
		{"f32", "select(d[1], d[2], vec4(length(d[3]) < 1e30))", `length\(d\[3\]\) < 1e\+30`},
	} {
		source := strings.ReplaceAll(`enable f16;
			@group(0) @binding(0) var<storage, read_write> d: array<vec4<T>, 4>;
			@group(0) @binding(1) var<uniform> u: vec4<T>;
			@compute @workgroup_size(1) fn main() { d[0] = `+test.value+`; }`, "T", test.scalar)
		if code := toWGSL(t, source, "-O --fast-math --verify"); !regexp.MustCompile(test.kept).MatchString(code) {
			t.Errorf("%s became\n%s", test.value, code)
		}
	}
}

func TestAnArrayLayerStaysAnInteger(t *testing.T) {
	code := toWGSL(t, `@group(0) @binding(0) var layers: texture_2d_array<f32>;
		@group(0) @binding(1) var linear: sampler;
		@fragment fn main(@location(0) at: vec3f, @location(1) @interpolate(flat) layer: u32) -> @location(0) vec4f {
			return textureSample(layers, linear, at.xy, layer);
		}`, "-O")
	if !strings.Contains(code, "textureSample(layers, linear, at.xy, layer)") {
		t.Error(code)
	}
}

// A driver inlines everything, so copies of a large helper would only make the download larger.
func TestLargeHelperStaysAFunctionInWGSL(t *testing.T) {
	source := []byte(`@group(0) @binding(0) var<storage, read_write> data: array<f32, 8>;
fn large(p: f32) -> f32 { var x = p; ` + strings.Repeat("x = sin(x) * p + 0.5;", 40) + ` return x; }
fn small(p: f32) -> f32 { return p * p; }
@compute @workgroup_size(1) fn main() { data[0] = small(large(small(large(large(large(data[1])))))); }`)
	code := optimized(t, source, core.Options{Verify: true})
	if bytes.Count(code, []byte("sin(")) != 40 || bytes.Contains(code, []byte("small(")) {
		t.Errorf("only the small helper should be inlined:\n%s", code)
	}
	if code = optimized(t, source, core.Options{To: core.Assembly}); bytes.Contains(code, []byte("OpFunctionCall")) {
		t.Errorf("SPIR-V should have no call:\n%s", code)
	}
}

func TestATexelIsReadWithTheReadsBesideIt(t *testing.T) {
	const source = `@group(0) @binding(0) var<storage, read_write> d: array<vec4f, 64>;
		@group(0) @binding(1) var image: texture_2d<f32>;
		@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) i: u32) {
			let old = textureLoad(image, vec2(i), 0);
			let mine = d[i];
			if mine.x > mine.y { d[i] = old * mine; }
		}`
	code := toWGSL(t, source, "--minify --verify")
	if !regexp.MustCompile(`textureLoad.*\bif\b`).MatchString(code) {
		t.Errorf("the texel is read only in the branch, after a wait for the buffer:\n%s", code)
	}
}

func TestMinifyKeepsAShortDivisor(t *testing.T) {
	const source = `@group(0) @binding(0) var<storage, read_write> d: vec4f;
		@compute @workgroup_size(1) fn main() { d /= 1024; }`
	if code := toWGSL(t, source, "--minify --verify"); !strings.Contains(code, "1024") {
		t.Errorf("the divisor became a longer factor:\n%s", code)
	}
}
