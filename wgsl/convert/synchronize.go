package convert

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// plainType is that of the values in an atomic.
func (c *converter) plainType(pointer ir.ID) ir.ID {
	return c.m.Intern(spirv.OpTypeInt, ir.None, nil, c.m.Lits(c.m.Pointee(pointer)))
}

func (c *converter) atomicOp(op spirv.Op, pointer ir.ID, values ...ir.ID) ir.ID {
	m, t := c.m, c.plainType(pointer)
	args := []ir.ID{pointer, m.Uint(spirv.ScopeDevice), m.Uint(spirv.MemorySemanticsRelaxed)}
	result := t
	switch op {
	case spirv.OpAtomicStore:
		result = ir.None
	case spirv.OpAtomicCompareExchangeWeak:
		result = c.structure("Exchange", []member{{name: "old_value", typ: t}, {name: "exchanged", typ: m.BoolType()}})
		args = append(args, args[2])
	}
	for _, v := range values {
		args = append(args, c.cast(v, t))
	}
	return c.emit(op, result, args...)
}

func (c *converter) atomic(v ir.ID) ir.ID {
	m, from, op := c.m, c.from, c.from.Op(v)
	p, t := c.place(from.Arg(v, 0)), c.typeOf(from.Pointee(from.Arg(v, 0)))
	const ordering = spirv.MemorySemanticsAcquire | spirv.MemorySemanticsRelease | spirv.MemorySemanticsAcquireRelease |
		spirv.MemorySemanticsSequentiallyConsistent
	if semantics, _ := from.Bits(from.Arg(v, 2)); semantics&ordering != 0 {
		refuse("atomics that order other accesses (acquire and release)")
	} else if m.Op(t) != spirv.OpTypeInt || p.shape == nil {
		refuse("atomics on anything but 32-bit integers in buffers or workgroup memory")
	}
	c.learn(isAtomic, p.variable, p.shape.number)
	c.learn(hasAtomics, p.variable, 0)
	c.touch(p, m.Null(t))
	p, _ = c.settle(p, t)
	if p.offset != ir.None {
		p.pointer = c.word(p)
	}
	if !c.holdsAtomic(p.pointer) {
		return m.Null(t) // Convert starts again, and then declares this integer atomic
	}
	var values []ir.ID
	for _, arg := range from.Args(v)[3:] {
		values = append(values, c.value(arg))
	}
	switch isSigned := c.plainType(p.pointer) != c.u32(); op {
	case spirv.OpAtomicIIncrement, spirv.OpAtomicIDecrement:
		op, values = op-spirv.OpAtomicIIncrement+spirv.OpAtomicIAdd, []ir.ID{m.Const(t, 1)}
	case spirv.OpAtomicCompareExchange:
		return c.cast(c.compareExchange(p.pointer, values[1], values[2]), t)
	case spirv.OpAtomicStore:
		return c.atomicOp(op, p.pointer, values...)
	case spirv.OpAtomicSMin, spirv.OpAtomicSMax, spirv.OpAtomicUMin, spirv.OpAtomicUMax:
		if isSigned != (op == spirv.OpAtomicSMin || op == spirv.OpAtomicSMax) {
			refuse(op.String() + " on an integer of the other signedness")
		}
	}
	return c.cast(c.atomicOp(op, p.pointer, values...), t)
}

// makeAtomic notes that every scalar at a place needs atomic accesses.
func (c *converter) makeAtomic(p place) {
	if p.shape == nil || c.m.Has(c.m.Root(p.pointer), ir.ReadOnly) {
		return
	}
	c.learn(hasAtomics, p.variable, 0)
	c.learn(isAtomic, p.variable, p.shape.number)
	for _, part := range p.shape.parts {
		c.makeAtomic(place{pointer: p.pointer, variable: p.variable, shape: part})
	}
}

// compareExchange tries again when WGSL's weak exchange fails for no reason.
func (c *converter) compareExchange(pointer, value, expected ir.ID) ir.ID {
	outer, loop := c.b.At, c.b.Loop()
	c.b.At = c.m.Body(loop)
	result := c.atomicOp(spirv.OpAtomicCompareExchangeWeak, pointer, value, expected)
	old := c.extract(result, 0)
	c.b.ExitIf(c.op(spirv.OpLogicalOr, c.extract(result, 1), c.compare(spirv.OpINotEqual, old, expected)), true, loop, old)
	c.b.Exit(c.b.At)
	c.b.At = outer
	return c.emit(ir.OpResult, c.m.Type(old))
}

// barrier writes a control barrier together with the memory barriers next to it, which WGSL does not have alone.
func (c *converter) barrier(v ir.ID) {
	from := c.from
	isBarrier := func(v ir.ID) bool { return from.Op(v) == spirv.OpControlBarrier || from.Op(v) == spirv.OpMemoryBarrier }
	if isBarrier(from.Prev(v)) {
		return
	}
	var memory uint64
	controls := false
	for ; isBarrier(v); v = from.Next(v) {
		semantics, _ := from.Bits(from.Arg(v, from.NumArgs(v)-1))
		memory |= semantics
		if from.Op(v) == spirv.OpControlBarrier {
			if scope, _ := from.Bits(from.Arg(v, 0)); scope != spirv.ScopeWorkgroup {
				refuse("a barrier for anything but a workgroup")
			}
			controls = true
		}
	}
	if !controls {
		refuse("a memory barrier that is not next to a control barrier")
	}
	if memory&(spirv.MemorySemanticsUniformMemory|spirv.MemorySemanticsImageMemory) == 0 {
		memory |= spirv.MemorySemanticsWorkgroupMemory
	}
	kinds := [...]uint32{spirv.MemorySemanticsUniformMemory, spirv.MemorySemanticsImageMemory, spirv.MemorySemanticsWorkgroupMemory}
	for _, kind := range kinds {
		if scope := c.m.Uint(spirv.ScopeWorkgroup); uint32(memory)&kind != 0 {
			c.emit(spirv.OpControlBarrier, ir.None, scope, scope, c.m.Uint(spirv.MemorySemanticsAcquireRelease|kind))
		}
	}
	c.Synchronizes = true
}
