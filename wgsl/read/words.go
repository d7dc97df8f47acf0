package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// A buffer, which has no type of its own, is declared as an array of words and accessed by byte offsets.
// So is a uniform whose layout Vulkan 1.1 forbids.

func (r *Reader) isBuffer(s *check.Symbol) bool { return r.src.Types[s.Type].Kind == check.Buffer }

// newWords makes an array type, not yet interned, that is as large as a variable.
func (r *Reader) newWords(s *check.Symbol, word check.Type) ir.ID {
	info, stride := &r.src.Types[s.Type], r.src.Stride(word)
	if info.Kind == check.Buffer && info.Node != 0 {
		r.refuse(s.Node, "a buffer whose size is an override is not supported; pin it with --set")
	}
	return r.newArray(r.typeOf(word), (info.Size+stride-1)/stride, 0)
}

func (r *Reader) uintOp(op spirv.Op, x, y ir.ID) ir.ID {
	a, okA := r.m.Bits(x)
	b, okB := r.m.Bits(y)
	if okA && okB {
		result, _ := sem.LaneWGSL(op, 32, 32, a, b, 0)
		return r.uint(uint32(result))
	}
	return r.emit(op, r.typeOf(check.U32), x, y)
}

// offsetOf returns the offset of one part of the composite at p.
func (r *Reader) offsetOf(p place, t check.Type, index ir.ID) ir.ID {
	if r.src.Types[t].Kind == check.Struct {
		i, _ := r.m.Bits(index)
		return r.uintOp(spirv.OpIAdd, p.offset, r.uint(r.src.Members(t)[i].Offset))
	}
	stride := r.uint(r.src.Stride(r.src.Types[t].Elem))
	return r.uintOp(spirv.OpIAdd, p.offset, r.uintOp(spirv.OpIMul, r.unsigned(index), stride))
}

// wordPointer points to the word that holds a place. Bounding it keeps every access in the variable.
func (r *Reader) wordPointer(p place) ir.ID {
	m, chain := r.m, []ir.ID{p.id}
	array, word := m.Pointee(p.id), r.uintOp(spirv.OpShiftRightLogical, p.offset, r.uint(2))
	if m.Op(array) == spirv.OpTypeStruct {
		array = m.Arg(array, 0)
		chain = append(chain, r.uint(0))
	}
	if m.IsVector(m.Arg(array, 0)) {
		chain = append(chain, r.uintOp(spirv.OpShiftRightLogical, word, r.uint(2)))
		word = r.uintOp(spirv.OpBitwiseAnd, word, r.uint(3))
	}
	pointer := m.Pointer(m.StorageClass(p.id), r.typeOf(check.U32))
	return r.total(true, r.emit(spirv.OpAccessChain, pointer, append(chain, word)...))
}

func (r *Reader) loadWord(p place, t check.Type) ir.ID {
	word := r.emit(spirv.OpLoad, r.typeOf(check.U32), r.wordPointer(p))
	if t != check.F16 {
		return r.bitcast(word, t)
	}
	half := r.uintOp(spirv.OpBitwiseAnd, r.uintOp(spirv.OpShiftRightLogical, p.offset, r.uint(1)), r.uint(1))
	return r.component(r.bitcast(word, t.Vec(2)), half)
}

func (r *Reader) storeWord(p place, t check.Type, v ir.ID) {
	if t == check.F16 {
		panic(&syntax.Error{Message: "storing f16 through a buffer view is not supported"})
	}
	r.emit(spirv.OpStore, ir.None, r.wordPointer(p), r.bitcast(v, check.U32))
}

// endOf returns the offset at which the memory of a place ends.
func (r *Reader) endOf(p place) ir.ID {
	if p.end != ir.None {
		return p.end
	}
	array := r.m.Pointee(p.id)
	if r.m.Op(array) == spirv.OpTypeStruct {
		array = r.m.Arg(array, 0)
	}
	if count := r.m.Count(array); count != 0 {
		return r.uint(uint32(4 * count * r.m.Lanes(r.m.Arg(array, 0))))
	}
	return r.uintOp(spirv.OpIMul, r.form.arrayLength(p.id), r.uint(4))
}

// buffer evaluates a pointer to a buffer, whose type may say that it ends early.
func (r *Reader) buffer(id nodeID) place {
	p := r.place(id)
	if t, _ := r.referenced(id); r.src.Types[t].Kind == check.Buffer && r.src.Types[t].Count != 0 {
		p.end = r.uint(r.src.Types[t].Count)
	}
	return p
}

func (r *Reader) bufferView(call nodeID) place {
	args := r.src.Args(call)
	t, _ := r.referenced(call)
	p := r.buffer(args[0])
	p.offset = r.uintOp(spirv.OpBitwiseAnd, r.unsigned(r.value(args[1])), r.uint(-r.src.Types[t].Align))
	if args[2] != 0 {
		p.end = r.uintOp(spirv.OpIAdd, p.offset, r.unsigned(r.value(args[2])))
	}
	return p
}

// length computes arrayLength.
func (r *Reader) length(pointer nodeID) ir.ID {
	p := r.place(pointer)
	if p.offset == ir.None {
		return r.form.arrayLength(p.id)
	}
	t, _ := r.referenced(pointer)
	bytes := r.uintOp(spirv.OpISub, r.endOf(p), p.offset)
	return r.uintOp(spirv.OpUDiv, bytes, r.uint(r.src.Stride(r.src.Types[t].Elem)))
}
