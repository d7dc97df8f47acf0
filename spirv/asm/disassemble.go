package asm

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
)

// A Format says how Disassemble writes. The zero Format is spirv-dis's default.
type Format struct {
	RawIDs bool // numbers, not names taken from OpName, types and constants
}

// Disassemble appends the assembly text of m to text.
func Disassemble(text []byte, m *spirv.Module, format Format) []byte {
	p := printer{m: m, text: slices.Grow(text, 12*len(m.Words))}
	if !format.RawIDs {
		p.names = friendlyNames(m)
	}
	p.header()
	for i := range m.Insts {
		p.instruction(&m.Insts[i])
	}
	return p.text
}

// indent lines up the opcodes.
const indent = "               "

type printer struct {
	m       *spirv.Module
	names   names
	text    []byte
	scratch []byte
}

func (p *printer) write(s string) { p.text = append(p.text, s...) }

func (p *printer) number(before string, n uint32) {
	p.text = strconv.AppendUint(append(p.text, before...), uint64(n), 10)
}

func (p *printer) header() {
	p.number("; SPIR-V\n; Version: 1.", p.m.Version>>8&0xff)
	p.number("\n; Generator: ", p.m.Generator>>16)
	p.number("; ", p.m.Generator&0xffff)
	p.number("\n; Bound: ", p.m.Bound)
	p.number("\n; Schema: ", p.m.Words[4])
	p.write("\n")
}

func (p *printer) id(id spirv.ID) { p.text = p.names.append(append(p.text, " %"...), id) }

func (p *printer) instruction(in *spirv.Inst) {
	if in.Result == 0 {
		p.write(indent)
	} else {
		p.scratch = append(p.names.append(append(p.scratch[:0], '%'), in.Result), " = "...)
		p.write(indent[min(len(p.scratch), len(indent)):])
		p.text = append(p.text, p.scratch...)
	}
	p.write(in.Op.Entry().Name())
	if in.Type != 0 {
		p.id(in.Type)
	}
	words, kinds := p.m.Operands(in), p.m.OperandKinds(in)
	for i := 0; i < len(words); {
		if kinds[i].IsID() {
			p.id(words[i])
			i++
		} else {
			p.write(" ")
			i += p.literal(in, kinds[i], words, i)
		}
	}
	p.write("\n")
}

// literal writes the operand at words[i], and returns its length.
func (p *printer) literal(in *spirv.Inst, kind spirv.Kind, words []uint32, i int) int {
	switch word := words[i]; {
	case kind == spirv.KindLiteralString:
		p.quoted(words[i:])
		return spirv.StringWords(words[i:])
	case kind == spirv.KindLiteralContextDependentNumber:
		t := p.m.NumberType(in)
		n := numberTypeOf(t.Op, p.m.Operands(t))
		length := int((uint64(n.width) + 31) / 32)
		p.text = n.appendLiteral(p.text, words[i:i+length])
		return length
	case kind == spirv.KindLiteralFloat:
		p.text = floatType([]uint32{32}).appendFloat(p.text, uint64(word))
	case kind == spirv.KindLiteralSpecConstantOpInteger:
		p.write(spirv.Op(word).String()[len("Op"):])
	case kind == spirv.KindLiteralExtInstInteger:
		if e := p.m.SetOf(words[i-1]).Lookup(word); e != nil {
			p.write(e.Name())
		} else {
			p.number("", word)
		}
	case kind.Category() == spirv.CategoryBitEnum && word != 0:
		for ; word&(word-1) != 0; word &= word - 1 {
			p.write(kind.Name(word & -word))
			p.write("|")
		}
		p.write(kind.Name(word))
	case kind.Category() == spirv.CategoryLiteral:
		p.number("", word)
	default:
		p.write(kind.Name(word))
	}
	return 1
}

func (p *printer) quoted(words []uint32) {
	p.write(`"`)
	p.scratch = spirv.AppendText(p.scratch[:0], words)
	for _, c := range p.scratch {
		if c == '"' || c == '\\' {
			p.write(`\`)
		}
		p.text = append(p.text, c)
	}
	p.write(`"`)
}
