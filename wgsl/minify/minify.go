// Package minify shortens checked WGSL as text. It drops what nothing needs, gives short names to declarations
// and to repeated types and literals, and never changes what an expression computes.
package minify

import (
	"bytes"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// These reserved words stand for many of the names to keep.
const (
	KeepInterface = "interface" // all bindings, structures, members and stage inputs
	KeepModule    = "module"    // those, and all else at module scope: see check.Module.IsJoined
)

// A Minifier may be used again, and then reuses its memory.
type Minifier struct {
	// WantsMarks asks for Marks, which tie each token of the latest output to its source.
	WantsMarks bool
	Marks      []wgsl.Mark

	src  *check.Module
	kept map[string]bool
	// A library is joined to other code, so it may gain no module-scope name and no word outside its vocabulary.
	library    bool
	vocabulary wgsl.Vocabulary

	tokens []token // by syntax.TokenID
	// entities has an entry for each symbol, at its SymbolID, and then those that the minifier adds.
	entities []entity
	scopes   []scope
	around   []*scope
	out      []byte
}

// A token says what to write for one of the source's.
type token struct {
	text    string // if it is spelled differently
	entity  int32  // if it is a name
	skipTo  tokenID
	dropped bool

	scope      int32
	opensUntil tokenID // if it starts a scope
}

type (
	tokenID = syntax.TokenID
	nodeID  = syntax.NodeID
)

// An entity is something that has a name.
type entity struct {
	name     string
	mentions []tokenID // in order

	// Where it is visible. At module scope that is everywhere.
	from, to tokenID

	// Of an alias or constant that the minifier adds: its keyword, and the tokens that it stands for.
	keyword     string
	first, last tokenID
}

// Append adds the shortest text of src, and returns it with the module-scope names and members that changed.
// Entry points, overrides, the declarations of a library and the names in keep stay as they are.
func (z *Minifier) Append(out []byte, src *check.Module, keep []string) ([]byte, []wgsl.Rename) {
	z.src, z.out, z.Marks = src, out, nil
	z.tokens = append(z.tokens[:0], make([]token, len(src.Tokens))...)
	z.entities = append(z.entities[:0], make([]entity, len(src.Symbols))...)
	z.library = src.IsLibrary()
	z.vocabulary = src.Vocabulary()
	z.resolve()
	z.keepNames(keep)
	z.unwrapOutputs()
	z.dropUnused()
	z.dropPunctuation()
	z.shortenTypes()
	z.shortenLiterals()
	renames := z.rename()

	z.write(0, z.firstDeclaration())
	for _, e := range z.entities[len(src.Symbols):] {
		if e.keyword != "" {
			z.out = append(z.out, e.keyword+" "+e.name+"="...)
			z.spell(e.first)
			z.write(e.first+1, e.last+1)
			z.out = append(z.out, ';')
		}
	}
	z.write(z.firstDeclaration(), tokenID(len(src.Tokens)-1))
	out, z.src, z.out = z.out, nil, nil
	return out, renames
}

// firstDeclaration is the token after the directives.
func (z *Minifier) firstDeclaration() (first tokenID) {
	for id := range z.src.List(z.src.Decls) {
		if n := &z.src.Nodes[id]; n.Kind >= syntax.Enable {
			first = n.Last + 1
		}
	}
	return first
}

//go:noinline
func (z *Minifier) drop(first, last tokenID) {
	for t := first; t <= last; t++ {
		z.tokens[t].dropped = true
	}
}

func (z *Minifier) write(first, end tokenID) {
	for t := first; t < end; t++ {
		switch token := &z.tokens[t]; {
		case token.dropped:
		case token.entity != 0:
			z.word(z.entities[token.entity].name, t)
			t = max(t, token.skipTo)
		default:
			z.spell(t)
		}
	}
}

func (z *Minifier) spell(t tokenID) {
	if text := z.tokens[t].text; text != "" {
		z.word(text, t)
	} else {
		z.word(z.src.TokenText(t), t)
	}
}

// word adds a token, with a space if it would otherwise run into the one before.
func (z *Minifier) word(text string, source tokenID) {
	if len(z.out) > 0 {
		switch before, after := z.out[len(z.out)-1], text[0]; {
		case syntax.IsWordByte(before) && syntax.IsWordByte(after),
			before == after && (after == '-' || after == '&'),
			before == '/' && after == '*',
			before == '>' && after == '=',
			z.library && isNumber(text) && bytes.HasSuffix(z.out, []byte("]-")): // webgpu-utils reads a[0]-1 as two operands
			z.out = append(z.out, ' ')
		}
	}
	if z.WantsMarks {
		z.Marks = append(z.Marks, wgsl.Mark{Output: int32(len(z.out)), Input: int32(z.src.Tokens[source].Start)})
	}
	z.out = append(z.out, text...)
}

func isNumber(token string) bool { return '0' <= token[0] && token[0] <= '9' || token[0] == '.' }
