package sweep

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// The variables part keeps promoted variables in the state's slots, so that their loads and stores leave no code.
// A pointer into such a variable evaluates to a place, and not to an instruction.
type variables struct {
	*evaluation
	survey *survey
	memory *memory

	places   []place
	hasViews bool // see views.go
}

// A place is a promoted variable, or a part of one. It is named by an ID with the top bit set.
type place struct {
	kind     placeKind
	flags    ir.Flags
	slot     uint32 // its first
	typ      ir.ID
	variable ir.ID
	parent   ir.ID // the place that it is a part of, or None
	index    ir.ID // in the parent
}

type placeKind uint8

const (
	oneValue      placeKind = iota // in its slot
	manyValues                     // an aggregate, with a slot for each leaf
	manyVariables                  // a structure, with a variable for each member in its slots
	partOfValue                    // of a vector, matrix or aggregate that is one value
	awaitingStore                  // a variable whose only store comes next, and decides what it becomes
)

const firstPlace ir.ID = 1 << 31

func isPlace(v ir.ID) bool { return v >= firstPlace }

func (vs *variables) start() { vs.places, vs.hasViews = vs.places[:0], false }

func (vs *variables) place(v ir.ID) *place { return &vs.places[v-firstPlace] }

func (vs *variables) newPlace(p place) ir.ID {
	vs.places = append(vs.places, p)
	return firstPlace + ir.ID(len(vs.places)-1)
}

// declare evaluates an OpVariable, as the survey has decided.
func (vs *variables) declare(v ir.ID) {
	m := vs.m
	p := place{slot: uint32(len(vs.state.slots)), typ: m.Pointee(v), variable: v, flags: m.At(v).Flags & ir.Relaxed}
	switch vs.survey.local(v).fate {
	case staysInMemory:
		vs.bind(v, vs.f.Insert(vs.copy(v)))
		return
	case neverStored:
		vs.bind(v, vs.constantTable(v, m.Arg(v, 0)))
		return
	case storedOnce:
		p.kind = awaitingStore
		vs.bind(v, vs.newPlace(p))
		return
	case becomesValue:
		vs.state.addSlot(p.typ, v, ir.None)
	case becomesLeaves:
		p.kind = manyValues
		vs.addLeaves(p.typ, v)
	case becomesVariables:
		p.kind = manyVariables
		for _, member := range m.Args(p.typ) {
			vs.state.addSlot(member, v, vs.f.Variable(member, ir.None))
		}
	}
	vs.progress = true
	vs.bind(v, vs.newPlace(p))
	if m.NumArgs(v) > 0 {
		vs.store(vs.value(v), vs.value(m.Arg(v, 0)))
	}
}

func (vs *variables) addLeaves(t, variable ir.ID) {
	if !analysis.Splits(vs.m, t) {
		vs.state.addSlot(t, variable, ir.None)
		return
	}
	for i := range vs.m.Count(t) {
		vs.addLeaves(vs.m.Part(t, uint32(i)), variable)
	}
}

// constantTable is a variable that always holds a constant. It goes first in the function, so that it is filled once.
func (vs *variables) constantTable(like, contents ir.ID) ir.ID {
	m, current := vs.m, vs.f.At
	table := m.Copy(like)
	m.SetArgs(table, contents)
	m.At(table).Flags |= ir.ReadOnly
	vs.f.At = m.AfterJoins(vs.body)
	table = vs.f.Number(table, ir.None)
	vs.f.At = current
	return table
}

// needsMemory binds a variable at its only store, and reports whether that store must be made.
func (vs *variables) needsMemory(variable, value ir.ID) bool {
	if vs.m.IsConstant(value) {
		vs.bind(variable, vs.constantTable(variable, value))
		return false
	}
	if vs.viewOriginal(variable, value) {
		return false
	}
	vs.bind(variable, vs.f.Insert(vs.copy(variable)))
	return true
}

// chain is the pointer that a source access chain or copy makes of a place.
func (vs *variables) chain(v, pointer ir.ID) ir.ID {
	m := vs.m
	indices := m.Args(v)[1:]
	for ; len(indices) > 0 && isPlace(pointer); indices = indices[1:] {
		pointer = vs.part(pointer, vs.value(indices[0]), m.At(v).Flags&ir.Total)
	}
	if len(indices) == 0 {
		return pointer
	}
	// The chain has come to a member that is a variable of its own, and goes on from there in memory.
	rest := vs.copy(v)
	args := m.Args(rest)[m.NumArgs(v)-len(indices)-1:]
	args[0] = pointer
	m.SetArgs(rest, args...)
	return vs.f.Add(rest)
}

// part is the pointer to a part of a place.
func (vs *variables) part(outer, index ir.ID, flags ir.Flags) ir.ID {
	m, whole := vs.m, *vs.place(outer)
	position, _ := m.Bits(index)
	part := place{
		kind: partOfValue, flags: whole.flags | flags, slot: whole.slot, typ: m.Part(whole.typ, uint32(position)),
		variable: whole.variable, parent: outer, index: index,
	}
	switch whole.kind {
	case manyVariables:
		return vs.state.slots[whole.slot+uint32(position)].value
	case manyValues:
		part.kind = oneValue
		if analysis.Splits(m, part.typ) {
			part.kind = manyValues
		}
		part.slot += leavesBefore(m, whole.typ, int(position))
	}
	return vs.newPlace(part)
}

// leavesBefore counts the leaves in the first parts of an aggregate.
func leavesBefore(m *ir.Module, t ir.ID, parts int) (n uint32) {
	if m.Op(t) == spirv.OpTypeArray {
		return uint32(parts * analysis.Leaves(m, m.Arg(t, 0)))
	}
	for _, member := range m.Args(t)[:parts] {
		n += uint32(analysis.Leaves(m, member))
	}
	return n
}

// slotsOf is the range of slots that a store through a pointer may change.
func (vs *variables) slotsOf(pointer ir.ID) (first, end uint32) {
	p := vs.place(pointer)
	for p.kind == partOfValue {
		p = vs.place(p.parent)
	}
	switch p.kind {
	case manyValues:
		return p.slot, p.slot + uint32(analysis.Leaves(vs.m, p.typ))
	case manyVariables: // whose slots always hold the same variables
		return 0, 0
	}
	return p.slot, p.slot + 1
}

// constantIndex is the index of a part, if it is known and in range.
func (vs *variables) constantIndex(p *place) (uint32, bool) {
	bits, ok := vs.m.Bits(p.index)
	return uint32(bits), ok && bits < uint64(vs.m.Count(vs.place(p.parent).typ))
}

func (vs *variables) load(pointer ir.ID) ir.ID {
	p := *vs.place(pointer)
	switch p.kind {
	case oneValue:
		return vs.read(p.slot)
	case partOfValue:
		whole := vs.load(p.parent)
		if index, ok := vs.constantIndex(&p); ok {
			vs.f.Flags = p.flags & ir.Relaxed
			return vs.f.Extract(whole, index)
		}
		vs.f.Flags = p.flags
		return vs.f.Op(spirv.OpVectorExtractDynamic, p.typ, whole, p.index)
	}
	return vs.loadParts(p.kind, p.typ, &p.slot)
}

// loadParts builds an aggregate from the slots that start at *slot, and moves past them.
func (vs *variables) loadParts(kind placeKind, t ir.ID, slot *uint32) ir.ID {
	m, first := vs.m, len(vs.stack)
	for i := range m.Count(t) {
		var part ir.ID
		switch partType := m.Part(t, uint32(i)); {
		case kind == manyVariables:
			part = vs.memory.loadFrom(vs.read(*slot), partType)
			*slot++
		case analysis.Splits(m, partType):
			part = vs.loadParts(kind, partType, slot)
		default:
			part = vs.read(*slot)
			*slot++
		}
		vs.stack = append(vs.stack, part)
	}
	vs.f.Flags = 0
	value := vs.f.Op(spirv.OpCompositeConstruct, t, vs.stack[first:]...)
	vs.stack = vs.stack[:first]
	return value
}

func (vs *variables) store(pointer, value ir.ID) {
	p := *vs.place(pointer)
	if p.kind == partOfValue {
		vs.store(p.parent, vs.withPart(&p, value))
		return
	}
	if vs.tracksDebug {
		vs.m.InheritDebug(value, p.variable, vs.pathTo(&p)...)
	}
	if p.kind == oneValue {
		vs.state.set(p.slot, value)
	} else {
		vs.storeParts(p.kind, value, &p.slot)
	}
}

// withPart is the value that a place is a part of, with that part changed.
func (vs *variables) withPart(p *place, part ir.ID) ir.ID {
	whole := vs.load(p.parent)
	if index, ok := vs.constantIndex(p); ok {
		vs.f.Flags = p.flags & ir.Relaxed
		return vs.f.Replace(whole, part, index)
	}
	vs.f.Flags = p.flags
	return vs.f.Op(spirv.OpVectorInsertDynamic, vs.m.Type(whole), whole, part, p.index)
}

// storeParts takes an aggregate apart into the slots that start at *slot, and moves past them.
func (vs *variables) storeParts(kind placeKind, value ir.ID, slot *uint32) {
	m := vs.m
	for i := range m.Count(m.Type(value)) {
		vs.f.Flags = 0
		switch part := vs.f.Extract(value, uint32(i)); {
		case kind == manyVariables:
			vs.memory.storeTo(vs.read(*slot), part)
			*slot++
		case analysis.Splits(m, m.Type(part)):
			vs.storeParts(kind, part, slot)
		default:
			vs.state.set(*slot, part)
			*slot++
		}
	}
}

// pathTo lists the indices from a variable to a part of it, for debug information.
func (vs *variables) pathTo(p *place) []uint32 {
	if p.parent == ir.None {
		return nil
	}
	index, _ := vs.constantIndex(p)
	return append(vs.pathTo(vs.place(p.parent)), index)
}
