package core

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A lineFinder says on which line of the source an instruction was written.
type lineFinder struct {
	m      *ir.Module
	starts []int // the offset of each line of WGSL
}

func newLineFinder(m *ir.Module, source []byte, isText bool) lineFinder {
	f := lineFinder{m: m, starts: []int{0}}
	for i := 0; isText && i < len(source); i++ {
		if source[i] == '\n' {
			f.starts = append(f.starts, i+1)
		}
	}
	return f
}

// of gives a line of zero if it is not known. The file is an OpString, or None.
func (f lineFinder) of(v ir.ID) (file ir.ID, line int) {
	m := f.m
	place := m.Place(m.At(v).Loc)
	switch {
	case place.Offset != 0:
		line, _ = slices.BinarySearch(f.starts, int(place.Offset))
		return ir.None, line
	case place.File == ir.None && place.DebugLine != ir.None:
		source := m.Arg(place.DebugLine, 1) // after the set comes a DebugSource, which has its name in the same place
		return m.Arg(source, 1), int(place.Line)
	}
	return place.File, int(place.Line)
}

func (f lineFinder) fileName(file ir.ID) string {
	if f.m.Op(file) != spirv.OpString {
		return ""
	}
	return spirv.Text(f.m.Lits(file))
}
