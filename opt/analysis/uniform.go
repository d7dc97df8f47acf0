package analysis

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Uniform reports whether a value is surely the same in all invocations of a workgroup or draw.
func Uniform(m *ir.Module, v ir.ID) bool {
	budget := 32
	return uniform(m, v, &budget)
}

func uniform(m *ir.Module, v ir.ID, budget *int) bool {
	op := m.Op(v)
	if op == spirv.OpVariable {
		builtIn, _ := m.DecorationValue(v, spirv.DecorationBuiltIn)
		return m.Has(v, ir.ReadOnly) && (m.StorageClass(v) != spirv.StorageClassInput ||
			builtIn == spirv.BuiltInWorkgroupId || builtIn == spirv.BuiltInNumWorkgroups)
	}
	if m.Parent(v) == ir.None {
		return op != spirv.OpUndef && op != spirv.OpFunction && op != spirv.OpUntypedVariableKHR
	}
	if *budget--; *budget < 0 || op >= ir.OpRegion || m.Effects(v)&^ir.Guarded != 0 {
		return false
	}
	for _, arg := range m.Args(v) {
		if !uniform(m, arg, budget) {
			return false
		}
	}
	return true
}
