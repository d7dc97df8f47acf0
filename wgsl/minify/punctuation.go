package minify

import (
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// dropPunctuation drops the separators, parentheses and defaults that change nothing.
func (z *Minifier) dropPunctuation() {
	src := z.src
	listed := z.dropSeparators()
	strip := func(id nodeID, fits func(syntax.Level) bool) {
		level := levelOf(&src.Nodes[src.Bare(id)])
		for n := &src.Nodes[id]; n.Kind == syntax.Paren; n = &src.Nodes[n.A] {
			// In a list, < and > may come to look like the brackets of a template.
			if src.Nodes[n.A].Kind == syntax.Paren || fits(level) && (level < syntax.Shifted || !listed[n.First]) {
				z.tokens[n.First].dropped, z.tokens[n.Last].dropped = true, true
			}
		}
	}
	anything := func(syntax.Level) bool { return true }
	for id := range src.Nodes {
		switch n := &src.Nodes[id]; n.Kind {
		case syntax.Binary:
			strip(n.A, n.Op.TakesLeft)
			if !z.guardsItself(n.B) {
				strip(n.B, n.Op.TakesRight)
			}
		case syntax.Unary:
			strip(n.A, func(level syntax.Level) bool { return level <= syntax.Prefixed })
		case syntax.Member, syntax.Index:
			strip(n.A, func(level syntax.Level) bool { return level == syntax.Primary })
			strip(n.B, anything)
		case syntax.Call:
			for arg := range src.List(n.B) {
				strip(arg, anything)
			}
		case syntax.If, syntax.Switch, syntax.While, syntax.BreakIf:
			condition := n.A
			if n.Kind == syntax.While {
				condition = n.B
			}
			// The parser of webgpu-utils fails at `if(a+b)*c>2{`.
			staysEnclosed := z.library && src.Tokens[src.Nodes[src.Bare(condition)].First].Kind == syntax.LParen
			strip(condition, func(syntax.Level) bool { return !staysEnclosed })
		case syntax.Assign, syntax.For, syntax.Return:
			strip(n.A, anything)
			strip(n.B, anything)
		case syntax.Var, syntax.Let, syntax.Const, syntax.Override:
			strip(n.C, anything)
			if access := &src.Nodes[src.Nodes[n.D].Next]; access.Kind == syntax.Ident && src.TokenText(access.Token) == "read" {
				z.drop(access.First-1, access.Last)
			}
		case syntax.Case:
			if colon := src.Nodes[n.B].First - 1; src.Tokens[colon].Kind == syntax.Colon {
				z.drop(colon, colon)
			}
		}
	}
}

// guardsItself reports whether an expression is a chain of && or || that starts with a constant or an override.
// In `x && (tile != 0 && 64 / tile > 1)` the division is not evaluated for a pipeline whose tile is zero.
// Without the parentheses its guard would be a run-time value, and the division an error.
func (z *Minifier) guardsItself(id nodeID) bool {
	src := z.src
	first := src.Bare(id)
	op := src.Nodes[first].Op
	if src.Nodes[first].Kind != syntax.Binary || op != syntax.AndAnd && op != syntax.OrOr {
		return false
	}
	for src.Nodes[first].Kind == syntax.Binary && src.Nodes[first].Op == op {
		first = src.Bare(src.Nodes[first].A)
	}
	return src.Info[first].Stage != check.Runtime
}

func levelOf(n *syntax.Node) syntax.Level {
	switch n.Kind {
	case syntax.Binary:
		return n.Op.Level()
	case syntax.Unary:
		return syntax.Prefixed
	}
	return syntax.Primary
}

// dropSeparators drops trailing commas and empty statements. It returns which tokens are inside a list of arguments.
func (z *Minifier) dropSeparators() (listed []bool) {
	tokens := z.src.Tokens
	listed = make([]bool, len(tokens))
	inList := []bool{false}
	before := syntax.Semicolon
	for t, token := range tokens {
		listed[t] = inList[len(inList)-1]
		switch token.Kind {
		case syntax.LParen, syntax.TemplateOpen:
			opensList := token.Kind == syntax.TemplateOpen || before == syntax.Identifier || before == syntax.TemplateClose
			inList = append(inList, listed[t] || opensList)
		case syntax.RParen, syntax.TemplateClose:
			inList = inList[:len(inList)-1]
		case syntax.Semicolon:
			if len(inList) == 1 && (before == syntax.Semicolon || before == syntax.LBrace || before == syntax.RBrace) {
				z.tokens[t].dropped = true
			}
		}
		switch token.Kind {
		case syntax.RParen, syntax.TemplateClose, syntax.RBrace, syntax.LBrace, syntax.Colon, syntax.Semicolon:
			if before == syntax.Comma {
				z.tokens[t-1].dropped = true
			}
		}
		before = token.Kind
	}
	return listed
}
