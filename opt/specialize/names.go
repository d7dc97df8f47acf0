package specialize

import (
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The name of a part of a uniform is a variable, and then any number of steps:
//
//	params   Params   @0.2   @push       by its own name, its block's name, its group and binding, or as the push constants
//	.radius  .x       [3]    +16         a member, a component, an element or a column, or what lies at an offset

// A NoSuchName says that a shader has nothing of some name. Its text, if there is any, says how far the name led.
type NoSuchName string

func (e NoSuchName) Error() string { return string(e) }

const separators = ".[+"

// address is the name that a variable has even in a stripped module.
func address(m *ir.Module, variable ir.ID) string {
	if m.StorageClass(variable) == spirv.StorageClassPushConstant {
		return "@push"
	}
	group, _ := m.DecorationValue(variable, spirv.DecorationDescriptorSet)
	binding, _ := m.DecorationValue(variable, spirv.DecorationBinding)
	return "@" + strconv.FormatUint(uint64(group), 10) + "." + strconv.FormatUint(uint64(binding), 10)
}

// blockName is the name of a variable's structure in SPIR-V, which is the only one that GLSL's anonymous blocks have.
func blockName(m *ir.Module, variable ir.ID) string {
	if m.Dialect == ir.WGSL {
		return ""
	}
	return m.Name(rewrite.Element(m, m.Pointee(variable)))
}

// stepsOf returns what follows the variable in a name, if the name may be that of a part of it.
func (l *layout) stepsOf(name string, variable ir.ID) (steps string, ok bool) {
	m := l.m
	for _, root := range []string{m.Name(variable), address(m, variable), blockName(m, variable)} {
		steps, ok = strings.CutPrefix(name, root)
		if ok && root != "" && (steps == "" || strings.Contains(separators, steps[:1])) {
			return steps, true
		}
	}
	// GLSL and HLSL use the members of a block without naming the block. DXC calls a cbuffer's structure "type.Name".
	if m.Name(variable) != "" && !strings.HasPrefix(blockName(m, variable), "type.") {
		return "", false
	}
	_, ok = l.member(l.whole(variable), name[:strings.IndexAny(name+".", separators)])
	return "." + name, ok
}

// follow takes the steps from p. Where several parts start at an offset, it picks the one with a number of scalars.
func (l *layout) follow(p part, name, steps string, scalars int) (part, error) {
	for steps != "" {
		end := 1 + strings.IndexAny(steps[1:]+".", separators)
		word, sofar := steps[1:end], name[:max(len(name)-len(steps), 0)]
		next, ok := part{}, false
		switch steps[0] {
		case '.':
			next, ok = l.member(p, word)
		case '[':
			next, ok = l.element(p, word)
		case '+':
			next, ok = l.atOffset(p, word, scalars)
		}
		if !ok {
			return p, NoSuchName(sofar + " has no " + steps[:end] + "; it is " + l.describe(l.unwrapped(p)))
		}
		p, steps = next, steps[end:]
	}
	return p, nil
}

func memberName(m *ir.Module, structure ir.ID, index int) string {
	if note := m.Note(structure, spirv.OpMemberName, uint32(index)); note != ir.None {
		return spirv.Text(m.Lits(note)[1:])
	}
	return ""
}

// unwrapped looks through the block that a translator has put around a buffer of WGSL.
func (l *layout) unwrapped(p part) part {
	m := l.m
	if p.typ == m.Pointee(p.variable) && m.Op(p.typ) == spirv.OpTypeStruct && m.Count(p.typ) == 1 && memberName(m, p.typ, 0) == "" {
		return l.inner(p, 0)
	}
	return p
}

func (l *layout) member(p part, name string) (part, bool) {
	m := l.m
	p = l.unwrapped(p)
	if name == "" || m.Op(p.typ) != spirv.OpTypeStruct && !m.IsVector(p.typ) {
		return p, false
	}
	for i := range m.Count(p.typ) {
		isComponent := m.IsVector(p.typ) && i < 4 && (name == "xyzw"[i:i+1] || name == "rgba"[i:i+1])
		if isComponent || name == memberName(m, p.typ, i) {
			return l.inner(p, i), true
		}
	}
	return p, false
}

// element takes an index with its closing bracket.
func (l *layout) element(p part, text string) (part, bool) {
	p = l.unwrapped(p)
	digits, closed := strings.CutSuffix(text, "]")
	index, err := strconv.ParseUint(digits, 10, 32)
	if !closed || err != nil || index >= uint64(l.m.Count(p.typ)) || l.m.Op(p.typ) == spirv.OpTypeStruct {
		return p, false
	}
	return l.inner(p, int(index)), true
}

func (l *layout) atOffset(p part, text string, scalars int) (part, bool) {
	distance, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return p, false
	}
	offset := p.offset + distance
	for p.offset != offset || l.measure(p.typ).scalars > scalars {
		index, ok := l.holding(p, offset)
		if !ok {
			return p, false
		}
		p = l.inner(p, index)
	}
	return p, true
}

// nameOf is the name that leads to a scalar or a vector. It falls back on the offset where the module has no names.
func (l *layout) nameOf(wanted part) string {
	m, p := l.m, l.whole(wanted.variable)
	name := m.Name(p.variable)
	if name == "" {
		name = blockName(m, p.variable)
	}
	if name == "" {
		name = address(m, p.variable)
	} else {
		p = l.unwrapped(p)
	}
	for p.typ != wanted.typ {
		index, ok := l.holding(p, wanted.offset)
		isStruct := m.Op(p.typ) == spirv.OpTypeStruct
		switch {
		case !ok || isStruct && memberName(m, p.typ, index) == "":
			return name + "+" + strconv.FormatUint(wanted.offset-p.offset, 10)
		case isStruct:
			name += "." + memberName(m, p.typ, index)
		case m.IsVector(p.typ) && index < 4:
			name += "." + "xyzw"[index:index+1]
		default:
			name += "[" + strconv.Itoa(index) + "]"
		}
		p = l.inner(p, index)
	}
	return name
}

// describe says what a part is, for a message.
func (l *layout) describe(p part) string {
	m := l.m
	switch m.Op(p.typ) {
	case spirv.OpTypeStruct:
		const mostListed = 40
		var members []string
		for i := range min(m.Count(p.typ), mostListed) {
			members = append(members, strings.TrimSpace(memberName(m, p.typ, i)+" at +"+strconv.FormatUint(l.inner(p, i).offset-p.offset, 10)))
		}
		return "a structure with " + strings.Join(members, ", ")
	case spirv.OpTypeArray:
		if m.Count(p.typ) > 0 {
			return "an array of " + strconv.Itoa(m.Count(p.typ))
		}
	case spirv.OpTypeMatrix:
		return "a matrix of " + strconv.Itoa(m.Count(p.typ)) + " columns"
	case spirv.OpTypeVector:
		return "vec" + strconv.Itoa(m.Count(p.typ)) + "<" + scalarName(m, p.typ) + ">"
	case spirv.OpTypeInt, spirv.OpTypeFloat:
		return scalarName(m, p.typ)
	}
	return "a pointer, or an array whose length is not fixed"
}

// scalarName spells the type of the lanes of t as WGSL does.
func scalarName(m *ir.Module, t ir.ID) string {
	kind := "f"
	if scalar := m.Scalar(t); m.Op(scalar) == spirv.OpTypeInt {
		kind = [...]string{"u", "i"}[min(m.Lit(scalar, 1), 1)]
	}
	return kind + strconv.Itoa(m.Width(t))
}

// find lists the parts that have a name. There may be several, since variables may share a binding.
func (l *layout) find(variables []ir.ID, name string, scalars int) (parts []part, err error) {
	err = NoSuchName("")
	for _, variable := range variables {
		steps, ok := l.stepsOf(name, variable)
		if !ok {
			continue
		}
		var p part
		p, err = l.follow(l.whole(variable), name, steps, scalars)
		if err == nil {
			parts = append(parts, p)
		}
	}
	if len(parts) == 0 {
		return nil, err
	}
	return parts, nil
}
