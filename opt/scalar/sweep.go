package scalar

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A sweep evaluates a function's body into a new one. The old code, the source, stays as it is, so that
// inlining a callee or unrolling a loop is only evaluating the same source again.
//
// The Mark of a source value is what it evaluated to, and that of a source label is its frame.
type sweep struct {
	function, body ir.ID
	firstNew       ir.ID
	// progress says that another sweep may find more.
	progress bool
	hasViews bool // see views.go

	state
	frames
	places   []place
	facts    []fact
	aliasing analysis.Aliasing
	// unread is, for each memory, the ID above which stores have been neither read nor branched past.
	unread [ir.Memories]ir.ID
	forced forcedTest
	stack  []ir.ID

	tracksDebug        bool
	site               ir.Loc // of the call being inlined
	lastLoc, lastMoved ir.Loc

	resolve func(ir.ID) ir.ID
}

func (s *Simplifier) sweepFunction(f ir.ID) {
	m, source := s.m, s.m.Body(f)
	s.function, s.firstNew, s.progress, s.hasViews = f, ir.ID(m.Len()), false, false
	s.places, s.facts, s.stack, s.forced = s.places[:0], s.facts[:0], s.stack[:0], forcedTest{}
	s.tracksDebug, s.site = m.Traits&(ir.HasDebugInfo|ir.NamedValues) != 0, 0
	s.resetState()
	s.f.Forget(s.count / 2)
	s.f.Raising = [...]fold.Raising{pass.Forced: fold.RaiseNothing, pass.Speed: fold.RaiseIfNeeded, pass.Size: fold.RaiseAll}[s.c.Goal]

	s.body = m.NewRegion(f)
	m.SetLits(s.body, m.Lits(source)...)
	s.open(s.body)
	for param := m.Next(source); m.Op(param) == ir.OpParam; param = m.Next(param) {
		s.f.Loc = m.At(param).Loc
		s.bind(param, s.f.Insert(m.Copy(param)))
	}
	s.code(source)
	m.At(s.body).Flags &^= ir.Open
	m.Regions(f)[0] = s.body
}

func (s *Simplifier) open(region ir.ID) {
	s.m.At(region).Flags |= ir.Open
	s.f.At = region
	s.branched()
}

func (s *Simplifier) bind(source, value ir.ID) { s.m.At(source).Mark = uint32(value) }

// value is what a source operand evaluated to.
func (s *Simplifier) value(source ir.ID) ir.ID {
	if in := s.m.At(source); in.Parent != ir.None {
		return ir.ID(in.Mark)
	}
	return source
}

func (s *Simplifier) resolved(v ir.ID) ir.ID {
	if v >= s.firstNew {
		return v
	}
	return s.value(v)
}

// code evaluates a source region after its parameters, and leaves the current region terminated.
func (s *Simplifier) code(region ir.ID) {
	m := s.m
	for v := m.AfterJoins(region); v != region; v = m.Next(v) {
		in := m.At(v)
		if s.f.Loc, s.f.Flags = in.Loc, 0; s.site != 0 {
			s.f.Loc = s.inlinedLoc(in.Loc)
		}
		switch in.Op {
		case ir.OpResult:
		case spirv.OpLoad:
			s.define(v, s.load(v))
		case spirv.OpStore:
			s.store(v)
		case spirv.OpAccessChain, spirv.OpInBoundsAccessChain, spirv.OpCopyObject:
			s.chain(v)
		case spirv.OpVariable:
			s.variable(v)
		case spirv.OpCopyMemory:
			s.copyMemory(v)
		case ir.OpExit:
			s.exit(v)
		case ir.OpBlock, ir.OpIf, ir.OpSwitch, ir.OpLoop, spirv.OpFunctionCall:
			if !s.control(v) {
				s.terminate()
				return
			}
		default:
			s.inst(v)
		}
	}
}

func (s *Simplifier) terminate() {
	if !ir.IsTerminator(s.m.Op(s.m.Terminator(s.f.At))) {
		s.f.Emit(spirv.OpUnreachable, ir.None)
	}
}

// copy makes an instruction like a source one, with evaluated operands.
func (s *Simplifier) copy(v ir.ID) ir.ID {
	c := s.m.Copy(v)
	args := s.m.Args(c)
	for i, arg := range args {
		args[i] = s.value(arg)
	}
	return c
}

func (s *Simplifier) inst(v ir.ID) {
	m := s.m
	c := s.copy(v)
	if len(s.facts) > 0 {
		s.applyFacts(c)
	}
	switch effects := m.Effects(c); {
	case m.Type(c) == ir.None || effects&(ir.Lasting|ir.Collective) != 0:
		s.f.Insert(c)
		s.observe(effects)
	case effects&ir.ReadsAny == 0:
		c = s.f.Add(c)
	default:
		c = s.f.Number(c, s.version(effects))
		s.observe(effects)
	}
	s.define(v, c)
}

// define binds a source value, and keeps what its decorations and debug information said.
func (s *Simplifier) define(source, value ir.ID) {
	m := s.m
	if in := m.At(source); in.Flags&ir.NonUniform != 0 || s.tracksDebug && in.Notes != ir.None {
		if m.Has(source, ir.NonUniform) && !m.Has(value, ir.NonUniform) && !m.IsConstant(value) {
			s.f.Flags = ir.NonUniform
			value = s.f.Op(spirv.OpCopyObject, m.Type(value), value)
		}
		if s.tracksDebug && m.At(value).Notes != m.At(source).Notes {
			m.InheritDebug(value, source)
		}
	}
	s.bind(source, value)
}

func (s *Simplifier) inlinedLoc(loc ir.Loc) ir.Loc {
	if loc != s.lastLoc {
		s.lastLoc, s.lastMoved = loc, s.m.InlinedLoc(loc, s.site)
	}
	return s.lastMoved
}

// control evaluates a construct or a call, and reports whether anything comes after it.
func (s *Simplifier) control(v ir.ID) bool {
	switch s.m.Op(v) {
	case ir.OpIf:
		return s.ifElse(v)
	case ir.OpSwitch:
		return s.switchOn(v)
	case ir.OpLoop:
		return s.loop(v)
	case ir.OpBlock:
		return s.block(v, s.m.Body(v))
	}
	if s.Inline && s.Calls.Of(s.m.Arg(v, 0)).inline {
		return s.inline(v)
	}
	s.inst(v)
	return true
}

func (s *Simplifier) inline(call ir.ID) bool {
	m, callee := s.m, s.m.Arg(call, 0)
	param := m.Next(m.Body(callee))
	for _, arg := range m.Args(call)[1:] {
		if value := s.value(arg); isPlace(value) {
			s.bind(param, value)
		} else {
			s.define(param, value)
		}
		param = m.Next(param)
	}
	outer := s.site
	if m.Traits&ir.HasDebugInfo != 0 {
		s.site, s.lastLoc, s.lastMoved = s.f.Loc, 0, 0
	}
	fr := s.openBlock(callee)
	s.code(m.Body(callee))
	s.site, s.lastLoc, s.lastMoved, s.progress = outer, 0, 0, true
	return s.closeBlock(fr, call)
}
