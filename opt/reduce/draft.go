package reduce

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// An inst is an instruction of a draft.
type inst struct {
	op          spirv.Op
	typ, result spirv.ID
	operands    []uint32
	kinds       []spirv.Kind

	index           int   // in the original, or -1
	function, block *inst // the OpFunction and OpLabel that it is in, or is
	merge, last     *inst // of an OpLabel: its block's merge instruction and terminator
	prev, next      *inst
	removed         bool
	replacement     spirv.ID // the id that its users get once it is removed, or zero
}

// A draft is a copy of a module that is being edited. An edit may leave it broken, with uses of removed values or
// blocks that nothing reaches; finish repairs those.
type draft struct {
	header    []uint32
	original  []inst
	wasNeeded []bool  // by index: what mark found before any edit
	defs      []*inst // by id
	head      inst    // the sentinel of the circular list of instructions
	lastType  *inst   // new constants and types go after it
	constants map[constantKey]spirv.ID

	rewired   bool // an edit has changed the control flow
	sweepCode bool // values that an edit leaves unused go too, and not just declarations
}

func newDraft(m *spirv.Module, wasNeeded []bool) *draft {
	words, kinds := slices.Clone(m.Words), slices.Clone(m.Kinds)
	d := &draft{header: words[:spirv.HeaderWords], original: make([]inst, len(m.Insts)), wasNeeded: wasNeeded, defs: make([]*inst, m.Bound)}
	d.head.prev, d.head.next = &d.head, &d.head
	var function, block *inst
	for i := range m.Insts {
		from, in := &m.Insts[i], &d.original[i]
		end := int(from.Offset) + int(from.Len)
		start := end - len(m.Operands(from))
		switch from.Op {
		case spirv.OpFunction:
			function, block = in, nil
		case spirv.OpLabel:
			block = in
		case spirv.OpFunctionEnd:
			block = nil
		}
		*in = inst{
			op: from.Op, typ: from.Type, result: from.Result, operands: words[start:end:end], kinds: kinds[start:end:end],
			index: i, function: function, block: block,
		}
		d.link(in, d.head.prev)
		switch {
		case function == nil:
			d.lastType = in
		case in.op == spirv.OpLoopMerge || in.op == spirv.OpSelectionMerge:
			block.merge = in
		case block != nil && in.op != spirv.OpLine && in.op != spirv.OpNoLine:
			block.last = in
		}
	}
	return d
}

func (d *draft) link(in, after *inst) {
	in.prev, in.next = after, after.next
	in.prev.next, in.next.prev = in, in
	if in.result != 0 {
		d.defs[in.result] = in
	}
}

func (d *draft) move(in, after *inst) {
	in.prev.next, in.next.prev = in.next, in.prev
	d.link(in, after)
}

// add inserts an instruction that has a result.
func (d *draft) add(after *inst, op spirv.Op, typ spirv.ID, ids ...spirv.ID) *inst {
	in := &inst{typ: typ, result: spirv.ID(len(d.defs)), index: -1, function: after.function, block: after.block}
	in.set(op, ids...)
	d.defs = append(d.defs, nil)
	d.link(in, after)
	return in
}

// declare adds a type or a constant.
func (d *draft) declare(op spirv.Op, typ spirv.ID, ids ...spirv.ID) *inst {
	d.lastType = d.add(d.lastType, op, typ, ids...)
	return d.lastType
}

// all yields the instructions that have not been removed.
func (d *draft) all(yield func(*inst) bool) {
	for in := d.head.next; in != &d.head; in = in.next {
		if !in.removed && !yield(in) {
			return
		}
	}
}

// sites lists a site for each instruction that wanted accepts.
func (d *draft) sites(wanted func(*inst) bool) (sites []site) {
	for in := range d.all {
		if wanted(in) {
			sites = append(sites, site{at: in.index})
		}
	}
	return sites
}

// resolve follows replacements from an id, and returns the definition that they end at.
func (d *draft) resolve(id spirv.ID) *inst {
	def := d.defs[id]
	for def.replacement != 0 {
		def = d.defs[def.replacement]
	}
	return def
}

// replace removes an instruction, and gives its users another id.
func (d *draft) replace(in *inst, id spirv.ID) {
	in.removed = true
	if d.resolve(id) != in {
		in.replacement = id
	}
}

// ids yields the places of the ids among the operands.
func (in *inst) ids(yield func(int, spirv.ID) bool) {
	for i, kind := range in.kinds {
		if kind.IsID() && !yield(i, in.operands[i]) {
			return
		}
	}
}

// set gives in another opcode, and operands that are all ids.
func (in *inst) set(op spirv.Op, ids ...spirv.ID) {
	in.op, in.operands, in.kinds = op, ids, slices.Repeat([]spirv.Kind{spirv.KindIdRef}, len(ids))
}

// cut removes a range of operands.
func (in *inst) cut(from, to int) {
	in.operands = slices.Delete(in.operands, from, to)
	in.kinds = slices.Delete(in.kinds, from, to)
}

func (in *inst) class() spirv.Class { return in.op.Entry().Class }

// isStructure reports whether in is part of a function's frame: its header, parameters and end, or a label, merge or terminator.
func (in *inst) isStructure() bool {
	return in.function != nil && (in.block == nil || in == in.block || in == in.block.merge || in == in.block.last)
}

func (in *inst) isCode() bool { return in.function != nil && !in.isStructure() }

// isNameOrDecoration reports whether in is a name or a decoration of its first operand.
func (in *inst) isNameOrDecoration() bool {
	isName := in.op == spirv.OpName || in.op == spirv.OpMemberName
	return in.result == 0 && (isName || in.op == spirv.OpTypeForwardPointer || in.class() == spirv.ClassAnnotation)
}

// finish repairs what the edits have broken, drops what they have left unused, and returns the words.
func (d *draft) finish() []uint32 {
	if d.rewired {
		d.repairFlow()
	}
	for d.repairUses() {
	}
	d.sweep()
	words := slices.Clone(d.header)
	words[spirv.BoundWord] = uint32(len(d.defs))
	for in := range d.all {
		results := slices.DeleteFunc([]uint32{in.typ, in.result}, func(id spirv.ID) bool { return id == 0 })
		words = spirv.AppendInst(words, in.op, append(results, in.operands...)...)
	}
	return words
}
