package fold

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Extract is a part of a composite.
func (f *Folder) Extract(x ir.ID, path ...uint32) ir.ID {
	if len(path) == 0 {
		return x
	}
	return f.OpLits(spirv.OpCompositeExtract, f.PartType(f.M.Type(x), path), []ir.ID{x}, path)
}

func (f *Folder) PartType(t ir.ID, path []uint32) ir.ID {
	for _, index := range path {
		t = f.M.Part(t, index)
	}
	return t
}

// Replace is a composite with one part changed.
func (f *Folder) Replace(x, part ir.ID, index uint32) ir.ID {
	return f.OpLits(spirv.OpCompositeInsert, f.M.Type(x), []ir.ID{part, x}, []uint32{index})
}

func (f *Folder) extract(v ir.ID) ir.ID {
	m := f.M
	x, path := m.Arg(v, 0), m.Lits(v)
	for n := 0; f.is(x, spirv.OpCompositeInsert) && n < target.FarthestInsert; n++ {
		written := m.Lits(x)
		common := min(len(written), len(path))
		if slices.Equal(written[:common], path[:common]) {
			if len(written) <= len(path) {
				return f.Extract(m.Arg(x, 0), path[common:]...)
			}
			break
		}
		x = m.Arg(x, 1)
	}
	m.Args(v)[0] = x
	if m.Count(m.Type(x)) == 0 || !f.is(x, m.Op(x)) && !m.IsConstant(x) {
		return ir.None
	}
	switch op := m.Op(x); {
	case op == spirv.OpUndef && !m.IsPointer(m.Type(v)):
		return m.Undef(m.Type(v))
	case op == spirv.OpConstantNull && !m.Has(m.Type(v), ir.Opaque):
		return m.Null(m.Type(v))
	case op == spirv.OpConstantComposite, op == spirv.OpSpecConstantComposite, op == spirv.OpCompositeConstruct && !m.IsVector(m.Type(x)):
		return f.Extract(m.Arg(x, int(path[0])), path[1:]...)
	case op == spirv.OpCopyLogical && !m.IsAggregate(m.Type(v)):
		return f.Extract(m.Arg(x, 0), path...)
	case op == spirv.OpCompositeExtract && m.IsVector(m.Type(x)):
		return f.transposedLane(x, path[0])
	case op == spirv.OpCompositeExtract:
		var whole [8]uint32
		return f.Extract(m.Arg(x, 0), append(append(whole[:0], m.Lits(x)...), path...)...)
	case op == spirv.OpCompositeConstruct, op == spirv.OpVectorShuffle:
		return f.scalarOf(f.laneOf(x, path[0]), m.Type(v))
	case len(path) > 1 && m.IsScalar(m.Type(v)):
		// A lane comes from its vector, so that shuffles can form. Shrink joins the two steps where none did.
		if last := len(path) - 1; m.IsVector(f.PartType(m.Type(x), path[:last])) && !m.Has(m.Type(v), ir.Opaque) {
			lane := path[last]
			return f.Extract(f.Extract(x, path[:last]...), lane)
		}
	}
	return ir.None
}

func (f *Folder) composite(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	switch {
	case m.IsVector(t) && m.Count(t) <= maxLanes && !m.Has(t, ir.Opaque):
		return f.vector(v)
	case m.Count(t) == 0 || m.IsVector(t):
		return ir.None
	case m.Op(v) == spirv.OpCompositeConstruct:
		return f.aggregate(v)
	}
	return f.insert(v)
}

// aggregate simplifies the construction of a matrix, array or structure.
func (f *Folder) aggregate(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	parts := m.Args(v)
	if !slices.ContainsFunc(parts, func(part ir.ID) bool { return m.Op(part) != spirv.OpUndef }) {
		return m.Undef(t)
	}
	if !m.Has(t, ir.Opaque) && !slices.ContainsFunc(parts, func(part ir.ID) bool { return !m.IsConstant(part) }) {
		return m.Composite(t, parts)
	}
	if m.Op(t) == spirv.OpTypeMatrix && f.is(parts[0], spirv.OpCompositeConstruct) {
		return f.transposition(v)
	}
	if !f.is(parts[0], spirv.OpCompositeExtract) {
		return ir.None
	}
	whole, path := m.Arg(parts[0], 0), m.Lits(parts[0])
	prefix := path[:len(path)-1]
	for i, part := range parts {
		if lits := m.Lits(part); !f.is(part, spirv.OpCompositeExtract) || m.Arg(part, 0) != whole ||
			!slices.Equal(lits[:len(lits)-1], prefix) || lits[len(prefix)] != uint32(i) {
			return ir.None
		}
	}
	if f.PartType(m.Type(whole), prefix) != t {
		return ir.None
	}
	return f.Extract(whole, prefix...)
}

// insert simplifies a change to a matrix, array or structure.
func (f *Folder) insert(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	part, whole := f.args2(v)
	path := m.Lits(v)
	switch {
	case f.is(part, spirv.OpCompositeExtract) && m.Arg(part, 0) == whole && slices.Equal(m.Lits(part), path):
		return whole
	case f.is(whole, spirv.OpCompositeInsert) && slices.Equal(m.Lits(whole), path):
		m.Args(v)[1] = m.Arg(whole, 1)
	case m.Count(t) <= maxLanes && !m.Has(t, ir.Opaque) &&
		(f.is(whole, spirv.OpCompositeConstruct) || m.IsConstant(whole) || m.Op(whole) == spirv.OpUndef):
		var parts [maxLanes]ir.ID
		for i := range m.Count(t) {
			parts[i] = f.Extract(whole, uint32(i))
		}
		if len(path) > 1 {
			part = f.OpLits(spirv.OpCompositeInsert, m.Part(t, path[0]), []ir.ID{part, parts[path[0]]}, path[1:])
		}
		parts[path[0]] = part
		return f.Op(spirv.OpCompositeConstruct, t, parts[:m.Count(t)]...)
	}
	return ir.None
}

func (f *Folder) dynamicLane(v ir.ID) ir.ID {
	m, x := f.M, f.M.Arg(v, 0)
	index, ok := m.Bits(m.Arg(v, m.NumArgs(v)-1))
	switch {
	case !ok || index >= uint64(m.Count(m.Type(x))):
		return ir.None
	case m.Op(v) == spirv.OpVectorExtractDynamic:
		return f.Extract(x, uint32(index))
	}
	return f.Replace(x, m.Arg(v, 1), uint32(index))
}

// accessChain gives constant indices one type, so that equal pointers look equal. It also lets a pointer
// follow its base into another storage class, once inlining or copy propagation has changed the base.
func (f *Folder) accessChain(v ir.ID) ir.ID {
	m, base := f.M, f.M.Arg(v, 0)
	if m.Op(m.Type(base)) != spirv.OpTypePointer || m.Op(m.Type(v)) != spirv.OpTypePointer {
		return ir.None
	}
	if class := m.StorageClass(base); class != m.StorageClass(v) {
		t := m.Pointer(class, m.Pointee(v))
		m.At(v).Type = t
	}
	if m.NumArgs(v) == 1 && m.Type(base) == m.Type(v) {
		return base
	}
	if !m.Has(v, ir.Total) {
		f.dropSignCasts(v) // an index counts as signed, whatever its type
	}
	for i := 1; i < m.NumArgs(v); i++ {
		if m.Op(m.Arg(v, i)) == spirv.OpConstant {
			index := f.constantIndex(m.Arg(v, i))
			m.Args(v)[i] = index
		}
	}
	return ir.None
}

func (f *Folder) constantIndex(index ir.ID) ir.ID {
	m, t := f.M, f.M.Type(index)
	bits, _ := m.Bits(index)
	switch width := m.Width(t); {
	case bits>>(width-1) != 0:
		// It is out of range, on a path that a correct shader never takes. Only a signed one is also invalid.
		return m.Const(m.IntType(uint32(width), false), bits)
	case width != 32 || t == f.indexType:
		return index
	case f.indexType == ir.None:
		f.indexType = t
	}
	return m.Const(f.indexType, bits)
}

// Index is a constant for an access chain.
func (f *Folder) Index(i uint32) ir.ID {
	if f.indexType == ir.None {
		f.indexType = f.M.IntType(32, false)
	}
	return f.M.Const(f.indexType, uint64(i))
}
