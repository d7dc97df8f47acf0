package write

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// locate writes the scope and line of v where they differ from those in force.
func (w *Writer) locate(v ir.ID) {
	if loc := w.m.At(v).Loc; loc != 0 && !w.StripDebug {
		w.moveTo(w.m.Place(loc))
	}
}

func (w *Writer) moveTo(place ir.Place) {
	old := w.place
	w.place = place
	if place.DebugScope != ir.None && place.DebugScope != old.DebugScope {
		w.repeat(place.DebugScope)
	}
	if place.DebugLine != ir.None && place.DebugLine != old.DebugLine {
		w.repeat(place.DebugLine)
	}
	if place.File != ir.None && (place.File != old.File || place.Line != old.Line || place.Column != old.Column) {
		w.emit(code, spirv.OpLine, w.id(place.File), place.Line, place.Column)
	}
}

// repeat writes an interned instruction into the code, under a new id each time.
func (w *Writer) repeat(v ir.ID) {
	w.ids = ir.Fit(w.m, w.ids)
	w.state = ir.Fit(w.m, w.state)
	w.inst(code, v)
	w.ids[v] = 0
}

// debugNotes says which variables of the source v holds.
func (w *Writer) debugNotes(v ir.ID) {
	m := w.m
	if m.Traits&ir.HasDebugInfo == 0 || w.StripDebug {
		return
	}
	for note := m.At(v).Notes; note != ir.None; note = m.Next(note) {
		if m.Op(note) == spirv.OpExtInst {
			const holderIndex = 2
			w.locate(v)
			w.repeat(m.New(spirv.OpExtInst, m.Type(note), slices.Insert(slices.Clone(m.Args(note)), holderIndex, v), m.Lits(note)))
		}
	}
}

func (w *Writer) debugNotesOfJoins(label ir.ID) {
	for join := w.m.Next(label); w.m.IsJoin(join); join = w.m.Next(join) {
		w.debugNotes(join)
	}
}
