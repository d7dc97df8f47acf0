package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A variable that only ever holds a copy of memory that never changes is a view of it: its loads can go
// to the original. Front ends copy whole uniform arrays to index them, converting their layout on the way.

// viewOriginal binds a variable to the original of the value that it is given, if there is one.
func (s *Simplifier) viewOriginal(variable, value ir.ID) bool {
	m := s.m
	budget := 1 << 16
	load, path, ok := s.original(value, &budget)
	if !ok || m.Effects(load) != ir.Guarded || m.Has(load, ir.NonUniform) || !s.f.InScope(m.Arg(load, 0)) {
		return false
	}
	pointer, t := m.Arg(load, 0), m.Type(load)
	// A copy of data is how a shader gets to use any index. A copy of handles is not legal, and must go.
	if analysis.WantsUniformIndices(m, pointer) && m.StorageClass(pointer) != spirv.StorageClassUniformConstant {
		return false
	}
	args := []ir.ID{pointer}
	for _, index := range path {
		args, t = append(args, s.f.Index(index)), m.Part(t, index)
	}
	if t != m.Type(value) && s.local(variable).readsWhole {
		return false
	}
	s.f.Flags, s.hasViews = 0, true
	s.bind(variable, s.f.Op(spirv.OpAccessChain, m.Pointer(m.StorageClass(pointer), t), args...))
	return true
}

// original finds the load of which a value is a part, with the same shape though perhaps another layout.
func (s *Simplifier) original(value ir.ID, budget *int) (load ir.ID, path []uint32, ok bool) {
	m := s.m
	if *budget--; *budget < 0 {
		return ir.None, nil, false
	}
	switch m.Op(value) {
	case spirv.OpLoad:
		return value, nil, m.Pointee(m.Arg(value, 0)) != ir.None
	case spirv.OpCopyLogical:
		return s.original(m.Arg(value, 0), budget)
	case spirv.OpCompositeExtract:
		return m.Arg(value, 0), m.Lits(value), m.Op(m.Arg(value, 0)) == spirv.OpLoad && m.Pointee(m.Arg(m.Arg(value, 0), 0)) != ir.None
	case spirv.OpCompositeConstruct:
		if splits(m, m.Type(value)) {
			return s.commonOriginal(value, budget)
		}
	}
	return ir.None, nil, false
}

func (s *Simplifier) commonOriginal(value ir.ID, budget *int) (load ir.ID, prefix []uint32, ok bool) {
	m := s.m
	for i, part := range m.Args(value) {
		from, path, ok := s.original(part, budget)
		if !ok || len(path) == 0 || path[len(path)-1] != uint32(i) {
			return ir.None, nil, false
		}
		if i == 0 {
			load, prefix = from, path[:len(path)-1]
		} else if from != load || !slices.Equal(prefix, path[:len(path)-1]) {
			return ir.None, nil, false
		}
	}
	t := m.Type(load)
	for _, index := range prefix {
		t = m.Part(t, index)
	}
	return load, prefix, m.Op(t) == m.Op(m.Type(value)) && m.Count(t) == m.NumArgs(value)
}

// retype gives a new access chain the type that its base now leads to.
func (s *Simplifier) retype(chain ir.ID) ir.ID {
	m := s.m
	if !ir.IsAccessChain(m.Op(chain)) || m.Pointee(m.Arg(chain, 0)) == ir.None {
		return chain
	}
	t := m.Pointee(m.Arg(chain, 0))
	for _, index := range m.Args(chain)[1:] {
		member, _ := m.Bits(index)
		t = m.Part(t, uint32(member))
	}
	if t != m.Pointee(chain) {
		pointer := m.Pointer(m.StorageClass(m.Arg(chain, 0)), t)
		m.At(chain).Type = pointer
	}
	return chain
}
