package lower

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// KeepApart stops later passes from moving variables of at least so many scalars into other functions.
// A function that declares one is not inlined, and a private one stays private. At one, no function is inlined.
func KeepApart(m *ir.Module, scalars int) {
	isLarge := func(v ir.ID) bool {
		return m.Op(v) == spirv.OpVariable && countScalars(m, m.Pointee(v), scalars) >= scalars
	}
	for _, v := range m.Globals {
		if isLarge(v) && m.StorageClass(v) == spirv.StorageClassPrivate && !m.Has(v, ir.ReadOnly) {
			m.At(v).Flags |= ir.Decorated // passes leave such a variable where it is
		}
	}
	for _, f := range m.Functions {
		stays := scalars == 1
		for v := range m.Inside(f) {
			stays = stays || isLarge(v)
		}
		if stays {
			m.SetLits(m.Body(f), m.Control(f)&^spirv.FunctionControlInline|spirv.FunctionControlDontInline)
		}
	}
}

// countScalars counts the scalars in a type, and stops once there are enough.
func countScalars(m *ir.Module, t ir.ID, enough int) int {
	if m.Count(t) == 0 {
		return 1
	}
	count := 0
	for i := 0; i < m.Count(t) && count < enough; i++ {
		count += countScalars(m, m.Part(t, uint32(i)), enough-count)
	}
	return count
}

// rowLength is the number of elements in each row of a table that has been split.
const rowLength = 1024

// splitTables makes rows of the constant tables that have more elements than a constructor may.
//
//	table[i]  =>  table[i / 1024][i % 1024]
func splitTables(m *ir.Module, most int) {
	s := tableSplitter{m: m, most: most}
	for _, v := range m.Globals {
		s.table(v)
	}
	for _, f := range m.Functions {
		for v := range m.Inside(f) {
			s.table(v)
		}
	}
}

type tableSplitter struct {
	m    *ir.Module
	most int
}

// depth is the number of indices that lead past the innermost long array in a type, or zero if it has none.
func (s tableSplitter) depth(t ir.ID) int {
	if s.m.Op(t) != spirv.OpTypeArray {
		return 0
	}
	inner := s.depth(s.m.Arg(t, 0))
	if inner == 0 && s.m.Count(t) <= s.most {
		return 0
	}
	return inner + 1
}

// table splits an instruction that is a long table, and leaves any other alone.
func (s tableSplitter) table(table ir.ID) {
	m := s.m
	if m.Op(table) != spirv.OpVariable || !m.Has(table, ir.ReadOnly) || m.NumArgs(table) == 0 || !m.IsConstant(m.Arg(table, 0)) {
		return
	}
	t := m.Pointee(table)
	depth := s.depth(t)
	if depth == 0 {
		return
	}
	chains, ok := s.chains(table, depth)
	if !ok {
		return
	}
	for _, chain := range chains {
		s.chain(chain, t, depth)
	}
	rows := s.constant(m.Arg(table, 0))
	pointer := m.Pointer(m.StorageClass(table), m.Type(rows))
	m.At(table).Type = pointer
	m.SetArgs(table, rows)
}

// chains makes every access chain into a table start at the table, and lists those that lead past its long arrays.
// It fails if something needs a long array as a whole.
func (s tableSplitter) chains(table ir.ID, depth int) (chains []ir.ID, ok bool) {
	m := s.m
	isWhole := func(v ir.ID) bool { return v == table || m.Root(v) == table && m.NumArgs(v) <= depth }
	for _, f := range m.Functions {
		for v := range m.Inside(f) {
			if !ir.IsAccessChain(m.Op(v)) {
				if slices.ContainsFunc(m.Args(v), isWhole) {
					return nil, false
				}
				continue
			}
			if base := m.Arg(v, 0); ir.IsAccessChain(m.Op(base)) && m.Arg(base, 0) == table {
				m.SetArgs(v, slices.Concat(m.Args(base), m.Args(v)[1:])...)
			}
			if m.Arg(v, 0) == table && !isWhole(v) {
				chains = append(chains, v)
			}
		}
	}
	return chains, true
}

func (s tableSplitter) chain(chain, t ir.ID, depth int) {
	m, b := s.m, s.m.Before(chain)
	old := slices.Clone(m.Args(chain))
	args := []ir.ID{old[0]}
	for _, index := range old[1 : depth+1] {
		if m.Count(t) > s.most {
			u32 := m.IntType(32, false)
			args = append(args, b.Emit(spirv.OpUDiv, u32, index, m.Uint(rowLength)), b.Emit(spirv.OpUMod, u32, index, m.Uint(rowLength)))
		} else {
			args = append(args, index)
		}
		t = m.Arg(t, 0)
	}
	m.SetArgs(chain, append(args, old[depth+1:]...)...)
}

func (s tableSplitter) splitType(t ir.ID) ir.ID {
	if s.depth(t) == 0 {
		return t
	}
	element, count := s.splitType(s.m.Arg(t, 0)), s.m.Count(t)
	if count > s.most {
		element, count = s.array(element, rowLength), (count+rowLength-1)/rowLength
	}
	return s.array(element, count)
}

func (s tableSplitter) array(element ir.ID, count int) ir.ID {
	return s.m.Intern(spirv.OpTypeArray, ir.None, []ir.ID{element, s.m.Uint(uint32(count))}, nil)
}

// constant returns the value of a table in its split type. The last row is filled with zeros.
func (s tableSplitter) constant(v ir.ID) ir.ID {
	m, t := s.m, s.splitType(s.m.Type(v))
	if t == m.Type(v) {
		return v
	}
	if m.Op(v) != spirv.OpConstantComposite {
		return m.Null(t)
	}
	parts := slices.Clone(m.Args(v))
	for i, part := range parts {
		parts[i] = s.constant(part)
	}
	if len(parts) <= s.most {
		return m.Composite(t, parts)
	}
	for len(parts)%rowLength != 0 {
		parts = append(parts, m.Null(m.Type(parts[0])))
	}
	var rows []ir.ID
	for ; len(parts) > 0; parts = parts[rowLength:] {
		rows = append(rows, m.Composite(m.Arg(t, 0), parts[:rowLength]))
	}
	return m.Composite(t, rows)
}
