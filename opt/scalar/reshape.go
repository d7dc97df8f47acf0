package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// These rules trade vector operations for scalar ones and back, whichever is shorter. Each lane is
// computed by the same operations as before.

// reshape returns a shorter way to get v, or None.
func (s *Simplifier) reshape(v ir.ID) ir.ID {
	m := s.m
	switch op := m.Op(v); {
	case op == spirv.OpCompositeExtract && m.IsVector(m.Type(m.Arg(v, 0))):
		if x, lane := m.Arg(v, 0), m.Lit(v, 0); s.usedOnce(x) && s.isLanewise(x) && s.laneSaving(x, lane, 0)+m.Words(v) > 0 {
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

func (s *Simplifier) isLanewise(v ir.ID) bool {
	m, op := s.m, s.m.Op(v)
	return sem.IsLanewise(op) && op != spirv.OpBitcast && (op < spirv.OpBitFieldInsert || op > spirv.OpBitFieldUExtract) &&
		m.Op(m.Type(v)) != spirv.OpTypeMatrix && !m.Has(m.Type(v), ir.Opaque) && m.NumArgs(v) <= 3 && !m.Has(m.Type(m.Arg(v, 0)), ir.Opaque)
}

func scalarOp(op spirv.Op) spirv.Op {
	if op == spirv.OpVectorTimesScalar {
		return spirv.OpFMul
	}
	return op
}

const deepestReshape = 6

// like makes an operation with the flags of another.
func (s *Simplifier) like(v ir.ID, op spirv.Op, t ir.ID, args []ir.ID) ir.ID {
	s.f.Flags = s.m.At(v).Flags & ir.ValueFlags
	return s.f.Op(op, t, args...)
}

// movingFor is the folder, set to move lanes into or out of v with no less precision than v has.
func (s *Simplifier) movingFor(v ir.ID) *fold.Folder {
	s.f.Flags = s.m.At(v).Flags & ir.Relaxed
	return &s.f
}

// laneSaving is the words saved by getting just one lane of x, which one dying instruction uses.
func (s *Simplifier) laneSaving(x ir.ID, lane uint32, depth int) (saving int) {
	m := s.m
	switch op := m.Op(x); {
	case !m.IsVector(m.Type(x)):
		return 0
	case m.IsConstant(x):
		return 2
	case s.usedOnce(x) && s.isLanewise(x) && depth < deepestReshape:
		for _, arg := range m.Args(x) {
			saving += s.laneSaving(arg, lane, depth+1)
		}
		if depth > 0 {
			saving = max(saving, -extractWords)
		}
		return saving
	case op == spirv.OpCompositeConstruct && m.NumArgs(x) == m.Lanes(m.Type(x)):
		saving = 0
	default:
		saving = -extractWords
	}
	if op := m.Op(x); s.usedOnce(x) && (op == spirv.OpCompositeConstruct || op == spirv.OpVectorShuffle) {
		saving += m.Words(x)
	}
	return saving
}

const extractWords = 5

func (s *Simplifier) computeLane(x ir.ID, lane uint32, depth int) ir.ID {
	m := s.m
	if !m.IsVector(m.Type(x)) {
		return x
	}
	if !s.usedOnce(x) || !s.isLanewise(x) || depth >= deepestReshape || depth > 0 && s.laneSaving(x, lane, depth) <= -extractWords {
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
func (s *Simplifier) scalarize(v ir.ID) ir.ID {
	m := s.m
	var args [3]ir.ID
	dies := false
	for i, arg := range m.Args(v) {
		if args[i] = arg; m.IsVector(m.Type(arg)) {
			for m.Op(arg) == spirv.OpCopyObject && s.usedOnce(arg) { // an operand that has just been scalarized
				arg, dies = m.Arg(arg, 0), true
			}
			if m.Op(arg) == spirv.OpVectorShuffle {
				return ir.None
			}
			if args[i] = s.movingFor(v).SplatOf(arg); args[i] == ir.None {
				return ir.None
			}
			dies = dies || s.usedOnce(arg)
		}
	}
	if !dies {
		return ir.None
	}
	scalar := s.like(v, scalarOp(m.Op(v)), m.Scalar(m.Type(v)), args[:m.NumArgs(v)])
	return s.movingFor(v).Splat(m.Type(v), scalar)
}

// A bundle is the scalars that are wanted as the lanes of one vector.
type bundle struct {
	lanes [4]ir.ID
	count int
}

func (b *bundle) all() []ir.ID { return b.lanes[:b.count] }

func (b *bundle) vectorType(m *ir.Module) ir.ID { return m.Vector(m.Type(b.lanes[0]), b.count) }

// vectorizeRun does at once what was done to each of a construct's first scalars in turn.
//
//	vec(a.x + b.x, a.y + b.y)  =>  a + b
func (s *Simplifier) vectorizeRun(v ir.ID) ir.ID {
	m, args := s.m, s.m.Args(v)
	var b bundle
	for b.count < len(args) && m.IsScalar(m.Type(args[b.count])) && m.Op(args[b.count]) == m.Op(args[0]) {
		b.lanes[b.count] = args[b.count]
		b.count++
	}
	if b.count < 2 || !s.alike(&b) {
		return ir.None
	}
	saving := s.packedSaving(&b, 0) + b.count - 1
	if b.count == len(args) {
		saving += 4
	}
	if saving <= 0 {
		return ir.None
	}
	parts := append([]ir.ID{s.pack(&b, 0)}, args[b.count:]...)
	if len(parts) == 1 {
		return parts[0]
	}
	return s.movingFor(v).Op(spirv.OpCompositeConstruct, m.Type(v), parts...)
}

// alike reports whether the lanes are one operation on operands of the same types, and would die.
func (s *Simplifier) alike(b *bundle) bool {
	m, first := s.m, b.lanes[0]
	for _, v := range b.all() {
		if m.Op(v) != m.Op(first) || m.Type(v) != m.Type(first) || !s.usedOnce(v) || !s.isLanewise(v) ||
			(m.At(v).Flags^m.At(first).Flags)&ir.ValueFlags != 0 || m.Parent(v) != m.Parent(s.f.At) {
			return false
		}
		for i, arg := range m.Args(v) {
			if m.Type(arg) != m.Type(m.Arg(first, i)) {
				return false
			}
		}
	}
	return true
}

func (s *Simplifier) operands(b *bundle, index int) (next bundle) {
	next.count = b.count
	for i, v := range b.all() {
		next.lanes[i] = s.m.Arg(v, index)
	}
	return next
}

func (b *bundle) isSplat() bool { return slices.Min(b.all()) == slices.Max(b.all()) }

// packedSaving is the words saved by doing the operation of alike lanes once.
func (s *Simplifier) packedSaving(b *bundle, depth int) int {
	m := s.m
	saving, scales := (b.count-1)*m.Words(b.lanes[0]), m.Op(b.lanes[0]) == spirv.OpFMul
	for i := range m.NumArgs(b.lanes[0]) {
		next := s.operands(b, i)
		if scales && next.isSplat() {
			scales = false
			continue
		}
		best, _ := s.bestSaving(&next, depth+1)
		saving += best
	}
	return saving
}

// bestSaving chooses between packing the operation of a bundle and gathering its results.
func (s *Simplifier) bestSaving(b *bundle, depth int) (saving int, packs bool) {
	m := s.m
	saving = -3 - b.count
	source := ir.None
	if m.Op(b.lanes[0]) == spirv.OpCompositeExtract && m.IsVector(m.Type(m.Arg(b.lanes[0], 0))) && !b.isSplat() {
		source = m.Arg(b.lanes[0], 0)
	}
	dying, inOrder := 0, source != ir.None && m.Lanes(m.Type(source)) == b.count
	for i, v := range b.all() {
		if m.Op(v) != spirv.OpCompositeExtract || m.Arg(v, 0) != source {
			source = ir.None
			break
		}
		if inOrder = inOrder && m.Lit(v, 0) == uint32(i); s.usedOnce(v) {
			dying += extractWords
		}
	}
	if source != ir.None && inOrder {
		saving = dying
	} else if source != ir.None {
		saving = dying - 5 - b.count
	}
	if depth < deepestReshape && s.alike(b) {
		if packed := s.packedSaving(b, depth); packed > saving {
			return packed, true
		}
	}
	return saving, false
}

// pack does the operation of alike lanes once.
func (s *Simplifier) pack(b *bundle, depth int) ir.ID {
	m, first := s.m, b.lanes[0]
	var args [3]ir.ID
	for i := range m.NumArgs(first) {
		next := s.operands(b, i)
		if _, packs := s.bestSaving(&next, depth+1); packs {
			args[i] = s.pack(&next, depth+1)
		} else {
			args[i] = s.movingFor(first).Op(spirv.OpCompositeConstruct, next.vectorType(m), next.all()...)
		}
	}
	return s.like(first, m.Op(first), b.vectorType(m), args[:m.NumArgs(first)])
}
