package convert

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// typeOf converts the type of a value, which has no layout.
func (c *converter) typeOf(t ir.ID) ir.ID {
	if c.values[t] == ir.None && t != ir.None {
		c.values[t] = c.newType(t)
	}
	return c.values[t]
}

func (c *converter) newType(t ir.ID) ir.ID {
	m, from := c.m, c.from
	switch op := from.Op(t); op {
	case spirv.OpTypeVoid, spirv.OpTypeBool:
		return m.Intern(op, ir.None, nil, nil)
	case spirv.OpTypeInt:
		if from.Width(t) != 32 {
			refuse(strconv.Itoa(from.Width(t)) + "-bit integers")
		}
		return m.IntType(32, from.Lit(t, 1) != 0)
	case spirv.OpTypeFloat:
		if len(from.Lits(t)) > 1 {
			refuse("floats in the encoding " + spirv.KindFPEncoding.Name(from.Lit(t, 1)))
		} else if from.Width(t) == 16 {
			c.Program.Enables |= wgsl.F16
		} else if from.Width(t) != 32 {
			refuse(strconv.Itoa(from.Width(t)) + "-bit floats")
		}
		return m.FloatType(from.Lit(t, 0))
	case spirv.OpTypeVector, spirv.OpTypeMatrix:
		if from.Count(t) > 4 {
			refuse("vectors of more than four components")
		}
		return m.Intern(op, ir.None, []ir.ID{c.typeOf(from.Arg(t, 0))}, from.Lits(t))
	case spirv.OpTypeArray:
		return c.arrayOf(c.typeOf(from.Arg(t, 0)), t, false)
	case spirv.OpTypeStruct:
		members := make([]member, from.NumArgs(t))
		for i, name := range c.memberNames(t) {
			members[i] = member{name: name, typ: c.typeOf(from.Arg(t, i))}
		}
		return c.structure(identifier(from.Name(t)), members)
	case spirv.OpTypePointer:
		refuse("pointers as values (variable pointers, buffer addresses)")
	case spirv.OpTypeImage, spirv.OpTypeSampler, spirv.OpTypeSampledImage:
		refuse("textures and samplers in variables or arrays")
	}
	refuse(from.Op(t).String())
	return ir.None
}

// arrayOf is an array with the length of another.
func (c *converter) arrayOf(element, like ir.ID, mayBeOverridden bool) ir.ID {
	if c.from.Op(like) == spirv.OpTypeRuntimeArray {
		return c.m.Intern(spirv.OpTypeRuntimeArray, ir.None, []ir.ID{element}, nil)
	}
	length := c.m.Uint(uint32(c.from.Count(like)))
	if c.from.Count(like) == 0 {
		if length = c.value(c.from.Arg(like, 1)); !mayBeOverridden && !c.m.IsConstant(length) {
			refuse("an array outside workgroup memory whose length is a specialization constant; pin it with --set")
		}
	}
	return c.m.Intern(spirv.OpTypeArray, ir.None, []ir.ID{element, length}, nil)
}

type member struct {
	name        string
	typ         ir.ID
	decorations decorations
}

func (c *converter) structure(name string, members []member) ir.ID {
	if len(members) == 0 {
		members = []member{{name: "unused", typ: c.u32()}} // WGSL has no empty structure
	}
	types, taken := make([]ir.ID, len(members)), map[string]bool{}
	for i, member := range members {
		types[i] = member.typ
	}
	t := c.m.New(spirv.OpTypeStruct, ir.None, types, nil)
	for i, member := range members {
		word := cmp.Or(member.name, "member"+strconv.Itoa(i))
		for taken[word] || !syntax.IsName(word) {
			word += "_" + strconv.Itoa(i)
		}
		taken[word] = true
		c.m.SetMemberName(t, uint32(i), word)
		for _, decoration := range member.decorations {
			c.m.DecorateMember(t, append([]uint32{uint32(i)}, decoration...)...)
		}
	}
	if name != "" {
		c.m.SetName(t, name)
	}
	return c.m.Unique(t)
}

func (c *converter) memberNames(t ir.ID) []string {
	names := make([]string, c.from.NumArgs(t))
	for note := c.from.At(t).Notes; note != ir.None; note = c.from.Next(note) {
		if lits := c.from.Lits(note); c.from.Op(note) == spirv.OpMemberName && int(lits[0]) < len(names) {
			names[lits[0]] = identifier(spirv.Text(lits[1:]))
		}
	}
	return names
}

// decorations are the literals of notes, each starting with its decoration.
type decorations [][]uint32

func (d decorations) find(decoration uint32) []uint32 {
	if i := slices.IndexFunc(d, func(words []uint32) bool { return words[0] == decoration }); i >= 0 {
		return d[i]
	}
	return nil
}

func (d decorations) has(decoration uint32) bool { return d.find(decoration) != nil }

// value is the operand of a decoration, or zero.
func (d decorations) value(decoration uint32) uint32 {
	if words := d.find(decoration); len(words) > 1 {
		return words[1]
	}
	return 0
}

func (c *converter) memberDecorations(t ir.ID) []decorations {
	members := make([]decorations, c.from.NumArgs(t))
	for note := c.from.At(t).Notes; note != ir.None; note = c.from.Next(note) {
		if lits := c.from.Lits(note); c.from.Op(note) == spirv.OpMemberDecorate && int(lits[0]) < len(members) {
			members[lits[0]] = append(members[lits[0]], lits[1:])
		}
	}
	return members
}

// identifier spells a debug name as WGSL allows, keywords aside. It is empty if nothing useful remains.
func identifier(name string) string {
	name, _, _ = strings.Cut(name, "(") // glslang adds the types of a function's parameters
	name = strings.Map(func(r rune) rune {
		if r < 128 && (r|0x20 >= 'a' && r|0x20 <= 'z' || r >= '0' && r <= '9') {
			return r
		}
		return '_'
	}, name)
	for strings.HasPrefix(name, "__") {
		name = name[1:]
	}
	switch {
	case name == "_":
		return ""
	case name != "" && name[0] <= '9':
		return "_" + name
	}
	return name
}

// interfaceName is identifier for what the host refers to by name.
func (c *converter) interfaceName(name, otherwise string) string {
	word := cmp.Or(identifier(name), otherwise)
	if word != name && name != "" {
		c.Renames = append(c.Renames, wgsl.Rename{From: name, To: word})
	}
	return word
}

// value converts an operand that is neither a pointer nor a handle.
func (c *converter) value(v ir.ID) ir.ID {
	if c.values[v] == ir.None || c.from.IsPointer(c.from.Type(v)) {
		t, at := c.typeOf(c.from.Type(v)), c.b.At
		if c.depth++; c.depth > ir.MaxDepth {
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
	c.Program.Overrides = append(c.Program.Overrides, wgsl.Override{Name: name, ID: int(id), Constant: constant, Default: initial})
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
