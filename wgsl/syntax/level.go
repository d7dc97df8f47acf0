package syntax

// A Level says how loosely an expression binds. Those after Relational do not mix without parentheses.
type Level uint8

// The levels, tightest first.
const (
	Primary Level = iota
	Prefixed
	Multiplicative
	Additive
	Shifted
	Relational
	Conjunction
	Disjunction
	BitAnd
	BitOr
	BitXor
)

// Level returns how loosely a binary operator binds.
func (k TokenKind) Level() Level {
	switch k {
	case Star, Slash, Percent:
		return Multiplicative
	case Plus, Minus:
		return Additive
	case ShiftLeft, ShiftRight:
		return Shifted
	case AndAnd:
		return Conjunction
	case OrOr:
		return Disjunction
	case And, Or, Xor:
		return BitAnd + Level(k-And)
	}
	return Relational
}

// TakesLeft reports whether an expression needs no parentheses on the left of a binary operator.
func (k TokenKind) TakesLeft(operand Level) bool {
	if level := k.Level(); level == Relational {
		return operand < Relational
	} else if level != Shifted && operand == level {
		return true
	}
	return k.TakesRight(operand)
}

// TakesRight reports whether an expression needs no parentheses on the right of a binary operator.
func (k TokenKind) TakesRight(operand Level) bool {
	switch level := k.Level(); {
	case k == Less:
		return operand <= Additive // a < b >> c would be a template list
	case level == Shifted || level >= BitAnd:
		return operand <= Prefixed
	case level >= Conjunction:
		return operand <= Relational || operand == level
	default:
		return operand < level
	}
}
