package analysis

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Pressure estimates register pressure, and keeps its storage.
type Pressure struct {
	values []liveRange
	change []int
	index  ir.Table[uint32] // of a value: one more than its index into values
}

type liveRange struct {
	start, end int // positions in program order; a start of zero is before the loop
}

// Of is the most values that are live at one place in a loop, and how many of them come from outside.
// A value counts as one register, whatever its size.
func (p *Pressure) Of(m *ir.Module, loop ir.ID) (most, fromOutside int) {
	p.values = p.values[:0]
	p.index.Clear(m)
	position := 0
	for v := range m.Inside(loop) {
		position++
		for _, arg := range m.Args(v) {
			if m.Parent(arg) != ir.None && m.Op(arg) != spirv.OpVariable && v != m.Body(loop) {
				p.rangeOf(arg, 0).end = position
			}
		}
		if m.Type(v) != ir.None && m.Op(v) != ir.OpExit {
			p.rangeOf(v, position)
		}
	}
	p.change = append(p.change[:0], make([]int, position+1)...)
	for _, r := range p.values {
		if r.start == 0 {
			fromOutside++
		} else if r.end > r.start {
			p.change[r.start]++
			p.change[r.end]--
		}
	}
	live := 0
	for _, change := range p.change {
		live += change
		most = max(most, live)
	}
	return most + fromOutside, fromOutside
}

func (p *Pressure) rangeOf(v ir.ID, start int) *liveRange {
	if p.index.Get(v) == 0 {
		p.values = append(p.values, liveRange{start, start})
		p.index.Set(v, uint32(len(p.values)))
	}
	return &p.values[p.index.Get(v)-1]
}
