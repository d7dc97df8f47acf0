package core_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// guardedLoops counts the loops to which Chromium would add a counter. It sees the end of a for loop that declares a
// variable, steps it by one in its header and nowhere else, and compares it with a constant. Older versions also take a let.
func guardedLoops(m *check.Module, takesLet bool) (count int) {
	for id, n := range m.Nodes {
		if n.Kind == syntax.Loop || n.Kind == syntax.While || n.Kind == syntax.For && !isCounted(m, syntax.NodeID(id), takesLet) {
			count++
		}
	}
	return count
}

func isCounted(m *check.Module, loop syntax.NodeID, takesLet bool) bool {
	n := m.Nodes[loop]
	test, step := m.Nodes[m.Bare(n.B)], m.Nodes[n.C]
	if m.Nodes[n.A].Kind != syntax.Var || step.Kind != syntax.Increment || test.Op != syntax.Less && test.Op != syntax.Greater {
		return false
	}
	counter := m.SymbolOf(n.A)
	isCounter := func(id syntax.NodeID) bool { return m.Nodes[id].Kind == syntax.Ident && m.SymbolOf(id) == counter }
	for id, other := range m.Nodes {
		changes := other.Kind == syntax.Assign || other.Kind == syntax.Increment || other.Kind == syntax.Unary && other.Op == syntax.And
		if changes && isCounter(other.A) && syntax.NodeID(id) != n.C {
			return false
		}
	}
	isLet := m.Nodes[test.B].Kind == syntax.Ident && m.Symbols[m.SymbolOf(test.B)].Kind != syntax.Var
	return isCounter(test.A) && isCounter(step.A) && (m.Info[test.B].Stage != check.Runtime || takesLet && isLet)
}

func loopShader(header, body string) string {
	return `override size = 40;
		@group(0) @binding(0) var<storage, read_write> d: array<i32, 64>;
		@group(0) @binding(1) var<uniform> u: vec4i;
		@group(0) @binding(2) var<storage> table: array<i32>;
		fn run(n: i32, first: i32) -> i32 { var sum = 0; ` + header + " { " + body + ` } return sum; }
		@compute @workgroup_size(1) fn main() { d[0] = run(u.x % 64, u.y % 16); }`
}

var loopBodies = []string{
	"sum += d[i & 63];",
	"d[i & 63] += table[u.z & 3] / u.w;", // rotated, so that the load and the division can leave
	"if d[i & 63] < 0 { continue; } sum = sum * 3 + i;",
	"if d[i & 63] == 1 { return i; } sum ^= i;",
	"if d[i & 63] == 1 { sum = i; break; } d[1]++;",
	"if u.z > 0 { sum += i; } else { d[i & 63] = sum; }",
	"if i == first { sum = 5; } d[i & 63] += sum;",
	"for (var j = 0; j < 50; j++) { if d[j] == i { return j; } } sum++;",
}

func TestCountedLoopsKeepTheirForm(t *testing.T) {
	for header, needsLet := range map[string]bool{
		"for (var i = 0; i < 50; i++)": false, "for (var i = first; i < 50; i++)": false, "for (var i = n; i > 0; i--)": false,
		"for (var i = 0; i < size; i++)": false, "for (var i = first; i < size / 2 + 1; i++)": false,
		"for (var i = 0; i < n; i++)": true, "for (var i = n; i > first; i--)": true,
		"let end = n + u.z % 4; for (var i = first; i < end; i++)": true,
	} {
		for _, body := range loopBodies {
			for _, flags := range append(wgslLevels, "-Os") {
				code := toWGSL(t, loopShader(header, body), flags+" --verify")
				if guardedLoops(checked(t, code), needsLet) > 0 {
					t.Errorf("%s %s { %s }\n%s", flags, header, body, code)
				}
			}
		}
	}
}

func TestOtherCountedLoopsGainTheForm(t *testing.T) {
	for _, header := range []string{
		"for (var i = 0; i < n; i++)", "for (var i = first; i < u.x % 50; i++)", "for (var i = 0; i < i32(arrayLength(&table) & 31); i++)",
		"for (var i = first; i <= (n & 63); i++)", "for (var i = n & 63; i != 0; i--)", "for (var i = n; i >= -3; i--)",
		"for (var i = first; i < n; i += 4)", "for (var i = first; i < (n & 63); i += 3)", "for (var i = n; i > first; i -= 2)",
		"for (var i = 0; i < 500; i += 7)", "for (var i = 1; i < 1 << 30; i *= 2)", "for (var i = 0; i < n && sum != 7; i++)",
		"var i = 0; for (; i < n; i++)",
	} {
		for _, body := range loopBodies {
			code := toWGSL(t, loopShader(header, body), "-O --verify")
			if guardedLoops(checked(t, code), false) > 0 {
				t.Errorf("%s { %s }\n%s", header, body, code)
			}
		}
	}
}

// Counters that start or end at the edges of their type must make the same trips, wherever their test is.
func TestCountersAtTheEdges(t *testing.T) {
	edges := regexp.MustCompile("START|END")
	for _, loop := range []string{
		"for (var i = START; i COMPARED END; i += STEP) { BODY }",
		"var i = START; loop { BODY continuing { i += STEP; break if !(i COMPARED END); } } sum += u32(i);",
	} {
		for _, edge := range []string{"(0x7fffffff - (u.%s & 7))", "(-0x80000000 + (u.%s & 7))", "(u.%s % 5)"} {
			text := edges.ReplaceAllStringFunc(loop, func(word string) string {
				return strings.Replace(edge, "%s", map[string]string{"START": "x", "END": "y"}[word], 1)
			})
			for _, comparison := range []string{"<", "<=", ">", ">=", "!="} {
				for _, step := range []int{1, -1, 2, -4, 3} {
					source := strings.NewReplacer("COMPARED", comparison, "STEP", fmt.Sprint(step),
						"BODY", "sum = sum * 31 + u32(i); d[1]++; if (d[1] & 15) == 0 { break; }").Replace(text)
					source = `@group(0) @binding(0) var<storage, read_write> d: array<u32, 2>; @group(0) @binding(1) var<uniform> u: vec4i;
						@compute @workgroup_size(1) fn main() { var sum = 0u; ` + source + " d[0] = sum; }"
					code := toWGSL(t, source, "-O")
					if comparison, err := core.Verify([]byte(source), []byte(code), core.Options{}); err != nil || comparison.Verdict != core.Same {
						t.Errorf("%v %v\n%s\n%s", err, comparison, source, code)
					}
				}
			}
		}
	}
}

// For size, trips are counted only up to such a bound, and with no analysis of divergence. A warm workspace would still have one.
func TestABoundOfOverridesNeedsNoEarlierCall(t *testing.T) {
	core.DropWorkspaces()
	code := toWGSL(t, loopShader("for (var i = first; i < size / 2 + 1; i++)", loopBodies[0]), "--minify --verify")
	if guardedLoops(checked(t, code), false) > 0 {
		t.Error(code)
	}
}
