package core_test

import (
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/wgslgen"
)

// originOf returns the source from the place that a map gives for the first occurrence of some output, to the end of its line.
func originOf(result core.Result, output string) string {
	before, _, found := strings.Cut(string(result.Code), output)
	if !found {
		return "no such output in " + string(result.Code)
	}
	lines := strings.Split(before, "\n")
	column := len(utf16.Encode([]rune(lines[len(lines)-1])))
	var fields, origin [4]int
	for line, segments := range strings.Split(result.SourceMap.Mappings, ";")[:len(lines)] {
		fields[0] = 0
		for segment := range strings.SplitSeq(segments, ",") {
			field, value, shift := 0, 0, 0
			for _, c := range segment {
				digit := strings.IndexRune("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/", c)
				value, shift = value|digit&31<<shift, shift+5
				if digit < 32 {
					fields[field] += value >> 1 * (1 - 2*(value&1))
					field, value, shift = field+1, 0, 0
				}
			}
			if line < len(lines)-1 || fields[0] <= column {
				origin = fields
			}
		}
	}
	line := strings.Split(result.SourceMap.SourcesContent[0], "\n")[origin[2]]
	return string(utf16.Decode(utf16.Encode([]rune(line))[origin[3]:]))
}

func mapped(t *testing.T, source, flags string) core.Result {
	t.Helper()
	options, _ := core.ParseFlags(strings.Fields(flags + " --source-map"))
	result, err := core.Optimize([]byte(source), options)
	if err != nil {
		t.Fatal(flags, err)
	}
	return result
}

func TestSourceMapsLeadToTheSource(t *testing.T) {
	const source = "\ufeff/*! 😀 */ @group(0) @binding(7) var image: texture_2d<f32>;\r\n" + `
		fn shade(x: f32) -> f32 {
			/* 😀 */ return sqrt(x);
		}
		@fragment fn main(@builtin(position) at: vec4f) -> @location(0) vec4f {
			var sum = 0.0;
			for (var i = 0; i < i32(at.z); i++) {
				if sum > 9 { discard; }
				sum += shade(textureLoad(image, vec2i(at.xy), i).x);
			}
			return vec4f(sum);
		}`
	for _, flags := range []string{"-O", "-O0", "--minify", "-O --minify", "-O --minify --keep-names=module", "--piece"} {
		result := mapped(t, source, flags)
		for _, text := range []string{"sqrt(", "textureLoad(", "discard", "@group(0)", "@fragment", "@builtin"} {
			if origin := originOf(result, text); !strings.HasPrefix(origin, text) {
				t.Errorf("%s: %s comes from %q", flags, text, origin)
			}
		}
	}
}

func TestSourceMapsDoNotChangeTheCode(t *testing.T) {
	for seed := range uint64(80) {
		source, flags := wgslgen.Shader(seed), wgslLevels[int(seed)%len(wgslLevels)]
		if seed%3 == 0 {
			flags += " --keep-names=module"
		}
		if code := string(mapped(t, source, flags).Code); code != toWGSL(t, source, flags) {
			t.Errorf("seed %d, %s: with a map, the result is\n%s", seed, flags, code)
		}
	}
}
