package lower

import (
	"errors"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// RobustAccess keeps every index of an access chain or a vector within its bounds. An array whose length only
// the application knows stays unguarded: one of descriptors, or one behind a physical pointer.
func RobustAccess(m *ir.Module) error {
	if m.HasCapability(spirv.CapabilityVariablePointers) || m.HasCapability(spirv.CapabilityVariablePointersStorageBuffer) {
		return errors.New("the bounds of variable pointers are not known")
	}
	for v := range rewrite.Code(m) {
		switch g := (guard{m.Before(v), v}); m.Op(v) {
		case spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpUntypedAccessChainKHR, spirv.OpUntypedInBoundsAccessChainKHR:
			if !g.indices() {
				return errors.New("a runtime array is indexed where its block, and so its length, is not known; inline calls first")
			}
		case spirv.OpPtrAccessChain, spirv.OpInBoundsPtrAccessChain, spirv.OpUntypedPtrAccessChainKHR, spirv.OpUntypedInBoundsPtrAccessChainKHR:
			if m.StorageClass(v) != spirv.StorageClassPhysicalStorageBuffer {
				return errors.New("the bounds of " + m.Op(v).String() + " are not known")
			}
		case spirv.OpVectorExtractDynamic, spirv.OpVectorInsertDynamic:
			if lanes := m.Count(m.Type(g.arg(0))); lanes > 0 {
				g.bound(m.NumArgs(v)-1, m.Uint(uint32(lanes)))
			}
		}
	}
	return nil
}

// unsigned is an integer as an unsigned one of the given width.
func (g guard) unsigned(v ir.ID, width int) ir.ID {
	m := g.M
	switch t := m.Vector(m.IntType(uint32(width), false), m.Lanes(m.Type(v))); {
	case m.Width(m.Type(v)) != width:
		return g.Emit(spirv.OpSConvert, t, v)
	case t != m.Type(v):
		return g.Emit(spirv.OpBitcast, t, v)
	}
	return v
}

// bound keeps an operand below a count. A negative one becomes the last index.
func (g guard) bound(i int, count ir.ID) {
	m, old := g.M, g.arg(i)
	n, knownCount := m.Bits(count)
	if index, known := m.Bits(old); known && index < min(max(n, 1), sem.SignBit(m.Width(m.Type(old)))) {
		return
	}
	width := max(32, m.Width(m.Type(old)), m.Width(m.Type(count)))
	index := g.unsigned(old, width)
	last := g.like(index, n-1)
	if !knownCount {
		last = g.op(spirv.OpISub, g.unsigned(count, width), g.like(index, 1))
	}
	g.setArg(i, g.op(spirv.GLSLUMin, index, last))
	m.At(g.arg(i)).Flags |= m.At(old).Flags & ir.NonUniform
}

// indices bounds those of an access chain, and reports whether it found the length of each array that has one.
func (g guard) indices() bool {
	m := g.M
	t, first := m.Pointee(g.arg(0)), 1
	if !ir.IsAccessChain(m.Op(g.v)) { // an untyped one names the type, and then its base
		t, first = g.arg(0), 2
	}
	for i := first; i < m.NumArgs(g.v); i++ {
		index, known := m.Bits(g.arg(i))
		switch m.Op(t) {
		case spirv.OpTypeRuntimeArray:
			if known && index == 0 || g.isEndless(t, i == first) { // a binding holds at least one element
				break
			}
			length := g.runtimeLength(i - first)
			if length == ir.None {
				return false
			}
			g.bound(i, length)
		case spirv.OpTypeArray, spirv.OpTypeVectorIdEXT:
			g.bound(i, m.Arg(t, 1))
		case spirv.OpTypeVector, spirv.OpTypeMatrix:
			g.bound(i, m.Uint(uint32(m.Count(t))))
		}
		t = m.Part(t, uint32(index))
	}
	return true
}

// isEndless reports whether a chain's runtime array has a length that the shader cannot ask for.
func (g guard) isEndless(array ir.ID, outermost bool) bool {
	m := g.M
	if class := m.StorageClass(g.v); class != spirv.StorageClassStorageBuffer && class != spirv.StorageClassUniform {
		return true
	}
	return outermost && m.Decoration(array, spirv.DecorationArrayStride) == ir.None
}

// runtimeLength is that of the array which the chain's first n indices lead to, or None if its block is not in sight.
func (g guard) runtimeLength(n int) ir.ID {
	m, u32 := g.M, g.M.IntType(32, false)
	if !ir.IsAccessChain(m.Op(g.v)) {
		if n != 1 || m.Decoration(g.arg(0), spirv.DecorationBlock) == ir.None {
			return ir.None
		}
		return g.EmitLits(spirv.OpUntypedArrayLengthKHR, u32, m.Args(g.v)[:2], uint32(m.NumArgs(g.arg(0))-1))
	}
	block := g.container(g.v, n)
	if block == ir.None {
		return ir.None
	}
	return g.EmitLits(spirv.OpArrayLength, u32, []ir.ID{block}, uint32(m.NumArgs(m.Pointee(block))-1))
}

// container points to the structure around what a chain's first n indices lead to, or is None if a parameter hides it.
func (g guard) container(chain ir.ID, n int) ir.ID {
	m := g.M
	for n == 0 {
		chain = m.Arg(chain, 0)
		if !ir.IsAccessChain(m.Op(chain)) && m.Op(chain) != spirv.OpCopyObject {
			return ir.None
		}
		n = m.NumArgs(chain) - 1
	}
	args := m.Args(chain)[:n]
	if n == 1 {
		return args[0]
	}
	block := g.Emit(spirv.OpAccessChain, m.Pointer(m.StorageClass(chain), rewrite.Indexed(m, m.Pointee(args[0]), args[1:])), args...)
	m.At(block).Flags |= m.At(chain).Flags & ir.NonUniform
	return block
}
