package analysis

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// ActsUnread reports whether an input variable has an effect even if no code reads it: it makes a
// fragment shader run for each sample, or a geometry shader passes it through to its output.
func ActsUnread(m *ir.Module, input ir.ID) bool {
	block := m.Pointee(input)
	for m.Op(block) == spirv.OpTypeArray {
		block = m.Arg(block, 0)
	}
	for _, v := range [...]ir.ID{input, block} {
		for note := m.At(v).Notes; note != ir.None; note = m.Next(note) {
			if kind := m.DecorationOf(note); kind == spirv.DecorationSample || kind == spirv.DecorationPassthroughNV {
				return true
			}
		}
	}
	builtIn, _ := m.DecorationValue(input, spirv.DecorationBuiltIn)
	return builtIn == spirv.BuiltInSampleId || builtIn == spirv.BuiltInSamplePosition
}
