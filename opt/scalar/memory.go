package scalar

import (
	"math/bits"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// farthestStore limits how many stores an access looks back over.
const farthestStore = 24

// branched notes that the stores so far may be seen on a path that later stores are not on.
func (s *Simplifier) branched() {
	for mem := range s.unread {
		s.unread[mem] = ir.ID(s.m.Len())
	}
}

// observe notes the effects of an instruction that is not a plain load or store.
func (s *Simplifier) observe(effects ir.Effects) {
	if effects&ir.Ordered != 0 {
		s.branched()
	}
	for mem := range ir.Memories {
		if effects&mem.Reads() != 0 {
			s.unread[mem] = ir.ID(s.m.Len())
		}
		if effects&mem.Writes() != 0 {
			s.set(uint32(mem), s.token())
		}
	}
}

// version stands for the contents of all that an instruction reads.
func (s *Simplifier) version(effects ir.Effects) ir.ID {
	reads := uint16(effects & ir.ReadsAny)
	if bits.OnesCount16(reads) > 1 {
		return s.token()
	}
	return s.slots[bits.TrailingZeros16(reads)].value
}

func (s *Simplifier) load(v ir.ID) ir.ID {
	if pointer := s.value(s.m.Arg(v, 0)); isPlace(pointer) {
		return s.loadPlace(pointer)
	}
	return s.loadMemory(s.copy(v))
}

func (s *Simplifier) store(v ir.ID) {
	m := s.m
	pointer, value := s.value(m.Arg(v, 0)), s.value(m.Arg(v, 1))
	switch {
	case !isPlace(pointer):
	case s.place(pointer).kind != pending:
		s.storePlace(pointer, value)
		return
	case s.settleOnce(m.Arg(v, 0), value):
		return
	}
	s.storeMemory(s.copy(v))
}

func (s *Simplifier) copyMemory(v ir.ID) {
	m := s.m
	to, from := s.value(m.Arg(v, 0)), s.value(m.Arg(v, 1))
	if !s.isPlainCopy(v) || !isPlace(to) && !isPlace(from) {
		s.inst(v)
		return
	}
	var value ir.ID
	if isPlace(from) {
		value = s.loadPlace(from)
	} else {
		value = s.loadMemory(m.New(spirv.OpLoad, m.Pointee(m.Arg(v, 1)), []ir.ID{from}, nil))
	}
	if isPlace(to) {
		s.storePlace(to, value)
	} else {
		s.storeMemory(m.New(spirv.OpStore, ir.None, []ir.ID{to, value}, nil))
	}
}

// loadMemory takes a new load, and returns the value that it would give.
func (s *Simplifier) loadMemory(load ir.ID) ir.ID {
	m, pointer := s.m, s.m.Arg(load, 0)
	effects := m.Effects(load)
	if effects&ir.Ordered != 0 || m.Pointee(pointer) == ir.None {
		s.observe(effects)
		return s.f.Insert(load)
	}
	if effects&ir.ReadsAny == 0 {
		return s.loadUnchanging(load)
	}
	mem := bits.TrailingZeros16(uint16(effects))
	path := analysis.PathOf(m, pointer)
	store, overlap, depth := s.lastStore(mem, &path)
	if (overlap == analysis.Same || overlap == analysis.Inside) && s.f.InScope(m.Arg(store, 1)) &&
		m.Type(m.Arg(store, 1)) == m.Pointee(m.Arg(store, 0)) && !m.Has(m.Type(m.Arg(store, 1)), ir.Opaque) {
		if part, ok := s.partOf(m.Arg(store, 1), path.Indices()[depth:]); ok {
			return part
		}
	}
	value := s.f.Number(load, store)
	if value == load {
		s.unread[mem] = load
	}
	return value
}

// lastStore finds the latest store that may touch a path, and how many indices it has; or else a version of memory.
func (s *Simplifier) lastStore(mem int, path *analysis.Path) (store ir.ID, overlap analysis.Overlap, depth int) {
	store = s.slots[mem].value
	for n := 0; store < firstToken && n < farthestStore; n++ {
		stored := analysis.PathOf(s.m, s.m.Arg(store, 0))
		if overlap = s.aliasing.Relate(path, &stored); overlap != analysis.Disjoint {
			return store, overlap, len(stored.Indices())
		}
		store = ir.ID(s.m.At(store).Mark)
	}
	return store, analysis.Maybe, 0
}

func (s *Simplifier) partOf(value ir.ID, indices []ir.ID) (part ir.ID, ok bool) {
	var storage [8]uint32
	path, t := storage[:0], s.m.Type(value)
	for _, index := range indices {
		bits, ok := s.m.Bits(index)
		if !ok || bits >= uint64(s.m.Count(t)) {
			return ir.None, false
		}
		path, t = append(path, uint32(bits)), s.m.Part(t, uint32(bits))
	}
	return s.f.Extract(value, path...), true
}

// loadUnchanging takes a load of memory that never changes. It reads a constant table now.
func (s *Simplifier) loadUnchanging(load ir.ID) ir.ID {
	m, pointer := s.m, s.m.Arg(load, 0)
	if class := m.StorageClass(pointer); class == spirv.StorageClassFunction || class == spirv.StorageClassPrivate {
		if path := analysis.PathOf(m, pointer); m.Op(path.Root) == spirv.OpVariable && m.NumArgs(path.Root) == 1 {
			if part, ok := s.partOf(m.Arg(path.Root, 0), path.Indices()); ok {
				s.progress = true
				return part
			}
		}
	}
	return s.loadByVector(load)
}

// storeMemory takes a new store, and inserts it unless it changes nothing.
func (s *Simplifier) storeMemory(store ir.ID) {
	m := s.m
	pointer, value := m.Arg(store, 0), m.Arg(store, 1)
	effects := m.Effects(store)
	if effects&ir.Ordered != 0 || m.Pointee(pointer) == ir.None {
		s.f.Insert(store)
		s.observe(effects)
		return
	}
	mem := bits.TrailingZeros16(uint16(effects.Written()))
	path := analysis.PathOf(m, pointer)
	last, overlap, _ := s.lastStore(mem, &path)
	if m.Op(value) == spirv.OpUndef && mem <= int(ir.PrivateMemory) || overlap == analysis.Same && m.Arg(last, 1) == value ||
		m.Op(value) == spirv.OpLoad && m.Arg(value, 0) == pointer && s.f.IsCurrent(value, last) {
		return
	}
	if whole := s.completeVector(store, mem, path); whole != ir.None {
		s.storeMemory(whole)
		return
	}
	earlier := s.slots[mem].value
	for n := 0; earlier < firstToken && earlier >= s.unread[mem] && n < farthestStore; n++ {
		if m.Parent(earlier) == s.f.At {
			stored := analysis.PathOf(m, m.Arg(earlier, 0))
			if overlap := s.aliasing.Relate(&path, &stored); overlap == analysis.Same || overlap == analysis.Around {
				m.Remove(earlier)
			}
		}
		earlier = ir.ID(m.At(earlier).Mark)
	}
	m.At(s.f.Insert(store)).Mark = uint32(s.slots[mem].value)
	s.set(uint32(mem), store)
}
