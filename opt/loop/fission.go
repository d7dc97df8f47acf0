package loop

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A goal is a store or a result: something that a loop is run for. A set of goals is a mask.
type goal struct {
	store  ir.ID
	result int // its index, if there is no store
}

// fission splits a loop in two that share only its counters.
//
//	loop { A; B }  =>  loop { A }; loop { B }
func (e *Engine) fission() bool {
	m, l := e.m, &e.l
	limit := e.registerLimit()
	if l.Size <= limit && !e.forced() {
		return e.decline("few enough values are live")
	}
	if live, _ := e.pressure.Of(m, l.ID); live <= limit {
		return e.decline(strconv.Itoa(live) + " values are live, which is within the limit of " + strconv.Itoa(limit))
	}
	if reason := obstacleToReordering(l); reason != "" {
		return e.decline(reason)
	}
	e.reloadStored()
	e.accesses = l.Accesses(e.accesses[:0])
	goals := e.goals()
	if len(goals) > 64 || len(e.accesses)*len(e.accesses) > mostAccessPairs {
		return e.decline("the loop has too many accesses to compare")
	}
	serves := e.slice(goals)
	firstPart, reason := e.chooseCut(e.groups(goals, serves), serves)
	if firstPart == 0 {
		return e.decline(reason)
	}
	if !e.mayCopy(1) {
		return false
	}
	keepHints(m, l.ID, unrollWishes)
	e.cloner.Reset(m)
	clone := e.cloner.Construct(l.ID, l.ID)
	results := m.Joins(nil, clone)
	for i, g := range goals {
		switch inFirst := firstPart>>i&1 != 0; {
		case g.store != ir.None && inFirst:
			m.Remove(g.store)
		case g.store != ir.None:
			m.Remove(e.cloner.Get(g.store))
		case inFirst:
			m.Args(l.Leaves[0])[g.result] = results[g.result]
		}
	}
	return e.done("split into two loops")
}

// reloadStored undoes the forwarding of stores, since a later part can get its values only through memory.
// If the loop stays whole, the next sweep forwards them again.
func (e *Engine) reloadStored() {
	m, l := e.m, &e.l
	e.accesses = l.Accesses(e.accesses[:0])
	for _, a := range e.accesses {
		if m.Op(a.Inst) != spirv.OpStore || a.Path.Root == ir.None || m.Parent(a.Inst) != l.Body || len(m.Lits(a.Inst)) > 0 ||
			!e.isReadable(a.Path.Root) || len(e.accesses)*l.Size > 16*mostAccessPairs {
			continue
		}
		value, reloaded := m.Arg(a.Inst, 1), ir.None
		if !l.Contains(value) || m.IsJoin(value) || l.Invariant(value) {
			continue
		}
		if analysis.IsInt(m, value) {
			if _, follows := l.Evolution(value); follows {
				continue
			}
		}
		for v := m.Next(a.Inst); v != ir.None; v = m.Step(l.Body, v) {
			for i := slices.Index(m.Args(v), value); i >= 0; i = slices.Index(m.Args(v), value) {
				if reloaded == ir.None {
					reloaded, e.Dirty = m.Before(m.Next(a.Inst)).Emit(spirv.OpLoad, m.Type(value), m.Arg(a.Inst, 0)), true
				}
				m.Args(v)[i] = reloaded
			}
		}
	}
}

// isReadable reports whether a variable is read somewhere in the loop, or is of a class that always may be.
func (e *Engine) isReadable(root ir.ID) bool {
	class := e.m.StorageClass(root)
	return class == spirv.StorageClassFunction || class == spirv.StorageClassPrivate ||
		slices.ContainsFunc(e.accesses, func(a analysis.Access) bool { return a.Path.Root == root && e.m.Op(a.Inst) == spirv.OpLoad })
}

func (e *Engine) goals() (goals []goal) {
	for _, a := range e.accesses {
		if a.Effects&ir.WritesAny != 0 {
			goals = append(goals, goal{store: a.Inst})
		}
	}
	for i, arg := range e.m.Args(e.l.Leaves[0]) {
		if e.l.Contains(arg) && e.l.Counter(arg) == nil {
			goals = append(goals, goal{result: i})
		}
	}
	return goals
}

const allGoals = ^uint64(0)

// slice finds the goals that each instruction of the loop serves.
func (e *Engine) slice(goals []goal) map[ir.ID]uint64 {
	m, l := e.m, &e.l
	serves := map[ir.ID]uint64{}
	var work, exits []ir.ID
	need := func(v ir.ID, mask uint64) {
		if l.Contains(v) && mask&^serves[v] != 0 {
			serves[v] |= mask
			work = append(work, v)
		}
	}
	for i, g := range goals {
		if g.store != ir.None {
			need(g.store, 1<<i)
		} else {
			need(m.Arg(l.Leaves[0], g.result), 1<<i)
		}
	}
	need(l.Limit.If, allGoals)
	for v := range m.Inside(l.Body) {
		// What steers past other code, or may not end, stays in both loops.
		if m.Op(v) == ir.OpExit && m.Target(v) != m.Parent(m.Parent(v)) && !l.InInnerLoop(m.Target(v)) {
			need(m.Parent(v), allGoals)
		}
		if m.Op(v) == ir.OpLoop {
			if e.other.Analyze(v); !e.other.Ends {
				need(v, allGoals)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		mask := serves[v]
		need(m.Parent(v), mask)
		switch {
		case m.IsJoin(v):
			label, index := m.JoinIndex(v)
			if need(label, mask); m.Op(label) == ir.OpRegion {
				need(m.Arg(label, index), mask)
			}
			exits = m.Exits(exits[:0], label)
			for _, exit := range exits {
				need(m.Arg(exit, index), mask)
			}
		case m.Op(v) == ir.OpLoop:
			for inner := range m.Inside(v) {
				if m.Op(inner) == ir.OpExit {
					need(m.Parent(inner), mask)
				}
			}
		case m.Op(v) != ir.OpRegion:
			for _, arg := range m.Args(v) {
				need(arg, mask)
			}
		}
	}
	return serves
}

// groups joins the goals that share more than counters, addresses and the loop's control, in program order.
func (e *Engine) groups(goals []goal, serves map[ir.ID]uint64) []uint64 {
	m := e.m
	groups := make([]uint64, len(goals))
	for i := range groups {
		groups[i] = 1 << i
	}
	for v := range m.Inside(e.l.Body) {
		op, mask := m.Op(v), serves[v]
		shared := op == ir.OpParam && e.l.Counter(v) == nil || op == spirv.OpVariable || op == spirv.OpFunctionCall ||
			op < ir.OpRegion && analysis.Cost(m, v) > 2 && !analysis.IsInt(m, v)
		if !shared || mask == allGoals {
			continue
		}
		first, kept := -1, groups[:0]
		for _, group := range groups {
			if group&mask != 0 && first >= 0 {
				kept[first] |= group
				continue
			} else if group&mask != 0 {
				first = len(kept)
			}
			kept = append(kept, group)
		}
		groups = kept
	}
	return groups
}

// chooseCut is the legal set of first groups that is nearest to half of them.
func (e *Engine) chooseCut(groups []uint64, serves map[ir.ID]uint64) (best uint64, reason string) {
	reason = "all of the loop's work hangs together"
	bestDistance, first := len(groups)+1, uint64(0)
	for i := 1; i < len(groups); i++ {
		first |= groups[i-1]
		distance := max(2*i-len(groups), len(groups)-2*i)
		if distance >= bestDistance {
			continue
		}
		if obstacle := e.obstacleToCut(first, serves); obstacle != "" {
			reason = obstacle
		} else {
			best, bestDistance = first, distance
		}
	}
	return best, reason
}

// obstacleToCut looks for an access of the second loop that has to come before one of the first.
func (e *Engine) obstacleToCut(first uint64, serves map[ir.ID]uint64) string {
	m, l := e.m, &e.l
	for i := range e.accesses {
		late := &e.accesses[i]
		if late.Path.Root == ir.None && late.Effects&ir.WritesAny != 0 {
			return "the loop writes memory by other means than a store"
		}
		for j := range e.accesses {
			early := &e.accesses[j]
			if serves[late.Inst]&^first == 0 || serves[early.Inst]&first == 0 {
				continue
			}
			distance, dependent := e.aliasing.Distance(l, late, l, early)
			nested := l.InInnerLoop(late.Inst) || l.Contains(late.Path.Root) && m.Op(late.Path.Root) == spirv.OpVariable
			if dependent && (distance.Lo < 0 || distance.Lo == 0 && (i <= j || nested)) {
				return describeDependence(late, early, "a dependence runs from the later part back to the earlier")
			}
		}
	}
	return ""
}
