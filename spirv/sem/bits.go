package sem

import "math"

// Mask has the low width bits set.
func Mask(width int) uint64 { return 1<<uint(width) - 1 }

// Signed is the value of a lane as a two's complement integer.
func Signed(lane uint64, width int) int64 {
	shift := uint(64-width) & 63
	return int64(lane<<shift) >> shift
}

// SignBit is the highest bit of a lane.
func SignBit(width int) uint64 { return 1 << (uint(width-1) & 63) }

// Float is the value of a lane as a float.
func Float(lane uint64, width int) float64 {
	switch width {
	case 32:
		return float64(math.Float32frombits(uint32(lane)))
	case 16:
		return fromHalf(lane)
	}
	return math.Float64frombits(lane)
}

// FloatBits rounds x to the nearest float of a width, ties to even. Every NaN gives the same quiet one.
func FloatBits(x float64, width int) uint64 {
	switch {
	case math.IsNaN(x):
		return infinity(width) | infinity(width)>>1
	case width == 32:
		return uint64(math.Float32bits(float32(x)))
	case width == 16:
		return toHalf(x)
	}
	return math.Float64bits(x)
}

// Round is the float of a width that is nearest to x.
func Round(x float64, width int) float64 { return Float(FloatBits(x, width), width) }

// IsFinite reports whether a float lane is neither infinite nor NaN.
func IsFinite(lane uint64, width int) bool { return lane&infinity(width) != infinity(width) }

// IsSubnormal reports whether a float lane is one that a GPU may flush to zero.
func IsSubnormal(lane uint64, width int) bool {
	return lane&infinity(width) == 0 && lane&^SignBit(width) != 0
}

// infinity is also the mask of the exponent.
func infinity(width int) uint64 {
	switch width {
	case 32:
		return 0x7f800000
	case 16:
		return 0x7c00
	}
	return 0x7ff << 52
}

// significandBits counts the implied bit too.
func significandBits(width int) int {
	switch width {
	case 32:
		return 24
	case 16:
		return 11
	}
	return 53
}

func fromHalf(lane uint64) float64 {
	exponent, fraction := lane>>10&31, lane&0x3ff
	var magnitude uint64
	switch exponent {
	case 0:
		magnitude = math.Float64bits(float64(fraction) * 0x1p-24)
	case 31:
		magnitude = infinity(64) | fraction<<42
	default:
		magnitude = (exponent+1023-15)<<52 | fraction<<42
	}
	return math.Float64frombits(lane>>15<<63 | magnitude)
}

func toHalf(x float64) uint64 {
	sign := math.Float64bits(x) >> 63 << 15
	x = math.Abs(x)
	switch {
	case x >= 65520:
		return sign | infinity(16)
	case x < 0x1p-14:
		return sign | uint64(math.RoundToEven(x*0x1p24))
	}
	// A significand that rounds up to 2048 carries into the exponent, as it should.
	fraction, exponent := math.Frexp(x)
	return sign | (uint64(exponent+13)<<10 + uint64(math.RoundToEven(fraction*2048)))
}
