package convert

import (
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// These build the new module's instructions. Those that are called most are not inlined, which keeps the download small.

//go:noinline
func (c *converter) emit(op spirv.Op, t ir.ID, args ...ir.ID) ir.ID { return c.emitLits(op, t, args) }

// op emits an operation whose result has the type of its first operand.
//
//go:noinline
func (c *converter) op(op spirv.Op, args ...ir.ID) ir.ID {
	return c.emitLits(op, c.m.Type(args[0]), args)
}

// emitLits appends an instruction to the current region. At module scope it makes an expression of overrides.
func (c *converter) emitLits(op spirv.Op, t ir.ID, args []ir.ID, lits ...uint32) ir.ID {
	if c.m.Len() > spirv.MaxBound {
		panic(ir.LimitError("the shader needs more than four million instructions in WGSL"))
	}
	if c.b.At == ir.None {
		return c.overrideOp(op, t, args, lits)
	}
	return c.b.EmitLits(op, t, args, lits...)
}

func (c *converter) extract(v ir.ID, path ...uint32) ir.ID {
	t := c.m.Type(v)
	for _, i := range path {
		t = c.m.Part(t, i)
	}
	return c.emitLits(spirv.OpCompositeExtract, t, []ir.ID{v}, path...)
}

// build makes a composite from a function of the index.
func (c *converter) build(t ir.ID, part func(i uint32) ir.ID) ir.ID {
	parts := make([]ir.ID, c.countOf(c.m, t))
	for i := range parts {
		parts[i] = part(uint32(i))
	}
	return c.emit(spirv.OpCompositeConstruct, t, parts...)
}

// splat makes a composite whose parts are all one value.
func (c *converter) splat(t, part ir.ID) ir.ID {
	return c.build(t, func(uint32) ir.ID { return part })
}

// countOf is the number of parts of something that is copied part by part.
func (c *converter) countOf(m *ir.Module, t ir.ID) int {
	const most = 4096
	count := m.Count(t)
	if count == 0 || count > most {
		refuse("copying an array between layouts, unless its length is a constant of at most " + strconv.Itoa(most))
	}
	return count
}

// cast gives a value another type of the same size.
func (c *converter) cast(v, t ir.ID) ir.ID {
	if c.m.Type(v) == t {
		return v
	}
	if bits, ok := c.m.Bits(v); ok {
		return c.m.Const(t, bits)
	}
	return c.emit(spirv.OpBitcast, t, v)
}

func (c *converter) u32() ir.ID { return c.m.IntType(32, false) }

// like is the type that has as many lanes as a value, but of another scalar.
func (c *converter) like(v, scalar ir.ID) ir.ID { return c.m.Vector(scalar, c.m.Lanes(c.m.Type(v))) }

func (c *converter) compare(op spirv.Op, x, y ir.ID) ir.ID {
	return c.emit(op, c.like(x, c.m.BoolType()), x, y)
}
