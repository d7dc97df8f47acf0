package specialize

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Fork is a second version of a module's code, which relies on expected values of uniforms. The module shows one version
// at a time, so passes treat each as a whole shader and can move nothing from one to the other. Join then makes each entry point
//
//	if uniforms == expected { main_expected(...) } else { main_general(...) }
//
// The versions stay in functions of their own. So in WGSL an early return in one cannot make a barrier in the other look
// non-uniform, and neither the nesting nor the local variables of any function add up to more than its limits.
type Fork struct {
	m        *ir.Module
	expected Contents
	hidden   version
	privates []twin
	relied   [][]part // by entry point: the scalars that the test must compare
}

// A version is the lists of a module that its passes change.
type version struct{ entryPoints, modes, globals, functions []ir.ID }

// A twin is a private variable and its copy. Each version needs its own, since passes move such a variable into its only user.
type twin struct{ general, expected ir.ID }

// NewFork copies the code of a module, and leaves the module showing the copy.
func NewFork(m *ir.Module, expected Contents) *Fork {
	f := &Fork{m: m, expected: expected, relied: make([][]part, len(m.EntryPoints))}
	var cloner ir.Cloner
	cloner.Reset(m)
	for _, v := range m.Globals {
		if m.Op(v) == spirv.OpVariable && m.StorageClass(v) == spirv.StorageClassPrivate && !m.Has(v, ir.Decorated) {
			f.privates = append(f.privates, twin{v, cloner.Inst(v)})
			addSuffix(m, cloner.Get(v), "_expected")
		}
		f.hidden.globals = append(f.hidden.globals, cloner.Get(v))
	}
	for _, function := range m.Functions {
		if m.IsStructured(function) {
			clone := cloner.Inst(function)
			rewrite.Undecorate(m, clone, spirv.DecorationLinkageAttributes)
			addSuffix(m, clone, "_expected")
		}
		f.hidden.functions = append(f.hidden.functions, cloner.Get(function))
	}
	for _, function := range f.hidden.functions {
		cloner.Rewrite(function) // a callee may have been copied after its caller
	}
	for _, entry := range m.EntryPoints {
		f.hidden.entryPoints = append(f.hidden.entryPoints, cloner.Inst(entry))
	}
	for _, mode := range m.Modes {
		f.hidden.modes = append(f.hidden.modes, cloner.Inst(mode))
	}
	f.Switch()
	return f
}

// CanFork reports whether a module has an entry point, and no function that is carried through as it is.
func CanFork(m *ir.Module) bool {
	return len(m.EntryPoints) > 0 && !slices.ContainsFunc(m.Functions, func(f ir.ID) bool { return m.Has(f, ir.Raw) })
}

func addSuffix(m *ir.Module, v ir.ID, suffix string) {
	if name := m.Name(v); name != "" {
		rewrite.Rename(m, v, name+suffix)
	}
}

// Switch makes the module show its other version.
func (f *Fork) Switch() {
	m, other := f.m, f.hidden
	f.hidden = version{m.EntryPoints, m.Modes, m.Globals, m.Functions}
	m.EntryPoints = other.entryPoints
	m.Modes = other.modes
	m.Globals = other.globals
	m.Functions = other.functions
}

// Pin is [PinUniforms] for the expected values. The module must show the copy.
func (f *Fork) Pin() (pending bool) {
	m := f.m
	p := pinner{layout: newLayout(m), known: f.expected}
	relied := map[ir.ID][]part{}
	for _, function := range m.Functions {
		p.relied = nil
		p.function(function)
		relied[function] = p.relied
	}
	for i, entry := range m.EntryPoints {
		for _, function := range functionsOf(m, entry) {
			f.relied[i] = append(f.relied[i], relied[function]...)
		}
	}
	return p.pending
}

// Join puts both versions into the module, which must show the general one. An entry point that relies on none of the
// values stays as it is: a test would make it use a binding that it does not use now.
func (f *Fork) Join() {
	m, copied := f.m, f.hidden
	var roots []ir.ID
	for i, entry := range copied.entryPoints {
		if len(f.relied[i]) > 0 {
			roots = append(roots, m.Arg(entry, 0))
		}
	}
	needed := f.sharePrivates(rewrite.Reached(m, roots...))
	isNew := func(old []ir.ID) func(ir.ID) bool {
		return func(v ir.ID) bool { return needed[v] && !slices.Contains(old, v) }
	}
	m.Globals = appendIf(m.Globals, copied.globals, isNew(m.Globals))
	m.Functions = append(appendIf(nil, copied.functions, isNew(m.Functions)), m.Functions...)

	guarded := map[ir.ID]bool{} // entry points may share a function
	for i, entry := range m.EntryPoints {
		if len(f.relied[i]) == 0 {
			continue
		}
		listed := slices.Clone(m.Args(entry))
		m.SetArgs(entry, append(listed[:1:1], appendIf(listed[1:], m.Args(copied.entryPoints[i])[1:], isNew(listed))...)...)
		if function := m.Arg(entry, 0); !guarded[function] {
			guarded[function] = true
			f.guard(function, m.Arg(copied.entryPoints[i], 0), f.relied[i])
		}
	}
}

func appendIf(list, candidates []ir.ID, wanted func(ir.ID) bool) []ir.ID {
	for _, v := range candidates {
		if wanted(v) {
			list = append(list, v)
		}
	}
	return list
}

// sharePrivates lets the copy use the general version's private variables where both have kept them as they were.
// Only one version runs, and WGSL limits the size of all that an entry point mentions.
func (f *Fork) sharePrivates(needed map[ir.ID]bool) map[ir.ID]bool {
	m := f.m
	var cloner ir.Cloner
	cloner.Reset(m)
	for _, t := range f.privates {
		if needed[t.expected] && m.Same(t.general, t.expected) && m.At(t.general).Flags == m.At(t.expected).Flags &&
			slices.Contains(m.Globals, t.general) {
			cloner.Map(t.expected, t.general)
			needed[t.expected], needed[t.general] = false, true
		}
	}
	for _, function := range f.hidden.functions {
		cloner.Rewrite(function)
	}
	for _, entry := range f.hidden.entryPoints {
		for i, v := range m.Args(entry) {
			m.Args(entry)[i] = cloner.Get(v)
		}
	}
	return needed
}
