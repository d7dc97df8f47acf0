package reduce

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// The reductions of control flow. Each site is a block.

// headers lists a site for each wanted block. Its gain is the number of instructions up to its merge block.
func (d *draft) headers(wanted func(block *inst) bool) []site {
	sites := d.sites(func(in *inst) bool { return in.op == spirv.OpLabel && wanted(in) })
	for i, s := range sites {
		block := &d.original[s.at]
		sites[i].value = block.result
		if block.merge != nil {
			sites[i].gain = d.defs[block.merge.operands[0]].index - s.at
		}
	}
	return sites
}

func (in *inst) heads(merge spirv.Op) bool { return in.merge != nil && in.merge.op == merge }

func (in *inst) dropMerge() { in.merge.removed, in.merge = true, nil }

func (d *draft) jump(block *inst, to spirv.ID) {
	block.last.set(spirv.OpBranch, to)
	d.rewired = true
}

func (d *draft) findConstructs() []site {
	return d.headers(func(block *inst) bool { return block.merge != nil })
}

func (d *draft) skipConstruct(header *inst, _ site) {
	d.jump(header, header.merge.operands[0])
	header.dropMerge()
}

// arms finds the first target of each conditional branch or switch if index is 0, and every later target if it is 1.
func arms(index int) func(*draft) []site {
	return func(d *draft) (sites []site) {
		for _, s := range d.headers(func(block *inst) bool {
			return block.last.op == spirv.OpBranchConditional || block.last.op == spirv.OpSwitch
		}) {
			for i, arm := range d.successors(&d.original[s.at]) {
				s.value = arm.result
				if min(i, 1) == index {
					sites = append(sites, s)
				}
			}
		}
		return sites
	}
}

func (d *draft) takeArm(block *inst, s site) {
	if block.last.op == spirv.OpBranch {
		return
	}
	d.jump(block, s.value)
	if block.heads(spirv.OpSelectionMerge) {
		block.dropMerge()
	}
}

func (d *draft) findCases() (sites []site) {
	for in := range d.all {
		for i, id := range in.ids {
			if in.op == spirv.OpSwitch && i > 1 {
				sites = append(sites, site{at: in.index, value: id})
			}
		}
	}
	return sites
}

func (d *draft) removeCase(in *inst, s site) {
	start := 2 // of a case's literal
	for i, id := range in.ids {
		if i > 1 && id == s.value {
			in.cut(start, i+1)
			d.rewired = true
			return
		}
		start = max(start, i+1)
	}
}

func (d *draft) findLoops() []site {
	return d.headers(func(block *inst) bool { return block.heads(spirv.OpLoopMerge) })
}

// unwrapLoop makes a loop's body run once, by removing the back edge and the tests that leave the loop. That fails for
// a loop that is left from inside a nested construct, which the next step handles with loop.ToSelection.
func (d *draft) unwrapLoop(header *inst, _ site) {
	merge, latch := header.merge.operands[0], header.merge.operands[1]
	header.dropMerge()
	for block := header; block.function == header.function; block = block.next {
		if block.op != spirv.OpLabel {
			continue
		}
		targets := d.successors(block)
		if slices.Contains(targets, header) {
			d.jump(block, merge)
		} else if block.merge == nil && len(targets) == 2 {
			for _, leaving := range [...]spirv.ID{latch, merge} {
				if i := slices.Index(targets, d.defs[leaving]); i >= 0 {
					d.jump(block, targets[1-i].result)
				}
			}
		}
	}
}

// findMerges finds the blocks that can join the block before them, because only its branch mentions them.
func (d *draft) findMerges() []site {
	mentions := make([]int, len(d.defs))
	for in := range d.all {
		for i, id := range in.ids {
			// A loop may be its own continue target.
			if in.isStructure() && (in.op != spirv.OpLoopMerge || i == 0) {
				mentions[id]++
			}
		}
	}
	return d.sites(func(in *inst) bool {
		return in.op == spirv.OpLabel && mentions[in.result] == 1 && in.prev.op == spirv.OpBranch && in.prev.operands[0] == in.result
	})
}

func (d *draft) mergeBlocks(second *inst, _ site) {
	first := second.prev.block
	isLatch := false
	for in := range d.all {
		isLatch = isLatch || in.op == spirv.OpLoopMerge && in.operands[1] == second.result && in != first.merge
	}
	branches := second.last.op == spirv.OpBranch || second.last.op == spirv.OpBranchConditional
	if isLatch || first.merge != nil && (second.merge != nil || !branches) {
		return
	}
	first.last.removed, first.last = true, second.last
	d.replace(second, first.result)
	for in := second; in.block == second; in = in.next {
		in.block = first
		if in.op == spirv.OpPhi {
			d.replace(in, in.operands[0])
		}
	}
	if first.merge == nil {
		first.merge = second.merge
	} else {
		d.move(first.merge, first.last.prev)
	}
}

func (d *draft) findEmptyBlocks() []site {
	return d.sites(func(in *inst) bool {
		return in.op == spirv.OpLabel && in.prev.block != nil && in.next.op == spirv.OpBranch &&
			d.defs[in.next.operands[0]].next.op != spirv.OpPhi
	})
}

func (d *draft) skipBlock(block *inst, _ site) {
	d.replace(block, block.last.operands[0])
	block.last.removed = true
}
