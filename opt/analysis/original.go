package analysis

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Original finds the load of which a value is a part, with the same shape though perhaps another layout.
func Original(m *ir.Module, value ir.ID) (load ir.ID, path []uint32, ok bool) {
	t := tracer{m: m, budget: target.LargestViewed}
	return t.original(value)
}

// A tracer follows a value back to memory, within a budget of instructions.
type tracer struct {
	m      *ir.Module
	budget int
}

func (t *tracer) original(value ir.ID) (load ir.ID, path []uint32, ok bool) {
	m := t.m
	t.budget--
	if t.budget < 0 {
		return ir.None, nil, false
	}
	switch m.Op(value) {
	case spirv.OpLoad:
		return value, nil, isTypedLoad(m, value)
	case spirv.OpCopyLogical:
		return t.original(m.Arg(value, 0))
	case spirv.OpCompositeExtract:
		return m.Arg(value, 0), m.Lits(value), isTypedLoad(m, m.Arg(value, 0))
	case spirv.OpCompositeConstruct:
		if Splits(m, m.Type(value)) {
			return t.commonOriginal(value)
		}
	}
	return ir.None, nil, false
}

func isTypedLoad(m *ir.Module, v ir.ID) bool {
	return m.Op(v) == spirv.OpLoad && m.Pointee(m.Arg(v, 0)) != ir.None
}

// commonOriginal matches an aggregate that is built from all the parts of one original, in their order.
func (t *tracer) commonOriginal(value ir.ID) (load ir.ID, prefix []uint32, ok bool) {
	m := t.m
	for i, part := range m.Args(value) {
		from, path, ok := t.original(part)
		last := len(path) - 1
		if !ok || last < 0 || path[last] != uint32(i) {
			return ir.None, nil, false
		}
		if i == 0 {
			load, prefix = from, path[:last]
		} else if from != load || !slices.Equal(prefix, path[:last]) {
			return ir.None, nil, false
		}
	}
	whole := m.Type(load)
	for _, index := range prefix {
		whole = m.Part(whole, index)
	}
	return load, prefix, m.Op(whole) == m.Op(m.Type(value)) && m.Count(whole) == m.NumArgs(value)
}
