// Package encoded holds the passes that look at a module as it has been written. They run last,
// wherever they are named, and each returns the module's new words.
package encoded

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
)

// renumber gives every id another, and sets the bound to fit.
func renumber(m *spirv.Module, to []spirv.ID) []uint32 {
	words := slices.Clone(m.Words)
	for i := spirv.HeaderWords; i < len(words); i++ {
		if kind := m.Kinds[i]; kind.IsID() || kind == spirv.KindIdResult {
			words[i] = to[words[i]]
		}
	}
	words[spirv.BoundWord] = slices.Max(to) + 1
	return words
}

// CompactIDs numbers the results from one, in their order and without gaps.
func CompactIDs(m *spirv.Module) []uint32 {
	to, next := make([]spirv.ID, m.Bound), spirv.ID(1)
	for _, in := range m.Insts {
		if in.Result != 0 {
			to[in.Result] = next
			next++
		}
	}
	return renumber(m, to)
}

// CanonicalizeIDs derives each id from what it stands for, and not from its place. Shaders that share
// declarations or code then share bytes, and compress better together.
func CanonicalizeIDs(m *spirv.Module) []uint32 {
	// Module-level ids and those of code have a range each, so that code does not displace declarations.
	firstFunction := slices.IndexFunc(m.Insts, func(in spirv.Inst) bool { return in.Op == spirv.OpFunction })
	if firstFunction < 0 {
		firstFunction = len(m.Insts)
	}
	hashes := make([]uint64, m.Bound)
	for i := range m.Insts[:firstFunction] {
		hashDeclaration(m, &m.Insts[i], hashes)
	}
	for i := firstFunction; i < len(m.Insts); i++ {
		hashCode(m, i, firstFunction, hashes)
	}
	to := make([]spirv.ID, m.Bound)
	next := place(m.Insts[:firstFunction], hashes, to, 1, 1<<12)
	place(m.Insts[firstFunction:], hashes, to, next, 1<<13)
	return renumber(m, to)
}

func mix(hash, word uint64) uint64 {
	hash = (hash ^ word) * 0x9e3779b97f4a7c15
	return hash ^ hash>>29
}

// hashInst mixes an instruction's opcode, type and operands, with ids standing for what operand says.
func hashInst(m *spirv.Module, in *spirv.Inst, operand func(spirv.ID) uint64) uint64 {
	hash := mix(uint64(in.Op), operand(in.Type))
	for i, word := range m.Operands(in) {
		if m.OperandKinds(in)[i].IsID() {
			hash = mix(hash, operand(word))
		} else {
			hash = mix(hash, uint64(word))
		}
	}
	return hash
}

// hashDeclaration relies on the order of a module: names and decorations, then what they are about.
func hashDeclaration(m *spirv.Module, in *spirv.Inst, hashes []uint64) {
	switch {
	case in.Result != 0:
		hashes[in.Result] += hashInst(m, in, func(id spirv.ID) uint64 { return hashes[id] })
	case in.Op == spirv.OpName || in.Op == spirv.OpDecorate || in.Op == spirv.OpMemberDecorate:
		hashes[m.Operands(in)[0]] += hashInst(m, in, func(spirv.ID) uint64 { return 0 })
	}
}

// hashCode looks only at an instruction's surroundings, so that an edit changes only the ids near it.
func hashCode(m *spirv.Module, index, firstFunction int, hashes []uint64) {
	const around = 2
	in := &m.Insts[index]
	if in.Result == 0 {
		return
	}
	hash := hashInst(m, in, func(id spirv.ID) uint64 {
		if def := m.DefIndex(id); def >= firstFunction {
			return uint64(m.Insts[def].Op)
		}
		return hashes[id]
	})
	for _, near := range m.Insts[max(index-around, firstFunction):min(index+around+1, len(m.Insts))] {
		hash = mix(hash, uint64(near.Op))
	}
	hashes[in.Result] += hash
}

// place gives each result a free id that its hash chooses, in a range from first that is at least the
// given size and at most half full. It returns the end of the range.
func place(insts []spirv.Inst, hashes []uint64, to []spirv.ID, first spirv.ID, size int) spirv.ID {
	for size < 2*len(insts) {
		size *= 2
	}
	taken, repeats := make([]bool, size), map[uint64]uint64{}
	for _, in := range insts {
		if in.Result == 0 {
			continue
		}
		hash := hashes[in.Result]
		repeats[hash]++
		slot := int(mix(hash, repeats[hash]) % uint64(size))
		for taken[slot] {
			slot = (slot + 1) % size
		}
		taken[slot] = true
		to[in.Result] = first + spirv.ID(slot)
	}
	return first + spirv.ID(size)
}

// FixForwardReferences uses OpExtInstWithForwardRefsKHR for exactly those non-semantic instructions that need it.
func FixForwardReferences(m *spirv.Module) []uint32 {
	const extension = "SPV_KHR_relaxed_extended_instruction"
	words, needed := slices.Clone(m.Words), false
	for i := range m.Insts {
		in := &m.Insts[i]
		isExtended := in.Op == spirv.OpExtInst || in.Op == spirv.OpExtInstWithForwardRefsKHR
		if !isExtended || !spirv.HasTextPrefix(m.Operands(m.Def(m.Operands(in)[0])), "NonSemantic.") {
			continue
		}
		op := spirv.OpExtInst
		for j, id := range m.Operands(in) {
			if m.OperandKinds(in)[j].IsID() && m.DefIndex(id) >= i && m.Def(id).Op != spirv.OpFunction {
				op, needed = spirv.OpExtInstWithForwardRefsKHR, true
			}
		}
		words[in.Offset] = uint32(in.Len)<<16 | uint32(op)
	}
	var at uint32 // where extensions start
	for i := range m.Insts {
		if in := &m.Insts[i]; in.Op == spirv.OpCapability {
			at = in.Offset + uint32(in.Len)
		} else if in.Op == spirv.OpExtension && spirv.Text(m.Operands(in)) == extension {
			needed = false
		}
	}
	if needed {
		words = slices.Insert(words, int(at), spirv.AppendInst(nil, spirv.OpExtension, spirv.AppendString(nil, extension)...)...)
	}
	return words
}
