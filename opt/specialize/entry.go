package specialize

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// EntryPoint keeps only the entry points with a name, and drops the functions and variables that served only the others.
func EntryPoint(m *ir.Module, name string) error {
	var names []string
	var kept, dropped []ir.ID // functions and interfaces
	nameOf := func(entry ir.ID) string { return spirv.Text(m.Lits(entry)[1:]) }
	for _, entry := range m.EntryPoints {
		names = append(names, strconv.Quote(nameOf(entry)))
		if nameOf(entry) == name {
			kept = append(kept, m.Args(entry)...)
		} else {
			dropped = append(dropped, m.Args(entry)...)
		}
	}
	if len(kept) == 0 {
		return errors.New("no entry point is named " + strconv.Quote(name) + "; the module has [" + strings.Join(names, ", ") + "]")
	}
	m.EntryPoints = slices.DeleteFunc(m.EntryPoints, func(entry ir.ID) bool { return nameOf(entry) != name })
	m.Modes = slices.DeleteFunc(m.Modes, func(mode ir.ID) bool { return !slices.Contains(kept, m.Arg(mode, 0)) })

	theirs := rewrite.Reached(m, dropped...)
	for _, v := range slices.Concat(m.Functions, m.Globals) {
		_, isResource := m.DecorationValue(v, spirv.DecorationBinding) // --preserve-bindings has its say on these
		if isResource || !theirs[v] || m.Decoration(v, spirv.DecorationLinkageAttributes) != ir.None {
			kept = append(kept, v)
		}
	}
	needed := rewrite.Reached(m, kept...)
	unneeded := func(v ir.ID) bool { return theirs[v] && !needed[v] }
	m.Functions = slices.DeleteFunc(m.Functions, unneeded)
	m.Globals = slices.DeleteFunc(m.Globals, unneeded)
	return nil
}
