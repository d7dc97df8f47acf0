package sem

import (
	"math/bits"

	"github.com/shaderopt/shaderopt/spirv"
)

// integerLane computes the operations on integers and booleans. The caller masks the result.
func integerLane(op spirv.Op, width int, a, b, c uint64) (uint64, Status) {
	x, y := Signed(a, width), Signed(b, width)
	switch op {
	case spirv.OpSNegate:
		return -a, Exact
	case spirv.OpIAdd:
		return a + b, Exact
	case spirv.OpISub:
		return a - b, Exact
	case spirv.OpIMul:
		return a * b, Exact
	case spirv.OpUDiv, spirv.OpUMod, spirv.OpSDiv, spirv.OpSRem, spirv.OpSMod:
		return divide(op, width, a, b)
	case spirv.OpUConvert:
		return a, Exact
	case spirv.OpSConvert:
		return uint64(x), Exact
	case spirv.OpSelect:
		if a != 0 {
			return b, Exact
		}
		return c, Exact

	case spirv.OpIEqual, spirv.OpLogicalEqual:
		return bit(a == b), Exact
	case spirv.OpINotEqual, spirv.OpLogicalNotEqual:
		return bit(a != b), Exact
	case spirv.OpUGreaterThan:
		return bit(a > b), Exact
	case spirv.OpSGreaterThan:
		return bit(x > y), Exact
	case spirv.OpUGreaterThanEqual:
		return bit(a >= b), Exact
	case spirv.OpSGreaterThanEqual:
		return bit(x >= y), Exact
	case spirv.OpULessThan:
		return bit(a < b), Exact
	case spirv.OpSLessThan:
		return bit(x < y), Exact
	case spirv.OpULessThanEqual:
		return bit(a <= b), Exact
	case spirv.OpSLessThanEqual:
		return bit(x <= y), Exact

	case spirv.OpShiftRightLogical:
		return a >> b, undefinedIf(b >= uint64(width), Exact)
	case spirv.OpShiftRightArithmetic:
		return uint64(x >> b), undefinedIf(b >= uint64(width), Exact)
	case spirv.OpShiftLeftLogical:
		return a << b, undefinedIf(b >= uint64(width), Exact)
	case spirv.OpBitwiseOr, spirv.OpLogicalOr:
		return a | b, Exact
	case spirv.OpBitwiseXor:
		return a ^ b, Exact
	case spirv.OpBitwiseAnd, spirv.OpLogicalAnd:
		return a & b, Exact
	case spirv.OpNot:
		return ^a, Exact
	case spirv.OpLogicalNot:
		return a ^ 1, Exact
	case spirv.OpBitFieldSExtract, spirv.OpBitFieldUExtract:
		if !fieldFits(width, b, c) {
			return 0, Undefined
		}
		field := a >> b & Mask(int(c))
		if op == spirv.OpBitFieldSExtract {
			field = uint64(Signed(field, int(c)))
		}
		return field, Exact
	case spirv.OpBitReverse:
		return bits.Reverse64(a) >> uint(64-width), Exact
	case spirv.OpBitCount:
		return uint64(bits.OnesCount64(a)), Exact

	case spirv.GLSLSAbs:
		return uint64(max(x, -x)), Exact
	case spirv.GLSLSSign:
		return uint64(min(max(x, -1), 1)), Exact
	case spirv.GLSLUMin:
		return min(a, b), Exact
	case spirv.GLSLSMin:
		return uint64(min(x, y)), Exact
	case spirv.GLSLUMax:
		return max(a, b), Exact
	case spirv.GLSLSMax:
		return uint64(max(x, y)), Exact
	case spirv.GLSLUClamp:
		return min(max(a, b), c), undefinedIf(b > c, Exact)
	case spirv.GLSLSClamp:
		high := Signed(c, width)
		return uint64(min(max(x, y), high)), undefinedIf(y > high, Exact)
	case spirv.GLSLFindILsb:
		return uint64(bits.Len64(a&-a) - 1), Exact
	case spirv.GLSLFindSMsb:
		return uint64(bits.Len64(uint64(x^x>>63)) - 1), Exact
	case spirv.GLSLFindUMsb:
		return uint64(bits.Len64(a) - 1), Exact
	}
	return 0, Unsupported
}

func divide(op spirv.Op, width int, a, b uint64) (uint64, Status) {
	switch {
	case b == 0:
		return 0, Undefined
	case op == spirv.OpUDiv:
		return a / b, Exact
	case op == spirv.OpUMod:
		return a % b, Exact
	case a == SignBit(width) && b == Mask(width):
		return 0, Undefined
	}
	x, y := Signed(a, width), Signed(b, width)
	if op == spirv.OpSDiv {
		return uint64(x / y), Exact
	}
	remainder := x % y
	if op == spirv.OpSMod && remainder != 0 && remainder^y < 0 {
		remainder += y
	}
	return uint64(remainder), Exact
}

func fieldFits(width int, offset, count uint64) bool {
	return offset <= uint64(width) && count <= uint64(width)-offset
}

func insertField(width int, base, insert, offset, count uint64) (uint64, Status) {
	if !fieldFits(width, offset, count) {
		return 0, Undefined
	}
	field := Mask(int(count)) << offset
	return base&^field | insert<<offset&field, Exact
}

// extended computes both halves of an operation whose result is twice as wide as its operands.
func extended(op spirv.Op, width int, a, b uint64) (low, high uint64) {
	mask := Mask(width)
	switch op {
	case spirv.OpIAddCarry:
		return (a + b) & mask, bit((a+b)&mask < a)
	case spirv.OpISubBorrow:
		return (a - b) & mask, bit(a < b)
	}
	high, low = bits.Mul64(a, b)
	if width < 64 {
		high = low >> uint(width)
	}
	if op == spirv.OpSMulExtended {
		high -= b*bit(a >= SignBit(width)) + a*bit(b >= SignBit(width))
	}
	return low & mask, high & mask
}

// integerDot computes the six integer dot products. A scalar operand packs four 8-bit lanes.
func integerDot(op spirv.Op, resultWidth int, args []Value) (uint64, Status) {
	a, b := args[0], args[1]
	aSigned := op != spirv.OpUDot && op != spirv.OpUDotAccSat
	bSigned := op == spirv.OpSDot || op == spirv.OpSDotAccSat
	count := len(a.Lanes)
	if count == 1 {
		count = 4
	}
	var sum uint64
	for i := range count {
		sum += dotFactor(a, i, aSigned) * dotFactor(b, i, bSigned)
	}
	mask, sign := Mask(resultWidth), SignBit(resultWidth)
	if len(args) == 2 {
		return sum & mask, Exact
	}
	// Only the last addition saturates; an overflow before it is undefined.
	accumulator := args[2].Lanes[0]
	total := (sum + accumulator) & mask
	if !aSigned {
		if total < accumulator {
			total = mask
		}
		return total, undefinedIf(sum > mask, Exact)
	}
	if (total^sum)&(total^accumulator)&sign != 0 {
		total = sign - 1 + bit(accumulator >= sign)
	}
	return total, undefinedIf(Signed(sum, resultWidth) != int64(sum), Exact)
}

func dotFactor(v Value, i int, signed bool) uint64 {
	lane, width := v.lane(i), v.Width
	if len(v.Lanes) == 1 {
		lane, width = lane>>uint(8*i)&0xff, 8
	}
	if signed {
		return uint64(Signed(lane, width))
	}
	return lane
}
