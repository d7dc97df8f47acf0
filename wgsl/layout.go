package wgsl

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Layout is the size and alignment, in bytes, that WGSL gives a type.
type Layout struct {
	Size  uint64
	Align uint32
}

// RoundUp returns the first multiple of align that is at least n.
func RoundUp(n uint64, align uint32) uint64 {
	return (n + uint64(align) - 1) / uint64(align) * uint64(align)
}

// VectorLayout is that of a vector, or of a scalar if it has one lane. Three lanes are aligned as four are.
func VectorLayout(isF16 bool, lanes int) Layout {
	bytes, count := uint32(4), uint32(lanes)
	if isF16 {
		bytes = 2
	}
	if count == 3 {
		return Layout{uint64(3 * bytes), 4 * bytes}
	}
	return Layout{uint64(count * bytes), count * bytes}
}

// Stride is the distance between the elements of an array. It is also the size of a structure whose members end at l.Size.
func (l Layout) Stride() uint64 { return RoundUp(l.Size, l.Align) }

// Times is the layout of an array of elements, or of a matrix of columns.
func (l Layout) Times(count int) Layout { return Layout{l.Stride() * uint64(count), l.Align} }

// Append places a member after those that a structure has so far, and returns its offset.
func (l *Layout) Append(member Layout) (offset uint64) {
	offset = RoundUp(l.Size, member.Align)
	l.Size, l.Align = offset+member.Size, max(l.Align, member.Align)
	return offset
}

// Layouts measures the types of a module in the WGSL form. Its zero value is ready for one module.
type Layouts struct{ known map[ir.ID]Layout }

// Reset readies it for another module.
func (ls *Layouts) Reset() { clear(ls.known) }

// Of returns a type's layout. Sizes stop growing at 4 GiB.
func (ls *Layouts) Of(m *ir.Module, t ir.ID) Layout {
	if !m.IsAggregate(t) && m.Op(t) != spirv.OpTypeMatrix && m.Op(t) != spirv.OpTypeRuntimeArray {
		return VectorLayout(m.Width(t) == 16, m.Lanes(t))
	}
	l, ok := ls.known[t]
	if ok {
		return l
	}
	if m.Op(t) == spirv.OpTypeStruct {
		l.Align = 1
		for _, member := range ls.Members(m, t) {
			l.Append(member)
		}
		l.Size = l.Stride()
	} else {
		l = ls.Of(m, m.Arg(t, 0)).Times(m.Count(t))
	}
	l.Size = min(l.Size, math.MaxUint32)
	if ls.known == nil {
		ls.known = map[ir.ID]Layout{}
	}
	ls.known[t] = l
	return l
}

// Members returns the layouts of a structure's members, with their @size and @align.
func (ls *Layouts) Members(m *ir.Module, t ir.ID) []Layout {
	members := make([]Layout, m.NumArgs(t))
	for i, member := range m.Args(t) {
		members[i] = ls.Of(m, member)
	}
	for note := m.At(t).Notes; note != ir.None; note = m.Next(note) {
		if m.Op(note) != spirv.OpMemberDecorate {
			continue
		}
		switch member := &members[m.Lit(note, 0)]; m.Lit(note, 1) {
		case DecorationSize:
			member.Size = uint64(m.Lit(note, 2))
		case DecorationAlign:
			member.Align = m.Lit(note, 2)
		}
	}
	return members
}
