package write

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Parameters, results and partly changed composites need variables. As in register allocation, a value may
// take over a variable whose last holder is dead, and an exit that passes a variable to itself writes nothing.

// coalescing is what allocation knows about a value. A variable goes by the ID of its first value.
type coalescing struct {
	variable ir.ID // None for a let
	origin   ir.ID // of a parameter or result: a value from before its construct that it carries on
	fallback ir.ID // of a result: an argument of some exit that is known before its construct
	feeds    ir.ID // a parameter or result that it is passed to
	previous ir.ID // the holder of its variable before it
	uses     int32 // the latest, in allocator.uses

	// Of a variable:
	holder  ir.ID
	claimed ir.ID  // the label whose joins took it last
	initial ir.ID  // what it starts as, and still holds at every exit that would assign to it
	title   ir.ID  // a holder that has a name in the source
	since   uint32 // where it is declared
	until   uint32 // its last mention
	readers int32  // among the pending moves
	waiting int32  // the move that will assign to it when they are done, from 1
	entered bool   // it is declared as it gets the value with which it enters a loop
	preset  bool   // it is a counted loop's result, and holds from the start what the loop's test would pass it
	sharing sharing
}

type use struct {
	pos  uint32
	next int32
}

type allocator struct {
	uses   []use
	recent []ir.ID // the variables and lets that Compact may use again
	leaves []ir.ID
}

func (w *Writer) allocate() {
	a, m, statements := &w.allocator, w.m, w.scheduler.statements
	a.uses = append(a.uses[:0], use{})
	a.recent = a.recent[:0]
	slices.Reverse(statements)
	for _, v := range statements {
		w.recordUses(v)
		if m.Op(v) == ir.OpExit && m.Op(m.Target(v)) != spirv.OpFunction {
			w.connect(m.Target(v), m.Args(v))
		} else if m.Op(v) == ir.OpLoop {
			w.connect(m.Body(v), m.Args(m.Body(v)))
		}
	}
	for _, v := range statements {
		switch op := m.Op(v); {
		case op == ir.OpLoop && w.counterOf(v) != ir.None:
			w.allocateCountedLoop(v)
		case ir.IsConstruct(op):
			w.allocateJoins(v, v)
			if op == ir.OpLoop {
				w.allocateJoins(v, m.Body(v))
			}
		case w.values.at(v).variable != ir.None:
			w.hold(v, w.values.at(v).variable)
		case op != ir.OpParam && op != ir.OpExit && op != spirv.OpVariable && !w.isImmutable(v) && w.values.at(v).mentions > 0:
			w.allocateValue(v)
		}
	}
}

// appendLeaves adds the named values that the text of v mentions. If whole, that is the text that defines v.
func (w *Writer) appendLeaves(leaves []ir.ID, v ir.ID, whole bool) []ir.ID {
	m := w.m
	switch {
	case w.values.at(v).role == statement && !whole:
		return append(leaves, v)
	case m.Parent(v) == ir.None:
		return leaves
	case m.Op(v) == ir.OpResult && w.values.at(m.Prev(v)).role == circuit:
		_, right := w.circuitParts(m.Prev(v))
		return w.appendLeaves(w.appendLeaves(leaves, m.Arg(m.Prev(v), 0), false), right, false)
	}
	for _, arg := range w.operands(v) {
		leaves = w.appendLeaves(leaves, arg, false)
	}
	return leaves
}

func (w *Writer) recordUses(v ir.ID) {
	a := &w.allocator
	a.leaves = w.appendLeaves(a.leaves[:0], v, true)
	for _, leaf := range a.leaves {
		// What a loop uses from outside must last until the loop ends.
		info, pos := w.values.at(leaf), w.values.at(v).pos
		for loop := w.values.at(v).loop; w.values.at(loop).pos > info.pos; loop = w.values.at(loop).loop {
			pos = w.values.at(loop).end
		}
		if a.uses[info.uses].pos != pos {
			a.uses = append(a.uses, use{pos, info.uses})
			info.uses = int32(len(a.uses) - 1)
		}
	}
}

// connect notes which values would best share a variable with the joins of a label.
func (w *Writer) connect(label ir.ID, args []ir.ID) {
	m, start := w.m, w.values.at(w.m.Owner(label)).pos
	join := label
	for _, arg := range args {
		join = m.Next(join)
		info := w.values.at(join)
		endsOwnLoop := m.Op(join) == ir.OpResult && m.Op(arg) == ir.OpParam && m.Parent(m.Parent(arg)) == label
		if w.values.at(arg).feeds == ir.None || endsOwnLoop {
			w.values.at(arg).feeds = join
		}
		if w.values.at(arg).pos < start && info.fallback == ir.None && m.Op(arg) != spirv.OpUndef {
			info.fallback = arg
		}
		if source := w.sourceOf(arg, start); source != ir.None && (info.origin == ir.None || source == arg && m.Op(join) == ir.OpResult) {
			info.origin = source
		}
	}
}

// sourceOf follows a value back to a named one of its type from before a position, if it is an update of one.
func (w *Writer) sourceOf(v ir.ID, before uint32) ir.ID {
	m, t := w.m, w.m.Type(v)
	for range maxDepth {
		info := w.values.at(v)
		switch op := m.Op(v); {
		case m.Type(v) != t || m.Parent(v) == ir.None:
			return ir.None
		case info.pos < before && info.role == statement:
			return v
		case m.IsJoin(v):
			v = info.origin
		case op == spirv.OpCompositeInsert:
			v = m.Arg(v, 1)
		case op == opBinary || op == spirv.OpVectorInsertDynamic:
			v = m.Arg(v, 0)
		default:
			return ir.None
		}
	}
	return ir.None
}

// A point is just after a position in a region.
type point struct {
	pos    uint32
	region ir.ID
}

// isLive reports whether control can go from a point to a use of v.
func (w *Writer) isLive(v ir.ID, at point) bool {
	const patience = 32
	m, uses := w.m, w.allocator.uses
	for i, tried := w.values.at(v).uses, 0; uses[i].pos > at.pos; i, tried = uses[i].next, tried+1 {
		region := at.region
		for uses[i].pos > w.values.at(region).end && uses[i].pos >= w.values.at(m.Parent(region)).end {
			region = m.Parent(m.Parent(region))
		}
		// Otherwise the use is in another arm.
		if uses[i].pos <= w.values.at(region).end || tried == patience {
			return true
		}
	}
	return false
}

func (w *Writer) inScope(v ir.ID, pos uint32) bool { return w.values.at(w.m.Parent(v)).end >= pos }

// takeOver returns the variable of a value, made if it was a let, unless something in it is still needed.
func (w *Writer) takeOver(from ir.ID, at point, label ir.ID) ir.ID {
	m, info := w.m, w.values.at(from)
	if from == ir.None || info.role != statement || w.isImmutable(from) {
		return ir.None
	}
	if info.variable == ir.None {
		if m.Op(from) == ir.OpParam || m.Op(from) == ir.OpResult && info.pos > at.pos || w.isLive(from, at) {
			return ir.None
		}
		w.newVariable(from, info.pos)
		w.hold(from, from)
	}
	variable := w.values.at(info.variable)
	if variable.preset && at.pos < variable.pos {
		return ir.None
	}
	for variable.holder != ir.None && !w.inScope(variable.holder, at.pos) {
		variable.holder = w.values.at(variable.holder).previous
	}
	if variable.claimed == label || variable.holder != ir.None && w.isLive(variable.holder, at) {
		return ir.None
	}
	variable.claimed, variable.initial = label, ir.None
	return info.variable
}

func (w *Writer) newVariable(v ir.ID, declaredAt uint32) {
	w.values.at(v).variable, w.values.at(v).since = v, declaredAt
}

func (w *Writer) hold(v, variable ir.ID) {
	info, holding := w.values.at(v), w.values.at(variable)
	info.variable, info.previous, holding.holder = variable, holding.holder, v
	holding.until = max(holding.until, info.pos, w.allocator.uses[info.uses].pos)
	if holding.title == ir.None && w.isNamed(v) {
		holding.title = v
	}
}

// allocateJoins chooses the variables for the results of a construct, or the parameters of a loop's body.
func (w *Writer) allocateJoins(construct, label ir.ID) {
	m := w.m
	at := point{w.values.at(construct).end, m.Parent(construct)}
	if label != construct {
		at = point{w.values.at(label).pos, label}
	}
	next := ir.None
	if m.Op(construct) == ir.OpIf && m.IsJoin(m.Next(label)) {
		next = w.nextStatement(m.Next(label))
	}
	for join := m.Next(label); m.IsJoin(join); join = m.Next(join) {
		info := w.values.at(join)
		choices := [2]ir.ID{info.origin, w.allocated(info.feeds)}
		if label != construct && m.Prev(choices[1]) != ir.None && m.Parent(choices[1]) == m.Parent(construct) {
			choices[0], choices[1] = choices[1], choices[0] // the loop's own result comes first
		}
		for _, choice := range choices {
			if info.variable != ir.None || !w.namesAgree(join, choice) {
				continue
			}
			initial := w.values.at(w.values.at(choice).variable).initial
			info.variable = w.takeOver(choice, at, label)
			if info.variable != ir.None && w.isPassedOn(join, next, choice) {
				w.values.at(info.variable).initial = initial
			}
		}
		if info.variable == ir.None {
			w.newVariable(join, w.values.at(construct).pos)
			info.claimed = label
			if label == construct {
				info.initial = info.fallback
			}
		}
		if label != construct && w.values.at(info.variable).since == w.values.at(construct).pos {
			w.values.at(info.variable).entered = true
		}
	}
}

// namesAgree reports whether a reader would not mind if two values shared a variable.
func (w *Writer) namesAgree(a, b ir.ID) bool {
	if !w.isNamed(a) || !w.isNamed(b) || !w.m.IsJoin(b) {
		return true
	}
	return w.m.Same(w.m.Note(a, spirv.OpName), w.m.Note(b, spirv.OpName))
}

// isPassedOn reports whether the statement after an If passes its result straight to an outer one, so that no
// other exit sees it.
func (w *Writer) isPassedOn(result, next, outer ir.ID) bool {
	m := w.m
	if m.Op(next) != ir.OpExit || !ir.IsConstruct(m.Op(m.Target(next))) {
		return false
	}
	i := w.values.at(outer).pos - w.values.at(m.Target(next)).end - 1 // results come right after their construct
	return i < uint32(m.NumArgs(next)) && m.Arg(next, int(i)) == result
}

// allocated is the first join that has its variable, among the one given and those that it is passed on to.
func (w *Writer) allocated(join ir.ID) ir.ID {
	for range maxDepth {
		if join == ir.None || w.values.at(join).variable != ir.None {
			return join
		}
		join = w.values.at(join).feeds
	}
	return ir.None
}

func (w *Writer) allocateValue(v ir.ID) {
	m, info := w.m, w.values.at(v)
	at := point{info.pos, m.Parent(v)}
	whole, _ := insertion(m, v)
	var variable ir.ID
	if whole != ir.None {
		variable = w.takeOver(whole, at, v)
	} else {
		variable = w.takeOver(w.allocated(info.feeds), at, v)
	}
	if variable == ir.None && whole == ir.None && w.Compact {
		variable = w.recycle(v, at)
	}
	if variable == ir.None && (whole != ir.None || m.Op(v) == opVar) {
		w.newVariable(v, info.pos)
		variable = v
	}
	if variable != ir.None {
		w.hold(v, variable)
	}
}

// recycle finds any dead let or variable for v, since an assignment is shorter than a declaration.
func (w *Writer) recycle(v ir.ID, at point) ir.ID {
	const reach = 48
	a := &w.allocator
	for len(a.recent) > 0 && !w.inScope(a.recent[len(a.recent)-1], at.pos) {
		a.recent = a.recent[:len(a.recent)-1]
	}
	for _, old := range a.recent[max(0, len(a.recent)-reach):] {
		if w.m.Type(old) == w.m.Type(v) {
			if variable := w.takeOver(old, at, v); variable != ir.None {
				return variable
			}
		}
	}
	if !hasNamelessType(w.m, v) {
		a.recent = append(a.recent, v)
	}
	return ir.None
}

// insertion returns the operands of an instruction that changes a part of a composite, or else None.
func insertion(m *ir.Module, v ir.ID) (whole, part ir.ID) {
	switch m.Op(v) {
	case spirv.OpCompositeInsert:
		return m.Arg(v, 1), m.Arg(v, 0)
	case spirv.OpVectorInsertDynamic:
		return m.Arg(v, 0), m.Arg(v, 1)
	}
	return ir.None, ir.None
}
