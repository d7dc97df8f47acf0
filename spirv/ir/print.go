package ir

import (
	"math"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
)

// String prints the module's functions. Values are numbered in order, so that two printouts compare well.
func (m *Module) String() string {
	p := printer{m: m, numbers: make([]int, m.Len())}
	for _, f := range m.Functions {
		p.text("function ")
		p.value(f)
		p.text(": ")
		p.value(m.Type(f))
		p.region(m.Body(f), 0)
		p.text("\n")
	}
	return string(p.out)
}

type printer struct {
	m       *Module
	out     []byte
	numbers []int
	count   int
}

func (p *printer) text(s string)   { p.out = append(p.out, s...) }
func (p *printer) number(n uint64) { p.out = strconv.AppendUint(p.out, n, 10) }

func opName(op spirv.Op) string {
	if op >= OpRegion && op < OpCustom {
		return [...]string{"region", "block", "if", "switch", "loop", "exit", "param", "result"}[op-OpRegion]
	}
	return strings.TrimPrefix(op.String(), "Op")
}

func (p *printer) region(region ID, depth int) {
	m := p.m
	if m.Has(region, Default) {
		p.text(" default")
	}
	if m.Op(m.Parent(region)) == OpSwitch {
		for lits := m.Lits(region); len(lits) > 0; lits = lits[2:] {
			p.text(" case ")
			p.number(uint64(lits[0]) | uint64(lits[1])<<32)
		}
	}
	p.joins(region, " (", ")", m.Args(region))
	p.text(" {\n")
	for v := m.AfterJoins(region); v != region; v = m.AfterJoins(v) {
		p.text(strings.Repeat("  ", depth+1))
		p.inst(v, depth+1)
		p.text("\n")
	}
	p.text(strings.Repeat("  ", depth) + "}")
}

func (p *printer) joins(label ID, before, after string, initial []ID) {
	joins := p.m.Joins(nil, label)
	for i, join := range joins {
		p.text(before)
		before = ", "
		p.typed(join)
		if i < len(initial) {
			p.text(" = ")
			p.value(initial[i])
		}
	}
	if len(joins) > 0 {
		p.text(after)
	}
}

func (p *printer) typed(v ID) {
	p.value(v)
	p.text(": ")
	p.value(p.m.Type(v))
}

func (p *printer) inst(v ID, depth int) {
	m := p.m
	switch op := m.Op(v); {
	case op == OpExit:
		p.exit(m.Target(v))
		p.operands(m.Args(v), nil)
	case IsConstruct(op):
		p.joins(v, "", " = ", nil)
		p.text(opName(op) + " ")
		p.value(v)
		p.operands(m.Args(v), nil)
		for _, region := range m.Regions(v) {
			p.region(region, depth)
		}
	default:
		if m.Type(v) != None {
			p.typed(v)
			p.text(" = ")
		}
		p.text(opName(op))
		p.operands(m.Args(v), m.Lits(v))
		for i, name := range [...]string{" relaxed", " precise", " nonuniform", " decorated", " total"} {
			if m.Has(v, 1<<i) {
				p.text(name)
			}
		}
	}
}

func (p *printer) exit(label ID) {
	owner := p.m.Owner(label)
	switch {
	case p.m.Op(label) == spirv.OpFunction:
		p.text("return")
		return
	case owner == label:
		p.text("exit ")
	case p.m.Op(owner) == OpLoop:
		p.text("continue ")
	default:
		p.text("fallthrough ")
	}
	p.value(owner)
}

func (p *printer) operands(args []ID, lits []uint32) {
	for _, arg := range args {
		p.text(" ")
		p.value(arg)
	}
	for _, lit := range lits {
		p.text(" #")
		p.number(uint64(lit))
	}
}

func (p *printer) value(v ID) {
	m := p.m
	switch op := m.Op(v); {
	case op == spirv.OpConstant:
		p.constant(v)
	case op == spirv.OpConstantComposite:
		separator := "<"
		for _, part := range m.Args(v) {
			p.text(separator)
			p.value(part)
			separator = " "
		}
		p.text(">")
	case m.IsConstant(v) || op == spirv.OpUndef || op == spirv.OpTypeVoid || op == spirv.OpTypeBool:
		p.text(strings.ToLower(strings.TrimPrefix(strings.TrimPrefix(opName(op), "Constant"), "Type")))
	case op == spirv.OpTypeFloat || op == spirv.OpTypeInt:
		p.text(scalarLetter(m, v))
		p.number(uint64(m.Width(v)))
	case op == spirv.OpTypeVector || op == spirv.OpTypeMatrix || op == spirv.OpTypeArray:
		p.value(m.Arg(v, 0))
		p.text("x")
		p.number(uint64(m.Count(v)))
	case op == spirv.OpTypePointer:
		p.text("*")
		p.value(m.Arg(v, 0))
	default:
		p.reference(v)
	}
}

func scalarLetter(m *Module, t ID) string {
	switch {
	case m.Op(t) == spirv.OpTypeFloat:
		return "f"
	case m.Lit(t, 1) != 0:
		return "i"
	}
	return "u"
}

func (p *printer) constant(v ID) {
	bits, _ := p.m.Bits(v)
	width := p.m.Width(p.m.Type(v))
	switch letter := scalarLetter(p.m, p.m.Type(v)); {
	case letter == "i" && width <= 64:
		p.out = strconv.AppendInt(p.out, int64(bits)<<(64-width)>>(64-width), 10)
	case letter == "f" && width == 32:
		p.out = append(strconv.AppendFloat(p.out, float64(math.Float32frombits(uint32(bits))), 'g', -1, 32), 'f')
	case letter == "f":
		p.out = strconv.AppendUint(append(p.out, "0x"...), bits, 16)
	default:
		p.number(bits)
		p.text("u")
	}
}

func (p *printer) reference(v ID) {
	if name := p.m.Name(v); name != "" && p.m.Parent(v) == None {
		p.text("$" + name)
		return
	}
	if p.numbers[v] == 0 {
		p.count++
		p.numbers[v] = p.count
	}
	if IsConstruct(p.m.Op(v)) {
		p.text("@")
	} else {
		p.text("%")
	}
	p.number(uint64(p.numbers[v]))
}
