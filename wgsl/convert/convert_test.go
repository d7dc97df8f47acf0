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
	"github.com/shaderopt/shaderopt/internal/testkit/naga"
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
	isUnverified := func(d core.Diagnostic) bool { return strings.HasPrefix(d.Message, core.NotVerified) }
	if err != nil || slices.ContainsFunc(result.Warnings, isUnverified) {
		t.Fatalf("level %d, minify %t: %v %v", options.Level, options.Minify, err, result.Warnings)
	}
	return result
}

// Each case says in comments what its translation has, which bindings move, and what else changes.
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
			} else if text, ok := strings.CutPrefix(strings.TrimSpace(line), "// changes: "); ok {
				want = append(want, text)
			}
		}
		for _, moved := range result.MovedBindings {
			got = append(got, fmt.Sprintf("%s %s %d.%d", moved.Kind, moved.Name, moved.To.Group, moved.To.Binding))
		}
		for _, change := range result.InterfaceChanges {
			got = append(got, strings.TrimSpace(fmt.Sprint(change.Kind, " ", change.Name, " ", change.Value)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s moves and changes %q, not %q", path, got, want)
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

func TestAllChannelsOfADepthTexture(t *testing.T) {
	const main = `void main() {
		vec4 v = texture(sampler2D(t, s), uv.xy) + texelFetch(sampler2D(t, s), ivec2(uv), 0) + textureGather(sampler2D(t, s), uv.xy);
		c = compared + dot(v, vec4(1, 2, 3, 4));
	}`
	translate(t, compileText(t, "frag", depthTexture+main), core.Options{})
}

func TestNagaTakesAnInfiniteHalf(t *testing.T) {
	module := compileText(t, "comp", `#extension GL_EXT_shader_explicit_arithmetic_types : require
		layout(binding = 0) buffer B { float f; }; void main() { f = max(float16_t(-1.0 / 0.0), float16_t(f)); }`)
	naga.Builds(t, string(translate(t, module, core.Options{}).Code))
}

func TestNarrowIntegersInLoopsAndBranches(t *testing.T) {
	module := compileText(t, "comp", `#extension GL_EXT_shader_explicit_arithmetic_types : require
		layout(binding = 0) buffer B { uint w[4]; };
		void main() {
			for (uint16_t i = uint16_t(65530); i != uint16_t(2) && w[1] < 40; i++, w[1]++) w[2] += i;
			int8_t a = int8_t(w[0]), b = int8_t(100);
			if (w[3] > 2) { a += b; b = a * b; w[1] = 0; }
			w[0] = a + 1000 * b;
		}`)
	for _, level := range []core.Level{core.LevelNone, core.LevelSpeed, core.LevelSize} {
		translate(t, module, core.Options{Level: level})
	}
}

func TestBarriersUnderAComponentOfASharedVector(t *testing.T) {
	module := compileText(t, "comp", `layout(local_size_x = 4) in; layout(binding = 0) buffer B { uint o[8]; };
		shared uvec2 one, many[2];
		void main() {
			uint i = gl_LocalInvocationIndex;
			if (i == 0) one = many[1] = uvec2(o[0] & 3, o[1] & 3);
			barrier();
			for (uint j = 0; j < one.x + many[1].y; j++) { o[4 + i] += j; barrier(); }
		}`)
	for _, level := range []core.Level{core.LevelNone, core.LevelSpeed} {
		if code := string(translate(t, module, core.Options{Level: level}).Code); !strings.Contains(code, "workgroupUniformLoad(&many[1])") {
			t.Errorf("level %d:\n%s", level, code)
		}
	}
}

func TestSubgroupOperationsThatWGSLSpellsOtherwise(t *testing.T) {
	path := filepath.Join(t.TempDir(), "shader.comp")
	const source = `#version 460
		#extension GL_KHR_shader_subgroup_ballot : require
		#extension GL_KHR_shader_subgroup_arithmetic : require
		layout(local_size_x = 8) in; layout(binding = 0) buffer B { uint o[24]; };
		void main() {
			uint i = gl_LocalInvocationIndex;
			o[8 + i] = subgroupBroadcast(o[i], o[0] & 7) + (subgroupAnd(o[i] > 0) ? 100 : 0) + (subgroupOr(o[i] > 6) ? 1000 : 0);
			o[16 + i] = uint(subgroupBroadcastFirst(o[i] > 3)) + 2 * uint(subgroupBroadcast(bvec2(true, o[i] > 2), 5).y);
		}`
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	translate(t, glsl.Compile(t, path, "vulkan1.2"), core.Options{}) // a lane need not be constant since then
}

// The vec3 at offset 4 makes the buffer an array of unsigned words.
func TestSignedAtomicsInABufferOfWords(t *testing.T) {
	translate(t, compileText(t, "comp", `#extension GL_EXT_scalar_block_layout : require
		layout(local_size_x = 4) in; layout(binding = 0, scalar) buffer B { int least; vec3 v; int most; int a[4]; };
		void main() { uint i = gl_LocalInvocationIndex; a[i] = atomicMin(least, a[i] - 5) + atomicMax(most, -a[i]); }`), core.Options{})
}

func TestUnrollingMayIndexPastAnArrayOfResources(t *testing.T) {
	translate(t, compileText(t, "comp", `layout(binding = 0) buffer O { uint o[2]; }; layout(binding = 1) buffer A { uint a; } parts[2];
		void main() { uint n = o[0] % 3; for (uint i = 0; i < 4; i++) { if (i < n) o[1] += parts[i].a; } }`), core.Options{})
}

// Each of these was once a difference to the interpreter.
func TestEdgesVerify(t *testing.T) {
	for _, source := range []string{
		"layout(binding = 0) buffer B { float v[2]; }; void main() { v[1] = normalize(v[0] * 1e20); }",
		"layout(push_constant) uniform P { float a[3]; }; layout(binding = 0) buffer B { float o; };" +
			"void main() { o = a[0] + a[1] + a[2]; }",
		"layout(binding = 0) buffer B { float v[64]; }; void main() { for (int i = 0; i < 64; i++) v[i] = smoothstep(v[i], 0, 0); }",
	} {
		translate(t, compileText(t, "comp", source), core.Options{})
	}
	translate(t, compileText(t, "frag",
		`layout(binding = 0) uniform sampler2D t; layout(location = 0) in vec3 p; layout(location = 0) out vec4 c;
		void main() { c = texture(t, p.xy, p.z); gl_FragDepth = p.z; }`), core.Options{})
}

func TestRefusalsNameTheFeature(t *testing.T) {
	const indexed = "layout(location = 0) flat in int i; layout(location = 0) out vec4 c; void main() { c = texture(t[i], vec2(0)); }"
	for _, c := range []struct{ feature, stage, source string }{
		{"the stage Geometry", "geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() {}"},
		{"64-bit floats", "comp", "layout(binding = 0) buffer B { double x; }; void main() { x *= 2; }"},
		{"more than 16", "frag", "layout(binding = 0) uniform sampler2D t[40];" + indexed},
		{"bindless", "frag", "#extension GL_EXT_nonuniform_qualifier: require\nlayout(binding = 0) uniform sampler2D t[];" + indexed},
		{"--image-format i=", "comp", "layout(binding = 0) writeonly uniform image2D i; void main() { imageStore(i, ivec2(0), vec4(1)); }"},
		{"both reading and writing", "comp",
			"layout(binding = 0, rg16f) uniform image2D i; void main() { imageStore(i, ivec2(0), imageLoad(i, ivec2(1))); }"},
		{"interpolating an input", "frag",
			"layout(location = 0) in float x; layout(location = 0) out float c; void main() { c = interpolateAtCentroid(x); }"},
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
		{"memory barrier", "comp",
			"layout(local_size_x = 2) in; shared int s[2]; layout(binding = 0) buffer B { int x; };" +
				"void main() { s[gl_LocalInvocationIndex] = 1; memoryBarrierShared(); x = s[1]; barrier(); }"},
		{"not be a whole number", "frag", depthTexture + "void main() { c = compared + textureLod(sampler2D(t, s), uv.xy, 1.5).x; }"},
		{"not be a whole number", "frag", depthTexture + "void main() { c = compared + textureLod(sampler2D(t, s), uv.xy, uv.z).x; }"},
		{"depth texture with a bias", "frag", depthTexture + "void main() { c = compared + texture(sampler2D(t, s), uv.xy, 1).x; }"},
		{"first component", "frag", depthTexture + "void main() { c = compared + textureGather(sampler2D(t, s), uv.xy, 3).x; }"},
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

func TestWhatOTranslatesOsTranslates(t *testing.T) {
	module := compileText(t, "frag", `layout(binding = 0) uniform sampler2D t; layout(location = 0) out vec4 c;
		void main() { c = vec4(0); for (int x = -4; x < 4; x++) c += textureGatherOffset(t, gl_FragCoord.xy, ivec2(x, 1), 0); }`)
	translate(t, module, core.Options{Level: core.LevelSize})
	translate(t, module, core.Options{Minify: true})
}

func TestFormatsFromTheOptions(t *testing.T) {
	module := compileText(t, "comp", `layout(binding = 0) writeonly uniform image2D a; layout(binding = 1) writeonly uniform uimage2D b;
		layout(binding = 2) uniform samplerBuffer texels;
		void main() { imageStore(a, ivec2(0), texelFetch(texels, 3)); imageStore(b, ivec2(1), uvec4(textureSize(texels))); }`)
	formats := map[string]string{"a": "rgba16float", "0:1": "r8uint", "*": "rg32float"}
	result := translate(t, module, core.Options{ImageFormats: formats})
	for _, text := range []string{"<rgba16float, write>", "<r8uint, write>", "array<vec2f>"} {
		if !strings.Contains(string(result.Code), text) {
			t.Errorf("no %q in\n%s", text, result.Code)
		}
	}
	if fmt.Sprint(result.RequiredFeatures) != "[texture-formats-tier1]" || len(result.InterfaceChanges) != 3 {
		t.Error(result.RequiredFeatures, result.InterfaceChanges)
	}
	formats["*"] = "rgba8unorm"
	result, err := core.Optimize(module, core.Options{To: core.WGSL, ImageFormats: formats})
	if err != nil || !strings.Contains(string(result.Code), "unpack4x8unorm(texels[3") {
		t.Errorf("%v\n%s", err, result.Code)
	}
	for format, message := range map[string]string{"rgba8uint": "read as float", "rgb8": "texel formats"} {
		formats["a"] = format
		_, err = core.Optimize(module, core.Options{To: core.WGSL, ImageFormats: formats})
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: %v", format, err)
		}
	}
}

func TestPinningADrawParameter(t *testing.T) {
	module := compileText(t, "vert", "void main() { gl_Position = vec4(gl_VertexIndex - gl_BaseVertex, gl_BaseInstance, 0, 1); }")
	code := string(translate(t, module, core.Options{Constants: map[string]string{"base_vertex": "7"}}).Code)
	if strings.Contains(code, "base_vertex") || !strings.Contains(code, "override base_instance: i32;") {
		t.Error(code)
	}
}
