package loop

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// All lists a module's loops, outer before inner.
func All(m *ir.Module) (loops []ir.ID) {
	for _, f := range m.Functions {
		for v := range m.Inside(f) {
			if m.Op(v) == ir.OpLoop {
				loops = append(loops, v)
			}
		}
	}
	return loops
}

// ToSelection makes a loop run its body at most once. This changes what the shader does.
//
//	loop (i = a) { if c { break x }; continue b }  =>  block { i = a; if c { exit x }; exit undefined }
func ToSelection(m *ir.Module, loop ir.ID) {
	body := m.Body(loop)
	continues, breaks := m.Exits(nil, body), m.Exits(nil, loop)
	var undefined []ir.ID
	for _, result := range m.Joins(nil, loop) {
		if !m.Has(m.Type(result), ir.Opaque) || len(breaks) == 0 {
			undefined = append(undefined, m.Undef(m.Type(result)))
			continue
		}
		// A pointer or handle cannot pass through a phi, so it is made again after the loop.
		at, index := m.AfterJoins(loop), len(undefined)
		m.Become(result, remake(m.Before(at), loop, m.Arg(breaks[0], index)))
		m.Move(result, m.Next(result), at)
		for _, exit := range breaks {
			args := m.Args(exit)
			copy(args[index:], args[index+1:])
			m.TruncateArgs(exit, len(args)-1)
		}
	}
	for _, exit := range continues {
		m.SetTarget(exit, loop)
		m.SetArgs(exit, undefined...)
	}
	for i, param := range m.Joins(nil, body) {
		m.Become(param, m.Arg(body, i))
	}
	for v := m.Next(body); v != body; v = m.Next(v) {
		m.At(v).Flags &^= ir.Continuing
	}
	m.SetOperands(body, nil, nil)
	m.At(loop).Op = ir.OpBlock
	m.Dissolve(loop, m.Exits(nil, loop))
}

// remake builds a value of a loop outside it, with undefined values for the numbers that the loop computed.
func remake(b ir.Builder, loop, v ir.ID) ir.ID {
	m := b.M
	switch {
	case !m.Contains(loop, v):
		return v
	case !m.Has(m.Type(v), ir.Opaque):
		return m.Undef(m.Type(v))
	case m.IsJoin(v):
		label, index := m.JoinIndex(v)
		if m.Op(label) == ir.OpRegion && index < m.NumArgs(label) {
			return remake(b, loop, m.Arg(label, index))
		}
		if exits := m.Exits(nil, label); len(exits) > 0 {
			return remake(b, loop, m.Arg(exits[0], index))
		}
		return m.Undef(m.Type(v))
	case m.Op(v) == spirv.OpVariable:
		return b.Variable(m.Pointee(v), ir.None)
	}
	clone := m.Copy(v)
	for i := range m.NumArgs(v) {
		arg := remake(b, loop, m.Arg(v, i))
		m.Args(clone)[i] = arg
	}
	return b.Insert(clone)
}
