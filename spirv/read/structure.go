package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// unstructured is the panic of a function whose control flow is not a tree.
type unstructured struct{}

// structure reads a function's blocks as a tree, if they are one.
func (r *Reader) structure(f ir.ID, start int) (ok bool) {
	loops := len(r.Loops)
	defer func() {
		if fault := recover(); fault == (unstructured{}) {
			r.Loops, r.args, r.lits, r.depth = r.Loops[:loops], r.args[:0], r.lits[:0], 0
			r.m.KeepNotes(f, func(note ir.ID) bool { return r.m.Op(note) != spirv.OpExtInst })
		} else if fault != nil {
			panic(fault)
		}
	}()
	r.parameters(f, start, int(r.blocks[0].first))
	r.exports = append(r.exports[:0], export{})
	r.linkBlocks()
	r.search()
	r.findJoins()
	r.run(&r.blocks[0])
	return true
}

// run reads from a block, whose phis have their values, until the current region ends.
func (r *Reader) run(b *block) {
	for b != nil {
		if b.read {
			panic(unstructured{})
		}
		b.read = true
		if b.isLoopHeader() {
			b = r.loop(b)
		} else {
			r.code(b)
			b = r.leave(b)
		}
	}
}

// leave reads a block's terminator. Like the functions that it calls, it returns the block that the
// current region goes on with, or nil if the region has ended.
func (r *Reader) leave(b *block) *block {
	if join := b.firstJoin; join != nil {
		if b.merge != nil && !b.isLoopHeader() && r.mergeOf(b).label == ir.None {
			join = r.mergeOf(b)
		} else {
			b.firstJoin = join.nextJoin
		}
		return r.blockUntil(join, func() { r.run(r.leave(b)) })
	}
	in := &r.in.Insts[b.last]
	r.at = in
	switch operands := r.in.Operands(in); in.Op {
	case spirv.OpBranch:
		return r.edge(b, r.block(operands[0]))
	case spirv.OpBranchConditional:
		return r.conditional(b, operands[0], r.block(operands[1]), r.block(operands[2]))
	case spirv.OpSwitch:
		return r.switchOn(b, in)
	case spirv.OpReturn:
		r.b.Exit(r.currentFunction)
	case spirv.OpReturnValue:
		r.b.Exit(r.currentFunction, r.value(operands[0]))
	default:
		r.b.Insert(r.inst(in))
	}
	return nil
}

func (r *Reader) mergeOf(header *block) *block { return r.block(r.in.Operands(header.merge)[0]) }

// pushIncoming pushes the values that an edge gives to phis, and returns where they start.
func (r *Reader) pushIncoming(from, to *block) int {
	first := len(r.args)
	for phi := range r.phis(to) {
		v := r.incoming(phi, from, to)
		r.args = append(r.args, v)
	}
	return first
}

func (r *Reader) edge(from, to *block) *block {
	first := r.pushIncoming(from, to)
	args := r.args[first:]
	r.args = r.args[:first]
	if to.label == ir.None {
		for phi := range r.phis(to) {
			r.values[phi.Result], args = args[0], args[1:]
		}
		to.seenFrom = from
		return to
	}
	exit := r.b.Exit(to.label, args...)
	if r.m.Op(to.label) != ir.OpRegion {
		r.earlierExit.Set(exit, r.earlierExit.Get(to.label))
		r.earlierExit.Set(to.label, exit)
	} else if to.read && to.isLoopHeader() {
		r.Loops[to.loop].Latch = from.id
	}
	return nil
}

// inside calls fill with the builder at the end of a region.
func (r *Reader) inside(region ir.ID, fill func()) {
	outer, place := r.b, r.place
	depth := r.depths.Get(outer.At) + 1
	r.requireDepth(int(depth) / 2) // a loop takes two regions
	r.depths.Set(region, depth)
	r.m.At(region).Flags |= ir.Open
	r.b.At = region
	fill()
	r.m.At(region).Flags &^= ir.Open
	r.b, r.place = outer, place
}

// bindPhis makes a block's phis the results or parameters of a label.
func (r *Reader) bindPhis(b *block, label ir.ID) {
	for phi := range r.phis(b) {
		r.define(phi, r.b.Insert(r.m.NewJoin(label, r.value(phi.Type))))
	}
}

// claim makes edges to a block exit to a label.
func (r *Reader) claim(b *block, label ir.ID) {
	if b.label != ir.None || b.read {
		panic(unstructured{})
	}
	b.label = label
}

// after goes on behind a construct that has claimed the block next, or none.
func (r *Reader) after(construct ir.ID, next *block) *block {
	if next != nil {
		next.label, next.seenFrom = ir.None, nil
	}
	if r.earlierExit.Get(construct) == ir.None {
		r.b.Emit(spirv.OpUnreachable, ir.None)
		return nil
	}
	r.bindPhis(next, construct)
	return next
}

// blockUntil reads a Block that ends where next starts.
func (r *Reader) blockUntil(next *block, fill func()) *block {
	construct := r.b.Block()
	r.claim(next, construct)
	r.inside(r.m.Body(construct), fill)
	return r.after(construct, next)
}

// selection lets a construct claim its header's merge block, unless a Block around it has.
func (r *Reader) selection(header *block, construct ir.ID) *block {
	control := r.in.Operands(header.merge)[1]
	if control&spirv.SelectionControlFlatten != 0 {
		r.m.At(construct).Flags |= ir.Flatten
	}
	if control&spirv.SelectionControlDontFlatten != 0 {
		r.m.At(construct).Flags |= ir.DontFlatten
	}
	if merge := r.mergeOf(header); merge.label == ir.None {
		r.claim(merge, construct)
		return merge
	}
	return nil
}

func (r *Reader) conditional(b *block, condition spirv.ID, onTrue, onFalse *block) *block {
	hasMerge := b.merge != nil && !b.isLoopHeader()
	if onTrue == onFalse {
		if hasMerge && r.mergeOf(b).label == ir.None {
			return r.blockUntil(r.mergeOf(b), func() { r.run(r.edge(b, onTrue)) })
		}
		return r.edge(b, onTrue)
	}
	construct, then, otherwise := r.b.If(r.value(condition))
	if hasMerge {
		merge := r.selection(b, construct)
		r.inside(then, func() { r.run(r.edge(b, onTrue)) })
		r.inside(otherwise, func() { r.run(r.edge(b, onFalse)) })
		return r.after(construct, merge)
	}
	// One edge leaves, and the region goes on with the other. At a loop's end, that is the back edge.
	if onTrue.label == ir.None || onTrue.read && onFalse.label != ir.None {
		onTrue, onFalse, then, otherwise = onFalse, onTrue, otherwise, then
	}
	r.inside(then, func() { r.run(r.edge(b, onTrue)) })
	r.inside(otherwise, func() { r.earlierExit.Set(construct, r.b.Exit(construct)) })
	return r.edge(b, onFalse)
}

// loop reads
//
//	loop { block { header and body }; continue construct }
func (r *Reader) loop(header *block) *block {
	m, operands := r.m, r.in.Operands(header.merge)
	merge, continueTarget := r.block(operands[0]), r.block(operands[1])
	first := len(r.args)
	for phi := range r.phis(header) {
		initial := r.value(phi.Result)
		r.args = append(r.args, initial)
	}
	loop := r.b.Loop()
	body := m.Body(loop)
	m.SetOperands(body, r.args[first:], operands[2:])
	r.args = r.args[:first]

	header.loop = len(r.Loops)
	r.Loops = append(r.Loops, LoopBlocks{Loop: loop, Header: header.id, Continue: continueTarget.id, Merge: merge.id})
	if from := header.seenFrom; from != nil && len(from.successors) == 1 {
		r.Loops[header.loop].Preheader = from.id
	}
	r.claim(merge, loop)
	header.label = body
	start := func() {
		r.code(header)
		place := r.place
		place.Function, place.Header = r.currentFunction, header.id
		m.At(loop).Loc = m.NewLoc(place)
		r.run(r.leave(header))
	}
	r.inside(body, func() {
		r.bindPhis(header, body)
		if continueTarget == header {
			start()
			return
		}
		last := m.Prev(body)
		next := r.blockUntil(continueTarget, start)
		m.At(m.Next(last)).Flags |= ir.Continuing
		r.run(next)
	})
	header.label = ir.None
	return r.after(loop, merge)
}
