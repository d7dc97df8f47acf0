package check

import "github.com/shaderopt/shaderopt/wgsl/syntax"

// GuardedLoops lists the loops to which Chromium adds a 64-bit counter, in the order of the source. It does that so that
// no driver may assume that a loop ends, and spares only those whose end it can see:
//
//	for (var i = start; i < constant; i++)
//
// The comparison may be any inequality, the bound may depend on overrides, and the step may be either one or minus one.
// The body must not assign to the counter or take its address.
func (m *Module) GuardedLoops() (loops []NodeID) {
	changes := make([]uint8, len(m.Symbols)) // of each variable; two stands for more
	for id := range m.Nodes {
		n := &m.Nodes[id]
		if n.Kind == syntax.Assign || n.Kind == syntax.Increment || n.Kind == syntax.Unary && n.Op == syntax.And {
			variable := m.bareSymbol(n.A)
			changes[variable] = min(changes[variable]+1, 2)
		}
	}
	for id := range NodeID(len(m.Nodes)) {
		switch n := &m.Nodes[id]; n.Kind {
		case syntax.Loop, syntax.While:
			loops = append(loops, id)
		case syntax.For:
			if m.Nodes[n.A].Kind != syntax.Var || changes[m.SymbolOf(n.A)] != 1 || !m.countsToConstant(n) {
				loops = append(loops, id)
			}
		}
	}
	return loops
}

// bareSymbol is the symbol that an expression is, or zero if it is more than a name.
func (m *Module) bareSymbol(id NodeID) SymbolID {
	id = m.Bare(id)
	if m.Nodes[id].Kind != syntax.Ident {
		return 0
	}
	return m.SymbolOf(id)
}

func (m *Module) countsToConstant(loop *syntax.Node) bool {
	counter, test := m.SymbolOf(loop.A), &m.Nodes[m.Bare(loop.B)]
	if !m.Symbols[counter].Type.IsInteger() || test.Kind != syntax.Binary || !m.stepsByOne(&m.Nodes[loop.C], counter) {
		return false
	}
	switch test.Op {
	case syntax.Less, syntax.LessEqual, syntax.Greater, syntax.GreaterEqual:
		return m.bareSymbol(test.A) == counter && m.Info[test.B].Stage != Runtime ||
			m.bareSymbol(test.B) == counter && m.Info[test.A].Stage != Runtime
	}
	return false
}

// stepsByOne matches i++, i += 1, i = i + 1 and their kin.
func (m *Module) stepsByOne(update *syntax.Node, counter SymbolID) bool {
	if update.Kind != syntax.Increment && update.Kind != syntax.Assign || m.bareSymbol(update.A) != counter {
		return false
	}
	if update.Kind == syntax.Increment {
		return true
	}
	isOne := func(id NodeID) bool { return m.Info[id].Stage == Constant && m.Int(id) == 1 }
	if update.Op == syntax.Plus || update.Op == syntax.Minus {
		return isOne(update.B)
	}
	sum := &m.Nodes[m.Bare(update.B)]
	if update.Op != 0 && update.Op != syntax.Equal || sum.Kind != syntax.Binary || sum.Op != syntax.Plus && sum.Op != syntax.Minus {
		return false
	}
	return m.bareSymbol(sum.A) == counter && isOne(sum.B) || sum.Op == syntax.Plus && m.bareSymbol(sum.B) == counter && isOne(sum.A)
}
