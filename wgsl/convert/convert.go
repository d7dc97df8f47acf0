// Package convert copies a Vulkan module into the WGSL form that package wgsl describes.
//
// How a resource must be declared depends on how it is used: which integers are atomic, which textures hold
// depths, which buffers are written. The copy notes such facts as it meets them, and if it met one too late,
// it starts again.
package convert

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// Options say what to convert.
type Options struct {
	EntryPoint   string // only this one
	FlipY        bool   // negate the Y of a vertex shader's position
	KeepBindings bool   // mention every resource, used or not
	Plan         Plan   // of the bindings
	// Origins describes the variables that arrays of resources and combined samplers have been split into.
	Origins map[ir.ID]Origin
	// Formats are for images that have none, by name, by "SET:BINDING", or by "*" for all others.
	Formats map[string]wgsl.Format
	// DrawParameters has the values of those that are pinned, by the names of their overrides.
	DrawParameters map[string]int32
	// InferReadOnly makes every storage buffer that is never written read-only, so that its contents count as uniform.
	InferReadOnly bool
}

// A Result describes the converted module.
type Result struct {
	Program wgsl.Program
	Moves   []Move // those that it needed
	Changes []Change
	Renames []wgsl.Rename // of entry points and overrides
	// Synchronizes says that it has barriers, which WGSL allows only where it can see that all invocations come.
	Synchronizes bool
}

type converter struct {
	Result
	options Options
	from, m *ir.Module // the SPIR-V, and its copy
	b       ir.Builder // its At is None at module scope

	racing  map[ir.ID]bool // the loads that must become atomic
	facts   map[fact]bool
	learned bool // a fact is new in this attempt, so what was declared before it may be wrong

	values    []ir.ID // by the ID of a type, value, label or function in from
	places    map[ir.ID]place
	handles   map[ir.ID]handle
	weights   map[ir.ID]int     // how many operations an override expression has
	kills     map[ir.ID]bool    // whether a function may end the invocation
	leaders   map[uint32]ir.ID  // by id: the specialization constant that becomes its override
	partners  map[ir.ID]ir.ID   // from the image of a combined sampler to the sampler, and back
	views     map[mover]ir.ID   // the first storage buffer that was met at each binding
	modes     map[ir.ID][]ir.ID // by function
	fixedSize ir.ID             // the constant that is the WorkgroupSize built-in
	shapes    int               // how many have been made, for a limit
	depth     int               // of calls and constructs, for a limit

	drawOverrides [len(DrawParameters)]ir.ID

	stage
}

// A fact is something about a variable, or about a numbered part of it.
type fact struct {
	kind     factKind
	variable ir.ID
	part     int
}

type factKind uint8

const (
	isAtomic   factKind = iota // the part is the number of a shape
	isRead                     // a storage image
	isWritten                  // a storage image or buffer
	isCompared                 // a depth texture, or its sampler
	isFiltered                 // a texture that is sampled without a comparison
	hasAtomics                 // anywhere in a buffer, which matters if it becomes an array of words
	hasViews                   // a storage buffer shares its binding with another, and one of them is writable
	isFenced                   // a control barrier also does the work of an earlier memory barrier
)

// Convert replaces m by a copy of from. What WGSL cannot express is a panic with a wgsl.Unsupported.
func Convert(m, from *ir.Module, options Options) Result {
	facts := map[fact]bool{}
	racing := racingLoads(from, options.EntryPoint)
	leaders := leadingConstants(from)
	partners := partnersOf(options.Origins)
	for {
		c := converter{
			options: options, from: from, m: m, b: ir.Builder{M: m}, facts: facts, racing: racing, values: make([]ir.ID, from.Len()),
			places: map[ir.ID]place{}, handles: map[ir.ID]handle{}, weights: map[ir.ID]int{}, kills: map[ir.ID]bool{},
			leaders: leaders, partners: partners, views: map[mover]ir.ID{}, modes: map[ir.ID][]ir.ID{},
			stage: stage{uses: map[varyingPart]varyingUse{}},
		}
		c.module()
		if !c.learned {
			return c.Result
		}
	}
}

func (c *converter) learn(kind factKind, variable ir.ID, part int) {
	f := fact{kind, variable, part}
	if !c.facts[f] {
		c.facts[f] = true
		c.learned = true
	}
}

func (c *converter) knows(kind factKind, variable ir.ID) bool {
	return c.facts[fact{kind, variable, 0}]
}

// refuseByName takes the name of something in SPIR-V, which the message turns into the feature that its user knows.
//
//go:noinline
func refuseByName(name string) { panic(wgsl.Lacks(name)) }

//go:noinline
func refuse(feature string) { panic(wgsl.Unsupported(feature)) }

func (c *converter) module() {
	m, from := c.m, c.from
	m.Reset()
	m.Dialect, m.Version, m.Traits = ir.WGSL, spirv.Version(3), from.Traits&ir.NamedValues
	m.Require(spirv.CapabilityShader)
	m.Require(spirv.CapabilityFloat16)
	if !from.HasCapability(spirv.CapabilityShader) && from.HasCapability(spirv.CapabilityKernel) {
		refuse("OpenCL kernels")
	}
	c.readGlobals()
	for _, entry := range from.EntryPoints {
		name := spirv.Text(from.Lits(entry)[1:])
		if c.options.EntryPoint == "" || c.options.EntryPoint == name {
			c.entryPoint(entry, name)
		}
	}
	if len(c.Program.EntryPoints) == 0 {
		refuse("a module without an entry point")
	}
	c.listResources()
}

// readGlobals makes an override of every specialization constant, used or not, and finds what the entry points will need.
func (c *converter) readGlobals() {
	from := c.from
	for _, v := range from.Globals {
		if from.Decoration(v, spirv.DecorationSpecId) != ir.None {
			c.value(v)
		}
		builtIn, ok := from.DecorationValue(v, spirv.DecorationBuiltIn)
		if ok && builtIn == spirv.BuiltInWorkgroupSize && from.NumArgs(v) == 3 {
			c.fixedSize = v
		}
	}
	for _, mode := range from.Modes {
		function := from.Arg(mode, 0)
		c.modes[function] = append(c.modes[function], mode)
	}
}

// listResources adds the resources that no code has used, if they are to stay, and puts all in the order of their bindings.
func (c *converter) listResources() {
	for _, v := range c.from.Globals {
		if c.options.KeepBindings && c.from.Decoration(v, spirv.DecorationBinding) != ir.None {
			c.declareResource(v)
		}
	}
	slices.SortStableFunc(c.Program.Resources, func(a, b ir.ID) int {
		x, y := bindingOf(c.m, a), bindingOf(c.m, b)
		return cmp.Or(cmp.Compare(x.Group, y.Group), cmp.Compare(x.Number, y.Number))
	})
	if c.options.KeepBindings && len(c.Program.EntryPoints) == 1 {
		c.Program.EntryPoints[0].Uses = c.Program.Resources
	}
}
