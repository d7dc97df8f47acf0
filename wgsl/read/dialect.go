package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

// A form reads what the IR's dialects spell differently. All else is read in one way for both.
// wgslForm keeps WGSL's own constructs, and vulkanForm, in the files vulkan*.go, lowers them.
type form interface {
	entryPoint(f *check.Func)
	// cannotPass reports whether a function that takes a value of type t must be inlined.
	cannotPass(t check.Type) bool
	require(capability uint32)

	textureType(info *check.TypeInfo) ir.ID
	// marked returns the type t with a decoration that only WGSL needs.
	marked(t ir.ID, decoration uint32) ir.ID
	decorateMember(structure ir.ID, index uint32, decl nodeID)

	// variable declares a module-scope variable, but for its name, binding and access mode.
	variable(s *check.Symbol) place
	// finishVariable adds what the dialect needs to a variable that is otherwise complete.
	finishVariable(v ir.ID, s *check.Symbol, access check.Access)
	// isLaidOut reports whether an address space needs types of its own, with offsets and strides.
	isLaidOut(space check.Space) bool

	// overrideValue returns the constant that an override starts as, or the expression that stands in its place.
	overrideValue(s *check.Symbol) ir.ID
	finishOverrides()
	// overrideOp is emit at module scope.
	overrideOp(op spirv.Op, t ir.ID, args []ir.ID, lits []uint32) ir.ID

	arrayLength(pointer ir.ID) ir.ID
	uniformLoad(call nodeID, p place, t check.Type) ir.ID
	compareExchange(t ir.ID, operands []ir.ID) ir.ID
	// integerDot multiplies vectors of type t. If they are packed, each is four bytes in a word.
	integerDot(t check.Type, x, y ir.ID, packed bool) ir.ID
	// clamped limits an f32 that WebGPU limits by itself.
	clamped(v ir.ID, low, high float64) ir.ID
	// clampToEdge keeps a call's coordinates half a texel inside its texture.
	clampToEdge(call imageCall, coords ir.ID) (clamped ir.ID, imageOperands uint32)
}

// wgslForm reads into the dialect ir.WGSL.
type wgslForm struct{ r *Reader }

func (w wgslForm) entryPoint(f *check.Func) { w.r.entryPoint(f) }

// A view of a buffer is more than a pointer.
func (w wgslForm) cannotPass(t check.Type) bool {
	return w.r.src.UsesBuffers && w.r.src.Types[t].Space >= check.Workgroup
}

func (wgslForm) require(uint32) {}

func (w wgslForm) textureType(info *check.TypeInfo) ir.ID {
	return wgsl.ImageType(w.r.m, info.Texture, w.r.typeOf(info.Elem), info.Format)
}

func (w wgslForm) marked(t ir.ID, decoration uint32) ir.ID {
	m := w.r.m
	t = m.New(m.Op(t), ir.None, nil, m.Lits(t))
	m.Decorate(t, decoration)
	return m.Unique(t)
}

func (w wgslForm) decorateMember(structure ir.ID, index uint32, decl nodeID) {
	r := w.r
	if r.src.Nodes[decl].A == 0 {
		return // it has no attribute
	}
	decorate := func(words ...uint32) { r.m.DecorateMember(structure, append([]uint32{index}, words...)...) }
	r.decorateIO(decl, decorate)
	size, align := r.src.Layout(decl)
	if size != 0 {
		decorate(wgsl.DecorationSize, size)
	}
	if align != 0 {
		decorate(wgsl.DecorationAlign, align)
	}
}

func (w wgslForm) variable(s *check.Symbol) place {
	r := w.r
	if !r.isBuffer(s) {
		return r.initialized(s, r.typeOf(s.Type))
	}
	word := check.U32
	if s.Space == check.Uniform && r.src.Types[s.Type].Size%16 == 0 {
		word = word.Vec(4)
	}
	array, start := r.m.Unique(r.newWords(s, word)), r.uint(0)
	return place{id: r.initialized(s, array).id, offset: start}
}

func (wgslForm) finishVariable(ir.ID, *check.Symbol, check.Access) {}

func (wgslForm) isLaidOut(check.Space) bool { return false }

func (w wgslForm) overrideValue(s *check.Symbol) ir.ID { return w.r.m.Null(w.r.typeOf(s.Type)) }

func (wgslForm) finishOverrides() {}

func (w wgslForm) overrideOp(op spirv.Op, t ir.ID, args []ir.ID, lits []uint32) ir.ID {
	return w.r.specConstantOp(op, t, args, lits)
}

func (w wgslForm) arrayLength(pointer ir.ID) ir.ID {
	return w.r.emit(spirv.OpArrayLength, w.r.typeOf(check.U32), pointer)
}

func (w wgslForm) uniformLoad(call nodeID, p place, t check.Type) ir.ID {
	if p.offset != ir.None {
		w.r.refuse(call, "workgroupUniformLoad through a buffer view is not supported")
	}
	return w.r.emit(wgsl.OpUniformLoad, w.r.typeOf(t), p.id)
}

func (w wgslForm) compareExchange(t ir.ID, operands []ir.ID) ir.ID {
	return w.r.emit(spirv.OpAtomicCompareExchangeWeak, t, operands...)
}

func (w wgslForm) integerDot(t check.Type, x, y ir.ID, packed bool) ir.ID {
	var format []uint32
	if packed {
		format = []uint32{spirv.PackedVectorFormatPackedVectorFormat4x8Bit}
	}
	return w.r.emitLits(check.Builtins[check.Dot].Ops.For(t.Scalar()), w.r.typeOf(t.Scalar()), []ir.ID{x, y}, format...)
}

func (wgslForm) clamped(v ir.ID, _, _ float64) ir.ID { return v }

func (wgslForm) clampToEdge(_ imageCall, coords ir.ID) (ir.ID, uint32) {
	return coords, wgsl.ImageOperandsClampToEdge
}
