// Package trim removes what a module declares and does not need.
package trim

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/rewrite"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// Interfaces takes from each entry point's interface the variables that it does not use.
// With keepStages, inputs and outputs stay.
func Interfaces(m *ir.Module, keepStages bool) {
	for _, entry := range m.EntryPoints {
		used := rewrite.Reached(m, m.Arg(entry, 0))
		kept := slices.DeleteFunc(m.Args(entry), func(v ir.ID) bool { return !used[v] && mayGoUnused(m, v, keepStages) })
		m.TruncateArgs(entry, len(kept))
	}
}

func mayGoUnused(m *ir.Module, v ir.ID, keepStages bool) bool {
	switch m.StorageClass(v) {
	case spirv.StorageClassInput:
		return !keepStages && !analysis.ActsUnread(m, v)
	case spirv.StorageClassOutput:
		hasInitializer := m.Op(v) == spirv.OpVariable && m.NumArgs(v) > 0
		return !keepStages && !hasInitializer
	}
	return true
}

// Constants drops the specialization constants that nothing uses and no application can set.
// The writer leaves out other unused constants by itself, and brings in all that are used.
func Constants(m *ir.Module) {
	m.Globals = slices.DeleteFunc(m.Globals, func(v ir.ID) bool {
		return m.Op(v) >= spirv.OpSpecConstantTrue && m.Op(v) <= spirv.OpSpecConstantOp && !m.Has(v, ir.Decorated)
	})
}

// Duplicates drops repeated capabilities, extensions and decorations. The reader merges types and constants by itself.
func Duplicates(m *ir.Module) {
	seen := map[uint32][]ir.ID{}
	repeats := func(v ir.ID) bool {
		hash := m.Hash(v)
		if slices.ContainsFunc(seen[hash], func(earlier ir.ID) bool { return m.Same(earlier, v) }) {
			return true
		}
		seen[hash] = append(seen[hash], v)
		return false
	}
	m.Preamble = slices.DeleteFunc(m.Preamble, repeats)
	for v := range ir.ID(m.Len()) {
		if m.Has(v, ir.Decorated) {
			seen = map[uint32][]ir.ID{}
			m.KeepNotes(v, func(note ir.ID) bool { return !repeats(note) })
		}
	}
}

// NonSemantic drops the instructions of every NonSemantic set, and the decorations that only describe HLSL source.
func NonSemantic(m *ir.Module) {
	isNonSemantic := func(v ir.ID) bool {
		isExtended := m.Op(v) == spirv.OpExtInst || m.Op(v) == spirv.OpExtInstWithForwardRefsKHR
		return isExtended && spirv.HasTextPrefix(m.Lits(m.Arg(v, 0)), "NonSemantic.")
	}
	m.Globals = slices.DeleteFunc(m.Globals, isNonSemantic)
	for _, v := range slices.Collect(rewrite.Code(m)) {
		if isNonSemantic(v) {
			m.Remove(v)
		} else if place := m.Place(m.At(v).Loc); isNonSemantic(place.DebugScope) || isNonSemantic(place.DebugLine) {
			place.DebugScope, place.DebugLine = ir.None, ir.None
			m.At(v).Loc = m.NewLoc(place)
		}
	}
	decoratesWithStrings := false
	isSemantic := func(note ir.ID) bool {
		switch m.DecorationOf(note) {
		case spirv.DecorationUserSemantic, spirv.DecorationUserTypeGOOGLE, spirv.DecorationCounterBuffer:
			return false
		}
		if m.Op(note) == spirv.OpDecorateString || m.Op(note) == spirv.OpMemberDecorateString {
			decoratesWithStrings = true
		}
		return !isNonSemantic(note)
	}
	for v := range ir.ID(m.Len()) {
		m.KeepNotes(v, isSemantic)
	}
	unneeded := []string{"SPV_GOOGLE_user_type", "SPV_KHR_relaxed_extended_instruction"}
	if !decoratesWithStrings {
		unneeded = append(unneeded, "SPV_GOOGLE_hlsl_functionality1", "SPV_GOOGLE_decorate_string")
	}
	m.Preamble = slices.DeleteFunc(m.Preamble, func(v ir.ID) bool {
		return m.Op(v) == spirv.OpExtension && slices.Contains(unneeded, spirv.Text(m.Lits(v)))
	})
}
