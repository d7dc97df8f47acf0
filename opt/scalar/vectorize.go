package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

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
func (s *shrinker) vectorizeRun(v ir.ID) ir.ID {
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
		saving += 4 // the construction goes too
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
func (s *shrinker) alike(b *bundle) bool {
	m, first := s.m, b.lanes[0]
	for _, v := range b.all() {
		if m.Op(v) != m.Op(first) || m.Type(v) != m.Type(first) || !s.uses.DiesWithUser(v) || !s.isLanewise(v) ||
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

func (s *shrinker) operandsOf(b *bundle, index int) (next bundle) {
	next.count = b.count
	for i, v := range b.all() {
		next.lanes[i] = s.m.Arg(v, index)
	}
	return next
}

func (b *bundle) isSplat() bool { return slices.Min(b.all()) == slices.Max(b.all()) }

// packedSaving is the words saved by doing the operation of alike lanes once.
func (s *shrinker) packedSaving(b *bundle, depth int) int {
	m := s.m
	saving, scales := (b.count-1)*m.Words(b.lanes[0]), m.Op(b.lanes[0]) == spirv.OpFMul
	for i := range m.NumArgs(b.lanes[0]) {
		next := s.operandsOf(b, i)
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
func (s *shrinker) bestSaving(b *bundle, depth int) (saving int, packs bool) {
	m := s.m
	saving = -3 - b.count // a construction gathers any lanes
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
		inOrder = inOrder && m.Lit(v, 0) == uint32(i)
		if s.uses.DiesWithUser(v) {
			dying += target.ExtractWords
		}
	}
	if source != ir.None && inOrder {
		saving = dying
	} else if source != ir.None {
		saving = dying - 5 - b.count // a shuffle
	}
	if depth < target.DeepestReshape && s.alike(b) {
		if packed := s.packedSaving(b, depth); packed > saving {
			return packed, true
		}
	}
	return saving, false
}

// pack does the operation of alike lanes once.
func (s *shrinker) pack(b *bundle, depth int) ir.ID {
	m, first := s.m, b.lanes[0]
	var args [3]ir.ID
	for i := range m.NumArgs(first) {
		next := s.operandsOf(b, i)
		if _, packs := s.bestSaving(&next, depth+1); packs {
			args[i] = s.pack(&next, depth+1)
		} else {
			args[i] = s.movingFor(first).Op(spirv.OpCompositeConstruct, next.vectorType(m), next.all()...)
		}
	}
	return s.like(first, m.Op(first), b.vectorType(m), args[:m.NumArgs(first)])
}
