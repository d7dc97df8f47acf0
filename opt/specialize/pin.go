package specialize

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// PinUniforms replaces what is loaded from the known parts of uniforms by constants. It reports whether code may still
// read such parts by a pointer or a copy that is passed on, or by an index that is not a constant. It is then worth trying again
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
		switch m.Op(v) {
		case spirv.OpUConvert, spirv.OpSConvert, spirv.OpFConvert:
			p.conversion(v)
		case spirv.OpCompositeExtract:
			p.read(v, p.source(v))
		case spirv.OpLoad:
			if target, exact := p.pointee(m.Arg(v, 0)); exact {
				p.read(v, p.source(v))
			} else {
				p.pending = p.pending || p.isKnown(target)
			}
		case spirv.OpFunctionCall:
			for _, arg := range m.Args(v) {
				target, _ := p.pointee(arg)
				p.pending = p.pending || p.isKnown(target)
			}
		}
	}
}

// isKnown reports whether any byte of a part is.
func (p *pinner) isKnown(target part) bool {
	return target.variable != ir.None && p.known.touches(target, p.end(target))
}

// isSmall reports whether a part is worth changing as a whole. A changed copy of an array would have to be kept in memory,
// so what holds one is pinned only where its elements are extracted.
func (p *pinner) isSmall(target part) bool {
	const mostScalars = 64
	measure := p.measure(target.typ)
	return !measure.hasArray && measure.scalars <= mostScalars
}

// read makes a load, or an extraction from one, give the known values. If only some are known, they are inserted into what is loaded:
//
//	x = load p   =>   y = load p; x = insert 4 into y at 1
func (p *pinner) read(load ir.ID, target part) {
	m := p.m
	if !p.isKnown(target) {
		return
	}
	if !p.isSmall(target) {
		p.pending = true
		return
	}
	value := p.constant(target)
	if value == ir.None {
		b := m.Before(load)
		loaded := b.Insert(m.Copy(load))
		value = p.overlay(b, loaded, target)
		if value == loaded {
			m.Remove(loaded)
			return
		}
	}
	m.Become(load, value)
}

// overlay inserts the known parts of target into its value, and returns the new value. It goes one level at a time,
// so that an extraction of any depth finds its part.
func (p *pinner) overlay(b ir.Builder, value ir.ID, target part) ir.ID {
	m := p.m
	loaded := value
	for i := range m.Count(target.typ) {
		inner := p.inner(target, i)
		if !p.isKnown(inner) {
			continue
		}
		known := p.constant(inner)
		if known == ir.None {
			old := b.EmitLits(spirv.OpCompositeExtract, inner.typ, []ir.ID{loaded}, uint32(i))
			known = p.overlay(b, old, inner)
			if known == old {
				m.Remove(old)
				continue
			}
		}
		value = b.EmitLits(spirv.OpCompositeInsert, target.typ, []ir.ID{known, value}, uint32(i))
	}
	return value
}

// constant is the value of a part if all of it is known, and otherwise None.
func (p *pinner) constant(target part) ir.ID {
	m, t := p.m, target.typ
	if m.Has(t, ir.Opaque) {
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
	bits, ok := p.bits(target)
	if !ok {
		return ir.None
	}
	p.relied = append(p.relied, target)
	return p.m.Const(target.typ, bits)
}

// bits is the value of a scalar, if it is known and may become a constant.
func (p *pinner) bits(scalar part) (bits uint64, ok bool) {
	m, width := p.m, p.m.Width(scalar.typ)
	bits, ok = p.known.bits(scalar, width/8)
	// A compiler may assume that no constant is an infinity or a NaN, and may flush a subnormal one. Libraries pass
	// such values in a uniform for that very reason, so they stay there.
	isOdd := ok && m.Op(scalar.typ) == spirv.OpTypeFloat && (!sem.IsFinite(bits, width) || sem.IsSubnormal(bits, width))
	return bits, ok && width >= 8 && !isOdd
}

// conversion pins a narrow number that the module can only load and widen, and of whose type it can have no constant.
func (p *pinner) conversion(v ir.ID) {
	m, t := p.m, p.m.Type(v)
	narrow := p.source(m.Arg(v, 0))
	if narrow.variable == ir.None || !m.IsStorageOnly(narrow.typ) || m.Has(t, ir.Opaque) || m.Width(t) < m.Width(narrow.typ) {
		return
	}
	var scalars []part
	var lanes []ir.ID
	for i := range m.Lanes(t) {
		scalar := p.lane(narrow, i)
		bits, ok := p.bits(scalar)
		if !ok {
			return
		}
		bits, _ = sem.Lane(m.Op(v), m.Width(t), m.Width(narrow.typ), bits, 0, 0)
		scalars = append(scalars, scalar)
		lanes = append(lanes, m.Const(m.Scalar(t), bits))
	}
	p.relied = append(p.relied, scalars...)
	if m.IsVector(t) {
		m.Become(v, m.Composite(t, lanes))
	} else {
		m.Become(v, lanes[0])
	}
}

// functionsOf lists an entry point's function and all that it calls, in the module's order.
func functionsOf(m *ir.Module, entry ir.ID) []ir.ID {
	reached := rewrite.Reached(m, m.Arg(entry, 0))
	return slices.DeleteFunc(slices.Clone(m.Functions), func(f ir.ID) bool { return !reached[f] })
}

// A Mention is an entry point's use of a variable that has pinned bytes.
type Mention struct {
	function ir.ID
	pinned   Byte
}

// Mentions lists them, before pinning, for [KeepMentions]. The WGSL writer keeps its own such list.
func Mentions(m *ir.Module, known Contents) (mentions []Mention) {
	if m.Dialect == ir.WGSL {
		return nil
	}
	firsts := slices.CompactFunc(slices.Clone(known), func(a, b Byte) bool { return a.Variable == b.Variable })
	for _, entry := range m.EntryPoints {
		reached := rewrite.Reached(m, m.Arg(entry, 0))
		for _, first := range firsts {
			if reached[first.Variable] {
				mentions = append(mentions, Mention{m.Arg(entry, 0), first})
			}
		}
	}
	return mentions
}

// KeepMentions gives an entry point an idle load from each pinned variable that it no longer uses. A layout that is derived
// from the shader then still has the binding.
func KeepMentions(m *ir.Module, mentions []Mention) {
	l := newLayout(m)
	for _, mention := range mentions {
		f, variable := mention.function, mention.pinned.Variable
		if m.IsStructured(f) && slices.Contains(m.Globals, variable) && !rewrite.Reached(m, f)[variable] {
			l.loadAt(m.Before(m.Terminator(m.Body(f))), variable, mention.pinned.Offset)
		}
	}
}
