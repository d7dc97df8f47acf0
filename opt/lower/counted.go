package lower

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// CountedLoops brings loops into the one form whose end Chromium's compiler can see. It gives any other loop
// a 64-bit counter of its own, which costs registers and can stop the driver from unrolling. The form is
//
//	for (var k = start; k < bound; k++)    or, with any mix of the two,    k > bound and k--
//
// where nothing else assigns to k, and the bound is a constant or an override. Older versions also take a let.
// So a loop with any other bound gets a counter that runs from the number of trips down to zero. Where that number
// differs between invocations, the loop keeps its test and gets a spare counter, which they can share. In the IR the form is
//
//	loop (parameters) { k = counter start; if !(k < bound) { exit loop }; ... }
//
// The counter has the opcode that Run is given, and a literal that is one if it counts down. The first exit
// passes only different parameters and values from outside, and the body has no Continuing Block.
type CountedLoops struct {
	// CountTrips allows such new counters. Without it a loop only keeps a counter that it has, with its bound in a let.
	CountTrips bool
	// PreferOwn keeps such a counter even if CountTrips is set.
	PreferOwn bool

	m          *ir.Module
	counterOp  spirv.Op
	divergence analysis.Divergence
	l          analysis.Loop
	folder     fold.Folder // it adds instructions in front of the loop
	cloner     ir.Cloner
	loops      []ir.ID

	test  analysis.Test
	atEnd bool // the test comes after the work of a trip
}

// Run lowers every function of a module. It comes before Exits.
func (c *CountedLoops) Run(m *ir.Module, counterOp spirv.Op) {
	c.m, c.l.M, c.counterOp = m, m, counterOp
	for _, f := range m.Functions {
		c.loops = c.loops[:0]
		for v := range m.Inside(f) {
			// A loop without parameters counts in memory, if at all, and still has the form of its source.
			if m.Op(v) == ir.OpLoop && m.NumArgs(m.Body(v)) > 0 {
				c.loops = append(c.loops, v)
			}
		}
		if len(c.loops) > 0 && c.CountTrips {
			c.divergence.TrustsMemory = true
			c.divergence.Analyze(m, f)
		}
		// Outer loops come first, because a counter in a loop would look like an unknown effect to the analysis.
		for _, loop := range c.loops {
			c.loop(loop)
		}
	}
}

func (c *CountedLoops) loop(loop ir.ID) {
	m, l := c.m, &c.l
	c.endWithContinue(loop)
	l.Analyze(loop)
	if len(l.Tests) == 0 {
		return
	}
	c.folder.Reset(m, false, target.WGSL)
	c.folder.Builder = m.Before(loop)

	c.test, c.atEnd = l.Tests[0], false
	if c.comesFirst() {
		c.splitTest()
		if k, ok := c.chooseCounter(); ok {
			c.rewrite(k)
			return
		}
	}
	c.test, c.atEnd = l.Tests[len(l.Tests)-1], true
	if c.comesLast() {
		if k, ok := c.chooseCounter(); ok {
			c.rewrite(k)
			return
		}
	}
	if c.CountTrips && l.Max < mostTrips {
		c.rewrite(c.spareCounter(uint32(l.Max) + 1))
	}
}

// endWithContinue turns a final conditional continue into a test.
//
//	if c { continue }; break  =>  if !c { break }; continue
func (c *CountedLoops) endWithContinue(loop ir.ID) {
	m, body := c.m, c.m.Body(loop)
	last := m.Terminator(body)
	test := m.Prev(last)
	exit, _, ok := m.ExitIf(test)
	if !ok || m.Target(exit) != body || !m.IsExitTo(last, loop) {
		return
	}
	leaving, staying := m.Region(test, 0), m.Region(test, 1)
	if m.Parent(exit) != leaving {
		leaving, staying = staying, leaving
	}
	m.Move(exit, leaving, body)
	m.Move(m.Next(staying), staying, leaving)
	m.Move(last, exit, staying)
}

// isPlain reports whether the instructions from v up to end only compute values.
func (c *CountedLoops) isPlain(v, end ir.ID) bool {
	for ; v != end; v = c.m.Next(v) {
		if c.m.Op(v) >= ir.OpRegion || c.m.Op(v) == spirv.OpVariable || c.m.Effects(v)&(ir.Lasting|ir.Convergent) != 0 {
			return false
		}
	}
	return true
}

func (c *CountedLoops) comesFirst() bool {
	return c.m.Parent(c.test.If) == c.l.Body && c.isPlain(c.m.AfterJoins(c.l.Body), c.test.If) && c.canMoveLeaving()
}

func (c *CountedLoops) comesLast() bool {
	m, l := c.m, &c.l
	last := m.Terminator(l.Body)
	return m.Parent(c.test.If) == l.Body && len(l.Continues) == 1 && l.Continues[0] == last &&
		c.isPlain(m.Next(c.test.If), last) && c.canMoveLeaving()
}

// canMoveLeaving reports whether the code on the test's way out could stand behind the loop.
func (c *CountedLoops) canMoveLeaving() bool {
	m := c.m
	for v := range m.Inside(c.test.Leaving) {
		if ir.IsOperation(m.Op(v)) && m.Effects(v)&ir.Convergent != 0 {
			return false // behind the loop, more invocations would run it together
		}
		for _, arg := range m.Args(v) {
			if c.atEnd && c.isFromTrip(arg) && m.Has(m.Type(arg), ir.Opaque) {
				return false
			}
		}
	}
	return true
}

// isFromTrip reports whether a value that the test's way out uses was computed in the loop before the test.
func (c *CountedLoops) isFromTrip(v ir.ID) bool { return c.m.Parent(v) == c.l.Body }

// splitTest gives a bound a test of its own, if it is one of two conditions.
//
//	if !(i < n && x) { break }  =>  if !(i < n) { break }; if !x { break }
func (c *CountedLoops) splitTest() {
	m, l, test := c.m, &c.l, c.test
	condition, either := m.Arg(test.If, 0), spirv.OpLogicalAnd
	if test.LeaveWhen {
		either = spirv.OpLogicalOr
	}
	if m.Op(condition) != either || !m.IsBareExit(test.Leaving) {
		return
	}
	for side := range 2 {
		if _, ok := l.BoundOf(m.Arg(condition, side), !test.LeaveWhen); ok {
			exit := m.Next(test.Leaving)
			m.Before(test.If).ExitIf(m.Arg(condition, side), test.LeaveWhen, m.Target(exit), m.Args(exit)...)
			m.Args(test.If)[0] = m.Arg(condition, 1-side)
			l.Analyze(l.ID)
			c.test = l.Tests[0]
			return
		}
	}
}

// rewrite makes a counter's test the first thing in the loop.
func (c *CountedLoops) rewrite(k counter) {
	m, l := c.m, &c.l
	var results []ir.ID
	if k.isSpare {
		for _, result := range m.Joins(nil, l.ID) {
			results = append(results, m.Undef(m.Type(result)))
		}
	} else {
		results = c.removeTest()
	}
	b := m.Before(m.AfterJoins(l.Body))

	var down uint32
	if k.step < 0 {
		down = 1
	}
	value := b.EmitLits(c.counterOp, m.Type(k.start), []ir.ID{k.start}, down)
	goesOn := b.Emit(k.comparison.Op(), m.BoolType(), value, k.bound)
	exit := b.ExitIf(goesOn, false, l.ID, results...)

	c.folder.Builder = b
	for _, derived := range slices.Backward(k.derived) {
		if param := l.Params[derived.index]; !slices.Contains(m.Args(exit), param) {
			c.replaceParameter(derived, value)
		}
	}
	c.removeContinuing()
}

// removeTest takes out the test that a counter replaces, and returns what it passed to the code behind the loop.
func (c *CountedLoops) removeTest() []ir.ID {
	if c.atEnd {
		c.carryToNextTrip()
	}
	if !c.leavesPlainly() {
		c.leaveBehindLoop()
	}
	c.m.Remove(c.test.If)
	return c.m.Args(c.m.Next(c.test.Leaving))
}

// carryToNextTrip prepares a test at the end of a trip for standing at the start of the next one, where only
// parameters are left of what the trip computed.
func (c *CountedLoops) carryToNextTrip() {
	m, body, latch := c.m, c.l.Body, c.l.Continues[0]
	for v := range m.Inside(c.test.Leaving) {
		for i := range m.NumArgs(v) {
			arg := m.Arg(v, i)
			if !c.isFromTrip(arg) {
				continue
			}
			var param ir.ID
			if index := slices.Index(m.Args(latch), arg); index >= 0 {
				param = m.Joins(nil, body)[index]
			} else {
				param = m.AddJoin(body, m.Type(arg))
				m.AppendArg(body, m.Undef(m.Type(arg)))
				m.AppendArg(latch, arg)
			}
			m.Args(v)[i] = param
		}
	}
}

// leavesPlainly reports whether the test only breaks, with different parameters or values from outside.
func (c *CountedLoops) leavesPlainly() bool {
	m, exit := c.m, c.m.Next(c.test.Leaving)
	if !m.IsExitTo(exit, c.l.ID) {
		return false
	}
	for i, arg := range m.Args(exit) {
		if c.isFromTrip(arg) && (m.Op(arg) != ir.OpParam || slices.Index(m.Args(exit), arg) < i) {
			return false
		}
	}
	return true
}

// leaveBehindLoop moves the code on the test's way out behind the loop. A Block takes over the other breaks.
//
//	r = loop (p) { if c { A(p) }; ... break x }  =>  r = block { q = loop (p) { if c { break p }; ... exit block x }; A(q) }
func (c *CountedLoops) leaveBehindLoop() {
	m, l, leaving := c.m, &c.l, c.test.Leaving
	block := m.Before(l.ID).Block()
	for _, exit := range m.Exits(nil, l.ID) {
		m.SetTarget(exit, block)
	}
	m.Move(l.ID, m.Next(l.ID), m.Body(block))

	first := m.Next(leaving)
	exit := m.New(ir.OpExit, l.ID, nil, nil)
	c.cloner.Reset(m)
	for v := range m.Inside(leaving) {
		for i := range m.NumArgs(v) {
			arg := c.behindLoop(m.Arg(v, i), exit)
			m.Args(v)[i] = arg
		}
	}
	m.Move(first, leaving, m.Body(block))
	m.InsertBefore(leaving, exit)
}

// behindLoop returns what a value from before the test is once the test's exit has been taken.
func (c *CountedLoops) behindLoop(v, exit ir.ID) ir.ID {
	m, loop := c.m, c.l.ID
	switch {
	case !c.isFromTrip(v) || c.cloner.Get(v) != v:
	case m.Op(v) == ir.OpParam:
		m.AppendArg(exit, v)
		c.cloner.Map(v, m.AddJoin(loop, m.Type(v)))
	default:
		for i := range m.NumArgs(v) {
			c.behindLoop(m.Arg(v, i), exit)
		}
		m.InsertBefore(m.Parent(loop), c.cloner.Inst(v))
	}
	return c.cloner.Get(v)
}

// replaceParameter computes a parameter from the counter.
func (c *CountedLoops) replaceParameter(d derivation, counter ir.ID) {
	m, l, f := c.m, &c.l, &c.folder
	param := l.Params[d.index]
	t := m.Type(param)
	value := f.Op(spirv.OpIMul, t, c.as(t, counter), m.Const(t, uint64(d.factor)))
	value = f.Op(spirv.OpIAdd, t, value, d.offset)
	m.InheritDebug(value, param)
	m.Remove(param)
	m.Become(param, value)
	f.Builder.Insert(param)
	for _, passing := range append(l.Continues, l.Body) {
		m.SetArgs(passing, slices.Delete(slices.Clone(m.Args(passing)), d.index, d.index+1)...)
	}
}

// removeContinuing leaves the loop without continuing code, since a for loop has room for the counter's step alone.
// Each continue gets a copy of code that is short. Otherwise the Block becomes an ordinary one.
func (c *CountedLoops) removeContinuing() {
	const longestCopied = 24
	m, body := c.m, c.l.Body
	for v := m.Prev(body); v != body; v = m.Prev(v) {
		if m.Op(v) != ir.OpBlock || !m.Has(v, ir.Continuing) {
			continue
		}
		m.At(v).Flags &^= ir.Continuing
		tail, last := m.AfterJoins(v), m.Terminator(body)
		length := 0
		for inst := tail; inst != last; inst = m.Next(inst) {
			length++
		}
		if length > longestCopied || !m.IsExitTo(last, body) || !c.isPlain(tail, last) {
			continue
		}
		results := m.Joins(nil, v)
		for _, exit := range m.Exits(nil, v) {
			c.cloner.Reset(m)
			for i, result := range results {
				c.cloner.Map(result, m.Arg(exit, i))
			}
			c.cloner.Range(tail, body, exit)
			m.Remove(exit)
		}
		for m.Prev(body) != v {
			m.Remove(m.Prev(body))
		}
		m.Move(m.Next(m.Body(v)), m.Body(v), body)
		m.Remove(v)
		v = body // what was inside may end with such a Block too
	}
}
