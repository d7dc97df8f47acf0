package val

import "github.com/shaderopt/shaderopt/spirv"

// A role says what a block is to the header that names it, such as its merge block or one of its cases.
type role uint8

const (
	plain role = iota
	mergeBlock
	continueBlock
	caseBlock
)

// A construct is a selection, a case, a loop's body or a continue construct. The first is the function's body.
type construct struct {
	role   role   // continueBlock or caseBlock if such a block opens it, else plain
	header uint32 // the block with the merge instruction
	depth  uint32
	// The headers of the innermost loop, and of the innermost switch within that loop.
	loop, switchHeader uint32
	continuing         bool // it is within the continue construct of that loop
	anyContinuing      bool // or of any loop

	backEdge            uint32 // of a loop: the block that branches back
	fallsTo, fallenFrom uint32 // of a case: the first block of the next case, and the construct of the one before
}

// checkStructure checks the rules of structured control flow. A block is in the construct of its structural
// dominator unless it has a role, so one pass assigns constructs and another checks each branch against them.
func (v *Validator) checkStructure() {
	v.constructs = append(v.constructs[:0], construct{})
	for _, b := range v.order {
		v.enterBlock(b)
	}
	for _, b := range v.order {
		v.checkBranches(b)
	}
	for _, at := range v.order {
		b := &v.blocks[at]
		v.visit(&v.nodes[b.end])
		if v.op == spirv.OpSwitch {
			v.checkCaseOrder()
		} else if b.continueTarget != 0 {
			v.visit(&v.nodes[b.end-1])
			v.require(v.constructs[b.inner].backEdge != 0, "no block branches back to the loop's header")
		}
	}
}

func (v *Validator) labelOf(b uint32) *node { return &v.nodes[v.blocks[b].label] }

func (v *Validator) open(c construct) uint32 {
	c.backEdge, c.fallsTo, c.fallenFrom = 0, 0, 0
	v.constructs = append(v.constructs, c)
	return uint32(len(v.constructs) - 1)
}

func (v *Validator) enterBlock(at uint32) {
	b := &v.blocks[at]
	switch parent := &v.blocks[b.parent]; b.role {
	case plain:
		b.outer = parent.inner
	case mergeBlock:
		b.outer = parent.outer
	default:
		c := v.constructs[parent.inner]
		c.role = b.role
		if b.role == continueBlock {
			c.continuing, c.anyContinuing = true, true
		}
		b.outer = v.open(c)
	}
	b.inner = b.outer
	if b.merge == 0 {
		return
	}

	v.visit(&v.nodes[b.end-1])
	c := v.constructs[b.outer]
	c.role, c.header = plain, at
	c.depth++
	v.limit(int(c.depth), MaxControlDepth, "the nesting of control flow")
	v.assignRole(b.merge, mergeBlock, at)
	if b.continueTarget != 0 {
		c.loop, c.switchHeader, c.continuing = at, 0, b.continueTarget == at
		if c.continuing {
			c.role = continueBlock
		} else {
			v.assignRole(b.continueTarget, continueBlock, at)
		}
	} else if v.nodes[b.end].op == spirv.OpSwitch {
		c.switchHeader = at
		for _, e := range v.branches(b) {
			if e.to != b.merge {
				v.assignRole(e.to, caseBlock, at)
			}
		}
	}
	b.inner = v.open(c)
}

func (v *Validator) assignRole(to uint32, r role, header uint32) {
	b := &v.blocks[to]
	v.requireOf(v.labelOf(to), b.role == plain, "is already a merge block, a continue target or a case of another construct")
	v.requireOf(v.labelOf(to), b.parent == header && to != header, "can be reached without passing this header")
	b.role, b.header = r, header
}

func (v *Validator) checkBranches(from uint32) {
	b := &v.blocks[from]
	c := &v.constructs[b.inner]
	v.visit(&v.nodes[b.end])
	branches := v.branches(b)
	v.require(len(branches) > 0 || !c.anyContinuing, "every path through a continue construct must reach its back edge")
	for _, e := range v.edges[b.firstEdge:b.firstBranch] {
		v.blocks[e.to].named = true
	}
	loops, unnamed := false, 0
	for _, e := range branches {
		loops = loops || v.blocks[e.to].rank <= b.rank
		if v.op != spirv.OpBranch && !v.blocks[e.to].named {
			v.blocks[e.to].named = true
			unnamed++
		}
	}
	if b.merge == 0 || b.continueTarget != 0 {
		v.require(v.op != spirv.OpSwitch && unnamed < 2, "this choice needs an OpSelectionMerge")
	}
	for _, e := range branches {
		if !v.mayBranch(from, e.to, c, loops) {
			v.failOn(v.labelOf(e.to), "is not a structured exit from this construct, or a block within it")
		}
	}
}

// mayBranch reports whether a block in c, which may also hold a back edge, may branch to another.
func (v *Validator) mayBranch(from, to uint32, c *construct, loops bool) bool {
	b, target := &v.blocks[from], &v.blocks[to]
	if target.rank <= b.rank {
		v.requireOf(v.labelOf(to), target.continueTarget != 0, "is the target of a back edge, but not a loop header")
		v.require(c.role == continueBlock && c.header == to && (target.continueTarget != to || from == to),
			"a back edge must come from the loop's continue construct")
		loop := &v.constructs[target.inner]
		v.require(loop.backEdge == 0, "a loop has only one back edge")
		loop.backEdge = from
		return true
	}
	switch target.role {
	case mergeBlock:
		if target.header == c.loop {
			return !c.continuing || loops
		}
		return target.header == c.header || target.header == c.switchHeader
	case continueBlock:
		return target.header == c.loop
	case caseBlock:
		if target.header == from {
			return true
		}
		next := &v.constructs[target.outer]
		v.require(c.fallsTo == 0 || c.fallsTo == to, "a case may fall through to only one other")
		v.require(next.fallenFrom == 0 || next.fallenFrom == b.inner, "only one case may fall through to another")
		c.fallsTo, next.fallenFrom = to, b.inner
		return c.role == caseBlock && c.header == target.header
	}
	return target.outer == b.inner && !loops
}

// checkCaseOrder checks that each case of the current switch comes just before the one that it falls through to.
func (v *Validator) checkCaseOrder() {
	fallsTo := func(to uint32) uint32 {
		if b := &v.blocks[to]; b.role == caseBlock {
			return v.constructs[b.outer].fallsTo
		}
		return 0
	}
	first, stride := v.firstCase()
	unlisted := v.arg(1).block // the default, unless it is also a case
	for i := first; i < len(v.args); i += stride {
		if v.args[i] == v.args[1] {
			unlisted = 0
		}
	}
	for i := first; i < len(v.args); i += stride {
		this, next := v.arg(i).block, uint32(0)
		if i+stride < len(v.args) {
			next = v.arg(i + stride).block
		}
		to := fallsTo(this)
		if to == unlisted {
			to = fallsTo(to)
		}
		v.requireOf(v.arg(i), to == 0 || next == to || next == this, "must come just before the case that it falls through to")
	}
}
