package scalar

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A place is what a pointer into a promoted variable evaluates to. It is named by an ID with the top bit set.
type place struct {
	kind     placeKind
	flags    ir.Flags
	slot     uint32
	typ      ir.ID
	variable ir.ID
	parent   ir.ID // the place that it is a part of, or None
	index    ir.ID
}

type placeKind uint8

const (
	oneValue      placeKind = iota // in its slot
	manyValues                     // an aggregate, with a slot for each leaf
	manyVariables                  // a structure, with a variable for each member in its slots
	partOfValue                    // of a vector, matrix or aggregate that is one value
	pending                        // a variable whose only store is next
)

const firstPlace = 1 << 31

func isPlace(v ir.ID) bool { return v >= firstPlace }

func (s *Simplifier) place(v ir.ID) *place { return &s.places[v-firstPlace] }

func (s *Simplifier) newPlace(p place) ir.ID {
	s.places = append(s.places, p)
	return firstPlace + ir.ID(len(s.places)-1)
}

func (s *Simplifier) variable(v ir.ID) {
	m := s.m
	p := place{slot: uint32(len(s.slots)), typ: m.Pointee(v), variable: v, flags: m.At(v).Flags & ir.Relaxed}
	switch s.local(v).fate {
	case inMemory:
		s.bind(v, s.f.Insert(s.copy(v)))
		return
	case constant:
		s.bind(v, s.constantTable(v, m.Arg(v, 0)))
		return
	case once:
		p.kind = pending
		s.bind(v, s.newPlace(p))
		return
	case whole:
		s.addSlot(p.typ, v, ir.None)
	case split:
		p.kind = manyValues
		s.addLeaves(p.typ, v)
	case scattered:
		p.kind = manyVariables
		for _, member := range m.Args(p.typ) {
			s.addSlot(member, v, s.f.Variable(member, ir.None))
		}
	}
	s.progress = true
	s.bind(v, s.newPlace(p))
	if m.NumArgs(v) > 0 {
		s.storePlace(s.value(v), s.value(m.Arg(v, 0)))
	}
}

func (s *Simplifier) addSlot(t, variable, value ir.ID) {
	s.slots = append(s.slots, slot{value: value, scope: s.scope, typ: t, variable: variable})
}

func (s *Simplifier) addLeaves(t, variable ir.ID) {
	if !splits(s.m, t) {
		s.addSlot(t, variable, ir.None)
		return
	}
	for i := range s.m.Count(t) {
		s.addLeaves(s.m.Part(t, uint32(i)), variable)
	}
}

// constantTable is a variable that always holds a constant. It goes first in the function, so that it is filled once.
func (s *Simplifier) constantTable(like, contents ir.ID) ir.ID {
	m, at := s.m, s.f.At
	v := m.Copy(like)
	m.SetArgs(v, contents)
	m.At(v).Flags |= ir.ReadOnly
	s.f.At = m.AfterJoins(s.body)
	v = s.f.Number(v, 0)
	s.f.At = at
	return v
}

// settleOnce decides, at a variable's only store, whether there must be a variable.
func (s *Simplifier) settleOnce(variable, value ir.ID) (stored bool) {
	m := s.m
	switch {
	case m.IsConstant(value):
		s.bind(variable, s.constantTable(variable, value))
	case s.viewOriginal(variable, value):
	default:
		s.bind(variable, s.f.Insert(s.copy(variable)))
		return false
	}
	return true
}

// chain evaluates an access chain or a copy.
func (s *Simplifier) chain(v ir.ID) {
	m := s.m
	pointer, indices := s.value(m.Arg(v, 0)), m.Args(v)[1:]
	if !isPlace(pointer) && s.hasViews {
		s.define(v, s.f.Add(s.retype(s.copy(v))))
		return
	} else if !isPlace(pointer) {
		s.inst(v)
		return
	}
	for ; len(indices) > 0 && isPlace(pointer); indices = indices[1:] {
		pointer = s.enter(pointer, s.value(indices[0]), m.At(v).Flags&ir.Total)
	}
	if len(indices) > 0 {
		rest := s.copy(v)
		args := m.Args(rest)[m.NumArgs(v)-len(indices)-1:]
		args[0] = pointer
		m.SetArgs(rest, args...)
		pointer = s.f.Add(rest)
	}
	s.bind(v, pointer)
}

// enter is the pointer to a part of a place.
func (s *Simplifier) enter(outer, index ir.ID, flags ir.Flags) ir.ID {
	m, p := s.m, *s.place(outer)
	bits, _ := m.Bits(index)
	part := place{partOfValue, p.flags | flags, p.slot, m.Part(p.typ, uint32(bits)), p.variable, outer, index}
	switch p.kind {
	case manyVariables:
		return s.slots[p.slot+uint32(bits)].value
	case manyValues:
		if part.kind = oneValue; splits(m, part.typ) {
			part.kind = manyValues
		}
		if m.Op(p.typ) == spirv.OpTypeArray {
			part.slot += uint32(int(bits) * leaves(m, part.typ))
			break
		}
		for _, member := range m.Args(p.typ)[:bits] {
			part.slot += uint32(leaves(m, member))
		}
	}
	return s.newPlace(part)
}

func (s *Simplifier) read(index uint32) ir.ID {
	if slot := &s.slots[index]; slot.value == ir.None {
		return s.m.Undef(slot.typ)
	}
	return s.slots[index].value
}

// constantIndex is the index of a part, if it is known and in range.
func (s *Simplifier) constantIndex(p *place) (uint32, bool) {
	bits, ok := s.m.Bits(p.index)
	return uint32(bits), ok && bits < uint64(s.m.Count(s.place(p.parent).typ))
}

func (s *Simplifier) loadPlace(pointer ir.ID) ir.ID {
	p := *s.place(pointer)
	switch p.kind {
	case oneValue:
		return s.read(p.slot)
	case partOfValue:
		outer := s.loadPlace(p.parent)
		if index, ok := s.constantIndex(&p); ok {
			s.f.Flags = p.flags & ir.Relaxed
			return s.f.Extract(outer, index)
		}
		s.f.Flags = p.flags
		return s.f.Op(spirv.OpVectorExtractDynamic, p.typ, outer, p.index)
	}
	first := len(s.stack)
	for i, slot := 0, p.slot; i < s.m.Count(p.typ); i++ {
		part := s.loadPart(&p, s.m.Part(p.typ, uint32(i)), &slot)
		s.stack = append(s.stack, part)
	}
	return s.construct(p.typ, first)
}

// loadPart reads the next part of a place that has many slots.
func (s *Simplifier) loadPart(p *place, t ir.ID, slot *uint32) ir.ID {
	if p.kind == manyValues && splits(s.m, t) {
		first := len(s.stack)
		for i := range s.m.Count(t) {
			part := s.loadPart(p, s.m.Part(t, uint32(i)), slot)
			s.stack = append(s.stack, part)
		}
		return s.construct(t, first)
	}
	value := s.read(*slot)
	if *slot++; p.kind == manyVariables {
		return s.loadMemory(s.m.New(spirv.OpLoad, t, []ir.ID{value}, nil))
	}
	return value
}

func (s *Simplifier) construct(t ir.ID, first int) ir.ID {
	s.f.Flags = 0
	value := s.f.Op(spirv.OpCompositeConstruct, t, s.stack[first:]...)
	s.stack = s.stack[:first]
	return value
}

func (s *Simplifier) storePlace(pointer, value ir.ID) {
	p := *s.place(pointer)
	if p.kind == partOfValue {
		outer := s.loadPlace(p.parent)
		if index, ok := s.constantIndex(&p); ok {
			s.f.Flags = p.flags & ir.Relaxed
			value = s.f.Replace(outer, value, index)
		} else {
			s.f.Flags = p.flags
			value = s.f.Op(spirv.OpVectorInsertDynamic, s.m.Type(outer), outer, value, p.index)
		}
		s.storePlace(p.parent, value)
		return
	}
	if s.tracksDebug {
		s.m.InheritDebug(value, p.variable, s.pathTo(&p)...)
	}
	if p.kind == oneValue {
		s.set(p.slot, value)
	} else {
		s.storeParts(&p, value, &p.slot)
	}
}

func (s *Simplifier) storeParts(p *place, value ir.ID, slot *uint32) {
	m := s.m
	for i := range m.Count(m.Type(value)) {
		s.f.Flags = 0
		switch part := s.f.Extract(value, uint32(i)); {
		case p.kind == manyVariables:
			s.storeMemory(m.New(spirv.OpStore, ir.None, []ir.ID{s.read(*slot), part}, nil))
			*slot++
		case splits(m, m.Type(part)):
			s.storeParts(p, part, slot)
		default:
			s.set(*slot, part)
			*slot++
		}
	}
}

func (s *Simplifier) pathTo(p *place) []uint32 {
	if p.parent == ir.None {
		return nil
	}
	index, _ := s.constantIndex(p)
	return append(s.pathTo(s.place(p.parent)), index)
}
