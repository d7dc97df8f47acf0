package analysis

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An Access is an instruction of a loop that reads or writes memory.
type Access struct {
	Inst    ir.ID
	Effects ir.Effects
	// Path has no root unless the access is a plain load or store.
	Path Path
}

// Accesses appends those inside a loop, in program order.
func (l *Loop) Accesses(list []Access) []Access {
	m := l.M
	for v := range m.Inside(l.Body) {
		if !ir.IsOperation(m.Op(v)) {
			continue
		}
		access := Access{Inst: v, Effects: m.Effects(v)}
		if access.Effects&(ir.ReadsAny|ir.WritesAny) == 0 {
			continue
		}
		if (m.Op(v) == spirv.OpLoad || m.Op(v) == spirv.OpStore) && access.Effects&ir.Ordered == 0 && m.Pointee(m.Arg(v, 0)) != ir.None {
			access.Path = PathOf(m, m.Arg(v, 0))
		}
		list = append(list, access)
	}
	return list
}

// Conflict reports whether the order of two effects matters, as far as their memories tell.
func Conflict(a, b ir.Effects) bool {
	return a.Written()&(b|b.Written()) != 0 || b.Written()&a != 0 || a&b&ir.Ordered != 0
}

// Dependences finds on which trips two accesses touch the same memory. They may be in different loops.
type Dependences struct{ Aliasing }

// Distance bounds trip(a) - trip(b), over the pairs of trips on which a and b overlap and one writes.
// It reports false if there are none.
func (d Dependences) Distance(la *Loop, a *Access, lb *Loop, b *Access) (distance Range, dependent bool) {
	switch {
	case !Conflict(a.Effects, b.Effects):
		return Range{}, false
	case a.Path.Root == ir.None || b.Path.Root == ir.None:
		return anything, true
	case a.Path.Root != b.Path.Root:
		return anything, !d.DistinctRoots(a.Path.Root, b.Path.Root)
	case la.Contains(a.Path.Root) && d.M.Op(a.Path.Root) == spirv.OpVariable:
		return Range{}, true // each trip has a variable of its own
	case la.Contains(a.Path.Root):
		return anything, true
	}
	distance = Range{-tripLimit(lb), tripLimit(la)}
	x, y, container := a.Path.Indices(), b.Path.Indices(), d.M.Pointee(a.Path.Root)
	for i := range min(len(x), len(y)) {
		if i == 0 && d.MayRepeat(a.Path.Root) && (x[0] != y[0] || la.Contains(x[0])) {
			return anything, true
		}
		if la.follows(a, x[i], container) && lb.follows(b, y[i], container) {
			r := d.subscripts(la, la.subscript(a, x[i]), lb, lb.subscript(b, y[i]))
			distance = Range{max(distance.Lo, r.Lo), min(distance.Hi, r.Hi)}
			if distance.Lo > distance.Hi {
				return distance, false
			}
		}
		member, _ := d.M.Bits(x[i])
		container = d.M.Part(container, uint32(member))
	}
	return distance, true
}

func tripLimit(l *Loop) int64 { return int64(min(l.Max, rangeLimit)) }

// follows reports whether an index names the element that its value says.
func (l *Loop) follows(a *Access, index, container ir.ID) bool {
	if !IsInt(l.M, index) || l.M.Width(l.M.Type(index)) != 32 {
		return false
	}
	if !a.Path.Clamped {
		return true
	}
	s := l.subscript(a, index)
	trips := tripLimit(l)
	if !l.RunsOnLastTrip(a.Inst) {
		trips = max(0, trips-1)
	}
	span := exactly(s.fixed.Const).plus(s.slack).plus(Range{0, trips}.times(exactly(s.step)))
	for _, t := range s.fixed.Terms() {
		span = span.plus(l.varying(t.Value, a.Inst).times(exactly(t.Factor)))
	}
	return span.Within(Range{0, int64(l.M.Count(container)) - 1})
}

// RunsOnLastTrip reports whether an instruction may come before the limiting test.
func (l *Loop) RunsOnLastTrip(v ir.ID) bool {
	m := l.M
	if m.Parent(l.Limit.If) != l.Body {
		return true
	}
	for at := m.Next(l.Body); ; at = m.Next(at) {
		if m.Contains(at, v) {
			return true
		}
		if at == l.Limit.If {
			return false
		}
	}
}

// A subscript is an index on trip k: fixed + step*k + something within slack.
type subscript struct {
	fixed Linear
	step  int64
	slack Range
}

func (l *Loop) subscript(a *Access, index ir.ID) subscript {
	sum := l.Linear(index)
	s := subscript{fixed: Linear{Width: sum.Width, Const: sum.Const}}
	for _, t := range sum.Terms() {
		switch c := l.Counter(t.Value); {
		case c != nil && c.Step.IsConst() && s.fixed.count+c.Start.count <= maxTerms:
			s.fixed.Add(&c.Start, t.Factor)
			s.step = s.fixed.wrap(s.step + c.Step.Const*t.Factor)
		case l.Invariant(t.Value) && s.fixed.AddTerm(t.Value, t.Factor):
		default:
			s.slack = s.slack.plus(l.varying(t.Value, a.Inst).times(exactly(t.Factor)))
		}
	}
	// An index that wrapped around would have been out of range on the way, had it been used on every trip.
	travel := Range{0, tripLimit(l)}.times(exactly(s.step))
	if !travel.Within(Range{1 - 1<<32, 1<<32 - 1}) && l.M.Parent(a.Inst) != l.Body {
		s.slack = anything
	}
	return s
}

// varying bounds a value where it is used. It may be the counter of an inner or an outer loop.
func (l *Loop) varying(v, user ir.ID) Range {
	m := l.M
	if owner := m.Parent(m.Parent(v)); m.Op(v) == ir.OpParam && m.Op(owner) == ir.OpLoop && owner != l.ID {
		if l.inner == nil {
			l.inner = new(Loop)
		}
		l.inner.M = m
		l.inner.Analyze(owner)
		if c := l.inner.Counter(v); c != nil {
			return l.inner.CounterRange(c, l.inner.RunsOnLastTrip(user))
		}
	}
	return l.rangeOf(v, target.DeepestTermRange)
}

// CounterRange bounds a counter, either on all trips or only behind the limiting test.
func (l *Loop) CounterRange(c *Counter, onLastTrip bool) Range {
	if !c.Step.IsConst() || c.Step.Width > 32 || l.Max > 1<<32 {
		return anything
	}
	trips := int64(l.Max)
	if !onLastTrip {
		trips = max(0, trips-1)
	}
	b := &l.Bound
	signed := !l.HasBound || b.Signed
	r := l.RangeOfLinear(&c.Start, signed).plus(Range{0, trips}.times(exactly(c.Step.Const)))
	if onLastTrip || !l.HasBound || b.Wraps || !b.Approaches() || l.Origin(b.Counter) != c.Param || r == anything {
		return r
	}
	end, strict := l.Range(b.End, signed), 1-b.Inclusive()
	if c.Step.Const > 0 {
		return Range{r.Lo, max(r.Lo, min(r.Hi, end.Hi-strict))}
	}
	return Range{min(r.Hi, max(r.Lo, end.Lo+strict)), r.Hi}
}

// subscripts bounds the distance at which two subscripts are equal. An empty range means never.
func (d Dependences) subscripts(la *Loop, a subscript, lb *Loop, b subscript) Range {
	never := Range{1, 0}
	offset, ok := d.Difference(&b.fixed, &a.fixed)
	// a.step*ka - b.step*kb must lie in gap.
	gap := exactly(offset).plus(b.slack).plus(a.slack.times(exactly(-1)))
	if !ok || !gap.Within(Domain(31, true)) {
		return anything
	}
	if a.step == b.step && a.step != 0 { // strong SIV, and MIV where inner counters make the slack
		if a.step < 0 {
			gap, a.step = gap.times(exactly(-1)), -a.step
		}
		return Range{-floorDiv(-gap.Lo, a.step), floorDiv(gap.Hi, a.step)}
	}
	reach := Range{0, tripLimit(la)}.times(exactly(a.step)).plus(Range{0, tripLimit(lb)}.times(exactly(-b.step)))
	if reach.Within(Domain(31, true)) && (reach.Hi < gap.Lo || reach.Lo > gap.Hi) { // ZIV, and the bounds of the trips
		return never
	}
	divisor := gcd(a.step, b.step)
	if !reach.Within(Domain(31, true)) {
		divisor &= -divisor // the part that survives wrapping
	}
	if divisor > 1 && floorDiv(gap.Hi, divisor)*divisor < gap.Lo {
		return never
	}
	return anything
}

// Difference is x - y if that is a constant.
func (d Dependences) Difference(x, y *Linear) (int64, bool) {
	if x.Width != y.Width || x.count != y.count {
		return 0, false
	}
	matched := 0
terms:
	for _, s := range x.Terms() {
		for i, t := range y.Terms() {
			if matched>>i&1 == 0 && s.Factor == t.Factor && d.Equivalent(s.Value, t.Value, target.DeepestEqual) {
				matched |= 1 << i
				continue terms
			}
		}
		return 0, false
	}
	return x.wrap(x.Const - y.Const), true
}

// Equivalent reports whether two invariant values are computed alike.
func (d Dependences) Equivalent(x, y ir.ID, depth int) bool {
	m := d.M
	if x == y {
		return true
	}
	if depth == 0 || m.Op(x) != m.Op(y) || m.Type(x) != m.Type(y) || m.Parent(x) == ir.None || m.Op(x) >= ir.OpRegion ||
		m.Op(x) == spirv.OpVariable || m.Effects(x)&^ir.Guarded != 0 || m.At(x).Flags != m.At(y).Flags ||
		m.NumArgs(x) != m.NumArgs(y) || !slices.Equal(m.Lits(x), m.Lits(y)) {
		return false
	}
	for i, arg := range m.Args(x) {
		if !d.Equivalent(arg, m.Arg(y, i), depth-1) {
			return false
		}
	}
	return true
}

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

func gcd(a, b int64) int64 {
	for b != 0 {
		a, b = b, a%b
	}
	return max(a, -a)
}
