package interp

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// Noise says which float results a run disturbs by a few units in the last place. An output that
// moves under noise is one that the shader does not pin down. A disturbed operation that overflows or
// meets a NaN has an undefined result.
type Noise uint8

// Each level includes those before it.
const (
	NoNoise       Noise = iota
	BuiltInNoise        // the operations whose precision the APIs leave open
	RoundingNoise       // every operation that rounds
	FastMathNoise       // the sign of zero, infinities, and numbers near the ends of the range
)

// reach is how many units in the last place noise may move a result.
const reach = 4

// disturb adds noise to a cell that op has just computed from some others.
func (t *thread) disturb(op spirv.Op, status sem.Status, at int, operands ...int) {
	if t.Noise == BuiltInNoise && (status == sem.Exact || isArithmetic(op)) {
		return
	}
	// An infinity is only dependable if it comes from a division by zero or was there before.
	dependable, meetsNaN := op == spirv.OpFDiv && t.float(operands[1]) == 0, t.isNaN(at)
	for _, cell := range operands {
		dependable = dependable || t.isInfinite(cell)
		meetsNaN = meetsNaN || t.isNaN(cell)
	}
	if meetsNaN || t.isInfinite(at) && !dependable || dependable && t.Noise == FastMathNoise {
		t.undefined[at] = true
	}
	if t.Noise == FastMathNoise && (t.isExtreme(at) || slices.ContainsFunc(operands, t.isExtreme)) {
		t.undefined[at] = true
	}
	if t.undefined[at] || t.scalars[at].Kind != Float || t.isInfinite(at) {
		return
	}
	if op == spirv.GLSLFMix && t.Noise == FastMathNoise && t.bits[operands[0]] == t.bits[operands[1]] {
		t.bits[at] = t.bits[operands[0]] // as x + (y-x)*a gives it, where the defining formula may be far off
		return
	}
	if t.Noise == FastMathNoise && t.scalars[at].Width >= 32 {
		t.blur(op, at, operands)
	}
	sign := sem.SignBit(int(t.scalars[at].Width))
	switch magnitude := t.bits[at] &^ sign; {
	case magnitude == 0 && (t.Noise == FastMathNoise || status != sem.Exact):
		t.bits[at] ^= sign & t.random()
	case magnitude <= reach:
	case status != sem.Exact, isArithmetic(op) && magnitude&0x3f != 0: // a short number was not rounded
		t.bits[at] += t.random()%(2*reach+1) - reach
	}
}

// blur is for the functions whose error does not shrink with their result. An angle is rounded once more on its way into
// turns, and a hyperbolic tangent is a difference from one.
func (t *thread) blur(op spirv.Op, at int, operands []int) {
	width, scale := int(t.scalars[at].Width), 1.0
	switch op {
	case spirv.GLSLSin, spirv.GLSLCos:
		scale = max(1, math.Abs(t.float(operands[0])))
	case spirv.GLSLTanh:
	default:
		return
	}
	share := float64(t.random()%9)/4 - 1
	t.bits[at] = sem.FloatBits(t.float(at)+float64(share*reach*scale*0x1p-24), width)
}

// shaken is a copy of some floats with noise in each. It is for a matrix to be inverted, which may be so nearly singular that
// the rounding of every step is magnified.
func (t *thread) shaken(floats []uint64) []uint64 {
	floats = slices.Clone(floats)
	for i, bits := range floats {
		if bits&0xff > reach && bits&0xff < 0xff-reach { // nothing is carried, so a zero or an infinity stays one
			floats[i] += t.random()%(2*reach+1) - reach
		}
	}
	return floats
}

func isArithmetic(op spirv.Op) bool {
	switch op {
	case spirv.OpFAdd, spirv.OpFSub, spirv.OpFMul, spirv.OpVectorTimesScalar, spirv.OpMatrixTimesScalar:
		return true
	}
	return false
}

func (t *thread) isNaN(at int) bool { return t.scalars[at].Kind == Float && math.IsNaN(t.float(at)) }

// isExtreme reports whether a float is so large or so small that regrouping its arithmetic may overflow or underflow.
func (t *thread) isExtreme(at int) bool {
	if t.scalars[at].Kind != Float {
		return false
	}
	size := math.Abs(t.float(at))
	if t.scalars[at].Width == 16 {
		return size > 0x1p13
	}
	return size > 0x1p62 || size < 0x1p-62 && size != 0 // it may be squared
}

func (t *thread) anyExtreme(at, count int) bool {
	for i := range count {
		if t.isExtreme(at + i) {
			return true
		}
	}
	return false
}

func (t *thread) isInfinite(at int) bool {
	return t.scalars[at].Kind == Float && math.IsInf(t.float(at), 0)
}

// Mix scrambles a number. Hashes and random streams are made from it.
func Mix(x uint64) uint64 {
	x = (x + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>29) * 0x94d049bb133111eb
	return x ^ x>>32
}

func (m *machine) random() uint64 {
	m.Seed++
	return Mix(m.Seed)
}

// garbage is the value that something undefined gets in place of zero.
func (m *machine) garbage(s Scalar) uint64 {
	switch {
	case !m.Garbage || s.Kind > Float:
		return 0
	case s.Kind == Float:
		return sem.FloatBits(float64(m.random()%4096)/64-20.25, int(s.Width))
	}
	return (m.random()%96 - 24) & sem.Mask(int(s.Width))
}

// forget makes cells undefined.
func (t *thread) forget(at, count int) {
	for i := at; i < at+count; i++ {
		t.set(i, t.garbage(t.scalars[i]), true)
	}
}

// spoil makes a cell undefined. Unless the run wants garbage, it keeps the likely value that it has.
func (t *thread) spoil(at int) {
	if t.undefined[at] = true; t.Garbage {
		t.forget(at, 1)
	}
}
