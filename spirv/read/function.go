package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

func (r *Reader) declareFunction(in *spirv.Inst) ir.ID {
	f := r.m.NewFunction(r.value(in.Type), r.in.Operands(in)[0])
	r.values[in.Result] = f
	r.annotate(f, in.Result)
	return f
}

// function reads the function that starts at an index, and returns the index of its end.
func (r *Reader) function(start int) int {
	m, insts := r.m, r.in.Insts
	f := m.Add(r.value(insts[start].Result))
	m.At(f).Loc = m.NewLoc(r.place)
	end := r.findBlocks(start)
	if len(r.blocks) == 0 {
		r.parameters(f, start, end)
	} else if len(r.blocks) > 1 && m.HasCapability(spirv.CapabilityKernel) || !r.structure(f, start) {
		r.carry(f, start, end)
	}
	m.At(m.Body(f)).Flags &^= ir.Open
	r.place = ir.Place{}
	return end
}

// parameters gives a function a new body that starts with its parameters.
func (r *Reader) parameters(f ir.ID, start, end int) {
	m := r.m
	body := m.Body(f)
	in := m.At(body)
	in.Next, in.Prev, in.Flags = body, body, ir.Open
	r.depths.Set(body, 0)
	r.b, r.currentFunction = ir.Builder{M: m, At: body}, f
	for i := start + 1; i < end; i++ {
		if r.at = &r.in.Insts[i]; r.at.Op == spirv.OpFunctionParameter {
			r.define(r.at, r.b.Emit(ir.OpParam, r.value(r.at.Type)))
		}
	}
}

func (r *Reader) define(in *spirv.Inst, v ir.ID) {
	r.values[in.Result] = v
	if r.lastAnnotation[in.Result] != 0 {
		r.annotate(v, in.Result)
	}
}

// code reads a block's instructions up to its merge instruction or terminator.
func (r *Reader) code(b *block) {
	m := r.m
	r.place, r.b.Loc = ir.Place{}, 0
	for i := b.first; i < b.last; i++ {
		in := &r.in.Insts[i]
		r.at = in
		switch in.Op {
		case spirv.OpPhi, spirv.OpNop, spirv.OpSelectionMerge, spirv.OpLoopMerge:
			continue
		case spirv.OpLine, spirv.OpNoLine:
			r.line(in)
			continue
		case spirv.OpUndef:
			r.values[in.Result] = m.Undef(r.value(in.Type))
			continue
		case spirv.OpStore:
			if m.IsRounded(r.values[r.in.Operands(in)[1]]) {
				r.storeRounded(in, b)
				continue
			}
		case spirv.OpExtInst:
			if m.Traits&ir.HasDebugInfo != 0 && r.debugInst(in) {
				continue
			}
		}
		v := r.b.Insert(r.inst(in))
		if in.Result != 0 {
			r.define(in, v)
		}
		switch in.Op {
		case spirv.OpCopyLogical:
			if m.Type(m.Arg(v, 0)) == m.Type(v) { // the two types were merged
				m.At(v).Op = spirv.OpCopyObject
			}
		case spirv.OpFunctionCall:
			if m.Op(m.Arg(v, 0)) != spirv.OpFunction {
				r.fail("it does not call a function")
			}
		}
	}
	r.at = &r.in.Insts[b.last]
}

// carry lists a function's blocks as they are.
func (r *Reader) carry(f ir.ID, start, end int) {
	m, first := r.m, int(r.blocks[0].first)-1
	r.Carried++
	m.At(f).Flags |= ir.Raw
	r.parameters(f, start, first)
	code := r.in.Insts[first:end]
	for i := range code {
		if code[i].Result != 0 {
			r.values[code[i].Result] = m.New(code[i].Op, ir.None, nil, nil)
		}
	}
	for i := range code {
		r.at = &code[i]
		v := r.inst(r.at)
		if id := r.at.Result; id != 0 {
			*m.At(r.values[id]) = *m.At(v)
			v = r.values[id]
			r.annotate(v, id)
		}
		m.InsertBefore(m.Body(f), v)
	}
}
