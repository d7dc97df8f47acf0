package convert

import (
	"cmp"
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
		if from.Width(t) > 32 {
			refuse(strconv.Itoa(from.Width(t)) + "-bit integers")
		}
		return m.IntType(32, from.Lit(t, 1) != 0)
	case spirv.OpTypeFloat:
		switch {
		case len(from.Lits(t)) > 1:
			refuse("floats in the encoding " + spirv.KindFPEncoding.Name(from.Lit(t, 1)))
		case from.Width(t) == 16:
			c.Program.Enables |= wgsl.F16
		case from.Width(t) != 32:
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
		c.refusePointer(t)
	case spirv.OpTypeImage, spirv.OpTypeSampler, spirv.OpTypeSampledImage:
		refuse("textures and samplers in variables or arrays")
	}
	refuseByName(from.Op(t).String())
	return ir.None
}

func (c *converter) refusePointer(t ir.ID) {
	if c.from.Lit(t, 0) == spirv.StorageClassPhysicalStorageBuffer {
		refuse("buffer device addresses")
	}
	refuse("variable pointers")
}

// arrayOf is an array with the length of another.
func (c *converter) arrayOf(element, like ir.ID, mayBeOverridden bool) ir.ID {
	if c.from.Op(like) == spirv.OpTypeRuntimeArray {
		return c.m.Intern(spirv.OpTypeRuntimeArray, ir.None, []ir.ID{element}, nil)
	}
	length := c.m.Uint(uint32(c.from.Count(like)))
	if c.from.Count(like) == 0 {
		length = c.moduleValue(c.from.Arg(like, 1))
		if !mayBeOverridden && !c.m.IsConstant(length) {
			if !c.requestPins(c.from.Arg(like, 1), map[ir.ID]bool{}) {
				refuse("an array whose length is an expression that has not been folded")
			}
			length = c.m.Uint(1) // this module will be thrown away
		}
	}
	return c.m.Intern(spirv.OpTypeArray, ir.None, []ir.ID{element, length}, nil)
}

type member struct {
	name        string
	typ         ir.ID
	decorations decorations
}

// structure makes a type whose members have names that WGSL allows, and that differ.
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
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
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
