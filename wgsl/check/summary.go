package check

import (
	"slices"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// IsLibrary reports whether other code may be joined to the module, as it must be to one that has no entry point.
func (m *Module) IsLibrary() bool {
	return m.IsJoined || !slices.ContainsFunc(m.Funcs, func(f Func) bool { return f.Stage != 0 })
}

// Vocabulary returns the predeclared names that a library mentions, and nil for any other module.
func (m *Module) Vocabulary() wgsl.Vocabulary {
	if !m.IsLibrary() {
		return nil
	}
	words := wgsl.Vocabulary{}
	for id := range NodeID(len(m.Nodes)) {
		if m.Nodes[id].Kind == syntax.Ident && m.SymbolOf(id) == 0 {
			words[m.Word(id)] = true
		}
	}
	return words
}

// Declares reports whether a name is that of a module-scope declaration, a member or a parameter.
// A member may also be given as "Structure.member".
func (m *Module) Declares(name string) bool {
	for _, s := range m.Symbols[1:m.Globals] {
		if m.Word(s.Node) == name {
			return true
		}
		if s.Kind != syntax.Struct && s.Kind != syntax.Func {
			continue
		}
		for part := range m.List(m.Nodes[s.Node].C) {
			if m.Word(part) == name || s.Kind == syntax.Struct && m.Word(s.Node)+"."+m.Word(part) == name {
				return true
			}
		}
	}
	return false
}

// KeepsVariableLimit reports whether the variables of each function fit in wgsl.MaxFunctionBytes.
func (m *Module) KeepsVariableLimit() bool {
	// The symbols of a function's body are declared together, and its tokens lie together.
	var bytes uint64
	var function *syntax.Node
	for _, s := range m.Symbols[m.Globals:] {
		if s.Kind != syntax.Var {
			continue
		}
		token := m.Nodes[s.Node].Token
		if function == nil || token < function.First || token > function.Last {
			function, bytes = m.functionAt(token), 0
		}
		bytes += uint64(m.Types[s.Type].Size)
		if bytes > wgsl.MaxFunctionBytes {
			return false
		}
	}
	return true
}

// functionAt returns the declaration of the function that holds a token.
func (m *Module) functionAt(token syntax.TokenID) *syntax.Node {
	i, _ := slices.BinarySearchFunc(m.Funcs, token, func(f Func, token syntax.TokenID) int {
		return int(m.Nodes[f.Node].Last) - int(token)
	})
	return &m.Nodes[m.Funcs[i].Node]
}
