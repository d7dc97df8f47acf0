package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// SPIR-V may use a value wherever its definition dominates. In the tree, a value outlives its region
// only as a result of the construct. The writer drops those results again.

// An export is the result by which a value leaves a construct.
type export struct {
	construct, result ir.ID
	previous          uint32
}

func (r *Reader) bringIntoScope(v ir.ID) ir.ID {
	if !r.canRepeat(v) {
		return r.visibleIn(r.b.At, v)
	}
	return r.repeat(v)
}

// repeat computes a value again at the builder's place.
func (r *Reader) repeat(v ir.ID) ir.ID {
	m := r.m
	r.depth++
	r.requireDepth(r.depth)
	again := m.Copy(v)
	for i, arg := range m.Args(v) {
		if region := m.Parent(arg); region != ir.None && !m.Has(region, ir.Open) {
			arg = r.bringIntoScope(arg)
			m.Args(again)[i] = arg
		}
	}
	r.depth--
	return r.b.Insert(again)
}

// storeRounded reads a store of a conversion with a rounding mode, and brings that into the store's block.
func (r *Reader) storeRounded(store *spirv.Inst, b *block) {
	id := r.in.Operands(store)[1]
	original := r.values[id]
	if r.in.DefIndex(id) < int(b.first) {
		r.values[id] = r.repeat(original)
	}
	r.b.Insert(r.inst(store))
	r.values[id] = original
}

// canRepeat reports whether v is a pointer or handle, which no phi may carry, that can be computed again.
func (r *Reader) canRepeat(v ir.ID) bool {
	m := r.m
	if !m.Has(m.Type(v), ir.Opaque) {
		return false
	}
	switch op := m.Op(v); op {
	case spirv.OpLoad:
		return m.Effects(v) == ir.Guarded
	case spirv.OpSampledImage, spirv.OpImage, spirv.OpCopyObject, spirv.OpImageTexelPointer, spirv.OpCompositeExtract:
		return true
	default:
		return ir.IsAccessChain(op)
	}
}

// visibleIn is v, or the result that carries it out to a region.
func (r *Reader) visibleIn(region, v ir.ID) ir.ID {
	m := r.m
	construct := ir.None
	for home := m.Parent(v); home != region; {
		if r.depths.Get(home) < r.depths.Get(region) {
			region = m.Parent(m.Parent(region))
			continue
		}
		construct = m.Parent(home)
		if home = m.Parent(construct); home == ir.None || m.Contains(construct, region) {
			r.fail("it uses a value whose definition does not dominate it")
		}
	}
	if construct == ir.None {
		return v
	}
	return r.export(construct, v)
}

func (r *Reader) export(construct, v ir.ID) ir.ID {
	m := r.m
	for i := r.latestExport.Get(v); i != 0; i = r.exports[i].previous {
		if r.exports[i].construct == construct {
			return r.exports[i].result
		}
	}
	result := m.AddJoin(construct, m.Type(v))
	r.exports = append(r.exports, export{construct, result, r.latestExport.Get(v)})
	r.latestExport.Set(v, uint32(len(r.exports)-1))
	for exit := r.earlierExit.Get(construct); exit != ir.None; exit = r.earlierExit.Get(exit) {
		m.AppendArg(exit, r.visibleIn(m.Parent(exit), v))
	}
	return result
}
