package read

import (
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// labels are the targets of the jumps.
type labels struct{ breakTo, continueTo, returnTo ir.ID }

// region fills a region with a statement, which may be absent, and then an exit if one is needed.
func (r *Reader) region(region ir.ID, stmt nodeID, then ir.ID) {
	outer := r.b.At
	r.b.At = region
	if r.statement(stmt) {
		r.b.Exit(then)
	}
	r.b.At = outer
}

// statement reports whether control goes on. If not, the current region has its terminator.
func (r *Reader) statement(id nodeID) bool {
	r.b.Loc = r.locOf(id)
	switch n := &r.src.Nodes[id]; n.Kind {
	case syntax.Let:
		r.bind(r.src.SymbolOf(id), r.argument(n.C))
	case syntax.Var:
		r.variable(id)
	case syntax.Assign, syntax.Increment:
		r.assign(n)
	case syntax.CallStmt:
		r.value(n.A)
	case syntax.Discard:
		r.form.require(spirv.CapabilityDemoteToHelperInvocation)
		r.emit(spirv.OpDemoteToHelperInvocation, ir.None)
	case syntax.Block:
		for stmt := n.A; stmt != 0; stmt = r.src.Nodes[stmt].Next {
			if !r.statement(stmt) {
				return false
			}
		}
	case syntax.Attributed:
		return r.statement(n.B)
	case syntax.If, syntax.Switch, syntax.Loop, syntax.For, syntax.While:
		return r.control(id)
	case syntax.BreakIf:
		r.b.ExitIf(r.value(n.A), true, r.labels.breakTo)
	case syntax.Break:
		r.b.Exit(r.labels.breakTo)
		return false
	case syntax.Continue:
		r.b.Exit(r.labels.continueTo)
		return false
	case syntax.Return:
		if n.A == 0 {
			r.b.Exit(r.labels.returnTo)
		} else {
			r.b.Exit(r.labels.returnTo, r.value(n.A))
		}
		return false
	}
	return true
}

func (r *Reader) bind(symbol check.SymbolID, p place) {
	r.symbols[symbol] = p
	r.nameLocal(p.id, r.src.Symbols[symbol].Node)
}

func (r *Reader) variable(id nodeID) {
	symbol, init := r.src.SymbolOf(id), r.src.Nodes[id].C
	t := r.typeOf(r.src.Symbols[symbol].Type)
	var v ir.ID
	if init == 0 {
		v = r.b.Variable(t, r.m.Null(t))
	} else {
		v = r.holding(r.b, r.value(init))
	}
	r.bind(symbol, place{id: v})
}

// holding returns a new local variable that holds a value.
func (r *Reader) holding(b ir.Builder, value ir.ID) ir.ID {
	if r.m.IsConstant(value) {
		return b.Variable(r.m.Type(value), value)
	}
	v := b.Variable(r.m.Type(value), ir.None)
	b.Emit(spirv.OpStore, ir.None, v, value)
	return v
}

// control reads a statement that becomes a construct.
func (r *Reader) control(id nodeID) bool {
	outer := r.labels
	switch n := &r.src.Nodes[id]; n.Kind {
	case syntax.If:
		construct, then, otherwise := r.b.If(r.value(n.A))
		r.region(then, n.B, construct)
		r.region(otherwise, n.C, construct)
	case syntax.Switch:
		r.switchStatement(n)
	default:
		r.loop(id)
	}
	r.labels = outer
	if r.src.Behavior(id)&check.Next == 0 {
		r.emit(spirv.OpUnreachable, ir.None)
		return false
	}
	return true
}

func (r *Reader) switchStatement(n *syntax.Node) {
	construct := r.b.Insert(r.m.NewConstruct(ir.OpSwitch, r.value(n.A), r.src.Len(n.B)))
	r.labels.breakTo = construct
	for i, clause := 0, n.B; clause != 0; i, clause = i+1, r.src.Nodes[clause].Next {
		region := r.m.Region(construct, i)
		var storage [16]uint32
		values := storage[:0]
		for selector := range r.src.List(r.src.Nodes[clause].A) {
			if r.src.Nodes[selector].Kind == syntax.Default {
				r.m.At(region).Flags |= ir.Default
			} else {
				values = append(values, uint32(r.src.Int(selector)), 0)
			}
		}
		r.m.SetLits(region, values...)
		r.region(region, r.src.Nodes[clause].B, construct)
	}
}

// loop reads any kind of loop. If there is continuing code, a continue leaves a Block before it:
//
//	loop { test; statements; block { the statements from the first that may continue }; continuing }
//
// The Block starts late because the continuing code may use what is declared before the first continue.
func (r *Reader) loop(id nodeID) {
	src, n := r.src, &r.src.Nodes[id]
	first, continuing := src.Nodes[src.Bare(n.D)].A, n.C
	if n.Kind == syntax.Loop {
		first = src.Nodes[src.Bare(n.A)].A
		for stmt := range src.List(first) {
			if src.Nodes[stmt].Kind == syntax.Continuing {
				continuing = src.Nodes[stmt].A
			}
		}
	} else {
		r.statement(n.A)
	}
	outer, loop := r.b.At, r.newLoop(id)
	body := r.m.Body(loop)
	r.b.At, r.labels.breakTo, r.labels.continueTo = body, loop, body
	if n.B != 0 {
		r.b.ExitIf(r.value(n.B), false, loop)
	}
	goesOn := true
	for stmt := first; stmt != 0 && goesOn; stmt = src.Nodes[stmt].Next {
		if continuing != 0 && r.b.At == body && src.Behavior(stmt)&check.Continues != 0 {
			r.labels.continueTo = r.b.Block()
			r.m.At(r.labels.continueTo).Flags |= ir.Continuing
			r.b.At = r.m.Body(r.labels.continueTo)
		}
		goesOn = r.statement(stmt)
	}
	if inBlock := r.b.At != body; inBlock && goesOn {
		r.b.Exit(r.labels.continueTo)
	} else if inBlock {
		goesOn = true
	}
	if goesOn {
		r.region(body, continuing, body)
	}
	r.b.At = outer
}

func (r *Reader) assign(n *syntax.Node) {
	if n.A == 0 {
		// `_ = lights` only mentions a variable. Loading it could take an instruction for each scalar.
		if r.src.Nodes[n.B].Kind != syntax.Ident {
			r.argument(n.B)
		}
		return
	}
	target := r.target(n.A)
	t := r.src.Info[n.A].Type
	var v ir.ID
	switch {
	case n.Kind == syntax.Increment:
		v = r.binary(n.Op, t, r.read(&target), t, r.number(t, 1), t)
	case n.Op == syntax.Equal:
		v = r.value(n.B)
	default:
		v = r.binary(n.Op, t, r.read(&target), t, r.value(n.B), r.src.Info[n.B].Type)
	}
	r.write(&target, v)
}

// target is the left side of an assignment: a place, or some components of the vector there.
type target struct {
	place
	t       check.Type
	space   check.Space
	swizzle check.Swizzle
}

func (r *Reader) target(id nodeID) target {
	vector, swizzle := r.src.Swizzled(id)
	if swizzle.Len() < 2 {
		return target{r.place(id), r.src.Info[id].Type, r.src.Info[id].Space, 0}
	}
	t, space := r.referenced(vector)
	return target{r.place(vector), t, space, swizzle}
}

func (r *Reader) read(t *target) ir.ID {
	v := r.load(t.place, t.t, t.space)
	if t.swizzle != 0 {
		return r.swizzle(v, t.swizzle)
	}
	return v
}

func (r *Reader) write(t *target, v ir.ID) {
	if t.swizzle != 0 {
		components := []uint32{0, 1, 2, 3}[:t.t.Rows()]
		for i := range t.swizzle.Len() {
			components[t.swizzle.At(i)] = uint32(len(components) + i)
		}
		v = r.emitLits(spirv.OpVectorShuffle, r.typeOf(t.t), []ir.ID{r.load(t.place, t.t, t.space), v}, components...)
	}
	r.store(t.place, t.t, t.space, v)
}

// counted emits: for i := start; i < end; i += step { body(i) }.
func (r *Reader) counted(start, end, step ir.ID, body func(i ir.ID)) {
	outer, loop, u32 := r.b.At, r.newLoop(0), r.typeOf(check.U32)
	r.b.At = r.m.Body(loop)
	i := r.emit(ir.OpParam, u32)
	r.m.AppendArg(r.b.At, start)
	r.b.ExitIf(r.emit(spirv.OpULessThan, r.typeOf(check.Bool), i, end), false, loop)
	body(i)
	r.b.Exit(r.b.At, r.emit(spirv.OpIAdd, u32, i, step))
	r.b.At = outer
}

// locOf is the position that the instructions of a statement or an expression get.
func (r *Reader) locOf(id nodeID) ir.Loc {
	start, _ := r.src.Span(id)
	return ir.TextLoc(start)
}

// cursor finds lines for places that mostly come in order.
type cursor struct{ offset, line int }

// newLoop adds a loop, which users know by its place in the source and by its number.
func (r *Reader) newLoop(id nodeID) ir.ID {
	var place ir.Place
	if id != 0 {
		place = r.m.Place(r.locOf(id))
		place.Line = r.line(id)
	}
	r.loops++
	place.Function, place.Header = r.current, r.loops
	loop := r.b.Loop()
	r.m.At(loop).Loc = r.m.NewLoc(place)
	if id != 0 {
		r.m.SetLits(r.m.Body(loop), r.loopControl(id)...)
	}
	return loop
}

func (r *Reader) line(id nodeID) uint32 {
	c, source := &r.cursor, r.src.Source
	offset, _ := r.src.Span(id)
	if offset >= c.offset {
		c.line += strings.Count(source[c.offset:offset], "\n")
	} else {
		c.line -= strings.Count(source[offset:c.offset], "\n")
	}
	c.offset = offset
	return uint32(c.line + 1)
}
