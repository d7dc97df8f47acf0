package core_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/wgslgen"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// diagnose gives each error, or each warning, as "line:column: severity".
func diagnose(source string) (places []string) {
	diagnostics, err := core.Diagnose([]byte(source), core.Options{})
	if err != nil {
		diagnostics = core.AsError(err).Diagnostics
	}
	for _, d := range diagnostics {
		places = append(places, d.Position()+" "+string(d.Severity))
	}
	return places
}

func TestEachFaultyDeclarationHasOneError(t *testing.T) {
	for source, want := range map[string]string{
		"const a = b;\nfn f() { let x: u32 = 1.5; let y = z; }\nstruct S { m: T }\nfn g() { h(); }": "1:11 2:14 3:15 4:10",
		// What merely mentions a faulty declaration is not blamed.
		"const a = b + 1;\nconst b = c;\nfn f(x: T) {}\nfn g() { f(a); }\nfn h() { _ = a; }\nfn i() { _ = j; }": "2:11 3:9 6:14",
		"fn f() { let x = ; }\nconst a = 1 +;\nfn g() { f(); _ = a; }\nfn h() { _ = b; }":                       "1:18 2:14 4:14",
		"fn f() { if true { }\n@fragment fn g() { _ = b; }":                                                     "2:11 2:24",
		"fn f() { }\nx = 1; var y = 2; }\nfn g() { _ = b; }":                                                    "2:1 3:14",
		"fn f() {}\nfn f() {}\nconst a = 1;\nconst a = 2;\nfn g() { f(); _ = a; }":                              "2:4 4:7",
		"var<private> p: f32;\nfn f() { if p > 0 { _ = dpdx(p); } }\nfn g() { if p > 0 { _ = dpdy(p); } }":      "2:25 3:25",
		// A semicolon is missed where it belongs.
		"fn f() {\n  let a = 1 // one\n\n  let b = 2;\n}\nconst c = 3\n@fragment fn g() { return }": "2:12 6:12 7:26",
	} {
		if got := strings.ReplaceAll(strings.Join(diagnose(source), " "), " error", ""); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
	for _, fault := range []string{"const_assert b;\n", "fn;\n"} {
		if got := len(diagnose(strings.Repeat(fault, 1000))); got != syntax.MaxErrors {
			t.Errorf("%d errors for many times %q", got, fault)
		}
	}
}

func TestWarnings(t *testing.T) {
	const source = `diagnostic(warning, derivative_uniformity); diagnostic(off, misspelt); diagnostic(off, other.rule);
var<private> p: f32;
fn f() { if p > 0 { _ = dpdx(p); } }
@diagnostic(info, derivative_uniformity) fn g() { if p > 0 { _ = dpdx(p); } return; p = 1; p = 2; }
fn h() { loop { if p > 0 { break; } continue; continuing { p = 0; } } }
@fragment fn main() { f(); g(); }`
	if got, want := diagnose(source), []string{"1:61 warning", "3:25 warning", "4:66 info", "4:85 warning"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if result, err := core.Optimize([]byte(source), core.Options{}); err != nil || len(result.Warnings) != 4 {
		t.Errorf("%v %v", err, result.Warnings)
	}
	// A call that only warns hides no error that has the same cause.
	both := "var<private> p: f32;\nfn f() { if p > 0 { @diagnostic(warning, derivative_uniformity) { _ = dpdx(p); }\n_ = dpdy(p); } }"
	if got := diagnose(both); !slices.Equal(got, []string{"3:5 error"}) {
		t.Errorf("got %q", got)
	}
}

func TestGoingOnAfterErrorsChangesNoVerdict(t *testing.T) {
	var first check.Module
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 4))
		words := strings.Split(wgslgen.Shader(seed%20), " ")
		for range 1 + random.IntN(6) {
			words[random.IntN(len(words))] = words[random.IntN(len(words))]
		}
		source := strings.Join(words, " ")
		expected, err := first.Check(source), core.Validate([]byte(source), core.Options{})
		if (expected == nil) != (err == nil) || err != nil && core.AsError(err).Kind != core.BadInput {
			t.Fatalf("seed %d: %v\nbut stopping at the first: %v", seed, err, expected)
		}
	}
}
