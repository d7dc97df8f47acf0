package minify

import (
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// resolve ties each name in the source to its entity, and finds where locals are visible.
func (z *Minifier) resolve() {
	src := z.src
	for symbol := 1; symbol < len(src.Symbols); symbol++ {
		z.tokens[src.Nodes[src.Symbols[symbol].Node].Token].entity = int32(symbol)
	}
	for id := range nodeID(len(src.Nodes)) {
		switch n := &src.Nodes[id]; n.Kind {
		case syntax.Ident:
			z.tokens[n.Token].entity = int32(src.SymbolOf(id))
		case syntax.Field:
			z.tokens[n.Token].entity = int32(len(z.entities))
			z.entities = append(z.entities, entity{})
		case syntax.Block, syntax.For:
			z.declare(n.A, n)
		case syntax.Func:
			z.declare(n.C, n)
		}
	}
	for id := range nodeID(len(src.Nodes)) {
		if n := &src.Nodes[id]; n.Kind == syntax.Member {
			t := src.Info[n.A].Type
			if src.Types[t].Kind == check.Pointer {
				t = src.Types[t].Elem
			}
			if src.Types[t].Kind == check.Struct && src.Types[t].Node != 0 {
				z.tokens[n.Token].entity = z.entityOf(src.Members(t)[src.Info[id].Ref].Node)
			}
		}
	}
	z.findScopes()
}

func (z *Minifier) entityOf(declaration nodeID) int32 {
	return z.tokens[z.src.Nodes[declaration].Token].entity
}

// declare makes the declarations in a list visible up to the end of a node.
func (z *Minifier) declare(list nodeID, in *syntax.Node) {
	for id := range z.src.List(list) {
		switch n := &z.src.Nodes[id]; n.Kind {
		case syntax.Var, syntax.Let, syntax.Const, syntax.Param:
			e := &z.entities[z.entityOf(id)]
			e.from, e.to = n.Token, in.Last
			z.tokens[in.First].opensUntil = in.Last
		case syntax.Continuing:
			// naga gives a continuing statement no scope of its own, so it cannot declare a name of the loop's body again.
			block := &z.src.Nodes[z.src.Bare(n.A)]
			z.tokens[block.First].opensUntil = 0
			z.declare(block.A, in)
		}
	}
}

// A scope is a part of the source that declares something. A function or a for loop is one with its body.
type scope struct {
	parent  int32
	end     tokenID
	holders []*entity // of each name, by its rank
	next    int       // the rank of the first long name that may be free
	visitor *entity
}

// findScopes numbers the scopes, from 0 for the module, and gives each token its innermost.
func (z *Minifier) findScopes() {
	z.scopes = append(z.scopes[:0], scope{})
	var current int32
	for i := range z.tokens {
		t := &z.tokens[i]
		if t.opensUntil != 0 && t.opensUntil != z.scopes[current].end {
			z.scopes = append(z.scopes, scope{parent: current, end: t.opensUntil})
			current = int32(len(z.scopes) - 1)
		}
		t.scope = current
		if z.scopes[current].end == tokenID(i) {
			current = z.scopes[current].parent
		}
	}
}
