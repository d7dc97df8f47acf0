// Package link decides what passes from a vertex shader to a fragment shader, and changes both to match.
//
// The decision is made on copies of the stages that have been optimized for the purpose, in SPIR-V's dialect. It is
// applied to the stages as they were read, in either dialect, and the ordinary passes then remove what has become dead.
package link

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A Place is where a value passes between stages.
type Place struct{ Location, Component uint32 }

// A Varying is a scalar or a vector that passes between stages.
type Varying struct {
	Place
	Name          string
	Type          Numbers
	Interpolation Interpolation

	variable ir.ID
	path     []uint32 // leads from the variable to it
	typ      ir.ID
}

// Numbers is the type of a varying, apart from any module.
type Numbers struct {
	Kind         string // "f", "i" or "u"
	Width, Lanes int
}

func (n Numbers) String() string {
	scalar := n.Kind + strconv.Itoa(n.Width)
	if n.Lanes == 1 {
		return scalar
	}
	return "vec" + strconv.Itoa(n.Lanes) + "<" + scalar + ">"
}

// Interpolation has a bit for each of the qualifiers.
type Interpolation uint8

var qualifiers = [...]uint32{spirv.DecorationFlat, spirv.DecorationNoPerspective, spirv.DecorationCentroid, spirv.DecorationSample}

const flat Interpolation = 1

// A Fate is what becomes of a varying.
type Fate uint8

// The fates.
const (
	Unread    Fate = iota // it goes from both stages
	Kept                  // it still passes
	Constant              // the fragment shader gets its value as a constant
	Duplicate             // the fragment shader reads another in its place
)

// A Route is the plan for one varying.
type Route struct {
	Fate Fate
	// Lanes and Interpolation are the fragment shader's, which the vertex shader must follow if they are Imposed.
	Lanes         int
	Interpolation Interpolation
	Imposed       bool

	bits [4]uint64 // of a Constant
	Twin Place     // of a Duplicate
}

// Routes has the plan for each place. A place that it lacks is Unread.
type Routes map[Place]Route

// An Output is a varying as the vertex shader writes it.
type Output struct {
	Varying
	stores []store
	// isConstant says that it always has these bits. One that is never written counts as zero.
	isConstant bool
	bits       [4]uint64
}

// A store is a place where an output is written. Two outputs with the same stores always hold the same value.
type store struct{ region, value ir.ID }

// An Input is a varying as the fragment shader reads it.
type Input struct {
	Varying
	isRead bool
	// isFixed says that it must stay an input, since the shader interpolates it itself or reads it for each vertex,
	// or since it makes the whole shader run for each sample.
	isFixed bool
}

// A Mismatch is an input that the vertex shader does not supply. Output is nil if it has nothing at that place.
type Mismatch struct {
	Input  Varying
	Output *Varying
}

// Options say what a plan must and may do.
type Options struct {
	KeepOutputs bool // only make the stages fit
	Requalify   bool // the vertex shader must have the fragment shader's interpolation
}

// Plan routes each output. It returns the first input that is read and does not fit, if there is one.
func Plan(outputs []Output, inputs []Input, options Options) (Routes, *Mismatch) {
	routes := Routes{}
	for _, output := range outputs {
		if options.KeepOutputs {
			routes[output.Place] = Route{Fate: Kept, Lanes: output.Type.Lanes}
		}
	}
	var passing []*Output // those that a later one may be a duplicate of
	for _, input := range inputs {
		i := slices.IndexFunc(outputs, func(o Output) bool { return o.Place == input.Place })
		isWritten := i >= 0
		fits := isWritten && supplies(outputs[i].Type, input.Type)
		stays := input.isRead || options.KeepOutputs && isWritten || input.isFixed && fits
		switch {
		case !stays:
			continue
		case !isWritten:
			return nil, &Mismatch{Input: input.Varying}
		case !fits:
			return nil, &Mismatch{input.Varying, &outputs[i].Varying}
		}
		output := &outputs[i]
		route := Route{Fate: Kept, Lanes: input.Type.Lanes, Interpolation: input.Interpolation}
		route.Imposed = options.Requalify && output.Interpolation != input.Interpolation
		twin := slices.IndexFunc(passing, func(other *Output) bool {
			r := routes[other.Place]
			return r.Lanes == route.Lanes && r.Interpolation == route.Interpolation && slices.Equal(other.stores, output.stores)
		})
		switch {
		case options.KeepOutputs || input.isFixed: // it passes as it is
		case output.isConstant:
			route.Fate, route.bits = Constant, output.bits
		case twin >= 0:
			route.Fate, route.Twin = Duplicate, passing[twin].Place
			kept := routes[route.Twin]
			kept.Imposed = options.Requalify // WGSL's "either" would be too weak for a duplicate that says "first"
			routes[route.Twin] = kept
		default:
			passing = append(passing, output)
		}
		routes[input.Place] = route
	}
	return routes, nil
}

// supplies follows Vulkan, where an output may have more components than the input.
func supplies(output, input Numbers) bool {
	return output.Kind == input.Kind && output.Width == input.Width && output.Lanes >= input.Lanes
}

// Outputs describes those of a vertex shader that has been flattened and optimized.
func Outputs(m *ir.Module) (outputs []Output) {
	stores := map[ir.ID][]store{}
	for v := range rewrite.Code(m) {
		for i, arg := range m.Args(v) {
			if m.Op(arg) != spirv.OpVariable || m.StorageClass(arg) != spirv.StorageClassOutput {
				continue
			}
			value := v // whatever else uses the variable is like no other output's store
			if m.Op(v) == spirv.OpStore && i == 0 {
				value = m.Arg(v, 1)
			}
			stores[arg] = append(stores[arg], store{m.Parent(v), value})
		}
	}
	for _, varying := range Varyings(m, spirv.StorageClassOutput) {
		output := Output{Varying: varying, stores: stores[varying.variable]}
		output.bits, output.isConstant = commonConstant(m, output.stores)
		outputs = append(outputs, output)
	}
	return outputs
}

// commonConstant finds the one finite constant that all stores write, where they write anything defined.
func commonConstant(m *ir.Module, stores []store) (bits [4]uint64, ok bool) {
	constant := ir.None
	for _, s := range stores {
		if m.Op(s.value) == spirv.OpUndef {
			continue
		}
		if !m.IsConstant(s.value) || constant != ir.None && s.value != constant {
			return bits, false
		}
		constant = s.value
	}
	if constant == ir.None || m.IsNull(constant) {
		return bits, true
	}
	lanes, t := []ir.ID{constant}, m.Type(constant)
	if m.IsVector(t) {
		lanes = m.Args(constant)
	}
	for i, lane := range lanes {
		bits[i], _ = m.Bits(lane)
		if m.Op(m.Scalar(t)) == spirv.OpTypeFloat && !sem.IsFinite(bits[i], m.Width(t)) {
			return bits, false
		}
	}
	return bits, true
}

// Inputs describes those of a fragment shader that has been flattened and optimized. declared are those that it had at first.
func Inputs(m *ir.Module, declared []Varying) (inputs []Input) {
	used := rewrite.Reached(m, m.Functions...)
	fixed := fixedInputs(m)
	read := map[Place]ir.ID{}
	for _, varying := range Varyings(m, spirv.StorageClassInput) {
		if used[varying.variable] {
			read[varying.Place] = varying.variable
		}
	}
	for _, varying := range declared {
		variable := read[varying.Place]
		isFixed := fixed[variable] || varying.Interpolation.has(spirv.DecorationSample)
		inputs = append(inputs, Input{Varying: varying, isRead: variable != ir.None, isFixed: isFixed})
	}
	return inputs
}

func (i Interpolation) has(qualifier uint32) bool {
	return i>>slices.Index(qualifiers[:], qualifier)&1 != 0
}

// Apply changes a vertex shader's outputs, or a fragment shader's inputs, to follow the routes. The module has one entry point.
func (routes Routes) Apply(m *ir.Module) {
	entry := m.EntryPoints[0]
	isVertex := m.Lit(entry, 0) == spirv.ExecutionModelVertex
	switch {
	case m.Dialect == ir.WGSL && isVertex:
		routes.rewriteResult(m, m.Arg(entry, 0))
	case m.Dialect == ir.WGSL:
		routes.rewriteParameters(m, m.Arg(entry, 0))
	case isVertex:
		rewriteVariables(m, spirv.StorageClassOutput, routes)
	default:
		rewriteVariables(m, spirv.StorageClassInput, routes)
	}
}

// replacement is the value that the fragment shader gets for an input that no longer passes, unless it is a duplicate.
func (r *Route) replacement(m *ir.Module, t ir.ID) ir.ID {
	if !m.IsVector(t) {
		return m.Const(t, r.bits[0])
	}
	lanes := make([]ir.ID, m.Lanes(t))
	for i := range lanes {
		lanes[i] = m.Const(m.Scalar(t), r.bits[i])
	}
	return m.Composite(t, lanes)
}

// decorations lists those of a route's interpolation.
func (r *Route) decorations() (list []uint32) {
	for _, qualifier := range qualifiers {
		if r.Interpolation.has(qualifier) {
			list = append(list, qualifier)
		}
	}
	return list
}

// narrowed keeps the first components of a value.
func narrowed(b ir.Builder, v ir.ID, lanes int) ir.ID {
	t := b.M.Vector(b.M.Scalar(b.M.Type(v)), lanes)
	switch {
	case t == b.M.Type(v):
		return v
	case lanes == 1:
		return b.EmitLits(spirv.OpCompositeExtract, t, []ir.ID{v}, 0)
	}
	return b.EmitLits(spirv.OpVectorShuffle, t, []ir.ID{v, v}, []uint32{0, 1, 2}[:lanes]...)
}

// HasConstants reports whether any varying is forwarded as one.
func (routes Routes) HasConstants() bool {
	for _, route := range routes {
		if route.Fate == Constant {
			return true
		}
	}
	return false
}

// Refined combines routes with the plan for a fragment shader to which they have been applied.
func (routes Routes) Refined(next Routes) Routes {
	for place, route := range routes {
		if route.Fate == Duplicate && next[route.Twin].Fate != Kept {
			continue // neither is read any more
		}
		if route.Fate != Kept || next[place].Fate == Kept {
			next[place] = route
		}
	}
	return next
}
