package convert

import (
	"cmp"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Binding is a descriptor set or bind group, and a number in it.
type Binding struct{ Group, Number uint32 }

// An Origin says which part of one of the input's variables a resource is.
type Origin struct {
	Variable  ir.ID
	IsElement bool
	Element   uint32
	IsSampler bool // it was combined with its image
}

// A Move is a resource that needs a binding which the module did not give it.
type Move struct {
	Kind     MoveKind
	Name     string
	From, To Binding // push constants come from nowhere
	Element  *uint32 // if it was in an array
}

// A MoveKind says why a resource moves.
type MoveKind string

// The kinds of move.
const (
	Sampler       MoveKind = "sampler"       // it was combined with its image
	PushConstants MoveKind = "push-constant" // they become a uniform buffer
	Resource      MoveKind = "resource"      // another has the same binding
	Element       MoveKind = "element"       // it was in an array
)

// A mover identifies a resource in the same way in every stage.
type mover struct {
	Origin  // without its Variable
	binding Binding
	isPush  bool
	// namesakes counts the variables before it that have the same binding.
	namesakes int
}

// New bindings depend on the resource alone while they are free, so that stages that are converted apart agree.
// They stay below WebGPU's limit.
const (
	pushConstantBinding = 255
	samplerOffset       = 256
	duplicateOffset     = 512
	bindingLimit        = 1000

	elementOffset        = 600
	elementSamplerOffset = 800
	elementsPerArray     = 16
	arrays               = 12 // bindings that differ by this much want the same places
)

// wanted is the number that a resource gets unless it is taken.
func (r mover) wanted() uint32 {
	n, offset := r.binding.Number, uint32(duplicateOffset)
	switch {
	case r.isPush:
		return pushConstantBinding
	case r.IsElement && r.IsSampler:
		return elementSamplerOffset + n%arrays*elementsPerArray + r.Element%elementsPerArray
	case r.IsElement:
		return elementOffset + n%arrays*elementsPerArray + r.Element%elementsPerArray
	case r.IsSampler:
		offset = samplerOffset
	}
	if n >= bindingLimit-offset {
		n %= samplerOffset
	}
	return offset + n
}

// A Pipeline holds what the stages of one pipeline must agree on.
type Pipeline struct {
	// IsLinked says that several modules share it. Otherwise two variables at one binding have nothing in common.
	IsLinked bool
	// Learned says that a stage has found a depth texture, which the stages before it may have declared otherwise.
	Learned bool

	taken    map[Binding]bool
	skipped  map[Binding]uint32 // how far the last search from a binding went
	moved    map[mover]Binding
	compared map[mover]bool
}

// NewPipeline returns one in which no binding is taken.
func NewPipeline() *Pipeline {
	return &Pipeline{taken: map[Binding]bool{}, skipped: map[Binding]uint32{}, moved: map[mover]Binding{}, compared: map[mover]bool{}}
}

// Reserve keeps moved resources away from a binding.
func (p *Pipeline) Reserve(b Binding) { p.taken[b] = true }

func (p *Pipeline) move(r mover) Binding {
	to, ok := p.moved[r]
	if ok {
		return to
	}
	wanted := Binding{r.binding.Group, r.wanted()}
	to = Binding{wanted.Group, wanted.Number + p.skipped[wanted]}
	for p.taken[to] {
		to.Number++
	}
	p.taken[to] = true
	p.skipped[wanted] = to.Number - wanted.Number
	p.moved[r] = to
	return to
}

func (p *Pipeline) compares(r mover) bool { return p.compared[r] }

func (p *Pipeline) learnCompared(r mover) {
	if p.IsLinked && !p.compared[r] {
		p.compared[r], p.Learned = true, true
	}
}

// A Plan has the new bindings of one module.
type Plan struct {
	pipeline *Pipeline
	movers   map[ir.ID]mover
	// mayShare says that variables at one binding may belong to different entry points, and so stay there.
	mayShare bool
}

// Plan chooses a module's new bindings. Call it before any pass, so that they do not depend on what passes remove.
func (p *Pipeline) Plan(m *ir.Module) Plan {
	plan := Plan{pipeline: p, movers: map[ir.ID]mover{}, mayShare: len(m.EntryPoints) != 1}
	for _, v := range m.Globals {
		if m.Decoration(v, spirv.DecorationBinding) != ir.None {
			p.Reserve(bindingOf(m, v))
		}
	}
	seen := map[mover]int{}
	for _, v := range m.Globals {
		if m.Op(v) != spirv.OpVariable {
			continue
		}
		first := mover{binding: bindingOf(m, v), isPush: m.StorageClass(v) == spirv.StorageClassPushConstant}
		if !first.isPush && m.Decoration(v, spirv.DecorationBinding) == ir.None {
			continue
		}
		r := first
		r.namesakes = seen[first]
		seen[first]++
		plan.movers[v] = r
		plan.moveParts(m, r, m.Pointee(v))
	}
	return plan
}

// moveParts settles where a resource of type t goes, with its sampler and its first elements.
func (plan *Plan) moveParts(m *ir.Module, r mover, t ir.ID) {
	count := 1
	for ; m.Op(t) == spirv.OpTypeArray || m.Op(t) == spirv.OpTypeRuntimeArray; t = m.Arg(t, 0) {
		r.IsElement = true
		count = min(count*m.Count(t), elementsPerArray)
	}
	for r.Element = range uint32(count) {
		if plan.kindOf(r) != "" {
			plan.pipeline.move(r)
		}
		if m.Op(t) == spirv.OpTypeSampledImage {
			sampler := r
			sampler.IsSampler = true
			plan.pipeline.move(sampler)
		}
	}
}

// kindOf is empty for a resource that stays.
func (plan *Plan) kindOf(r mover) MoveKind {
	switch {
	case r.isPush:
		return PushConstants
	case r.IsSampler:
		return Sampler
	case r.IsElement:
		return Element
	case r.namesakes > 0 && !plan.mayShare:
		return Resource
	}
	return ""
}

func (c *converter) originOf(v ir.ID) Origin {
	return cmp.Or(c.options.Origins[v], Origin{Variable: v})
}

func (c *converter) moverOf(v ir.ID) mover {
	origin := c.originOf(v)
	r, planned := c.options.Plan.movers[origin.Variable]
	if !planned || !r.isPush && r.binding != bindingOf(c.from, v) { // a pass has made it, or bound it elsewhere
		r = mover{binding: bindingOf(c.from, v), isPush: c.from.StorageClass(v) == spirv.StorageClassPushConstant}
	}
	r.Origin = origin
	r.Variable = ir.None
	return r
}

// partnersOf pairs the halves of each combined sampler.
func partnersOf(origins map[ir.ID]Origin) map[ir.ID]ir.ID {
	elements, partners := map[Origin]ir.ID{}, map[ir.ID]ir.ID{}
	for v, origin := range origins {
		elements[origin] = v
	}
	for sampler, origin := range origins {
		if origin.IsSampler {
			origin.IsSampler = false
			image := cmp.Or(elements[origin], origin.Variable)
			partners[image], partners[sampler] = sampler, image
		}
	}
	return partners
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

// resource declares the WGSL variable for a resource.
func (c *converter) resource(source ir.ID, class uint32, t ir.ID) ir.ID {
	return c.resourceAt(c.moverOf(source), source, class, t)
}

func (c *converter) resourceAt(r mover, source ir.ID, class uint32, t ir.ID) ir.ID {
	name, binding := c.resourceName(source), r.binding
	if kind := c.options.Plan.kindOf(r); kind != "" {
		binding = c.options.Plan.pipeline.move(r)
		move := Move{Kind: kind, Name: name, From: r.binding, To: binding}
		if r.IsElement {
			move.Element = &r.Element
		}
		c.Moves = append(c.Moves, move)
	}
	v := c.variable(class, t, ir.None, name)
	c.m.Decorate(v, spirv.DecorationDescriptorSet, binding.Group)
	c.m.Decorate(v, spirv.DecorationBinding, binding.Number)
	c.Program.Resources = append(c.Program.Resources, v)
	return v
}

func (c *converter) resourceName(v ir.ID) string {
	origin := c.originOf(v)
	name := identifier(nameOfVariable(c.from, origin.Variable))
	if origin.IsElement {
		name = cmp.Or(name, "element") + "_" + strconv.Itoa(int(origin.Element))
	}
	if origin.IsSampler {
		name = cmp.Or(name, "texture") + "_sampler"
	}
	return name
}

// setAccess marks a storage buffer, which no other binding overlaps.
func (c *converter) setAccess(buffer ir.ID, readOnly bool) {
	c.m.At(buffer).Flags |= ir.Restrict
	if readOnly {
		c.m.At(buffer).Flags |= ir.ReadOnly
		c.m.Decorate(buffer, spirv.DecorationNonWritable)
	}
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
