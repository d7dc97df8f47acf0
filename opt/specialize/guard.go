package specialize

import (
	"slices"

	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// guard moves an entry point's code into a new function, and makes the entry point choose between that and the expected one.
func (f *Fork) guard(entry, expected ir.ID, relied []part) {
	m, body := f.m, f.m.Body(entry)
	var cloner ir.Cloner
	cloner.Reset(m)
	general := cloner.Inst(entry)
	addSuffix(m, general, "_general")
	m.Functions = slices.Insert(m.Functions, slices.Index(m.Functions, entry), general)
	m.Move(m.AfterJoins(body), body, m.NewRegion(ir.None)) // only the parameters stay

	b := ir.Builder{M: m, At: body}
	construct, then, otherwise := b.If(f.test(b, relied))
	var results []ir.ID
	if m.Op(m.Type(entry)) != spirv.OpTypeVoid {
		results = append(results, m.AddJoin(construct, m.Type(entry)))
	}
	call := func(arm, callee ir.ID) {
		makeOrdinary(m, callee)
		value := b.In(arm).Emit(spirv.OpFunctionCall, m.Type(entry), m.Joins([]ir.ID{callee}, body)...)
		b.In(arm).Exit(construct, []ir.ID{value}[:len(results)]...)
	}
	call(then, expected)
	call(otherwise, general)
	b.Exit(entry, results...)
}

// makeOrdinary takes from a function what only an entry point may have.
func makeOrdinary(m *ir.Module, function ir.ID) {
	for _, v := range m.Joins([]ir.ID{function}, m.Body(function)) {
		m.KeepNotes(v, m.IsDebugNote)
	}
	if m.Dialect == ir.WGSL {
		m.SetLits(m.Body(function), spirv.FunctionControlDontInline)
	}
}

// test computes whether the scalars have their expected values.
func (f *Fork) test(b ir.Builder, scalars []part) ir.ID {
	m, l := f.m, newLayout(f.m)
	order.Stable(scalars, compareParts)
	var conditions []ir.ID
	for _, scalar := range slices.Compact(scalars) {
		bits, _ := f.expected.bits(scalar, m.Width(scalar.typ)/8)
		conditions = append(conditions, hasBits(b, l.loadAt(b, scalar.variable, scalar.offset), bits))
	}
	return allOf(b, conditions)
}

// loadAt loads the scalar that holds a byte.
func (l *layout) loadAt(b ir.Builder, variable ir.ID, offset uint64) ir.ID {
	m, pointer := l.m, variable
	scalar, path := l.scalarAt(variable, offset)
	if len(path) > 0 {
		chain := []ir.ID{variable}
		for _, index := range path {
			chain = append(chain, m.Uint(index))
		}
		pointer = b.Emit(spirv.OpAccessChain, m.Pointer(m.StorageClass(variable), scalar.typ), chain...)
	}
	return b.Emit(spirv.OpLoad, scalar.typ, pointer)
}

// allOf joins conditions four at a time. A chain of && would be a branch for each, and could nest past WGSL's limits.
func allOf(b ir.Builder, conditions []ir.ID) ir.ID {
	boolean := b.M.BoolType()
	for len(conditions) > 1 {
		var joined []ir.ID
		for group := range slices.Chunk(conditions, 4) {
			all := group[0]
			if len(group) > 1 {
				all = b.Emit(spirv.OpAll, boolean, b.Emit(spirv.OpCompositeConstruct, b.M.Vector(boolean, len(group)), group...))
			}
			joined = append(joined, all)
		}
		conditions = joined
	}
	return conditions[0]
}

// hasBits compares a scalar with a value. A float is compared as words, since == would take -0 for 0.
func hasBits(b ir.Builder, value ir.ID, bits uint64) ir.ID {
	m, t := b.M, b.M.Type(value)
	word := m.IntType(32, false)
	switch {
	case m.IsStorageOnly(t), m.Op(t) == spirv.OpTypeFloat && m.Width(t) == 16: // naga has no bitcast between widths
		widen, wide := spirv.OpUConvert, word
		if m.Op(t) == spirv.OpTypeFloat {
			widen, wide = spirv.OpFConvert, m.FloatType(32)
		}
		bits, _ = sem.Lane(widen, 32, m.Width(t), bits, 0, 0)
		return hasBits(b, b.Emit(widen, wide, value), bits)
	case m.Op(t) == spirv.OpTypeInt:
		return b.Emit(spirv.OpIEqual, m.BoolType(), value, m.Const(t, bits))
	case m.Width(t) == 64:
		words := b.Emit(spirv.OpBitcast, m.Vector(word, 2), value)
		low := hasBits(b, b.EmitLits(spirv.OpCompositeExtract, word, []ir.ID{words}, 0), bits)
		high := hasBits(b, b.EmitLits(spirv.OpCompositeExtract, word, []ir.ID{words}, 1), bits>>32)
		return allOf(b, []ir.ID{low, high})
	}
	return hasBits(b, b.Emit(spirv.OpBitcast, word, value), bits)
}
