package ir

import "github.com/shaderopt/shaderopt/spirv"

// A Cloner copies subtrees. Operands and labels that it has copied or been told to Map are replaced in
// the copies; all others are shared with the original. Decorations and debug information follow.
type Cloner struct {
	m       *Module
	mapping Table[ID]
}

// Reset forgets all copies.
func (c *Cloner) Reset(m *Module) {
	c.m = m
	c.mapping.Clear(m)
}

// Map makes later copies use to in place of from.
func (c *Cloner) Map(from, to ID) { c.mapping.Set(from, to) }

// Get is what stands for v in the copies.
func (c *Cloner) Get(v ID) ID {
	if mapped := c.mapping.Get(v); mapped != None {
		return mapped
	}
	return v
}

// Rewrite replaces the operands inside root by what stands for them, without copying anything.
func (c *Cloner) Rewrite(root ID) {
	for v := range c.m.Inside(root) {
		c.mapArgs(v)
	}
}

func (c *Cloner) mapArgs(v ID) {
	args := c.m.Args(v)
	for i, arg := range args {
		args[i] = c.Get(arg)
	}
}

// Range copies the instructions from first up to, but not including, end, and puts them before at.
func (c *Cloner) Range(first, end, at ID) {
	if first == end {
		return
	}
	for v, last := first, c.m.Prev(end); ; v = c.m.Next(v) {
		c.m.InsertBefore(at, c.Inst(v))
		if v == last {
			return
		}
	}
}

// Construct copies a construct with its results, and puts the copy before at.
func (c *Cloner) Construct(construct, at ID) ID {
	c.Range(construct, c.m.AfterJoins(construct), at)
	return c.Get(construct)
}

// Inst copies an instruction, construct or structured function with all that is inside it. The copy is in no region.
func (c *Cloner) Inst(v ID) ID {
	m := c.m
	clone := c.shallow(v)
	switch op := m.Op(v); {
	case op == OpExit:
		m.SetTarget(clone, c.Get(m.Target(v)))
	case IsConstruct(op) || op == spirv.OpFunction:
		for i, region := range m.Regions(v) { // all first, since a case may fall through to the next
			r := c.shallow(region)
			in := m.At(r)
			in.Parent, in.Next, in.Prev = clone, r, r
			m.Regions(clone)[i] = r
		}
		for _, region := range m.Regions(v) {
			c.Range(m.Next(region), region, c.Get(region))
		}
	}
	return clone
}

func (c *Cloner) shallow(v ID) ID {
	clone := c.m.Copy(v)
	c.mapArgs(clone)
	c.Map(v, clone)
	return clone
}
