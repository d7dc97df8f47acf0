// Package check resolves, types and validates parsed WGSL, and evaluates its constants. It gives the
// verdict of Chromium with every shipped extension available. It stops at the first error, or under
// ReportsAll at the first in each declaration.
package check

import (
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// NodeID is an index into the syntax tree.
type NodeID = syntax.NodeID

// Module is a checked source. Checking again into the same Module reuses its memory.
type Module struct {
	// Pins gives overrides, by name or id, the values that make them constants: "true", "false" or a
	// number. A pinned override's Symbol has the Kind Const.
	Pins map[string]string
	// IsJoined says that other code will be joined to the source, which is then a library even if it has entry points.
	IsJoined bool

	syntax.Tree
	Info    []Info   // by NodeID
	Symbols []Symbol // by SymbolID; the module scope comes first, in source order
	Globals SymbolID // the symbols below this one are at module scope
	Funcs   []Func   // in source order
	Order   []int32  // indices into Funcs, callees first

	Warnings []Warning // under ReportsAll

	Enables  wgsl.Extensions
	Requires wgsl.Features
	// Filters holds the mildest severity that the source gives each rule anywhere.
	Filters wgsl.Filters
	// Directives holds the severities that its directives give.
	Directives wgsl.Filters
	// UsesBuffers says that the source mentions the buffer type.
	UsesBuffers bool
	// Synchronizes says that the source calls storageBarrier or textureBarrier.
	Synchronizes bool

	typeTable
	values []uint64
	uses   []use
	calls  []NodeID // of declared functions, and of built-ins that take a sampler
	pairs  []Sampling
	stamp  uint32 // see Symbol.stamp

	checker checker
	flow    uniformity
}

// Stage is the earliest time at which an expression's value is known.
type Stage uint8

// The stages, earliest first.
const (
	Constant Stage = iota
	Pipeline       // it depends on an override
	Runtime
)

// Class says what an expression or a callee is.
type Class uint8

// The classes of expression.
const (
	IsValue     Class = iota
	IsComponent       // a reference to one component of a vector
	IsSwizzle         // a view of several components of a vector in memory
	IsType
	IsFunc
	IsBuiltin
)

// Info is what checking learned about a node. An abstract expression is shown already converted to
// the type that its context needs, so a reader of constants never looks below a Constant node.
type Info struct {
	Type  Type  // for a reference, the type stored there
	Value Value // if Stage is Constant
	// Ref is the SymbolID of a name or declaration, the BuiltinID of a built-in callee, the index of
	// a structure's member, the Swizzle of a vector's, or the Behavior of a statement.
	Ref    uint32
	Stage  Stage
	Class  Class
	Space  Space // not zero if the expression is a reference
	Access Access
}

// Behavior is the set of ways in which a statement can end.
type Behavior uint32

// The ways to end.
const (
	Next Behavior = 1 << iota
	Breaks
	Continues
	Returns
)

// Swizzle packs the count of selected components above two bits for each of them.
type Swizzle uint32

// Len returns how many components are selected.
func (s Swizzle) Len() int { return int(s >> 8) }

// At returns the i-th selected component.
func (s Swizzle) At(i int) uint32 { return uint32(s) >> (2 * i) & 3 }

// SymbolID is an index into Module.Symbols. Zero means none.
type SymbolID uint32

// Symbol is something declared.
type Symbol struct {
	Kind   syntax.Kind // of its declaration
	Space  Space       // of a Var
	Access Access
	state  state
	Node   NodeID
	Type   Type
	Value  Value    // of a Const
	Root   SymbolID // what a Let of pointer, texture or sampler type stands for
	Func   int32    // a Func's index in Module.Funcs

	Group, Binding uint32 // of a resource
	ID             int32  // an Override's @id, or -1

	shadows       SymbolID
	depth         int32  // of its scope
	bypassedBy    NodeID // a continue that skips the declaration
	sizing        NodeID // the first mention of an Override as a size
	overrideDepth int32  // of an Override's default; see maxOverrideDepth
	use           int32  // its latest entry in Module.uses
	firstUser     int32  // the lowest rank of a function that mentions it
	stamp         uint32 // equals Module.stamp if the current walk has been here
}

// IsResource reports whether the symbol has a group and a binding.
func (s *Symbol) IsResource() bool {
	return s.Space == Uniform || s.Space == Storage || s.Space == Handle
}

// Func is a declared function.
type Func struct {
	Symbol        SymbolID
	Node          NodeID
	Params        SymbolID // the first of NumParams consecutive symbols
	NumParams     int
	Result        Type
	Stage         wgsl.Stages // of an entry point
	WorkgroupSize [3]NodeID
	SubgroupSize  NodeID

	mustUse     bool
	filters     wgsl.Filters
	uses, calls span
	rank        int32 // its place in Module.Order, from 1
	// pairs are the samplings in its body, and those that its arguments make in its callees.
	pairs         span
	samplesParams bool
	// barred holds, for each shader stage, something in the body that the stage does not allow.
	barred [3]NodeID
}

type span struct{ start, end int32 }

// use is a function's mention of a module-scope name.
type use struct {
	symbol SymbolID
	node   NodeID
	access Access
}

// Check replaces the module with that of src. An error is a *syntax.Error or a PinError.
// Under ReportsAll the former is the first of Errors.
func (m *Module) Check(src string) error {
	m.Warnings = nil
	err := m.Parse(src)
	if err == nil && len(m.Errors) < syntax.MaxErrors {
		m.reset()
		catching(func() { m.checker.run(m) }, &err)
		m.Directives = m.checker.filters
	}
	if err != nil {
		m.Errors = append(m.Errors, err.(*syntax.Error)) //nolint:errorlint // Catch gives no other type
	}
	if len(m.Errors) > 0 {
		return m.Errors[0]
	}
	return m.checker.pinError()
}

func (m *Module) reset() {
	m.Info = cleared(m.Info, len(m.Nodes))
	m.Symbols = append(m.Symbols[:0], Symbol{})
	m.Funcs, m.Order = m.Funcs[:0], m.Order[:0]
	m.uses, m.calls, m.pairs = m.uses[:0], m.calls[:0], m.pairs[:0]
	m.values = cleared(m.values, maxComponents)
	m.Enables = 0
	m.Requires = 0
	m.Filters = wgsl.Filters{}
	m.UsesBuffers = false
	m.Synchronizes = false
	m.typeTable.reset()
}

// cleared returns n zero elements, in s's memory if they fit.
func cleared[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n, n+n/4)
	}
	clear(s[:n])
	return s[:n]
}

// SymbolOf returns what a name refers to or a declaration declares; zero for anything predeclared.
func (m *Module) SymbolOf(id NodeID) SymbolID {
	if m.Info[id].Class == IsBuiltin {
		return 0
	}
	return SymbolID(m.Info[id].Ref)
}

// Behavior returns how a statement can end.
func (m *Module) Behavior(stmt NodeID) Behavior {
	switch m.Nodes[stmt].Kind {
	case syntax.Var, syntax.Let, syntax.Const:
		return Next
	}
	return Behavior(m.Info[stmt].Ref)
}

// Root returns the variable or parameter from which a reference, pointer, texture or sampler comes.
func (m *Module) Root(id NodeID) SymbolID {
	for {
		switch n := &m.Nodes[id]; n.Kind {
		case syntax.Ident:
			s := m.SymbolOf(id)
			if root := m.Symbols[s].Root; root != 0 {
				return root
			}
			return s
		case syntax.Call: // a view of a buffer
			id = n.B
		default:
			id = n.A
		}
	}
}

// Callee returns the declared function that a call names, or nil.
func (m *Module) Callee(call NodeID) *Func {
	if info := &m.Info[m.Nodes[call].A]; info.Class == IsFunc {
		return &m.Funcs[m.Symbols[info.Ref].Func]
	}
	return nil
}
