package write

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

func (t *translator) extract(v ir.ID, index uint32) ir.ID {
	return t.emit(spirv.OpCompositeExtract, t.m.Part(t.m.Type(v), index), []ir.ID{v}, index)
}

// selection translates an extraction or a shuffle, which is left with one operand.
func (t *translator) selection(v ir.ID) {
	m := t.m
	x := m.Arg(v, 0)
	if !m.IsVector(m.Type(x)) {
		return
	}
	var buffer [4]uint32
	lanes, count := buffer[:copy(buffer[:], m.Lits(v))], uint32(m.Lanes(m.Type(x)))
	sources := [2]ir.ID{x, m.Arg(v, m.NumArgs(v)-1)}
	var from [4]ir.ID
	for i, lane := range lanes {
		if lane == ^uint32(0) { // any will do
			lane = 0
		}
		from[i], lanes[i] = x, lane
		if lane >= count {
			from[i], lanes[i] = sources[1], lane-count
		}
		if inner := from[i]; m.Op(inner) == spirv.OpVectorShuffle && m.At(inner).Notes == ir.None {
			from[i] = m.Arg(inner, 0)
			lanes[i] = m.Lit(inner, int(lanes[i]))
		}
	}
	if slices.ContainsFunc(from[:len(lanes)], func(source ir.ID) bool { return source != from[0] }) {
		parts := t.runs(from[:len(lanes)], lanes)
		m.At(v).Op = spirv.OpCompositeConstruct
		m.SetOperands(v, parts, nil)
	} else if known := t.knownLanes(from[0], lanes, t.traits.Get(from[0])&(assembled|foldable) != 0); known != ir.None {
		t.forward(v, known)
	} else {
		m.SetOperands(v, from[:1], lanes)
	}
}

// runs gathers lanes of several vectors, with one swizzle for the neighbours that have the same source.
func (t *translator) runs(from []ir.ID, lanes []uint32) (parts []ir.ID) {
	for len(from) > 0 {
		count := 1
		for count < len(from) && from[count] == from[0] && !t.m.IsConstant(from[0]) {
			count++
		}
		parts = append(parts, t.swizzle(from[0], lanes[:count]...))
		from, lanes = from[count:], lanes[count:]
	}
	return parts
}

func (t *translator) swizzle(v ir.ID, lanes ...uint32) ir.ID {
	if !t.m.IsVector(t.m.Type(v)) {
		return v
	}
	if len(lanes) == 1 {
		return t.extract(v, lanes[0])
	}
	return t.emit(spirv.OpVectorShuffle, t.m.Vector(t.m.Scalar(t.m.Type(v)), len(lanes)), []ir.ID{v}, lanes...)
}

// knownLanes returns a value that exists and equals a swizzle, or None. It may look into a construction.
func (t *translator) knownLanes(v ir.ID, lanes []uint32, inParts bool) ir.ID {
	m := t.m
	if m.Op(v) == spirv.OpConstantComposite {
		var parts [4]ir.ID
		for i, lane := range lanes {
			parts[i] = m.Arg(v, int(lane))
		}
		if len(lanes) == 1 {
			return parts[0]
		}
		return m.Composite(m.Vector(m.Type(parts[0]), len(lanes)), parts[:len(lanes)])
	}
	if isRange(lanes, 0, m.Lanes(m.Type(v))) {
		return v
	}
	if inParts && m.Op(v) == spirv.OpCompositeConstruct {
		first := 0
		for _, part := range m.Args(v) {
			count := m.Lanes(m.Type(part))
			if isRange(lanes, first, count) {
				return part
			}
			first += count
		}
	}
	return ir.None
}

func isRange(lanes []uint32, first, count int) bool {
	for i, lane := range lanes {
		if int(lane) != first+i {
			return false
		}
	}
	return len(lanes) == count
}

// slice takes neighbouring lanes of a vector that was probably built just to hold them.
func (t *translator) slice(v ir.ID, first, count int) ir.ID {
	m, lanes := t.m, []uint32{0, 1, 2, 3}[first:first+count]
	for m.Op(v) == spirv.OpCompositeInsert && !slices.Contains(lanes, m.Lit(v, 0)) {
		v = m.Arg(v, 1)
	}
	if m.Op(v) == spirv.OpCompositeInsert && count == 1 {
		return m.Arg(v, 0)
	}
	if known := t.knownLanes(v, lanes, true); known != ir.None {
		return known
	}
	if m.Op(v) == spirv.OpCompositeConstruct && m.NumArgs(v) == m.Lanes(m.Type(v)) {
		return t.emit(spirv.OpCompositeConstruct, m.Vector(m.Scalar(m.Type(v)), count), m.Args(v)[first:first+count])
	}
	return t.swizzle(v, lanes...)
}

// mergeSwizzles shortens a construction: vec4f(a.x, a.y, a.z, b)  =>  vec4f(a.xyz, b)
func (t *translator) mergeSwizzles(v ir.ID) {
	m := t.m
	if !m.IsVector(m.Type(v)) || splatOf(m, v) != ir.None {
		return
	}
	source := func(i int) ir.ID {
		if part := m.Arg(v, i); m.Op(part) == spirv.OpCompositeExtract && m.IsVector(m.Type(m.Arg(part, 0))) {
			return m.Arg(part, 0)
		}
		return ir.None
	}
	var buffer [4]ir.ID
	parts := buffer[:0]
	for i := 0; i < m.NumArgs(v); {
		var lanes [4]uint32
		count := 0
		for ; i+count < m.NumArgs(v) && source(i) != ir.None && source(i+count) == source(i); count++ {
			lanes[count] = m.Lit(m.Arg(v, i+count), 0)
		}
		if count < 2 {
			parts = append(parts, m.Arg(v, i))
			i++
		} else {
			parts = append(parts, t.swizzle(source(i), lanes[:count]...))
			i += count
		}
	}
	if len(parts) == 1 {
		t.forward(v, parts[0])
	} else if len(parts) < m.NumArgs(v) {
		m.SetArgs(v, parts...)
	}
}
