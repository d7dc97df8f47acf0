package lower

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// NestedMatrices loads a matrix of two rows column by column, if it lies in a structure within a structure of a uniform
// buffer. naga 30 crashes on any other access to one, and passes make such accesses out of a copy of the inner structure.
//
//	u.sprite.m     =>  mat2x2(u.sprite.m[0], u.sprite.m[1])
//	u.sprite.m[i]  =>  select(u.sprite.m[0], u.sprite.m[1], i == 1)
func NestedMatrices(m *ir.Module) {
	for _, f := range m.Functions {
		for v := range m.Inside(f) {
			// The writer may join an extraction to its load.
			isMatrixPart := m.Op(v) == spirv.OpCompositeExtract && m.Op(m.Type(v)) == spirv.OpTypeMatrix
			if (isMatrixPart || m.Op(v) == spirv.OpLoad) && isFromUniform(m, v) {
				loadByColumns(m, v)
			}
		}
	}
}

// isFromUniform reports whether a value is loaded from a uniform buffer, or is a part of one that is.
func isFromUniform(m *ir.Module, v ir.ID) bool {
	for m.Op(v) == spirv.OpCompositeExtract {
		v = m.Arg(v, 0)
	}
	return m.Op(v) == spirv.OpLoad && m.StorageClass(m.Arg(v, 0)) == spirv.StorageClassUniform
}

// loadByColumns rewrites a value that is such a matrix or a part of one, and leaves any other alone.
func loadByColumns(m *ir.Module, load ir.ID) {
	var storage [16]ir.ID
	path := appendPath(m, storage[:0], load)
	matrix, length := nestedMatrix(m, path)
	if matrix == ir.None || length < len(path) && m.IsConstant(path[length]) {
		return
	}
	b, columnType := m.Before(load), m.Arg(matrix, 0)
	columns := make([]ir.ID, m.Count(matrix))
	for i := range columns {
		operands := append(slices.Clone(path[:length]), m.Uint(uint32(i)))
		pointer := b.Emit(spirv.OpAccessChain, m.Pointer(spirv.StorageClassUniform, columnType), operands...)
		columns[i] = b.Emit(spirv.OpLoad, columnType, pointer)
	}
	if length == len(path) {
		rewrite.Turn(m, load, spirv.OpCompositeConstruct, columns...)
		return
	}
	value, index := columns[0], path[length]
	for i := 1; i < len(columns); i++ {
		isChosen := b.Emit(spirv.OpIEqual, m.BoolType(), index, m.Const(m.Type(index), uint64(i)))
		both := b.Emit(spirv.OpCompositeConstruct, m.Vector(m.BoolType(), 2), isChosen, isChosen)
		value = b.Emit(spirv.OpSelect, columnType, both, columns[i], value)
	}
	if length+1 < len(path) {
		value = b.Emit(spirv.OpVectorExtractDynamic, m.Type(load), value, path[length+1])
	}
	m.Become(load, value)
}

// appendPath adds the variable or parameter that a value or a pointer comes from, and then the indices that lead from there.
func appendPath(m *ir.Module, path []ir.ID, v ir.ID) []ir.ID {
	switch op := m.Op(v); {
	case op == spirv.OpCompositeExtract:
		path = appendPath(m, path, m.Arg(v, 0))
		for _, index := range m.Lits(v) {
			path = append(path, m.Uint(index))
		}
		return path
	case op == spirv.OpLoad || op == spirv.OpCopyObject || ir.IsAccessChain(op):
		return append(appendPath(m, path, m.Arg(v, 0)), m.Args(v)[1:]...)
	}
	return append(path, v)
}

// nestedMatrix finds such a matrix on a path. It returns its type, or None, and the length of the path up to it.
func nestedMatrix(m *ir.Module, path []ir.ID) (matrix ir.ID, length int) {
	t, isNested := m.Pointee(path[0]), false
	for i := 1; i < len(path); i++ {
		isMember := m.Op(t) == spirv.OpTypeStruct
		t = rewrite.Indexed(m, t, path[i:i+1])
		if isNested && isMember && m.Op(t) == spirv.OpTypeMatrix && m.Lanes(m.Arg(t, 0)) == 2 {
			return t, i + 1
		}
		isNested = isNested || isMember && m.Op(t) == spirv.OpTypeStruct
	}
	return ir.None, 0
}
