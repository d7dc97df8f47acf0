package scalar

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// DeadCode removes what nothing observable needs: values, lanes of vectors, stores to variables that are
// never read, joins, and whole constructs. While it runs, the low bits of a Mark are the lanes that are
// needed, and the high bits of a join's Mark are its index.
type DeadCode struct {
	m *ir.Module
	// link chains the exits of a label and the stores of a variable, and leads from a join to its label.
	link []ir.ID
	// same is, for a join that always gets one value from outside its construct, that value.
	same  []ir.ID
	work  []ir.ID
	loops []ir.ID
	// diamonds are the Ifs that are left, inner first, to which only the ends of both arms exit.
	diamonds []ir.ID
	loop     analysis.Loop
	left     Remains
}

// Remains describe a function after DeadCode.
type Remains struct {
	Constructs, Variables, Loops int
	// Forwarded says that some values became copies, so that a sweep may fold their users.
	Forwarded bool
}

const (
	allLanes   = 0xf
	indexShift = 4
)

// Function cleans one function.
func (d *DeadCode) Function(c *pass.Context, f ir.ID, deleteLoops bool) Remains {
	m := c.M
	d.m, d.loop.M, d.left, d.loops, d.diamonds = m, m, Remains{}, d.loops[:0], d.diamonds[:0]
	d.link, d.same = ir.Fit(m, d.link), ir.Fit(m, d.same)
	body := m.Body(f)
	d.findRoots(body)
	d.propagate()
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

func (d *DeadCode) ends(loop ir.ID) bool {
	d.loop.Analyze(loop)
	return d.loop.Ends
}

// MayRunForever reports whether the function that was cleaned last has a loop that is not known to end.
func (d *DeadCode) MayRunForever(f ir.ID) bool {
	for _, loop := range d.loops {
		if d.m.Contains(f, loop) && !d.ends(loop) {
			return true
		}
	}
	return false
}

func (d *DeadCode) live(v ir.ID) bool { return d.m.At(v).Mark&allLanes != 0 }

func (d *DeadCode) need(v ir.ID, lanes uint32) {
	if in := d.m.At(v); lanes&^in.Mark != 0 && in.Parent != ir.None {
		in.Mark |= lanes
		d.work = append(d.work, v)
	}
}

// findRoots clears the marks of a region, links its exits and stores, and needs what has effects.
func (d *DeadCode) findRoots(region ir.ID) {
	m := d.m
	m.At(region).Mark = 0
	m.At(region).Flags |= ir.Open
	label, index := region, uint32(0)
	for v := m.Next(region); v != region; v = m.Next(v) {
		in := m.At(v)
		in.Mark = 0
		switch op := in.Op; {
		case op == ir.OpParam || op == ir.OpResult:
			in.Mark, d.link[v], d.same[v] = index<<indexShift, label, ir.None
			if index++; op == ir.OpResult {
				d.findSame(v)
			}
		case ir.IsConstruct(op):
			d.findInConstruct(v)
			label, index = v, 0
		case op == ir.OpExit && m.Op(in.Type) != spirv.OpFunction:
			d.link[v], d.link[in.Type] = d.link[in.Type], v
		case op == spirv.OpVariable:
			d.link[v] = ir.None
		case op == ir.OpExit:
			d.need(v, allLanes)
		default:
			d.findEffects(v)
		}
	}
	m.At(region).Flags &^= ir.Open
}

func (d *DeadCode) findEffects(v ir.ID) {
	m := d.m
	effects := m.Effects(v)
	if effects&ir.Lasting == 0 {
		return
	}
	if m.Op(v) == spirv.OpStore && effects&ir.Ordered == 0 {
		if root := m.Root(m.Arg(v, 0)); m.Op(root) == spirv.OpVariable && m.Parent(root) != ir.None {
			d.link[v], d.link[root] = d.link[root], v
			return
		}
	}
	d.need(v, allLanes)
}

func (d *DeadCode) findInConstruct(v ir.ID) {
	m := d.m
	d.link[v] = ir.None
	for _, region := range m.Regions(v) {
		d.link[region] = ir.None
	}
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

func (d *DeadCode) origin(v ir.ID) ir.ID {
	for d.m.IsJoin(v) && d.same[v] != ir.None {
		v = d.same[v]
	}
	return v
}

func (d *DeadCode) findSame(join ir.ID) {
	m := d.m
	label, index := d.link[join], int(m.At(join).Mark>>indexShift)
	only := ir.None
	if m.Op(label) == ir.OpRegion {
		only = d.origin(m.Arg(label, index))
	}
	for exit := d.link[label]; exit != ir.None; exit = d.link[exit] {
		if arg := d.origin(m.Arg(exit, index)); only == ir.None {
			only = arg
		} else if arg != only && arg != join {
			return
		}
	}
	if region := m.Parent(only); (region == ir.None || m.Has(region, ir.Open)) && !m.Has(join, ir.NonUniform) {
		d.same[join] = only
	}
}

func (d *DeadCode) propagate() {
	m := d.m
	for len(d.work) > 0 {
		v := d.work[len(d.work)-1]
		d.work = d.work[:len(d.work)-1]
		in := m.At(v)
		d.need(in.Parent, allLanes)
		switch op := in.Op; {
		case op < ir.OpRegion && op != spirv.OpVariable || op >= ir.OpCustom:
			d.needOperands(v, in.Mark&allLanes)
		case op == ir.OpParam || op == ir.OpResult:
			d.needIncoming(v)
		case op == ir.OpExit:
			if m.Op(in.Type) == spirv.OpFunction {
				d.needAll(v)
			}
		case op == ir.OpRegion:
		default:
			d.needAll(v)
			d.needLinked(v)
			for i := 0; op != spirv.OpVariable && i < len(m.Regions(v)); i++ {
				d.needLinked(m.Region(v, i))
			}
		}
	}
}

func (d *DeadCode) needAll(v ir.ID) {
	for _, arg := range d.m.Args(v) {
		d.need(arg, allLanes)
	}
}

func (d *DeadCode) needLinked(v ir.ID) {
	for v = d.link[v]; v != ir.None; v = d.link[v] {
		d.need(v, allLanes)
	}
}

func (d *DeadCode) needIncoming(join ir.ID) {
	m, label := d.m, d.link[join]
	index, lanes := int(m.At(join).Mark>>indexShift), m.At(join).Mark&allLanes
	switch {
	case d.same[join] != ir.None:
		d.need(d.same[join], lanes)
		return
	case m.Op(label) != ir.OpRegion:
		d.need(label, allLanes)
	case m.Op(m.Parent(label)) == spirv.OpFunction:
		return
	default:
		d.need(m.Arg(label, index), lanes)
	}
	for exit := d.link[label]; exit != ir.None; exit = d.link[exit] {
		d.need(m.Arg(exit, index), lanes)
	}
}

// clean removes the dead instructions of a region, from v on.
func (d *DeadCode) clean(region, v ir.ID) {
	m := d.m
	for v != region {
		next := m.Next(v)
		switch op := m.Op(v); {
		case ir.IsConstruct(op):
			next = d.cleanConstruct(v)
		case next == region:
		case !d.live(v):
			m.Remove(v)
		case op == spirv.OpVariable:
			d.left.Variables++
		case op >= spirv.OpVectorShuffle && op <= spirv.OpCompositeInsert:
			d.dropLanes(v)
		}
		v = next
	}
}

func (d *DeadCode) cleanConstruct(v ir.ID) (next ir.ID) {
	m := d.m
	next = d.cleanJoins(v)
	if !d.live(v) {
		m.Remove(v)
		return next
	}
	if d.left.Constructs++; m.Op(v) == ir.OpLoop {
		d.left.Loops++
	}
	for _, region := range m.Regions(v) {
		d.clean(region, d.cleanJoins(region))
	}
	if m.Op(v) == ir.OpIf {
		if ends := armEnds(m, v); d.link[v] == ends[1] && d.link[ends[1]] == ends[0] && d.link[ends[0]] == ir.None {
			d.diamonds = append(d.diamonds, v)
		}
	}
	return next
}

// cleanJoins removes a label's needless joins with their arguments, and returns what followed the joins.
func (d *DeadCode) cleanJoins(label ir.ID) (end ir.ID) {
	m := d.m
	end = m.AfterJoins(label)
	if m.Next(label) == end {
		return end
	}
	if m.Op(label) == ir.OpRegion {
		d.dropArguments(label, label)
	}
	for exit := d.link[label]; exit != ir.None; exit = d.link[exit] {
		d.dropArguments(exit, label)
	}
	for join := m.Next(label); m.IsJoin(join); {
		next := m.Next(join)
		if !d.live(join) || d.same[join] != ir.None {
			m.Remove(join)
		}
		if d.live(join) && d.same[join] != ir.None {
			m.Become(join, d.same[join])
			m.InsertBefore(end, join)
			d.left.Forwarded = true
		}
		join = next
	}
	return end
}

func (d *DeadCode) dropArguments(exit, label ir.ID) {
	m := d.m
	args, kept, join := m.Args(exit), 0, m.Next(label)
	for _, arg := range args {
		if d.live(join) && d.same[join] == ir.None {
			args[kept] = arg
			kept++
		}
		join = m.Next(join)
	}
	m.TruncateArgs(exit, kept)
}
