package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/wgslgen"
	"github.com/shaderopt/shaderopt/internal/testkit/glsl"
	"github.com/shaderopt/shaderopt/internal/testkit/naga"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

var wgslLevels = []string{"-O0", "-O", "--minify", "-O --minify"}

// toWGSL returns a result that needed no concession.
func toWGSL[T string | []byte](t *testing.T, input T, flags string) string {
	t.Helper()
	result, err := optimizeWith(t, []byte(input), flags+" --to=wgsl")
	if err != nil || result.Stats.Retries+result.Stats.AddedFilters > 0 {
		t.Fatalf("%s: %v %v\n%.2000s", flags, err, result.Warnings, input)
	}
	return string(result.Code)
}

func checked(t *testing.T, source string) *check.Module {
	t.Helper()
	var m check.Module
	if err := m.Check(source); err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return &m
}

func TestNagaBuildsTheResults(t *testing.T) {
	var results []string
	for _, path := range testenv.Files(t, "testdata/browsers", ".wgsl") {
		for _, flags := range wgslLevels {
			results = append(results, toWGSL(t, testenv.Read(t, path), flags+" --verify"))
		}
	}
	naga.Builds(t, results...)
}

// variableBytes returns the largest total that a function declares.
func variableBytes(m *check.Module) (most uint32) {
	for _, f := range m.Funcs {
		var total uint32
		for _, s := range m.Symbols[m.Globals:] {
			if token := m.Nodes[s.Node].Token; s.Kind == syntax.Var && m.Nodes[f.Node].First < token && token < m.Nodes[f.Node].Last {
				total += m.Types[s.Type].Size
			}
		}
		most = max(most, total)
	}
	return most
}

func TestVariablesKeepWithinTheLimit(t *testing.T) {
	const buffer = "@group(0) @binding(0) var<storage, read_write> d: array<vec4u, 64>; @compute @workgroup_size(1) fn main() "
	sources := []string{
		// Each copy of the callee has a result, and no array.
		buffer + "{" + strings.Repeat("d[1] += pick(d[2].x)[3];", 100) + `}
		fn pick(i: u32) -> array<vec4u, 8> { if i > 3 { d[2].x++; return array(d[i % 9], d[1], d[2], d[3], d[4], d[5], d[6], d[7]); }
			var a: array<vec4u, 8>; a[i] = d[0]; return a; }`,
		// The two arrays are needed at the same time, and have different types.
		buffer + `{ var a: array<vec4u, 400>; a[d[0].x % 400] = d[1]; inner(); d[2] = a[d[0].y % 400]; }
		fn inner() { var b: array<vec4u, 300>; b[d[0].z % 300] = d[3]; d[4] = b[d[0].w % 300]; }`,
		// A structure is larger than its members.
		buffer + "{" + strings.Repeat("inner();", 9) + `} struct Wide { @size(512) x: u32 }
		fn inner() { var b: array<Wide, 2>; b[d[0].z & 1].x = d[3].x; d[0].z = b[d[0].w & 1].x; }`,
	}
	for _, path := range testenv.Files(t, "testdata/browsers", ".wgsl") {
		sources = append(sources, string(testenv.Read(t, path)))
	}
	for seed := range uint64(30) {
		sources = append(sources, wgslgen.Shader(seed))
	}
	for _, source := range sources {
		for _, flags := range wgslLevels[:3] {
			code := toWGSL(t, source, flags+" --verify")
			if bytes := variableBytes(checked(t, code)); bytes > wgsl.MaxFunctionBytes {
				t.Errorf("%s: %d bytes of variables in\n%.2000s", flags, bytes, code)
			}
		}
	}
}

// longList is a GLSL constructor of 3,000 elements.
func longList() string {
	numbers := make([]string, 3000)
	for i := range numbers {
		numbers[i] = fmt.Sprint(i * 7 % 1001)
	}
	return "uint[](" + strings.Join(numbers, ",") + ")"
}

func hasLongConstructor(m *check.Module) bool {
	return slices.ContainsFunc(m.Nodes, func(n syntax.Node) bool { return n.Kind == syntax.Call && m.Len(n.B) > wgsl.MaxConstructorParts })
}

func TestLongValuesAreStoredPartByPart(t *testing.T) {
	const use = "a[o[1] % 3000]++; o[0] = a[o[2] % 3000] + a[2999];"
	list := longList()
	for _, program := range []string{
		"void main() { uint a[3000] = " + list + ";" + use + "}",
		"uint a[3000] = " + list + "; void main() {" + use + "}",
		"shared uint a[3000]; void main() { a = " + list + ";" + use + "}",
		"layout(binding = 1) uniform U { uint u[3000]; }; shared uint a[3000]; void main() { a = u;" + use + "}",
		"void f(uint a[3000]) {" + use + "} void main() { f(" + list + "); f(" + list + "); }",
		"struct S { uint n, a[3000]; }; const S s = S(1, " + list + "); void main() { o[0] = s.a[o[1] % 3000]; }",
	} {
		module := compileText(t, "a.comp", "#version 460\nlayout(binding = 0) buffer O { uint o[4]; };"+program)
		for _, flags := range wgslLevels[:3] {
			if hasLongConstructor(checked(t, toWGSL(t, module, flags+" --verify"))) {
				t.Errorf("%s: %.40s has a long constructor", flags, program)
			}
		}
	}
}

func TestLongTablesAreSplit(t *testing.T) {
	list := longList()
	for _, program := range []string{
		"const uint table[3000] = " + list + "; void main() { o[0] = table[o[1] % 3000] + table[(o[2] + 2048) % 3000]; }",
		"const uint table[3000] = " + list + "; uint at(uint i) { return table[i % 3000]; } void main() { o[0] = at(o[1]) + at(o[2] + 2048); }",
		"const uint table[2][3000] = uint[][](" + list + "," + list + "); void main() { o[0] = table[o[1] & 1][o[2] % 3000]; }",
	} {
		module := compileText(t, "a.comp", "#version 460\nlayout(binding = 0) buffer O { uint o[4]; };"+program)
		for _, flags := range wgslLevels[:3] {
			m := checked(t, toWGSL(t, module, flags+" --verify"))
			if hasLongConstructor(m) || variableBytes(m) > wgsl.MaxFunctionBytes {
				t.Errorf("%s: %.30s passes a limit, with %d bytes of variables", flags, program, variableBytes(m))
			}
		}
	}
}

func TestMinifyKeepsWhatSpeedMade(t *testing.T) {
	const source = `/*! Free to use */ @group(0) @binding(0) var<storage,read_write> d:array<u32>; /* a remark */
		@compute @workgroup_size(1) fn main(){for(var i=0u;i<8;i++){d[i]*=d[i+8];}}`
	for flags, isUnrolled := range map[string]bool{"-O --minify": true, "-O": true, "--minify": false, "-Os --minify": false} {
		result, err := optimizeWith(t, []byte(source), flags)
		if err != nil {
			t.Fatal(err)
		}
		code := string(result.Code)
		isReported := slices.ContainsFunc(result.Remarks, func(r core.Remark) bool { return r.Applied })
		if strings.Contains(code, "for") == isUnrolled || isReported != isUnrolled || isUnrolled && result.Stats.TokensOnly {
			t.Errorf("%s: %v\n%s", flags, result.Remarks, code)
		}
		if !strings.HasPrefix(code, "/*! Free to use */") || strings.Count(code, "/*") != 1 {
			t.Errorf("%s has the wrong comments:\n%s", flags, code)
		}
	}
}

func TestAddedFiltersAreReported(t *testing.T) {
	module := compileText(t, "a.frag", `#version 460
		layout(location = 0) in float x; layout(location = 0) out float y; void main() { if (x > 0) y = dFdx(x); }`)
	result, err := optimizeWith(t, module, "--to=wgsl")
	if err != nil || result.Stats.AddedFilters != 1 || len(result.Warnings) != 1 {
		t.Errorf("%v %v %v", err, result.Stats, result.Warnings)
	}
}

func TestKeptNamesAreKeptOrReported(t *testing.T) {
	source := testenv.Read(t, "testdata/libraries/keep-names-drops-named-struct.wgsl")
	for name, warning := range map[string]string{"Vertex": "", "Cam.m": "", "p": "", "helper": "inlined", "Vertx": "no declaration"} {
		result, err := optimizeWith(t, source, "--minify --keep-names="+name)
		if err != nil {
			t.Fatal(err)
		}
		isKept := len(result.Warnings) == 0 && strings.Contains(string(result.Code), strings.TrimPrefix(name, "Cam."))
		if warning == "" && !isKept || warning != "" && !strings.Contains(fmt.Sprint(result.Warnings), warning) {
			t.Errorf("%s: %v\n%s", name, result.Warnings, result.Code)
		}
	}
}

func compileText(t *testing.T, name, source string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return glsl.Compile(t, path, "vulkan1.1")
}
