package sweep

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// convertIf moves both arms of a cheap If in front of it and removes it, so that selects can join its values.
//
//	r = if c { a + 1 } else { b }  =>  t = a + 1; r = select(c, t, b)
func (j *joins) convertIf(fr *frame) bool {
	m, construct := j.m, fr.label
	if !j.ConvertIfs || len(fr.exits) != 2 {
		return false
	}
	ends := analysis.ArmEnds(m, construct)
	if !m.IsExitTo(ends[0], construct) || !m.IsExitTo(ends[1], construct) {
		return false
	}
	if lanes, ok := j.selectedLanes(); !ok || !CheapArms(j.c, construct, ends, lanes) {
		return false
	}
	for _, arm := range m.Regions(construct) {
		m.Move(m.Next(arm), m.Terminator(arm), construct)
	}
	m.Remove(construct)
	return true
}

// selectedLanes counts the lanes that differ between the arms, if a select can stand for each.
func (j *joins) selectedLanes() (lanes int, ok bool) {
	t := &j.table
	for i := range t.arguments + len(t.changed) {
		if i >= t.arguments && t.changed[i-t.arguments] < memorySlots {
			continue
		}
		value, agree := j.common(t.row(i))
		if agree {
			continue
		}
		if !j.f.CanSelect(j.m.Type(value)) {
			return 0, false
		}
		lanes += j.m.Lanes(j.m.Type(value))
	}
	return lanes, true
}

// CheapArms reports whether an If may as well run both arms, each up to an instruction, and then select so many lanes.
func CheapArms(c *pass.Context, construct ir.ID, ends [2]ir.ID, lanes int) bool {
	m, budget := c.M, float64(target.CheapArms)
	switch {
	case m.Has(construct, ir.DontFlatten):
		return false
	case m.Has(construct, ir.Flatten), c.Goal == pass.Forced:
		budget = target.CheapArmsFlatten
	case analysis.Uniform(m, m.Arg(construct, 0)):
		budget = target.CheapUniformArms
	}
	if c.Goal == pass.Speed {
		budget -= float64(max(0, lanes-1)) // a branch would update them in place, but costs about as much as one
	}
	count := 0
	for i, arm := range m.Regions(construct) {
		for v := m.Next(arm); v != ends[i]; v = m.Next(v) {
			count++
			if count > target.LongestConvertedArms || !analysis.CanSpeculate(m, v) {
				return false
			}
			budget -= speculationCycles(m, v)
			if budget < 0 {
				return false
			}
		}
	}
	return true
}

func speculationCycles(m *ir.Module, v ir.ID) float64 {
	if m.Op(v) == spirv.OpLoad && m.Has(m.Root(m.Arg(v, 0)), ir.ReadOnly) {
		_, cycles := target.UniformCycles(m, v) // its indices are constants, or it could not be speculated
		return cycles
	}
	_, cycles := target.Cycles(m, v)
	return cycles
}

func (j *joins) selectRow(fr *frame, row []ir.ID) ir.ID {
	onTrue, onFalse := row[0], row[1]
	if j.m.Parent(fr.exits[0]) != j.m.Body(fr.label) { // the second arm was evaluated first
		onTrue, onFalse = onFalse, onTrue
	}
	return j.f.Select(j.m.Arg(fr.label, 0), onTrue, onFalse)
}
