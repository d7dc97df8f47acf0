package core_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/shapes"
)

func asSPIRV(t testing.TB, source string) []byte {
	t.Helper()
	result, err := core.Optimize([]byte(source), core.Options{Level: core.LevelNone, To: core.SPIRV})
	if err != nil {
		t.Fatal(err)
	}
	return result.Code
}

// Each of these would take years, or all memory, without a budget.
func TestBudgetsStopExplosions(t *testing.T) {
	everything := []string{"O", "loop-unroll", "loop-unswitch", "loop-unroll-partial=8", "loop-unroll-runtime=8", "loop-peeling"}
	for name, source := range map[string]string{
		"a call tree that doubles": shapes.Buffer + shapes.Repeat(40, "fn f$n(x: u32) -> u32 { return f$m(f$m(x) * 3u + a[x & 63u]); }") +
			"fn f40(x: u32) -> u32 { return x * x; }\n" + shapes.Entry("a[0] = f0(a[0]);"),
		"nested loops": shapes.Buffer + shapes.Entry(shapes.Repeat(20, "for (var i$n = 0u; i$n < 4u; i$n++) {")+"a[i3] = a[i19] * 3u + i0;"+strings.Repeat("}", 20)),
		"invariant tests": shapes.Buffer + "@group(0) @binding(1) var<uniform> u: u32;\n" +
			shapes.Entry("for (var i = 0u; i < a[0]; i++) {\n"+shapes.Repeat(40, "if (u % ($mu + 1u) == 0u) { a[$m] += i; }")+"}"),
		"four billion trips":  shapes.Buffer + shapes.Entry("for (var i = 0u; i < 4000000000u; i++) { a[i & 63u] += i; }"),
		"a huge zeroed array": shapes.Buffer + shapes.Entry("var big: array<array<u32, 1000>, 1000>; big[a[0]][a[1]] = 1u; var copy = big; copy[1][2] = 3u; a[0] = copy[a[2]][7];"),
	} {
		for _, input := range [][]byte{[]byte(source), asSPIRV(t, source)} {
			for _, passes := range [][]string{{"O"}, {"Os"}, everything} {
				result, err := core.Optimize(input, core.Options{Passes: passes})
				if err == nil {
					err = core.Validate(result.Code, core.Options{})
				}
				if err != nil || len(result.Code) > 8<<20 {
					t.Errorf("%s under %v: %d bytes, %.300v", name, passes, len(result.Code), err)
				}
			}
		}
	}
}

func TestLargeShapesStayRight(t *testing.T) {
	for _, shape := range shapes.All {
		if _, err := core.Optimize(asSPIRV(t, shape.Make(200)), core.Options{Verify: true, ValidateAfterAll: true}); err != nil {
			t.Errorf("%s: %v", shape.Name, err)
		}
	}
}

func TestPastALimitIsRefusedAtOnce(t *testing.T) {
	chain := func(n int) string {
		return shapes.Buffer + "override o0 = 1u;" + shapes.Repeat(n, "override o$m = o$n + 1;") + shapes.Entry("a[0] = o"+strconv.Itoa(n)+";")
	}
	asSPIRV(t, chain(400))
	for source, message := range map[string]string{
		chain(20_000): "too long a chain of overrides",
		shapes.Buffer + shapes.Entry(strings.Repeat("a[0]++;", core.MaxWGSLBytes/7)):        "limit of 2 MiB",
		shapes.Buffer + shapes.Entry("var m = mat4x4f();"+strings.Repeat("m+=m;", 400_000)): "limit of 2.5 million instructions",
	} {
		if _, err := core.Optimize([]byte(source), core.Options{}); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("want %q, got %v", message, err)
		}
	}
}

func TestLargeStructuresDoNotMultiplyTheCode(t *testing.T) {
	declarations := shapes.Buffer + "struct S {" + shapes.Repeat(100, "m$n: u32,") + "}" +
		"@group(0) @binding(1) var<storage, read_write> b: array<S, 4>;"
	for name, body := range map[string]string{
		"copied in branches": shapes.Repeat(300, "if a[$n & 63] > $n { x = b[$n & 3]; } x.m1 += 1;"),
		"many variables":     shapes.Repeat(3000, "{ var y = b[0]; if a[0] > $n { y = b[1]; } y.m1 = 1; b[2] = y; }"),
		"many exits":         "loop {" + strings.Repeat(shapes.Repeat(100, "x.m$n++; if a[0] == x.m0 { break; }"), 30) + "}",
	} {
		source := declarations + shapes.Entry("var x = b[0];"+body+"b[3] = x;")
		for _, level := range []core.Level{core.LevelSpeed, core.LevelSize} {
			result, err := core.Optimize([]byte(source), core.Options{Level: level})
			if err != nil || len(result.Code) > 4*len(source) {
				t.Errorf("%s: %d bytes became %d, %v", name, len(source), len(result.Code), err)
			}
		}
	}
}
