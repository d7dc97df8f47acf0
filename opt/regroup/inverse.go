package regroup

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// solve multiplies a vector by the inverse of a matrix with three or four columns, without forming that. By Cramer's rule,
// each lane is the determinant of the matrix with the vector in place of one column, over that of the matrix itself.
func (r *Regrouper) solve(matrix, vector ir.ID, onLeft bool) ir.ID {
	m := r.m
	if !onLeft {
		matrix = r.f.Like(spirv.OpTranspose, matrix)
	}
	columns := make([]ir.ID, m.Count(m.Type(matrix)))
	for i := range columns {
		columns[i] = r.f.Extract(matrix, uint32(i))
	}
	determinants := r.determinants3
	if len(columns) == 4 {
		determinants = r.determinants4
	}
	lanes, whole := determinants(columns, vector)
	return r.times(r.f.Op(spirv.OpCompositeConstruct, m.Type(vector), lanes...), r.reciprocal(whole))
}

// determinants3 takes each as a triple product. Two cross products serve all four.
func (r *Regrouper) determinants3(columns []ir.ID, v ir.ID) (lanes []ir.ID, whole ir.ID) {
	a, b, c := columns[0], columns[1], columns[2]
	bc, av := r.cross(b, c), r.cross(a, v)
	return []ir.ID{r.dot(v, bc), r.dot(c, av), r.f.Like(spirv.OpFNegate, r.dot(b, av))}, r.dot(a, bc)
}

// A pair holds the six minors of two columns with four lanes: those without the last row, and those with it.
type pair struct{ upper, lower ir.ID }

// determinants4 expands each by the minors of the first two columns or of the last two, whichever the vector leaves alone.
func (r *Regrouper) determinants4(columns []ir.ID, v ir.ID) (lanes []ir.ID, whole ir.ID) {
	f := &r.f
	front, back := r.minors(columns[0], columns[1]), r.minors(columns[2], columns[3])
	for i, others := range [2]pair{back, front} {
		// This is at right angles to the vector and the other two columns.
		top := f.Like(spirv.OpFSub, r.cross(others.lower, r.resize(v, 3)), r.times(others.upper, f.Extract(v, 3)))
		normal := f.Op(spirv.OpCompositeConstruct, r.m.Type(v), top, r.dot(others.upper, r.resize(v, 3)))
		lanes = append(lanes, r.dot(columns[2*i+1], normal), f.Like(spirv.OpFNegate, r.dot(columns[2*i], normal)))
	}
	return lanes, f.Like(spirv.OpFAdd, r.dot(front.upper, back.lower), r.dot(back.upper, front.lower))
}

func (r *Regrouper) minors(a, b ir.ID) pair {
	topOfA, topOfB := r.resize(a, 3), r.resize(b, 3)
	lower := r.f.Like(spirv.OpFSub, r.times(topOfA, r.f.Extract(b, 3)), r.times(topOfB, r.f.Extract(a, 3)))
	return pair{r.cross(topOfA, topOfB), lower}
}

func (r *Regrouper) cross(a, b ir.ID) ir.ID { return r.f.Like(spirv.GLSLCross, a, b) }

func (r *Regrouper) dot(a, b ir.ID) ir.ID { return r.f.Op(spirv.OpDot, r.m.Scalar(r.m.Type(a)), a, b) }
