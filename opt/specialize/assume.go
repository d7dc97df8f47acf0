package specialize

import (
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Assume prepares a module for an estimate of what it costs while its uniforms have some values, which no compiler knows.
// Branches, and the counters of loops, get the values as constants, so the estimate sees which arms run and how often.
// All other code still loads and computes them. The module is fit for nothing else afterwards.
//
// Without this a loop of unknown length would count as a few trips, and would seem to cost more once its length was pinned.
func Assume(m *ir.Module, known Contents) {
	if len(known) == 0 {
		return
	}
	a := assumer{pinner: pinner{layout: newLayout(m), known: known}}
	a.values.Clear(m)
	a.folder.Reset(m, false, target.SPIRV)
	a.folder.At = m.NewRegion(ir.None) // for what does not fold
	for v := range rewrite.Code(m) {
		if value := a.evaluate(v); value != ir.None {
			a.values.Set(v, value)
		}
		if !steers(m.Op(v)) {
			continue
		}
		for i, arg := range m.Args(v) {
			if value := a.values.Get(arg); m.IsConstant(value) {
				m.Args(v)[i] = value
			}
		}
	}
}

type assumer struct {
	pinner
	folder fold.Folder
	values ir.Table[ir.ID] // a constant, or a composite with some constant parts
}

// steers reports whether an operation may choose a path or count trips. Each of these costs the same with a constant operand.
func steers(op spirv.Op) bool {
	switch op {
	case ir.OpIf, ir.OpSwitch, ir.OpRegion, spirv.OpIAdd, spirv.OpISub, spirv.OpFAdd, spirv.OpFSub:
		return true
	}
	return op >= spirv.OpIEqual && op <= spirv.OpFUnordGreaterThanEqual
}

// evaluate returns what is known of a value, or None.
func (a *assumer) evaluate(v ir.ID) ir.ID {
	m, op := a.m, a.m.Op(v)
	switch loaded := a.source(v); {
	case loaded.variable != ir.None:
		if !a.isKnown(loaded) || !a.isSmall(loaded) {
			return ir.None
		}
		if value := a.constant(loaded); value != ir.None {
			return value
		}
		return a.overlay(ir.Builder{M: m, At: a.folder.At}, v, loaded)
	case op == ir.OpResult:
		construct, index := m.JoinIndex(v)
		if m.Op(construct) != ir.OpIf || !m.IsConstant(m.Arg(construct, 0)) {
			return ir.None
		}
		condition, _ := m.Bits(m.Arg(construct, 0))
		if exit := m.Terminator(m.Region(construct, int(1-condition))); m.IsExitTo(exit, construct) {
			return a.valueOf(m.Arg(exit, index))
		}
	case isPure(m, v) && op != spirv.OpLoad && !m.Has(m.Type(v), ir.Opaque):
		args, anyKnown := make([]ir.ID, m.NumArgs(v)), false
		for i, arg := range m.Args(v) {
			args[i] = a.valueOf(arg)
			anyKnown = anyKnown || args[i] != arg
		}
		if !anyKnown {
			return ir.None
		}
		if value := a.folder.OpLits(op, m.Type(v), args, m.Lits(v)); m.IsConstant(value) || !m.IsScalar(m.Type(v)) {
			return value
		}
	}
	return ir.None
}

func (a *assumer) valueOf(v ir.ID) ir.ID {
	if value := a.values.Get(v); value != ir.None {
		return value
	}
	return v
}
