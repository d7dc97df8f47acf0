package sweep

import (
	"github.com/shaderopt/shaderopt/opt/fold"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An evaluation is what all parts of a sweep share: where the new code goes, what each source value has become, and what
// the variables and memories hold there.
type evaluation struct {
	c *pass.Context
	m *ir.Module
	Features

	// f appends to the new code, in its simplest form.
	f              fold.Folder
	function, body ir.ID
	firstNew       ir.ID // all new code has this ID or a higher one

	// values has what each source value evaluated to: a value of the new code, or a place (see variables.go).
	values ir.Table[ir.ID]
	state  state
	stack  []ir.ID // of operands that are being collected

	progress    bool // another sweep may find more
	tracksDebug bool
}

func (e *evaluation) start(function ir.ID, instructions int) {
	m := e.m
	e.function, e.firstNew, e.progress = function, ir.ID(m.Len()), false
	e.tracksDebug = m.Traits&(ir.HasDebugInfo|ir.NamedValues) != 0
	e.stack = e.stack[:0]
	e.values.Clear(m)
	e.state.reset()
	e.f.Forget(instructions / 2)
	e.f.KeepsShort = e.c.Goal == pass.Size
	switch e.c.Goal {
	case pass.Forced:
		e.f.Raising = fold.RaiseNothing
	case pass.Speed:
		e.f.Raising = fold.RaiseIfNeeded
	case pass.Size:
		e.f.Raising = fold.RaiseAll
	}
}

// enter makes a new region the current one.
func (e *evaluation) enter(region ir.ID) {
	e.m.At(region).Flags |= ir.Open
	e.f.At = region
	e.exposeStores()
}

// leave goes back to the region around the current one.
func (e *evaluation) leave(region, outer ir.ID, loc ir.Loc) {
	e.m.At(region).Flags &^= ir.Open
	e.f.At, e.f.Loc = outer, loc
	e.exposeStores()
}

// exposeStores notes that control may branch here. The stores so far may then be seen on a path that has none of the
// later ones, so no later store makes them needless.
func (e *evaluation) exposeStores() {
	for mem := range e.state.firstUnseen {
		e.state.firstUnseen[mem] = ir.ID(e.m.Len())
	}
}

func (e *evaluation) bind(source, value ir.ID) { e.values.Set(source, value) }

// value is what a source operand evaluated to. Constants and module-level variables stand for themselves.
func (e *evaluation) value(source ir.ID) ir.ID {
	if value := e.values.Get(source); value != ir.None {
		return value
	}
	return source
}

// define binds a source value, and keeps what its decorations and debug information said.
func (e *evaluation) define(source, value ir.ID) {
	if in := e.m.At(source); in.Flags&ir.NonUniform != 0 || e.tracksDebug && in.Notes != ir.None {
		value = e.inherit(source, value)
	}
	e.bind(source, value)
}

func (e *evaluation) inherit(source, value ir.ID) ir.ID {
	m := e.m
	if m.Has(source, ir.NonUniform) && !m.Has(value, ir.NonUniform) && !m.IsConstant(value) {
		e.f.Flags = ir.NonUniform
		value = e.f.Op(spirv.OpCopyObject, m.Type(value), value)
	}
	if e.tracksDebug && m.At(value).Notes != m.At(source).Notes {
		m.InheritDebug(value, source)
	}
	return value
}

// bindJoins gives the parameters or results of a source label the arguments of the only edge that comes to it.
// That is an exit, or else the region itself, which lists the values that it is entered with.
func (e *evaluation) bindJoins(label, edge ir.ID) {
	join := e.m.Next(label)
	for _, arg := range e.m.Args(edge) {
		e.define(join, e.value(arg))
		join = e.m.Next(join)
	}
}

// copy makes an instruction like a source one, with evaluated operands. It is in no region yet.
func (e *evaluation) copy(v ir.ID) ir.ID { return e.m.CopyWith(v, &e.values) }

// read is the value in one of the state's slots.
func (e *evaluation) read(index uint32) ir.ID {
	slot := &e.state.slots[index]
	if slot.value == ir.None {
		return e.m.Undef(slot.typ)
	}
	return slot.value
}
