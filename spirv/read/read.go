// Package read turns a decoded SPIR-V module into the structured IR.
package read

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Reader keeps its storage from one module to the next.
type Reader struct {
	// SkipNames leaves out the names of everything but functions.
	SkipNames bool

	// Carried counts the functions of the last module that could not be structured.
	Carried int
	// Loops lists the blocks of the last module's loops.
	Loops []LoopBlocks

	in *spirv.Module
	m  *ir.Module
	at *spirv.Inst // the instruction that errors are reported at

	values []ir.ID // by id of the input
	args   []ir.ID // a stack of operands being collected
	lits   []uint32
	depth  int

	annotations
	flow
	place   ir.Place
	b       ir.Builder
	exports []export

	depths       ir.Table[uint32] // how deeply a region, type or constant is nested
	earlierExit  ir.Table[ir.ID]  // a list of the exits to each construct: from it to the latest, and from each to the one before
	latestExport ir.Table[uint32] // of a value, as an index into exports
}

// LoopBlocks are the ids of a loop's blocks in the input. Latch is zero if nothing reaches the back edge,
// and Preheader if no one block does nothing but enter the loop.
type LoopBlocks struct {
	Loop                                      ir.ID
	Preheader, Header, Latch, Continue, Merge spirv.ID
}

// Read replaces m by the module. It trusts the validator with all that it does not need to look at.
// An error is a *spirv.Error.
func (r *Reader) Read(in *spirv.Module, m *ir.Module) (err error) {
	defer func() {
		if fault := recover(); fault != nil {
			e, ok := fault.(*spirv.Error)
			if !ok {
				panic(fault)
			}
			err = e
		}
	}()
	m.Reset()
	m.Expect(len(in.Insts), len(in.Words))
	m.Version, m.Generator = in.Version, in.Generator
	r.in, r.m, r.Carried, r.Loops = in, m, 0, r.Loops[:0]
	r.args, r.lits, r.depth, r.place = r.args[:0], r.lits[:0], 0, ir.Place{}
	r.values = zeroed(r.values, int(in.Bound))
	r.depths.Clear(m)
	r.earlierExit.Clear(m)
	r.latestExport.Clear(m)
	r.indexAnnotations()
	r.module()
	return nil
}

func zeroed[T any](table []T, n int) []T {
	table = slices.Grow(table[:0], n)[:n]
	clear(table)
	return table
}

func (r *Reader) fail(message string) {
	panic(&spirv.Error{Offset: int(r.at.Offset), Message: r.at.Op.String() + ": " + message})
}

func name(id spirv.ID) string { return "%" + strconv.Itoa(int(id)) }

func (r *Reader) module() {
	insts := r.in.Insts
	hasMemoryModel := false
	for i := 0; i < len(insts); i++ {
		in := &insts[i]
		r.at = in
		switch in.Op {
		case spirv.OpCapability, spirv.OpExtension, spirv.OpMemoryModel, spirv.OpSamplerImageAddressingModeNV,
			spirv.OpSource, spirv.OpSourceContinued, spirv.OpSourceExtension, spirv.OpModuleProcessed:
			r.m.Add(r.inst(in))
			hasMemoryModel = hasMemoryModel || in.Op == spirv.OpMemoryModel
		case spirv.OpTypeForwardPointer:
			r.forward(r.in.Operands(in)[0])
		case spirv.OpLine, spirv.OpNoLine:
			r.line(in)
		case spirv.OpFunction:
			i = r.function(i)
		case spirv.OpDecorationGroup, spirv.OpNop, spirv.OpName, spirv.OpMemberName, spirv.OpEntryPoint, spirv.OpExecutionMode, spirv.OpExecutionModeId:
		default:
			switch {
			case in.Result == 0 && in.Op.Entry().Class == spirv.ClassAnnotation:
			case in.Result == 0 || in.Op == spirv.OpGraphARM || in.Op == spirv.OpAliasDomainDeclINTEL:
				r.fail("it is not supported outside a function")
			case r.values[in.Result] == ir.None || r.m.Has(r.values[in.Result], ir.Forward):
				r.global(in)
			}
		}
	}
	if !hasMemoryModel {
		panic(&spirv.Error{Offset: len(r.in.Words), Message: "the module has no OpMemoryModel; is it truncated?"})
	}
	r.entryPoints()
}

// entryPoints come last, so that they do not decide the order of the variables that they list.
func (r *Reader) entryPoints() {
	for i := range r.in.Insts {
		switch in := &r.in.Insts[i]; in.Op {
		case spirv.OpEntryPoint, spirv.OpExecutionMode, spirv.OpExecutionModeId:
			r.at = in
			if v := r.m.Add(r.inst(in)); r.m.Op(r.m.Arg(v, 0)) != spirv.OpFunction {
				r.fail("it does not name a function")
			}
		case spirv.OpFunction:
			return
		}
	}
}

// inst makes an Inst from an instruction of the input.
func (r *Reader) inst(in *spirv.Inst) ir.ID {
	op, operands, kinds := in.Op, r.in.Operands(in), r.in.OperandKinds(in)
	if op == spirv.OpExtInst && r.in.SetOf(operands[0]) == spirv.SetGLSL {
		op, operands, kinds = spirv.OpGLSL+spirv.Op(operands[1]), operands[2:], kinds[2:]
	}
	return r.newInst(op, in.Type, operands, kinds)
}

func (r *Reader) newInst(op spirv.Op, typeID spirv.ID, operands []uint32, kinds []spirv.Kind) ir.ID {
	typ := ir.None
	if typeID != 0 {
		typ = r.value(typeID)
	}
	firstArg, firstLit := len(r.args), len(r.lits)
	for i, word := range operands {
		if kinds[i].IsID() {
			arg := r.value(word)
			r.args = append(r.args, arg)
		} else {
			r.lits = append(r.lits, word)
		}
	}
	v := r.m.New(op, typ, r.args[firstArg:], r.lits[firstLit:])
	r.args, r.lits = r.args[:firstArg], r.lits[:firstLit]
	return v
}

// value is what stands for an id at the builder's place.
func (r *Reader) value(id spirv.ID) ir.ID {
	v := r.values[id]
	if v == ir.None {
		return r.notYetRead(id)
	}
	if region := r.m.Parent(v); region != ir.None && !r.m.Has(region, ir.Open) {
		return r.bringIntoScope(v)
	}
	return v
}
