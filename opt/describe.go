package opt

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/loop"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/sweep"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A LoopReport is one loop of a module's nests.
type LoopReport struct {
	Place  ir.Place
	Parent int // an index into the list, or -1
	Depth  int
	loop.Report
}

// DescribeLoops lists a module's loops in program order, outer before inner. It changes the module:
// counters can be followed only once they are values.
func (o *Optimizer) DescribeLoops(m *ir.Module, options pass.Options) (reports []LoopReport) {
	m.Traits |= ir.NamedValues
	o.start(m, options)
	index := map[uint32]int{}
	for _, f := range m.Functions {
		for v := range loopsOf(m, f) {
			r := LoopReport{Place: m.Place(m.At(v).Loc), Parent: -1, Depth: 1}
			for outer := m.Parent(v); outer != f && r.Parent < 0; outer = m.Parent(outer) {
				if m.Op(outer) == ir.OpLoop {
					r.Parent = index[m.Place(m.At(outer).Loc).Header]
					r.Depth = reports[r.Parent].Depth + 1
				}
			}
			r.Report = o.engine.Describe(v) // which stands if the loop turns out never to repeat
			index[r.Place.Header] = len(reports)
			reports = append(reports, r)
		}
	}
	promote, all := sweep.Features{Promote: true, ConvertIfs: true}, slices.Clone(m.Functions)
	o.simplifier.Module(promote)
	for _, f := range all {
		if m.IsStructured(f) && !o.simplifier.Calls.Reaches(f) {
			o.simplifier.Function(f, promote)
		}
		for v := range loopsOf(m, f) {
			reports[index[m.Place(m.At(v).Loc).Header]].Report = o.engine.Describe(v)
		}
	}
	return reports
}

func loopsOf(m *ir.Module, f ir.ID) func(func(ir.ID) bool) {
	return func(yield func(ir.ID) bool) {
		if !m.IsStructured(f) {
			return
		}
		for v := range m.Inside(f) {
			if m.Op(v) == ir.OpLoop && !yield(v) {
				return
			}
		}
	}
}
