// Package convert copies a Vulkan module into the WGSL form that package wgsl describes.
//
// How a resource must be declared depends on how it is used: which integers are atomic, which textures hold
// depths, which buffers are written. The copy notes such facts as it meets them, and if it met one too late,
// it starts again.
package convert

import (
	"cmp"
	"slices"
	"strconv"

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
	from, m *ir.Module
	b       ir.Builder // its At is None at module scope

	racing  map[ir.ID]bool // the loads that must become atomic
	facts   map[fact]bool
	learned bool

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
	shapes    int
	depth     int // of calls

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
	isAtomic factKind = iota
	isRead
	isWritten
	isCompared // a depth texture, or its sampler
	isFiltered // a texture that is sampled without a comparison
	hasAtomics
	hasViews // a storage buffer shares its binding with another, and one of them is writable
	isFenced // a control barrier also does the work of an earlier memory barrier
)

// Convert replaces m by a copy of from. What WGSL cannot express is a panic with a wgsl.Unsupported.
func Convert(m, from *ir.Module, options Options) Result {
	facts, racing := map[fact]bool{}, racingLoads(from, options.EntryPoint)
	leaders, partners := leadingConstants(from), partnersOf(options.Origins)
	for {
		c := converter{
			options: options, from: from, m: m, b: ir.Builder{M: m}, facts: facts, racing: racing, values: make([]ir.ID, from.Len()),
			places: map[ir.ID]place{}, handles: map[ir.ID]handle{}, weights: map[ir.ID]int{}, kills: map[ir.ID]bool{},
			leaders: leaders, partners: partners, views: map[mover]ir.ID{}, modes: map[ir.ID][]ir.ID{},
		}
		c.module()
		if !c.learned {
			return c.Result
		}
	}
}

func (c *converter) learn(kind factKind, variable ir.ID, part int) {
	if f := (fact{kind, variable, part}); !c.facts[f] {
		c.facts[f], c.learned = true, true
	}
}

func (c *converter) knows(kind factKind, variable ir.ID) bool {
	return c.facts[fact{kind, variable, 0}]
}

//go:noinline
func refuseByName(name string) { panic(wgsl.Lacks(name)) }

// notInThisModule is the panic for a feature that the default WebAssembly module leaves out.
func notInThisModule(feature string) error {
	return ir.LimitError("translating " + feature + " is not in this WebAssembly module; load the full one")
}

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
		c.modes[from.Arg(mode, 0)] = append(c.modes[from.Arg(mode, 0)], mode)
	}
	for _, entry := range from.EntryPoints {
		if name := spirv.Text(from.Lits(entry)[1:]); c.options.EntryPoint == "" || c.options.EntryPoint == name {
			c.entryPoint(entry, name)
		}
	}
	if len(c.Program.EntryPoints) == 0 {
		refuse("a module without an entry point")
	}
	for _, v := range from.Globals {
		if c.options.KeepBindings && from.Decoration(v, spirv.DecorationBinding) != ir.None {
			c.declareResource(v)
		}
	}
	slices.SortStableFunc(c.Program.Resources, func(a, b ir.ID) int {
		x, y := bindingOf(m, a), bindingOf(m, b)
		return cmp.Or(cmp.Compare(x.Group, y.Group), cmp.Compare(x.Number, y.Number))
	})
	if c.options.KeepBindings && len(c.Program.EntryPoints) == 1 {
		c.Program.EntryPoints[0].Uses = c.Program.Resources
	}
}

//go:noinline
func (c *converter) emit(op spirv.Op, t ir.ID, args ...ir.ID) ir.ID { return c.emitLits(op, t, args) }

// op emits an operation whose result has the type of its first operand.
//
//go:noinline
func (c *converter) op(op spirv.Op, args ...ir.ID) ir.ID {
	return c.emitLits(op, c.m.Type(args[0]), args)
}

func (c *converter) emitLits(op spirv.Op, t ir.ID, args []ir.ID, lits ...uint32) ir.ID {
	if c.m.Len() > spirv.MaxBound {
		panic(ir.LimitError("the shader needs more than four million instructions in WGSL"))
	}
	if c.b.At == ir.None {
		return c.overrideOp(op, t, args, lits)
	}
	return c.b.EmitLits(op, t, args, lits...)
}

func (c *converter) extract(v ir.ID, path ...uint32) ir.ID {
	t := c.m.Type(v)
	for _, i := range path {
		t = c.m.Part(t, i)
	}
	return c.emitLits(spirv.OpCompositeExtract, t, []ir.ID{v}, path...)
}

// build makes a composite from a function of the index.
func (c *converter) build(t ir.ID, part func(i uint32) ir.ID) ir.ID {
	parts := make([]ir.ID, c.countOf(c.m, t))
	for i := range parts {
		parts[i] = part(uint32(i))
	}
	return c.emit(spirv.OpCompositeConstruct, t, parts...)
}

// countOf is the number of parts of something that is copied part by part.
func (c *converter) countOf(m *ir.Module, t ir.ID) int {
	const most = 4096
	count := m.Count(t)
	if count == 0 || count > most {
		refuse("copying an array between layouts, unless its length is a constant of at most " + strconv.Itoa(most))
	}
	return count
}

// cast gives a value another type of the same size.
func (c *converter) cast(v, t ir.ID) ir.ID {
	if c.m.Type(v) == t {
		return v
	}
	if bits, ok := c.m.Bits(v); ok {
		return c.m.Const(t, bits)
	}
	return c.emit(spirv.OpBitcast, t, v)
}

func (c *converter) u32() ir.ID { return c.m.IntType(32, false) }

// like is a type with the lanes of a value.
func (c *converter) like(v, scalar ir.ID) ir.ID { return c.m.Vector(scalar, c.m.Lanes(c.m.Type(v))) }

func (c *converter) compare(op spirv.Op, x, y ir.ID) ir.ID {
	return c.emit(op, c.like(x, c.m.BoolType()), x, y)
}
