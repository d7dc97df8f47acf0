package minify

import (
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// unwrapOutputs lets an entry point return the only member of its output structure, which then goes unused.
//
//	struct O { @location(0) c: vec4f } fn f() -> O { return O(x); }  =>  fn f() -> @location(0) vec4f { return x; }
func (z *Minifier) unwrapOutputs() {
	src := z.src
	var returns []nodeID // of the function to come, since a node follows those inside it
	for id := range nodeID(len(src.Nodes)) {
		switch n := &src.Nodes[id]; n.Kind {
		case syntax.Return:
			returns = append(returns, n.A)
		case syntax.Func:
			if n.B != 0 && src.Funcs[src.Symbols[z.entityOf(id)].Func].Stage != 0 {
				z.unwrapOutput(&src.Nodes[src.Nodes[n.B].B], returns)
			}
			returns = returns[:0]
		}
	}
}

func (z *Minifier) unwrapOutput(resultType *syntax.Node, returns []nodeID) {
	src, structure := z.src, z.tokens[resultType.Token].entity
	if structure == 0 || src.Symbols[structure].Kind != syntax.Struct || z.entities[structure].name != "" {
		return
	}
	member := src.Nodes[src.Symbols[structure].Node].C
	if src.Nodes[member].Next != 0 || z.entities[z.entityOf(member)].name != "" {
		return
	}
	isOtherValue := func(value nodeID) bool {
		call := &src.Nodes[value]
		return call.Kind != syntax.Call || z.tokens[call.First].entity != structure
	}
	text, ok := z.asResult(&src.Nodes[member])
	if !ok || slices.ContainsFunc(returns, isOtherValue) {
		return
	}
	z.respell(resultType.Token, text)
	for _, value := range returns {
		call := &src.Nodes[value]
		if call.B == 0 { // O()  =>  vec4f()
			z.respell(call.First, z.typeOf(&src.Nodes[member]))
			continue
		}
		argument := &src.Nodes[call.B]
		z.drop(call.First, argument.First-1)
		z.drop(argument.Last+1, call.Last)
	}
}

// respell writes other text in the place of a name.
func (z *Minifier) respell(t tokenID, text string) {
	z.tokens[t].entity = 0
	z.tokens[t].text = text
}

// typeOf spells the type of a member, which follows its name and a colon.
func (z *Minifier) typeOf(member *syntax.Node) string {
	var text strings.Builder
	for t := member.Token + 2; t <= member.Last; t++ {
		text.WriteString(z.src.TokenText(t))
	}
	return text.String()
}

// asResult spells a member without its name, if it mentions nothing that the shader declares and nothing about layout.
func (z *Minifier) asResult(member *syntax.Node) (string, bool) {
	var text strings.Builder
	for id := range z.src.List(member.A) {
		if word := z.src.Word(id); word == "size" || word == "align" {
			return "", false
		}
	}
	for t := member.First; t <= member.Last; t++ {
		switch {
		case t == member.Token:
			if syntax.IsWordByte(z.src.TokenText(t - 1)[0]) { // as after @invariant
				text.WriteByte(' ')
			}
			t++ // the colon
		case z.tokens[t].entity != 0:
			return "", false
		default:
			text.WriteString(z.src.TokenText(t))
		}
	}
	return text.String(), true
}
