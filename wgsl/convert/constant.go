package convert

import (
	"math"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl"
)

// value converts an operand that is neither a pointer nor a handle.
func (c *converter) value(v ir.ID) ir.ID {
	if c.values[v] == ir.None || c.from.IsPointer(c.from.Type(v)) {
		t, at := c.typeOf(c.from.Type(v)), c.b.At
		c.depth++
		if c.depth > ir.MaxDepth {
			refuse("specialization constants that depend on each other so deeply")
		}
		c.b.At = ir.None
		c.values[v] = c.constant(v, t)
		c.b.At = at
		c.depth--
	}
	return c.values[v]
}

func (c *converter) operands(v ir.ID) []ir.ID {
	args := make([]ir.ID, c.from.NumArgs(v))
	for i, arg := range c.from.Args(v) {
		args[i] = c.value(arg)
	}
	return args
}

func (c *converter) constant(v, t ir.ID) ir.ID {
	m, from := c.m, c.from
	switch op := from.Op(v); op {
	case spirv.OpUndef:
		return m.Undef(t)
	case spirv.OpConstantNull:
		return m.Null(t)
	case spirv.OpConstantTrue, spirv.OpConstantFalse, spirv.OpConstant:
		return m.Intern(op, t, nil, from.Lits(v))
	case spirv.OpSpecConstantTrue, spirv.OpSpecConstantFalse, spirv.OpSpecConstant:
		return c.override(v, m.Intern(op-spirv.OpSpecConstantTrue+spirv.OpConstantTrue, t, nil, from.Lits(v)))
	case spirv.OpConstantComposite, spirv.OpSpecConstantComposite:
		return c.compute(spirv.OpCompositeConstruct, t, c.operands(v), nil)
	case spirv.OpConstantCompositeReplicateEXT, spirv.OpSpecConstantCompositeReplicateEXT:
		return c.compute(spirv.OpCompositeConstructReplicateEXT, t, c.operands(v), nil)
	case spirv.OpSpecConstantOp:
		return c.compute(spirv.Op(from.Lit(v, 0)), t, c.operands(v), from.Lits(v)[1:])
	}
	refuse(from.Op(v).String())
	return ir.None
}

func (c *converter) override(v, initial ir.ID) ir.ID {
	id, ok := c.from.DecorationValue(v, spirv.DecorationSpecId)
	if !ok {
		return initial
	}
	if id > math.MaxUint16 {
		refuse("specialization ids above 65535")
	}
	if i, ok := c.overrides[id]; ok {
		if c.Program.Overrides[i].Default != initial {
			refuse("different specialization constants with one id")
		}
		return c.Program.Overrides[i].Constant
	}
	c.overrides[id] = len(c.Program.Overrides)
	m := c.m
	constant := m.Add(m.New(m.Op(initial)-spirv.OpConstantTrue+spirv.OpSpecConstantTrue, m.Type(initial), nil, m.Lits(initial)))
	name := c.interfaceName(c.from.Name(v), "constant_"+strconv.Itoa(int(id)))
	if bits, _ := m.Bits(initial); m.Op(m.Type(initial)) == spirv.OpTypeFloat && !sem.IsFinite(bits, m.Width(m.Type(initial))) {
		refuse("the default of the specialization constant " + name + ", which is not finite; pin it with --set")
	}
	override := wgsl.Override{Name: name, ID: int(id), Constant: constant, Default: initial, MayRename: true}
	c.Program.Overrides = append(c.Program.Overrides, override)
	return constant
}

// overrideOp is emit at module scope.
func (c *converter) overrideOp(op spirv.Op, t ir.ID, args []ir.ID, lits []uint32) ir.ID {
	const heaviest = 4096 // the writer repeats a shared part
	m, weight, known := c.m, 1, true
	for i, arg := range args {
		if m.Op(arg) == spirv.OpUndef {
			args[i] = m.Null(m.Type(arg))
		}
		weight, known = weight+c.weights[arg], known && m.IsConstant(args[i])
	}
	var v ir.ID
	switch {
	case op == spirv.OpCompositeConstruct && known && len(args) == m.Count(t):
		return m.Composite(t, args)
	case weight > heaviest || op == spirv.OpCompositeInsert:
		refuse("so intricate an expression of specialization constants; pin them with --set")
	case op == spirv.OpCompositeConstruct:
		v = m.Intern(spirv.OpSpecConstantComposite, t, args, nil)
	default:
		v = m.Intern(spirv.OpSpecConstantOp, t, args, append([]uint32{uint32(op)}, lits...))
	}
	c.weights[v] = weight
	return v
}
