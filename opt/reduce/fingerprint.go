package reduce

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A slicer hashes all that decides whether a loop starts and when it ends, and nothing else.
type slicer struct {
	m                *ir.Module
	code             []ir.ID          // what may run before the loop ends
	number           map[ir.ID]uint64 // counts up in order of discovery, so that edits to other code do not change the hash
	queue            []ir.ID
	hash             uint64
	crossesFunctions bool // the slice reaches a call or a parameter, which it does not follow
}

func newSlicer(m *ir.Module) *slicer { return &slicer{m: m, number: map[ir.ID]uint64{}} }

// fingerprint hashes a loop's slice. If a candidate's loop has the same one as a loop of the input, it ends when that does.
func fingerprint(m *ir.Module, function, loop ir.ID) uint64 {
	s, outermost := newSlicer(m), loop
	for v := loop; v != function; v = m.Parent(v) {
		if m.Op(v) == ir.OpLoop {
			outermost = v
		}
	}
	for v, end := m.Step(function, function), m.StepOver(function, outermost); v != end; v = m.Step(function, v) {
		s.code = append(s.code, v)
	}
	s.need(m.Body(loop))
	s.run()
	if s.crossesFunctions {
		return fingerprintAll(m)
	}
	return s.hash
}

// fingerprintAll hashes every function, for a loop whose dependences cannot be followed.
func fingerprintAll(m *ir.Module) uint64 {
	s := newSlicer(m)
	for _, f := range m.Functions {
		for v := range m.Inside(f) {
			s.need(v)
		}
	}
	s.run()
	return s.hash
}

func (s *slicer) mix(word uint64) {
	s.hash = (s.hash ^ word) * 0x9e3779b97f4a7c15
	s.hash ^= s.hash >> 29
}

// need adds instructions to the slice, and mixes their numbers into the hash.
func (s *slicer) need(ids ...ir.ID) {
	for _, v := range ids {
		if v != ir.None && s.number[v] == 0 {
			s.queue = append(s.queue, v)
			s.number[v] = uint64(len(s.queue))
		}
		s.mix(s.number[v])
	}
}

func (s *slicer) run() {
	for i := 0; i < len(s.queue); i++ {
		s.visit(s.queue[i])
	}
	for _, v := range s.code { // the order matters among accesses and jumps
		if s.number[v] != 0 {
			s.mix(s.number[v])
		}
	}
}

func (s *slicer) visit(v ir.ID) {
	m := s.m
	op := m.Op(v)
	s.mix(uint64(op))
	s.need(m.Parent(v))
	switch {
	case op == ir.OpExit:
		s.need(m.Target(v))
	case op == ir.OpRegion:
		s.mix(uint64(slices.Index(m.Regions(m.Parent(v)), v)))
		s.literals(v)
		s.jumps(v)
	case op == spirv.OpFunction:
		s.jumps(v)
	case ir.IsConstruct(op):
		s.need(m.Args(v)...)
		s.jumps(v)
	case m.IsJoin(v):
		s.join(v)
	default:
		s.crossesFunctions = s.crossesFunctions || op == spirv.OpFunctionCall
		s.need(m.Type(v))
		s.need(m.Args(v)...)
		s.literals(v)
		s.writers(v)
	}
}

// identifying are the decorations that tell one resource or input from another.
var identifying = [...]uint32{spirv.DecorationDescriptorSet, spirv.DecorationBinding, spirv.DecorationLocation, spirv.DecorationBuiltIn}

func (s *slicer) literals(v ir.ID) {
	for _, word := range s.m.Lits(v) {
		s.mix(uint64(word))
	}
	for _, decoration := range identifying {
		value, _ := s.m.DecorationValue(v, decoration)
		s.mix(uint64(value))
	}
}

// jumps adds the terminators that leave a construct, region or function early, and those that restart a loop.
func (s *slicer) jumps(label ir.ID) {
	m := s.m
	for _, v := range s.code {
		switch {
		case m.IsExitTo(v, label) && m.Parent(m.Parent(v)) != label,
			m.Op(label) == spirv.OpFunction && m.Op(v) != ir.OpExit && ir.IsTerminator(m.Op(v)):
			s.need(v)
		}
	}
}

func (s *slicer) join(v ir.ID) {
	m := s.m
	label, index := m.JoinIndex(v)
	s.crossesFunctions = s.crossesFunctions || m.Op(m.Owner(label)) == spirv.OpFunction
	s.need(label)
	if m.Op(label) == ir.OpRegion && index < m.NumArgs(label) {
		s.need(m.Arg(label, index))
	}
	for _, exit := range m.Exits(nil, label) {
		s.need(exit, m.Arg(exit, index))
	}
}

// writers adds to the slice what may write the memory that v reads.
func (s *slicer) writers(v ir.ID) {
	m := s.m
	if m.Parent(v) == ir.None || m.Effects(v)&ir.ReadsAny == 0 {
		return
	}
	for _, w := range s.code {
		if m.Effects(w).Written()&m.Effects(v) == 0 {
			continue
		}
		if m.Op(v) != spirv.OpLoad || m.Op(w) != spirv.OpStore || !s.distinct(m.Root(m.Arg(v, 0)), m.Root(m.Arg(w, 0))) {
			s.need(w)
		}
	}
}

func (s *slicer) distinct(a, b ir.ID) bool {
	return a != b && s.m.Op(a) == spirv.OpVariable && s.m.Op(b) == spirv.OpVariable
}
