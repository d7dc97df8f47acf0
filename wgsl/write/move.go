package write

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A move is one of the assignments that an exit makes all at once.
type move struct {
	variable, from ir.ID
	reads          [2]int // a span of Writer.read
	saved          ir.ID  // the join under whose name a let holds the value, if the move was in a cycle
}

func (w *Writer) needsMove(join, arg ir.ID) bool {
	variable := w.values.at(join).variable
	if !w.values.at(variable).declared {
		return true
	}
	return w.values.at(arg).variable != variable && w.values.at(variable).initial != arg && w.m.Op(arg) != spirv.OpUndef
}

func (w *Writer) hasMoves(label ir.ID, args []ir.ID) bool {
	join := label
	for _, arg := range args {
		join = w.m.Next(join)
		if w.needsMove(join, arg) {
			return true
		}
	}
	return false
}

// pass assigns arguments to the joins of a label, in an order that overwrites nothing that is still to be read.
func (w *Writer) pass(label ir.ID, args []ir.ID) {
	moves, join := w.moves[:0], label
	w.read = w.read[:0]
	for _, arg := range args {
		join = w.m.Next(join)
		if !w.needsMove(join, arg) {
			continue
		}
		next := move{variable: w.values.at(join).variable, from: arg}
		next.reads[0] = len(w.read)
		w.allocator.leaves = w.appendLeaves(w.allocator.leaves[:0], arg, false)
		for _, leaf := range w.allocator.leaves {
			if variable := w.values.at(leaf).variable; variable != next.variable {
				w.read = append(w.read, variable)
				w.values.at(variable).readers++
			}
		}
		next.reads[1] = len(w.read)
		moves = append(moves, next)
	}
	if i := slices.IndexFunc(moves, func(m move) bool { return m.variable == w.flow.tested }); i >= 0 {
		counter := moves[i]
		moves = append(slices.Delete(moves, i, i+1), counter) // last, where a for loop can take it
	}
	w.moves = moves
	w.orderMoves()
}

// orderMoves writes each move once nothing reads its variable. It breaks cycles by saving values.
func (w *Writer) orderMoves() {
	w.ready = w.ready[:0]
	for i := range w.moves {
		if variable := w.values.at(w.moves[i].variable); variable.readers > 0 {
			variable.waiting = int32(i + 1)
		} else {
			w.move(&w.moves[i])
		}
	}
	for done, oldest := 0, 0; oldest < len(w.moves); {
		switch next := &w.moves[oldest]; {
		case done < len(w.ready):
			w.move(&w.moves[w.ready[done]])
			done++
		case next.reads[0] < next.reads[1]:
			next.saved = w.temporary(next.from, true)
			w.stopReading(next)
		default:
			oldest++
		}
	}
}

func (w *Writer) move(m *move) {
	w.assignVariable(m.variable, cmp.Or(m.saved, m.from), false)
	w.stopReading(m)
}

func (w *Writer) stopReading(m *move) {
	for _, v := range w.read[m.reads[0]:m.reads[1]] {
		variable := w.values.at(v)
		variable.readers--
		if variable.readers == 0 && variable.waiting != 0 {
			w.ready = append(w.ready, variable.waiting-1)
			variable.waiting = 0
		}
	}
	m.reads[1] = m.reads[0]
}

// temporary binds a value, or the opposite of a condition, to a new let.
func (w *Writer) temporary(v ir.ID, when bool) ir.ID {
	let := w.m.New(opLet, w.m.Type(v), nil, nil)
	w.m.At(let).Parent = w.m.Parent(v)
	w.values.fit(w.m)
	*w.values.at(let) = value{role: statement, pos: never}
	w.declare("let ", let)
	w.text(" = ")
	w.condition(v, when)
	w.finish()
	return let
}
