package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A shrinker applies the rules that pay only if an operand has no other use. The sweep cannot, since it has not seen
// a value's later uses when it comes to the first.
type shrinker struct {
	c    *pass.Context
	m    *ir.Module
	f    *fold.Folder
	uses analysis.Uses

	operands []ir.ID
	reshaped bool // some values have become copies, which a sweep must propagate
}

func (s *shrinker) function(c *pass.Context, folder *fold.Folder, f ir.ID) (needsSweep bool) {
	s.c, s.m, s.f, s.reshaped = c, c.M, folder, false
	s.uses.Count(s.m, f)
	s.f.Forget(0)
	s.f.Raising = fold.RaiseNothing
	s.code(s.m.Body(f))
	return s.reshaped
}

func (s *shrinker) code(region ir.ID) {
	m := s.m
	for next := m.Next(region); next != region; {
		v := next
		next = m.Next(v)
		if !ir.IsConstruct(m.Op(v)) {
			s.instruction(v)
			continue
		}
		for _, inner := range m.Regions(v) {
			s.code(inner)
		}
	}
}

func (s *shrinker) instruction(v ir.ID) {
	m := s.m
	if m.Has(v, ir.Decorated|ir.NonUniform) {
		return
	}
	done := false
	switch op := m.Op(v); {
	case ir.IsAccessChain(op):
		s.joinPaths(v)
		return
	case op == spirv.OpCompositeExtract:
		done = s.joinPaths(v) || s.narrowLoad(v) || s.loadPart(v)
	case op == spirv.GLSLLength:
		done = s.formDistance(v)
	}
	if done || s.c.Goal != pass.Size {
		return
	}
	s.f.Builder = m.Before(v)
	if shorter := s.reshape(v); shorter != ir.None && shorter != v {
		m.Become(v, shorter)
		s.reshaped = true
	}
}

// joinPaths lets an access chain or an extract skip the one that it starts from, if all other users of that one will too.
//
//	chain(chain(p, i), j)  =>  chain(p, i, j)
func (s *shrinker) joinPaths(v ir.ID) bool {
	m, base := s.m, s.m.Arg(v, 0)
	if m.Parent(base) == ir.None || !analysis.TakesPart(m, base) || !s.uses.OnlyInParts(base) || !s.joiningPays(base) {
		return false
	}
	if ir.IsAccessChain(m.Op(v)) && !canJoinChains(m, base, v) {
		return false
	}
	var path [8]uint32
	s.operands = append(append(s.operands[:0], m.Args(base)...), m.Args(v)[1:]...)
	m.SetOperands(v, s.operands, append(append(path[:0], m.Lits(base)...), m.Lits(v)...))
	if m.Op(base) != m.Op(v) { // only one of the two was known to be in bounds
		m.At(v).Op = spirv.OpAccessChain
	}
	s.uses.Drop(base)
	if s.uses.Of(base) == 0 {
		m.Remove(base)
	} else {
		s.uses.AddUser(base) // v now uses base's operands too
	}
	return true
}

// joiningPays weighs a path that each of its users would repeat against the one instruction that goes.
func (s *shrinker) joiningPays(base ir.ID) bool {
	users, steps := s.uses.Of(base), s.m.Words(base)-target.PathWords
	if s.c.Target.NestsExpressions() && users > 1 {
		return false
	}
	return s.c.Goal != pass.Size || users*steps <= target.PathWords+steps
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
func (s *shrinker) formDistance(length ir.ID) bool {
	m, difference := s.m, s.m.Arg(length, 0)
	if m.Op(difference) != spirv.OpFSub || !s.uses.DiesWithUser(difference) || m.Parent(difference) != m.Parent(length) {
		return false
	}
	if m.Has(difference, ir.ValueFlags) || m.Has(length, ir.ValueFlags) || m.Traits&ir.HasInvariant != 0 {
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
func (s *shrinker) narrowLoad(extract ir.ID) bool {
	m, load := s.m, s.m.Arg(extract, 0)
	if m.Op(load) != spirv.OpLoad || !s.uses.DiesWithUser(load) || len(m.Lits(load)) > 0 || m.Effects(load)&ir.Ordered != 0 {
		return false
	}
	chain := m.Arg(load, 0)
	if !ir.IsAccessChain(m.Op(chain)) || !s.uses.DiesWithUser(chain) || m.StorageClass(chain) == spirv.StorageClassPhysicalStorageBuffer {
		return false
	}
	if m.Count(m.Type(load)) == 0 || m.Parent(load) != m.Parent(extract) {
		return false
	}
	s.operands = append(s.operands[:0], m.Args(chain)...)
	for _, index := range m.Lits(extract) {
		s.operands = append(s.operands, s.f.Index(index))
	}
	m.SetArgs(chain, s.operands...)
	pointer := m.Pointer(m.StorageClass(chain), m.Type(extract))
	m.At(chain).Type = pointer
	// The extract becomes the load, since that is what the users know.
	m.Move(extract, m.Next(extract), load)
	m.Remove(load)
	m.At(extract).Op = spirv.OpLoad
	m.SetOperands(extract, []ir.ID{chain}, nil)
	return true
}

// loadPart gives an extract a load of its own, if a large aggregate is loaded only for some of its parts.
//
//	p = load(ps); p.x; p.y  =>  load(ps.x); load(ps.y)
func (s *shrinker) loadPart(extract ir.ID) bool {
	m, load := s.m, s.m.Arg(extract, 0)
	if m.Op(load) != spirv.OpLoad || !s.uses.OnlyInParts(load) || !isPlainAccess(m, load) || m.Type(load) != m.Pointee(m.Arg(load, 0)) {
		return false
	}
	// In a binary, an access chain and a load are longer than an extract.
	if s.c.Goal == pass.Size && !s.c.Target.NestsExpressions() || analysis.Leaves(m, m.Type(load)) <= target.LargestLoadedWhole {
		return false
	}
	pointer := pointerTo(m.Before(load), s.f, m.Arg(load, 0), m.Lits(extract)...)
	s.uses.AddUser(pointer)
	m.Move(extract, m.Next(extract), load)
	m.At(extract).Op = spirv.OpLoad
	m.SetOperands(extract, []ir.ID{pointer}, nil)
	s.uses.AddUser(extract)
	s.uses.Drop(load)
	if s.uses.Of(load) == 0 {
		m.Remove(load)
	}
	return true
}
