package target

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A processor has a fixed number of registers, which its waves share. It hides the latency of memory by switching between
// waves, so a shader that needs more registers waits more. The numbers are those of AMD's RDNA 3 with waves of 64.
const (
	registerFile    = 768
	registerGranule = 12
	mostWaves       = 16

	// MostRegisters is what one invocation can have. Beyond it, values are spilled to memory.
	MostRegisters = 256
	// FreeDelay is the number of instructions by which the WGSL writer may put off an operation, whatever its operands take.
	FreeDelay = 8
	// SpareRegisters are what a driver needs besides the shader's values, for addresses and for loads that it starts early.
	SpareRegisters = 20
)

// Waves is how many waves fit if the shader's own values take so many registers.
func Waves(registers int) int {
	granules := (min(registers+SpareRegisters, MostRegisters) + registerGranule - 1) / registerGranule
	return min(mostWaves, registerFile/(granules*registerGranule))
}

// RegistersLeft is how many more registers a shader's values can take before fewer waves fit.
func RegistersLeft(registers int) int {
	each := registerFile / Waves(registers) / registerGranule * registerGranule
	return max(0, each-SpareRegisters-registers)
}

// Registers is how many 32-bit registers a value of a type takes. A Boolean is a bit of a mask, and takes none.
// A pointer or a handle takes none either: a driver computes it where it is used.
func Registers(m *ir.Module, t ir.ID) int {
	const plenty = 1 << 20 // keeps nested arrays from overflowing
	switch m.Op(t) {
	case spirv.OpTypeInt, spirv.OpTypeFloat, spirv.OpTypeVector:
		if m.Width(t) == 1 {
			return 0
		}
		return (m.Lanes(t)*m.Width(t) + 31) / 32
	case spirv.OpTypeMatrix, spirv.OpTypeArray:
		return min(min(m.Count(t), plenty)*Registers(m, m.Arg(t, 0)), plenty)
	case spirv.OpTypeStruct:
		// Only one level of members is measured in full: structures that share their members may be exponentially large.
		sum := 0
		for _, member := range m.Args(t) {
			if m.Op(member) == spirv.OpTypeStruct {
				sum += 4 * m.NumArgs(member)
			} else if !m.IsAggregate(member) || !m.IsAggregate(m.Arg(member, 0)) {
				sum += Registers(m, member)
			} else {
				sum += 4 * min(m.Count(member), plenty)
			}
		}
		return min(sum, plenty)
	}
	return 0
}

// WaveSize is the number of invocations that run together.
const WaveSize = 64

// IdleFactor is how much dearer each invocation of a workgroup is for the lanes that its last wave leaves idle.
func IdleFactor(invocations int) float64 {
	if invocations <= 0 {
		return 1
	}
	waves := (invocations + WaveSize - 1) / WaveSize
	return float64(waves*WaveSize) / float64(invocations)
}
