// Package write turns the structured IR into SPIR-V words. It numbers ids densely, and writes only the
// types and constants that are used. Every exit must be one that SPIR-V allows; see lower.Exits.
package write

import (
	"math/bits"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Writer keeps its storage from one module to the next.
type Writer struct {
	// StripDebug leaves out names, source text, lines and debug information.
	StripDebug bool
	// CloseLoops writes a phi for each value that leaves a loop, even where none is needed.
	CloseLoops bool
	// BoundLimit, if not zero, replaces spirv.MaxBound.
	BoundLimit uint32

	m     *ir.Module
	ids   []spirv.ID // by ir.ID
	state []state
	bound spirv.ID

	sections [sectionCount][]uint32
	stack    []uint32 // of operands being collected
	pattern  spirv.Pattern

	glsl            spirv.ID
	hasNonSemantic  bool
	forwardPointers []ir.ID // declared, and still to be defined
	typeDepth       int

	function
}

// The parts of a module that grow side by side.
const (
	preamble = iota
	imports
	entryPoints
	strings
	names
	processes
	annotations
	globals
	functions
	variables // of the current function
	code      // of the current function
	sectionCount
)

// Write appends the module's words. It panics with an ir.LimitError if they cannot be encoded.
func (w *Writer) Write(words []uint32, m *ir.Module) []uint32 {
	w.reset(m)
	for _, v := range m.Globals {
		w.state[v] = listed
	}
	for _, f := range m.Functions {
		w.ids[f] = w.newID()
	}
	// Compilers declare things in another order when they make debug information. A stripped module
	// forgets that too, and has them in order of first use.
	if !w.StripDebug {
		w.listedGlobals()
	}
	for _, f := range m.Functions {
		w.writeFunction(f)
	}
	w.listedGlobals()
	for _, v := range m.Globals {
		if w.state[v] == trailing {
			w.inst(functions, v)
		}
	}
	w.heading()

	limit := w.BoundLimit
	if limit == 0 {
		limit = spirv.MaxBound
	}
	if w.bound > limit {
		panic(ir.LimitError("the result needs an id bound of " + strconv.Itoa(int(w.bound)) + ", above the limit of " + strconv.Itoa(int(limit))))
	}
	size := spirv.HeaderWords
	for _, section := range w.sections[:functions+1] {
		size += len(section)
	}
	words = spirv.AppendHeader(slices.Grow(words, size), m.Version, m.Generator, w.bound)
	for _, section := range w.sections[:functions+1] {
		words = append(words, section...)
	}
	return words
}

func (w *Writer) reset(m *ir.Module) {
	w.m, w.bound, w.glsl, w.hasNonSemantic = m, 1, 0, false
	w.ids = ir.Fit(m, w.ids[:0])
	w.state = ir.Fit(m, w.state[:0])
	w.stack, w.forwardPointers, w.typeDepth = w.stack[:0], w.forwardPointers[:0], 0
	w.current, w.sampled = ir.None, w.sampled[:0]
	for i := range w.sections {
		w.sections[i] = w.sections[i][:0]
	}
}

// heading writes all that comes before the annotations.
func (w *Writer) heading() {
	m := w.m
	for _, v := range m.Sources {
		switch {
		case w.StripDebug:
		case m.Op(v) == spirv.OpModuleProcessed:
			w.inst(processes, v)
		default:
			w.inst(strings, v)
		}
	}
	for _, op := range [...]spirv.Op{spirv.OpCapability, spirv.OpExtension, spirv.OpMemoryModel, spirv.OpSamplerImageAddressingModeNV} {
		section := preamble
		if op != spirv.OpCapability && op != spirv.OpExtension {
			section = entryPoints
		}
		for _, v := range m.Preamble {
			if m.Op(v) == op && (w.hasNonSemantic || op != spirv.OpExtension || !spirv.HasTextPrefix(m.Lits(v), "SPV_KHR_non_semantic_info\x00")) {
				w.inst(section, v)
			}
		}
	}
	for _, v := range m.EntryPoints {
		if w.StripDebug {
			slices.SortFunc(m.Args(v)[1:], func(a, b ir.ID) int { return int(w.ids[a]) - int(w.ids[b]) })
		}
		w.inst(entryPoints, v)
	}
	for _, v := range m.Modes {
		w.inst(entryPoints, v)
	}
}

func (w *Writer) newID() spirv.ID {
	w.bound++
	return w.bound - 1
}

// own is v's id, which does not mean that v has been written.
func (w *Writer) own(v ir.ID) spirv.ID {
	if w.ids[v] == 0 {
		w.ids[v] = w.newID()
	}
	return w.ids[v]
}

func (w *Writer) emit(section int, op spirv.Op, operands ...uint32) {
	w.sections[section] = spirv.AppendInst(w.sections[section], op, operands...)
}

// inst writes v with its names and decorations.
func (w *Writer) inst(section int, v ir.ID) {
	m := w.m
	op, first := m.Op(v), len(w.stack)
	if t := m.Type(v); t != ir.None {
		id := w.id(t)
		w.stack = append(w.stack, id)
	}
	hasResult := len(w.stack) > first || op.Entry().HasResult
	if hasResult {
		w.stack = append(w.stack, 0)
	}
	head := len(w.stack)
	if accessesImage(op) && len(m.Lits(v)) == 1 {
		w.markConstantOffset(v)
	}
	lits := m.Lits(v)
	if op.IsGLSL() {
		w.stack = append(w.stack, w.glslImport(), uint32(op-spirv.OpGLSL))
		op = spirv.OpExtInst
	}
	for _, arg := range m.Args(v) {
		id := w.id(arg)
		w.stack = append(w.stack, id)
	}
	if hasResult {
		w.stack[head-1] = w.own(v)
	}
	if op == spirv.OpExtInst && len(lits) > 0 || op == spirv.OpExtInstWithForwardRefsKHR {
		w.pattern.Set = m.SetOf(m.Arg(v, 0))
	}
	w.encode(section, op, first, head, lits)
	if in := m.At(v); hasResult && (in.Notes != ir.None || in.Flags&ir.ValueFlags != 0) {
		w.annotate(v)
	}
}

func accessesImage(op spirv.Op) bool {
	return op >= spirv.OpImageSampleImplicitLod && op <= spirv.OpImageWrite ||
		op >= spirv.OpImageSparseSampleImplicitLod && op <= spirv.OpImageSparseDrefGather || op == spirv.OpImageSparseRead
}

// markConstantOffset turns the image operand Offset into ConstOffset where its value has become a constant.
// Vulkan takes only the latter, except in a gather, and HLSL compilers count on the optimizer for it.
func (w *Writer) markConstantOffset(v ir.ID) {
	// Operands come in the order of their bits. These follow Offset, and have one id each.
	const later = spirv.ImageOperandsSample | spirv.ImageOperandsMinLod |
		spirv.ImageOperandsMakeTexelAvailable | spirv.ImageOperandsMakeTexelVisible
	m, mask := w.m, w.m.Lit(v, 0)
	if mask&spirv.ImageOperandsOffset == 0 {
		return
	}
	offset := m.Arg(v, m.NumArgs(v)-1-bits.OnesCount32(mask&later))
	isSpecialized := m.Op(offset) >= spirv.OpSpecConstant && m.Op(offset) <= spirv.OpSpecConstantOp
	if m.IsConstant(offset) || isSpecialized {
		m.Lits(v)[0] = mask&^spirv.ImageOperandsOffset | spirv.ImageOperandsConstOffset
	}
}

// encode pops an instruction's words off the stack. From head on they are its ids, which belong among the lits.
func (w *Writer) encode(section int, op spirv.Op, first, head int, lits []uint32) {
	length := 1 + len(w.stack) - first + len(lits)
	if length > spirv.MaxInstWords {
		panic(ir.LimitError("an instruction of the result is too long to encode"))
	}
	out := w.sections[section]
	if len(out)+length > cap(out) {
		out = slices.Grow(out, len(out)+max(length, 256)) // append alone would copy a large section many times
	}
	out = append(out, uint32(length)<<16|uint32(op))
	if len(lits) == 0 || len(w.stack) == head || idsComeFirst(op) {
		for _, word := range w.stack[first:] {
			out = append(out, word)
		}
		for _, word := range lits {
			out = append(out, word)
		}
	} else {
		out = w.interleave(append(out, w.stack[first:head]...), op, w.stack[head:], lits)
	}
	w.sections[section], w.stack = out, w.stack[:first]
}

func idsComeFirst(op spirv.Op) bool {
	switch op {
	case spirv.OpCompositeExtract, spirv.OpCompositeInsert, spirv.OpVectorShuffle, spirv.OpTypeVector,
		spirv.OpName, spirv.OpMemberName, spirv.OpDecorate, spirv.OpMemberDecorate:
		return true
	}
	return false
}

func (w *Writer) interleave(out []uint32, op spirv.Op, ids, lits []uint32) []uint32 {
	w.pattern.Start(op.Entry().Operands())
	for len(ids) > 0 && len(lits) > 0 {
		kind, n := w.pattern.Next(), 1
		switch {
		case kind.IsID():
			out = append(out, ids[0])
			ids = ids[1:]
			continue
		case kind == spirv.KindLiteralString:
			n = spirv.StringWords(lits)
		case kind == spirv.KindLiteralContextDependentNumber: // a case of a carried OpSwitch
			n = len(lits) / len(ids)
		default:
			w.pattern.Accept(kind, lits[0])
		}
		out = append(out, lits[:n]...)
		lits = lits[n:]
	}
	return append(append(out, ids...), lits...)
}

func (w *Writer) glslImport() spirv.ID {
	if w.glsl == 0 {
		w.glsl = w.id(w.m.Import("GLSL.std.450"))
	}
	return w.glsl
}

// annotate writes v's names and decorations.
func (w *Writer) annotate(v ir.ID) {
	m, id := w.m, w.ids[v]
	for _, decoration := range [...]uint32{spirv.DecorationRelaxedPrecision, spirv.DecorationNoContraction, spirv.DecorationNonUniform} {
		if m.Has(v, ir.DecorationFlag(decoration)) {
			w.emit(annotations, spirv.OpDecorate, id, decoration)
		}
	}
	for note := m.At(v).Notes; note != ir.None; note = m.Next(note) {
		section := annotations
		if m.IsDebugNote(note) {
			if section = names; w.StripDebug || m.Op(note) == spirv.OpExtInst {
				continue
			}
		}
		first := len(w.stack)
		w.stack = append(w.stack, id)
		for _, arg := range m.Args(note) {
			operand := w.id(arg)
			w.stack = append(w.stack, operand)
		}
		w.encode(section, m.Op(note), first, first, m.Lits(note))
	}
}
