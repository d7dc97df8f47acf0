package loop

import "github.com/shaderopt/shaderopt/opt/target"

// The splitter cuts a loop in two where a test of its counter changes its answer.
//
//	for i in 0..n { if i < k {A} else {B} }  =>  for i in 0..k {A}; for i in k..n {B}
type splitter struct {
	*site
	turn turn
}

func (s *splitter) start() reason {
	s.turn.user = s.l.Body
	return "no test compares the counter with an invariant"
}

func (s *splitter) next() bool { return s.nextTurn(&s.turn) }

func (s *splitter) pays() reason {
	if !s.choosesWork(s.turn.condition) || !s.canCountTrips() || s.l.Max < target.FewestSplit {
		return littleSaved
	}
	return s.noLargerThan(target.LargestSplit)
}

func (s *splitter) legal() reason {
	t := &s.turn
	switch trips, known := s.l.TripsWhile(t.Bound); {
	case t.IsEquality():
		return "a test for equality changes its answer twice, which is for peeling to remove"
	case known && (trips == 0 || trips >= s.l.Max):
		return "the test has the same answer on every trip"
	case !s.canCount(&t.Bound):
		return "the trip on which the test changes cannot be computed before the loop"
	case !s.staysConvergent(&t.Bound):
		return divergent
	case !s.uniformBound(&t.Bound) && s.mustLookUniform():
		return hidesUniform
	}
	return ""
}

func (s *splitter) copies() int { return 1 }

func (s *splitter) apply() (string, reason) {
	s.runUntil(&s.turn)
	s.fix(s.turn.condition, !s.turn.atFirst)
	s.enqueue(s.l.ID)
	return "split in two where a test of the counter changes its answer", ""
}
