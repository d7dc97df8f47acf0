package read

import (
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// global declares a module-scope variable.
func (r *Reader) global(symbol check.SymbolID) ir.ID {
	m, s := r.m, &r.src.Symbols[symbol]
	p := r.form.variable(s)
	r.symbols[symbol] = p
	r.name(p.id, s.Node)
	if s.IsResource() {
		m.Decorate(p.id, spirv.DecorationDescriptorSet, s.Group)
		m.Decorate(p.id, spirv.DecorationBinding, s.Binding)
	}
	access := r.src.Types[s.Type].Access
	if s.Space == check.Storage {
		access = s.Access
	}
	r.decorateAccess(p.id, access)
	r.form.finishVariable(p.id, s, access)
	if s.Access == check.Read {
		m.At(p.id).Flags |= ir.ReadOnly
	}
	if access != 0 {
		m.At(p.id).Flags |= ir.Restrict
	}
	return m.Add(p.id)
}

func (r *Reader) newGlobal(class uint32, pointee, initializer ir.ID) ir.ID {
	var args []ir.ID
	if initializer != ir.None {
		args = []ir.ID{initializer}
	}
	return r.m.New(spirv.OpVariable, r.m.Pointer(class, pointee), args, []uint32{class})
}

// initialized declares a variable with the value that it starts with, unless it is a resource.
func (r *Reader) initialized(s *check.Symbol, pointee ir.ID) place {
	initializer := ir.None
	switch init := r.src.Nodes[s.Node].C; {
	case s.Space > check.Workgroup:
	case init != 0:
		initializer = r.value(init)
	default:
		initializer = r.m.Null(pointee)
	}
	return place{id: r.newGlobal(storageClasses[s.Space], pointee, initializer)}
}

func (r *Reader) decorateAccess(v ir.ID, access check.Access) {
	switch access {
	case check.Read:
		r.m.Decorate(v, spirv.DecorationNonWritable)
	case check.Write:
		r.m.Decorate(v, spirv.DecorationNonReadable)
	}
}

// overrides declares them all, whether used or not: a pipeline may set any of them.
func (r *Reader) overrides() {
	for symbol := range r.src.Globals {
		s := &r.src.Symbols[symbol]
		if s.Kind != syntax.Override {
			continue
		}
		o := wgsl.Override{Name: strings.Clone(r.src.Word(s.Node)), ID: int(s.ID), Constant: r.override(symbol)}
		if init := r.src.Nodes[s.Node].C; init != 0 {
			o.Default = r.value(init)
		}
		r.Program.Overrides = append(r.Program.Overrides, o)
	}
	r.form.finishOverrides()
}

// override returns the module-level value of an override.
func (r *Reader) override(symbol check.SymbolID) ir.ID {
	if v := r.symbols[symbol].id; v != ir.None {
		return v
	}
	s := &r.src.Symbols[symbol]
	t := r.typeOf(s.Type)
	v := r.form.overrideValue(s)
	if r.m.IsConstant(v) {
		v = r.m.Add(r.m.New(r.m.Op(v)-spirv.OpConstantTrue+spirv.OpSpecConstantTrue, t, nil, r.m.Lits(v)))
		r.m.SetName(v, r.src.Word(s.Node))
	}
	r.symbols[symbol].id = v
	return v
}

// extent returns the override expression that sizes an array or a workgroup, from any place.
func (r *Reader) extent(id nodeID) ir.ID {
	at := r.b.At
	r.b.At = ir.None
	v := r.value(id)
	r.b.At = at
	if r.vulkan.needsCode[v] {
		r.refuse(id, "Vulkan cannot compute this size from overrides; pin them with --set")
	}
	return v
}

// specConstantOp makes an expression of overrides.
func (r *Reader) specConstantOp(op spirv.Op, t ir.ID, args []ir.ID, lits []uint32) ir.ID {
	if op == spirv.OpCompositeConstruct {
		return r.m.Intern(spirv.OpSpecConstantComposite, t, r.flattened(t, args), nil)
	}
	return r.m.Intern(spirv.OpSpecConstantOp, t, args, append([]uint32{uint32(op)}, lits...))
}

// flattened gives each component of a vector an operand of its own, as a constant must have.
func (r *Reader) flattened(t ir.ID, parts []ir.ID) (flat []ir.ID) {
	for _, part := range append([]ir.ID(nil), parts...) {
		if !r.m.IsVector(t) || !r.m.IsVector(r.m.Type(part)) {
			flat = append(flat, part)
			continue
		}
		for i := range r.m.Lanes(r.m.Type(part)) {
			flat = append(flat, r.extract(part, i))
		}
	}
	return flat
}
