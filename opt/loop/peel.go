package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
)

// peel copies the first or last trips out of a loop, where the others then need one test less.
//
//	for i in 0..n { if i == 0 {A} else {B} }  =>  A; for i in 1..n {B}
func (e *Engine) peel() bool {
	m, l := e.m, &e.l
	if forbidsUnrolling(m, l.ID) {
		return e.decline(dontUnroll)
	}
	if trips := hint(m, l.ID, spirv.LoopControlPeelCount); trips > 0 {
		return e.peelFront(trips, nil)
	}
	most := uint64(mostPeeledTrips)
	if e.forced() {
		most = mostForcedPeeling
	}
	if e.testsFirstTrip() {
		return e.pays(largestPeeled) && e.peelFront(1, nil)
	}
	reason := "no test singles out the first or last trips"
	for t := range e.turns {
		front, known := l.TripsWhile(t.Bound)
		if t.IsEquality() {
			front++
		}
		back, atBack := e.tripsAfter(t)
		atFront := known && front > 0 && front <= most && front < l.Max
		switch atBack = atBack && back > 0 && back <= most; {
		case !atFront && !atBack:
		case !e.forced() && !e.guardsWork(t.condition):
			reason = "removing the test would save too little"
		case atFront && (!atBack || front <= back):
			return e.pays(largestPeeled) && e.peelFront(int(front), t)
		case !e.staysConvergent(&t.Bound):
			reason = divergent
		default:
			return e.pays(largestPeeled) && e.peelBack(int(back), t)
		}
	}
	return e.decline(reason)
}

// testsFirstTrip looks for an If on a flag that has one constant value on the first trip, and another after.
func (e *Engine) testsFirstTrip() bool {
	m, l := e.m, &e.l
	for i, param := range l.Params {
		if m.Op(m.Type(param)) != spirv.OpTypeBool || !m.IsConstant(m.Arg(l.Body, i)) || len(l.Continues) != 1 {
			continue
		}
		if next := m.Arg(l.Continues[0], i); m.IsConstant(next) && next != m.Arg(l.Body, i) && e.guardsWork(param) {
			return true
		}
	}
	return false
}

// tripsAfter is the most trips that the loop completes from a turn on, if that is a constant.
func (e *Engine) tripsAfter(t *turn) (trips uint64, ok bool) {
	l := &e.l
	if !e.countsAllTrips() || !e.canCount(&t.Bound) {
		return 0, false
	}
	if before, known := l.TripsWhile(t.Bound); known && l.Min == l.Max {
		return l.Max - before, before > 0 && before < l.Max
	}
	own := &l.Bound
	if !l.HasBound || !own.Approaches() || own.Stride() != 1 || !own.Start.Equal(&t.Start) || !own.Step.Equal(&t.Step) ||
		!t.IsEquality() && t.Signed != own.Signed {
		return 0, false
	}
	ownEnd, end := l.Linear(own.End), l.Linear(t.End)
	gap, ok := e.aliasing.Difference(&ownEnd, &end)
	gap *= own.Step.Const
	return uint64(gap + int64(own.Holds&analysis.Equal/analysis.Equal) - int64(t.Holds&analysis.Equal/analysis.Equal)), ok && gap >= 0
}

func (e *Engine) peelFront(trips int, t *turn) bool {
	if !e.mayCopy(trips) {
		return false
	}
	if t == nil {
		e.peelFirst(trips, nil)
	} else {
		e.peelFirst(trips, func(trip int) { e.fix(e.cloner.Get(t.condition), t.first != (t.IsEquality() && trip == trips-1)) })
		e.fix(t.condition, t.first == t.IsEquality())
		e.again(e.l.ID)
	}
	return e.done("peeled " + plural(trips, "trip") + " from the front")
}

func (e *Engine) peelBack(trips int, t *turn) bool {
	l := &e.l
	if !e.mayCopy(trips + 1) {
		return false
	}
	e.runUntil(t)
	l.Min = 0
	if l.RunsOnLastTrip(t.condition) {
		e.peelFirst(trips, nil)
	} else {
		e.peelFirst(trips, func(trip int) { e.fix(e.cloner.Get(t.condition), t.first == (t.IsEquality() && trip > 0)) })
	}
	e.setCondition(l.Limit.If, l.Limit.LeaveWhen)
	return e.done("peeled " + plural(trips, "trip") + " from the end")
}
