package naga

import (
	"fmt"
	"slices"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A pipeline is what WebGPU needs to know in order to build one entry point.
type pipeline struct {
	Stage      string      `json:"stage"`
	EntryPoint string      `json:"entryPoint"`
	Attributes []attribute `json:"attributes"` // that a vertex shader reads
	Varyings   string      `json:"varyings"`   // that a fragment shader reads, as members of a structure
}

type attribute struct {
	ShaderLocation int    `json:"shaderLocation"`
	Format         string `json:"format"`
	Offset         int    `json:"offset"`
}

// pipelinesOf describes the entry points of a shader that has overrides. Only a pipeline makes Deno apply those.
func pipelinesOf(code string) []pipeline {
	pipelines := []pipeline{}
	var m check.Module
	if m.Check(code) != nil || !slices.ContainsFunc(m.Symbols, func(s check.Symbol) bool { return s.Kind == syntax.Override }) {
		return pipelines
	}
	for _, f := range m.Funcs {
		stage := slices.Index([]wgsl.Stages{wgsl.Vertex, wgsl.Fragment, wgsl.Compute}, f.Stage)
		if stage < 0 {
			continue
		}
		p := pipeline{Stage: wgsl.StageNames[stage], EntryPoint: m.Word(f.Node), Attributes: []attribute{}}
		for _, param := range m.Symbols[f.Params:][:f.NumParams] {
			if m.Types[param.Type].Kind != check.Struct {
				p.addInput(&m, param.Node, param.Type)
				continue
			}
			for _, member := range m.Members(param.Type) {
				p.addInput(&m, member.Node, member.Type)
			}
		}
		pipelines = append(pipelines, p)
	}
	return pipelines
}

func (p *pipeline) addInput(m *check.Module, declaration syntax.NodeID, t check.Type) {
	io := m.IO(declaration)
	if io.Location < 0 {
		return
	}
	format := map[check.Type]string{check.I32: "sint32x4", check.U32: "uint32x4", check.F32: "float32x4", check.F16: "float16x4"}
	p.Attributes = append(p.Attributes, attribute{ShaderLocation: int(io.Location), Format: format[t.Scalar()]})
	interpolation := ""
	if io.Sampling != "" {
		interpolation = "@interpolate(" + io.Interpolation + ", " + io.Sampling + ")"
	} else if io.Interpolation != "" {
		interpolation = "@interpolate(" + io.Interpolation + ")"
	}
	p.Varyings += fmt.Sprintf("@location(%d) %s v%[1]d: %[3]s,", io.Location, interpolation, m.TypeName(t))
}
