package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Shrink applies the rules that pay only if an operand has no other use. It leaves work for a sweep, and
// reports so, only under -Os; what it does for speed it finishes itself.
func (s *Simplifier) Shrink(f ir.ID) (changed bool) {
	countUses(s.m, s.m.Body(f))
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
			s.joinPaths(v)
		case op == spirv.OpCompositeExtract && (s.joinPaths(v) || s.narrowLoad(v)):
		case op == spirv.GLSLLength && s.formDistance(v):
		case s.c.Goal == pass.Size:
			s.f.Builder = m.Before(v)
			if shorter := s.reshape(v); shorter != ir.None && shorter != v {
				m.Become(v, shorter)
				s.progress = true
			}
		}
	}
}

// joinPaths lets an access chain or an extract skip the one that it starts from, if all its fellows will too.
//
//	chain(chain(p, i), j)  =>  chain(p, i, j)
func (s *Simplifier) joinPaths(v ir.ID) bool {
	const frameWords = 4
	m, base := s.m, s.m.Arg(v, 0)
	uses, steps := int(m.At(base).Mark), m.Words(base)-frameWords
	switch {
	case m.Parent(base) == ir.None || !takesPart(m, base) || m.At(base).Mark&usedWhole != 0,
		s.c.Goal == pass.Size && uses*steps > frameWords+steps,
		m.Traits&ir.NamedValues != 0 && uses > 1,
		ir.IsAccessChain(m.Op(v)) && !canJoinChains(m, base, v):
		return false
	}
	first := len(s.stack)
	s.stack = append(append(s.stack, m.Args(base)...), m.Args(v)[1:]...)
	var storage [8]uint32
	m.SetOperands(v, s.stack[first:], append(append(storage[:0], m.Lits(base)...), m.Lits(v)...))
	s.stack = s.stack[:first]
	if m.Op(base) != m.Op(v) {
		m.At(v).Op = spirv.OpAccessChain
	}
	if m.At(base).Mark--; uses == 1 {
		m.Remove(base)
	} else {
		countUsesBy(m, base) // for v's share of them
	}
	return true
}

// canJoinChains keeps a computed address where it is, which may be outside a loop.
func canJoinChains(m *ir.Module, base, v ir.ID) bool {
	if !ir.IsAccessChain(m.Op(base)) { // a physical pointer may be extracted from a value
		return false
	}
	computed := slices.ContainsFunc(m.Args(base)[1:], func(index ir.ID) bool { return !m.IsConstant(index) })
	return m.Has(base, ir.Total) == m.Has(v, ir.Total) && (!computed || m.Parent(base) == m.Parent(v))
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
