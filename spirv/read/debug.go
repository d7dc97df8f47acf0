package read

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

func (r *Reader) setPlace(place ir.Place) {
	r.place, r.b.Loc = place, r.m.NewLoc(place)
}

func (r *Reader) line(in *spirv.Inst) {
	place := r.place
	place.File, place.Line, place.Column = ir.None, 0, 0
	if in.Op == spirv.OpLine {
		operands := r.in.Operands(in)
		place.File, place.Line, place.Column = r.value(operands[0]), operands[1], operands[2]
	}
	r.setPlace(place)
}

// debugInst takes an extended instruction out of the code if it is debug information.
func (r *Reader) debugInst(in *spirv.Inst) bool {
	operands := r.in.Operands(in)
	if !ir.IsDebugSet(r.in.SetOf(operands[0])) {
		return false
	}
	place := r.place
	switch operands[1] {
	case spirv.DebugScope:
		place.DebugScope = r.m.Unique(r.inst(in))
	case spirv.DebugNoScope:
		place.DebugScope = ir.None
	case spirv.DebugLine:
		place.DebugLine = r.m.Unique(r.inst(in))
		line, _ := r.m.Bits(r.m.Arg(place.DebugLine, 2))
		place.Line = uint32(line)
	case spirv.DebugNoLine:
		place.DebugLine = ir.None
	case spirv.DebugDeclare, spirv.DebugValue, spirv.DebugFunctionDefinition:
		r.debugNote(in)
	default:
		return false
	}
	r.setPlace(place)
	return true
}

func (r *Reader) debugNote(in *spirv.Inst) {
	const holderIndex = 3
	m, operands, kinds := r.m, r.in.Operands(in), r.in.OperandKinds(in)
	holder := r.values[operands[holderIndex]]
	if m.Parent(holder) == ir.None && m.Op(holder) != spirv.OpFunction {
		return // a constant has no place at which to say that a variable holds it
	}
	for i, id := range operands {
		if i != holderIndex && kinds[i].IsID() && m.Parent(r.values[id]) != ir.None {
			return // nor can a note keep a computed index alive
		}
	}
	m.AddNote(holder, r.newInst(spirv.OpExtInst, in.Type,
		slices.Delete(slices.Clone(operands), holderIndex, holderIndex+1), kinds[:len(kinds)-1]))
	if m.Place(m.At(holder).Loc).DebugScope == ir.None {
		m.At(holder).Loc = r.b.Loc
	}
}
