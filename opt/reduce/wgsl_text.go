package reduce

import (
	"strings"

	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A text is a source that is being edited, token by token.
type text struct {
	*source
	edits     []tokenEdit
	relayout  bool
	hasInline bool
}

type tokenEdit struct {
	removed bool
	instead string
	// The space before a token goes with it, unless the next token is to move up into its place.
	givesSpace bool
}

// isIntact reports whether no edit has touched either end of a node.
func (t *text) isIntact(id node) bool {
	return !t.edits[t.Nodes[id].First].removed && !t.edits[t.Nodes[id].Last].removed
}

// cut removes the tokens from first up to, but not including, end.
func (t *text) cut(first, end syntax.TokenID) {
	for i := first; i < end; i++ {
		t.edits[i] = tokenEdit{removed: true}
	}
}

func (t *text) replace(id node, with string) {
	n := &t.Nodes[id]
	t.cut(n.First, n.Last+1)
	t.edits[n.First].instead = with
}

// keep removes all of a node but the tokens from first to last.
func (t *text) keep(id node, first, last syntax.TokenID) {
	n := &t.Nodes[id]
	t.cut(n.First, first)
	t.cut(last+1, n.Last+1)
	t.edits[n.First].givesSpace = n.First < first && first <= last
}

// tidy drops comments, blank lines and stray semicolons, and indents what is left.
func (t *text) tidy(node) {
	t.relayout = true
	previous, parentheses := syntax.Semicolon, 0
	for i, token := range t.Tokens {
		switch token.Kind {
		case syntax.LParen:
			parentheses++
		case syntax.RParen:
			parentheses--
		case syntax.Semicolon:
			t.edits[i].removed = parentheses == 0 && (previous == syntax.Semicolon || previous == syntax.LBrace || previous == syntax.RBrace)
		}
		previous = token.Kind
	}
}

// spell writes the tokens that are left, each with the space and comments that were before it.
func (t *text) spell() (out []byte) {
	end, depth, hasSpace := uint32(0), 0, false
	for i, token := range t.Tokens {
		edit, space, word := t.edits[i], t.Source[end:token.Start], t.Source[token.Start:token.End]
		end = token.End
		if edit.removed {
			word = edit.instead
		}
		if token.Kind == syntax.RBrace {
			depth--
		}
		if t.relayout {
			space = plainSpace(space, depth)
		}
		if token.Kind == syntax.LBrace {
			depth++
		}
		if edit.removed && word == "" && !edit.givesSpace {
			continue
		}
		if !hasSpace && (len(out) > 0 || !t.relayout) {
			out = append(out, space...)
		}
		out = append(out, word...)
		hasSpace = word == ""
	}
	return out
}

func plainSpace(space string, depth int) string {
	switch {
	case strings.Contains(space, "\n"):
		return "\n" + strings.Repeat("  ", depth)
	case space != "":
		return " "
	}
	return ""
}
