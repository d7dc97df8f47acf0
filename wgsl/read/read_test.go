package read_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/internal/testkit/wgsldiff"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/read"
)

// results returns shaders that record whether each of their expectations holds, and twins that
// record that all do.
func results(t *testing.T) (actual, expected wgsldiff.Shaders) {
	actual, expected = wgsldiff.Shaders{}, wgsldiff.Shaders{}
	for _, path := range testenv.Files(t, "../../testdata/wgsl/results", ".wgsl") {
		name, source := filepath.Base(path), string(testenv.Read(t, path))
		actual[name], expected[name] = source, strings.Replace(source, "u32(holds)", "1", 1)
		if actual[name] == expected[name] {
			t.Fatalf("%s does not define expect", name)
		}
	}
	return actual, expected
}

func translate(t *testing.T, source string, options core.Options) []byte {
	t.Helper()
	if options.To == "" {
		options.To = core.SPIRV
	}
	result, err := core.Optimize([]byte(source), options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Code
}

func TestResults(t *testing.T) {
	actual, expected := results(t)
	for name, source := range actual {
		wrong := strings.Replace(source, "  expect(", "  expect(count > 0 && ", 1)
		if comparison, _ := core.Verify([]byte(expected[name]), []byte(wrong), core.Options{Exact: true}); comparison.Verdict != core.Different {
			t.Errorf("%s: a false expectation goes unnoticed: %v", name, comparison)
		}
		for _, level := range []core.Level{core.LevelNone, core.LevelSpeed} {
			comparison, err := core.Verify([]byte(expected[name]), translate(t, source, core.Options{Level: level}), core.Options{Exact: true})
			if err != nil || comparison.Verdict != core.Same {
				t.Errorf("%s at level %d: %v %v", name, level, comparison, err)
			}
		}
	}
}

func TestChromiumGivesTheSameResults(t *testing.T) {
	actual, expected := results(t)
	wgsldiff.Same(t, expected, actual)
}

func TestADriverGivesTheSameResults(t *testing.T) {
	vkdiff := testenv.Tool(t, "vkdiff")
	actual, expected := results(t)
	dirs := []string{t.TempDir(), t.TempDir()}
	for i, shaders := range []wgsldiff.Shaders{expected, actual} {
		for name, source := range shaders {
			save(t, filepath.Join(dirs[i], name+".spv"), translate(t, source, core.Options{Level: core.LevelNone}))
		}
	}
	if out, err := exec.Command(vkdiff, dirs...).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func save(t *testing.T, path string, data []byte) {
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// translateAll checks both forms of each shader, and has spirv-val judge the translations.
func translateAll(t *testing.T, paths []string) {
	validator, dir := testenv.Tool(t, "spirv-val"), t.TempDir()
	var (
		checked check.Module
		reader  read.Reader
		module  ir.Module
	)
	for i, path := range paths {
		source := testenv.Read(t, path)
		err := checked.Check(string(source))
		if err == nil {
			err = reader.Read(&module, &checked, read.Options{Dialect: ir.WGSL, LocalNames: true})
		}
		if err == nil {
			err = module.Check()
		}
		if err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		for _, level := range []core.Level{core.LevelNone, core.LevelSpeed} {
			result, err := core.Optimize(source, core.Options{Level: level, To: core.SPIRV})
			if err == nil {
				save(t, filepath.Join(dir, strconv.Itoa(2*i+int(level)/2)+filepath.Base(path)+".spv"), result.Code)
			} else if !reader.Program.Library && !strings.Contains(err.Error(), "@subgroup_size") {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
	if out, err := exec.Command(validator, "--target-env", "vulkan1.1", dir).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

// corners returns one-line shaders that combine rare features.
func corners(t testing.TB) [][]byte {
	return slices.Collect(bytes.Lines(testenv.Read(t, "testdata/corners.txt")))
}

func TestCasesBecomeValidSPIRV(t *testing.T) {
	paths, dir := testenv.Files(t, "../../testdata/wgsl", ".wgsl"), t.TempDir()
	for i, source := range corners(t) {
		paths = append(paths, filepath.Join(dir, "line"+strconv.Itoa(i+1)+".wgsl"))
		save(t, paths[len(paths)-1], source)
	}
	translateAll(t, paths)
}

func TestSuitesBecomeValidSPIRV(t *testing.T) { translateAll(t, testenv.Corpus(t, "wgsl", ".wgsl")) }

func TestVulkanInterface(t *testing.T) {
	const vertex = "@vertex fn main(@location(0) p: vec4f) -> @builtin(position) vec4f { return p; }"
	for _, c := range []struct {
		source   string
		options  core.Options
		has, not string
	}{
		{vertex, core.Options{}, "BuiltIn Position", "OpFNegate"},
		{vertex, core.Options{}, "BuiltIn PointSize", "OpFNegate"},
		{vertex, core.Options{FlipY: true}, "OpFNegate", "OpKill"},
		{vertex + "@fragment fn other() {}", core.Options{EntryPoint: "other"}, `"other"`, `"main"`},
		{`enable dual_source_blending;
		  struct Out { @location(0) @blend_src(0) a: vec4f, @location(0) @blend_src(1) b: vec4f }
		  @fragment fn main() -> Out { return Out(); }`, core.Options{}, "%b Index 1", "Flat"},
		{"override a = 1; @id(0) override b = 2; @compute @workgroup_size(a, b) fn main() {}", core.Options{}, "%a SpecId 1", "LocalSizeId"},
		{"override a = 1; @compute @workgroup_size(a * 2) fn main() {}",
			core.Options{Constants: map[string]string{"a": "4"}}, "LocalSize 8 1 1", "OpSpecConstant"},
		{"@group(0) @binding(0) var<uniform> m: mat2x2f; @fragment fn main() -> @location(0) vec2f { return m[1]; }",
			core.Options{}, "ArrayStride 16", "MatrixStride"},
	} {
		c.options.Level, c.options.To = core.LevelNone, core.Assembly
		if text := string(translate(t, c.source, c.options)); !strings.Contains(text, c.has) || strings.Contains(text, c.not) {
			t.Errorf("%s\nshould have %q and not %q:\n%s", c.source, c.has, c.not, text)
		}
	}
}

func TestAnUnsizedBufferKeepsItsLayout(t *testing.T) {
	const source = `@group(0) @binding(0) var<storage, read_write> bytes: buffer;
		@compute @workgroup_size(1) fn main() { *bufferView<vec4u>(&bytes, 16) = vec4(bufferLength(&bytes)); }`
	result, err := core.Optimize([]byte(source), core.Options{Minify: true})
	if code := string(result.Code); err != nil || !strings.Contains(code, "bufferView") || len(code) >= len(source) || len(result.Warnings) != 1 {
		t.Errorf("got %s, %v, %v", code, result.Warnings, err)
	}
}

func TestRefusalsNameTheirCause(t *testing.T) {
	doubling := "fn f0(p: ptr<function, i32>) { *p += 1; }"
	for i := range 40 {
		call := "f" + strconv.Itoa(i) + "(p);"
		doubling += "fn f" + strconv.Itoa(i+1) + "(p: ptr<function, i32>) {" + call + call + "}"
	}
	const main = "@compute @workgroup_size(1) fn main() {}"
	for _, c := range []struct {
		source  string
		options core.Options
		want    string
	}{
		{"fn f() {}", core.Options{}, "no entry point"},
		{"override a = 1.0; @compute @workgroup_size(u32(a)) fn main() {}", core.Options{}, "1:44: error: Vulkan cannot compute this size"},
		{"override a = 2; @compute @workgroup_size(a) fn other() {}" + main, core.Options{}, "different workgroup sizes"},
		{doubling + "@fragment fn main() { var x = 0; f40(&x); }", core.Options{}, "2.5 million instructions"},
		{main, core.Options{EntryPoint: "mian"}, "no entry point named mian"},
		{main, core.Options{Constants: map[string]string{"a": "1"}}, `no override or uniform has the name or id "a"`},
		{"@id(7) override a: u32;" + main, core.Options{Constants: map[string]string{"7": "-1"}}, `cannot have the value "-1"`},
	} {
		c.options.To = core.SPIRV
		if _, err := core.Optimize([]byte(c.source), c.options); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.80s: got %v, want %s", c.source, err, c.want)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range testenv.Files(f, "../../testdata/wgsl", ".wgsl") {
		f.Add(testenv.Read(f, path))
	}
	for _, source := range corners(f) {
		f.Add(source)
	}
	f.Fuzz(func(t *testing.T, source []byte) {
		result, err := core.Optimize(source, core.Options{From: core.WGSL, To: core.SPIRV, ValidateAfterAll: true})
		if err == nil {
			_, err = core.Optimize(result.Code, core.Options{Level: core.LevelNone, Validation: core.Validation{TargetEnv: "vulkan1.1"}})
			if err != nil {
				t.Fatal(err)
			}
		} else if core.AsError(err).Kind == core.Internal {
			t.Fatal(err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	var (
		sources []string
		checked check.Module
		reader  read.Reader
		module  ir.Module
	)
	for _, path := range testenv.Corpus(b, "", ".wgsl") {
		sources = append(sources, string(testenv.Read(b, path)))
	}
	b.SetBytes(int64(len(strings.Join(sources, ""))))
	for b.Loop() {
		for _, source := range sources {
			if err := checked.Check(source); err != nil {
				b.Fatal(err)
			}
			if err := reader.Read(&module, &checked, read.Options{Dialect: ir.WGSL, LocalNames: true}); err != nil {
				b.Fatal(err)
			}
		}
	}
}
