// Package analysis finds facts about the IR, and changes nothing.
package analysis

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// Values answers questions about integers.
type Values struct {
	M *ir.Module
	// Outside, if not nil, gives what a value outside Scope is known to be. It lets a sweep ask about a
	// loop that it has not evaluated yet, in the light of what it has.
	Outside Resolver
	Scope   ir.ID

	assumed []assumption
	exits   []ir.ID
}

// A Resolver knows what some values have become.
type Resolver interface {
	Resolve(ir.ID) ir.ID
}

// Origin is v seen through copies, and through results to which every exit passes one value.
func (a *Values) Origin(v ir.ID) ir.ID {
	m := a.M
	for {
		if a.Outside != nil && m.Parent(v) != ir.None && !m.Contains(a.Scope, v) {
			return a.Outside.Resolve(v)
		}
		same := ir.None
		switch m.Op(v) {
		case spirv.OpCopyObject:
			same = m.Arg(v, 0)
		case ir.OpResult:
			same = a.onlyArgument(v)
		}
		if same == ir.None {
			return v
		}
		v = same
	}
}

func (a *Values) onlyArgument(result ir.ID) (only ir.ID) {
	m := a.M
	label, index := m.JoinIndex(result)
	if !m.Has(label, ir.Continuing) {
		return ir.None // others are folded by the sweep, or stand for the last trip of a loop
	}
	a.exits = m.Exits(a.exits[:0], label)
	for _, exit := range a.exits {
		if only != ir.None && m.Arg(exit, index) != only {
			return ir.None
		}
		only = m.Arg(exit, index)
	}
	return only
}

const maxTerms = 5

// A Linear is a constant plus multiples of values, in arithmetic that wraps at its Width.
// Its numbers are sign-extended.
type Linear struct {
	Width int
	Const int64
	count int
	terms [maxTerms]Term
}

// A Term is a multiple of a value.
type Term struct {
	Value  ir.ID
	Factor int64
}

// Terms are those with a factor other than zero.
func (l *Linear) Terms() []Term { return l.terms[:l.count] }

// IsConst reports whether there are no terms.
func (l *Linear) IsConst() bool { return l.count == 0 }

// Factor is that of a value.
func (l *Linear) Factor(v ir.ID) int64 {
	for _, t := range l.Terms() {
		if t.Value == v {
			return t.Factor
		}
	}
	return 0
}

func (l *Linear) wrap(n int64) int64 { return sem.Signed(uint64(n)&sem.Mask(l.Width), l.Width) }

// AddTerm adds a multiple of a value, and reports whether there was room.
func (l *Linear) AddTerm(v ir.ID, factor int64) bool {
	i := 0
	for i < l.count && l.terms[i].Value != v {
		i++
	}
	if i == l.count {
		if i == maxTerms {
			return false
		}
		l.terms[i], l.count = Term{Value: v}, i+1
	}
	l.terms[i].Factor = l.wrap(l.terms[i].Factor + factor)
	if l.terms[i].Factor == 0 {
		l.count--
		l.terms[i] = l.terms[l.count]
	}
	return true
}

// Add adds a multiple of another Linear, and reports whether there was room.
func (l *Linear) Add(other *Linear, factor int64) bool {
	l.Const = l.wrap(l.Const + other.Const*factor)
	for _, t := range other.Terms() {
		if !l.AddTerm(t.Value, t.Factor*factor) {
			return false
		}
	}
	return true
}

// Equal reports whether two Linears are the same sum.
func (l *Linear) Equal(other *Linear) bool {
	difference := *l
	return l.Width == other.Width && difference.Add(other, -1) && difference.IsConst() && difference.Const == 0
}

// Linear takes a scalar integer apart as far as it is linear.
func (a *Values) Linear(v ir.ID) Linear {
	l := Linear{Width: a.M.Width(a.M.Type(v))}
	budget := target.LargestLinear
	if !a.addLinear(&l, v, 1, &budget) {
		l = Linear{Width: l.Width}
		l.AddTerm(a.Origin(v), 1)
	}
	return l
}

func (a *Values) addLinear(l *Linear, v ir.ID, factor int64, budget *int) bool {
	m := a.M
	v = a.Origin(v)
	if bits, ok := m.Bits(v); ok {
		l.Const = l.wrap(l.Const + int64(bits)*factor)
		return true
	}
	*budget--
	if *budget < 0 {
		return l.AddTerm(v, factor)
	}
	switch op, args := m.Op(v), m.Args(v); op {
	case spirv.OpIAdd:
		return a.addLinear(l, args[0], factor, budget) && a.addLinear(l, args[1], factor, budget)
	case spirv.OpISub:
		return a.addLinear(l, args[0], factor, budget) && a.addLinear(l, args[1], -factor, budget)
	case spirv.OpSNegate:
		return a.addLinear(l, args[0], -factor, budget)
	case spirv.OpBitcast:
		if m.Op(m.Type(args[0])) == spirv.OpTypeInt {
			return a.addLinear(l, args[0], factor, budget)
		}
	case spirv.OpIMul:
		for i, arg := range args {
			if bits, ok := m.Bits(a.Origin(arg)); ok {
				return a.addLinear(l, args[1-i], factor*int64(bits), budget)
			}
		}
	case spirv.OpShiftLeftLogical:
		if bits, ok := m.Bits(a.Origin(args[1])); ok && bits < uint64(l.Width) {
			return a.addLinear(l, args[0], factor<<bits, budget)
		}
	}
	return l.AddTerm(v, factor)
}

// IsInt reports whether v is a scalar integer that can take part in arithmetic.
func IsInt(m *ir.Module, v ir.ID) bool {
	return m.Op(m.Type(v)) == spirv.OpTypeInt && !m.Has(m.Type(v), ir.Opaque)
}
