package convert_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate"
	"github.com/shaderopt/shaderopt/internal/testkit/glsl"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/internal/testkit/wgsldiff"
)

var scalarLayout = core.Validation{ScalarBlockLayout: true}

func compileText(t *testing.T, stage, source string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shader."+stage)
	if err := os.WriteFile(path, []byte("#version 460\n"+source), 0o600); err != nil {
		t.Fatal(err)
	}
	return glsl.Compile(t, path, "vulkan1.1")
}

// translate also demands that the interpreter finds the result the same as its source.
func translate(t *testing.T, module []byte, options core.Options) core.Result {
	t.Helper()
	options.To, options.Verify, options.Validation = core.WGSL, true, scalarLayout
	result, err := core.Optimize(module, options)
	if err != nil || len(result.Warnings) > result.Stats.AddedFilters {
		t.Fatalf("level %d, minify %t: %v %v", options.Level, options.Minify, err, result.Warnings)
	}
	return result
}

// Each case says in comments what its translation has, and which bindings move.
func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*")
	translations := wgsldiff.Shaders{}
	for _, path := range paths {
		if filepath.Ext(path) == ".spvasm" {
			continue
		}
		module := glsl.Saved(t, path)
		result := translate(t, module, core.Options{Level: core.LevelNone})
		var got, want []string
		for line := range strings.Lines(string(testenv.Read(t, path))) {
			if text, ok := strings.CutPrefix(strings.TrimSpace(line), "// has: "); ok && !strings.Contains(string(result.Code), text) {
				t.Errorf("%s lacks %q:\n%s", path, text, result.Code)
			} else if text, ok := strings.CutPrefix(strings.TrimSpace(line), "// moves: "); ok {
				want = append(want, text)
			}
		}
		for _, moved := range result.MovedBindings {
			got = append(got, fmt.Sprintf("%s %s %d.%d", moved.Kind, moved.Name, moved.To.Group, moved.To.Binding))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s moves %q, not %q", path, got, want)
		}
		for i, options := range []core.Options{{Level: core.LevelNone}, {FlipY: true}, {Minify: true}} {
			translations[fmt.Sprint(filepath.Base(path), i, ".wgsl")] = string(translate(t, module, options).Code)
		}
		comparison, err := core.Verify(module, result.Code, core.Options{Validation: scalarLayout})
		if err != nil || comparison.Verdict != core.Same {
			t.Errorf("%s, given no list of moves: %v %v", path, comparison, err)
		}
	}
	t.Run("Chromium", func(t *testing.T) {
		for name, message := range wgsldiff.Rejected(t, translations) {
			if !strings.Contains(message, "is not allowed in the current environment") {
				t.Errorf("%s: %s", name, message)
			}
		}
	})
}

const depthTexture = `layout(binding = 0) uniform texture2D t; layout(binding = 1) uniform samplerShadow shadow;
	layout(binding = 2) uniform sampler s; layout(location = 0) in vec3 uv; layout(location = 0) out float c;
	#define compared texture(sampler2DShadow(t, shadow), uv)
	`

func TestADepthTextureAtWholeLevels(t *testing.T) {
	const main = "void main() { c = compared + textureLod(sampler2D(t, s), uv.xy, 2).x + textureLod(sampler2D(t, s), uv.xy, int(uv.z)).x; }"
	if _, err := core.Optimize(compileText(t, "frag", depthTexture+main), core.Options{To: core.WGSL}); err != nil {
		t.Error(err)
	}
}

// Each of these was once a difference to the interpreter.
func TestEdgesVerify(t *testing.T) {
	for _, source := range []string{
		"layout(binding = 0) buffer B { float v[2]; }; void main() { v[1] = normalize(v[0] * 1e20); }",
		"layout(push_constant) uniform P { float a[3]; }; layout(binding = 0) buffer B { float o; };" +
			"void main() { o = a[0] + a[1] + a[2]; }",
	} {
		translate(t, compileText(t, "comp", source), core.Options{})
	}
	translate(t, compileText(t, "frag",
		`layout(binding = 0) uniform sampler2D t; layout(location = 0) in vec3 p; layout(location = 0) out vec4 c;
		void main() { c = texture(t, p.xy, p.z); gl_FragDepth = p.z; }`), core.Options{})
}

func TestRefusalsNameTheFeature(t *testing.T) {
	for _, c := range []struct{ feature, stage, source string }{
		{"the stage Geometry", "geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() {}"},
		{"64-bit floats", "comp", "layout(binding = 0) buffer B { double x; }; void main() { x *= 2; }"},
		{"arrays of textures", "frag",
			"layout(binding = 0) uniform sampler2D t[2]; layout(location = 0) out vec4 c; void main() { c = texture(t[1], vec2(0)); }"},
		{"atomics on images", "comp", "layout(binding = 0, r32i) uniform iimage2D i; void main() { imageAtomicAdd(i, ivec2(0), 1); }"},
		{"NoContraction", "comp", "layout(binding = 0) buffer B { float x, y; }; void main() { precise float z = x + y - x; y = z; }"},
		{"PointSize", "vert", "void main() { gl_PointSize = 2; }"},
		{"PointCoord", "frag", "layout(location = 0) out vec2 c; void main() { c = gl_PointCoord; }"},
		{"EarlyFragmentTests", "frag", "layout(early_fragment_tests) in; void main() { gl_SampleMask[0] = 1; }"},
		{"EarlyFragmentTests", "frag", "layout(early_fragment_tests) in; void main() { if (gl_FrontFacing) discard; }"},
		{"EarlyFragmentTests", "frag",
			"#extension GL_EXT_demote_to_helper_invocation: require\n" +
				"layout(early_fragment_tests) in; void main() { if (gl_FrontFacing) demote; }"},
		{"memory barrier", "comp", "layout(binding = 0) buffer B { int x, y; }; void main() { x = 1; memoryBarrier(); y = 1; }"},
		{"pin it with --set", "comp",
			"layout(constant_id = 0) const int n = 2; layout(binding = 0) buffer B { int x; };" +
				"void main() { int a[n]; a[x] = 1; x = a[1]; }"},
		{"not be a whole number", "frag", depthTexture + "void main() { c = compared + textureLod(sampler2D(t, s), uv.xy, 1.5).x; }"},
		{"not be a whole number", "frag", depthTexture + "void main() { c = compared + textureLod(sampler2D(t, s), uv.xy, uv.z).x; }"},
		{"depth texture with a bias", "frag", depthTexture + "void main() { c = compared + texture(sampler2D(t, s), uv.xy, 1).x; }"},
		{"first component", "frag", depthTexture + "void main() { c = compared + textureGather(sampler2D(t, s), uv.xy, 3).x; }"},
		{"workgroupBarrier", "comp",
			"layout(local_size_x = 2) in; layout(binding = 0) buffer B { int x; }; void main() { if (x++ > 0) barrier(); }"},
	} {
		_, err := core.Optimize(compileText(t, c.stage, c.source), core.Options{To: core.WGSL})
		if err == nil || !strings.Contains(err.Error(), c.feature) || core.AsError(err).Kind != core.BadInput {
			t.Errorf("%s: %v", c.feature, err)
		}
	}
}

func TestABarrierMayDependOnABufferThatIsNeverWritten(t *testing.T) {
	module := compileText(t, "comp",
		"layout(local_size_x = 2) in; layout(binding = 0) buffer B { int x; }; void main() { if (x > 0) barrier(); }")
	result, err := core.Optimize(module, core.Options{To: core.WGSL})
	if err != nil || len(result.Warnings) != 1 || !strings.Contains(string(result.Code), "var<storage, read>") {
		t.Errorf("%v %v\n%s", err, result.Warnings, result.Code)
	}
}

func TestVerifyFollowsMovesWhereOnlyDeadCodeIsUnsupported(t *testing.T) {
	module := compileText(t, "frag", `layout(push_constant) uniform P { float x; }; layout(location = 0) out float c;
		void main() { double dead = x; c = x * 2; }`)
	comparison, err := core.Verify(module, translate(t, module, core.Options{}).Code, core.Options{})
	if err != nil || comparison.Verdict != core.Same {
		t.Error(comparison, err)
	}
}

func TestGeneratedModules(t *testing.T) {
	for seed := range uint64(90) {
		options := [...]core.Options{{Level: core.LevelNone}, {}, {Minify: true}}[seed%3]
		t.Run(fmt.Sprint(seed), func(t *testing.T) { translate(t, generate.Shader(seed, generate.Options{WGSL: true}), options) })
	}
}
