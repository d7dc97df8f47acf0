package legalize

import (
	"cmp"
	"errors"
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Joins mends the places where images, samplers and pointers pass through a phi, and reports
// whether it changed anything. An aggregate goes through a variable, which a sweep then splits.
// A handle that is the same expression on every path is computed again after the join.
func Joins(m *ir.Module) (changed bool) {
	for _, f := range m.Functions {
		if !m.IsStructured(f) {
			continue
		}
		edges := map[ir.ID][]ir.ID{} // by label: the exits, and the region itself if it is entered with arguments
		for v := range m.Inside(f) {
			if m.Op(v) == ir.OpExit {
				edges[m.Target(v)] = append(edges[m.Target(v)], v)
			} else if m.Op(v) == ir.OpRegion && m.NumArgs(v) > 0 {
				edges[v] = append(edges[v], v)
			}
		}
		for _, join := range joins(m, f) {
			label, index := m.JoinIndex(join)
			changed = mendJoin(m, join, label, index, edges[label]) || changed
		}
	}
	return changed
}

// joins lists the phis of a function that hold a handle.
func joins(m *ir.Module, f ir.ID) []ir.ID {
	return slices.DeleteFunc(rewrite.Collect(m, f, ir.OpResult, ir.OpParam), func(v ir.ID) bool {
		isFunctionParameter := m.Op(v) == ir.OpParam && m.Parent(v) == m.Body(f)
		return isFunctionParameter || !holdsHandle(m, m.Type(v))
	})
}

func holdsHandle(m *ir.Module, t ir.ID) bool {
	if m.IsAggregate(t) {
		return m.Has(t, ir.Opaque) && slices.ContainsFunc(m.Args(t), func(part ir.ID) bool { return holdsHandle(m, part) })
	}
	switch m.Op(t) {
	case spirv.OpTypeImage, spirv.OpTypeSampler, spirv.OpTypeSampledImage, spirv.OpTypeAccelerationStructureKHR:
		return true
	}
	return m.IsPointer(t) && m.Lit(t, 0) != spirv.StorageClassPhysicalStorageBuffer
}

// mendJoin replaces a phi, which takes the argument of some index from each edge to its label. It reports whether it could.
func mendJoin(m *ir.Module, join, label ir.ID, index int, edges []ir.ID) bool {
	var value ir.ID
	after := rewrite.After(m, label)
	t := m.Type(join)
	if m.IsAggregate(t) {
		variable := m.Before(m.Owner(label)).Variable(t, ir.None)
		for _, edge := range edges {
			m.Before(m.Owner(edge)).Emit(spirv.OpStore, ir.None, variable, m.Arg(edge, index))
		}
		value = after.Emit(spirv.OpLoad, t, variable)
	} else {
		e := expression{m, m.Owner(label)}
		source := e.commonSource(join, index, edges)
		if source == ir.None {
			return false
		}
		value = e.repeat(after, source)
	}
	for _, edge := range edges {
		m.SetArgs(edge, slices.Delete(slices.Clone(m.Args(edge)), index, index+1)...)
	}
	m.Remove(join)
	m.Become(after.Insert(join), value)
	return true
}

// An expression is a way to a handle, made of loads and access chains inside a construct, and of values from outside it.
type expression struct {
	m         *ir.Module
	construct ir.ID
}

func (e expression) isOutside(v ir.ID) bool { return !e.m.Contains(e.construct, v) }

// commonSource is what the edges pass to a phi, if that is the same expression on all of them, and otherwise None.
func (e expression) commonSource(join ir.ID, index int, edges []ir.ID) ir.ID {
	source := ir.None
	for _, edge := range edges {
		arg := e.m.Arg(edge, index)
		if arg == join || e.m.Op(arg) == spirv.OpUndef {
			continue
		}
		source = cmp.Or(source, arg)
		if !e.same(arg, source) {
			return ir.None
		}
	}
	return source
}

// same reports whether two values can be computed again, in the same way.
func (e expression) same(a, b ir.ID) bool {
	m := e.m
	if a == b && e.isOutside(a) {
		return true
	}
	op := m.Op(a)
	loadsConstantMemory := op == spirv.OpLoad && m.Effects(a) == ir.Guarded
	repeatable := loadsConstantMemory || ir.IsAccessChain(op) || op == spirv.OpSampledImage
	return repeatable && m.Op(b) == op && m.Type(a) == m.Type(b) && slices.EqualFunc(m.Args(a), m.Args(b), e.same)
}

func (e expression) repeat(b ir.Builder, v ir.ID) ir.ID {
	if e.isOutside(v) {
		return v
	}
	again := e.m.Copy(v)
	for i, arg := range e.m.Args(v) {
		arg = e.repeat(b, arg)
		e.m.Args(again)[i] = arg
	}
	return b.Insert(again)
}

// Check reports an image or a sampler that still passes through a phi, which no driver can run.
func Check(m *ir.Module) error {
	for _, f := range m.Functions {
		for _, join := range joins(m, f) {
			if !m.IsPointer(m.Type(join)) && !m.HasCapability(spirv.CapabilityBindlessTextureNV) {
				return errors.New(rewrite.Describe(m, f) + " chooses an image or sampler by a branch at run time; index an array of them instead")
			}
		}
	}
	return nil
}

// HasLocalHandles reports whether a function still keeps an image, a sampler or a pointer in a variable.
func HasLocalHandles(m *ir.Module) bool {
	for v := range rewrite.Code(m) {
		if m.Op(v) == spirv.OpVariable && holdsHandle(m, m.Pointee(v)) {
			return true
		}
	}
	return false
}
