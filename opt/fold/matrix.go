package fold

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Compilers whose matrices have rows where SPIR-V's have columns leave transpositions behind, some lane by lane.

// transposition finds a matrix whose columns take the same lane of some vectors each.
//
//	mat(vec(a.x, b.x), vec(a.y, b.y))  =>  transpose(mat(a, b))
func (f *Folder) transposition(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	columns, rows := m.Count(t), m.Count(m.Arg(t, 0))
	if max(columns, rows) > maxLanes {
		return ir.None
	}
	var sources [maxLanes]ir.ID
	for i, column := range m.Args(v) {
		if !f.is(column, spirv.OpCompositeConstruct) {
			return ir.None
		}
		for row := range rows {
			l := f.laneOf(column, uint32(row))
			if l.vector == ir.None || l.index != uint32(i) || i > 0 && l.vector != sources[row] {
				return ir.None
			}
			sources[row] = l.vector
		}
	}
	rowType, picks := m.Vector(m.Scalar(m.Arg(t, 0)), columns), [maxLanes]uint32{0, 1, 2, 3}
	for row, source := range sources[:rows] {
		if m.Type(source) != rowType {
			sources[row] = f.OpLits(spirv.OpVectorShuffle, rowType, []ir.ID{source, source}, picks[:columns])
		}
	}
	return f.Op(spirv.OpTranspose, t, f.Op(spirv.OpCompositeConstruct, m.Matrix(rowType, rows), sources[:rows]...))
}

// transposedProduct swaps the factors of a product in place of transposing them. Each sum keeps its terms and their order.
func (f *Folder) transposedProduct(v ir.ID) ir.ID {
	m, t := f.M, f.M.Type(v)
	x, y := f.args2(v)
	switch op := m.Op(v); {
	case m.Has(v, ir.NoContraction) || m.Traits&ir.HasInvariant != 0: // a driver may fuse the two forms differently
	case op == spirv.OpVectorTimesMatrix && f.is(y, spirv.OpTranspose):
		return f.Op(spirv.OpMatrixTimesVector, t, m.Arg(y, 0), x)
	case op == spirv.OpMatrixTimesVector && f.is(x, spirv.OpTranspose):
		return f.Op(spirv.OpVectorTimesMatrix, t, y, m.Arg(x, 0))
	case op == spirv.OpMatrixTimesMatrix && f.is(x, spirv.OpTranspose) && f.is(y, spirv.OpTranspose):
		flipped := m.Matrix(m.Arg(m.Type(m.Arg(y, 0)), 0), m.Count(m.Type(m.Arg(x, 0))))
		return f.Op(spirv.OpTranspose, t, f.Op(op, flipped, m.Arg(y, 0), m.Arg(x, 0)))
	}
	return ir.None
}

// transposedLane finds a lane of a transposed matrix's column in the matrix itself.
func (f *Folder) transposedLane(column ir.ID, lane uint32) ir.ID {
	m, matrix := f.M, f.M.Arg(column, 0)
	if !f.is(matrix, spirv.OpTranspose) {
		return ir.None
	}
	return f.Extract(m.Arg(matrix, 0), lane, m.Lit(column, 0))
}
