package generate

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// maxWeight limits how often any one statement runs in a call.
const maxWeight = 100

// A count is how a loop's counter starts, steps and is tested. It is drawn at random and kept only
// if running it from every start to every limit shows that it ends.
type count struct {
	*typ
	start, limit operand
	advance      spirv.Op
	step         uint32
	compare      spirv.Op
	swapped      bool // the limit is the first operand
	negated      bool // the loop ends when the comparison holds
	position     testPosition
	uniform      bool

	trips  int
	bounds interval
}

type testPosition int

const (
	inHeader    testPosition = iota
	afterHeader              // in a block of its own, as glslang has it
	inBody                   // "if (...) break" among the statements
	atBottom                 // in the continue block, after the step
	oneBlock                 // at the bottom of a loop whose header is all of it
)

// An operand is base plus a variable part from 0 to spread.
type operand struct {
	base, spread uint32
	outer        *variable // the counter that it is, if any
}

func (g *generator) newOperand(base uint32) operand {
	switch roll := g.random.IntN(10); {
	case roll < 2:
		return operand{base: base, spread: pick(g, uint32(3), 7)}
	case roll < 4:
		if outer := g.findVariable(func(v *variable) bool { return v.bounds != nil && v.bounds.high-v.bounds.low < 12 }); outer != nil {
			return operand{uint32(outer.bounds.low), uint32(outer.bounds.high - outer.bounds.low), outer}
		}
	}
	return operand{base: base}
}

func (g *generator) newCount() *count {
	defer func(saved restrictions) { g.restrictions = saved }(g.restrictions)
	g.onlyUniform = g.together && g.chance(70)
	for {
		c := &count{typ: g.integerType(), advance: spirv.OpIAdd, step: 1, compare: spirv.OpSLessThan, uniform: g.onlyUniform}
		c.position = pick(g, inHeader, afterHeader, afterHeader, afterHeader, inBody, atBottom)
		switch roll := g.random.IntN(10); {
		case roll < 3: // the usual one
			c.limit = g.newOperand(g.random.Uint32N(9))
			if c.typ == g.unsigned {
				c.compare = spirv.OpULessThan
			}
		case roll < 4:
			g.vary(c, floatComparisons, spirv.OpFAdd, spirv.OpFSub, spirv.OpFMul)
			number := func(choices ...float32) uint32 { return math.Float32bits(pick(g, choices...)) }
			c.typ, c.step = g.float, number(1, 0.5, 0.25, 2, 0.1, 0.3)
			c.start.base = number(0, 1, -1, 4, 0.5)
			c.limit.base = number(0, 1, 2, 3, 8, -2, 0.7)
		default:
			g.vary(c, integerComparisons, spirv.OpIAdd, spirv.OpIAdd, spirv.OpIAdd, spirv.OpISub, spirv.OpISub,
				spirv.OpIMul, spirv.OpShiftLeftLogical, spirv.OpShiftRightLogical, spirv.OpShiftRightArithmetic)
			origin := pick(g, uint32(0), 0, 0, 0, 0, 1<<32-6, 1<<31-6)
			c.step = pick(g, uint32(1), 1, 1, 2, 2, 3, 4, 1<<32-1, 1<<32-2)
			c.start = g.newOperand(origin + pick(g, uint32(0), 0, 1, 1, 2, 5, 8, 11, 32))
			c.limit = g.newOperand(origin + g.random.Uint32N(13))
		}
		if c.simulate(min(maxWeight/g.weight, 16)) && (c.trips > 2 || g.chance(12)) {
			return c
		}
	}
}

func (g *generator) vary(c *count, comparisons []spirv.Op, advances ...spirv.Op) {
	c.advance = pick(g, advances...)
	c.compare = pick(g, comparisons...)
	c.swapped = g.chance(25)
	c.negated = g.chance(25)
}

// simulate finds the greatest number of trips and the counter's bounds, and reports whether the
// loop always ends within most trips.
func (c *count) simulate(most int) bool {
	c.bounds = interval{math.MaxInt32, math.MinInt32}
	for start := range c.start.spread + 1 {
		for limit := range c.limit.spread + 1 {
			counter, trips := uint64(c.start.base+start), 0
			for {
				going := trips == 0 && c.position >= atBottom || c.goesOn(counter, uint64(c.limit.base+limit))
				if going || c.position == inBody {
					trips++
					c.bounds = interval{min(c.bounds.low, sem.Signed(counter, 32)), max(c.bounds.high, sem.Signed(counter, 32))}
				}
				next, status := sem.Lane(c.advance, 32, 32, counter, uint64(c.step), 0)
				if trips > most || status != sem.Exact {
					return false
				}
				counter = next
				if !going {
					break
				}
			}
			c.trips = max(c.trips, trips)
		}
	}
	return true
}

func (c *count) goesOn(counter, limit uint64) bool {
	if c.swapped {
		counter, limit = limit, counter
	}
	holds, _ := sem.Lane(c.compare, 1, 32, counter, limit, 0)
	return (holds == 1) != c.negated
}

// evaluator emits the part of an operand that comes before the loop, and returns a function that emits the rest at each use.
func (g *generator) evaluator(c *count, o operand) func() id {
	switch {
	case o.outer != nil && o.outer.typ == c.typ:
		return func() id { return g.load(o.outer.whole()) }
	case o.outer != nil:
		return func() id { return g.emit(spirv.OpBitcast, c.typ, g.load(o.outer.whole())) }
	case o.spread == 0:
		return func() id { return g.constant(c.typ, o.base) }
	}
	limit := pick(g, spirv.OpBitwiseAnd, spirv.GLSLUMin)
	from := func(x id) id {
		x = g.emit(limit, c.typ, x, g.constant(c.typ, o.spread))
		if o.base != 0 {
			return g.emit(spirv.OpIAdd, c.typ, x, g.constant(c.typ, o.base))
		}
		return x
	}
	if c.uniform || g.chance(50) {
		parameter := g.member(g.uniforms.whole(), slices.Index(g.uniforms.members, c.typ)+g.random.IntN(2))
		return func() id { return from(g.load(parameter)) }
	}
	once := from(g.expression(c.typ))
	return func() id { return once }
}

// A loopBuilder emits one loop.
type loopBuilder struct {
	*generator
	*count
	counter                       *variable
	currentLimit                  func() id
	header, continueTarget, merge *block
}

// loop emits a counted loop around a body. The counter stays in scope after it.
func (g *generator) loop(c *count, fill func(counter *variable)) {
	l := loopBuilder{generator: g, count: c, currentLimit: g.evaluator(c, c.limit)}
	l.counter = g.local(c.typ, g.evaluator(c, c.start)())
	l.counter.uniform = c.uniform
	var follower *variable // a second induction variable
	if !g.onlyLinear && g.chance(25) {
		follower = g.local(g.unsigned, g.leaf(g.unsigned))
		follower.readOnly = true
	}
	l.header = g.newBlock()
	l.continueTarget = g.newBlock()
	l.merge = g.newBlock()
	g.jump(l.header)
	finish := g.startLoop(l.header, func(slot int) bool {
		return slices.ContainsFunc(g.scope, func(v *variable) bool { return v.pointer == 0 && v.slot == slot && (!v.readOnly || v == follower) })
	})
	l.counter.readOnly = true
	if c.typ != g.float && c.trips > 0 && c.bounds.high-c.bounds.low < 64 {
		l.counter.bounds = &c.bounds
	}
	g.nested(c.uniform, func() {
		g.weight *= max(c.trips, 1)
		g.exits = slices.DeleteFunc(slices.Clone(g.exits), func(e exit) bool { return e.to != nil })
		l.body(fill)
		l.counter.bounds = nil
		l.continuing(follower)
	})
	finish()
	l.counter.uniform = false
	g.start(l.merge)
}

func (l *loopBuilder) declareMerge() {
	control := pick(l.generator, []uint32{0}, []uint32{spirv.LoopControlUnroll}, []uint32{spirv.LoopControlDontUnroll})
	if l.chance(75) {
		control[0] = 0
	}
	l.do(spirv.OpLoopMerge, append([]uint32{l.merge.label, l.continueTarget.label}, control...)...)
}

func (l *loopBuilder) comparison() id {
	operands := []id{l.load(l.counter.whole()), l.currentLimit()}
	if l.swapped {
		slices.Reverse(operands)
	}
	return l.emit(l.compare, l.boolean, operands...)
}

// branchOnTest branches to a block or out of the loop, as the result of a comparison says.
func (l *loopBuilder) branchOnTest(holds id, to *block) {
	if l.negated {
		l.branch(holds, l.merge, to)
	} else {
		l.branch(holds, to, l.merge)
	}
}

func (l *loopBuilder) body(fill func(counter *variable)) {
	g := l.generator
	switch next := g.newBlock(); l.position {
	case oneBlock:
		l.continueTarget = l.header
		fill(l.counter)
		return
	case inHeader:
		holds := l.comparison()
		l.declareMerge()
		l.branchOnTest(holds, next)
		g.start(next)
	default:
		l.declareMerge()
		g.jump(next)
		g.start(next)
	}
	g.exits = append(g.exits, exit{to: l.merge, together: g.together})
	switch l.position {
	case inBody:
		fill(l.counter)
		if g.current != nil {
			holds := l.comparison()
			if !l.negated {
				holds = g.emit(spirv.OpLogicalNot, g.boolean, holds)
			}
			g.ifElse(holds, true, func() { g.jump(l.merge) }, nil)
		}
	case afterHeader:
		next := g.newBlock()
		l.branchOnTest(l.comparison(), next)
		g.start(next)
	}
	g.exits = append(g.exits, exit{to: l.continueTarget, together: g.together})
	if g.current != nil && (l.position != inBody || g.chance(50)) {
		fill(l.counter)
	}
	if !g.onlyLinear && g.chance(4) {
		g.leave()
	}
	g.jump(l.continueTarget)
}

func (l *loopBuilder) continuing(follower *variable) {
	g := l.generator
	if l.position != oneBlock {
		if len(l.continueTarget.arrivals) == 0 { // SPIR-V requires a back edge even if nothing reaches it
			g.open(l.continueTarget)
			g.slots = l.header.arrivals[0].slots
			g.jump(l.header)
			return
		}
		g.start(l.continueTarget)
		if !g.onlyLinear && g.chance(10) {
			g.assign()
		}
	}
	if follower != nil {
		g.store(follower.whole(), g.emit(spirv.OpIAdd, g.unsigned, g.load(follower.whole()), g.literal(g.unsigned)))
	}
	g.store(l.counter.whole(), g.emit(l.advance, l.typ, g.load(l.counter.whole()), g.constant(l.typ, l.step)))
	if l.position < atBottom {
		g.jump(l.header)
		return
	}
	holds := l.comparison()
	if l.position == oneBlock {
		l.declareMerge()
	}
	l.branchOnTest(holds, l.header)
}

// adjacentLoops emits loops, or nests, that count alike and only assign, mostly to array elements.
// Their dependences decide whether they can be fused or split.
func (g *generator) adjacentLoops() {
	defer func(saved restrictions) { g.restrictions = saved }(g.restrictions)
	outer := g.newCount()
	var inner *count
	if g.chance(25) {
		g.nested(outer.uniform, func() {
			g.weight *= max(outer.trips, 1)
			inner = g.newCount()
		})
	} else if outer.position == atBottom && g.chance(60) {
		outer.position = oneBlock
	}
	assignments := func(*variable) {
		for range 1 + g.random.IntN(3) {
			g.cost += g.weight
			g.assignElement()
		}
	}
	g.onlyLinear = true
	for range 1 + g.random.IntN(3) {
		scope, slots := len(g.scope), len(g.slots)
		if inner == nil {
			g.loop(outer, assignments)
		} else {
			g.loop(outer, func(*variable) {
				scope := len(g.scope)
				g.loop(inner, assignments)
				g.scope = g.scope[:scope]
			})
		}
		g.scope, g.slots = g.scope[:scope], g.slots[:slots]
		if g.chance(20) {
			g.assign()
		}
	}
}

func (g *generator) assignElement() {
	isArray := func(v *variable) bool { return v.op == spirv.OpTypeArray && v.element.isScalar() }
	to := g.findVariable(func(v *variable) bool { return isArray(v) && !v.readOnly })
	if to == nil || g.chance(15) {
		g.assign()
		return
	}
	from := g.findVariable(func(v *variable) bool { return isArray(v) && v.element == to.element })
	add := spirv.OpIAdd
	if to.element == g.float {
		add = spirv.OpFAdd
	}
	g.store(g.element(to.whole()), g.emit(add, to.element, g.load(g.element(from.whole())), g.expression(to.element)))
}
