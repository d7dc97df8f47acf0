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
	} else if m.Op(t) != spirv.OpTypeInt || c.isNarrow(from.Pointee(from.Arg(v, 0))) || p.shape == nil {
		refuse("atomics on anything but 32-bit integers in buffers or workgroup memory")
	}
	c.learn(isAtomic, p.variable, p.shape.number)
	c.learn(hasAtomics, c.firstView(p.variable), 0)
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
	c.learn(hasAtomics, c.firstView(p.variable), 0)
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
