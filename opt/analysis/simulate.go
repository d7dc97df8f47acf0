package analysis

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// Counters that are not linear (floats, or ones that are multiplied or shifted) are counted by running
// just the instructions that decide the test.

type simulation struct {
	// SimulateUpTo, if not zero, replaces target.MostSimulatedTrips.
	SimulateUpTo uint64
	cells        []cell // operands before their users
}

type cell struct {
	value                     ir.ID
	op                        spirv.Op
	args                      [3]uint8 // for a parameter, the first is its next value
	resultWidth, operandWidth int
	bits, next                uint64
}

func (l *Loop) simulate(condition ir.ID, leaveWhen bool) (trips uint64, ok bool) {
	l.cells = l.cells[:0]
	test, ok := l.cellOf(condition, 0)
	for i := 0; ok && i < len(l.cells); i++ {
		if l.cells[i].op == ir.OpParam {
			ok = l.linkNext(i)
		}
	}
	limit := l.SimulateUpTo
	if limit == 0 {
		limit = target.MostSimulatedTrips
	}
	for ; ok && trips <= limit && l.runTrip(); trips++ {
		if (l.cells[test].bits != 0) == leaveWhen {
			return trips, true
		}
		for i := range l.cells {
			l.cells[i].next = l.cells[l.cells[i].args[0]].bits
		}
		for i := range l.cells {
			if c := &l.cells[i]; c.op == ir.OpParam {
				c.bits = c.next
			}
		}
	}
	return 0, false
}

func (l *Loop) linkNext(i int) bool {
	index := slices.Index(l.Params, l.cells[i].value)
	next := l.Origin(l.M.Arg(l.Continues[0], index))
	for _, other := range l.Continues[1:] {
		if l.Origin(l.M.Arg(other, index)) != next {
			return false
		}
	}
	c, ok := l.cellOf(next, 0)
	l.cells[i].args[0] = c
	return ok
}

func (l *Loop) cellOf(v ir.ID, depth int) (index uint8, ok bool) {
	m := l.M
	v = l.Origin(v)
	if i := slices.IndexFunc(l.cells, func(c cell) bool { return c.value == v }); i >= 0 {
		return uint8(i), true
	}
	t := m.Type(v)
	if depth > target.MostSimulatedValues || !m.IsScalar(t) || m.Has(t, ir.Opaque) || m.Has(v, ir.Decorated) ||
		m.Op(t) == spirv.OpTypeFloat && m.Traits&ir.FloatControls != 0 {
		return 0, false
	}
	c := cell{value: v, op: m.Op(v), resultWidth: m.Width(t)}
	switch {
	case m.IsConstant(v):
		c.op = spirv.OpConstant
		c.bits, ok = m.Bits(v)
	case c.op == ir.OpParam && m.Parent(v) == l.Body:
		c.bits, ok = m.Bits(l.Origin(m.Arg(l.Body, slices.Index(l.Params, v))))
	case sem.IsLanewise(c.op):
		c.operandWidth = m.Width(m.Type(m.Arg(v, 0)))
		for i, arg := range m.Args(v) {
			if i == len(c.args) {
				return 0, false
			}
			c.args[i], ok = l.cellOf(arg, depth+1)
			if !ok {
				break
			}
		}
	}
	l.cells = append(l.cells, c)
	return uint8(len(l.cells) - 1), ok && len(l.cells) <= target.MostSimulatedValues
}

// runTrip reports whether every driver would compute the same.
func (l *Loop) runTrip() bool {
	for i := range l.cells {
		c := &l.cells[i]
		if c.op == spirv.OpConstant || c.op == ir.OpParam {
			continue
		}
		var status sem.Status
		x, y, z := l.cells[c.args[0]].bits, l.cells[c.args[1]].bits, l.cells[c.args[2]].bits
		c.bits, status = sem.Lane(c.op, c.resultWidth, c.operandWidth, x, y, z)
		if status != sem.Exact || l.M.Op(l.M.Type(c.value)) == spirv.OpTypeFloat && sem.IsSubnormal(c.bits, c.resultWidth) {
			return false
		}
	}
	return true
}
