package write

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A header is what the first line of a loop can take over.
type header struct {
	condition ir.ID // None if the loop does not start with a plain test
	leaveWhen bool
	init      simple // the statement before the loop
	update    []byte
}

// loop writes the body first. What it then knows decides between for, while and loop.
func (w *Writer) loop(v ir.ID) (goesOn bool) {
	if counter := w.counterOf(v); counter != ir.None {
		w.countedLoop(v, counter)
		return true
	}
	f, body := &w.flow, w.m.Body(v)
	outerJumps, outerTested, returns := f.jumps, f.tested, f.returns
	h, first := w.enterLoop(v)

	start, scope := len(w.out), len(w.names.scope)
	f.jumps = jumps{}
	f.loops++
	w.indent++
	update, continuing := w.loopBody(body, first)
	w.indent--
	w.names.leave(scope)
	isTested := h.condition != ir.None
	if update.end > 0 && update.newest < w.values.at(body).pos && (isTested || continuing > 0) {
		h.update = slices.Clone(clause(w.out[update.start:update.end]))
		w.out = w.out[:cmp.Or(continuing, update.start)]
	}

	end := len(w.out)
	switch {
	case h.update != nil:
		declared := w.values.at(h.init.declares)
		hasInit := h.init.end == start && h.init.declares != ir.None && declared.until > 0 && declared.until <= w.values.at(v).end
		w.forHeader(h, hasInit)
		if hasInit {
			w.out = slices.Delete(w.out, h.init.start, h.init.end)
			start, end = h.init.start, end-(h.init.end-h.init.start)
			w.names.leave(scope - 1)
		}
	case isTested && continuing == 0:
		w.line("while ")
		w.test(h.condition, !h.leaveWhen)
		w.text(" {\n")
	case isTested:
		w.line("loop {\n")
		w.line("  if ")
		w.test(h.condition, h.leaveWhen)
		w.text(" { break; }\n")
	default:
		w.line("loop {\n")
	}
	goesOn = isTested || f.breaks > 0
	if !goesOn && f.returns == returns {
		w.line("  if false { break; }\n") // WGSL refuses a loop that plainly never ends
		goesOn = true
	}
	w.moveBack(start, end)
	w.line("}\n")
	f.jumps, f.tested, f.last = outerJumps, outerTested, simple{}
	f.loops--
	return goesOn
}

// enterLoop writes the assignments in front of a loop. It returns the first statement that the header cannot take.
func (w *Writer) enterLoop(loop ir.ID) (h header, first ir.ID) {
	m, body := w.m, w.m.Body(loop)
	first = w.nextStatement(m.Next(body))
	exit, when, isTested := m.ExitIf(first)
	isTested = isTested && m.Target(exit) == loop
	if isTested {
		w.flow.tested = w.testedVariable(m.Arg(first, 0), loop)
	}
	w.declareResults(loop)
	w.pass(body, m.Args(body))
	h.init = w.flow.last
	if !isTested || w.hasMoves(loop, m.Args(exit)) {
		return h, first
	}
	h.condition, h.leaveWhen = m.Arg(first, 0), when
	return h, m.Next(first)
}

func (w *Writer) forHeader(h header, hasInit bool) {
	w.line("for (")
	if hasInit {
		w.out = append(w.out, clause(w.out[h.init.start:h.init.end])...)
	}
	w.text(";")
	if h.condition != ir.None {
		w.text(" ")
		w.condition(h.condition, !h.leaveWhen)
	}
	w.text("; ")
	w.out = append(w.out, h.update...)
	w.text(") {\n")
}

// clause is a simple statement without its indentation and its end.
func clause(line []byte) []byte { return bytes.TrimLeft(line[:len(line)-len(";\n")], " ") }

// testedVariable is the variable of the first of a loop's parameters that a condition mentions, or None.
func (w *Writer) testedVariable(condition, loop ir.ID) ir.ID {
	w.allocator.leaves = w.appendLeaves(w.allocator.leaves[:0], condition, false)
	for _, leaf := range w.allocator.leaves {
		if w.m.Parent(leaf) == w.m.Body(loop) {
			return w.values.at(leaf).variable
		}
	}
	return ir.None
}

// loopBody returns the statement that ends every trip, if there is just one, and where the continuing
// statement starts, if there is one.
func (w *Writer) loopBody(body, v ir.ID) (update simple, continuing int) {
	m, f := w.m, &w.flow
	defer w.leave(w.enter(body, false))
	f.last = simple{}
	for goesOn := true; goesOn; v = m.Next(v) {
		v = w.nextStatement(v)
		if !m.Has(v, ir.Continuing) {
			goesOn = w.statement(v)
			if goesOn && ir.IsTerminator(m.Op(v)) {
				if f.continues == 0 && f.last.end == len(w.out) {
					update = f.last
				}
				break
			}
			continue
		}
		w.declareResults(v)
		base := w.enter(v, false)
		goesOn = w.statements(m.Next(m.Body(v)))
		w.leave(base)
		if f.continues > 0 && !w.isSilent(m.Next(v)) {
			return w.continuing(m.Next(v))
		}
	}
	return update, 0
}

func (w *Writer) continuing(v ir.ID) (update simple, start int) {
	m := w.m
	start = len(w.out)
	w.line("continuing")
	scope, inside := w.open(), len(w.out)
	last := m.Terminator(m.Parent(v))
	for v = w.nextStatement(v); v != last; v = w.nextStatement(m.Next(v)) {
		if exit, when, ok := m.ExitIf(v); ok && m.Next(v) == last && m.Op(m.Target(exit)) == ir.OpLoop {
			w.breakIf(m.Arg(v, 0), when, exit, last)
			last = ir.None
			break
		}
		w.statement(v)
	}
	if last != ir.None {
		w.statement(last)
	}
	if w.flow.last.start == inside && w.flow.last.end == len(w.out) {
		update = w.flow.last
	}
	w.close(scope)
	w.text("\n")
	return update, start
}

// breakIf ends a continuing statement. Nothing may follow it, so the moves of both exits come before.
func (w *Writer) breakIf(condition ir.ID, when bool, leaving, staying ir.ID) {
	m := w.m
	for _, exit := range [...]ir.ID{leaving, staying} {
		if !w.hasMoves(m.Target(exit), m.Args(exit)) {
			continue
		}
		if m.Op(condition) != opLet || m.NumArgs(condition) > 0 {
			condition, when = w.temporary(condition, when), true
		}
		w.line("if ")
		w.condition(condition, exit == leaving)
		scope := w.open()
		w.pass(m.Target(exit), m.Args(exit))
		w.close(scope)
		w.text("\n")
	}
	w.flow.breaks++
	w.line("break if ")
	w.condition(condition, when)
	w.text(";\n")
}
