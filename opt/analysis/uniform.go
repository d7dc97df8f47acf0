package analysis

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Uniform reports whether a value is surely the same in all invocations of a workgroup or draw. It looks only at the value's
// operands, and so gives up at any join; [Divergence] knows more.
func Uniform(m *ir.Module, v ir.ID) bool {
	budget := target.LargestUniform
	return uniform(m, v, &budget)
}

func uniform(m *ir.Module, v ir.ID, budget *int) bool {
	op := m.Op(v)
	if op == spirv.OpVariable {
		return m.Has(v, ir.ReadOnly) && (m.StorageClass(v) != spirv.StorageClassInput || isUniformBuiltIn(m, v))
	}
	if m.Parent(v) == ir.None {
		return op != spirv.OpUndef && op != spirv.OpFunction && op != spirv.OpUntypedVariableKHR
	}
	*budget--
	if *budget < 0 || op >= ir.OpRegion || m.Effects(v)&^ir.Guarded != 0 {
		return false
	}
	for _, arg := range m.Args(v) {
		if !uniform(m, arg, budget) {
			return false
		}
	}
	return true
}

// IsSpecialized reports whether a value is computed from constants and specialization constants alone, so that the driver will know it.
func IsSpecialized(m *ir.Module, v ir.ID) bool {
	budget := target.LargestUniform
	return isSpecialized(m, v, &budget)
}

func isSpecialized(m *ir.Module, v ir.ID, budget *int) bool {
	op := m.Op(v)
	if m.Parent(v) == ir.None {
		return op >= spirv.OpConstantTrue && op <= spirv.OpSpecConstantOp
	}
	*budget--
	if *budget < 0 || op >= ir.OpRegion || op == spirv.OpVariable || m.Effects(v)&^ir.Guarded != 0 {
		return false
	}
	for _, arg := range m.Args(v) {
		if !isSpecialized(m, arg, budget) {
			return false
		}
	}
	return true
}

// ReliesOnAgreement reports whether code has an access that Vulkan allows only because the invocations that
// run it together agree on an index. No transform may then bring other invocations, or other trips, together.
func ReliesOnAgreement(m *ir.Module, code ir.ID) bool {
	for v := range m.Inside(code) {
		if ir.IsAccessChain(m.Op(v)) {
			continue
		}
		for _, arg := range m.Args(v) {
			if ir.IsAccessChain(m.Op(arg)) && needsAgreement(m, arg) {
				return true
			}
		}
	}
	return false
}

func needsAgreement(m *ir.Module, chain ir.ID) bool {
	if m.Has(chain, ir.NonUniform) || !WantsUniformIndices(m, chain) {
		return false
	}
	path := PathOf(m, chain)
	for i, index := range path.Indices() {
		if (i == 0 || m.StorageClass(chain) == spirv.StorageClassPushConstant) && !Uniform(m, index) {
			return true
		}
	}
	return m.Op(path.Root) != spirv.OpVariable
}
