package link

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// This file is about SPIR-V's dialect, in which varyings are variables.

// maxVaryings is far above any device's limit.
const maxVaryings = 1024

// Varyings lists the inputs or outputs of a module's only entry point that have locations.
func Varyings(m *ir.Module, class uint32) []Varying {
	l := lister{m: m}
	for _, v := range m.Args(m.EntryPoints[0])[1:] {
		if m.StorageClass(v) != class {
			continue
		}
		t := m.Pointee(v)
		if m.Decoration(v, spirv.DecorationPerVertexKHR) != ir.None {
			t = m.Arg(t, 0) // it has an element for each vertex
		}
		l.hasLocation = false
		note := func(decoration uint32) (ir.ID, int) { return m.Decoration(v, decoration), 1 }
		l.visit(t, l.decorated(Varying{Name: m.Name(v), variable: v}, note))
	}
	return l.list
}

// A lister walks the type of one variable after another, and gives each scalar or vector its location.
type lister struct {
	m           *ir.Module
	list        []Varying
	next        uint32 // location
	hasLocation bool
}

// decorated applies the decorations of a variable or a member. find returns a note, and where its operand is.
func (l *lister) decorated(v Varying, find func(decoration uint32) (note ir.ID, operand int)) Varying {
	if note, operand := find(spirv.DecorationLocation); note != ir.None {
		l.next, l.hasLocation = l.m.Lit(note, operand), true
	}
	if note, operand := find(spirv.DecorationComponent); note != ir.None {
		v.Component = l.m.Lit(note, operand)
	}
	for i, qualifier := range qualifiers {
		if note, _ := find(qualifier); note != ir.None {
			v.Interpolation |= 1 << i
		}
	}
	return v
}

func (l *lister) visit(t ir.ID, v Varying) {
	m := l.m
	if m.IsScalar(t) || m.IsVector(t) {
		l.add(t, v)
		return
	}
	if m.Op(t) != spirv.OpTypeStruct && !l.hasLocation {
		return // a built-in
	}
	if m.Count(t) == 0 || len(v.path) > maxVaryings {
		panic(ir.LimitError("an array between stages can be linked only if its length is a constant; pin it with --set"))
	}
	for i := range uint32(m.Count(t)) {
		part := v
		part.path = append(slices.Clip(v.path), i)
		part.Name = v.Name + "_" + strconv.Itoa(int(i))
		if m.Op(t) == spirv.OpTypeStruct {
			note := func(decoration uint32) (ir.ID, int) { return m.Note(t, spirv.OpMemberDecorate, i, decoration), 2 }
			part = l.decorated(part, note)
			if name := m.Note(t, spirv.OpMemberName, i); name != ir.None {
				part.Name = spirv.Text(m.Lits(name)[1:])
			}
		}
		l.visit(m.Part(t, i), part)
	}
}

func (l *lister) add(t ir.ID, v Varying) {
	m := l.m
	if !l.hasLocation {
		return
	}
	if len(l.list) == maxVaryings || m.Lanes(t) > 4 {
		panic(ir.LimitError("more passes between the stages than the limit of " + strconv.Itoa(maxVaryings) + " short vectors"))
	}
	v.Location = l.next
	v.typ = t
	v.Type = numbersOf(m, t)
	if v.Type.Kind != "f" || v.Interpolation&flat != 0 {
		v.Interpolation = flat // and then the other qualifiers mean nothing
	}
	const bitsPerLocation = 128
	l.next += uint32(v.Type.Width*v.Type.Lanes+bitsPerLocation-1) / bitsPerLocation
	l.list = append(l.list, v)
}

func numbersOf(m *ir.Module, t ir.ID) Numbers {
	n := Numbers{Kind: "f", Width: m.Width(t), Lanes: m.Lanes(t)}
	if scalar := m.Scalar(t); m.Op(scalar) == spirv.OpTypeInt {
		n.Kind = "u"
		if isSigned := m.Lit(scalar, 1) != 0; isSigned {
			n.Kind = "i"
		}
	}
	return n
}

// fixedInputs is the set of the variables that cannot become private.
func fixedInputs(m *ir.Module) map[ir.ID]bool {
	fixed := map[ir.ID]bool{}
	for _, v := range m.Globals {
		if m.Decoration(v, spirv.DecorationPerVertexKHR) != ir.None {
			fixed[v] = true
		}
	}
	for v := range rewrite.Code(m) {
		op := m.Op(v)
		if op == spirv.OpLoad || op == spirv.OpCopyObject || op == spirv.OpCopyMemory || ir.IsAccessChain(op) {
			continue // these work on any variable, which InterpolateAtOffset and its like do not
		}
		for _, arg := range m.Args(v) {
			if m.IsPointer(m.Type(arg)) && m.StorageClass(arg) == spirv.StorageClassInput {
				fixed[m.Root(arg)] = true
			}
		}
	}
	return fixed
}

// Flatten gives each varying of a class a variable that is only loaded or stored whole, at the start or the end of the
// entry point. Once the module is optimized, that shows which are used and what they hold.
func Flatten(m *ir.Module, class uint32) { rewriteVariables(m, class, nil) }

// rewriteVariables makes private the variables in which anything changes, or without routes all. Each varying of
// theirs that still passes gets a new variable, which is copied to or from the private one.
func rewriteVariables(m *ir.Module, class uint32, routes Routes) {
	r := rewriter{m: m, class: class, routes: routes, variables: map[Place]Varying{}, replaced: map[ir.ID][]ir.ID{}}
	varyings := Varyings(m, class)
	fixed := fixedInputs(m)
	var moved []Varying
	for _, v := range varyings {
		r.variables[v.Place] = v
		if !fixed[v.variable] && r.changes(v) {
			r.replaced[v.variable] = []ir.ID{v.variable}
		}
	}
	for _, v := range varyings {
		if r.replaced[v.variable] != nil {
			r.declare(v)
			moved = append(moved, v)
		}
	}
	r.makePrivate()
	function := m.Arg(m.EntryPoints[0], 0)
	if class == spirv.StorageClassInput {
		r.copyIn(m.Before(m.AfterJoins(m.Body(function))), moved)
		return
	}
	for _, exit := range m.Exits(nil, function) {
		r.copyOut(m.Before(exit), moved)
	}
}

type rewriter struct {
	m         *ir.Module
	class     uint32
	routes    Routes
	variables map[Place]Varying // where each varying that passes is now
	replaced  map[ir.ID][]ir.ID // each variable that becomes private, with the new ones
}

func (r *rewriter) routeOf(v Varying) Route {
	if r.routes == nil {
		return Route{Fate: Kept, Lanes: v.Type.Lanes}
	}
	return r.routes[v.Place]
}

// changes reports whether a varying needs a new variable or none. That is true of every block, so that the two stages agree
// on which are left.
func (r *rewriter) changes(v Varying) bool {
	route := r.routeOf(v)
	element := rewrite.Element(r.m, r.m.Pointee(v.variable))
	isBlock := r.m.Decoration(element, spirv.DecorationBlock) != ir.None
	isImposed := route.Imposed && route.Interpolation != v.Interpolation
	return r.routes == nil || route.Fate != Kept || route.Lanes != v.Type.Lanes || isImposed || isBlock
}

// declare makes the new variable of a varying that still passes.
func (r *rewriter) declare(v Varying) {
	m, route := r.m, r.routeOf(v)
	if route.Fate != Kept {
		return
	}
	t := m.Vector(m.Scalar(v.typ), route.Lanes)
	made := m.New(spirv.OpVariable, m.Pointer(r.class, t), nil, []uint32{r.class})
	m.Classify(made)
	if v.Name != "" {
		m.SetName(made, v.Name)
	}
	m.Decorate(made, spirv.DecorationLocation, v.Location)
	if v.Component != 0 {
		m.Decorate(made, spirv.DecorationComponent, v.Component)
	}
	if m.Decoration(v.variable, spirv.DecorationInvariant) != ir.None {
		m.Decorate(made, spirv.DecorationInvariant)
	}
	if !route.Imposed {
		route.Interpolation = v.Interpolation
	}
	for _, qualifier := range route.decorations() {
		m.Decorate(made, qualifier)
	}
	r.replaced[v.variable] = append(r.replaced[v.variable], made)
	r.variables[v.Place] = Varying{variable: made, typ: t}
}

func (r *rewriter) makePrivate() {
	const private = spirv.StorageClassPrivate
	m, entry := r.m, r.m.EntryPoints[0]
	for v := range rewrite.Code(m) {
		if m.IsPointer(m.Type(v)) && r.replaced[m.Root(v)] != nil {
			rewrite.Retype(m, v, m.Pointer(private, m.Pointee(v)))
		}
	}
	rewrite.ReplaceGlobals(m, r.replaced)
	for _, v := range m.Globals {
		if r.replaced[v] == nil {
			continue
		}
		if block := rewrite.Element(m, m.Pointee(v)); m.Decoration(block, spirv.DecorationBlock) != ir.None {
			m.KeepNotes(block, m.IsDebugNote)
		}
		m.KeepNotes(v, m.IsDebugNote)
		rewrite.Retype(m, v, m.Pointer(private, m.Pointee(v)))
		m.SetLits(v, private)
		m.At(v).Flags &^= ir.ReadOnly
	}
	if m.Version < spirv.Version(4) { // only later versions list private variables
		m.SetArgs(entry, slices.DeleteFunc(slices.Clone(m.Args(entry)), func(v ir.ID) bool { return r.replaced[v] != nil })...)
	}
}

func (r *rewriter) pointerTo(b ir.Builder, v Varying) ir.ID {
	if len(v.path) == 0 {
		return v.variable
	}
	chain := []ir.ID{v.variable}
	for _, index := range v.path {
		chain = append(chain, r.m.Uint(index))
	}
	return b.Emit(spirv.OpAccessChain, r.m.Pointer(r.m.StorageClass(v.variable), v.typ), chain...)
}

func (r *rewriter) load(b ir.Builder, v Varying) ir.ID {
	return b.Emit(spirv.OpLoad, v.typ, r.pointerTo(b, v))
}

func (r *rewriter) copyIn(b ir.Builder, inputs []Varying) {
	for _, input := range inputs {
		var value ir.ID
		switch route := r.routeOf(input); route.Fate {
		case Kept:
			value = r.load(b, r.variables[input.Place])
		case Duplicate:
			value = r.load(b, r.variables[route.Twin])
		default:
			value = route.replacement(r.m, input.typ)
		}
		b.Emit(spirv.OpStore, ir.None, r.pointerTo(b, input), value)
	}
}

func (r *rewriter) copyOut(b ir.Builder, outputs []Varying) {
	for _, output := range outputs {
		if route := r.routeOf(output); route.Fate == Kept {
			value := narrowed(b, r.load(b, output), route.Lanes)
			b.Emit(spirv.OpStore, ir.None, r.variables[output.Place].variable, value)
		}
	}
}
