// Package rewrite holds the edits of a whole module that several passes need. They favour being plain
// over being fast, as -O and -Os use none of them.
package rewrite

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Code yields everything inside every function, as [ir.Module.Inside] does.
func Code(m *ir.Module) func(func(ir.ID) bool) {
	return func(yield func(ir.ID) bool) {
		for _, f := range m.Functions {
			for v := range m.Inside(f) {
				if !yield(v) {
					return
				}
			}
		}
	}
}

// Collect lists what is inside root and has one of the opcodes, so that the caller may remove it.
func Collect(m *ir.Module, root ir.ID, ops ...spirv.Op) (list []ir.ID) {
	for v := range m.Inside(root) {
		if slices.Contains(ops, m.Op(v)) {
			list = append(list, v)
		}
	}
	return list
}

// Users lists, for each value, the code that has it as an operand.
func Users(m *ir.Module) map[ir.ID][]ir.ID {
	users := map[ir.ID][]ir.ID{}
	for v := range Code(m) {
		for _, arg := range m.Args(v) {
			if list := users[arg]; len(list) == 0 || list[len(list)-1] != v {
				users[arg] = append(list, v)
			}
		}
	}
	return users
}

// Reached is the set of the functions and module-level variables that the roots use, directly or not.
// It includes the roots, which are functions or variables.
func Reached(m *ir.Module, roots ...ir.ID) map[ir.ID]bool {
	reached := map[ir.ID]bool{}
	var pending []ir.ID
	reach := func(operands []ir.ID) {
		for _, v := range operands {
			if (m.Op(v) == spirv.OpFunction || isGlobalVariable(m, v)) && !reached[v] {
				reached[v] = true
				pending = append(pending, v)
			}
		}
	}
	reach(roots)
	for ; len(pending) > 0; pending = pending[1:] {
		reach(m.Args(pending[0]))
		if m.Op(pending[0]) == spirv.OpFunction {
			for v := range m.Inside(pending[0]) {
				reach(m.Args(v))
			}
		}
	}
	return reached
}

// isGlobalVariable reports whether v is a variable outside all functions.
func isGlobalVariable(m *ir.Module, v ir.ID) bool {
	return (m.Op(v) == spirv.OpVariable || m.Op(v) == spirv.OpUntypedVariableKHR) && m.Parent(v) == ir.None
}

// ReplaceGlobals puts other variables, or none, in the place of module-level ones: among the
// module's Globals and in every interface. A replacement may be the variable itself, or be replaced
// in turn. The caller sees to their uses.
func ReplaceGlobals(m *ir.Module, with map[ir.ID][]ir.ID) {
	var expand func(list, old []ir.ID) []ir.ID
	expand = func(list, old []ir.ID) []ir.ID {
		for _, v := range old {
			others, isReplaced := with[v]
			switch {
			case !isReplaced:
				list = append(list, v)
			case slices.Contains(others, v):
				list = append(list, others...)
			default:
				list = expand(list, others)
			}
		}
		return list
	}
	m.Globals = expand(nil, m.Globals)
	for _, entry := range m.EntryPoints {
		m.SetArgs(entry, expand(nil, m.Args(entry))...)
	}
}

// Undecorate takes decorations away from v and its members.
func Undecorate(m *ir.Module, v ir.ID, decorations ...uint32) {
	m.KeepNotes(v, func(note ir.ID) bool { return !slices.Contains(decorations, m.DecorationOf(note)) })
}

// Rename gives v a name in place of the one that it has.
func Rename(m *ir.Module, v ir.ID, name string) {
	m.KeepNotes(v, func(note ir.ID) bool { return m.Op(note) != spirv.OpName })
	m.SetName(v, name)
}

// Describe names a variable or function in a message.
func Describe(m *ir.Module, v ir.ID) string {
	if name := m.Name(v); name != "" {
		return strconv.Quote(name)
	}
	if binding, ok := m.DecorationValue(v, spirv.DecorationBinding); ok {
		return "the resource at binding " + strconv.Itoa(int(binding))
	}
	return "an unnamed " + m.Op(v).String()
}

// IsArray reports whether t is an array type, sized or not.
func IsArray(m *ir.Module, t ir.ID) bool {
	return m.Op(t) == spirv.OpTypeArray || m.Op(t) == spirv.OpTypeRuntimeArray
}

// Element is the type inside all the arrays that t may be.
func Element(m *ir.Module, t ir.ID) ir.ID {
	for IsArray(m, t) {
		t = m.Arg(t, 0)
	}
	return t
}

// Indexed is the type that an access chain's indices lead to from t.
func Indexed(m *ir.Module, t ir.ID, indices []ir.ID) ir.ID {
	for _, index := range indices {
		member, _ := m.Bits(index)
		t = m.Part(t, uint32(member))
	}
	return t
}

// PointerToPart builds a pointer to the part that an extract takes, given one to the whole.
func PointerToPart(b ir.Builder, whole, extract ir.ID) ir.ID {
	m := b.M
	args := []ir.ID{whole}
	for _, index := range m.Lits(extract) {
		args = append(args, m.Uint(index))
	}
	return b.Emit(spirv.OpAccessChain, m.Pointer(m.StorageClass(whole), m.Type(extract)), args...)
}

// Retype gives v a type. Unlike an assignment to m.At(v).Type, it is safe when making that type moves the module's storage.
func Retype(m *ir.Module, v, t ir.ID) { m.At(v).Type = t }

// Turn makes v another operation, in its place and with its uses, type, flags and notes.
func Turn(m *ir.Module, v ir.ID, op spirv.Op, args ...ir.ID) {
	m.At(v).Op = op
	m.SetOperands(v, args, nil)
}

// After returns a builder that inserts behind v and the joins that follow it.
func After(m *ir.Module, v ir.ID) ir.Builder {
	return ir.Builder{M: m, At: m.AfterJoins(v), Loc: m.At(v).Loc}
}
