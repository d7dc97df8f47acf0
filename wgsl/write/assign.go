package write

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A simple is a statement of one line, which the header of a for loop might take over.
type simple struct {
	start, end int
	declares   ir.ID  // the variable, if it is a declaration
	newest     uint32 // the position of the latest declaration that it mentions
}

func (w *Writer) begin(opening string) {
	w.flow.last, w.flow.newest = simple{start: len(w.out)}, 0
	w.line(opening)
}

func (w *Writer) finish() {
	w.text(";\n")
	w.flow.last.end, w.flow.last.newest = len(w.out), w.flow.newest
}

// declare starts the declaration of a let or a variable. For a variable that is shared it starts an assignment.
func (w *Writer) declare(keyword string, v ir.ID) {
	if info := w.values.at(v); info.sharing == shared {
		info.declared = true
		w.begin("")
		w.name(v)
		w.flow.newest = never
		return
	}
	w.begin(keyword)
	w.declareLocal(v, cmp.Or(w.values.at(v).title, v))
	w.flow.last.declares, w.flow.newest = v, never
}

// define writes the statement that computes a value.
func (w *Writer) define(v ir.ID) {
	m, variable := w.m, w.values.at(v).variable
	whole, part := insertion(m, v)
	switch {
	case variable == ir.None:
		w.declare("let ", v)
		w.text(" = ")
		w.definition(v, typed)
		w.finish()
	case whole == ir.None:
		w.assignVariable(variable, v, true)
	default:
		if w.values.at(whole).variable != variable {
			w.assignVariable(variable, whole, false)
		}
		w.begin("")
		w.local(variable)
		if m.Op(v) == spirv.OpCompositeInsert {
			w.path(m.Type(v), m.Lits(v))
		} else {
			w.index(m.Type(v), m.Arg(v, 2))
		}
		w.assignment(part, false, func(old ir.ID) bool {
			isPart := m.Op(old) == spirv.OpCompositeExtract && w.values.at(old).role == inline
			return isPart && m.Arg(old, 0) == whole && slices.Equal(m.Lits(old), m.Lits(v))
		})
	}
}

// assignVariable writes an assignment, or a declaration if it is the first. If whole, it defines v.
func (w *Writer) assignVariable(variable, v ir.ID, whole bool) {
	if w.values.at(variable).declared {
		w.begin("")
		w.local(variable)
		w.assignment(v, whole, func(old ir.ID) bool { return w.values.at(old).variable == variable })
		return
	}
	w.declare("var ", variable)
	if whole {
		w.text(" = ")
		w.definition(v, typed)
	} else {
		w.initializer(variable, v)
	}
	w.finish()
}

// initializer ends the declaration of a variable. Its value may be None.
func (w *Writer) initializer(variable, value ir.ID) {
	m, t := w.m, w.storedType(variable)
	isMissing := value == ir.None || m.Op(value) == spirv.OpUndef
	// In a loop a zero is written out, since some drivers clear a variable only once.
	isImplicit := isMissing || isZero(m, value) && w.flow.loops == 0 && !m.IsScalar(t)
	switch {
	case !isImplicit:
		w.text(" = ")
		w.expression(value, typed)
	case w.values.at(variable).sharing != unshared || m.IsScalar(t) && !w.program.Vocabulary.Has(scalarName(m, t)):
		w.text(" = ")
		w.zero(t)
	default:
		w.text(": ")
		w.typeName(t, ir.None)
	}
}

// assignment writes what follows the left side. isTarget says whether a value is what that side holds now.
func (w *Writer) assignment(v ir.ID, whole bool, isTarget func(ir.ID) bool) {
	m := w.m
	token, change := syntax.Equal, ir.None
	if m.Op(v) == opBinary && (whole || w.values.at(v).role == inline) && syntax.TokenKind(m.Lit(v, 0)) >= syntax.Plus {
		token = syntax.TokenKind(m.Lit(v, 0))
		x, y := m.Arg(v, 0), m.Arg(v, 1)
		hasMatrix := m.Op(m.Type(x)) == spirv.OpTypeMatrix || m.Op(m.Type(y)) == spirv.OpTypeMatrix
		commutes := !hasMatrix && (token == syntax.Plus || token == syntax.Star || token >= syntax.And && token <= syntax.Xor)
		if isTarget(x) {
			change = y
		} else if isTarget(y) && commutes {
			change = x
		}
	}
	switch {
	case change == ir.None && whole:
		w.text(" = ")
		w.definition(v, loose)
	case change == ir.None:
		w.text(" = ")
		w.expression(v, loose)
	case token <= syntax.Minus && m.Op(m.Type(v)) == spirv.OpTypeInt && isOne(m, change):
		w.text(token.String())
		w.text(token.String())
	default:
		w.text(" ")
		w.text(token.String())
		w.text("= ")
		w.expression(change, loose)
	}
	w.finish()
}

// isInitialization reports whether v is a store that gives the variable just before it its first value.
func (w *Writer) isInitialization(v ir.ID) bool {
	return w.m.Op(v) == spirv.OpStore && w.m.Arg(v, 0) == w.m.Prev(v) && w.m.Op(w.m.Prev(v)) == spirv.OpVariable
}

func (w *Writer) variable(v ir.ID) {
	m, initial := w.m, ir.None
	if next := m.Next(v); w.isInitialization(next) {
		initial = m.Arg(next, 1)
	} else if m.NumArgs(v) > 0 {
		initial = m.Arg(v, 0)
	}
	w.values.at(v).until = w.allocator.uses[w.values.at(v).uses].pos
	if w.values.at(v).sharing == needless {
		w.declare("let ", v)
	} else {
		w.declare("var ", v)
	}
	w.initializer(v, initial)
	w.finish()
}

func (w *Writer) store(v ir.ID) {
	m, pointer := w.m, w.m.Arg(v, 0)
	w.begin("")
	w.reference(pointer)
	w.assignment(m.Arg(v, 1), false, func(old ir.ID) bool {
		return m.Op(old) == spirv.OpLoad && w.values.at(old).role == inline && w.isSamePointer(m.Arg(old, 0), pointer)
	})
}

func (w *Writer) isSamePointer(a, b ir.ID) bool {
	return a == b || ir.IsAccessChain(w.m.Op(a)) && w.m.Same(a, b)
}
