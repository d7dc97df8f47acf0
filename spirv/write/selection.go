package write

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// construct writes a construct, and reports whether its region goes on after it.
func (w *Writer) construct(v ir.ID) bool {
	m := w.m
	if exit, when, ok := m.ExitIf(v); ok && m.Target(exit) != w.current {
		return w.exitIf(v, exit, when)
	}
	w.openLabel(v)
	switch m.Op(v) {
	case ir.OpLoop:
		w.loop(v)
	case ir.OpIf:
		w.ifElse(v)
	case ir.OpSwitch:
		w.switchOn(v)
	default:
		if m.Has(v, ir.Continuing) {
			return w.continuing(v)
		}
		w.breakable(v)
	}
	return w.arrive(v, false)
}

// exitIf writes a conditional branch that needs no merge block.
func (w *Writer) exitIf(v, exit ir.ID, when bool) bool {
	m := w.m
	w.locate(v)
	condition, leaving := w.id(m.Arg(v, 0)), w.destination(exit)
	next := m.Next(v)
	ends := m.Op(next) == ir.OpExit && m.Target(next) != w.current && m.Target(next) != m.Target(exit)
	var staying spirv.ID
	if ends {
		staying = w.destination(next)
	} else {
		staying = w.newID()
	}
	w.mergeLoop()
	if when {
		w.emit(code, spirv.OpBranchConditional, condition, leaving, staying)
	} else {
		w.emit(code, spirv.OpBranchConditional, condition, staying, leaving)
	}
	if !ends {
		w.startArm(staying, w.block)
	}
	return !ends
}

func (w *Writer) startArm(id, from spirv.ID) {
	w.startBlock(id, true)
	w.onlyFrom = from
}

func (w *Writer) mergeSelection(v ir.ID) {
	w.leaveHeader()
	w.locate(v)
	var control uint32
	if w.m.Has(v, ir.Flatten) {
		control |= spirv.SelectionControlFlatten
	}
	if w.m.Has(v, ir.DontFlatten) {
		control |= spirv.SelectionControlDontFlatten
	}
	w.emit(code, spirv.OpSelectionMerge, w.labelID(v), control)
}

func (w *Writer) ifElse(v ir.ID) {
	m := w.m
	w.mergeSelection(v)
	arms := [2]ir.ID(m.Regions(v))
	direct := [2]ir.ID{w.directExit(arms[0]), w.directExit(arms[1])}
	if direct[1] != ir.None && m.Target(direct[0]) == m.Target(direct[1]) {
		direct[0] = ir.None // a phi cannot tell two edges from one block apart
	}
	var blocks [2]spirv.ID
	for i, exit := range direct {
		if exit != ir.None {
			blocks[i] = w.addEdge(m.Target(exit), exit)
		} else {
			blocks[i] = w.newID()
		}
	}
	w.emit(code, spirv.OpBranchConditional, w.id(m.Arg(v, 0)), blocks[0], blocks[1])
	header := w.block
	for i, arm := range arms {
		if direct[i] == ir.None {
			w.startArm(blocks[i], header)
			w.region(arm)
		}
	}
}

// breakable writes a Block as a switch that has only a default.
func (w *Writer) breakable(v ir.ID) {
	w.mergeSelection(v)
	body := w.newID()
	w.emit(code, spirv.OpSwitch, w.id(w.m.Uint(0)), body)
	w.startBlock(body, true)
	w.region(w.m.Body(v))
}

func (w *Writer) switchOn(v ir.ID) {
	m := w.m
	w.mergeSelection(v)
	w.enterCases(v)
	selector := m.Arg(v, 0)
	first := len(w.stack)
	id := w.id(selector)
	w.stack = append(w.stack, id, 0)
	for _, region := range m.Regions(v) {
		block := w.label(region).id
		if m.Has(region, ir.Default) {
			w.stack[first+1] = block
		}
		for values := m.Lits(region); len(values) > 0; values = values[2:] {
			w.stack = append(m.AppendLiteral(w.stack, m.Type(selector), uint64(values[0])|uint64(values[1])<<32), block)
		}
	}
	w.encode(code, spirv.OpSwitch, first, first, nil)
	for _, region := range m.Regions(v) {
		if w.label(region).first != 0 {
			w.arrive(region, true)
			w.region(region)
		}
	}
}

// enterCases records the header's edges. Cases that only leave, all with the same values, need no block.
func (w *Writer) enterCases(v ir.ID) {
	m := w.m
	direct, previous := ir.None, ir.None
	for _, region := range m.Regions(v) {
		w.openLabel(region)
		exit := m.Next(region)
		if m.IsExitTo(exit, v) && (direct == ir.None || w.sameArgs(direct, exit)) && !w.fallsThrough(previous, region) {
			if direct == ir.None {
				direct = exit
				w.addEdge(v, exit)
			}
			w.label(region).id = w.labelID(v)
		} else {
			w.addEdge(region, region)
		}
		previous = region
	}
}

func (w *Writer) fallsThrough(from, to ir.ID) bool {
	if from != ir.None {
		for v := range w.m.Inside(from) {
			if w.m.IsExitTo(v, to) {
				return true
			}
		}
	}
	return false
}
