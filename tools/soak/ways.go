package main

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/wgslgen"
	"github.com/shaderopt/shaderopt/reflect"
)

// ways gives the flags for each way to optimize a shader.
var ways = map[string]func(*rand.Rand) []string{
	"O0":     func(*rand.Rand) []string { return []string{"-O0"} },
	"O":      func(*rand.Rand) []string { return []string{"-O"} },
	"Os":     func(*rand.Rand) []string { return []string{"-Os"} },
	"random": randomFlags,
	"wgsl":   wgslFlags,

	"wgsl-in":        wgslFlags,
	"wgsl-in-random": randomWGSLFlags,
	"wgsl-in-spv":    func(*rand.Rand) []string { return []string{"--to=spv", "-O"} },

	// These also get values for some uniforms: see uniformFlags.
	"set":            anyFlags,
	"expect":         anyFlags,
	"wgsl-expect":    wgslFlags,
	"wgsl-in-set":    wgslFlags,
	"wgsl-in-expect": wgslFlags,
}

func anyFlags(random *rand.Rand) []string {
	if random.IntN(4) == 0 {
		return randomFlags(random)
	}
	return []string{[]string{"-O0", "-O", "-O", "-Os"}[random.IntN(4)]}
}

// uniformFlags pins or expects most of the words of a shader's uniform buffers, if the way asks for that. The verifier runs
// a pinned shader on the promised values, and an expecting one on the expected values, on others, and on near misses.
func uniformFlags(random *rand.Rand, shader []byte, way string) (flags []string) {
	flag := way[strings.LastIndex(way, "-")+1:]
	if flag != "set" && flag != "expect" {
		return nil
	}
	reflection, _ := core.Reflect(shader, core.Options{}) // optimizing reports an invalid shader
	for _, b := range reflection.Bindings {
		for offset := uint64(0); b.Kind == reflect.UniformBuffer && offset < b.Size; offset += 4 {
			if random.IntN(4) > 0 {
				value := []int{0, 1, 2, 3, 4, 5, 8, 13, 32}[random.IntN(9)]
				flags = append(flags, fmt.Sprintf("--%s=@%d.%d+%d=%d", flag, b.Group, b.Binding, offset, value))
			}
		}
	}
	return append(flags, "--skip-missing") // some offsets are padding
}

func wgslFlags(random *rand.Rand) []string {
	return []string{"--to=wgsl", []string{"-O0", "-O", "-Os", "--minify"}[random.IntN(4)]}
}

// randomWGSLFlags leaves out the passes that only work on SPIR-V.
func randomWGSLFlags(random *rand.Rand) []string {
	return slices.DeleteFunc(randomFlags(random), func(flag string) bool {
		options, err := core.ParseFlags([]string{flag})
		if err == nil {
			_, err = core.Optimize([]byte("@fragment fn main() {}"), options)
		}
		return err != nil && core.AsError(err).Kind == core.BadUsage
	})
}

// input is the shader that a way starts from, and its file's extension.
func input(seed uint64, way string) (shader []byte, extension string) {
	if strings.HasPrefix(way, "wgsl-in") {
		return []byte(wgslgen.Shader(seed)), ".wgsl"
	}
	return generate.Shader(seed, generate.Options{WGSL: strings.HasPrefix(way, "wgsl")}), ".spv"
}

var defaultWays = []string{"O", "Os", "random", "set", "expect"}

func wayNames() []string { return slices.Sorted(maps.Keys(ways)) }

// drawable lists the passes that need no argument, or a number. Verifying would skip all up to loop-to-selection.
var drawable = slices.DeleteFunc(core.Passes(), func(p core.Pass) bool {
	return p.Name == "loop-to-selection" || p.Refusal != "" || p.CoveredBy != "" || p.Argument != "" && strings.Trim(p.Argument, "[]") != "N"
})

// randomFlags draws passes in any order. Half are loop passes, which mostly get their loops in SSA form.
func randomFlags(random *rand.Rand) (flags []string) {
	if random.IntN(4) > 0 {
		flags = []string{"--inline-entry-points-exhaustive", "--ssa-rewrite"}
	}
	loopPasses := slices.DeleteFunc(slices.Clone(drawable), func(p core.Pass) bool { return !strings.HasPrefix(p.Name, "loop-") })
	for range 1 + random.IntN(6) {
		pass := drawable[random.IntN(len(drawable))]
		if len(loopPasses) > 0 && random.IntN(2) == 0 {
			pass = loopPasses[random.IntN(len(loopPasses))]
		}
		flag := "--" + pass.Name
		if pass.Argument == "N" || pass.Argument != "" && random.IntN(2) == 0 {
			flag += "=" + strconv.Itoa(2+random.IntN(4))
		}
		flags = append(flags, flag)
	}
	for _, flag := range []string{"-O", "-Os", "--assume-no-alias", "--loop-closed-ssa", "--fast-math"} {
		if random.IntN(10) == 0 {
			flags = append(flags, flag)
		}
	}
	return flags
}

type failure struct {
	seed   uint64
	way    string
	shader []byte
	flags  []string
	err    error
}

type tally struct {
	lock          sync.Mutex
	same, skipped int
	failures      []failure
}

// optimize also fails if valid WGSL stayed valid only by a second try, or by turning the uniformity analysis off.
func optimize(shader []byte, options core.Options, way string) (core.Result, error) {
	result, err := core.Optimize(shader, options)
	if err == nil && strings.HasPrefix(way, "wgsl-in") && result.Stats.Retries+result.Stats.AddedFilters > 0 {
		err = errors.New(result.Warnings[0].Message)
	}
	return result, err
}

// try optimizes one shader in one way, checking the IR after every pass and verifying the result.
func (t *tally) try(seed uint64, way string) {
	shader, _ := input(seed, way)
	random := rand.New(rand.NewPCG(seed, 1))
	flags := slices.Concat(ways[way](random), uniformFlags(random, shader, way), []string{"--verify", "--validate-after-all"})
	var result core.Result
	options, err := core.ParseFlags(flags)
	if err == nil {
		result, err = optimize(shader, options, way)
	}
	t.lock.Lock()
	defer t.lock.Unlock()
	switch {
	case err != nil:
		t.failures = append(t.failures, failure{seed, way, shader, flags, err})
	case slices.ContainsFunc(result.Warnings, func(d core.Diagnostic) bool { return strings.HasPrefix(d.Message, core.NotVerified) }):
		t.skipped++
	default:
		t.same++
	}
}
