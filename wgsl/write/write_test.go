package write_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/internal/testkit/wgsldiff"
)

var update = flag.Bool("update", false, "rewrite the expected results")

// Each case names its passes on its first line. The interpreter must agree before -update can bless a result.
func TestGolden(t *testing.T) {
	before, after := wgsldiff.Shaders{}, wgsldiff.Shaders{}
	for _, path := range testenv.Files(t, "testdata", ".wgsl") {
		source := string(testenv.Read(t, path))
		first, _, _ := strings.Cut(strings.TrimPrefix(source, "// flags:"), "\n")
		options, err := core.ParseFlags(append(strings.Fields(first), "--verify"))
		if err != nil {
			t.Fatal(err)
		}
		result, err := core.Optimize([]byte(source), options)
		if err != nil || len(result.Warnings) > 0 {
			t.Fatalf("%s: %v %v", path, err, result.Warnings)
		}
		if *update {
			if err := os.WriteFile(path+".golden", result.Code, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if string(result.Code) != string(testenv.Read(t, path+".golden")) {
			t.Errorf("%s is written otherwise; if that is better, run go test -update:\n%s", path, result.Code)
		}
		before[filepath.Base(path)], after[filepath.Base(path)] = source, string(result.Code)
	}
	t.Run("Chromium", func(t *testing.T) { wgsldiff.Same(t, before, after) })
}

func optimize(t *testing.T, source string, options core.Options) core.Result {
	t.Helper()
	result, err := core.Optimize([]byte(source), options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// An expression of overrides that overflows or divides by zero is an error only once they have values.
func TestOverridesCauseNoErrorAtPipelineCreation(t *testing.T) {
	code := optimize(t, string(testenv.Read(t, "testdata/folding.wgsl")), core.Options{}).Code
	optimize(t, string(code), core.Options{Constants: map[string]string{"divisor": "0", "scale": "1e30"}})
}

func TestDeclarationsThatHideBuiltinsAreRenamed(t *testing.T) {
	result := optimize(t, `@group(0) @binding(0) var<storage, read_write> select: array<f32>;
		@group(0) @binding(1) var<uniform> step: f32;
		@compute @workgroup_size(1) fn main() { var x = step; if x > 1 { x = 2; } select[0] = x; }`, core.Options{Verify: true})
	if want := []core.Rename{{From: "select", To: "select_1"}}; !slices.Equal(result.Renames, want) {
		t.Errorf("renames: %v\n%s", result.Renames, result.Code)
	}
}

func TestUnrollingMakesFewShortCircuits(t *testing.T) {
	code := string(optimize(t, `@fragment fn main(@location(0) v: vec4f) -> @location(0) f32 {
		var sum = 0.0;
		for (var i = 1; i < 9; i++) {
			let p = v * f32(i);
			sum += f32(p.x > 1 && p.y > 1 && p.z > 1 && p.w > 1);
		}
		return sum;
	}`, core.Options{Passes: []string{"ssa-rewrite", "loop-unroll"}}).Code)
	if circuits, eager := strings.Count(code, " && "), strings.Count(code, " & "); circuits != 16 || eager != 8 {
		t.Errorf("%d && and %d & in\n%s", circuits, eager, code)
	}
}

func TestLibrariesKeepTheirDeclarations(t *testing.T) {
	const library = `const /* size */ table = array(1, 2); alias Color = vec4f; struct Unused { x: Color } var<private> state: i32;
		fn saturate(x: f32) -> f32 { return clamp(x, 0, 1); }
		fn pick(i: i32) -> i32 { const local = array(3, 4); return table[i] + local[i]; }`
	const user = `@fragment fn main() -> @location(0) Color { return Unused().x * saturate(f32(pick(state) + table[0])); }`
	for _, options := range []core.Options{{}, {Minify: true}} {
		result := optimize(t, library, options)
		if len(result.Warnings)+len(result.Renames) > 0 {
			t.Error(result.Warnings, result.Renames)
		}
		if comparison, err := core.Verify([]byte(library+user), append(result.Code, user...), core.Options{}); err != nil || comparison.Verdict != core.Same {
			t.Error(comparison, err)
		}
	}
}

func TestWhatCannotBeOptimizedIsWrittenWithAWarning(t *testing.T) {
	var deep strings.Builder
	deep.WriteString("@group(0) @binding(0) var<storage, read_write> x: array<i32>; @compute @workgroup_size(1) fn main() { g0(); } fn g80() {}")
	for i := range 80 {
		fmt.Fprintf(&deep, "fn g%d() { if x[%d] > 0 { x[%d]++; g%d(); x[%d]++; } }\n", i, i, i+1, i+1, i)
	}
	for _, source := range []string{
		deep.String(),
		"@fragment fn select(@location(0) a: f32) -> @location(0) f32 { var r = 2.0; if a < 1 { r = a; } return r; }",
	} {
		result := optimize(t, source, core.Options{Passes: []string{"inline-entry-points-exhaustive", core.PassSpeed}})
		if result.Stats.Retries != 1 || len(result.Warnings) != 1 || !strings.HasPrefix(result.Warnings[0].Message, core.NotOptimized) {
			t.Errorf("%.40s: %v", source, result.Warnings)
		}
		optimize(t, string(result.Code), core.Options{Level: core.LevelNone})
	}
}

func TestCorpusNeedsNoFallback(t *testing.T) {
	for _, path := range testenv.Corpus(t, "wgsl/suites", ".wgsl") {
		source := testenv.Read(t, path)
		for _, options := range []core.Options{{Level: core.LevelNone}, {}, {Minify: true}} {
			result, err := core.Optimize(source, options)
			if err != nil || result.Stats.Retries+result.Stats.AddedFilters > 0 {
				t.Errorf("%s: %v %v", path, err, result.Warnings)
			}
			if options.Minify && len(result.Code) > len(source) {
				t.Errorf("%s grows when it is minified", path)
			}
		}
	}
}
