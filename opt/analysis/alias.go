package analysis

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Path is a pointer as its root and the indices that lead from there.
type Path struct {
	Root    ir.ID
	Clamped bool // an index out of range names some other element
	count   int
	indices [8]ir.ID
}

// Indices lead from the root.
func (p *Path) Indices() []ir.ID { return p.indices[len(p.indices)-p.count:] }

// PathOf takes a pointer apart. Of a very long path, the root is the access chain where it stops.
func PathOf(m *ir.Module, pointer ir.ID) (p Path) {
	for ; ; pointer = m.Arg(pointer, 0) {
		op, args := m.Op(pointer), m.Args(pointer)
		if !ir.IsAccessChain(op) && op != spirv.OpCopyObject || p.count+len(args)-1 > len(p.indices) {
			p.Root = pointer
			return p
		}
		p.Clamped = p.Clamped || m.Has(pointer, ir.Total)
		for i := len(args) - 1; i > 0; i-- {
			p.count++
			p.indices[len(p.indices)-p.count] = args[i]
		}
	}
}

// An Overlap says how the memory of one pointer relates to that of another.
type Overlap uint8

// The overlaps.
const (
	Disjoint Overlap = iota
	Maybe
	Same
	Inside // the first is a part of the second
	Around // the second is a part of the first
)

// Aliasing tells pointers into one ir.Memory apart.
type Aliasing struct {
	M *ir.Module
	// AssumeNoAlias takes distinct buffers to be disjoint unless they are decorated Aliased.
	AssumeNoAlias bool
}

// Relate compares two paths.
func (a Aliasing) Relate(p, q *Path) Overlap {
	m := a.M
	if p.Root != q.Root {
		if a.DistinctRoots(p.Root, q.Root) {
			return Disjoint
		}
		return Maybe
	}
	x, y := p.Indices(), q.Indices()
	same, t := true, m.Pointee(p.Root)
	for i := range min(len(x), len(y)) {
		if x[i] != y[i] {
			if i == 0 && a.MayRepeat(p.Root) {
				return Maybe
			}
			if a.distinctIndices(x[i], y[i], t, p.Clamped || q.Clamped) {
				return Disjoint
			}
			same = false
		}
		member, _ := m.Bits(x[i])
		t = m.Part(t, uint32(member))
	}
	switch {
	case !same:
		return Maybe
	case len(x) > len(y):
		return Inside
	case len(x) < len(y):
		return Around
	}
	return Same
}

// MayRepeat reports whether a root is an array of descriptors, of which two may be one buffer.
func (a Aliasing) MayRepeat(root ir.ID) bool {
	return !a.M.Has(root, ir.Restrict) && isDescriptorArray(a.M, root)
}

// WantsUniformIndices reports whether a pointer leads into push constants or an array of descriptors,
// where Vulkan expects all invocations to agree on an index.
func WantsUniformIndices(m *ir.Module, pointer ir.ID) bool {
	return m.StorageClass(pointer) == spirv.StorageClassPushConstant || isDescriptorArray(m, m.Root(pointer))
}

func isDescriptorArray(m *ir.Module, root ir.ID) bool {
	element := m.Pointee(root)
	for m.Op(element) == spirv.OpTypeArray || m.Op(element) == spirv.OpTypeRuntimeArray {
		element = m.Arg(element, 0)
	}
	if element == m.Pointee(root) {
		return false
	}
	switch m.StorageClass(root) {
	case spirv.StorageClassUniform, spirv.StorageClassStorageBuffer:
		// In WGSL, a buffer may itself be an array.
		return m.Decoration(element, spirv.DecorationBlock) != ir.None || m.Decoration(element, spirv.DecorationBufferBlock) != ir.None
	}
	return m.StorageClass(root) == spirv.StorageClassUniformConstant
}

func (a Aliasing) distinctIndices(x, y, container ir.ID, clamped bool) bool {
	m := a.M
	xBase, xOffset := splitOffset(m, x)
	yBase, yOffset := splitOffset(m, y)
	if count := uint64(m.Count(container)); clamped && (xBase != ir.None || xOffset >= count || yOffset >= count) {
		return false
	}
	return xBase == yBase && xOffset != yOffset
}

func splitOffset(m *ir.Module, v ir.ID) (base ir.ID, offset uint64) {
	if bits, ok := m.Bits(v); ok {
		return ir.None, bits
	}
	if m.Op(v) == spirv.OpIAdd {
		if bits, ok := m.Bits(m.Arg(v, 1)); ok {
			return m.Arg(v, 0), bits
		}
	}
	return v, 0
}

// DistinctRoots reports whether two different roots share no memory.
func (a Aliasing) DistinctRoots(x, y ir.ID) bool {
	m := a.M
	class := m.StorageClass(x)
	if m.Op(x) != spirv.OpVariable || m.Op(y) != spirv.OpVariable {
		// A function's parameters cannot point to its own variables.
		return class == spirv.StorageClassFunction && (m.Op(x) == spirv.OpVariable && isFunctionParam(m, y) ||
			m.Op(y) == spirv.OpVariable && isFunctionParam(m, x))
	}
	switch class {
	case spirv.StorageClassFunction, spirv.StorageClassPrivate, spirv.StorageClassOutput:
		return true
	case spirv.StorageClassWorkgroup:
		return m.Traits&ir.SharedAliases == 0
	case spirv.StorageClassStorageBuffer, spirv.StorageClassUniform:
		return (m.Has(x, ir.Restrict) || m.Has(y, ir.Restrict) || a.AssumeNoAlias && !(a.isAliased(x) && a.isAliased(y))) &&
			!(a.agree(x, y, spirv.DecorationBinding) && a.agree(x, y, spirv.DecorationDescriptorSet))
	}
	return false
}

func isFunctionParam(m *ir.Module, v ir.ID) bool {
	return m.Op(v) == ir.OpParam && m.Op(m.Parent(m.Parent(v))) == spirv.OpFunction
}

func (a Aliasing) isAliased(v ir.ID) bool {
	return a.M.Decoration(v, spirv.DecorationAliased) != ir.None
}

func (a Aliasing) agree(x, y ir.ID, decoration uint32) bool {
	first, _ := a.M.DecorationValue(x, decoration)
	second, _ := a.M.DecorationValue(y, decoration)
	return first == second
}

// CanSpeculate reports whether v may run where the program would not have run it.
func CanSpeculate(m *ir.Module, v ir.ID) bool {
	effects := m.Effects(v)
	if op := m.Op(v); op != spirv.OpLoad {
		return effects == 0 && op < ir.OpRegion && op != spirv.OpVariable && op != spirv.OpUnreachable
	}
	return effects&ir.Lasting == 0 && InBounds(m, m.Arg(v, 0))
}

// InBounds reports whether a pointer always points to memory that exists.
func InBounds(m *ir.Module, pointer ir.ID) bool {
	p := PathOf(m, pointer)
	if m.Op(p.Root) != spirv.OpVariable || isDescriptorArray(m, p.Root) { // which need not all be bound
		return false
	}
	t := m.Pointee(p.Root)
	for _, index := range p.Indices() {
		bits, ok := m.Bits(index)
		if !ok || bits >= uint64(m.Count(t)) {
			return false
		}
		t = m.Part(t, uint32(bits))
	}
	return true
}
