package lower

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// SplitConstructors leaves no constant and no construction with more than so many parts. A table that is only indexed
// becomes rows. Any other such value is stored part by part, in a variable of its own unless it was to be stored anyway.
//
//	a = array(x, y, ...)  =>  a[0] = x; a[1] = y; ...
func SplitConstructors(m *ir.Module, most int) {
	hasLong := false
	for v := range ir.ID(m.Len()) {
		hasLong = hasLong || isConstructor(m, v) && m.NumArgs(v) > most
	}
	if !hasLong {
		return
	}
	splitTables(m, most)
	s := constructorSplitter{m: m, most: most, long: map[ir.ID]bool{}}
	for _, v := range m.Globals {
		s.initializeInEntryPoints(v)
	}
	var unused []ir.ID
	for v := range rewrite.Code(m) {
		switch {
		case s.isLong(v):
			unused = append(unused, v)
		case m.Op(v) == spirv.OpStore && s.isLong(m.Arg(v, 1)):
			s.store(m.Before(v), m.Arg(v, 0), m.Arg(v, 1))
			unused = append(unused, v)
		case s.hasLongInitializer(v):
			s.store(m.Before(m.Next(v)), v, s.takeInitializer(v))
		default:
			s.loadOperands(v)
		}
	}
	for _, v := range unused {
		m.Remove(v)
	}
}

type constructorSplitter struct {
	m    *ir.Module
	most int
	long map[ir.ID]bool // what isLong has found, since constants share their parts
}

func isConstructor(m *ir.Module, v ir.ID) bool {
	op := m.Op(v)
	return op == spirv.OpConstantComposite || op == spirv.OpSpecConstantComposite || op == spirv.OpCompositeConstruct
}

// isLong reports whether a value has too many parts, or is built from one that has.
func (s constructorSplitter) isLong(v ir.ID) bool {
	if !isConstructor(s.m, v) {
		return false
	}
	if _, known := s.long[v]; !known {
		s.long[v] = s.m.NumArgs(v) > s.most || slices.ContainsFunc(s.m.Args(v), s.isLong)
	}
	return s.long[v]
}

func (s constructorSplitter) hasLongInitializer(v ir.ID) bool {
	return s.m.Op(v) == spirv.OpVariable && s.m.NumArgs(v) > 0 && s.isLong(s.m.Arg(v, 0))
}

// takeInitializer returns a variable's first value, and leaves it to the caller to store.
func (s constructorSplitter) takeInitializer(variable ir.ID) ir.ID {
	m, value := s.m, s.m.Arg(variable, 0)
	m.SetArgs(variable, m.Null(m.Type(value)))
	m.At(variable).Flags &^= ir.ReadOnly
	return value
}

func (s constructorSplitter) initializeInEntryPoints(global ir.ID) {
	m := s.m
	if !s.hasLongInitializer(global) {
		return
	}
	value := s.takeInitializer(global)
	for _, entry := range m.EntryPoints {
		if f := m.Arg(entry, 0); rewrite.Reached(m, f)[global] {
			s.store(m.Before(m.AfterJoins(m.Body(f))), global, value)
		}
	}
}

// loadOperands replaces each long operand of an instruction by the contents of a variable.
func (s constructorSplitter) loadOperands(v ir.ID) {
	m, b := s.m, s.m.Before(v)
	if m.Op(v) == ir.OpRegion { // the first values of a loop's parameters
		b = m.Before(m.Parent(v))
	}
	for i := range m.NumArgs(v) {
		if arg := m.Arg(v, i); s.isLong(arg) {
			variable := b.Variable(m.Type(arg), ir.None)
			s.store(b, variable, arg)
			loaded := b.Emit(spirv.OpLoad, m.Type(arg), variable)
			m.Args(v)[i] = loaded
		}
	}
}

func (s constructorSplitter) store(b ir.Builder, pointer, value ir.ID) {
	m := s.m
	if !s.isLong(value) {
		b.Emit(spirv.OpStore, ir.None, pointer, value)
		return
	}
	for i := range m.NumArgs(value) {
		part := m.Arg(value, i)
		chain := b.Emit(spirv.OpAccessChain, m.Pointer(m.StorageClass(pointer), m.Type(part)), pointer, m.Uint(uint32(i)))
		s.store(b, chain, part)
	}
}
