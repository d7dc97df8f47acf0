package loop

import (
	"strconv"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A site is the loop that is being worked on, with the tools that all transforms share. Its methods are in edits.go (tree
// edits), counts.go (trip counts as code), motion.go (moving values out) and convergence.go.
type site struct {
	c      *pass.Context
	m      *ir.Module
	policy policy

	l     analysis.Loop
	other analysis.Loop // for a look at a neighbour or an inner loop

	queue      []ir.ID // loops that are still to come, the next one last
	budget     int     // instructions that transforms may still add to the module
	needsSweep bool

	cloner     ir.Cloner
	f          fold.Folder
	aliasing   analysis.Dependences
	pressure   analysis.Pressure
	divergence divergenceCache
	accesses   []analysis.Access // of the loop, for whoever has last asked for them

	// guardedInvariants counts what hoisting had to leave in the loop only because the first test might leave before it.
	// Rotation is worth its copy if there are any.
	guardedInvariants int
	convergence       moduleConvergence
}

func (s *site) reset(c *pass.Context) {
	s.c, s.m, s.l.M, s.other.M = c, c.M, c.M, c.M
	s.aliasing = analysis.Dependences{Aliasing: analysis.Aliasing{M: c.M, AssumeNoAlias: c.AssumeNoAlias}}
	s.budget, s.convergence = target.LoopGrowthBudget, notSearched
}

// begin sets the policy, and says how values from outside a scope are to be seen.
func (s *site) begin(argument int, outside analysis.Resolver, scope ir.ID) {
	s.policy = policyFor(s.c.Goal, argument)
	for _, l := range [...]*analysis.Loop{&s.l, &s.other} {
		l.Outside, l.Scope, l.SimulateUpTo = outside, scope, s.policy.simulateUpTo
	}
}

// enqueue has a loop go through the same transforms next.
func (s *site) enqueue(loop ir.ID) { s.queue = append(s.queue, loop) }

// enqueueInside queues a region's loops so that they come in program order, inner before outer. It returns how deeply they nest.
func (s *site) enqueueInside(region ir.ID) (height int) {
	m := s.m
	for v := m.Prev(region); v != region; v = m.Prev(v) {
		if !ir.IsConstruct(m.Op(v)) {
			continue
		}
		isLoop, position := m.Op(v) == ir.OpLoop, len(s.queue)
		if isLoop {
			s.enqueue(v)
		}
		inside := 0
		for i := len(m.Regions(v)) - 1; i >= 0; i-- {
			inside = max(inside, s.enqueueInside(m.Region(v, i)))
		}
		if isLoop {
			inside++
			if s.tooTall(v, inside) {
				s.queue[position] = ir.None
			}
		}
		height = max(height, inside)
	}
	return height
}

// tooTall reports whether a loop is left alone for the height of its nest.
func (s *site) tooTall(loop ir.ID, height int) bool {
	if height <= s.policy.tallestNest {
		return false
	}
	s.c.Remark("loops", loop, false, "too many loops are nested in it")
	return true
}

// reserve takes room for some copies of the loop out of the budget, or says why not.
func (s *site) reserve(copies int) reason {
	size := copies * (s.l.Size + 1)
	switch {
	case len(s.l.Continues) == 0:
		return neverRepeats
	case passesOpaqueValue(&s.l):
		return passesOpaque
	case size > s.budget || size > target.LargestLoopCopy:
		return overBudget
	}
	s.budget -= size
	return ""
}

// noLargerThan is the verdict of a cost model that accepts copies of a loop up to a size.
func (s *site) noLargerThan(largest int) reason {
	if s.l.Size > largest {
		return tooLarge
	}
	return ""
}

// isSpecialized reports whether the driver will know a value that we do not.
func (s *site) isSpecialized(v ir.ID) bool {
	return !s.m.IsConstant(s.l.Origin(v)) && analysis.IsSpecialized(s.m, v)
}

// findAccesses fills s.accesses.
func (s *site) findAccesses() { s.accesses = s.l.Accesses(s.accesses[:0]) }

// registers gives the most that is live in a loop, and how much of that comes from outside it.
func (s *site) registers(loop ir.ID) (most, fromOutside analysis.Registers) {
	return s.pressure.Of(s.divergenceNow(), loop)
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
