package loop

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The hoister moves out what is the same on every trip, and keeps out of memory what every trip stores to one place.
//
//	loop { *p += a[i] * (x + y) }  =>  s = x + y; t = *p; loop { t += a[i] * s }; *p = t
type hoister struct {
	*site
	wholeLoop
	hoisted int

	// A hoisted value takes its registers for the whole loop, unless only other hoisted values use it.
	taken   int
	spare   int            // how many may be taken; negative until that has been asked
	holding ir.Table[bool] // hoisted values that are counted in taken
}

func (h *hoister) pays() reason { return "" }

func (h *hoister) legal() reason {
	if len(h.l.Continues) == 0 {
		return neverRepeats
	}
	return ""
}

func (h *hoister) copies() int { return 0 }

func (h *hoister) apply() (string, reason) {
	h.accesses = h.accesses[:0]
	if h.l.Effects&ir.WritesAny != 0 {
		h.findAccesses()
	}
	h.hoisted, h.guardedInvariants, h.taken, h.spare = 0, 0, 0, -1
	h.holding.Clear(h.m)
	h.hoistFrom(h.l.Body, true, h.l.ExpectedTrips())
	promoted := h.promoteStores()
	switch {
	case promoted > 0:
		return "hoisted " + plural(h.hoisted, "instruction") + " and kept " + plural(promoted, "location") + " out of memory", ""
	case h.hoisted > 0:
		return "hoisted " + plural(h.hoisted, "instruction"), ""
	case h.guardedInvariants > 0:
		return "", "what is invariant is guarded, and the loop might not run it"
	}
	return "", "nothing in the loop is invariant"
}

// hoistFrom hoists out of a region. certain says that the loop, once entered, always comes to the region. Only then may
// an instruction move that is not safe to run anywhere. runs is how often the whole loop is expected to come there.
func (h *hoister) hoistFrom(region ir.ID, certain bool, runs float64) {
	m := h.m
	behindLimitOnly := false // nothing but the limiting test keeps this place from being certain
	for v := m.Next(region); v != region; {
		next := m.Next(v)
		switch op := m.Op(v); {
		case ir.IsConstruct(op):
			if op != ir.OpLoop { // an inner loop has already given up what it could
				for _, inner := range m.Regions(v) {
					h.hoistFrom(inner, certain && op == ir.OpBlock, runs*h.armShare(v))
				}
			}
			if (certain || behindLimitOnly) && !h.alwaysPasses(v) {
				behindLimitOnly = certain && v == h.l.Limit.If
				certain = false
			}
		case op >= ir.OpRegion || !h.operandsOutside(v) || !h.sameOnEveryTrip(v):
			certain = certain && !mayStop(m, v)
		case certain || analysis.CanSpeculate(m, v):
			if h.runsOftenEnough(v, region, runs) && h.takeRegisters(v) {
				m.Move(v, next, h.l.ID)
				h.hoisted++
			}
		case behindLimitOnly:
			h.guardedInvariants++
		}
		v = next
	}
}

// armShare is how often a wave that comes to a construct runs one of its regions.
func (h *hoister) armShare(construct ir.ID) float64 {
	if !h.policy.asksCostModel || h.m.Op(construct) == ir.OpBlock {
		return 1
	}
	return target.ArmShare(h.uniform(h.m.Arg(construct, 0)), len(h.m.Regions(construct)))
}

// runsOftenEnough keeps dear work in an arm that a short loop may never take. Once hoisted, it would always be done.
func (h *hoister) runsOftenEnough(v, region ir.ID, runs float64) bool {
	return !h.policy.asksCostModel || region == h.l.Body || runs >= target.FewestRunsToHoist || !target.IsDear(h.m, v)
}

// takeRegisters reports whether a value is worth keeping through the loop. A dear one always is, and a cheap one only
// as long as no fewer waves fit.
func (h *hoister) takeRegisters(v ir.ID) bool {
	m := h.m
	if !h.policy.asksCostModel || analysis.Uniform(m, v) && m.Op(m.Scalar(m.Type(v))) != spirv.OpTypeFloat {
		return true // a uniform integer has a register of another kind
	}
	more := target.Registers(m, m.Type(v))
	for _, arg := range m.Args(v) {
		if h.holding.Get(arg) {
			more -= target.Registers(m, m.Type(arg))
		}
	}
	if more > 0 && h.taken+more > target.FreelyHoisted && !target.IsDear(m, v) {
		if h.spare < 0 {
			live, _ := h.registers(h.l.ID)
			h.spare = h.taken + target.RegistersLeft(live.Vector)
		}
		if h.taken+more > h.spare {
			return false
		}
	}
	h.taken += more
	for _, arg := range m.Args(v) {
		h.holding.Set(arg, false)
	}
	h.holding.Set(v, true)
	return true
}

func (h *hoister) operandsOutside(v ir.ID) bool {
	for _, arg := range h.m.Args(v) {
		if h.l.Contains(arg) {
			return false
		}
	}
	return true
}

// promoteStores lets a variable stand in for a location while the loop runs; the next sweep makes it a value.
func (h *hoister) promoteStores() (promoted int) {
	if len(h.accesses) > target.MostPromotedAccesses {
		return 0
	}
	for i := range h.accesses {
		store := &h.accesses[i]
		if !h.storesToOnePlace(store) || !h.hasPlaceToItself(store) {
			continue
		}
		// Storing back what was there could undo another invocation's store, so one of ours must be sure to happen.
		if h.alwaysRuns(store.Inst) {
			h.promote(*store)
			promoted++
		} else if h.m.Parent(store.Inst) == h.l.Body {
			h.guardedInvariants++
		}
	}
	return promoted
}

// storesToOnePlace matches a plain store of a number, vector or matrix through an invariant pointer that is not a whole local.
func (h *hoister) storesToOnePlace(a *analysis.Access) bool {
	m := h.m
	if a.Path.Root == ir.None || m.Op(a.Inst) != spirv.OpStore {
		return false
	}
	pointer := m.Arg(a.Inst, 0)
	isLocal := m.Op(pointer) == spirv.OpVariable && m.Parent(pointer) != ir.None
	return !h.l.Contains(pointer) && !isLocal && m.Width(m.Pointee(pointer)) != 0 && !m.Has(m.Pointee(pointer), ir.Opaque)
}

// hasPlaceToItself reports whether every access in the loop is to exactly a store's location, or away from it.
func (h *hoister) hasPlaceToItself(store *analysis.Access) bool {
	m := h.m
	return !slices.ContainsFunc(h.accesses, func(a analysis.Access) bool {
		// A kill ends its region, and so gets a store in front of it like any other way out.
		if a.Effects&ir.Ordered != 0 && m.Next(a.Inst) != m.Parent(a.Inst) {
			return true
		}
		if !analysis.Conflict(store.Effects, a.Effects) {
			return false
		}
		if a.Path.Root == ir.None || len(m.Lits(a.Inst)) > 0 {
			return true
		}
		return m.Arg(a.Inst, 0) != m.Arg(store.Inst, 0) && h.aliasing.Relate(&store.Path, &a.Path) != analysis.Disjoint
	})
}

func (h *hoister) promote(store analysis.Access) {
	m, l := h.m, &h.l
	pointer := m.Arg(store.Inst, 0)
	t, before := m.Pointee(pointer), m.Before(l.ID)
	variable := before.Variable(t, ir.None)
	hasValue := false // the variable has been filled by the time of the access at hand
	for i := range h.accesses {
		a := &h.accesses[i]
		if a.Path.Root == ir.None || m.Arg(a.Inst, 0) != pointer {
			continue
		}
		if m.Op(a.Inst) == spirv.OpLoad && !hasValue {
			before.Emit(spirv.OpStore, ir.None, variable, before.Emit(spirv.OpLoad, t, pointer))
			hasValue = true
		}
		hasValue = hasValue || a.Inst == store.Inst
		m.Args(a.Inst)[0] = variable
		a.Effects = m.Effects(a.Inst)
		a.Path = analysis.PathOf(m, variable)
	}
	storeBack := func(at ir.ID) {
		b := m.Before(at)
		b.Emit(spirv.OpStore, ir.None, pointer, b.Emit(spirv.OpLoad, t, variable))
	}
	storeBack(m.AfterJoins(l.ID))
	for _, leave := range l.Leaves {
		if !m.IsExitTo(leave, l.ID) {
			storeBack(leave)
		}
	}
}
