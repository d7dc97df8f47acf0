package interp

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

type function struct {
	parameters []value
	result     value
	entry      *block
}

type block struct {
	first, last int // the indices of its label and its terminator
	pc          int
	steps       int64    // the instructions that count as executed
	work        int64    // the steps, and more for those on large values
	merge       *block   // of a loop's header
	trips       int      // the cell in which a loop's header counts its trips
	unvisited   []*block // successors, while the blocks are being ordered
	phis        map[spirv.ID][]phiInput

	seen, reachable, compiled bool
}

// callee declares a function, which is compiled later.
func (c *compiler) callee(id spirv.ID) *function {
	info := c.info(id)
	if info.function != nil {
		return info.function
	}
	f := &function{result: c.temporary(c.shape(c.module.Def(id).Type))}
	for i := c.module.DefIndex(id) + 1; f.entry == nil; i++ {
		switch in := &c.module.Insts[i]; in.Op {
		case spirv.OpFunctionParameter:
			f.parameters = append(f.parameters, c.value(in.Result))
		case spirv.OpLabel:
			f.entry = c.block(in.Result)
		case spirv.OpFunctionEnd:
			panic(Unsupported("imported functions"))
		}
	}
	info.function = f
	c.pending = append(c.pending, f)
	return f
}

func (c *compiler) block(label spirv.ID) *block {
	info := c.info(label)
	if info.block == nil {
		b := &block{first: c.module.DefIndex(label)}
		for b.last = b.first; !c.module.Insts[b.last].Op.IsTerminator(); {
			b.last++
		}
		info.block = b
	}
	return info.block
}

// structuredOrder puts each construct's blocks before its continue target, and that before its
// merge block. An invocation that is further on in the code then has a greater pc.
func (c *compiler) structuredOrder(entry *block) (order []*block) {
	c.findSuccessors(entry)
	for stack := []*block{entry}; len(stack) > 0; {
		b := stack[len(stack)-1]
		if len(b.unvisited) == 0 {
			order = append(order, b)
			stack = stack[:len(stack)-1]
			continue
		}
		next := b.unvisited[0]
		if b.unvisited = b.unvisited[1:]; !next.seen {
			c.findSuccessors(next)
			stack = append(stack, next)
		}
	}
	slices.Reverse(order)
	return order
}

func (c *compiler) findSuccessors(b *block) {
	b.seen = true
	for i := b.first + 1; i <= b.last; i++ {
		in := &c.module.Insts[i]
		if i < b.last && in.Op != spirv.OpLoopMerge && in.Op != spirv.OpSelectionMerge {
			continue
		}
		kinds := c.module.OperandKinds(in)
		for j, id := range c.module.Operands(in) {
			if kinds[j].IsID() && c.module.Def(id).Op == spirv.OpLabel {
				b.unvisited = append(b.unvisited, c.block(id))
			}
		}
		if in.Op == spirv.OpLoopMerge {
			b.merge, b.trips = b.unvisited[0], c.temporary(&counter).at
		}
	}
}

var counter = shape{op: spirv.OpTypeInt, cells: 1, scalar: Scalar{Int, 64}}

// cellsPerStep is how many cells can be copied in the time of one step.
const cellsPerStep = 16

func (c *compiler) compileFunction(f *function) {
	c.function, c.loops, f.entry.reachable = f, nil, true
	for _, b := range c.structuredOrder(f.entry) {
		if i := slices.IndexFunc(c.loops, func(header *block) bool { return header.merge == b }); i >= 0 {
			c.loops = c.loops[:i:i]
		}
		if !b.reachable {
			continue
		}
		if b.pc, b.compiled = len(c.code), true; b.merge != nil {
			c.loops = append(c.loops, b)
		}
		for i := b.first + 1; i < b.last; i++ {
			if in := &c.module.Insts[i]; c.statement(in) {
				b.steps++
			}
		}
		c.terminator(b)
		b.steps++
		b.work, c.bulk = b.steps+c.bulk/cellsPerStep, 0
	}
}

// statement compiles an instruction within a block, and reports whether it counts as a step.
func (c *compiler) statement(in *spirv.Inst) bool {
	words := c.module.Operands(in)
	switch in.Op {
	case spirv.OpLoopMerge, spirv.OpSelectionMerge, spirv.OpLine, spirv.OpNoLine:
		return false
	case spirv.OpVariable:
		v := c.value(in.Result)
		c.bulk += int64(v.target.cells)
		c.emit(c.initializer(in, v))
		return false
	case spirv.OpPhi: // its value is set on the way here
	case spirv.OpFunctionCall:
		c.call(in, words)
	case spirv.OpExtInst, spirv.OpExtInstWithForwardRefsKHR:
		switch set := c.module.Operands(c.module.Def(words[0])); {
		case spirv.HasTextPrefix(set, "GLSL.std.450"):
			c.instruction(in, spirv.OpGLSL+spirv.Op(words[1]), words[2:])
		case spirv.HasTextPrefix(set, "NonSemantic."), spirv.HasTextPrefix(set, "OpenCL.DebugInfo"), spirv.HasTextPrefix(set, "DebugInfo"):
			return false
		default:
			panic(Unsupported(spirv.Text(set)))
		}
	default:
		c.instruction(in, in.Op, words)
	}
	return true
}

// A site is a call or a convergent instruction, with what is needed to tell its executions apart.
type site struct {
	pc    int // of the step after it
	loops []*block
}

func (c *compiler) site() *site { return &site{len(c.code) + 1, c.loops} }

func (c *compiler) call(in *spirv.Inst, words []uint32) {
	f := c.callee(words[0])
	for i, id := range words[1:] {
		c.move(f.parameters[i].at, c.value(id))
	}
	from := c.site()
	c.emit(func(t *thread) {
		if len(t.calls) > len(t.code) { // only a module that was not validated can recurse
			t.budget = -1
		}
		t.calls = append(t.calls, from)
		t.enter(f.entry)
	})
	c.move(c.value(in.Result).at, f.result)
}

// An edge leads to a block and sets its phis.
type edge struct {
	to    *block
	moves []move
	back  bool
}

type move struct{ to, from, count int }

// A phiInput is the value that a phi takes from one predecessor.
type phiInput struct{ result, value spirv.ID }

// phis groups the inputs of a block's phis by predecessor.
func (c *compiler) phis(b *block) map[spirv.ID][]phiInput {
	if b.phis == nil {
		b.phis = map[spirv.ID][]phiInput{}
		for i := b.first + 1; i < b.last; i++ {
			if in := &c.module.Insts[i]; in.Op == spirv.OpPhi {
				for pair := range slices.Chunk(c.module.Operands(in), 2) {
					b.phis[pair[1]] = append(b.phis[pair[1]], phiInput{in.Result, pair[0]})
				}
			}
		}
	}
	return b.phis
}

func (c *compiler) edge(from *block, label spirv.ID) *edge {
	e := &edge{to: c.block(label)}
	e.to.reachable, e.back = true, e.to.compiled
	for _, phi := range c.phis(e.to)[c.module.Insts[from.first].Result] {
		to := c.value(phi.result)
		e.moves = append(e.moves, move{to.at, c.value(phi.value).at, to.cells})
	}
	if e.back { // one phi may feed another, so all are read before any is written
		for i, m := range e.moves {
			spare := c.temporary(&shape{op: spirv.OpTypeArray, element: &counter, count: m.count, cells: m.count}).at
			e.moves[i].to = spare
			e.moves = append(e.moves, move{m.to, spare, m.count})
		}
	}
	return e
}

func (t *thread) follow(e *edge) {
	for _, m := range e.moves {
		t.copy(m.to, &t.cells, m.from, m.count)
	}
	if e.to.merge != nil {
		if t.bits[e.to.trips]++; !e.back {
			t.bits[e.to.trips] = 0
		}
	}
	t.enter(e.to)
}

func (t *thread) enter(b *block) {
	t.pc, t.outcome.Steps = b.pc, t.outcome.Steps+b.steps
	if t.budget -= b.work; t.budget < 0 {
		t.state = finished
	}
}

func (t *thread) leave() {
	if len(t.calls) == 0 {
		t.state = finished
		return
	}
	t.pc, t.calls = t.calls[len(t.calls)-1].pc, t.calls[:len(t.calls)-1]
}

// decide reads a value that control flow depends on.
func (t *thread) decide(at int) uint64 {
	if t.undefined[at] {
		t.astray = true
	}
	return t.bits[at]
}

func (c *compiler) terminator(b *block) {
	in := &c.module.Insts[b.last]
	switch words := c.module.Operands(in); in.Op {
	case spirv.OpBranch:
		e := c.edge(b, words[0])
		c.emit(func(t *thread) { t.follow(e) })
	case spirv.OpBranchConditional:
		condition, edges := c.value(words[0]).at, [2]*edge{c.edge(b, words[2]), c.edge(b, words[1])}
		c.emit(func(t *thread) { t.follow(edges[t.decide(condition)&1]) })
	case spirv.OpSwitch:
		c.switchOn(b, c.value(words[0]), words[1], words[2:])
	case spirv.OpReturnValue:
		c.move(c.function.result.at, c.value(words[0]))
		fallthrough
	case spirv.OpReturn:
		c.emit((*thread).leave)
	case spirv.OpKill, spirv.OpTerminateInvocation:
		c.emit(func(t *thread) { t.discarded, t.state = true, finished })
	case spirv.OpUnreachable:
		c.emit(func(t *thread) {
			t.fault("reaches OpUnreachable")
			t.astray, t.state = true, finished
		})
	default:
		panic(Unsupported(in.Op.String()))
	}
}

func (c *compiler) switchOn(b *block, selector value, otherwise spirv.ID, cases []uint32) {
	var literals []uint64
	edges := []*edge{c.edge(b, otherwise)}
	width := int(selector.scalar.Width)
	for pair := range slices.Chunk(cases, (width+31)/32+1) {
		bits := literal(pair[:len(pair)-1]) & sem.Mask(width)
		literals = append(literals, bits)
		edges = append(edges, c.edge(b, pair[len(pair)-1]))
		c.Landmarks = append(c.Landmarks, Constant{selector.scalar, bits})
	}
	at := selector.at
	c.emit(func(t *thread) { t.follow(edges[1+slices.Index(literals, t.decide(at))]) })
}
