package sweep

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A local is what the survey knows of a variable, or of a pointer parameter of the Function class.
type local struct {
	root     ir.ID
	firstUse ir.ID
	// home is the instruction that is or holds the first use, in the innermost region that holds all uses.
	home      ir.ID
	loopDepth int // of its declaration
	stores    int
	fate      fate
	// copiedLeaves counts the leaves of the large aggregates that are loaded from it or stored in it, and
	// branchedLeaves those that are stored in another region than that of its first use.
	copiedLeaves, branchedLeaves int

	startsFresh    bool // nothing that it held before the first use is ever seen
	storedInBranch bool // it is written in another region than that of its first use
	escapes        bool // something other than a load, a store or an access chain uses it
	accessedInPart bool
	readsAggregate bool // a load takes an array or a structure from it
	dynamicIndex   bool // an array or matrix in it has an index that is not a constant within its bounds
}

// A fate is what the sweep makes of a variable.
type fate uint8

const (
	staysInMemory    fate = iota
	becomesValue          // one value
	becomesLeaves         // a value for each scalar, vector and matrix in it
	becomesVariables      // a variable for each member, so that the next sweep can judge each alone
	storedOnce            // in memory, unless its one store gives it what something else holds already
	neverStored           // in memory, as a constant table
)

// use records that one of v's operands points into a local.
func (s *survey) use(index uint32, v ir.ID, operand int) {
	m, l := s.m, &s.locals[index]
	pointer, op := m.Arg(v, operand), m.Op(v)
	s.locateUse(l, v, op == spirv.OpStore && operand == 0 && pointer == l.root)
	if m.Op(l.root) == ir.OpParam {
		s.summary.paramAccessWords += m.Words(v)
	}
	switch {
	case op == spirv.OpLoad && m.Effects(v)&ir.Ordered == 0, op == spirv.OpCopyMemory && operand == 1 && isPlainCopy(m, v):
		l.readsAggregate = l.readsAggregate || m.IsAggregate(m.Pointee(pointer))
		l.copiedLeaves += s.costlyLeaves(pointer)
	case op == spirv.OpStore && operand == 0 && m.Effects(v)&ir.Ordered == 0 && m.Type(m.Arg(v, 1)) == m.Pointee(pointer),
		op == spirv.OpCopyMemory && isPlainCopy(m, v):
		s.written(l, v)
		leaves := s.costlyLeaves(pointer)
		l.copiedLeaves += leaves
		if m.Parent(v) != m.Parent(l.firstUse) {
			l.branchedLeaves += leaves
		}
	case op == spirv.OpCopyObject && !m.Has(v, ir.NonUniform|ir.Decorated), ir.IsAccessChain(op) && operand == 0:
		s.localIndex.Set(v, index)
		s.indexed(l, v)
	case op == spirv.OpFunctionCall && s.inliner.takes(v):
		s.passed(l, v, operand)
	default:
		l.escapes = true
	}
}

// costlyLeaves is the number of leaves that a pointer leads to, or zero if they are too few to matter.
func (s *survey) costlyLeaves(pointer ir.ID) int {
	t := s.m.Pointee(pointer)
	if !s.m.IsAggregate(t) {
		return 0
	}
	if leaves := analysis.Leaves(s.m, t); leaves > target.FreelyCopiedLeaves {
		return min(leaves, target.MostLeaves)
	}
	return 0
}

// locateUse keeps a local's first use and home up to date.
func (s *survey) locateUse(l *local, v ir.ID, overwritesAll bool) {
	m := s.m
	if l.firstUse == ir.None {
		l.firstUse, l.home = v, v
		// In a loop inside its scope, a first use may see what an earlier trip left.
		l.startsFresh = s.loopDepth == l.loopDepth || overwritesAll
	}
	if m.Op(v) == ir.OpRegion {
		l.home = l.root
	}
	// The regions around the walk's place are Open, so the first such one around the home holds this use too.
	for !m.Has(m.Parent(l.home), ir.Open) {
		l.home = m.Parent(m.Parent(l.home))
	}
}

// isPlainCopy reports whether an OpCopyMemory is the same as a load and a store.
func isPlainCopy(m *ir.Module, v ir.ID) bool {
	t := m.Pointee(m.Arg(v, 0))
	return len(m.Lits(v)) == 0 && t == m.Pointee(m.Arg(v, 1)) && t != ir.None
}

func (s *survey) written(l *local, by ir.ID) {
	l.stores++
	l.storedInBranch = l.storedInBranch || s.m.Parent(by) != s.m.Parent(l.firstUse)
	if s.loopDepth > l.loopDepth {
		s.writes = append(s.writes, l.root)
	}
}

func (s *survey) indexed(l *local, chain ir.ID) {
	m := s.m
	t := m.Pointee(m.Arg(chain, 0))
	for _, index := range m.Args(chain)[1:] {
		l.accessedInPart = true
		bits, isConstant := m.Bits(index)
		// A vector that is a value can still be indexed at run time.
		if !m.IsVector(t) && (!isConstant || bits >= uint64(m.Count(t))) {
			l.dynamicIndex = true
		}
		t = m.Part(t, uint32(bits))
	}
}

// passed gives a local the uses of the parameter that it is passed as, in a call that will be inlined.
func (s *survey) passed(l *local, call ir.ID, operand int) {
	m := s.m
	param := m.Body(m.Arg(call, 0))
	for range operand {
		param = m.Next(param)
	}
	if m.Type(param) != m.Type(m.Arg(call, operand)) {
		l.escapes = true
		return
	}
	inCallee := s.local(param)
	l.escapes = l.escapes || inCallee.escapes
	l.accessedInPart = l.accessedInPart || inCallee.accessedInPart
	l.dynamicIndex = l.dynamicIndex || inCallee.dynamicIndex
	l.readsAggregate = l.readsAggregate || inCallee.readsAggregate
	l.copiedLeaves = min(l.copiedLeaves+inCallee.copiedLeaves, target.MostCopiedLeaves+1)
	if inCallee.stores > 0 {
		s.written(l, call)
		l.storedInBranch = true
	}
}

// chooseFate picks the best form that a variable's uses allow.
func (s *survey) chooseFate(l *local) {
	m := s.m
	if m.Op(l.root) != spirv.OpVariable || l.escapes {
		return
	}
	// If the first use is in the region that holds all the others, and sees nothing from before, the variable can start there.
	startsAtFirstUse := l.startsFresh && l.home == l.firstUse
	if l.firstUse != ir.None {
		s.narrowScope(l, startsAtFirstUse)
	}
	t := m.Pointee(l.root)
	if t == ir.None {
		return
	}
	hasHandles, initialized := m.Has(t, ir.Opaque), m.NumArgs(l.root) > 0
	needsPhi := l.stores > 0 && (l.storedInBranch || !startsAtFirstUse)
	// Legalization splits an aggregate of handles even if it is only ever copied whole, because no such value is legal.
	wantsParts := m.IsAggregate(t) && (l.accessedInPart || s.PromoteHandles && hasHandles)
	splittingPays := hasHandles || s.splitsCheaply(l, needsPhi)

	switch {
	case hasHandles && needsPhi && !s.PromoteHandles:
		// An image, a sampler or a pointer cannot pass through a phi.
	case !l.dynamicIndex && !wantsParts:
		l.fate = becomesValue
	case !l.dynamicIndex && analysis.Leaves(m, t) <= target.MostLeaves && splittingPays:
		l.fate = becomesLeaves
		s.copiedLeaves += l.copiedLeaves
	case l.stores == 0 && initialized && m.IsConstant(m.Arg(l.root, 0)):
		l.fate = neverStored
	case l.stores == 1 && startsAtFirstUse && m.Op(l.firstUse) == spirv.OpStore && m.Arg(l.firstUse, 0) == l.root:
		l.fate = storedOnce
	case m.Op(t) == spirv.OpTypeStruct && m.Count(t) <= target.MostLeaves && !initialized && splittingPays:
		l.fate = becomesVariables
		s.copiedLeaves += l.copiedLeaves
	}
}

// splitsCheaply reports whether the code for a variable's parts would stay in proportion to the source.
func (s *survey) splitsCheaply(l *local, needsPhi bool) bool {
	if needsPhi && s.costlyLeaves(l.root)*min(s.summary.constructs, target.MostJoinedLeaves) > target.MostJoinedLeaves {
		return false
	}
	return l.copiedLeaves == 0 || l.branchedLeaves <= target.MostBranchedLeaves && s.copiedLeaves+l.copiedLeaves <= target.MostCopiedLeaves
}

// narrowScope declares a variable as late as it may be, so that it needs no phi at the joins and loops outside.
// It stays outside the loops around its uses if one trip may see what another stored.
func (s *survey) narrowScope(l *local, intoLoops bool) {
	m, place := s.m, l.home
	for v := place; !intoLoops && m.Parent(v) != m.Parent(l.root); {
		v = m.Parent(m.Parent(v))
		if m.Op(v) == ir.OpLoop {
			place = v
		}
	}
	m.Remove(l.root)
	m.InsertBefore(place, l.root)
}
