package write

import (
	"bytes"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A level says how loosely an expression binds.
type level = syntax.Level

const (
	primary    = syntax.Primary
	unary      = syntax.Prefixed
	additive   = syntax.Additive
	relational = syntax.Relational
)

// expression writes a mention of a value.
func (w *Writer) expression(v ir.ID, how typing) level {
	m, info := w.m, w.values.at(v)
	switch {
	case m.IsPointer(m.Type(v)) && m.Op(v) != ir.OpParam:
		w.text("&")
		w.reference(v)
		return unary
	case info.role == statement:
		w.local(v)
		return primary
	case m.IsConstant(v) || m.Op(v) == spirv.OpUndef:
		return w.constant(v, how)
	case info.name != 0:
		w.name(v)
		return primary
	}
	return w.definition(v, how)
}

// local writes the name of a let, a parameter or a variable.
func (w *Writer) local(v ir.ID) {
	declared := w.values.at(v).pos
	if variable := w.values.at(v).variable; variable != ir.None {
		v, declared = variable, w.values.at(variable).since
	}
	w.flow.newest = max(w.flow.newest, declared)
	w.name(v)
}

// operand writes a value, in parentheses if it binds more loosely than allowed.
func (w *Writer) operand(v ir.ID, how typing, allowed level) {
	start := len(w.out)
	w.parenthesize(start, w.expression(v, how) > allowed)
}

func (w *Writer) parenthesize(start int, needed bool) {
	if needed {
		w.out = append(slices.Insert(w.out, start, '('), ')')
	}
}

// definition writes what computes a value.
func (w *Writer) definition(v ir.ID, how typing) level {
	m := w.m
	w.mark(v)
	switch m.Op(v) {
	case opLet, opVar, spirv.OpCopyObject:
		return w.expression(m.Arg(v, 0), how)
	case spirv.OpLoad:
		return w.reference(m.Arg(v, 0))
	case opUnary:
		if token := syntax.TokenKind(m.Lit(v, 0)); token != syntax.Bang {
			w.text(token.String())
			w.operand(m.Arg(v, 0), typed, primary)
			return unary
		}
		return w.condition(m.Arg(v, 0), false)
	case opBinary:
		return w.binary(syntax.TokenKind(m.Lit(v, 0)), m.Arg(v, 0), m.Arg(v, 1))
	case ir.OpResult:
		token, right := w.circuitParts(m.Prev(v))
		return w.binary(token, m.Arg(m.Prev(v), 0), right)
	case opBuiltin:
		w.builtin(v)
	case opConvert:
		w.typeName(m.Type(v), ir.None)
		w.arguments(m.Args(v), typed)
	case spirv.OpFunctionCall:
		w.layout.call(m, v)
		w.name(m.Arg(v, 0))
		w.arguments(m.Args(v)[1:], loose)
	case spirv.OpCompositeConstruct:
		w.constructor(v)
	case spirv.OpCompositeExtract:
		w.operand(m.Arg(v, 0), typed, primary)
		w.path(m.Type(m.Arg(v, 0)), m.Lits(v))
	case spirv.OpVectorShuffle:
		w.operand(m.Arg(v, 0), typed, primary)
		w.text(".")
		for _, lane := range m.Lits(v) {
			w.out = append(w.out, "xyzw"[lane])
		}
	case spirv.OpVectorExtractDynamic:
		w.operand(m.Arg(v, 0), typed, primary)
		w.index(m.Type(m.Arg(v, 0)), m.Arg(v, 1))
	}
	return primary
}

// condition writes a Boolean, or its opposite.
func (w *Writer) condition(v ir.ID, when bool) level {
	m, inlined := w.m, w.values.at(v).role == inline
	switch {
	case when:
		return w.expression(v, typed)
	case inlined && m.Op(v) == opUnary:
		return w.expression(m.Arg(v, 0), typed)
	case inlined && m.Op(v) == opBinary:
		token := syntax.TokenKind(m.Lit(v, 0))
		if token == syntax.EqualEqual || token == syntax.NotEqual || token.IsComparison() && isInteger(m, m.Type(m.Arg(v, 0))) {
			opposites := [...]syntax.TokenKind{
				syntax.GreaterEqual, syntax.Greater, syntax.LessEqual, syntax.Less, syntax.NotEqual, syntax.EqualEqual,
			}
			return w.binary(opposites[token-syntax.Less], m.Arg(v, 0), m.Arg(v, 1))
		}
	}
	w.text("!")
	w.operand(v, typed, primary)
	return unary
}

func (w *Writer) isLiteral(v ir.ID) bool { return w.m.IsConstant(v) && w.m.IsScalar(w.m.Type(v)) }

func (w *Writer) binary(token syntax.TokenKind, x, y ir.ID) level {
	start := len(w.out)
	left := w.expression(x, typing(token >= syntax.ShiftLeft || w.isLiteral(y)))
	w.parenthesize(start, !token.TakesLeft(left))
	w.text(" ")
	w.text(token.String())
	w.text(" ")
	start = len(w.out)
	w.parenthesize(start, !token.TakesRight(w.expression(y, loose)))
	return token.Level()
}

func (w *Writer) builtin(v ir.ID) {
	m := w.m
	builtin, args := check.BuiltinID(m.Lit(v, 0)), m.Args(v)
	w.predeclared(builtin.String())
	how := typed
	switch {
	case builtin == check.Bitcast:
		w.text("<")
		w.typeName(m.Type(v), ir.None)
		w.text(">")
	case builtin.IsTextured():
		w.layout.builtin(m, args)
		how = loose
	case len(args) > 1 && builtin != check.ExtractBits && builtin != check.InsertBits && !builtin.IsSubgroup():
		how = typing(!slices.ContainsFunc(args, func(arg ir.ID) bool { return m.Type(arg) == m.Type(args[0]) && !w.isLiteral(arg) }))
	}
	w.arguments(args, how)
}

// arguments writes a list in parentheses. The first decides the type of those after it.
func (w *Writer) arguments(args []ir.ID, first typing) {
	w.text("(")
	for i, arg := range args {
		w.comma(i)
		start := len(w.out)
		binds := w.expression(arg, first && i == 0)
		// a < b, c > d would be a template list.
		mayOpen := binds >= relational && i+1 < len(args) && bytes.IndexByte(w.out[start:], '<') >= 0
		// The parser of webgpu-utils takes the operator in vec2<u32>(a >> 1, b) for the end of one.
		mayClose := w.program.Library && binds >= syntax.Shifted && bytes.HasSuffix(w.out[:start], []byte(">("))
		w.parenthesize(start, mayOpen || mayClose)
	}
	w.text(")")
}

// reference writes what a pointer points to.
func (w *Writer) reference(pointer ir.ID) level {
	m := w.m
	switch {
	case ir.IsAccessChain(m.Op(pointer)):
		args, start := m.Args(pointer), len(w.out)
		w.parenthesize(start, w.reference(args[0]) != primary)
		t := m.Pointee(args[0])
		for _, index := range args[1:] {
			t = w.index(t, index)
		}
	case m.Op(pointer) == ir.OpParam:
		w.text("*")
		w.name(pointer)
		return unary
	case isTable(m, pointer):
		return w.constant(m.Arg(pointer, 0), typed)
	default:
		if class := m.StorageClass(pointer); class != spirv.StorageClassFunction && class != spirv.StorageClassPrivate {
			w.layout.add(pointer, ir.None)
		}
		w.local(pointer)
	}
	return primary
}

// index writes a step into a composite, and returns the type that it leads to.
func (w *Writer) index(t, index ir.ID) ir.ID {
	if i, ok := w.m.Bits(index); ok {
		return w.path(t, []uint32{uint32(i)})
	}
	w.text("[")
	w.expression(index, loose)
	w.text("]")
	return w.m.Arg(t, 0)
}

func (w *Writer) path(t ir.ID, indices []uint32) ir.ID {
	for _, i := range indices {
		switch w.m.Op(t) {
		case spirv.OpTypeStruct:
			w.text(".")
			w.spell(w.memberName(t, i))
		case spirv.OpTypeVector:
			w.out = append(w.out, '.', "xyzw"[i])
		default:
			w.text("[")
			w.number(i)
			w.text("]")
		}
		t = w.m.Part(t, i)
	}
	return t
}
