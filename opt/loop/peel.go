package loop

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
)

// The peeler copies the first or last trips out of a loop, where the others then need one test less.
//
//	for i in 0..n { if i == 0 {A} else {B} }  =>  A; for i in 1..n {B}
type peeler struct {
	*site
	cause peelCause
	turn  turn
	trips int
	atEnd bool
}

// A peelCause is why trips are to be peeled.
type peelCause uint8

const (
	notChosen peelCause = iota
	byControl           // the loop has a PeelCount
	byFlag              // a Boolean parameter is one thing on the first trip, and another after
	byTurn
)

func (p *peeler) start() reason {
	p.cause, p.turn.user = notChosen, p.l.Body
	if forbidsUnrolling(p.m, p.l.ID) {
		return dontUnroll
	}
	return "no test singles out the first or last trips"
}

func (p *peeler) next() bool {
	switch {
	case forbidsUnrolling(p.m, p.l.ID), p.cause == byControl, p.cause == byFlag:
		return false
	case p.cause == byTurn:
	case hint(p.m, p.l.ID, spirv.LoopControlPeelCount) > 0:
		p.cause, p.trips, p.atEnd = byControl, hint(p.m, p.l.ID, spirv.LoopControlPeelCount), false
		return true
	case p.hasFirstTripFlag():
		p.cause, p.trips, p.atEnd = byFlag, 1, false
		return true
	}
	p.cause = byTurn
	for p.nextTurn(&p.turn) {
		if p.chooseEnd() {
			return true
		}
	}
	return false
}

func (p *peeler) hasFirstTripFlag() bool {
	m, l := p.m, &p.l
	for i, param := range l.Params {
		if m.Op(m.Type(param)) != spirv.OpTypeBool || !m.IsConstant(m.Arg(l.Body, i)) || len(l.Continues) != 1 {
			continue
		}
		if next := m.Arg(l.Continues[0], i); m.IsConstant(next) && next != m.Arg(l.Body, i) && p.choosesWork(param) {
			return true
		}
	}
	return false
}

// chooseEnd reports whether the turn comes within a few trips of the loop's start or end, and picks the nearer.
func (p *peeler) chooseEnd() bool {
	front, frontKnown := p.l.TripsWhile(p.turn.Bound)
	if p.turn.IsEquality() {
		front++ // the trip on which it is equal goes too
	}
	back, backKnown := p.tripsAfterTurn()
	nearFront := frontKnown && front > 0 && front <= p.policy.mostPeeled && front < p.l.Max
	nearBack := backKnown && back > 0 && back <= p.policy.mostPeeled
	if nearFront && (!nearBack || front <= back) {
		p.trips, p.atEnd = int(front), false
	} else {
		p.trips, p.atEnd = int(back), true
	}
	return nearFront || nearBack
}

// tripsAfterTurn is the most trips that the loop completes from the turn on, if that is a constant.
func (p *peeler) tripsAfterTurn() (trips uint64, ok bool) {
	l, t := &p.l, &p.turn
	if !p.countsAllTrips() || !p.canCount(&t.Bound) {
		return 0, false
	}
	if before, known := l.TripsWhile(t.Bound); known && l.Min == l.Max {
		return l.Max - before, before > 0 && before < l.Max
	}
	// Otherwise both must test one counter against ends that are a constant apart, as in i < n and i == n - 1.
	own := &l.Bound
	sameCounter := l.HasBound && own.Start.Equal(&t.Start) && own.Step.Equal(&t.Step) && (t.IsEquality() || t.Signed == own.Signed)
	if !sameCounter || !own.Approaches() || own.Stride() != 1 {
		return 0, false
	}
	ownEnd, end := l.Linear(own.End), l.Linear(t.End)
	gap, ok := p.aliasing.Difference(&ownEnd, &end)
	gap *= own.Step.Const
	return uint64(gap + own.Inclusive() - t.Inclusive()), ok && gap >= 0
}

func (p *peeler) pays() reason {
	switch {
	case p.cause == byControl:
		return ""
	case p.cause == byTurn && !p.choosesWork(p.turn.condition):
		return littleSaved
	}
	return p.noLargerThan(target.LargestPeeled)
}

func (p *peeler) legal() reason {
	if p.atEnd && !p.staysConvergent(&p.turn.Bound) {
		return divergent
	}
	return ""
}

func (p *peeler) copies() int {
	if p.atEnd {
		return p.trips + 1
	}
	return p.trips
}

func (p *peeler) apply() (string, reason) {
	switch {
	case p.atEnd:
		p.peelEnd()
		return "peeled " + plural(p.trips, "trip") + " from the end", ""
	case p.cause == byTurn:
		p.peelUntilTurn()
	default:
		p.peelFirst(p.trips, nil)
	}
	return "peeled " + plural(p.trips, "trip") + " from the front", ""
}

// fixInCopy gives the turn's condition, in the latest copy of a trip, its first value or else the other.
func (p *peeler) fixInCopy(asAtFirst bool) {
	p.fix(p.cloner.Get(p.turn.condition), p.turn.atFirst == asAtFirst)
}

func (p *peeler) peelUntilTurn() {
	t := &p.turn
	p.peelFirst(p.trips, func(trip int) { p.fixInCopy(!t.IsEquality() || trip < p.trips-1) })
	// An equality is back at its first value after its one trip.
	p.fix(t.condition, t.atFirst == t.IsEquality())
	p.enqueue(p.l.ID)
}

// peelEnd runs a new loop up to the turn, peels the trips that are left, and lets the old loop only leave.
func (p *peeler) peelEnd() {
	l, t := &p.l, &p.turn
	p.runUntil(t)
	l.Min = 0 // the new loop may have taken all trips
	if l.RunsOnLastTrip(t.condition) {
		p.peelFirst(p.trips, nil)
	} else {
		p.peelFirst(p.trips, func(trip int) { p.fixInCopy(t.IsEquality() && trip > 0) })
	}
	p.setCondition(l.Limit.If, l.Limit.LeaveWhen)
}

// peelFirst copies the first trips of the loop in front of it. copied, if not nil, may change each copy.
func (s *site) peelFirst(trips int, copied func(trip int)) {
	m, l := s.m, &s.l
	block, args := s.enclose(l.ID), m.Args(l.Body)
	for trip := range trips {
		args = s.copyTrip(args, block, l.ID)
		if uint64(trip) < l.Min {
			s.skipLimit()
		}
		if copied != nil {
			copied(trip)
		}
	}
	m.SetArgs(l.Body, args...)
	keepHints(m, l.ID, unrollWishes)
}
