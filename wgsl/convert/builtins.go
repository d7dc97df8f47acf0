package convert

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// An addedInput is a built-in that the translation needs, whether or not the SPIR-V has it.
type addedInput struct {
	builtIn uint32
	pointer ir.ID // to the private variable that holds it
}

// addedInput returns the value of a built-in of WGSL.
func (c *converter) addedInput(builtIn uint32, t ir.ID) ir.ID {
	i := slices.IndexFunc(c.added, func(input addedInput) bool { return input.builtIn == builtIn })
	if i < 0 {
		i = len(c.added)
		c.added = append(c.added, addedInput{builtIn, c.variable(spirv.StorageClassPrivate, t, c.m.Null(t), "")})
	}
	if wgsl.BuiltinValueOf(builtIn).In&c.entry.Stage == 0 {
		refuse("subgroup operations in a vertex shader")
	}
	return c.loadDirectly(c.added[i].pointer)
}

// appendAddedInputs gives the entry point those that its stage has. A function that it shares with an earlier one may read them.
func (c *converter) appendAddedInputs(inputs []varying) []varying {
	for _, input := range c.added {
		if value := wgsl.BuiltinValueOf(input.builtIn); value.In&c.entry.Stage != 0 {
			c.Program.Enables |= value.Needs
			notes := decorations{{spirv.DecorationBuiltIn, input.builtIn}}
			m := member{value.Name, c.m.Pointee(input.pointer), notes}
			inputs = append(inputs, varying{member: m, builtIn: input.builtIn, pointer: input.pointer})
		}
	}
	return inputs
}

// A DrawParameter is a built-in that WebGPU does not give to shaders. An override takes its place.
type DrawParameter struct {
	BuiltIn  uint32
	Override string
	meaning  string
}

// DrawParameters lists them.
var DrawParameters = [...]DrawParameter{
	{spirv.BuiltInBaseVertex, "base_vertex", "the draw's firstVertex, or the baseVertex of an indexed draw"},
	{spirv.BuiltInBaseInstance, "base_instance", "the draw's firstInstance"},
	{spirv.BuiltInDrawIndex, "draw_index", "the number of the draw among those that one command made"},
}

func drawParameterOf(builtIn uint32) int {
	return slices.IndexFunc(DrawParameters[:], func(p DrawParameter) bool { return p.BuiltIn == builtIn })
}

func isSubgroupMask(builtIn uint32) bool {
	return builtIn >= spirv.BuiltInSubgroupEqMask && builtIn <= spirv.BuiltInSubgroupLtMask
}

// computeInput fills the variable of an input that is about to be read, if WGSL lacks it but it can be computed.
func (c *converter) computeInput(p place) {
	builtIn, _ := c.from.DecorationValue(p.variable, spirv.DecorationBuiltIn)
	var value ir.ID
	if i := drawParameterOf(builtIn); i >= 0 {
		value = c.drawParameter(i)
	} else if isSubgroupMask(builtIn) {
		value = c.subgroupMask(builtIn)
	} else {
		return
	}
	variable := c.m.Root(p.pointer)
	c.storeDirectly(variable, c.cast(value, c.m.Pointee(variable)))
}

// drawParameter has no default, so that a pipeline which forgets it fails, and does not draw wrongly.
func (c *converter) drawParameter(i int) ir.ID {
	m, p, t := c.m, &DrawParameters[i], c.m.IntType(32, true)
	if value, pinned := c.options.DrawParameters[p.Override]; pinned {
		return m.Const(t, uint64(uint32(value)))
	}
	if c.drawOverrides[i] == ir.None {
		c.drawOverrides[i] = m.Add(m.New(spirv.OpSpecConstant, t, nil, []uint32{0}))
		c.Program.Overrides = append(c.Program.Overrides, wgsl.Override{Name: p.Override, ID: -1, Constant: c.drawOverrides[i]})
		c.Changes = append(c.Changes, Change{
			Kind: NewOverride, Name: p.Override, Message: "stands for " + spirv.KindBuiltIn.Name(p.BuiltIn) + "; set it to " + p.meaning,
		})
	}
	return c.drawOverrides[i]
}
