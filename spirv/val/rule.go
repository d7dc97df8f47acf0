package val

import "strings"

// A rule says what a type must be. Its first three groups of bits are the kinds, the sizes and the widths.
// A type must match one set bit in each group, and a group with no bit set allows anything.
type rule uint32

const (
	boolean rule = 1 << iota
	signed
	unsigned
	float

	scalar
	vec2
	vec3
	vec4
	vecLong

	bits8
	bits16
	bits32
	bits64
	bitsOther

	// How the type relates to the instruction's result type.
	sameType
	sameCount
	sameWidth
	component
	// likeFirst asks for the type of the first operand.
	likeFirst
	// constant asks that the operand be a constant.
	constant

	anything rule = 0
	integer       = signed | unsigned
	numeric       = integer | float
	vector        = vec2 | vec3 | vec4 | vecLong
	kinds         = boolean | numeric
	sizes         = scalar | vector
	widths        = bits8 | bits16 | bits32 | bits64 | bitsOther

	bool1   = boolean | scalar
	int32s  = integer | bits32 | scalar
	uint32s = unsigned | bits32 | scalar
	float1  = float | bits32 | scalar
	float3  = float | bits32 | vec3
)

// fits checks a type against the kinds, sizes and widths of a rule.
func (n *node) fits(r rule) bool {
	shared := n.shape & r
	return (r&kinds == 0 || shared&kinds != 0) && (r&sizes == 0 || shared&sizes != 0) && (r&widths == 0 || shared&widths != 0)
}

// width is the number of bits in a scalar or in a vector's component.
func (n *node) width() uint32 { return uint32(n.shape & widths / bits8 * 8) }

// match checks the result type, and then each operand that is present, against its own rule.
func (v *Validator) match(result rule, operands ...rule) {
	if t := v.at.typ; !t.fits(result) && !t.is(hasSizeByID) {
		v.fail("its result type must be" + result.String())
	}
	for i, r := range operands[:min(len(operands), len(v.args))] {
		if r != anything {
			v.matchArg(i, r)
		}
	}
}

func (v *Validator) matchArg(i int, r rule) {
	arg, result := v.arg(i), v.at.typ
	t := arg.typ
	if r == sameType && t == result {
		return
	}
	ok := t.fits(r) &&
		(r&sameType == 0 || t == result) &&
		(r&sameCount == 0 || t.count == result.count) &&
		(r&sameWidth == 0 || t.shape&widths == result.shape&widths) &&
		(r&component == 0 || t == result.scalar()) &&
		(r&likeFirst == 0 || t == v.argType(0)) &&
		(r&constant == 0 || arg.is(isConstant))
	if !ok && !t.is(hasSizeByID) && !result.is(hasSizeByID) {
		v.failOn(arg, "must be"+r.String())
	}
}

// String describes the rule. Each word has a space before it, so that the text can be appended to a message.
func (r rule) String() string {
	list := func(group rule, names string) (text string) {
		joiner := " "
		for name := range strings.SplitSeq(names, ",") {
			if r&group&-group != 0 {
				text, joiner = text+joiner+name, " or "
			}
			group &= group - 1
		}
		return text
	}
	text := " a" + list(constant, "constant") + list(widths, "8-bit,16-bit,32-bit,64-bit")
	if r&integer == integer {
		text += list(boolean|signed|float, "boolean,integer,float")
	} else {
		text += list(kinds, "boolean,signed integer,unsigned integer,float")
	}
	switch {
	case r&vector == vector:
		text += list(scalar|vec2, "scalar,vector")
	case r&sizes != 0:
		text += list(sizes, "scalar,vector of 2,vector of 3,vector of 4")
	case r&kinds != 0:
		text += " scalar or vector"
	default:
		text += " value"
	}
	if strings.ContainsAny(text[3:4], "iu8") {
		text = " an" + text[2:]
	}
	return text + list(sameType, "of the result's type") + list(sameCount, "with as many components as the result") +
		list(sameWidth, "of the result's width") + list(component, "of the result's component type") +
		list(likeFirst, "of the first operand's type")
}
