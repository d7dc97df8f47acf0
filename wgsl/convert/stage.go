package convert

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// Input and Output variables become private ones. An entry point fills the first from its parameters, runs
// the original's body, and returns the second.

// stage is the state of converting entry points.
type stage struct {
	entry        wgsl.EntryPoint
	source       ir.ID // its function in the SPIR-V
	added        []addedInput
	killed       []ir.ID // the exits that end the invocation
	writesMemory bool
	discards     bool
	isPrecise    bool
	paired       map[ir.ID]bool // the samplers of combined images that are among entry.Uses
	uses         map[varyingPart]varyingUse
}

func (c *converter) entryPoint(entry ir.ID, name string) {
	m, from := c.m, c.from
	model, f := from.Lit(entry, 0), from.Arg(entry, 0)
	stage := stageOf(model)
	made := m.NewFunction(m.Void(), 0)
	c.entry = wgsl.EntryPoint{Name: c.interfaceName(name, "main"), Stage: stage, Function: made}
	c.source = f
	c.killed = nil
	c.paired = map[ir.ID]bool{}

	// The body comes first, since it shows which inputs and outputs are used.
	c.b.At = m.Body(made)
	c.inline(f)

	var inputs, outputs []varying
	for _, v := range from.Args(entry)[1:] {
		switch from.StorageClass(v) {
		case spirv.StorageClassInput:
			inputs = c.appendVaryings(inputs, v)
		case spirv.StorageClassOutput:
			outputs = c.appendVaryings(outputs, v)
		}
	}
	c.returnOutputs(outputs)
	c.b.At = m.Next(m.Body(made)) // before all that
	c.takeInputs(c.appendAddedInputs(inputs))
	c.b.At = ir.None
	c.applyModes(f, outputs)
	m.Add(made)
	m.Add(m.New(spirv.OpEntryPoint, ir.None, []ir.ID{made}, spirv.AppendString([]uint32{model}, c.entry.Name)))
	c.Program.EntryPoints = append(c.Program.EntryPoints, c.entry)
}

func stageOf(model uint32) wgsl.Stages {
	switch model {
	case spirv.ExecutionModelVertex:
		return wgsl.Vertex
	case spirv.ExecutionModelFragment:
		return wgsl.Fragment
	case spirv.ExecutionModelGLCompute:
		return wgsl.Compute
	}
	refuseByName("the stage " + spirv.KindExecutionModel.Name(model))
	return 0
}

// applyModes takes the size of a workgroup from the execution modes, and refuses those that change what WGSL would do.
func (c *converter) applyModes(f ir.ID, outputs []varying) {
	from := c.from
	for _, mode := range c.modes[f] {
		switch kind := from.Lit(mode, 0); kind {
		case spirv.ExecutionModeLocalSize:
			for i, size := range from.Lits(mode)[1:] {
				c.entry.WorkgroupSize[i] = c.m.Uint(size)
			}
		case spirv.ExecutionModeLocalSizeId:
			c.workgroupSize(from.Args(mode)[1:])
		case spirv.ExecutionModeOriginUpperLeft, spirv.ExecutionModeDepthReplacing, spirv.ExecutionModeDepthGreater,
			spirv.ExecutionModeDepthLess, spirv.ExecutionModeDepthUnchanged:
		default:
			// Testing early shows only in a shader that does more than give colours.
			setsDepthOrMask := slices.ContainsFunc(outputs, isBuiltIn)
			if kind != spirv.ExecutionModeEarlyFragmentTests || c.writesMemory || c.discards || setsDepthOrMask {
				refuseByName("the execution mode " + spirv.KindExecutionMode.Name(kind))
			}
		}
	}
	if c.fixedSize != ir.None {
		c.workgroupSize(from.Args(c.fixedSize))
	}
}

func (c *converter) workgroupSize(sizes []ir.ID) {
	for i, size := range sizes {
		c.entry.WorkgroupSize[i] = c.cast(c.moduleValue(size), c.u32())
	}
}

// pointerTo leads to the part of a private variable that a varying stands for.
func (c *converter) pointerTo(v varying) ir.ID {
	if v.pointer != ir.None {
		return v.pointer
	}
	pointer := c.place(v.variable).pointer
	for _, i := range v.path {
		pointer = c.chain(pointer, c.m.Uint(i))
	}
	return pointer
}

// takeInputs declares the parameters, and copies them to the private variables.
func (c *converter) takeInputs(inputs []varying) {
	params := make([]ir.ID, len(inputs))
	for i, input := range inputs {
		// Two variables may name one built-in.
		same := slices.IndexFunc(inputs[:i], func(v varying) bool { return v.builtIn == input.builtIn })
		if same >= 0 && isBuiltIn(input) {
			params[i] = params[same]
			continue
		}
		params[i] = c.emit(ir.OpParam, input.typ)
		if input.name != "" {
			c.m.SetName(params[i], input.name)
		}
		for _, words := range input.decorations {
			c.m.Decorate(params[i], words...)
		}
	}
	for i, input := range inputs {
		pointer := c.pointerTo(input)
		c.storeDirectly(pointer, c.cast(params[i], c.m.Pointee(pointer)))
	}
}

// returnOutputs ends the entry point with what the private variables hold: nothing, one value, or a structure.
func (c *converter) returnOutputs(outputs []varying) {
	m, f := c.m, c.entry.Function
	var members []member
	var values []ir.ID
	dualSource := slices.ContainsFunc(outputs, func(v varying) bool { return v.decorations.has(spirv.DecorationIndex) })
	hasPosition := false
	for _, output := range outputs {
		v := c.cast(c.loadDirectly(c.pointerTo(output)), output.typ)
		isPosition := output.builtIn == spirv.BuiltInPosition
		hasPosition = hasPosition || isPosition
		if isPosition && c.options.FlipY {
			y := c.op(spirv.OpFNegate, c.extract(v, 1))
			v = c.emitLits(spirv.OpCompositeInsert, output.typ, []ir.ID{y, v}, 1)
		}
		if dualSource && !isBuiltIn(output) && !output.decorations.has(spirv.DecorationIndex) {
			output.decorations = append(output.decorations, []uint32{spirv.DecorationIndex, 0}) // WGSL wants both numbered
		}
		members = append(members, output.member)
		values = append(values, v)
	}
	if c.entry.Stage == wgsl.Vertex && !hasPosition { // WGSL requires one
		t := m.Vector(m.FloatType(32), 4)
		members = append(members, member{"position", t, decorations{{spirv.DecorationBuiltIn, spirv.BuiltInPosition}}})
		values = append(values, m.Null(t))
	}
	switch {
	case len(members) == 0:
		c.b.Exit(f)
		return
	case len(members) == 1 && !dualSource:
		for _, words := range members[0].decorations {
			m.Decorate(f, words...)
		}
	default:
		values[0] = c.emit(spirv.OpCompositeConstruct, c.structure("Output", members), values...)
	}
	m.At(f).Type = m.Type(values[0])
	c.b.Exit(f, values[0])
	for _, exit := range c.killed {
		m.SetArgs(exit, m.Null(m.Type(f)))
	}
}
