package write

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

func (w *Writer) directives() {
	start := len(w.out)
	for i, name := range wgsl.ExtensionNames {
		if w.program.Enables>>i&1 != 0 {
			w.text("enable " + name + ";\n")
		}
	}
	for i, name := range wgsl.FeatureNames {
		if w.program.Requires>>i&1 != 0 {
			w.text("requires " + name + ";\n")
		}
	}
	filters := w.program.Filters
	if w.program.Library {
		filters = w.program.Directives
	}
	w.out = filters.AppendDirectives(w.out)
	w.paragraph(start)
}

// types declares the structures that have been mentioned.
func (w *Writer) types() {
	for _, t := range w.structs {
		w.text("\nstruct ")
		w.name(t)
		w.text(" {\n")
		notes := w.decorations(t, spirv.OpMemberDecorate)
		slices.SortStableFunc(notes, func(a, b ir.ID) int { return cmp.Compare(w.m.Lit(a, 0), w.m.Lit(b, 0)) })
		for member, memberType := range w.m.Args(t) {
			own := 0
			for own < len(notes) && w.m.Lit(notes[own], 0) == uint32(member) {
				own++
			}
			w.text("  ")
			w.attributes(notes[:own])
			notes = notes[own:]
			w.spell(w.memberName(t, uint32(member)))
			w.text(": ")
			w.typeName(memberType, t)
			w.text(",\n")
		}
		w.text("}\n")
	}
}

// need lists a declaration once.
func (w *Writer) need(v ir.ID, list *[]ir.ID) {
	if !w.values.at(v).declared {
		w.values.at(v).declared = true
		*list = append(*list, v)
	}
}

// declarations writes everything at module scope but the directives, types and functions.
func (w *Writer) declarations() {
	start := len(w.out)
	w.originals()
	for _, o := range w.program.Overrides {
		if !w.values.at(o.Constant).declared {
			w.override(o)
		}
	}
	w.paragraph(start)

	start = len(w.out)
	for _, v := range w.program.Resources {
		if !w.values.at(v).declared {
			w.global(v)
		}
	}
	w.paragraph(start)

	start = len(w.out)
	for _, v := range w.m.Globals {
		info := w.values.at(v)
		if w.m.Op(v) == spirv.OpVariable && !info.declared && !isTable(w.m, v) && (info.mentions > 0 || w.program.Library) {
			w.global(v)
		}
	}
	w.declareConstants()
	w.paragraph(start)
}

// declareConstants declares the tables that have been mentioned. Each may mention more.
func (w *Writer) declareConstants() {
	for done := 0; len(w.constants[done:]) > 0; done++ {
		w.line("const ")
		w.name(w.constants[done])
		w.text(" = ")
		w.constructor(w.constants[done])
		w.text(";\n")
	}
}

func (w *Writer) override(o wgsl.Override) {
	if o.ID >= 0 {
		w.attribute("@id(", uint32(o.ID))
	}
	w.text("override ")
	w.name(o.Constant)
	if o.Default == ir.None || !w.Compact {
		w.text(": ")
		w.typeName(w.m.Type(o.Constant), o.Constant)
	}
	if o.Default != ir.None {
		w.text(" = ")
		w.expression(o.Default, typed)
	}
	w.text(";\n")
}

func (w *Writer) global(v ir.ID) {
	m := w.m
	w.values.at(v).declared = true
	if group, ok := m.DecorationValue(v, spirv.DecorationDescriptorSet); ok {
		binding, _ := m.DecorationValue(v, spirv.DecorationBinding)
		w.attribute("@group(", group)
		w.attribute("@binding(", binding)
	}
	w.text("var")
	if class := m.StorageClass(v); class != spirv.StorageClassUniformConstant {
		w.text("<")
		w.text(addressSpace(class))
		w.bufferAccess(v)
		w.text(">")
	}
	w.text(" ")
	w.name(v)
	w.text(": ")
	w.typeName(m.Pointee(v), v)
	if m.NumArgs(v) > 0 && !isZero(m, m.Arg(v, 0)) {
		w.text(" = ")
		w.expression(m.Arg(v, 0), loose)
	}
	w.text(";\n")
}

func (w *Writer) attribute(opening string, argument uint32) {
	w.text(opening)
	w.number(argument)
	w.text(") ")
}

// decorations lists v's notes of one kind, oldest first. The list is good until the next call.
func (w *Writer) decorations(v ir.ID, op spirv.Op) []ir.ID {
	w.notes = w.notes[:0]
	for note := w.m.At(v).Notes; note != ir.None; note = w.m.Next(note) {
		if w.m.Op(note) == op {
			w.notes = append(w.notes, note)
		}
	}
	slices.Reverse(w.notes)
	return w.notes
}

// attributes writes the decorations of a parameter, a function's result or a member.
func (w *Writer) attributes(notes []ir.ID) {
	interpolation, sampling := "", ""
	for _, note := range notes {
		lits := w.m.Lits(note)
		if w.m.Op(note) == spirv.OpMemberDecorate {
			lits = lits[1:]
		}
		switch lits[0] {
		case spirv.DecorationBuiltIn:
			w.text("@builtin(" + wgsl.BuiltinValueOf(lits[1]).Name + ") ")
		case spirv.DecorationInvariant:
			w.text("@invariant ")
		case spirv.DecorationLocation:
			w.attribute("@location(", lits[1])
		case spirv.DecorationIndex:
			w.attribute("@blend_src(", lits[1])
		case wgsl.DecorationSize:
			w.attribute("@size(", lits[1])
		case wgsl.DecorationAlign:
			w.attribute("@align(", lits[1])
		case spirv.DecorationFlat:
			interpolation = "flat"
		case spirv.DecorationNoPerspective:
			interpolation = "linear"
		case spirv.DecorationCentroid:
			sampling = ", centroid"
		case spirv.DecorationSample:
			sampling = ", sample"
		case wgsl.DecorationEither:
			sampling = ", either"
		}
	}
	if interpolation == "" && sampling != "" {
		interpolation = "perspective"
	}
	if interpolation != "" {
		w.text("@interpolate(" + interpolation + sampling + ") ")
	}
}
