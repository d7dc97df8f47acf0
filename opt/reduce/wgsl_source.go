package reduce

import (
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A source is checked WGSL, with the links that reductions follow.
type source struct {
	check.Module
	order     []node // parents before their children
	parent    []node
	uses      [][]node // of each declaration
	reachable []bool   // the module-scope declarations that an entry point needs
}

func (s *source) load(code string) {
	_ = s.Check(code) // it has been measured
	s.order, s.parent = s.order[:0], make([]node, len(s.Nodes))
	s.uses, s.reachable = make([][]node, len(s.Nodes)), make([]bool, len(s.Nodes))
	mentions := map[node][]node{}
	for decl := range s.List(s.Decls) {
		start := len(s.order)
		s.walk(decl)
		for _, id := range s.order[start:] {
			if used := s.declaration(id); used != 0 {
				s.uses[used] = append(s.uses[used], id)
				mentions[decl] = append(mentions[decl], used)
			}
		}
	}
	var needed []node
	for _, f := range s.Funcs {
		if f.Stage != 0 {
			needed = append(needed, f.Node)
		}
	}
	for i := 0; i < len(needed); i++ {
		if decl := needed[i]; !s.reachable[decl] {
			s.reachable[decl] = true
			needed = append(needed, mentions[decl]...)
		}
	}
}

func (s *source) walk(id node) {
	s.order = append(s.order, id)
	for _, child := range s.children(id) {
		s.parent[child] = id
		s.walk(child)
	}
}

func (s *source) children(id node) (children []node) {
	n := &s.Nodes[id]
	for _, head := range [...]node{n.A, n.B, n.C, n.D} {
		for child := range s.List(head) {
			children = append(children, child)
		}
	}
	return children
}

// declaration finds the declaration that a name or a member access refers to, or returns zero.
func (s *source) declaration(id node) node {
	switch n := &s.Nodes[id]; n.Kind {
	case syntax.Ident:
		if symbol := s.SymbolOf(id); int(symbol) < len(s.Symbols) && s.Name(s.Symbols[symbol].Node) == s.Name(id) {
			return s.Symbols[symbol].Node
		}
	case syntax.Member:
		t := &s.Types[s.Info[n.A].Type]
		if t.Kind == check.Pointer {
			t = &s.Types[t.Elem]
		}
		for field := range s.List(s.Nodes[t.Node].C) {
			if t.Kind == check.Struct && s.Name(field) == s.Name(id) {
				return field
			}
		}
	}
	return 0
}

// gain orders opportunities. Simple statements keep their order, since neighbours tend to go together.
func (s *source) gain(id node) int {
	if s.isSimple(id) {
		return 0
	}
	return int(s.Nodes[id].Last - s.Nodes[id].First)
}

func (s *source) kind(id node) syntax.Kind { return s.Nodes[id].Kind }

func kind(k syntax.Kind) func(*source, node) bool {
	return func(s *source, id node) bool { return s.kind(id) == k }
}

func isLoop(k syntax.Kind) bool { return k == syntax.Loop || k == syntax.For || k == syntax.While }

func (s *source) isFirst(id node) bool    { return id == s.Decls }
func (s *source) isFunction(id node) bool { return s.kind(id) == syntax.Func }
func (s *source) isGlobal(id node) bool   { return s.parent[id] == 0 && !s.isFunction(id) }
func (s *source) isUnreachable(id node) bool {
	return s.parent[id] == 0 && !s.reachable[id] && s.kind(id) < syntax.Enable
}
func (s *source) isElse(id node) bool       { return s.kind(id) == syntax.If && s.Nodes[id].C != 0 }
func (s *source) isExpression(id node) bool { return id != 0 && s.kind(id) < syntax.Block }
func (s *source) isSimple(id node) bool     { return s.isStatement(id) && !s.isCompound(id) }

func (s *source) isStatement(id node) bool {
	parent := s.parent[id]
	return parent != 0 &&
		(s.kind(parent) == syntax.Block || s.kind(parent) == syntax.For && (s.Nodes[parent].A == id || s.Nodes[parent].C == id))
}

func (s *source) isCompound(id node) bool {
	k := s.kind(s.Bare(id))
	return s.isStatement(id) && (isLoop(k) || k == syntax.If || k == syntax.Switch || k == syntax.Block || k == syntax.Continuing)
}

// isValue reports whether another value of its type could stand in an expression's place.
func (s *source) isValue(id node) bool {
	if info := &s.Info[id]; !s.isExpression(id) || info.Class >= check.IsType || info.Type == check.Void {
		return false
	}
	parent := &s.Nodes[s.parent[id]]
	switch parent.Kind {
	case syntax.Assign, syntax.Increment, syntax.CallStmt, syntax.Call:
		return parent.A != id
	case syntax.Unary:
		return parent.Op != syntax.And
	case syntax.Index, syntax.Member, syntax.Paren:
		return parent.A != id || s.Info[id].Space == 0
	case syntax.Attribute, syntax.Ident, syntax.Case:
		return false
	}
	return true
}

// isComputed reports whether an expression is more than a name or a literal, and has a zero.
func (s *source) isComputed(id node) bool {
	return s.isValue(id) && s.kind(id) > syntax.Ident && s.hasZero(s.Info[id].Type)
}

func (s *source) hasZero(t check.Type) bool {
	switch info := &s.Types[t]; info.Kind {
	case check.Scalar, check.Vector, check.Matrix:
		return true
	case check.Array:
		return info.Count > 0 && s.hasZero(info.Elem)
	case check.Struct:
		for _, member := range s.Members(t) {
			if !s.hasZero(member.Type) {
				return false
			}
		}
		return info.Node != 0
	}
	return false
}

// operands lists the outermost values inside an expression that can take its place.
func (s *source) operands(id node) []node {
	parent := s.parent[id]
	discarded := s.kind(parent) == syntax.Assign && s.Nodes[parent].A == 0 || s.kind(parent) == syntax.Let && len(s.uses[parent]) == 0
	return s.outermost(id, func(v node) bool { return s.isValue(v) && (discarded || s.Info[v].Type == s.Info[id].Type) })
}

func (s *source) outermost(id node, wanted func(node) bool) (found []node) {
	for _, child := range s.children(id) {
		if wanted(child) {
			found = append(found, child)
		} else {
			found = append(found, s.outermost(child, wanted)...)
		}
	}
	return found
}

func hasOperand(index int) func(*source, node) bool {
	return func(s *source, id node) bool { return s.isValue(id) && len(s.operands(id)) > index }
}

// isUsedOnce finds the named values and the functions without parameters that inline can put in their one use.
func (s *source) isUsedOnce(id node) bool {
	n := &s.Nodes[id]
	return len(s.uses[id]) == 1 && (n.Kind == syntax.Func && n.C == 0 || n.Kind >= syntax.Var && n.Kind <= syntax.Override && n.C != 0)
}
