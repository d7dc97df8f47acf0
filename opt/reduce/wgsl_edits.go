package reduce

import (
	"slices"

	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// remove takes out a statement, a declaration or a part of one, and repairs what mentioned it.
func (t *text) remove(id node) {
	n, parent := &t.Nodes[id], t.parent[id]
	if !t.isIntact(id) {
		return
	}
	switch n.Kind {
	case syntax.Return:
		if n.A != 0 && t.kind(t.parent[parent]) == syntax.Func { // the function needs it
			t.zero(n.A)
			return
		}
		t.cut(n.First, n.Last+1)
	case syntax.Param, syntax.Field:
		t.removeListed(id)
		t.removeArguments(id)
	default:
		last := n.Last
		if parent != 0 && t.kind(parent) == syntax.For && t.Tokens[last].Kind == syntax.Semicolon {
			last--
		}
		t.cut(n.First, last+1)
	}
	t.repairUses(id)
}

// repairUses puts zero in place of each use of a declaration, or else removes the statement around it.
func (t *text) repairUses(declaration node) {
	for _, id := range t.uses[declaration] {
		if t.edits[t.Nodes[id].Token].removed {
			continue
		}
		for !t.isValue(id) || !t.hasZero(t.Info[id].Type) {
			if t.isStatement(id) || t.parent[id] == 0 || t.kind(id) == syntax.Param || t.kind(id) == syntax.Field {
				break
			}
			id = t.parent[id]
		}
		if t.isExpression(id) {
			t.zero(id)
		} else {
			t.remove(id)
		}
	}
}

// removeListed takes a node out of a list, with its comma.
func (t *text) removeListed(id node) {
	first, end := t.Nodes[id].First, t.Nodes[id].Last+1
	if t.Tokens[end].Kind == syntax.Comma {
		end++
	} else if t.Tokens[first-1].Kind == syntax.Comma {
		first--
	}
	t.cut(first, end)
}

// removeArguments removes what calls and constructors pass for a parameter or a field.
func (t *text) removeArguments(id node) {
	owner := t.parent[id]
	index := slices.Index(slices.Collect(t.List(t.Nodes[owner].C)), id)
	for _, use := range t.uses[owner] {
		if call := &t.Nodes[t.parent[use]]; call.Kind == syntax.Call && call.A == use && call.B != 0 {
			t.removeListed(slices.Collect(t.List(call.B))[index])
		}
	}
}

// removeResult makes a function return nothing. What it returned is still computed.
func (t *text) removeResult(result node) {
	function := t.parent[result]
	first := t.Nodes[result].First
	if t.Tokens[first].Kind != syntax.Arrow {
		first--
	}
	t.cut(first, t.Nodes[result].Last+1)
	for _, id := range t.order {
		if n := &t.Nodes[id]; n.Kind == syntax.Return && t.enclosing(id, (*source).isFunction) == function {
			t.edits[n.First] = tokenEdit{removed: true, instead: "_ ="}
		}
	}
	for _, use := range t.uses[function] {
		call, statement := t.parent[use], t.enclosing(use, (*source).isStatement)
		if t.isIntact(statement) && t.kind(statement) != syntax.CallStmt {
			t.replace(statement, t.Text(call)+";")
			t.repairUses(statement)
		}
	}
}

func (t *text) enclosing(id node, wanted func(*source, node) bool) node {
	for id = t.parent[id]; id != 0 && !wanted(t.source, id); {
		id = t.parent[id]
	}
	return id
}

// keepBlock replaces a statement by the statements of one of its blocks.
func (t *text) keepBlock(statement, block node) {
	body := &t.Nodes[t.Bare(block)]
	t.keep(statement, body.First+1, body.Last-1)
}

// keepBody replaces a statement by its first block. A loop's body then runs once.
func (t *text) keepBody(statement node) {
	id := t.Bare(statement)
	switch n := &t.Nodes[id]; n.Kind {
	case syntax.Block:
		t.keepBlock(statement, id)
	case syntax.If:
		t.keepBlock(statement, n.B)
	case syntax.Loop:
		t.keepBlock(statement, n.A)
		t.removeJumps(id)
	case syntax.For, syntax.While:
		t.keepBlock(statement, n.D)
		t.removeJumps(id)
		if n.A != 0 {
			first, last := t.Nodes[n.A].First, t.Nodes[n.A].Last
			if t.Tokens[last].Kind != syntax.Semicolon {
				last++
			}
			clear(t.edits[first : last+1])
		}
	}
}

// removeJumps removes the breaks, continues and continuing block of a loop or a switch.
func (t *text) removeJumps(construct node) {
	for _, id := range t.order {
		k := t.kind(id)
		if k != syntax.Break && k != syntax.Continue && k != syntax.Continuing {
			continue
		}
		if construct == t.enclosing(id, func(s *source, id node) bool {
			return isLoop(s.kind(id)) || k == syntax.Break && s.kind(id) == syntax.Switch
		}) {
			t.remove(id)
		}
	}
}

func (t *text) keepCase(id node) {
	if t.isIntact(t.parent[id]) {
		t.keepBlock(t.parent[id], t.Nodes[id].B)
		t.removeJumps(t.parent[id])
	}
}

func (t *text) keepElse(id node) {
	otherwise := &t.Nodes[t.Nodes[id].C]
	t.keep(id, otherwise.First, otherwise.Last)
}

func (t *text) removeElse(id node) {
	n := &t.Nodes[id]
	t.keep(id, n.First, t.Nodes[n.B].Last)
}

// discardValue makes an assignment compute its value and store nothing.
func (t *text) discardValue(id node) {
	n := &t.Nodes[id]
	t.cut(n.First, t.Nodes[n.B].First)
	t.edits[n.First].instead = "_ ="
}

func keepOperand(index int) func(*text, node) {
	return func(t *text, id node) {
		operand := &t.Nodes[t.operands(id)[index]]
		t.keep(id, operand.First, operand.Last)
	}
}

var suffixes = [...]string{check.AbstractInt: "", check.AbstractFloat: ".", check.I32: "i", check.U32: "u", check.F32: "f", check.F16: "h"}

func (t *text) zero(id node) {
	switch typ := t.Info[id].Type; {
	case typ == check.Bool:
		t.replace(id, "false")
	case typ.IsScalar():
		t.replace(id, "0"+suffixes[typ])
	default:
		t.replace(id, t.TypeName(typ)+"()")
	}
}

// one replaces a value by 1 or true. That removes the values that matter only in that they are not zero.
func (t *text) one(id node) {
	switch typ := t.Info[id].Type; {
	case typ == check.Bool:
		t.replace(id, "true")
	case typ.IsScalar():
		t.replace(id, "1"+suffixes[typ])
	case typ.IsVector():
		t.replace(id, t.TypeName(typ)+"(1)")
	}
}

// inline puts a value or a function's body in place of its one use. It copies text as it was before
// any edit, so each candidate may inline only once.
func (t *text) inline(id node) {
	n, use := &t.Nodes[id], t.uses[id][0]
	if t.hasInline {
		return
	}
	t.hasInline = true
	switch {
	case n.Kind == syntax.Func:
		t.replace(t.enclosing(use, (*source).isStatement), t.Text(n.D))
	case t.isExpression(t.parent[use]) && (t.kind(n.C) == syntax.Binary || t.kind(n.C) == syntax.Unary):
		t.replace(use, "("+t.Text(n.C)+")")
	default:
		t.replace(use, t.Text(n.C))
	}
	t.cut(n.First, n.Last+1)
}
