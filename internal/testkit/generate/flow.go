package generate

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// A body is a function being built. Variables that are not in memory live in slots, for which it
// places phis as control flow joins.
type body struct {
	*module
	locals  []uint32 // the OpVariables
	blocks  []*block
	current *block // nil after a terminator
	slots   []value
}

type value struct {
	*typ
	id id
}

type block struct {
	label    id
	phis     [][]uint32 // the operands of each
	code     []uint32
	arrivals []arrival
	scope    int // how many slots were in scope when it was made
}

// An arrival is an edge into a block, with what the slots held.
type arrival struct {
	from  id
	slots []value
}

func (b *body) newBlock() *block { return &block{label: b.fresh(), scope: len(b.slots)} }

// do adds an instruction that has no result.
func (b *body) do(op spirv.Op, operands ...uint32) {
	b.current.code = spirv.AppendInst(b.current.code, op, operands...)
}

// emit adds an instruction that has a result.
func (b *body) emit(op spirv.Op, t *typ, operands ...uint32) id {
	result := b.fresh()
	head := []uint32{t.id, result}
	if op.IsGLSL() {
		op, head = spirv.OpExtInst, append(head, b.glsl, uint32(op-spirv.OpGLSL))
	}
	b.do(op, append(head, operands...)...)
	return result
}

// end finishes the current block with a terminator that leads to some blocks.
func (b *body) end(op spirv.Op, operands []uint32, targets ...*block) {
	b.do(op, operands...)
	for i, target := range targets {
		if !slices.Contains(targets[:i], target) {
			target.arrivals = append(target.arrivals, arrival{b.current.label, slices.Clone(b.slots[:target.scope])})
		}
	}
	b.current = nil
}

// jump does nothing if the current block has ended already.
func (b *body) jump(to *block) {
	if b.current != nil {
		b.end(spirv.OpBranch, []uint32{to.label}, to)
	}
}

func (b *body) branch(condition id, yes, no *block) {
	b.end(spirv.OpBranchConditional, []uint32{condition, yes.label, no.label}, yes, no)
}

func (b *body) open(next *block) {
	b.blocks = append(b.blocks, next)
	b.current = next
}

// start continues in a block whose arrivals are all known, and reports whether it has any.
func (b *body) start(next *block) bool {
	b.open(next)
	if len(next.arrivals) == 0 {
		b.end(spirv.OpUnreachable, nil)
		return false
	}
	b.slots = slices.Clone(next.arrivals[0].slots)
	for i, first := range b.slots {
		if slices.ContainsFunc(next.arrivals, func(a arrival) bool { return a.slots[i] != first }) {
			b.slots[i].id = b.fresh()
			next.addPhi(i, b.slots[i])
		}
	}
	return true
}

func (b *block) addPhi(slot int, result value) {
	phi := []uint32{result.typ.id, result.id}
	for _, a := range b.arrivals {
		phi = append(phi, a.slots[slot].id, a.from)
	}
	b.phis = append(b.phis, phi)
}

// startLoop continues in a loop's header, where the slots that may change get phis. It returns a
// function to call once the back edge is there.
func (b *body) startLoop(header *block, changes func(slot int) bool) (finish func()) {
	b.open(header)
	before := slices.Clone(b.slots)
	for i := range b.slots {
		if changes(i) {
			b.slots[i].id = b.fresh()
		}
	}
	inside := slices.Clone(b.slots)
	return func() {
		for i, v := range inside {
			if v != before[i] {
				header.addPhi(i, v)
			}
		}
	}
}

// finish adds the function's blocks to the module.
func (b *body) finish() {
	for i, block := range b.blocks {
		b.functions = spirv.AppendInst(b.functions, spirv.OpLabel, block.label)
		if i == 0 {
			b.functions = append(b.functions, b.locals...)
		}
		for _, phi := range block.phis {
			b.functions = spirv.AppendInst(b.functions, spirv.OpPhi, phi...)
		}
		b.functions = append(b.functions, block.code...)
	}
	b.functions = spirv.AppendInst(b.functions, spirv.OpFunctionEnd)
}
