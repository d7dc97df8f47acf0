package sweep

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The survey walks a function before it is swept or inlined. It finds how each local variable is used, what each loop
// writes, and how large the function is. What it has found of a callee stays, for the sweeps of its callers.
type survey struct {
	*evaluation
	inliner *inliner

	locals []local
	loops  []loopFacts
	writes []ir.ID // the variables that loops store to, in program order

	// localIndex leads from a variable, a pointer parameter or a pointer into either to its entry in locals. Entry zero is unused.
	localIndex ir.Table[uint32]
	loopIndex  ir.Table[uint32]

	summary      summary // of the latest function
	copiedLeaves int     // of all locals that are to be split

	// Where the walk is:
	firstLocal       int // of the function
	depth, loopDepth int
	nestHeight       int // of the tallest nest so far in the innermost loop
	inlinedCalls     int
}

// A summary describes a whole function.
type summary struct {
	effects               ir.Effects
	instructions, words   int
	paramAccessWords      int // of the words, those that access memory through parameters, which inlining would remove
	params, pointerParams int
	returns, constructs   int
	deepest               int  // nesting of constructs, with the calls that will be inlined
	joinsOpaque           bool // an image, sampler or pointer passes through a phi
	takesHandles          bool // a parameter points to an image or a sampler
}

type loopFacts struct {
	effects              ir.Effects
	firstWrite, endWrite int  // in writes
	height               int  // of the nest, with this loop
	inlines              bool // it has a call that will be inlined, so its size is not known yet
}

func (s *survey) reset() {
	s.locals = append(s.locals[:0], local{})
	s.loops = s.loops[:0]
	s.writes = s.writes[:0]
	s.copiedLeaves = 0
	s.localIndex.Clear(s.m)
	s.loopIndex.Clear(s.m)
}

func (s *survey) local(root ir.ID) *local { return &s.locals[s.localIndex.Get(root)] }

func (s *survey) loop(v ir.ID) *loopFacts { return &s.loops[s.loopIndex.Get(v)] }

func (s *survey) function(f ir.ID) {
	m, body := s.m, s.m.Body(f)
	s.summary = summary{}
	s.depth, s.loopDepth, s.nestHeight, s.inlinedCalls = 0, 0, 0, 0
	s.firstLocal = len(s.locals)
	for param := m.Next(body); m.Op(param) == ir.OpParam; param = m.Next(param) {
		s.summary.params++
		if m.Op(m.Type(param)) == spirv.OpTypePointer && m.StorageClass(param) == spirv.StorageClassFunction {
			s.summary.pointerParams++
			s.summary.takesHandles = s.summary.takesHandles || m.Has(m.Pointee(param), ir.Opaque)
			s.declare(param)
		}
	}
	s.code(body, m.AfterJoins(body))
	if s.Promote {
		for i := s.firstLocal; i < len(s.locals); i++ {
			s.chooseFate(&s.locals[i])
		}
	}
}

func (s *survey) declare(root ir.ID) {
	s.localIndex.Set(root, uint32(len(s.locals)))
	s.locals = append(s.locals, local{root: root, loopDepth: s.loopDepth, escapes: s.m.Has(root, ir.Volatile)})
}

// code walks a region from v on.
func (s *survey) code(region, v ir.ID) {
	m, total := s.m, &s.summary
	m.At(region).Flags |= ir.Open
	for ; v != region; v = m.Next(v) {
		in := m.At(v)
		total.instructions++
		switch op := in.Op; {
		case op == spirv.OpVariable:
			s.declare(v)
			total.words += target.VariableWords
			continue
		case op == ir.OpParam || op == ir.OpResult:
			total.joinsOpaque = total.joinsOpaque || m.Has(in.Type, ir.Opaque)
			total.words += target.PhiWords
		case ir.IsConstruct(op):
			s.construct(v)
		case op == ir.OpExit:
			total.words += target.BranchWords
			if m.Op(m.Target(v)) == spirv.OpFunction {
				total.returns++
			}
		default:
			if op == spirv.OpFunctionCall && s.inliner.takes(v) {
				total.deepest = max(total.deepest, s.depth+1+s.inliner.verdictOn(m.Arg(v, 0)).depth)
				s.inlinedCalls++
			}
			total.effects |= m.Effects(v)
			total.words += m.Words(v)
		}
		if len(s.locals) > s.firstLocal {
			s.operands(v)
		}
	}
	m.At(region).Flags &^= ir.Open
}

func (s *survey) operands(v ir.ID) {
	for i, arg := range s.m.Args(v) {
		if index := s.localIndex.Get(arg); index != 0 {
			s.use(index, v, i)
		}
	}
}

func (s *survey) construct(v ir.ID) {
	if s.m.Op(v) != ir.OpLoop {
		s.regions(v)
		return
	}
	outerEffects, outerHeight := s.summary.effects, s.nestHeight
	firstWrite, inlinedBefore := len(s.writes), s.inlinedCalls
	s.summary.effects, s.nestHeight = 0, 0
	s.loopDepth++
	s.regions(v)
	s.loopDepth--

	facts := loopFacts{s.summary.effects, firstWrite, len(s.writes), s.nestHeight + 1, s.inlinedCalls > inlinedBefore}
	s.loopIndex.Set(v, uint32(len(s.loops)))
	s.loops = append(s.loops, facts)
	s.summary.effects |= outerEffects
	s.nestHeight = max(facts.height, outerHeight)
}

func (s *survey) regions(construct ir.ID) {
	s.depth++
	s.summary.deepest = max(s.summary.deepest, s.depth)
	s.summary.words += target.ConstructWords
	s.summary.constructs++
	for _, region := range s.m.Regions(construct) {
		s.operands(region)
		s.code(region, s.m.Next(region))
	}
	s.depth--
}
