package core_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
)

const buffers = "@group(0) @binding(0) var<storage, read_write> a: array<u32, 64>;\n"

// repeat joins n copies of a text, in which $n is the copy's number and $m the next.
func repeat(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.NewReplacer("$n", fmt.Sprint(i), "$m", fmt.Sprint(i+1)).Replace(text) + "\n")
	}
	return all.String()
}

func entry(body string) string { return "@compute @workgroup_size(1) fn main() {\n" + body + "}\n" }

// shapes make shaders that grow in one way each.
var shapes = []struct {
	name string
	make func(n int) string
}{
	{"loops", func(n int) string {
		return buffers + entry("var s = 1u;\n"+repeat(n, "for (var i = 0u; i < a[$n & 63]; i++) { s = s * 3u + a[i & 63u]; a[s & 63u] = i; }")+"a[0] = s;")
	}},
	{"branches", func(n int) string {
		return buffers + entry(repeat(n, "var x$n = a[$n & 63] + $nu;")+"var x"+fmt.Sprint(n)+" = 0u;\n"+
			repeat(n, "if (x$n > 9u) { x$m += a[x$n & 63u]; }")+repeat(n, "a[0] ^= x$n;"))
	}},
	{"returns", func(n int) string {
		return buffers + "var<private> p: u32;\nfn f() -> u32 {\n" + repeat(n, "p += a[$n & 63]; if (p == $nu) { return p + 1u; }") + "return 0u; }\n" + entry("a[0] = f() + p;")
	}},
	{"calls", func(n int) string {
		return buffers + repeat(n, "fn f$n(x: u32) -> u32 { a[x & 63u] = x; return x * $nu + a[1]; }") + entry("var s = a[0];\n"+repeat(n, "s = f$n(s);")+"a[0] = s;")
	}},
	{"chain", func(n int) string {
		return buffers + repeat(n, "fn f$n(x: u32) -> u32 { a[x & 63u] = x; return f$m(x * 3u + a[1]); }") +
			fmt.Sprintf("fn f%d(x: u32) -> u32 { return x; }\n", n) + entry("a[0] = f0(a[0]);")
	}},
	{"stores", func(n int) string {
		return "@group(0) @binding(0) var<storage, read_write> a: array<u32, 1000000>;\n" + entry(repeat(n, "a[$n] = a[$m] + 1u;"))
	}},
	{"constants", func(n int) string {
		return buffers + entry("var s = a[0];\n"+repeat(n, "s = (s ^ $m7u) * $m3u;")+"a[0] = s;")
	}},
	{"cases", func(n int) string {
		return buffers + entry("var s = 0u;\nswitch (a[0]) {\n"+repeat(n/4, "case $nu: { s = a[$n & 63] + 1u; }")+"default: {} }\na[0] = s;")
	}},
	{"nests", func(n int) string {
		depth := min(n/100+2, 50)
		nest := repeat(depth, "for (var i$n = 0u; i$n < a[$n]; i$n++) { s += i$n;") + strings.Repeat("}", depth)
		return buffers + entry("var s = 0u;\n"+strings.Repeat(nest, n/depth)+"a[0] = s;")
	}},
}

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
		"a call tree that doubles": buffers + repeat(40, "fn f$n(x: u32) -> u32 { return f$m(f$m(x) * 3u + a[x & 63u]); }") +
			"fn f40(x: u32) -> u32 { return x * x; }\n" + entry("a[0] = f0(a[0]);"),
		"nested loops": buffers + entry(repeat(20, "for (var i$n = 0u; i$n < 4u; i$n++) {")+"a[i3] = a[i19] * 3u + i0;"+strings.Repeat("}", 20)),
		"invariant tests": buffers + "@group(0) @binding(1) var<uniform> u: u32;\n" +
			entry("for (var i = 0u; i < a[0]; i++) {\n"+repeat(40, "if (u % ($mu + 1u) == 0u) { a[$m] += i; }")+"}"),
		"four billion trips":  buffers + entry("for (var i = 0u; i < 4000000000u; i++) { a[i & 63u] += i; }"),
		"a huge zeroed array": buffers + entry("var big: array<array<u32, 1000>, 1000>; big[a[0]][a[1]] = 1u; var copy = big; copy[1][2] = 3u; a[0] = copy[a[2]][7];"),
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
	for _, shape := range shapes {
		if _, err := core.Optimize(asSPIRV(t, shape.make(200)), core.Options{Verify: true, ValidateAfterAll: true}); err != nil {
			t.Errorf("%s: %v", shape.name, err)
		}
	}
}

// BenchmarkGrowth times each shape at two sizes. The rate should not fall. All that a cold call
// allocates bounds its peak memory.
func BenchmarkGrowth(b *testing.B) {
	for _, shape := range shapes {
		for _, n := range []int{300, 3000} {
			source := shape.make(n)
			for i, input := range [][]byte{asSPIRV(b, source), []byte(source)} {
				b.Run(fmt.Sprintf("%s/%s/%d", shape.name, [...]string{"spv", "wgsl"}[i], n), func(b *testing.B) {
					var before, after runtime.MemStats
					core.DropWorkspaces()
					runtime.ReadMemStats(&before)
					_, _ = core.Optimize(input, core.Options{})
					runtime.ReadMemStats(&after)
					defer b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc), "cold-B")
					b.SetBytes(int64(len(input)))
					for b.Loop() {
						if _, err := core.Optimize(input, core.Options{}); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
