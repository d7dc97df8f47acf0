package scalar

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// deadCode removes what nothing observable needs: values, lanes of vectors, stores to variables that are never read, joins,
// and whole constructs. It starts from the instructions with lasting effects, marks all that they need, and drops the rest.
type deadCode struct {
	m     *ir.Module
	needs ir.Table[liveness]
	work  []ir.ID // instructions of which more lanes have become needed
	loops []ir.ID
	loop  analysis.Loop
	left  remains

	// diamonds are the Ifs that are left, inner first, to which only the ends of both arms exit.
	diamonds []ir.ID
}

type liveness struct {
	lanes laneSet // that are needed
	index uint16  // of a join among its label's
	// link leads from a label through the exits to it, from a variable through the stores to it, and from a join to its label.
	link ir.ID
	// same is, for a join that always gets one value from outside its construct, that value.
	same ir.ID
}

// remains describe a function after dead code removal.
type remains struct {
	constructs, variables, loops int
	aggregateLoads               int
	// forwarded says that some values became copies, so that a sweep may fold their users.
	forwarded bool
}

// function cleans one function.
func (d *deadCode) function(c *pass.Context, f ir.ID, deleteLoops bool) remains {
	m := c.M
	d.m, d.loop.M, d.left = m, m, remains{}
	d.loops, d.diamonds = d.loops[:0], d.diamonds[:0]
	d.needs.Clear(m)
	body := m.Body(f)
	d.findRoots(body)
	d.propagate()
	// A loop that may never end is observable, even if it computes nothing.
	for _, loop := range d.loops {
		if !d.live(loop) && !(deleteLoops && c.Selects(loop) && d.ends(loop)) {
			d.need(loop, allLanes)
			d.propagate()
		}
	}
	for _, loop := range d.loops {
		if !d.live(loop) {
			c.Remark("loop-simplify", loop, true, "deleted, since it ends and nothing needs what it computes")
		}
	}
	d.clean(body, m.AfterJoins(body))
	return d.left
}

func (d *deadCode) ends(loop ir.ID) bool {
	d.loop.Analyze(loop)
	return d.loop.Ends
}

// mayRunForever reports whether the function that was cleaned last has a loop that is not known to end.
func (d *deadCode) mayRunForever(f ir.ID) bool {
	for _, loop := range d.loops {
		if d.m.Contains(f, loop) && !d.ends(loop) {
			return true
		}
	}
	return false
}

func (d *deadCode) live(v ir.ID) bool { return d.needs.Get(v).lanes != 0 }

func (d *deadCode) link(v ir.ID) ir.ID { return d.needs.Get(v).link }

// addLink puts an exit or a store at the front of its label's or variable's list.
func (d *deadCode) addLink(head, v ir.ID) {
	d.needs.At(v).link = d.link(head)
	d.needs.At(head).link = v
}

func (d *deadCode) need(v ir.ID, lanes laneSet) {
	if entry := d.needs.At(v); lanes&^entry.lanes != 0 && d.m.Parent(v) != ir.None {
		entry.lanes |= lanes
		d.work = append(d.work, v)
	}
}

// findRoots links the exits and stores of a region, and needs what has effects.
func (d *deadCode) findRoots(region ir.ID) {
	m := d.m
	m.At(region).Flags |= ir.Open
	label, index := region, uint16(0) // of the next join
	for v := m.Next(region); v != region; v = m.Next(v) {
		switch op := m.Op(v); {
		case op == ir.OpParam || op == ir.OpResult:
			d.needs.Set(v, liveness{index: index, link: label})
			index++
			if op == ir.OpResult {
				d.findSame(v)
			}
		case ir.IsConstruct(op):
			d.findInConstruct(v)
			label, index = v, 0
		case op == ir.OpExit && m.Op(m.Target(v)) == spirv.OpFunction:
			d.need(v, allLanes)
		case op == ir.OpExit:
			d.addLink(m.Target(v), v)
		default:
			if effects := m.Effects(v); effects&ir.Lasting != 0 {
				d.needLasting(v, effects)
			}
		}
	}
	m.At(region).Flags &^= ir.Open
}

// needLasting needs an instruction that has a lasting effect. A store to a local variable is needed only if the variable is.
func (d *deadCode) needLasting(v ir.ID, effects ir.Effects) {
	m := d.m
	if m.Op(v) == spirv.OpStore && effects&ir.Ordered == 0 {
		if root := m.Root(m.Arg(v, 0)); m.Op(root) == spirv.OpVariable && m.Parent(root) != ir.None {
			d.addLink(root, v)
			return
		}
	}
	d.need(v, allLanes)
}

func (d *deadCode) findInConstruct(v ir.ID) {
	m := d.m
	for _, region := range m.Regions(v) {
		d.findRoots(region)
	}
	if m.Op(v) == ir.OpLoop {
		d.loops = append(d.loops, v)
		for param := m.Next(m.Body(v)); m.Op(param) == ir.OpParam; param = m.Next(param) {
			d.findSame(param)
		}
	}
}

// origin sees through the joins that always get one value.
func (d *deadCode) origin(v ir.ID) ir.ID {
	for d.needs.Get(v).same != ir.None {
		v = d.needs.Get(v).same
	}
	return v
}

// findSame notices a join to which every edge passes one value that is in scope there, or else the join itself.
func (d *deadCode) findSame(join ir.ID) {
	m := d.m
	label, index := d.link(join), int(d.needs.Get(join).index)
	only := ir.None
	if m.Op(label) == ir.OpRegion {
		only = d.origin(m.Arg(label, index))
	}
	for exit := d.link(label); exit != ir.None; exit = d.link(exit) {
		if arg := d.origin(m.Arg(exit, index)); only == ir.None {
			only = arg
		} else if arg != only && arg != join {
			return
		}
	}
	if region := m.Parent(only); (region == ir.None || m.Has(region, ir.Open)) && !m.Has(join, ir.NonUniform) {
		d.needs.At(join).same = only
	}
}

func (d *deadCode) propagate() {
	m := d.m
	lastParent := ir.None
	for len(d.work) > 0 {
		v := d.work[len(d.work)-1]
		d.work = d.work[:len(d.work)-1]
		if parent := m.Parent(v); parent != lastParent {
			d.need(parent, allLanes)
			lastParent = parent
		}
		switch op := m.Op(v); {
		case op == spirv.OpVariable:
			d.needOperandsWhole(v)
			d.needLinked(v)
		case ir.IsOperation(op):
			d.needOperands(v, d.needs.Get(v).lanes)
		case op == ir.OpParam || op == ir.OpResult:
			d.needIncoming(v)
		case op == ir.OpExit && m.Op(m.Target(v)) == spirv.OpFunction:
			d.needOperandsWhole(v)
		case ir.IsConstruct(op):
			// Each exit decides what runs next, so all are needed. Their arguments are needed only through the joins.
			d.needOperandsWhole(v)
			d.needLinked(v)
			for _, region := range m.Regions(v) {
				d.needLinked(region)
			}
		}
	}
}

func (d *deadCode) needOperandsWhole(v ir.ID) {
	for _, arg := range d.m.Args(v) {
		d.need(arg, allLanes)
	}
}

func (d *deadCode) needLinked(head ir.ID) {
	for v := d.link(head); v != ir.None; v = d.link(v) {
		d.need(v, allLanes)
	}
}

// needIncoming needs what each edge passes to a join.
func (d *deadCode) needIncoming(join ir.ID) {
	m, entry := d.m, d.needs.Get(join)
	label, index := entry.link, int(entry.index)
	switch {
	case entry.same != ir.None:
		d.need(entry.same, entry.lanes)
		return
	case m.Op(label) != ir.OpRegion:
		d.need(label, allLanes)
	case m.Op(m.Parent(label)) == spirv.OpFunction:
		return
	default:
		d.need(m.Arg(label, index), entry.lanes)
	}
	for exit := d.link(label); exit != ir.None; exit = d.link(exit) {
		d.need(m.Arg(exit, index), entry.lanes)
	}
}

// clean removes the dead instructions of a region, from v on.
func (d *deadCode) clean(region, v ir.ID) {
	m := d.m
	for v != region {
		next := m.Next(v)
		switch op := m.Op(v); {
		case ir.IsConstruct(op):
			next = d.cleanConstruct(v)
		case next == region: // the terminator stays
		case !d.live(v):
			m.Remove(v)
		case op == spirv.OpVariable:
			d.left.variables++
		case op == spirv.OpLoad && m.IsAggregate(m.Type(v)):
			d.left.aggregateLoads++
		case op >= spirv.OpVectorShuffle && op <= spirv.OpCompositeInsert:
			d.dropLanes(v)
		}
		v = next
	}
}

func (d *deadCode) cleanConstruct(v ir.ID) (next ir.ID) {
	m := d.m
	next = d.cleanJoins(v)
	if !d.live(v) {
		m.Remove(v)
		return next
	}
	d.left.constructs++
	if m.Op(v) == ir.OpLoop {
		d.left.loops++
	}
	for _, region := range m.Regions(v) {
		d.clean(region, d.cleanJoins(region))
	}
	if m.Op(v) == ir.OpIf {
		if ends := analysis.ArmEnds(m, v); d.link(v) == ends[1] && d.link(ends[1]) == ends[0] && d.link(ends[0]) == ir.None {
			d.diamonds = append(d.diamonds, v)
		}
	}
	return next
}

// cleanJoins removes a label's needless joins with their arguments, and returns what followed the joins.
func (d *deadCode) cleanJoins(label ir.ID) (end ir.ID) {
	m := d.m
	end = m.AfterJoins(label)
	if m.Next(label) == end {
		return end
	}
	if m.Op(label) == ir.OpRegion {
		d.dropArguments(label, label)
	}
	for exit := d.link(label); exit != ir.None; exit = d.link(exit) {
		d.dropArguments(exit, label)
	}
	for join := m.Next(label); m.IsJoin(join); {
		next := m.Next(join)
		if !d.live(join) {
			m.Remove(join)
		} else if same := d.needs.Get(join).same; same != ir.None {
			m.Remove(join)
			m.Become(join, same)
			m.InsertBefore(end, join)
			d.left.forwarded = true
		}
		join = next
	}
	return end
}

func (d *deadCode) dropArguments(edge, label ir.ID) {
	m := d.m
	args, kept, join := m.Args(edge), 0, m.Next(label)
	for _, arg := range args {
		if entry := d.needs.Get(join); entry.lanes != 0 && entry.same == ir.None {
			args[kept] = arg
			kept++
		}
		join = m.Next(join)
	}
	m.TruncateArgs(edge, kept)
}
