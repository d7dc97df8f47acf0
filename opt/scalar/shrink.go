package scalar

import (
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// countUses sets the Mark of each value in a function to the number of its uses.
func countUses(m *ir.Module, f ir.ID) { countUsesIn(m, m.Body(f)) }

func countUsesIn(m *ir.Module, region ir.ID) {
	for v := m.Next(region); v != region; v = m.Next(v) {
		m.At(v).Mark = 0
		for _, arg := range m.Args(v) {
			m.At(arg).Mark++
		}
		if ir.IsConstruct(m.Op(v)) {
			for _, inner := range m.Regions(v) {
				for _, arg := range m.Args(inner) {
					m.At(arg).Mark++
				}
				countUsesIn(m, inner)
			}
		}
	}
}

// usedOnce reports whether v would die with its user.
func (s *Simplifier) usedOnce(v ir.ID) bool { return s.usedOnly(v, 1) }

func (s *Simplifier) usedOnly(v ir.ID, times int) bool {
	in := s.m.At(v)
	return in.Parent != ir.None && int(in.Mark) == times && in.Flags&(ir.Decorated|ir.NonUniform) == 0
}

// Shrink applies the rules that pay only if an operand has no other use. It leaves work for a sweep, and
// reports so, only under -Os; what it does for speed it finishes itself.
func (s *Simplifier) Shrink(f ir.ID) (changed bool) {
	countUses(s.m, f)
	s.f.Forget(0)
	s.progress, s.f.Raising = false, fold.RaiseNothing
	s.shrinkCode(s.m.Body(f))
	return s.progress
}

func (s *Simplifier) shrinkCode(region ir.ID) {
	m := s.m
	for next := m.Next(region); next != region; {
		v := next
		next = m.Next(v)
		switch op := m.Op(v); {
		case ir.IsConstruct(op):
			for _, inner := range m.Regions(v) {
				s.shrinkCode(inner)
			}
		case m.Has(v, ir.Decorated|ir.NonUniform):
		case ir.IsAccessChain(op):
			s.mergeChains(v)
		case op == spirv.OpCompositeExtract && s.narrowLoad(v):
		case op == spirv.GLSLLength && s.formDistance(v):
		case s.c.Goal == pass.Size:
			s.f.Builder, s.f.Flags = m.Before(v), m.At(v).Flags&(ir.Relaxed|ir.NoContraction)
			if shorter := s.reshape(v); shorter != ir.None && shorter != v {
				m.Become(v, shorter)
				s.progress = true
			}
		}
	}
}

func (s *Simplifier) mergeChains(v ir.ID) {
	m, base := s.m, s.m.Arg(v, 0)
	if ir.IsAccessChain(m.Op(base)) && s.usedOnce(base) && m.Has(base, ir.Total) == m.Has(v, ir.Total) && m.Parent(base) == m.Parent(v) {
		if m.Op(base) != m.Op(v) {
			m.At(v).Op = spirv.OpAccessChain
		}
		first := len(s.stack)
		s.stack = append(append(s.stack, m.Args(base)...), m.Args(v)[1:]...)
		m.SetArgs(v, s.stack[first:]...)
		s.stack = s.stack[:first]
		m.Remove(base)
	}
}

// formDistance uses the built-in that is defined as two operations.
//
//	length(a - b)  =>  distance(a, b)
func (s *Simplifier) formDistance(length ir.ID) bool {
	m, difference := s.m, s.m.Arg(length, 0)
	if m.Op(difference) != spirv.OpFSub || !s.usedOnce(difference) || m.Parent(difference) != m.Parent(length) ||
		(m.At(difference).Flags|m.At(length).Flags)&ir.ValueFlags != 0 || m.Traits&ir.HasInvariant != 0 {
		return false
	}
	m.At(length).Op = spirv.GLSLDistance
	m.SetArgs(length, m.Args(difference)...)
	m.Remove(difference)
	return true
}

// narrowLoad loads just the part of something that is needed.
//
//	extract(load(chain(p, i)), j)  =>  load(chain(p, i, j))
func (s *Simplifier) narrowLoad(extract ir.ID) bool {
	m, load := s.m, s.m.Arg(extract, 0)
	if m.Op(load) != spirv.OpLoad || !s.usedOnce(load) || len(m.Lits(load)) > 0 || m.Effects(load)&ir.Ordered != 0 {
		return false
	}
	chain := m.Arg(load, 0)
	if !ir.IsAccessChain(m.Op(chain)) || !s.usedOnce(chain) || m.StorageClass(chain) == spirv.StorageClassPhysicalStorageBuffer ||
		m.Count(m.Type(load)) == 0 || m.Parent(load) != m.Parent(extract) {
		return false
	}
	first := len(s.stack)
	s.stack = append(s.stack, m.Args(chain)...)
	for _, index := range m.Lits(extract) {
		s.stack = append(s.stack, s.f.Index(index))
	}
	m.SetArgs(chain, s.stack[first:]...)
	s.stack = s.stack[:first]
	t := m.Pointer(m.StorageClass(chain), m.Type(extract))
	m.At(chain).Type = t
	// The extract becomes the load, since that is what the users know.
	m.Move(extract, m.Next(extract), load)
	m.Remove(load)
	m.At(extract).Op = spirv.OpLoad
	m.SetOperands(extract, []ir.ID{chain}, nil)
	return true
}
