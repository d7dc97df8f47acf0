package main

import (
	"maps"
	"slices"
)

// Go lays a loop out with its last block first, and enters it by a jump into the middle. WebAssembly can only express
// that with a dispatch in every trip.

// blocks are the pieces of a function, by label. Each ends in a jump or a return.
type blocks struct {
	code     map[int][]instruction
	next     map[int][]int
	previous map[int][]int
}

// reorder puts each block after those that jump to it, except that a loop starts with the block at which it is entered.
// Otherwise the order stays.
func (f *flow) reorder() {
	b := f.blocks()
	order := b.order(slices.Sorted(maps.Keys(b.code)))
	renamed := map[int]int{-1: -1}
	for i, label := range order {
		renamed[label] = i
	}
	f.code, f.labels = nil, len(order)
	for i, label := range order {
		f.code = append(f.code, is(opLabel, int64(i)))
		for _, in := range b.code[label] {
			if isJump(in.op) {
				in.n = int64(renamed[int(in.n)])
			}
			f.code = append(f.code, in)
		}
	}
	for pc, label := range f.resumeAt {
		f.resumeAt[pc] = renamed[label]
	}
}

func (f *flow) blocks() blocks {
	b := blocks{code: map[int][]instruction{}, next: map[int][]int{}, previous: map[int][]int{}}
	label := 0
	add := func(in instruction) {
		b.code[label] = append(b.code[label], in)
		if to := int(in.n); isJump(in.op) {
			b.next[label] = append(b.next[label], to)
			b.previous[to] = append(b.previous[to], label)
		}
	}
	for i, in := range f.code[1:] {
		if in.op != opLabel {
			add(in)
			continue
		}
		if !leaves(f.code[i].op) {
			add(is(opJump, in.n))
		}
		label = int(in.n)
	}
	return b
}

// order sorts some blocks, and looks only at the jumps among them.
func (b blocks) order(labels []int) (ordered []int) {
	left := map[int]bool{}
	for _, label := range labels {
		left[label] = true
	}
	var place func(label int)
	place = func(label int) {
		if !left[label] {
			return
		}
		cycle := b.cycleThrough(label, left)
		for _, member := range cycle {
			delete(left, member)
		}
		header := -1
		for _, member := range cycle {
			for _, from := range b.previous[member] {
				if header < 0 && !slices.Contains(cycle, from) {
					header = member
				}
				place(from)
			}
		}
		if header < 0 || label == 0 {
			header = label
		}
		ordered = append(ordered, header)
		ordered = append(ordered, b.order(slices.DeleteFunc(cycle, func(member int) bool { return member == header }))...)
	}
	for _, label := range labels {
		place(label)
	}
	return ordered
}

// cycleThrough lists a block and, of some others, those that both follow it and lead back to it.
func (b blocks) cycleThrough(label int, among map[int]bool) []int {
	leadBack := reachable(label, b.previous, among)
	return slices.Sorted(maps.Keys(reachable(label, b.next, leadBack)))
}

func reachable(start int, edges map[int][]int, among map[int]bool) map[int]bool {
	reached := map[int]bool{start: true}
	for work := []int{start}; len(work) > 0; work = work[1:] {
		for _, to := range edges[work[0]] {
			if among[to] && !reached[to] {
				reached[to] = true
				work = append(work, to)
			}
		}
	}
	return reached
}
