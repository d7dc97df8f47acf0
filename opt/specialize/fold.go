package specialize

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Fold evaluates each OpSpecConstantOp and OpSpecConstantComposite whose operands are known, and puts
// the value wherever it is used: in code, types and execution modes.
func Fold(m *ir.Module) { propagate(m, true) }

// propagate replaces the constants among the module's Globals by interned ones.
func propagate(m *ir.Module, folds bool) {
	f := folder{m: m, folds: folds, to: ir.Fit(m, []ir.ID(nil)), listed: ir.Fit(m, []bool(nil))}
	f.rules.Reset(m, false, target.SPIRV)
	f.rules.At = m.NewRegion(ir.None) // for what does not fold
	for _, v := range m.Globals {
		f.listed[v] = true
	}
	// Operands have lower IDs than what is interned from them, so one walk settles types and constants.
	for v := range ir.ID(len(f.to)) {
		f.to[v] = f.settle(v)
	}
	for v := range ir.ID(len(f.to)) {
		if f.to[v] == v {
			f.substitute(v)
		}
	}
	m.Globals = slices.DeleteFunc(m.Globals, func(v ir.ID) bool { return f.to[v] != v && !m.Has(v, ir.Decorated) })
	for v := range rewrite.Code(m) {
		if m.Op(v) == spirv.OpCopyLogical && m.Type(v) == m.Type(m.Arg(v, 0)) {
			m.At(v).Op = spirv.OpCopyObject
		}
	}
}

type folder struct {
	m      *ir.Module
	folds  bool
	rules  fold.Folder
	to     []ir.ID // what stands for each Inst, once it is settled
	listed []bool
}

func (f *folder) get(v ir.ID) ir.ID {
	if int(v) < len(f.to) && f.to[v] != ir.None {
		return f.to[v]
	}
	return v
}

func (f *folder) isStale(v ir.ID) bool {
	stale := func(operand ir.ID) bool { return f.get(operand) != operand }
	return stale(f.m.Type(v)) || slices.ContainsFunc(f.m.Args(v), stale)
}

func (f *folder) substitute(v ir.ID) {
	f.m.At(v).Type = f.get(f.m.Type(v))
	for i, arg := range f.m.Args(v) {
		f.m.Args(v)[i] = f.get(arg)
	}
}

func (f *folder) settle(v ir.ID) ir.ID {
	m := f.m
	if f.listed[v] {
		f.substitute(v)
		return f.evaluate(v)
	}
	entry := m.Op(v).Entry()
	interned := m.IsConstant(v) || m.Op(v) == spirv.OpUndef || entry != nil && entry.Class == spirv.ClassTypeDeclaration
	if !interned || m.Has(v, ir.Forward) || m.Parent(v) != ir.None || !f.isStale(v) {
		return v
	}
	changed := m.Copy(v)
	f.substitute(changed)
	return m.Unique(changed)
}

// evaluate is the interned constant that equals one of the module's Globals, or else v. It makes v
// ordinary too, since a decoration such as WorkgroupSize keeps it in the module.
func (f *folder) evaluate(v ir.ID) ir.ID {
	m, value := f.m, v
	unknown := func(operand ir.ID) bool { return !m.IsConstant(operand) && m.Op(operand) != spirv.OpUndef }
	switch op := m.Op(v); {
	case slices.ContainsFunc(m.Args(v), unknown), !f.folds && !m.IsConstant(v):
	case op == spirv.OpSpecConstantOp:
		value = f.rules.OpLits(spirv.Op(m.Lit(v, 0)), m.Type(v), m.Args(v), m.Lits(v)[1:])
	case op == spirv.OpSpecConstantComposite:
		value = m.Composite(m.Type(v), m.Args(v))
	case m.IsConstant(v) && op != spirv.OpConstantNull:
		value = m.Intern(op, m.Type(v), m.Args(v), m.Lits(v))
	}
	if value == v || !m.IsConstant(value) {
		return v
	}
	m.At(v).Op = m.Op(value)
	m.SetOperands(v, m.Args(value), m.Lits(value))
	return value
}
