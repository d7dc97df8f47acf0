package generate

import (
	"bytes"
	"os/exec"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/interp"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

func TestShadersAreValid(t *testing.T) {
	validator := testenv.Tool(t, "spirv-val")
	for seed := range uint64(150) {
		command := exec.Command(validator, "--target-env", "vulkan1.1", "-")
		command.Stdin = bytes.NewReader(Shader(seed, Options{WGSL: seed%2 == 0}))
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("seed %d: %s", seed, out)
		}
	}
}

func TestASeedAlwaysGivesTheSameShader(t *testing.T) {
	if !bytes.Equal(Shader(7, Options{}), Shader(7, Options{})) || bytes.Equal(Shader(7, Options{}), Shader(8, Options{})) {
		t.Error("the shader is not a function of the seed alone")
	}
}

func TestShadersEndAndAreWellDefined(t *testing.T) {
	const shaders = 2000
	overflowed := 0
	for seed := range uint64(shaders) {
		var module spirv.Module
		if err := module.Decode(Shader(seed, Options{})); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		loaded := interp.Load(&module)
		program, err := loaded.Compile(loaded.EntryPoints[0], nil)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		outcome := program.Run(smallInputs(program, seed))
		if !outcome.Ended || outcome.Fault != "" {
			t.Fatalf("seed %d: after %d steps: ended %v, fault %q", seed, outcome.Steps, outcome.Ended, outcome.Fault)
		}
		if outcome.Astray || outcome.MayFault {
			overflowed++
		}
	}
	if overflowed > shaders/200 { // only a float that overflows can lead to an undefined value
		t.Errorf("%d of %d shaders act on an undefined value", overflowed, shaders)
	}
}

func smallInputs(program *interp.Program, seed uint64) interp.Run {
	next := func(s interp.Scalar) uint64 {
		seed = interp.Mix(seed)
		if s.Kind == interp.Float {
			return sem.FloatBits(float64(seed%64)/16-2, 32)
		}
		return seed % 12
	}
	run := interp.Run{Groups: [3]uint32{2, 1, 1}, Budget: 5_000_000, Input: func(slot *interp.Slot, _ int) uint64 { return next(slot.Scalar) }}
	for _, r := range program.Resources {
		const length = 2 * workgroupSize * bufferShare
		buffer := &interp.Buffer{Data: make([]byte, r.Size(length)), Marks: make([]interp.Mark, r.Size(length))}
		r.Fields(length, func(offset uint64, s interp.Scalar) { buffer.Put(int(offset), s.Bytes(), next(s), interp.Unwritten) })
		run.Bindings = append(run.Bindings, interp.Binding{Memory: buffer})
	}
	return run
}
