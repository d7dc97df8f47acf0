package lower

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Fallthroughs gives each case that falls through a copy of the next one, and leaves cases no parameters.
//
//	case 1: { A; fallthrough(x) } case 2(p): { B }  =>  case 1: { p = block { A; exit(x) }; B } case 2: { B }
func Fallthroughs(m *ir.Module) {
	var switches []ir.ID
	for _, f := range m.Functions {
		for v := range m.Inside(f) {
			if m.Op(v) == ir.OpSwitch {
				switches = append(switches, v)
			}
		}
	}
	var cloner ir.Cloner
	for _, v := range slices.Backward(switches) {
		for i := len(m.Regions(v)) - 1; i >= 0; i-- {
			region := m.Region(v, i)
			if i > 0 {
				copyCase(m, &cloner, m.Region(v, i-1), region)
			}
			for j, param := range m.Joins(nil, region) {
				m.Become(param, m.Arg(region, j))
			}
			m.TruncateArgs(region, 0)
		}
	}
}

func copyCase(m *ir.Module, cloner *ir.Cloner, from, next ir.ID) {
	block := ir.None
	for v := range m.Inside(from) {
		if m.IsExitTo(v, next) {
			if block == ir.None {
				block = m.NewConstruct(ir.OpBlock, ir.None, 1)
			}
			m.SetTarget(v, block)
		}
	}
	if block == ir.None {
		return
	}
	if m.Len() > spirv.MaxBound {
		panic(ir.LimitError("a switch has too long a chain of cases that fall through"))
	}
	m.Move(m.AfterJoins(from), from, m.Body(block))
	b := ir.Builder{M: m, At: from}
	b.Insert(block)
	cloner.Reset(m)
	for _, param := range m.Joins(nil, next) {
		cloner.Map(param, b.Emit(ir.OpResult, m.Type(param)))
	}
	cloner.Range(m.AfterJoins(next), next, from)
}
