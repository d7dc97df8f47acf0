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

// A varying is one parameter of an entry point, or one member of its result.
type varying struct {
	member
	variable ir.ID    // in the SPIR-V
	path     []uint32 // to its part of that variable
	builtIn  uint32
	pointer  ir.ID // to its private variable, if it has no variable in the SPIR-V
}

const notBuiltIn = ^uint32(0)

func isBuiltIn(v varying) bool { return v.builtIn != notBuiltIn }

// A flattener turns an input or output variable into the scalars and vectors that have locations, and the built-ins.
// WGSL has no matrices, arrays or nested structures there.
type flattener struct {
	*converter
	variable ir.ID
	isInput  bool
	list     []varying
	location uint32 // of the next part that has none of its own
}

func (c *converter) appendVaryings(list []varying, v ir.ID) []varying {
	from := c.from
	var notes decorations
	for note := from.At(v).Notes; note != ir.None; note = from.Next(note) {
		if from.Op(note) == spirv.OpDecorate {
			notes = append(notes, from.Lits(note))
		}
	}
	f := flattener{converter: c, variable: v, isInput: from.StorageClass(v) == spirv.StorageClassInput, list: list}
	f.flatten(from.Pointee(v), nil, identifier(from.Name(v)), notes)
	return f.list
}

// flatten adds the part of the variable that a path of indices leads to. The notes are its own and those of what holds it.
func (f *flattener) flatten(t ir.ID, path []uint32, name string, notes decorations) {
	from := f.from
	if notes.has(spirv.DecorationBuiltIn) {
		f.addBuiltIn(notes.value(spirv.DecorationBuiltIn), t, path, name, notes.has(spirv.DecorationInvariant))
		return
	}
	if notes.has(spirv.DecorationLocation) {
		// Only the first part has this location, and the others follow it.
		f.location = notes.value(spirv.DecorationLocation)
		notes = slices.DeleteFunc(slices.Clone(notes), func(words []uint32) bool { return words[0] == spirv.DecorationLocation })
	}
	if from.IsScalar(t) || from.IsVector(t) {
		f.addLocated(t, path, name, notes)
		return
	}
	var memberNames []string
	var memberNotes []decorations
	if from.Op(t) == spirv.OpTypeStruct {
		memberNames = f.memberNames(t)
		memberNotes = f.memberDecorations(t)
	}
	for i := range uint32(f.countOf(from, t)) {
		partName, partNotes := name+"_"+strconv.Itoa(int(i)), notes
		if memberNames != nil {
			partName = cmp.Or(memberNames[i], partName)
			partNotes = append(slices.Clip(notes), memberNotes[i]...)
		}
		f.flatten(from.Part(t, i), append(slices.Clip(path), i), partName, partNotes)
	}
}

func (f *flattener) addLocated(t ir.ID, path []uint32, name string, notes decorations) {
	const most = 256
	if len(f.list) > most {
		refuse("so many inputs or outputs")
	}
	if f.isNarrow(t) {
		refuse("8- and 16-bit integers as a stage's inputs or outputs")
	}
	located := member{name, f.typeOf(t), decorations{{spirv.DecorationLocation, f.location}}}
	f.location++
	isInterpolated := (f.entry.Stage == wgsl.Fragment) == f.isInput // a vertex shader's output or a fragment shader's input
	isFlat := notes.has(spirv.DecorationFlat) || f.m.Op(f.m.Scalar(located.typ)) == spirv.OpTypeInt
	if isFlat && isInterpolated {
		located.decorations = append(located.decorations, []uint32{spirv.DecorationFlat})
	}
	for _, words := range notes {
		switch words[0] {
		case spirv.DecorationNoPerspective, spirv.DecorationCentroid, spirv.DecorationSample:
			if isInterpolated && !isFlat {
				located.decorations = append(located.decorations, words)
			}
		case spirv.DecorationIndex:
			if words[1] != 0 {
				located.decorations = append(located.decorations, words)
				f.Program.Enables |= wgsl.DualSourceBlending
			}
		case spirv.DecorationComponent, spirv.DecorationPerVertexKHR, spirv.DecorationPerPrimitiveEXT, spirv.DecorationXfbBuffer:
			if words[0] != spirv.DecorationComponent || words[1] != 0 {
				refuseByName("the decoration " + spirv.KindDecoration.Name(words[0]))
			}
		}
	}
	f.list = append(f.list, varying{member: located, variable: f.variable, path: path, builtIn: notBuiltIn})
}

// addBuiltIn adds a built-in if the shader needs it. Compilers declare many that it never touches, and that WGSL may lack.
func (f *flattener) addBuiltIn(builtIn uint32, t ir.ID, path []uint32, name string, isInvariant bool) {
	if builtIn == spirv.BuiltInFragCoord {
		builtIn = spirv.BuiltInPosition
	}
	use := f.useOf(builtIn, path)
	hasInitializer := f.from.NumArgs(f.variable) > 0
	shadesEachSample := builtIn == spirv.BuiltInSampleId // by being declared
	if !use.isTouched && !hasInitializer && !shadesEachSample {
		return
	}
	if builtIn == spirv.BuiltInPointSize && !use.isGivenOtherThanOne {
		return // WebGPU's points have the size 1
	}
	value := wgsl.BuiltinValueOf(builtIn)
	if !f.stageHas(value) {
		isComputed := len(path) == 0 && (drawParameterOf(builtIn) >= 0 || isSubgroupMask(builtIn))
		if use.isTouched && !isComputed {
			refuseByName("the built-in " + spirv.KindBuiltIn.Name(builtIn))
		}
		return
	}
	f.Program.Enables |= value.Needs
	if builtIn == spirv.BuiltInSampleMask { // an array in SPIR-V, of which WGSL has the first word
		t = f.from.Arg(t, 0)
		path = append(slices.Clip(path), 0)
	}
	m := f.m
	made := member{cmp.Or(name, value.Name), f.typeOf(t), decorations{{spirv.DecorationBuiltIn, builtIn}}}
	if m.Op(m.Scalar(made.typ)) == spirv.OpTypeInt {
		made.typ = m.Vector(f.u32(), m.Lanes(made.typ)) // WGSL's have no sign
	}
	if builtIn == spirv.BuiltInPosition && (isInvariant || f.isPrecise) {
		made.decorations = append(made.decorations, []uint32{spirv.DecorationInvariant})
	}
	f.list = append(f.list, varying{member: made, variable: f.variable, path: path, builtIn: builtIn})
}

// stageHas reports whether WGSL has a built-in, in this stage and direction.
func (f *flattener) stageHas(value *wgsl.BuiltinValue) bool {
	switch {
	case value == nil:
		return false
	case f.isInput:
		return value.In&f.entry.Stage != 0
	}
	return value.Out&f.entry.Stage != 0
}

// A varyingPart is a whole input or output variable, or one member of a block.
type varyingPart struct {
	variable ir.ID
	member   int // plus one, or zero for the whole
}

// A varyingUse says what the code does with such a part.
type varyingUse struct {
	isTouched           bool
	isGivenOtherThanOne bool // it matters for the point size
}

// useOf sums up the uses of the built-in at a path. A point size that only an initializer sets counts as touched.
func (f *flattener) useOf(builtIn uint32, path []uint32) varyingUse {
	use := f.uses[varyingPart{f.variable, 0}]
	if len(path) > 0 {
		own := f.uses[varyingPart{f.variable, int(path[0]) + 1}]
		use.isTouched = use.isTouched || own.isTouched
		use.isGivenOtherThanOne = use.isGivenOtherThanOne || own.isGivenOtherThanOne
	}
	if builtIn != spirv.BuiltInPointSize || use.isTouched || f.from.NumArgs(f.variable) == 0 {
		return use
	}
	size := f.from.Arg(f.variable, 0)
	if len(path) > 0 && f.from.Op(size) == spirv.OpConstantComposite {
		size = f.from.Arg(size, int(path[0]))
	}
	return varyingUse{isTouched: true, isGivenOtherThanOne: !isFloatOne(f.from, size)}
}

// touchVarying notes an access, with the value if it is a store.
func (c *converter) touchVarying(p place, stored ir.ID) {
	part := varyingPart{variable: p.variable}
	if c.from.Op(c.from.Pointee(p.variable)) == spirv.OpTypeStruct {
		part.member = p.member
	}
	use := c.uses[part]
	use.isTouched = true
	if stored != ir.None && !isFloatOne(c.m, stored) {
		use.isGivenOtherThanOne = true
	}
	c.uses[part] = use
}

func isFloatOne(m *ir.Module, v ir.ID) bool {
	bits, _ := m.Bits(v)
	return bits == sem.FloatBits(1, 32)
}
