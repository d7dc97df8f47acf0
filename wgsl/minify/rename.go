package minify

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// keepNames gives the entities that must not be renamed their names.
func (z *Minifier) keepNames(keep []string) {
	src, all := z.src, slices.Contains(keep, KeepInterface) || slices.Contains(keep, KeepModule)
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
	names := syntax.ShortNames{Avoid: func(name string) bool { return z.kept[name] || check.IsPredeclared(name) }}
	var waiting []*entity
	for i := range z.entities {
		if e := &z.entities[i]; e.name == "" && len(e.mentions) > 0 && (i < len(src.Symbols) || e.keyword != "") {
			waiting = append(waiting, e)
		}
	}
	slices.SortStableFunc(waiting, byMentions)
	for _, e := range waiting {
		e.name = names.At(z.choose(e))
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
func (z *Minifier) nameMembers(structure nodeID, names *syntax.ShortNames) {
	var waiting []*entity
	for field := range z.src.List(z.src.Nodes[structure].C) {
		if e := &z.entities[z.entityOf(field)]; e.name == "" {
			waiting = append(waiting, e)
		}
	}
	if len(waiting) > len(syntax.Letters) {
		slices.SortStableFunc(waiting, byMentions)
	}
	for i, e := range waiting {
		e.name = names.At(i)
	}
}

// choose takes for an entity the rank of the shortest name under which it hides nothing and is not hidden.
func (z *Minifier) choose(e *entity) (rank int) {
	home, around := &z.scopes[0], z.scopesAround(e)
	if e.to != 0 {
		home = &z.scopes[z.tokens[e.from].scope]
	}
	clashes := func(s *scope) bool {
		return rank < len(s.holders) && s.holders[rank] != nil && clash(e, s.holders[rank])
	}
	for slices.ContainsFunc(around, clashes) {
		rank++
		if rank == len(syntax.Letters) {
			rank = max(rank, home.next)
		}
	}
	for len(home.holders) <= rank {
		home.holders = append(home.holders, nil)
	}
	home.holders[rank], home.next = e, max(rank, home.next)
	return rank
}

// scopesAround lists the scopes that hold a mention of an entity, at any depth. It can clash with nothing else.
func (z *Minifier) scopesAround(e *entity) []*scope {
	z.around = z.around[:0]
	for _, t := range e.mentions {
		for s := &z.scopes[z.tokens[t].scope]; s.visitor != e; s = &z.scopes[s.parent] {
			s.visitor = e
			z.around = append(z.around, s)
		}
	}
	return z.around
}

// clash reports whether two entities share a scope, or one is mentioned where the other would hide it.
func clash(outer, inner *entity) bool {
	if inner.from < outer.from {
		outer, inner = inner, outer
	}
	i, _ := slices.BinarySearch(outer.mentions, inner.from)
	return outer.to == inner.to || i < len(outer.mentions) && outer.mentions[i] <= inner.to
}
