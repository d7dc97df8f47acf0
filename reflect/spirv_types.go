package reflect

import (
	"cmp"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/decor"
	"github.com/shaderopt/shaderopt/wgsl"
)

func isArray(t *spirv.Inst) bool {
	return t.Op == spirv.OpTypeArray || t.Op == spirv.OpTypeRuntimeArray
}

// part is the declaration that an operand of a type names.
func (r *spirvReflector) part(t *spirv.Inst, operand int) *spirv.Inst {
	return r.m.Def(r.m.Operands(t)[operand])
}

func (r *spirvReflector) innermost(t *spirv.Inst) *spirv.Inst {
	for isArray(t) {
		t = r.part(t, 0)
	}
	return t
}

// dataType is the type that a variable holds, or the pointer's own type for an untyped variable that names none.
func (r *spirvReflector) dataType(variable *spirv.Inst) *spirv.Inst {
	pointer := r.m.Def(variable.Type)
	switch {
	case pointer.Op == spirv.OpTypePointer:
		return r.part(pointer, 1)
	case len(r.m.Operands(variable)) > 1:
		return r.part(variable, 1)
	}
	return pointer
}

// length is an array's number of elements, or zero if that is not known.
func (r *spirvReflector) length(array *spirv.Inst) uint64 {
	if array.Op == spirv.OpTypeRuntimeArray {
		return 0
	}
	return r.bits(r.part(array, 1))
}

func (r *spirvReflector) typeName(t *spirv.Inst) (name string) {
	if !r.spend("") {
		return "<>"
	}
	switch words := r.m.Operands(t); t.Op {
	case spirv.OpTypeInt:
		name = [...]string{"u", "i"}[min(words[1], 1)] + decimal(words[0])
	case spirv.OpTypeFloat:
		name = "f" + decimal(words[0])
		if len(words) > 1 {
			name = spirv.KindFPEncoding.Name(words[1])
		}
	case spirv.OpTypeVector:
		name = "vec" + decimal(words[1]) + "<" + r.typeName(r.part(t, 0)) + ">"
	case spirv.OpTypeMatrix:
		name = "mat" + decimal(words[1]) + "x" + strings.TrimPrefix(r.typeName(r.part(t, 0)), "vec")
	case spirv.OpTypeRuntimeArray:
		name = "array<" + r.typeName(r.part(t, 0)) + ">"
	case spirv.OpTypeArray:
		length := decimal(r.length(t))
		if r.part(t, 1).Op == spirv.OpSpecConstantOp {
			length = "?"
		}
		name = "array<" + r.typeName(r.part(t, 0)) + ", " + length + ">"
	case spirv.OpTypeStruct:
		name = cmp.Or(r.name(t.Result), "struct")
	case spirv.OpTypeImage:
		name = r.imageName(t, words)
	case spirv.OpTypeSampledImage:
		name = r.typeName(r.part(t, 0))
	default:
		name = strings.ToLower(strings.TrimSuffix(strings.TrimPrefix(t.Op.String(), "OpType"), "KHR"))
	}
	r.spend(name)
	return name
}

func (r *spirvReflector) imageName(t *spirv.Inst, words []uint32) string {
	dim, depth, arrayed, multisampled, format := words[1], words[2] == 1, words[3] == 1, words[4] == 1, words[6]
	storage := words[5] == 2 && dim != spirv.DimSubpassData
	only := func(present bool, text string) string {
		if present {
			return text
		}
		return ""
	}
	texel := r.typeName(r.part(t, 0))
	if storage && format != spirv.ImageFormatUnknown {
		texel = strings.ToLower(spirv.KindImageFormat.Name(format))
		for _, f := range wgsl.Formats {
			if f.SPIRV == format {
				texel = f.Name
			}
		}
	}
	depth = depth && !storage
	return "texture_" + only(storage, "storage_") + only(depth, "depth_") + only(multisampled, "multisampled_") +
		strings.ToLower(spirv.KindDim.Name(dim)) + only(arrayed, "_array") + only(!depth, "<"+texel+">")
}

// layout describes a type. The decorations of the member that holds it describe its matrices.
func (r *spirvReflector) layout(t *spirv.Inst, member *decor.Set) Layout {
	l, inner := Layout{Type: r.typeName(t)}, r.innermost(t)
	switch inner.Op {
	case spirv.OpTypeMatrix:
		l.MatrixStride = member.Value(spirv.DecorationMatrixStride)
		l.RowMajor = member.Has(spirv.DecorationRowMajor)
		lines := inner // the type whose count is the number of strides: columns, or rows if it is row-major
		if l.RowMajor {
			lines = r.part(inner, 0)
		}
		l.Size = uint64(l.MatrixStride) * uint64(r.m.Operands(lines)[1])
	case spirv.OpTypeStruct:
		for i := 0; i < len(r.m.Operands(inner)) && r.spend(r.names[place{inner.Result, uint32(i + 1)}]); i++ {
			d := r.decorations.Member(inner.Result, i)
			m := Member{r.names[place{inner.Result, uint32(i + 1)}], d.Value(spirv.DecorationOffset), r.layout(r.part(inner, i), d)}
			l.Members = append(l.Members, m)
			l.Size = max(l.Size, uint64(m.Offset)+m.Size)
		}
	default:
		l.Size = r.bytes(inner)
	}
	if isArray(t) {
		l.ArrayStride = r.decorations.Of(t.Result).Value(spirv.DecorationArrayStride)
		l.Size = uint64(l.ArrayStride) * max(r.length(t), 1)
	}
	return l
}

// bytes is the size of a number, a vector or a pointer, and zero for any other type.
func (r *spirvReflector) bytes(t *spirv.Inst) uint64 {
	switch words := r.m.Operands(t); t.Op {
	case spirv.OpTypeInt, spirv.OpTypeFloat:
		return uint64(words[0] / 8)
	case spirv.OpTypeVector:
		return uint64(words[1]) * r.bytes(r.part(t, 0))
	case spirv.OpTypePointer, spirv.OpTypeUntypedPointerKHR:
		if words[0] == spirv.StorageClassPhysicalStorageBuffer {
			return 8
		}
	}
	return 0
}

// locations is how many of a stage's locations a type takes.
func (r *spirvReflector) locations(t *spirv.Inst) (count uint64) {
	switch words := r.m.Operands(t); t.Op {
	case spirv.OpTypeMatrix:
		return uint64(words[1]) * r.locations(r.part(t, 0))
	case spirv.OpTypeArray:
		return r.length(t) * r.locations(r.part(t, 0))
	case spirv.OpTypeStruct:
		for i := 0; i < len(words) && r.spend(""); i++ {
			count += r.locations(r.part(t, i))
		}
		return count
	}
	return max((r.bytes(t)+15)/16, 1)
}
