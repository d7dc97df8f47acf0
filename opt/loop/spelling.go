package loop

import (
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// How a Report writes values: by their names in the source where there are any.

func (d *describer) spell(sum *analysis.Linear) string {
	text := ""
	add := func(factor int64, term string) {
		switch {
		case factor < 0 && text == "":
			text = "-"
		case factor < 0:
			text += " - "
		case text != "":
			text += " + "
		}
		switch size := strconv.FormatUint(uint64(max(factor, -factor)), 10); {
		case term == "":
			text += size
		case size == "1":
			text += term
		default:
			text += size + "*" + term
		}
	}
	for _, t := range sum.Terms() {
		add(t.Factor, d.nameOf(t.Value))
	}
	if sum.Const != 0 || text == "" {
		add(sum.Const, "")
	}
	return text
}

func (d *describer) nameOf(v ir.ID) string { return d.nameWithin(v, 2) }

func (d *describer) nameWithin(v ir.ID, depth int) string {
	m := d.m
	if bits, ok := m.Bits(v); ok && m.Op(m.Type(v)) == spirv.OpTypeFloat {
		return strconv.FormatFloat(sem.Float(bits, m.Width(m.Type(v))), 'g', -1, 32)
	} else if ok {
		return strconv.FormatInt(sem.Signed(bits, m.Width(m.Type(v))), 10)
	}
	switch op := m.Op(v); {
	case m.Name(v) != "":
		return m.Name(v)
	case depth == 0 || op >= ir.OpRegion || m.NumArgs(v) == 0:
		return "?"
	case op == spirv.OpLoad:
		return d.namePathWithin(m.Arg(v, 0), depth-1)
	case op == spirv.OpCompositeExtract && m.IsVector(m.Type(m.Arg(v, 0))):
		return d.nameWithin(m.Arg(v, 0), depth) + "[" + strconv.Itoa(int(m.Lit(v, 0))) + "]"
	}
	var operands []string
	for _, arg := range m.Args(v) {
		operands = append(operands, d.nameWithin(arg, depth-1))
	}
	return strings.TrimPrefix(m.Op(v).String(), "Op") + "(" + strings.Join(operands, ", ") + ")"
}

func (d *describer) namePath(pointer ir.ID) string { return d.namePathWithin(pointer, 3) }

func (d *describer) namePathWithin(pointer ir.ID, depth int) string {
	m := d.m
	path := analysis.PathOf(m, pointer)
	text, t := m.Name(path.Root), m.Pointee(path.Root)
	for _, index := range path.Indices() {
		member, _ := m.Bits(index)
		if name := m.Note(t, spirv.OpMemberName, uint32(member)); name != ir.None {
			text += "." + spirv.Text(m.Lits(name)[1:])
		} else if sum := d.l.Linear(index); depth > 1 {
			text += "[" + d.spell(&sum) + "]"
		} else {
			text += "[" + d.nameWithin(index, 0) + "]"
		}
		t = m.Part(t, uint32(member))
	}
	if text == "" {
		return "?"
	}
	return strings.TrimPrefix(text, ".")
}
