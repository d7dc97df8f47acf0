package check

import (
	"math"

	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// initialized returns the type of a declaration, and converts any initializer to it.
func (c *checker) initialized(id NodeID) Type {
	n := &c.Nodes[id]
	t := Void
	if n.B != 0 {
		t = c.typeOf(n.B)
	}
	if n.C == 0 {
		if n.B == 0 {
			c.failName(id, c.named(id)+" needs a type or an initializer")
		}
		return t
	}
	from := c.value(n.C)
	switch {
	case n.B != 0 && !c.converts(from, t):
		c.failName(id, "cannot initialize "+c.named(id)+" of type "+c.quoted(t)+" with "+c.quoted(from))
	case n.B == 0 && n.Kind == syntax.Const:
		t = from
	case n.B == 0:
		t = c.concrete(from)
	}
	c.convert(n.C, t)
	return t
}

func (c *checker) constant(id NodeID, s *Symbol) {
	s.Type = c.initialized(id)
	c.checkStage(c.Nodes[id].C, Constant, "the initializer of a 'const'")
	s.Value = c.Info[c.Nodes[id].C].Value
}

func (c *checker) let(id NodeID, s *Symbol) {
	s.Type = c.initialized(id)
	if c.has(s.Type, opaque) {
		s.Root = c.Root(c.Nodes[id].C)
	}
}

func (c *checker) override(id NodeID, s *Symbol) {
	s.Type, s.ID = c.initialized(id), -1
	if !s.Type.IsScalar() {
		c.failName(id, "an override must be a scalar, not "+c.quoted(s.Type))
	}
	if init := c.Nodes[id].C; init != 0 {
		c.checkStage(init, Pipeline, "the initializer of an override")
	}
	if arg := c.arg(c.attributes(id, 1<<attrID)[attrID]); arg != 0 {
		n := c.constantAtLeast(arg, 0, "@id")
		if n > math.MaxUint16 {
			c.fail(arg, "@id must be at most 65535")
		}
		s.ID = int32(n)
	}
	c.pin(s)
}

func (c *checker) variable(id NodeID, s *Symbol) {
	s.Type, s.Space, s.Access = c.initialized(id), Function, ReadWrite
	local := c.fn != nil
	switch args, kind := c.templateArgs(id, 0, 2), c.Types[s.Type].Kind; {
	case args[0] != 0:
		s.Space = c.space(args[0])
		s.Access = c.accessMode(args[1], s.Space)
	case local:
	case kind == Texture || kind == Sampler:
		s.Space, s.Access = Handle, Read
	default:
		c.failName(id, "a module-scope variable needs an address space, such as var<private>")
	}
	if local != (s.Space == Function) {
		c.failName(id, "the "+s.Space.String()+" address space is not allowed here")
	}
	if s.Space != Handle {
		c.checkStoreType(id, s.Type, s.Space, s.Access)
	}
	if !local {
		c.globalVariable(id, s)
	}
}

func (c *checker) globalVariable(id NodeID, s *Symbol) {
	if init := c.Nodes[id].C; init != 0 {
		if s.Space != Private {
			c.fail(init, "a variable in the "+s.Space.String()+" address space cannot have an initializer")
		}
		c.checkStage(init, Pipeline, "the initializer of a module-scope variable")
	}
	if !s.IsResource() {
		c.attributes(id, 0)
		return
	}
	attrs := c.attributes(id, 1<<attrGroup|1<<attrBinding)
	if attrs[attrGroup] == 0 || attrs[attrBinding] == 0 {
		c.failName(id, c.named(id)+" needs @group and @binding")
	}
	s.Group = c.constantAtLeast(c.arg(attrs[attrGroup]), 0, "@group")
	s.Binding = c.constantAtLeast(c.arg(attrs[attrBinding]), 0, "@binding")
}

func (c *checker) constAssert(id NodeID) {
	condition := c.Nodes[id].A
	c.condition(condition)
	c.checkStage(condition, Constant, "the condition of 'const_assert'")
	if c.Int(condition) == 0 {
		c.fail(id, "the assertion is false")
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
