package check

import "strconv"

// The attributes. The three stages come first, in the order of wgsl.Stages.
const (
	attrVertex = iota
	attrFragment
	attrCompute
	attrAlign
	attrBinding
	attrBlendSrc
	attrBuiltin
	attrDiagnostic
	attrGroup
	attrID
	attrInterpolate
	attrInvariant
	attrLocation
	attrMustUse
	attrSize
	attrSubgroupSize
	attrWorkgroupSize
	attrCount

	ioAttributes = 1<<attrBuiltin | 1<<attrInterpolate | 1<<attrInvariant | 1<<attrLocation
)

var attributeForms = [attrCount]struct {
	name        string
	least, most int // arguments
}{
	{"vertex", 0, 0}, {"fragment", 0, 0}, {"compute", 0, 0}, {"align", 1, 1}, {"binding", 1, 1},
	{"blend_src", 1, 1}, {"builtin", 1, 1}, {"diagnostic", 2, 2}, {"group", 1, 1}, {"id", 1, 1},
	{"interpolate", 1, 2}, {"invariant", 0, 0}, {"location", 1, 1}, {"must_use", 0, 0}, {"size", 1, 1},
	{"subgroup_size", 1, 1}, {"workgroup_size", 1, 3},
}

// attributeSet holds the node of each attribute that is present.
type attributeSet [attrCount]NodeID

// attributes checks the form of a declaration's attributes and applies its diagnostic filters.
func (c *checker) attributes(decl NodeID, allowed uint32) attributeSet {
	return c.attributeList(c.Nodes[decl].A, allowed)
}

func (c *checker) attributeList(head NodeID, allowed uint32) (set attributeSet) {
	for id := range c.List(head) {
		name, kind := c.Word(id), 0
		for kind < attrCount && attributeForms[kind].name != name {
			kind++
		}
		switch n := c.Len(c.Nodes[id].A); {
		case kind == attrCount:
			c.failName(id, "unknown attribute @"+name)
		case allowed>>kind&1 == 0:
			c.failName(id, "@"+name+" is not allowed here")
		case n < attributeForms[kind].least:
			c.failName(id, "@"+name+" needs "+plural(attributeForms[kind].least, "argument"))
		case n > attributeForms[kind].most:
			c.failName(id, "@"+name+" takes at most "+plural(attributeForms[kind].most, "argument"))
		case kind == attrDiagnostic:
			c.diagnostic(id, head)
		case set[kind] != 0:
			c.failName(id, "@"+name+" appears twice")
		}
		set[kind], c.Info[id].Ref = id, uint32(kind)
	}
	return set
}

// arg returns an attribute's first argument, or zero if the attribute is absent.
func (m *Module) arg(attribute NodeID) NodeID { return m.Nodes[attribute].A }

// integerUpTo checks an integer expression that must be known by a stage, and returns its stage.
func (c *checker) integerUpTo(id NodeID, latest Stage, what string) Stage {
	t := c.value(id)
	if !integers.has(t) {
		c.fail(id, what+" must be an integer, not "+c.quoted(t))
	}
	c.checkStage(id, latest, what)
	c.convert(id, c.concrete(t))
	return c.Info[id].Stage
}

func (c *checker) checkStage(id NodeID, latest Stage, what string) {
	switch {
	case c.Info[id].Stage <= latest:
	case latest == Constant:
		c.fail(id, what+" must be a constant expression")
	default:
		c.fail(id, what+" must be a constant or override expression")
	}
}

func (c *checker) atLeast(id NodeID, least uint32, what string) uint32 {
	n := c.Int(id)
	if n < int64(least) {
		c.fail(id, what+" must be at least "+strconv.FormatUint(uint64(least), 10))
	}
	return uint32(n)
}

func (c *checker) constantAtLeast(id NodeID, least uint32, what string) uint32 {
	c.integerUpTo(id, Constant, what)
	return c.atLeast(id, least, what)
}

// Layout returns the arguments of a Field's @size and @align, with zero for one that is absent.
func (m *Module) Layout(field NodeID) (size, align uint32) {
	for id := range m.List(m.Nodes[field].A) {
		switch m.Info[id].Ref {
		case attrSize:
			size = uint32(m.Int(m.arg(id)))
		case attrAlign:
			align = uint32(m.Int(m.arg(id)))
		}
	}
	return size, align
}
