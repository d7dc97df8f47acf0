package check

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// typeOf returns the type that an expression names.
func (c *checker) typeOf(id NodeID) Type {
	name := c.Bare(id)
	if c.Nodes[name].Kind != syntax.Ident {
		c.fail(id, "expected a type")
	}
	t := c.namedType(name, c.lookup(name))
	c.Info[name].Type, c.Info[name].Class = t, IsType
	return t
}

func (c *checker) namedType(id NodeID, b *binding) Type {
	switch {
	case b.symbol != 0:
		s := &c.Symbols[b.symbol]
		if s.Kind != syntax.Struct && s.Kind != syntax.Alias {
			c.failName(id, c.named(id)+" is not a type")
		}
		c.templateArgs(id, 0, 0)
		return s.Type
	case b.typ.Scalar() != Void:
		c.templateArgs(id, 0, 0)
		if b.typ.Scalar() == F16 {
			c.need(wgsl.F16, id)
		}
		return b.typ
	case b.typ != Void:
		allowed := scalars
		if b.typ.IsMatrix() {
			allowed = floats
		}
		return b.typ.With(c.scalarArg(id, allowed))
	}
	switch name := c.Word(id); name {
	case "array":
		return c.arrayType(id)
	case "atomic":
		elem := c.scalarArg(id, concreteInts)
		return c.intern(TypeInfo{Kind: Atomic, Elem: elem, Size: 4, Align: 4, traits: hasAtomic})
	case "buffer":
		return c.bufferType(id)
	case "ptr":
		args := c.templateArgs(id, 2, 3)
		space, elem := c.space(args[0]), c.typeOf(args[1])
		access := c.accessMode(args[2], space)
		c.checkStoreType(args[1], elem, space, access)
		return c.pointerTo(elem, space, access)
	case "sampler", "sampler_comparison":
		c.templateArgs(id, 0, 0)
		return c.intern(TypeInfo{Kind: Sampler, Comparison: name != "sampler", traits: opaque})
	}
	return c.textureType(id)
}

// templateArgs returns the template arguments of an Ident, or of a Var.
func (c *checker) templateArgs(id NodeID, least, most int) (args [3]NodeID) {
	head := c.Nodes[id].A
	if c.Nodes[id].Kind == syntax.Var {
		head = c.Nodes[id].D
	}
	switch n := c.Len(head); {
	case n > 0 && most == 0:
		c.fail(id, c.named(id)+" takes no template arguments")
	case n < least:
		c.fail(id, c.named(id)+" needs "+plural(least, "template argument"))
	case n > most:
		c.fail(id, c.named(id)+" takes at most "+plural(most, "template argument"))
	}
	for i := 0; head != 0; i, head = i+1, c.Nodes[head].Next {
		args[i] = head
	}
	return args
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

func (c *checker) scalarArg(id NodeID, allowed scalarSet) Type {
	arg := c.templateArgs(id, 1, 1)[0]
	t := c.typeOf(arg)
	if !allowed.has(t) {
		c.fail(arg, c.named(id)+" cannot hold "+c.quoted(t))
	}
	return t
}

// enumerant returns the text of a predeclared word, or "" if id is anything else.
func (c *checker) enumerant(id NodeID) string {
	id = c.Bare(id)
	if n := &c.Nodes[id]; n.Kind != syntax.Ident || n.A != 0 || c.bindings[c.Name(id)].symbol != 0 {
		return ""
	}
	return c.Word(id)
}

func (c *checker) space(id NodeID) Space {
	space := slices.Index(spaceNames[:Handle], c.enumerant(id))
	if space <= 0 {
		c.fail(id, "'"+c.Text(id)+"' is not an address space here")
	}
	return Space(space)
}

// accessMode returns the mode that id names, or the space's own if id is absent.
func (c *checker) accessMode(id NodeID, space Space) Access {
	if id == 0 {
		if space <= Workgroup {
			return ReadWrite
		}
		return Read
	}
	access := Access(max(0, slices.Index(accessNames[:], c.enumerant(id))))
	switch {
	case access == 0:
		c.fail(id, "'"+c.Text(id)+"' is not an access mode here")
	case space != Storage && space != Handle:
		c.fail(id, "only the storage address space takes an access mode")
	case space == Storage && access == Write:
		c.fail(id, "a storage buffer is 'read' or 'read_write'")
	}
	return access
}

func (c *checker) textureType(id NodeID) Type {
	texture, ok := wgsl.TextureNamed(c.Word(id))
	if !ok {
		c.failName(id, "unknown type "+c.named(id))
	}
	info := TypeInfo{Kind: Texture, Texture: texture, Elem: F32, traits: opaque}
	switch {
	case texture.Is(wgsl.StorageTexture):
		args := c.templateArgs(id, 2, 2)
		name := c.enumerant(args[0])
		info.Format = wgsl.FormatNamed(name)
		if info.Format == 0 {
			c.fail(args[0], "'"+c.Text(args[0])+"' is not a texel format here")
		}
		if strings.HasSuffix(name, "uint") {
			info.Elem = U32
		} else if strings.HasSuffix(name, "sint") {
			info.Elem = I32
		}
		info.Access = c.accessMode(args[1], Handle)
	case texture.Is(wgsl.Depth | wgsl.External):
		c.templateArgs(id, 0, 0)
	default:
		info.Elem = c.scalarArg(id, concreteInts|1<<F32)
	}
	return c.intern(info)
}

func (c *checker) arrayType(id NodeID) Type {
	args := c.templateArgs(id, 1, 2)
	elem := c.typeOf(args[0])
	if c.has(elem, opaque|hasRuntimeSize|hasOverrideSize|hasBuffer) {
		c.fail(args[0], "an array cannot hold "+c.quoted(elem))
	}
	if args[1] == 0 {
		return c.checkedArray(id, elem, 0, 0)
	}
	count, size := c.extent(args[1])
	return c.checkedArray(id, elem, count, size)
}

// extent returns the size of an array or buffer: a count, or else an override expression. Two
// mentions of one override give the same expression, and so the same type.
func (c *checker) extent(id NodeID) (uint32, NodeID) {
	unevaluated := c.unevaluated
	c.unevaluated = 0 // a type is needed even where its value is not
	stage := c.integerUpTo(id, Pipeline, "a size")
	c.unevaluated = unevaluated
	if stage == Constant {
		return c.atLeast(id, 1, "a size"), 0
	}
	if name := c.Bare(id); c.Nodes[name].Kind == syntax.Ident {
		s := &c.Symbols[c.SymbolOf(name)]
		if s.sizing == 0 {
			s.sizing = name
		}
		return 0, s.sizing
	}
	return 0, id
}

func (c *checker) checkedArray(id NodeID, elem Type, count uint32, size NodeID) Type {
	c.checkComposite(id, uint64(c.Stride(elem))*uint64(count), c.Types[elem].depth)
	return c.arrayOf(elem, count, size)
}

func (c *checker) checkComposite(id NodeID, size uint64, innerDepth uint8) {
	if size > math.MaxUint32 {
		c.fail(id, "this type is larger than 4 GiB")
	}
	if innerDepth >= MaxTypeDepth {
		c.fail(id, "types nest more than "+strconv.Itoa(MaxTypeDepth)+" levels deep")
	}
}

func (c *checker) bufferType(id NodeID) Type {
	c.UsesBuffers = true
	info := TypeInfo{Kind: Buffer, Align: 4, traits: hasBuffer | hasRuntimeSize}
	if arg := c.templateArgs(id, 0, 1)[0]; arg != 0 {
		info.Count, info.Node = c.extent(arg)
		info.Size, info.traits = info.Count, hasBuffer
		if info.Node != 0 {
			info.traits |= hasOverrideSize
		}
		if info.Count%2 != 0 || info.Count%4 != 0 && c.Enables&wgsl.F16 == 0 {
			c.fail(arg, "a buffer's size must be a multiple of its smallest scalar")
		}
	}
	return c.intern(info)
}

// checkStoreType makes sure that an address space can hold t.
func (c *checker) checkStoreType(id NodeID, t Type, space Space, access Access) {
	forbidden := opaque
	switch space {
	case Function, Private:
		forbidden = notConstructible
	case Uniform:
		forbidden |= hasBool | hasAtomic | hasOverrideSize
	case Storage:
		forbidden |= hasBool | hasOverrideSize
	case Immediate:
		forbidden = notConstructible | hasBool | hasArray
	}
	// A view of a buffer can point to a runtime-sized array where no variable can be one.
	if c.Nodes[id].Kind == syntax.Var && space != Storage {
		forbidden |= hasRuntimeSize
	}
	if space == Storage && access == Read && c.has(t, hasAtomic) {
		c.failName(id, "a storage buffer with atomics must be 'read_write'")
	}
	if c.has(t, forbidden) {
		c.failName(id, "the "+space.String()+" address space cannot hold "+c.quoted(t))
	}
	if space != Storage && c.has(t, hasLongArray) {
		c.failName(id, "only a storage buffer can hold an array of more than "+plural(MaxArrayCount, "element"))
	}
}
