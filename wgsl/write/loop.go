package write

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/spirv/ir"
)

// loop writes the body first. What it then knows decides between for, while and loop.
func (w *Writer) loop(v ir.ID) (goesOn bool) {
	m, f, body := w.m, &w.flow, w.m.Body(v)
	outer, outerCounter, returns := f.jumps, f.counter, f.returns
	first := w.nextStatement(m.Next(body))
	exit, when, tested := m.ExitIf(first)
	if tested = tested && m.Target(exit) == v; tested {
		f.counter = w.counterOf(m.Arg(first, 0), v)
	}
	w.declareResults(v)
	w.pass(body, m.Args(body))
	test, init := first, f.last
	if tested = tested && !w.hasMoves(v, m.Args(exit)); tested {
		first = m.Next(first)
	}

	start, scope := len(w.out), len(w.names.scope)
	f.jumps = jumps{}
	f.loops++
	w.indent++
	update, continuing := w.loopBody(body, first)
	w.names.leave(scope)
	goesOn = tested || f.breaks > 0
	hasUpdate := update.end > 0 && update.newest < w.values.at(body).pos && (tested || continuing > 0)
	var updateText []byte
	if hasUpdate {
		updateText = slices.Clone(clause(w.out[update.start:update.end]))
		w.out = w.out[:cmp.Or(continuing, update.start)]
	}

	end := len(w.out)
	w.indent--
	switch {
	case hasUpdate:
		w.line("for (")
		hasInit := init.end == start && init.declares != ir.None && w.values.at(init.declares).until <= w.values.at(v).end && w.values.at(init.declares).until > 0
		if hasInit {
			w.out = append(w.out, clause(w.out[init.start:init.end])...)
		}
		if w.text(";"); tested {
			w.text(" ")
			w.condition(m.Arg(test, 0), !when)
		}
		w.text("; ")
		w.out = append(append(w.out, updateText...), ") {\n"...)
		if hasInit {
			w.out = slices.Delete(w.out, init.start, init.end)
			start, end = init.start, end-(init.end-init.start)
			w.names.leave(scope - 1)
		}
	case tested && continuing == 0:
		w.line("while ")
		w.condition(m.Arg(test, 0), !when)
		w.text(" {\n")
	default:
		if w.line("loop {\n"); tested {
			w.line("  if ")
			w.condition(m.Arg(test, 0), when)
			w.text(" { break; }\n")
		}
	}
	if !goesOn && f.returns == returns {
		w.line("  if false { break; }\n") // WGSL refuses a loop that plainly never ends
		goesOn = true
	}
	w.moveBack(start, end)
	w.line("}\n")
	f.jumps, f.counter, f.last = outer, outerCounter, simple{}
	f.loops--
	return goesOn
}

// clause is a simple statement without its indentation and its end.
func clause(line []byte) []byte { return bytes.TrimLeft(line[:len(line)-len(";\n")], " ") }

// counterOf is the variable of the first of a loop's parameters that a condition mentions, or None.
func (w *Writer) counterOf(condition, loop ir.ID) ir.ID {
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
			if goesOn = w.statement(v); goesOn && ir.IsTerminator(m.Op(v)) {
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
		if w.leave(base); f.continues > 0 && !w.isSilent(m.Next(v)) {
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
