package write

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// This file writes the loops that lower.CountedLoops has given a counter. Chromium sees that such a loop ends only if
// the header declares the counter, compares it with a constant (in older versions also a parameter or a let), and steps it by one.

// fixBound keeps a loop's bound in a let, if v is the test of a counter. Without passes that is still a variable in memory.
func (t *translator) fixBound(v ir.ID) {
	m, body, condition := t.m, t.m.Parent(v), t.m.Arg(v, 0)
	loop := m.Parent(body)
	if m.Op(loop) != ir.OpLoop || m.Op(condition) != opBinary || !syntax.TokenKind(m.Lit(condition, 0)).IsComparison() {
		return
	}
	if exit, _, ok := m.ExitIf(v); !ok || m.Target(exit) != loop {
		return
	}
	for side := range 2 {
		counter, bound := m.Arg(condition, side), m.Arg(condition, 1-side)
		inMemory := m.Op(counter) == spirv.OpLoad && m.Op(m.Arg(counter, 0)) == spirv.OpVariable
		isOwnCounter := m.Parent(counter) == body && (m.Op(counter) == wgsl.OpCounter || inMemory)
		isParameter := m.Op(m.Parent(m.Parent(bound))) == spirv.OpFunction && m.Op(bound) == ir.OpParam
		if !isOwnCounter || m.Parent(bound) == ir.None || m.Parent(bound) == body || isParameter {
			continue
		}
		whole, _ := insertion(m, bound)
		if m.IsJoin(bound) || m.Op(bound) == wgsl.OpCounter || m.Op(bound) == opVar || whole != ir.None {
			t.at = loop
			bound = t.emit(opLet, m.Type(bound), []ir.ID{bound}, 0, 0)
			t.at = v
			m.Args(condition)[1-side] = bound
		}
		*t.traits.At(bound) |= immutable
	}
}

// counterOf returns a loop's wgsl.OpCounter, or None.
func (w *Writer) counterOf(loop ir.ID) ir.ID {
	if first := w.m.AfterJoins(w.m.Body(loop)); w.m.Op(first) == wgsl.OpCounter {
		return first
	}
	return ir.None
}

// testOf returns the If that tests a counter, and the exit in it.
func (w *Writer) testOf(counter ir.ID) (test, exit ir.ID) {
	test = w.nextStatement(w.m.Next(counter))
	exit, _, _ = w.m.ExitIf(test)
	return test, exit
}

// allocateCountedLoop chooses variables that leave the test nothing to assign, since the header has no room for that.
// A result shares the variable of the parameter that the test passes it, or starts as the outer value that it does.
func (w *Writer) allocateCountedLoop(loop ir.ID) {
	m, start := w.m, w.values.at(loop).pos
	w.allocateJoins(loop, m.Body(loop))
	_, exit := w.testOf(w.counterOf(loop))
	result := loop
	for _, arg := range m.Args(exit) {
		result = m.Next(result)
		info, variable := w.values.at(result), w.values.at(arg).variable
		switch {
		case m.Op(arg) == spirv.OpUndef:
		case w.values.at(arg).pos < start:
			w.newVariable(result, start)
			info.claimed, info.initial, info.preset = loop, arg, true
		case variable != ir.None && w.values.at(variable).claimed != loop:
			info.variable, w.values.at(variable).claimed = variable, loop
		}
	}
	w.allocateJoins(loop, loop)
}

func (w *Writer) countedLoop(loop, counter ir.ID) {
	m, f, body := w.m, &w.flow, w.m.Body(loop)
	test, exit := w.testOf(counter)
	isSilent, result := true, loop
	for _, arg := range m.Args(exit) {
		result = m.Next(result)
		if w.values.at(result).preset {
			w.assignVariable(result, arg, false)
		} else if m.Op(arg) != spirv.OpUndef && w.values.at(arg).variable != w.values.at(result).variable {
			isSilent = false
		}
	}
	w.declareResults(loop)
	outerJumps, outerTested := f.jumps, f.tested
	w.pass(body, m.Args(body))

	scope := len(w.names.scope)
	w.line("for (var ")
	w.declareLocal(counter, counter)
	w.text(" = ")
	w.expression(m.Arg(counter, 0), typed)
	w.text(";")
	first := test
	if isSilent {
		w.text(" ")
		w.condition(m.Arg(test, 0), true)
		first = m.Next(test)
	}
	w.text("; ")
	w.name(counter)
	w.text([...]string{"++)", "--)"}[m.Lit(counter, 0)])
	w.open()
	f.jumps, f.tested = jumps{}, ir.None
	f.loops++
	base := w.enter(body, false)
	w.statements(first)
	w.leave(base)
	f.loops--
	w.close(scope)
	w.text("\n")
	f.jumps, f.tested, f.last = outerJumps, outerTested, simple{}
}
