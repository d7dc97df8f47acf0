package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

func (r *Reader) builtin(call nodeID) ir.ID {
	builtin, first := r.src.BuiltinOf(call), r.src.Nodes[call].B
	switch {
	case builtin.IsTextured():
		return r.textureCall(call, builtin)
	case builtin.IsAtomic():
		return r.atomic(call)
	case builtin.IsSubgroup():
		return r.subgroup(call, builtin)
	}
	switch builtin {
	case check.ArrayLength:
		return r.length(first)
	case check.BufferLength:
		return r.endOf(r.buffer(first))
	case check.WorkgroupBarrier:
		return r.barrier(spirv.MemorySemanticsWorkgroupMemory)
	case check.StorageBarrier:
		return r.barrier(spirv.MemorySemanticsUniformMemory)
	case check.TextureBarrier:
		return r.barrier(spirv.MemorySemanticsImageMemory)
	case check.WorkgroupUniformLoad:
		return r.form.uniformLoad(call, r.place(first), r.src.Info[call].Type)
	}
	var args [4]ir.ID
	count := copy(args[:], r.pop(r.pushValues(first)))
	return r.pure(call, builtin, args[:count])
}

// pure computes a built-in from the values of its arguments.
func (r *Reader) pure(call nodeID, builtin check.BuiltinID, args []ir.ID) ir.ID {
	t, from := r.src.Info[call].Type, r.src.Info[r.src.Nodes[call].B].Type
	op, typ, x := r.src.OpOf(call), r.typeOf(t), args[0]
	partial := false
	switch builtin {
	case check.Abs, check.All, check.Any:
		if op == 0 || from == check.Bool {
			return x
		}
	case check.Bitcast:
		return r.bitcast(x, t)
	case check.Select:
		return r.emit(spirv.OpSelect, typ, r.spread(args[2], t.With(check.Bool)), args[1], x)
	case check.Saturate:
		return r.emit(spirv.GLSLFClamp, typ, x, r.number(t, 0), r.number(t, 1))
	case check.Mix:
		args[2] = r.spread(args[2], t)
	case check.Clamp:
		bounds := r.src.Args(call) // the checker has compared them if both are constant expressions
		partial = max(r.src.Info[bounds[1]].Stage, r.src.Info[bounds[2]].Stage) != check.Constant
	case check.Smoothstep, check.ExtractBits, check.InsertBits:
		partial = true
	case check.CountLeadingZeros:
		return r.emit(spirv.OpISub, typ, r.number(t, 31), r.emit(spirv.GLSLFindUMsb, typ, x))
	case check.CountTrailingZeros:
		return r.emit(spirv.GLSLUMin, typ, r.emit(spirv.GLSLFindILsb, typ, x), r.number(t, 32))
	case check.Dot:
		if t.IsInteger() {
			return r.form.integerDot(from, x, args[1], false)
		}
	case check.Dot4I8Packed, check.Dot4U8Packed:
		return r.form.integerDot(t.Vec(4), x, args[1], true)
	case check.Unpack4xI8, check.Unpack4xU8:
		return r.unpackBytes(t, x)
	case check.Pack4xI8Clamp:
		return r.packBytes(r.emit(spirv.GLSLSClamp, r.typeOf(from), x, r.number(from, -128), r.number(from, 127)))
	case check.Pack4xU8Clamp:
		return r.packBytes(r.emit(spirv.GLSLUMin, r.typeOf(from), x, r.number(from, 255)))
	case check.Pack4xI8, check.Pack4xU8:
		return r.packBytes(x)
	}
	if spirv.OpDPdxFine <= op && op <= spirv.OpFwidthCoarse {
		r.form.require(spirv.CapabilityDerivativeControl)
	}
	return r.total(partial, r.emit(op, typ, args...))
}

// reduce combines the components of a vector.
func (r *Reader) reduce(op spirv.Op, vector ir.ID) ir.ID {
	v := r.extract(vector, 0)
	for i := 1; i < r.m.Lanes(r.m.Type(vector)); i++ {
		v = r.emit(op, r.m.Type(v), v, r.extract(vector, i))
	}
	return v
}

func (r *Reader) uint4(x, y, z, w uint32) ir.ID {
	return r.m.Composite(r.typeOf(check.U32.Vec(4)), []ir.ID{r.uint(x), r.uint(y), r.uint(z), r.uint(w)})
}

// unpackBytes moves each byte to the top of a component, and shifts it back down with t's sign.
func (r *Reader) unpackBytes(t check.Type, word ir.ID) ir.ID {
	words := t.With(check.U32)
	top := r.emit(spirv.OpShiftLeftLogical, r.typeOf(words), r.spread(word, words), r.uint4(24, 16, 8, 0))
	down := spirv.OpShiftRightLogical
	if t != words {
		down = spirv.OpShiftRightArithmetic
	}
	return r.emit(down, r.typeOf(t), r.bitcast(top, t), r.number(words, 24))
}

func (r *Reader) packBytes(v ir.ID) ir.ID {
	t := check.U32.Vec(4)
	bytes := r.emit(spirv.OpBitwiseAnd, r.typeOf(t), r.bitcast(v, t), r.number(t, 255))
	return r.reduce(spirv.OpBitwiseOr, r.emit(spirv.OpShiftLeftLogical, r.typeOf(t), bytes, r.uint4(0, 8, 16, 24)))
}

func (r *Reader) barrier(memory uint32) ir.ID {
	scope := r.uint(spirv.ScopeWorkgroup)
	return r.emit(spirv.OpControlBarrier, ir.None, scope, scope, r.uint(spirv.MemorySemanticsAcquireRelease|memory))
}

func (r *Reader) atomic(call nodeID) ir.ID {
	args, op, t := r.src.Args(call), r.src.OpOf(call), r.typeOf(r.src.Info[call].Type)
	pointer, scope, relaxed := r.place(args[0]).id, r.uint(spirv.ScopeDevice), r.uint(spirv.MemorySemanticsRelaxed)
	if _, space := r.referenced(args[0]); space == check.Workgroup {
		scope = r.uint(spirv.ScopeWorkgroup)
	}
	switch op {
	case spirv.OpAtomicLoad:
		return r.emit(op, t, pointer, scope, relaxed)
	case spirv.OpAtomicStore:
		t = ir.None
	case spirv.OpAtomicCompareExchange:
		expected, value := r.value(args[1]), r.value(args[2])
		return r.form.compareExchange(t, []ir.ID{pointer, scope, relaxed, relaxed, value, expected})
	}
	return r.emit(op, t, pointer, scope, relaxed, r.value(args[1]))
}

func (r *Reader) subgroup(call nodeID, builtin check.BuiltinID) ir.ID {
	op, first := r.src.OpOf(call), len(r.operands)
	r.form.require(uint32(op.Entry().Capabilities()[0]))
	r.push(r.uint(spirv.ScopeSubgroup))
	if args := r.src.Args(call); args[0] != 0 {
		r.push(r.value(args[0]))
		if args[1] != 0 {
			r.push(r.unsigned(r.value(args[1])))
		}
	}
	var lits []uint32
	switch builtin {
	case check.QuadSwapX:
		r.push(r.uint(0))
	case check.QuadSwapY:
		r.push(r.uint(1))
	case check.QuadSwapDiagonal:
		r.push(r.uint(2))
	case check.SubgroupInclusiveAdd, check.SubgroupInclusiveMul:
		lits = []uint32{spirv.GroupOperationInclusiveScan}
	case check.SubgroupExclusiveAdd, check.SubgroupExclusiveMul:
		lits = []uint32{spirv.GroupOperationExclusiveScan}
	default:
		if spirv.OpGroupNonUniformIAdd <= op && op <= spirv.OpGroupNonUniformBitwiseXor {
			lits = []uint32{spirv.GroupOperationReduce}
		}
	}
	return r.emitLits(op, r.typeOf(r.src.Info[call].Type), r.pop(first), lits...)
}
