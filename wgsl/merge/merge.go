// Package merge joins WGSL modules into one. A declaration that several have is written once, and one whose name
// or @id is taken gets another.
package merge

import (
	"bytes"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A Change is a declaration that could not keep its name or its id.
type Change struct {
	Module       int
	From, To     string
	IsOverride   bool
	OldID, NewID int32 // of an override, or -1
}

// Modules returns the text of all the modules together.
func Modules(modules []*check.Module) (text []byte, changes []Change) {
	g := merger{modules: modules, declared: map[string]string{}, ids: map[int32]declaration{}, words: map[string]bool{}}
	g.survey()
	g.directives()
	for i, m := range modules {
		g.index, g.m, g.names = i, m, make([]string, m.Globals)
		g.mentions = mentionsIn(m)
		for symbol := check.SymbolID(1); symbol < m.Globals; symbol++ {
			g.place(symbol)
		}
	}
	return append(bytes.TrimSpace(g.text), '\n'), g.changes
}

type merger struct {
	modules []*check.Module
	text    []byte
	changes []Change
	wasLong bool // the last declaration has several lines

	words       map[string]bool   // all that any module has
	predeclared map[string]bool   // those that some module uses without declaring them
	entryPoints map[string]int    // how many have each name
	usedIDs     map[int32]bool    // by any module
	declared    map[string]string // so far: the text, by name
	ids         map[int32]declaration

	// These describe the current module.
	index    int
	m        *check.Module
	names    []string // by symbol, once it has been placed
	mentions map[syntax.TokenID]check.SymbolID
}

// A declaration is an override that has an id. Its text lacks the name.
type declaration struct{ name, text string }

func (g *merger) survey() {
	g.predeclared, g.entryPoints, g.usedIDs = map[string]bool{}, map[string]int{}, map[int32]bool{}
	for _, m := range g.modules {
		for token := range m.Tokens {
			g.words[m.TokenText(syntax.TokenID(token))] = true
		}
		own := map[string]bool{}
		for _, s := range m.Symbols[1:m.Globals] {
			own[m.Word(s.Node)] = true
		}
		for node := range m.Nodes {
			if id := syntax.NodeID(node); m.Nodes[id].Kind == syntax.Ident && m.SymbolOf(id) == 0 && !own[m.Word(id)] {
				g.predeclared[m.Word(id)] = true
			}
		}
		for _, s := range m.Symbols[1:m.Globals] {
			if s.Kind == syntax.Override {
				g.usedIDs[s.ID] = true
			} else if s.Kind == syntax.Func && m.Funcs[s.Func].Stage != 0 {
				g.entryPoints[m.Word(s.Node)]++
			}
		}
	}
}

// mentionsIn finds the tokens that name a module-scope declaration.
func mentionsIn(m *check.Module) map[syntax.TokenID]check.SymbolID {
	mentions := map[syntax.TokenID]check.SymbolID{}
	for node := range m.Nodes {
		id := syntax.NodeID(node)
		if m.Nodes[id].Kind != syntax.Ident {
			continue
		}
		if symbol := m.SymbolOf(id); symbol != 0 && symbol < m.Globals && m.Word(m.Symbols[symbol].Node) == m.Word(id) {
			mentions[m.Nodes[id].Token] = symbol
		}
	}
	return mentions
}

// directives writes the licences, the extensions, and the mildest filter that any module has for each rule.
func (g *merger) directives() {
	var lines []string
	var filters wgsl.Filters
	add := func(line string) {
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	for _, m := range g.modules {
		for _, licence := range m.Licences {
			add(licence)
		}
		for decl := range m.List(m.Decls) {
			if kind := m.Nodes[decl].Kind; kind == syntax.Enable || kind == syntax.Requires {
				add(m.Text(decl))
			}
		}
		for rule, severity := range m.Directives {
			filters[rule] = max(filters[rule], severity)
		}
	}
	for _, line := range lines {
		g.text = append(g.text, line+"\n"...)
	}
	g.text, g.wasLong = filters.AppendDirectives(g.text), true
}

// place adds a declaration after those that it mentions, unless it is there already, and returns its name.
func (g *merger) place(symbol check.SymbolID) string {
	if g.names[symbol] != "" {
		return g.names[symbol]
	}
	s := &g.m.Symbols[symbol]
	old := g.m.Word(s.Node)
	before, after := g.spell(s)
	change := Change{Module: g.index, From: old, To: old, IsOverride: s.Kind == syntax.Override, OldID: -1, NewID: -1}
	if change.IsOverride && s.ID >= 0 {
		change.OldID, change.NewID = s.ID, s.ID
		if first, taken := g.ids[s.ID]; taken && first.text == before+after && (first.name == old || !g.hasWord(first.name)) {
			g.names[symbol] = first.name // a pipeline gives each stage its own value
			return first.name
		} else if taken {
			change.NewID = g.freeID()
			before = "@id(" + strconv.Itoa(int(change.NewID)) + ") override "
		}
	}
	switch isEntryPoint := s.Kind == syntax.Func && g.m.Funcs[s.Func].Stage != 0; {
	case isEntryPoint && g.entryPoints[old] > 1:
		change.To = g.freeName(wgsl.StageNames[bits.TrailingZeros8(uint8(g.m.Funcs[s.Func].Stage))] + "_" + old)
	case g.declared[old] == before+after:
		g.names[symbol] = old
		return old
	case g.declared[old] != "" || g.predeclared[old] || !isEntryPoint && g.entryPoints[old] > 0:
		change.To = g.freeName(old)
	}
	if change.To != old || change.NewID != change.OldID {
		g.changes = append(g.changes, change)
	}
	if change.NewID >= 0 {
		g.ids[change.NewID] = declaration{change.To, before + after}
	}
	g.names[symbol], g.declared[change.To] = change.To, before+after
	g.write(before + change.To + after)
	return change.To
}

// spell returns the text of a declaration on either side of its name, with the final names of what it mentions.
func (g *merger) spell(s *check.Symbol) (before, after string) {
	m, node := g.m, &g.m.Nodes[s.Node]
	var text []byte
	at, end := m.Span(s.Node)
	for token := node.First; token <= node.Last; token++ {
		symbol := g.mentions[token]
		if token != node.Token && symbol == 0 {
			continue
		}
		text = append(text, m.Source[at:m.Tokens[token].Start]...)
		at = int(m.Tokens[token].End)
		if token == node.Token {
			before, text = string(text), nil
		} else {
			text = append(text, g.place(symbol)...)
		}
	}
	return before, string(text) + m.Source[at:end]
}

func (g *merger) write(text string) {
	isLong := strings.Contains(text, "\n")
	if isLong || g.wasLong {
		g.text = append(g.text, '\n')
	}
	g.text = append(g.text, text+"\n"...)
	g.wasLong = isLong
}

// hasWord reports whether the current module has a word, which might then hide a declaration of that name.
func (g *merger) hasWord(word string) bool { return strings.Contains(g.m.Source, word) }

func (g *merger) freeName(stem string) string {
	name := stem
	for n := 2; g.words[name]; n++ {
		name = stem + "_" + strconv.Itoa(n)
	}
	g.words[name] = true
	return name
}

func (g *merger) freeID() (id int32) {
	for g.usedIDs[id] {
		id++
	}
	g.usedIDs[id] = true
	return id
}
