package convert

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// barrierMemories are the memories for which WGSL has a barrier.
var barrierMemories = [...]uint32{
	spirv.MemorySemanticsUniformMemory, spirv.MemorySemanticsImageMemory, spirv.MemorySemanticsWorkgroupMemory,
}

// bufferMemories are those of them that belong to the device, and not to a workgroup.
const bufferMemories = spirv.MemorySemanticsUniformMemory | spirv.MemorySemanticsImageMemory

func (c *converter) isBarrier(v ir.ID) bool {
	return c.from.Op(v) == spirv.OpControlBarrier || c.from.Op(v) == spirv.OpMemoryBarrier
}

// barrier converts a run of barriers, when it meets the first. WGSL has no memory barrier alone, but a control barrier for
// each memory. So the run becomes one of those for each memory that it names.
func (c *converter) barrier(first ir.ID) {
	from := c.from
	if c.isBarrier(from.Prev(first)) {
		return
	}
	var memory, postponed uint32
	hasControl := false
	for v := first; c.isBarrier(v); v = from.Next(v) {
		semantics, _ := from.Bits(from.Arg(v, from.NumArgs(v)-1))
		memory |= uint32(semantics)
		if from.Op(v) != spirv.OpControlBarrier {
			continue
		}
		if scope, _ := from.Bits(from.Arg(v, 0)); scope != spirv.ScopeWorkgroup {
			refuse("a barrier for anything but a workgroup")
		}
		hasControl = true
		postponed |= c.postponedTo(v)
	}
	if !hasControl {
		c.postpone(first, memory)
		return
	}
	if memory&bufferMemories == 0 {
		memory |= spirv.MemorySemanticsWorkgroupMemory // one that names no memory must still wait
	}
	scope := c.m.Uint(spirv.ScopeWorkgroup)
	for _, kind := range barrierMemories {
		if (memory|postponed)&kind != 0 {
			c.emit(spirv.OpControlBarrier, ir.None, scope, scope, c.m.Uint(spirv.MemorySemanticsAcquireRelease|kind))
		}
	}
	c.Synchronizes = true
}

// postponedTo has the memories that earlier memory barriers have left to a control barrier.
func (c *converter) postponedTo(barrier ir.ID) (memory uint32) {
	for _, kind := range barrierMemories {
		if c.facts[fact{isFenced, barrier, int(kind)}] {
			memory |= kind
		}
	}
	return memory
}

// postpone leaves the work of a memory barrier to the control barriers that come next, on every path. That is right if
// nothing on the way touches the memory that it orders.
//
//	if i < k { s[i] += s[i+k]; memoryBarrierShared() }; barrier()
func (c *converter) postpone(fence ir.ID, memory uint32) {
	const refusal = "a memory barrier, unless a barrier() follows before its memory is used again"
	from := c.from
	var ordered ir.Effects
	if memory&spirv.MemorySemanticsWorkgroupMemory != 0 {
		ordered |= ir.SharedMemory.Reads() | ir.SharedMemory.Writes()
	}
	if memory&bufferMemories != 0 {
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
		case ir.IsTerminator(op): // the invocation ends
		case op != spirv.OpMemoryBarrier && from.Effects(v)&ordered != 0:
			refuse(refusal)
		default:
			pending = append(pending, from.Next(v))
		}
	}
}
