package main

import (
	"slices"
	"strings"
)

// Before the runtime gives up, it often prints the state of its own data. That is a seventh of its code, and of no use
// without a stack trace. The message of the fatal error or the panic stays.

// reporters start the names of the runtime's functions that print those messages.
var reporters = []string{"runtime.print", "runtime.throw", "runtime.fatal", "runtime.startpanic"}

// printers are the functions that the built-ins print and println call.
var printers = []string{
	"lock", "unlock", "nl", "sp", "bool", "int", "uint", "uintptr", "hex", "pointer", "string", "slice", "float32", "float64",
}

func (m *module) printsDetails(index int) bool {
	return strings.HasPrefix(m.names[index], "runtime.") && !hasAnyPrefix(m.names[index], reporters)
}

// dropPrints removes the calls of printers, with the stores of their arguments.
func (f *flow) dropPrints(m *module, t *tables) {
	call := slices.Concat(directCall, reloadSP, list(is(opJumpIf, f.unwindLabel())))
	var kept []instruction
	for _, in := range f.code {
		kept = append(kept, in)
		if !endsWith(kept, call...) {
			continue
		}
		start := len(kept) - len(call)
		callee := int(kept[start+len(directCall)-1].n)
		if name, ok := strings.CutPrefix(m.names[callee], "runtime.print"); ok && slices.Contains(printers, name) {
			record, _ := t.recordOf(callee - m.imports)
			kept = kept[:skipArguments(kept, start, int64(t.records[record].get(t.recordArgs)))]
		}
	}
	f.code = kept
}

// messages finds the constant strings that the runtime's functions, as they were linked, print or throw.
func (m *module) messages() (texts []span) {
	call := slices.Concat(
		list(get(localSP), is(opI64Const, anything), is(opI64Store, 0), get(localSP), is(opI64Const, anything), is(opI64Store, wordBytes)),
		directCall,
	)
	for i, body := range m.bodies {
		if !strings.HasPrefix(m.names[m.imports+i], "runtime.") {
			continue
		}
		code := peephole(decodeFunction(body).code)
		for at := range code {
			if !startsWith(code[at:], call...) {
				continue
			}
			if callee := m.callee(code[at+len(call)-1]); callee == "runtime.printstring" || callee == "runtime.throw" {
				address, length := int(code[at+1].n), int(code[at+4].n)
				texts = append(texts, span{address, address + length})
			}
		}
	}
	return texts
}

// eraseUnmentioned clears those of some strings that nothing points at any more. The linker never lets two strings overlap.
func (m *module) eraseUnmentioned(texts []span) {
	mentioned := m.mentionedAddresses()
	for _, text := range texts {
		if !slices.Contains(mentioned[text.start:text.end], true) {
			clear(m.memory[text.start:text.end])
		}
	}
}
