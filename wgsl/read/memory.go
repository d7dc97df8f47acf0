package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// place is a pointer. If it has an offset, it is that many bytes into a variable that is an array of
// words: see words.go.
type place struct {
	id     ir.ID
	offset ir.ID
	end    ir.ID // the offset at which a view ends, or None at the end of the variable
}

// maxUnrolled is the size in bytes of the largest array that is copied without a loop.
const maxUnrolled = 128

// argument evaluates anything that a let or a parameter can hold.
func (r *Reader) argument(id nodeID) place {
	if r.src.Types[r.src.Info[id].Type].Kind == check.Pointer {
		return r.place(id)
	}
	return place{id: r.value(id)}
}

// referenced returns what a reference or a pointer leads to.
func (r *Reader) referenced(id nodeID) (check.Type, check.Space) {
	info := &r.src.Info[id]
	if p := &r.src.Types[info.Type]; p.Kind == check.Pointer {
		return p.Elem, p.Space
	}
	return info.Type, info.Space
}

// place evaluates a reference or a pointer, with one access chain for all of its steps.
func (r *Reader) place(id nodeID) place {
	first := len(r.operands)
	r.push(ir.None)
	var p place
	unbounded := r.walk(id, &p)
	r.operands[first] = p.id
	if len(r.operands) == first+1 {
		r.pop(first)
		return p
	}
	pointer := r.pointerType(r.referenced(id))
	p.id = r.total(unbounded, r.emit(spirv.OpAccessChain, pointer, r.pop(first)...))
	return p
}

// walk finds the base of a reference and pushes its indices. It reports whether one may be out of bounds.
func (r *Reader) walk(id nodeID, p *place) (unbounded bool) {
	src, n := r.src, &r.src.Nodes[id]
	switch n.Kind {
	case syntax.Ident:
		symbol := src.SymbolOf(id)
		*p = r.symbols[symbol]
		if p.offset == ir.None && r.isWrapped(&src.Symbols[symbol]) {
			r.push(r.uint(0))
		}
		return false
	case syntax.Paren, syntax.Unary:
		return r.walk(n.A, p)
	case syntax.Call:
		*p = r.bufferView(id)
		return false
	}
	// A component of a swizzle is a component of the vector below it.
	below, swizzle := n.A, check.Swizzle(0)
	if n.Kind == syntax.Member && src.Info[id].Class == check.IsComponent {
		below, swizzle = src.Swizzled(id)
	} else if src.Info[n.A].Class == check.IsSwizzle {
		below, swizzle = src.Swizzled(n.A)
	}
	unbounded = r.walk(below, p)
	t, _ := r.referenced(below)
	var index ir.ID
	switch {
	case n.Kind == syntax.Index:
		index = r.throughSwizzle(swizzle, r.value(n.B))
		unbounded = unbounded || !r.within(index, 0, src.Types[t].Count)
	case swizzle != 0:
		index = r.uint(swizzle.At(0))
	default:
		index = r.uint(src.Info[id].Ref)
	}
	if p.offset == ir.None {
		r.push(index)
	} else {
		p.offset = r.offsetOf(*p, t, index)
	}
	return unbounded
}

// throughSwizzle turns an index into a swizzle, if there is one, into an index into its vector.
func (r *Reader) throughSwizzle(s check.Swizzle, index ir.ID) ir.ID {
	if s == 0 {
		return index
	}
	first := len(r.operands)
	for i := range s.Len() {
		r.push(r.uint(s.At(i)))
	}
	return r.component(r.m.Composite(r.typeOf(check.U32.Vec(s.Len())), r.pop(first)), index)
}

func (r *Reader) pointerType(t check.Type, space check.Space) ir.ID {
	if r.form.isLaidOut(space) {
		return r.m.Pointer(storageClasses[space], r.laidOutType(t))
	}
	return r.m.Pointer(storageClasses[space], r.typeOf(t))
}

// part returns the place of one part of a composite. That of a structure has a constant index.
func (r *Reader) part(p place, t check.Type, space check.Space, index ir.ID) (place, check.Type) {
	i, _ := r.m.Bits(index)
	elem := r.src.ElementType(t, int(i))
	if p.offset == ir.None {
		p.id = r.emit(spirv.OpAccessChain, r.pointerType(elem, space), p.id, index)
	} else {
		p.offset = r.offsetOf(p, t, index)
	}
	return p, elem
}

// byParts reports whether memory holds t in a type that its values do not have.
func (r *Reader) byParts(p place, t check.Type, space check.Space) bool {
	kind := r.src.Types[t].Kind
	return p.offset != ir.None && kind != check.Scalar || kind > check.Matrix && r.form.isLaidOut(space)
}

func (r *Reader) needsLoop(t check.Type) bool {
	r.checkSize()
	info := &r.src.Types[t]
	return info.Kind == check.Array && info.Size > maxUnrolled && info.Count > 4
}

func (r *Reader) load(p place, t check.Type, space check.Space) ir.ID {
	typ, count := r.typeOf(t), r.src.Types[t].Count
	loadPart := func(index ir.ID) ir.ID {
		part, elem := r.part(p, t, space, index)
		return r.load(part, elem, space)
	}
	switch byParts := r.byParts(p, t, space); {
	case !byParts && p.offset != ir.None:
		return r.loadWord(p, t)
	case !byParts:
		return r.emit(spirv.OpLoad, typ, p.id)
	case r.needsLoop(t):
		copied := place{id: r.b.Variable(typ, ir.None)}
		r.counted(r.uint(0), r.uint(count), r.uint(1), func(i ir.ID) {
			to, _ := r.part(copied, t, check.Function, i)
			r.emit(spirv.OpStore, ir.None, to.id, loadPart(i))
		})
		return r.emit(spirv.OpLoad, typ, copied.id)
	}
	first := len(r.operands)
	for i := range count {
		r.push(loadPart(r.uint(i)))
	}
	return r.emit(spirv.OpCompositeConstruct, typ, r.pop(first)...)
}

func (r *Reader) store(p place, t check.Type, space check.Space, v ir.ID) {
	count := r.src.Types[t].Count
	storePart := func(index, value ir.ID) {
		part, elem := r.part(p, t, space, index)
		r.store(part, elem, space, value)
	}
	switch byParts := r.byParts(p, t, space); {
	case !byParts && p.offset != ir.None:
		r.storeWord(p, t, v)
	case !byParts:
		r.emit(spirv.OpStore, ir.None, p.id, v)
	case r.needsLoop(t):
		copied := place{id: r.holding(r.b, v)}
		r.counted(r.uint(0), r.uint(count), r.uint(1), func(i ir.ID) {
			from, elem := r.part(copied, t, check.Function, i)
			storePart(i, r.load(from, elem, check.Function))
		})
	default:
		for i := range count {
			storePart(r.uint(i), r.extract(v, int(i)))
		}
	}
}

// spill returns a variable that holds an array or matrix value, so that it can be indexed at run time.
func (r *Reader) spill(v ir.ID) ir.ID {
	m := r.m
	switch {
	case r.spills[v] != ir.None:
	case m.IsConstant(v):
		table := r.newGlobal(spirv.StorageClassPrivate, m.Type(v), v)
		m.At(table).Flags |= ir.ReadOnly
		r.spills[v] = m.Add(table)
	case m.Parent(v) == ir.None:
		return r.holding(r.b, v)
	default:
		r.spills[v] = r.holding(ir.Builder{M: m, At: m.AfterJoins(v), Loc: r.b.Loc}, v)
	}
	return r.spills[v]
}

// indexValue reads an Index of an array or matrix value, with any more of them below it, from a spill.
func (r *Reader) indexValue(id nodeID) ir.ID {
	first := len(r.operands)
	r.pushIndexed(id)
	t := r.typeOf(r.src.Info[id].Type)
	pointer := r.m.Pointer(r.m.StorageClass(r.operands[first]), t)
	return r.emit(spirv.OpLoad, t, r.total(true, r.emit(spirv.OpAccessChain, pointer, r.pop(first)...)))
}

func (r *Reader) pushIndexed(id nodeID) {
	n := &r.src.Nodes[id]
	if below := &r.src.Nodes[n.A]; below.Kind == syntax.Index && r.src.Info[below.B].Stage != check.Constant {
		r.pushIndexed(n.A)
	} else {
		r.push(r.spill(r.value(n.A)))
	}
	r.push(r.value(n.B))
}
