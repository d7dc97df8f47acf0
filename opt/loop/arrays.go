package loop

import (
	"math/bits"
	"slices"

	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An arrayPlan finds the loops whose unrolling lets a local array live in registers. An array leaves memory only if every index
// into it becomes a constant, so the plan decides for all its loops together, in all their nests: either all are unrolled or,
// for this array's sake, none. Some drivers would do this themselves, but Metal's often does not.
type arrayPlan struct {
	*site
	function ir.ID // the body that the plan is for
	wanted   ir.Table[bool]

	needs       ir.Table[loopSet] // of a value: the loops that must be unrolled for it to be a constant
	loops       []plannedLoop
	open        []int // the loops around the walk's place, as indices into loops, outermost first
	demands     []demand
	calleeSizes ir.Table[int]
	stuck       ir.Table[bool] // arrays with an index that no unrolling makes a constant
}

// A loopSet has a bit for each depth of the loops around a place.
type loopSet uint16

// notConstant is the loopSet of a value that stays unknown whatever is unrolled.
const notConstant loopSet = 1 << 15

type plannedLoop struct {
	loop   ir.ID
	parent int // or -1
	trips  int
	size   int // its own instructions, without those of inner loops
	chosen bool
}

// A demand says that an array needs a loop unrolled.
type demand struct {
	array ir.ID
	loop  int
}

// wants reports whether an array needs a loop unrolled. The first question about a function's body makes the plan.
func (p *arrayPlan) wants(loop ir.ID, allowance *int) bool {
	m, body := p.m, loop
	for m.Op(m.Parent(body)) != spirv.OpFunction {
		body = m.Parent(body)
	}
	if body != p.function {
		p.function = body
		p.wanted.Clear(m)
		if hasIndexedArray(m, body) {
			p.plan(allowance)
		}
	}
	return p.wanted.Get(loop)
}

func hasIndexedArray(m *ir.Module, body ir.ID) bool {
	for v := range m.Inside(body) {
		if ir.IsAccessChain(m.Op(v)) && arrayOf(m, v) != ir.None && !allConstant(m, m.Args(v)[1:]) {
			return true
		}
	}
	return false
}

func allConstant(m *ir.Module, values []ir.ID) bool {
	return !slices.ContainsFunc(values, func(v ir.ID) bool { return !m.IsConstant(v) })
}

// arrayOf is the variable that an access chain leads into, if that is an invocation's own, is written, and is small enough for values.
func arrayOf(m *ir.Module, chain ir.ID) ir.ID {
	if class := m.StorageClass(chain); class != spirv.StorageClassFunction && class != spirv.StorageClassPrivate {
		return ir.None
	}
	root := m.Root(chain)
	if m.Op(root) != spirv.OpVariable || m.Has(root, ir.ReadOnly) || analysis.Leaves(m, m.Pointee(root)) > target.MostLeaves {
		return ir.None
	}
	return root
}

func (p *arrayPlan) plan(allowance *int) {
	m := p.m
	p.loops, p.open, p.demands = p.loops[:0], p.open[:0], p.demands[:0]
	p.needs.Clear(m)
	p.stuck.Clear(m)
	p.calleeSizes.Clear(m)
	p.other.Outside, p.other.SimulateUpTo = nil, target.MostLeaves
	p.code(p.function)

	order.Stable(p.demands, func(a, b demand) int { return int(a.array) - int(b.array) })
	for rest := p.demands; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].array == rest[0].array {
			n++
		}
		if !p.stuck.Get(rest[0].array) {
			p.choose(rest[:n], allowance)
		}
		rest = rest[n:]
	}
}

// choose takes the loops that one array needs, if the code that they add to those already chosen is within the budget.
func (p *arrayPlan) choose(demands []demand, allowance *int) {
	if len(p.loops)*len(p.demands) > target.MostPlannedPairs {
		return
	}
	// A long trip spends little of its time on the array, and its copies would need more registers than that saves.
	if slices.ContainsFunc(demands, func(d demand) bool { return p.loops[d.loop].size > target.LongestTripForArray }) {
		return
	}
	before := p.unrolledSize()
	var added []int
	for _, d := range demands {
		if !p.loops[d.loop].chosen {
			p.loops[d.loop].chosen = true
			added = append(added, d.loop)
		}
	}
	growth := p.unrolledSize() - before
	fits := growth <= min(target.LargestUnrolledForArray, *allowance)
	if fits {
		*allowance -= max(0, growth)
	}
	for _, i := range added {
		p.loops[i].chosen = fits
		p.wanted.Set(p.loops[i].loop, fits)
	}
}

// unrolledSize counts the instructions in loops once the chosen ones are unrolled, before any folds.
func (p *arrayPlan) unrolledSize() (size int) {
	for i := range p.loops {
		copies := 1
		for around := i; around >= 0; around = p.loops[around].parent {
			if p.loops[around].chosen {
				copies = min(copies*p.loops[around].trips, target.LargestLoopCopy)
			}
		}
		size += copies * p.loops[i].size
	}
	return size
}

// inlinedSize is what an instruction will be once it has been inlined, if it is a call.
func (p *arrayPlan) inlinedSize(v ir.ID, depth int) int {
	m := p.m
	if m.Op(v) != spirv.OpFunctionCall || depth > target.DeepestDeferred {
		return 1
	}
	callee := m.Arg(v, 0)
	if p.calleeSizes.Get(callee) == 0 {
		size := 1
		for inner := range m.Inside(callee) {
			size = min(size+p.inlinedSize(inner, depth+1), target.LargestLoopCopy)
		}
		p.calleeSizes.Set(callee, size)
	}
	return p.calleeSizes.Get(callee)
}

func (p *arrayPlan) needsOf(values ...ir.ID) (set loopSet) {
	for _, v := range values {
		if p.m.Parent(v) != ir.None {
			set |= p.needs.Get(v)
		} else if !p.m.IsConstant(v) {
			set |= notConstant
		}
	}
	return set
}

func (p *arrayPlan) code(region ir.ID) {
	m := p.m
	for v := m.Next(region); v != region; v = m.Next(v) {
		if len(p.open) > 0 {
			p.loops[p.open[len(p.open)-1]].size += p.inlinedSize(v, 0)
		}
		switch op := m.Op(v); {
		case op == ir.OpLoop:
			p.loop(v)
		case ir.IsConstruct(op):
			for _, inner := range m.Regions(v) {
				p.code(inner)
			}
		case op == ir.OpParam && m.Op(m.Parent(region)) == ir.OpLoop: // the loop has decided
		case ir.IsAccessChain(op):
			p.chain(v)
		case op == spirv.OpVariable:
			p.needs.Set(v, notConstant)
		case op < ir.OpRegion && m.Effects(v)&^ir.Guarded == 0:
			p.needs.Set(v, p.needsOf(m.Args(v)...))
		default:
			p.needs.Set(v, notConstant)
		}
	}
}

func (p *arrayPlan) chain(v ir.ID) {
	m := p.m
	base, indices := m.Arg(v, 0), m.Args(v)[1:]
	// What is loaded from a constant table is a constant if its indices are.
	if m.Op(base) == spirv.OpVariable && m.Has(base, ir.ReadOnly) && m.NumArgs(base) == 1 {
		p.needs.Set(v, p.needsOf(indices...))
		return
	}
	p.needs.Set(v, notConstant)
	array := arrayOf(m, v)
	if array == ir.None {
		return
	}
	// A vector that is a value can still be indexed at run time.
	if last := len(indices) - 1; last >= 0 && m.IsVector(analysis.TypeAt(m, m.Pointee(base), indices[:last])) {
		indices = indices[:last]
	}
	set := p.needsOf(indices...)
	if set&notConstant != 0 {
		p.stuck.Set(array, true)
		return
	}
	for ; set != 0; set &= set - 1 {
		p.demands = append(p.demands, demand{array, p.open[bits.TrailingZeros16(uint16(set))]})
	}
}

func (p *arrayPlan) loop(v ir.ID) {
	m, l, depth := p.m, &p.other, len(p.open)
	planned := plannedLoop{loop: v, parent: -1}
	if depth > 0 {
		planned.parent = p.open[depth-1]
	}
	whole := notConstant
	if depth < target.TallestNest && !forbidsUnrolling(m, v) {
		l.Analyze(v)
		planned.trips, whole = p.tripsOf(l)
		whole |= 1 << depth
	}
	body := m.Body(v)
	for i, param := 0, m.Next(body); m.Op(param) == ir.OpParam; i, param = i+1, m.Next(param) {
		set := whole | p.needsOf(m.Arg(body, i))
		if set&notConstant == 0 {
			set |= p.needsOfStep(l, i)
		}
		p.needs.Set(param, set)
	}
	p.open = append(p.open, len(p.loops))
	p.loops = append(p.loops, planned)
	p.code(body)
	p.open = p.open[:depth]
}

// tripsOf gives a loop's trips, and the loops around it that must be unrolled for them to be a constant.
func (p *arrayPlan) tripsOf(l *analysis.Loop) (int, loopSet) {
	// At each way out, all the elements that the trips have written meet those of the other ways. That is quadratic.
	if len(l.Leaves) > 1 && l.Max > target.MostTripsWithExits {
		return 0, notConstant
	}
	if l.Min == l.Max && l.Max <= target.MostLeaves {
		return int(max(1, l.TripCount())), 0
	}
	if !l.HasBound || l.Min == l.Max || l.Contains(l.Bound.End) {
		return 0, notConstant
	}
	// It runs between counters of the loops around it, as in "for j < i".
	set, trips := p.needsOf(l.Bound.End), 1
	for _, term := range l.Bound.Start.Terms() {
		if l.Contains(term.Value) {
			return 0, notConstant
		}
		set |= p.needsOf(term.Value)
	}
	for depth, around := range p.open {
		if set>>depth&1 != 0 {
			trips = max(trips, (p.loops[around].trips+1)/2)
		}
	}
	return trips, set
}

// needsOfStep says what it takes for a parameter that is a constant on one trip to be one on the next.
func (p *arrayPlan) needsOfStep(l *analysis.Loop, index int) (set loopSet) {
	m, param := p.m, l.Params[index]
	if counter := l.Counter(param); counter != nil && counter.Step.IsConst() {
		return 0
	}
	if len(l.Continues) != 1 {
		return notConstant
	}
	// Otherwise it must be one operation on itself and on values from outside, as in "stride *= 2".
	next := l.Origin(m.Arg(l.Continues[0], index))
	if m.Op(next) >= ir.OpRegion || m.Effects(next)&^ir.Guarded != 0 || !l.Contains(next) {
		return notConstant
	}
	for _, arg := range m.Args(next) {
		if !l.Contains(arg) {
			set |= p.needsOf(arg)
		} else if arg != param {
			return notConstant
		}
	}
	return set
}
