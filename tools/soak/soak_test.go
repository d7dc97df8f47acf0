package main

import (
	"runtime"
	"testing"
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
