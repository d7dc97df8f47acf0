package check

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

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

// IO is how a parameter, result or member takes part in an entry point's interface.
type IO struct {
	Builtin            *wgsl.BuiltinValue
	Location, BlendSrc int64  // -1 if absent
	Interpolation      string // as written, or ""
	Sampling           string
	Invariant          bool
}

// IO returns the interface attributes of a Param, Result or Field.
func (m *Module) IO(decl NodeID) IO {
	io := IO{Location: -1, BlendSrc: -1}
	for id := range m.List(m.Nodes[decl].A) {
		switch arg := m.arg(id); m.Info[id].Ref {
		case attrBuiltin:
			io.Builtin = &wgsl.BuiltinValues[m.Info[arg].Ref]
		case attrLocation:
			io.Location = m.Int(arg)
		case attrBlendSrc:
			io.BlendSrc = m.Int(arg)
		case attrInvariant:
			io.Invariant = true
		case attrInterpolate:
			io.Interpolation = m.Word(arg)
			if sampling := m.Nodes[arg].Next; sampling != 0 {
				io.Sampling = m.Word(sampling)
			}
		}
	}
	return io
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

// checkIOAttributes checks what does not depend on the entry point.
func (c *checker) checkIOAttributes(attrs *attributeSet, t Type) {
	if arg := c.arg(attrs[attrBuiltin]); arg != 0 {
		c.checkBuiltinValue(arg, t)
		if attrs[attrLocation] != 0 {
			c.fail(attrs[attrLocation], "@location cannot be used with @builtin")
		}
	}
	if arg := c.arg(attrs[attrLocation]); arg != 0 {
		c.constantAtLeast(arg, 0, "@location")
		if t.IsMatrix() || !numbers.has(t.Scalar()) {
			c.fail(attrs[attrLocation], "@location needs a numeric scalar or vector, not "+c.quoted(t))
		}
	}
	for _, id := range [...]NodeID{attrs[attrInterpolate], attrs[attrBlendSrc]} {
		if id != 0 && attrs[attrLocation] == 0 {
			c.fail(id, "@"+c.Word(id)+" needs @location")
		}
	}
	if arg := c.arg(attrs[attrInterpolate]); arg != 0 {
		c.checkInterpolation(arg, t)
	}
	if id := attrs[attrBlendSrc]; id != 0 {
		c.need(wgsl.DualSourceBlending, id)
		if c.constantAtLeast(c.arg(id), 0, "@blend_src") > 1 || c.Int(c.arg(attrs[attrLocation])) != 0 {
			c.fail(id, "@blend_src is 0 or 1, and needs @location(0)")
		}
	}
	if id := attrs[attrInvariant]; id != 0 && (attrs[attrBuiltin] == 0 || c.Word(c.arg(attrs[attrBuiltin])) != "position") {
		c.fail(id, "@invariant needs @builtin(position)")
	}
}

func (c *checker) checkBuiltinValue(id NodeID, t Type) {
	name := c.Text(id)
	i := slices.IndexFunc(wgsl.BuiltinValues[:], func(v wgsl.BuiltinValue) bool { return v.Name == name })
	if i < 0 {
		c.fail(id, "'"+name+"' is not a built-in value")
	}
	value, info := &wgsl.BuiltinValues[i], &c.Types[t]
	c.need(value.Needs, id)
	c.Info[id].Ref, c.Info[id].Class = uint32(i), IsBuiltin
	ok := t == simpleType(value.Type)
	if value.Needs == wgsl.ClipDistances {
		ok = info.Kind == Array && info.Elem == F32 && 1 <= info.Count && info.Count <= 8
	}
	if !ok {
		c.fail(id, "@builtin("+name+") has the type "+value.Type)
	}
}

func (c *checker) checkInterpolation(id NodeID, t Type) {
	flat := c.oneOf(id, []string{"flat", "linear", "perspective"}, "an interpolation type") == 0
	if t.IsInteger() && !flat {
		c.fail(id, "an integer can only be interpolated as 'flat'")
	}
	samplings := []string{"center", "centroid", "sample"}
	if flat {
		samplings = []string{"first", "either"}
	}
	if sampling := c.Nodes[id].Next; sampling != 0 {
		c.oneOf(sampling, samplings, "a sampling of "+c.named(id)+" interpolation")
	}
}

func (io *IO) locationKey() uint64 { return uint64(io.Location)<<1 | uint64(max(io.BlendSrc, 0)) }

// checkLocations makes sure that a structure's locations differ, and that with @blend_src it has both
// sources and no other location.
func (c *checker) checkLocations(fields NodeID) {
	c.seen.restart()
	var sources [2]NodeID
	located := 0
	for field := range c.List(fields) {
		io := c.IO(field)
		if io.Location >= 0 {
			if located++; c.seen.repeats(io.locationKey()) {
				c.fail(field, "another member has this location")
			}
		}
		if io.BlendSrc >= 0 {
			sources[io.BlendSrc] = field
		}
	}
	some := max(sources[0], sources[1])
	if some != 0 && (located != 2 || c.Info[sources[0]].Type != c.Info[sources[1]].Type) {
		c.failName(some, "@blend_src needs exactly two members with a location: sources 0 and 1, of one type")
	}
}

func (c *checker) checkOverrideIDs() {
	c.seen.restart()
	for _, s := range c.Symbols[:c.Globals] {
		if s.Kind == syntax.Override && s.ID >= 0 && c.seen.repeats(uint64(s.ID)) {
			c.fail(c.Nodes[s.Node].A, "another override has this id")
		}
	}
}
