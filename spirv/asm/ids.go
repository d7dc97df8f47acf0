package asm

import (
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
)

// An idTable finds ids by their names. Most names are numbers, which need no hashing.
type idTable struct {
	numbered []spirv.ID
	named    map[string]spirv.ID
}

func newIDTable(textBytes int) idTable {
	return idTable{make([]spirv.ID, textBytes/16), make(map[string]spirv.ID, min(textBytes/128, 1<<16))}
}

// place is a name's index in t.numbered, or zero if it has none. "%07" is another name than "%7".
func (t *idTable) place(name string) (n int) {
	if len(name) < 2 || name[0] != '%' || name[1] == '0' {
		return 0
	}
	for i := 1; i < len(name); i++ {
		digit := name[i] - '0'
		n = 10*n + int(digit)
		if digit > 9 || n >= len(t.numbered) {
			return 0
		}
	}
	return n
}

func (t *idTable) get(name string) spirv.ID {
	if n := t.place(name); n > 0 {
		return t.numbered[n]
	}
	return t.named[name]
}

func (t *idTable) set(name string, id spirv.ID) {
	if n := t.place(name); n > 0 {
		t.numbered[n] = id
	} else {
		t.named[name] = id
	}
}

func (a *assembler) preserveIDs(source string) *Error {
	a.preserved = map[spirv.ID]bool{}
	a.start(source)
	for a.next.text != "" {
		t := a.take()
		if t.text[0] != '%' || len(t.text) == 1 || strings.Trim(t.text[1:], "0123456789") != "" {
			continue
		}
		id, err := strconv.ParseUint(t.text[1:], 10, 32)
		if err != nil || id == 0 || id >= spirv.MaxBound {
			return expected("an id from 1 to "+strconv.Itoa(spirv.MaxBound-1), t)
		}
		a.name(t.text, spirv.ID(id))
		a.preserved[spirv.ID(id)] = true
	}
	return nil
}

func (a *assembler) name(text string, id spirv.ID) {
	a.ids.set(text, id)
	for int(id) >= len(a.defs) {
		a.defs = append(a.defs, 0)
	}
}

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_'
}

func (a *assembler) id(t token) *Error {
	id := a.ids.get(t.text)
	if id == 0 {
		ok := len(t.text) > 1 && t.text[0] == '%'
		for i := 1; ok && i < len(t.text); i++ {
			ok = isNameByte(t.text[i])
		}
		if !ok {
			return expected("an id, which is % and then letters, digits or _", t)
		}
		id = a.lastID + 1
		for a.preserved[id] {
			id++
		}
		if id >= spirv.MaxBound {
			return errorAt(t, "there are more ids than the limit of "+strconv.Itoa(spirv.MaxBound-1))
		}
		a.lastID = id
		a.name(t.text, id)
	}
	a.words = append(a.words, id)
	return nil
}

// def is the finished instruction that defines id: its opcode, and the words after the first operand.
func (a *assembler) def(id spirv.ID) (spirv.Op, []uint32) {
	at := a.defs[id]
	if at == 0 || a.words[at]>>16 < 3 {
		return spirv.OpNop, nil
	}
	return spirv.Op(a.words[at]), a.words[at+2 : at+a.words[at]>>16]
}
