package check

import (
	"strconv"

	"github.com/shaderopt/shaderopt/wgsl"
)

var scalarNames = [...]string{"nothing", "bool", "abstract-int", "abstract-float", "i32", "u32", "f32", "f16"}

// TypeName spells a type.
func (m *Module) TypeName(t Type) string {
	info := &m.Types[t]
	count := strconv.FormatUint(uint64(info.Count), 10)
	switch info.Kind {
	case Vector:
		return "vec" + count + "<" + scalarNames[t.Scalar()] + ">"
	case Matrix:
		return "mat" + count + "x" + strconv.Itoa(t.Rows()) + "<" + scalarNames[t.Scalar()] + ">"
	case Array:
		if info.Node != 0 {
			count = m.Text(info.Node)
		} else if info.Count == 0 {
			return "array<" + m.TypeName(info.Elem) + ">"
		}
		return "array<" + m.TypeName(info.Elem) + ", " + count + ">"
	case Struct:
		if info.Node == 0 {
			return "the result of " + m.ResultBuiltin(t).String() + " for " + m.TypeName(info.Elem)
		}
		return m.Word(info.Node)
	case Atomic:
		return "atomic<" + scalarNames[info.Elem] + ">"
	case Buffer:
		if info.Count == 0 {
			return "buffer"
		}
		return "buffer<" + count + ">"
	case Pointer:
		return "ptr<" + info.Space.String() + ", " + m.TypeName(info.Elem) + ", " + info.Access.String() + ">"
	case Sampler:
		if info.Comparison {
			return "sampler_comparison"
		}
		return "sampler"
	case Texture:
		return m.textureName(info)
	}
	return scalarNames[t]
}

func (m *Module) textureName(info *TypeInfo) string {
	switch t := info.Texture; {
	case t.Is(wgsl.StorageTexture):
		return t.String() + "<" + info.Format.String() + ", " + info.Access.String() + ">"
	case t.Is(wgsl.Depth | wgsl.External):
		return t.String()
	}
	return info.Texture.String() + "<" + scalarNames[info.Elem] + ">"
}

// quoted spells a type for a message.
//
//go:noinline
func (m *Module) quoted(t Type) string { return "'" + m.TypeName(t) + "'" }

// named quotes the name that a node declares or mentions.
//
//go:noinline
func (m *Module) named(id NodeID) string { return "'" + m.Word(id) + "'" }
