package legalize

import (
	"cmp"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Interpolants gives the InterpolateAt instructions a pointer to an input where they have its value.
func Interpolants(m *ir.Module) {
	for v := range rewrite.Code(m) {
		interpolates := m.Op(v) >= spirv.GLSLInterpolateAtCentroid && m.Op(v) <= spirv.GLSLInterpolateAtOffset
		if !interpolates || m.IsPointer(m.Type(m.Arg(v, 0))) {
			continue
		}
		value := interpolate(m.Before(v), v, m.Arg(v, 0), map[ir.ID]ir.ID{})
		if value != ir.None {
			m.Become(v, value)
		}
	}
}

// interpolate does to each input that a value is made of what the instruction like does. It is None if one part is no input.
func interpolate(b ir.Builder, like, value ir.ID, done map[ir.ID]ir.ID) ir.ID {
	m := b.M
	if pointer := inputOf(b, value); pointer != ir.None {
		v := b.Insert(m.Copy(like))
		m.At(v).Type = m.Type(value)
		m.Args(v)[0] = pointer
		return v
	}
	switch op := m.Op(value); {
	case m.IsConstant(value) || op == spirv.OpUndef:
		return value
	case op != spirv.OpVectorShuffle && op != spirv.OpCompositeConstruct && op != spirv.OpCompositeInsert:
		return ir.None
	}
	v := m.Copy(value)
	for i, arg := range m.Args(value) {
		if done[arg] == ir.None {
			done[arg] = interpolate(b, like, arg, done)
		}
		m.Args(v)[i] = done[arg]
		if done[arg] == ir.None {
			return ir.None
		}
	}
	return b.Insert(v)
}

// inputOf is a pointer to the input that a value was read from, or None.
func inputOf(b ir.Builder, value ir.ID) ir.ID {
	m := b.M
	switch m.Op(value) {
	case spirv.OpLoad:
		if m.StorageClass(m.Arg(value, 0)) == spirv.StorageClassInput {
			return m.Arg(value, 0)
		}
	case spirv.OpCompositeExtract:
		if whole := inputOf(b, m.Arg(value, 0)); whole != ir.None {
			return rewrite.PointerToPart(b, whole, value)
		}
	}
	return ir.None
}

// Interlocks gives each entry point one critical section, entered and left once, around all that it had.
// HLSL compilers wrap every access to a rasterizer-ordered view in its own, but Vulkan allows only one.
func Interlocks(m *ir.Module) {
	marks := map[ir.ID]bool{} // the instructions that begin or end a section, and the functions that reach one
	var all []ir.ID
	for _, f := range m.Functions {
		for _, v := range rewrite.Collect(m, f, spirv.OpBeginInvocationInterlockEXT, spirv.OpEndInvocationInterlockEXT) {
			marks[v], marks[f] = true, true
			all = append(all, v)
		}
	}
	if len(all) == 0 {
		return
	}
	var calls analysis.CallGraph
	calls.Build(m)
	for _, f := range calls.BottomUp {
		var first, last ir.ID // of the instructions at the top level of f that are marks or hold one
		for v := range m.Inside(f) {
			if marks[v] || m.Op(v) == spirv.OpFunctionCall && marks[m.Arg(v, 0)] {
				last = v
				for m.Parent(last) != m.Body(f) {
					last = m.Parent(last)
				}
				first = cmp.Or(first, last)
				marks[f] = true
			}
		}
		if first != ir.None && calls.Of(f).Root {
			enclose(m, f, first, m.AfterJoins(last))
		}
	}
	for _, v := range all {
		m.Remove(v)
	}
}

// enclose puts a section around the code from first to just before end. A return on the way must end it too.
func enclose(m *ir.Module, f, first, end ir.ID) {
	for v := first; v != end; v = m.Step(f, v) {
		if m.IsExitTo(v, f) {
			m.Before(v).Emit(spirv.OpEndInvocationInterlockEXT, ir.None)
		}
	}
	m.Before(first).Emit(spirv.OpBeginInvocationInterlockEXT, ir.None)
	m.Before(end).Emit(spirv.OpEndInvocationInterlockEXT, ir.None)
}
