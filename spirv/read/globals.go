package read

import (
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

const tooDeep = "it is nested more than "

func (r *Reader) requireDepth(depth int) {
	if depth > ir.MaxDepth {
		r.fail(tooDeep + strconv.Itoa(ir.MaxDepth) + " deep")
	}
}

// notYetRead handles the uses that SPIR-V allows before a definition.
func (r *Reader) notYetRead(id spirv.ID) ir.ID {
	def := r.in.Def(id)
	switch {
	case def == nil:
		r.fail(name(id) + " is not defined")
	case def.Op == spirv.OpFunction:
		return r.declareFunction(def)
	case r.in.DefIndex(id) > r.firstFunction || def.Op == spirv.OpDecorationGroup:
		r.fail(name(id) + " is used where it is not defined")
	case def.Op == spirv.OpExtInst || def.Op == spirv.OpExtInstWithForwardRefsKHR:
		return r.forward(id)
	}
	r.depth++
	r.requireDepth(r.depth)
	r.global(def)
	r.depth--
	return r.values[id]
}

// forward reserves the Inst of something that is part of a cycle.
func (r *Reader) forward(id spirv.ID) ir.ID {
	def := r.in.Def(id)
	if def == nil {
		r.fail(name(id) + " is not defined")
	}
	if r.values[id] == ir.None {
		r.values[id] = r.m.New(def.Op, ir.None, nil, nil)
		r.m.At(r.values[id]).Flags = ir.Forward
	}
	return r.values[id]
}

func (r *Reader) global(in *spirv.Inst) {
	m := r.m
	v := r.inst(in)
	depth := r.depthOf(v)
	if reserved := r.values[in.Result]; reserved != ir.None {
		*m.At(reserved) = *m.At(v)
		v = reserved
		m.At(v).Flags |= ir.Forward
	}
	r.annotate(v, in.Result)
	switch class := in.Op.Entry().Class; {
	case m.Has(v, ir.Forward) && class == spirv.ClassTypeDeclaration:
		m.Classify(v)
	case class == spirv.ClassTypeDeclaration || in.Op == spirv.OpString || in.Op == spirv.OpExtInstImport:
		v = m.Unique(v)
	case m.Has(v, ir.Decorated) || !m.IsConstant(v) && in.Op != spirv.OpUndef:
		if isExtInst(in.Op) && ir.IsDebugSet(r.in.SetOf(r.in.Operands(in)[0])) {
			m.Traits |= ir.HasDebugInfo
		}
		m.Add(v)
	case in.Op == spirv.OpConstantNull:
		v = m.Null(m.Type(v))
	default:
		m.At(v).Flags = 0 // a constant has no precision
		v = m.Unique(v)
	}
	r.values[in.Result] = v
	r.depths.Set(v, depth)
}

func isExtInst(op spirv.Op) bool {
	return op == spirv.OpExtInst || op == spirv.OpExtInstWithForwardRefsKHR
}

// depthOf bounds the recursion of all who walk a type or a constant.
func (r *Reader) depthOf(v ir.ID) (depth uint32) {
	for _, arg := range r.m.Args(v) {
		if r.m.Op(arg) != spirv.OpFunction {
			depth = max(depth, r.depths.Get(arg)+1)
		}
	}
	if isExtInst(r.m.Op(v)) {
		depth = 0 // written in order, without recursion
	}
	r.requireDepth(int(depth))
	return depth
}
