package convert

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A Change is a difference between the interfaces of the SPIR-V and the WGSL, other than a move.
type Change struct {
	Kind    ChangeKind
	Name    string
	Binding *Binding // of a resource, in the WGSL
	ID      *uint32  // of a specialization constant
	Value   string   // a format, a constant's value, or the index of an attachment
	Message string   // continues a sentence that starts with the name
}

// A ChangeKind says what has changed.
type ChangeKind string

// The kinds of change.
const (
	InputAttachment ChangeKind = "input-attachment"
	TexelBuffer     ChangeKind = "texel-buffer"
	ImageFormat     ChangeKind = "image-format"
	ReadOnlyBuffer  ChangeKind = "read-only-buffer"
	NewOverride     ChangeKind = "new-override"
	MergedConstant  ChangeKind = "merged-constant"
	// FixedConstant is a request: the converted module is of no use, and must be made again with the constant pinned to the value.
	FixedConstant ChangeKind = "fixed-constant"
)

// changed records a change to a resource that has been declared.
func (c *converter) changed(kind ChangeKind, resource ir.ID, value, message string) {
	c.Changes = append(c.Changes, Change{
		Kind: kind, Name: c.m.Name(resource), Binding: new(bindingOf(c.m, resource)), Value: value, Message: message,
	})
}

// changedConstant records a change to the specialization constants of an id, once.
func (c *converter) changedConstant(kind ChangeKind, id uint32, message string) {
	if slices.ContainsFunc(c.Changes, func(other Change) bool { return other.Kind == kind && *other.ID == id }) {
		return
	}
	from, constant := c.from, c.leaders[id]
	t := from.Type(constant)
	var value string
	switch bits := c.defaultOf(constant); {
	case from.Op(t) == spirv.OpTypeBool:
		value = strconv.FormatBool(bits != 0)
	case from.Op(t) == spirv.OpTypeFloat:
		value = strconv.FormatFloat(sem.Float(bits, from.Width(t)), 'g', -1, 32)
	case c.isSigned(t):
		value = strconv.FormatInt(sem.Signed(bits, from.Width(t)), 10)
	default:
		value = strconv.FormatUint(bits, 10)
	}
	name := cmp.Or(identifier(from.Name(constant)), overrideName(id))
	c.Changes = append(c.Changes, Change{Kind: kind, Name: name, ID: &id, Value: value, Message: message + value})
}
