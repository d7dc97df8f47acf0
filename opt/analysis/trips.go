package analysis

import (
	"math/bits"
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// Unbounded is the number of trips where no bound is known.
const Unbounded = ^uint64(0)

// Trips counts the trips that a loop completes: how often it takes its back edge.
type Trips struct {
	// Limit is the test that gives the best count. Its If is None if no test does.
	Limit Test
	// Unless the loop is left another way, Limit lets it complete from Min to Max trips.
	Min, Max uint64
	// Ends says that the loop ends if its inner loops do.
	Ends bool
	// Bound describes Limit, if that compares an evolving integer with an invariant.
	Bound    Bound
	HasBound bool
}

// A Bound lets a loop go on while Counter compares with End. The step of Counter is a constant.
type Bound struct {
	Counter, End ir.ID
	Comparison
	Evolution
	// Wraps says that Counter may pass the end of its type without failing the comparison.
	Wraps bool
}

// Exact reports whether the loop always completes Max trips, and then leaves by Limit.
func (l *Loop) Exact() bool { return l.Min == l.Max && len(l.Leaves) == 1 && l.Limit.If != ir.None }

func (l *Loop) countTrips() {
	l.Trips = Trips{Max: Unbounded}
	if len(l.Continues) == 0 {
		l.Trips = Trips{Ends: true}
		return
	}
	for _, test := range l.Tests {
		t := l.tripsUntil(l.M.Arg(test.If, 0), test.LeaveWhen, target.DeepestCondition)
		t.Limit = test
		if t.betterThan(&l.Trips) {
			l.Trips = t
		}
	}
}

func (t *Trips) betterThan(other *Trips) bool {
	switch {
	case t.Max != other.Max:
		return t.Max < other.Max
	case t.Ends != other.Ends:
		return t.Ends
	}
	return t.HasBound && !other.HasBound
}

// tripsUntil counts the trips before a condition has the given value.
func (l *Loop) tripsUntil(condition ir.ID, leaveWhen bool, depth int) Trips {
	m := l.M
	condition = l.Origin(condition)
	switch op := m.Op(condition); {
	case depth == 0:
	case op == spirv.OpLogicalNot:
		return l.tripsUntil(m.Arg(condition, 0), !leaveWhen, depth-1)
	case op == spirv.OpLogicalOr && leaveWhen, op == spirv.OpLogicalAnd && !leaveWhen:
		// Either side is enough to leave.
		x, y := l.tripsUntil(m.Arg(condition, 0), leaveWhen, depth-1), l.tripsUntil(m.Arg(condition, 1), leaveWhen, depth-1)
		return Trips{Min: min(x.Min, y.Min), Max: min(x.Max, y.Max), Ends: x.Ends || y.Ends}
	}
	if b, ok := l.BoundOf(condition, !leaveWhen); ok {
		return l.tripsWithin(b)
	}
	if trips, ok := l.simulate(condition, leaveWhen); ok {
		return Trips{Min: trips, Max: trips, Ends: true}
	}
	return Trips{Max: Unbounded}
}

// BoundOf describes a condition, which has the given value while the bound holds, as a comparison of an
// evolving integer with an invariant.
func (l *Loop) BoundOf(condition ir.ID, holdsWhen bool) (b Bound, ok bool) {
	m := l.M
	c, ok := ComparisonOf(m.Op(condition))
	if !ok || !IsInt(m, m.Arg(condition, 0)) {
		return b, false
	}
	if !holdsWhen {
		c = c.Not()
	}
	for side := range 2 {
		b = Bound{Counter: m.Arg(condition, side), End: m.Arg(condition, 1-side), Comparison: c, Wraps: true}
		b.Evolution, ok = l.Evolution(b.Counter)
		if ok && b.Step.IsConst() && b.Step.Const != 0 && l.Invariant(b.End) {
			return b, true
		}
		c = c.Swapped()
	}
	return b, false
}

// Approaches reports whether the counter moves toward the end of an inequality.
func (b *Bound) Approaches() bool {
	return !b.IsEquality() && (b.Holds&Less != 0) == (b.Step.Const > 0)
}

// HasFormula reports whether the trips follow from the distance between the start and the end: the counter approaches
// the end of an inequality, or cannot step over that of a "!=".
func (b *Bound) HasFormula() bool {
	return b.Approaches() || b.Holds == Less|Greater && b.Stride() == 1
}

// Stride is the size of the step.
func (b *Bound) Stride() int64 { return max(b.Step.Const, -b.Step.Const) }

func (l *Loop) tripsWithin(b Bound) Trips {
	t := Trips{Max: Unbounded, HasBound: true}
	end := l.Linear(b.End)
	distance := end
	known := distance.Add(&b.Start, -1) && distance.IsConst()
	switch {
	case b.Start.IsConst() && end.IsConst(), known && b.IsEquality():
		if !b.Start.IsConst() {
			end = distance
		}
		t.Max = solve(&b, end.Const-distance.Const, end.Const)
		if t.Max != Unbounded {
			t.Min, t.Ends = t.Max, true
		}
	case b.Holds == Equal:
		t.Max, t.Ends = 1, true
	case b.IsEquality():
		t.Ends = b.Step.Const&1 != 0
	}
	if b.Approaches() && b.Step.Width <= 32 {
		l.boundByRanges(&t, &b, known, distance.Const)
	} else if b.Approaches() && b.Stride() == 1 && b.Holds&Equal == 0 {
		t.Ends, b.Wraps = true, false
	}
	t.Bound = b
	return t
}

// boundByRanges counts the trips of a counter that approaches its end, from what both may be.
func (l *Loop) boundByRanges(t *Trips, b *Bound, hasDistance bool, distance int64) {
	width := b.Step.Width
	start, end, domain := l.RangeOfLinear(&b.Start, b.Signed), l.Range(b.End, b.Signed), Domain(width, b.Signed)
	if b.Step.Const < 0 { // mirrored, it counts up
		start = Range{-start.Hi, -start.Lo}
		end = Range{-end.Hi, -end.Lo}
		domain = Range{-domain.Hi, -domain.Lo}
		distance = -distance
	}
	inclusive := b.Inclusive()
	b.Wraps = end.Hi+inclusive-1+b.Stride() > domain.Hi
	if b.Wraps || t.Ends {
		return
	}
	trips := func(gap int64) uint64 { return uint64(max(0, gap+inclusive+b.Stride()-1) / b.Stride()) }
	t.Ends = true
	t.Min = trips(end.Lo - start.Hi)
	t.Max = trips(end.Hi - start.Lo)
	if hasDistance && distance >= 0 {
		// The end is start + distance, unless that wrapped, which leaves it behind the start.
		t.Max = min(t.Max, trips(distance))
		if start.Hi+distance <= domain.Hi {
			t.Min = t.Max
		}
	}
}

// solve is the first k for which start + k*step fails the bound's comparison with end.
func solve(b *Bound, start, end int64) uint64 {
	mask, step := sem.Mask(b.Step.Width), b.Step.Const
	x, n := uint64(start)&mask, uint64(end)&mask
	switch {
	case b.Holds == Equal && x == n:
		return 1
	case b.Holds == Equal:
		return 0
	case b.IsEquality():
		return divideModulo((n-x)&mask, uint64(step)&mask, mask)
	case b.Signed: // which orders the same as unsigned with the sign bit flipped
		x ^= sem.SignBit(b.Step.Width)
		n ^= sem.SignBit(b.Step.Width)
	}
	if b.Holds&Greater != 0 { // mirrored, it goes on while it is below
		x, n, step = mask-x, mask-n, -step
	}
	if b.Holds&Equal != 0 {
		if n == mask {
			return Unbounded
		}
		n++
	}
	var trips uint64
	for range target.MostWraps {
		if x >= n {
			return trips
		}
		k := (n-x-1)/uint64(step) + 1
		if step < 0 {
			k = x/uint64(-step) + 1
		}
		trips += k
		if trips < k { // the count has overflowed
			break
		}
		x = (x + k*uint64(step)) & mask
	}
	return Unbounded
}

// divideModulo is the least k with k*step = distance, modulo mask+1.
func divideModulo(distance, step, mask uint64) uint64 {
	twos := bits.TrailingZeros64(step)
	if bits.TrailingZeros64(distance) < twos {
		return Unbounded
	}
	odd := step >> twos
	inverse := odd
	for range 5 { // Newton's method doubles the correct bits each time
		inverse *= 2 - odd*inverse
	}
	return (distance >> twos) * inverse & (mask >> twos)
}

// Steady reports whether a bound's counter moves one way for as long as the loop runs, without wrapping.
func (l *Loop) Steady(b *Bound) bool {
	if own := &l.Bound; l.HasBound && !own.Wraps && (own.Signed == b.Signed || b.IsEquality()) &&
		own.Start.Equal(&b.Start) && own.Step.Equal(&b.Step) {
		return true
	}
	if b.Step.Width > 32 || l.Max > 1<<32 {
		return false
	}
	travel := Range{0, int64(l.Max)}.times(exactly(b.Step.Const))
	if b.IsEquality() {
		return travel.Within(Range{1 - 1<<b.Step.Width, 1<<b.Step.Width - 1})
	}
	return l.RangeOfLinear(&b.Start, b.Signed).plus(travel).Within(Domain(b.Step.Width, b.Signed))
}

// TripsWhile is the number of trips for which a bound holds at first, if that is a constant.
func (l *Loop) TripsWhile(b Bound) (trips uint64, ok bool) {
	t := l.tripsWithin(b)
	return t.Max, t.Min == t.Max
}

// LimitCondition is the condition of the limiting test, or None.
func (l *Loop) LimitCondition() ir.ID {
	if l.Limit.If == ir.None {
		return ir.None
	}
	return l.M.Arg(l.Limit.If, 0)
}

// TestsFirst reports whether nothing comes before the limiting test but what that test needs.
func (l *Loop) TestsFirst() bool {
	m := l.M
	if m.Parent(l.Limit.If) != l.Body {
		return false
	}
	last := m.Terminator(l.Body)
	for v := m.AfterJoins(l.Body); v != l.Limit.If; v = m.Next(v) {
		if m.Op(v) >= ir.OpRegion && m.Op(v) != ir.OpResult && !l.isTest(v) || m.Op(v) < ir.OpRegion && m.Effects(v)&ir.Lasting != 0 ||
			m.Op(last) == ir.OpExit && slices.Contains(m.Args(last), v) {
			return false
		}
	}
	return true
}

func (l *Loop) isTest(v ir.ID) bool {
	return slices.ContainsFunc(l.Tests, func(t Test) bool { return t.If == v })
}

// ExpectedTrips is how many trips the cost model assumes. It is at least one.
func (l *Loop) ExpectedTrips() float64 {
	trips := l.TripCount()
	if l.Min != l.Max {
		trips = min(trips, target.UnknownTrips)
	}
	return float64(max(trips, 1))
}

// TripCount is Max as people count: the trip that leaves counts too, if it has done any work by then.
func (l *Loop) TripCount() uint64 {
	if l.Max == Unbounded || l.TestsFirst() {
		return l.Max
	}
	return l.Max + 1
}
