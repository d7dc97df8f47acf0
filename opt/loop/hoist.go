package loop

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

type hoister struct {
	hoisted int
	// waiting counts what could be hoisted if the loop were known to pass its first test.
	waiting int
}

// moveInvariants hoists what is the same on every trip, and keeps out of memory what every trip stores
// to one place.
func (e *Engine) moveInvariants() bool {
	l := &e.l
	if len(l.Continues) == 0 {
		return e.decline(neverRepeats)
	}
	e.accesses = e.accesses[:0]
	if l.Effects&ir.WritesAny != 0 {
		e.accesses = l.Accesses(e.accesses)
	}
	e.hoister = hoister{}
	e.hoistFrom(l.Body, true)
	promoted := e.promoteStores()
	switch {
	case promoted > 0:
		return e.done("hoisted " + plural(e.hoisted, "instruction") + " and kept " + plural(promoted, "location") + " out of memory")
	case e.hoisted > 0:
		return e.done("hoisted " + plural(e.hoisted, "instruction"))
	case e.waiting > 0:
		return e.decline("what is invariant is guarded, and the loop might not run it")
	}
	return e.decline("nothing in the loop is invariant")
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// hoistFrom hoists out of a region. It is sure if the loop, once entered, always comes to it.
func (e *Engine) hoistFrom(region ir.ID, sure bool) {
	m := e.m
	behindLimit := false
	for v := m.Next(region); v != region; {
		next := m.Next(v)
		switch op := m.Op(v); {
		case ir.IsConstruct(op):
			for _, inner := range m.Regions(v) {
				if op != ir.OpLoop { // which has given up what it could
					e.hoistFrom(inner, sure && op == ir.OpBlock)
				}
			}
			if (sure || behindLimit) && !e.alwaysPasses(v) {
				sure, behindLimit = false, sure && v == e.l.Limit.If
			}
		case op >= ir.OpRegion || !e.operandsOutside(v) || !e.unchanging(v):
			sure = sure && !mayStop(m, v)
		case sure || analysis.CanSpeculate(m, v):
			m.Move(v, next, e.l.ID)
			e.hoisted++
		case behindLimit:
			e.waiting++
		}
		v = next
	}
}

// mayStop reports whether an instruction may end the invocation, or never finish.
func mayStop(m *ir.Module, v ir.ID) bool {
	op := m.Op(v)
	return (op == spirv.OpFunctionCall || op > spirv.OpUnreachable && op < spirv.OpGLSL) && m.Effects(v)&ir.Ordered != 0
}

// alwaysPasses reports whether the first trip always gets past a construct.
func (e *Engine) alwaysPasses(construct ir.ID) bool {
	m := e.m
	if construct == e.l.Limit.If {
		return e.l.Min > 0
	}
	for v := range m.Inside(construct) {
		if ir.IsTerminator(m.Op(v)) && (m.Op(v) != ir.OpExit || !m.Contains(construct, m.Target(v))) || mayStop(m, v) {
			return false
		}
	}
	return true
}

func (e *Engine) operandsOutside(v ir.ID) bool {
	for _, arg := range e.m.Args(v) {
		if e.l.Contains(arg) {
			return false
		}
	}
	return true
}

// unchanging reports whether an instruction gives the same result on every trip, if its operands do.
func (e *Engine) unchanging(v ir.ID) bool {
	m := e.m
	effects := m.Effects(v)
	switch {
	case effects&(ir.Lasting|ir.Convergent) != 0 || m.Op(v) == spirv.OpVariable || m.Type(v) == ir.None || m.IsRounded(v):
		return false
	case effects&e.l.Effects.Written() == 0:
		return true
	case m.Op(v) != spirv.OpLoad || m.Pointee(m.Arg(v, 0)) == ir.None:
		return false
	}
	path := analysis.PathOf(m, m.Arg(v, 0))
	for i := range e.accesses {
		if a := &e.accesses[i]; a.Effects.Written()&effects != 0 && (a.Path.Root == ir.None || e.aliasing.Relate(&path, &a.Path) != analysis.Disjoint) {
			return false
		}
	}
	return true
}

// isSure reports whether the loop, once entered, always runs v.
func (e *Engine) isSure(v ir.ID) bool {
	m := e.m
	for ; v != e.l.ID; v = m.Parent(m.Parent(v)) {
		region := m.Parent(v)
		if region != e.l.Body && m.Op(m.Parent(region)) != ir.OpBlock {
			return false
		}
		for before := m.Next(region); before != v; before = m.Next(before) {
			if ir.IsConstruct(m.Op(before)) && !e.alwaysPasses(before) || mayStop(m, before) {
				return false
			}
		}
	}
	return true
}

// canHoistAll reports whether a value is outside the loop, or can be moved there with all that it needs.
func (e *Engine) canHoistAll(v ir.ID) bool {
	if !e.l.Contains(v) {
		return true
	}
	e.accesses = e.l.Accesses(e.accesses[:0])
	budget := 32
	return e.canHoist(v, &budget)
}

func (e *Engine) canHoist(v ir.ID, budget *int) bool {
	m := e.m
	if !e.l.Contains(v) {
		return true
	}
	if *budget--; *budget < 0 || m.Op(v) >= ir.OpRegion {
		return false
	}
	for _, arg := range m.Args(v) {
		if !e.canHoist(arg, budget) {
			return false
		}
	}
	return e.unchanging(v) && (analysis.CanSpeculate(m, v) || e.isSure(v))
}

func (e *Engine) hoistAll(v ir.ID) {
	if !e.l.Contains(v) {
		return
	}
	for _, arg := range e.m.Args(v) {
		e.hoistAll(arg)
	}
	e.m.Move(v, e.m.Next(v), e.l.ID)
}

// promoteStores lets a variable stand in for a location while the loop runs; the next sweep makes it a value.
//
//	loop { *p += x }  =>  t = *p; loop { t += x }; *p = t
func (e *Engine) promoteStores() (promoted int) {
	const mostAccesses = 256
	m := e.m
	if len(e.accesses) > mostAccesses {
		return 0
	}
	for i := range e.accesses {
		store := &e.accesses[i]
		if store.Path.Root == ir.None || m.Op(store.Inst) != spirv.OpStore {
			continue
		}
		pointer := m.Arg(store.Inst, 0)
		if t := m.Pointee(pointer); e.l.Contains(pointer) || m.Width(t) == 0 || m.Has(t, ir.Opaque) ||
			m.Op(pointer) == spirv.OpVariable && m.Parent(pointer) != ir.None || !e.aloneAt(store) {
			continue
		}
		// Storing what was there could undo another invocation's store, so one of ours must be sure to happen.
		if e.isSure(store.Inst) {
			e.promote(*store)
			promoted++
		} else if m.Parent(store.Inst) == e.l.Body {
			e.waiting++
		}
	}
	return promoted
}

// aloneAt reports whether every access in the loop is to exactly a store's location, or away from it.
func (e *Engine) aloneAt(store *analysis.Access) bool {
	return !slices.ContainsFunc(e.accesses, func(a analysis.Access) bool {
		if a.Effects&ir.Ordered != 0 && e.m.Next(a.Inst) != e.m.Parent(a.Inst) {
			return true
		}
		if !analysis.Conflict(store.Effects, a.Effects) {
			return false
		}
		return a.Path.Root == ir.None || len(e.m.Lits(a.Inst)) > 0 ||
			e.m.Arg(a.Inst, 0) != e.m.Arg(store.Inst, 0) && e.aliasing.Relate(&store.Path, &a.Path) != analysis.Disjoint
	})
}

func (e *Engine) promote(store analysis.Access) {
	m, l := e.m, &e.l
	pointer := m.Arg(store.Inst, 0)
	t, b := m.Pointee(pointer), m.Before(l.ID)
	variable := b.Variable(t, ir.None)
	loaded, stored := false, false
	for i := range e.accesses {
		a := &e.accesses[i]
		if a.Path.Root == ir.None || m.Arg(a.Inst, 0) != pointer {
			continue
		}
		if m.Op(a.Inst) == spirv.OpLoad && !stored && !loaded {
			b.Emit(spirv.OpStore, ir.None, variable, b.Emit(spirv.OpLoad, t, pointer))
			loaded = true
		}
		stored = stored || a.Inst == store.Inst
		m.Args(a.Inst)[0] = variable
		a.Effects, a.Path = m.Effects(a.Inst), analysis.PathOf(m, variable)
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
