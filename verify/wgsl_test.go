package verify_test

import (
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
)

// A case is a shader A, and a replacement in its text that makes B.
func TestVerdictsOnWGSL(t *testing.T) {
	const (
		longBranch = `@group(0) @binding(0) var<uniform> mode: i32;
			@fragment fn main(@location(0) p: vec2f) -> @location(0) vec4f {
				if mode != 1 { return vec4f(p, 0, 1); }
				var s = 0.0;
				for (var i = 0; i < 512; i++) { s += p.x * f32(i); }
				return vec4f(s, 0, 0, 1);
			}`
		buffer  = "@group(0) @binding(0) var<storage, read_write> o: array<u32, 4>;"
		counted = buffer + "@compute @workgroup_size(1) fn main() {" +
			"var s = 0u; for (var i = 0u; i < (o[0] | o[2]); i++) { s += i; } o[1] = s; }"
		heavy = buffer + `@compute @workgroup_size(1) fn quick() { o[0] = 1; }
			@compute @workgroup_size(1) fn heavy() { var s = o[1]; for (var i = 0u; i < 3000000; i++) { s = s * 3 + i; } o[0] = s; }`
		stages = `override j = 3.0; override k = 3.0; override twice = 2 * k; override unused = 1;
			struct V { @builtin(position) @invariant p: vec4f, @location(0) @interpolate(linear, centroid) c: vec4f }
			@vertex fn v(@location(0) p: vec4f) -> V { return V(p, p); }
			@fragment fn f(@location(0) @interpolate(flat) c: vec4f) -> @location(0) vec4f { return c * k + vec4f(j, twice, 0, 0); }`
		library = "override k = 1.0; fn f(x: f32) -> f32 { return x * k; }"
	)
	for _, c := range []struct {
		a, old, new string
		verdict     core.Verdict
		detail      string
	}{
		{longBranch, "vec4f(s,", "vec4f(777,", core.Different, "B gives 777"},
		{longBranch, "", "", core.Same, ""},
		{strings.Replace(longBranch, "512", "100000000", 1), "vec4f(s,", "vec4f(777,", core.Skipped, "does not end in time on"},
		{counted, "", "", core.Same, "huge values"},
		{counted, "(o[0] | o[2])", "min(o[0] | o[2], 1000)", core.Skipped, "does not end in time on"},
		{heavy, "o[0] = s", "o[0] = 12345", core.Skipped, "heavy: A does not end in time"},
		{longBranch + "@compute @workgroup_size(1) fn idle() {}", "", "", core.Same, ""},
		{stages, "", "", core.Same, ""},
		{stages, "override j = 3.0; override k = 3.0;", "override k = 3.0; override j = 3.0;", core.Same, ""},
		{stages, "override j", "override extra = 1; override j", core.Same, ""},
		{stages, "(flat)", "(flat, first)", core.Same, ""},
		{stages, "(flat)", "(flat, either)", core.Different, "f: the input at location 0"},
		{stages, "@interpolate(flat)", "", core.Different, "f: the input at location 0"},
		{stages, "linear, centroid", "linear", core.Different, "v: the output at location 0"},
		{stages, "@invariant", "", core.Different, "invariant only in A"},
		{stages, "override unused = 1;", "", core.Different, "B lacks the override unused"},
		{stages, "override j = 3.0", "@id(7) override j = 3.0", core.Different, "B lacks the override j"},
		{stages, "override j = 3.0", "override j: f32", core.Different, "a default only in A"},
		{stages, "unused = 1", "unused = 1u", core.Different, "i32 in A, and u32 in B"},
		{stages, "vec4f(j,", "vec4f(k,", core.Different, "A gives"},
		{stages, "j, twice,", "j, 2 * k,", core.Different, "with override twice set to 3"},
		{stages, "fn v(", "fn v(@location(1) more: f32, ", core.Different, "only B has an input"},
		{library, "", "", core.Skipped, "a library"},
		{library, "override", "const", core.Different, "B lacks the override k"},
		{library, "x * k", "missing", core.Different, "B is invalid"},
	} {
		got, err := core.Verify([]byte(c.a), []byte(strings.Replace(c.a, c.old, c.new, 1)), core.Options{})
		if err != nil || got.Verdict != c.verdict || !strings.Contains(got.Detail, c.detail) {
			t.Errorf("%q to %q: %s: %s (%v); want %s: %s", c.old, c.new, got.Verdict, got.Detail, err, c.verdict, c.detail)
		}
	}
	result, err := core.Optimize([]byte(heavy), core.Options{Verify: true})
	if err != nil || len(result.Warnings) != 1 || !strings.HasPrefix(result.Warnings[0].Message, core.NotVerified+"heavy") {
		t.Errorf("--verify gives %v, %v", result.Warnings, err)
	}
}

// No run shows these differences, but a pipeline or its bind groups would.
func TestInterfacesAreCompared(t *testing.T) {
	const a = `@group(0) @binding(0) var<uniform> u: array<vec4f, 2>;
		@group(0) @binding(1) var<storage, read> r: f32;
		@group(1) @binding(0) var t: texture_2d<f32>;
		@group(1) @binding(1) var w: texture_storage_2d<rgba8unorm, write>;
		@group(2) @binding(0) var<uniform> idle: f32;
		@group(2) @binding(1) var<uniform> unused: f32;
		struct Out { @location(0) c: vec4f, }
		@fragment fn main() -> Out {
			_ = idle;
			var out: Out;
			out.c = u[0] * r + f32(textureNumLevels(t));
			textureStore(w, vec2u(), u[1]);
			return out;
		}`
	for _, c := range []struct {
		old, new, detail string
		inVulkanToo      bool
	}{
		{"<uniform> u:", "<storage> u:", "binding 0 is a uniform buffer in A", true},
		{"@binding(0) var t", "@binding(7) var t", "group 1, binding", true},
		{"texture_2d<", "texture_3d<", "group 1, binding 0 is", true},
		{"rgba8unorm", "rgba16float", "rgba16float", true},
		{"vec4f, }", "vec4f, @builtin(frag_depth) d: f32 }", "only B has the output", true},
		{"vec4f, }", "vec4f, @location(1) d: f32 }", "only B has the output at location 1", true},
		{"storage, read>", "storage, read_write>", "read-only-storage buffer in A", false},
		{"vec4f, 2>", "vec4f, 3>", "B needs a larger buffer", false},
		{"_ = idle;", "", "only A uses group 2, binding 0", false},
		{"_ = idle;", "_ = idle; _ = unused;", "only B uses group 2, binding 1", false},
		{"main()", "main(@builtin(sample_index) i: u32)", "sample_index", false},
		{"@group(0)", "enable f16; @group(0)", "only B needs the feature shader-f16", false},
	} {
		pairs := [][2][]byte{{[]byte(a), []byte(strings.Replace(a, c.old, c.new, 1))}}
		if c.inVulkanToo {
			pairs = append(pairs, [2][]byte{asSPIRV(t, pairs[0][0]), asSPIRV(t, pairs[0][1])})
		}
		for _, pair := range pairs {
			got, err := core.Verify(pair[0], pair[1], core.Options{})
			if err != nil || got.Verdict != core.Different || !strings.Contains(got.Detail, c.detail) {
				t.Errorf("%q to %q: %s: %s (%v); want %s", c.old, c.new, got.Verdict, got.Detail, err, c.detail)
			}
		}
	}
}

func asSPIRV(t *testing.T, source []byte) []byte {
	t.Helper()
	result, err := core.Optimize(source, core.Options{Level: core.LevelNone, To: core.SPIRV})
	if err != nil {
		t.Fatal(err)
	}
	return result.Code
}
