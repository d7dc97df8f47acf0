package write

import (
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// typeName writes a type. Its holder's decorations give the access mode of a pointer or storage texture.
func (w *Writer) typeName(t, holder ir.ID) {
	m := w.m
	switch m.Op(t) {
	case spirv.OpTypeBool, spirv.OpTypeFloat, spirv.OpTypeInt:
		if m.Op(t) == spirv.OpTypeInt && m.Has(t, ir.Decorated) {
			w.ofScalar("atomic", t)
		} else {
			w.predeclared(scalarName(m, t))
		}
	case spirv.OpTypeVector:
		w.shapeName([...]string{"vec2", "vec3", "vec4"}[m.Lanes(t)-2], t)
	case spirv.OpTypeMatrix:
		w.shapeName("mat"+strconv.Itoa(m.Count(t))+"x"+strconv.Itoa(m.Lanes(m.Arg(t, 0))), t)
	case spirv.OpTypeArray, spirv.OpTypeRuntimeArray:
		w.predeclared("array")
		w.text("<")
		w.typeName(m.Arg(t, 0), holder)
		if m.NumArgs(t) > 1 {
			w.text(", ")
			w.operand(m.Arg(t, 1), loose, additive)
		}
		w.text(">")
	case spirv.OpTypeStruct:
		w.needStructs(t)
		w.name(t)
	case spirv.OpTypePointer:
		w.text("ptr<" + addressSpace(m.Lit(t, 0)) + ", ") // only a parameter has this type, so the source has these names
		w.typeName(m.Arg(t, 0), holder)
		w.bufferAccess(holder)
		w.text(">")
	case spirv.OpTypeSampler:
		w.text("sampler")
		if m.Has(t, ir.Decorated) {
			w.text("_comparison")
		}
	case spirv.OpTypeImage:
		w.textureName(t, holder)
	default:
		panic(wgsl.Lacks(m.Op(t).String()))
	}
}

// shapeName writes a vector or matrix type, as vec3f if it may and otherwise as vec3<f32>.
func (w *Writer) shapeName(shape string, t ir.ID) {
	if letter := suffix(w.m, t); letter != "" && w.program.Vocabulary.Has(shape+letter) {
		w.text(shape)
		w.text(letter)
	} else {
		w.ofScalar(shape, w.m.Scalar(t))
	}
}

func (w *Writer) ofScalar(template string, scalar ir.ID) {
	w.predeclared(template)
	w.text("<")
	w.predeclared(scalarName(w.m, scalar))
	w.text(">")
}

func (w *Writer) textureName(t, holder ir.ID) {
	texture, format := wgsl.TextureOf(w.m, t)
	w.text(texture.String())
	switch {
	case texture.Is(wgsl.StorageTexture):
		access := "read_write"
		if w.m.Decoration(holder, spirv.DecorationNonWritable) != ir.None {
			access = "read"
		} else if w.m.Decoration(holder, spirv.DecorationNonReadable) != ir.None {
			access = "write"
		}
		w.text("<" + format.String() + ", " + access + ">")
	case !texture.Is(wgsl.Depth | wgsl.External):
		w.text("<" + scalarName(w.m, w.m.Arg(t, 0)) + ">")
	}
}

// bufferAccess writes the access mode of a variable or pointer, if its address space has a choice.
func (w *Writer) bufferAccess(v ir.ID) {
	switch {
	case w.m.StorageClass(v) != spirv.StorageClassStorageBuffer:
	case w.m.Decoration(v, spirv.DecorationNonWritable) == ir.None:
		w.text(", read_write")
	case !w.Compact && w.program.Vocabulary.Has("read"):
		w.text(", read")
	}
}

func addressSpace(class uint32) string {
	switch class {
	case spirv.StorageClassPrivate:
		return "private"
	case spirv.StorageClassWorkgroup:
		return "workgroup"
	case spirv.StorageClassUniform:
		return "uniform"
	case spirv.StorageClassStorageBuffer:
		return "storage"
	case spirv.StorageClassPushConstant:
		return "immediate"
	}
	return "function"
}

func scalarName(m *ir.Module, t ir.ID) string {
	switch {
	case m.Op(t) == spirv.OpTypeBool:
		return "bool"
	case m.Op(t) == spirv.OpTypeFloat && m.Width(t) == 16:
		return "f16"
	case m.Op(t) == spirv.OpTypeFloat:
		return "f32"
	case isSigned(m, t):
		return "i32"
	}
	return "u32"
}

// suffix follows the size of a vector or matrix, or the digits of a literal. Booleans have none.
func suffix(m *ir.Module, t ir.ID) string {
	switch name := scalarName(m, m.Scalar(t)); name {
	case "bool":
		return ""
	case "f16":
		return "h"
	default:
		return name[:1]
	}
}

func isInteger(m *ir.Module, t ir.ID) bool { return m.Op(m.Scalar(t)) == spirv.OpTypeInt }

func isSigned(m *ir.Module, t ir.ID) bool { return isInteger(m, t) && m.Lit(m.Scalar(t), 1) != 0 }
