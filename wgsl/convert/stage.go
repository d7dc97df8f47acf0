package convert

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
	"github.com/shaderopt/shaderopt/wgsl"
)

// Input and Output variables become private ones. An entry point fills the first from its parameters, runs
// the original's body, and returns the second.

// stage is the state of converting entry points.
type stage struct {
	entry        wgsl.EntryPoint
	killed       []ir.ID // the exits that end the invocation
	writesMemory bool
	isPrecise    bool
	// touched has the variables and members that are used, and whether any is given a value other than 1.0.
	touched map[[2]ir.ID]bool
}

func (c *converter) touchVarying(p place, stored ir.ID) {
	if c.touched == nil {
		c.touched = map[[2]ir.ID]bool{}
	}
	key := [2]ir.ID{p.variable, 0}
	if c.from.Op(c.from.Pointee(p.variable)) == spirv.OpTypeStruct {
		key[1] = ir.ID(p.member)
	}
	bits, _ := c.m.Bits(stored)
	c.touched[key] = c.touched[key] || stored != ir.None && bits != sem.FloatBits(1, 32)
}

func (c *converter) entryPoint(entry ir.ID, name string) {
	m, from := c.m, c.from
	model, f := from.Lit(entry, 0), from.Arg(entry, 0)
	stage := slices.Index([]uint32{spirv.ExecutionModelVertex, spirv.ExecutionModelFragment, spirv.ExecutionModelGLCompute}, model)
	if stage < 0 {
		refuse("the stage " + spirv.KindExecutionModel.Name(model))
	}
	made := m.NewFunction(m.Void(), 0)
	c.entry, c.killed = wgsl.EntryPoint{Name: c.interfaceName(name, "main"), Stage: 1 << stage, Function: made}, nil
	c.b.At = m.Body(made)
	c.inline(f)

	var inputs, outputs []varying
	for _, v := range from.Args(entry)[1:] {
		if class := from.StorageClass(v); class == spirv.StorageClassInput {
			inputs = c.appendVaryings(inputs, v)
		} else if class == spirv.StorageClassOutput {
			outputs = c.appendVaryings(outputs, v)
		}
	}
	c.returnOutputs(outputs)
	c.b.At = m.Next(m.Body(made))
	c.takeInputs(inputs)
	c.b.At = ir.None
	c.modes(f)
	m.Add(made)
	m.Add(m.New(spirv.OpEntryPoint, ir.None, []ir.ID{made}, spirv.AppendString([]uint32{model}, c.entry.Name)))
	c.Program.EntryPoints = append(c.Program.EntryPoints, c.entry)
}

func (c *converter) modes(f ir.ID) {
	from := c.from
	for _, mode := range from.Modes {
		if from.Arg(mode, 0) != f {
			continue
		}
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
			if kind != spirv.ExecutionModeEarlyFragmentTests || c.writesMemory || len(c.killed) > 0 {
				refuse("the execution mode " + spirv.KindExecutionMode.Name(kind))
			}
		}
	}
	for _, v := range from.Globals {
		if builtIn, ok := from.DecorationValue(v, spirv.DecorationBuiltIn); ok && builtIn == spirv.BuiltInWorkgroupSize && from.NumArgs(v) == 3 {
			c.workgroupSize(from.Args(v))
		}
	}
}

func (c *converter) workgroupSize(sizes []ir.ID) {
	for i, size := range sizes {
		c.entry.WorkgroupSize[i] = c.cast(c.value(size), c.u32())
	}
}

// A varying is one parameter of an entry point, or one member of its result.
type varying struct {
	member
	variable ir.ID
	path     []uint32
	builtIn  uint32
}

const notBuiltIn = ^uint32(0)

// A varier flattens a variable into the scalars and vectors that have locations, and the built-ins.
type varier struct {
	*converter
	variable ir.ID
	list     []varying
	location uint32
}

func (c *converter) appendVaryings(list []varying, v ir.ID) []varying {
	w := varier{converter: c, variable: v, list: list}
	var decorations [][]uint32
	for note := c.from.At(v).Notes; note != ir.None; note = c.from.Next(note) {
		if c.from.Op(note) == spirv.OpDecorate {
			decorations = append(decorations, c.from.Lits(note))
		}
	}
	w.flatten(c.from.Pointee(v), nil, identifier(c.from.Name(v)), decorations)
	return w.list
}

func find(decorations [][]uint32, decoration uint32) []uint32 {
	if i := slices.IndexFunc(decorations, func(words []uint32) bool { return words[0] == decoration }); i >= 0 {
		return decorations[i]
	}
	return nil
}

func (w *varier) flatten(t ir.ID, path []uint32, name string, decorations [][]uint32) {
	from := w.from
	if builtIn := find(decorations, spirv.DecorationBuiltIn); builtIn != nil {
		w.builtIn(builtIn[1], t, path, name, find(decorations, spirv.DecorationInvariant) != nil)
		return
	}
	if location := find(decorations, spirv.DecorationLocation); location != nil {
		w.location = location[1]
		decorations = slices.DeleteFunc(slices.Clone(decorations), func(words []uint32) bool { return words[0] == spirv.DecorationLocation })
	}
	if from.IsScalar(t) || from.IsVector(t) {
		w.located(t, path, name, decorations)
		return
	}
	var names []string
	if from.Op(t) == spirv.OpTypeStruct {
		names = w.memberNames(t)
	}
	for i := range uint32(w.countOf(from, t)) {
		partName, inherited := name+"_"+strconv.Itoa(int(i)), slices.Clip(decorations)
		if names != nil {
			partName = cmp.Or(names[i], partName)
			for note := from.At(t).Notes; note != ir.None; note = from.Next(note) {
				if from.Op(note) == spirv.OpMemberDecorate && from.Lit(note, 0) == i {
					inherited = append(inherited, from.Lits(note)[1:])
				}
			}
		}
		w.flatten(from.Part(t, i), append(slices.Clip(path), i), partName, inherited)
	}
}

func (w *varier) located(t ir.ID, path []uint32, name string, decorations [][]uint32) {
	const most = 256
	if len(w.list) > most {
		refuse("so many inputs or outputs")
	}
	v := varying{member{name, w.typeOf(t), [][]uint32{{spirv.DecorationLocation, w.location}}}, w.variable, path, notBuiltIn}
	w.location++
	isInput := w.from.StorageClass(w.variable) == spirv.StorageClassInput
	interpolated := (w.entry.Stage == wgsl.Fragment) == isInput
	flat := find(decorations, spirv.DecorationFlat) != nil || w.m.Op(w.m.Scalar(v.typ)) == spirv.OpTypeInt
	if flat && interpolated {
		v.decorations = append(v.decorations, []uint32{spirv.DecorationFlat})
	}
	for _, words := range decorations {
		switch words[0] {
		case spirv.DecorationNoPerspective, spirv.DecorationCentroid, spirv.DecorationSample:
			if interpolated && !flat {
				v.decorations = append(v.decorations, words)
			}
		case spirv.DecorationIndex:
			if words[1] != 0 {
				v.decorations = append(v.decorations, words)
				w.Program.Enables |= wgsl.DualSourceBlending
			}
		case spirv.DecorationComponent, spirv.DecorationPerVertexKHR, spirv.DecorationPerPrimitiveEXT, spirv.DecorationXfbBuffer:
			if words[0] != spirv.DecorationComponent || words[1] != 0 {
				refuse("the decoration " + spirv.KindDecoration.Name(words[0]))
			}
		}
	}
	w.list = append(w.list, v)
}

func (w *varier) builtIn(builtIn uint32, t ir.ID, path []uint32, name string, invariant bool) {
	m := w.m
	isSet, isUsed := w.touched[[2]ir.ID{w.variable, 0}]
	if len(path) > 0 {
		set, used := w.touched[[2]ir.ID{w.variable, path[0] + 1}]
		isSet, isUsed = isSet || set, isUsed || used
	}
	if builtIn == spirv.BuiltInPointSize && w.from.NumArgs(w.variable) > 0 && !isUsed {
		size := w.from.Arg(w.variable, 0)
		if len(path) > 0 && w.from.Op(size) == spirv.OpConstantComposite {
			size = w.from.Arg(size, int(path[0]))
		}
		bits, _ := w.from.Bits(size)
		isSet, isUsed = bits != sem.FloatBits(1, 32), true
	}
	if builtIn == spirv.BuiltInFragCoord {
		builtIn = spirv.BuiltInPosition
	}
	// WebGPU's points have the size 1.
	if !isUsed && builtIn != spirv.BuiltInSampleId && w.from.NumArgs(w.variable) == 0 || builtIn == spirv.BuiltInPointSize && !isSet {
		return
	}
	value := wgsl.BuiltinValueOf(builtIn)
	var stages wgsl.Stages
	if value != nil {
		if stages = value.Out; w.from.StorageClass(w.variable) == spirv.StorageClassInput {
			stages = value.In
		}
	}
	if stages&w.entry.Stage == 0 {
		if isUsed {
			refuse("the built-in " + spirv.KindBuiltIn.Name(builtIn))
		}
		return
	}
	w.Program.Enables |= value.Needs
	if builtIn == spirv.BuiltInSampleMask {
		t, path = w.from.Arg(t, 0), append(slices.Clip(path), 0)
	}
	v := varying{member{cmp.Or(name, value.Name), w.typeOf(t), [][]uint32{{spirv.DecorationBuiltIn, builtIn}}}, w.variable, path, builtIn}
	if m.Op(m.Scalar(v.typ)) == spirv.OpTypeInt {
		v.typ = m.Vector(w.u32(), m.Lanes(v.typ))
	}
	if (invariant || w.isPrecise) && builtIn == spirv.BuiltInPosition {
		v.decorations = append(v.decorations, []uint32{spirv.DecorationInvariant})
	}
	w.list = append(w.list, v)
}

// pointerTo leads to the part of a private variable that a varying stands for.
func (c *converter) pointerTo(v varying) ir.ID {
	pointer := c.place(v.variable).pointer
	for _, i := range v.path {
		pointer = c.chain(pointer, c.m.Uint(i))
	}
	return pointer
}

func (c *converter) takeInputs(inputs []varying) {
	params := make([]ir.ID, len(inputs))
	for i, input := range inputs {
		// Two variables may name one built-in.
		if same := slices.IndexFunc(inputs[:i], func(v varying) bool { return v.builtIn == input.builtIn }); same >= 0 && input.builtIn != notBuiltIn {
			params[i] = params[same]
			continue
		}
		if params[i] = c.emit(ir.OpParam, input.typ); input.name != "" {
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

func (c *converter) returnOutputs(outputs []varying) {
	m, f := c.m, c.entry.Function
	var members []member
	var values []ir.ID
	dualSource := slices.ContainsFunc(outputs, func(v varying) bool { return find(v.decorations, spirv.DecorationIndex) != nil })
	for _, output := range outputs {
		v := c.cast(c.loadDirectly(c.pointerTo(output)), output.typ)
		if c.options.FlipY && output.builtIn == spirv.BuiltInPosition {
			v = c.emitLits(spirv.OpCompositeInsert, output.typ, []ir.ID{c.op(spirv.OpFNegate, c.extract(v, 1)), v}, 1)
		}
		if dualSource && output.builtIn == notBuiltIn && find(output.decorations, spirv.DecorationIndex) == nil {
			output.decorations = append(output.decorations, []uint32{spirv.DecorationIndex, 0})
		}
		members, values = append(members, output.member), append(values, v)
	}
	if c.entry.Stage == wgsl.Vertex && !slices.ContainsFunc(outputs, func(v varying) bool { return v.builtIn == spirv.BuiltInPosition }) {
		t := m.Vector(m.FloatType(32), 4)
		members, values = append(members, member{"position", t, [][]uint32{{spirv.DecorationBuiltIn, spirv.BuiltInPosition}}}), append(values, m.Null(t))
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
