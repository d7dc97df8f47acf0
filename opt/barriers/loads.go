// Package barriers has two ways to show WGSL that all invocations come to a barrier, which it allows only where its
// analysis can see that. Both work on the entry points of a module in the WGSL form, whose calls have been inlined.
package barriers

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// aroundBarriers is the set of the regions and constructs of a function that hold a barrier, with the function itself.
func aroundBarriers(m *ir.Module, function ir.ID) map[ir.ID]bool {
	around := map[ir.ID]bool{}
	for v := range m.Inside(function) {
		if m.Op(v) != spirv.OpControlBarrier {
			continue
		}
		for outer := m.Parent(v); outer != ir.None && !around[outer]; outer = m.Parent(outer) {
			around[outer] = true
		}
	}
	return around
}

// UniformLoads turns the loads from workgroup memory that decide whether a barrier is reached into workgroupUniformLoad.
//
//	for i in 0..count { barrier }  =>  for i in 0..workgroupUniformLoad(&count) { barrier }
func UniformLoads(m *ir.Module) {
	for _, entry := range m.EntryPoints {
		function := m.Arg(entry, 0)
		around := aroundBarriers(m, function)
		pending := decidingValues(m, function, around)
		for seen := map[ir.ID]bool{}; len(pending) > 0; {
			v := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if seen[v] || m.Parent(v) == ir.None {
				continue
			}
			seen[v] = true
			if m.Op(v) == spirv.OpLoad && m.StorageClass(m.Arg(v, 0)) == spirv.StorageClassWorkgroup && around[m.Parent(v)] {
				loadUniformly(m, v)
			}
			pending = appendSources(m, pending, v)
		}
	}
}

// loadUniformly changes one load. A component of a vector has no address in WGSL, so it is taken from a load of the whole.
func loadUniformly(m *ir.Module, load ir.ID) {
	pointer := m.Arg(load, 0)
	if ir.IsAccessChain(m.Op(pointer)) {
		last := m.NumArgs(pointer) - 1
		base, indices, component := m.Arg(pointer, 0), slices.Clone(m.Args(pointer)[1:last]), m.Arg(pointer, last)
		if whole := rewrite.Indexed(m, m.Pointee(base), indices); m.IsVector(whole) {
			b := m.Before(load)
			if len(indices) > 0 {
				base = b.Emit(spirv.OpAccessChain, m.Pointer(spirv.StorageClassWorkgroup, whole), append([]ir.ID{base}, indices...)...)
			}
			rewrite.Turn(m, load, spirv.OpVectorExtractDynamic, b.Emit(wgsl.OpUniformLoad, whole, base), component)
			return
		}
	}
	m.At(load).Op = wgsl.OpUniformLoad
}

// decidingValues lists the selectors of the branches that hold a barrier, or that leave a construct which holds one.
func decidingValues(m *ir.Module, function ir.ID, around map[ir.ID]bool) (selectors []ir.ID) {
	for v := range m.Inside(function) {
		if ir.IsConstruct(m.Op(v)) && around[v] {
			selectors = append(selectors, m.Args(v)...)
		}
		if m.Op(v) == ir.OpExit && around[m.Target(v)] {
			for region := m.Parent(v); !around[region]; region = m.Parent(m.Parent(region)) {
				selectors = append(selectors, m.Args(m.Parent(region))...)
			}
		}
	}
	return selectors
}

// appendSources adds the values from which v is computed.
func appendSources(m *ir.Module, list []ir.ID, v ir.ID) []ir.ID {
	if !m.IsJoin(v) {
		return append(list, m.Args(v)...)
	}
	label, index := m.JoinIndex(v)
	for _, edge := range m.Exits([]ir.ID{label}, label) {
		if m.Op(edge) != ir.OpExit && m.Op(edge) != ir.OpRegion {
			list = append(list, m.Args(edge)...) // the selector
		} else if index < m.NumArgs(edge) {
			list = append(list, m.Arg(edge, index))
		}
	}
	return list
}
