package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/sweep"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Arms that end alike share their end, and the If yields the operands in which they differed.
//
//	r = if c { f(a, x) } else { f(b, x) }  =>  r = f(if c { a } else { b }, x)

// A pair is a value of the first arm, and its counterpart in the second.
type pair = [2]ir.ID

// A tailMerger holds a tail: the end of both arms, from a pair of instructions on.
type tailMerger struct {
	first pair
	words int // of one arm's
	// needs are the pairs that the tail or the If's results take from before the tail.
	needs []need

	forSpeed bool
}

type need struct {
	pair
	fixed bool  // no phi may stand for it, so the tail must grow to hold it
	join  ir.ID // that yields it
}

// merge takes an If that only the ends of its arms exit to, and reports whether it changed it.
func (t *tailMerger) merge(c *pass.Context, f *fold.Folder, construct ir.ID) bool {
	m := c.M
	exits := analysis.ArmEnds(m, construct)
	if m.Op(m.Prev(exits[0])) != m.Op(m.Prev(exits[1])) || m.NumArgs(exits[0]) > target.MostTailOperands {
		return false
	}
	// A wave runs only one arm of a uniform branch, so merging would only add the moves and selects for what differs.
	t.forSpeed = c.Goal == pass.Speed || c.Target.NestsExpressions()
	if t.forSpeed && analysis.Uniform(m, m.Arg(construct, 0)) {
		return false
	}
	best := t.bestTail(c, f, construct, exits)
	if best == exits {
		return false
	}
	t.start(m, exits)
	for t.first != best {
		t.grow(m)
	}
	t.sink(m, construct, exits)
	return true
}

// bestTail tries each length of tail, and returns the start of the one that saves the most words.
func (t *tailMerger) bestTail(c *pass.Context, f *fold.Folder, construct ir.ID, exits pair) (best pair) {
	m, perPhi := c.M, target.PhiWords
	if c.Goal == pass.Speed {
		perPhi *= 2 // it also takes a register and a move
	}
	isFixed := func(n need) bool { return n.fixed }
	needsPhi := func(n need) bool { return !f.CanSelect(m.Type(n.pair[0])) }

	t.start(m, exits)
	best = exits
	bestSaving, results := 0, len(t.needs)
	for t.grow(m) {
		saving := t.words - perPhi*(len(t.needs)-results)
		if saving+target.IfWords <= bestSaving || slices.ContainsFunc(t.needs, isFixed) {
			continue
		}
		// If what is left of the arms is cheap, the next sweep removes the If altogether.
		if sweep.CheapArms(c, construct, t.first, len(t.needs)) && !slices.ContainsFunc(t.needs, needsPhi) {
			saving += target.IfWords
		}
		if saving > bestSaving {
			best, bestSaving = t.first, saving
		}
	}
	return best
}

func operandPair(m *ir.Module, users pair, i int) pair {
	return pair{m.Arg(users[0], i), m.Arg(users[1], i)}
}

func (t *tailMerger) start(m *ir.Module, exits pair) {
	t.first, t.words, t.needs = exits, 0, t.needs[:0]
	for i := range m.NumArgs(exits[0]) {
		t.need(operandPair(m, exits, i))
	}
}

func (t *tailMerger) find(p pair) int {
	return slices.IndexFunc(t.needs, func(n need) bool { return n.pair == p })
}

func (t *tailMerger) need(p pair) *need {
	i := t.find(p)
	if i < 0 {
		i = len(t.needs)
		t.needs = append(t.needs, need{pair: p})
	}
	return &t.needs[i]
}

// grow takes in the instructions before the tail, if they are alike. If not, it may spoil the tail.
func (t *tailMerger) grow(m *ir.Module) bool {
	p := pair{m.Prev(t.first[0]), m.Prev(t.first[1])}
	// If the tail needs one of the two and not the other in the same place, one instruction cannot stand for both.
	mismatched := func(n need) bool { return (n.pair[0] == p[0]) != (n.pair[1] == p[1]) }
	if !canShare(m, p) || slices.ContainsFunc(t.needs, mismatched) {
		return false
	}
	if i := t.find(p); i >= 0 {
		t.needs = slices.Delete(t.needs, i, i+1)
	}
	for i := range m.NumArgs(p[0]) {
		if operands := operandPair(m, p, i); operands[0] != operands[1] {
			n := t.need(operands)
			n.fixed = n.fixed || !t.mayVary(m, p[0], i, operands)
		}
	}
	t.first, t.words = p, t.words+m.Words(p[0])
	return len(t.needs) <= target.MostTailOperands
}

// canShare reports whether one instruction after the If can do the work of both.
func canShare(m *ir.Module, p pair) bool {
	x, y := m.At(p[0]), m.At(p[1])
	switch {
	case x.Op != y.Op || x.Op >= ir.OpRegion || x.Op == spirv.OpVariable || x.Type != y.Type,
		(x.Flags^y.Flags)&ir.ValueFlags != 0 || x.Flags&(ir.Decorated|ir.NonUniform) != 0,
		m.NumArgs(p[0]) != m.NumArgs(p[1]) || !slices.Equal(m.Lits(p[0]), m.Lits(p[1])),
		(m.Effects(p[0])|m.Effects(p[1]))&(ir.Ordered|ir.Convergent) != 0:
		return false
	case ir.IsAccessChain(x.Op) || x.Op == spirv.OpLoad || x.Op == spirv.OpStore:
		// An index may be uniform in each arm, but not across them.
		return !analysis.WantsUniformIndices(m, m.Arg(p[0], 0))
	}
	return true
}

// mayVary reports whether a user's operand may be chosen at run time, and at no loss.
func (t *tailMerger) mayVary(m *ir.Module, user ir.ID, i int, operands pair) bool {
	x, y := m.At(operands[0]), m.At(operands[1])
	if x.Type != y.Type || m.Has(x.Type, ir.Opaque) || m.IsAggregate(x.Type) || (x.Flags|y.Flags)&ir.NonUniform != 0 {
		return false
	}
	atModuleLevel := x.Parent == ir.None || y.Parent == ir.None
	switch op := m.Op(user); {
	case op == spirv.OpStore:
		return true
	case op == spirv.OpFunctionCall:
		return i > 0
	case op == spirv.OpImageSampleExplicitLod || op == spirv.OpImageFetch:
		return i == 1 // the coordinate
	case m.Effects(user) != 0:
		return false
	case t.forSpeed && (isUnfolded(m, operands[0], target.DeepestUnfolded) || isUnfolded(m, operands[1], target.DeepestUnfolded)):
		return false // the driver will fold it, and perhaps all that follows
	case ir.IsAccessChain(op) || target.IsDear(m, user):
		return !atModuleLevel // a driver makes much of a constant index, divisor or exponent
	}
	return true
}

// isUnfolded matches what is computed from constants alone, but left to the driver, such as log2(0) + 1.
func isUnfolded(m *ir.Module, v ir.ID, depth int) bool {
	isUnknown := func(arg ir.ID) bool { return !m.IsConstant(arg) && !isUnfolded(m, arg, depth-1) }
	return depth > 0 && m.Parent(v) != ir.None && m.Op(v) < ir.OpRegion && m.NumArgs(v) > 0 && !slices.ContainsFunc(m.Args(v), isUnknown)
}

// sink moves the first arm's tail behind the If, and drops the second's.
func (t *tailMerger) sink(m *ir.Module, construct ir.ID, exits pair) {
	end := m.AfterJoins(construct)
	results := m.Next(construct)
	for i := range t.needs {
		n := &t.needs[i]
		n.join = m.Before(results).Insert(m.NewJoin(construct, m.Type(n.pair[0])))
		m.At(n.join).Flags = m.At(n.pair[0]).Flags & m.At(n.pair[1]).Flags & ir.Relaxed
	}
	behind := func(operands pair) ir.ID {
		if i := t.find(operands); i >= 0 {
			return t.needs[i].join
		}
		return operands[0]
	}
	for p := t.first; p != exits; {
		next := pair{m.Next(p[0]), m.Next(p[1])}
		for i := range m.NumArgs(p[0]) {
			m.Args(p[0])[i] = behind(operandPair(m, p, i))
		}
		m.Move(p[0], next[0], results)
		m.Remove(p[1])
		p = next
	}
	for i, result := 0, results; result != end; i, result = i+1, m.Next(result) {
		m.Become(result, behind(operandPair(m, exits, i)))
	}
	for arm, exit := range exits {
		m.TruncateArgs(exit, 0)
		for _, n := range t.needs {
			m.AppendArg(exit, n.pair[arm])
		}
	}
}
