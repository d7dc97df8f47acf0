package verify

import (
	"maps"
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/interp"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A Stage is one stage of two pipelines. Its options name the entry point.
type Stage struct {
	A, B *spirv.Module
	Options
}

// ComparePipelines is [Compare] for whole pipelines. Each fragment shader gets its inputs from its own vertex shader, so what
// passes between the two need not be the same on both sides.
func ComparePipelines(stages []Stage) Report {
	var all []*pair
	var vertex, fragment *pair
	for _, stage := range stages {
		pairs, missing := pairEntryPoints(stage.A, stage.B, stage.Options)
		if missing != "" {
			return Report{Verdict: Different, Detail: missing}
		}
		for _, p := range pairs {
			p.label = strings.ToLower(spirv.KindExecutionModel.Name(p.entries[0].Model)) + " shader: "
			switch p.entries[0].Model {
			case spirv.ExecutionModelVertex:
				vertex = p
			case spirv.ExecutionModelFragment:
				fragment = p
			}
		}
		all = append(all, pairs...)
	}
	if vertex != nil && fragment != nil {
		fragment.upstream = new(*vertex)
		vertex.feedsFragments = true
	}
	return compareAll(all)
}

// sampleOtherUpstreamConstants changes the specialization constants of the vertex shaders that feed a pair.
func (p *pair) sampleOtherUpstreamConstants() *Report {
	if p.upstream == nil {
		return nil
	}
	constants := p.upstream.specConstants()
	if len(constants) == 0 {
		return nil
	}
	if err := p.upstream.changeConstants(slices.Collect(maps.Keys(constants)), constants); err != nil {
		p.gap = "with other specialization constants, " + err.Error()
		return nil
	}
	return p.sample(styles)
}

// A rasterizer makes the inputs of fragments from what a run of the vertex shader gave.
type rasterizer struct {
	*trial
	vertices []interp.Invocation
	outputs  map[interp.Place]int
}

// feed makes a run of a fragment shader take its inputs from that side's vertex shader. It fails if that does not end.
func (t *trial) feed(side int, run *interp.Run) (ok bool) {
	if t.vertexTrial == nil {
		t.vertexTrial = t.upstream.newTrial(t.number, nil, t.tame)
		t.rolledHuge = t.rolledHuge || t.vertexTrial.rolledHuge
	}
	budget := t.upstream.budgetBySize() * int64(1+side)
	vertices := t.vertexTrial.run(side, interp.Run{Budget: budget, Garbage: run.Garbage, Noise: run.Noise, Seed: run.Seed})
	if !vertices.Ended {
		return false
	}
	r := &rasterizer{trial: t, vertices: vertices.Invocations, outputs: map[interp.Place]int{}}
	for i, slot := range t.upstream.programs[side].Outputs {
		r.outputs[slot.Place] = i
	}
	run.Input, run.IsUndefined = r.input, r.isUndefined
	return true
}

// corner is one of the three vertices of the triangle in which an invocation's quad lies.
func (r *rasterizer) corner(invocation, number int) *interp.Invocation {
	return &r.vertices[(invocation/4*3+number)%len(r.vertices)]
}

func (r *rasterizer) isUndefined(slot *interp.Slot, invocation int) bool {
	if slot.BuiltIn || slot.Uniform {
		return false
	}
	output, written := r.outputs[slot.Place]
	for number := range 3 {
		if vertex := r.corner(invocation, number); !written || vertex.Undefined[output] || vertex.Astray {
			return true
		}
	}
	return false
}

func (r *rasterizer) input(slot *interp.Slot, invocation int) uint64 {
	output, written := r.outputs[slot.Place]
	if slot.BuiltIn || slot.Uniform || !written {
		return r.trial.input(slot, invocation)
	}
	first, how := r.corner(invocation, 0).Bits[output], interpolation(slot)
	if how == "flat" {
		return first
	}
	// Each way to interpolate has weights of its own. Those of a quad are close, so that it mostly stays together.
	width, seed := int(slot.Width), interp.Mix(r.seed+uint64(len(how))<<32+uint64(invocation/4))
	start := sem.Float(first, width)
	x, differs := start, false
	for number := 1; number < 3; number++ {
		if bits := r.corner(invocation, number).Bits[output]; bits != first {
			weight := unit(interp.Mix(seed+uint64(number)))/2 + float64(invocation>>(number-1)&1)/128
			x, differs = x+float64(weight*(sem.Float(bits, width)-start)), true
		}
	}
	if !differs {
		return first
	}
	return sem.FloatBits(x, width)
}
