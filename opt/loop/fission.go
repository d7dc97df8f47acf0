package loop

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The divider does fission: it splits a loop in two that share only its counters.
//
//	loop { A; B }  =>  loop { A }; loop { B }
type divider struct {
	*site
	wholeLoop
	goals     []goal
	serves    ir.Table[goalSet] // for each instruction of the loop, the goals that need it
	firstPart goalSet
}

// A goal is a store or a result: something that a loop is run for.
type goal struct {
	store  ir.ID
	result int // its index, if there is no store
}

// A goalSet has a bit for each goal.
type goalSet uint64

const (
	allGoals  = ^goalSet(0)
	mostGoals = 64
)

// pays accepts only a loop that would spill. Below that, what both halves repeat costs more than the waves that they gain.
func (d *divider) pays() reason {
	const fits = "its values fit in registers"
	if 4*d.l.Size < target.MostRegisters {
		return fits
	}
	if live, _ := d.registers(d.l.ID); live.Vector+target.SpareRegisters <= target.MostRegisters {
		return fits
	}
	return ""
}

func (d *divider) legal() reason {
	if limit := d.policy.liveValues; limit > 0 {
		if live, _ := d.registers(d.l.ID); live.Values <= limit {
			return reason(strconv.Itoa(live.Values) + " values are live, which is within the limit of " + strconv.Itoa(limit))
		}
	}
	if why := obstacleToReordering(&d.l); why != "" {
		return why
	}
	d.reloadStored()
	d.findAccesses()
	d.findGoals()
	if len(d.goals) > mostGoals || len(d.accesses)*len(d.accesses) > target.MostAccessPairs {
		return "the loop has too many accesses to compare"
	}
	d.slice()
	return d.chooseCut(d.groups())
}

func (d *divider) copies() int { return 1 }

// apply puts a copy of the loop in front, and takes each goal out of one of the two. Dead code removal does the rest.
func (d *divider) apply() (string, reason) {
	m, l := d.m, &d.l
	keepHints(m, l.ID, unrollWishes)
	d.cloner.Reset(m)
	results := m.Joins(nil, d.cloner.Construct(l.ID, l.ID))
	for i, g := range d.goals {
		switch inFirst := d.firstPart>>i&1 != 0; {
		case g.store != ir.None && inFirst:
			m.Remove(g.store)
		case g.store != ir.None:
			m.Remove(d.cloner.Get(g.store))
		case inFirst:
			m.Args(l.Leaves[0])[g.result] = results[g.result]
		}
	}
	return "split into two loops", ""
}

// reloadStored undoes the forwarding of stores, since a later part can get its values only through memory.
// If the loop stays whole, the next sweep forwards them again.
func (d *divider) reloadStored() {
	m, l := d.m, &d.l
	d.findAccesses()
	if len(d.accesses)*l.Size > 16*target.MostAccessPairs {
		return
	}
	for _, a := range d.accesses {
		isPlainStore := m.Op(a.Inst) == spirv.OpStore && a.Path.Root != ir.None && len(m.Lits(a.Inst)) == 0
		if isPlainStore && m.Parent(a.Inst) == l.Body && d.isReadable(a.Path.Root) && !d.bothPartsHave(m.Arg(a.Inst, 1)) {
			d.reloadAfter(a.Inst)
		}
	}
}

// bothPartsHave reports whether a value is known in any copy of the loop, with no work of its own.
func (d *divider) bothPartsHave(v ir.ID) bool {
	if !d.l.Contains(v) || d.m.IsJoin(v) || d.l.Invariant(v) {
		return true
	}
	if !analysis.IsInt(d.m, v) {
		return false
	}
	_, followsCounters := d.l.Evolution(v)
	return followsCounters
}

// reloadAfter makes the later users of a stored value load it.
func (d *divider) reloadAfter(store ir.ID) {
	m := d.m
	value, reloaded := m.Arg(store, 1), ir.None
	for v := m.Next(store); v != ir.None; v = m.Step(d.l.Body, v) {
		for i := slices.Index(m.Args(v), value); i >= 0; i = slices.Index(m.Args(v), value) {
			if reloaded == ir.None {
				reloaded = m.Before(m.Next(store)).Emit(spirv.OpLoad, m.Type(value), m.Arg(store, 0))
				d.needsSweep = true
			}
			m.Args(v)[i] = reloaded
		}
	}
}

// isReadable reports whether a variable is read somewhere in the loop, or is of a class that always may be.
func (d *divider) isReadable(root ir.ID) bool {
	class := d.m.StorageClass(root)
	return class == spirv.StorageClassFunction || class == spirv.StorageClassPrivate ||
		slices.ContainsFunc(d.accesses, func(a analysis.Access) bool { return a.Path.Root == root && d.m.Op(a.Inst) == spirv.OpLoad })
}

func (d *divider) findGoals() {
	d.goals = d.goals[:0]
	for _, a := range d.accesses {
		if a.Effects&ir.WritesAny != 0 {
			d.goals = append(d.goals, goal{store: a.Inst})
		}
	}
	for i, arg := range d.m.Args(d.l.Leaves[0]) {
		if d.l.Contains(arg) && d.l.Counter(arg) == nil {
			d.goals = append(d.goals, goal{result: i})
		}
	}
}

// slice finds the goals that each instruction of the loop serves.
func (d *divider) slice() {
	m, l := d.m, &d.l
	d.serves.Clear(m)
	var work, exits []ir.ID
	need := func(v ir.ID, mask goalSet) {
		if l.Contains(v) && mask&^d.serves.Get(v) != 0 {
			*d.serves.At(v) |= mask
			work = append(work, v)
		}
	}
	for i, g := range d.goals {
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
			d.other.Analyze(v)
			if !d.other.Ends {
				need(v, allGoals)
			}
		}
	}
	for len(work) > 0 {
		v := work[len(work)-1]
		work = work[:len(work)-1]
		mask := d.serves.Get(v)
		need(m.Parent(v), mask)
		switch {
		case m.IsJoin(v):
			label, index := m.JoinIndex(v)
			need(label, mask)
			if m.Op(label) == ir.OpRegion {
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
}

// groups joins the goals that share more than counters, addresses and the loop's control, in program order.
func (d *divider) groups() []goalSet {
	m := d.m
	groups := make([]goalSet, len(d.goals))
	for i := range groups {
		groups[i] = 1 << i
	}
	for v := range m.Inside(d.l.Body) {
		op, mask := m.Op(v), d.serves.Get(v)
		// Cheap arithmetic may be repeated in both loops. State and dear operations may not.
		shared := op == ir.OpParam && d.l.Counter(v) == nil || op == spirv.OpVariable || op == spirv.OpFunctionCall ||
			op < ir.OpRegion && d.isTooDearToRepeat(v)
		if !shared || mask == allGoals {
			continue
		}
		first, kept := -1, groups[:0]
		for _, group := range groups {
			switch {
			case group&mask == 0:
				kept = append(kept, group)
			case first < 0:
				first = len(kept)
				kept = append(kept, group)
			default:
				kept[first] |= group
			}
		}
		groups = kept
	}
	return groups
}

// isTooDearToRepeat lets integer arithmetic, which is mostly addresses, be done in both loops. A named fission may repeat loads too.
func (d *divider) isTooDearToRepeat(v ir.ID) bool {
	if op := d.m.Op(v); op == spirv.OpLoad || op == spirv.OpStore {
		return d.policy.asksCostModel
	}
	return d.m.Type(v) != ir.None && target.IsDear(d.m, v) && !analysis.IsInt(d.m, v)
}

// chooseCut sets firstPart to the legal set of first groups that is nearest to half of them.
func (d *divider) chooseCut(groups []goalSet) reason {
	why := reason("all of the loop's work hangs together")
	d.firstPart = 0
	bestDistance, first := len(groups)+1, goalSet(0)
	for i := 1; i < len(groups); i++ {
		first |= groups[i-1]
		distance := max(2*i-len(groups), len(groups)-2*i)
		if distance >= bestDistance {
			continue
		}
		if obstacle := d.obstacleToCut(first); obstacle != "" {
			why = obstacle
		} else {
			d.firstPart, bestDistance = first, distance
		}
	}
	if d.firstPart == 0 {
		return why
	}
	return ""
}

// obstacleToCut looks for an access of the second loop that has to come before one of the first.
func (d *divider) obstacleToCut(first goalSet) reason {
	m, l := d.m, &d.l
	for i := range d.accesses {
		late := &d.accesses[i]
		if late.Path.Root == ir.None && late.Effects&ir.WritesAny != 0 {
			return "the loop writes memory by other means than a store"
		}
		for j := range d.accesses {
			earlier := &d.accesses[j]
			if d.serves.Get(late.Inst)&^first == 0 || d.serves.Get(earlier.Inst)&first == 0 {
				continue
			}
			distance, dependent := d.aliasing.Distance(l, late, l, earlier)
			nested := l.InInnerLoop(late.Inst) || l.Contains(late.Path.Root) && m.Op(late.Path.Root) == spirv.OpVariable
			if dependent && (distance.Lo < 0 || distance.Lo == 0 && (i <= j || nested)) {
				return describeDependence(late, earlier, "a dependence runs from the later part back to the earlier")
			}
		}
	}
	return ""
}
