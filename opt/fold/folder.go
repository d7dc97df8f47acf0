// Package fold builds instructions in their simplest form: it evaluates constants, applies algebraic
// rules, and reuses a value that is already in scope. A rule never makes code worse.
package fold

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// A Folder is a builder that simplifies. A value is in scope if its region is flagged ir.Open.
type Folder struct {
	ir.Builder
	// Flags go on the instructions that Op, Extract and their kin make.
	Flags ir.Flags
	// Raising says which instructions may move in front of a construct, so that two paths share them.
	Raising Raising
	// KeepsShort turns off the rules that spell one instruction as several.
	KeepsShort bool

	exactFloats bool // IEEE 754 with its default rounding tells what floats do
	fastMath    bool
	target      target.Target
	indexType   ir.ID // of constant indices: whichever 32-bit integer type the module was seen to use first
	depth       int

	slots, spare []slot
	count        int
}

// Raising is a policy for sharing an instruction between paths.
type Raising uint8

// The policies.
const (
	RaiseNothing  Raising = iota
	RaiseIfNeeded         // by about every path that would then run it
	RaiseAll
)

type slot struct {
	hash           uint32
	version, value ir.ID
}

// Reset starts on a module.
func (f *Folder) Reset(m *ir.Module, fastMath bool, to target.Target) {
	f.target = to
	f.Builder, f.Flags, f.indexType, f.depth = ir.Builder{M: m}, 0, ir.None, 0
	f.exactFloats = m.Traits&ir.FloatControls == 0
	f.fastMath = fastMath && allowsFastMath(m)
	f.Forget(0)
}

// FastMath reports whether both the user and the module allow float arithmetic to be regrouped.
func (f *Folder) FastMath() bool { return f.fastMath }

func allowsFastMath(m *ir.Module) bool {
	for _, mode := range m.Modes {
		switch m.Lit(mode, 0) {
		case spirv.ExecutionModeSignedZeroInfNanPreserve, spirv.ExecutionModeFPFastMathDefault, spirv.ExecutionModeContractionOff:
			return false
		}
	}
	return m.Traits&(ir.FloatControls|ir.HasInvariant) == 0
}

// Forget drops all known values, and makes room for about as many as expected.
func (f *Folder) Forget(expected int) {
	size := 32
	for size < 2*expected {
		size *= 2
	}
	f.slots, f.count = slices.Grow(f.slots[:0], size)[:size], 0
	clear(f.slots)
}

// InScope reports whether a value can be used at the builder's place.
func (f *Folder) InScope(v ir.ID) bool {
	in := f.M.At(v)
	if in.Parent == ir.None {
		return in.Next == ir.None // or else it has been removed from a region
	}
	return f.M.Has(in.Parent, ir.Open)
}

// Add takes a pure instruction that is in no region, and returns the value that stands for it.
func (f *Folder) Add(v ir.ID) ir.ID {
	m := f.M
	if flags := m.At(v).Flags; flags&(ir.Decorated|ir.NonUniform) == 0 && f.depth < target.DeepestFold || ir.IsAccessChain(m.Op(v)) {
		outer := f.Flags
		f.Flags = flags & (ir.Relaxed | ir.NoContraction)
		f.depth++
		simpler := f.simplify(v)
		f.depth--
		f.Flags = outer
		if simpler != ir.None {
			m.Discard(v)
			return simpler
		}
	}
	return f.Number(v, 0)
}

// Number returns an equal instruction that is in scope and has seen the same version of memory, or else inserts v.
func (f *Folder) Number(v ir.ID, version ir.ID) ir.ID {
	s, hash := f.find(v, version)
	if s.value != ir.None && (f.InScope(s.value) || version == 0 && f.raise(s.value)) {
		f.M.Discard(v)
		return s.value
	}
	if s.value == ir.None {
		f.count++
	}
	*s = slot{hash, version, v}
	if 2*f.count > len(f.slots) {
		f.grow()
	}
	return f.Insert(v)
}

// raise brings a value that was computed in a construct into scope, by moving it in front of the construct.
// Its operands are in scope, since they are wanted again.
func (f *Folder) raise(v ir.ID) bool {
	m := f.M
	if f.Raising == RaiseNothing || !analysis.CanSpeculate(m, v) {
		return false
	}
	for construct := m.Parent(m.Parent(v)); construct != ir.None; construct = m.Parent(m.Parent(construct)) {
		if m.Has(m.Parent(construct), ir.Open) {
			// Even for size, a dear operation does not leave a switch, most of whose cases would not need it.
			isChoosy := f.Raising == RaiseIfNeeded || m.Op(construct) == ir.OpSwitch && target.IsDear(m, v)
			if isChoosy && !f.mostPathsNeed(v, construct) {
				return false
			}
			m.Move(v, m.Next(v), construct)
			return true
		}
	}
	return false
}

// mostPathsNeed reports whether few paths through a construct would be without v, now that it is wanted here too.
func (f *Folder) mostPathsNeed(v, construct ir.ID) bool {
	m := f.M
	inArm := m.Parent(m.Parent(v)) == construct
	return f.At == m.Parent(construct) || inArm && m.Parent(f.At) == construct && m.Op(construct) == ir.OpIf
}

// IsCurrent reports whether v, which is in scope, is what Number would give for itself at a version of memory.
func (f *Folder) IsCurrent(v ir.ID, version ir.ID) bool {
	s, _ := f.find(v, version)
	return s.value == v
}

func (f *Folder) find(v ir.ID, version ir.ID) (*slot, uint32) {
	m := f.M
	swaps := commutes(m.Op(v))
	var hash uint32
	if swaps {
		x, y := m.Arg(v, 0), m.Arg(v, 1)
		hash = uint32((uint64(x+y)<<32 | uint64(x^y)<<12 | uint64(m.Op(v))) * 0x9e3779b97f4a7c15 >> 37)
	} else {
		hash = m.Hash(v) + uint32(version)*0x9e3779b1
	}
	mask := uint32(len(f.slots) - 1)
	for i := hash & mask; ; i = (i + 1) & mask {
		s := &f.slots[i]
		if s.value == ir.None || s.hash == hash && s.version == version && f.equal(s.value, v, swaps) {
			return s, hash
		}
	}
}

func (f *Folder) equal(a, b ir.ID, swaps bool) bool {
	m := f.M
	x, y := m.At(a), m.At(b)
	if y.Flags&ir.Decorated != 0 && (x.Notes != y.Notes || m.IsRounded(b)) {
		return false
	}
	return m.Same(a, b) || swaps && x.Op == y.Op && x.Type == y.Type && (x.Flags^y.Flags)&ir.ValueFlags == 0 &&
		m.Arg(a, 0) == m.Arg(b, 1) && m.Arg(a, 1) == m.Arg(b, 0)
}

func (f *Folder) grow() {
	old := f.slots
	f.slots, f.spare = f.spare, old
	f.Forget(2 * len(old))
	mask := uint32(len(f.slots) - 1)
	for _, s := range old {
		if s.value != ir.None {
			i := s.hash & mask
			for f.slots[i].value != ir.None {
				i = (i + 1) & mask
			}
			f.slots[i] = s
			f.count++
		}
	}
}

// Op is the value of a pure operation that has only id operands.
func (f *Folder) Op(op spirv.Op, typ ir.ID, args ...ir.ID) ir.ID { return f.OpLits(op, typ, args, nil) }

// OpLits is the value of a pure operation.
func (f *Folder) OpLits(op spirv.Op, typ ir.ID, args []ir.ID, lits []uint32) ir.ID {
	v := f.M.New(op, typ, args, lits)
	f.M.At(v).Flags = f.Flags
	return f.Add(v)
}

// simplify returns a simpler value for v, or None. It may put v's operands in their canonical order.
func (f *Folder) simplify(v ir.ID) ir.ID {
	m := f.M
	op := m.Op(v)
	switch op {
	case spirv.OpCompositeExtract:
		return f.extract(v)
	case spirv.OpCompositeConstruct, spirv.OpCompositeInsert, spirv.OpVectorShuffle:
		return f.composite(v)
	case spirv.OpAccessChain, spirv.OpInBoundsAccessChain:
		return f.accessChain(v)
	case spirv.OpCopyObject:
		return m.Arg(v, 0)
	case spirv.OpSelect:
		return f.selection(v)
	case spirv.OpVectorExtractDynamic, spirv.OpVectorInsertDynamic:
		return f.dynamicLane(v)
	}
	if m.Has(m.Type(v), ir.Opaque) {
		return ir.None
	}
	if m.NumArgs(v) > 0 && m.IsConstant(m.Arg(v, 0)) {
		if constant := f.evaluate(v); constant != ir.None {
			return constant
		}
		if args := m.Args(v); commutes(op) {
			args[0], args[1] = args[1], args[0]
		}
	}
	switch m.Op(m.Scalar(m.Type(v))) {
	case spirv.OpTypeFloat:
		return f.float(v)
	case spirv.OpTypeInt:
		return f.integer(v)
	case spirv.OpTypeBool:
		return f.logic(v)
	}
	return ir.None
}

func commutes(op spirv.Op) bool {
	switch op {
	case spirv.OpFAdd, spirv.OpFMul, spirv.OpIAdd, spirv.OpIMul, spirv.OpDot, spirv.OpBitwiseAnd, spirv.OpBitwiseOr, spirv.OpBitwiseXor,
		spirv.OpLogicalAnd, spirv.OpLogicalOr, spirv.OpLogicalEqual, spirv.OpLogicalNotEqual, spirv.OpIEqual, spirv.OpINotEqual,
		spirv.GLSLUMin, spirv.GLSLUMax, spirv.GLSLSMin, spirv.GLSLSMax:
		return true
	}
	return false
}

// args2 returns the operands of a binary operation. If it commutes, a constant is second.
func (f *Folder) args2(v ir.ID) (x, y ir.ID) { return f.M.Arg(v, 0), f.M.Arg(v, 1) }

// is reports whether v is an operation that a rule may look into.
func (f *Folder) is(v ir.ID, op spirv.Op) bool {
	in := f.M.At(v)
	return in.Op == op && in.Flags&(ir.Decorated|ir.NonUniform) == 0
}
