package write

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
)

// WGSL guarantees a function only 8,192 bytes of variables, and counts every declaration, however short its scope.
// Inlining and unrolling repeat declarations. So where a function would pass the limit, this file writes variables
// that never change as lets, and makes those whose lifetimes do not overlap share a declaration at the function's top.

// sharing says how a variable is declared.
type sharing uint8

const (
	unshared sharing = iota
	shared           // at the top of the function
	needless         // as a let
)

// A lifetime is the positions between which a variable may hold something that is needed.
type lifetime struct {
	variable     ir.ID
	since, until uint32
	slot         int // in sharer.slots
}

// A slot is one declaration.
type slot struct {
	typ   ir.ID
	until uint32 // of its latest variable
	users int
}

type sharer struct {
	lifetimes []lifetime
	slots     []slot
}

// storedType is the type of what a variable holds, whether it is an OpVariable or stands for values.
func (w *Writer) storedType(variable ir.ID) ir.ID {
	if w.m.Op(variable) == spirv.OpVariable {
		return w.m.Pointee(variable)
	}
	return w.m.Type(variable)
}

// shareVariables keeps a function within the limit if it can, and writes the declarations that are shared.
func (w *Writer) shareVariables(f ir.ID) {
	s := &w.sharer
	s.lifetimes = s.lifetimes[:0]
	var total, counters uint64
	for _, v := range w.scheduler.statements {
		switch info := w.values.at(v); {
		case w.m.Op(v) == wgsl.OpCounter:
			counters += 4
		case w.m.Op(v) == spirv.OpVariable:
			s.lifetimes = append(s.lifetimes, lifetime{variable: v, since: info.pos})
			total += w.sizeOf(w.storedType(v))
		case info.variable == v:
			s.lifetimes = append(s.lifetimes, lifetime{variable: v, since: info.since})
			total += w.sizeOf(w.storedType(v))
		}
	}
	if total+counters <= wgsl.MaxFunctionBytes {
		return
	}

	w.findNeedless(f)
	w.measureLifetimes()
	// Small variables stay where they are if that is enough, for the reader's sake.
	const small = 64
	if w.assignSlots(small)+counters > wgsl.MaxFunctionBytes {
		w.assignSlots(0)
	}
	w.declareSlots()
}

// findNeedless drops the variables that only exist so that a value can be indexed, which a let allows too.
func (w *Writer) findNeedless(f ir.ID) {
	m, s := w.m, &w.sharer
	for _, l := range s.lifetimes {
		// A let of a foldable value would be folded in turn.
		if store := m.Next(l.variable); w.isInitialization(store) && !w.translator.isFoldable(m.Arg(store, 1)) {
			w.values.at(l.variable).sharing = needless
		}
	}
	for v := range m.Inside(f) {
		if m.Op(v) == spirv.OpLoad || ir.IsAccessChain(m.Op(v)) || w.isInitialization(v) {
			continue
		}
		for _, arg := range m.Args(v) {
			if m.IsPointer(m.Type(arg)) {
				w.values.at(m.Root(arg)).sharing = unshared
			}
		}
	}
	s.lifetimes = slices.DeleteFunc(s.lifetimes, func(l lifetime) bool { return w.values.at(l.variable).sharing == needless })
}

// measureLifetimes finds where they end, and sorts them by their starts.
func (w *Writer) measureLifetimes() {
	for _, v := range w.scheduler.statements {
		info := w.values.at(v)
		if w.m.Op(v) == spirv.OpVariable {
			info.until = max(info.pos, w.allocator.uses[info.uses].pos)
		}
		if info.variable == ir.None {
			continue
		}
		// A variable from outside a loop may be assigned to anywhere in it, and be read on the next trip.
		variable := w.values.at(info.variable)
		for loop := info.loop; loop != ir.None && w.values.at(loop).pos >= variable.since; loop = w.values.at(loop).loop {
			variable.until = max(variable.until, w.values.at(loop).end)
		}
	}
	lifetimes := w.sharer.lifetimes
	for i := range lifetimes {
		lifetimes[i].until = w.values.at(lifetimes[i].variable).until
	}
	order.Stable(lifetimes, func(a, b lifetime) int { return cmp.Compare(a.since, b.since) })
}

// assignSlots lets the variables that are larger than some size share, and returns the size of all declarations.
func (w *Writer) assignSlots(largerThan uint64) (total uint64) {
	s := &w.sharer
	s.slots = s.slots[:0]
	for i := range s.lifetimes {
		l := &s.lifetimes[i]
		t := w.storedType(l.variable)
		l.slot = -1
		if w.sizeOf(t) > largerThan && total <= wgsl.MaxFunctionBytes { // past the limit, searching on would only take time
			l.slot = slices.IndexFunc(s.slots, func(free slot) bool { return free.typ == t && free.until < l.since })
		}
		if l.slot < 0 {
			l.slot = len(s.slots)
			s.slots = append(s.slots, slot{typ: t})
			total += w.sizeOf(t)
		}
		s.slots[l.slot].until = l.until
		s.slots[l.slot].users++
	}
	return total
}

func (w *Writer) declareSlots() {
	s := &w.sharer
	owners := make([]ir.ID, len(s.slots))
	for _, l := range s.lifetimes {
		if s.slots[l.slot].users == 1 {
			continue
		}
		info := w.values.at(l.variable)
		if owners[l.slot] == ir.None {
			owners[l.slot] = l.variable
			w.declare("var ", l.variable)
			w.initializer(l.variable, ir.None)
			w.finish()
		}
		info.name, info.sharing, info.declared = w.values.at(owners[l.slot]).name, shared, false
	}
	w.flow.last = simple{}
}

// sizeOf is the number of bytes that WGSL gives a type.
func (w *Writer) sizeOf(t ir.ID) uint64 { return w.sizes.Of(w.m, t).Size }
