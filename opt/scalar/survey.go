package scalar

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A survey walks a function before it is swept or inlined. It decides what becomes of each local variable,
// and finds what each loop writes. During it, the Mark of a local pointer is the index of its root in locals.
type survey struct {
	index  []uint32 // by variable, pointer parameter or loop
	locals []local
	loops  []loopFacts
	writes []ir.ID // the roots of stores, in program order
	growth int

	// Of the last function:
	effects                   ir.Effects
	words, paramWords, count  int // paramWords go to accesses through parameters, which inlining would remove
	params, pointerParams     int
	returns, inlined          int
	depth, deepest, loopDepth int
	height                    int // of the tallest nest so far in the innermost loop
	opaqueJoins, opaqueParams bool
}

// A local is a variable or a pointer parameter of the Function class.
type local struct {
	root      ir.ID
	first     ir.ID // its first use
	home      ir.ID // holds the first use, in the innermost region that holds them all
	loopDepth int
	stores    int
	fate      fate

	fresh       bool // nothing from before the first use is ever seen
	nestedStore bool // it is written in another region than that one
	escapes     bool // it is used by something other than a load, store or access chain
	chained     bool
	readsWhole  bool // a load takes an array or structure from it
	dynamic     bool // an array or matrix in it has an index that is not a constant
}

type fate uint8

const (
	inMemory  fate = iota
	whole          // one value
	split          // a value for each scalar, vector and matrix in it
	scattered      // a variable for each member
	once           // in memory, unless its one store gives it what something else holds already
	constant       // in memory, and never written
)

type loopFacts struct {
	effects    ir.Effects
	start, end int  // in writes
	height     int  // of the nest, with this loop
	inlines    bool // so its size is not known yet
}

func (s *survey) reset() {
	s.locals, s.loops, s.writes, s.growth = append(s.locals[:0], local{}), s.loops[:0], s.writes[:0], 0
}

func (s *Simplifier) local(root ir.ID) *local { return &s.locals[s.index[root]] }

func (s *Simplifier) surveyFunction(f ir.ID) {
	m := s.m
	s.index = ir.Fit(m, s.index)
	s.survey = survey{index: s.index, locals: s.locals, loops: s.loops, writes: s.writes, growth: s.growth}
	first := len(s.locals)
	for param := m.Next(m.Body(f)); m.Op(param) == ir.OpParam; param = m.Next(param) {
		s.params++
		if t := m.Type(param); m.Op(t) == spirv.OpTypePointer && m.StorageClass(param) == spirv.StorageClassFunction {
			s.pointerParams++
			s.declare(param)
			s.opaqueParams = s.opaqueParams || m.Has(m.Pointee(param), ir.Opaque)
		} else {
			m.At(param).Mark = 0
		}
	}
	s.surveyCode(m.Body(f), m.AfterJoins(m.Body(f)))
	for i := first; i < len(s.locals); i++ {
		s.decide(&s.locals[i])
	}
}

func (s *Simplifier) declare(root ir.ID) {
	s.index[root], s.m.At(root).Mark = uint32(len(s.locals)), uint32(len(s.locals))
	s.locals = append(s.locals, local{root: root, loopDepth: s.loopDepth, escapes: s.m.Has(root, ir.Volatile)})
}

func (s *Simplifier) surveyCode(region, v ir.ID) {
	m := s.m
	m.At(region).Flags |= ir.Open
	for ; v != region; v = m.Next(v) {
		in := m.At(v)
		in.Mark = 0
		s.count++
		switch op := in.Op; {
		case op == spirv.OpVariable:
			s.declare(v)
			s.words += 4
			continue
		case op == ir.OpParam || op == ir.OpResult:
			s.opaqueJoins = s.opaqueJoins || m.Has(in.Type, ir.Opaque)
			s.words += 7
		case ir.IsConstruct(op):
			s.surveyConstruct(v)
		case op == ir.OpExit:
			if s.words += 2; m.Op(in.Type) == spirv.OpFunction {
				s.returns++
			}
		default:
			if op == spirv.OpFunctionCall && s.Inline && s.Calls.Of(m.Arg(v, 0)).inline {
				s.deepest, s.inlined = max(s.deepest, s.depth+1+s.Calls.Of(m.Arg(v, 0)).depth), s.inlined+1
			}
			s.effects |= m.Effects(v)
			s.words += m.Words(v)
		}
		s.surveyOperands(v)
	}
	m.At(region).Flags &^= ir.Open
}

func (s *Simplifier) surveyOperands(v ir.ID) {
	for i, arg := range s.m.Args(v) {
		if in := s.m.At(arg); in.Mark != 0 && in.Parent != ir.None {
			s.use(&s.locals[in.Mark], v, i)
		}
	}
}

func (s *Simplifier) surveyConstruct(v ir.ID) {
	m := s.m
	isLoop, outerEffects, start, inlined := m.Op(v) == ir.OpLoop, s.effects, len(s.writes), s.inlined
	outerHeight := s.height
	if isLoop {
		s.effects, s.height = 0, 0
		s.loopDepth++
	}
	s.depth++
	s.deepest = max(s.deepest, s.depth)
	s.words += 9
	for _, region := range m.Regions(v) {
		s.surveyOperands(region)
		s.surveyCode(region, m.Next(region))
	}
	s.depth--
	if isLoop {
		s.loopDepth--
		s.index[v] = uint32(len(s.loops))
		s.loops = append(s.loops, loopFacts{s.effects, start, len(s.writes), s.height + 1, s.inlined > inlined})
		s.effects, s.height = s.effects|outerEffects, max(s.height+1, outerHeight)
	}
}

// use records that v has a pointer into l as an operand.
func (s *Simplifier) use(l *local, v ir.ID, operand int) {
	m := s.m
	pointer, op := m.Arg(v, operand), m.Op(v)
	if l.first == ir.None {
		l.first, l.home = v, v
		l.fresh = s.loopDepth == l.loopDepth || op == spirv.OpStore && operand == 0 && pointer == l.root
	}
	if op == ir.OpRegion {
		l.home = l.root
	}
	for !m.Has(m.Parent(l.home), ir.Open) {
		l.home = m.Parent(m.Parent(l.home))
	}
	if m.Op(l.root) == ir.OpParam {
		s.paramWords += m.Words(v)
	}
	switch {
	case op == spirv.OpLoad && m.Effects(v)&ir.Ordered == 0, op == spirv.OpCopyMemory && operand == 1 && s.isPlainCopy(v):
		l.readsWhole = l.readsWhole || m.IsAggregate(m.Pointee(pointer))
	case op == spirv.OpStore && operand == 0 && m.Effects(v)&ir.Ordered == 0 && m.Type(m.Arg(v, 1)) == m.Pointee(pointer),
		op == spirv.OpCopyMemory && s.isPlainCopy(v):
		s.written(l, v)
	case op == spirv.OpCopyObject && !m.Has(v, ir.NonUniform|ir.Decorated) || ir.IsAccessChain(op) && operand == 0:
		m.At(v).Mark = m.At(pointer).Mark
		s.surveyChain(l, v)
	case op == spirv.OpFunctionCall && s.Inline && s.Calls.Of(m.Arg(v, 0)).inline:
		s.passed(l, v, operand)
	default:
		l.escapes = true
	}
}

func (s *Simplifier) isPlainCopy(v ir.ID) bool {
	m := s.m
	return len(m.Lits(v)) == 0 && m.Pointee(m.Arg(v, 0)) == m.Pointee(m.Arg(v, 1)) && m.Pointee(m.Arg(v, 0)) != ir.None
}

func (s *Simplifier) written(l *local, by ir.ID) {
	l.stores++
	l.nestedStore = l.nestedStore || s.m.Parent(by) != s.m.Parent(l.first)
	if s.loopDepth > l.loopDepth {
		s.writes = append(s.writes, l.root)
	}
}

func (s *Simplifier) surveyChain(l *local, chain ir.ID) {
	m := s.m
	t := m.Pointee(m.Arg(chain, 0))
	for _, index := range m.Args(chain)[1:] {
		l.chained = true
		bits, ok := m.Bits(index)
		if !m.IsVector(t) && (!ok || bits >= uint64(m.Count(t))) {
			l.dynamic = true
		}
		t = m.Part(t, uint32(bits))
	}
}

// passed gives a local the uses of the parameter that it is passed as.
func (s *Simplifier) passed(l *local, call ir.ID, operand int) {
	m := s.m
	param := m.Body(m.Arg(call, 0))
	for range operand {
		param = m.Next(param)
	}
	if m.Type(param) != m.Type(m.Arg(call, operand)) {
		l.escapes = true
		return
	}
	p := s.local(param)
	l.escapes, l.chained, l.dynamic = l.escapes || p.escapes, l.chained || p.chained, l.dynamic || p.dynamic
	if l.readsWhole = l.readsWhole || p.readsWhole; p.stores > 0 {
		s.written(l, call)
		l.nestedStore = true
	}
}

const mostLeaves = 160

func (s *Simplifier) decide(l *local) {
	m := s.m
	if m.Op(l.root) != spirv.OpVariable || !s.Promote {
		return
	}
	t, initialized := m.Pointee(l.root), m.NumArgs(l.root) > 0
	narrowed := l.fresh && l.home == l.first && !l.escapes
	if l.first != ir.None && !l.escapes {
		s.narrowScope(l, narrowed)
	}
	switch {
	case l.escapes || t == ir.None:
	case m.Has(t, ir.Opaque) && l.stores > 0 && (l.nestedStore || !narrowed) && !s.PromoteHandles:
	case !l.dynamic && (!l.chained && (!s.PromoteHandles || !m.Has(t, ir.Opaque)) || !m.IsAggregate(t)):
		l.fate = whole
	case !l.dynamic && leaves(m, t) <= mostLeaves:
		l.fate = split
	case l.stores == 0 && initialized && m.IsConstant(m.Arg(l.root, 0)):
		l.fate = constant
	case l.stores == 1 && narrowed && m.Op(l.first) == spirv.OpStore && m.Arg(l.first, 0) == l.root:
		l.fate = once
	case m.Op(t) == spirv.OpTypeStruct && m.Count(t) <= mostLeaves && !initialized:
		l.fate = scattered
	}
}

// narrowScope declares a variable as late as it may be, so that it needs no phi at the joins and loops outside.
func (s *Simplifier) narrowScope(l *local, intoLoops bool) {
	m, place := s.m, l.home
	for v := place; !intoLoops && m.Parent(v) != m.Parent(l.root); {
		if v = m.Parent(m.Parent(v)); m.Op(v) == ir.OpLoop {
			place = v
		}
	}
	m.Remove(l.root)
	m.InsertBefore(place, l.root)
}

// leaves counts the values that a split variable needs, up to a little over mostLeaves.
func leaves(m *ir.Module, t ir.ID) (n int) {
	switch {
	case !splits(m, t):
		return 1
	case m.Op(t) == spirv.OpTypeArray:
		return min(m.Count(t), mostLeaves+1) * min(leaves(m, m.Arg(t, 0)), mostLeaves+1)
	}
	for _, member := range m.Args(t) {
		if n += leaves(m, member); n > mostLeaves {
			break
		}
	}
	return n
}

func splits(m *ir.Module, t ir.ID) bool { return m.IsAggregate(t) && m.Count(t) > 0 }
