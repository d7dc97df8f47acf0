// Package sweep holds the one traversal that does most of -O. A sweep evaluates a function's body into a new one.
// On the way it inlines calls, keeps variables in values, forwards memory, folds, numbers values, takes branches whose
// outcome is known, turns cheap ones into selects, and unrolls loops.
//
// The old code, the source, stays as it is. So inlining a callee or unrolling a loop is only evaluating the same source again.
// docs/architecture.md follows one sweep step by step.
//
// The traversal is in this file. It hands each instruction to the part that knows about it, and each part has its own state:
// the inliner, the variables, the memory, the branches, the loops, and the joins at which their paths meet again.
package sweep

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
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
	DeleteLoops    bool // that compute nothing and provably end; dead code removal does it after the sweep
	Unroller       Unroller
}

// A Sweeper keeps its storage from one module to the next.
type Sweeper struct {
	evaluation

	survey    survey
	inliner   inliner
	variables variables
	memory    memory
	joins     joins
	branches  branches
	loops     loops
}

// Reset starts on a module.
func (s *Sweeper) Reset(c *pass.Context, calls *analysis.CallGraph) {
	e := &s.evaluation
	e.c, e.m = c, c.M
	e.f.Reset(c.M, c.FastMath, c.Target)

	s.survey.evaluation, s.survey.inliner = e, &s.inliner
	s.inliner.evaluation, s.inliner.sweep, s.inliner.calls = e, s, calls
	s.variables.evaluation, s.variables.survey, s.variables.memory = e, &s.survey, &s.memory
	s.memory.evaluation, s.memory.aliasing = e, analysis.Aliasing{M: c.M, AssumeNoAlias: c.AssumeNoAlias}
	s.joins.evaluation = e
	s.branches.evaluation, s.branches.sweep, s.branches.joins = e, s, &s.joins
	s.loops.evaluation, s.loops.sweep, s.loops.joins = e, s, &s.joins
}

// Begin starts a series of sweeps, in which callees must come before their callers.
func (s *Sweeper) Begin(features Features) {
	s.Features = features
	s.survey.reset()
	s.inliner.reset()
}

// Folder builds instructions as the sweep does, for the passes that follow it.
func (s *Sweeper) Folder() *fold.Folder { return &s.f }

// Function sweeps a function of which inlining will make so many copies. It reports whether another sweep may find more.
func (s *Sweeper) Function(f ir.ID, copies int) (progress bool) {
	s.survey.function(f)
	if s.Inline && s.survey.summary.deepest > target.DeepestInlining {
		s.Inline = false // for the rest of the series, because the result would be nested too deeply
		s.survey.function(f)
	}
	m, source := s.m, s.m.Body(f)
	s.start(f, s.survey.summary.instructions)
	s.inliner.start()
	s.variables.start()
	s.memory.start()
	s.joins.start()
	s.branches.start()
	s.loops.start(copies)

	s.body = m.NewRegion(f)
	m.SetLits(s.body, m.Lits(source)...)
	s.enter(s.body)
	for param := m.Next(source); m.Op(param) == ir.OpParam; param = m.Next(param) {
		s.f.Loc = m.At(param).Loc
		s.bind(param, s.f.Insert(m.Copy(param)))
	}
	s.code(source)
	m.At(s.body).Flags &^= ir.Open
	m.Regions(f)[0] = s.body
	return s.progress
}

// code evaluates a source region after its parameters, and leaves the current region terminated.
func (s *Sweeper) code(region ir.ID) {
	m := s.m
	for v := m.AfterJoins(region); v != region; v = m.Next(v) {
		in := m.At(v)
		s.f.Loc, s.f.Flags = in.Loc, 0
		if s.inliner.site != 0 {
			s.f.Loc = s.inliner.inlinedLoc(in.Loc)
		}
		switch in.Op {
		case ir.OpResult: // its construct has bound it
		case spirv.OpLoad:
			s.define(v, s.load(v))
		case spirv.OpStore:
			s.store(v)
		case spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpCopyObject:
			s.chain(v)
		case spirv.OpVariable:
			s.variables.declare(v)
		case spirv.OpCopyMemory:
			s.copyMemory(v)
		case ir.OpExit:
			s.joins.exit(v)
		case ir.OpBlock, ir.OpIf, ir.OpSwitch, ir.OpLoop, spirv.OpFunctionCall:
			if !s.control(v) {
				s.terminate()
				return
			}
		default:
			s.operation(v)
		}
	}
}

// terminate ends the current region behind a construct that nothing comes out of.
func (s *Sweeper) terminate() {
	if !ir.IsTerminator(s.m.Op(s.m.Terminator(s.f.At))) {
		s.f.Emit(spirv.OpUnreachable, ir.None)
	}
}

// control evaluates a construct or a call, and reports whether anything comes after it.
func (s *Sweeper) control(v ir.ID) bool {
	switch s.m.Op(v) {
	case ir.OpIf:
		return s.branches.ifElse(v)
	case ir.OpSwitch:
		return s.branches.switchOn(v)
	case ir.OpLoop:
		return s.loops.loop(v)
	case ir.OpBlock:
		return s.block(v, s.m.Body(v))
	}
	if s.inliner.takes(v) {
		return s.inliner.inline(v)
	}
	s.operation(v)
	return true
}

// block evaluates a source region in line, as the only one of a label. It reports whether anything comes after it.
func (s *Sweeper) block(label, region ir.ID) bool {
	m := s.m
	if exit := m.Next(region); m.IsExitTo(exit, label) {
		s.bindJoins(label, exit)
		return true
	}
	fr := s.joins.openBlock(label)
	s.code(region)
	return s.joins.closeBlock(fr, label)
}

// operation evaluates an instruction that no part has special knowledge of. What may be done with it follows from its effects.
func (s *Sweeper) operation(v ir.ID) {
	m := s.m
	value := s.copy(v)
	if len(s.branches.facts) > 0 {
		s.branches.applyFacts(value)
	}
	switch effects := m.Effects(value); {
	case m.Type(value) == ir.None || effects&(ir.Lasting|ir.Collective) != 0:
		s.f.Insert(value)
		s.memory.observe(effects)
	case effects&ir.ReadsAny == 0:
		value = s.f.Add(value)
	default:
		value = s.f.Number(value, s.memory.version(effects))
		s.memory.observe(effects)
	}
	s.define(v, value)
}

// chain evaluates an access chain or a copy.
func (s *Sweeper) chain(v ir.ID) {
	switch base := s.value(s.m.Arg(v, 0)); {
	case isPlace(base):
		s.bind(v, s.variables.chain(v, base))
	case s.variables.hasViews:
		s.define(v, s.f.Add(retype(s.m, s.copy(v))))
	default:
		s.operation(v)
	}
}

func (s *Sweeper) load(v ir.ID) ir.ID {
	if pointer := s.value(s.m.Arg(v, 0)); isPlace(pointer) {
		return s.variables.load(pointer)
	}
	return s.memory.load(s.copy(v))
}

func (s *Sweeper) store(v ir.ID) {
	m := s.m
	pointer, value := s.value(m.Arg(v, 0)), s.value(m.Arg(v, 1))
	switch {
	case !isPlace(pointer):
		s.memory.store(s.copy(v))
	case s.variables.place(pointer).kind != awaitingStore:
		s.variables.store(pointer, value)
	case s.variables.needsMemory(m.Arg(v, 0), value):
		s.memory.store(s.copy(v))
	}
}

// copyMemory becomes a load and a store if either side is a promoted variable.
func (s *Sweeper) copyMemory(v ir.ID) {
	m := s.m
	to, from := s.value(m.Arg(v, 0)), s.value(m.Arg(v, 1))
	if !isPlainCopy(m, v) || !isPlace(to) && !isPlace(from) {
		s.operation(v)
		return
	}
	var value ir.ID
	if isPlace(from) {
		value = s.variables.load(from)
	} else {
		value = s.memory.loadFrom(from, m.Pointee(m.Arg(v, 1)))
	}
	if isPlace(to) {
		s.variables.store(to, value)
	} else {
		s.memory.storeTo(to, value)
	}
}
