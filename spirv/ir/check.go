package ir

import (
	"errors"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
)

// Check verifies the shape of the tree: links, scopes, terminators, and that exits agree with their labels.
// It also holds each instruction, and the types of its operands, to the module's dialect.
func (m *Module) Check() error {
	c := checker{m: m, visible: make([]bool, m.Len())}
	for _, list := range [][]ID{m.Globals, m.Functions} {
		for _, v := range list {
			c.visible[v] = true
		}
	}
	for _, f := range m.Functions {
		if m.IsStructured(f) {
			c.region(f, m.Body(f))
		}
	}
	return c.err
}

type checker struct {
	m       *Module
	visible []bool // values in scope, and labels that may be exited to
	err     error
}

func (c *checker) require(ok bool, v ID, rule string) bool {
	if !ok && c.err == nil {
		c.err = errors.New("%" + strconv.Itoa(int(v)) + " (" + opName(c.m.Op(v)) + "): " + rule)
	}
	return c.err == nil
}

func (c *checker) region(construct, region ID) {
	m := c.m
	c.require(m.Op(region) == OpRegion && m.Parent(region) == construct, region, "is not a region of its construct")
	c.require(IsTerminator(m.Op(m.Terminator(region))), region, "has no terminator")
	for v := m.Next(region); v != region; v = m.Next(v) {
		if !c.require(m.Parent(v) == region && m.Next(m.Prev(v)) == v, v, "is linked wrongly") {
			return
		}
		c.inst(v)
	}
	for v := m.Next(region); v != region; v = m.Next(v) {
		c.visible[v] = false
	}
}

func (c *checker) inst(v ID) {
	m := c.m
	op, prev := m.Op(v), m.Op(m.Prev(v))
	c.operands(v)
	if c.err == nil {
		c.types(v)
	}
	switch {
	case op == OpParam:
		c.require(prev == OpRegion || prev == OpParam, v, "does not start its region")
	case op == OpResult:
		c.require(IsConstruct(prev) || prev == OpResult, v, "does not follow a construct")
	case IsConstruct(op):
		c.construct(v)
		return
	case IsTerminator(op):
		c.require(m.Next(v) == m.Parent(v), v, "does not end its region")
		if op == OpExit && c.require(c.visible[m.Target(v)] && m.Contains(m.Owner(m.Target(v)), v), v, "cannot reach its label") {
			c.arguments(v, m.Target(v))
		}
	}
	c.visible[v] = true
}

func (c *checker) operands(v ID) {
	for _, arg := range c.m.Args(v) {
		op := c.m.Op(arg)
		interned := arg != None && c.m.At(arg).Next == None && op != spirv.OpVariable && op != spirv.OpFunction
		if !c.visible[arg] && !interned {
			c.require(false, v, "uses %"+strconv.Itoa(int(arg))+", which is not in scope")
		}
	}
}

func (c *checker) construct(v ID) {
	m := c.m
	defaults := 0
	c.visible[v] = true
	for _, region := range m.Regions(v) {
		c.operands(region)
		c.arguments(region, region)
		label := region
		if m.Op(v) != OpLoop {
			label = m.NextRegion(region)
		}
		c.visible[label] = label != None && (m.Op(v) == OpLoop || m.Op(v) == OpSwitch)
		c.region(v, region)
		c.visible[label] = false
		if m.Has(region, Default) {
			defaults++
		}
	}
	c.visible[v] = false
	c.require(m.Op(v) != OpSwitch || defaults == 1, v, "needs one default")
	c.require(m.Op(v) != OpIf || m.Op(m.Type(m.Arg(v, 0))) == spirv.OpTypeBool, v, "needs a Boolean")
}

func (c *checker) arguments(v, label ID) {
	m := c.m
	args := m.Args(v)
	if m.Op(label) == spirv.OpFunction {
		returns := m.Type(label)
		c.require(len(args) == 1 && m.Type(args[0]) == returns || len(args) == 0 && m.Op(returns) == spirv.OpTypeVoid, v, "returns the wrong type")
		return
	}
	join := m.Next(label)
	for _, arg := range args {
		c.require(m.IsJoin(join) && m.Type(join) == m.Type(arg), v, "has an argument that its label does not take")
		join = m.Next(join)
	}
	c.require(!m.IsJoin(join), v, "has too few arguments")
}
