package loop

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// fuse joins a loop with the next one in its region.
//
//	loop { A1; test; A2 }; loop { B1; test; B2 }  =>  loop { A1; B1; test; A2; B2 }
func (e *Engine) fuse() bool {
	m, first, second := e.m, &e.l, &e.other
	region, next := m.Parent(first.ID), m.Next(first.ID)
	for next != region && m.Op(next) != ir.OpLoop {
		next = m.Next(next)
	}
	if next == region {
		return e.decline("no loop follows it")
	}
	if reason := obstacleToReordering(first); reason != "" {
		return e.decline(reason)
	}
	second.Analyze(next)
	if reason := obstacleToReordering(second); reason != "" {
		return e.decline("of the next loop: " + reason)
	}
	if !e.sameTrips() {
		return e.decline("the next loop is not known to have the same trip count")
	}
	up, down, reason := e.clearBetween()
	if reason == "" {
		reason = e.obstacleToFusion()
	}
	if reason != "" {
		return e.decline(reason)
	}
	e.c.Remark(e.name, second.ID, true, "fused into the loop before it")
	for _, v := range up {
		m.Move(v, m.AfterJoins(v), first.ID)
	}
	behind := m.AfterJoins(second.ID)
	for _, v := range down {
		m.Move(v, m.AfterJoins(v), behind)
	}
	e.join()
	first.Analyze(first.ID)
	e.mergeCounters(false)
	e.again(first.ID)
	e.findLoops(first.Body)
	return e.done("fused with the next loop")
}

// obstacleToReordering says why the trips of a loop cannot be interleaved with other work, or is empty.
func obstacleToReordering(l *analysis.Loop) string {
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

func (e *Engine) sameTrips() bool {
	first, second := &e.l, &e.other
	if first.Exact() && second.Exact() {
		return first.Max == second.Max
	}
	a, b := &first.Bound, &second.Bound
	if !first.HasBound || !second.HasBound || a.Comparison != b.Comparison || !a.Step.Equal(&b.Step) {
		return false
	}
	endA, endB := first.Linear(a.End), second.Linear(b.End)
	starts, sameStart := e.aliasing.Difference(&a.Start, &b.Start)
	ends, sameEnd := e.aliasing.Difference(&endA, &endB)
	return sameStart && sameEnd && starts == 0 && ends == 0
}

// summary is the effects of an instruction or construct, and whether it uses any of some values or leaves its region.
func (e *Engine) summary(root ir.ID, values []ir.ID) (effects ir.Effects, uses bool) {
	m := e.m
	look := func(v ir.ID) {
		switch op := m.Op(v); {
		case op == ir.OpExit && !m.Contains(root, m.Target(v)):
			effects |= ir.Anything
		case op < ir.OpRegion || op >= ir.OpCustom:
			effects |= m.Effects(v)
		}
		uses = uses || slices.ContainsFunc(m.Args(v), func(arg ir.ID) bool { return slices.Contains(values, arg) })
	}
	if look(root); ir.IsConstruct(m.Op(root)) {
		for v := range m.Inside(root) {
			look(v)
		}
	}
	return effects, uses
}

// clearBetween sorts what stands between the loops into what can go before the first, and behind the second.
func (e *Engine) clearBetween() (up, down []ir.ID, obstacle string) {
	const farthest = 256
	m, first, second := e.m, &e.l, &e.other
	late, lateEffects := m.Joins(nil, first.ID), ir.Effects(0)
	for v := m.AfterJoins(first.ID); v != second.ID; v = m.AfterJoins(v) {
		effects, uses := e.summary(v, late)
		switch {
		case effects&(ir.Ordered|ir.Convergent) != 0 || len(late)+len(up) > farthest:
			return nil, nil, "the code between it and the next loop cannot be moved"
		case !uses && !e.interferes(v, effects, first) && !analysis.Conflict(effects, lateEffects):
			up = append(up, v)
		case e.interferes(v, effects, second):
			return nil, nil, "the code between it and the next loop must stay between them"
		default:
			down, late, lateEffects = append(down, v), m.Joins(append(late, v), v), lateEffects|effects
		}
	}
	if _, uses := e.summary(second.ID, late); uses {
		return nil, nil, "the next loop needs this one's result"
	}
	return up, down, ""
}

// interferes reports whether an instruction or construct may touch what a loop does, with one of them writing.
func (e *Engine) interferes(v ir.ID, effects ir.Effects, l *analysis.Loop) bool {
	m := e.m
	if !analysis.Conflict(effects, l.Effects) {
		return false
	}
	if m.Op(v) != spirv.OpLoad && m.Op(v) != spirv.OpStore {
		return true
	}
	root := analysis.PathOf(m, m.Arg(v, 0)).Root
	e.accesses = l.Accesses(e.accesses[:0])
	return slices.ContainsFunc(e.accesses, func(a analysis.Access) bool {
		return analysis.Conflict(effects, a.Effects) && (a.Path.Root == ir.None || a.Path.Root == root || !e.aliasing.DistinctRoots(root, a.Path.Root))
	})
}

const mostAccessPairs = 1 << 14

func (e *Engine) obstacleToFusion() string {
	first, second := &e.l, &e.other
	e.accesses, e.accesses2 = first.Accesses(e.accesses[:0]), second.Accesses(e.accesses2[:0])
	if len(e.accesses)*len(e.accesses2) > mostAccessPairs {
		return "the loops have too many accesses to compare"
	}
	for i := range e.accesses {
		for j := range e.accesses2 {
			a, b := &e.accesses[i], &e.accesses2[j]
			distance, dependent := e.aliasing.Distance(first, a, second, b)
			if dependent && (distance.Hi > 0 || distance.Hi == 0 && !first.RunsOnLastTrip(a.Inst) && second.RunsOnLastTrip(b.Inst)) {
				return describeDependence(a, b, "the next loop could then touch memory before this one is done with it")
			}
		}
	}
	if limit := e.registerLimit(); limit > 0 {
		a, outsideA := e.pressure.Of(e.m, first.ID)
		b, outsideB := e.pressure.Of(e.m, second.ID)
		// Each loop's own work sees the other's parameters and outside values.
		if live := max(a+len(second.Params)+outsideB, b+len(first.Params)+outsideA); live > limit {
			return "about " + strconv.Itoa(live) + " values would be live, above the limit of " + strconv.Itoa(limit)
		}
	}
	return ""
}

func describeDependence(a, b *analysis.Access, what string) string {
	if a.Path.Root != b.Path.Root && a.Path.Root != ir.None && b.Path.Root != ir.None {
		return what + ", because two buffers or pointers may alias"
	}
	return what
}

func (e *Engine) join() {
	m, first, second := e.m, &e.l, &e.other
	latch, secondLatch := e.oneLatch(first, m.Next(first.Limit.If)), e.oneLatch(second, m.Next(second.Limit.If))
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
