package core_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/wgslgen"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

var identifiers = regexp.MustCompile(`[A-Za-z_]\w*`)

// shadows declares every built-in function, common type and short name that some code does not mention.
func shadows(code string) string {
	names := strings.Fields("bool f32 i32 u32 array read table table_1 mat2x2 mat2x2f a b c d e f g h")
	for _, builtin := range check.Builtins[1:] {
		names = append(names, builtin.Name)
	}
	for _, shape := range []string{"vec2", "vec3", "vec4"} {
		names = append(names, shape, shape+"f", shape+"i", shape+"u")
	}
	mentioned, text := identifiers.FindAllString(code, -1), "\n"
	for _, name := range names {
		if !slices.Contains(mentioned, name) {
			text += "fn " + name + "() {}\n"
		}
	}
	return text
}

// joinsAlike fails unless an application behaves the same with a library and with its optimized text.
func joinsAlike(t *testing.T, library, application, flags string) {
	t.Helper()
	application += shadows(library + application)
	code := toWGSL(t, library, flags)
	comparison, err := core.Verify([]byte(library+application), []byte(code+application), core.Options{})
	if err != nil || comparison.Verdict != core.Same {
		t.Errorf("%s: %v %v\n%s", flags, err, comparison, code)
	}
}

func TestLibrariesJoinCodeThatShadowsBuiltins(t *testing.T) {
	for seed := range uint64(60) {
		// The entry point is the last declaration.
		source := wgslgen.Shader(seed)
		end := max(strings.Index(source, "@compute"), strings.Index(source, "@fragment"))
		joinsAlike(t, source[:end], source[end:], wgslLevels[int(seed)%len(wgslLevels)])
	}
}

func TestSmallLibrariesJoin(t *testing.T) {
	read := func(name string) string { return string(testenv.Read(t, "testdata/libraries/library-"+name+".wgsl")) }
	const caller = "@fragment fn main(@location(0) x: f32) -> @location(0) f32 { return run(x); }"
	for _, flags := range wgslLevels {
		joinsAlike(t, read("saturate-lib"), read("saturate-app"), flags)
		checked(t, toWGSL(t, read("join-1"), flags)+toWGSL(t, read("join-2"), flags))
		for _, library := range []string{
			"fn run(x: f32) -> f32 { var r = x; if x > 1 { r = 2 * x; } return r; }",
			"fn run(x: f32) -> f32 { let v = vec3<f32>(x, 2, 3) * x; return v.x + v.z; }",
			"fn run(x: f32) -> f32 { let v = vec3(x, 2, 3); return length(v); }",
			"fn run(x: f32) -> f32 { return array(array(1.0, 2), array(3.0, 4))[u32(x) & 1][u32(x) & 1]; }",
			"fn select(p: f32, q: f32, c: bool) -> f32 { return 7; } fn run(x: f32) -> f32 { var r = x; if x > 1 { r = 3; } return r; }",
			"@diagnostic(off, derivative_uniformity) fn run(x: f32) -> f32 { if x > 1 { _ = dpdx(x); } return x; }",
		} {
			joinsAlike(t, library, caller, flags)
			checked(t, caller+toWGSL(t, library, flags)) // it has gained no directive, which would have to come first
		}
	}
}

func TestLibraryFunctionsThatStayAsTheyWereAreReported(t *testing.T) {
	// The second function would need the name i32, to spell the type of its array.
	const library = `override n = 2;
		fn unrolled(x: f32) -> f32 { var s = x; for (var i = 0; i < n; i++) { s *= x; } return s; }
		fn kept(k: u32) -> bool { var s = k; for (var i = 0; i < n; i++) { s *= k; } return array(1, 5, 2)[s % 3] > 1; }`
	result, err := optimizeWith(t, []byte(library), "--set=n=3")
	if err != nil {
		t.Fatal(err)
	}
	m := checked(t, string(result.Code))
	for _, f := range m.Funcs {
		name, hasLoop := m.Word(f.Node), strings.Contains(m.Text(f.Node), "for (")
		isWarned := slices.ContainsFunc(result.Warnings, func(d core.Diagnostic) bool { return strings.Contains(d.Message, " "+name+" ") })
		isRemarked := slices.ContainsFunc(result.Remarks, func(r core.Remark) bool { return r.Function == name })
		if hasLoop != (name == "kept") || isWarned != hasLoop || isRemarked == hasLoop {
			t.Errorf("%s: %v %v\n%s", name, result.Warnings, result.Remarks, result.Code)
		}
	}
}
