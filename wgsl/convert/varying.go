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
	variable ir.ID
	path     []uint32
	builtIn  uint32
	pointer  ir.ID // to its private variable, if it has no variable in the SPIR-V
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
	var notes decorations
	for note := c.from.At(v).Notes; note != ir.None; note = c.from.Next(note) {
		if c.from.Op(note) == spirv.OpDecorate {
			notes = append(notes, c.from.Lits(note))
		}
	}
	w.flatten(c.from.Pointee(v), nil, identifier(c.from.Name(v)), notes)
	return w.list
}

func (w *varier) flatten(t ir.ID, path []uint32, name string, notes decorations) {
	from := w.from
	if builtIn := notes.find(spirv.DecorationBuiltIn); builtIn != nil {
		w.builtIn(builtIn[1], t, path, name, notes.has(spirv.DecorationInvariant))
		return
	}
	if location := notes.find(spirv.DecorationLocation); location != nil {
		w.location = location[1]
		notes = slices.DeleteFunc(slices.Clone(notes), func(words []uint32) bool { return words[0] == spirv.DecorationLocation })
	}
	if from.IsScalar(t) || from.IsVector(t) {
		w.located(t, path, name, notes)
		return
	}
	var names []string
	var ofMembers []decorations
	if from.Op(t) == spirv.OpTypeStruct {
		names, ofMembers = w.memberNames(t), w.memberDecorations(t)
	}
	for i := range uint32(w.countOf(from, t)) {
		partName, inherited := name+"_"+strconv.Itoa(int(i)), slices.Clip(notes)
		if names != nil {
			partName, inherited = cmp.Or(names[i], partName), append(inherited, ofMembers[i]...)
		}
		w.flatten(from.Part(t, i), append(slices.Clip(path), i), partName, inherited)
	}
}

func (w *varier) located(t ir.ID, path []uint32, name string, notes decorations) {
	const most = 256
	if len(w.list) > most {
		refuse("so many inputs or outputs")
	}
	if w.isNarrow(t) {
		refuse("8- and 16-bit integers as a stage's inputs or outputs")
	}
	located := member{name, w.typeOf(t), decorations{{spirv.DecorationLocation, w.location}}}
	v := varying{member: located, variable: w.variable, path: path, builtIn: notBuiltIn}
	w.location++
	isInput := w.from.StorageClass(w.variable) == spirv.StorageClassInput
	interpolated := (w.entry.Stage == wgsl.Fragment) == isInput
	flat := notes.has(spirv.DecorationFlat) || w.m.Op(w.m.Scalar(v.typ)) == spirv.OpTypeInt
	if flat && interpolated {
		v.decorations = append(v.decorations, []uint32{spirv.DecorationFlat})
	}
	for _, words := range notes {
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
				refuseByName("the decoration " + spirv.KindDecoration.Name(words[0]))
			}
		}
	}
	w.list = append(w.list, v)
}

func (w *varier) builtIn(builtIn uint32, t ir.ID, path []uint32, name string, invariant bool) {
	m := w.m
	isSet, isUsed := w.touched[[2]ir.ID{w.variable, 0}]
	if len(path) > 0 {
		set, used := w.touched[[2]ir.ID{w.variable, ir.ID(path[0] + 1)}]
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
		stages = value.Out
		if w.from.StorageClass(w.variable) == spirv.StorageClassInput {
			stages = value.In
		}
	}
	if stages&w.entry.Stage == 0 {
		isComputed := len(path) == 0 && (drawParameterOf(builtIn) >= 0 || isSubgroupMask(builtIn))
		if isUsed && !isComputed {
			refuseByName("the built-in " + spirv.KindBuiltIn.Name(builtIn))
		}
		return
	}
	w.Program.Enables |= value.Needs
	if builtIn == spirv.BuiltInSampleMask {
		t, path = w.from.Arg(t, 0), append(slices.Clip(path), 0)
	}
	notes := decorations{{spirv.DecorationBuiltIn, builtIn}}
	v := varying{member: member{cmp.Or(name, value.Name), w.typeOf(t), notes}, variable: w.variable, path: path, builtIn: builtIn}
	if m.Op(m.Scalar(v.typ)) == spirv.OpTypeInt {
		v.typ = m.Vector(w.u32(), m.Lanes(v.typ))
	}
	if (invariant || w.isPrecise) && builtIn == spirv.BuiltInPosition {
		v.decorations = append(v.decorations, []uint32{spirv.DecorationInvariant})
	}
	w.list = append(w.list, v)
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
