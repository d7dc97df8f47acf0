package write

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// function is the state of the function being written.
type function struct {
	current ir.ID
	block   spirv.ID
	// plain says that the block is no merge block, so it may become a continue target.
	plain bool
	// onlyFrom is the block's one predecessor, if the block may become a loop's header while the code
	// still ends at emptyAt.
	onlyFrom spirv.ID
	emptyAt  int
	// header is the loop whose header is the current block, and whose OpLoopMerge is still to come.
	header    ir.ID
	loopDepth int
	place     ir.Place
	sampled   []ir.ID // the OpSampledImages that the block has written
	labels    []label
	edges     []edge
	joins     []ir.ID
	signature []ir.ID

	labelIndex ir.Table[uint32] // of a construct or region, into labels
}

func (w *Writer) writeFunction(f ir.ID) {
	m, body := w.m, w.m.Body(f)
	w.current = f
	w.header = ir.None
	w.loopDepth = 0
	w.labels = w.labels[:0]
	w.edges = append(w.edges[:0], edge{})
	w.joins = m.Joins(w.joins[:0], body)
	w.labelIndex.Clear(m)
	w.signature = append(w.signature[:0], m.Type(f))
	for _, param := range w.joins {
		w.signature = append(w.signature, m.Type(param))
	}
	signature := w.id(m.Intern(spirv.OpTypeFunction, ir.None, w.signature, nil))

	if place := m.Place(m.At(f).Loc); place.File != ir.None && !w.StripDebug {
		w.emit(functions, spirv.OpLine, w.id(place.File), place.Line, place.Column)
	}
	w.emit(functions, spirv.OpFunction, w.id(m.Type(f)), w.ids[f], m.Control(f), signature)
	w.annotate(f)
	for _, param := range w.joins {
		w.emit(functions, spirv.OpFunctionParameter, w.id(m.Type(param)), w.own(param))
		w.annotate(param)
	}
	if m.IsStructured(f) {
		w.structured(f)
	} else {
		for v := m.AfterJoins(body); v != body; v = m.Next(v) {
			if !w.StripDebug || !w.isDebugInfo(v) {
				w.inst(functions, v)
			}
		}
	}
	w.emit(functions, spirv.OpFunctionEnd)
}

func (w *Writer) structured(f ir.ID) {
	w.startBlock(w.newID(), true)
	w.emit(functions, spirv.OpLabel, w.block)
	w.sections[variables], w.sections[code] = w.sections[variables][:0], w.sections[code][:0]
	w.debugNotes(f)
	w.debugNotesOfJoins(w.m.Body(f))
	w.region(w.m.Body(f))
	w.sections[functions] = append(append(w.sections[functions], w.sections[variables]...), w.sections[code]...)
}

func (w *Writer) startBlock(id spirv.ID, plain bool) {
	w.block, w.plain, w.place = id, plain, ir.Place{}
	w.emit(code, spirv.OpLabel, id)
	w.onlyFrom, w.emptyAt = 0, len(w.sections[code])
	for _, v := range w.sampled {
		w.ids[v] = 0
	}
	w.sampled = w.sampled[:0]
}

// region writes the instructions of a region, after its parameters.
func (w *Writer) region(region ir.ID) {
	m := w.m
	for v := m.AfterJoins(region); v != region; v = m.Next(v) {
		switch op := m.Op(v); op {
		case ir.OpResult, spirv.OpSampledImage:
		case ir.OpBlock, ir.OpIf, ir.OpSwitch, ir.OpLoop:
			if !w.construct(v) {
				return
			}
		case ir.OpExit:
			w.exit(v)
		case spirv.OpVariable:
			w.variable(v)
		default:
			w.plainInst(v)
		}
	}
}

func (w *Writer) plainInst(v ir.ID) {
	m := w.m
	in := m.At(v)
	switch {
	case in.Op == spirv.OpCopyObject && in.Flags&(ir.NonUniform|ir.Decorated) == 0 && m.Op(m.Type(v)) != spirv.OpTypeSampledImage:
		id := w.id(m.Arg(v, 0))
		w.ids[v] = id
		return
	case m.Next(v) == in.Parent:
		w.leaveHeader()
	}
	w.locate(v)
	w.inst(code, v)
	w.debugNotes(v)
}

// sampledImage writes an OpSampledImage where it is used, as SPIR-V wants it in the same block.
func (w *Writer) sampledImage(v ir.ID) {
	w.inst(code, v)
	w.sampled = append(w.sampled, v)
}

// variable moves a variable to the function's first block. Inside a loop, it is initialized where it stood.
func (w *Writer) variable(v ir.ID) {
	m := w.m
	if m.NumArgs(v) == 0 || w.loopDepth == 0 {
		w.inst(variables, v)
	} else {
		w.emit(variables, spirv.OpVariable, w.id(m.Type(v)), w.own(v), spirv.StorageClassFunction)
		w.annotate(v)
		w.emit(code, spirv.OpStore, w.ids[v], w.id(m.Arg(v, 0)))
	}
	w.debugNotes(v)
}
