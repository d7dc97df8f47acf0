package generate

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// maxCallCost limits the statements that one call site runs in all.
const maxCallCost = 300

type function struct {
	id         id
	result     *typ
	parameters []parameter
	cost       int // at most how many statements a call runs
	isMain     bool
}

type parameter struct {
	*typ
	byPointer bool
}

// helper adds a function that later ones may call.
func (g *generator) helper() {
	f := &function{id: g.fresh(), result: pick(g, g.void, g.valueType(), g.valueType(), g.anyType())}
	for range g.random.IntN(4) {
		f.parameters = append(f.parameters, parameter{g.anyType(), !g.chance(g.slotShare)})
	}
	g.define(f, 4+g.random.IntN(6), func() { g.statements(4) })
	g.helpers = append(g.helpers, f)
}

// define emits a function with about as many statements as fuel says.
func (g *generator) define(f *function, fuel int, fill func()) {
	scope := len(g.scope)
	g.function, g.fuel, g.body = f, fuel, body{module: g.module}
	g.control = control{weight: 1, exits: []exit{{}}}
	signature := []id{f.result.id}
	var declarations []uint32
	for _, p := range f.parameters {
		t, name := p.typ, g.fresh()
		v := &variable{typ: t, slot: len(g.slots), class: spirv.StorageClassFunction}
		if p.byPointer {
			t, v.pointer = g.pointer(v.class, t), name
		} else {
			g.slots = append(g.slots, value{t, name})
		}
		signature = append(signature, t.id)
		g.scope = append(g.scope, v)
		declarations = spirv.AppendInst(declarations, spirv.OpFunctionParameter, t.id, name)
	}
	g.functions = spirv.AppendInst(g.functions, spirv.OpFunction, f.result.id, f.id, 0, g.declare(spirv.OpTypeFunction, signature...).id)
	g.functions = append(g.functions, declarations...)
	g.open(g.newBlock())
	if g.chance(30) { // it starts afresh on each call
		t := g.anyType()
		g.scope = append(g.scope, g.inMemory(t, g.literal(t)))
	}
	fill()
	if g.current != nil {
		g.returnStatement()
	}
	g.finish()
	g.scope = g.scope[:scope]
}

func (g *generator) returnStatement() {
	if g.isMain {
		g.writeOutputs()
	}
	if g.result == g.void {
		g.end(spirv.OpReturn, nil)
	} else {
		g.end(spirv.OpReturnValue, []uint32{g.expression(g.result)})
	}
}

// call calls a helper that returns a type, or any helper if that is nil.
func (g *generator) call(result *typ) (id, bool) {
	suitable := slices.DeleteFunc(slices.Clone(g.helpers), func(f *function) bool {
		return result != nil && f.result != result || f.cost*g.weight > maxCallCost
	})
	if len(suitable) == 0 {
		return 0, false
	}
	f := pick(g, suitable...)
	g.cost += f.cost * g.weight
	operands := []id{f.id}
	for _, p := range f.parameters {
		operands = append(operands, g.argument(p, operands))
	}
	returned := g.emit(spirv.OpFunctionCall, f.result, operands...)
	if result == nil && f.result != g.void {
		g.local(f.result, returned)
	}
	return returned, true
}

// argument never passes a variable twice, since parameters that alias would need a decoration.
func (g *generator) argument(p parameter, earlier []id) id {
	if !p.byPointer {
		return g.expression(p.typ)
	}
	v := g.findVariable(func(v *variable) bool {
		return v.typ == p.typ && v.pointer != 0 && v.class == spirv.StorageClassFunction && !v.readOnly && !slices.Contains(earlier, v.pointer)
	})
	if v == nil || g.chance(30) {
		v = g.inMemory(p.typ)
		g.store(v.whole(), g.expression(p.typ))
	}
	return v.pointer
}
