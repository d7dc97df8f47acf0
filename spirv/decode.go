package spirv

import (
	"math/bits"
	"slices"
	"strconv"
)

// IsBinary reports whether data starts with the magic number, in either byte order.
func IsBinary(data []byte) bool {
	return len(data) >= 4 && (littleEndian(data) == Magic || littleEndian(data) == bits.ReverseBytes32(Magic))
}

func littleEndian(b []byte) uint32 {
	_ = b[3]
	return uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24
}

// Decode replaces m by the module in data. It keeps no reference to data. An error is an *Error.
func (m *Module) Decode(data []byte) error {
	switch {
	case len(data) > MaxBytes:
		return &Error{0, "the module is larger than the limit of " + strconv.Itoa(MaxBytes>>20) + " MiB"}
	case !IsBinary(data):
		return &Error{0, "not a SPIR-V module: it does not start with the magic number"}
	case len(data)%4 != 0:
		return &Error{len(data) / 4, "the module is truncated: it ends in the middle of a word"}
	}
	m.Words = slices.Grow(m.Words[:0], len(data)/4)[:len(data)/4]
	copy(bytesOf(m.Words), data)
	err := m.decode()
	m.BigEndian = littleEndian(data) != Magic
	return err
}

// DecodeWords is Decode for a module that is already in words, which it copies.
func (m *Module) DecodeWords(words []uint32) error {
	m.Words = append(m.Words[:0], words...)
	return m.decode()
}

func (m *Module) decode() error {
	m.Insts, m.imports, m.glsl = m.Insts[:0], m.imports[:0], 0
	if err := m.decodeHeader(); err != nil {
		return err
	}
	m.Insts = slices.Grow(m.Insts, len(m.Words)/3) // few modules have shorter instructions on average
	m.Kinds = slices.Grow(m.Kinds[:0], len(m.Words))[:len(m.Words)]
	m.defs = slices.Grow(m.defs[:0], int(m.Bound))[:m.Bound]
	clear(m.defs)
	for at := HeaderWords; at < len(m.Words); at += int(m.Words[at] >> 16) {
		if message := m.decodeInst(at); message != "" {
			return &Error{at, Op(m.Words[at]).String() + ": " + message}
		}
	}
	return nil
}

func (m *Module) decodeHeader() error {
	if len(m.Words) < HeaderWords {
		return &Error{len(m.Words), "the module is truncated: its header is incomplete"}
	}
	m.BigEndian = m.Words[0] != Magic
	if m.BigEndian {
		for i, w := range m.Words {
			m.Words[i] = bits.ReverseBytes32(w)
		}
	}
	m.Version, m.Generator, m.Bound = m.Words[1], m.Words[2], m.Words[3]
	limit := m.BoundLimit
	if limit == 0 {
		limit = MaxBound
	}
	switch {
	case m.Words[0] != Magic:
		return &Error{0, "not a SPIR-V module: it does not start with the magic number"}
	case m.Version&0xffff00ff != Version(0) || m.Version > Version(6):
		return &Error{1, "unsupported version " + number(m.Version>>16) + "." + number(m.Version>>8&0xff) + "; 1.0 to 1.6 are supported"}
	case m.Bound > limit:
		return &Error{3, "the id bound " + number(m.Bound) + " is above the limit of " + number(limit)}
	}
	return nil
}

func number(n uint32) string { return strconv.FormatUint(uint64(n), 10) }

// decodeInst records the instruction at a word offset, or says what is wrong with it.
func (m *Module) decodeInst(at int) string {
	// Filling the instruction in place is much faster than copying it just after its fields were written.
	m.Insts = append(m.Insts, Inst{})
	in := &m.Insts[len(m.Insts)-1]
	in.Op, in.Len, in.Offset = Op(m.Words[at]), uint16(m.Words[at]>>16), uint32(at)
	end := at + int(in.Len)
	entry := in.Op.Entry()
	switch {
	case in.Len == 0:
		return "its word count is zero"
	case end > len(m.Words):
		return "the module is truncated: it ends inside this instruction"
	case entry == nil:
		return "unknown opcode"
	}
	words, kinds := m.Words[at:end], m.Kinds[at:end]
	kinds[0] = KindNone
	i := 1
	if entry.HasType {
		if i == len(words) {
			return "its result type is missing"
		}
		in.Type, kinds[i] = words[i], KindIdResultType
		if !m.inBound(in.Type) {
			return m.outOfBound(in.Type)
		}
		i++
	}
	if entry.HasResult {
		if i == len(words) {
			return "its result id is missing"
		}
		in.Result, kinds[i] = words[i], KindIdResult
		if !m.inBound(in.Result) {
			return m.outOfBound(in.Result)
		}
		if m.defs[in.Result] != 0 {
			return "%" + number(in.Result) + " is defined twice"
		}
		m.defs[in.Result] = uint32(len(m.Insts))
		i++
	}
	in.operands = uint32(at + i)

	// Most instructions have only ids and plain numbers, which need no pattern.
	operands := entry.Operands()
	for ; len(operands) > 0 && i < len(words); i++ {
		kind := operands[0].Kind
		if kind != KindIdRef && kind != KindLiteralInteger {
			break
		}
		if kind == KindIdRef && !m.inBound(words[i]) {
			return m.outOfBound(words[i])
		}
		kinds[i] = kind
		if operands[0].Quantifier != Variadic {
			operands = operands[1:]
		}
	}
	if i == len(words) && (len(operands) == 0 || operands[0].Quantifier != One) {
		return ""
	}
	if len(operands) == 1 && m.isLastLiteral(in, operands[0].Kind, words[i:]) {
		for ; i < len(kinds); i++ {
			kinds[i] = operands[0].Kind
		}
		return ""
	}
	return m.decodeOperands(in, operands, i)
}

// isLastLiteral reports whether the words that end an instruction are just a name or the value of a constant.
func (m *Module) isLastLiteral(in *Inst, kind Kind, words []uint32) bool {
	switch {
	case len(words) == 0:
		return false
	case kind == KindLiteralString:
		return in.Op != OpExtInstImport && StringWords(words) == len(words)
	}
	return kind == KindLiteralContextDependentNumber && m.numberWords(in) == len(words)
}

func (m *Module) inBound(id ID) bool { return id != 0 && id < m.Bound }

func (m *Module) outOfBound(id ID) string {
	return "id " + number(id) + " is zero or not below the bound of " + number(m.Bound)
}

// decodeOperands matches the instruction's words from index i on against the rest of its grammar.
func (m *Module) decodeOperands(in *Inst, operands []Operand, i int) string {
	words, kinds := m.Words[in.Offset:][:in.Len], m.Kinds[in.Offset:][:in.Len]
	m.pattern.Start(operands)
	for i < len(words) {
		kind, length := m.pattern.Next(), 1
		switch {
		case kind == KindNone:
			return "it has too many operands"
		case kind.IsID():
			if !m.inBound(words[i]) {
				return m.outOfBound(words[i])
			}
		case kind == KindLiteralString:
			length = StringWords(words[i:])
			if length == 0 {
				return "a string has no terminating zero"
			}
		case kind == KindLiteralContextDependentNumber:
			length = m.numberWords(in)
			if length == 0 {
				return "the type of its literal is not a scalar integer or float defined before it"
			}
			if i+length > len(words) {
				return "a literal is shorter than its type"
			}
		default:
			if kind == KindLiteralExtInstInteger {
				m.pattern.Set = m.SetOf(words[i-1])
				if m.pattern.Set == SetUnknown && !m.isImport(words[i-1]) {
					return "%" + number(words[i-1]) + " is not an imported instruction set"
				}
			}
			if !m.pattern.Accept(kind, words[i]) {
				return number(words[i]) + " is not a known " + kind.String()
			}
		}
		for ; length > 0; length-- {
			kinds[i] = kind
			i++
		}
	}
	if kind := m.pattern.Missing(); kind != KindNone {
		return "an operand of kind " + kind.String() + " is missing"
	}
	if in.Op == OpExtInstImport {
		m.recordImport(in)
	}
	return ""
}

func (m *Module) recordImport(in *Inst) {
	var buffer [64]byte
	if set := SetNamed(string(AppendText(buffer[:0], m.Operands(in)))); set != SetUnknown {
		m.imports = append(m.imports, importedSet{in.Offset, set})
		if set == SetGLSL {
			m.glsl = in.Result
		}
	}
}

// NumberType is the OpTypeInt or OpTypeFloat of the literals in a constant or a switch, or nil.
func (m *Module) NumberType(in *Inst) *Inst {
	typeID := in.Type
	if in.Op == OpSwitch {
		if selector := m.Def(m.Operands(in)[0]); selector != nil {
			typeID = selector.Type
		}
	}
	if t := m.Def(typeID); t != nil && (t.Op == OpTypeInt || t.Op == OpTypeFloat && in.Op != OpSwitch) {
		return t
	}
	return nil
}

func (m *Module) numberWords(in *Inst) int {
	if t := m.NumberType(in); t != nil {
		return int((uint64(m.Operands(t)[0]) + 31) / 32)
	}
	return 0
}
