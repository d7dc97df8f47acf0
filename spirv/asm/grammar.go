package asm

import (
	"strings"
	"sync"

	"github.com/shaderopt/shaderopt/spirv"
)

// opcodes is filled by the first lookup.
var opcodes struct {
	sync.Once
	byName map[string]*spirv.Entry
}

func indexOpcodes() {
	ops := spirv.Ops()
	opcodes.byName = make(map[string]*spirv.Entry, len(ops))
	for i := range ops {
		opcodes.byName[ops[i].Name()] = &ops[i]
	}
	for name, e := range spirv.Aliases {
		if spirv.Op(e.Value).Entry() == e {
			opcodes.byName[name] = e
		}
	}
}

func opcodeNamed(name string) *spirv.Entry {
	opcodes.Do(indexOpcodes)
	return opcodes.byName[name]
}

// enumerant finds the value of a name, or for a mask of names joined by "|".
func enumerant(kind spirv.Kind, text string) (mask uint32, ok bool) {
	if kind.Category() != spirv.CategoryBitEnum {
		return valueNamed(kind.Entries(), text)
	}
	for name := range strings.SplitSeq(text, "|") {
		bit, ok := valueNamed(kind.Entries(), name)
		if !ok {
			return 0, false
		}
		mask |= bit
	}
	return mask, true
}

func valueNamed(entries []spirv.Entry, name string) (uint32, bool) {
	for i := range entries {
		if entries[i].Name() == name {
			return entries[i].Value, true
		}
	}
	for alias, e := range spirv.Aliases {
		for i := 0; alias == name && i < len(entries); i++ {
			if e == &entries[i] {
				return e.Value, true
			}
		}
	}
	return 0, false
}
