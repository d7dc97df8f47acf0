package scalar

import (
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// These rules trade vector operations for scalar ones and back, whichever is shorter. Each lane is
// computed by the same operations as before.

// reshape returns a shorter way to get v, or None.
func (s *shrinker) reshape(v ir.ID) ir.ID {
	m := s.m
	switch op := m.Op(v); {
	case op == spirv.OpCompositeExtract && m.IsVector(m.Type(m.Arg(v, 0))):
		x, lane := m.Arg(v, 0), m.Lit(v, 0)
		if s.uses.DiesWithUser(x) && s.isLanewise(x) && s.laneSaving(x, lane, 0)+m.Words(v) > 0 {
			return s.computeLane(x, lane, 0)
		}
	case !tracksLanes(m, v):
	case op == spirv.OpCompositeConstruct && m.NumArgs(v) > 1:
		return s.vectorizeRun(v)
	case s.isLanewise(v):
		return s.scalarize(v)
	}
	return ir.None
}

// isLanewise reports whether v could as well be done on each lane alone, with the same opcode.
func (s *shrinker) isLanewise(v ir.ID) bool {
	m, op := s.m, s.m.Op(v)
	if !sem.IsLanewise(op) || op == spirv.OpBitcast || op >= spirv.OpBitFieldInsert && op <= spirv.OpBitFieldUExtract || m.NumArgs(v) > 3 {
		return false
	}
	return m.Op(m.Type(v)) != spirv.OpTypeMatrix && !m.Has(m.Type(v), ir.Opaque) && !m.Has(m.Type(m.Arg(v, 0)), ir.Opaque)
}

func scalarOp(op spirv.Op) spirv.Op {
	if op == spirv.OpVectorTimesScalar {
		return spirv.OpFMul
	}
	return op
}

// like makes an operation with the flags of another.
func (s *shrinker) like(v ir.ID, op spirv.Op, t ir.ID, args []ir.ID) ir.ID {
	s.f.Flags = s.m.At(v).Flags & ir.ValueFlags
	return s.f.Op(op, t, args...)
}

// movingFor is the folder, set to move lanes into or out of v with no less precision than v has.
func (s *shrinker) movingFor(v ir.ID) *fold.Folder {
	s.f.Flags = s.m.At(v).Flags & ir.Relaxed
	return s.f
}

// laneSaving is the words saved by getting just one lane of x, which one dying instruction uses.
func (s *shrinker) laneSaving(x ir.ID, lane uint32, depth int) (saving int) {
	m := s.m
	switch op := m.Op(x); {
	case !m.IsVector(m.Type(x)):
		return 0
	case m.IsConstant(x):
		return 2 // a scalar constant is shorter than a vector one
	case s.uses.DiesWithUser(x) && s.isLanewise(x) && depth < target.DeepestReshape:
		for _, arg := range m.Args(x) {
			saving += s.laneSaving(arg, lane, depth+1)
		}
		if depth > 0 {
			saving = max(saving, -target.ExtractWords)
		}
		return saving
	case op == spirv.OpCompositeConstruct && m.NumArgs(x) == m.Lanes(m.Type(x)):
		saving = 0
	default:
		saving = -target.ExtractWords
	}
	if op := m.Op(x); s.uses.DiesWithUser(x) && (op == spirv.OpCompositeConstruct || op == spirv.OpVectorShuffle) {
		saving += m.Words(x)
	}
	return saving
}

// computeLane builds one lane of x, from one lane of its operands where that is shorter.
//
//	(a * b).y  =>  a.y * b.y
func (s *shrinker) computeLane(x ir.ID, lane uint32, depth int) ir.ID {
	m := s.m
	if !m.IsVector(m.Type(x)) {
		return x
	}
	canNarrow := s.uses.DiesWithUser(x) && s.isLanewise(x) && depth < target.DeepestReshape
	if !canNarrow || depth > 0 && s.laneSaving(x, lane, depth) <= -target.ExtractWords {
		return s.movingFor(x).Extract(x, lane)
	}
	var args [3]ir.ID
	for i, arg := range m.Args(x) {
		args[i] = s.computeLane(arg, lane, depth+1)
	}
	return s.like(x, scalarOp(m.Op(x)), m.Scalar(m.Type(x)), args[:m.NumArgs(x)])
}

// scalarize does once what would be the same in every lane.
//
//	op(splat(a), splat(b))  =>  splat(op(a, b))
func (s *shrinker) scalarize(v ir.ID) ir.ID {
	m := s.m
	var args [3]ir.ID
	dies := false
	for i, arg := range m.Args(v) {
		args[i] = arg
		if m.IsVector(m.Type(arg)) {
			for m.Op(arg) == spirv.OpCopyObject && s.uses.DiesWithUser(arg) { // an operand that has just been scalarized
				arg, dies = m.Arg(arg, 0), true
			}
			if m.Op(arg) == spirv.OpVectorShuffle {
				return ir.None
			}
			args[i] = s.movingFor(v).SplatOf(arg)
			if args[i] == ir.None {
				return ir.None
			}
			dies = dies || s.uses.DiesWithUser(arg)
		}
	}
	if !dies {
		return ir.None
	}
	scalar := s.like(v, scalarOp(m.Op(v)), m.Scalar(m.Type(v)), args[:m.NumArgs(v)])
	return s.movingFor(v).Splat(m.Type(v), scalar)
}
