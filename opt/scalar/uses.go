package scalar

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// usedWhole is in the Mark of a value that some user takes as a whole, and not just to get at a part of it.
const usedWhole = 1 << 31

// countUses sets the Mark of each value in a region to the number of its uses, with usedWhole.
func countUses(m *ir.Module, region ir.ID) {
	countUsesBy(m, region)
	for v := m.Next(region); v != region; v = m.Next(v) {
		m.At(v).Mark = 0
		countUsesBy(m, v)
		if ir.IsConstruct(m.Op(v)) {
			for _, inner := range m.Regions(v) {
				countUses(m, inner)
			}
		}
	}
}

func countUsesBy(m *ir.Module, user ir.ID) {
	takesPart := takesPart(m, user)
	for i, arg := range m.Args(user) {
		in := m.At(arg)
		if in.Mark++; i > 0 || !takesPart {
			in.Mark |= usedWhole
		}
	}
}

func takesPart(m *ir.Module, v ir.ID) bool {
	in := m.At(v)
	return (in.Op == spirv.OpCompositeExtract || ir.IsAccessChain(in.Op)) && in.Flags&(ir.Decorated|ir.NonUniform) == 0
}

// usedOnce reports whether v would die with its user.
func (s *Simplifier) usedOnce(v ir.ID) bool {
	in := s.m.At(v)
	return in.Parent != ir.None && in.Mark&^usedWhole == 1 && in.Flags&(ir.Decorated|ir.NonUniform) == 0
}
