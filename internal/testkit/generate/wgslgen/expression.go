package wgslgen

import (
	"fmt"
	"slices"
	"strings"
)

func (t typ) isScalar() bool  { return slices.Contains(scalars, t) }
func (t typ) isVector() bool  { return strings.HasPrefix(string(t), "vec") }
func (t typ) isInteger() bool { return t.scalar() == "i32" || t.scalar() == "u32" }

// scalar is the type of a vector's components, and otherwise t.
func (t typ) scalar() typ {
	if t.isVector() {
		return t[4:] + "32"
	}
	return t
}

func (t typ) size() int {
	if t.isVector() {
		return int(t[3] - '0')
	}
	return 1
}

// with is the type of t's size that has other components.
func (t typ) with(scalar typ) typ {
	if t.isVector() {
		return t[:4] + scalar[:1]
	}
	return scalar
}

// members are the arguments that a composite's constructor takes.
func (t typ) members() []typ {
	switch t {
	case "Row":
		return []typ{"i32", "i32", "i32"}
	case "Item":
		return []typ{"u32", "vec2i", "Row"}
	case "mat2x2f":
		return []typ{"vec2f", "vec2f"}
	}
	return slices.Repeat([]typ{t.scalar()}, t.size())
}

func escape(text string) string { return strings.ReplaceAll(text, "%", "%%") }

func (g *generator) construct(t typ, member func(typ) string) string {
	var args []string
	for _, m := range t.members() {
		args = append(args, member(m))
	}
	return string(t) + "(" + strings.Join(args, ", ") + ")"
}

func (g *generator) literal(t typ) string {
	switch t {
	case "i32":
		return pick(g, "0i", "0i", "1i", "-1i", "2i", "7i", "-40i", "2147483647i", "i32(-2147483648)")
	case "u32":
		return pick(g, "0u", "0u", "1u", "2u", "5u", "31u", "32u", "77u", "0x80000000u", "0xffffffffu")
	case "f32":
		return pick(g, "0f", "1f", "-1f", "2f", "9f")
	case "bool":
		return pick(g, "true", "false")
	}
	return g.construct(t, g.literal)
}

// part selects a member, an element or some components.
func (g *generator) part(text string, t typ, simple bool) (string, typ) {
	members := t.members()
	i := g.IntN(len(members))
	switch {
	case t == "Item":
		return text + "." + []string{"n", "v", "row"}[i], members[i]
	case !simple && g.chance(30):
		return fmt.Sprintf("%s[%s %% %d]", text, g.mention("u32", true), len(members)), members[i]
	case !t.isVector():
		return fmt.Sprintf("%s[%d]", text, i), members[i]
	}
	letters, n := "", pick(g, 1, 1, 2, t.size())
	for _, component := range g.Perm(t.size())[:n] {
		letters += "xyzw"[component:][:1]
	}
	if n == 1 {
		return text + "." + letters, t.scalar()
	}
	return text + "." + letters, typ(fmt.Sprint("vec", n)) + t[4:]
}

// A place can be assigned to. A component has no address.
type place struct {
	binding
	component bool
}

func (g *generator) place() (p place, ok bool) {
	for range 20 {
		if p.binding = pick(g, g.scope...); p.mutable {
			for !p.t.isScalar() && g.chance(50) {
				p.component = p.component || p.t.isVector()
				p.text, p.t = g.part(p.text, p.t, false)
			}
			return p, true
		}
	}
	return p, false
}

// variable is an expression that is neither constant nor made of overrides, so no operator can reject it.
func (g *generator) variable(t typ) string { return g.mention(t, g.chance(60)) }

// mention is variable. A simple one has only constant indices.
func (g *generator) mention(t typ, simple bool) string {
	for range 12 {
		b := g.scope[len(g.scope)-1-g.IntN(1+g.IntN(len(g.scope)))] // mostly a recent one
		for b.text != "" && b.t != t && !b.t.isScalar() {
			b.text, b.t = g.part(b.text, b.t, simple)
		}
		if b.t == t && b.text != "bias" && b.text != "flag" {
			return b.text
		}
	}
	switch t {
	case "i32":
		return "input.a.x"
	case "u32":
		return "input.b.y"
	case "f32":
		return "f32(input.a.y & 7)"
	case "bool":
		return "(input.a.z > 0)"
	}
	return g.construct(t, g.variable)
}

// stored is an expression that may be kept in a variable: its floats are small again.
func (g *generator) stored(t typ) string {
	e := g.expression(t, 3)
	if t.scalar() == "f32" {
		return fmt.Sprintf("clamp(%s, %s(-16), %[2]s(16))", e, t)
	}
	return e
}

func (g *generator) expression(t typ, depth int) string {
	if depth == 0 || g.chance(15) {
		if g.chance(20) {
			return g.literal(t)
		}
		return g.variable(t)
	}
	operand := func(t typ) string { return "(" + g.expression(t, depth-1) + ")" }
	if call, ok := g.call(t); ok {
		return call
	}
	switch {
	case t == "mat2x2f":
		return pick(g, "transpose("+operand(t)+")", g.construct(t, g.variable))
	case !t.isScalar() && (!t.isVector() || g.chance(20)):
		return g.construct(t, func(m typ) string { return g.expression(m, depth-1) })
	case g.chance(8):
		return fmt.Sprintf("select(%s, %s, %s)", operand(t), operand(t), operand("bool"))
	case t == "bool":
		return g.condition(operand)
	case t.isInteger():
		return g.integer(t, operand)
	}
	return g.float(t, operand)
}

func (g *generator) call(t typ) (string, bool) {
	i := slices.IndexFunc(g.functions, func(f function) bool { return f.result == t })
	if i < 0 || g.calls == 0 || g.loops > 2 || g.chance(40) {
		return "", false
	}
	f := g.functions[i]
	var args []string
	for _, b := range g.scope {
		if f.pointer && b.local && b.t == f.params[0] {
			args = []string{"&" + b.text}
		}
	}
	if f.pointer && args == nil {
		return "", false
	}
	g.calls--
	for _, param := range f.params[len(args):] {
		args = append(args, g.stored(param))
	}
	return f.name + "(" + strings.Join(args, ", ") + ")", true
}

func (g *generator) condition(operand func(typ) string) string {
	compare := " " + pick(g, "<", "<=", ">", ">=", "==", "!=") + " "
	switch t := pick[typ](g, "i32", "u32", "f32", "vec2i", "vec3f"); g.IntN(8) {
	case 0, 1, 2:
		return operand("bool") + pick(g, " && ", " || ", " && ", " || ", " & ", " | ", " != ") + operand("bool")
	case 3:
		return pick(g, "!", "flag && ") + operand("bool")
	default:
		if t.isVector() {
			return pick(g, "any(", "all(") + operand(t) + compare + operand(t) + ")"
		}
		return "(" + operand(t) + compare + operand(t) + ")"
	}
}

func (g *generator) integer(t typ, operand func(typ) string) string {
	other := t.with(pick[typ](g, "i32", "u32", "f32"))
	switch g.IntN(16) {
	case 0, 1:
		return operand(t) + pick(g, " / ", " % ") + g.variable(pick(g, t, t.scalar()))
	case 2:
		return operand(t) + pick(g, " << ", " >> ") + g.variable(t.with("u32"))
	case 3:
		return operand(t) + pick(g, " + ", " * ", " / ", " % ", " - ") + pick(g, "1", "2", "3", "8", "(1 << 4)", "table[3]")
	case 4:
		return pick(g, "~", "abs", "countOneBits", "countLeadingZeros", "countTrailingZeros", "firstLeadingBit", "reverseBits") + operand(t)
	case 5:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max"), operand(t), operand(t))
	case 6:
		return fmt.Sprintf("clamp(%s, %s, %s)", operand(t), g.variable(t), operand(t))
	case 7:
		return fmt.Sprintf("%s%s, %s, %s)", pick(g, "extractBits(", "insertBits("+g.variable(t)+", "), operand(t), g.variable("u32"), operand("u32"))
	case 8:
		return string(t) + operand(pick(g, other, t.scalar()))
	case 9:
		return fmt.Sprintf("%s(%s(%s))", t, t.scalar(), pick(g, "bias", "table["+g.variable("u32")+" & 3]", operand("bool")))
	case 10:
		if t == "i32" {
			return pick(g, "-"+operand(t), "dot("+operand("vec2i")+", "+operand("vec2i")+")")
		}
	}
	return operand(t) + pick(g, " + ", " + ", " - ", " * ", " & ", " | ", " ^ ") + operand(t)
}

// float multiplies only what is stored, and so small, which keeps every result exact.
func (g *generator) float(t typ, operand func(typ) string) string {
	switch g.IntN(8) {
	case 0:
		return g.variable(pick(g, t, "f32")) + " * " + g.variable(t)
	case 1:
		return fmt.Sprintf("%s(%s & %s(15))", t, operand(t.with("i32")), t.with("i32"))
	case 2:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "min", "max", "step"), operand(t), operand(t))
	case 3:
		return pick(g, "-", "abs", "sign", "saturate") + operand(t)
	case 4:
		return "floor(" + operand(t) + " * 0.5)"
	case 5:
		if t == "vec2f" {
			return g.variable("mat2x2f") + " * " + g.variable(t)
		} else if t == "f32" {
			return "dot(" + g.variable("vec3f") + ", " + g.variable("vec3f") + ")"
		}
	}
	return operand(t) + pick(g, " + ", " - ") + pick(g, operand(t), "2", "1.0")
}
