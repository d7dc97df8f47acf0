package read

import (
	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// switchOn reads a switch, with a region for each distinct target.
func (r *Reader) switchOn(header *block, in *spirv.Inst) *block {
	if header.merge == nil || header.isLoopHeader() {
		panic(unstructured{})
	}
	m, targets := r.m, header.successors
	construct := r.b.Insert(m.NewConstruct(ir.OpSwitch, r.value(r.in.Operands(in)[0]), len(targets)))
	merge := r.selection(header, construct)
	r.listCases(construct, in, targets)
	for i, target := range targets {
		if target.label != ir.None {
			continue
		}
		// All cases are claimed before any is read, because one may fall through to a later one.
		region := m.Region(construct, i)
		first := r.pushIncoming(header, target)
		m.SetArgs(region, r.args[first:]...)
		r.args = r.args[:first]
		r.claim(target, region)
	}
	for i, target := range targets {
		region := m.Region(construct, i)
		r.inside(region, func() {
			if target.label != region {
				r.edge(header, target)
				return
			}
			r.bindPhis(target, region)
			target.label, target.seenFrom = ir.None, nil
			r.run(target)
			target.label = region
		})
	}
	falls := false
	for i, target := range targets {
		if target.label == m.Region(construct, i) {
			target.label, falls = ir.None, falls || target.predecessors > 1
		}
	}
	if falls {
		r.orderCases(construct)
	}
	return r.after(construct, merge)
}

// listCases gives each region the values that select it.
func (r *Reader) listCases(construct ir.ID, in *spirv.Inst, targets []*block) {
	m := r.m
	width := m.Width(m.Type(m.Arg(construct, 0)))
	type selected struct {
		region int
		value  uint64
	}
	for i, target := range targets {
		target.searched = i
	}
	m.At(m.Body(construct)).Flags |= ir.Default
	words := (width + 31) / 32
	cases := make([]selected, 0, 16)
	for rest := r.in.Operands(in)[2:]; len(rest) > words; rest = rest[words+1:] {
		value := uint64(rest[0]) | uint64(rest[words-1])<<32
		cases = append(cases, selected{r.block(rest[words]).searched, value & (1<<width - 1)})
	}
	order.Stable(cases, func(a, b selected) int { return a.region - b.region })
	first := len(r.lits)
	for i, c := range cases {
		r.lits = append(r.lits, uint32(c.value), uint32(c.value>>32))
		if i+1 == len(cases) || cases[i+1].region != c.region {
			m.SetLits(m.Region(construct, c.region), r.lits[first:]...)
			r.lits = r.lits[:first]
		}
	}
}

// orderCases puts each region directly before the one that it falls through to.
func (r *Reader) orderCases(construct ir.ID) {
	m := r.m
	regions := m.Regions(construct)
	next, entered := make([]ir.ID, len(regions)), make([]bool, len(regions))
	for i, region := range regions {
		for v := range m.Inside(region) {
			to := m.Target(v)
			if m.Op(v) != ir.OpExit || m.Op(to) != ir.OpRegion || m.Parent(to) != construct || to == next[i] {
				continue
			}
			if next[i] != ir.None || entered[to-regions[0]] {
				panic(unstructured{})
			}
			next[i], entered[to-regions[0]] = to, true
		}
	}
	ordered := make([]ir.ID, 0, len(regions))
	for i, region := range regions {
		for ; !entered[i] && region != ir.None; region = next[region-regions[0]] {
			ordered = append(ordered, region)
		}
	}
	if copy(regions, ordered) != len(regions) {
		panic(unstructured{})
	}
}
