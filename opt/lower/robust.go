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
	if m.HasCapability(spirv.CapabilityVariablePointers) || m.HasCapability(spirv.CapabilityVariablePointersStorageBuffer) ||
		m.HasCapability(spirv.CapabilityAddresses) || m.HasCapability(spirv.CapabilityUntypedPointersKHR) {
		return errors.New("the bounds of variable, untyped and kernel pointers are not known")
	}
	for v := range rewrite.Code(m) {
		switch g := (guard{m.Before(v), v}); m.Op(v) {
		case spirv.OpAccessChain, spirv.OpInBoundsAccessChain:
			if !g.indices() {
				return errors.New("a pointer to a runtime array is passed to a function, which cannot know its length; inline calls first")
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
	t := m.Pointee(g.arg(0))
	for i := 1; i < m.NumArgs(g.v); i++ {
		index, known := m.Bits(g.arg(i))
		switch m.Op(t) {
		case spirv.OpTypeRuntimeArray:
			root := m.Root(g.v)
			unknowable := m.StorageClass(root) == spirv.StorageClassPhysicalStorageBuffer || m.Op(root) == spirv.OpVariable && m.Pointee(root) == t
			if unknowable || known && index == 0 { // a binding holds at least one element
				break
			}
			block := g.container(g.v, i-1)
			if block == ir.None {
				return false
			}
			g.bound(i, g.EmitLits(spirv.OpArrayLength, m.IntType(32, false), []ir.ID{block}, uint32(m.NumArgs(m.Pointee(block))-1)))
		case spirv.OpTypeArray:
			g.bound(i, m.Arg(t, 1))
		case spirv.OpTypeVector, spirv.OpTypeMatrix:
			g.bound(i, m.Uint(uint32(m.Count(t))))
		}
		t = m.Part(t, uint32(index))
	}
	return true
}

// container points to the structure around what a chain's first n indices lead to, or is None if a parameter hides it.
func (g guard) container(chain ir.ID, n int) ir.ID {
	m := g.M
	for n == 0 {
		if chain = m.Arg(chain, 0); !ir.IsAccessChain(m.Op(chain)) && m.Op(chain) != spirv.OpCopyObject {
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
