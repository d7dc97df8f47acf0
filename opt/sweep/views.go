package sweep

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A variable that only ever holds a copy of memory that never changes is a view of it: its loads can go
// to the original. Front ends copy whole uniform arrays to index them, converting their layout on the way.
//
//	var copy = uniforms.lights; copy[i]  =>  uniforms.lights[i]

// viewOriginal binds a variable to the original of the value that it is given, if there is one.
func (vs *variables) viewOriginal(variable, value ir.ID) bool {
	m := vs.m
	load, path, ok := analysis.Original(m, value)
	if !ok || m.Effects(load) != ir.Guarded || m.Has(load, ir.NonUniform) || !vs.f.InScope(m.Arg(load, 0)) {
		return false
	}
	pointer, t := m.Arg(load, 0), m.Type(load)
	// Push constants may only be indexed uniformly, and copying them is how a shader gets to use any index.
	// A copy of handles is another matter: it is not legal, and must go.
	if analysis.WantsUniformIndices(m, pointer) && m.StorageClass(pointer) != spirv.StorageClassUniformConstant {
		return false
	}
	args := []ir.ID{pointer}
	for _, index := range path {
		args = append(args, vs.f.Index(index))
		t = m.Part(t, index)
	}
	// An aggregate that is loaded from the original would have the original's layout, and so another type.
	if t != m.Type(value) && vs.survey.local(variable).readsAggregate {
		return false
	}
	vs.f.Flags, vs.hasViews = 0, true
	vs.bind(variable, vs.f.Op(spirv.OpAccessChain, m.Pointer(m.StorageClass(pointer), t), args...))
	return true
}

// retype gives a new access chain the type that its base now leads to, which is another if the base has become a view.
func retype(m *ir.Module, chain ir.ID) ir.ID {
	base := m.Arg(chain, 0)
	if !ir.IsAccessChain(m.Op(chain)) || m.Pointee(base) == ir.None {
		return chain
	}
	if t := analysis.TypeAt(m, m.Pointee(base), m.Args(chain)[1:]); t != m.Pointee(chain) {
		pointer := m.Pointer(m.StorageClass(base), t)
		m.At(chain).Type = pointer
	}
	return chain
}
