package read

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

func (r *Reader) push(v ir.ID) { r.operands = append(r.operands, v) }

// pop returns the operands from first on. They are good until the next push, which making a type may do.
func (r *Reader) pop(first int) []ir.ID {
	top := r.operands[first:]
	r.operands = r.operands[:first]
	return top
}

func (r *Reader) emit(op spirv.Op, t ir.ID, args ...ir.ID) ir.ID { return r.emitLits(op, t, args) }

func (r *Reader) emitLits(op spirv.Op, t ir.ID, args []ir.ID, lits ...uint32) ir.ID {
	if r.b.At == ir.None {
		// What passes through an interface escapes. The copies keep every caller's operands on its stack.
		return r.form.overrideOp(op, t, slices.Clone(args), slices.Clone(lits))
	}
	return r.b.Insert(r.m.New(op, t, args, lits))
}

// total gives v WGSL's meaning, if that differs from SPIR-V's.
func (r *Reader) total(differs bool, v ir.ID) ir.ID {
	if differs && r.b.At != ir.None {
		r.m.At(v).Flags |= ir.Total
	}
	return v
}

// within reports whether v is a constant whose lanes, as unsigned, are at least low and below high. The
// checker has not vetted every constant: one may come from a let, or be the argument of an inlined call.
func (r *Reader) within(v ir.ID, low, high uint32) bool {
	if r.m.Op(v) == spirv.OpConstantComposite {
		return !slices.ContainsFunc(r.m.Args(v), func(lane ir.ID) bool { return !r.within(lane, low, high) })
	}
	bits, ok := r.m.Bits(v)
	return ok && uint64(low) <= bits && bits < uint64(high)
}

// maxInstructions is more than 2 MiB of ordinary code needs, and few enough to optimize and verify in a browser's memory.
const maxInstructions = 2_500_000

// checkSize stops a source that grows far beyond its text, by inlining, by copying nested types, or by arithmetic on
// matrices, which takes a dozen instructions for one operator.
func (r *Reader) checkSize() {
	if r.m.Len() > maxInstructions {
		panic(ir.LimitError("the shader needs more than the limit of 2.5 million instructions"))
	}
}

func (r *Reader) extract(v ir.ID, i int) ir.ID {
	if r.m.Op(v) == spirv.OpConstantComposite {
		return r.m.Arg(v, i)
	}
	return r.emitLits(spirv.OpCompositeExtract, r.m.Part(r.m.Type(v), uint32(i)), []ir.ID{v}, uint32(i))
}

// component indexes a vector.
func (r *Reader) component(v, index ir.ID) ir.ID {
	if i, ok := r.m.Bits(index); ok && i < uint64(r.m.Count(r.m.Type(v))) {
		return r.extract(v, int(i))
	}
	return r.total(true, r.emit(spirv.OpVectorExtractDynamic, r.m.Part(r.m.Type(v), 0), v, index))
}

func (r *Reader) swizzle(v ir.ID, s check.Swizzle) ir.ID {
	if s.Len() == 1 {
		return r.extract(v, int(s.At(0)))
	}
	components := [4]uint32{s.At(0), s.At(1), s.At(2), s.At(3)}
	t := r.m.Vector(r.m.Scalar(r.m.Type(v)), s.Len())
	return r.emitLits(spirv.OpVectorShuffle, t, []ir.ID{v, v}, components[:s.Len()]...)
}

// spread repeats a scalar to make a vector of type t. Anything else it leaves alone.
func (r *Reader) spread(v ir.ID, t check.Type) ir.ID {
	if !t.IsVector() || !r.m.IsScalar(r.m.Type(v)) {
		return v
	}
	parts := [4]ir.ID{v, v, v, v}
	if r.m.IsConstant(v) {
		return r.m.Composite(r.typeOf(t), parts[:t.Rows()])
	}
	return r.emit(spirv.OpCompositeConstruct, r.typeOf(t), parts[:t.Rows()]...)
}

func (r *Reader) bitcast(v ir.ID, to check.Type) ir.ID {
	t := r.typeOf(to)
	bits, isConstant := r.m.Bits(v)
	switch {
	case r.m.Type(v) == t:
		return v
	case isConstant && to.IsInteger():
		return r.m.Const(t, bits)
	}
	return r.emit(spirv.OpBitcast, t, v)
}

func (r *Reader) unsigned(v ir.ID) ir.ID { return r.bitcast(v, check.U32) }

// byColumns builds a matrix.
func (r *Reader) byColumns(t check.Type, column func(i int, t check.Type) ir.ID) ir.ID {
	var columns [4]ir.ID
	for i := range t.Columns() {
		columns[i] = column(i, r.src.Types[t].Elem)
	}
	return r.emit(spirv.OpCompositeConstruct, r.typeOf(t), columns[:t.Columns()]...)
}

// convert changes the scalar type of a scalar, vector or matrix.
func (r *Reader) convert(v ir.ID, from, to check.Type) ir.ID {
	switch {
	case from == to:
		return v
	case to.IsMatrix():
		return r.byColumns(to, func(i int, column check.Type) ir.ID {
			return r.convert(r.extract(v, i), r.src.Types[from].Elem, column)
		})
	case from.Scalar() == check.Bool:
		return r.emit(spirv.OpSelect, r.typeOf(to), v, r.number(to, 1), r.number(to, 0))
	case to.Scalar() == check.Bool:
		return r.emit(check.BinaryOp(syntax.NotEqual, from, from), r.typeOf(to), v, r.number(from, 0))
	case from.IsInteger() && to.IsInteger():
		return r.bitcast(v, to)
	}
	return r.total(to.IsInteger(), r.emit(check.ConversionOp(from, to), r.typeOf(to), v))
}
