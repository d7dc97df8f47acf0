package link

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// This file is about WGSL's dialect, in which varyings are an entry point's parameters and the members of its result.

// A field is a parameter, or a member of a structure.
type field struct {
	name        string
	typ         ir.ID
	decorations [][]uint32
}

func fieldsOf(m *ir.Module, structure ir.ID) []field {
	fields := make([]field, m.NumArgs(structure))
	for i := range fields {
		fields[i].typ = m.Arg(structure, i)
	}
	for note := m.At(structure).Notes; note != ir.None; note = m.Next(note) {
		lits := slices.Clone(m.Lits(note))
		switch {
		case m.Op(note) == spirv.OpMemberName:
			fields[lits[0]].name = spirv.Text(lits[1:])
		case m.Op(note) == spirv.OpMemberDecorate && lits[1] != wgsl.DecorationSize && lits[1] != wgsl.DecorationAlign:
			fields[lits[0]].decorations = append(fields[lits[0]].decorations, lits[1:])
		}
	}
	return fields
}

func parameterField(m *ir.Module, param ir.ID) field {
	f := field{name: m.Name(param), typ: m.Type(param)}
	for note := m.At(param).Notes; note != ir.None; note = m.Next(note) {
		if m.Op(note) == spirv.OpDecorate {
			f.decorations = append(f.decorations, slices.Clone(m.Lits(note)))
		}
	}
	return f
}

// route finds the plan for a field, and imposes its interpolation. A built-in is kept.
func (f *field) route(m *ir.Module, routes Routes) (Place, Route) {
	i := slices.IndexFunc(f.decorations, func(words []uint32) bool { return words[0] == spirv.DecorationLocation })
	if i < 0 {
		return Place{Component: 1}, Route{Fate: Kept, Lanes: m.Lanes(f.typ)} // no location of WGSL has that component
	}
	place := Place{Location: f.decorations[i][1]}
	route := routes[place]
	if route.Imposed {
		f.decorations = f.decorations[i : i+1]
		for _, qualifier := range route.decorations() {
			f.decorations = append(f.decorations, []uint32{qualifier})
		}
	}
	return place, route
}

// rewriteResult makes a vertex shader return a structure with only the members that pass.
func (routes Routes) rewriteResult(m *ir.Module, function ir.ID) {
	old := m.Type(function)
	if m.Op(old) != spirv.OpTypeStruct {
		return // it has only the position
	}
	fields := fieldsOf(m, old)
	changed := false
	var kept []uint32 // the old index of each new member
	var types []ir.ID
	for i := range fields {
		f := &fields[i]
		_, route := f.route(m, routes)
		changed = changed || route.Fate != Kept || route.Imposed || route.Lanes != m.Lanes(f.typ)
		if route.Fate != Kept {
			continue
		}
		if route.Lanes != m.Lanes(f.typ) {
			f.typ = m.Vector(m.Scalar(f.typ), route.Lanes)
		}
		kept = append(kept, uint32(i))
		types = append(types, f.typ)
	}
	if !changed {
		return
	}
	result := m.New(spirv.OpTypeStruct, ir.None, types, nil)
	m.SetName(result, m.Name(old))
	for index, i := range kept {
		m.SetMemberName(result, uint32(index), fields[i].name)
		for _, words := range fields[i].decorations {
			m.DecorateMember(result, append([]uint32{uint32(index)}, words...)...)
		}
	}
	result = m.Unique(result)
	rewrite.Retype(m, function, result)
	for _, exit := range m.Exits(nil, function) {
		b := m.Before(exit)
		members := make([]ir.ID, len(kept))
		for index, i := range kept {
			members[index] = b.EmitLits(spirv.OpCompositeExtract, m.Arg(old, int(i)), []ir.ID{m.Arg(exit, 0)}, i)
			if m.IsVector(m.Arg(old, int(i))) {
				members[index] = narrowed(b, members[index], m.Lanes(types[index]))
			}
		}
		m.SetArgs(exit, b.Emit(spirv.OpCompositeConstruct, result, members...))
	}
}

// rewriteParameters gives a fragment shader a parameter for each input that passes, and computes the old ones from those.
func (routes Routes) rewriteParameters(m *ir.Module, function ir.ID) {
	body := m.Body(function)
	params, start := m.Joins(nil, body), m.AfterJoins(body)
	fields := make([][]field, len(params))
	changed := false
	for i, param := range params {
		fields[i] = []field{parameterField(m, param)}
		if m.Op(m.Type(param)) == spirv.OpTypeStruct {
			fields[i] = fieldsOf(m, m.Type(param))
		}
		for j := range fields[i] {
			_, route := fields[i][j].route(m, routes)
			changed = changed || route.Fate != Kept || route.Imposed
		}
	}
	if !changed {
		return
	}
	// All new parameters come first, since a duplicate may stand before its twin.
	b := m.Before(params[0])
	passing := map[Place]ir.ID{}
	values := make([][]ir.ID, len(params))
	for i := range params {
		values[i] = make([]ir.ID, len(fields[i]))
		for j, f := range fields[i] {
			place, route := f.route(m, routes)
			if route.Fate == Kept {
				values[i][j] = f.declare(b)
				passing[place] = values[i][j]
			}
		}
	}
	for i, param := range params {
		for j, f := range fields[i] {
			_, route := f.route(m, routes)
			if route.Fate == Duplicate {
				values[i][j] = passing[route.Twin]
			} else if route.Fate != Kept {
				values[i][j] = route.replacement(m, f.typ)
			}
		}
		value := values[i][0]
		if m.Op(m.Type(param)) == spirv.OpTypeStruct {
			value = m.Before(start).Emit(spirv.OpCompositeConstruct, m.Type(param), values[i]...)
		}
		m.Remove(param)
		m.Replace(function, param, value)
	}
}

func (f *field) declare(b ir.Builder) ir.ID {
	param := b.Emit(ir.OpParam, f.typ)
	if f.name != "" {
		b.M.SetName(param, f.name)
	}
	for _, words := range f.decorations {
		b.M.Decorate(param, words...)
	}
	return param
}
