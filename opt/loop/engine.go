// Package loop is the loop engine. Its transforms edit the tree in place and leave the tidying to the
// next sweep: they may make copies, constant conditions and Blocks that are not needed.
//
// Each transform answers three questions apart: does it pay, is it legal, and how is it applied. Under a level the engine
// asks all three. A transform that the user names skips the first, and acts wherever it is legal and within the size budget.
// Either way the engine leaves a remark.
package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Transform is one thing that the engine can do to a loop, by the name that users know.
type Transform string

// The transforms.
const (
	Simplify      Transform = "loop-simplify"
	Hoist         Transform = "loop-invariant-code-motion"
	Rotate        Transform = "loop-rotate"
	Unswitch      Transform = "loop-unswitch"
	Peel          Transform = "loop-peeling"
	Split         Transform = "loop-split"
	Fuse          Transform = "loop-fusion"
	Fission       Transform = "loop-fission"
	UnrollPartial Transform = "loop-unroll-partial"
	UnrollRuntime Transform = "loop-unroll-runtime"
	// Unroll is not for Engine.Run. It happens inside a sweep, which asks the engine's Unroller.
	Unroll Transform = "loop-unroll"
)

// A transform works on the loop of its site. A loop may offer it several candidates, such as the tests that could be
// moved out. The engine takes the first that pays and is legal.
type transform interface {
	// start begins a search, and returns what to tell the user if there is no candidate.
	start() reason
	// next moves to the next candidate, and reports whether there is one.
	next() bool
	// pays says why the cost model rejects the candidate. It comes before legal because it is the cheaper question.
	pays() reason
	// legal says why the candidate could change the shader's meaning, or cannot be built.
	legal() reason
	// copies is how many copies of the loop apply will make.
	copies() int
	// apply says what it did, or else why there turned out to be nothing to do.
	apply() (did string, nothing reason)
}

// A reason says why not, in words for users. It is empty if nothing is in the way.
type reason string

// The reasons that several transforms give.
const (
	overBudget   reason = "the copies would exceed the size budget"
	tooLarge     reason = "the loop is too large for the copies to be worth their code"
	dontUnroll   reason = "the loop is marked DontUnroll"
	passesOpaque reason = "a pointer, handle or storage-only value leaves or goes round the loop, or a part of it"
	neverRepeats reason = "the loop never repeats"
	hidesUniform reason = "invocations could disagree on the test, and WGSL would no longer take the loop's results as uniform"
	divergent    reason = "invocations could disagree on the trips, and the loop has convergent operations or indices that must be uniform"
	leftToDriver reason = "it depends on a specialization constant or override, whose value the driver will know"
	littleSaved  reason = "removing the test would save too little"
)

// wholeLoop is the search of a transform whose one candidate is the loop itself.
type wholeLoop struct{ offered bool }

func (w *wholeLoop) start() reason {
	w.offered = false
	return ""
}

func (w *wholeLoop) next() bool {
	first := !w.offered
	w.offered = true
	return first
}

// An Engine keeps its storage from one module to the next.
type Engine struct {
	// Unroller is for sweeps.
	Unroller Unroller

	site site

	simplifier simplifier
	hoister    hoister
	rotator    rotator
	unswitcher unswitcher
	peeler     peeler
	splitter   splitter
	fuser      fuser
	divider    divider
	partial    partialUnroller
	runtime    runtimeUnroller
}

// Reset starts on a module.
func (e *Engine) Reset(c *pass.Context) {
	s := &e.site
	s.reset(c)
	e.simplifier.site = s
	e.hoister.site = s
	e.rotator.site = s
	e.unswitcher.site = s
	e.peeler.site = s
	e.splitter.site, e.fuser.site, e.divider.site, e.partial.site, e.runtime.site = s, s, s, s, s
	e.Unroller.reset(s)
}

func (e *Engine) transform(t Transform) transform {
	switch t {
	case Simplify:
		return &e.simplifier
	case Hoist:
		return &e.hoister
	case Rotate:
		return &e.rotator
	case Unswitch:
		return &e.unswitcher
	case Peel:
		return &e.peeler
	case Split:
		return &e.splitter
	case Fuse:
		return &e.fuser
	case Fission:
		return &e.divider
	case UnrollPartial:
		return &e.partial
	}
	return &e.runtime
}

// Run applies transforms, in order, to each loop of a function, inner loops first. argument is a named transform's factor
// or limit of registers, or zero. Run reports whether it has left work for a sweep.
func (e *Engine) Run(f ir.ID, argument int, transforms ...Transform) (needsSweep bool) {
	s, m := &e.site, e.site.m
	s.begin(argument, nil, ir.None)
	s.divergence.startOn(f)
	s.needsSweep, s.queue = false, s.queue[:0]
	s.enqueueInside(m.Body(f))
	for len(s.queue) > 0 {
		loop := s.queue[len(s.queue)-1]
		s.queue = s.queue[:len(s.queue)-1]
		changed := true
		for _, t := range transforms {
			if m.Op(loop) != ir.OpLoop || !m.Contains(f, loop) || !s.c.Selects(loop) {
				break // an earlier transform has removed it, or the user has chosen another
			}
			s.c.Check()
			if changed {
				s.l.Analyze(loop)
			}
			changed = e.try(t)
		}
	}
	return s.needsSweep
}

// try applies a transform to the site's loop if it may, and reports whether it did.
func (e *Engine) try(name Transform) bool {
	s, t := &e.site, e.transform(name)
	why := t.start()
	for t.next() {
		why = s.judge(t)
		if why != "" {
			continue
		}
		did, nothing := t.apply()
		if nothing != "" {
			why = nothing
			break
		}
		s.c.Remark(string(name), s.l.ID, true, did)
		s.needsSweep = true
		// Moving a value does not change who agrees on it.
		s.divergence.current = s.divergence.current && name == Hoist
		return true
	}
	s.c.Remark(string(name), s.l.ID, false, string(why))
	return false
}

// judge says why a candidate is not taken. If it is, its copies have been taken out of the budget.
func (s *site) judge(t transform) reason {
	if s.policy.asksCostModel {
		if why := t.pays(); why != "" {
			return why
		}
	}
	if why := t.legal(); why != "" {
		return why
	}
	if t.copies() == 0 {
		return ""
	}
	return s.reserve(t.copies())
}

// A policy is all that differs between a level and a transform that the user has named.
type policy struct {
	asksCostModel bool
	// tradesFreely allows the simplifications that make a loop no faster on a GPU, such as a counter for a multiplication.
	tradesFreely bool

	factor       int // of partial unrolling; zero leaves it to the loop's control and the cost model
	liveValues   int // the user's limit for fusion and fission, or zero
	mostPeeled   uint64
	simulateUpTo uint64
	tallestNest  int
}

func policyFor(goal pass.Goal, argument int) policy {
	if goal == pass.Forced {
		return policy{
			tradesFreely: true, factor: argument, liveValues: argument,
			mostPeeled: target.MostForcedPeeling, simulateUpTo: target.MostSimulatedTrips, tallestNest: ir.MaxDepth,
		}
	}
	return policy{
		asksCostModel: true,
		mostPeeled:    target.MostPeeledTrips, simulateUpTo: target.FewSimulatedTrips, tallestNest: target.TallestNest,
	}
}

// passesOpaqueValue reports whether a copy of the loop would need a phi for something that no phi may carry.
func passesOpaqueValue(l *analysis.Loop) bool {
	m := l.M
	for _, exits := range [...][]ir.ID{l.Leaves, l.Continues} {
		for _, exit := range exits {
			for _, arg := range m.Args(exit) {
				if m.Has(m.Type(arg), ir.Opaque) {
					return true
				}
			}
		}
	}
	return l.JoinsStorageOnly
}
