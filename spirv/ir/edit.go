package ir

import "github.com/shaderopt/shaderopt/spirv"

// InsertBefore puts v, which is in no region, before an instruction, or at the end of a region.
func (m *Module) InsertBefore(at, v ID) {
	next, in := &m.insts[at], &m.insts[v]
	in.Parent = next.Parent
	if next.Op == OpRegion {
		in.Parent = at
	}
	in.Next, in.Prev = at, next.Prev
	m.insts[next.Prev].Next = v
	next.Prev = v
}

// Remove takes v out of its region.
func (m *Module) Remove(v ID) {
	in := &m.insts[v]
	m.insts[in.Prev].Next = in.Next
	m.insts[in.Next].Prev = in.Prev
	in.Parent = None
}

// Move puts the instructions from first up to, but not including, end before at.
// As end, a region means its end; as at, it means appending.
func (m *Module) Move(first, end, at ID) {
	for v := first; v != end; {
		next := m.Next(v)
		m.Remove(v)
		m.InsertBefore(at, v)
		v = next
	}
}

// Replace changes every operand inside root that is old. [Cloner.Rewrite] replaces many values at once.
func (m *Module) Replace(root, old, with ID) {
	for v := range m.Inside(root) {
		args := m.Args(v)
		for i, arg := range args {
			if arg == old {
				args[i] = with
			}
		}
	}
}

// Become turns v into a copy of another value, which the next sweep propagates. It replaces all of v's
// uses at once without finding them. A parameter or result must then be moved behind its fellows.
func (m *Module) Become(v, value ID) {
	in := m.At(v)
	in.Op, in.Flags, in.Notes = spirv.OpCopyObject, in.Flags&NonUniform, None
	m.SetOperands(v, []ID{value}, nil)
}

// A Builder appends instructions at one place, without folding them.
type Builder struct {
	M *Module
	// At is the instruction that new ones go before, or the region that they are appended to.
	At  ID
	Loc Loc
}

// Before returns a builder that inserts before v, with v's place in the source.
func (m *Module) Before(v ID) Builder { return Builder{M: m, At: v, Loc: m.At(v).Loc} }

// In returns a builder that appends to a region, with b's place in the source.
func (b Builder) In(region ID) Builder { return Builder{M: b.M, At: region, Loc: b.Loc} }

// Insert adds an instruction that is in no region.
func (b Builder) Insert(v ID) ID {
	b.M.At(v).Loc = b.Loc
	b.M.InsertBefore(b.At, v)
	return v
}

// Emit adds an instruction that has only id operands.
func (b Builder) Emit(op spirv.Op, typ ID, args ...ID) ID {
	return b.Insert(b.M.New(op, typ, args, nil))
}

// EmitLits adds an instruction.
func (b Builder) EmitLits(op spirv.Op, typ ID, args []ID, lits ...uint32) ID {
	return b.Insert(b.M.New(op, typ, args, lits))
}

// Variable adds a local variable, which starts afresh each time that control passes it.
// Its initializer is a constant, or None.
func (b Builder) Variable(pointee, initializer ID) ID {
	var args []ID
	if initializer != None {
		args = []ID{initializer}
	}
	return b.EmitLits(spirv.OpVariable, b.M.Pointer(spirv.StorageClassFunction, pointee), args, spirv.StorageClassFunction)
}

// Block adds a Block with an empty region.
func (b Builder) Block() ID { return b.Insert(b.M.NewConstruct(OpBlock, None, 1)) }

// Loop adds a Loop with an empty body.
func (b Builder) Loop() ID { return b.Insert(b.M.NewConstruct(OpLoop, None, 1)) }

// If adds an If, and returns it with its two empty regions.
func (b Builder) If(condition ID) (construct, then, otherwise ID) {
	construct = b.Insert(b.M.NewConstruct(OpIf, condition, 2))
	return construct, b.M.Region(construct, 0), b.M.Region(construct, 1)
}

// Exit adds an exit.
func (b Builder) Exit(label ID, args ...ID) ID { return b.Emit(OpExit, label, args...) }

// ExitIf adds an If that goes to label when the condition has the given value, and returns that exit.
func (b Builder) ExitIf(condition ID, when bool, label ID, args ...ID) ID {
	construct, leaving, staying := b.If(condition)
	if !when {
		leaving, staying = staying, leaving
	}
	b.In(staying).Exit(construct)
	return b.In(leaving).Exit(label, args...)
}
