// Package asm converts between a SPIR-V module and the assembly text that spirv-as and spirv-dis use.
package asm

import (
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
)

// Options steer Assemble.
type Options struct {
	// Version is the header's version word. If zero, it comes from a "; Version: 1.x" comment before the
	// first instruction, and failing that is the lowest from 1.3 up that the module needs.
	Version uint32
	// PreserveNumericIDs gives %7 the id 7. Otherwise ids count up in order of first mention.
	PreserveNumericIDs bool
}

// Assemble turns text into the words of a module, without validating it. An error is an *Error.
func Assemble(text []byte, options Options) ([]uint32, error) {
	a := assembler{stopAt: -1}
	if err := a.run(text, options); err != nil {
		return nil, err
	}
	if options.Version == 0 {
		var err *Error
		options.Version, err = a.version()
		if err != nil {
			return nil, err
		}
	}
	a.words[1] = options.Version
	return a.words, nil
}

// Locate takes a fault in the module that text assembles to, and finds its instruction in the text.
func Locate(text []byte, fault *spirv.Error) *Error {
	a := assembler{stopAt: fault.Offset}
	if err := a.run(text, Options{}); err != nil {
		return err
	}
	return errorAt(a.opcode, fault.Message)
}

type assembler struct {
	scanner
	words   []uint32
	stopAt  int   // for Locate, the word offset of the last instruction to assemble; otherwise -1
	opcode  token // of the current instruction
	pattern spirv.Pattern

	ids       idTable
	preserved map[spirv.ID]bool
	lastID    spirv.ID // the last id that was given to a name
	defs      []uint32 // by id: the word offset of its instruction
}

func (a *assembler) run(text []byte, options Options) *Error {
	source := string(text)
	a.words = spirv.AppendHeader(make([]uint32, 0, len(text)/8+spirv.HeaderWords), spirv.Version(6), 0, 0)
	a.ids, a.defs = newIDTable(len(text)), make([]uint32, 1)
	if options.PreserveNumericIDs {
		if err := a.preserveIDs(source); err != nil {
			return err
		}
	}
	a.start(source)
	for a.next.text != "" && (a.stopAt < 0 || len(a.words) <= a.stopAt) {
		if err := a.instruction(); err != nil {
			return err
		}
	}
	a.words[spirv.BoundWord] = uint32(len(a.defs))
	return nil
}

func (a *assembler) instruction() *Error {
	var result token
	if a.next.text[0] == '%' {
		result = a.take()
		if t := a.take(); t.text != "=" {
			return expected(`"="`, t)
		}
	}
	a.opcode = a.next
	if result.text == "" && a.opcode.text[0] == '!' {
		return a.rawOperands()
	}
	entry := opcodeNamed(a.take().text)
	switch {
	case entry == nil:
		return expected("an instruction", a.opcode)
	case entry.HasResult && result.text == "":
		return errorAt(a.opcode, a.opcode.text+" needs a result, as in %name = "+a.opcode.text)
	case !entry.HasResult && result.text != "":
		return errorAt(result, a.opcode.text+" has no result")
	}
	start := len(a.words)
	a.words = append(a.words, entry.Value)
	if err := a.results(entry, result, start); err != nil {
		return err
	}
	if err := a.operands(entry, start); err != nil {
		return err
	}
	length := len(a.words) - start
	if length > spirv.MaxInstWords {
		return errorAt(a.opcode, "the instruction is longer than the limit of "+strconv.Itoa(spirv.MaxInstWords)+" words")
	}
	a.words[start] |= uint32(length) << 16
	return nil
}

func (a *assembler) results(entry *spirv.Entry, result token, start int) *Error {
	if entry.HasType {
		if a.atInstruction() {
			return errorAt(a.opcode, a.opcode.text+" lacks its result type")
		}
		if err := a.id(a.take()); err != nil {
			return err
		}
	}
	if entry.HasResult {
		if err := a.id(result); err != nil {
			return err
		}
		def := &a.defs[a.words[len(a.words)-1]]
		if *def != 0 {
			return errorAt(result, result.text+" is defined twice")
		}
		*def = uint32(start)
	}
	return nil
}

func (a *assembler) operands(entry *spirv.Entry, start int) *Error {
	a.pattern.Start(entry.Operands())
	for !a.atInstruction() {
		kind := a.pattern.Next()
		if a.next.text[0] == '!' {
			if kind == spirv.KindNone {
				return nil // it starts the next instruction
			}
			return a.rawOperands()
		}
		if err := a.operand(kind, a.take(), start); err != nil {
			return err
		}
	}
	if kind := a.pattern.Missing(); kind != spirv.KindNone {
		return errorAt(a.opcode, a.opcode.text+" lacks an operand of kind "+kind.String())
	}
	return nil
}

func (a *assembler) operand(kind spirv.Kind, t token, start int) *Error {
	var value uint32
	var ok bool
	switch {
	case kind.IsID():
		return a.id(t)
	case kind == spirv.KindNone:
		return expected("an instruction after the last operand of "+a.opcode.text, t)
	case kind == spirv.KindLiteralString:
		return a.text(t)
	case kind == spirv.KindLiteralInteger:
		return a.number(t, numberType{width: 32})
	case kind == spirv.KindLiteralFloat:
		return a.number(t, floatType([]uint32{32}))
	case kind == spirv.KindLiteralContextDependentNumber:
		return a.typedNumber(t, start)
	case kind == spirv.KindLiteralExtInstInteger:
		op, operands := a.def(a.words[len(a.words)-1])
		if op != spirv.OpExtInstImport {
			return errorAt(t, "the id before this is not an imported instruction set")
		}
		a.pattern.Set = spirv.SetNamed(spirv.Text(operands))
		value, ok = valueNamed(a.pattern.Set.Entries(), t.text)
		if !ok {
			value, ok = parseWord(t.text)
		}
	case kind == spirv.KindLiteralSpecConstantOpInteger:
		if e := opcodeNamed("Op" + t.text); e != nil {
			value, ok = e.Value, true
		}
	default:
		value, ok = enumerant(kind, t.text)
	}
	if !ok || !a.pattern.Accept(kind, value) {
		return expected("a known "+kind.String(), t)
	}
	a.words = append(a.words, value)
	return nil
}

// rawOperands assembles everything up to the next instruction without asking the grammar. spirv-as does so after a word written as !N.
func (a *assembler) rawOperands() (err *Error) {
	for err == nil && !a.atInstruction() {
		switch t := a.take(); {
		case t.text[0] == '%':
			err = a.id(t)
		case t.text[0] == '"':
			err = a.text(t)
		case t.text[0] == '!':
			err = a.number(token{t.text[1:], t.offset + 1}, numberType{width: 32})
		case strings.Contains(t.text, "."):
			err = a.number(t, floatType([]uint32{32}))
		default:
			err = a.number(t, numberType{width: 32, signed: t.text[0] == '-'})
		}
	}
	return err
}

func (a *assembler) text(t token) *Error {
	s, ok := unquote(t.text)
	if !ok {
		return expected("a string in quotes", t)
	}
	a.words = spirv.AppendString(a.words, s)
	return nil
}

// typedNumber adds a literal of the constant or switch that starts at a word offset.
func (a *assembler) typedNumber(t token, start int) *Error {
	typeID := a.words[start+1]
	if at := a.defs[typeID]; at != 0 && spirv.Op(a.words[start]) == spirv.OpSwitch {
		typeID = a.words[at+1]
	}
	n := numberTypeOf(a.def(typeID))
	if n.width == 0 || n.width > 64 {
		return errorAt(t, "the type of this literal is not a scalar integer or float of up to 64 bits defined before it")
	}
	return a.number(t, n)
}

func (a *assembler) number(t token, n numberType) *Error {
	bits, ok := n.parse(t.text)
	if !ok {
		return expected(n.String(), t)
	}
	a.words = append(a.words, uint32(bits))
	if n.width > 32 {
		a.words = append(a.words, uint32(bits>>32))
	}
	return nil
}
