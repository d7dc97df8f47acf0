package minify

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/wgsl"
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
			z.tokens[n.Token].entity, z.entities = int32(len(z.entities)), append(z.entities, entity{})
		case syntax.Block, syntax.For:
			z.scope(n.A, n.Last)
		case syntax.Func:
			z.scope(n.C, n.Last)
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
	for i, f := range src.Funcs {
		for _, t := range z.tokens[src.Nodes[f.Node].First:src.Nodes[f.Node].Last] {
			if e := &z.entities[t.entity]; e.to != 0 {
				e.function = int32(i + 1)
			}
		}
	}
}

func (z *Minifier) entityOf(declaration nodeID) int32 {
	return z.tokens[z.src.Nodes[declaration].Token].entity
}

// scope makes the declarations in a list visible up to a token.
func (z *Minifier) scope(list nodeID, end tokenID) {
	for id := range z.src.List(list) {
		switch n := &z.src.Nodes[id]; n.Kind {
		case syntax.Var, syntax.Let, syntax.Const, syntax.Param:
			e := &z.entities[z.entityOf(id)]
			e.from, e.to = n.Token, end
		}
	}
}

// keepNames gives the entities that must not be renamed their names.
func (z *Minifier) keepNames(keep []string) {
	src, all := z.src, slices.Contains(keep, KeepInterface)
	z.kept = map[string]bool{}
	consider := func(id nodeID, stays bool) {
		if word := src.Word(id); stays || slices.Contains(keep, word) {
			z.entities[z.entityOf(id)].name, z.kept[word] = word, true
		}
	}
	for symbol := check.SymbolID(1); symbol < src.Globals; symbol++ {
		switch s := &src.Symbols[symbol]; s.Kind {
		case syntax.Func:
			isEntry := src.Funcs[s.Func].Stage != 0
			consider(s.Node, z.library || isEntry)
			for param := range src.List(src.Nodes[s.Node].C) {
				consider(param, all && isEntry)
			}
		case syntax.Struct:
			consider(s.Node, z.library || all)
			for field := range src.List(src.Nodes[s.Node].C) {
				consider(field, z.library || all || slices.Contains(keep, src.Word(s.Node)+"."+src.Word(field)))
			}
		default:
			consider(s.Node, z.library || s.Kind == syntax.Override || all && isBound(s))
		}
	}
}

// rename names every entity that has no name yet. Those that are mentioned most choose first.
func (z *Minifier) rename() (renames []wgsl.Rename) {
	src := z.src
	for t, token := range z.tokens {
		if token.entity != 0 && !token.dropped {
			e := &z.entities[token.entity]
			e.mentions = append(e.mentions, tokenID(t))
		}
	}
	names := namer{kept: z.kept, locals: map[[2]int32][]*entity{}, next: map[tokenID]int{}}
	var waiting []*entity
	for i := range z.entities {
		if e := &z.entities[i]; e.name == "" && len(e.mentions) > 0 && (i < len(src.Symbols) || e.keyword != "") {
			waiting = append(waiting, e)
		}
	}
	slices.SortStableFunc(waiting, byMentions)
	for _, e := range waiting {
		names.choose(e)
	}

	note := func(from string, id nodeID) {
		if e := &z.entities[z.entityOf(id)]; len(e.mentions) > 0 && e.name != src.Word(id) {
			renames = append(renames, wgsl.Rename{From: from + src.Word(id), To: e.name})
		}
	}
	for _, s := range src.Symbols[1:src.Globals] {
		if s.Kind != syntax.Const && s.Kind != syntax.Alias {
			note("", s.Node)
		}
		if s.Kind == syntax.Struct {
			z.nameMembers(s.Node, &names)
			for field := range src.List(src.Nodes[s.Node].C) {
				note(src.Word(s.Node)+".", field)
			}
		}
	}
	return renames
}

func byMentions(a, b *entity) int { return cmp.Compare(len(b.mentions), len(a.mentions)) }

// nameMembers keeps to the order of the alphabet where it can, since that compresses best.
func (z *Minifier) nameMembers(structure nodeID, names *namer) {
	var waiting []*entity
	for field := range z.src.List(z.src.Nodes[structure].C) {
		if e := &z.entities[z.entityOf(field)]; e.name == "" {
			waiting = append(waiting, e)
		}
	}
	if len(waiting) > len(letters) {
		slices.SortStableFunc(waiting, byMentions)
	}
	for i, e := range waiting {
		e.name = names.at(i).word
	}
}

const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// A namer gives each entity the shortest name under which it hides nothing and is not hidden.
type namer struct {
	kept   map[string]bool
	slots  []slot
	made   int                    // how many words have been considered for slots
	locals map[[2]int32][]*entity // by slot and function
	next   map[tokenID]int        // by the end of a scope: the first long name that may be free there
}

type slot struct {
	word   string
	global *entity
	locals []*entity
}

func (n *namer) at(i int) *slot {
	for ; len(n.slots) <= i; n.made++ {
		const more = letters + "0123456789_"
		word := []byte{letters[n.made%len(letters)]}
		for rest := n.made / len(letters); rest > 0; rest = (rest - 1) / len(more) {
			word = append(word, more[(rest-1)%len(more)])
		}
		if name := string(word); syntax.IsName(name) && !check.IsPredeclared(name) && !n.kept[name] {
			n.slots = append(n.slots, slot{word: name})
		}
	}
	return &n.slots[i]
}

func (n *namer) choose(e *entity) {
	clashes := func(other *entity) bool { return other != nil && clash(e, other) }
	for i := 0; ; i++ {
		if i == len(letters) {
			i = max(i, n.next[e.to])
		}
		s, key := n.at(i), [2]int32{int32(i), e.function}
		rivals := n.locals[key]
		if e.to == 0 {
			rivals = s.locals
		}
		if clashes(s.global) || slices.ContainsFunc(rivals, clashes) {
			continue
		}
		if e.name, n.next[e.to] = s.word, max(i, n.next[e.to]); e.to == 0 {
			s.global = e
		} else {
			s.locals, n.locals[key] = append(s.locals, e), append(rivals, e)
		}
		return
	}
}

// clash reports whether two entities share a scope, or one is mentioned where the other would hide it.
func clash(outer, inner *entity) bool {
	if inner.from < outer.from {
		outer, inner = inner, outer
	}
	i, _ := slices.BinarySearch(outer.mentions, inner.from)
	return outer.to == inner.to || i < len(outer.mentions) && outer.mentions[i] <= inner.to
}
