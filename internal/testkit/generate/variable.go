package generate

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// A variable is anything with a name that holds a value: in memory, or in a slot.
type variable struct {
	*typ
	pointer id // zero for a slot
	class   uint32
	slot    int
	// window, for a part of a larger array, emits the indices that lead to it. The last is an offset.
	window func() []id

	readOnly bool
	hidden   bool      // only the generator's own code uses it
	uniform  bool      // the same in all invocations
	bounds   *interval // of a loop's counter, while the body runs
}

// An interval is the signed values from low to high.
type interval struct{ low, high int64 }

// local adds a variable to the scope.
func (g *generator) local(t *typ, initial id) *variable {
	v := &variable{typ: t, slot: len(g.slots)}
	if g.chance(g.slotShare) && (t.op != spirv.OpTypeArray || g.chance(20)) {
		g.slots = append(g.slots, value{t, initial})
	} else {
		v = g.inMemory(t)
		g.do(spirv.OpStore, v.pointer, initial)
	}
	g.scope = append(g.scope, v)
	return v
}

func (g *generator) inMemory(t *typ, initializer ...id) *variable {
	v := &variable{typ: t, pointer: g.fresh(), class: spirv.StorageClassFunction}
	g.locals = spirv.AppendInst(g.locals, spirv.OpVariable, append([]uint32{g.pointer(v.class, t).id, v.pointer, v.class}, initializer...)...)
	return v
}

func (g *generator) globalVariable(class uint32, t *typ, initializer ...id) *variable {
	pointer := g.global(spirv.OpVariable, g.pointer(class, t), append([]uint32{class}, initializer...)...)
	if class == spirv.StorageClassInput || class == spirv.StorageClassOutput {
		g.stageVariables = append(g.stageVariables, pointer)
	}
	return &variable{typ: t, pointer: pointer, class: class}
}

// A place is a variable or a part of one. Its path has ids for memory, and literals for a slot.
type place struct {
	*typ
	root *variable
	path []uint32
}

func (v *variable) whole() place { return place{typ: v.typ, root: v} }

// member is the part of a place at a fixed index.
func (g *generator) member(p place, index int) place {
	step := uint32(index)
	if p.root.pointer != 0 {
		step = g.uint(index)
	}
	return place{p.parts()[index], p.root, append(slices.Clip(p.path), step)}
}

// element is some part of a vector, matrix or array.
func (g *generator) element(p place) place {
	if p.root.pointer == 0 || p.op != spirv.OpTypeArray && g.chance(85) {
		return g.member(p, g.random.IntN(p.count))
	}
	return place{p.element, p.root, append(slices.Clip(p.path), g.index(p.count))}
}

// find chooses a place of a type. ok is false if there is none in scope.
func (g *generator) find(t *typ, toWrite bool) (p place, ok bool) {
	v := g.findVariable(func(v *variable) bool {
		return v.contains(t) && (!toWrite || !v.readOnly) && (v.window == nil || v.typ != t)
	})
	if v == nil {
		return place{}, false
	}
	for p = v.whole(); p.typ != t; {
		if p.members == nil {
			p = g.element(p)
		} else if i := g.random.IntN(len(p.members)); p.members[i].contains(t) {
			p = g.member(p, i)
		}
	}
	return p, true
}

// findVariable prefers the nearer scopes.
func (g *generator) findVariable(suits func(*variable) bool) *variable {
	var found []*variable
	for _, v := range g.scope {
		if !v.hidden && (v.uniform || !g.onlyUniform) && (v.readOnly || !g.onlyInvariant) && suits(v) {
			found = append(found, v)
		}
	}
	if len(found) == 0 {
		return nil
	}
	return found[max(g.random.IntN(len(found)), g.random.IntN(len(found)))]
}

func (g *generator) address(p place) id {
	path := p.path
	if p.root.window != nil {
		path = p.root.window()
		last := len(path) - 1
		path[last] = g.emit(spirv.OpIAdd, g.unsigned, path[last], p.path[0])
	}
	if len(path) == 0 {
		return p.root.pointer
	}
	return g.emit(spirv.OpAccessChain, g.pointer(p.root.class, p.typ), append([]id{p.root.pointer}, path...)...)
}

func (g *generator) load(p place) id {
	switch {
	case p.root.pointer != 0:
		return g.emit(spirv.OpLoad, p.typ, g.address(p))
	case len(p.path) == 0:
		return g.slots[p.root.slot].id
	}
	return g.emit(spirv.OpCompositeExtract, p.typ, append([]id{g.slots[p.root.slot].id}, p.path...)...)
}

func (g *generator) store(p place, v id) {
	switch {
	case p.root.pointer != 0:
		g.do(spirv.OpStore, g.address(p), v)
	case len(p.path) == 0:
		g.slots[p.root.slot].id = v
	default:
		slot := &g.slots[p.root.slot]
		slot.id = g.emit(spirv.OpCompositeInsert, slot.typ, append([]id{v, slot.id}, p.path...)...)
	}
}

// index is an integer below count: a constant, a linear function of counters, or anything forced into range.
func (g *generator) index(count int) id {
	if g.chance(80) || g.onlyLinear {
		if index, ok := g.linearIndex(int64(count)); ok {
			return index
		}
	}
	if g.chance(50) || g.onlyLinear || g.depth >= maxExpressionDepth {
		return g.uint(g.random.IntN(count))
	}
	x := g.expression(g.unsigned)
	switch {
	case count&(count-1) == 0 && g.chance(70):
		return g.emit(spirv.OpBitwiseAnd, g.unsigned, x, g.uint(count-1))
	case g.chance(30):
		return g.emit(spirv.GLSLUMin, g.unsigned, x, g.uint(count-1))
	}
	return g.emit(spirv.OpUMod, g.unsigned, x, g.uint(count))
}

func (g *generator) linearIndex(count int64) (index id, ok bool) {
	var reach interval
	var t *typ
	for range 1 + g.random.IntN(4)/3 {
		factor := pick(g, int64(1), 1, 1, 1, 2, 3, 4, -1)
		counter := g.findVariable(func(v *variable) bool {
			return v.bounds != nil && reach.high-reach.low+(v.bounds.high-v.bounds.low)*max(factor, -factor) < count
		})
		if counter == nil {
			break
		}
		term, a, b := g.load(counter.whole()), counter.bounds.low*factor, counter.bounds.high*factor
		t = counter.typ
		if factor != 1 {
			term = g.emit(spirv.OpIMul, t, term, g.constant(t, uint32(factor)))
		}
		if index != 0 {
			term = g.emit(spirv.OpIAdd, t, index, term)
		}
		index, reach = term, interval{reach.low + min(a, b), reach.high + max(a, b)}
	}
	if index == 0 {
		return 0, false
	}
	slack := count - 1 - (reach.high - reach.low)
	if offset := min(pick(g, int64(0), 0, 0, 1, 2, slack), slack) - reach.low; offset != 0 {
		index = g.emit(spirv.OpIAdd, t, index, g.constant(t, uint32(offset)))
	}
	return index, true
}
