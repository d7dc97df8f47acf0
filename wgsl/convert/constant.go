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
		// Code is converted in order, so what has no value yet is a constant. typeOf refuses a pointer.
		t := c.typeOf(c.from.Type(v))
		at := c.b.At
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

func (c *converter) operands(v ir.ID) []ir.ID { return c.valuesOf(c.from.Args(v)) }

func (c *converter) valuesOf(list []ir.ID) []ir.ID {
	values := make([]ir.ID, len(list))
	for i, v := range list {
		values[i] = c.value(v)
	}
	return values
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
		return c.operation(spirv.Op(from.Lit(v, 0)), from.Type(v), from.Args(v), from.Lits(v)[1:])
	}
	refuseByName(from.Op(v).String())
	return ir.None
}

// override declares the override for a specialization constant, whose default is given.
func (c *converter) override(v, initial ir.ID) ir.ID {
	id, ok := c.from.DecorationValue(v, spirv.DecorationSpecId)
	if !ok {
		return initial
	}
	if id > math.MaxUint16 {
		refuse("specialization ids above 65535")
	}
	if leader := c.leaders[id]; leader != v {
		return c.follow(v, leader, id)
	}
	m := c.m
	constant := m.Add(m.New(m.Op(initial)-spirv.OpConstantTrue+spirv.OpSpecConstantTrue, m.Type(initial), nil, m.Lits(initial)))
	name := c.interfaceName(c.from.Name(v), overrideName(id))
	bits, _ := m.Bits(initial)
	if m.Op(m.Type(initial)) == spirv.OpTypeFloat && !sem.IsFinite(bits, m.Width(m.Type(initial))) {
		refuse("the default of the specialization constant " + name + ", which is not finite; pin it with --set")
	}
	override := wgsl.Override{Name: name, ID: int(id), Constant: constant, Default: initial, MayRename: true}
	c.Program.Overrides = append(c.Program.Overrides, override)
	if t := c.from.Type(v); c.isNarrow(t) {
		return c.extend(constant, c.from.Width(t), c.isSigned(t))
	}
	return constant
}

func overrideName(id uint32) string { return "constant_" + strconv.Itoa(int(id)) }

// leadingConstants picks, for each specialization id, the constant whose name and default its override gets. GLSL's
// local_size_x_id makes a second constant for an id, whose default is 1 only because the shader gave none.
func leadingConstants(m *ir.Module) map[uint32]ir.ID {
	leaders := map[uint32]ir.ID{}
	isOne := func(v ir.ID) bool { return m.Op(v) == spirv.OpSpecConstant && m.Lit(v, 0) == 1 }
	for _, v := range m.Globals {
		id, ok := m.DecorationValue(v, spirv.DecorationSpecId)
		if !ok {
			continue
		}
		leader := leaders[id]
		if leader == ir.None || isOne(leader) && !isOne(v) {
			leaders[id] = v
		}
	}
	return leaders
}

func (c *converter) defaultOf(constant ir.ID) uint64 {
	switch c.from.Op(constant) {
	case spirv.OpSpecConstantTrue:
		return 1
	case spirv.OpSpecConstantFalse:
		return 0
	}
	return uint64(c.from.Lit(constant, 0))
}

// follow gives a constant the value of another with the same id.
func (c *converter) follow(v, leader ir.ID, id uint32) ir.ID {
	t, leaderType := c.from.Type(v), c.from.Type(leader)
	if t != leaderType && (c.from.Width(t) != 32 || c.from.Width(leaderType) != 32) {
		refuse("specialization constants of different sizes with one id")
	}
	if c.defaultOf(v) != c.defaultOf(leader) {
		c.changedConstant(MergedConstant, id, "stands for all constants of its id, whose defaults differed; its default is ")
	}
	return c.cast(c.value(leader), c.typeOf(t))
}

// requestPins asks for the specialization constants that a value depends on to be pinned, and reports whether there are any.
func (c *converter) requestPins(v ir.ID, seen map[ir.ID]bool) (found bool) {
	if id, ok := c.from.DecorationValue(v, spirv.DecorationSpecId); ok {
		c.changedConstant(FixedConstant, id, "sizes an array, which no override can; unless --set gives another value, it is fixed at ")
		return true
	}
	for _, arg := range c.from.Args(v) {
		if !seen[arg] {
			seen[arg] = true
			found = c.requestPins(arg, seen) || found
		}
	}
	return found
}

// overrideOp is emit at module scope.
func (c *converter) overrideOp(op spirv.Op, t ir.ID, args []ir.ID, lits []uint32) ir.ID {
	const heaviest = 4096 // the writer repeats a shared part
	m := c.m
	weight := 1
	areConstant := true
	for i, arg := range args {
		if m.Op(arg) == spirv.OpUndef {
			args[i] = m.Null(m.Type(arg))
		}
		weight += c.weights[arg]
		areConstant = areConstant && m.IsConstant(args[i])
	}
	var v ir.ID
	switch {
	case op == spirv.OpCompositeConstruct && areConstant && len(args) == m.Count(t):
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
