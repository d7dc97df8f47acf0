package resource

import (
	"errors"
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// FlattenArrays turns arrays of arrays of resources, which Vulkan lacks, into plain arrays.
// Each use must be an access chain that has an index for every dimension.
//
//	textures[i][j]  =>  textures[i*n + j]
func FlattenArrays(m *ir.Module) error {
	nested := slices.DeleteFunc(slices.Clone(m.Globals), func(v ir.ID) bool {
		return m.Decoration(v, spirv.DecorationBinding) == ir.None || !rewrite.IsArray(m, m.Pointee(v)) ||
			!rewrite.IsArray(m, m.Arg(m.Pointee(v), 0))
	})
	if len(nested) == 0 {
		return nil
	}
	users := directUsers(m)
	for _, v := range nested {
		if !flatten(m, v, users[v]) {
			return errors.New(rewrite.Describe(m, v) + " cannot be flattened: its lengths must be constants, and each use must pick one element")
		}
	}
	return nil
}

func flatten(m *ir.Module, v ir.ID, users []ir.ID) bool {
	outer := m.Pointee(v)
	var inner []uint32 // the lengths after the first
	total := uint64(max(m.Count(outer), 1))
	for t := m.Arg(outer, 0); rewrite.IsArray(m, t); t = m.Arg(t, 0) {
		inner = append(inner, uint32(m.Count(t)))
		total *= uint64(m.Count(t))
		if total == 0 || total >= 1<<31 {
			return false
		}
	}
	for _, chain := range users {
		if !ir.IsAccessChain(m.Op(chain)) || m.NumArgs(chain) < 2+len(inner) {
			return false
		}
		b, index := m.Before(chain), m.Arg(chain, 1)
		for i, length := range inner {
			t, next := m.Type(index), m.Arg(chain, 2+i)
			if m.Width(m.Type(next)) != m.Width(t) {
				next = b.Emit(spirv.OpSConvert, t, next)
			}
			index = b.Emit(spirv.OpIAdd, t, b.Emit(spirv.OpIMul, t, index, m.Const(t, uint64(length))), next)
		}
		m.At(index).Flags |= m.At(chain).Flags & ir.NonUniform
		m.SetArgs(chain, append([]ir.ID{v, index}, m.Args(chain)[2+len(inner):]...)...)
	}
	args := []ir.ID{rewrite.Element(m, outer)}
	if m.Op(outer) == spirv.OpTypeArray {
		args = append(args, m.Uint(uint32(total)))
	}
	rewrite.Retype(m, v, m.Pointer(m.StorageClass(v), m.Intern(m.Op(outer), ir.None, args, nil)))
	return m.Op(outer) == spirv.OpTypeRuntimeArray || m.Count(outer) > 0
}
