package sem

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/shaderopt/shaderopt/spirv"
)

func TestElementaryFunctionsAgreeWithPackageMath(t *testing.T) {
	unary := func(f func(float64) float64) func(x, _ float64) float64 {
		return func(x, _ float64) float64 { return f(x) }
	}
	references := map[spirv.Op]func(x, y float64) float64{
		spirv.GLSLSin: unary(math.Sin), spirv.GLSLCos: unary(math.Cos), spirv.GLSLTan: unary(math.Tan),
		spirv.GLSLAsin: unary(math.Asin), spirv.GLSLAcos: unary(math.Acos), spirv.GLSLAtan: unary(math.Atan),
		spirv.GLSLSinh: unary(math.Sinh), spirv.GLSLCosh: unary(math.Cosh), spirv.GLSLTanh: unary(math.Tanh),
		spirv.GLSLAsinh: unary(math.Asinh), spirv.GLSLAcosh: unary(math.Acosh), spirv.GLSLAtanh: unary(math.Atanh),
		spirv.GLSLExp: unary(math.Exp), spirv.GLSLExp2: unary(math.Exp2),
		spirv.GLSLLog: unary(math.Log), spirv.GLSLLog2: unary(math.Log2),
		spirv.GLSLAtan2: math.Atan2, spirv.GLSLPow: math.Pow,
	}
	for op, reference := range references {
		random := rand.New(rand.NewPCG(1, uint64(op)))
		draw := func() float64 { return math.Ldexp(random.Float64()*2-1, random.IntN(24)-16) }
		for range 5000 {
			x, y := draw(), draw()
			lane, status := Lane(op, 64, 64, math.Float64bits(x), math.Float64bits(y), 0)
			got, want := Float(lane, 64), reference(x, y)
			if status == Undefined && math.IsNaN(want) || got == want {
				continue
			}
			if status != Approximate || !(math.Abs(got-want) <= 1e-12*math.Abs(want)) {
				t.Fatalf("%v(%v, %v) = %v (%v), want %v", op, x, y, got, status, want)
			}
		}
	}
}

func TestWholePowersAreExact(t *testing.T) {
	got := [...]float64{pow(10, 3), pow(2, -3), exp2(100), log2(1024), exp(0), log(1)}
	if got != [...]float64{1000, 0.125, 0x1p100, 10, 1, 0} {
		t.Errorf("got %v", got)
	}
}
