package read

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// How deep in expressions, and in constructs, a call may be and still be inlined.
const (
	maxInlineDepth  = 2 * check.MaxExpressionDepth
	maxInlineNested = ir.MaxDepth / 3
)

// value evaluates an expression that is not a pointer, and loads from it if it is a reference.
func (r *Reader) value(id nodeID) ir.ID {
	outer := r.b.Loc
	r.b.Loc = r.locOf(id)
	r.depth++
	v := r.evaluate(id)
	r.depth--
	r.checkSize()
	r.b.Loc = outer
	return v
}

func (r *Reader) evaluate(id nodeID) ir.ID {
	n, info := &r.src.Nodes[id], &r.src.Info[id]
	switch {
	case info.Stage == check.Constant:
		return r.constant(info.Type, info.Value)
	case n.Kind == syntax.Paren:
		return r.value(n.A)
	case info.Class == check.IsSwizzle, info.Class == check.IsComponent && info.Space <= check.Private && n.Kind == syntax.Member:
		vector, swizzle := r.src.Swizzled(id)
		t, space := r.referenced(vector)
		return r.swizzle(r.load(r.place(vector), t, space), swizzle)
	case info.Space != 0:
		return r.load(r.place(id), info.Type, info.Space)
	}
	switch n.Kind {
	case syntax.Ident:
		return r.ident(r.src.SymbolOf(id))
	case syntax.Call:
		return r.call(id)
	case syntax.Unary:
		return r.emit(check.UnaryOp(n.Op, info.Type), r.typeOf(info.Type), r.value(n.A))
	case syntax.Member:
		if r.src.Info[n.A].Type.IsVector() {
			return r.swizzle(r.value(n.A), check.Swizzle(info.Ref))
		}
		return r.extract(r.value(n.A), int(info.Ref))
	case syntax.Index:
		if r.src.Info[n.A].Type.IsVector() || r.src.Info[n.B].Stage == check.Constant || r.b.At == ir.None {
			return r.component(r.value(n.A), r.value(n.B))
		}
		return r.indexValue(id)
	}
	if (n.Op == syntax.AndAnd || n.Op == syntax.OrOr) && r.b.At != ir.None && !r.harmless(n.B) {
		return r.shortCircuit(n)
	}
	return r.binary(n.Op, info.Type, r.value(n.A), r.src.Info[n.A].Type, r.value(n.B), r.src.Info[n.B].Type)
}

func (r *Reader) ident(symbol check.SymbolID) ir.ID {
	switch s := &r.src.Symbols[symbol]; s.Kind {
	case syntax.Override:
		return r.computed(r.override(symbol), 0)
	case syntax.Var: // a texture or sampler
		return r.emit(spirv.OpLoad, r.typeOf(s.Type), r.symbols[symbol].id)
	}
	return r.symbols[symbol].id
}

// harmless reports whether an expression is cheap, and safe to evaluate when the program would not.
func (r *Reader) harmless(id nodeID) bool {
	n, info := &r.src.Nodes[id], &r.src.Info[id]
	switch {
	case info.Stage == check.Constant:
		return true
	case n.Kind == syntax.Ident:
		return info.Space != check.Workgroup && (info.Space != check.Storage || info.Access == check.Read)
	case n.Kind == syntax.Call || n.Kind == syntax.Index || r.src.Types[r.src.Info[n.A].Type].Kind == check.Pointer:
		return false
	}
	return r.harmless(n.A) && r.harmless(n.B)
}

func (r *Reader) shortCircuit(n *syntax.Node) ir.ID {
	construct, evaluates, skips := r.b.If(r.value(n.A))
	if n.Op == syntax.OrOr {
		evaluates, skips = skips, evaluates
	}
	outer := r.b.At
	r.b.In(skips).Exit(construct, r.m.Bool(n.Op == syntax.OrOr))
	r.b.At = evaluates
	r.b.Exit(construct, r.value(n.B))
	r.b.At = outer
	return r.emit(ir.OpResult, r.typeOf(check.Bool))
}

func (r *Reader) binary(token syntax.TokenKind, t check.Type, x ir.ID, xt check.Type, y ir.ID, yt check.Type) ir.ID {
	op := check.BinaryOp(token, xt, yt)
	switch {
	case op == spirv.OpFMul && xt != yt:
		op = spirv.OpVectorTimesScalar
		if t.IsMatrix() {
			op = spirv.OpMatrixTimesScalar
		}
		if xt.IsScalar() {
			x, y = y, x
		}
	case t.IsMatrix() && token != syntax.Star:
		return r.byColumns(t, func(i int, column check.Type) ir.ID {
			return r.emit(op, r.typeOf(column), r.extract(x, i), r.extract(y, i))
		})
	case xt != yt:
		x = r.spread(x, t)
		y = r.spread(y, t)
	}
	partial := false
	switch op {
	case spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic:
		partial = !r.within(y, 0, 32)
	case spirv.OpUDiv, spirv.OpUMod, spirv.OpSDiv:
		partial = !r.within(y, 1, math.MaxUint32) // the last is -1
	case spirv.OpSRem:
		partial = true // Vulkan has no result for a negative operand
	}
	return r.total(partial, r.emit(op, r.typeOf(t), x, y))
}

func (r *Reader) call(id nodeID) ir.ID {
	n, t := &r.src.Nodes[id], r.src.Info[id].Type
	switch r.src.Info[n.A].Class {
	case check.IsBuiltin:
		return r.builtin(id)
	case check.IsType:
		return r.construct(t, n.B)
	}
	f := r.src.Callee(id)
	if r.mustInline(f) {
		return r.inlineCall(id, f)
	}
	first := len(r.operands)
	r.push(r.symbols[f.Symbol].id)
	for arg := n.B; arg != 0; arg = r.src.Nodes[arg].Next {
		r.push(r.argument(arg).id)
	}
	return r.emit(spirv.OpFunctionCall, r.typeOf(t), r.pop(first)...)
}

func (r *Reader) pushValues(list nodeID) (first int) {
	first = len(r.operands)
	for ; list != 0; list = r.src.Nodes[list].Next {
		r.push(r.value(list))
	}
	return first
}

func (r *Reader) construct(t check.Type, args nodeID) ir.ID {
	from := r.src.Info[args].Type
	if r.src.Nodes[args].Next == 0 && r.src.Types[t].Kind <= check.Matrix {
		if from.IsScalar() && t.IsVector() {
			return r.spread(r.value(args), t)
		}
		return r.convert(r.value(args), from, t)
	}
	typ := r.typeOf(t)
	parts := r.pop(r.pushValues(args))
	if t.IsMatrix() && from.IsScalar() {
		return r.byColumns(t, func(i int, column check.Type) ir.ID {
			return r.emit(spirv.OpCompositeConstruct, r.typeOf(column), parts[i*t.Rows():][:t.Rows()]...)
		})
	}
	return r.emit(spirv.OpCompositeConstruct, typ, parts...)
}

// mustInline reports whether f takes an argument that the dialect cannot pass.
func (r *Reader) mustInline(f *check.Func) bool {
	for i := range check.SymbolID(f.NumParams) {
		if r.form.cannotPass(r.src.Symbols[f.Params+i].Type) {
			return true
		}
	}
	return false
}

func (r *Reader) inlineCall(call nodeID, f *check.Func) ir.ID {
	args := make([]place, 0, f.NumParams)
	for arg := range r.src.List(r.src.Nodes[call].B) {
		if r.src.Types[r.src.Info[arg].Type].Kind == check.Pointer {
			args = append(args, r.buffer(arg))
		} else {
			args = append(args, place{id: r.value(arg)})
		}
	}
	nested := 0
	for region := r.b.At; region != ir.None; region = r.m.Parent(r.m.Parent(region)) {
		nested++
	}
	if r.depth > maxInlineDepth || nested > maxInlineNested {
		r.refuse(call, "calls that pass pointers or textures nest too deeply to be inlined")
	}
	r.checkSize()
	copy(r.symbols[f.Params:], args)
	return r.inline(f)
}

// inline emits the body of a function whose parameters are bound, and returns its result.
func (r *Reader) inline(f *check.Func) ir.ID {
	outer, block := r.labels, r.b.Block()
	r.labels = labels{returnTo: block}
	r.region(r.m.Body(block), r.src.Nodes[f.Node].D, block)
	r.labels = outer
	if f.Result == check.Void {
		return ir.None
	}
	return r.emit(ir.OpResult, r.typeOf(f.Result))
}
