package wgslgen

import (
	"testing"

	"github.com/shaderopt/shaderopt/wgsl/check"
)

func TestShadersAreValid(t *testing.T) {
	var m check.Module
	for seed := range uint64(500) {
		if err := m.Check(Shader(seed)); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}
