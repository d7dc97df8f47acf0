// Package write turns a module in the WGSL form into text that a person can read.
//
// Each function goes through four steps:
//
//	translate  gives every instruction the shape of one WGSL operator or call
//	schedule   decides which values stay inside the expressions that use them
//	allocate   gives variables to the values that meet where branches do
//	print      writes the statements
package write

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// A Writer may be used again, and then reuses its memory.
type Writer struct {
	// Compact prefers the form that is shortest once it is minified to the one that reads best.
	Compact bool
	// WantsMarks asks for Marks, which tie the statements and expressions of the latest module to its WGSL source.
	WantsMarks bool
	Marks      []wgsl.Mark
	// Renames lists the declarations of the latest module that could not keep their names.
	Renames []wgsl.Rename
	// Unchanged lists the functions of the latest module that keep their source.
	Unchanged []Unchanged

	m       *ir.Module
	program *wgsl.Program
	values  valueTable
	out     []byte
	indent  int
	current ir.ID  // the statement, for marks
	foreign string // a predeclared name in the current function that is not in the program's vocabulary

	translator translator
	scheduler  scheduler
	allocator  allocator
	sharer     sharer
	names      names
	layout     layout
	sizes      wgsl.Layouts
	flow       flow
	moves      []move
	read       []ir.ID // the variables that pending moves read
	ready      []int32 // the moves that have stopped waiting
	notes      []ir.ID

	structs, constants []ir.ID // those that have been mentioned, and so need declarations
}

// Write appends the text of a module, which it uses up. The module must have no fallthrough, and only the
// exits that lower.Exits leaves. What WGSL cannot express is a panic with a wgsl.Unsupported.
func (w *Writer) Write(out []byte, m *ir.Module, program *wgsl.Program) []byte {
	w.m, w.program, w.out, w.indent, w.current = m, program, out, 0, ir.None
	w.structs, w.constants, w.Renames, w.Unchanged = w.structs[:0], w.constants[:0], nil, nil
	w.translator.compact = w.Compact
	w.translator.module(m, program)
	w.values.reset(m)
	w.layout.reset(m)
	w.sizes.Reset()
	w.nameModule()

	// Functions come first, because they decide which structures and constants are needed.
	start := len(out)
	spare := w.spareFunctions()
	for _, f := range m.Functions {
		if spare[f] {
			w.text("\n" + w.program.Originals[w.values.at(f).original-1].Text + "\n")
		} else {
			w.function(f)
		}
	}
	functions := len(w.out)
	w.declarations()
	w.moveBack(start, functions)
	declarations := len(w.out)
	w.directives()
	w.types()
	w.moveBack(start, declarations)

	out, w.out = w.out, nil
	if len(out) > start {
		out = slices.Delete(out, start, start+1) // each paragraph starts with an empty line
	}
	w.Marks = nil
	if w.WantsMarks {
		out = w.extractMarks(out, start)
	}
	return out
}

// text and its like are not inlined: their hundreds of calls would make the WebAssembly module larger.
//
//go:noinline
func (w *Writer) text(s string) { w.out = append(w.out, s...) }

//go:noinline
func (w *Writer) number(n uint32) { w.out = strconv.AppendUint(w.out, uint64(n), 10) }

// line starts a line.
//
//go:noinline
func (w *Writer) line(s string) {
	for range w.indent {
		w.out = append(w.out, ' ', ' ')
	}
	if w.WantsMarks && w.indent > 0 && w.current != ir.None {
		w.mark(w.current)
	}
	w.text(s)
}

// comma separates the items of a list.
func (w *Writer) comma(index int) {
	if index > 0 {
		w.text(", ")
	}
}

// moveBack moves the text that starts at from to an earlier place.
func (w *Writer) moveBack(to, from int) {
	end := len(w.out)
	w.out = append(w.out, w.out[from:]...)
	copy(w.out[to+end-from:end], w.out[to:from])
	copy(w.out[to:], w.out[end:])
	w.out = w.out[:end]
}

// paragraph puts an empty line before the text from start on, if there is any.
func (w *Writer) paragraph(start int) {
	if len(w.out) > start {
		w.out = slices.Insert(w.out, start, '\n')
	}
}
