package read

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

var storageClasses = [...]uint32{
	check.Function: spirv.StorageClassFunction, check.Private: spirv.StorageClassPrivate,
	check.Workgroup: spirv.StorageClassWorkgroup, check.Uniform: spirv.StorageClassUniform,
	check.Storage: spirv.StorageClassStorageBuffer, check.Immediate: spirv.StorageClassPushConstant,
	check.Handle: spirv.StorageClassUniformConstant,
}

// typeOf returns the type of a value.
func (r *Reader) typeOf(t check.Type) ir.ID {
	if r.types[t] == ir.None {
		r.types[t] = r.newType(t)
	}
	return r.types[t]
}

func (r *Reader) newType(t check.Type) ir.ID {
	m, info := r.m, &r.src.Types[t]
	switch info.Kind {
	case check.Scalar:
		switch {
		case t == check.Bool:
			return m.BoolType()
		case t.IsFloat():
			return m.FloatType(uint32(t.Width()))
		}
		return m.IntType(32, t == check.I32)
	case check.Vector:
		return m.Vector(r.typeOf(info.Elem), t.Rows())
	case check.Matrix:
		return m.Matrix(r.typeOf(info.Elem), t.Columns())
	case check.Array:
		return m.Unique(r.newArray(r.typeOf(info.Elem), info.Count, info.Node))
	case check.Struct:
		return m.Unique(r.newStruct(t, r.typeOf))
	case check.Pointer:
		return m.Pointer(storageClasses[info.Space], r.typeOf(info.Elem))
	case check.Atomic:
		return r.form.marked(r.typeOf(info.Elem), wgsl.DecorationAtomic)
	case check.Sampler:
		sampler := m.Intern(spirv.OpTypeSampler, ir.None, nil, nil)
		if info.Comparison {
			return r.form.marked(sampler, wgsl.DecorationComparison)
		}
		return sampler
	case check.Texture:
		return r.form.textureType(info)
	}
	return m.Void()
}

// newArray makes an array type that is not yet interned. Its size is count, or size, or unknown.
func (r *Reader) newArray(elem ir.ID, count uint32, size nodeID) ir.ID {
	switch {
	case size != 0:
		return r.m.New(spirv.OpTypeArray, ir.None, []ir.ID{elem, r.extent(size)}, nil)
	case count != 0:
		return r.m.New(spirv.OpTypeArray, ir.None, []ir.ID{elem, r.m.Uint(count)}, nil)
	}
	return r.m.New(spirv.OpTypeRuntimeArray, ir.None, []ir.ID{elem}, nil)
}

// newStruct makes a structure type that is not yet interned.
func (r *Reader) newStruct(t check.Type, memberType func(check.Type) ir.ID) ir.ID {
	m, members, first := r.m, r.src.Members(t), len(r.operands)
	for _, member := range members {
		r.push(memberType(member.Type))
	}
	s := m.New(spirv.OpTypeStruct, ir.None, r.pop(first), nil)
	for i, member := range members {
		m.SetMemberName(s, uint32(i), member.Name)
		r.form.decorateMember(s, uint32(i), member.Node)
	}
	if decl := r.src.Types[t].Node; decl != 0 {
		m.SetName(s, r.src.Word(decl))
	} else {
		m.SetName(s, r.src.ResultBuiltin(t).String()+"_result")
	}
	return s
}

type constant struct {
	t check.Type
	v check.Value
}

func (r *Reader) constant(t check.Type, v check.Value) ir.ID {
	typ, info := r.typeOf(t), &r.src.Types[t]
	switch {
	case info.Kind == check.Scalar:
		return r.m.Const(typ, r.src.Lanes(t, v)[0])
	case v == 0:
		return r.m.Null(typ)
	case info.Kind <= check.Matrix:
		return r.composite(t, v)
	}
	// The parts of an aggregate may be shared, so that it is far larger than its source.
	if r.constants[constant{t, v}] == ir.None {
		r.constants[constant{t, v}] = r.composite(t, v)
	}
	return r.constants[constant{t, v}]
}

func (r *Reader) composite(t check.Type, v check.Value) ir.ID {
	first := len(r.operands)
	for i := range int(r.src.Types[t].Count) {
		r.push(r.constant(r.src.ElementType(t, i), r.src.Element(t, v, i)))
	}
	return r.m.Composite(r.typeOf(t), r.pop(first))
}

// number returns the scalar or vector whose components are all x.
func (r *Reader) number(t check.Type, x float64) ir.ID {
	if t.IsFloat() {
		return r.m.Const(r.typeOf(t), sem.FloatBits(x, t.Width()))
	}
	return r.m.Const(r.typeOf(t), uint64(int64(x)))
}

func (r *Reader) uint(n uint32) ir.ID { return r.m.Const(r.typeOf(check.U32), uint64(n)) }
