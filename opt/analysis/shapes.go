package analysis

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Splits reports whether a type is a structure or an array whose parts can be counted.
func Splits(m *ir.Module, t ir.ID) bool { return m.IsAggregate(t) && m.Count(t) > 0 }

// Leaves counts the scalars, vectors and matrices in a type. It stops counting a little over target.MostLeaves.
func Leaves(m *ir.Module, t ir.ID) (n int) {
	const tooMany = target.MostLeaves + 1
	switch {
	case !Splits(m, t):
		return 1
	case m.Op(t) == spirv.OpTypeArray:
		return min(m.Count(t), tooMany) * min(Leaves(m, m.Arg(t, 0)), tooMany)
	}
	for _, member := range m.Args(t) {
		n += Leaves(m, member)
		if n >= tooMany {
			break
		}
	}
	return n
}

// TypeAt is the type that the indices of an access chain lead to from t.
func TypeAt(m *ir.Module, t ir.ID, indices []ir.ID) ir.ID {
	for _, index := range indices {
		member, _ := m.Bits(index) // only a structure's matters, and that is a constant
		t = m.Part(t, uint32(member))
	}
	return t
}

// CaseFor is the region that a switch enters for a value.
func CaseFor(m *ir.Module, construct ir.ID, value uint64) (chosen ir.ID) {
	for _, region := range m.Regions(construct) {
		for values := m.Lits(region); len(values) > 0; values = values[2:] {
			if uint64(values[0])|uint64(values[1])<<32 == value {
				return region
			}
		}
		if m.Has(region, ir.Default) {
			chosen = region
		}
	}
	return chosen
}

// ArmEnds are the terminators of an If's two arms.
func ArmEnds(m *ir.Module, construct ir.ID) [2]ir.ID {
	return [2]ir.ID{m.Terminator(m.Region(construct, 0)), m.Terminator(m.Region(construct, 1))}
}
