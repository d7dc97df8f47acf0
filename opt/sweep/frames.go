package sweep

import (
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The joins part collects the exits to each label while the label's code is evaluated. When that is done, it merges what
// the exits passed and what the variables held at each (see joins.go).
type joins struct {
	*evaluation
	active, idle []*frame
	frameIndex   ir.Table[uint32] // of a source label, into active
	table        joinTable
}

// A frame collects the exits to one source label.
type frame struct {
	label ir.ID // of the new code; None for a Block that may turn out not to be needed
	start checkpoint

	exits   []ir.ID
	args    []ir.ID // those of all exits, end to end
	changes []exitChange

	isLoopBody bool
	carried    []uint32 // of a loop's body: the slots that have parameters
}

// An exitChange is a slot that holds something else at one of a frame's exits than at its start.
type exitChange struct {
	slot, exit uint32
	value      ir.ID
}

func (j *joins) start() { j.frameIndex.Clear(j.m) }

// push starts collecting the exits to a source label, which become exits to a new one.
func (j *joins) push(source, label ir.ID) *frame {
	var fr *frame
	if last := len(j.idle) - 1; last >= 0 {
		fr, j.idle = j.idle[last], j.idle[:last]
	} else {
		fr = new(frame)
	}
	fr.label, fr.start, fr.isLoopBody = label, j.state.checkpoint(), false
	fr.exits = fr.exits[:0]
	fr.args = fr.args[:0]
	fr.changes = fr.changes[:0]
	fr.carried = fr.carried[:0]
	j.frameIndex.Set(source, uint32(len(j.active)))
	j.active = append(j.active, fr)
	return fr
}

// pop goes back to the state at the frame's start. The frame is still to be joined or retired.
func (j *joins) pop(fr *frame) {
	j.state.restore(fr.start)
	j.active = j.active[:len(j.active)-1]
}

// retire keeps a frame's storage for the next push.
func (j *joins) retire(fr *frame) { j.idle = append(j.idle, fr) }

// exit evaluates a source exit.
func (j *joins) exit(v ir.ID) {
	m := j.m
	if m.Target(v) == j.function {
		j.returnFrom(j.copy(v))
		return
	}
	fr := j.active[j.frameIndex.Get(m.Target(v))]
	for _, arg := range m.Args(v) {
		fr.args = append(fr.args, j.value(arg))
	}
	if fr.isLoopBody {
		// A loop has its parameters from the start, so a continue gets its arguments now.
		for _, index := range fr.carried {
			fr.args = append(fr.args, j.read(index))
		}
		fr.exits = append(fr.exits, j.f.Exit(fr.label, fr.args...))
		fr.args = fr.args[:0]
		return
	}
	// Any other exit gets its arguments at the join, when it is known which values differ between the exits.
	for _, changed := range j.state.trail[fr.start.trail:] {
		if int(changed.slot) < fr.start.slots { // later variables end with the frame
			fr.changes = append(fr.changes, exitChange{changed.slot, uint32(len(fr.exits)), j.state.slots[changed.slot].value})
		}
	}
	fr.exits = append(fr.exits, j.f.Exit(fr.label))
}

// returnFrom adds a return, and turns a choice between two into a select.
//
//	if c { return x }; return y  =>  return select(c, x, y)
func (j *joins) returnFrom(exit ir.ID) {
	m := j.m
	for j.ConvertIfs && m.NumArgs(exit) == 1 && j.f.CanSelect(m.Type(j.function)) && len(j.active) == 0 {
		guard := m.Prev(j.f.At)
		other, when, ok := m.ExitIf(guard)
		if !ok || m.Target(other) != j.function || m.Has(guard, ir.DontFlatten) {
			break
		}
		m.Remove(guard)
		x, y := m.Arg(other, 0), m.Arg(exit, 0)
		if !when {
			x, y = y, x
		}
		m.SetArgs(exit, j.f.Select(m.Arg(guard, 0), x, y))
	}
	j.f.Insert(exit)
}

// openBlock starts on code that goes straight into the current region: an inlined body, an unrolled trip or an arm that is taken.
func (j *joins) openBlock(source ir.ID) *frame { return j.push(source, ir.None) }

// closeBlock ends what openBlock began. It needs a Block only if there is an exit from within a construct.
// It binds the joins of source, or its value if it is a call, and reports whether any exit came.
func (j *joins) closeBlock(fr *frame, source ir.ID) bool {
	m := j.m
	j.pop(fr)
	if len(fr.exits) == 1 && fr.exits[0] == m.Terminator(j.f.At) {
		m.Remove(fr.exits[0])
	} else if len(fr.exits) > 0 {
		j.wrapInBlock(fr, source)
	}
	return j.join(fr, source)
}

// wrapInBlock moves the current region's code, from the construct with the frame's first exit on, into a new Block.
func (j *joins) wrapInBlock(fr *frame, source ir.ID) {
	m, region := j.m, j.f.At
	first := fr.exits[0]
	for m.Parent(first) != region {
		first = m.Parent(first)
	}
	fr.label = j.f.Block()
	m.Move(first, fr.label, m.Body(fr.label))
	for _, exit := range fr.exits {
		m.SetTarget(exit, fr.label)
	}
	if m.Op(m.Parent(region)) == ir.OpLoop {
		m.At(fr.label).Flags = m.At(source).Flags & ir.Continuing
	}
	j.exposeStores()
}
