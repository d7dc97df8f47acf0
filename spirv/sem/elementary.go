package sem

import (
	"math"

	"github.com/shaderopt/shaderopt/spirv"
)

// The routines of package math differ between processors, so these are built from the operations
// that IEEE 754 defines exactly. They are good to a few units in the last place of a float64.

func elementary(op spirv.Op, x, y float64) (float64, Status) {
	var result float64
	outsideDomain := false
	switch op {
	case spirv.GLSLRadians:
		result = mul(x, math.Pi/180)
	case spirv.GLSLDegrees:
		result = mul(x, 180/math.Pi)
	case spirv.GLSLSin:
		result = sine(x, 0)
	case spirv.GLSLCos:
		result = sine(x, 1)
	case spirv.GLSLTan:
		result = sine(x, 0) / sine(x, 1)
	case spirv.GLSLAsin:
		result = atan2(x, math.Sqrt(mul(1-x, 1+x)))
		outsideDomain = math.Abs(x) > 1
	case spirv.GLSLAcos:
		result = atan2(math.Sqrt(mul(1-x, 1+x)), x)
		outsideDomain = math.Abs(x) > 1
	case spirv.GLSLAtan:
		result = atan2(x, 1)
	case spirv.GLSLAtan2:
		result, outsideDomain = atan2(x, y), x == 0 && y == 0
	case spirv.GLSLSinh:
		result = sinh(x)
	case spirv.GLSLCosh:
		result = cosh(x)
	case spirv.GLSLTanh:
		x = min(max(x, -40), 40)
		result = sinh(x) / cosh(x)
	case spirv.GLSLAsinh:
		result = math.Copysign(asinh(math.Abs(x)), x)
	case spirv.GLSLAcosh:
		result, outsideDomain = asinh(mul(math.Sqrt(x-1), math.Sqrt(x+1))), x < 1
	case spirv.GLSLAtanh:
		a := math.Abs(x)
		result, outsideDomain = math.Copysign(log1p((a+a)/(1-a))/2, x), a >= 1
	case spirv.GLSLPow:
		result, outsideDomain = pow(x, y), x < 0 || x == 0 && y <= 0
	case spirv.GLSLExp:
		result = exp(x)
	case spirv.GLSLExp2:
		result = exp2(x)
	case spirv.GLSLLog:
		result, outsideDomain = log(x), x <= 0
	case spirv.GLSLLog2:
		result, outsideDomain = log2(x), x <= 0
	case spirv.GLSLSqrt:
		result, outsideDomain = math.Sqrt(x), x < 0
	case spirv.GLSLInverseSqrt:
		result, outsideDomain = 1/math.Sqrt(x), x <= 0
	default:
		return 0, Unsupported
	}
	return result, undefinedIf(outsideDomain, Approximate)
}

// factorialSeries sums square^i * first! / (first+2i)! over i. With x*x or its negation as square, and
// first 0 or 1, that is cosh, cos, and sinh and sin over x, for |x| up to 1.
func factorialSeries(square float64, first int) float64 {
	sum := 1.0
	for n := first + 18; n > first; n -= 2 {
		sum = 1 + mul(sum, square)/float64(n*(n-1))
	}
	return sum
}

// oddSeries sums square^i / (2i+1) over i, which is atanh or atan over x, for |x| up to 0.2.
func oddSeries(square float64) float64 {
	sum := 0.0
	for n := 23; n > 0; n -= 2 {
		sum = 1/float64(n) + mul(sum, square)
	}
	return sum
}

// sine is the sine of x plus a number of quarter turns.
func sine(x float64, quarters int64) float64 {
	const (
		quarterHigh = 0x1.921fb54442d18p0
		quarterLow  = math.Pi/2 - quarterHigh
	)
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0):
		return math.NaN()
	case math.Abs(x) > 0x1p50: // no API asks for any precision here
		x = math.Mod(x, 2*math.Pi)
	}
	if turns := math.RoundToEven(x / quarterHigh); turns != 0 {
		x = math.FMA(-turns, quarterLow, math.FMA(-turns, quarterHigh, x))
		quarters += int64(turns)
	}
	result := factorialSeries(-mul(x, x), int(1-quarters&1))
	if quarters&1 == 0 {
		result = mul(result, x)
	}
	if quarters&2 != 0 {
		return -result
	}
	return result
}

func atan2(y, x float64) float64 {
	rise, run := math.Abs(y), math.Abs(x)
	tangent := min(rise, run) / max(rise, run)
	if rise == run {
		tangent = float64(bit(rise != 0))
	}
	for range 2 { // halve the angle
		tangent /= 1 + math.Sqrt(1+mul(tangent, tangent))
	}
	angle := mul(4*tangent, oddSeries(-mul(tangent, tangent)))
	if rise > run {
		angle = math.Pi/2 - angle
	}
	if math.Signbit(x) {
		angle = math.Pi - angle
	}
	return math.Copysign(angle, y)
}

func sinh(x float64) float64 {
	if math.Abs(x) < 1 {
		return mul(x, factorialSeries(mul(x, x), 1))
	}
	return (exp(x) - exp(-x)) / 2
}

func cosh(x float64) float64 { return (exp(x) + exp(-x)) / 2 }

// asinh requires that x is not negative.
func asinh(x float64) float64 {
	if x > 0x1p28 {
		return log(x) + math.Ln2
	}
	square := mul(x, x)
	return log1p(x + square/(1+math.Sqrt(1+square)))
}

// scaledExp is e^x * 2^power for a small x.
func scaledExp(x, power float64) float64 {
	if math.IsNaN(x) {
		return x
	}
	square := mul(x, x)
	return math.Ldexp(factorialSeries(square, 0)+mul(x, factorialSeries(square, 1)), int(power))
}

func exp(x float64) float64 {
	const (
		ln2High = 0x1.62e42fefa39efp-1
		ln2Low  = math.Ln2 - ln2High
	)
	x = min(max(x, -1000), 1000)
	power := math.RoundToEven(x / math.Ln2)
	return scaledExp(math.FMA(-power, ln2Low, math.FMA(-power, ln2High, x)), power)
}

func exp2(x float64) float64 {
	x = min(max(x, -2000), 2000)
	power := math.RoundToEven(x)
	return scaledExp(mul(x-power, math.Ln2), power)
}

// logParts writes x as e^natural * 2^power, with natural near zero.
func logParts(x float64) (natural, power float64) {
	switch {
	case x == 0:
		return 0, math.Inf(-1)
	case x < 0:
		return 0, math.NaN()
	case math.IsNaN(x) || math.IsInf(x, 1):
		return 0, x
	}
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = fraction+fraction, exponent-1
	}
	return logRatio((fraction - 1) / (fraction + 1)), float64(exponent)
}

// logRatio is the logarithm of (1+x) / (1-x) for a small x.
func logRatio(x float64) float64 { return mul(x+x, oddSeries(mul(x, x))) }

func log(x float64) float64 {
	natural, power := logParts(x)
	return natural + mul(power, math.Ln2)
}

func log2(x float64) float64 {
	natural, power := logParts(x)
	return natural/math.Ln2 + power
}

func log1p(x float64) float64 {
	if math.Abs(x) < 0.25 {
		return logRatio(x / (2 + x))
	}
	return log(1 + x)
}

func pow(x, y float64) float64 {
	switch {
	case x == 1:
		return 1
	case y != math.Trunc(y) || math.Abs(y) > 64:
		return exp2(mul(y, log2(x)))
	}
	// Multiplying keeps small whole powers exact.
	result := 1.0
	for n := int(math.Abs(y)); n > 0; n, x = n/2, mul(x, x) {
		if n%2 == 1 {
			result = mul(result, x)
		}
	}
	if y < 0 {
		return 1 / result
	}
	return result
}
