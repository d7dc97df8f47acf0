package scalar

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Accesses to single lanes become accesses to their vector.

// loadByVector reads a lane that never changes by reading its vector, so that all lanes share one load,
// and shuffles can form. Shrink narrows the loads where that did not pay.
func (s *Simplifier) loadByVector(load ir.ID) ir.ID {
	m, pointer := s.m, s.m.Arg(load, 0)
	vector, lane, ok := laneAt(m, pointer)
	if !ok || m.Has(m.Type(load), ir.Opaque) || len(m.Lits(load)) > 0 || m.Has(load, ir.NonUniform|ir.Decorated) {
		return s.f.Number(load, 0)
	}
	wide := s.vectorPointer(pointer, vector)
	s.f.Flags = m.At(load).Flags & ir.Relaxed
	m.At(load).Type, m.At(load).Notes, m.Args(load)[0] = vector, ir.None, wide
	return s.f.Extract(s.f.Number(load, 0), lane)
}

// completeVector makes a store to a whole vector out of one to a lane, if it can replace those to all other lanes.
//
//	p.x = a; p.y = b  =>  p = vec(a, b)
func (s *Simplifier) completeVector(store ir.ID, mem int, path analysis.Path) ir.ID {
	m, pointer := s.m, s.m.Arg(store, 0)
	if latest := s.slots[mem].value; latest >= firstToken || latest < s.unread[mem] || len(m.Lits(store)) > 0 {
		return ir.None
	}
	vector, lane, ok := laneAt(m, pointer)
	var lanes [4]ir.ID
	indices, whole := path.Indices(), ir.None
	if !ok || m.Count(vector) > len(lanes) || m.Has(vector, ir.Opaque) || len(indices) == 0 {
		return ir.None
	}
	lanes[lane] = m.Arg(store, 1)
	for i := m.Count(vector) - 1; i >= 0; i-- {
		if lanes[i] != ir.None {
			continue
		}
		indices[len(indices)-1] = s.f.Index(uint32(i))
		switch last, overlap, depth := s.lastStore(mem, &path); {
		case overlap == analysis.Maybe || last < s.unread[mem] || m.Parent(last) != s.f.At:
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
		whole = s.f.Op(spirv.OpCompositeConstruct, vector, lanes[:m.Count(vector)]...)
	} else {
		for i, value := range lanes {
			if value != ir.None {
				whole = s.f.Replace(whole, value, uint32(i))
			}
		}
	}
	return m.New(spirv.OpStore, ir.None, []ir.ID{s.vectorPointer(pointer, vector), whole}, nil)
}

// laneAt matches an access chain that ends in a constant lane of a vector, and gives the vector's type.
func laneAt(m *ir.Module, pointer ir.ID) (vector ir.ID, lane uint32, ok bool) {
	if !ir.IsAccessChain(m.Op(pointer)) || m.NumArgs(pointer) < 2 || !m.IsScalar(m.Pointee(pointer)) || m.Has(pointer, ir.NonUniform|ir.Decorated) {
		return ir.None, 0, false
	}
	args := m.Args(pointer)
	last := len(args) - 1
	vector = m.Pointee(args[0])
	for _, index := range args[1:last] {
		member, _ := m.Bits(index)
		vector = m.Part(vector, uint32(member))
	}
	bits, ok := m.Bits(args[last])
	return vector, uint32(bits), ok && m.IsVector(vector) && bits < uint64(m.Count(vector))
}

// vectorPointer points to the vector of a pointer that laneAt has matched.
func (s *Simplifier) vectorPointer(pointer, vector ir.ID) ir.ID {
	m, last := s.m, s.m.NumArgs(pointer)-1
	if last == 1 {
		return m.Arg(pointer, 0)
	}
	s.f.Flags = m.At(pointer).Flags & ir.Total
	return s.f.Op(m.Op(pointer), m.Pointer(m.StorageClass(pointer), vector), m.Args(pointer)[:last]...)
}
