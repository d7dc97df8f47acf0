package specialize

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// longestOverlaid is the longest array whose known elements are put into a load of all of it.
const longestOverlaid = 1 << 14

// PinUniforms replaces what is loaded from the known parts of uniforms by constants. It reports whether code may still
// read such parts by a pointer that is passed on or by an index that is not a constant. It is then worth trying again
// after inlining and unrolling. What is never replaced reads the buffer, which holds the same values.
func PinUniforms(m *ir.Module, known Contents) (pending bool) {
	if len(known) == 0 {
		return false
	}
	p := pinner{layout: newLayout(m), known: known}
	for _, f := range m.Functions {
		p.function(f)
	}
	return p.pending
}

type pinner struct {
	*layout
	known   Contents
	pending bool
	// relied lists the scalars that have been replaced, each as often as it was.
	relied []part
}

func (p *pinner) function(f ir.ID) {
	m := p.m
	if !m.IsStructured(f) {
		return
	}
	for v := range m.Inside(f) {
		op := m.Op(v)
		if op != spirv.OpLoad && op != spirv.OpFunctionCall {
			continue
		}
		for _, arg := range m.Args(v) {
			target, exact := p.pointee(arg)
			switch {
			case target.variable == ir.None || !p.known.touches(target, p.end(target)):
			case op != spirv.OpLoad || !exact:
				p.pending = true
			case m.Effects(v)&ir.Ordered == 0:
				p.load(v, target)
			}
		}
	}
}

// load makes a load give the known values. If only some are known, they are inserted into what is loaded:
//
//	x = load p   =>   y = load p; x = insert 4 into y at 1
func (p *pinner) load(load ir.ID, target part) {
	m := p.m
	value := p.constant(target)
	if value == ir.None {
		b := m.Before(load)
		loaded := b.Insert(m.Copy(load))
		value = p.overlay(b, loaded, target, nil)
		if value == loaded {
			m.Remove(loaded)
			return
		}
	}
	m.Become(load, value)
}

// overlay inserts the known parts of target, which lies at a path in a value, and returns the new value.
func (p *pinner) overlay(b ir.Builder, value ir.ID, target part, path []uint32) ir.ID {
	m := p.m
	if m.Count(target.typ) > longestOverlaid {
		return value
	}
	for i := range m.Count(target.typ) {
		inner, innerPath := p.inner(target, i), append(slices.Clip(path), uint32(i))
		if !p.known.touches(inner, p.end(inner)) {
			continue
		}
		if constant := p.constant(inner); constant != ir.None {
			value = b.EmitLits(spirv.OpCompositeInsert, m.Type(value), []ir.ID{constant, value}, innerPath...)
		} else {
			value = p.overlay(b, value, inner, innerPath)
		}
	}
	return value
}

// constant is the value of a part if all of it is known, and otherwise None.
func (p *pinner) constant(target part) ir.ID {
	m, t := p.m, target.typ
	if m.Has(t, ir.Opaque) || m.Count(t) > longestOverlaid {
		return ir.None
	}
	if m.IsScalar(t) {
		return p.scalar(target)
	}
	var parts []ir.ID
	relied := len(p.relied)
	for i := range m.Count(t) {
		parts = append(parts, p.constant(p.inner(target, i)))
		if parts[i] == ir.None {
			p.relied = p.relied[:relied]
			return ir.None
		}
	}
	if len(parts) == 0 {
		return ir.None
	}
	return m.Composite(t, parts)
}

func (p *pinner) scalar(target part) ir.ID {
	m, width := p.m, p.m.Width(target.typ)
	bits, ok := p.known.bits(target, width/8)
	if !ok || width < 8 {
		return ir.None
	}
	// A compiler may assume that no constant is an infinity or a NaN, and may flush a subnormal one. Libraries pass
	// such values in a uniform for that very reason, so they stay there.
	if m.Op(target.typ) == spirv.OpTypeFloat && (!sem.IsFinite(bits, width) || sem.IsSubnormal(bits, width)) {
		return ir.None
	}
	p.relied = append(p.relied, target)
	return m.Const(target.typ, bits)
}

// functionsOf lists an entry point's function and all that it calls, in the module's order.
func functionsOf(m *ir.Module, entry ir.ID) []ir.ID {
	reached := rewrite.Reached(m, m.Arg(entry, 0))
	return slices.DeleteFunc(slices.Clone(m.Functions), func(f ir.ID) bool { return !reached[f] })
}
