package sweep

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Accesses to single lanes become accesses to their vector.

// loadByVector reads a lane that never changes by reading its vector, so that all lanes share one load,
// and shuffles can form. Shrinking narrows the loads where that did not pay.
func (mem *memory) loadByVector(load ir.ID) ir.ID {
	m, pointer := mem.m, mem.m.Arg(load, 0)
	vector, lane, ok := laneAt(m, pointer)
	if !ok || m.Has(m.Type(load), ir.Opaque) || len(m.Lits(load)) > 0 || m.Has(load, ir.NonUniform|ir.Decorated) {
		return mem.f.Number(load, ir.None)
	}
	wide := mem.vectorPointer(pointer, vector)
	m.Args(load)[0] = wide
	m.At(load).Type, m.At(load).Notes = vector, ir.None
	mem.f.Flags = m.At(load).Flags & ir.Relaxed
	return mem.f.Extract(mem.f.Number(load, ir.None), lane)
}

// completeVector makes a store to a whole vector out of one to a lane, if it can replace those to all other lanes.
// Otherwise it returns None.
//
//	p.x = a; p.y = b  =>  p = vec(a, b)
func (mem *memory) completeVector(store ir.ID, which ir.Memory, path analysis.Path) ir.ID {
	m, pointer := mem.m, mem.m.Arg(store, 0)
	if !mem.isUnseen(which, mem.latest(which)) || len(m.Lits(store)) > 0 {
		return ir.None
	}
	var lanes [4]ir.ID
	vector, lane, ok := laneAt(m, pointer)
	indices := path.Indices()
	if !ok || m.Count(vector) > len(lanes) || m.Has(vector, ir.Opaque) || len(indices) == 0 {
		return ir.None
	}
	lanes[lane] = m.Arg(store, 1)

	whole := ir.None // an earlier store to all of the vector, which gives the lanes that have none of their own
	for i := m.Count(vector) - 1; i >= 0; i-- {
		if lanes[i] != ir.None {
			continue
		}
		indices[len(indices)-1] = mem.f.Index(uint32(i))
		switch last, overlap, depth := mem.lastStore(which, &path); {
		case overlap == analysis.Maybe || !mem.isUnseen(which, last) || m.Parent(last) != mem.f.At:
			return ir.None
		case overlap == analysis.Same:
			lanes[i] = m.Arg(last, 1)
		case depth == len(indices)-1:
			whole = m.Arg(last, 1)
		default:
			return ir.None
		}
	}
	if whole == ir.None {
		whole = mem.f.Op(spirv.OpCompositeConstruct, vector, lanes[:m.Count(vector)]...)
	} else {
		for i, value := range lanes {
			if value != ir.None {
				whole = mem.f.Replace(whole, value, uint32(i))
			}
		}
	}
	return m.New(spirv.OpStore, ir.None, []ir.ID{mem.vectorPointer(pointer, vector), whole}, nil)
}

// laneAt matches an access chain that ends in a constant lane of a vector, and gives the vector's type.
func laneAt(m *ir.Module, pointer ir.ID) (vector ir.ID, lane uint32, ok bool) {
	if !ir.IsAccessChain(m.Op(pointer)) || m.NumArgs(pointer) < 2 || !m.IsScalar(m.Pointee(pointer)) ||
		m.Has(pointer, ir.NonUniform|ir.Decorated) {
		return ir.None, 0, false
	}
	args := m.Args(pointer)
	last := len(args) - 1
	vector = analysis.TypeAt(m, m.Pointee(args[0]), args[1:last])
	bits, ok := m.Bits(args[last])
	return vector, uint32(bits), ok && m.IsVector(vector) && bits < uint64(m.Count(vector))
}

// vectorPointer points to the vector of a pointer that laneAt has matched.
func (mem *memory) vectorPointer(pointer, vector ir.ID) ir.ID {
	m, last := mem.m, mem.m.NumArgs(pointer)-1
	if last == 1 {
		return m.Arg(pointer, 0)
	}
	mem.f.Flags = m.At(pointer).Flags & ir.Total
	return mem.f.Op(m.Op(pointer), m.Pointer(m.StorageClass(pointer), vector), m.Args(pointer)[:last]...)
}
