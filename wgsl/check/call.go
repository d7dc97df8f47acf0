package check

import (
	"strconv"

	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

func (c *checker) call(id NodeID) {
	n := &c.Nodes[id]
	stage, count := Constant, 0
	for arg := n.B; arg != 0; arg = c.Nodes[arg].Next {
		c.value(arg)
		stage, count = max(stage, c.Info[arg].Stage), count+1
	}
	c.Info[id].Stage = stage
	switch b := c.lookup(n.A); {
	case c.Symbols[b.symbol].Kind == syntax.Func:
		c.userCall(id, &c.Funcs[c.Symbols[b.symbol].Func], count)
	case b.symbol == 0 && b.builtin != 0:
		c.Info[n.A] = Info{Class: IsBuiltin, Ref: uint32(b.builtin)}
		c.builtinCall(id, b.builtin, count)
	default:
		t := c.constructedType(id, b, count)
		c.Info[n.A].Type, c.Info[n.A].Class, c.Info[id].Type = t, IsType, t
		if c.has(t, notConstructible) {
			c.fail(id, "cannot construct a value of type "+c.quoted(t))
		}
		if count > 0 {
			c.construct(id, t, count)
		}
	}
}

func (c *checker) userCall(id NodeID, f *Func, count int) {
	n := &c.Nodes[id]
	c.templateArgs(n.A, 0, 0)
	switch {
	case c.fn == nil:
		c.fail(id, c.named(id)+" cannot be called outside a function")
	case f.Stage != 0:
		c.fail(id, "the entry point "+c.named(id)+" cannot be called")
	}
	c.checkCount(id, count, f.NumParams)
	for param, arg := f.Params, n.B; arg != 0; param, arg = param+1, c.Nodes[arg].Next {
		if t := c.Symbols[param].Type; !c.bufferShrinks(c.Info[arg].Type, t) {
			c.argument(arg, t)
		}
	}
	c.Info[n.A].Class, c.Info[id] = IsFunc, Info{Type: f.Result, Stage: Runtime}
	c.record(f.Symbol, id, 0)
	c.calls = append(c.calls, id)
}

// bufferShrinks reports whether both types point to buffers, and the second promises no more bytes.
func (c *checker) bufferShrinks(from, to Type) bool {
	p, q := &c.Types[from], &c.Types[to]
	a, b := &c.Types[p.Elem], &c.Types[q.Elem]
	return a.Kind == Buffer && b.Kind == Buffer && p.Space == q.Space && p.Access == q.Access &&
		b.Node == 0 && b.Count <= a.Count
}

func (c *checker) checkCount(call NodeID, count, want int) {
	if count != want {
		c.fail(call, c.named(call)+" takes "+plural(want, "argument")+", not "+strconv.Itoa(count))
	}
}

func (c *checker) argument(arg NodeID, t Type) {
	if from := c.Info[arg].Type; !c.converts(from, t) {
		c.fail(arg, "expected "+c.quoted(t)+", found "+c.quoted(from))
	}
	c.convert(arg, t)
}

func (c *checker) noOverload(call NodeID) {
	types := ""
	for arg := range c.List(c.Nodes[call].B) {
		types += c.TypeName(c.Info[arg].Type)
		if c.Nodes[arg].Next != 0 {
			types += ", "
		}
		if len(types) > 200 {
			types += "..."
			break
		}
	}
	c.fail(call, "'"+c.Text(c.Nodes[call].A)+"' cannot be called with ("+types+")")
}

// constructedType returns the type that a call builds, inferring what its name leaves open.
func (c *checker) constructedType(id NodeID, b *binding, count int) Type {
	n := &c.Nodes[id]
	inferred := b.symbol == 0 && c.Nodes[n.A].A == 0 && b.typ.Scalar() == Void
	switch {
	case inferred && b.typ != Void:
		scalar := AbstractInt
		if b.typ.IsMatrix() {
			scalar = AbstractFloat
		} else if count > 0 {
			scalar = c.Info[n.B].Type.Scalar()
		}
		for arg := range c.List(n.B) {
			scalar = commonScalar(scalar, c.Info[arg].Type.Scalar())
		}
		if scalar == Void || b.typ.IsMatrix() && count == 0 {
			c.noOverload(id)
		}
		return b.typ.With(scalar)
	case inferred && c.Word(id) == "array":
		elem := c.Info[n.B].Type
		for arg := range c.List(n.B) {
			if t := c.Info[arg].Type; c.converts(elem, t) {
				elem = t
			}
		}
		if c.has(elem, notConstructible) {
			c.noOverload(id)
		}
		return c.checkedArray(id, elem, uint32(count), 0)
	case inferred:
		c.failName(id, "unknown function "+c.named(id))
	}
	return c.namedType(n.A, b)
}

func (c *checker) construct(id NodeID, t Type, count int) {
	args := c.Nodes[id].B
	switch info, first := c.Types[t], c.Info[args].Type; {
	case t >= firstListed:
		c.checkCount(id, count, int(info.Count))
		if count > MaxArrayArgs {
			c.fail(id, "an array constructor takes at most "+plural(MaxArrayArgs, "argument"))
		}
		for i, arg := 0, args; arg != 0; i, arg = i+1, c.Nodes[arg].Next {
			c.argument(arg, c.ElementType(t, i))
		}
	case count == 1 && first < firstListed && first.With(t.Scalar()) == t:
		if c.Info[id].Stage == Constant {
			c.Info[id].Value = c.cast(args, first, c.Info[args].Value, t)
		}
		return
	default:
		c.fill(id, t, count)
	}
	c.evaluate(id, (*checker).evalConstructor)
}

// fill checks the arguments from which a vector or matrix is put together.
func (c *checker) fill(id NodeID, t Type, count int) {
	total := 0
	for arg := range c.List(c.Nodes[id].B) {
		from := c.Info[arg].Type
		fits := t.IsVector() && !from.IsMatrix() ||
			t.IsMatrix() && (from.IsScalar() && count == t.Components() || from.IsVector() && from.Rows() == t.Rows())
		if !fits || !scalarConverts(from.Scalar(), t.Scalar()) {
			c.noOverload(id)
		}
		c.convert(arg, from.With(t.Scalar()))
		total += from.Components()
	}
	if total != t.Components() && total != 1 {
		c.noOverload(id)
	}
}

// ElementType returns the type of the i-th part of a composite.
func (m *Module) ElementType(t Type, i int) Type {
	if m.Types[t].Kind == Struct {
		return m.Members(t)[i].Type
	}
	return m.Types[t].Elem
}
