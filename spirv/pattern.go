package spirv

import "math/bits"

// A Pattern walks the grammar of one instruction's operands. The decoder, the assembler and the writer
// all ask it what comes next, and tell it the values that decide what comes after.
type Pattern struct {
	// Set gives meaning to a KindLiteralExtInstInteger. Assign it before accepting one.
	Set     Set
	pending []Operand // the next operand is last
}

var anyIDs = []Operand{{KindIdRef, Variadic}}

// Start expects the given operands.
func (p *Pattern) Start(operands []Operand) {
	p.pending = p.pending[:0]
	p.push(operands)
}

func (p *Pattern) push(operands []Operand) {
	for i := len(operands) - 1; i >= 0; i-- {
		p.pending = append(p.pending, operands[i])
	}
}

// Next takes the kind of the next operand, or KindNone if the instruction can have no more.
// A pair comes as its two halves. The literal of an OpSwitch case is a KindLiteralContextDependentNumber.
func (p *Pattern) Next() Kind {
	last := len(p.pending) - 1
	if last < 0 {
		return KindNone
	}
	next := p.pending[last]
	if next.Quantifier != Variadic {
		p.pending = p.pending[:last]
	}
	switch next.Kind {
	case KindPairLiteralIntegerIdRef:
		p.pending = append(p.pending, Operand{Kind: KindIdRef})
		return KindLiteralContextDependentNumber
	case KindPairIdRefLiteralInteger:
		p.pending = append(p.pending, Operand{Kind: KindLiteralInteger})
		return KindIdRef
	case KindPairIdRefIdRef:
		p.pending = append(p.pending, Operand{Kind: KindIdRef})
		return KindIdRef
	}
	return next.Kind
}

// Missing is the kind of the operand that must still come, or KindNone if the instruction may end here.
func (p *Pattern) Missing() Kind {
	if last := len(p.pending) - 1; last >= 0 && p.pending[last].Quantifier == One {
		return p.pending[last].Kind
	}
	return KindNone
}

// Accept takes the value of a one-word operand and expects its parameters.
// It reports false if the kind has no such value.
func (p *Pattern) Accept(kind Kind, value uint32) bool {
	switch {
	case kind.Category() == CategoryValueEnum:
		return p.pushEntry(kind.Lookup(value))
	case kind.Category() == CategoryBitEnum:
		for value != 0 { // parameters come in order of bits, so the highest is pushed first
			bit := uint32(1) << (bits.Len32(value) - 1)
			if !p.pushEntry(kind.Lookup(bit)) {
				return false
			}
			value &^= bit
		}
	case kind == KindLiteralSpecConstantOpInteger:
		return value <= 0xffff && p.pushEntry(Op(value).Entry())
	case kind == KindLiteralExtInstInteger:
		p.pending = p.pending[:0]
		if !p.pushEntry(p.Set.Lookup(value)) {
			p.push(anyIDs)
			return p.Set == SetUnknown || p.Set.IsNonSemantic()
		}
		if p.Set.IsNonSemantic() { // a later version may have added operands, so any ids may follow the known ones
			p.pending = append(p.pending, Operand{})
			copy(p.pending[1:], p.pending)
			p.pending[0] = anyIDs[0]
		}
	}
	return true
}

func (p *Pattern) pushEntry(e *Entry) bool {
	if e != nil {
		p.push(e.Operands())
	}
	return e != nil
}

// IsNonSemantic reports whether the set's import name starts with "NonSemantic.".
func (s Set) IsNonSemantic() bool { return s >= SetShaderDebugInfo && s <= SetVkspReflection }
