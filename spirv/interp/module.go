package interp

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/decor"
)

// A Module is a valid module with what its entry points share. It is not safe for concurrent use.
type Module struct {
	EntryPoints []EntryPoint

	module        *spirv.Module
	decorations   decor.Table
	modes         map[spirv.ID][][]uint32 // by function: the operands of its execution modes
	workgroupSize spirv.ID                // the constant that is this built-in, if any
	firstFunction int                     // an index of an instruction

	ids          []idInfo // by the index of the defining instruction
	compilations int
}

// An EntryPoint is a shader in a module.
type EntryPoint struct {
	Name  string
	Model uint32 // the execution model

	function  spirv.ID
	variables []spirv.ID
}

// Load reads what comes before a module's functions.
func Load(module *spirv.Module) *Module {
	m := &Module{module: module, modes: map[spirv.ID][][]uint32{}, ids: make([]idInfo, len(module.Insts))}
	m.decorations.Build(module)
	for ; m.firstFunction < len(module.Insts); m.firstFunction++ {
		in := &module.Insts[m.firstFunction]
		switch words := module.Operands(in); in.Op {
		case spirv.OpEntryPoint:
			m.EntryPoints = append(m.EntryPoints, EntryPoint{spirv.Text(words[2:]), words[0], words[1], words[2+spirv.StringWords(words[2:]):]})
		case spirv.OpExecutionMode, spirv.OpExecutionModeId:
			m.modes[words[0]] = append(m.modes[words[0]], words)
		case spirv.OpFunction:
			return m
		default:
			if builtIn, _ := m.decoration(in.Result, whole, spirv.DecorationBuiltIn); builtIn == spirv.BuiltInWorkgroupSize && in.Op != spirv.OpVariable {
				m.workgroupSize = in.Result
			}
		}
	}
	return m
}

// whole stands in place of a member's index for a decoration of the id itself.
const whole = decor.Whole

func (m *Module) has(id spirv.ID, member int, kind uint32) bool {
	return m.decorations.Member(id, member).Has(kind)
}

func (m *Module) decoration(id spirv.ID, member int, kind uint32) (value uint32, ok bool) {
	set := m.decorations.Member(id, member)
	return set.Value(kind), set.Has(kind)
}
