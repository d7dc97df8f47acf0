package analysis

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// WorkgroupSize is the size of a module's workgroups if nothing can change it any more, and otherwise zero.
func WorkgroupSize(m *ir.Module) (size [3]uint32) {
	if len(m.EntryPoints) != 1 || m.HasCapability(spirv.CapabilityLinkage) {
		return size
	}
	for _, mode := range m.Modes {
		if m.Lit(mode, 0) == spirv.ExecutionModeLocalSize {
			size = [3]uint32(m.Lits(mode)[1:])
		}
	}
	for i := 0; size[0] != 0 && i < len(m.Globals); i++ {
		v := m.Globals[i]
		if builtIn, _ := m.DecorationValue(v, spirv.DecorationBuiltIn); builtIn != spirv.BuiltInWorkgroupSize {
			continue
		}
		// It overrides the execution mode.
		if m.Op(v) != spirv.OpConstantComposite {
			return [3]uint32{}
		}
		for axis, extent := range m.Args(v) {
			bits, _ := m.Bits(extent)
			size[axis] = uint32(bits)
		}
	}
	return size
}

// invocationRange bounds a load of an invocation's place in its workgroup: a lane of the id, or else the index.
func invocationRange(m *ir.Module, load ir.ID, lanes []uint32) Range {
	if m.Op(load) != spirv.OpLoad || m.WorkgroupSize[0] == 0 || m.Op(m.Arg(load, 0)) != spirv.OpVariable {
		return anything
	}
	size := m.WorkgroupSize
	switch builtIn, _ := m.DecorationValue(m.Arg(load, 0), spirv.DecorationBuiltIn); {
	case builtIn == spirv.BuiltInLocalInvocationId && len(lanes) == 1 && lanes[0] < 3 && size[lanes[0]] > 0:
		return Range{0, int64(size[lanes[0]]) - 1}
	case builtIn == spirv.BuiltInLocalInvocationIndex && len(lanes) == 0 && min(size[1], size[2]) > 0:
		return Range{0, exactly(int64(size[0])).times(exactly(int64(size[1]))).times(exactly(int64(size[2]))).Hi - 1}
	}
	return anything
}
