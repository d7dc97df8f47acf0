package loop

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Both transforms of this file put several trips in one round of the loop.

// askedFactor is the factor that the loop's control asks for, or zero.
func (s *site) askedFactor() int { return hint(s.m, s.l.ID, spirv.LoopControlPartialCount) }

// factor is how many trips a round is to have.
func (s *site) factor() int {
	switch {
	case s.policy.factor > 0:
		return s.policy.factor
	case s.askedFactor() > 0:
		return s.askedFactor()
	}
	return target.PartialFactor
}

// roundsPay accepts a loop whose test and branch are a large share of each trip.
func (s *site) roundsPay() reason {
	l := &s.l
	switch {
	case s.askedFactor() > 0:
		return ""
	case l.HasBound && l.Min != l.Max && s.isSpecialized(l.Bound.End):
		return leftToDriver
	case s.m.Control(l.ID)&spirv.LoopControlUnroll != 0:
		return "the loop is marked to be unrolled fully, which is left to the driver"
	case len(l.Inner) > 0 || len(l.Leaves) > 1 || l.Effects&(ir.Ordered|ir.Collective) != 0:
		return "only a plain inner loop gains from it"
	case l.Max < 4*target.PartialFactor:
		return "the loop has too few trips"
	}
	return s.noLargerThan(target.LargestPartlyUnrolled)
}

func (s *site) roundsAreLegal() reason {
	switch {
	case forbidsUnrolling(s.m, s.l.ID):
		return dontUnroll
	case s.factor() == 1:
		return "the factor is 1"
	}
	return ""
}

// The partialUnroller needs no count. If there is one, the trips that do not fill a round go in front, and only the first
// trip of a round keeps the limiting test. All other exits stay.
//
//	for i in 0..7 { A(i) }  =>  A(0); for i in 1..7 step 2 { A(i); A(i+1) }
type partialUnroller struct {
	*site
	wholeLoop
}

func (u *partialUnroller) counted() bool { return u.l.Min == u.l.Max && u.l.Limit.If != ir.None }

// division gives the trips in a round, and those that are left over.
func (u *partialUnroller) division() (factor, residual int) {
	if !u.counted() {
		return u.factor(), 0
	}
	factor = int(min(uint64(u.factor()), u.l.Max))
	return factor, int(u.l.Max % uint64(factor))
}

func (u *partialUnroller) pays() reason {
	if why := u.roundsPay(); why != "" {
		return why
	}
	if !u.counted() && u.askedFactor() == 0 {
		return "the trip count is not a constant"
	}
	return ""
}

func (u *partialUnroller) legal() reason {
	if why := u.roundsAreLegal(); why != "" {
		return why
	}
	if u.counted() && u.l.Max < 2 {
		return "the loop has too few trips"
	}
	return ""
}

func (u *partialUnroller) copies() int {
	factor, residual := u.division()
	return factor - 1 + residual
}

func (u *partialUnroller) apply() (string, reason) {
	m, l := u.m, &u.l
	factor, residual := u.division()
	if residual > 0 {
		u.peelFirst(residual, nil)
	}
	loop, args := u.newLoop(l.ID, slices.Clone(m.Args(l.Body)))
	body := m.Body(loop)
	for trip := range factor {
		args = u.copyTrip(args, loop, body)
		if u.counted() && trip > 0 {
			u.skipLimit()
		}
	}
	m.Before(loop).In(body).Exit(body, args...)
	keepHints(m, loop, spirv.LoopControlUnroll)
	if u.askedFactor() > 0 {
		m.SetLits(body, spirv.LoopControlDontUnroll) // it is as unrolled as its author asked
	}
	m.Remove(l.ID)
	return "unrolled by " + strconv.Itoa(factor) + ", with " + plural(residual, "residual trip"), ""
}

// The runtimeUnroller runs whole rounds without the limiting test for as long as they fit, and then the loop as it was.
//
//	for i in 0..n { A(i) }  =>  repeat n/2 { A(i++); A(i++) }; while i < n { A(i++) }
type runtimeUnroller struct {
	*site
	wholeLoop
}

func (u *runtimeUnroller) pays() reason { return u.roundsPay() }

func (u *runtimeUnroller) legal() reason {
	switch why := u.roundsAreLegal(); {
	case why != "":
		return why
	case !u.canCountTrips():
		return "the trip count cannot be computed before the loop"
	case u.l.Max < uint64(u.factor()):
		return "the loop has fewer trips than the factor"
	case !u.staysConvergent(nil):
		return divergent
	}
	return ""
}

func (u *runtimeUnroller) copies() int { return u.factor() }

func (u *runtimeUnroller) apply() (string, reason) {
	factor := u.factor()
	u.buildBeforeLoop()
	trips := u.tripCount()
	rounds := u.f.Op(spirv.OpUDiv, u.m.Type(trips), trips, u.m.Uint(uint32(factor)))
	u.runAhead(rounds, factor, true, nil)
	return "put a loop unrolled by " + strconv.Itoa(factor) + " in front, and kept this one for the remaining trips", ""
}
