package opt

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/specialize"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Uniforms are what the user has said about the contents of uniform buffers.
type Uniforms struct {
	// Pinned values are promised. Expected ones get a version of the code of their own, behind a test.
	Pinned, Expected specialize.Contents
}

// RunSpecialized is [Optimizer.Run] with known uniforms. The levels that start the passes run on each version of the code
// by itself. The other passes may change the interface, which the versions share, so they run after the two are joined.
func (o *Optimizer) RunSpecialized(m *ir.Module, passes []string, options pass.Options, uniforms Uniforms) error {
	if len(uniforms.Pinned)+len(uniforms.Expected) == 0 {
		return o.Run(m, passes, options)
	}
	defer specialize.KeepMentions(m, specialize.Mentions(m, uniforms.Pinned))
	count := slices.IndexFunc(passes, func(name string) bool { return name != "O" && name != "Os" })
	if count < 0 {
		count = len(passes)
	}
	levels, rest := passes[:count], passes[count:]
	pin := func() bool { return specialize.PinUniforms(m, uniforms.Pinned) }
	o.pinAll(m, levels, options, pin)
	if len(uniforms.Expected) == 0 {
		return o.Run(m, passes, options)
	}

	fork := specialize.NewFork(m, uniforms.Expected)
	o.pinAll(m, levels, options, func() bool {
		pending := pin()
		return fork.Pin() || pending
	})
	if err := o.Run(m, levels, options); err != nil {
		return err
	}
	remarks := slices.Clone(o.Said)
	fork.Switch()
	if err := o.Run(m, levels, options); err != nil {
		return err
	}
	fork.Join()
	err := o.Run(m, rest, options)
	o.Said = append(remarks, o.Said...) // of the two versions, the expected one is what the user asks about
	return err
}

// pinAll pins uniforms, and again as inlining and unrolling turn more pointers and indices into known ones.
func (o *Optimizer) pinAll(m *ir.Module, levels []string, options pass.Options, pin func() (pending bool)) {
	for round := 0; pin() && len(levels) > 0 && round < target.MostPinningRounds; round++ {
		o.start(m, options)
		goal := pass.Speed
		if levels[0] == "Os" {
			goal = pass.Size
		}
		o.level(goal, pinningSteps)
	}
}
