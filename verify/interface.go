package verify

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/interp"
)

// compareInterfaces describes the first difference in what the two sides ask of the pipeline around
// them. No run would show one, since the interpreter has no rasterizer.
func (p *pair) compareInterfaces() string {
	a, b := p.programs[0], p.programs[1]
	if a.Model == spirv.ExecutionModelFragment {
		for i, partner := range pairSlots(a.Inputs, b.Inputs) {
			if partner < 0 || a.Inputs[i].BuiltIn {
				continue
			}
			if x, y := interpolation(&a.Inputs[i]), interpolation(&b.Inputs[partner]); x != y {
				return "input " + a.Inputs[i].String() + ": A's interpolation is " + x + ", B's is " + y
			}
		}
		// A translation drops early tests where nothing can tell, and refuses the shader otherwise.
		if a.EarlyFragmentTests != b.EarlyFragmentTests && !p.WebGPU {
			return "only one of A and B has early fragment tests"
		}
	}
	for i, partner := range p.partners {
		output := &a.Outputs[i]
		// WGSL can only make the position invariant.
		expressible := !p.WebGPU || output.BuiltIn && output.Location == spirv.BuiltInPosition
		if partner >= 0 && output.Invariant && !b.Outputs[partner].Invariant && expressible {
			return "output " + output.String() + " is invariant only in A"
		}
	}
	return ""
}

// interpolation says in WGSL's words how a fragment's input gets its value.
func interpolation(slot *interp.Slot) string {
	if slot.Flat || slot.Kind != interp.Float {
		return "flat"
	}
	kind := "perspective"
	if slot.Linear {
		kind = "linear"
	}
	switch {
	case slot.PerSample:
		return kind + " at each sample"
	case slot.Centroid:
		return kind + " at the centroid"
	}
	return kind
}
