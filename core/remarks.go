package core

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// remarks are what the passes have said, in the order of the source.
func (w *workspace) remarks() (remarks []Remark) {
	remarks = slices.Grow(remarks, len(w.optimizer.Said))
	function, name := ir.None, ""
	for _, said := range w.optimizer.Said {
		if said.Loop.Function != function {
			function, name = said.Loop.Function, functionName(&w.module, said.Loop.Function)
		}
		remarks = append(remarks, Remark{said.Pass, name, said.Loop.Header, int(said.Loop.Line), said.Applied, said.Message})
	}
	order.Stable(remarks, func(a, b Remark) int { return cmp.Or(a.Line-b.Line, cmp.Compare(a.Loop, b.Loop)) })
	return remarks
}

// functionName is a function's debug name, or else that of its entry point.
func functionName(m *ir.Module, f ir.ID) string {
	name := m.Name(f)
	for _, entry := range m.EntryPoints {
		if name == "" && m.Arg(entry, 0) == f {
			name = spirv.Text(m.Lits(entry)[1:])
		}
	}
	name, _, _ = strings.Cut(name, "(") // glslang appends the signature
	return name
}
