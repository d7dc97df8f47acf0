package convert

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// In SPIR-V any integer in shared memory can take an atomic operation. In WGSL it must be declared atomic, and then
// takes nothing else. So the first such operation on an integer is a fact that changes its declaration.

// plainType is the type of the values in the atomic that a pointer points to.
func (c *converter) plainType(pointer ir.ID) ir.ID {
	return c.m.Intern(spirv.OpTypeInt, ir.None, nil, c.m.Lits(c.m.Pointee(pointer)))
}

// atomicOp emits an atomic operation with the only scope and ordering that WGSL has.
func (c *converter) atomicOp(op spirv.Op, pointer ir.ID, values ...ir.ID) ir.ID {
	m, t := c.m, c.plainType(pointer)
	scope := m.Uint(spirv.ScopeDevice)
	relaxed := m.Uint(spirv.MemorySemanticsRelaxed)
	args := []ir.ID{pointer, scope, relaxed}
	result := t
	switch op {
	case spirv.OpAtomicStore:
		result = ir.None
	case spirv.OpAtomicCompareExchangeWeak:
		result = c.structure("Exchange", []member{{name: "old_value", typ: t}, {name: "exchanged", typ: m.BoolType()}})
		args = append(args, relaxed) // also when it fails
	}
	for _, v := range values {
		args = append(args, c.cast(v, t))
	}
	return c.emit(op, result, args...)
}

// atomic converts an instruction whose operands are a pointer, a scope, its semantics, and then any values.
func (c *converter) atomic(v ir.ID) ir.ID {
	m, from := c.m, c.from
	op, pointee := from.Op(v), from.Pointee(from.Arg(v, 0))
	p := c.place(from.Arg(v, 0))
	t := c.typeOf(pointee)
	const ordering = spirv.MemorySemanticsAcquire | spirv.MemorySemanticsRelease | spirv.MemorySemanticsAcquireRelease |
		spirv.MemorySemanticsSequentiallyConsistent
	if semantics, _ := from.Bits(from.Arg(v, 2)); semantics&ordering != 0 {
		refuse("atomics that order other accesses (acquire and release)")
	}
	if m.Op(t) != spirv.OpTypeInt || c.isNarrow(pointee) || p.shape == nil {
		refuse("atomics on anything but 32-bit integers in buffers or workgroup memory")
	}
	pointer := c.atomicPointer(p, t)
	if !c.holdsAtomic(pointer) {
		return m.Null(t) // Convert starts again, and then declares this integer atomic
	}
	values := c.valuesOf(from.Args(v)[3:])
	switch op {
	case spirv.OpAtomicIIncrement:
		op, values = spirv.OpAtomicIAdd, []ir.ID{m.Const(t, 1)}
	case spirv.OpAtomicIDecrement:
		op, values = spirv.OpAtomicISub, []ir.ID{m.Const(t, 1)}
	case spirv.OpAtomicCompareExchange: // values[0] is the semantics of a failure
		return c.cast(c.compareExchange(pointer, values[1], values[2]), t)
	case spirv.OpAtomicStore:
		return c.atomicOp(op, pointer, values...)
	case spirv.OpAtomicSMin, spirv.OpAtomicSMax, spirv.OpAtomicUMin, spirv.OpAtomicUMax:
		// In WGSL the integer's declaration chooses the comparison.
		isSigned := c.plainType(pointer) != c.u32()
		comparesSigned := op == spirv.OpAtomicSMin || op == spirv.OpAtomicSMax
		if isSigned != comparesSigned {
			return c.extremeByExchange(op, pointer, values[0])
		}
	}
	return c.cast(c.atomicOp(op, pointer, values...), t)
}

// atomicPointer notes that the integer at a place must be atomic and writable, and returns a pointer to it.
func (c *converter) atomicPointer(p place, t ir.ID) ir.ID {
	c.learn(isAtomic, p.variable, p.shape.number)
	c.learn(hasAtomics, c.firstView(p.variable), 0)
	c.touch(p, c.m.Null(t))
	p, _ = c.settle(p, t)
	if p.inWords() {
		return c.word(p)
	}
	return p.pointer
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

// extremeByExchange is an atomic minimum or maximum with the comparison that the integer's declaration does not have.
//
//	loop { old = atomicLoad(p); if atomicCompareExchangeWeak(p, old, max(old, value)).exchanged { break old } }
func (c *converter) extremeByExchange(op spirv.Op, pointer, value ir.ID) ir.ID {
	var extreme spirv.Op
	switch op {
	case spirv.OpAtomicSMin:
		extreme = spirv.GLSLSMin
	case spirv.OpAtomicUMin:
		extreme = spirv.GLSLUMin
	case spirv.OpAtomicSMax:
		extreme = spirv.GLSLSMax
	default:
		extreme = spirv.GLSLUMax
	}
	outer := c.b.At
	loop := c.b.Loop()
	c.b.At = c.m.Body(loop)
	old := c.cast(c.atomicOp(spirv.OpAtomicLoad, pointer), c.m.Type(value))
	result := c.atomicOp(spirv.OpAtomicCompareExchangeWeak, pointer, c.op(extreme, old, value), old)
	c.b.ExitIf(c.extract(result, 1), true, loop, old)
	c.b.Exit(c.m.Body(loop))
	c.b.At = outer
	return c.emit(ir.OpResult, c.m.Type(old))
}

// compareExchange tries again when WGSL's weak exchange fails for no reason.
//
//	loop { r = atomicCompareExchangeWeak(p, expected, value); if r.exchanged || r.old_value != expected { break r.old_value } }
func (c *converter) compareExchange(pointer, value, expected ir.ID) ir.ID {
	outer := c.b.At
	loop := c.b.Loop()
	c.b.At = c.m.Body(loop)
	result := c.atomicOp(spirv.OpAtomicCompareExchangeWeak, pointer, value, expected)
	old := c.extract(result, 0)
	exchanged := c.extract(result, 1)
	differs := c.compare(spirv.OpINotEqual, old, expected)
	c.b.ExitIf(c.op(spirv.OpLogicalOr, exchanged, differs), true, loop, old)
	c.b.Exit(c.m.Body(loop))
	c.b.At = outer
	return c.emit(ir.OpResult, c.m.Type(old))
}
