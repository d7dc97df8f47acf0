package write

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A loop's continue target is, in order of preference: what follows its Continuing Block; the block that
// holds its only continue; or a new block that all its continues go to.

const headerPhiWords = 7

func (w *Writer) loop(loop ir.ID) {
	m, body := w.m, w.m.Body(loop)
	header, preheader := w.block, w.onlyFrom
	if preheader == 0 || w.emptyAt != len(w.sections[code]) || w.CloseLoops {
		header, preheader = w.newID(), w.block
		w.branch(header)
		w.startBlock(header, true)
	}
	w.onlyFrom = 0
	w.openLabel(body)
	w.label(body).header, w.label(body).phis = header, len(w.sections[code])
	param := m.Next(body)
	for _, initial := range m.Args(body) {
		w.emit(code, spirv.OpPhi, w.id(m.Type(param)), w.own(param), w.id(initial), preheader, 0, 0)
		w.annotate(param)
		param = m.Next(param)
	}
	w.header = loop
	w.debugNotesOfJoins(body)
	w.loopDepth++
	w.region(body)
	w.loopDepth--
	if !w.label(body).closed {
		w.joinContinues(body)
	}
}

// mergeLoop writes the OpLoopMerge if the current block is a header, just before its branch.
func (w *Writer) mergeLoop() {
	loop := w.header
	if loop == ir.None {
		return
	}
	w.header = ir.None
	body := w.m.Body(loop)
	merge, l := w.labelID(loop), w.label(body)
	first := len(w.stack)
	control, lits := w.m.Control(loop), w.m.Lits(body)
	parameters := lits[min(1, len(lits)):]
	// WGSL's "// @unroll(N)" has no spelling before SPIR-V 1.4.
	if control&spirv.LoopControlPartialCount != 0 && w.m.Version < spirv.Version(4) {
		control, parameters = control&^spirv.LoopControlPartialCount, parameters[:len(parameters)-1]
	}
	w.stack = append(w.stack, merge, l.id, control)
	l.continueAt = len(w.sections[code]) + 2
	w.encode(code, spirv.OpLoopMerge, first, len(w.stack), parameters)
}

// leaveHeader starts a new block if the current one is a loop's header, which can only end in a plain branch.
func (w *Writer) leaveHeader() {
	if w.header != ir.None {
		next := w.newID()
		w.branch(next)
		w.startBlock(next, true)
	}
}

func (w *Writer) setContinueTarget(body ir.ID, id spirv.ID) {
	l := w.label(body)
	if l.id = id; l.continueAt != 0 {
		w.sections[code][l.continueAt] = id
	}
}

// continuing writes the part of a loop's body before its continue construct.
func (w *Writer) continuing(block ir.ID) bool {
	body := w.m.Parent(block)
	w.setContinueTarget(body, w.labelID(block))
	w.region(w.m.Body(block))
	if w.label(block).first == 0 {
		return false
	}
	w.label(body).closed = true
	return w.arrive(block, true)
}

// takeBackEdge makes a continue the loop's back edge, if it can be that.
func (w *Writer) takeBackEdge(exit ir.ID) bool {
	m, body := w.m, w.m.Target(exit)
	l := w.label(body)
	if !l.closed {
		if !w.plain || l.id != 0 || !m.EndsLoop(exit) {
			return false
		}
		w.setContinueTarget(body, w.block)
	}
	for i, arg := range m.Args(exit) {
		w.closePhi(l, i, w.id(arg))
	}
	l.closed = true
	return true
}

func (w *Writer) closePhi(l *label, index int, value spirv.ID) {
	phi := w.sections[code][l.phis+index*headerPhiWords:]
	phi[5], phi[6] = value, w.block
}

// joinContinues writes a continue target that only branches back. SPIR-V wants one even if nothing reaches it.
func (w *Writer) joinContinues(body ir.ID) {
	m := w.m
	w.setContinueTarget(body, w.labelID(body))
	l := w.label(body)
	w.startBlock(l.id, true)
	for i, initial := range m.Args(body) {
		value := w.id(initial)
		if l.first != 0 {
			value, _ = w.phi(body, i, m.Type(initial))
		}
		w.closePhi(l, i, value)
	}
	w.emit(code, spirv.OpBranch, l.header)
}
