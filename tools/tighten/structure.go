package main

import (
	"maps"
	"slices"
)

// A region is the whole function or a loop. Each of its parts starts after the end of a block, which a
// branch can name. A goroutine can resume inside a loop, and Go jumps into the middle of loops, so a
// region starts by dispatching on localPC, which is zero when it is entered at its top.
//
//	loop  block block block  dispatch  end  part 0  end  part 1  end  part 2  end
type region struct {
	first, last int // labels
	parent      *region
	parts       []part
	entries     map[int]int // by value of localPC: the label inside that it leads to
	dispatches  bool        // some entry is not at the top
}

// A part is the code after a label, or a loop that starts there.
type part struct {
	label int
	loop  *region
}

func (r *region) holds(label int) bool { return r.first <= label && label <= r.last }

// partOf is the index of the part that holds a label.
func (r *region) partOf(label int) int {
	next, _ := slices.BinarySearchFunc(r.parts, label+1, func(p part, label int) int { return p.label - label })
	return next - 1
}

// A target is an open construct. Branching to a loop repeats it, and to a block goes on to a part.
type target struct {
	region *region
	part   int // -1 for the region's loop
}

type structurer struct {
	*flow
	after    map[int][]instruction // each label's code
	regionOf map[int]*region       // the innermost around each label
	pcOf     map[int]int           // a value of localPC that leads to the label
	open     []target
	out      []instruction
}

// structure turns labels and jumps into blocks, loops and branches.
func (f *flow) structure() []instruction {
	s := structurer{flow: f, after: map[int][]instruction{}, regionOf: map[int]*region{}, pcOf: map[int]int{}}
	label := 0
	for _, in := range f.code {
		if in.op == opLabel {
			label = int(in.n)
			s.after[label] = nil
		} else {
			s.after[label] = append(s.after[label], in)
		}
	}
	labels := slices.Sorted(maps.Keys(s.after))
	root := s.buildRegions(labels)
	s.findEntries(labels)
	s.out = slices.Clone(f.entry)
	if f.waits && root.readsPC() {
		s.out = append(s.out, setPC(0)...) // it held the return address
	}
	s.emitRegion(root)
	return append(s.out, bare(opUnreachable), bare(opEnd))
}

func (s *structurer) buildRegions(labels []int) *region {
	loopEnd := map[int]int{}
	for _, label := range labels {
		for _, in := range s.after[label] {
			if isJump(in.op) && int(in.n) <= label {
				loopEnd[int(in.n)] = label
			}
		}
	}
	root := &region{last: s.labels, entries: map[int]int{}}
	current := root
	for _, label := range labels {
		for !current.holds(label) {
			current = current.parent
		}
		if end, ok := loopEnd[label]; ok {
			loop := &region{first: label, last: end, parent: current, entries: map[int]int{}}
			current.parts = append(current.parts, part{label, loop})
			for outer := current; outer != nil; outer = outer.parent {
				outer.last = max(outer.last, end) // loops must nest
			}
			current = loop
		}
		current.parts = append(current.parts, part{label: label})
		s.regionOf[label] = current
	}
	return root
}

// findEntries records each way into the middle of a region from outside it.
func (s *structurer) findEntries(labels []int) {
	enter := func(outer *region, pc, label int) {
		for r := s.regionOf[label]; r != outer; r = r.parent {
			r.entries[pc] = label
			r.dispatches = r.dispatches || r.partOf(label) > 0
		}
	}
	for pc, label := range s.resumeAt {
		if label >= 0 {
			enter(nil, pc, label)
			s.pcOf[label] = pc
		}
	}
	nextPC := len(s.resumeAt)
	for _, from := range labels {
		for _, in := range s.after[from] {
			if label := int(in.n); isJump(in.op) {
				outer := s.around(from, label)
				if outer.parts[outer.partOf(label)].label == label {
					continue
				}
				if _, known := s.pcOf[label]; !known {
					s.pcOf[label] = nextPC
					nextPC++
				}
				enter(outer, s.pcOf[label], label)
			}
		}
	}
}

// around is the innermost region that holds both ends of a jump.
func (s *structurer) around(from, to int) *region {
	r := s.regionOf[from]
	for !r.holds(to) {
		r = r.parent
	}
	return r
}

func (s *structurer) push(op int, t target) {
	s.open, s.out = append(s.open, t), append(s.out, is(op, noResult))
}

func (s *structurer) pop() {
	s.open, s.out = s.open[:len(s.open)-1], append(s.out, bare(opEnd))
}

func (s *structurer) depthOf(t target) int { return len(s.open) - 1 - slices.Index(s.open, t) }

func (s *structurer) emitRegion(r *region) {
	if r.parent != nil {
		s.push(opLoop, target{r, -1})
		defer s.pop()
	}
	for i := len(r.parts) - 1; i > 0 || i == 0 && r.dispatches; i-- {
		s.push(opBlock, target{r, i})
	}
	if r.dispatches {
		s.emitDispatch(r)
	}
	for i, p := range r.parts {
		if i > 0 && p.loop.readsPC() {
			s.out = append(s.out, setPC(0)...) // for falling into the loop
		}
		if i > 0 || r.dispatches {
			s.pop()
		}
		if p.loop != nil {
			s.emitRegion(p.loop)
		} else {
			s.emitCode(p.label)
		}
	}
}

// readsPC reports whether entering r at its top meets a dispatch.
func (r *region) readsPC() bool { return r != nil && (r.dispatches || r.parts[0].loop.readsPC()) }

func setPC(pc int) []instruction { return list(i32(int64(pc)), set(localPC)) }

func (s *structurer) emitDispatch(r *region) {
	pcs := slices.Sorted(maps.Keys(r.entries))
	var table []int
	for _, pc := range pcs {
		depth := s.depthOf(target{r, r.partOf(r.entries[pc])})
		for len(table) <= pc-pcs[0] {
			table = append(table, depth)
		}
	}
	s.out = append(s.out, get(localPC), bare(opI32Eqz), is(opBrIf, 0), get(localPC))
	if pcs[0] > 0 {
		s.out = append(s.out, i32(int64(pcs[0])), bare(opI32Sub))
	}
	s.out = append(s.out, instruction{op: opBrTable, table: append(table, 0)})
}

func (s *structurer) emitCode(label int) {
	depth := 0
	for _, in := range s.after[label] {
		depth += nesting(in.op)
		if isJump(in.op) {
			in = s.branch(label, in, depth)
		}
		s.out = append(s.out, in)
	}
}

// branch sets localPC if the jump leads to a dispatch, and returns the jump as a branch.
func (s *structurer) branch(from int, jump instruction, depth int) instruction {
	to := int(jump.n)
	r := s.around(from, to)
	t := target{r, r.partOf(to)}
	entered := r.parts[t.part].loop
	if to <= from {
		for r.first != to {
			r = r.parent
		}
		t, entered = target{r, -1}, r
	}
	if entered != nil && entered.first != to {
		s.out = append(s.out, setPC(s.pcOf[to])...)
	} else if entered.readsPC() {
		s.out = append(s.out, setPC(0)...)
	}
	op := opBr
	if jump.op == opJumpIf {
		op = opBrIf
	}
	return is(op, int64(s.depthOf(t)+depth))
}
