package asm

import (
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
)

// version reads the version from the comments that open the text, or works it out from the words.
func (a *assembler) version() (uint32, *Error) {
	const label = "; Version: "
	a.start(a.source)
	if at := strings.Index(a.source[:a.next.offset], label); at >= 0 {
		at += len(label)
		number := a.source[at:]
		number = number[:len(number)-len(strings.TrimLeft(number, "0123456789."))]
		if len(number) == 3 && number >= "1.0" && number <= "1.6" {
			return spirv.Version(uint32(number[2] - '0')), nil
		}
		if number != "" {
			return 0, expected("a version from 1.0 to 1.6", token{number, at})
		}
	}
	var m spirv.Module
	if m.DecodeWords(a.words) != nil {
		return spirv.Version(lowestMinor), nil // whoever uses the words reports the fault
	}
	return spirv.Version(uint32(neededMinor(&m))), nil
}

const lowestMinor = 3

// neededMinor is the lowest version of SPIR-V 1 that has everything m uses.
func neededMinor(m *spirv.Module) uint8 {
	minor := uint8(lowestMinor)
	declared := map[string]bool{}
	for i := range m.Insts {
		if in := &m.Insts[i]; in.Op == spirv.OpExtension {
			name := m.Operands(in)
			declared[spirv.Text(name)], minor = true, max(minor, spirv.ExtensionMinor(name))
		}
	}
	need := func(e *spirv.Entry) {
		if e != nil && e.Version > minor && e.Version != spirv.NoVersion &&
			!slices.ContainsFunc(e.Extensions(), func(x spirv.Extension) bool { return declared[x.String()] }) {
			minor = e.Version
		}
	}
	for i := range m.Insts {
		in := &m.Insts[i]
		if e := in.Op.Entry(); len(e.Capabilities()) == 0 { // else the capability decides
			need(e)
		}
		if minor < 4 && usesRuleOf14(m, in) {
			minor = 4
		}
		words := m.Operands(in)
		for j, kind := range m.OperandKinds(in) {
			switch kind.Category() {
			case spirv.CategoryValueEnum:
				need(kind.Lookup(words[j]))
			case spirv.CategoryBitEnum:
				for mask := words[j]; mask != 0; mask &= mask - 1 {
					need(kind.Lookup(mask & -mask))
				}
			}
		}
	}
	return minor
}

// usesRuleOf14 reports whether in relies on something that SPIR-V 1.4 allowed without a change to the grammar.
func usesRuleOf14(m *spirv.Module, in *spirv.Inst) bool {
	opOf := func(id spirv.ID) spirv.Op {
		if def := m.Def(id); def != nil {
			return def.Op
		}
		return spirv.OpNop
	}
	inStorage := func(id spirv.ID, classes ...uint32) bool {
		return opOf(id) == spirv.OpVariable && slices.Contains(classes, m.Operands(m.Def(id))[0])
	}
	switch words := m.Operands(in); in.Op {
	case spirv.OpEntryPoint:
		return slices.ContainsFunc(words[2+spirv.StringWords(words[2:]):], func(id spirv.ID) bool {
			return opOf(id) == spirv.OpVariable && !inStorage(id, spirv.StorageClassInput, spirv.StorageClassOutput)
		})
	case spirv.OpDecorate:
		return words[1] == spirv.DecorationNonWritable && inStorage(words[0], spirv.StorageClassPrivate, spirv.StorageClassFunction)
	case spirv.OpSelect:
		condition := m.Def(words[0])
		return condition != nil && opOf(condition.Type) == spirv.OpTypeBool &&
			slices.Contains([]spirv.Op{spirv.OpTypeVector, spirv.OpTypeMatrix, spirv.OpTypeArray, spirv.OpTypeStruct}, opOf(in.Type))
	}
	return false
}
