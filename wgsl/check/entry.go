package check

import (
	"math/bits"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// checkInterface checks an entry point's inputs and outputs.
func (c *checker) checkInterface(f *Func) {
	n := &c.Nodes[f.Node]
	c.seen.restart()
	for param := range c.List(n.C) {
		c.checkVaryings(f, param, false)
	}
	c.seen.restart()
	if n.B != 0 {
		c.checkVaryings(f, n.B, true)
	}
	if f.Stage == wgsl.Vertex && !c.seen.has(builtinKey(&wgsl.BuiltinValues[0])) {
		c.failName(f.Node, "a vertex shader must return @builtin(position)")
	}
}

func builtinKey(v *wgsl.BuiltinValue) uint64 { return 1<<63 | uint64(v.SPIRV) }

func (c *checker) checkVaryings(f *Func, decl NodeID, output bool) {
	t := c.Info[decl].Type
	if c.Types[t].Kind != Struct {
		c.checkVarying(f, decl, output)
		return
	}
	for _, member := range c.Members(t) {
		c.checkVarying(f, member.Node, output)
	}
}

func (c *checker) checkVarying(f *Func, decl NodeID, output bool) {
	io := c.IO(decl)
	direction, interpolated := "input", wgsl.Fragment
	if output {
		direction, interpolated = "output", wgsl.Vertex
	}
	if v := io.Builtin; v != nil {
		if output && v.Out&f.Stage == 0 || !output && v.In&f.Stage == 0 {
			c.fail(decl, "@builtin("+v.Name+") is not a "+stageName(f)+" "+direction)
		}
		if c.seen.repeats(builtinKey(v)) {
			c.fail(decl, "@builtin("+v.Name+") appears twice")
		}
		return
	}
	switch {
	case io.Location < 0:
		c.fail(decl, "an entry point's "+direction+" needs @builtin or @location")
	case f.Stage == wgsl.Compute:
		c.fail(decl, "a compute shader cannot use @location")
	case io.BlendSrc >= 0 && (!output || f.Stage != wgsl.Fragment):
		c.fail(decl, "only a fragment output can have @blend_src")
	case c.seen.repeats(io.locationKey()):
		c.fail(decl, "another "+direction+" has this location")
	case f.Stage == interpolated && c.Info[decl].Type.IsInteger() && io.Interpolation == "":
		c.fail(decl, "an integer "+stageName(f)+" "+direction+" needs @interpolate(flat)")
	}
}

func stageIndex(f *Func) int   { return bits.TrailingZeros8(uint8(f.Stage)) }
func stageName(f *Func) string { return wgsl.StageNames[stageIndex(f)] }

// checkReach checks what an entry point uses, in itself and in its callees.
func (c *checker) checkReach(entry *Func) {
	forbid := func(id NodeID) {
		if id != 0 {
			c.failName(id, c.named(id)+" cannot be used by the "+stageName(entry)+" shader "+c.named(entry.Node))
		}
	}
	forbid(entry.barred[stageIndex(entry)])
	c.seen.restart()
	immediates := 0
	c.Reach(entry, func(symbol SymbolID, mention NodeID) {
		s := &c.Symbols[symbol]
		writable := s.Space == Storage && s.Access == ReadWrite || c.Types[s.Type].Access&Write != 0
		switch {
		case s.Kind == syntax.Func:
			forbid(c.Funcs[s.Func].barred[stageIndex(entry)])
		case s.Space == Workgroup && entry.Stage != wgsl.Compute, writable && entry.Stage == wgsl.Vertex:
			forbid(mention)
		case s.Space == Immediate:
			immediates++
			if immediates > 1 {
				c.failName(entry.Node, c.named(entry.Node)+" uses more than one immediate variable")
			}
		case s.IsResource() && c.seen.repeats(uint64(s.Group)<<32|uint64(s.Binding)):
			c.failName(s.Node, c.named(entry.Node)+" uses another resource with the group and binding of "+c.named(s.Node))
		}
	})
}
