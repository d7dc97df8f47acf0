package legalize

import (
	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Volatiles marks the built-in variables that can change under a running shader, as Vulkan requires: those of
// the subgroup where a ray may be handed to another one, and HelperInvocation from SPIR-V 1.6 on.
// Under the Vulkan memory model, it marks their loads.
func Volatiles(m *ir.Module) {
	changing := map[ir.ID]bool{}
	for _, entry := range m.EntryPoints {
		for _, v := range m.Args(entry)[1:] {
			if builtIn, ok := m.DecorationValue(v, spirv.DecorationBuiltIn); ok && changes(m, builtIn, m.Lit(entry, 0)) {
				changing[v] = true
			}
		}
	}
	if !m.HasCapability(spirv.CapabilityVulkanMemoryModel) {
		for _, v := range m.Globals {
			if changing[v] && m.Decoration(v, spirv.DecorationVolatile) == ir.None {
				m.Decorate(v, spirv.DecorationVolatile)
			}
		}
		return
	}
	for v := range rewrite.Code(m) {
		if m.Op(v) == spirv.OpLoad && changing[m.Root(m.Arg(v, 0))] {
			if len(m.Lits(v)) == 0 {
				m.SetLits(v, 0)
			}
			m.Lits(v)[0] |= spirv.MemoryAccessVolatile
		}
	}
}

func changes(m *ir.Module, builtIn, model uint32) bool {
	switch builtIn {
	case spirv.BuiltInHelperInvocation:
		return m.Version >= spirv.Version(6)
	case spirv.BuiltInRayTmaxKHR:
		return model == spirv.ExecutionModelIntersectionKHR
	case spirv.BuiltInSMIDNV, spirv.BuiltInWarpIDNV, spirv.BuiltInSubgroupSize, spirv.BuiltInSubgroupLocalInvocationId,
		spirv.BuiltInSubgroupEqMask, spirv.BuiltInSubgroupGeMask, spirv.BuiltInSubgroupGtMask, spirv.BuiltInSubgroupLeMask,
		spirv.BuiltInSubgroupLtMask:
		tracesRays := model >= spirv.ExecutionModelRayGenerationKHR && model <= spirv.ExecutionModelCallableKHR
		return tracesRays && model != spirv.ExecutionModelAnyHitKHR
	}
	return false
}
