package core

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A lineFinder says on which line of the source an instruction was written.
type lineFinder struct {
	m      *ir.Module
	starts []int // the offset of each line of WGSL
}

// newLineFinder takes the shader that m was read from, if that is WGSL.
func newLineFinder(m *ir.Module, input *check.Module) lineFinder {
	f := lineFinder{m: m, starts: []int{0}}
	if input != nil {
		for i, line := range syntax.Lines(input.Source) {
			f.starts = append(f.starts, f.starts[i]+len(line))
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
