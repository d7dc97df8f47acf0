package core_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/glsl"
	"github.com/shaderopt/shaderopt/internal/testkit/wgsldiff"
)

func compileStage(t *testing.T, stage, source, env string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "shader."+stage)
	if err := os.WriteFile(path, []byte("#version 460\n"+source), 0o600); err != nil {
		t.Fatal(err)
	}
	return glsl.Compile(t, path, env)
}

func compilePair(t *testing.T, vertex, fragment string) [][]byte {
	t.Helper()
	return [][]byte{compileStage(t, "vert", vertex, "vulkan1.1"), compileStage(t, "frag", fragment, "vulkan1.1")}
}

// linked also demands that the interpreter finds the two pipelines the same.
func linked(t *testing.T, stages [][]byte, flags string) core.Linked {
	t.Helper()
	result, err := core.Link(stages, checkedOptions(t, flags))
	if err != nil || len(result.Warnings) > 0 {
		t.Fatalf("%s: %v %v", flags, err, result.Warnings)
	}
	return result
}

func removedLocations(result *core.Linked) (locations []uint32) {
	for _, change := range result.InterfaceChanges {
		if change.Kind == core.ChangeRemovedVarying {
			locations = append(locations, *change.Location)
		}
	}
	slices.Sort(locations)
	return locations
}

const (
	wastefulVertex = `layout(location = 0) in vec4 p;
		layout(constant_id = 0) const float gain = 2;
		layout(location = 0) out Block { vec2 uv; vec3 unread; } block;
		layout(location = 2) out vec4 tint; layout(location = 3) out vec2 again; layout(location = 4) out vec2 flatAgain;
		layout(location = 5) out vec4 wide; layout(location = 6) out float list[2]; layout(location = 8) out int mode;
		layout(location = 9) out float onlyInOtherModes; layout(location = 10) out float scaled;
		void main() {
			gl_Position = p; block.uv = p.xy * 3; block.unread = sinh(p.xyz); tint = vec4(1, 0.5, 0, 1); again = p.xy * 3;
			flatAgain = again; wide = p.wzyx; list[0] = p.x; list[1] = p.y; mode = 0; onlyInOtherModes = p.z; scaled = gain;
			if (p.x > 1) { wide.x = 7; return; }
			wide.y = 9;
		}`
	wastefulFragment = `layout(constant_id = 0) const int steps = 3;
		layout(location = 0) in Block { vec2 uv; vec3 unread; } block;
		layout(location = 2) in vec4 tint; layout(location = 3) in vec2 again; layout(location = 4) flat in vec2 flatAgain;
		layout(location = 5) centroid in vec2 wide; layout(location = 6) in float list[2]; layout(location = 8) flat in int mode;
		layout(location = 9) in float onlyInOtherModes; layout(location = 10) in float scaled; layout(location = 11) in float unwritten;
		layout(location = 0) out vec4 colour;
		void main() {
			colour = tint * vec4(block.uv, again) + vec4(flatAgain, wide) * list[1] * scaled * steps;
			if (mode != 0) colour *= onlyInOtherModes;
		}`

	wastefulWGSL = `
		override gain = 2.0;
		override twice = gain * 2;
		struct Between {
			@builtin(position) position: vec4f,
			@location(0) uv: vec2f, @location(1) unread: vec3f, @location(2) tint: vec4f, @location(3) again: vec2f,
			@location(4) derived: f32, @location(5) likeItsDefault: f32,
		}
		@group(0) @binding(0) var<uniform> scale: vec4f;
		@vertex fn place(@location(0) p: vec4f) -> Between {
			return Between(p * scale, p.xy, sinh(p.xyz), vec4f(1, 0.5, 0, 1), p.xy, twice, gain * 2);
		}
		@fragment fn shade(in: Between, @builtin(front_facing) front: bool) -> @location(0) vec4f {
			return in.tint * vec4f(in.uv, in.again) * select(scale, in.position, front) + in.derived - in.likeItsDefault;
		}`
)

func TestLinkingRemovesAndForwardsVaryings(t *testing.T) {
	modules := wgsldiff.Shaders{}
	for name, c := range map[string]struct {
		stages  [][]byte
		removed []uint32
	}{
		"glsl": {compilePair(t, wastefulVertex, wastefulFragment), []uint32{1, 2, 3, 6, 8, 9}},
		"1.5": {
			[][]byte{compileStage(t, "frag", wastefulFragment, "vulkan1.2"), compileStage(t, "vert", wastefulVertex, "vulkan1.2")},
			[]uint32{1, 2, 3, 6, 8, 9},
		},
		"wgsl": {[][]byte{[]byte(wastefulWGSL)}, []uint32{1, 2, 3}},
	} {
		for i, flags := range []string{"--to spv", "--to spv -O0", "--to spvasm -Os", "--to wgsl", "--to wgsl -O0", "--to wgsl --minify"} {
			result := linked(t, c.stages, flags)
			if got := removedLocations(&result); !slices.Equal(got, c.removed) ||
				result.Stats.OutputVaryings != result.Stats.InputVaryings-len(got) {
				t.Errorf("%s %s removes %v, with %+v", name, flags, got, result.Stats)
			}
			if bytes.Contains(result.Code, []byte("sinh")) && !strings.Contains(flags, "-O0") {
				t.Errorf("%s %s keeps the code of an unread output:\n%s", name, flags, result.Code)
			}
			if result.Language == core.WGSL {
				modules[fmt.Sprint(name, i, ".wgsl")] = string(result.Code)
			}
		}
		if result := linked(t, c.stages, "--to wgsl --preserve-interface --separate-stages"); len(removedLocations(&result)) > 0 ||
			result.Code != nil {
			t.Errorf("%s: %+v", name, result)
		}
	}
	t.Run("Chromium", func(t *testing.T) {
		for name, message := range wgsldiff.Rejected(t, modules) {
			t.Errorf("%s: %s", name, message)
		}
	})
}

func TestOverridesOfTwoStagesStayApart(t *testing.T) {
	result := linked(t, compilePair(t, wastefulVertex, wastefulFragment), "--to wgsl")
	change := result.InterfaceChanges[len(result.InterfaceChanges)-1]
	if change.Kind != core.ChangeRenamedOverride || *change.ID != 0 || change.Value != "1" ||
		!bytes.Contains(result.Code, []byte("@id(1) override steps")) {
		t.Errorf("%+v\n%s", change, result.Code)
	}
	if result.Stages[0].EntryPoint != "vertex_main" || result.Stages[1].EntryPoint != "fragment_main" {
		t.Error(result.Stages)
	}
}

func TestNamesOfTwoStagesStayApart(t *testing.T) {
	result := linked(t, [][]byte{
		[]byte(`override k = 1.0; @id(4) override same = 2.0; @group(0) @binding(0) var<uniform> max: vec4f;
			struct S { x: f32 } @group(0) @binding(1) var<uniform> s: S;
			@vertex fn vs() -> @builtin(position) vec4f { return max * k * s.x * same; }`),
		[]byte(`override k = 3; @id(4) override same = 2.0; struct S { y: i32 } @group(0) @binding(2) var<uniform> s: S;
			@fragment fn fs() -> @location(0) vec4f { return vec4f(same * f32(max(k, s.y))); }`),
	}, "-O")
	if got := fmt.Sprint(result.Stages[0].Renames, result.Stages[1].Renames); !strings.Contains(got, "[{max max_2}]") ||
		!strings.Contains(got, "{k k_2}") || !strings.Contains(got, "{S S_2}") || bytes.Count(result.Code, []byte("override same")) != 1 {
		t.Errorf("%s\n%s", got, result.Code)
	}
}

// Each pair must agree on a binding, whether it is linked or translated apart, unless only the other stage can tell.
func TestStagesAgreeOnBindings(t *testing.T) {
	const colour = "layout(location = 0) out vec4 o;"
	for name, c := range map[string]struct {
		vertex, fragment string
		needsLinking     bool
	}{
		"buffer": {
			"layout(binding = 0) buffer B { vec4 v[]; }; void main() { gl_Position = v[gl_VertexIndex]; }",
			"layout(binding = 0) buffer B { vec4 v[]; };" + colour + "void main() { o = v[0]; }", false,
		},
		"shadow": {
			"layout(binding = 2) uniform sampler2DShadow s; void main() { gl_Position = vec4(textureSize(s, 0), 0, 1); }",
			"layout(binding = 2) uniform sampler2DShadow s;" + colour + "void main() { o = vec4(texture(s, gl_FragCoord.xyz)); }", false,
		},
		"depth": {
			"layout(binding = 2) uniform texture2D t; layout(binding = 3) uniform sampler s;" +
				"void main() { gl_Position = texelFetch(sampler2D(t, s), ivec2(0), 0).xxxx; }",
			"layout(binding = 2) uniform texture2D t; layout(binding = 4) uniform samplerShadow s;" + colour +
				"void main() { o = vec4(texture(sampler2DShadow(t, s), gl_FragCoord.xyz)); }", true,
		},
		"moved": {
			"layout(binding = 0) uniform sampler2D t; void main() { gl_Position = textureLod(t, vec2(0), 0); }",
			"layout(binding = 256) uniform U { vec4 c; };" + colour + "void main() { o = c; }", true,
		},
	} {
		stages := compilePair(t, c.vertex, c.fragment)
		reflection, err := core.Reflect(linked(t, stages, "--to wgsl").Code, core.Options{})
		if err != nil || reflection.BindGroupLayouts == nil {
			t.Errorf("%s: no layout serves both stages (%v)", name, err)
		}
		for i, stage := range stages {
			result, _ := core.Optimize(stage, core.Options{To: core.WGSL})
			stages[i] = result.Code
		}
		if _, err := core.Link(stages, core.Options{}); (err != nil) != c.needsLinking {
			t.Errorf("%s, translated apart: %v", name, err)
		}
	}
}

func TestMismatchesNameBothSides(t *testing.T) {
	const vertex = `layout(location = 0) out vec2 uv; layout(binding = 0) buffer B { vec4 v; } points;
		void main() { uv = points.v.xy; gl_Position = points.v; }`
	for fragment, message := range map[string]string{
		"layout(location = 1) in vec4 x; void main() { o = x; }":                 "location 1 the fragment shader reads x: vec4<f32>, but the vertex shader writes nothing",
		"layout(location = 0) in vec4 x; void main() { o = x; }":                 "reads x: vec4<f32>, but the vertex shader writes uv: vec2<f32>",
		"layout(binding = 0) uniform U { vec4 x; } u; void main() { o = u.x; }":  "has the uniform u of type U, but the vertex shader has the read storage points",
		"layout(binding = 0) buffer B { vec4 v; } b; void main() { o = b.v++; }": "has the read_write storage b",
	} {
		_, err := core.Link(compilePair(t, vertex, "layout(location = 0) out vec4 o;"+fragment), core.Options{To: core.WGSL})
		if err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: %v", fragment, err)
		} else if d := core.AsError(err).Diagnostics; d[0].Shader != 2 || d[1].Shader != 1 {
			t.Error(d)
		}
	}
}

func TestLinkingRefusesWhatIsNoPipeline(t *testing.T) {
	source := []byte(wastefulWGSL)
	for _, c := range []struct {
		stages  [][]byte
		options core.Options
		message string
	}{
		{nil, core.Options{}, "no shader"},
		{[][]byte{source, source}, core.Options{}, "one vertex shader"},
		{[][]byte{source, []byte("fn f() {}")}, core.Options{}, "no entry point to link"},
		{[][]byte{source, []byte("fn f( {}")}, core.Options{}, "1:7"},
		{[][]byte{source}, core.Options{EntryPoint: "place,other"}, "no entry point named other"},
		{[][]byte{source}, core.Options{Constants: map[string]string{"gian": "1"}}, `"gian"`},
		{[][]byte{source}, core.Options{SourceMap: true}, "do not apply"},
	} {
		if _, err := core.Link(c.stages, c.options); err == nil || !strings.Contains(err.Error(), c.message) {
			t.Errorf("%s: %v", c.message, err)
		}
	}
}

func TestVerifyPipelinesFindsFaultsInEitherStage(t *testing.T) {
	stages := compilePair(t, wastefulVertex, wastefulFragment)
	code := string(linked(t, stages, "--to wgsl").Code)
	for _, edit := range [][2]string{
		{"", ""}, {"* 3.0", "* 3.5"}, {"0.5", "0.25"}, {"gain: f32 = 2.0", "gain: f32 = 4.0"}, {"@location(4)", "@location(12)"},
	} {
		changed := strings.Replace(code, edit[0], edit[1], 1)
		comparison, err := core.VerifyPipelines(stages, [][]byte{[]byte(changed)}, core.Options{})
		want := core.Different
		if edit[0] == "" {
			want = core.Same
		}
		if err != nil || comparison.Verdict != want {
			t.Errorf("%q: %v %v\n%s", edit, comparison, err, changed)
		}
	}
}

func TestInputsThatMustStay(t *testing.T) {
	stages := compilePair(t,
		`layout(location = 0) out float a; layout(location = 1) out float b; layout(location = 2) out float c;
		void main() { a = 1; b = 2; c = 3; gl_Position = vec4(1); }`,
		`layout(location = 0) sample in float a; layout(location = 1) in float b; layout(location = 2) in float c;
		layout(location = 0) out float o; void main() { o = interpolateAtOffset(b, vec2(0.1)) + c; }`)
	result, err := core.Link(stages, core.Options{})
	if err != nil || !slices.Equal(removedLocations(&result), []uint32{2}) {
		t.Error(err, result.InterfaceChanges)
	}
}
