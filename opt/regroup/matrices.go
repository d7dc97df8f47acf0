package regroup

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A product of two matrices costs as much as one of them times a vector for each column. So a vector goes through a chain
// of matrices one by one, unless their product is needed anyway or serves many vectors.
//
//	P * V * M * v  =>  P * (V * (M * v))

// countProduct records the uses of matrices that regrouping could remove.
func (r *Regrouper) countProduct(v ir.ID) {
	m := r.m
	for _, arg := range m.Args(v) {
		if m.Op(m.Type(arg)) != spirv.OpTypeMatrix {
			continue
		}
		*r.products.At(arg)++
		if whole := r.cornerOf(arg); whole != ir.None && r.products.Get(arg) == 1 {
			*r.products.At(whole) += uint16(m.NumArgs(arg)) // the extract of each column
		}
	}
}

// cornerOf matches the first rows and columns of a larger matrix, as mat3(m) makes, and gives that one.
func (r *Regrouper) cornerOf(matrix ir.ID) (whole ir.ID) {
	m := r.m
	if m.Op(matrix) != spirv.OpCompositeConstruct {
		return ir.None
	}
	for i, column := range m.Args(matrix) {
		if m.Op(column) == spirv.OpVectorShuffle && isPrefix(m.Lits(column)) {
			column = m.Arg(column, 0)
		}
		if m.Op(column) != spirv.OpCompositeExtract || len(m.Lits(column)) != 1 || int(m.Lit(column, 0)) != i {
			return ir.None
		}
		if i > 0 && m.Arg(column, 0) != whole || m.Op(m.Arg(column, 0)) != spirv.OpMatrixTimesMatrix {
			return ir.None
		}
		whole = m.Arg(column, 0)
	}
	if m.Lanes(m.Arg(m.Type(matrix), 0)) > m.Lanes(m.Arg(m.Type(whole), 0)) {
		return ir.None
	}
	return whole
}

func isPrefix(lanes []uint32) bool {
	for i, lane := range lanes {
		if int(lane) != i {
			return false
		}
	}
	return true
}

// dissolves reports whether a matrix is a product that goes once all its users are regrouped, and is dearer than that.
func (r *Regrouper) dissolves(matrix, vector ir.ID) bool {
	m, users := r.m, r.uses.Of(matrix)
	if m.Op(matrix) != spirv.OpMatrixTimesMatrix || !r.isFree(matrix) || int(r.products.Get(matrix)) != users {
		return false
	}
	// A product that is invariant in a loop around the vector is computed once for all trips.
	if (r.rank(matrix)-1)/2 < (max(1, r.rank(vector))-1)/2 {
		return false
	}
	return users <= target.MostMatrixUsers
}

func (r *Regrouper) matrixProduct(v ir.ID) ir.ID {
	m := r.m
	matrix, vector, onLeft := m.Arg(v, 0), m.Arg(v, 1), true
	if m.Op(v) == spirv.OpVectorTimesMatrix {
		matrix, vector, onLeft = vector, matrix, false
	}
	whole := r.cornerOf(matrix)
	switch {
	case r.dissolves(matrix, vector):
		return r.apply(matrix, vector, onLeft, 0)
	case m.Op(matrix) == spirv.OpMatrixTimesScalar && r.uses.Of(matrix) == 1 && r.isFree(matrix):
		return r.times(r.apply(m.Arg(matrix, 0), vector, onLeft, 0), m.Arg(matrix, 1))
	case whole != ir.None && r.dissolves(whole, vector):
		// The vector is padded with zeros, which a driver folds, and the lanes that the corner lacks are dropped.
		lanes := m.Count(m.Type(whole))
		if !onLeft {
			lanes = m.Lanes(m.Arg(m.Type(whole), 0))
		}
		return r.resize(r.apply(whole, r.resize(vector, lanes), onLeft, 0), m.Lanes(m.Type(v)))
	}
	return ir.None
}

// resize gives a vector's first lanes, or pads it with zeros.
func (r *Regrouper) resize(vector ir.ID, lanes int) ir.ID {
	m := r.m
	scalar := m.Scalar(m.Type(vector))
	parts := make([]ir.ID, lanes)
	for i := range parts {
		parts[i] = m.Null(scalar)
		if i < m.Lanes(m.Type(vector)) {
			parts[i] = r.f.Extract(vector, uint32(i))
		}
	}
	return r.f.Op(spirv.OpCompositeConstruct, m.Vector(scalar, lanes), parts...)
}

// apply multiplies a vector by a matrix that stands on its left or its right, through the factors of that.
func (r *Regrouper) apply(matrix, vector ir.ID, onLeft bool, depth int) ir.ID {
	m, t := r.m, r.m.Type(matrix)
	if depth < target.DeepestMatrixChain && r.dissolves(matrix, vector) {
		near, far := m.Arg(matrix, 0), m.Arg(matrix, 1)
		if onLeft {
			near, far = far, near
		}
		return r.apply(far, r.apply(near, vector, onLeft, depth+1), onLeft, depth+1)
	}
	if onLeft {
		return r.f.Op(spirv.OpMatrixTimesVector, m.Arg(t, 0), matrix, vector)
	}
	return r.f.Op(spirv.OpVectorTimesMatrix, m.Vector(m.Scalar(t), m.Count(t)), vector, matrix)
}

// isConstantTransform matches a vector times a constant matrix, on either side, that only this expression uses.
func (r *Regrouper) isConstantTransform(v ir.ID) bool {
	switch m := r.m; m.Op(v) {
	case spirv.OpMatrixTimesVector:
		return m.IsConstant(m.Arg(v, 0)) && r.isPart(v)
	case spirv.OpVectorTimesMatrix:
		return m.IsConstant(m.Arg(v, 1)) && r.isPart(v)
	}
	return false
}

// scaleMatrix moves a constant factor into the matrix of such a transform, as each octave of a noise function allows.
//
//	M * v * 2.02  =>  (M * 2.02) * v
func (r *Regrouper) scaleMatrix(transform, factor ir.ID) ir.ID {
	m := r.m
	operands, side := [2]ir.ID(m.Args(transform)), 0
	if m.Op(transform) == spirv.OpVectorTimesMatrix {
		side = 1
	}
	operands[side] = r.f.Op(spirv.OpMatrixTimesScalar, m.Type(operands[side]), operands[side], factor)
	if !m.IsConstant(operands[side]) {
		return ir.None // it overflowed
	}
	r.absorbed.Set(transform, true)
	return r.f.Op(m.Op(transform), m.Type(transform), operands[:]...)
}
