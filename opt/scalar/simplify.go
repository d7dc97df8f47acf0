// Package scalar holds the passes that are not about loops. Most are one sweep, which copies a function
// while it inlines, builds SSA, forwards memory, folds and numbers; dead code removal follows each sweep.
package scalar

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Features are what a sweep does besides folding, numbering and forwarding.
type Features struct {
	Inline  bool
	Promote bool // keep local variables in values
	// PromoteHandles also inlines and promotes where an image, sampler or pointer may then need a phi.
	PromoteHandles bool
	ConvertIfs     bool
	DeleteLoops    bool // that compute nothing and provably end
	Unroller       Unroller
}

// An Unroller chooses the loops that a sweep replaces by their trips.
type Unroller interface {
	// Plan looks at a loop that is about to be copied, given the height of its nest and how often its function will be
	// inlined. resolve gives the values from outside it.
	Plan(loop ir.ID, height, copies int, resolve func(ir.ID) ir.ID) (plan analysis.Trips, unroll bool)
}

// A Simplifier keeps its storage from one module to the next.
type Simplifier struct {
	c *pass.Context
	m *ir.Module
	Features

	// HasLoops says that a sweep has left a loop. The caller clears it.
	HasLoops bool
	// Swept says that the whole module has been through a sweep.
	Swept  bool
	Calls  CallGraph
	copies int // of the function being swept, once it is inlined
	survey
	sweep
	dead DeadCode
	tail tail
	f    fold.Folder
}

// Reset starts on a module.
func (s *Simplifier) Reset(c *pass.Context) {
	s.c, s.m, s.Swept = c, c.M, false
	s.f.Reset(c.M, c.FastMath)
	s.aliasing = analysis.Aliasing{M: c.M, AssumeNoAlias: c.AssumeNoAlias}
	if s.resolve == nil {
		s.resolve = s.resolved
	}
}

// Module simplifies every function that is used, callees first, and removes the others.
func (s *Simplifier) Module(features Features) {
	s.Features, s.Swept = features, true
	s.Calls.Build(s.m)
	s.Calls.countCopies()
	s.survey.reset()
	for _, f := range s.Calls.BottomUp {
		info := s.Calls.Of(f)
		if !s.m.IsStructured(f) {
			continue
		}
		if s.defersToCaller(info) {
			continue
		}
		// Once is enough for a function that will be swept again inside its callers.
		s.copies = info.copies
		s.settle(f, s.Inline && !info.Root && s.c.Goal != pass.Size)
		if info.Calls > 0 {
			s.surveyFunction(f)
			s.summarize(info, s.Inline && s.shouldInline(info))
		}
	}
	s.Calls.RemoveUnused()
}

// Function simplifies one function, and inlines nothing.
func (s *Simplifier) Function(f ir.ID, features Features) {
	s.Features = features
	s.Inline, s.copies = false, 1
	s.survey.reset()
	s.settle(f, false)
}

// settle sweeps a function until a sweep has opened no new chance.
func (s *Simplifier) settle(f ir.ID, once bool) {
	const mostSweeps = 8
	for range mostSweeps {
		s.c.Check()
		if s.surveyFunction(f); s.Inline && s.deepest > ir.MaxDepth/2 {
			s.Inline = false // from here on, lest the result be nested too deeply
			s.surveyFunction(f)
		}
		s.sweepFunction(f)
		left := s.dead.Function(s.c, f, s.DeleteLoops)
		s.HasLoops = s.HasLoops || left.Loops > 0
		if s.ConvertIfs && !once {
			for _, construct := range s.dead.diamonds {
				left.Forwarded = s.mergeTails(construct) || left.Forwarded
			}
		}
		if once || !left.Forwarded && (!s.progress || left.Constructs+left.Variables == 0) {
			return
		}
	}
}

// defersToCaller lets a function that is called once be evaluated only there, and not be copied at each
// level of a chain of calls.
func (s *Simplifier) defersToCaller(info *Callee) bool {
	const deepestDeferred = 100
	if !s.Inline || info.Root || info.Calls != 1 {
		return false
	}
	if s.surveyFunction(info.Function); s.deepest > deepestDeferred || !s.shouldInline(info) {
		info.long = s.deepest > deepestDeferred
		return false
	}
	s.summarize(info, true)
	return true
}

// summarize tells the callers of the function that has just been surveyed what it does, and whether to inline it.
func (s *Simplifier) summarize(info *Callee, inline bool) {
	info.inline, info.depth = inline, s.deepest
	effects := s.effects
	if s.pointerParams == 0 && !s.m.HasCapability(spirv.CapabilityKernel) { // where any address may be a local's
		effects &^= ir.LocalMemory.Reads() | ir.LocalMemory.Writes()
	}
	if effects&ir.Lasting == 0 && !info.inline && s.dead.MayRunForever(info.Function) {
		effects |= ir.Ordered
	}
	if !inline && analysis.ReliesOnAgreement(s.m, info.Function) {
		effects |= ir.Derivative // which keeps apart the invocations of different calls
	}
	s.m.SetCallEffects(info.Function, effects)
}

// shouldInline judges the function that has just been surveyed.
func (s *Simplifier) shouldInline(info *Callee) bool {
	const (
		// A call tree that doubles at each level stops growing here.
		largestRepeated = 20_000
		mostGrowth      = 400_000
		deepestInlined  = ir.MaxDepth / 4
	)
	m, f := s.m, info.Function
	copies := info.Calls - 1
	if info.Root {
		copies++
	}
	switch {
	case info.Recursive || info.names || s.opaqueJoins && !s.PromoteHandles || s.deepest > deepestInlined,
		m.Control(f)&spirv.FunctionControlDontInline != 0,
		m.Has(m.Type(f), ir.Opaque) && s.returns > 1 && !s.PromoteHandles,
		info.long && (s.c.Goal != pass.Forced || s.words > largestRepeated),
		copies > 0 && (s.words > largestRepeated || s.growth+copies*s.words > mostGrowth):
		return false
	case s.c.Goal == pass.Size && copies > 0 && !s.opaqueParams:
		const frame, eachParam, call = 11, 4, 4 // OpFunction and its kin; a parameter and its type; OpFunctionCall
		const temporary = 10                    // a variable with a store and a load, for each pointer that is passed
		inlined := (copies + 1) * (s.words - s.paramWords - 2)
		if inlined > s.words+frame+s.params*eachParam+info.Calls*(call+s.params+s.pointerParams*temporary) {
			return false
		}
	}
	s.growth += copies * s.words
	return true
}
