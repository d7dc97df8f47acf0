package read

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// flow is the control-flow graph of the function being read.
type flow struct {
	currentFunction ir.ID
	blocks          []block
	blockIndex      []uint32 // by label; stale unless the block has that label
	successors      []*block
	postorder       []*block
	path            []*block
}

type block struct {
	id          spirv.ID
	first, last uint32 // the instruction after the label, and the terminator
	merge       *spirv.Inst
	successors  []*block

	order        int  // in postorder, from one; negative during the search, zero if unreachable
	searched     int  // how many successors the search has taken
	predecessors int  // reachable ones, not by a back edge
	named        bool // as a merge block, continue target or case
	seenFrom     *block

	dominator, firstJoin, nextJoin *block

	label     ir.ID // what an edge to it exits to, while that is open
	read      bool
	phiCursor int
	loop      int // its index in Reader.Loops
}

// findBlocks splits the function that starts at an index, and returns the index of its end.
func (r *Reader) findBlocks(start int) int {
	if len(r.blockIndex) < int(r.in.Bound) {
		r.blockIndex = zeroed(r.blockIndex, int(r.in.Bound))
	}
	r.blocks = r.blocks[:0]
	var open *block
	for i := start + 1; i < len(r.in.Insts); i++ {
		in := &r.in.Insts[i]
		r.at = in
		switch {
		case in.Op == spirv.OpLabel || in.Op == spirv.OpFunctionEnd || in.Op == spirv.OpFunction:
			if open != nil || in.Op == spirv.OpFunction {
				r.fail("the block or function before it has not ended")
			}
			if in.Op == spirv.OpFunctionEnd {
				return i
			}
			r.blockIndex[in.Result] = uint32(len(r.blocks))
			r.blocks = append(r.blocks, block{id: in.Result, first: uint32(i + 1)})
			open = &r.blocks[len(r.blocks)-1]
		case open == nil:
		case in.Op == spirv.OpSelectionMerge || in.Op == spirv.OpLoopMerge:
			open.merge = in
		case in.Op.IsTerminator():
			open.last, open = uint32(i), nil
		}
	}
	panic(&spirv.Error{Offset: len(r.in.Words), Message: "the module is truncated: its last function does not end"})
}

func (r *Reader) block(id spirv.ID) *block {
	i := int(r.blockIndex[id])
	if i >= len(r.blocks) || r.blocks[i].id != id {
		r.fail(name(id) + " is not a block of this function")
	}
	return &r.blocks[i]
}

func (b *block) isLoopHeader() bool { return b.merge != nil && b.merge.Op == spirv.OpLoopMerge }

// linkBlocks gives each block its distinct successors, and notes the blocks that a header names.
func (r *Reader) linkBlocks() {
	r.successors = r.successors[:0]
	for i := range r.blocks {
		b := &r.blocks[i]
		r.at = &r.in.Insts[b.last]
		operands, kinds := r.in.Operands(r.at), r.in.OperandKinds(r.at)
		switch r.at.Op {
		case spirv.OpBranchConditional, spirv.OpSwitch:
			operands, kinds = operands[1:], kinds[1:]
		case spirv.OpBranch:
		default:
			continue
		}
		start := len(r.successors)
		for j, id := range operands {
			if !kinds[j].IsID() {
				continue
			}
			if to := r.block(id); to.seenFrom != b {
				to.seenFrom, to.named = b, to.named || r.at.Op == spirv.OpSwitch
				r.successors = append(r.successors, to)
			}
		}
		b.successors = r.successors[start:]
	}
}

// search orders the reachable blocks and counts their predecessors.
func (r *Reader) search() {
	r.postorder = r.postorder[:0]
	r.path = append(r.path[:0], &r.blocks[0])
	r.blocks[0].order = -1
	for len(r.path) > 0 {
		b := r.path[len(r.path)-1]
		if b.searched == len(b.successors) {
			r.path = r.path[:len(r.path)-1]
			r.postorder = append(r.postorder, b)
			b.order = len(r.postorder)
			if b.merge != nil {
				r.block(r.in.Operands(b.merge)[0]).named = true
			}
			if b.isLoopHeader() {
				r.block(r.in.Operands(b.merge)[1]).named = true
			}
			continue
		}
		to := b.successors[b.searched]
		b.searched++
		if to.order >= 0 {
			to.predecessors++
		}
		if to.order == 0 {
			to.order = -1
			r.path = append(r.path, to)
		}
	}
}

// findJoins hangs each block where paths meet without a header's saying so on its immediate dominator,
// the latest first. They are rare: one arm of a selection may run into the other.
func (r *Reader) findJoins() {
	isJoin := func(b *block) bool { return b.predecessors > 1 && !b.named }
	if !slices.ContainsFunc(r.postorder, isJoin) {
		return
	}
	for _, b := range slices.Backward(r.postorder) {
		if isJoin(b) {
			b.nextJoin, b.dominator.firstJoin = b.dominator.firstJoin, b
		}
		for _, to := range b.successors {
			if to.order < b.order {
				to.dominator = commonDominator(b, to.dominator)
			}
		}
	}
}

func commonDominator(a, b *block) *block {
	for b != nil && a != b {
		if a.order < b.order {
			a = a.dominator
		} else {
			b = b.dominator
		}
	}
	return a
}

// phis yields a block's phis.
func (r *Reader) phis(b *block) func(func(*spirv.Inst) bool) {
	return func(yield func(*spirv.Inst) bool) {
		for i := b.first; ; i++ {
			in := &r.in.Insts[i]
			if in.Op == spirv.OpPhi {
				if !yield(in) {
					return
				}
			} else if in.Op != spirv.OpLine && in.Op != spirv.OpNoLine && !r.isDebugInst(in) {
				return
			}
		}
	}
}

func (r *Reader) isDebugInst(in *spirv.Inst) bool {
	return in.Op == spirv.OpExtInst && ir.IsDebugSet(r.in.SetOf(r.in.Operands(in)[0]))
}

// incoming is the value that a phi takes from a predecessor.
func (r *Reader) incoming(phi *spirv.Inst, from, to *block) ir.ID {
	pairs := r.in.Operands(phi)
	for range len(pairs) / 2 { // from where the last search ended, as edges mostly come in order
		if to.phiCursor >= len(pairs) {
			to.phiCursor = 0
		}
		if pairs[to.phiCursor+1] == from.id {
			return r.value(pairs[to.phiCursor])
		}
		to.phiCursor += 2
	}
	r.at = phi
	r.fail("it has no value for " + name(from.id))
	return ir.None
}
