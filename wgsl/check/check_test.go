package check

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/internal/testkit/wgsldiff"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// verdicts maps one-line shaders to whether Chromium accepts them.
func verdicts(t testing.TB) map[string]bool {
	table := map[string]bool{}
	for line := range strings.Lines(string(testenv.Read(t, "testdata/verdicts.txt"))) {
		if verdict, source, _ := strings.Cut(line, " "); verdict != "#" {
			table[source] = verdict == "accept"
		}
	}
	return table
}

func readAll(t testing.TB, paths []string) (sources []string) {
	for _, path := range paths {
		sources = append(sources, string(testenv.Read(t, path)))
	}
	return sources
}

func traps(t testing.TB) []string {
	return readAll(t, testenv.Files(t, "../../testdata/wgsl/traps", ".wgsl"))
}

func TestVerdicts(t *testing.T) {
	var m Module
	for source, accepted := range verdicts(t) {
		if err := m.Check(source); (err == nil) != accepted {
			t.Errorf("%saccepted by Chromium: %v; our error: %v", source, accepted, err)
		}
	}
}

func TestErrorLines(t *testing.T) {
	// We differ on purpose for a missing semicolon, which Chromium blames on the next line.
	chromium := map[string]int{
		"assignment-to-let": 5, "assignment-to-read-only-storage": 6, "condition-not-bool": 5,
		"constant-index-out-of-range": 5, "duplicate-binding": 2, "integer-varying-not-flat": 3,
		"missing-binding": 2, "missing-return": 6, "missing-semicolon": 4,
		"missing-workgroup-size": 3, "mixed-logical-operators": 5, "no-matching-overload": 4,
		"non-uniform-barrier": 7, "non-uniform-texture-sample": 8, "recursion": 2,
		"redeclaration": 5, "reserved-word": 4, "swizzle-out-of-range": 5,
		"type-mismatch": 6, "unclosed-brace": 7, "unknown-member": 7,
		"unknown-name": 5, "unknown-type": 4, "vertex-without-position": 3,
		"wrong-argument-count": 6,
	}
	var m Module
	for _, path := range testenv.Files(t, "testdata/invalid", ".wgsl") {
		source := string(testenv.Read(t, path))
		err, ok := errors.AsType[*syntax.Error](m.Check(source))
		want := chromium[strings.TrimSuffix(filepath.Base(path), ".wgsl")]
		if !ok || 1+strings.Count(source[:err.Offset], "\n") != want {
			t.Errorf("%s: got %v, want an error on line %d", path, err, want)
		}
	}
}

func TestUniformityErrorsNameTheCondition(t *testing.T) {
	err := new(Module).Check(`
		fn wait() { workgroupBarrier(); }
		@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) g: vec3u) {
			if i > 1 { _ = i; }
			if g.x > 0 { if i >
				2 { return; } }
			wait();
		}`)
	if want := "in 'main' the condition 'i > 2' may differ"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestSuitesAreAccepted(t *testing.T) {
	var m Module
	for _, path := range testenv.Corpus(t, "wgsl", ".wgsl") {
		if err := m.Check(string(testenv.Read(t, path))); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// mutate deletes a token, swaps it with the next, or replaces it with another of the source's.
func mutate(random *rand.Rand, tree *syntax.Tree) string {
	pick := func() syntax.TokenID { return syntax.TokenID(random.IntN(len(tree.Tokens) - 1)) }
	i := pick()
	start, end, with := tree.Tokens[i].Start, tree.Tokens[i].End, ""
	switch random.IntN(4) {
	case 0:
	case 1:
		end, with = tree.Tokens[i+1].End, tree.TokenText(i+1)+" "+tree.TokenText(i)
	default:
		other := pick()
		for tree.Tokens[other].Kind != tree.Tokens[i].Kind {
			other = pick()
		}
		with = tree.TokenText(other)
	}
	return tree.Source[:start] + " " + with + " " + tree.Source[end:]
}

// randomFlow makes a shader whose verdict depends on which variables are uniform at a barrier.
func randomFlow(random *rand.Rand) string {
	var statements func(depth int, inLoop bool) string
	statement := func(depth int, inLoop bool) string {
		forms := []string{"$ = $;", "$ = 1;", "$ += $;", "$ = i;", "copy(&$, $);", "{ var t = $; $ = t; }", "if $ > 0 { workgroupBarrier(); }"}
		if inLoop {
			forms = append(forms, "if $ > 1 { $ = 2; break; }", "if $ > 2 { $ = $; continue; }")
		}
		if depth > 0 {
			forms = append(forms, "if $ > 3 { # } else { # }", "if $ > 4 { # return; }",
				"switch $ { case 1 { # break; } case 2 { # } default { # } }",
				"for (; $ < 5; $ = $) { % }", "loop { % continuing { $ = $; break if $ > 6; } }")
		}
		var text strings.Builder
		for _, c := range forms[random.IntN(len(forms))] {
			switch c {
			case '$':
				text.WriteByte("abcde"[random.IntN(5)])
			case '#', '%':
				text.WriteString(statements(depth-1, inLoop || c == '%'))
			default:
				text.WriteRune(c)
			}
		}
		return text.String()
	}
	statements = func(depth int, inLoop bool) (text string) {
		for range 1 + random.IntN(3) {
			text += statement(depth, inLoop)
		}
		return text
	}
	return `fn copy(p: ptr<function, u32>, v: u32) { if v > 7 { return; } *p = v; }
		@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) i: u32) { var a = 0u; var b = a; var c = a; var d = a; var e = i;
		` + statements(3, false) + statements(2, false) + "if a > 0 { workgroupBarrier(); } }"
}

func TestChromiumAgrees(t *testing.T) {
	shaders := wgsldiff.Shaders{}
	add := func(source string) { shaders[fmt.Sprintf("%d.wgsl", len(shaders))] = source }
	for source := range verdicts(t) {
		add(source)
	}
	// At each limit of nesting, and one past it.
	for _, c := range []struct {
		before, open, inner, close, after string
		most                              int
	}{
		{"", "{", "_ = 1;", "}", "", 125},
		{"", "if true {", "", "}", "", 63},
		{"if true {}", "else if true {}", "", "", "", 124},
		{"", "switch 1 { default {", "", "} }", "", 42},
		{"_ = ", "abs(", "1", ")", ";", 126},
		{"var x = 1; _ = x", " + x", "", "", ";", 512},
	} {
		for _, n := range []int{c.most, c.most + 1} {
			add("fn f() {" + c.before + strings.Repeat(c.open, n) + c.inner + strings.Repeat(c.close, n) + c.after + "}")
		}
	}
	var m Module
	random := rand.New(rand.NewPCG(1, 2))
	for _, source := range traps(t) {
		if err := m.Check(source); err != nil {
			t.Fatal(err)
		}
		for range 30 {
			add(mutate(random, &m.Tree))
		}
	}
	for range 300 {
		add(randomFlow(random))
	}
	rejected := wgsldiff.Rejected(t, shaders)
	for name, source := range shaders {
		if err := m.Check(source); (err == nil) != (rejected[name] == "") {
			t.Errorf("%s\nChromium: %s\nours: %v", source, rejected[name], err)
		}
	}
}

func TestDeepInputIsRefused(t *testing.T) {
	const n = 100_000
	var chain strings.Builder
	for i := range n {
		fmt.Fprintf(&chain, "const c%d = c%d;", i, i+1)
	}
	for _, source := range []string{
		"const a = " + strings.Repeat("(", n),
		"const a = " + strings.Repeat("!", n) + "true;",
		"const a = 1" + strings.Repeat("+1", n) + ";",
		"const a = b" + strings.Repeat(".x", n) + ";",
		"alias a = " + strings.Repeat("array<", n) + "f32" + strings.Repeat(">", n) + ";",
		"fn f() " + strings.Repeat("{", n),
		"fn f() { if true {}" + strings.Repeat(" else if true {}", n) + "}",
		chain.String(),
	} {
		err := new(Module).Check(source)
		if err == nil || !strings.Contains(err.Error(), "deep") && !strings.Contains(err.Error(), "chain") {
			t.Errorf("%.30s...: got %v", source, err)
		}
	}
}

func numbered(n int, text string) (all string) {
	for i := range n {
		all += strings.ReplaceAll(text, "$", strconv.Itoa(i))
	}
	return all
}

func TestUniformityGrowsLinearly(t *testing.T) {
	for _, shape := range []struct{ open, each, close string }{
		{"", "if x$ > 0 { x$ = 1; }", ""},
		{"", "while x$ > 0 { x$--; }", ""},
		{"loop {", "x$++; if x$ > 9 { break; }", "}"},
		{"switch i {", "case $ { x$ = 1; }", "default {} }"},
	} {
		work := func(n int) int {
			var m Module
			body := numbered(n, "var x$ = i;") + shape.open + numbered(n, shape.each) + shape.close
			if err := m.Check("fn f(i: i32) {" + body + "workgroupBarrier(); }"); err != nil {
				t.Fatal(err)
			}
			return len(m.flow.edges) + len(m.flow.arrivals) + len(m.flow.variables.log)
		}
		if small, large := work(30), work(300); large > 11*small {
			t.Errorf("%s: %d grows to %d", shape.each, small, large)
		}
	}
}

func TestMembersOfWideStructures(t *testing.T) {
	wide := "struct S {" + numbered(2*wideStructure, "m$: array<i32, $ + 1>,") + "} const s = S();"
	for rest, accepted := range map[string]bool{
		"const k: array<i32, 1> = s.m0;":   true,
		"const k: array<i32, 41> = s.m40;": true,
		"const k: array<i32, 41> = s.m41;": false,
		"const k = s.s;":                   false,
	} {
		if err := new(Module).Check(wide + rest); (err == nil) != accepted {
			t.Errorf("%s: %v", rest, err)
		}
	}
}

func TestBuiltinsAreSorted(t *testing.T) {
	if !slices.IsSortedFunc(Builtins[:], func(a, b Builtin) int { return strings.Compare(a.Name, b.Name) }) {
		t.Error("BuiltinNamed needs Builtins in order")
	}
}

func FuzzCheck(f *testing.F) {
	for _, source := range traps(f) {
		f.Add(source)
	}
	for source := range verdicts(f) {
		f.Add(source)
	}
	var m Module
	f.Fuzz(func(t *testing.T, source string) {
		if err, ok := errors.AsType[*syntax.Error](m.Check(source)); ok && err.Offset+err.Length > len(source) {
			t.Errorf("%v lies outside the source", err)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	sources := readAll(b, testenv.Corpus(b, "", ".wgsl"))
	b.SetBytes(int64(len(strings.Join(sources, ""))))
	var m Module
	for b.Loop() {
		for _, source := range sources {
			if err := m.Check(source); err != nil {
				b.Fatal(err)
			}
		}
	}
}
