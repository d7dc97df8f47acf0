// Package predicate has stand-ins for bugs, with which the reducer is tested and measured.
package predicate

import "github.com/shaderopt/shaderopt/spirv"

// A Kind is a family of predicates.
type Kind string

// The kinds.
const (
	Opcode     Kind = "opcode"      // the opcode Subject is in the module
	NestedLoop Kind = "nested-loop" // a loop is inside another
	Dependence Kind = "dependence"  // a value flows to an output from the input whose Location or BuiltIn is Subject
)

// A Predicate says whether a module is interesting.
type Predicate struct {
	Kind    Kind
	Subject uint32
}

// For lists one predicate of each kind that holds for a module, where there is one.
func For(shader []byte) (all []Predicate) {
	var m spirv.Module
	if m.Decode(shader) != nil {
		return nil
	}
	if op := rarestArithmetic(&m); op != 0 {
		all = append(all, Predicate{Opcode, uint32(op)})
	}
	if hasNestedLoop(&m) {
		all = append(all, Predicate{Kind: NestedLoop})
	}
	for i := range m.Insts {
		if _, key, ok := input(&m, &m.Insts[i]); ok && flowsOut(&m, key) {
			return append(all, Predicate{Dependence, key})
		}
	}
	return all
}

// Holds tests a binary module.
func (p Predicate) Holds(shader []byte) bool {
	var m spirv.Module
	switch {
	case m.Decode(shader) != nil:
		return false
	case p.Kind == Opcode:
		return opcodeCounts(&m)[spirv.Op(p.Subject)] > 0
	case p.Kind == NestedLoop:
		return hasNestedLoop(&m)
	}
	return flowsOut(&m, p.Subject)
}

func opcodeCounts(m *spirv.Module) map[spirv.Op]int {
	counts := map[spirv.Op]int{}
	for _, in := range m.Insts {
		counts[in.Op]++
	}
	return counts
}

func rarestArithmetic(m *spirv.Module) (rarest spirv.Op) {
	counts := opcodeCounts(m)
	for _, in := range m.Insts {
		if in.Op.Entry().Class == spirv.ClassArithmetic && (rarest == 0 || counts[in.Op] < counts[rarest]) {
			rarest = in.Op
		}
	}
	return rarest
}

func hasNestedLoop(m *spirv.Module) bool {
	end := 0 // of the loop that is open
	for i := range m.Insts {
		if in := &m.Insts[i]; in.Op == spirv.OpLoopMerge {
			if i < end {
				return true
			}
			end = m.DefIndex(m.Operands(in)[0])
		}
	}
	return false
}

// input matches the decoration that identifies an input variable.
func input(m *spirv.Module, in *spirv.Inst) (variable spirv.ID, key uint32, ok bool) {
	operands := m.Operands(in)
	if in.Op != spirv.OpDecorate || operands[1] != spirv.DecorationLocation && operands[1] != spirv.DecorationBuiltIn {
		return 0, 0, false
	}
	def := m.Def(operands[0])
	return def.Result, operands[1]<<16 | operands[2], def.Op == spirv.OpVariable && m.Operands(def)[0] == spirv.StorageClassInput
}

// flowsOut follows values through operands, variables and calls, whatever their order.
func flowsOut(m *spirv.Module, key uint32) bool {
	t := taint{m: m, tainted: make([]bool, m.Bound)}
	for i := range m.Insts {
		if variable, k, ok := input(m, &m.Insts[i]); ok && k == key {
			t.add(variable)
		}
	}
	for t.grew && !t.escaped {
		t.grew = false
		for i := range m.Insts {
			t.follow(&m.Insts[i])
		}
	}
	return t.escaped
}

type taint struct {
	m             *spirv.Module
	tainted       []bool
	function      spirv.ID
	grew, escaped bool
}

func (t *taint) add(id spirv.ID) {
	if id != 0 && !t.tainted[id] {
		t.tainted[id], t.grew = true, true
	}
}

func (t *taint) follow(in *spirv.Inst) {
	m, operands := t.m, t.m.Operands(in)
	if in.Op == spirv.OpFunction {
		t.function = in.Result
	}
	for i, kind := range m.OperandKinds(in) {
		if !kind.IsID() || !t.tainted[operands[i]] {
			continue
		}
		switch {
		case in.Op == spirv.OpStore && i == 1:
			t.store(m.Def(operands[0]))
		case in.Op == spirv.OpImageWrite:
			t.escaped = true
		case in.Op == spirv.OpReturnValue:
			t.add(t.function)
		case in.Op == spirv.OpFunctionCall && i > 0:
			t.add(m.Insts[m.DefIndex(operands[0])+i].Result)
		default:
			t.add(in.Result)
		}
	}
}

func (t *taint) store(pointer *spirv.Inst) {
	for pointer.Op == spirv.OpAccessChain || pointer.Op == spirv.OpInBoundsAccessChain {
		pointer = t.m.Def(t.m.Operands(pointer)[0])
	}
	t.add(pointer.Result)
	class := t.m.Operands(t.m.Def(pointer.Type))[0]
	t.escaped = t.escaped || class == spirv.StorageClassOutput || class == spirv.StorageClassStorageBuffer ||
		class == spirv.StorageClassUniform
}
