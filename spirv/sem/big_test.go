package sem

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/spirv"
)

// integers are the operands of an operation, read both ways.
type integers struct {
	a, b, c, x, y, z *big.Int // unsigned, then signed
	width            int
}

func bigInt() *big.Int { return new(big.Int) }

func power(n int) *big.Int { return bigInt().Lsh(big.NewInt(1), uint(n)) }

func asSigned(n *big.Int, width int) *big.Int {
	if width > 0 && n.Bit(width-1) == 1 {
		return bigInt().Sub(n, power(width))
	}
	return n
}

func wrap(n *big.Int, width int) uint64 { return bigInt().Mod(n, power(width)).Uint64() }

func truth(b bool) *big.Int { return bigInt().SetUint64(bit(b)) }

func least(a, b *big.Int) *big.Int    { return []*big.Int{a, b}[bit(a.Cmp(b) > 0)] }
func greatest(a, b *big.Int) *big.Int { return []*big.Int{a, b}[bit(a.Cmp(b) < 0)] }

// reference is the mathematical result, or nil where there is none.
func (n integers) reference(op spirv.Op) *big.Int {
	r, width := bigInt(), big.NewInt(int64(n.width))
	switch name := op.String(); {
	case strings.Contains(name, "Div") || strings.Contains(name, "Mod") || strings.Contains(name, "Rem"):
		if n.b.Sign() == 0 || name[2] == 'S' && r.Quo(n.x, n.y).Cmp(power(n.width-1)) == 0 {
			return nil
		}
	case strings.Contains(name, "Shift") && n.b.Cmp(width) >= 0, strings.Contains(name, "Field") && r.Add(n.b, n.c).Cmp(width) > 0,
		op == spirv.GLSLUClamp && n.b.Cmp(n.c) > 0, op == spirv.GLSLSClamp && n.y.Cmp(n.z) > 0:
		return nil
	}
	field := func() *big.Int { return r.Mod(r.Rsh(n.a, uint(n.b.Uint64())), power(int(n.c.Int64()))) }
	switch op {
	case spirv.OpSNegate:
		return r.Neg(n.x)
	case spirv.OpIAdd:
		return r.Add(n.a, n.b)
	case spirv.OpISub:
		return r.Sub(n.a, n.b)
	case spirv.OpIMul:
		return r.Mul(n.a, n.b)
	case spirv.OpUDiv:
		return r.Quo(n.a, n.b)
	case spirv.OpSDiv:
		return r.Quo(n.x, n.y)
	case spirv.OpUMod:
		return r.Rem(n.a, n.b)
	case spirv.OpSRem:
		return r.Rem(n.x, n.y)
	case spirv.OpSMod:
		if r.Mod(n.x, n.y).Sign() != 0 && n.y.Sign() < 0 {
			r.Add(r, n.y)
		}
		return r
	case spirv.OpUConvert:
		return n.a
	case spirv.OpSConvert:
		return n.x
	case spirv.OpSelect:
		return []*big.Int{n.c, n.b}[n.a.Sign()]
	case spirv.OpIEqual, spirv.OpLogicalEqual:
		return truth(n.a.Cmp(n.b) == 0)
	case spirv.OpINotEqual, spirv.OpLogicalNotEqual:
		return truth(n.a.Cmp(n.b) != 0)
	case spirv.OpUGreaterThan:
		return truth(n.a.Cmp(n.b) > 0)
	case spirv.OpSGreaterThan:
		return truth(n.x.Cmp(n.y) > 0)
	case spirv.OpUGreaterThanEqual:
		return truth(n.a.Cmp(n.b) >= 0)
	case spirv.OpSGreaterThanEqual:
		return truth(n.x.Cmp(n.y) >= 0)
	case spirv.OpULessThan:
		return truth(n.a.Cmp(n.b) < 0)
	case spirv.OpSLessThan:
		return truth(n.x.Cmp(n.y) < 0)
	case spirv.OpULessThanEqual:
		return truth(n.a.Cmp(n.b) <= 0)
	case spirv.OpSLessThanEqual:
		return truth(n.x.Cmp(n.y) <= 0)
	case spirv.OpShiftRightLogical:
		return r.Rsh(n.a, uint(n.b.Uint64()))
	case spirv.OpShiftRightArithmetic:
		return r.Rsh(n.x, uint(n.b.Uint64()))
	case spirv.OpShiftLeftLogical:
		return r.Lsh(n.a, uint(n.b.Uint64()))
	case spirv.OpBitwiseOr, spirv.OpLogicalOr:
		return r.Or(n.a, n.b)
	case spirv.OpBitwiseXor:
		return r.Xor(n.a, n.b)
	case spirv.OpBitwiseAnd, spirv.OpLogicalAnd:
		return r.And(n.a, n.b)
	case spirv.OpNot, spirv.OpLogicalNot:
		return r.Not(n.a)
	case spirv.OpBitFieldUExtract:
		return field()
	case spirv.OpBitFieldSExtract:
		return asSigned(field(), int(n.c.Int64()))
	case spirv.OpBitReverse:
		reversed := bigInt()
		for i := range n.width {
			reversed.SetBit(reversed, n.width-1-i, n.a.Bit(i))
		}
		return reversed
	case spirv.OpBitCount:
		return big.NewInt(int64(strings.Count(n.a.Text(2), "1")))
	case spirv.GLSLSAbs:
		return r.Abs(n.x)
	case spirv.GLSLSSign:
		return big.NewInt(int64(n.x.Sign()))
	case spirv.GLSLUMin:
		return least(n.a, n.b)
	case spirv.GLSLSMin:
		return least(n.x, n.y)
	case spirv.GLSLUMax:
		return greatest(n.a, n.b)
	case spirv.GLSLSMax:
		return greatest(n.x, n.y)
	case spirv.GLSLUClamp:
		return least(greatest(n.a, n.b), n.c)
	case spirv.GLSLSClamp:
		return least(greatest(n.x, n.y), n.z)
	case spirv.GLSLFindILsb:
		return big.NewInt(int64(n.a.TrailingZeroBits()) - int64(1-n.a.Sign()))
	case spirv.GLSLFindUMsb:
		return big.NewInt(int64(n.a.BitLen() - 1))
	case spirv.GLSLFindSMsb:
		return big.NewInt(int64(greatest(n.x, r.Not(n.x)).BitLen() - 1))
	}
	panic("no reference for " + op.String())
}

func newIntegers(width int, a, b, c uint64) integers {
	n := integers{a: bigInt().SetUint64(a), b: bigInt().SetUint64(b), c: bigInt().SetUint64(c), width: width}
	n.x = asSigned(n.a, width)
	n.y = asSigned(n.b, width)
	n.z = asSigned(n.c, width)
	return n
}

// eachTriple varies as many operands as an operation has.
func eachTriple(edges []uint64, arity int, visit func(a, b, c uint64)) {
	count := func(operand int) int { return max(len(edges)*int(bit(operand < arity)), 1) }
	for _, a := range edges {
		for _, b := range edges[:count(1)] {
			for _, c := range edges[:count(2)] {
				visit(a, b, c)
			}
		}
	}
}

func TestIntegersAgreeWithMathBig(t *testing.T) {
	for _, op := range operations(func(op spirv.Op) bool { return familyOf(op) == integerFamily }) {
		for _, width := range []int{8, 16, 32, 64} {
			edges, resultWidth := integerEdges(width), width
			if strings.HasPrefix(op.String(), "OpLogical") {
				edges, width, resultWidth = []uint64{0, 1}, 1, 1
			} else if strings.HasSuffix(op.String(), "Convert") {
				resultWidth = 32
			}
			eachTriple(edges, Arity(op), func(a, b, c uint64) {
				got, status := Lane(op, resultWidth, width, a, b, c)
				want := newIntegers(width, a, b, c).reference(op)
				if want == nil && status != Undefined || want != nil && (status != Exact || got != wrap(want, resultWidth)) {
					t.Fatalf("%v/%d(%#x, %#x, %#x) = %#x (%v), want %v", op, width, a, b, c, got, status, want)
				}
			})
		}
	}
}

func TestExtendedArithmeticAgreesWithMathBig(t *testing.T) {
	for _, width := range []int{8, 16, 32, 64} {
		eachTriple(integerEdges(width), 2, func(a, b, _ uint64) {
			n := newIntegers(width, a, b, 0)
			for op, want := range map[spirv.Op]*big.Int{
				spirv.OpIAddCarry: bigInt().Add(n.a, n.b), spirv.OpISubBorrow: bigInt().Mod(bigInt().Sub(n.a, n.b), power(width+1)),
				spirv.OpUMulExtended: bigInt().Mul(n.a, n.b), spirv.OpSMulExtended: bigInt().Mul(n.x, n.y),
			} {
				if low, high := extended(op, width, a, b); low != wrap(want, width) || high != wrap(bigInt().Rsh(want, uint(width)), width) {
					t.Fatalf("%v/%d(%#x, %#x) = %#x, %#x, want %v", op, width, a, b, low, high, want)
				}
			}
		})
	}
}

// nearest searches the floats of a width for the one closest to x, preferring the even one.
func nearest(x *big.Rat, width int) uint64 {
	magnitude := new(big.Rat).Abs(x)
	valueOf := func(lane uint64) *big.Rat {
		if lane == infinity(width) { // where the next float would be
			return new(big.Rat).SetInt(power(int(lane>>(significandBits(width)-1))/2 + 1))
		}
		return new(big.Rat).SetFloat64(Float(lane, width))
	}
	low, high := uint64(0), infinity(width)
	for high-low > 1 {
		if middle := low + (high-low)/2; valueOf(middle).Cmp(magnitude) <= 0 {
			low = middle
		} else {
			high = middle
		}
	}
	side := new(big.Rat).Add(magnitude, magnitude).Cmp(new(big.Rat).Add(valueOf(low), valueOf(high)))
	if side > 0 || side == 0 && low%2 == 1 {
		low = high
	}
	return low | SignBit(width)*bit(x.Sign() < 0)
}

func rational(lane uint64, width int) *big.Rat { return new(big.Rat).SetFloat64(Float(lane, width)) }

func TestFloatArithmeticAgreesWithMathBig(t *testing.T) {
	references := map[spirv.Op]func(r, x, y *big.Rat) *big.Rat{
		spirv.OpFAdd: (*big.Rat).Add, spirv.OpFSub: (*big.Rat).Sub, spirv.OpFMul: (*big.Rat).Mul, spirv.OpFDiv: (*big.Rat).Quo,
	}
	for _, width := range []int{16, 32, 64} {
		eachTriple(floatEdges(width), 2, func(a, b, _ uint64) {
			x, y := rational(a, width), rational(b, width)
			for op, reference := range references {
				if x == nil || y == nil || op == spirv.OpFDiv && y.Sign() == 0 {
					continue
				}
				got, _ := Lane(op, width, width, a, b, 0)
				want := reference(new(big.Rat), x, y)
				if want.Sign() == 0 && Float(got, width) != 0 || want.Sign() != 0 && got != nearest(want, width) {
					t.Fatalf("%v/%d(%v, %v) = %v", op, width, x, y, Float(got, width))
				}
			}
		})
	}
}

func TestConversionsAgreeWithMathBig(t *testing.T) {
	check := func(op spirv.Op, to, from int, a, want uint64, defined bool) {
		if got, status := Lane(op, to, from, a, 0, 0); defined && (got != want || status != Exact) || !defined && status != Undefined {
			t.Fatalf("%v from %d to %d bits: %#x gives %#x (%v), want %#x (defined: %v)", op, from, to, a, got, status, want, defined)
		}
	}
	for _, float := range []int{16, 32, 64} {
		for _, integer := range []int{8, 16, 32, 64} {
			// The last two are just above a tie, which rounding twice would miss.
			for _, a := range append(integerEdges(integer), (1<<62+1<<38+1)&Mask(integer), (1<<63+1<<10+1)&Mask(integer)) {
				n := newIntegers(integer, a, 0, 0)
				check(spirv.OpConvertUToF, float, integer, a, nearest(new(big.Rat).SetInt(n.a), float), true)
				check(spirv.OpConvertSToF, float, integer, a, nearest(new(big.Rat).SetInt(n.x), float), true)
			}
			for _, a := range floatEdges(float) {
				whole := power(100)
				if x := rational(a, float); x != nil {
					whole.Quo(x.Num(), x.Denom())
				}
				n := newIntegers(integer, wrap(whole, integer), 0, 0)
				check(spirv.OpConvertFToU, integer, float, a, n.a.Uint64(), n.a.Cmp(whole) == 0)
				check(spirv.OpConvertFToS, integer, float, a, n.a.Uint64(), n.x.Cmp(whole) == 0)
			}
		}
		for _, a := range append(floatEdges(64), math.Float64bits(65519.99), math.Float64bits(65520), math.Float64bits(0x1.0020000001p0),
			math.Float64bits(0x1.8p-24)) {
			if x := rational(a, 64); x != nil && x.Sign() != 0 {
				check(spirv.OpFConvert, float, 64, a, nearest(x, float), true)
			}
		}
	}
}
