package sweep

import (
	"math/bits"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The memory part forwards stored values to loads, shares loads that see the same contents, and drops stores that change
// nothing or are overwritten unseen.
//
// A version of a memory is its latest store, or a token (see state.go). Each store leads to the version before it, so an
// access can look back past the stores that cannot touch it.
type memory struct {
	*evaluation
	aliasing analysis.Aliasing
	before   ir.Table[ir.ID] // of a store in the new code
}

func (mem *memory) start() { mem.before.Clear(mem.m) }

// observe notes the effects of an instruction that is not a plain load or store.
func (mem *memory) observe(effects ir.Effects) {
	if effects&ir.Ordered != 0 {
		mem.exposeStores()
	}
	for which := range ir.Memories {
		if effects&which.Reads() != 0 {
			mem.state.firstUnseen[which] = ir.ID(mem.m.Len())
		}
		if effects&which.Writes() != 0 {
			mem.state.set(uint32(which), mem.state.newToken())
		}
	}
}

// firstRead is the first memory that some effects read.
func firstRead(effects ir.Effects) ir.Memory { return ir.Memory(bits.TrailingZeros16(uint16(effects))) }

func (mem *memory) latest(which ir.Memory) ir.ID { return mem.state.slots[which].value }

// isUnseen reports whether a version is a store that nothing can have seen yet.
func (mem *memory) isUnseen(which ir.Memory, version ir.ID) bool {
	return !isToken(version) && version >= mem.state.firstUnseen[which]
}

// version stands for the contents of all that an instruction reads.
func (mem *memory) version(effects ir.Effects) ir.ID {
	if bits.OnesCount16(uint16(effects&ir.ReadsAny)) > 1 {
		return mem.state.newToken()
	}
	return mem.latest(firstRead(effects))
}

func (mem *memory) loadFrom(pointer, t ir.ID) ir.ID {
	return mem.load(mem.m.New(spirv.OpLoad, t, []ir.ID{pointer}, nil))
}

func (mem *memory) storeTo(pointer, value ir.ID) {
	mem.store(mem.m.New(spirv.OpStore, ir.None, []ir.ID{pointer, value}, nil))
}

// load takes a new load that is in no region, and returns the value that it would give.
func (mem *memory) load(load ir.ID) ir.ID {
	m, pointer := mem.m, mem.m.Arg(load, 0)
	effects := m.Effects(load)
	if effects&ir.Ordered != 0 || m.Pointee(pointer) == ir.None {
		mem.observe(effects)
		return mem.f.Insert(load)
	}
	if effects&ir.ReadsAny == 0 {
		return mem.loadUnchanging(load)
	}
	which, path := firstRead(effects), analysis.PathOf(m, pointer)
	version, overlap, storedDepth := mem.lastStore(which, &path)
	if (overlap == analysis.Same || overlap == analysis.Inside) && mem.canForward(version) {
		if part, ok := mem.partOf(m.Arg(version, 1), path.Indices()[storedDepth:]); ok {
			return part
		}
	}
	value := mem.f.Number(load, version)
	if value == load {
		mem.state.firstUnseen[which] = load
	}
	return value
}

// canForward reports whether the value of a store may stand for a load at the sweep's place.
func (mem *memory) canForward(store ir.ID) bool {
	m, value := mem.m, mem.m.Arg(store, 1)
	return mem.f.InScope(value) && m.Type(value) == m.Pointee(m.Arg(store, 0)) && !m.Has(m.Type(value), ir.Opaque)
}

// lastStore finds the latest version of a memory that may differ from the one before it at a path. If that is a store that
// was compared with the path, depth is the number of its indices.
func (mem *memory) lastStore(which ir.Memory, path *analysis.Path) (version ir.ID, overlap analysis.Overlap, depth int) {
	version = mem.latest(which)
	for n := 0; !isToken(version) && n < target.FarthestStore; n++ {
		stored := analysis.PathOf(mem.m, mem.m.Arg(version, 0))
		overlap = mem.aliasing.Relate(path, &stored)
		if overlap != analysis.Disjoint {
			return version, overlap, len(stored.Indices())
		}
		version = mem.before.Get(version)
	}
	return version, analysis.Maybe, 0
}

// partOf extracts a part of a value, if the indices are constants within its bounds.
func (mem *memory) partOf(value ir.ID, indices []ir.ID) (part ir.ID, ok bool) {
	m := mem.m
	var storage [8]uint32
	path, t := storage[:0], m.Type(value)
	for _, index := range indices {
		position, ok := m.Bits(index)
		if !ok || position >= uint64(m.Count(t)) {
			return ir.None, false
		}
		path = append(path, uint32(position))
		t = m.Part(t, uint32(position))
	}
	return mem.f.Extract(value, path...), true
}

// loadUnchanging takes a load of memory that never changes. It reads a constant table now.
func (mem *memory) loadUnchanging(load ir.ID) ir.ID {
	m, pointer := mem.m, mem.m.Arg(load, 0)
	if class := m.StorageClass(pointer); class == spirv.StorageClassFunction || class == spirv.StorageClassPrivate {
		if path := analysis.PathOf(m, pointer); m.Op(path.Root) == spirv.OpVariable && m.NumArgs(path.Root) == 1 {
			if part, ok := mem.partOf(m.Arg(path.Root, 0), path.Indices()); ok {
				mem.progress = true
				return part
			}
		}
	}
	return mem.loadByVector(load)
}

// store takes a new store that is in no region, and inserts it unless it changes nothing.
func (mem *memory) store(store ir.ID) {
	m, pointer := mem.m, mem.m.Arg(store, 0)
	effects := m.Effects(store)
	if effects&ir.Ordered != 0 || m.Pointee(pointer) == ir.None {
		mem.f.Insert(store)
		mem.observe(effects)
		return
	}
	which, path := firstRead(effects.Written()), analysis.PathOf(m, pointer)
	if mem.changesNothing(store, which, &path) {
		return
	}
	if whole := mem.completeVector(store, which, path); whole != ir.None {
		mem.store(whole)
		return
	}
	mem.removeOverwritten(which, &path)
	mem.f.Insert(store)
	mem.before.Set(store, mem.latest(which))
	mem.state.set(uint32(which), store)
}

func (mem *memory) changesNothing(store ir.ID, which ir.Memory, path *analysis.Path) bool {
	m := mem.m
	pointer, value := m.Arg(store, 0), m.Arg(store, 1)
	if m.Op(value) == spirv.OpUndef && which <= ir.PrivateMemory {
		return true // whatever is there is as good as undefined
	}
	version, overlap, _ := mem.lastStore(which, path)
	if overlap == analysis.Same && m.Arg(version, 1) == value {
		return true
	}
	return m.Op(value) == spirv.OpLoad && m.Arg(value, 0) == pointer && mem.f.IsCurrent(value, version)
}

// removeOverwritten drops the unseen stores of the current region that a store to a path covers.
func (mem *memory) removeOverwritten(which ir.Memory, path *analysis.Path) {
	m := mem.m
	earlier := mem.latest(which)
	for n := 0; mem.isUnseen(which, earlier) && n < target.FarthestStore; n++ {
		if m.Parent(earlier) == mem.f.At {
			stored := analysis.PathOf(m, m.Arg(earlier, 0))
			if overlap := mem.aliasing.Relate(path, &stored); overlap == analysis.Same || overlap == analysis.Around {
				m.Remove(earlier)
			}
		}
		earlier = mem.before.Get(earlier)
	}
}
