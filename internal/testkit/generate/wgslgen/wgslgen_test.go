package wgslgen

import (
	"fmt"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/wgsldiff"
)

var ways = []core.Options{{}, {Minify: true}, {Level: core.LevelNone}, {To: core.SPIRV}}

func TestShadersKeepTheirBehaviour(t *testing.T) {
	for seed := range uint64(200) {
		options := ways[seed%uint64(len(ways))]
		options.Verify, options.Exact, options.ValidateAfterAll = true, true, true
		source := []byte(Shader(seed))
		own, _ := core.Diagnose(source, core.Options{}) // a generated shader may have unreachable code
		if result, err := core.Optimize(source, options); err != nil || len(result.Warnings) > len(own) {
			t.Errorf("seed %d: %v %v", seed, err, result.Warnings)
		}
	}
}

// The interpreter shares the reader with the optimizer, and Chromium shares nothing.
func TestChromiumFindsNoDifference(t *testing.T) {
	before, after := wgsldiff.Shaders{}, wgsldiff.Shaders{}
	for seed := range uint64(9) {
		name := fmt.Sprint(seed, ".wgsl")
		before[name] = Shader(seed)
		result, err := core.Optimize([]byte(before[name]), ways[seed%3])
		if err != nil {
			t.Fatal(err)
		}
		after[name] = string(result.Code)
	}
	wgsldiff.Same(t, before, after)
}
