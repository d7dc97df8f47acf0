package write

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The state of a module-level Inst.
type state uint8

const (
	unlisted state = iota
	listed         // among the module's Globals
	trailing       // to be written after the functions
	written        // or being written
)

// id is the id by which to use v. It first writes a module-level v that has not been written.
func (w *Writer) id(v ir.ID) spirv.ID {
	if int(v) < len(w.ids) && w.ids[v] != 0 {
		return w.ids[v]
	}
	return w.firstUse(v)
}

func (w *Writer) firstUse(v ir.ID) spirv.ID {
	m := w.m
	w.ids = ir.Fit(m, w.ids)
	w.state = ir.Fit(m, w.state)
	switch op := m.Op(v); {
	case op == spirv.OpSampledImage && !m.Has(w.current, ir.Raw):
		w.sampledImage(v)
	case m.Parent(v) != ir.None || w.state[v] == written:
	case !m.Has(v, ir.Forward):
		w.global(v)
	case m.IsPointer(v):
		w.emit(globals, spirv.OpTypeForwardPointer, w.own(v), m.Lit(v, 0))
		w.forwardPointers = append(w.forwardPointers, v)
		w.defineForwardPointers()
	}
	return w.own(v)
}

// defineForwardPointers waits until no type is half written, since a pointer may lead back to it.
func (w *Writer) defineForwardPointers() {
	if w.typeDepth > 0 {
		return
	}
	w.typeDepth++
	for i := 0; i < len(w.forwardPointers); i++ {
		w.inst(globals, w.forwardPointers[i])
	}
	w.forwardPointers = w.forwardPointers[:0]
	w.typeDepth--
}

func (w *Writer) listedGlobals() {
	for _, v := range w.m.Globals {
		switch {
		case w.state[v] != listed || w.StripDebug && w.isDebugInfo(v):
		case w.followsFunctions(v):
			w.state[v] = trailing
		default:
			w.global(v)
		}
	}
}

func (w *Writer) global(v ir.ID) {
	m := w.m
	w.state[v] = written
	for note := m.At(v).Notes; note != ir.None; note = m.Next(note) {
		for _, operand := range m.Args(note) { // which must come before what it decorates
			w.id(operand)
		}
	}
	switch op := m.Op(v); {
	case op == spirv.OpString:
		w.inst(strings, v)
	case op == spirv.OpExtInstImport:
		w.hasNonSemantic = w.hasNonSemantic || spirv.HasTextPrefix(m.Lits(v), "NonSemantic.")
		w.inst(imports, v)
	case op == spirv.OpConstantComposite && m.Count(m.Type(v)) > 0 && m.At(v).Notes == ir.None && m.IsNull(v):
		w.emit(globals, spirv.OpConstantNull, w.id(m.Type(v)), w.own(v))
	case op == spirv.OpExtInst || op == spirv.OpExtInstWithForwardRefsKHR:
		w.extInst(v)
	case op == spirv.OpTypeFunction:
		for _, t := range m.Args(v) {
			w.id(t)
		}
		w.inst(globals, v)
	case m.Type(v) == ir.None:
		if op == spirv.OpTypeCooperativeMatrixKHR {
			w.workgroupSizes()
		}
		w.typeDepth++
		w.inst(globals, v)
		w.typeDepth--
		w.defineForwardPointers()
	default:
		w.inst(globals, v)
	}
}

// workgroupSizes writes the constants of every LocalSizeId, which must come before a matrix that a workgroup shares.
func (w *Writer) workgroupSizes() {
	for _, mode := range w.m.Modes {
		if w.m.Lit(mode, 0) == spirv.ExecutionModeLocalSizeId {
			for _, size := range w.m.Args(mode)[1:] {
				w.id(size)
			}
		}
	}
}

func (w *Writer) isDebugInfo(v ir.ID) bool {
	op := w.m.Op(v)
	return op == spirv.OpLine || op == spirv.OpNoLine ||
		(op == spirv.OpExtInst || op == spirv.OpExtInstWithForwardRefsKHR) && ir.IsDebugSet(w.m.SetOf(w.m.Arg(v, 0)))
}

// extInst writes a module-level extended instruction. Debug information does not keep a variable or a
// function alive: where one has gone, it says DebugInfoNone.
func (w *Writer) extInst(v ir.ID) {
	m := w.m
	for i, arg := range m.Args(v) {
		op := m.Op(arg)
		if op == spirv.OpFunction && w.ids[arg] == 0 || op == spirv.OpVariable && w.state[arg] == unlisted {
			none := m.Intern(spirv.OpExtInst, m.Type(v), m.Args(v)[:1], []uint32{spirv.DebugInfoNone})
			m.SetArgs(v, slices.Replace(slices.Clone(m.Args(v)), i, i+1, none)...)
		}
	}
	w.inst(globals, v)
}

// followsFunctions reports whether v is a non-semantic instruction that describes a function.
func (w *Writer) followsFunctions(v ir.ID) bool {
	return w.m.Op(v) == spirv.OpExtInst && !w.isDebugInfo(v) && slices.ContainsFunc(w.m.Args(v), func(arg ir.ID) bool {
		return w.m.Op(arg) == spirv.OpFunction || w.state[arg] == trailing
	})
}
