package loop

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// factor is how many trips a round is to have, or zero once it has said why none.
func (e *Engine) factor() int {
	m, l := e.m, &e.l
	factor := hint(m, l.ID, spirv.LoopControlPartialCount)
	switch {
	case forbidsUnrolling(m, l.ID):
		e.decline(dontUnroll)
	case e.forced():
		return e.Argument
	case factor > 0:
		return factor
	case len(l.Inner) > 0 || len(l.Leaves) > 1 || l.Effects&(ir.Ordered|ir.Collective) != 0:
		e.decline("only a plain inner loop gains from it")
	case l.Max < 4*partialFactor:
		e.decline("the loop has too few trips")
	case e.pays(largestPartlyUnrolled):
		return partialFactor
	}
	return 0
}

// unrollPartially puts several trips in each round. If the count is known, the residual trips go in
// front, and only the first trip of a round keeps the limiting test. All other exits stay.
func (e *Engine) unrollPartially() bool {
	m, l := e.m, &e.l
	factor, counted := e.factor(), l.Min == l.Max && l.Limit.If != ir.None
	residual := 0
	switch {
	case factor == 0:
		return false
	case factor == 1:
		return e.decline("the factor is 1")
	case counted && l.Max < 2:
		return e.decline("the loop has too few trips")
	case counted:
		factor = int(min(uint64(factor), l.Max))
		residual = int(l.Max % uint64(factor))
	case !e.forced() && hint(m, l.ID, spirv.LoopControlPartialCount) == 0:
		return e.decline("the trip count is not a constant")
	}
	if !e.mayCopy(factor - 1 + residual) {
		return false
	}
	if residual > 0 {
		e.peelFirst(residual, nil)
	}
	loop, args := e.newLoop(l.ID, slices.Clone(m.Args(l.Body)))
	for trip := range factor {
		if args = e.trip(args, loop, m.Body(loop)); counted && trip > 0 {
			e.settle(l.Limit, false)
		}
	}
	m.Before(loop).In(m.Body(loop)).Exit(m.Body(loop), args...)
	keepHints(m, loop, spirv.LoopControlUnroll)
	if hint(m, l.ID, spirv.LoopControlPartialCount) > 0 {
		m.SetLits(m.Body(loop), spirv.LoopControlDontUnroll) // it is as unrolled as its author asked
	}
	m.Remove(l.ID)
	return e.done("unrolled by " + strconv.Itoa(factor) + ", with " + plural(residual, "residual trip"))
}

// unrollAtRuntime runs whole rounds without the limiting test for as long as they fit, and then the loop as it was.
func (e *Engine) unrollAtRuntime() bool {
	m, l := e.m, &e.l
	switch factor := e.factor(); {
	case factor == 0:
		return false
	case factor == 1:
		return e.decline("the factor is 1")
	case !e.canCountTrips():
		return e.decline("the trip count cannot be computed before the loop")
	case l.Max < uint64(factor):
		return e.decline("the loop has fewer trips than the factor")
	case !e.staysConvergent(nil):
		return e.decline(divergent)
	case !e.mayCopy(factor):
		return false
	default:
		e.before()
		trips := e.tripCount()
		e.runAhead(e.f.Op(spirv.OpUDiv, m.Type(trips), trips, m.Uint(uint32(factor))), factor, true, nil)
		return e.done("put a loop unrolled by " + strconv.Itoa(factor) + " in front, and kept this one for the remaining trips")
	}
}
