package check

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

func (c *checker) structure(id NodeID) Type {
	fields := c.Nodes[id].C
	count := c.Len(fields)
	if count == 0 || count > MaxMembers {
		c.fail(id, "a structure has between 1 and "+strconv.Itoa(MaxMembers)+" members")
	}
	// Reserve the members now: resolving one may declare another structure.
	info := TypeInfo{Kind: Struct, Node: id, Count: uint32(count), members: int32(len(c.members))}
	c.members = append(c.members, make([]Member, count)...)
	next, layout := info.members, wgsl.Layout{}
	for field := range c.List(fields) {
		t, size, align := c.field(field)
		offset := layout.Append(wgsl.Layout{Size: uint64(size), Align: align})
		c.members[next] = Member{Name: c.Word(field), Node: field, Type: t, Offset: uint32(offset)}
		next++
		info.depth = max(info.depth, c.Types[t].depth)
		info.traits |= c.Types[t].traits
	}
	c.indexMembers(id, count)
	c.checkLocations(fields)
	c.checkComposite(id, layout.Stride(), info.depth)
	info.Size, info.Align, info.depth = uint32(layout.Stride()), layout.Align, info.depth+1
	return c.add(info)
}

// wideStructure is the number of members above which a structure gets a map from names to members, in place of a linear search.
const wideStructure = 32

type memberName struct {
	structure NodeID
	name      syntax.Name
}

// indexMembers fills that map for a wide structure. For any structure it makes sure that the members' names differ.
func (c *checker) indexMembers(id NodeID, count int) {
	for i, field := 0, c.Nodes[id].C; field != 0; i, field = i+1, c.Nodes[field].Next {
		b := &c.bindings[c.Name(field)]
		if b.memberOf == id {
			c.failName(field, c.named(field)+" is already a member of "+c.named(id))
		}
		b.memberOf = id
		if count > wideStructure {
			c.wideMembers[memberName{id, c.Name(field)}] = i
		}
	}
}

// memberIndex finds the member that a node names, or returns -1.
func (c *checker) memberIndex(t Type, id NodeID) int {
	members, name := c.Members(t), c.Word(id)
	if len(members) <= wideStructure {
		return slices.IndexFunc(members, func(m Member) bool { return m.Name == name })
	}
	if i, ok := c.wideMembers[memberName{c.Types[t].Node, c.Name(id)}]; ok {
		return i
	}
	return -1
}

func (c *checker) field(id NodeID) (t Type, size, align uint32) {
	n := &c.Nodes[id]
	t = c.typeOf(n.B)
	info := c.Types[t]
	switch {
	case c.has(t, opaque|hasOverrideSize|hasBuffer), c.has(t, hasRuntimeSize) && info.Kind == Struct:
		c.fail(n.B, "a structure cannot hold "+c.quoted(t))
	case c.has(t, hasRuntimeSize) && n.Next != 0:
		c.failName(id, "only the last member can be a runtime-sized array")
	}
	c.Info[id].Type, size, align = t, info.Size, info.Align
	if n.A == 0 {
		return t, size, align
	}
	attrs := c.attributes(id, ioAttributes|1<<attrSize|1<<attrAlign|1<<attrBlendSrc)
	if arg := c.arg(attrs[attrSize]); arg != 0 {
		if c.has(t, hasRuntimeSize) {
			c.fail(attrs[attrSize], "a runtime-sized array cannot have @size")
		}
		size = c.constantAtLeast(arg, size, "@size")
	}
	if arg := c.arg(attrs[attrAlign]); arg != 0 {
		align = c.constantAtLeast(arg, align, "@align")
		if align&(align-1) != 0 {
			c.fail(arg, "@align must be a power of two")
		}
	}
	c.checkIOAttributes(&attrs, t)
	return t, size, align
}
