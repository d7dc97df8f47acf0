package reflect

import (
	"slices"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

type wgslReflector struct {
	budget
	m         *check.Module
	bindings  map[check.SymbolID]int
	resources []check.SymbolID // by their index in Shader.Bindings
	vertex    VertexLayout     // of the current entry point
}

// WGSL describes a checked source. Its only error is ErrTooLarge.
func WGSL(m *check.Module) (Shader, error) {
	r, s := wgslReflector{m: m, bindings: map[check.SymbolID]int{}}, newShader()
	for id := check.SymbolID(1); id < m.Globals; id++ {
		switch symbol := &m.Symbols[id]; {
		case symbol.Kind == syntax.Override:
			s.Constants = append(s.Constants, r.constant(symbol))
		case symbol.Kind == syntax.Var && symbol.Space == check.Immediate:
			s.PushConstants = append(s.PushConstants, Member{Name: m.Word(symbol.Node), Layout: r.layout(symbol.Type)})
		case symbol.IsResource():
			r.bindings[id] = len(s.Bindings)
			r.resources = append(r.resources, id)
			s.Bindings = append(s.Bindings, r.binding(symbol))
		}
	}
	var all []usage
	for i := range m.Funcs {
		if f := &m.Funcs[i]; f.Stage != 0 && r.spend("") {
			e := r.entryPoint(f)
			usages := r.usages(f, e.Bindings)
			e.BindGroupLayouts = r.groupLayouts(usages)
			s.EntryPoints = append(s.EntryPoints, e)
			all = append(all, usages...)
		}
	}
	s.BindGroupLayouts = r.groupLayouts(all)
	s.RequiredFeatures, s.RequiredLimits = Requirements(m)
	return r.finish(s)
}

// constantBits is the value of a scalar expression, if it is present and constant.
func constantBits(m *check.Module, expression syntax.NodeID) (bits uint64, known bool) {
	if info := &m.Info[expression]; expression != 0 && info.Stage == check.Constant {
		return m.Lanes(info.Type, info.Value)[0], true
	}
	return 0, false
}

func (r *wgslReflector) constant(symbol *check.Symbol) Constant {
	c := Constant{Name: r.m.Word(symbol.Node), Type: r.m.TypeName(symbol.Type)}
	if symbol.ID >= 0 {
		c.ID = new(uint32(symbol.ID))
	}
	if bits, known := constantBits(r.m, r.m.Nodes[symbol.Node].C); known {
		c.Default = scalarText(c.Type, symbol.Type.Width(), bits)
	}
	return c
}

func (r *wgslReflector) binding(symbol *check.Symbol) Binding {
	b := Binding{Group: symbol.Group, Binding: symbol.Binding, Name: r.m.Word(symbol.Node), Count: 1, Layout: r.layout(symbol.Type)}
	switch t := &r.m.Types[symbol.Type]; {
	case symbol.Space == check.Uniform:
		b.Kind = UniformBuffer
	case symbol.Space == check.Storage:
		b.Kind, b.Access = StorageBuffer, symbol.Access.String()
	case t.Kind == check.Sampler:
		b.Kind = Sampler
	case t.Texture.Is(wgsl.StorageTexture):
		b.Kind, b.Access = StorageTexture, t.Access.String()
	default:
		b.Kind = Texture
	}
	return b
}

func (r *wgslReflector) layout(t check.Type) Layout {
	m := r.m
	l := Layout{Type: m.TypeName(t)}
	if !r.spend(l.Type) || m.IsOpaque(t) {
		return l
	}
	l.Size = uint64(m.Types[t].Size)
	if m.Types[t].Kind == check.Array {
		l.ArrayStride = m.Stride(m.Types[t].Elem)
	}
	for m.Types[t].Kind == check.Array {
		t = m.Types[t].Elem
	}
	switch m.Types[t].Kind {
	case check.Matrix:
		l.MatrixStride = m.Stride(m.Types[t].Elem)
	case check.Struct:
		for _, member := range m.Members(t) {
			if r.spend(member.Name) {
				l.Members = append(l.Members, Member{member.Name, member.Offset, r.layout(member.Type)})
			}
		}
	}
	return l
}

func (r *wgslReflector) entryPoint(f *check.Func) EntryPoint {
	m := r.m
	e := newEntryPoint(m.Word(f.Node), [...]string{wgsl.Vertex: "vertex", wgsl.Fragment: "fragment", wgsl.Compute: "compute"}[f.Stage])
	for axis, size := range f.WorkgroupSize {
		if size == 0 {
			break
		}
		bits, known := constantBits(r.m, size)
		from := ""
		if !known {
			from = m.Text(size)
			if m.Nodes[size].Kind == syntax.Ident {
				bits, _ = constantBits(r.m, m.Nodes[m.Symbols[m.SymbolOf(size)].Node].C)
			}
		}
		e.setWorkgroupSize(axis, uint32(bits), from)
	}
	r.vertex = VertexLayout{}
	for _, parameter := range m.Symbols[f.Params:][:f.NumParams] {
		e.Inputs = r.appendVariables(e.Inputs, m.Word(parameter.Node), parameter.Node, parameter.Type)
	}
	if f.Stage == wgsl.Vertex && len(r.vertex.Attributes) > 0 {
		e.VertexBuffer = new(r.vertex)
	}
	if f.Result != check.Void {
		e.Outputs = r.appendVariables(e.Outputs, "", m.Nodes[f.Node].B, f.Result)
	}
	m.Reach(f, func(id check.SymbolID, _ syntax.NodeID) {
		if index, ok := r.bindings[id]; r.spend("") && ok {
			e.Bindings = append(e.Bindings, index)
		}
	})
	slices.Sort(e.Bindings)
	return e
}

func (r *wgslReflector) appendVariables(list []Variable, name string, declaration syntax.NodeID, t check.Type) []Variable {
	r.spend(name)
	if r.m.Types[t].Kind == check.Struct {
		for _, member := range r.m.Members(t) {
			list = r.appendVariables(list, member.Name, member.Node, member.Type)
		}
		return list
	}
	io := r.m.IO(declaration)
	v := Variable{Name: name, Type: r.m.TypeName(t), BlendSource: uint32(max(io.BlendSrc, 0))}
	if io.Builtin != nil {
		v.BuiltIn = io.Builtin.Name
	} else {
		v.Location = new(uint32(io.Location))
		r.vertex.add(name, *v.Location, t, r.m.Types[t].Size)
	}
	if io.Interpolation != "perspective" {
		v.Interpolation = io.Interpolation
	}
	return append(list, v)
}
