// Package wgslgen makes random WGSL as a person might write it, to test what shaders translated from
// SPIR-V never contain: abstract numbers, shadowing, pointers, side effects inside expressions, and
// operands that are errors once they become constants.
//
// Each shader is valid, ends, and has no data race and never uses an index out of bounds. Its floats
// hold small whole numbers, so every correct implementation gives the same bits.
package wgslgen

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// typ is a type's name in WGSL.
type typ string

var (
	scalars = []typ{"i32", "u32", "f32", "bool"}
	types   = []typ{"i32", "i32", "u32", "u32", "f32", "bool", "vec2i", "vec3u", "vec4i", "vec2f", "vec3f", "Row", "Item", "mat2x2f"}
)

const declarations = `alias Row = array<i32, 3>;
struct Item { n: u32, v: vec2i, row: Row }
struct Input { a: vec4i, b: vec4u }
@group(0) @binding(0) var<uniform> input: Input;
@group(0) @binding(1) var<storage> items: array<Item, 2>;
override bias = 3;
override flag = true;
const table = array(2, -7, 0, 33);
var<private> hash = 1u;
fn note(x: u32) { hash = hash * 31 + x; }
`

// binding is something in scope.
type binding struct {
	name    string
	text    string // how an expression mentions it
	t       typ
	mutable bool
	local   bool // in the function address space
}

type function struct {
	name    string
	params  []typ
	pointer bool // its first parameter is a pointer
	result  typ
}

// context is what the enclosing statements allow.
type context struct {
	canBreak, canContinue, canReturn bool
	uniform                          bool // control flow is uniform, and must stay so
	loops                            int
}

type generator struct {
	*rand.Rand
	out       strings.Builder
	indent    int
	compute   bool
	scope     []binding
	inner     int // where the innermost scope starts
	functions []function
	names     int
	budget    int // statements left in this function
	calls     int // likewise
	result    typ
	context
}

// Shader is the source for a seed.
func Shader(seed uint64) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1))}
	g.compute = g.chance(50)
	g.out.WriteString(declarations)
	g.declareHazards()
	g.scope = []binding{
		{text: "input.a", t: "vec4i"}, {text: "input.b.x", t: "u32"}, {text: "input.b.wzy", t: "vec3u"},
		{text: "items[1]", t: "Item"}, {text: "bias", t: "i32"}, {text: "flag", t: "bool"},
	}
	for range g.IntN(3) {
		name, t := g.fresh("g"), pick(g, types...)
		g.line("var<private> %s: %s;", name, t)
		g.scope = append(g.scope, binding{name: name, text: name, t: t, mutable: true})
	}
	for range g.IntN(4) {
		g.function()
	}
	g.entryPoint()
	return g.out.String()
}

func pick[T any](g *generator, options ...T) T { return options[g.IntN(len(options))] }

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) fresh(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) line(format string, args ...any) {
	fmt.Fprintf(&g.out, strings.Repeat("  ", g.indent)+format+"\n", args...)
}

// nested writes a block with a scope and a context of its own.
func (g *generator) nested(header string, body func()) {
	scope, inner, outer := g.scope, g.inner, g.context
	g.scope = append([]binding(nil), scope...)
	g.inner = len(scope)
	g.line("%s{", header)
	g.indent++
	body()
	g.indent--
	g.line("}")
	g.scope, g.inner, g.context = scope, inner, outer
}

func (g *generator) function() {
	f := function{name: g.fresh("fun"), pointer: g.chance(40), result: pick(g, types...)}
	var params []binding
	var list []string
	for i := range 1 + g.IntN(3) {
		name, t := g.fresh("p"), pick(g, types...)
		param, spelled := binding{name: name, text: name, t: t}, string(t)
		if i == 0 && f.pointer {
			param.text = "(*" + name + ")"
			param.mutable = true
			param.local = true
			spelled = "ptr<function, " + spelled + ">"
		}
		f.params = append(f.params, t)
		params = append(params, param)
		list = append(list, name+": "+spelled)
	}
	g.nested(fmt.Sprintf("fn %s(%s) -> %s ", f.name, strings.Join(list, ", "), f.result), func() {
		g.scope = append(g.scope, params...)
		g.budget = 2 + g.IntN(10)
		g.calls = 2
		g.result = f.result
		g.context = context{canReturn: true, loops: 1}
		g.statements(5)
		g.line("return %s;", g.stored(f.result))
	})
	g.functions = append(g.functions, f)
}

func (g *generator) entryPoint() {
	header := "@fragment fn main(@location(0) @interpolate(flat) id: u32, @location(1) uv: vec2f) -> @location(0) u32 "
	if g.compute {
		g.line("@group(0) @binding(2) var<storage, read_write> output: array<u32, 4>;")
		g.line("@group(0) @binding(3) var<storage, read_write> total: atomic<u32>;")
		g.line("var<workgroup> shared_: array<u32, 4>;")
		header = "@compute @workgroup_size(4) fn main(@builtin(local_invocation_index) id: u32, @builtin(workgroup_id) group: vec3u) "
	} else {
		g.line("@group(0) @binding(2) var image: texture_2d<f32>;")
		g.line("@group(0) @binding(3) var linear: sampler;")
	}
	g.nested(header, func() {
		if g.compute {
			g.line("if any(group != vec3()) { return; }")
		}
		g.scope = append(g.scope, binding{text: "id", t: "u32"})
		g.budget, g.calls, g.context = 10+g.IntN(30), 6, context{uniform: true}
		g.statements(g.budget)
		for _, b := range g.scope {
			if b.mutable && b.text != "" {
				g.note(b.text, b.t)
			}
		}
		if g.compute {
			g.line("output[id] = hash;")
		} else {
			g.line("return hash;")
		}
	})
}
