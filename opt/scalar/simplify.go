// Package scalar holds the passes outside the sweep that are not about loops: dead code removal, merging the ends of arms,
// shrinking, function signatures and module-level variables. Its Simplifier runs the sweep and the first two in turn.
package scalar

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/sweep"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Simplifier repeats the sweep and its cleanup until they find nothing new. It keeps its storage from one module to the next.
type Simplifier struct {
	// HasLoops and HasCopies say that a sweep has left a loop, or a load of an array or structure. The caller clears them.
	HasLoops, HasCopies bool
	// Swept says that the whole module has been through a sweep.
	Swept bool
	Calls analysis.CallGraph

	c        *pass.Context
	sweeper  sweep.Sweeper
	dead     deadCode
	tails    tailMerger
	shrinker shrinker
	copies   copyRemover
}

// Reset starts on a module.
func (s *Simplifier) Reset(c *pass.Context) {
	s.c, s.Swept = c, false
	s.sweeper.Reset(c, &s.Calls)
}

// Module simplifies every function that is used, callees first, and removes the others.
func (s *Simplifier) Module(features sweep.Features) {
	m := s.c.M
	s.Swept = true
	s.Calls.Build(m)
	s.sweeper.Begin(features)
	for _, f := range s.Calls.BottomUp {
		callee := s.Calls.Of(f)
		if !m.IsStructured(f) {
			continue
		}
		if s.sweeper.Defer(callee) {
			m.SetCallEffects(f, s.sweeper.CallEffects())
			continue
		}
		if s.sweeper.Inline && !callee.Root && s.c.Goal != pass.Size {
			s.round(f, callee.Copies) // once is enough for a function that will be swept again inside its callers
		} else {
			s.settle(f, callee.Copies)
		}
		if callee.Calls > 0 {
			s.summarize(callee)
		}
	}
	removeUncalled(m, &s.Calls)
}

// Function simplifies one function, and inlines nothing.
func (s *Simplifier) Function(f ir.ID, features sweep.Features) {
	features.Inline = false
	s.sweeper.Begin(features)
	s.settle(f, 1)
}

// Shrink applies the rules that pay only if an operand has no other use. It reports whether it has left work for a sweep,
// which happens only under -Os.
func (s *Simplifier) Shrink(f ir.ID) bool { return s.shrinker.function(s.c, s.sweeper.Folder(), f) }

// RemoveCopies reads and writes arrays and structures in place. It reports whether it has left work for a sweep.
func (s *Simplifier) RemoveCopies(f ir.ID) bool { return s.copies.function(s.c, s.sweeper.Folder(), f) }

// settle sweeps a function until a sweep has opened no new chance.
func (s *Simplifier) settle(f ir.ID, copies int) {
	for range target.MostSweeps {
		again := s.round(f, copies)
		if s.sweeper.ConvertIfs {
			for _, construct := range s.dead.diamonds {
				again = s.tails.merge(s.c, s.sweeper.Folder(), construct) || again
			}
		}
		if !again || s.c.M.Len() > target.LargestSweptAgain {
			return
		}
	}
}

// round sweeps a function once and removes its dead code. It reports whether another round may find more.
func (s *Simplifier) round(f ir.ID, copies int) (again bool) {
	s.c.Check()
	progress := s.sweeper.Function(f, copies)
	left := s.dead.function(s.c, f, s.sweeper.DeleteLoops)
	s.HasLoops = s.HasLoops || left.loops > 0
	s.HasCopies = s.HasCopies || left.aggregateLoads > 0
	// Straight code without variables is as folded after one sweep as after any number.
	return left.forwarded || progress && left.constructs+left.variables > 0
}

// summarize decides whether a function that has just been simplified is inlined, and tells its callers what it does.
func (s *Simplifier) summarize(callee *analysis.Callee) {
	m, f := s.c.M, callee.Function
	inlined := s.sweeper.Decide(callee)
	effects := s.sweeper.CallEffects()
	if !inlined && effects&ir.Lasting == 0 && s.dead.mayRunForever(f) {
		effects |= ir.Ordered // so that a call whose result is unused still stays
	}
	if !inlined && analysis.ReliesOnAgreement(m, f) {
		effects |= ir.Derivative // so that two calls in different arms are not merged into one
	}
	m.SetCallEffects(f, effects)
}

// removeUncalled drops the functions that nothing calls any more. calls must describe the module's list of functions.
func removeUncalled(m *ir.Module, calls *analysis.CallGraph) {
	if len(m.Functions) == 1 && calls.Of(m.Functions[0]).Root {
		return
	}
	calls.Build(m)
	m.Functions = slices.DeleteFunc(m.Functions, func(f ir.ID) bool { return !calls.Reaches(f) })
}
