// Package legalize mends what HLSL compilers emit and Vulkan does not allow. Most of that work is inlining
// and keeping variables in values, which the sweep does; these passes come before and after it.
package legalize

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Types makes the type of each pointer follow from what it points into. HLSL has no storage classes and no
// layouts, so a compiler may pass a pointer into a buffer as one to a local variable of a similar type. Such a call
// gets a copy of its callee with the right types, and values are converted where they are loaded and stored.
func Types(m *ir.Module) {
	r := retyper{m: m, origin: map[ir.ID]ir.ID{}, copies: map[ir.ID][]ir.ID{}}
	for i := 0; i < len(m.Functions); i++ { //nolint:intrange // the list grows by the copies
		if f := m.Functions[i]; m.IsStructured(f) {
			r.function(f)
		}
	}
}

type retyper struct {
	m      *ir.Module
	cloner ir.Cloner
	origin map[ir.ID]ir.ID   // of each copy of a function
	copies map[ir.ID][]ir.ID // of each original
}

func (r *retyper) function(f ir.ID) {
	m := r.m
	for _, v := range slices.Collect(m.Inside(f)) {
		switch m.Op(v) {
		case spirv.OpAccessChain, spirv.OpInBoundsAccessChain:
			if base := m.Arg(v, 0); m.Pointee(base) != ir.None {
				r.point(v, m.StorageClass(base), rewrite.Indexed(m, m.Pointee(base), m.Args(v)[1:]))
			}
		case spirv.OpCopyObject:
			if m.Pointee(v) != ir.None {
				rewrite.Retype(m, v, m.Type(m.Arg(v, 0)))
			}
		case spirv.OpLoad:
			if t := m.Pointee(m.Arg(v, 0)); t != ir.None && t != m.Type(v) {
				load := m.Before(v).Insert(m.Copy(v))
				rewrite.Retype(m, load, t)
				m.Become(v, convert(m.Before(v), load, m.Type(v)))
			}
		case spirv.OpStore:
			if t := m.Pointee(m.Arg(v, 0)); t != ir.None {
				value := convert(m.Before(v), m.Arg(v, 1), t)
				m.Args(v)[1] = value
			}
		case spirv.OpCopyMemory:
			convertCopy(m, v)
		case spirv.OpFunctionCall:
			callee := r.calleeFor(v)
			m.Args(v)[0] = callee
		}
	}
}

// convertCopy makes a load and a store of a copy between two layouts.
func convertCopy(m *ir.Module, v ir.ID) {
	to, from := m.Arg(v, 0), m.Arg(v, 1)
	toType, fromType := m.Pointee(to), m.Pointee(from)
	if toType == fromType || toType == ir.None || fromType == ir.None {
		return
	}
	b := m.Before(v)
	value := b.Emit(spirv.OpLoad, fromType, from)
	rewrite.Turn(m, v, spirv.OpStore, to, convert(b, value, toType))
}

func (r *retyper) point(pointer ir.ID, class uint32, pointee ir.ID) {
	if r.m.StorageClass(pointer) != class || r.m.Pointee(pointer) != pointee {
		rewrite.Retype(r.m, pointer, r.m.Pointer(class, pointee))
	}
}

// calleeFor is a function that does what a call's callee does, and takes the types of its arguments.
func (r *retyper) calleeFor(call ir.ID) ir.ID {
	m, callee := r.m, r.m.Arg(call, 0)
	haveOneType := func(param, arg ir.ID) bool { return m.Type(param) == m.Type(arg) }
	fits := func(f ir.ID) bool { return slices.EqualFunc(m.Joins(nil, m.Body(f)), m.Args(call)[1:], haveOneType) }
	if fits(callee) || !m.IsStructured(callee) {
		return callee
	}
	origin := cmp.Or(r.origin[callee], callee)
	if i := slices.IndexFunc(r.copies[origin], fits); i >= 0 {
		return r.copies[origin][i]
	}
	const mostCopies = 256
	if len(r.copies[origin]) == mostCopies {
		panic(ir.LimitError("a function is called with more than 256 combinations of pointer types"))
	}
	r.cloner.Reset(m)
	f := r.cloner.Inst(callee)
	rewrite.Undecorate(m, f, spirv.DecorationLinkageAttributes)
	// Vulkan lets few storage classes be passed to a function, so the copy must be free to be inlined.
	m.SetLits(m.Body(f), m.Control(f)&^spirv.FunctionControlDontInline)
	for i, param := range m.Joins(nil, m.Body(f)) {
		rewrite.Retype(m, param, m.Type(m.Arg(call, i+1)))
	}
	m.Add(f)
	r.origin[f] = origin
	r.copies[origin] = append(r.copies[origin], f)
	return f
}

// convert rebuilds an aggregate in a type that has the same parts and another layout.
func convert(b ir.Builder, v, to ir.ID) ir.ID {
	m, from := b.M, b.M.Type(v)
	if from == to || !m.IsAggregate(to) || m.Op(from) != m.Op(to) || m.Count(from) != m.Count(to) {
		return v
	}
	if m.Version >= spirv.Version(4) {
		return b.Emit(spirv.OpCopyLogical, to, v)
	}
	const mostInsts = 1 << 22
	if m.Len()+m.Count(to) > mostInsts {
		panic(ir.LimitError("an aggregate is too large to copy between layouts"))
	}
	parts := make([]ir.ID, m.Count(to))
	for i := range uint32(len(parts)) {
		part := b.EmitLits(spirv.OpCompositeExtract, m.Part(from, i), []ir.ID{v}, i)
		parts[i] = convert(b, part, m.Part(to, i))
	}
	return b.Emit(spirv.OpCompositeConstruct, to, parts...)
}
