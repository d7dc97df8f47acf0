package piece

import (
	"strings"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A renamer shortens the locals of the functions that are whole in the piece and hold nothing but WGSL. A hole or
// a directive anywhere in a function could mention or declare any name, or move a brace, so such a function keeps its names.
//
// Parameters always stay, because hosts read them: three.js passes a function's arguments by name.
type renamer struct {
	words map[string]role
	// includes says that a directive may bring in macros whose names the piece does not show.
	includes bool

	tree  syntax.Tree // of the current function
	uses  []use       // by syntax.Name
	sites []site      // by syntax.TokenID
	names syntax.ShortNames
}

// A role is what the piece as a whole says about a word.
type role uint8

const (
	declared    role = 1 << iota // at module scope
	inDirective                  // and so perhaps replaced, or mentioned by a macro
	inMacro                      // in a directive that defines one
)

// A use is what a function does with a name. All its locals of one name get one new name, so what hides what cannot change.
type use struct {
	visibleUntil syntax.TokenID
	isParameter  bool
	stays        bool // some mention is not of a local
	rank         int32
}

// A site is what happens at a token.
type site struct {
	isMention, isDeclaration bool
	// A local becomes visible after this token, and stays so up to another.
	reveals syntax.Name
	until   syntax.TokenID
}

func (z *Minifier) renameLocals() {
	if z.strayClose {
		return
	}
	z.survey()
	start, depth := -1, 0
	for i, p := range z.parts {
		switch text := z.text(p); {
		case !p.kind.isCode() || p.afterHole || z.isWESL(i):
			start = -1
		case text == "fn":
			start, depth = i, 0
		case text == "{":
			depth++
		case text == "}":
			depth--
			if depth == 0 && start >= 0 {
				z.renameIn(z.parts[start : i+1])
				start = -1
			}
		}
	}
	z.words, z.tree.Source = wgsl.Emptied(z.words), ""
}

// survey finds the role of each word.
func (z *Minifier) survey() {
	z.words, z.includes = wgsl.Emptied(z.words), false
	depth := 0
	for i, p := range z.parts[:len(z.parts)-1] {
		switch text, next := z.text(p), z.text(z.parts[i+1]); {
		case !p.kind.isCode():
			z.surveyDirective(text, p.kind)
		case text == "{":
			depth++
		case text == "}":
			depth--
		case depth != 0:
		case text == "const" || text == "override" || text == "alias" || text == "struct" || text == "fn":
			z.words[next] |= declared
		case next == ":":
			z.words[text] |= declared
		}
	}
}

func (z *Minifier) surveyDirective(text string, kind kind) {
	if kind == hole || kind == comment && !hasDirective(text) {
		return
	}
	role := inDirective
	name := strings.TrimLeft(text, "#/*!: \t")
	switch name[:wordLength(name)] {
	case "define", "def", "macro":
		role |= inMacro
	case "include":
		z.includes = true
	}
	for text != "" {
		size := wordLength(text)
		if size > 0 {
			z.words[text[:size]] |= role
		}
		text = text[max(size, 1):]
	}
}

// renameIn renames the locals of one function, unless it does not parse or may use a macro.
func (z *Minifier) renameIn(parts []part) {
	tree, offset := &z.tree, parts[0].start
	if tree.Parse(z.src[offset:parts[len(parts)-1].end]) != nil {
		return
	}
	z.findSites()
	if !z.resolve() {
		return
	}
	var rank int32
	for t, site := range z.sites {
		token := tree.Tokens[t]
		use := &z.uses[token.Name]
		if !site.isMention && !site.isDeclaration || use.stays {
			continue
		}
		if use.rank == 0 {
			rank = z.nextFree(rank)
			use.rank = rank
		}
		for parts[0].start < offset+int32(token.Start) {
			parts = parts[1:]
		}
		parts[0].rank = use.rank
	}
}

// nextFree returns the rank after a given one whose name hides nothing that the function, a directive or the module has.
// Even a resource that the function does not use matters, since webgpu-utils would take the local for a use of it.
func (z *Minifier) nextFree(rank int32) int32 {
	for ; ; rank++ {
		name := z.names.At(int(rank))
		known := int(z.tree.Intern(name))
		isMentioned := known < len(z.uses) && z.uses[known].stays
		if !isMentioned && z.words[name] == 0 && !check.IsPredeclared(name) {
			return rank + 1
		}
	}
}

func (z *Minifier) findSites() {
	tree := &z.tree
	z.uses = append(z.uses[:0], make([]use, tree.NameCount())...)
	z.sites = append(z.sites[:0], make([]site, len(tree.Tokens))...)
	for i := range tree.Nodes {
		switch n := &tree.Nodes[i]; n.Kind {
		case syntax.Ident:
			z.sites[n.Token].isMention = true
		case syntax.Param:
			z.uses[tree.Tokens[n.Token].Name] = use{isParameter: true, stays: true}
		case syntax.Attribute: // its words are not looked up in any scope
			for _, token := range tree.Tokens[n.Token+1 : n.Last+1] {
				z.uses[token.Name].stays = true
			}
		case syntax.Block, syntax.For:
			for id := range tree.List(n.A) {
				if d := &tree.Nodes[id]; d.Kind == syntax.Var || d.Kind == syntax.Let || d.Kind == syntax.Const {
					z.sites[d.Token].isDeclaration = true
					z.sites[d.Last].reveals, z.sites[d.Last].until = tree.Name(id), n.Last
				}
			}
		}
	}
}

// resolve finds the names that must stay. It fails if one may be a macro, which could mention or declare any local.
func (z *Minifier) resolve() bool {
	for i, site := range z.sites {
		t := syntax.TokenID(i)
		if site.isMention || site.isDeclaration {
			name, use := z.tree.TokenText(t), &z.uses[z.tree.Tokens[t].Name]
			role := z.words[name]
			isOuter := site.isMention && t > use.visibleUntil
			isUndeclared := isOuter && !use.isParameter && role&declared == 0
			if role&inMacro != 0 || isUndeclared && (looksLikeMacro(name) || z.includes && !check.IsPredeclared(name)) {
				return false
			}
			use.stays = use.stays || isOuter || role&inDirective != 0
		}
		if site.reveals != 0 {
			use := &z.uses[site.reveals]
			use.visibleUntil = max(use.visibleUntil, site.until)
		}
	}
	return true
}
