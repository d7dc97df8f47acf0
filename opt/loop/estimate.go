package loop

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An estimate is what will be left of one trip of a loop once it is unrolled, and its counters are constants.
type estimate struct {
	*site
	instructions, words int
	branches            int  // that stay, other than the tests of inner loops
	loads               bool // from memory or a texture, at an address that changes
	keepsLoop           bool // an inner one is not unrolled, so that each copy would have it too
	// cycles are those of the operations that stay, and foldedCycles those that go, with the loop's own test and branch.
	cycles, foldedCycles float64

	outlooks ir.Table[outlook]
}

// An outlook is what a value of the loop will be in each copy.
type outlook uint8

const (
	willVary       outlook = iota
	willBeConstant         // so that it leaves no code
	willBeElement          // a pointer to a known element of a local array, which can then be a value
)

// trip fills the estimate. It starts by hoping that each parameter with a constant start stays a constant, and looks
// again whenever one turns out not to.
func (e *estimate) trip() {
	m, l := e.m, &e.l
	e.outlooks.Clear(m)
	for i, param := range l.Params {
		if m.IsConstant(l.Origin(m.Arg(l.Body, i))) {
			e.outlooks.Set(param, willBeConstant)
		}
	}
	for again := true; again; {
		e.instructions, e.words, e.branches, e.loads, e.keepsLoop = 0, 0, 0, false, false
		e.cycles, e.foldedCycles = 0, target.UniformBranch
		e.code(l.Body, weight{copies: 1, runs: 1})
		again = false
		for i, param := range l.Params {
			if e.outlooks.Get(param) == willBeConstant && !e.staysConstant(i) {
				e.outlooks.Set(param, willVary)
				again = true
			}
		}
	}
}

// staysConstant reports whether every continue gives a parameter the same constant.
func (e *estimate) staysConstant(index int) bool {
	l := &e.l
	if len(l.Continues) > 1 && l.Counter(l.Params[index]) == nil {
		return false
	}
	return !slices.ContainsFunc(l.Continues, func(exit ir.ID) bool { return !e.isConstant(e.m.Arg(exit, index)) })
}

func (e *estimate) isConstant(v ir.ID) bool {
	m := e.m
	if e.l.Contains(v) {
		return e.outlooks.Get(v) == willBeConstant
	}
	return m.IsConstant(m.Root(v)) || !m.IsPointer(m.Type(v)) && m.IsConstant(e.l.Origin(v))
}

func (e *estimate) allConstant(values []ir.ID) bool {
	for _, v := range values {
		if !e.isConstant(v) {
			return false
		}
	}
	return true
}

func (e *estimate) isElement(pointer ir.ID) bool { return e.outlooks.Get(pointer) == willBeElement }

func (e *estimate) isLocalArray(pointer ir.ID) bool {
	m := e.m
	if e.l.Contains(pointer) && m.Op(pointer) != spirv.OpVariable {
		return e.isElement(pointer)
	}
	if !m.IsPointer(m.Type(pointer)) {
		return false
	}
	class := m.StorageClass(pointer)
	return class == spirv.StorageClassFunction || class == spirv.StorageClassPrivate
}

// A weight says how much a place counts in one trip.
type weight struct {
	copies int     // in the code, since inner loops may be unrolled too
	runs   float64 // whether they are or not
}

func (e *estimate) code(region ir.ID, w weight) {
	for v := e.m.AfterJoins(region); v != region; v = e.m.Next(v) {
		e.outlooks.Set(v, e.instruction(v, w))
	}
}

func (e *estimate) instruction(v ir.ID, w weight) outlook {
	m := e.m
	switch op := m.Op(v); {
	case ir.IsConstruct(op):
		e.construct(v, w)
	case op == ir.OpResult:
		e.add(w.copies, 1, target.PhiWords)
	case op == ir.OpExit:
	case ir.IsAccessChain(op) && e.allConstant(m.Args(v)[1:]) && e.isLocalArray(m.Arg(v, 0)):
		return willBeElement
	case op == spirv.OpLoad && e.isElement(m.Arg(v, 0)):
		if m.Has(m.Root(m.Arg(v, 0)), ir.ReadOnly) {
			e.foldedCycles += float64(w.copies) * target.TableLoad
			return willBeConstant
		}
	case op == spirv.OpStore && e.isElement(m.Arg(v, 0)):
	case m.NumArgs(v) > 0 && m.Effects(v)&^ir.Guarded == 0 && e.allConstant(m.Args(v)):
		_, cycles := target.UniformCycles(m, v)
		e.foldedCycles += float64(w.copies) * cycles
		return willBeConstant
	default:
		unit, cycles := target.Cycles(m, v)
		e.cycles += w.runs * cycles
		e.loads = e.loads || unit == target.Sampler || unit == target.Memory && op == spirv.OpLoad && e.l.Contains(m.Arg(v, 0))
		e.add(w.copies, 1, m.Words(v)+e.newConstantWords(v))
	}
	return willVary
}

// add counts code that stays. The sums stop at sizes that no budget allows, so that they cannot overflow.
func (e *estimate) add(copies, instructions, words int) {
	e.instructions = min(e.instructions+copies*instructions, 2*target.LargestLoopCopy)
	e.words = min(e.words+copies*words, 16*target.LargestLoopCopy)
}

// newConstantWords is what the module needs for the constants that v's operands will be.
func (e *estimate) newConstantWords(v ir.ID) (words int) {
	for _, arg := range e.m.Args(v) {
		if e.outlooks.Get(arg) == willBeConstant {
			words += target.ConstantWords * e.m.Lanes(e.m.Type(arg))
		}
	}
	return words
}

func (e *estimate) construct(v ir.ID, w weight) {
	m := e.m
	isLoop, branches := m.Op(v) == ir.OpLoop, m.NumArgs(v) == 1
	if isLoop {
		inner := e.weighInnerLoop(v)
		e.keepsLoop = e.keepsLoop || inner.copies == 1
		w = weight{min(w.copies*inner.copies, target.LargestLoopCopy), w.runs * inner.runs}
	}
	if decided := branches && e.isConstant(m.Arg(v, 0)); !decided {
		e.add(w.copies, 2, target.ConstructWords+3)
		exit, _, _ := m.ExitIf(v)
		testsInnerLoop := m.Op(m.Target(exit)) == ir.OpLoop && m.Target(exit) != e.l.ID
		if branches && !testsInnerLoop {
			e.branches += w.copies
		}
	}
	for _, region := range m.Regions(v) {
		param := m.Next(region)
		for _, initial := range m.Args(region) {
			outlook := willVary
			if isLoop && w.copies > 1 && analysis.IsInt(m, param) && e.isConstant(initial) {
				outlook = willBeConstant // a counter of an inner loop that will be unrolled too
			}
			e.outlooks.Set(param, outlook)
			param = m.Next(param)
		}
		e.code(region, w)
	}
}

func (e *estimate) weighInnerLoop(loop ir.ID) weight {
	if e.c.Goal == pass.Size {
		return weight{copies: 1, runs: 1}
	}
	inner := &e.other
	inner.SimulateUpTo = target.MostInnerTrips
	inner.Analyze(loop)
	if copies := e.innerCopies(inner); copies > 1 {
		return weight{copies, float64(copies)}
	}
	return weight{copies: 1, runs: inner.ExpectedTrips()}
}

// innerCopies guesses how often an inner loop will be copied once the outer one is unrolled.
func (e *estimate) innerCopies(inner *analysis.Loop) int {
	const typicalTrips = 3
	m := e.m
	switch {
	case forbidsUnrolling(m, inner.ID):
	case inner.Min == inner.Max && inner.Max <= target.MostInnerTrips:
		return int(max(1, inner.TripCount()))
	case inner.Min != inner.Max && len(inner.Tests) > 0:
		// Its count will be a constant in each copy if it runs up to an outer counter, as in "for j < i".
		condition := m.Arg(inner.Tests[0].If, 0)
		if m.NumArgs(condition) != 2 || m.Op(m.Arg(condition, 0)) != ir.OpParam {
			break
		}
		if end := m.Arg(condition, 1); !inner.Contains(end) && e.isConstant(end) {
			return typicalTrips
		}
	}
	return 1
}
