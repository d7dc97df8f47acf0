package regroup

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A product of two matrices costs as much as one of them times a vector for each column. So a vector goes through a chain
// of matrices one by one, unless their product is needed anyway or serves many vectors.
//
//	P * V * M * v               =>  P * (V * (M * v))
//	mat3(transpose(V * M)) * n  =>  (vec4(n, 0) * V * M).xyz

// A demand says how far a matrix only serves to transform vectors.
type demand struct {
	uses    int // those that would go if each vector went through the matrix's own operands
	vectors int // how many vectors that would be
}

// findDemands goes from each product with a vector back through the matrices that it could do without.
func (r *Regrouper) findDemands() {
	m := r.m
	for _, v := range slices.Backward(r.code) {
		vectors := 1
		if op := m.Op(v); op != spirv.OpMatrixTimesVector && op != spirv.OpVectorTimesMatrix {
			if !r.dissolves(v) {
				continue
			}
			vectors = r.demands.Get(v).vectors
		}
		if whole := r.cornerOf(v); whole != ir.None {
			r.addDemand(whole, v, demand{m.NumArgs(v), vectors}) // each column is extracted
			continue
		}
		for _, arg := range m.Args(v) {
			r.addDemand(arg, v, demand{1, vectors})
		}
	}
}

func (r *Regrouper) addDemand(matrix, user ir.ID, more demand) {
	// A matrix that is invariant in a loop around its user is computed once for all trips.
	if r.m.Op(r.m.Type(matrix)) == spirv.OpTypeMatrix && r.trips(matrix) >= r.trips(user) {
		d := r.demands.At(matrix)
		d.uses += more.uses
		d.vectors += more.vectors
	}
}

// dissolves reports whether a matrix goes once all its users are regrouped, and is dearer than that.
func (r *Regrouper) dissolves(matrix ir.ID) bool {
	m, d := r.m, r.demands.Get(matrix)
	if d.uses == 0 || d.uses != r.uses.Of(matrix) || !r.isFree(matrix) {
		return false
	}
	switch m.Op(matrix) {
	case spirv.OpTranspose:
		return true
	case spirv.OpMatrixTimesMatrix:
		return d.vectors <= m.Count(m.Type(matrix))
	case spirv.OpMatrixTimesScalar:
		return d.vectors == 1
	case spirv.GLSLMatrixInverse:
		return d.vectors == 1 && m.Count(m.Type(matrix)) > 2 && m.Width(m.Type(matrix)) >= 32 && !m.Has(matrix, ir.Relaxed)
	}
	return r.cornerOf(matrix) != ir.None
}

// savesWork reports whether dissolving a matrix gets to any arithmetic, and not just to other views of one that stays.
func (r *Regrouper) savesWork(matrix ir.ID) bool {
	for range target.DeepestMatrixChain {
		switch {
		case !r.dissolves(matrix):
			return false
		case r.m.Op(matrix) == spirv.OpTranspose:
			matrix = r.m.Arg(matrix, 0)
		case r.m.Op(matrix) == spirv.OpCompositeConstruct:
			matrix = r.cornerOf(matrix)
		default:
			return true
		}
	}
	return false
}

// cornerOf matches the first rows and columns of a larger matrix, as mat3(m) makes, and gives that one.
func (r *Regrouper) cornerOf(matrix ir.ID) (whole ir.ID) {
	m := r.m
	if m.Op(matrix) != spirv.OpCompositeConstruct || m.Op(m.Type(matrix)) != spirv.OpTypeMatrix {
		return ir.None
	}
	for i, column := range m.Args(matrix) {
		if m.Op(column) == spirv.OpVectorShuffle && isPrefix(m.Lits(column)) {
			column = m.Arg(column, 0)
		}
		if m.Op(column) != spirv.OpCompositeExtract || len(m.Lits(column)) != 1 || int(m.Lit(column, 0)) != i {
			return ir.None
		}
		if i > 0 && m.Arg(column, 0) != whole || m.Op(m.Type(m.Arg(column, 0))) != spirv.OpTypeMatrix {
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

func (r *Regrouper) matrixProduct(v ir.ID) ir.ID {
	m := r.m
	matrix, vector, onLeft := m.Arg(v, 0), m.Arg(v, 1), true
	if m.Op(v) == spirv.OpVectorTimesMatrix {
		matrix, vector, onLeft = vector, matrix, false
	}
	if !r.savesWork(matrix) {
		return ir.None
	}
	return r.apply(matrix, vector, onLeft, 0)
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

// apply multiplies a vector by a matrix that stands on its left or its right, through what that is made of.
func (r *Regrouper) apply(matrix, vector ir.ID, onLeft bool, depth int) ir.ID {
	m := r.m
	if depth >= target.DeepestMatrixChain || !r.savesWork(matrix) {
		t := m.Vector(m.Scalar(m.Type(matrix)), r.lanesGiven(matrix, onLeft))
		if onLeft {
			return r.f.Op(spirv.OpMatrixTimesVector, t, matrix, vector)
		}
		return r.f.Op(spirv.OpVectorTimesMatrix, t, vector, matrix)
	}
	first := m.Arg(matrix, 0)
	switch m.Op(matrix) {
	case spirv.OpTranspose:
		return r.apply(first, vector, !onLeft, depth+1)
	case spirv.OpMatrixTimesScalar:
		return r.times(r.apply(first, vector, onLeft, depth+1), m.Arg(matrix, 1))
	case spirv.GLSLMatrixInverse:
		return r.solve(first, vector, onLeft)
	case spirv.OpMatrixTimesMatrix:
		near, far := first, m.Arg(matrix, 1)
		if onLeft {
			near, far = far, near
		}
		return r.apply(far, r.apply(near, vector, onLeft, depth+1), onLeft, depth+1)
	}
	// The vector is padded with zeros, which a driver folds, and the lanes that the corner lacks are dropped.
	whole := r.cornerOf(matrix)
	padded := r.resize(vector, r.lanesGiven(whole, !onLeft))
	return r.resize(r.apply(whole, padded, onLeft, depth+1), r.lanesGiven(matrix, onLeft))
}

// lanesGiven is the size of a matrix's product with a vector.
func (r *Regrouper) lanesGiven(matrix ir.ID, onLeft bool) int {
	if onLeft {
		return r.m.Lanes(r.m.Arg(r.m.Type(matrix), 0))
	}
	return r.m.Count(r.m.Type(matrix))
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
