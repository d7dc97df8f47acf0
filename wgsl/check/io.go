package check

import (
	"slices"

	"github.com/shaderopt/shaderopt/wgsl"
)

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
			located++
			if c.seen.repeats(io.locationKey()) {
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
