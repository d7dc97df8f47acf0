package core

import (
	"maps"

	"github.com/shaderopt/shaderopt/opt/specialize"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A UniformAdvice is a scalar or a vector in a uniform that is worth pinning or expecting.
type UniformAdvice struct {
	// Name is what [Options.Constants] and [Options.Expect] call it.
	Name string `json:"name"`
	// Buffer is where the uniform is bound. It is nil for push constants and immediates.
	Buffer *Binding `json:"buffer"`
	Offset uint32   `json:"offset"` // in bytes, from the start of the buffer
	Scalar string   `json:"scalar"` // the type of each lane, such as "u32"
	Lanes  int      `json:"lanes"`
	// Reasons say what it is used as.
	Reasons []string `json:"reasons" ts:"('divisor' | 'trip count' | 'branch' | 'index')[]"`
}

var reasonNames = [specialize.Reasons]string{
	specialize.Divisor: "divisor", specialize.TripCount: "trip count", specialize.Branch: "branch", specialize.Index: "index",
}

func newAdvice(m *ir.Module, found []specialize.Advice) (list []UniformAdvice) {
	for _, a := range found {
		advice := UniformAdvice{Name: a.Name, Buffer: bufferOf(m, a.Variable), Offset: uint32(a.Offset), Scalar: a.Scalar, Lanes: a.Lanes}
		for reason, applies := range a.Reasons {
			if applies {
				advice.Reasons = append(advice.Reasons, reasonNames[reason])
			}
		}
		list = append(list, advice)
	}
	return list
}

// bufferOf is where a uniform variable is bound, or nil for push constants.
func bufferOf(m *ir.Module, variable ir.ID) *Binding {
	if m.StorageClass(variable) == spirv.StorageClassPushConstant {
		return nil
	}
	group, _ := m.DecorationValue(variable, spirv.DecorationDescriptorSet)
	binding, _ := m.DecorationValue(variable, spirv.DecorationBinding)
	return &Binding{group, binding}
}

// uniformValues spells the values that options give to uniforms by their addresses, which a result has kept even if it
// has lost its names.
func uniformValues(input []byte, options Options) (values map[string]string, err error) {
	if !options.hasValues() {
		return nil, nil
	}
	err = withUniforms(input, options, func(w *workspace) {
		values = w.uniforms.Expected.ByAddress(&w.module)
		maps.Copy(values, w.uniforms.Pinned.ByAddress(&w.module))
	})
	return values, err
}
