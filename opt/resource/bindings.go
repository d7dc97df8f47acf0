// Package resource changes how a shader's resources are declared and bound.
package resource

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A slot is where a resource is bound.
type slot struct{ set, binding uint32 }

func slotOf(m *ir.Module, v ir.ID) (s slot, ok bool) {
	set, hasSet := m.DecorationValue(v, spirv.DecorationDescriptorSet)
	binding, hasBinding := m.DecorationValue(v, spirv.DecorationBinding)
	return slot{set, binding}, hasSet && hasBinding
}

// directUsers is rewrite.Users, after each access chain into a resource has been made to start at its
// variable, and copies of such pointers have gone.
func directUsers(m *ir.Module) map[ir.ID][]ir.ID {
	isStep := func(v ir.ID) bool {
		return (ir.IsAccessChain(m.Op(v)) || m.Op(v) == spirv.OpCopyObject) && m.Decoration(m.Root(v), spirv.DecorationBinding) != ir.None
	}
	var steps []ir.ID
	used := map[ir.ID]bool{}
	for v := range rewrite.Code(m) {
		if isStep(v) {
			if base := m.Arg(v, 0); isStep(base) {
				m.At(v).Op, m.At(v).Flags = spirv.OpAccessChain, m.At(v).Flags|m.At(base).Flags&ir.NonUniform
				m.SetArgs(v, slices.Concat(m.Args(base), m.Args(v)[1:])...)
			}
			steps = append(steps, v)
		}
		for i, arg := range m.Args(v) {
			if isStep(arg) && m.NumArgs(arg) == 1 {
				m.Args(v)[i] = m.Arg(arg, 0)
			}
			used[m.Arg(v, i)] = true
		}
	}
	for _, step := range steps {
		if !used[step] {
			m.Remove(step)
		}
	}
	return rewrite.Users(m)
}

func setBinding(m *ir.Module, v ir.ID, binding uint32) {
	rewrite.Undecorate(m, v, spirv.DecorationBinding)
	m.Decorate(v, spirv.DecorationBinding, binding)
}

// SwitchSet moves the resources of one descriptor set to another.
func SwitchSet(m *ir.Module, from, to uint32) {
	for _, v := range m.Globals {
		if set, ok := m.DecorationValue(v, spirv.DecorationDescriptorSet); ok && set == from {
			rewrite.Undecorate(m, v, spirv.DecorationDescriptorSet)
			m.Decorate(v, spirv.DecorationDescriptorSet, to)
		}
	}
}

// ResolveConflicts raises bindings, each by as little as it can, until no entry point uses two
// resources in one slot. Resources keep their order, and a sampler goes after what it shared a slot with.
func ResolveConflicts(m *ir.Module) {
	type bound struct {
		slot
		variable ir.ID
		rank     int
	}
	var resources []bound
	for _, v := range m.Globals {
		if s, ok := slotOf(m, v); ok {
			r := bound{slot: s, variable: v}
			if m.Op(rewrite.Element(m, m.Pointee(v))) == spirv.OpTypeSampler {
				r.rank = 1
			}
			resources = append(resources, r)
		}
	}
	slices.SortStableFunc(resources, func(a, b bound) int { return cmp.Or(cmp.Compare(a.binding, b.binding), a.rank-b.rank) })

	type stage struct {
		uses map[ir.ID]bool
		free map[uint32]uint32 // by set: the binding after the last one taken
	}
	var stages []stage
	for _, entry := range m.EntryPoints {
		stages = append(stages, stage{rewrite.Reached(m, m.Arg(entry, 0)), map[uint32]uint32{}})
	}
	for _, r := range resources {
		binding := r.binding
		for _, s := range stages {
			if s.uses[r.variable] {
				binding = max(binding, s.free[r.set])
			}
		}
		for _, s := range stages {
			if s.uses[r.variable] {
				s.free[r.set] = binding + 1
			}
		}
		if binding != r.binding {
			setBinding(m, r.variable, binding)
		}
	}
}
