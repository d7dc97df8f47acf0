package fold

import (
	"math"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// The rules of this file give the same bits for every input, infinities and the sign of zero included.

func (f *Folder) float(v ir.ID) ir.ID {
	m := f.M
	if m.Op(v) == spirv.OpBitcast {
		return f.bitcast(v)
	}
	if m.Op(v) == spirv.OpConvertSToF || m.Op(v) == spirv.OpConvertUToF {
		f.dropSignCasts(v)
	}
	if !f.exactFloats {
		return ir.None
	}
	if simpler := f.exactFloat(v); simpler != ir.None || !f.fastMath || m.Has(v, ir.NoContraction) {
		return simpler
	}
	return f.fastFloat(v)
}

// FloatOf is the value of a float constant whose lanes are equal.
func (f *Folder) FloatOf(v ir.ID) (float64, bool) {
	bits, ok := f.M.SplatBits(v)
	if !ok {
		return 0, false
	}
	return sem.Float(bits, f.M.Width(f.M.Type(v))), true
}

func (f *Folder) isFloat(v ir.ID, value float64) bool {
	x, ok := f.FloatOf(v)
	return ok && x == value
}

func (f *Folder) exactFloat(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	switch op := m.Op(v); op {
	case spirv.OpFAdd, spirv.OpFSub:
		return f.sum(v)
	case spirv.OpFMul, spirv.OpFDiv, spirv.OpVectorTimesScalar, spirv.OpMatrixTimesScalar:
		return f.product(v)
	case spirv.OpVectorTimesMatrix, spirv.OpMatrixTimesVector, spirv.OpMatrixTimesMatrix:
		return f.transposedProduct(v)
	case spirv.OpFNegate, spirv.OpTranspose:
		if x := m.Arg(v, 0); f.is(x, op) {
			return m.Arg(x, 0)
		}
	case spirv.GLSLStep, spirv.GLSLCos, spirv.GLSLExp, spirv.GLSLExp2:
		f.dropAddedZeros(v)
	case spirv.GLSLFAbs:
		f.dropAddedZeros(v)
		if x := m.Arg(v, 0); f.is(x, spirv.OpFNegate) {
			return f.Op(op, t, m.Arg(x, 0))
		} else if f.is(x, op) {
			return x
		}
	case spirv.GLSLFloor, spirv.GLSLCeil, spirv.GLSLTrunc, spirv.GLSLRound, spirv.GLSLRoundEven:
		switch x := m.Arg(v, 0); m.Op(x) {
		case spirv.GLSLFloor, spirv.GLSLCeil, spirv.GLSLTrunc, spirv.GLSLRound, spirv.GLSLRoundEven, spirv.OpConvertSToF, spirv.OpConvertUToF:
			return x
		}
	case spirv.GLSLFMin, spirv.GLSLFMax, spirv.GLSLNMin, spirv.GLSLNMax:
		if x, y := f.args2(v); x == y {
			return x
		}
	case spirv.GLSLFClamp, spirv.GLSLNClamp:
		if x := m.Arg(v, 0); f.is(x, op) && m.Arg(x, 1) == m.Arg(v, 1) && m.Arg(x, 2) == m.Arg(v, 2) {
			return x
		}
	}
	return ir.None
}

func (f *Folder) sum(v ir.ID) ir.ID {
	m, t, adds := f.M, f.M.Type(v), f.M.Op(v) == spirv.OpFAdd
	x, y := f.args2(v)
	if bits, ok := m.SplatBits(y); ok && bits&^sem.SignBit(m.Width(t)) == 0 {
		// -0 + 0 is +0, so only x + -0 and x - 0 are always x.
		if (bits != 0) == adds || f.neverNegativeZero(x, target.DeepestSign) {
			return x
		}
	}
	switch {
	case f.is(y, spirv.OpFNegate):
		return f.Op(spirv.OpFAdd+spirv.OpFSub-m.Op(v), t, x, m.Arg(y, 0))
	case adds && f.is(x, spirv.OpFNegate):
		return f.Op(spirv.OpFSub, t, y, m.Arg(x, 0))
	}
	return ir.None
}

// dropAddedZeros is for an operation that cannot tell -0 from +0, which is all that adding zero changes.
func (f *Folder) dropAddedZeros(v ir.ID) {
	m := f.M
	for i, arg := range m.Args(v) {
		if (f.is(arg, spirv.OpFAdd) || f.is(arg, spirv.OpFSub)) && f.isFloat(m.Arg(arg, 1), 0) {
			m.Args(v)[i] = m.Arg(arg, 0)
		}
	}
}

func (f *Folder) neverNegativeZero(v ir.ID, depth int) bool {
	m := f.M
	if bits, ok := m.SplatBits(v); ok {
		return bits != sem.SignBit(m.Width(m.Type(v)))
	}
	switch m.Op(v) {
	case spirv.OpConvertSToF, spirv.OpConvertUToF, spirv.GLSLFAbs, spirv.GLSLExp, spirv.GLSLExp2, spirv.GLSLLength,
		spirv.GLSLDistance, spirv.GLSLStep:
		return true
	case spirv.OpFMul, spirv.OpDot:
		return m.Arg(v, 0) == m.Arg(v, 1)
	case spirv.OpFAdd:
		return depth > 0 && (f.neverNegativeZero(m.Arg(v, 1), depth-1) || f.neverNegativeZero(m.Arg(v, 0), depth-1))
	case spirv.OpFSub:
		return depth > 0 && f.neverNegativeZero(m.Arg(v, 0), depth-1)
	}
	return false
}

func (f *Folder) product(v ir.ID) ir.ID {
	m, t, op := f.M, f.M.Type(v), f.M.Op(v)
	x, y := f.args2(v)
	switch c, known := f.FloatOf(y); {
	case known && c == 1:
		return x
	case op == spirv.OpMatrixTimesScalar:
		return ir.None
	case known && c == -1:
		return f.Op(spirv.OpFNegate, t, x)
	case f.is(x, spirv.OpFNegate) && f.is(y, spirv.OpFNegate):
		return f.Op(op, t, m.Arg(x, 0), m.Arg(y, 0))
	case known && op == spirv.OpFDiv && f.KeepsShort && f.target.NestsExpressions():
		return ir.None // in text, /64 is shorter than *.015625
	case known && op == spirv.OpFDiv && m.IsVector(t) && isPowerOfTwo(c):
		return f.Op(spirv.OpVectorTimesScalar, t, x, f.FloatConst(m.Arg(t, 0), 1/c))
	case op == spirv.OpVectorTimesScalar && f.isFloat(x, 1):
		return f.Splat(t, y)
	case op == spirv.OpFMul && m.IsVector(t):
		if scalar := f.SplatOf(y); scalar != ir.None {
			return f.Op(spirv.OpVectorTimesScalar, t, x, scalar)
		}
		if scalar := f.SplatOf(x); scalar != ir.None {
			return f.Op(spirv.OpVectorTimesScalar, t, y, scalar)
		}
	}
	return ir.None
}

// isPowerOfTwo reports whether x has a reciprocal that is exact and normal at every width.
func isPowerOfTwo(x float64) bool {
	fraction, exponent := math.Frexp(x)
	return math.Abs(fraction) == 0.5 && exponent > -13 && exponent < 15
}
