package check

import (
	"strconv"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// construct says which jumps the enclosing statements allow.
type construct struct {
	canBreak, canContinue, inContinuing bool
}

// loop remembers a loop's first continue, which must not skip a declaration that continuing uses.
type loop struct {
	firstContinue NodeID
	skipsFrom     SymbolID
}

func (c *checker) block(id NodeID) Behavior {
	mark := c.openScope()
	behavior := c.statements(id)
	c.closeScope(mark)
	return behavior
}

// statements checks a block, with any attributes, in the current scope.
func (c *checker) statements(id NodeID) Behavior {
	c.nest(id)
	outer, block := c.filters, c.Bare(id)
	if block != id {
		c.attributes(id, 1<<attrDiagnostic)
	}
	behavior, hasWarned := Next, false
	for stmt := c.Nodes[block].A; stmt != 0; stmt = c.Nodes[stmt].Next {
		if behavior&Next == 0 && !hasWarned && c.Nodes[stmt].Kind != syntax.Continuing {
			c.warn(c.ErrorAtToken(c.Nodes[stmt].First, "this code is unreachable"), wgsl.Warning)
			hasWarned = true
		}
		switch b := c.statement(stmt); {
		case behavior&Next != 0:
			behavior = behavior&^Next | b
		case c.Nodes[stmt].Kind == syntax.Continuing && behavior&Continues != 0:
			behavior |= b
		}
	}
	c.filters = outer
	c.stmtDepth--
	c.Info[id].Ref, c.Info[block].Ref = uint32(behavior), uint32(behavior)
	return behavior
}

// nest enters a statement. Chromium counts each block, case and else-if as a level too.
func (c *checker) nest(id NodeID) {
	c.stmtDepth++
	if c.stmtDepth > MaxStatementDepth {
		c.failName(id, "statements nest more than "+strconv.Itoa(MaxStatementDepth)+" levels deep")
	}
}

func (c *checker) statement(id NodeID) Behavior {
	var behavior Behavior
	switch n := &c.Nodes[id]; n.Kind {
	case syntax.Block:
		return c.block(id)
	case syntax.Continuing:
		behavior = c.continuing(n)
	case syntax.Attributed:
		outer := c.filters
		c.attributes(id, 1<<attrDiagnostic)
		behavior = c.statement(n.B)
		c.filters = outer
	case syntax.Var, syntax.Let, syntax.Const:
		c.nest(id)
		c.local(id)
		c.stmtDepth--
		return Next
	default:
		c.nest(id)
		behavior = c.action(id)
		c.stmtDepth--
	}
	c.Info[id].Ref = uint32(behavior)
	return behavior
}

func (c *checker) local(id NodeID) {
	var s Symbol
	switch c.Nodes[id].Kind {
	case syntax.Var:
		c.variable(id, &s)
	case syntax.Let:
		c.let(id, &s)
	default:
		c.constant(id, &s)
	}
	c.declare(id, s)
}

// action checks a statement that declares nothing.
func (c *checker) action(id NodeID) Behavior {
	switch n := &c.Nodes[id]; n.Kind {
	case syntax.Assign:
		c.assign(id)
	case syntax.Increment:
		t, below := c.target(n.A, ReadWrite), c.Nodes[c.Bare(n.A)].A
		if !concreteInts.has(t) || c.Info[below].Class == IsSwizzle {
			c.fail(n.A, "only an integer variable can be incremented or decremented")
		}
	case syntax.CallStmt:
		c.callStatement(n.A)
	case syntax.ConstAssert:
		c.constAssert(id)
	case syntax.Discard:
		c.onlyIn(wgsl.Fragment, id)
	case syntax.If:
		return c.ifStatement(n)
	case syntax.Switch:
		return c.switchStatement(id)
	case syntax.Loop, syntax.For, syntax.While:
		return c.loopStatement(id)
	default:
		return c.jump(id)
	}
	return Next
}

func (c *checker) jump(id NodeID) Behavior {
	n := &c.Nodes[id]
	switch {
	case n.Kind == syntax.BreakIf:
		c.condition(n.A)
		return Breaks | Next
	case n.Kind == syntax.Break && c.within.canBreak:
		return Breaks
	case n.Kind == syntax.Continue && c.within.canContinue:
		if c.loop.firstContinue == 0 {
			c.loop = loop{id, SymbolID(len(c.Symbols))}
		}
		return Continues
	case c.within.inContinuing:
		c.failName(id, c.named(id)+" cannot leave a continuing block")
	case n.Kind != syntax.Return:
		c.failName(id, c.named(id)+" has nothing to leave here")
	}
	t := Void
	if n.A != 0 {
		t = c.value(n.A)
	}
	if !c.converts(t, c.fn.Result) {
		c.failName(id, c.named(c.fn.Node)+" returns "+c.quoted(c.fn.Result)+", not "+c.quoted(t))
	}
	c.convert(n.A, c.fn.Result)
	return Returns
}

func (c *checker) condition(id NodeID) {
	if t := c.value(id); t != Bool {
		c.fail(id, "a condition must be 'bool', not "+c.quoted(t))
	}
}

func (c *checker) assign(id NodeID) {
	n := &c.Nodes[id]
	switch {
	case n.A == 0:
		c.convert(n.B, c.concrete(c.value(n.B)))
	case n.Op == syntax.Equal:
		to, from := c.target(n.A, Write), c.value(n.B)
		if !c.converts(from, to) {
			c.failName(id, "cannot assign "+c.quoted(from)+" to "+c.quoted(to))
		}
		c.convert(n.B, to)
	default:
		to := c.target(n.A, ReadWrite)
		c.value(n.B)
		if from := c.operands(id); from != to {
			c.failName(id, "cannot assign "+c.quoted(from)+" to "+c.quoted(to))
		}
	}
}

// target checks the left side of an assignment, and returns the type stored there.
func (c *checker) target(id NodeID, access Access) Type {
	c.expr(id)
	info := &c.Info[id]
	switch {
	case info.Space == 0:
		c.fail(id, "cannot assign to '"+c.Text(id)+"', which is a value and not a variable")
	case info.Access != ReadWrite:
		c.fail(id, "cannot assign to '"+c.Text(id)+"', which is read-only")
	case c.has(info.Type, notConstructible):
		c.fail(id, "cannot assign to a value of type "+c.quoted(info.Type))
	}
	if _, swizzle := c.Swizzled(id); swizzle.repeats() {
		c.fail(id, "cannot assign to a swizzle that repeats a component")
	}
	c.access(id, access)
	return info.Type
}

// Swizzled returns the vector in memory below a chain of swizzles, and what the chain selects from
// it. Any other reference is returned with an empty Swizzle.
func (m *Module) Swizzled(id NodeID) (vector NodeID, s Swizzle) {
	id = m.Bare(id)
	if m.Nodes[id].Kind != syntax.Member || m.Info[id].Class == IsValue {
		return id, 0
	}
	outer := Swizzle(m.Info[id].Ref)
	vector, inner := m.Swizzled(m.Nodes[id].A)
	if inner == 0 {
		return vector, outer
	}
	s = outer &^ 0xff
	for i := range outer.Len() {
		s |= Swizzle(inner.At(int(outer.At(i)))) << (2 * i)
	}
	return vector, s
}

func (s Swizzle) repeats() bool {
	seen := 0
	for i := range s.Len() {
		if seen>>s.At(i)&1 != 0 {
			return true
		}
		seen |= 1 << s.At(i)
	}
	return false
}

func (c *checker) callStatement(call NodeID) {
	c.expr(call)
	mustUse := true
	switch callee := &c.Info[c.Nodes[call].A]; callee.Class {
	case IsFunc:
		mustUse = c.Callee(call).mustUse
	case IsBuiltin:
		mustUse = c.Info[call].Type != Void && !BuiltinID(callee.Ref).IsAtomic()
	}
	if mustUse {
		c.fail(call, "the result of "+c.named(call)+" must be used")
	}
}

func (c *checker) ifStatement(n *syntax.Node) Behavior {
	c.condition(n.A)
	behavior, otherwise := c.block(n.B), Next
	if n.C != 0 {
		otherwise = c.statement(n.C)
	}
	return behavior | otherwise
}

func (c *checker) switchStatement(id NodeID) Behavior {
	n := &c.Nodes[id]
	t := c.value(n.A)
	if !integers.has(t) {
		c.fail(n.A, "a switch needs an integer, not "+c.quoted(t))
	}
	c.checkSelectors(id, t)
	outer, filters := c.within, c.filters
	c.attributeList(n.C, 1<<attrDiagnostic)
	c.within.canBreak = true
	var behavior Behavior
	for clause := range c.List(n.B) {
		c.nest(clause)
		behavior |= c.block(c.Nodes[clause].B)
		c.stmtDepth--
	}
	c.within, c.filters = outer, filters
	if behavior&Breaks != 0 {
		behavior = behavior&^Breaks | Next
	}
	return behavior
}

func (c *checker) checkSelectors(id NodeID, t Type) {
	each := func(visit func(NodeID)) {
		for clause := range c.List(c.Nodes[id].B) {
			for selector := range c.List(c.Nodes[clause].A) {
				visit(selector)
			}
		}
	}
	defaults, count := 0, 0
	each(func(selector NodeID) {
		count++
		if c.Nodes[selector].Kind == syntax.Default {
			defaults++
			return
		}
		t = commonScalar(t, c.value(selector))
		if !integers.has(t) {
			c.fail(selector, "a case must have the type of the switch's selector")
		}
		c.checkStage(selector, Constant, "a case")
	})
	if defaults != 1 || count > MaxCases {
		c.failName(id, "a switch needs exactly one default, and has at most "+plural(MaxCases, "case"))
	}
	t = c.concrete(t)
	c.convert(c.Nodes[id].A, t)
	c.seen.restart()
	each(func(selector NodeID) {
		if c.Nodes[selector].Kind == syntax.Default {
			return
		}
		c.convert(selector, t)
		if c.seen.repeats(uint64(c.Int(selector))) {
			c.fail(selector, "another case has this value")
		}
	})
}

func (c *checker) loopStatement(id NodeID) Behavior {
	n := &c.Nodes[id]
	mark := c.openScope()
	body := n.A
	var behavior Behavior
	if n.Kind != syntax.Loop {
		body = n.D
		if n.A != 0 {
			c.statement(n.A)
		}
		if n.B != 0 {
			c.condition(n.B)
			behavior = Breaks
		}
		if n.C != 0 {
			c.statement(n.C)
		}
	}
	outer, outerLoop := c.within, c.loop
	c.within.canBreak, c.within.canContinue, c.loop = true, true, loop{}
	behavior |= c.block(body)
	c.within, c.loop = outer, outerLoop
	c.closeScope(mark)
	if behavior&Breaks != 0 {
		return behavior&Returns | Next
	}
	if behavior&Returns == 0 {
		c.failName(id, "this loop never ends")
	}
	return Returns
}

func (c *checker) continuing(n *syntax.Node) Behavior {
	for i := len(c.scope) - 1; c.loop.firstContinue != 0 && i >= 0 && c.scope[i] >= c.loop.skipsFrom; i-- {
		c.Symbols[c.scope[i]].bypassedBy = c.loop.firstContinue
	}
	c.within = construct{inContinuing: true}
	return c.block(n.A)
}
