package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A copyRemover lets code work on an array or a structure where it is, and not on a copy. Drivers seldom see through such
// a copy, and make it element by element.
//
//	var copy = buffer.cells; copy[i]         =>  buffer.cells[i]
//	let p = ps[i]; ps[i] = P(x, p.history)   =>  ps[i].position = x
//
// The sweep does the first for memory that never changes. For any other, it must be known that nothing writes the original
// between the copy and its last use, which takes a look at the whole function.
type copyRemover struct {
	m        *ir.Module
	f        *fold.Folder
	aliasing analysis.Aliasing

	positions ir.Table[uint32] // in program order; for a loop's body, that of its last instruction
	position  uint32
	writes    []ir.ID // all that write memory, in program order
	copies    ir.Table[copyUses]
	stores    []ir.ID // of aggregates
}

// copyUses say how a local variable is used.
type copyUses struct {
	store          ir.ID  // its first use, if that is a store to all of it
	lastRead       uint32 // a read in a loop that the store is not in counts as at that loop's end
	lastLoop       ir.ID  // that loop, whose end is not known while it is walked
	readsAggregate bool
	spoilt         bool // it is written again, read where the store may not have run, or used in another way
}

// function reports whether it changed anything. The function then needs a sweep, which gives pointers their new types.
func (r *copyRemover) function(c *pass.Context, folder *fold.Folder, f ir.ID) (changed bool) {
	m := c.M
	r.m, r.f, r.aliasing = m, folder, analysis.Aliasing{M: m, AssumeNoAlias: c.AssumeNoAlias}
	r.position, r.writes, r.stores = 0, r.writes[:0], r.stores[:0]
	r.positions.Clear(m)
	r.copies.Clear(m)
	r.walk(m.Body(f))
	for _, store := range r.stores {
		changed = r.readInPlace(store) || r.writeInPlace(store) || changed
	}
	return changed
}

func (r *copyRemover) walk(region ir.ID) {
	m := r.m
	r.noteOperands(region)
	m.At(region).Flags |= ir.Open
	for v := m.Next(region); v != region; v = m.Next(v) {
		r.position++
		r.positions.Set(v, r.position)
		r.noteOperands(v)
		switch op := m.Op(v); {
		case ir.IsConstruct(op):
			for _, inner := range m.Regions(v) {
				r.walk(inner)
			}
		case ir.IsOperation(op) && m.Effects(v)&ir.WritesAny != 0:
			r.writes = append(r.writes, v)
			if op == spirv.OpStore && m.IsAggregate(m.Type(m.Arg(v, 1))) && isPlainAccess(m, v) {
				r.stores = append(r.stores, v)
			}
		}
	}
	m.At(region).Flags &^= ir.Open
	r.positions.Set(region, r.position)
}

// isPlainAccess reports whether a load or a store may be moved, narrowed or dropped.
func isPlainAccess(m *ir.Module, access ir.ID) bool {
	pointer := m.Arg(access, 0)
	return len(m.Lits(access)) == 0 && m.Effects(access)&ir.Ordered == 0 && m.Pointee(pointer) != ir.None &&
		!m.Has(access, ir.NonUniform|ir.Decorated) && !m.Has(pointer, ir.NonUniform) && !analysis.WantsUniformIndices(m, pointer)
}

func (r *copyRemover) noteOperands(v ir.ID) {
	m, op := r.m, r.m.Op(v)
	for i, arg := range m.Args(v) {
		root := m.Root(arg)
		if m.Op(root) != spirv.OpVariable || m.Parent(root) == ir.None || ir.IsAccessChain(op) {
			continue
		}
		uses := r.copies.At(root)
		switch {
		case op == spirv.OpStore && i == 0 && arg == root && uses.store == ir.None:
			uses.store = v
		case op == spirv.OpLoad && uses.store != ir.None && m.Has(m.Parent(uses.store), ir.Open) && isPlainAccess(m, v):
			uses.lastRead = r.position
			uses.readsAggregate = uses.readsAggregate || m.IsAggregate(m.Type(v))
			if loop := r.outermostLoop(v, m.Parent(uses.store)); loop != ir.None {
				uses.lastLoop = loop
			}
		default:
			uses.spoilt = true
		}
	}
}

// outermostLoop is the outermost one around v that lies inside a region, or None.
func (r *copyRemover) outermostLoop(v, region ir.ID) (loop ir.ID) {
	for ; v != region && v != ir.None; v = r.m.Parent(v) {
		if r.m.Op(v) == ir.OpLoop {
			loop = v
		}
	}
	return loop
}

// source matches a plain load, or a part of one.
func (r *copyRemover) source(value ir.ID) (load ir.ID, path []uint32, ok bool) {
	m := r.m
	load, path, ok = analysis.Original(m, value)
	return load, path, ok && isPlainAccess(m, load) && m.Type(load) == m.Pointee(m.Arg(load, 0))
}

// staysUnchanged reports whether nothing may write what a load has read, from there up to a position.
// If user is in a loop that the load is not in, the whole of that loop counts.
func (r *copyRemover) staysUnchanged(load, user ir.ID, until uint32) bool {
	m := r.m
	if loop := r.outermostLoop(user, m.Parent(load)); loop != ir.None {
		until = max(until, r.positions.Get(m.Body(loop))+1)
	}
	first, _ := slices.BinarySearchFunc(r.writes, r.positions.Get(load), func(write ir.ID, position uint32) int {
		return int(r.positions.Get(write)) - int(position)
	})
	reads, path := m.Effects(load), analysis.PathOf(m, m.Arg(load, 0))
	for n, write := range r.writes[first:] {
		switch {
		case r.positions.Get(write) >= until:
			return true
		case n > target.FarthestCopyWrite:
			return false
		case m.Effects(write).Written()&reads == 0:
			continue
		case m.Op(write) != spirv.OpStore || m.Effects(write)&ir.Ordered != 0 || m.Pointee(m.Arg(write, 0)) == ir.None:
			return false
		}
		// Inside a loop one index may have different values, so only different variables are sure to be apart.
		written := analysis.PathOf(m, m.Arg(write, 0))
		if written.Root == path.Root || !r.aliasing.DistinctRoots(written.Root, path.Root) {
			return false
		}
	}
	return true
}

// pointerTo builds a pointer to a part of what another points to.
func pointerTo(b ir.Builder, f *fold.Folder, base ir.ID, path ...uint32) ir.ID {
	m := b.M
	args, t := []ir.ID{base}, m.Pointee(base)
	for _, index := range path {
		args = append(args, f.Index(index))
		t = m.Part(t, index)
	}
	return b.Emit(spirv.OpAccessChain, m.Pointer(m.StorageClass(base), t), args...)
}

// readInPlace replaces a variable that holds only a copy by a pointer to the original.
func (r *copyRemover) readInPlace(store ir.ID) bool {
	m, variable := r.m, r.m.Arg(store, 0)
	uses := r.copies.Get(variable)
	load, path, ok := r.source(m.Arg(store, 1))
	if !ok || uses.store != store || uses.spoilt || m.Type(m.Arg(store, 1)) != m.Pointee(variable) {
		return false
	}
	// An aggregate that is loaded from the original would have the original's layout, and so another type.
	if uses.readsAggregate && r.f.PartType(m.Type(load), path) != m.Pointee(variable) {
		return false
	}
	until := uses.lastRead
	if uses.lastLoop != ir.None {
		until = max(until, r.positions.Get(m.Body(uses.lastLoop))+1)
	}
	// A copy of a copy waits for the next round, when the pointers into the first have their new storage class.
	if r.leadsThroughView(m.Arg(load, 0)) {
		return false
	}
	if !r.staysUnchanged(load, store, until) || r.hasEarlierChain(variable, store) {
		return false
	}
	pointer := pointerTo(m.Before(store), r.f, m.Arg(load, 0), path...)
	m.Move(variable, m.Next(variable), store)
	m.Remove(store)
	m.At(store).Op = spirv.OpCopyObject // it is still listed among the writes, and must no longer count as one
	m.Become(variable, pointer)
	m.At(variable).Type = m.Type(pointer)
	return true
}

// leadsThroughView reports whether a pointer starts at a variable that has just been replaced.
func (r *copyRemover) leadsThroughView(pointer ir.ID) bool {
	for ir.IsAccessChain(r.m.Op(pointer)) {
		pointer = r.m.Arg(pointer, 0)
	}
	return r.m.Op(pointer) == spirv.OpCopyObject
}

// hasEarlierChain reports whether an access chain into a variable comes before its store, as hoisting may have put one.
func (r *copyRemover) hasEarlierChain(variable, store ir.ID) bool {
	m, region := r.m, r.m.Parent(variable)
	for v, n := m.Step(region, variable), 0; v != store; v, n = m.Step(region, v), n+1 {
		if n > target.FarthestCopyWrite || slices.Contains(m.Args(v), variable) {
			return true
		}
	}
	return false
}

// writeInPlace stores only the members of a structure that differ from what was loaded from the same place.
func (r *copyRemover) writeInPlace(store ir.ID) bool {
	m := r.m
	pointer, value := m.Arg(store, 0), m.Arg(store, 1)
	if m.Op(value) != spirv.OpCompositeConstruct || m.Op(m.Type(value)) != spirv.OpTypeStruct || m.Type(value) != m.Pointee(pointer) {
		return false
	}
	isUnchanged := func(member int) bool {
		load, path, ok := r.source(m.Arg(value, member))
		return ok && m.Arg(load, 0) == pointer && len(path) == 1 && int(path[0]) == member &&
			r.staysUnchanged(load, store, r.positions.Get(store))
	}
	var changed []uint32
	sparesAggregate := false
	for member := range m.NumArgs(value) {
		if !isUnchanged(member) {
			changed = append(changed, uint32(member))
		} else if m.IsAggregate(m.Type(m.Arg(value, member))) {
			sparesAggregate = true
		}
	}
	if !sparesAggregate { // a driver merges the stores of a small structure into wide ones
		return false
	}
	b := m.Before(store)
	for _, member := range changed {
		b.Emit(spirv.OpStore, ir.None, pointerTo(b, r.f, pointer, member), m.Arg(value, int(member)))
	}
	m.Remove(store)
	return true
}
