package val

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// flow is the control-flow graph. Blocks are numbered from 1 across the module; the rest describes one function.
type flow struct {
	function   *function
	blocks     []block
	edges      []edge   // from 1, grouped by the block that they leave
	order      []uint32 // the blocks that branches and merge instructions reach, in reverse postorder
	constructs []construct
}

type edge struct {
	from, to uint32
	previous uint32 // the previous edge that enters the same block
}

type block struct {
	label, end uint32 // the indexes of the nodes of its label and its terminator
	// Its edges are firstEdge up to endEdge. Those before firstBranch go to its merge block and continue target.
	firstEdge, firstBranch, endEdge uint32
	lastIncoming                    uint32 // the last edge that branches to it
	rank                            uint32 // one more than its place in flow.order

	// Its place in a dominator tree. The blocks that it dominates are those with enter in [enter, enter+size).
	parent, jump, depth uint32
	enter, size         uint32

	merge, continueTarget uint32 // the blocks that its merge instruction names
	role                  role
	header                uint32 // the block whose merge instruction or switch gives it its role
	outer, inner          uint32 // the construct that its label is in, and the one that its branch is in
	named                 bool   // a merge instruction or a branch with a choice has named it
}

// analyzeFlow builds the current function's graph, checks its structure, and leaves its dominator tree in the blocks.
func (v *Validator) analyzeFlow() {
	f := v.function
	v.edges = append(v.edges[:0], edge{})
	for b := f.firstBlock; b < f.endBlock; b++ {
		v.addEdges(b)
	}
	if len(v.edges) == 1 {
		v.blocks[f.firstBlock].size = 1
		return
	}
	v.orderBlocks()
	if v.shader {
		v.buildDominators(true)
		v.checkStructure()
	}
	v.buildDominators(false)
	v.numberDominators()
}

// target is the block that an operand of the current instruction names.
func (v *Validator) target(i int) uint32 {
	label := v.arg(i)
	if label.op != spirv.OpLabel || !v.inFunction(label) {
		v.fail(name(v.args[i]) + " is not a label in this function")
	}
	return label.block
}

// firstCase is where the label of the current OpSwitch's first case stands, and stride how far apart the labels are.
func (v *Validator) firstCase() (first, stride int) {
	kinds := v.m.OperandKinds(v.inst(v.at))
	width := max(slices.Index(kinds[2:], spirv.KindIdRef), 0)
	return 2 + width, 1 + width
}

func (v *Validator) addEdges(from uint32) {
	b := &v.blocks[from]
	b.firstEdge = uint32(len(v.edges))
	if merge := &v.nodes[b.end-1]; merge.op == spirv.OpSelectionMerge || merge.op == spirv.OpLoopMerge {
		v.visit(merge)
		b.merge = v.target(0)
		v.edges = append(v.edges, edge{from: from, to: b.merge})
		if merge.op == spirv.OpLoopMerge {
			b.continueTarget = v.target(1)
			v.require(b.merge != b.continueTarget && b.merge != from, "its merge block must differ from its continue target and its header")
			v.edges = append(v.edges, edge{from: from, to: b.continueTarget})
		}
	}
	b.firstBranch = uint32(len(v.edges))
	branch := func(i int) {
		to := v.target(i)
		v.require(to != v.function.firstBlock, "nothing may branch to a function's first block")
		if last := &v.blocks[to].lastIncoming; v.edges[*last].from != from {
			v.edges = append(v.edges, edge{from, to, *last})
			*last = uint32(len(v.edges) - 1)
		}
	}
	v.visit(&v.nodes[b.end])
	switch v.op {
	case spirv.OpBranch:
		branch(0)
	case spirv.OpBranchConditional:
		branch(1)
		branch(2)
	case spirv.OpSwitch:
		branch(1)
		first, stride := v.firstCase()
		v.limit((len(v.args)-2)/stride, MaxSwitchCases, "cases")
		for i := first; i < len(v.args); i += stride {
			branch(i)
		}
	}
	b.endEdge = uint32(len(v.edges))
}

func (v *Validator) branches(b *block) []edge { return v.edges[b.firstBranch:b.endEdge] }

func (v *Validator) orderBlocks() {
	// Until the walk ends, a block's rank is the next edge to follow from it.
	first := v.function.firstBlock
	v.blocks[first].rank = v.blocks[first].firstEdge
	v.order = v.order[:0]
	v.stack = append(v.stack[:0], first)
	for len(v.stack) > 0 {
		top := v.stack[len(v.stack)-1]
		b := &v.blocks[top]
		if b.rank == b.endEdge {
			v.order = append(v.order, top)
			v.stack = v.stack[:len(v.stack)-1]
			continue
		}
		to := v.edges[b.rank].to
		b.rank++
		if v.blocks[to].rank == 0 {
			v.blocks[to].rank = v.blocks[to].firstEdge
			v.stack = append(v.stack, to)
		}
	}
	slices.Reverse(v.order)
	for i, b := range v.order {
		v.blocks[b].rank = uint32(i + 1)
	}
}

// buildDominators finds each block's immediate dominator, counting merge instructions as edges if structural.
// It passes over backward edges. That is exact for a shader, whose loops are entered through their headers;
// in a kernel it can only make more blocks dominate.
func (v *Validator) buildDominators(structural bool) {
	for _, b := range v.order {
		v.blocks[b].parent = 0
	}
	root := &v.blocks[v.order[0]]
	root.parent, root.jump, root.depth = v.order[0], v.order[0], 0
	for i, from := range v.order {
		b := &v.blocks[from]
		if b.parent == 0 {
			continue
		}
		if i > 0 {
			// Skew-binary jumps reach any ancestor in a logarithmic number of steps.
			parent := &v.blocks[b.parent]
			b.depth, b.jump = parent.depth+1, b.parent
			if far := &v.blocks[parent.jump]; parent.depth-far.depth == far.depth-v.blocks[far.jump].depth {
				b.jump = far.jump
			}
		}
		edges := v.branches(b)
		if structural {
			edges = v.edges[b.firstEdge:b.endEdge]
		}
		for _, e := range edges {
			if to := &v.blocks[e.to]; to.rank > b.rank {
				to.parent = v.commonDominator(from, to.parent)
			}
		}
	}
}

func (v *Validator) commonDominator(a, b uint32) uint32 {
	for b != 0 && a != b {
		if v.blocks[a].depth < v.blocks[b].depth {
			a, b = b, a
		}
		switch x, y := &v.blocks[a], &v.blocks[b]; {
		case x.depth == y.depth && x.jump != y.jump:
			a, b = x.jump, y.jump
		case x.depth == y.depth:
			a, b = x.parent, y.parent
		case v.blocks[x.jump].depth >= y.depth:
			a = x.jump
		default:
			a = x.parent
		}
	}
	return a
}

func (v *Validator) numberDominators() {
	for i, at := range slices.Backward(v.order) {
		if b := &v.blocks[at]; b.parent != 0 {
			b.size++
			if i > 0 {
				b.enter = v.blocks[b.parent].size + 1 // for now, relative to its parent's
				v.blocks[b.parent].size += b.size
			}
		}
	}
	for _, at := range v.order[1:] {
		if b := &v.blocks[at]; b.parent != 0 {
			b.enter += v.blocks[b.parent].enter
			if b.parent > at && v.shader {
				v.visit(&v.nodes[b.label])
				v.failOn(&v.nodes[v.blocks[b.parent].label], "dominates this block, so it must come before it")
			}
		}
	}
}

// isAvailable reports whether a block of the current function may use a local value. An unreachable one may use any.
func (v *Validator) isAvailable(value *node, block uint32) bool {
	def, use := &v.blocks[value.block], &v.blocks[block]
	if use.size == 0 {
		return value.op != spirv.OpFunctionParameter || v.inFunction(value)
	}
	return use.enter-def.enter < def.size && v.inFunction(value)
}
