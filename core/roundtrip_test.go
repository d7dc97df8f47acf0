package core_test

import (
	"os/exec"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
)

func countOps(t *testing.T, binary []byte) map[spirv.Op]int {
	t.Helper()
	var m spirv.Module
	if err := m.Decode(binary); err != nil {
		t.Fatal(err)
	}
	counts := map[spirv.Op]int{}
	for _, in := range m.Insts {
		counts[in.Op]++
	}
	return counts
}

// The tree must cost nothing: a trip through it leaves tight code as tight as it was.
func TestRoundTripAddsNoPhiAndNoBlock(t *testing.T) {
	peer := testenv.Tool(t, "spirv-opt")
	for _, path := range testenv.Sample(testenv.Corpus(t, "spirv", ".spv"), 4) {
		tight, err := exec.Command(peer, "-Os", path, "-o", "-").Output()
		if err != nil || core.Validate(tight, core.Options{}) != nil {
			continue
		}
		result, err := core.Optimize(tight, core.Options{Level: core.LevelNone})
		if err == nil {
			err = core.Validate(result.Code, core.Options{})
		}
		if err != nil {
			t.Errorf("%s: %v", path, err)
			continue
		}
		before, after := countOps(t, tight), countOps(t, result.Code)
		for _, op := range []spirv.Op{spirv.OpPhi, spirv.OpLabel} {
			if after[op] > before[op] {
				t.Errorf("%s: %d of %v became %d", path, before[op], op, after[op])
			}
		}
	}
}
