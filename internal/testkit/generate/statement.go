package generate

import (
	"math/rand/v2"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// A control describes the control flow around the statements being generated.
type control struct {
	// together says that all invocations get here at once, so that barriers and derivatives are allowed.
	together bool
	exits    []exit
	nesting  int
	weight   int // at most how often this point is reached in one call
}

// An exit is somewhere that a statement may jump to.
type exit struct {
	to *block // nil to return
	// together says that a barrier or derivative follows, so that either all invocations or none must take the exit.
	together bool
	ofSwitch bool // only the innermost switch can be left
}

const maxNesting = 4

// statements fills a scope, and adds its variables to the checksums so that they are not dead.
func (g *generator) statements(most int) {
	scope, slots := len(g.scope), len(g.slots)
	for n := 1 + g.random.IntN(most); n > 0 && g.current != nil; n-- {
		g.statement()
	}
	g.closeScope(scope, slots)
}

func (g *generator) closeScope(scope, slots int) {
	if g.current != nil {
		for _, v := range g.scope[scope:] {
			if !v.hidden && g.chance(80) {
				g.observe(v.whole())
			}
		}
		g.slots = g.slots[:slots]
	}
	g.scope = g.scope[:scope]
}

func (g *generator) statement() {
	g.fuel--
	g.cost += g.weight
	roll := g.random.IntN(100)
	if g.fuel < 0 || g.nesting >= maxNesting {
		roll %= 50
	}
	switch {
	case roll < 12:
		t := g.anyType()
		g.local(t, g.expression(t)).readOnly = g.chance(20)
	case roll < 35:
		g.assign()
	case roll < 41:
		if p, ok := g.find(g.valueType(), false); ok {
			g.observe(p)
		}
	case roll < 44:
		g.call(nil)
	case roll < 46:
		g.atomic()
	case roll < 50 || roll < 56 && g.nesting > 0:
		g.conditionalExit()
	case roll < 69:
		g.ifStatement()
	case roll < 74:
		g.switchStatement()
	case roll < 80:
		g.adjacentLoops()
	case roll < 88 && g.together && g.shared != nil:
		g.exchange()
	case roll < 88 && g.together && g.texture != nil:
		g.local(g.float, g.derivativeOrSample(g.float))
	default:
		g.loop(g.newCount(), func(*variable) { g.statements(4) })
	}
}

// valueType is a scalar or a vector.
func (g *generator) valueType() *typ {
	if g.chance(80) {
		return pick(g, g.signed, g.signed, g.unsigned, g.unsigned, g.unsigned, g.float, g.float, g.boolean)
	}
	return g.vector(pick(g, g.signed, g.unsigned, g.float, g.float), 2+g.random.IntN(3))
}

func (g *generator) anyType() *typ {
	if g.chance(25) {
		return pick(g, g.aggregates...)
	}
	return g.valueType()
}

func (g *generator) assign() {
	t := g.valueType()
	if g.chance(8) {
		t = g.anyType()
	}
	p, ok := g.find(t, true)
	if !ok {
		return
	}
	v := g.expression(t)
	switch scalar, _ := t.lanes(); {
	case g.chance(50) || !t.isScalar() && t.op != spirv.OpTypeVector || scalar == g.boolean:
	case scalar == g.float:
		v = g.emit(pick(g, spirv.OpFAdd, spirv.OpFSub), t, g.load(p), v)
	default:
		v = g.emit(pick(g, spirv.OpIAdd, spirv.OpIAdd, spirv.OpBitwiseXor, spirv.OpIMul), t, g.load(p), v)
	}
	g.store(p, v)
}

// observe folds a place, or a part of it, into the checksums that the shader outputs.
func (g *generator) observe(p place) {
	for !p.isScalar() {
		if p.members != nil {
			p = g.member(p, g.random.IntN(len(p.members)))
		} else {
			p = g.element(p)
		}
	}
	v := g.load(p)
	if p.typ == g.float {
		half := g.emit(spirv.OpFMul, g.float, g.load(g.floatSum.whole()), g.real(g.float, 0.5))
		g.store(g.floatSum.whole(), g.emit(spirv.OpFAdd, g.float, half, v))
		return
	}
	if p.typ == g.boolean {
		v = g.emit(spirv.OpSelect, g.unsigned, v, g.uint(1), g.uint(2))
	}
	g.store(g.sum.whole(), g.emit(spirv.OpIAdd, g.unsigned, g.emit(spirv.OpIMul, g.unsigned, g.load(g.sum.whole()), g.uint(31)), v))
}

// atomic adds to a tally that all invocations share, or changes an element that only this one uses.
func (g *generator) atomic() {
	if g.tally == nil {
		return
	}
	scope, relaxed, operand := g.uint(spirv.ScopeDevice), g.uint(0), g.expression(g.unsigned)
	if g.WGSL || g.chance(50) {
		g.emit(spirv.OpAtomicIAdd, g.unsigned, g.address(g.member(g.tally.whole(), 0)), scope, relaxed, operand)
		return
	}
	op := pick(g, spirv.OpAtomicIAdd, spirv.OpAtomicUMax, spirv.OpAtomicXor, spirv.OpAtomicExchange)
	g.local(g.unsigned, g.emit(op, g.unsigned, g.address(g.element(g.integers.whole())), scope, relaxed, operand))
}

// test is a condition for a branch. It is often invariant, or compares a counter with something invariant.
func (g *generator) test() (condition id, uniform bool) {
	defer func(saved restrictions) { g.restrictions = saved }(g.restrictions)
	g.onlyUniform = g.together && g.chance(60)
	g.onlyInvariant = g.chance(45)
	counter := g.findVariable(func(v *variable) bool { return v.bounds != nil })
	if counter == nil || g.chance(55) {
		return g.condition(g.boolean), g.onlyUniform
	}
	low, high := counter.bounds.low, counter.bounds.high
	operands := []id{g.load(counter.whole()), g.constant(counter.typ, uint32(pick(g, low, low+1, high, high-1, (low+high)/2, high+1)))}
	g.onlyInvariant = true
	if g.chance(35) {
		operands[1] = g.leaf(counter.typ)
	}
	if g.chance(25) {
		slices.Reverse(operands)
	}
	return g.emit(pick(g, integerComparisons...), g.boolean, operands...), g.onlyUniform
}

// nested runs f one level deeper, and then restores the control.
func (g *generator) nested(uniform bool, f func()) {
	saved := g.control
	g.nesting, g.together = g.nesting+1, g.together && uniform
	f()
	g.control = saved
}

// ifElse has no else branch if no is nil.
func (g *generator) ifElse(condition id, uniform bool, yes, no func()) {
	merge, then := g.newBlock(), g.newBlock()
	otherwise := merge
	if no != nil {
		otherwise = g.newBlock()
	}
	g.do(spirv.OpSelectionMerge, merge.label, 0)
	g.branch(condition, then, otherwise)
	arm := func(start *block, fill func()) {
		g.start(start)
		g.nested(uniform, fill)
		g.jump(merge)
	}
	arm(then, yes)
	if no != nil {
		arm(otherwise, no)
	}
	g.start(merge)
}

// arm is the statements of a branch, which may end by leaving.
func (g *generator) arm() {
	g.statements(3)
	if g.chance(12) {
		g.leave()
	}
}

func (g *generator) ifStatement() {
	condition, uniform := g.test()
	if g.chance(15) {
		twin := g.armsWithCommonTail()
		g.ifElse(condition, uniform, twin, twin)
		return
	}
	g.ifElse(condition, uniform, g.arm, pick(g, g.arm, nil))
}

// armsWithCommonTail makes arms that start in their own ways, and end in the same statements.
func (g *generator) armsWithCommonTail() func() {
	seed, fuel := g.random.Uint64(), pick(g, 0, 0, g.fuel)
	return func() {
		g.assign()
		defer func(random *rand.Rand, left int) { g.random, g.fuel = random, left }(g.random, g.fuel)
		g.random, g.fuel = rand.New(rand.NewPCG(seed, 0)), fuel
		g.statements(2)
	}
}

// pickExit chooses an exit that may be taken from here, preferably a near one.
func (g *generator) pickExit(together bool) (exit, bool) {
	open := slices.DeleteFunc(slices.Clone(g.exits), func(e exit) bool { return e.together && !together })
	if len(open) == 0 || len(open) == 1 && open[0].to == nil && g.isMain && g.chance(60) {
		return exit{}, false
	}
	return open[max(g.random.IntN(len(open)), g.random.IntN(len(open)))], true
}

// leave breaks, continues or returns, if it may.
func (g *generator) leave() {
	switch e, ok := g.pickExit(g.together); {
	case !ok || g.current == nil:
	case e.to != nil:
		g.jump(e.to)
	case g.mayDiscard && g.chance(30):
		g.end(spirv.OpKill, nil)
	default:
		g.returnStatement()
	}
}

// conditionalExit is "if (c) break", as glslang writes it or as a bare conditional branch.
func (g *generator) conditionalExit() {
	condition, uniform := g.test()
	if e, ok := g.pickExit(g.together && uniform); ok && e.to != nil && g.chance(g.slotShare) {
		next := g.newBlock()
		g.branch(condition, e.to, next)
		g.start(next)
		return
	}
	g.ifElse(condition, uniform, g.leave, nil)
}

// switchStatement has from none to four cases, which may fall through.
func (g *generator) switchStatement() {
	saved := g.restrictions
	g.onlyUniform = g.together && g.chance(50)
	g.onlyInvariant = g.chance(40)
	t, uniform := g.integerType(), g.onlyUniform
	selector := g.expression(t)
	g.restrictions = saved
	if g.chance(70) {
		selector = g.emit(spirv.OpBitwiseAnd, t, selector, g.constant(t, pick(g, uint32(3), 7)))
	}
	merge := g.newBlock()
	operands, targets := []uint32{selector, merge.label}, []*block{}
	for _, literal := range g.random.Perm(6)[:g.random.IntN(5)] {
		if len(targets) == 0 || g.chance(80) {
			targets = append(targets, g.newBlock())
		}
		operands = append(operands, uint32(literal), targets[len(targets)-1].label)
	}
	otherwise := merge
	if len(targets) == 0 || g.chance(65) {
		otherwise = g.newBlock()
		operands[1] = otherwise.label
		targets = append(targets, otherwise)
	}
	g.do(spirv.OpSelectionMerge, merge.label, 0)
	g.end(spirv.OpSwitch, operands, append(targets, otherwise)...)
	g.nested(uniform, func() {
		g.exits = append(slices.DeleteFunc(slices.Clone(g.exits), func(e exit) bool { return e.ofSwitch }), exit{merge, g.together, true})
		for i, target := range targets {
			g.start(target)
			g.arm()
			if i+1 < len(targets) && g.chance(30) {
				g.jump(targets[i+1])
			}
			g.jump(merge)
		}
	})
	g.start(merge)
}

// exchange reads a neighbour's part of workgroup memory between two barriers.
func (g *generator) exchange() {
	barrier := func() {
		const semantics = spirv.MemorySemanticsAcquireRelease | spirv.MemorySemanticsWorkgroupMemory
		g.do(spirv.OpControlBarrier, g.uint(spirv.ScopeWorkgroup), g.uint(spirv.ScopeWorkgroup), g.uint(semantics))
	}
	shared := g.shared
	g.store(g.element(shared.whole()), g.expression(g.unsigned))
	barrier()
	saved := *shared
	g.shared, shared.readOnly, shared.window = nil, true, g.sharedWindow(1+g.random.IntN(workgroupSize-1))
	g.nested(true, func() {
		g.exits = nil
		g.observe(shared.whole())
		g.statements(2)
	})
	g.shared, *shared = shared, saved
	barrier()
}
