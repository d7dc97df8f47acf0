package loop

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A planner estimates what is left of a trip once the counters are constants. In the body that it looks
// at, a Mark of one says that the value will be a constant.
type planner struct {
	left, leftWords int
	branches        int // that stay, other than the tests of inner loops
	freesArray      bool
}

// Plan tells a sweep whether to unroll a loop fully, which it does by evaluating the body for each trip.
func (e *Engine) Plan(loop ir.ID, height, copies int, resolve func(ir.ID) ir.ID) (analysis.Trips, bool) {
	l := &e.l
	if !e.c.Selects(loop) {
		return analysis.Trips{}, false
	}
	e.name = "loop-unroll"
	l.Resolve, l.Scope, l.SimulateUpTo = resolve, e.m.Body(loop), e.simulationLimit()
	if e.m.Control(loop)&spirv.LoopControlUnroll != 0 {
		l.SimulateUpTo = analysis.MaxSimulatedTrips
	} else if e.tooTall(loop, height) {
		return analysis.Trips{}, false
	}
	l.Analyze(loop)
	plan := l.Trips
	if !e.shouldUnroll(copies) {
		return plan, false
	}
	if plan.Min == plan.Max {
		return plan, e.done("unrolled fully: " + plural(int(l.TripCount()), "trip"))
	}
	return plan, e.done("unrolled fully, to its upper bound of " + plural(int(l.TripCount()), "trip"))
}

func (e *Engine) shouldUnroll(copies int) bool {
	m, l := e.m, &e.l
	wished := e.forced() || e.c.Goal == pass.Speed && m.Control(l.ID)&spirv.LoopControlUnroll != 0
	switch {
	case len(l.Continues) == 0:
		return false
	case forbidsUnrolling(m, l.ID):
		return e.decline(dontUnroll)
	case !wished && hint(m, l.ID, spirv.LoopControlPartialCount) > 0:
		return e.decline("the loop is marked to be unrolled in part")
	case l.Max > largestCopy && l.Min == l.Max:
		return e.decline(overBudget)
	case l.Max > largestCopy:
		return e.decline("the trip count is not a constant, and has no small upper bound")
	case passesOpaqueValue(l):
		return e.decline(passesOpaque)
	}
	e.estimate()
	trips := int(l.TripCount())
	size, limit := trips*e.left, largestUnrolled
	switch {
	case wished:
		limit = largestCopy
	case e.c.Goal == pass.Size:
		const loopWords = 6 // the merge instruction and the branch into the header
		if trips*e.leftWords >= l.Words+loopWords {
			return e.decline("the module would grow")
		}
	case trips > 1 && trips*e.branches > mostUnrolledBranches && (!e.freesArray || trips*e.branches > 4*mostUnrolledBranches):
		return e.decline("the copies would put too many branches in a row")
	case e.freesArray && l.Min == l.Max:
		limit = largestUnrolledForArrays
	case !l.Exact() && trips > 1:
		// The exits stay, so that the copies save only what folds.
		if !e.freesArray && 3*e.left > 2*l.Size {
			return e.decline("each trip would keep its exits and most of its work")
		}
		limit = largestUnrolledWithExits
	}
	// The sweep visits every instruction of every trip, even one that folds away.
	work := (trips + 1) * l.Size
	if work > e.budget || work > 4*largestCopy || size > largestCopy {
		return e.decline(overBudget)
	}
	if trips > 1 && (size > limit || !wished && work > 8*limit) {
		return e.decline(strconv.Itoa(trips) + " trips of about " + plural(e.left, "instruction") + " are more than pays")
	}
	if added := copies * (size - l.Size); added > 0 && !wished && e.c.Goal == pass.Speed {
		if added > e.allowance {
			return e.decline("unrolling has made the module large enough")
		}
		e.allowance -= added
	}
	e.budget -= work
	return true
}

func (e *Engine) estimate() {
	m, l := e.m, &e.l
	for i, param := range l.Params {
		m.At(param).Mark = 0
		if m.IsConstant(l.Origin(m.Arg(l.Body, i))) {
			m.At(param).Mark = 1
		}
	}
	for again := true; again; {
		e.planner = planner{}
		e.estimateCode(l.Body, 1)
		again = false
		for i, param := range l.Params {
			for _, exit := range l.Continues {
				if m.At(param).Mark == 1 && (len(l.Continues) > 1 && l.Counter(param) == nil || !e.willBeConstant(m.Arg(exit, i))) {
					m.At(param).Mark, again = 0, true
				}
			}
		}
	}
}

func (e *Engine) willBeConstant(v ir.ID) bool {
	if e.l.Contains(v) {
		return e.m.At(v).Mark == 1
	}
	return e.m.IsConstant(e.m.Root(v)) || !e.m.IsPointer(e.m.Type(v)) && e.m.IsConstant(e.l.Origin(v))
}

func (e *Engine) allConstant(values []ir.ID) bool {
	for _, v := range values {
		if !e.willBeConstant(v) {
			return false
		}
	}
	return true
}

// estimateCode adds up a region, of which there will be some copies for each trip.
func (e *Engine) estimateCode(region ir.ID, copies int) {
	m := e.m
	for v := m.AfterJoins(region); v != region; v = m.Next(v) {
		m.At(v).Mark = 0
		switch op := m.Op(v); {
		case ir.IsConstruct(op):
			e.estimateConstruct(v, copies)
		case op == ir.OpResult:
			e.add(copies, 1, 7)
		case op == ir.OpExit:
		case ir.IsAccessChain(op) && e.allConstant(m.Args(v)[1:]) && e.isLocalArray(m.Arg(v, 0)):
			e.freesArray = e.freesArray || slices.ContainsFunc(m.Args(v)[1:], e.l.Contains)
			m.At(v).Mark = 2
		case op == spirv.OpLoad && e.isFreed(m.Arg(v, 0)):
			if m.Has(m.Root(m.Arg(v, 0)), ir.ReadOnly) {
				m.At(v).Mark = 1
			}
		case op == spirv.OpStore && e.isFreed(m.Arg(v, 0)):
		case m.NumArgs(v) > 0 && m.Effects(v)&^ir.Guarded == 0 && e.allConstant(m.Args(v)):
			m.At(v).Mark = 1
		default:
			e.add(copies, 1, m.Words(v)+e.newConstantWords(v))
		}
	}
}

func (e *Engine) add(copies, instructions, words int) {
	e.left, e.leftWords = min(e.left+copies*instructions, 2*largestCopy), min(e.leftWords+copies*words, 16*largestCopy)
}

func (e *Engine) newConstantWords(v ir.ID) (words int) {
	for _, arg := range e.m.Args(v) {
		if e.l.Contains(arg) && e.m.At(arg).Mark == 1 {
			words += 4 * e.m.Lanes(e.m.Type(arg))
		}
	}
	return words
}

func (e *Engine) isFreed(pointer ir.ID) bool {
	return e.l.Contains(pointer) && e.m.At(pointer).Mark == 2
}

func (e *Engine) isLocalArray(pointer ir.ID) bool {
	m := e.m
	if e.l.Contains(pointer) && m.Op(pointer) != spirv.OpVariable {
		return e.isFreed(pointer)
	}
	if !m.IsPointer(m.Type(pointer)) {
		return false
	}
	class := m.StorageClass(pointer)
	return class == spirv.StorageClassFunction || class == spirv.StorageClassPrivate
}

func (e *Engine) estimateConstruct(v ir.ID, copies int) {
	m := e.m
	if m.Op(v) == ir.OpLoop {
		copies = min(copies*e.innerTrips(v), largestCopy)
	}
	decided := m.NumArgs(v) == 1 && e.willBeConstant(m.Arg(v, 0))
	if !decided {
		e.add(copies, 2, 12)
	}
	if exit, _, _ := m.ExitIf(v); !decided && m.NumArgs(v) == 1 && (m.Op(m.Target(exit)) != ir.OpLoop || m.Target(exit) == e.l.ID) {
		e.branches += copies
	}
	for _, region := range m.Regions(v) {
		param := m.Next(region)
		for _, initial := range m.Args(region) {
			if m.At(param).Mark = 0; m.Op(v) == ir.OpLoop && analysis.IsInt(m, param) && e.willBeConstant(initial) && copies > 1 {
				m.At(param).Mark = 1
			}
			param = m.Next(param)
		}
		e.estimateCode(region, copies)
	}
}

// innerTrips guesses how often an inner loop will be copied once the outer one is unrolled.
func (e *Engine) innerTrips(loop ir.ID) int {
	const guess, mostTrips = 3, 16
	m, inner := e.m, &e.other
	inner.Resolve, inner.Scope, inner.SimulateUpTo = e.l.Resolve, e.l.Scope, mostTrips
	inner.Analyze(loop)
	switch {
	case forbidsUnrolling(m, loop) || e.c.Goal == pass.Size:
	case inner.Min == inner.Max && inner.Max <= mostTrips:
		return int(max(1, inner.TripCount()))
	case inner.Min != inner.Max && len(inner.Tests) > 0:
		// Its count may be a constant in each copy, if its test is made of counters.
		if condition := m.Arg(inner.Tests[0].If, 0); m.NumArgs(condition) == 2 && m.Op(m.Arg(condition, 0)) == ir.OpParam &&
			(!inner.Contains(m.Arg(condition, 1)) && e.willBeConstant(m.Arg(condition, 1))) {
			return guess
		}
	}
	return 1
}
