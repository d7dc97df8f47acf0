package core_test

import (
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/shapes"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
)

func TestRunningOutOfIDsIsACleanError(t *testing.T) {
	input := asSPIRV(t, shapes.Buffer+shapes.Entry("for (var i = 0u; i < 500u; i++) { a[i & 63u] += a[1]; }"))
	_, err := core.Optimize(input, core.Options{Passes: []string{"ssa-rewrite", "loop-unroll"}, Validation: core.Validation{MaxIDBound: 200}})
	if err == nil || core.AsError(err).Kind != core.BadInput || !strings.Contains(err.Error(), "above the limit of 200") {
		t.Errorf("got %v", err)
	}
}

func TestLoopClosedSSAPassesValuesThroughPhis(t *testing.T) {
	input := asSPIRV(t, shapes.Buffer+shapes.Entry("var s = 1u; while (s < a[0]) { s *= 3u; } a[1] = s;"))
	for closed, want := range map[bool]int{false: 1, true: 2} {
		result, err := core.Optimize(input, core.Options{Passes: []string{"ssa-rewrite"}, LoopClosedSSA: closed, Verify: true})
		if err != nil {
			t.Fatal(err)
		}
		if got := countOps(t, result.Code)[spirv.OpPhi]; got != want {
			t.Errorf("closed: %v: %d phis, want %d", closed, got, want)
		}
	}
}

func TestLoopsThatBecomeWGSLKeepUniformResults(t *testing.T) {
	input := asSPIRV(t, string(testenv.Read(t, "../testdata/passes/loop/uniform-result.wgsl")))
	for _, passes := range [][]string{{"O"}, {"inline-entry-points-exhaustive", "ssa-rewrite", "loop-split", "loop-unswitch"}} {
		if _, err := core.Optimize(input, core.Options{Passes: passes, To: core.WGSL}); err != nil {
			t.Errorf("%v: %v", passes, err)
		}
	}
}
