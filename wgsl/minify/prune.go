package minify

import (
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// dropUnused drops assertions, and the declarations that the interface does not lead to.
func (z *Minifier) dropUnused() {
	src := z.src
	for id := range src.Nodes {
		if n := &src.Nodes[id]; n.Kind == syntax.ConstAssert && !z.mentionsVariable(n) {
			z.drop(n.First, n.Last)
		}
	}
	needed := make([]bool, src.Globals)
	var todo []check.SymbolID
	need := func(symbol check.SymbolID) {
		if symbol != 0 && symbol < src.Globals && !needed[symbol] {
			needed[symbol] = true
			todo = append(todo, symbol)
		}
	}
	for symbol := range src.Globals {
		if s := &src.Symbols[symbol]; z.entities[symbol].name != "" || isBound(s) {
			need(symbol)
		}
	}
	for len(todo) > 0 {
		n := &src.Nodes[src.Symbols[todo[len(todo)-1]].Node]
		todo = todo[:len(todo)-1]
		for _, t := range z.tokens[n.First : n.Last+1] {
			if !t.dropped {
				need(check.SymbolID(t.entity))
			}
		}
	}
	for symbol := check.SymbolID(1); symbol < src.Globals; symbol++ {
		if n := &src.Nodes[src.Symbols[symbol].Node]; !needed[symbol] {
			z.drop(n.First, n.Last)
		}
	}
}

func isBound(s *check.Symbol) bool { return s.IsResource() || s.Space == check.Immediate }

// mentionsVariable reports whether a node counts as the use of a variable, which may decide a pipeline's layout.
func (z *Minifier) mentionsVariable(n *syntax.Node) bool {
	for _, t := range z.tokens[n.First:n.Last] {
		if int(t.entity) < len(z.src.Symbols) && z.src.Symbols[t.entity].Kind == syntax.Var {
			return true
		}
	}
	return false
}
