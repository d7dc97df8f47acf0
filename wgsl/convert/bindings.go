package convert

import (
	"cmp"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Binding is a descriptor set or bind group, and a number in it.
type Binding struct{ Group, Number uint32 }

// A Move is a resource that needs a binding which the module did not give it.
type Move struct {
	Kind     MoveKind
	Name     string
	From, To Binding // push constants come from nowhere
}

// Moves holds those of a module.
type Moves map[mover]Move

// A mover is a variable, or the sampler that is split from it.
type mover struct {
	variable ir.ID
	isSplit  bool
}

// A MoveKind says why a resource moves.
type MoveKind string

// The kinds of move.
const (
	Sampler       MoveKind = "sampler"       // it was combined with its image
	PushConstants MoveKind = "push-constant" // they become a uniform buffer
	Resource      MoveKind = "resource"      // another has the same binding
)

// New bindings depend on the resource alone while they are free, so that stages that are converted apart agree.
const (
	pushConstantBinding = 255
	samplerOffset       = 256
	duplicateOffset     = 512
)

// Plan chooses the new bindings. Call it before any pass, so that they do not depend on what passes remove.
func Plan(m *ir.Module) Moves {
	moves, taken, seen := Moves{}, map[Binding]bool{}, map[Binding]bool{}
	skipped := map[Binding]uint32{} // how far the last search from a binding went
	for _, v := range m.Globals {
		if m.Decoration(v, spirv.DecorationBinding) != ir.None {
			taken[bindingOf(m, v)] = true
		}
	}
	for _, v := range m.Globals {
		from := bindingOf(m, v)
		move := func(kind MoveKind, number uint32) {
			wanted := Binding{from.Group, number}
			to := Binding{from.Group, number + skipped[wanted]}
			for taken[to] {
				to.Number++
			}
			taken[to], skipped[wanted] = true, to.Number-number
			moves[mover{v, kind == Sampler}] = Move{Kind: kind, From: from, To: to}
		}
		switch {
		case m.Op(v) != spirv.OpVariable:
		case m.StorageClass(v) == spirv.StorageClassPushConstant:
			move(PushConstants, pushConstantBinding)
		case m.Decoration(v, spirv.DecorationBinding) != ir.None:
			if seen[from] && len(m.EntryPoints) == 1 {
				move(Resource, duplicateOffset+from.Number%samplerOffset)
			}
			seen[from] = true
			if m.Op(m.Pointee(v)) == spirv.OpTypeSampledImage {
				move(Sampler, samplerOffset+from.Number%samplerOffset)
			}
		}
	}
	return moves
}

func bindingOf(m *ir.Module, v ir.ID) (b Binding) {
	b.Group, _ = m.DecorationValue(v, spirv.DecorationDescriptorSet)
	b.Number, _ = m.DecorationValue(v, spirv.DecorationBinding)
	return b
}

// nameOfVariable falls back on the name of the type, since GLSL's blocks need none of their own.
func nameOfVariable(m *ir.Module, v ir.ID) string {
	if name := m.Name(v); name != "" || m.Name(m.Pointee(v)) == "" {
		return name
	}
	return m.Name(m.Pointee(v)) + "_data"
}

// resource declares a variable at the binding of another, or of the sampler that is split from it.
func (c *converter) resource(source ir.ID, class uint32, t ir.ID, isSplit bool) ir.ID {
	name, binding := identifier(nameOfVariable(c.from, source)), bindingOf(c.from, source)
	if isSplit {
		name = cmp.Or(name, "texture") + "_sampler"
	}
	if move, ok := c.options.Moves[mover{source, isSplit}]; ok {
		move.Name, binding = name, move.To
		c.Moves = append(c.Moves, move)
	}
	v := c.variable(class, t, ir.None, name)
	c.m.Decorate(v, spirv.DecorationDescriptorSet, binding.Group)
	c.m.Decorate(v, spirv.DecorationBinding, binding.Number)
	c.Program.Resources = append(c.Program.Resources, v)
	return v
}

func (c *converter) variable(class uint32, t, initializer ir.ID, name string) ir.ID {
	var args []ir.ID
	if initializer != ir.None {
		args = []ir.ID{initializer}
	}
	v := c.m.Add(c.m.New(spirv.OpVariable, c.m.Pointer(class, t), args, []uint32{class}))
	if name != "" {
		c.m.SetName(v, name)
	}
	return v
}

func (c *converter) declareResource(v ir.ID) {
	if c.from.StorageClass(v) != spirv.StorageClassUniformConstant {
		c.place(v)
		return
	}
	h := c.handle(v)
	if h.image != ir.None {
		c.texture(h.image)
	}
	if h.sampler != ir.None {
		c.sampler(h.sampler)
	}
}
