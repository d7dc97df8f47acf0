package core

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// functionName is a function's debug name, or else that of its entry point.
func functionName(m *ir.Module, f ir.ID) string {
	name := m.Name(f)
	for _, entry := range m.EntryPoints {
		if name == "" && m.Arg(entry, 0) == f {
			name = spirv.Text(m.Lits(entry)[1:])
		}
	}
	return name
}
