package minify

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A group is the places where one type or literal is written.
type group struct {
	nodes  []nodeID
	length int // of its text
}

// groups keeps them in the order in which they were first seen.
type groups[K comparable] struct {
	index map[K]int
	list  []group
}

func (g *groups[K]) add(key K, id nodeID, length int) {
	i, seen := g.index[key]
	if !seen {
		if g.index == nil {
			g.index = map[K]int{}
		}
		i = len(g.list)
		g.index[key] = i
		g.list = append(g.list, group{length: length})
	}
	g.list[i].nodes = append(g.list[i].nodes, id)
}

// isWorthAName compares lengths in tenths of a byte, since most names have one letter and a few have two.
func (g group) isWorthAName(keyword string) bool {
	const name = 12
	count := len(g.nodes)
	declaration := 10*(len(keyword)+len(" =;")+g.length) + name
	return count*name+declaration < 10*count*g.length
}

// abbreviate declares a name for each group whose mentions save more than the declaration costs.
func (z *Minifier) abbreviate(keyword string, groups []group) {
	if z.library {
		return
	}
	for _, g := range groups {
		if !g.isWorthAName(keyword) {
			continue
		}
		model := &z.src.Nodes[g.nodes[0]]
		z.entities = append(z.entities, entity{keyword: keyword, first: model.First, last: model.Last})
		for i, id := range g.nodes {
			n := &z.src.Nodes[id]
			z.tokens[n.First].entity, z.tokens[n.First].skipTo = int32(len(z.entities)-1), n.Last
			if i > 0 {
				z.drop(n.First+1, n.Last)
			}
		}
	}
}

// isBuiltinType reports whether a node spells out a predeclared type, with nothing left to infer.
func (z *Minifier) isBuiltinType(id nodeID) bool {
	n, t := &z.src.Nodes[id], &z.tokens[z.src.Nodes[id].First]
	if n.Kind != syntax.Ident || z.src.Info[id].Class != check.IsType || t.dropped || t.entity != 0 {
		return false
	}
	if z.src.SymbolOf(id) != 0 {
		return false // a structure's name, in whose place its member is now written
	}
	word := z.src.Word(id)
	isShape := strings.HasPrefix(word, "vec") || strings.HasPrefix(word, "mat")
	isGeneric := word == "array" || isShape && !strings.ContainsAny(word[len(word)-1:], "fhiu")
	return n.A != 0 || !isGeneric
}

func (z *Minifier) shortenTypes() {
	pointees := z.pointees()
	z.shortenCompoundTypes(pointees)
	z.shortenSimpleTypes(pointees)
	z.inferScalars(pointees)
}

// inferScalars drops the scalar type from a vector's constructor that has no alias, if an argument settles it.
//
//	vec4f(position, 1)  =>  vec4(position, 1)
func (z *Minifier) inferScalars(pointees []bool) {
	src := z.src
	for id := range nodeID(len(src.Nodes)) {
		call, t := &src.Nodes[id], src.Info[id].Type
		if call.Kind != syntax.Call || !z.isBuiltinType(call.A) || src.Types[t].Kind != check.Vector || pointees[t] {
			continue
		}
		settled, converts := false, false
		for arg := range src.List(call.B) {
			settled = settled || src.Info[arg].Stage == check.Runtime
			converts = converts || src.Info[arg].Type.Scalar() != t.Scalar()
		}
		callee, generic := &src.Nodes[call.A], src.Word(call.A)[:len("vec2")]
		if settled && !converts && !z.kept[generic] && z.vocabulary.Has(generic) {
			z.tokens[callee.First].text = generic
			z.drop(callee.First+1, callee.Last)
		}
	}
}

// pointees marks the types that a written pointer type leads to, and their elements. These get no alias,
// because naga takes pointers to an alias and to its spelt-out or inferred type for different types.
func (z *Minifier) pointees() []bool {
	src := z.src
	marked := make([]bool, len(src.Types))
	for _, info := range src.Info {
		if info.Class != check.IsType || src.Types[info.Type].Kind != check.Pointer {
			continue
		}
		t := src.Types[info.Type].Elem
		marked[t] = true
		for src.Types[t].Kind == check.Array {
			t = src.Types[t].Elem
			marked[t] = true
		}
	}
	return marked
}

// shortenCompoundTypes gives aliases to whole arrays, pointers and the like.
func (z *Minifier) shortenCompoundTypes(pointees []bool) {
	src := z.src
	var types groups[check.Type]
	// A type comes after the nodes inside it. So going backwards, those are the ones that start at outerStart or later.
	outerStart := tokenID(len(src.Tokens))
	for id := nodeID(len(src.Nodes) - 1); id > 0; id-- {
		n, t := &src.Nodes[id], src.Info[id].Type
		if n.First < outerStart && z.isBuiltinType(id) && src.Types[t].Kind > check.Matrix && z.isFixed(n) {
			outerStart = n.First
			if !pointees[t] {
				types.add(t, id, z.estimate(n))
			}
		}
	}
	z.abbreviate("alias", types.list)
}

// shortenSimpleTypes spells scalars, vectors and matrices in their shortest way, and then gives them aliases.
func (z *Minifier) shortenSimpleTypes(pointees []bool) {
	src := z.src
	var types groups[check.Type]
	for id := nodeID(len(src.Nodes) - 1); id > 0; id-- {
		n, t := &src.Nodes[id], src.Info[id].Type
		if !z.isBuiltinType(id) || src.Types[t].Kind > check.Matrix {
			continue
		}
		spelling := src.Word(id)
		if n.A != 0 {
			short := shortName(spelling, t)
			switch {
			case t.Scalar() != check.Bool && !z.kept[short] && z.vocabulary.Has(short):
				spelling = short
			case z.isBuiltinType(n.A):
				spelling += "<" + src.Word(n.A) + ">"
			default:
				continue
			}
			z.tokens[n.First].text = spelling
			z.drop(n.First+1, n.Last)
		}
		if !pointees[t] && !z.mustBeSpeltOut(n) {
			types.add(t, id, len(spelling))
		}
	}
	z.abbreviate("alias", types.list)
}

// mustBeSpeltOut reports whether a type is the scalar of a texture or an atomic, where naga 28 takes no alias.
func (z *Minifier) mustBeSpeltOut(n *syntax.Node) bool {
	if z.src.Tokens[n.First-1].Kind != syntax.TemplateOpen {
		return false
	}
	template := z.src.TokenText(n.First - 2)
	return template == "atomic" || strings.HasPrefix(template, "texture_")
}

func shortName(word string, t check.Type) string {
	switch t.Scalar() {
	case check.I32:
		return word + "i"
	case check.U32:
		return word + "u"
	case check.F16:
		return word + "h"
	}
	return word + "f"
}

// isFixed reports whether a type means the same at module scope, and each time that it is written.
func (z *Minifier) isFixed(n *syntax.Node) bool {
	return !slices.ContainsFunc(z.tokens[n.First:n.Last], func(t token) bool {
		return t.entity != 0 && (t.entity >= int32(z.src.Globals) || z.src.Symbols[t.entity].Kind != syntax.Struct)
	})
}

// estimate guesses how long a type will be, once the types inside it have names.
func (z *Minifier) estimate(n *syntax.Node) int {
	length := len(z.src.TokenText(n.First))
	for t := n.First + 1; t <= n.Last; t++ {
		length += min(len(z.src.TokenText(t)), 2)
	}
	return length
}

func (z *Minifier) shortenLiterals() {
	src := z.src
	var literals groups[string]
	for id := range nodeID(len(src.Nodes)) {
		n := &src.Nodes[id]
		if n.Kind != syntax.Literal || z.tokens[n.Token].dropped {
			continue
		}
		text := shortestLiteral(src.Word(id), n.Op, src.Info[id].Type.IsFloat())
		z.tokens[n.Token].text = text
		// A name before < may open a template list.
		if src.Tokens[n.Token+1].Kind != syntax.Less {
			literals.add(text, id, len(text))
		}
	}
	z.abbreviate("const", literals.list)
}

// shortestLiteral keeps a literal's value and type, except that an integer that is used as a float may become one.
func shortestLiteral(text string, kind syntax.TokenKind, usedAsFloat bool) string {
	shortest := text
	try := func(other string) {
		if len(other) < len(shortest) {
			shortest = other
		}
	}
	switch {
	case kind == syntax.IntLiteral:
		digits := strings.TrimRight(text, "iu")
		if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
			try(strconv.FormatInt(n, 10) + text[len(digits):])
			if usedAsFloat && n < 1<<24 {
				try(shortestFloat(float64(n), 64, ""))
			}
		}
	case kind == syntax.FloatLiteral && !strings.ContainsAny(text, "xX"):
		digits, width := strings.TrimRight(text, "fh"), 64
		if strings.HasSuffix(text, "f") {
			width = 32
		}
		if x, err := strconv.ParseFloat(digits, width); err == nil {
			try(shortestFloat(x, width, text[len(digits):]))
		}
	}
	return shortest
}

func shortestFloat(x float64, width int, suffix string) string {
	plain := strconv.FormatFloat(x, 'f', -1, width)
	if strings.HasPrefix(plain, "0.") {
		plain = plain[1:]
	} else if suffix == "" && !strings.Contains(plain, ".") {
		plain += "."
	}
	mantissa, exponent, _ := strings.Cut(strconv.FormatFloat(x, 'e', -1, width), "e")
	digits := strings.Replace(mantissa, ".", "", 1)
	power, _ := strconv.Atoi(exponent)
	if scientific := digits + "e" + strconv.Itoa(power+1-len(digits)); len(scientific) < len(plain) {
		return scientific + suffix
	}
	return plain + suffix
}
