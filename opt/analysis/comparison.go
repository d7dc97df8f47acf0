package analysis

import "github.com/shaderopt/shaderopt/spirv"

// An Order is a set of the ways in which two numbers can relate.
type Order uint8

// The ways.
const (
	Less Order = 1 << iota
	Equal
	Greater
)

// A Comparison of integers is true when its operands relate in one of the ways that it Holds for.
type Comparison struct {
	Holds  Order
	Signed bool
}

var comparisons = [...]Comparison{
	0:                                     {Equal, false},
	spirv.OpINotEqual - spirv.OpIEqual:    {Less | Greater, false},
	spirv.OpUGreaterThan - spirv.OpIEqual: {Greater, false},
	spirv.OpSGreaterThan - spirv.OpIEqual: {Greater, true},
	spirv.OpUGreaterThanEqual - spirv.OpIEqual: {Greater | Equal, false},
	spirv.OpSGreaterThanEqual - spirv.OpIEqual: {Greater | Equal, true},
	spirv.OpULessThan - spirv.OpIEqual:         {Less, false},
	spirv.OpSLessThan - spirv.OpIEqual:         {Less, true},
	spirv.OpULessThanEqual - spirv.OpIEqual:    {Less | Equal, false},
	spirv.OpSLessThanEqual - spirv.OpIEqual:    {Less | Equal, true},
}

// ComparisonOf describes an opcode that compares integers.
func ComparisonOf(op spirv.Op) (c Comparison, ok bool) {
	if op < spirv.OpIEqual || op > spirv.OpSLessThanEqual {
		return c, false
	}
	return comparisons[op-spirv.OpIEqual], true
}

// Op is the opcode of the comparison.
func (c Comparison) Op() spirv.Op {
	for i, known := range comparisons {
		if known.Holds == c.Holds && (known.Signed == c.Signed || c.IsEquality()) {
			return spirv.OpIEqual + spirv.Op(i)
		}
	}
	return spirv.OpNop
}

// IsEquality reports whether c is == or !=.
func (c Comparison) IsEquality() bool { return c.Holds == Equal || c.Holds == Less|Greater }

// Inclusive is one if c holds for equal operands, and otherwise zero.
func (c Comparison) Inclusive() int64 {
	if c.Holds&Equal != 0 {
		return 1
	}
	return 0
}

// Not is the comparison with the other answer.
func (c Comparison) Not() Comparison { return Comparison{c.Holds ^ (Less | Equal | Greater), c.Signed} }

// Swapped is the comparison of the same operands in the other order.
func (c Comparison) Swapped() Comparison {
	return Comparison{c.Holds&Equal | c.Holds&Less<<2 | c.Holds&Greater>>2, c.Signed}
}

func (c Comparison) String() string {
	return [...]string{"", "<", "==", "<=", ">", "!=", ">="}[c.Holds]
}
