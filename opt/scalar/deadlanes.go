package scalar

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A laneSet has a bit for each lane of a short vector. Any other value is needed with all lanes or none.
type laneSet uint16

const allLanes laneSet = 0xf

// tracksLanes reports whether each lane of a value has a bit of its own.
func tracksLanes(m *ir.Module, v ir.ID) bool {
	t := m.Type(v)
	return m.IsVector(t) && m.Lit(t, 0) <= 4 && !m.Has(t, ir.Opaque)
}

// needOperands needs what some lanes of v are computed from.
func (d *deadCode) needOperands(v ir.ID, lanes laneSet) {
	m := d.m
	op, args := m.Op(v), m.Args(v)
	switch {
	case lanes == allLanes && (op < spirv.OpVectorShuffle || op > spirv.OpCompositeInsert):
		for _, arg := range args {
			d.need(arg, allLanes)
		}
	case op == spirv.OpCompositeExtract && tracksLanes(m, args[0]):
		d.need(args[0], 1<<m.Lit(v, 0))
	case !tracksLanes(m, v):
		d.needOperandsWhole(v)
	case op == spirv.OpCompositeInsert:
		d.needLanes(args[0], lanes>>m.Lit(v, 0)&1)
		d.needLanes(args[1], lanes&^(1<<m.Lit(v, 0)))
	case op == spirv.OpCompositeConstruct:
		for _, arg := range args {
			d.needLanes(arg, lanes)
			lanes >>= m.Lanes(m.Type(arg))
		}
	case op == spirv.OpVectorShuffle && tracksLanes(m, args[0]) && tracksLanes(m, args[1]):
		var picked laneSet // of both operands, end to end
		for i, pick := range m.Lits(v) {
			picked |= lanes >> i & 1 << pick
		}
		d.needLanes(args[0], picked)
		d.needLanes(args[1], picked>>m.Lanes(m.Type(args[0])))
	case lanes != allLanes && (op == spirv.OpCopyObject || sem.IsLanewise(op) && op != spirv.OpBitcast && m.Effects(v) == 0):
		for _, arg := range args {
			if m.IsVector(m.Type(arg)) {
				d.need(arg, lanes)
			} else {
				d.need(arg, allLanes)
			}
		}
	default:
		d.needOperandsWhole(v)
	}
}

// needLanes needs those of the low bits that v has lanes for.
func (d *deadCode) needLanes(v ir.ID, lanes laneSet) {
	all := laneSet(1)<<d.m.Lanes(d.m.Type(v)) - 1
	lanes &= all
	if lanes == all {
		lanes = allLanes
	}
	d.need(v, lanes)
}

// dropLanes takes the dead operands out of a live shuffle, construct or insert.
func (d *deadCode) dropLanes(v ir.ID) {
	m := d.m
	if m.Op(v) == spirv.OpCompositeInsert && tracksLanes(m, v) && d.needs.Get(v).lanes>>m.Lit(v, 0)&1 == 0 {
		m.Become(v, m.Arg(v, 1))
		d.left.forwarded = true
		return
	}
	for i, arg := range m.Args(v) {
		if m.Next(arg) != ir.None && !d.live(arg) {
			undefined := m.Undef(m.Type(arg))
			m.Args(v)[i] = undefined
			d.left.forwarded = true
		}
	}
}
