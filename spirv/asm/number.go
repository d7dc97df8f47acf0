package asm

import (
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
)

// A numberType says how a literal's bits are written as text.
type numberType struct {
	width        uint32
	signed       bool
	fractionBits uint32 // how many bits of a float are its fraction; zero for an integer
}

// numberTypeOf describes a type declaration. The width is zero if it is not a number.
func numberTypeOf(op spirv.Op, operands []uint32) numberType {
	switch {
	case op == spirv.OpTypeInt && len(operands) == 2:
		return numberType{width: operands[0], signed: operands[1] != 0}
	case op == spirv.OpTypeFloat:
		return floatType(operands)
	}
	return numberType{}
}

// floatType describes the operands of an OpTypeFloat. The bits of an unknown format are written as an integer.
func floatType(operands []uint32) numberType {
	n := numberType{width: operands[0]}
	encoded := func(width, encoding uint32) bool {
		return n.width == width && len(operands) > 1 && operands[1] == encoding
	}
	switch {
	case encoded(16, spirv.FPEncodingBFloat16KHR):
		n.fractionBits = 7
	case encoded(8, spirv.FPEncodingFloat8E4M3EXT):
		n.fractionBits = 3
	case encoded(8, spirv.FPEncodingFloat8E5M2EXT):
		n.fractionBits = 2
	case n.width == 16:
		n.fractionBits = 10
	case n.width == 32:
		n.fractionBits = 23
	case n.width == 64:
		n.fractionBits = 52
	}
	return n
}

func (n numberType) String() string {
	kind := "an unsigned integer"
	if n.fractionBits != 0 {
		kind = "a float"
	} else if n.signed {
		kind = "a signed integer"
	}
	return kind + " of " + strconv.Itoa(int(n.width)) + " bits"
}

func (n numberType) bias() int { return 1<<(n.width-n.fractionBits-2) - 1 }

func parseWord(text string) (uint32, bool) {
	value, ok := numberType{width: 32}.parse(text)
	return uint32(value), ok
}

// parse gives a literal's bits. A signed integer is extended to 64 bits.
func (n numberType) parse(text string) (value uint64, ok bool) {
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	if text == "" || text[0] != '.' && (text[0] < '0' || text[0] > '9') || strings.Contains(text, "_") {
		return 0, false
	}
	hex := strings.HasPrefix(text, "0x") || strings.HasPrefix(text, "0X")
	if n.fractionBits != 0 {
		if hex {
			value, ok = n.parseHexFloat(text[2:])
		} else {
			value, ok = n.parseDecimalFloat(text)
		}
		if negative {
			value |= 1 << (n.width - 1)
		}
		return value, ok
	}
	value, err := strconv.ParseUint(text, 0, int(n.width))
	switch unused := 64 - n.width; {
	case negative:
		return -value, err == nil && (value == 0 || n.signed && value <= 1<<(n.width-1))
	case n.signed: // a hexadecimal literal spells the bits, so it may set the sign bit
		return uint64(int64(value<<unused) >> unused), err == nil && (hex || value>>(n.width-1) == 0)
	}
	return value, err == nil
}

// parseDecimalFloat rounds to nearest, and from 32 bits to a narrower type toward zero, as spirv-as does.
func (n numberType) parseDecimalFloat(text string) (uint64, bool) {
	f, err := strconv.ParseFloat(text, int(max(n.width, 32)))
	if err != nil || n.width == 64 {
		return math.Float64bits(f), err == nil
	}
	fraction, exponent := math.Frexp(f)
	value, ok := n.pack(uint64(fraction*(1<<53)), exponent-53)
	limit := uint64(2*n.bias()+1) << n.fractionBits
	if n.fractionBits == 3 { // E4M3 has no infinity, and only its last value is a NaN
		limit |= 7
	}
	return value, ok && value < limit
}

// parseHexFloat reads what follows "0x". One past the largest exponent stands for an infinity or a NaN.
func (n numberType) parseHexFloat(text string) (uint64, bool) {
	digits, power, _ := strings.Cut(strings.ToLower(text), "p")
	whole, fraction, _ := strings.Cut(digits, ".")
	exponent, err := strconv.ParseInt(power, 10, 24)
	digits = whole + fraction
	if err != nil || digits == "" || strings.Trim(digits, "0123456789abcdef") != "" {
		return 0, false
	}
	digits = strings.TrimLeft(digits, "0")
	kept := min(len(digits), 16)
	mantissa, _ := strconv.ParseUint("0"+digits[:kept], 16, 64) // checked above
	return n.pack(mantissa, int(exponent)+4*(len(digits)-kept-len(fraction)))
}

// pack encodes mantissa × 2^exponent, rounding toward zero.
func (n numberType) pack(mantissa uint64, exponent int) (uint64, bool) {
	if mantissa == 0 {
		return 0, true
	}
	biased := exponent + bits.Len64(mantissa) - 1 + n.bias()
	mantissa = mantissa << bits.LeadingZeros64(mantissa) >> (63 - n.fractionBits)
	if biased <= 0 {
		return mantissa >> (1 - biased), true
	}
	return uint64(biased-1)<<n.fractionBits + mantissa, biased <= 2*n.bias()+1
}

// appendLiteral writes the number in words, low word first.
func (n numberType) appendLiteral(text []byte, words []uint32) []byte {
	value := uint64(words[0])
	if len(words) > 1 {
		value |= uint64(words[1]) << 32
	}
	switch {
	case n.fractionBits != 0:
		return n.appendFloat(text, value)
	case n.signed && len(words) == 1:
		return strconv.AppendInt(text, int64(int32(value)), 10)
	case n.signed:
		return strconv.AppendInt(text, int64(value), 10)
	}
	return strconv.AppendUint(text, value, 10)
}

// appendFloat uses decimal for ordinary values of 32 or 64 bits, and exact hexadecimal for the rest.
func (n numberType) appendFloat(text []byte, value uint64) []byte {
	fraction := value & (1<<n.fractionBits - 1)
	biased := int(value>>n.fractionBits) & (2*n.bias() + 1)
	if n.width >= 32 && biased <= 2*n.bias() && (biased != 0 || fraction == 0) {
		if n.width == 32 {
			return strconv.AppendFloat(text, float64(math.Float32frombits(uint32(value))), 'g', 9, 32)
		}
		return strconv.AppendFloat(text, math.Float64frombits(value), 'g', 17, 64)
	}
	if value>>(n.width-1)&1 != 0 {
		text = append(text, '-')
	}
	if biased == 0 && fraction == 0 {
		return append(text, "0x0p+0"...)
	}
	exponent := biased - n.bias()
	fraction <<= 64 - n.fractionBits
	if biased == 0 {
		zeros := bits.LeadingZeros64(fraction)
		exponent, fraction = exponent-zeros, fraction<<(zeros+1)
	}
	text = append(text, "0x1"...)
	if fraction != 0 {
		text = append(text, '.')
	}
	for ; fraction != 0; fraction <<= 4 {
		text = append(text, "0123456789abcdef"[fraction>>60])
	}
	text = append(text, 'p')
	if exponent >= 0 {
		text = append(text, '+')
	}
	return strconv.AppendInt(text, int64(exponent), 10)
}
