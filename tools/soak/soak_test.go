package main

import (
	"runtime"
	"testing"

	"github.com/shaderopt/shaderopt/core"
)

func TestRandomShadersKeepTheirBehaviour(t *testing.T) {
	const shaders = 500
	for _, way := range []string{"O0", "O", "Os", "random"} {
		total := soak(0, shaders, runtime.GOMAXPROCS(0), []string{way})
		for _, f := range total.failures[:min(len(total.failures), 3)] {
			t.Errorf("make soak COUNT=1 SEED=%d WAYS=%s: %v", f.seed, f.way, f.err)
		}
		// Some random flags change behaviour on purpose, which leaves nothing to compare.
		if total.skipped > shaders/100 && way != "random" || total.skipped > shaders/3 {
			t.Errorf("%s: %d shaders were skipped", way, total.skipped)
		}
	}
}

func TestRandomShadersKeepTheirBehaviourWithKnownUniforms(t *testing.T) {
	const shaders = 100
	ways := []string{"set", "expect", "wgsl-expect", "wgsl-in-set", "wgsl-in-expect"}
	total := soak(0, shaders, runtime.GOMAXPROCS(0), ways)
	for _, f := range total.failures[:min(len(total.failures), 3)] {
		t.Errorf("make soak COUNT=1 SEED=%d WAYS=%s: %v", f.seed, f.way, f.err)
	}
	if total.skipped > shaders*len(ways)/10 {
		t.Errorf("%d shaders were skipped", total.skipped)
	}
}

func TestFailuresAreReduced(t *testing.T) {
	// With no fault at hand, a refusal to write WGSL stands in.
	f := failure{flags: []string{"--to=wgsl", "-O0"}}
	for ; f.err == nil; f.seed++ {
		f.shader, _ = input(f.seed, "O")
		_, f.err = core.Optimize(f.shader, core.Options{To: core.WGSL, Level: core.LevelNone})
	}
	small, err := f.reduce()
	if err != nil || len(small) > len(f.shader)/4 {
		t.Fatalf("%d bytes became %d: %v", len(f.shader), len(small), err)
	}
	if _, err = core.Optimize(small, core.Options{To: core.WGSL, Level: core.LevelNone}); err == nil || kindOf(err) != kindOf(f.err) {
		t.Errorf("the failure was %v, and is now %v", f.err, err)
	}
}
