package resource

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An Origin says which part of one of the module's first variables a resource is.
type Origin struct {
	Variable  ir.ID
	IsElement bool
	Element   uint32 // counted through all dimensions of the array
	IsSampler bool   // it was combined with its image
}

// SeparateArrays gives each element that is used of an array of resources a variable of its own, with the binding of the
// whole. It records their origins. An array that cannot be split stays.
func SeparateArrays(m *ir.Module, origins map[ir.ID]Origin) {
	if slices.ContainsFunc(m.Globals, func(v ir.ID) bool { return isResourceArray(m, v) }) {
		branchOnIndices(m)
		separateElements(m, origins)
	}
}

// SeparateSamplers is [SplitSamplers] that records the origins of the samplers.
func SeparateSamplers(m *ir.Module, origins map[ir.ID]Origin) error {
	isCombined := func(v ir.ID) bool {
		return m.Op(v) == spirv.OpVariable && m.Op(rewrite.Element(m, m.Pointee(v))) == spirv.OpTypeSampledImage
	}
	if !slices.ContainsFunc(m.Globals, isCombined) {
		return nil
	}
	pairs, err := splitSamplers(m)
	for image, pair := range pairs {
		origin := cmp.Or(origins[image], Origin{Variable: image})
		origin.IsSampler = true
		origins[pair[1]] = origin
	}
	return err
}

func isResourceArray(m *ir.Module, v ir.ID) bool {
	return m.Op(v) == spirv.OpVariable && rewrite.IsArray(m, m.Pointee(v)) && m.Decoration(v, spirv.DecorationBinding) != ir.None
}

func separateElements(m *ir.Module, origins map[ir.ID]Origin) {
	d := descriptors{m: m, users: directUsers(m), counts: map[ir.ID]uint32{}}
	d.bind = func(part, whole ir.ID, offset uint32) {
		origin := cmp.Or(origins[whole], Origin{Variable: whole})
		origins[part] = Origin{Variable: origin.Variable, IsElement: true, Element: origin.Element + offset}
	}
	_ = d.splitAll(func(v ir.ID) bool { return isResourceArray(m, v) && d.hasConstantIndices(v) }) // those cannot fail
}

func (d *descriptors) hasConstantIndices(v ir.ID) bool {
	return !slices.ContainsFunc(d.users[v], func(user ir.ID) bool {
		if d.m.Op(user) == spirv.OpLoad {
			return !d.isArray(d.m.Pointee(v))
		}
		return !ir.IsAccessChain(d.m.Op(user)) || !d.isInRange(v, d.m.Arg(user, 1))
	})
}

// MaxChoices is the most resources that one access may choose among at run time. Few devices let a stage have more.
const MaxChoices = 16

// branchOnIndices gives every access to an array of resources constant indices.
//
//	x = sample t[i]  =>  x = switch i { case 0: sample t[0]; case 1: sample t[1]; default: sample t[2] }
func branchOnIndices(m *ir.Module) {
	b := brancher{m}
	code := slices.Collect(rewrite.Code(m))
	for _, v := range code {
		if ir.IsAccessChain(m.Op(v)) && isResourceArray(m, m.Root(v)) {
			b.clampConstants(v)
		}
		if ir.IsOperation(m.Op(v)) && !b.isCarrier(v) {
			b.branch(v, 1)
		}
	}
	// What only led to the old accesses would keep their arrays from being split.
	used := map[ir.ID]bool{}
	for _, v := range slices.Backward(slices.Collect(rewrite.Code(m))) {
		if b.isCarrier(v) && !used[v] {
			m.Remove(v)
			continue
		}
		for _, arg := range m.Args(v) {
			used[arg] = true
		}
	}
}

type brancher struct{ m *ir.Module }

// isCarrier reports whether an instruction only passes on a resource, or a pointer into one.
func (b brancher) isCarrier(v ir.ID) bool {
	m := b.m
	switch op, t := m.Op(v), m.Op(m.Type(v)); {
	case t >= spirv.OpTypeImage && t <= spirv.OpTypeSampledImage:
		return op == spirv.OpLoad || op == spirv.OpSampledImage || op == spirv.OpImage || op == spirv.OpCopyObject
	case t == spirv.OpTypePointer:
		return ir.IsAccessChain(op) || op == spirv.OpCopyObject
	}
	return false
}

// resourceIndices yields the operands of an access chain that choose among resources, each with the length of its array.
func (b brancher) resourceIndices(chain ir.ID) func(yield func(operand, count int) bool) {
	m := b.m
	return func(yield func(operand, count int) bool) {
		t, element := m.Pointee(m.Arg(chain, 0)), rewrite.Element(m, m.Pointee(m.Root(chain)))
		for operand := 1; operand < m.NumArgs(chain); operand++ {
			if !rewrite.IsArray(m, t) || rewrite.Element(m, t) != element || !yield(operand, m.Count(t)) {
				return
			}
			t = m.Arg(t, 0)
		}
	}
}

// clampConstants brings constant indices into range. Unrolling and pinning make others, in code that never runs.
func (b brancher) clampConstants(chain ir.ID) {
	m := b.m
	for operand, count := range b.resourceIndices(chain) {
		if index, ok := m.Bits(m.Arg(chain, operand)); ok && count > 0 && index >= uint64(count) {
			first := m.Uint(0)
			m.Args(chain)[operand] = first
		}
	}
}

// A choice is an index into an array of resources that is not constant.
type choice struct {
	index      ir.ID
	count      int
	nonUniform bool
}

// choiceOf finds such an index on the way from a resource to an instruction.
func (b brancher) choiceOf(v ir.ID) choice {
	m := b.m
	for _, arg := range m.Args(v) {
		if !b.isCarrier(arg) {
			continue
		}
		if c := b.choiceOf(arg); c.index != ir.None {
			c.nonUniform = c.nonUniform || m.Has(arg, ir.NonUniform)
			return c
		}
	}
	if !ir.IsAccessChain(m.Op(v)) || !isResourceArray(m, m.Root(v)) {
		return choice{}
	}
	for operand, count := range b.resourceIndices(v) {
		if index := m.Arg(v, operand); !m.IsConstant(index) {
			return choice{index, count, m.Has(index, ir.NonUniform)}
		}
	}
	return choice{}
}

// branch replaces an access, of which earlier branches have made so many copies.
func (b brancher) branch(access ir.ID, copies int) {
	m, c := b.m, b.choiceOf(access)
	if c.count == 0 || c.count > MaxChoices || copies > MaxChoices {
		return
	}
	construct := m.Before(access).Insert(m.NewConstruct(ir.OpSwitch, c.index, c.count))
	hasResult := m.Type(access) != ir.None && m.Op(m.Type(access)) != spirv.OpTypeVoid
	for i := range c.count {
		region := m.Region(construct, i)
		if i == c.count-1 {
			m.At(region).Flags |= ir.Default
		} else {
			m.SetLits(region, uint32(i), 0)
		}
		at := region
		if c.nonUniform && m.Effects(access)&ir.Derivative != 0 {
			at = construct // a quad that disagrees on the index must still sample together, so it samples all
		}
		var results []ir.ID
		copied := b.copyWith(access, c.index, m.Const(m.Type(c.index), uint64(i)), at)
		if hasResult {
			results = []ir.ID{copied}
		}
		m.Before(access).In(region).Exit(construct, results...)
		b.branch(copied, copies*c.count)
	}
	if hasResult {
		m.Become(access, m.AddJoin(construct, m.Type(access)))
	} else {
		m.Remove(access)
	}
}

// copyWith copies an instruction and the carriers that lead to it, with a constant in place of an index.
func (b brancher) copyWith(v, index, constant, at ir.ID) ir.ID {
	m := b.m
	copied := m.Copy(v)
	for i := range m.NumArgs(v) {
		arg := m.Arg(v, i)
		if b.isCarrier(arg) {
			arg = b.copyWith(arg, index, constant, at)
		} else if arg == index && ir.IsAccessChain(m.Op(v)) {
			arg = constant
		}
		m.Args(copied)[i] = arg
	}
	m.InsertBefore(at, copied)
	return copied
}
