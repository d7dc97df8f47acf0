// Package reduce shrinks a shader while it stays interesting. A Search yields candidates and takes
// verdicts, so whoever drives it decides how they are tested.
package reduce

import (
	"hash/fnv"
	"slices"

	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A language finds and applies the reductions of one kind of shader.
type language interface {
	// steps describes the kinds of reduction, in the order in which they are tried.
	steps() []traits
	// load makes a valid shader the one that count and apply work on.
	load(shader []byte)
	// count is the number of a step's opportunities. They are ordered with the biggest gain first.
	count(step int) int
	// apply takes those opportunities of a range that still hold when their turn comes.
	apply(step, from, to int) []byte
	// measure reports whether a shader is valid, and its size.
	measure(shader []byte) (size, bool)
	// loops fills m with the shader that was last measured, unless that has no loop.
	loops(m *ir.Module) (found bool, err error)
}

// The traits of a step.
type traits struct {
	oneAtATime     bool // its opportunities cannot be combined
	keepsBehaviour bool // it keeps the shader's behaviour
}

// Sizes are compared number by number, the first deciding. Every candidate is smaller than the best so far, so a search ends.
type size [3]int

// A cursor is a place in the search: a batch of one step's opportunities.
type cursor struct {
	step, from  int
	width       int // of the batch; zero until the step has begun, and halved after each pass over the step
	round       int
	failedSteps int // how many steps have ended since the last success
}

type candidate struct {
	shader []byte
	size   size
	digest digest
	at     cursor
}

type digest [16]byte

// A Search is one reduction under way. Its result depends only on the input and the verdicts.
type Search struct {
	// Poll, if not nil, is called often. It cancels the work by panicking.
	Poll func()

	language language
	steps    []traits
	guard    *loopGuard // nil if loops need not end
	best     candidate
	at       cursor
	pending  []candidate
	verdicts map[digest]bool
}

func newSearch(l language, input []byte, allowNontermination bool) *Search {
	s := &Search{language: l, steps: l.steps(), best: candidate{shader: input}, verdicts: map[digest]bool{}}
	s.best.size, _ = l.measure(input)
	if !allowNontermination {
		s.guard = &loopGuard{language: l, trusted: map[uint64]bool{}}
		s.guard.trust()
	}
	l.load(input)
	return s
}

// Best is the smallest shader that is known to be interesting.
func (s *Search) Best() []byte { return s.best.shader }

// Next returns up to n candidates, none of which has been tested before, or none at the end. Each is
// what would come next if those before it failed, so n does not change the result.
func (s *Search) Next(n int) (shaders [][]byte) {
	s.pending = s.pending[:0]
	for len(s.pending) < n && s.advanceToBatch() {
		c, ok := s.propose()
		interesting, known := s.verdicts[c.digest]
		switch {
		case ok && interesting && len(shaders) > 0:
			return shaders // it can be accepted only once those before it have failed
		case ok && interesting:
			s.accept(c)
			continue
		case ok && !known && !slices.ContainsFunc(s.pending, func(p candidate) bool { return p.digest == c.digest }):
			s.pending = append(s.pending, c)
			shaders = append(shaders, c.shader)
		}
		s.at.from += s.at.width
	}
	return shaders
}

// Report takes a verdict for each of Next's candidates, and says whether Best has changed.
func (s *Search) Report(interesting []bool) bool {
	for i, c := range s.pending {
		s.verdicts[c.digest] = interesting[i]
	}
	first := slices.Index(interesting, true)
	if first >= 0 {
		s.accept(s.pending[first])
	}
	return first >= 0
}

// accept makes a candidate the best. The cursor stays at its batch: those opportunities are now gone, and later ones have moved up.
func (s *Search) accept(c candidate) {
	s.best, s.at = c, c.at
	s.at.failedSteps = 0
	if s.guard != nil && s.steps[c.at.step].keepsBehaviour {
		s.language.measure(c.shader)
		s.guard.trust()
	}
	s.language.load(c.shader)
}

// advanceToBatch moves the cursor on until it is at a batch. It reports false once every step has failed on Best.
func (s *Search) advanceToBatch() bool {
	// After the first round most opportunities fail. With this few of them, halving batches that fail would take more
	// tests than trying each alone.
	const few = 24
	for at := &s.at; at.failedSteps <= len(s.steps); {
		switch count := s.language.count(at.step); {
		case at.width == 0 && (s.steps[at.step].oneAtATime || at.round > 0 && count <= few):
			at.width = 1
		case at.width == 0:
			at.width = max(count, 1)
		case at.from < count:
			return true
		case at.width > 1 && count > 0:
			at.from, at.width = 0, (min(at.width, count)+1)/2
		default:
			next := at.step + 1
			*at = cursor{step: next % len(s.steps), round: at.round + next/len(s.steps), failedSteps: at.failedSteps + 1}
		}
	}
	return false
}

// propose makes the candidate at the cursor, and reports whether it is smaller, valid and safe to run.
func (s *Search) propose() (c candidate, ok bool) {
	if s.Poll != nil {
		s.Poll()
	}
	c.at = s.at
	c.shader = s.language.apply(c.at.step, c.at.from, min(c.at.from+c.at.width, s.language.count(c.at.step)))
	c.size, ok = s.language.measure(c.shader)
	if !ok || slices.Compare(c.size[:], s.best.size[:]) >= 0 {
		return c, false
	}
	hash := fnv.New128a()
	hash.Write(c.shader)
	hash.Sum(c.digest[:0])
	return c, s.guard == nil || s.steps[c.at.step].keepsBehaviour || s.guard.allows()
}

// succeedsWithoutPanic reports whether work ended without a panic. The optimizer may have the very fault that
// is being hunted, and that must not end the hunt.
func succeedsWithoutPanic(work func() error) (ok bool) {
	defer func() { _ = recover() }()
	return work() == nil
}
