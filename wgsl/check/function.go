package check

import (
	"math"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// signature checks everything about a function but its body.
func (c *checker) signature(f *Func) {
	n := &c.Nodes[f.Node]
	moduleFilters := c.filters
	attrs := c.attributes(f.Node, 1<<attrVertex|1<<attrFragment|1<<attrCompute|
		1<<attrWorkgroupSize|1<<attrSubgroupSize|1<<attrMustUse|1<<attrDiagnostic)
	f.filters, c.filters = c.filters, moduleFilters
	c.stageAttributes(f, &attrs)

	f.Params = SymbolID(len(c.Symbols))
	f.NumParams = c.Len(n.C)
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
		f.Result = c.signatureType(f, n.B)
		if c.has(f.Result, notConstructible) {
			c.fail(c.Nodes[n.B].B, "a function cannot return "+c.quoted(f.Result))
		}
	}
	f.mustUse = attrs[attrMustUse] != 0
	if f.mustUse && n.B == 0 {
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
	f.SubgroupSize = c.arg(attrs[attrSubgroupSize])
	if f.SubgroupSize != 0 {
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
		t = commonScalar(t, c.value(arg))
		if !integers.has(t) {
			c.fail(arg, "the arguments of @workgroup_size must be all i32 or all u32")
		}
		c.checkStage(arg, Pipeline, "@workgroup_size")
	}
	total := uint64(1)
	for i, arg := 0, c.arg(attribute); arg != 0; i, arg = i+1, c.Nodes[arg].Next {
		f.WorkgroupSize[i] = arg
		c.convert(arg, c.concrete(t))
		if c.Info[arg].Stage != Constant {
			continue
		}
		total *= uint64(c.atLeast(arg, 1, "@workgroup_size"))
		if total > math.MaxUint32 {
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
