package check

import (
	"math"

	"github.com/shaderopt/shaderopt/wgsl"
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

// signature checks everything about a function but its body.
func (c *checker) signature(f *Func) {
	n := &c.Nodes[f.Node]
	moduleFilters := c.filters
	attrs := c.attributes(f.Node, 1<<attrVertex|1<<attrFragment|1<<attrCompute|
		1<<attrWorkgroupSize|1<<attrSubgroupSize|1<<attrMustUse|1<<attrDiagnostic)
	f.filters, c.filters = c.filters, moduleFilters
	c.stageAttributes(f, &attrs)

	f.Params, f.NumParams = SymbolID(len(c.Symbols)), c.Len(n.C)
	if f.NumParams > MaxParams {
		c.failName(f.Node, "a function has at most "+plural(MaxParams, "parameter"))
	}
	for param := range c.List(n.C) {
		t := c.signatureType(f, param)
		if c.has(t, notConstructible) && !c.has(t, opaque) {
			c.fail(c.Nodes[param].B, "a parameter cannot have the type "+c.quoted(t))
		}
		c.hasPointerParams = c.hasPointerParams || c.Types[t].Kind == Pointer
		c.Info[param].Ref = uint32(len(c.Symbols))
		c.Symbols = append(c.Symbols, Symbol{Kind: syntax.Param, Node: param, Type: t, depth: 1})
	}
	if n.B != 0 {
		if f.Result = c.signatureType(f, n.B); c.has(f.Result, notConstructible) {
			c.fail(c.Nodes[n.B].B, "a function cannot return "+c.quoted(f.Result))
		}
	}
	if f.mustUse = attrs[attrMustUse] != 0; f.mustUse && n.B == 0 {
		c.fail(attrs[attrMustUse], "@must_use needs a function that returns a value")
	}
	if f.Stage != 0 {
		c.checkInterface(f)
	}
}

// signatureType returns the type of a Param or Result.
func (c *checker) signatureType(f *Func, id NodeID) Type {
	t := c.typeOf(c.Nodes[id].B)
	c.Info[id].Type = t
	if f.Stage == 0 {
		c.attributes(id, 0)
	} else {
		attrs := c.attributes(id, ioAttributes)
		c.checkIOAttributes(&attrs, t)
	}
	return t
}

func (c *checker) stageAttributes(f *Func, attrs *attributeSet) {
	for i, id := range attrs[:len(wgsl.StageNames)] {
		if id != 0 && f.Stage != 0 {
			c.fail(id, "a function has at most one stage")
		} else if id != 0 {
			f.Stage = 1 << i
		}
	}
	for _, id := range [...]NodeID{attrs[attrWorkgroupSize], attrs[attrSubgroupSize]} {
		if id != 0 && f.Stage != wgsl.Compute {
			c.fail(id, "@"+c.Word(id)+" needs @compute")
		}
	}
	if f.Stage != wgsl.Compute {
		return
	}
	if attrs[attrWorkgroupSize] == 0 {
		c.failName(f.Node, "a compute shader needs @workgroup_size")
	}
	c.workgroupSize(f, attrs[attrWorkgroupSize])
	if f.SubgroupSize = c.arg(attrs[attrSubgroupSize]); f.SubgroupSize != 0 {
		c.need(wgsl.SubgroupSizeControl, attrs[attrSubgroupSize])
		if c.integerUpTo(f.SubgroupSize, Pipeline, "@subgroup_size") == Constant {
			if n := c.atLeast(f.SubgroupSize, 1, "@subgroup_size"); n&(n-1) != 0 {
				c.fail(f.SubgroupSize, "@subgroup_size must be a power of two")
			}
		}
	}
}

func (c *checker) workgroupSize(f *Func, attribute NodeID) {
	t := AbstractInt
	for arg := range c.List(c.arg(attribute)) {
		if t = commonScalar(t, c.value(arg)); !integers.has(t) {
			c.fail(arg, "the arguments of @workgroup_size must be all i32 or all u32")
		}
		c.checkStage(arg, Pipeline, "@workgroup_size")
	}
	total := uint64(1)
	for i, arg := 0, c.arg(attribute); arg != 0; i, arg = i+1, c.Nodes[arg].Next {
		f.WorkgroupSize[i] = arg
		if c.convert(arg, c.concrete(t)); c.Info[arg].Stage != Constant {
			continue
		}
		if total *= uint64(c.atLeast(arg, 1, "@workgroup_size")); total > math.MaxUint32 {
			c.fail(arg, "the workgroup has more than 4294967295 invocations")
		}
	}
}

func (c *checker) body(f *Func) {
	moduleFilters := c.filters
	c.fn, c.filters = f, f.filters
	f.uses.start, f.calls.start = int32(len(c.uses)), int32(len(c.calls))
	mark := c.openScope()
	for i := range SymbolID(f.NumParams) {
		c.bind(f.Params + i)
	}
	body := c.Nodes[f.Node].D
	if c.statements(body)&Next != 0 && f.Result != Void {
		panic(c.ErrorAtToken(c.Nodes[body].Last, c.named(f.Node)+" can end without returning a value"))
	}
	c.closeScope(mark)
	f.uses.end, f.calls.end = int32(len(c.uses)), int32(len(c.calls))
	c.fn, c.filters = nil, moduleFilters
}
