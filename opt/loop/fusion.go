package loop

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The fuser joins a loop with the next one in its region.
//
//	loop { A1; test; A2 }; loop { B1; test; B2 }  =>  loop { A1; B1; test; A2; B2 }
type fuser struct {
	*site
	wholeLoop
	secondAccesses []analysis.Access
	// What stands between the loops must go before the first, or behind the second.
	before, behind []ir.ID
}

// findSecond analyses the next loop of the region, and reports whether there is one.
func (f *fuser) findSecond() bool {
	m := f.m
	region, next := m.Parent(f.l.ID), m.Next(f.l.ID)
	for next != region && m.Op(next) != ir.OpLoop {
		next = m.Next(next)
	}
	if next != region {
		f.other.Analyze(next)
	}
	return next != region
}

func (f *fuser) start() reason {
	f.wholeLoop.start()
	return "no loop follows it"
}

func (f *fuser) next() bool { return f.wholeLoop.next() && f.findSecond() }

// pays accepts a fused loop that fits as many waves as the dearer of the two did. It saves only a counter and a branch.
func (f *fuser) pays() reason {
	if !f.sameTrips() {
		return differentTrips
	}
	if f.l.Exact() && f.l.Max <= target.MostTripsDriversUnroll && f.l.Size+f.other.Size > target.SmallUnrolled/2 {
		return "a driver may unroll each of the two, but not one that is twice as large"
	}
	apart, together := f.liveApartAndTogether()
	if target.Waves(together.Vector) < target.Waves(apart.Vector) {
		return reason("about " + strconv.Itoa(together.Vector) + " registers would be live, so that fewer waves would fit")
	}
	return ""
}

const differentTrips reason = "the next loop is not known to have the same trip count"

func (f *fuser) legal() reason {
	first, second := &f.l, &f.other
	if why := obstacleToReordering(first); why != "" {
		return why
	}
	if why := obstacleToReordering(second); why != "" {
		return "of the next loop: " + why
	}
	if !f.sameTrips() {
		return differentTrips
	}
	if why := f.clearBetween(); why != "" {
		return why
	}
	if why := f.obstacleInMemory(); why != "" {
		return why
	}
	return f.obstacleInRegisters()
}

func (f *fuser) copies() int { return 0 }

func (f *fuser) apply() (string, reason) {
	m, first, second := f.m, &f.l, &f.other
	f.c.Remark(string(Fuse), second.ID, true, "fused into the loop before it")
	for _, v := range f.before {
		m.Move(v, m.AfterJoins(v), first.ID)
	}
	end := m.AfterJoins(second.ID)
	for _, v := range f.behind {
		m.Move(v, m.AfterJoins(v), end)
	}
	f.join()
	first.Analyze(first.ID)
	f.mergeCounters(false)
	// The fused loop may take in the next one too, and its inner loops are neighbours now.
	f.enqueue(first.ID)
	f.enqueueInside(first.Body)
	return "fused with the next loop", ""
}

// obstacleToReordering says why the trips of a loop cannot be interleaved with other work, or is empty.
func obstacleToReordering(l *analysis.Loop) reason {
	m := l.M
	switch {
	case l.Effects&ir.Ordered != 0:
		return "it has barriers, atomics, image writes or other effects that must keep their order"
	case l.Effects&ir.Convergent != 0:
		return "it has convergent operations"
	case len(l.Leaves) != 1 || !m.IsExitTo(l.Leaves[0], l.ID):
		return "it has more ways out than one break"
	case !l.Ends || m.Parent(l.Limit.If) != l.Body || !m.IsBareExit(l.Limit.Leaving):
		return "its trips cannot be counted"
	case passesOpaqueValue(l):
		return passesOpaque
	}
	return ""
}

func (f *fuser) sameTrips() bool {
	first, second := &f.l, &f.other
	if first.Exact() && second.Exact() {
		return first.Max == second.Max
	}
	a, b := &first.Bound, &second.Bound
	if !first.HasBound || !second.HasBound || a.Comparison != b.Comparison || !a.Step.Equal(&b.Step) {
		return false
	}
	endA, endB := first.Linear(a.End), second.Linear(b.End)
	starts, sameStart := f.aliasing.Difference(&a.Start, &b.Start)
	ends, sameEnd := f.aliasing.Difference(&endA, &endB)
	return sameStart && sameEnd && starts == 0 && ends == 0
}

// summary is the effects of an instruction or construct, and whether it uses any of some values.
// An exit out of it counts as the worst effects.
func (f *fuser) summary(root ir.ID, values []ir.ID) (effects ir.Effects, uses bool) {
	m := f.m
	look := func(v ir.ID) {
		switch op := m.Op(v); {
		case op == ir.OpExit && !m.Contains(root, m.Target(v)):
			effects |= ir.Anything
		case ir.IsOperation(op):
			effects |= m.Effects(v)
		}
		uses = uses || slices.ContainsFunc(m.Args(v), func(arg ir.ID) bool { return slices.Contains(values, arg) })
	}
	look(root)
	if ir.IsConstruct(m.Op(root)) {
		for v := range m.Inside(root) {
			look(v)
		}
	}
	return effects, uses
}

// clearBetween sorts what stands between the loops into what can go before the first, and behind the second.
func (f *fuser) clearBetween() reason {
	m, first, second := f.m, &f.l, &f.other
	f.before, f.behind = f.before[:0], f.behind[:0]
	// The late values exist only once the first loop is over: its results, and all that must stay behind it.
	late, lateEffects := m.Joins(nil, first.ID), ir.Effects(0)
	for v := m.AfterJoins(first.ID); v != second.ID; v = m.AfterJoins(v) {
		effects, usesLate := f.summary(v, late)
		switch {
		case effects&(ir.Ordered|ir.Convergent) != 0 || len(late)+len(f.before) > target.FarthestFusion:
			return "the code between it and the next loop cannot be moved"
		case !usesLate && !f.interferes(v, effects, first) && !analysis.Conflict(effects, lateEffects):
			f.before = append(f.before, v)
		case f.interferes(v, effects, second):
			return "the code between it and the next loop must stay between them"
		default:
			f.behind = append(f.behind, v)
			late = m.Joins(append(late, v), v)
			lateEffects |= effects
		}
	}
	if _, usesLate := f.summary(second.ID, late); usesLate {
		return "the next loop needs this one's result"
	}
	return ""
}

// interferes reports whether an instruction or construct may touch what a loop does, with one of them writing.
func (f *fuser) interferes(v ir.ID, effects ir.Effects, l *analysis.Loop) bool {
	m := f.m
	if !analysis.Conflict(effects, l.Effects) {
		return false
	}
	if m.Op(v) != spirv.OpLoad && m.Op(v) != spirv.OpStore {
		return true
	}
	root := analysis.PathOf(m, m.Arg(v, 0)).Root
	f.accesses = l.Accesses(f.accesses[:0])
	return slices.ContainsFunc(f.accesses, func(a analysis.Access) bool {
		elsewhere := a.Path.Root != ir.None && a.Path.Root != root && f.aliasing.DistinctRoots(root, a.Path.Root)
		return analysis.Conflict(effects, a.Effects) && !elsewhere
	})
}

// obstacleInMemory looks for an access of the second loop that would come before one of the first that it must follow.
func (f *fuser) obstacleInMemory() reason {
	first, second := &f.l, &f.other
	f.findAccesses()
	f.secondAccesses = second.Accesses(f.secondAccesses[:0])
	if len(f.accesses)*len(f.secondAccesses) > target.MostAccessPairs {
		return "the loops have too many accesses to compare"
	}
	for i := range f.accesses {
		for j := range f.secondAccesses {
			a, b := &f.accesses[i], &f.secondAccesses[j]
			distance, dependent := f.aliasing.Distance(first, a, second, b)
			if !dependent {
				continue
			}
			// Within one trip the order changes only if b is before the test and a behind it.
			if distance.Hi > 0 || distance.Hi == 0 && !first.RunsOnLastTrip(a.Inst) && second.RunsOnLastTrip(b.Inst) {
				return describeDependence(a, b, "the next loop could then touch memory before this one is done with it")
			}
		}
	}
	return ""
}

// obstacleInRegisters applies the limit that the user gave with the flag.
func (f *fuser) obstacleInRegisters() reason {
	limit := f.policy.liveValues
	if limit == 0 {
		return ""
	}
	if _, together := f.liveApartAndTogether(); together.Values > limit {
		return reason("about " + strconv.Itoa(together.Values) + " values would be live, above the limit of " + strconv.Itoa(limit))
	}
	return ""
}

// liveApartAndTogether is the most that is live in either loop, and in the fused one. There, while one loop's work runs,
// the other's parameters and outside values stay live too.
func (f *fuser) liveApartAndTogether() (apart, together analysis.Registers) {
	var most, resting [2]analysis.Registers
	for i, l := range [2]*analysis.Loop{&f.l, &f.other} {
		most[i], resting[i] = f.registers(l.ID)
		for _, param := range l.Params {
			resting[i] = resting[i].Plus(f.divergenceNow().RegistersOf(param))
		}
	}
	return most[0].Max(most[1]), most[0].Plus(resting[1]).Max(most[1].Plus(resting[0]))
}

func describeDependence(a, b *analysis.Access, what reason) reason {
	if a.Path.Root != b.Path.Root && a.Path.Root != ir.None && b.Path.Root != ir.None {
		return what + ", because two buffers or pointers may alias"
	}
	return what
}

// join moves the second loop's parameters, header and body into the first.
func (f *fuser) join() {
	m, first, second := f.m, &f.l, &f.other
	latch, secondLatch := f.oneLatch(first, m.Next(first.Limit.If)), f.oneLatch(second, m.Next(second.Limit.If))
	for _, pair := range [...][2]ir.ID{{first.Body, second.Body}, {first.Leaves[0], second.Leaves[0]}, {latch, secondLatch}} {
		m.SetArgs(pair[0], slices.Concat(m.Args(pair[0]), m.Args(pair[1]))...)
	}
	header := m.AfterJoins(second.Body)
	m.Move(m.Next(second.Body), header, m.AfterJoins(first.Body))
	m.Move(header, second.Limit.If, first.Limit.If)
	m.Move(m.Next(second.Limit.If), secondLatch, latch)
	// WGSL would count all of the fused loop as divergent for one divergent continue in either part.
	for v := m.Next(first.Body); v != first.Body; v = m.Next(v) {
		if m.Op(v) == ir.OpBlock {
			m.At(v).Flags &^= ir.Continuing
		}
	}
	m.Remove(second.ID) // its results now follow the first's
	m.SetLits(first.Body, (m.Control(first.ID)|m.Control(second.ID))&spirv.LoopControlDontUnroll)
}
