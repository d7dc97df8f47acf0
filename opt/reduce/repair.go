package reduce

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// repairUses gives each use of a removed value its replacement, or zero. Where there is neither, as for
// a pointer, the user goes too. It reports whether one went.
func (d *draft) repairUses() (removed bool) {
	for in := range d.all {
		if in.isNameOrDecoration() || in.op == spirv.OpEntryPoint {
			continue
		}
		for i, id := range in.ids {
			def := d.resolve(id)
			in.operands[i] = def.result
			if !def.removed {
				continue
			}
			if d.hasZero(def.typ) && def.op != spirv.OpFunction {
				in.operands[i] = d.constant(spirv.OpConstantNull, def.typ)
			} else if !in.isStructure() {
				in.removed, removed = true, true
			}
		}
	}
	return removed
}

// sweep removes what the edits have left unused. What was unused before them stays, since it may be what triggers the bug.
func (d *draft) sweep() {
	needed := d.markFrom(func(in *inst) bool {
		wasUnused := in.index >= 0 && !d.wasNeeded[in.index]
		hasResult := in.result != 0 && !in.isStructure() || in.op == spirv.OpFunction
		return wasUnused && hasResult || in.isCode() && !d.sweepCode
	})
	for in := range d.all {
		in.removed = !needed[in] && !in.isNameOrDecoration()
	}
	for in := range d.all {
		switch {
		case in.isNameOrDecoration():
			in.removed = d.defs[in.operands[0]].removed
		case in.op == spirv.OpEntryPoint:
			for i := len(in.operands) - 1; in.kinds[i].IsID(); i-- {
				if d.defs[in.operands[i]].removed {
					in.cut(i, i+1)
				}
			}
		}
	}
}

// mark says, by index, which instructions the entry points need.
func (d *draft) mark() []bool {
	needed, byIndex := d.markFrom(func(*inst) bool { return false }), make([]bool, len(d.original))
	for i := range byIndex {
		byIndex[i] = needed[&d.original[i]]
	}
	return byIndex
}

// markFrom finds what is needed by the entry points, by effects and by the given roots.
func (d *draft) markFrom(isRoot func(*inst) bool) map[*inst]bool {
	needed, stack := make(map[*inst]bool, len(d.original)), []*inst{}
	need := func(in *inst) {
		if in != nil && !in.removed && !needed[in] {
			needed[in] = true
			stack = append(stack, in)
		}
	}
	for in := range d.all {
		switch {
		case in.op == spirv.OpDecorate && in.isExport():
			need(d.defs[in.operands[0]])
		case in.op == spirv.OpDecorateId:
			need(d.defs[in.operands[len(in.operands)-1]])
		case in.isNameOrDecoration():
		case in.function == nil && (in.result == 0 || in.op == spirv.OpDecorationGroup), (in.function == nil || in.function == in) && isRoot(in):
			need(in)
		}
	}
	for len(stack) > 0 {
		in := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		need(d.defs[in.typ])
		for _, id := range in.ids {
			need(d.defs[id])
			if in.op == spirv.OpEntryPoint {
				break // the other ids are its interface, and being listed there does not count as a use
			}
		}
		for part := in.next; in.op == spirv.OpFunction && part.function == in; part = part.next {
			if part.isStructure() || part.isStatement() || isRoot(part) {
				need(part)
			}
		}
	}
	return needed
}

// isExport reports whether a decoration makes its target matter although nothing uses it.
func (in *inst) isExport() bool {
	return in.operands[1] == spirv.DecorationLinkageAttributes ||
		in.operands[1] == spirv.DecorationBuiltIn && in.operands[2] == spirv.BuiltInWorkgroupSize
}

// isStatement reports whether in is code that is there for its effect.
func (in *inst) isStatement() bool {
	return in.isCode() && (in.result == 0 || in.op == spirv.OpFunctionCall || in.class() == spirv.ClassAtomic)
}

// successors lists the blocks that a block branches to.
func (d *draft) successors(block *inst) (blocks []*inst) {
	for _, id := range block.last.ids {
		if to := d.resolve(id); to.op == spirv.OpLabel && !slices.Contains(blocks, to) {
			blocks = append(blocks, to)
		}
	}
	return blocks
}

// repairFlow removes the blocks that nothing reaches, and fits phis to the branches that are left.
func (d *draft) repairFlow() {
	reached, parents := map[*inst]bool{}, map[*inst][]*inst{}
	var queue []*inst
	for in := range d.all {
		if in.op == spirv.OpLabel && in.prev.block == nil {
			reached[in] = true
			queue = append(queue, in)
		}
	}
	for i := 0; i < len(queue); i++ {
		if block := queue[i]; block.last.op == spirv.OpUnreachable {
			d.makeReturn(block.last) // reaching it would be undefined
		}
		for _, to := range d.successors(queue[i]) {
			parents[to] = append(parents[to], queue[i])
			if !reached[to] {
				reached[to] = true
				queue = append(queue, to)
			}
		}
	}
	for in := range d.all {
		in.removed = in.block != nil && !reached[in.block]
	}
	// A header must still have its merge block and its continue target, with nothing in them.
	for _, header := range queue {
		if header.merge == nil {
			continue
		}
		for i, id := range header.merge.ids {
			if target := d.resolve(id); target.removed {
				target.removed, target.last.removed = false, false
				target.last.set(spirv.OpUnreachable)
				if i == 1 {
					target.last.set(spirv.OpBranch, header.result)
					parents[header] = append(parents[header], target)
				}
			}
		}
	}
	for in := range d.all {
		if in.op == spirv.OpPhi {
			d.repairPhi(in, parents[in.block])
		}
	}
}

// makeReturn turns a terminator into a return, of zero if the function has a result.
func (d *draft) makeReturn(in *inst) {
	if t := in.function.typ; d.defs[t].op == spirv.OpTypeVoid {
		in.set(spirv.OpReturn)
	} else {
		in.set(spirv.OpReturnValue, d.constant(spirv.OpConstantNull, t))
	}
}

func (d *draft) repairPhi(phi *inst, parents []*inst) {
	var pairs []spirv.ID
	for _, parent := range parents {
		if i := slices.Index(phi.operands, parent.result); i > 0 {
			pairs = append(pairs, phi.operands[i-1], parent.result)
		} else {
			pairs = append(pairs, d.constant(spirv.OpConstantNull, phi.typ), parent.result)
		}
	}
	phi.set(spirv.OpPhi, pairs...)
	if len(parents) == 1 {
		d.replace(phi, pairs[0])
	}
}
