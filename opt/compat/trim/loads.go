package trim

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Loads reads only the parts that are used of an aggregate that never changes, if their share of it is below a threshold.
//
//	extract (load p) 2  =>  load (access p 2)
func Loads(m *ir.Module, threshold float64) {
	users := rewrite.Users(m)
	pending := slices.Collect(rewrite.Code(m))
	for ; len(pending) > 0; pending = pending[1:] {
		load := pending[0]
		loadsConstantMemory := m.Op(load) == spirv.OpLoad && m.Effects(load) == ir.Guarded && len(m.Lits(load)) == 0
		if !loadsConstantMemory || !usesLittle(m, load, users[load], threshold) {
			continue
		}
		for _, extract := range users[load] {
			pointer := m.Arg(load, 0)
			part := rewrite.PointerToPart(m.Before(extract), pointer, extract)
			rewrite.Turn(m, extract, spirv.OpLoad, part)
			nonUniform := (m.At(pointer).Flags | m.At(load).Flags) & ir.NonUniform
			m.At(part).Flags |= nonUniform
			m.At(extract).Flags |= nonUniform
			pending = append(pending, extract)
		}
		m.Remove(load)
	}
}

func usesLittle(m *ir.Module, load ir.ID, users []ir.ID, threshold float64) bool {
	t, used := m.Type(load), map[uint32]bool{}
	if !m.IsAggregate(t) || m.Pointee(m.Arg(load, 0)) != t {
		return false
	}
	for _, user := range users {
		if m.Op(user) != spirv.OpCompositeExtract {
			return false
		}
		used[m.Lit(user, 0)] = true
	}
	return m.Count(t) == 0 || float64(len(used))/float64(m.Count(t)) < threshold
}
