package minify_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/wgslgen"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/minify"
)

func shorten(t *testing.T, source string, keep ...string) (string, []wgsl.Rename) {
	t.Helper()
	var checked check.Module
	if err := checked.Check(source); err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	text, renames := new(minify.Minifier).Append(nil, &checked, keep)
	if err := checked.Check(string(text)); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return string(text), renames
}

func TestText(t *testing.T) {
	for source, want := range map[string]string{
		"const k = array(0.50, 1000.0, 0.00012, 2.0f, 0x10, 1e+02);":                        "const k=array(.5,1e3,12e-5,2f,16,1e2);",
		"const k = (1 - (-2)) * ((3)) - (4 - 5) + (6 * 7);":                                 "const k=(1- -2)*3-(4-5)+6*7;",
		"const n = 1; const k = vec2((n < 2), (n > 3),);":                                   "const n=1;const k=vec2((n<2),(n>3));",
		"struct S { x: vec3<f32>, };; const_assert true;":                                   "struct S{x:vec3<f32>}",
		"@group(0) @binding(0) var<storage, read> v: i32;":                                  "@group(0)@binding(0)var<storage>v:i32;",
		"const k: vec2<bool> = vec2(true);":                                                 "const k:vec2<bool> =vec2(true);",
		"alias vec2f = vec2<f32>;":                                                          "alias vec2f=vec2<f32>;",
		"struct S { p: mat4x4f, q: mat4x4<f32>, r: mat4x4f, s: mat4x4f }":                   "struct S{p:mat4x4f,q:mat4x4f,r:mat4x4f,s:mat4x4f}",
		"fn f(p: ptr<function, f32>) { *p = 1 / (*p); switch (1) { case 1, default: {} } }": "fn f(a:ptr<function,f32>){*a=1/ *a;switch 1{case 1,default{}}}",
		"fn f(outer: i32) { { let x = outer; _ = x; } { let y = 2; _ = y + y + y; } }":      "fn f(a:i32){{let b=a;_=b;}{let a=2;_=a+a+a;}}",
		"fn dead() {} override kept = 1; @compute @workgroup_size(1) fn main() {}":          "override kept=1;@compute@workgroup_size(1)fn main(){}",
	} {
		if got, _ := shorten(t, source); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestEntryPointsThatShareAnOutputEachGetItsMember(t *testing.T) {
	source, want := "struct Output { @location(0) c: vec2f }", ""
	for i := range 9 {
		source += fmt.Sprintf("@fragment fn f%d() -> Output { return Output(); }", i)
		want += fmt.Sprintf("@fragment fn f%d()->@location(0)vec2f{return vec2f();}", i)
	}
	if got, _ := shorten(t, source); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

// These have an entry point, since a library gains no declaration.
func TestTextOfEntryPoints(t *testing.T) {
	for source, want := range map[string]string{
		"@fragment fn f() { _ = array(mat4x4f(), mat4x4<f32>(), mat4x4f(), mat4x4f()); }":                               "alias a=mat4x4f;@fragment fn f(){_=array(a(),a(),a(),a());}",
		"@fragment fn f() { _ = array(3.14159265, 3.14159265, 3.14159265); }":                                           "const a=3.14159265;@fragment fn f(){_=array(a,a,a);}",
		"struct O { @location(0) c: vec4f } @fragment fn f(@location(0) x: f32) -> O { return O(vec4f(x),); }":          "@fragment fn f(@location(0)a:f32)->@location(0)vec4f{return vec4(a);}",
		"struct O { @builtin(position) @invariant p: vec4f } @vertex fn f() -> O { return O(vec4f(1)); }":               "@vertex fn f()->@builtin(position)@invariant vec4f{return vec4f(1);}",
		"struct O { @location(0) c: f32 } @fragment fn f() -> O { var o: O; return o; }":                                "struct a{@location(0)a:f32}@fragment fn f()->a{var b:a;return b;}",
		"@fragment fn f(@location(0) x: vec2f) { _ = vec2i(x); _ = vec3<f32>(x, 1); }":                                  "@fragment fn f(@location(0)a:vec2f){_=vec2i(a);_=vec3(a,1);}",
		"@fragment fn f() { loop { let x = 1; continuing { let y = 2; break if y > 0; } } }":                            "@fragment fn f(){loop{let b=1;continuing{let a=2;break if a>0;}}}",
		"override n = 0; @fragment fn f() { let x = true; _ = x && (n > 0 && 1 / n > 0 && x); _ = x && (x && n > 0); }": "override n=0;@fragment fn f(){let a=true;_=a&&(n>0&&1/n>0&&a);_=a&&a&&n>0;}",
	} {
		if got, _ := shorten(t, source); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

const scene = `struct Camera { view: vec4f, zoom: f32 }
@group(0) @binding(0) var<uniform> camera: Camera;
@vertex fn draw(@location(0) corner: vec4f) -> @builtin(position) vec4f { return corner * camera.zoom + camera.view; }`

func TestRenamesAndKeptNames(t *testing.T) {
	for keep, want := range map[string][]string{
		"":                 {"Camera", "Camera.view", "Camera.zoom", "camera"},
		"camera,zoom":      {"Camera", "Camera.view"},
		"Camera.view,draw": {"Camera", "Camera.zoom", "camera"},
		"interface":        nil,
	} {
		result, err := core.Optimize([]byte(scene), core.Options{Minify: true, Verify: true, KeepNames: strings.Split(keep, ",")})
		if err != nil {
			t.Fatal(err)
		}
		var renamed []string
		for _, rename := range result.Renames {
			renamed = append(renamed, rename.From)
			if declared := map[bool]string{true: "struct " + rename.To + "{", false: rename.To + ":"}[rename.From == "Camera"]; !strings.Contains(string(result.Code), declared) {
				t.Errorf("keeping %q: %v is not in %s", keep, rename, result.Code)
			}
		}
		if slices.Sort(renamed); !slices.Equal(renamed, want) || strings.Contains(string(result.Code), "corner") != (keep == "interface") {
			t.Errorf("keeping %q renames %q: %s", keep, renamed, result.Code)
		}
	}
}

func TestManyNamesAvoidKeywords(t *testing.T) {
	var declarations, uses strings.Builder
	for i := range 4000 {
		fmt.Fprintf(&declarations, "let x%d = i + %d;", i, i)
		fmt.Fprintf(&uses, "_ = abs(x%d);", i)
	}
	shorten(t, "fn f(i: i32) {"+declarations.String()+uses.String()+"}")
}

// Optimize minifies mostly what the writer wrote, so this covers text as people write it.
func TestGeneratedSourcesKeepTheirBehaviour(t *testing.T) {
	for seed := range uint64(100) {
		source := wgslgen.Shader(seed)
		text, _ := shorten(t, source)
		if comparison, err := core.Verify([]byte(source), []byte(text), core.Options{Exact: true}); err != nil || comparison.Verdict != core.Same {
			t.Errorf("seed %d: %v %v", seed, comparison, err)
		}
	}
}
