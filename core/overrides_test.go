package core_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/wgslgen"
	"github.com/shaderopt/shaderopt/internal/testkit/glsl"
	"github.com/shaderopt/shaderopt/internal/testkit/naga"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// pipelineError is the error that a browser gives when a pipeline sets overrides, or nil.
func pipelineError(code string, values map[string]string) error {
	return core.Validate([]byte(code), core.Options{Constants: values})
}

func TestResultsMakeEveryPipelineThatTheirInputsDo(t *testing.T) {
	const seeds, tries = 60, 8
	made := 0
	for seed := range uint64(seeds) {
		source, random := wgslgen.Shader(seed), rand.New(rand.NewPCG(seed, 2))
		flags := wgslLevels[int(seed)%len(wgslLevels)]
		code := toWGSL(t, source, flags)
		for range tries {
			values := map[string]string{}
			for _, name := range slices.Sorted(maps.Keys(wgslgen.Overrides)) {
				values[name] = wgslgen.Overrides[name][random.IntN(len(wgslgen.Overrides[name]))]
			}
			if pipelineError(source, values) != nil {
				continue
			}
			made++
			if err := pipelineError(code, values); err != nil {
				t.Errorf("seed %d, %s, %v: %v", seed, flags, values, err)
			}
		}
	}
	if made < seeds*tries/2 {
		t.Errorf("the inputs make only %d pipelines", made)
	}
}

func TestGuardsOfOverridesStay(t *testing.T) {
	for _, name := range []string{"minify-drops-parens-of-override-guard", "speed-flattens-override-guard"} {
		for _, flags := range wgslLevels {
			code := toWGSL(t, testenv.Read(t, "testdata/overrides/"+name+".wgsl"), flags)
			if err := pipelineError(code, map[string]string{"tile": "0"}); err != nil {
				t.Errorf("%s %s: %v", name, flags, err)
			}
		}
	}
	// A function gets only so many short circuits, but a default needs all of its own.
	long := "override n = 0; override all = " + strings.Repeat("n != 0 && ", 20) + "8 / n > 1; @fragment fn main() { _ = all; }"
	if err := pipelineError(toWGSL(t, long, "-O"), map[string]string{"n": "0"}); err != nil {
		t.Error(err)
	}
}

func TestSpecializationConstantsMayHaveAnyValue(t *testing.T) {
	var results []string
	for name, choices := range map[string][]map[string]string{
		"shift-and-division": {{"0": "0", "1": "32"}, {"0": "-1", "1": "99"}},
		"sizes":              {{"0": "0", "1": "32", "2": "0"}, {"0": "77", "1": "31"}, {"1": "-2147483648", "2": "-1"}},
	} {
		module := glsl.Saved(t, "testdata/overrides/spec-constant-guarded-"+name+".comp")
		for _, flags := range wgslLevels {
			code := toWGSL(t, module, flags+" --verify")
			for _, values := range choices {
				if err := pipelineError(code, values); err != nil {
					t.Errorf("%s, %s, %v: %v", name, flags, values, err)
				}
			}
			results = append(results, code)
		}
	}
	naga.Builds(t, results...)
}

func TestSpecializationConstantsGiveWayToBuiltins(t *testing.T) {
	result, err := optimizeWith(t, glsl.Saved(t, "testdata/overrides/spec-constant-named-saturate.comp"), "--to=wgsl --verify")
	if want := (core.Rename{From: "saturate", To: "saturate_1"}); err != nil || !slices.Contains(result.Renames, want) {
		t.Error(err, result.Renames)
	}
}

func TestOverridesThatCannotBeTranslatedAreNamed(t *testing.T) {
	for _, c := range []struct {
		input         []byte
		to, name, pin string
	}{
		{glsl.Saved(t, "testdata/overrides/spec-default-infinite.comp"), "--to=wgsl", "far", "--set=far=100"},
		{testenv.Read(t, "testdata/overrides/derived-override-loses-id.wgsl"), "--to=spv", "'b'", "--set=1=5"},
	} {
		_, err := optimizeWith(t, c.input, c.to)
		if message := fmt.Sprint(err); !strings.Contains(message, c.name) || !strings.Contains(message, "--set") {
			t.Errorf("%s: %v", c.name, err)
		}
		if _, err := optimizeWith(t, c.input, c.to+" "+c.pin); err != nil {
			t.Errorf("%s: %v", c.pin, err)
		}
	}
}
