package sweep

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A joinTable lays out what the exits of a frame bring. It has a column for each exit, and a row for each argument and
// then for each slot that some exit has changed. A row whose cells agree needs no phi.
type joinTable struct {
	cells     []ir.ID
	columns   int
	arguments int      // the number of rows that are arguments
	changed   []uint32 // the slots of the other rows
	rowOfSlot []uint32 // an index into changed, which is right only if that entry names the slot

	merged []ir.ID // for each row, what it is after the join
	phis   []int   // the rows that have a result of their own
}

func (t *joinTable) row(i int) []ir.ID { return t.cells[i*t.columns:][:t.columns] }

func (t *joinTable) fill(fr *frame, slots []slot) {
	t.columns = len(fr.exits)
	t.arguments = len(fr.args) / t.columns
	t.cells, t.changed, t.merged, t.phis = t.cells[:0], t.changed[:0], t.merged[:0], t.phis[:0]
	for i := range t.arguments {
		for exit := range t.columns {
			t.cells = append(t.cells, fr.args[exit*t.arguments+i])
		}
	}
	for len(t.rowOfSlot) < len(slots) {
		t.rowOfSlot = append(t.rowOfSlot, 0)
	}
	for _, c := range fr.changes {
		row := &t.rowOfSlot[c.slot]
		if int(*row) >= len(t.changed) || t.changed[*row] != c.slot {
			*row = uint32(len(t.changed))
			t.changed = append(t.changed, c.slot)
			for range t.columns {
				t.cells = append(t.cells, slots[c.slot].value) // what the exits that do not change it see
			}
		}
		t.row(t.arguments + int(*row))[c.exit] = c.value
	}
}

// join retires a popped frame, and makes the state that of its label. It reports whether any exit came.
func (j *joins) join(fr *frame, source ir.ID) bool {
	j.retire(fr) // nothing pushes a frame before this returns
	if len(fr.exits) == 0 {
		return false
	}
	m, t := j.m, &j.table
	t.fill(fr, j.state.slots)
	selects := m.Op(fr.label) == ir.OpIf && j.convertIf(fr)

	firstJoin := source // a call is its own result
	if m.Op(source) != spirv.OpFunctionCall {
		firstJoin = m.Next(source)
	}
	for i, join := 0, firstJoin; i < t.arguments; i, join = i+1, m.Next(join) {
		j.merge(fr, i, join, selects)
	}
	for i, index := range t.changed {
		if index < memorySlots {
			j.mergeMemory(t.row(t.arguments + i))
		} else {
			j.merge(fr, t.arguments+i, j.state.slots[index].variable, selects)
		}
	}
	j.passPhis(fr)
	// A Continuing block with several exits stays, since it is what a source's "continue" statements go to.
	if m.Op(fr.label) == ir.OpBlock && (!m.Has(fr.label, ir.Continuing) || len(fr.exits) == 1) && m.Dissolve(fr.label, fr.exits) {
		j.progress = true
	}

	for i, join := 0, firstJoin; i < t.arguments; i, join = i+1, m.Next(join) {
		j.define(join, t.merged[i])
	}
	for i, index := range t.changed {
		j.state.set(index, t.merged[t.arguments+i])
	}
	return true
}

// common is the one value of a row, if it needs no phi. Otherwise it is some value of the row, which tells its type.
//
// An undefined value could agree with any. But a shader that reads a variable before writing it should get from a driver
// what it got before, so that counts only for the types that no phi may carry.
func (j *joins) common(row []ir.ID) (value ir.ID, ok bool) {
	value = slices.Max(row)
	undefinedAgrees := j.m.Has(j.m.Type(value), ir.Opaque)
	for _, other := range row {
		if other != value && (other != ir.None || !undefinedAgrees) {
			return value, false
		}
	}
	return value, j.f.InScope(value)
}

// mergeMemory appends a memory's version after the join.
func (j *joins) mergeMemory(row []ir.ID) {
	version := row[0]
	if slices.Min(row) != slices.Max(row) {
		version = j.state.newToken()
	}
	j.table.merged = append(j.table.merged, version)
}

// merge appends a row's value after the join. A new one gets the precision and debug information of like.
func (j *joins) merge(fr *frame, i int, like ir.ID, selects bool) {
	m, row := j.m, j.table.row(i)
	value, agree := j.common(row)
	if !agree {
		t := m.Type(value)
		for exit := range row {
			if row[exit] == ir.None {
				row[exit] = m.Undef(t)
			}
		}
		j.f.Flags = m.At(like).Flags & (ir.Relaxed | ir.NonUniform)
		if selects {
			value = j.selectRow(fr, row)
		} else {
			value = j.phi(fr, i, t)
		}
		if j.tracksDebug && (m.Op(like) != spirv.OpVariable || m.Pointee(like) == t) {
			m.InheritDebug(value, like)
		}
	}
	j.table.merged = append(j.table.merged, value)
}

// phi is a result of the frame's label for a row, or that of an earlier row with the same values.
func (j *joins) phi(fr *frame, i int, typ ir.ID) ir.ID {
	t := &j.table
	for _, other := range t.phis[max(0, len(t.phis)-target.MostComparedPhis):] {
		if j.m.At(t.merged[other]).Flags == j.f.Flags && slices.Equal(t.row(other), t.row(i)) {
			return t.merged[other]
		}
	}
	t.phis = append(t.phis, i)
	join := j.f.Insert(j.m.NewJoin(fr.label, typ))
	j.m.At(join).Flags = j.f.Flags
	return join
}

// passPhis gives each exit its arguments.
func (j *joins) passPhis(fr *frame) {
	t := &j.table
	if len(t.phis) == 0 {
		return
	}
	first := len(j.stack)
	for column, exit := range fr.exits {
		for _, i := range t.phis {
			j.stack = append(j.stack, t.row(i)[column])
		}
		j.m.SetArgs(exit, j.stack[first:]...)
		j.stack = j.stack[:first]
	}
}
