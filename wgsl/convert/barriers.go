package convert

import (
	"github.com/shaderopt/shaderopt/internal/base/build"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// barrierMemories are the memories for which WGSL has a barrier.
var barrierMemories = [...]uint32{
	spirv.MemorySemanticsUniformMemory, spirv.MemorySemanticsImageMemory, spirv.MemorySemanticsWorkgroupMemory,
}

// barrier writes a control barrier together with the memory barriers that belong to it, which WGSL does not have alone.
func (c *converter) barrier(first ir.ID) {
	from := c.from
	isBarrier := func(v ir.ID) bool { return from.Op(v) == spirv.OpControlBarrier || from.Op(v) == spirv.OpMemoryBarrier }
	if isBarrier(from.Prev(first)) {
		return
	}
	var memory, postponed uint32
	controls := false
	for v := first; isBarrier(v); v = from.Next(v) {
		semantics, _ := from.Bits(from.Arg(v, from.NumArgs(v)-1))
		memory |= uint32(semantics)
		if from.Op(v) != spirv.OpControlBarrier {
			continue
		}
		if scope, _ := from.Bits(from.Arg(v, 0)); scope != spirv.ScopeWorkgroup {
			refuse("a barrier for anything but a workgroup")
		}
		controls = true
		for _, kind := range barrierMemories {
			if c.facts[fact{isFenced, v, int(kind)}] {
				postponed |= kind
			}
		}
	}
	if !controls {
		c.postpone(first, memory)
		return
	}
	if memory&(spirv.MemorySemanticsUniformMemory|spirv.MemorySemanticsImageMemory) == 0 {
		memory |= spirv.MemorySemanticsWorkgroupMemory
	}
	for _, kind := range barrierMemories {
		if scope := c.m.Uint(spirv.ScopeWorkgroup); (memory|postponed)&kind != 0 {
			c.emit(spirv.OpControlBarrier, ir.None, scope, scope, c.m.Uint(spirv.MemorySemanticsAcquireRelease|kind))
		}
	}
	c.Synchronizes = true
}

// postpone leaves the work of a memory barrier to the control barriers that come next, on every path. That is right if
// nothing on the way touches the memory that it orders.
//
//	if i < k { s[i] += s[i+k]; memoryBarrierShared() }; barrier()
func (c *converter) postpone(fence ir.ID, memory uint32) {
	const refusal = "a memory barrier, unless a barrier() follows before its memory is used again"
	if !build.Full {
		panic(notInThisModule("a memory barrier that is not next to a control barrier"))
	}
	from := c.from
	var ordered ir.Effects
	if memory&spirv.MemorySemanticsWorkgroupMemory != 0 {
		ordered |= ir.SharedMemory.Reads() | ir.SharedMemory.Writes()
	}
	if memory&(spirv.MemorySemanticsUniformMemory|spirv.MemorySemanticsImageMemory) != 0 {
		ordered |= ir.BufferMemory.Reads() | ir.BufferMemory.Writes()
	}
	seen := map[ir.ID]bool{}
	for pending := []ir.ID{fence}; len(pending) > 0; pending = pending[1:] {
		v := pending[0]
		if seen[v] {
			continue
		}
		seen[v] = true
		switch op := from.Op(v); {
		case op == spirv.OpControlBarrier:
			for _, kind := range barrierMemories {
				if memory&kind != 0 {
					c.learn(isFenced, v, int(kind))
				}
			}
		case ir.IsConstruct(op):
			for _, region := range from.Regions(v) {
				pending = append(pending, from.AfterJoins(region))
			}
		case op == ir.OpExit && from.Op(from.Target(v)) != spirv.OpFunction:
			pending = append(pending, from.AfterJoins(from.Target(v)))
		case op == ir.OpExit && from.Target(v) != c.source:
			refuse(refusal) // the caller may go on in any way
		case ir.IsTerminator(op):
		case op != spirv.OpMemoryBarrier && from.Effects(v)&ordered != 0:
			refuse(refusal)
		default:
			pending = append(pending, from.Next(v))
		}
	}
}
