package core_test

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/wgslgen"
)

// withComments puts comments that look like code, or like parts of other comments, in place of some spaces.
func withComments(source string, random *rand.Rand) string {
	comments := []string{
		" // let a = 1;\n", " // it's /* open\n", " // closed */ \n", " /* a // b */ ", " /* a\n /* fn f() { let b = 1; } */ \n*/ ",
		" /* // a\n */ ", "\t\r\n", " // }\n",
	}
	var text strings.Builder
	for word := range strings.SplitSeq(source, " ") {
		text.WriteString(word)
		if random.IntN(25) == 0 {
			text.WriteString(comments[random.IntN(len(comments))])
		} else {
			text.WriteString(" ")
		}
	}
	return text.String()
}

// cut splits a text at any of its bytes: inside tokens and comments too.
func cut(text string, count int, random *rand.Rand) (parts []string) {
	offsets := []int{0, len(text)}
	for range count {
		offset := random.IntN(len(text) + 1)
		offsets = append(offsets, offset, min(offset+random.IntN(12), len(text)))
	}
	slices.Sort(offsets)
	for i := range offsets[1:] {
		parts = append(parts, text[offsets[i]:offsets[i+1]])
	}
	return parts
}

// minifyWithHoles makes holes of some spans of a text, minifies it, and fills them. Their own text may be minified too.
func minifyWithHoles(t *testing.T, text string, random *rand.Rand) string {
	t.Helper()
	var template string
	var fillings []string
	for i, part := range cut(text, random.IntN(4), random) {
		if i%2 == 0 {
			template += part
			continue
		}
		if random.IntN(2) == 0 {
			part = toWGSL(t, part, "--piece")
		}
		hole := "${" + strconv.Itoa(i) + "}"
		template += hole
		fillings = append(fillings, hole, part)
	}
	return strings.NewReplacer(fillings...).Replace(toWGSL(t, template, "--piece"))
}

func TestPiecesMeanWhatTheirSourceDid(t *testing.T) {
	before, after := 0, 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 17))
		source, joined := withComments(wgslgen.Shader(seed), random), ""
		for _, piece := range cut(source, random.IntN(4), random) {
			joined += minifyWithHoles(t, piece, random)
		}
		comparison, err := core.Verify([]byte(source), []byte(joined), core.Options{})
		if err != nil || comparison.Verdict != core.Same {
			t.Fatalf("seed %d: %v %v\n%s", seed, err, comparison, joined)
		}
		before, after = before+len(source), after+len(joined)
	}
	if after > before*3/4 {
		t.Errorf("%d bytes became %d", before, after)
	}
}

func TestPieceRefusesWhatNeedsAWholeShader(t *testing.T) {
	for _, flag := range []string{"--set=a=1", "--to=spv", "--verify", "--loop-unroll", "--entry-point=main"} {
		options, _ := core.ParseFlags([]string{"--piece", flag})
		if _, err := core.Optimize([]byte("a"), options); err == nil || core.AsError(err).Kind != core.BadUsage {
			t.Errorf("%s: %v", flag, err)
		}
	}
	if got := toWGSL(t, "\ufeff% Op ( 2 )", "--piece"); got != "%Op(2)" {
		t.Errorf("a piece that starts like assembly became %q", got)
	}
}

func TestKeepingTheModuleLetsWholeShadersJoin(t *testing.T) {
	// This uses the first shader's helper, constant and private variable, and follows a comment that is still open.
	const second = `// The second.
		@group(3) @binding(0) var<storage, read_write> second: u32;
		@compute @workgroup_size(1) fn other() { note(u32(table[3])); second = hash + Item().n; }`
	for seed := range uint64(40) {
		first, flags := wgslgen.Shader(seed), wgslLevels[int(seed)%len(wgslLevels)]+" --keep-names=module"
		joinsAlike(t, first, second, flags)
		source, result := checked(t, first), checked(t, toWGSL(t, first, flags))
		if source.Globals != result.Globals {
			t.Errorf("seed %d, %s: %d declarations became %d", seed, flags, source.Globals-1, result.Globals-1)
		}
	}
	code := toWGSL(t, "// A header.\n@compute @workgroup_size(1) fn main() {}", "--minify --keep-names=module")
	if len(checked(t, "// open"+code).Funcs) != 1 {
		t.Errorf("a comment before %q hides it", code)
	}
}

func TestJoinedFunctionsKeepWhatTheyAddToALayout(t *testing.T) {
	const library = `@group(0) @binding(0) var<uniform> unused: f32;
		fn touch() { let dead = unused; }
		fn gap(a: vec2f, b: vec2f) -> f32 { return length(a - b); }`
	// Counting this loop's trips takes a maximum, which the source does not mention.
	const entry = `override radius = 4;
		@fragment fn main(@location(0) p: vec4f) -> @location(0) f32 {
			var sum = 0.0;
			for (var i = -radius; i <= radius; i++) { sum += gap(p.xy * f32(u32(i)), p.zw); }
			return sum;
		}`
	joinsAlike(t, library+entry, "", "-O --keep-names=module")
	for _, source := range []string{library, library + entry} {
		result, err := core.Optimize([]byte(source), core.Options{KeepNames: []string{"module"}})
		if err != nil || len(result.Warnings) > 0 {
			t.Fatal(err, result.Warnings)
		}
		reflection, err := core.Reflect(append(result.Code, "@fragment fn other() { touch(); }"...), core.Options{})
		if err != nil || len(reflection.BindGroupLayouts) != 1 {
			t.Errorf("%v: the binding has left the layout\n%s", err, result.Code)
		}
	}
}
