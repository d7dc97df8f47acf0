package resource

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Aggregates says which aggregates of resources SplitDescriptors takes apart.
type Aggregates uint8

// The aggregates.
const (
	Arrays Aggregates = 1 << iota
	Structures
)

// SplitDescriptors gives each part that is used of an array or structure of resources a variable of its own.
// If the whole was at binding b, a part that has n resources before it is at b+n. Indices must be constants.
func SplitDescriptors(m *ir.Module, which Aggregates) error {
	d := descriptors{m: m, users: directUsers(m), counts: map[ir.ID]uint32{}}
	d.bind = func(part, whole ir.ID, offset uint32) {
		slot, _ := slotOf(m, whole)
		setBinding(m, part, slot.binding+offset)
	}
	return d.splitAll(func(v ir.ID) bool {
		if _, bound := slotOf(m, v); !bound || m.Op(v) != spirv.OpVariable {
			return false
		}
		return which&Arrays != 0 && d.isArray(m.Pointee(v)) || which&Structures != 0 && d.isStructure(m.Pointee(v))
	})
}

// splitAll splits the variables that are wanted, and then those of their parts that are.
func (d *descriptors) splitAll(isWanted func(v ir.ID) bool) error {
	replaced := map[ir.ID][]ir.ID{}
	for pending := slices.Clone(d.m.Globals); len(pending) > 0; pending = pending[1:] {
		if v := pending[0]; isWanted(v) {
			parts, err := d.split(v)
			if err != nil {
				return err
			}
			replaced[v] = parts
			pending = append(pending, parts...)
		}
	}
	rewrite.ReplaceGlobals(d.m, replaced)
	return nil
}

type descriptors struct {
	m      *ir.Module
	users  map[ir.ID][]ir.ID
	counts map[ir.ID]uint32
	parts  map[uint32]ir.ID // of the variable being split
	// bind is told of each new variable, and how many resources come before it in the whole.
	bind func(part, whole ir.ID, offset uint32)
}

func (d *descriptors) isArray(t ir.ID) bool {
	return d.m.Op(t) == spirv.OpTypeArray && d.m.Count(t) > 0
}

// isStructure tells a structure of resources from the contents of a buffer.
func (d *descriptors) isStructure(t ir.ID) bool {
	m := d.m
	return m.Op(t) == spirv.OpTypeStruct && m.Note(t, spirv.OpMemberDecorate, 0, spirv.DecorationOffset) == ir.None &&
		m.Decoration(t, spirv.DecorationBlock) == ir.None && m.Decoration(t, spirv.DecorationBufferBlock) == ir.None
}

// before counts the resources in the first n parts of an aggregate.
func (d *descriptors) before(t ir.ID, n uint32) (count uint32) {
	if rewrite.IsArray(d.m, t) {
		return n * d.count(d.m.Arg(t, 0))
	}
	for _, member := range d.m.Args(t)[:n] {
		count += d.count(member)
	}
	return count
}

func (d *descriptors) count(t ir.ID) uint32 {
	if !d.isArray(t) && !d.isStructure(t) {
		return 1
	}
	if _, known := d.counts[t]; !known {
		d.counts[t] = d.before(t, uint32(d.m.Count(t)))
	}
	return d.counts[t]
}

func (d *descriptors) split(v ir.ID) (parts []ir.ID, err error) {
	m := d.m
	d.parts = map[uint32]ir.ID{}
	for _, user := range d.users[v] {
		switch {
		case m.Op(user) == spirv.OpLoad:
			d.load(v, user)
		case !ir.IsAccessChain(m.Op(user)):
			return nil, errors.New(rewrite.Describe(m, v) + " cannot be split, as " + m.Op(user).String() + " takes all of it; inline calls first")
		case !d.chain(v, user):
			return nil, errors.New(rewrite.Describe(m, v) + " cannot be split, as an index is not a constant in its range; unroll loops first")
		}
	}
	for _, index := range slices.Sorted(maps.Keys(d.parts)) {
		parts = append(parts, d.parts[index])
	}
	return parts, nil
}

// part is the variable for one part of v.
func (d *descriptors) part(v ir.ID, index uint32) ir.ID {
	if part, ok := d.parts[index]; ok {
		return part
	}
	m, t := d.m, d.m.Pointee(v)
	part := m.Copy(v)
	rewrite.Retype(m, part, m.Pointer(m.StorageClass(v), m.Part(t, index)))
	d.bind(part, v, d.before(t, index))
	suffix := "[" + strconv.Itoa(int(index)) + "]"
	for note := m.At(t).Notes; note != ir.None; note = m.Next(note) {
		if op := m.Op(note); op == spirv.OpMemberName && m.Lit(note, 0) == index {
			suffix = "." + spirv.Text(m.Lits(note)[1:])
		} else if op == spirv.OpMemberDecorate && m.Lit(note, 0) == index {
			m.Decorate(part, m.Lits(note)[1:]...)
		}
	}
	if name := m.Name(v); name != "" {
		rewrite.Rename(m, part, name+suffix)
	}
	m.Classify(part)
	d.parts[index] = part
	return part
}

// forward removes an instruction, and gives its users another value.
func (d *descriptors) forward(old, value ir.ID) {
	for _, user := range d.users[old] {
		for i, arg := range d.m.Args(user) {
			if arg == old {
				d.m.Args(user)[i] = value
			}
		}
	}
	d.users[value] = append(d.users[value], d.users[old]...)
	d.m.Remove(old)
}

// isInRange reports whether an index into a variable is a constant that picks one of its parts.
func (d *descriptors) isInRange(v, index ir.ID) bool {
	i, ok := d.m.Bits(index)
	if d.m.Op(d.m.Pointee(v)) == spirv.OpTypeRuntimeArray {
		return ok && i <= math.MaxInt32
	}
	return ok && i < uint64(d.m.Count(d.m.Pointee(v)))
}

func (d *descriptors) chain(v, chain ir.ID) bool {
	m := d.m
	if !d.isInRange(v, m.Arg(chain, 1)) {
		return false
	}
	index, _ := m.Bits(m.Arg(chain, 1))
	part := d.part(v, uint32(index))
	if m.NumArgs(chain) == 2 {
		d.forward(chain, part)
		return true
	}
	m.SetArgs(chain, append([]ir.ID{part}, m.Args(chain)[2:]...)...)
	d.users[part] = append(d.users[part], chain)
	return true
}

// load replaces a load of all of v by loads of the parts that are taken from it.
func (d *descriptors) load(v, load ir.ID) {
	m, whole := d.m, false
	loadPart := func(index uint32) ir.ID {
		part := d.part(v, index)
		value := m.Before(load).Emit(spirv.OpLoad, m.Pointee(part), part)
		d.users[part] = append(d.users[part], value)
		return value
	}
	for _, user := range d.users[load] {
		if m.Op(user) != spirv.OpCompositeExtract {
			whole = true
		} else if value := loadPart(m.Lit(user, 0)); len(m.Lits(user)) == 1 {
			d.forward(user, value)
		} else {
			m.SetOperands(user, []ir.ID{value}, m.Lits(user)[1:])
			d.users[value] = []ir.ID{user}
		}
	}
	if !whole {
		m.Remove(load)
		return
	}
	var values []ir.ID
	for index := range min(m.Count(m.Type(load)), spirv.MaxInstWords+1) { // Turn refuses that many
		values = append(values, loadPart(uint32(index)))
		d.users[values[index]] = []ir.ID{load}
	}
	rewrite.Turn(m, load, spirv.OpCompositeConstruct, values...)
}
