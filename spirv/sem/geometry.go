package sem

import (
	"math"
	"math/bits"

	"github.com/shaderopt/shaderopt/spirv"
)

type floats [MaxLanes]float64

func (f *floats) load(v *Value) {
	for i, lane := range v.Lanes {
		f[i] = Float(lane, v.Width)
	}
}

// geometry computes the operations that mix the lanes of float vectors and matrices. A GPU may sum
// in any order; here it is from the first lane to the last.
func geometry(op spirv.Op, result Value, a, b, c *Value) Status {
	var x, y, z, out floats
	x.load(a)
	y.load(b)
	z.load(c)
	p, n, status := precision(a.Width), len(a.Lanes), Approximate
	switch op {
	case spirv.OpDot:
		out[0] = p.dot(&x, &y, n)
	case spirv.OpOuterProduct:
		p.product(out[:len(result.Lanes)], &x, &y, n, 1)
		status = Exact
	case spirv.OpVectorTimesMatrix:
		p.product(out[:len(result.Lanes)], &x, &y, 1, n)
	case spirv.OpMatrixTimesVector, spirv.OpMatrixTimesMatrix:
		p.product(out[:len(result.Lanes)], &x, &y, a.Rows, n/a.Rows)
	case spirv.GLSLDeterminant:
		out[0] = p.minor(&x, a.Rows, 0, 0)
	case spirv.GLSLMatrixInverse:
		determinant := p.minor(&x, a.Rows, 0, 0)
		for i := range n {
			row, column := i%a.Rows, i/a.Rows
			out[i] = p.minor(&x, a.Rows, 1<<column, 1<<row) / determinant
			if (row+column)%2 == 1 {
				out[i] = -out[i]
			}
		}
		status = undefinedIf(determinant == 0, status)
	case spirv.GLSLLength:
		out[0] = p.length(&x, n)
	case spirv.GLSLDistance:
		for i := range n {
			x[i] = p.sub(x[i], y[i])
		}
		out[0] = p.length(&x, n)
	case spirv.GLSLNormalize:
		length := p.length(&x, n)
		for i := range n {
			out[i] = x[i] / length
		}
		status = undefinedIf(length == 0, status)
	case spirv.GLSLCross:
		for i := range 3 {
			j, k := (i+1)%3, (i+2)%3
			out[i] = p.mul(x[j], y[k]) - p.mul(y[j], x[k])
		}
	case spirv.GLSLFaceForward:
		out = x
		if !(p.dot(&z, &y, n) < 0) {
			for i := range n {
				out[i] = -x[i]
			}
		}
	case spirv.GLSLReflect:
		twice := p.mul(2, p.dot(&y, &x, n))
		for i := range n {
			out[i] = x[i] - p.mul(twice, y[i])
		}
	case spirv.GLSLRefract:
		eta, cosine := p.round(z[0]), p.dot(&y, &x, n)
		if k := p.sub(1, p.mul(p.mul(eta, eta), p.sub(1, p.mul(cosine, cosine)))); !(k < 0) {
			along := p.add(p.mul(eta, cosine), p.round(math.Sqrt(k)))
			for i := range n {
				out[i] = p.mul(eta, x[i]) - p.mul(along, y[i])
			}
		}
	default:
		return Unsupported
	}
	for i := range result.Lanes {
		result.Lanes[i], status = roundTo(result.Width, out[i], status)
	}
	return status
}

func (p precision) dot(x, y *floats, n int) float64 {
	var sum [1]float64
	p.product(sum[:], x, y, 1, n)
	return sum[0]
}

func (p precision) length(x *floats, n int) float64 {
	if n == 1 {
		return math.Abs(x[0])
	}
	return p.round(math.Sqrt(p.dot(x, x, n)))
}

// product multiplies x, which has the given rows and inner columns, by y.
func (p precision) product(out []float64, x, y *floats, rows, inner int) {
	for i := range out {
		row, column := i%rows, i/rows
		out[i] = p.mul(x[row], y[column*inner])
		for k := 1; k < inner; k++ {
			out[i] = p.add(out[i], p.mul(x[k*rows+row], y[column*inner+k]))
		}
	}
}

// minor is the determinant of a square matrix without the rows and columns in two bit sets.
func (p precision) minor(m *floats, size int, withoutRows, withoutColumns uint) float64 {
	column := bits.TrailingZeros(^withoutColumns)
	if column >= size {
		return 1
	}
	sum, sign := 0.0, 1.0
	for row := range size {
		if withoutRows>>row&1 == 0 {
			rest := p.minor(m, size, withoutRows|1<<row, withoutColumns|1<<column)
			sum, sign = p.add(sum, p.mul(mul(sign, m[column*size+row]), rest)), -sign
		}
	}
	return sum
}
