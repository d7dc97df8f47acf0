package write

import (
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

// flow is the state of writing a function's statements. Methods that write some report whether control goes
// on behind them, as WGSL's behaviour analysis sees it.
type flow struct {
	// tails[base:] are the labels that control comes to by running off the end of the current statements.
	tails []ir.ID
	base  int

	jumps
	returns int
	loops   int   // around the current statement
	tested  ir.ID // the variable that the innermost one tests

	last   simple
	newest uint32
}

// jumps counts statements that belong to the innermost switch or loop.
type jumps struct{ breaks, continues int }

// open starts a block, and returns what close needs.
func (w *Writer) open() (scope int) {
	w.text(" {\n")
	w.indent++
	return len(w.names.scope)
}

func (w *Writer) close(scope int) {
	w.names.leave(scope)
	w.indent--
	w.line("}")
}

// nextStatement is v, or the first statement after it.
func (w *Writer) nextStatement(v ir.ID) ir.ID {
	for w.values.at(v).role != statement || w.m.IsJoin(v) && w.values.at(w.m.Prev(v)).role != circuit {
		v = w.m.Next(v)
	}
	return v
}

// statements writes from v to the end of its region.
func (w *Writer) statements(v ir.ID) (goesOn bool) {
	for ; ; v = w.m.Next(v) {
		v = w.nextStatement(v)
		goesOn = w.statement(v)
		if !goesOn || ir.IsTerminator(w.m.Op(v)) {
			return goesOn
		}
	}
}

func (w *Writer) statement(v ir.ID) (goesOn bool) {
	outer := w.current
	w.current = v
	goesOn = w.statementByKind(v)
	w.current = outer
	return goesOn
}

func (w *Writer) statementByKind(v ir.ID) (goesOn bool) {
	m := w.m
	switch op := m.Op(v); {
	case op == ir.OpExit:
		return w.exit(v)
	case op == ir.OpLoop:
		return w.loop(v)
	case op == ir.OpIf:
		w.declareResults(v)
		return w.ifStatement(v, "")
	case op == ir.OpSwitch || op == ir.OpBlock:
		w.declareResults(v)
		return w.switchStatement(v)
	case op == spirv.OpUnreachable || w.isInitialization(v):
	case op == spirv.OpVariable:
		w.variable(v)
	case op == spirv.OpStore:
		w.store(v)
	case op == spirv.OpDemoteToHelperInvocation:
		w.line("discard;\n")
	case w.values.at(v).mentions > 0:
		w.define(v)
	default:
		w.line("")
		if w.mustUse(v) {
			w.text("_ = ")
		}
		w.definition(v, typed)
		w.text(";\n")
	}
	return true
}

// mustUse reports whether an instruction cannot be a statement by itself.
func (w *Writer) mustUse(v ir.ID) bool {
	if w.m.Op(v) == opBuiltin {
		return w.m.Type(v) != ir.None && !check.BuiltinID(w.m.Lit(v, 0)).IsAtomic()
	}
	return w.m.Op(v) != spirv.OpFunctionCall
}

func (w *Writer) declareResults(construct ir.ID) {
	for join := w.m.Next(construct); w.m.IsJoin(join); join = w.m.Next(join) {
		if variable := w.values.at(join).variable; !w.values.at(variable).declared && !w.values.at(variable).entered {
			w.assignVariable(variable, w.values.at(variable).initial, false)
		}
	}
}

func (w *Writer) isTail(label ir.ID) bool {
	for _, tail := range w.flow.tails[w.flow.base:] {
		if tail == label {
			return true
		}
	}
	return false
}

// isSilent reports whether nothing would be written from v to the end of its region.
func (w *Writer) isSilent(v ir.ID) bool {
	m := w.m
	v = w.nextStatement(v)
	return m.Op(v) == spirv.OpUnreachable || m.Op(v) == ir.OpExit && w.isTail(m.Target(v)) && !w.hasMoves(m.Target(v), m.Args(v))
}

// enter makes a label the place where the statements that follow end, until leave is called with the result.
// Other tails stay good if transparent.
func (w *Writer) enter(label ir.ID, transparent bool) (base int) {
	f := &w.flow
	base = f.base
	if !transparent {
		f.base = len(f.tails)
	}
	f.tails = append(f.tails, label)
	return base
}

func (w *Writer) leave(base int) {
	w.flow.tails, w.flow.base = w.flow.tails[:len(w.flow.tails)-1], base
}

func (w *Writer) exit(v ir.ID) (goesOn bool) {
	m, label := w.m, w.m.Target(v)
	if m.Op(label) != spirv.OpFunction {
		w.pass(label, m.Args(v))
	}
	switch {
	case w.isTail(label):
		return true
	case m.Op(label) == spirv.OpFunction:
		w.flow.returns++
		w.line("return")
		if m.NumArgs(v) > 0 {
			w.text(" ")
			w.expression(m.Arg(v, 0), loose)
		}
		w.text(";\n")
	case m.Op(label) == ir.OpRegion || m.Has(label, ir.Continuing):
		w.flow.continues++
		w.line("continue;\n")
	case m.Op(label) == ir.OpIf:
		panic(wgsl.Unsupported("a jump out of an if"))
	default:
		w.flow.breaks++
		w.line("break;\n")
	}
	return false
}

// ifStatement starts a line, unless it has an opening that goes on with the current one.
func (w *Writer) ifStatement(v ir.ID, opening string) (goesOn bool) {
	m := w.m
	defer w.leave(w.enter(v, w.isSilent(m.Next(v))))
	then, otherwise, when := m.Next(m.Region(v, 0)), m.Next(m.Region(v, 1)), true
	if w.isSilent(then) {
		then, otherwise, when = otherwise, then, false
	}
	if opening == "" {
		w.line("")
	}
	w.text(opening)
	w.text("if ")
	w.test(m.Arg(v, 0), when)
	goesOn = w.block(then)
	switch next := w.nextStatement(otherwise); {
	case w.isSilent(next):
		w.text("\n")
		return true
	case !goesOn && opening == "":
		w.text("\n")
		return w.statements(next)
	case m.Op(next) == ir.OpIf && !w.declaresResults(next) && w.isSilent(m.Next(next)):
		return w.ifStatement(next, " else ") || goesOn
	}
	w.text(" else")
	goesOn = w.block(otherwise) || goesOn
	w.text("\n")
	return goesOn
}

func (w *Writer) declaresResults(construct ir.ID) bool {
	for join := w.m.Next(construct); w.m.IsJoin(join); join = w.m.Next(join) {
		if !w.values.at(w.values.at(join).variable).declared {
			return true
		}
	}
	return false
}

func (w *Writer) block(first ir.ID) (goesOn bool) {
	scope := w.open()
	goesOn = w.statements(first)
	w.close(scope)
	return goesOn
}

// switchStatement also writes a Block, as a switch with one case that break can leave.
func (w *Writer) switchStatement(v ir.ID) (goesOn bool) {
	m, outerBreaks := w.m, w.flow.breaks
	defer w.leave(w.enter(v, w.isSilent(m.Next(v))))
	w.line("switch ")
	if m.Op(v) == ir.OpBlock {
		w.text("0")
	} else {
		start := len(w.out)
		w.expression(m.Arg(v, 0), typed)
		w.enclose(start)
	}
	scope := w.open()
	w.flow.breaks = 0
	for _, region := range m.Regions(v) {
		isDefault := m.Op(v) == ir.OpBlock || m.Has(region, ir.Default)
		if values := m.Lits(region); len(values) > 0 && m.Op(v) == ir.OpSwitch {
			w.caseValues(m.Type(m.Arg(v, 0)), values, isDefault)
		} else if isDefault {
			w.line("default")
		} else {
			continue
		}
		if !w.Compact {
			w.text(":")
		}
		goesOn = w.block(m.Next(region)) || goesOn
		w.text("\n")
	}
	w.close(scope)
	w.text("\n")
	goesOn, w.flow.breaks = goesOn || w.flow.breaks > 0, outerBreaks
	return goesOn
}

func (w *Writer) caseValues(t ir.ID, values []uint32, isDefault bool) {
	w.line("case ")
	for i := 0; i < len(values); i += 2 {
		w.comma(i)
		if isSigned(w.m, t) {
			w.out = strconv.AppendInt(w.out, int64(int32(values[i])), 10)
		} else {
			w.number(values[i])
		}
	}
	if isDefault {
		w.text(", default")
	}
}
