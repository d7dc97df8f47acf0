package fold

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Constructs, inserts and shuffles only move lanes. All are simplified one way: find where each lane
// comes from, then build the vector anew in its shortest form.

const maxLanes = 4

// A lane comes from a lane of a vector, or is a scalar, or both. With neither, it is undefined.
type lane struct {
	vector ir.ID
	index  uint32
	scalar ir.ID
}

// laneOf follows a lane of a vector back to where it was computed.
func (f *Folder) laneOf(x ir.ID, index uint32) lane {
	m := f.M
	for range target.FarthestLane {
		if !f.is(x, m.Op(x)) {
			break
		}
		switch args := m.Args(x); m.Op(x) {
		case spirv.OpUndef:
			return lane{}
		case spirv.OpConstantComposite:
			return f.laneOfScalar(args[index])
		case spirv.OpCompositeInsert:
			if m.Lit(x, 0) == index {
				return f.laneOfScalar(args[0])
			}
			x = args[1]
		case spirv.OpVectorShuffle:
			index = m.Lit(x, int(index))
			if index == ^uint32(0) {
				return lane{}
			}
			x, index = f.operandWithLane(args, index)
		case spirv.OpCompositeConstruct:
			x, index = f.operandWithLane(args, index)
			if !m.IsVector(m.Type(x)) {
				return f.laneOfScalar(x)
			}
		default:
			return lane{vector: x, index: index}
		}
	}
	return lane{vector: x, index: index}
}

func (f *Folder) operandWithLane(args []ir.ID, index uint32) (ir.ID, uint32) {
	for {
		lanes := uint32(f.M.Lanes(f.M.Type(args[0])))
		if index < lanes {
			return args[0], index
		}
		args, index = args[1:], index-lanes
	}
}

func (f *Folder) laneOfScalar(x ir.ID) lane {
	m := f.M
	if m.Op(x) == spirv.OpUndef {
		return lane{}
	}
	if f.is(x, spirv.OpCompositeExtract) && m.IsVector(m.Type(m.Arg(x, 0))) {
		return lane{m.Arg(x, 0), m.Lit(x, 0), x}
	}
	return lane{scalar: x}
}

func (f *Folder) scalarOf(l lane, t ir.ID) ir.ID {
	switch {
	case l.scalar != ir.None:
		return l.scalar
	case l.vector == ir.None:
		return f.M.Undef(t)
	}
	return f.Extract(l.vector, l.index)
}

// Splat is the vector of type t with x in every lane.
func (f *Folder) Splat(t, x ir.ID) ir.ID {
	lanes := make([]ir.ID, 0, maxLanes)
	for range f.M.Count(t) {
		lanes = append(lanes, x)
	}
	return f.Op(spirv.OpCompositeConstruct, t, lanes...)
}

// SplatOf is the scalar in every lane of a vector, or None.
func (f *Folder) SplatOf(x ir.ID) ir.ID {
	m := f.M
	if op := m.Op(x); op != spirv.OpCompositeConstruct && op != spirv.OpVectorShuffle && op != spirv.OpConstantComposite ||
		!m.IsVector(m.Type(x)) {
		return ir.None
	}
	first := f.laneOf(x, 0)
	for i := 1; i < m.Count(m.Type(x)); i++ {
		if f.laneOf(x, uint32(i)) != first {
			return ir.None
		}
	}
	return f.scalarOf(first, m.Arg(m.Type(x), 0))
}

// A recipe lists a vector's lanes and the few vectors that they come from.
type recipe struct {
	t         ir.ID
	lanes     []lane
	sources   [maxLanes]ir.ID
	count     int // of sources
	constants int // lanes that are constant
	scalars   int // lanes that come from no vector, and are not constant
}

func (f *Folder) vector(v ir.ID) ir.ID {
	m := f.M
	var storage [maxLanes]lane
	r := recipe{t: m.Type(v), lanes: storage[:m.Count(m.Type(v))]}
	for i := range r.lanes {
		l := f.laneOf(v, uint32(i))
		r.lanes[i] = l
		switch {
		case l.vector != ir.None:
			if r.sources[0] != l.vector && r.sources[1] != l.vector && r.sources[2] != l.vector {
				r.sources[r.count], r.count = l.vector, r.count+1
			}
		case l.scalar == ir.None:
		case m.IsConstant(l.scalar):
			r.constants++
		default:
			r.scalars++
		}
	}
	if same := f.unchanged(&r); same != ir.None {
		return same
	}
	// The form that v has is kept unless another is shorter, counting the lanes that it must first extract.
	best := m.Words(v) + f.wordsToFeed(v)
	construct, shuffle := f.constructWords(&r), f.shuffleWords(&r)
	switch odd := f.oddLane(&r); {
	case odd >= 0:
		m.At(v).Op = spirv.OpCompositeInsert
		m.SetOperands(v, []ir.ID{r.lanes[odd].scalar, r.sources[0]}, []uint32{uint32(odd)})
	case shuffle < construct && shuffle <= best:
		f.makeShuffle(v, &r)
	case construct <= best:
		f.makeConstruct(v, &r)
	}
	return ir.None
}

// unchanged finds a vector that is a constant, undefined, or one that exists.
func (f *Folder) unchanged(r *recipe) ir.ID {
	m := f.M
	switch {
	case r.scalars > 0:
	case r.count == 0 && r.constants == 0:
		return m.Undef(r.t)
	case r.count == 0:
		return f.constantLanes(r)
	case r.count == 1 && r.constants == 0 && m.Type(r.sources[0]) == r.t:
		for i, l := range r.lanes {
			if l.vector != ir.None && l.index != uint32(i) {
				return ir.None
			}
		}
		return r.sources[0]
	}
	return ir.None
}

// oddLane is the one lane in which a recipe differs from a vector that exists, if it is a scalar. Otherwise it is -1.
func (f *Folder) oddLane(r *recipe) (odd int) {
	if r.count != 1 || r.scalars+r.constants != 1 || f.M.Type(r.sources[0]) != r.t || len(r.lanes) == 2 {
		return -1
	}
	for i, l := range r.lanes {
		if l.vector == ir.None && l.scalar != ir.None {
			odd = i
		} else if l.vector == ir.None || l.index != uint32(i) {
			return -1
		}
	}
	return odd
}

// constantLanes is the constant that has a recipe's constant lanes in place, and the first of them elsewhere.
func (f *Folder) constantLanes(r *recipe) ir.ID {
	var parts [maxLanes]ir.ID
	filler := ir.None
	for i := len(r.lanes) - 1; i >= 0; i-- {
		if f.M.IsConstant(r.lanes[i].scalar) {
			parts[i], filler = r.lanes[i].scalar, r.lanes[i].scalar
		}
	}
	for i := range r.lanes {
		if parts[i] == ir.None {
			parts[i] = filler
		}
	}
	return f.M.Composite(r.t, parts[:len(r.lanes)])
}

const (
	extractWords = 5
	// An extract that exists may have other uses, and then costs nothing.
	sharedExtractWords = 4
	impossible         = 1 << 10
)

// wordsToFeed is the size of the moves that only serve as v's operands.
func (f *Folder) wordsToFeed(v ir.ID) (words int) {
	m := f.M
	previous := ir.None
	for _, arg := range m.Args(v) {
		switch op := m.Op(arg); {
		case arg == previous:
		case op == spirv.OpCompositeExtract && m.IsVector(m.Type(m.Arg(arg, 0))):
			words += sharedExtractWords
		case op == spirv.OpCompositeConstruct && m.Op(v) == spirv.OpVectorShuffle:
			words += m.Words(arg) - 1 + f.wordsToFeed(arg)
		case op == spirv.OpVectorShuffle || op == spirv.OpCompositeConstruct || op == spirv.OpCompositeInsert:
			words += m.Words(arg) - 1
		case op == spirv.OpUndef:
			words += 3
		}
		previous = arg
	}
	return words
}

func (f *Folder) shuffleWords(r *recipe) int {
	if r.scalars > 0 || r.count+min(r.constants, 1) > 2 {
		return impossible
	}
	return 5 + len(r.lanes) + min(r.constants, 1)*4
}

// run is the number of lanes from the first on that come from one vector, and whether they are all of it, in order.
func (f *Folder) run(lanes []lane) (length int, whole bool) {
	vector := lanes[0].vector
	if vector == ir.None {
		return 1, false
	}
	size, inOrder := f.M.Count(f.M.Type(vector)), true
	for ; length < len(lanes) && lanes[length].vector == vector; length++ {
		inOrder = inOrder && lanes[length].index == uint32(length)
		if inOrder && length+1 == size {
			return size, true
		}
	}
	if length == 2 && lanes[0].index == lanes[1].index {
		return 1, false
	}
	return length, false
}

func (f *Folder) constructWords(r *recipe) int {
	words := 3
	for i := 0; i < len(r.lanes); {
		length, whole := f.run(r.lanes[i:])
		switch l := r.lanes[i]; {
		case length == len(r.lanes):
			return impossible
		case whole || l.vector == ir.None:
		case length > 1:
			words += 4 + length
		case l.scalar != ir.None:
			words += sharedExtractWords
		default:
			words += extractWords
		}
		words, i = words+1, i+length
	}
	return words
}

func (f *Folder) makeShuffle(v ir.ID, r *recipe) {
	m := f.M
	first, second := r.sources[0], r.sources[r.count-1]
	if r.constants > 0 {
		second = f.constantLanes(r)
	}
	var picks [maxLanes]uint32
	for i, l := range r.lanes {
		switch offset := uint32(m.Count(m.Type(first))); {
		case l.vector == first:
			picks[i] = l.index
		case l.vector == second:
			picks[i] = offset + l.index
		case l.scalar != ir.None:
			picks[i] = offset + uint32(i)
		}
	}
	m.At(v).Op = spirv.OpVectorShuffle
	m.SetOperands(v, []ir.ID{first, second}, picks[:len(r.lanes)])
}

func (f *Folder) makeConstruct(v ir.ID, r *recipe) {
	m, scalar := f.M, f.M.Arg(r.t, 0)
	var storage [maxLanes]ir.ID
	parts := storage[:0]
	for i := 0; i < len(r.lanes); {
		l := r.lanes[i]
		length, whole := f.run(r.lanes[i:])
		switch {
		case whole:
			parts = append(parts, l.vector)
		case length > 1:
			var picks [maxLanes]uint32
			for j := range length {
				picks[j] = r.lanes[i+j].index
			}
			parts = append(parts, f.OpLits(spirv.OpVectorShuffle, m.Vector(scalar, length), []ir.ID{l.vector, l.vector}, picks[:length]))
		default:
			parts = append(parts, f.scalarOf(l, scalar))
		}
		i += length
	}
	m.At(v).Op = spirv.OpCompositeConstruct
	m.SetOperands(v, parts, nil)
}
