package write

import (
	"bytes"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// A library is joined to code that we never see. So it gains no module-scope name, which that code might
// declare too, and mentions no predeclared name that its source did not, which that code might hide.

// An Unchanged is a library's function that keeps its source, because its new text would need a predeclared name.
type Unchanged struct{ Function, Needs string }

// predeclared writes the name of a built-in function, type or enumerant.
func (w *Writer) predeclared(name string) {
	if !w.program.Vocabulary.Has(name) {
		w.foreign = name
	}
	w.text(name)
}

// restoreOriginal replaces the text from start on by a function's source.
func (w *Writer) restoreOriginal(f ir.ID, start int) {
	original := &w.program.Originals[w.values.at(f).original-1]
	w.out = append(w.out[:start], original.Text...)
	w.Unchanged = append(w.Unchanged, Unchanged{original.Name, w.foreign})
}

// spareFunctions finds the functions of a library that its own entry points no longer call. They stay only for other code,
// and keep their source, which is shorter than a body that has its callees inlined.
func (w *Writer) spareFunctions() map[ir.ID]bool {
	m := w.m
	if !w.program.Library || len(w.program.EntryPoints) == 0 {
		return nil
	}
	spare := map[ir.ID]bool{}
	for _, f := range m.Functions {
		spare[f] = w.values.at(f).entry == 0 && w.values.at(f).original != 0
	}
	for _, f := range slices.Backward(m.Functions) { // callers before their callees
		if spare[f] {
			continue
		}
		for v := range m.Inside(f) {
			if m.Op(v) == spirv.OpFunctionCall {
				spare[m.Arg(v, 0)] = false
			}
		}
	}
	return spare
}

// keepLibraryLayout is keepLayout for any function of a library.
func (w *Writer) keepLibraryLayout(f ir.ID) {
	if place := w.values.at(f).original; place > 0 && len(w.program.Resources) > 0 {
		w.keepLayout(&w.program.Originals[place-1].Footprint)
	}
}

// nameOriginals reserves the names of a library's declarations, and notes that they need no other.
func (w *Writer) nameOriginals() {
	for i, original := range w.program.Originals {
		name := w.names.unique(w.names.word(original.Name), true, true)
		if original.ID != ir.None && original.Text != "" {
			info := w.values.at(original.ID)
			info.name, info.declared, info.original = name, true, uint32(i+1)
		}
	}
}

// originals writes all that a library declares but its functions.
func (w *Writer) originals() {
	for _, original := range w.program.Originals {
		switch {
		case original.Text == "":
			w.pinnedOverride(original)
		case w.m.Op(original.ID) != spirv.OpFunction:
			w.text(original.Text + "\n")
		}
	}
}

func (w *Writer) pinnedOverride(original wgsl.Original) {
	m, t := w.m, w.m.Type(original.ID)
	w.text("const " + original.Name + " = ")
	w.constant(original.ID, typed)
	if isSigned(m, t) || m.Op(t) == spirv.OpTypeFloat && m.Width(t) == 32 {
		w.text(suffix(m, t)) // without one, the constant would be abstract
	}
	w.text(";\n")
}

// filterAttributes gives a function the filters that the source has only in some places.
func (w *Writer) filterAttributes() {
	for rule, severity := range w.program.Filters {
		if severity != w.program.Directives[rule] {
			w.text("@diagnostic(" + wgsl.SeverityNames[severity] + ", " + wgsl.RuleNames[rule] + ")\n")
		}
	}
}

// localConstants declares inside a function the tables that it has mentioned. The next function declares its own.
func (w *Writer) localConstants() {
	start := len(w.out)
	w.declareConstants() // which finds the tables inside them
	w.out = w.out[:start]
	slices.Sort(w.constants) // a part is older than its whole, and must be declared first
	w.declareConstants()
	for _, v := range w.constants {
		w.values.at(v).declared = false
	}
	w.constants = w.constants[:0]
}

// test writes the condition of an if or a while.
func (w *Writer) test(condition ir.ID, when bool) {
	start := len(w.out)
	w.condition(condition, when)
	w.enclose(start)
}

// enclose puts parentheses around a library's condition that starts with one. The parser of webgpu-utils takes
// `if (a + b) * c > 2 {` for a condition in parentheses, and fails at what follows them.
func (w *Writer) enclose(start int) {
	text := bytes.TrimLeft(w.out[start:], "\x000123456789") // without its marks
	w.parenthesize(start, w.program.Library && len(text) > 0 && text[0] == '(')
}
