package main

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

// Before the runtime gives up, it often prints the state of its own data. That is of no use without a stack trace,
// so it goes. The message of a panic stays, and so does that of a fatal error which a user can cause.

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

// usersErrors matches the messages of the fatal errors that a correct runtime gives. Any other means that it is broken.
var usersErrors = regexp.MustCompile("memory|stack overflow")

// trapEarly ends the code at each call of a function that prune will empty, and at each fatal error that no user can cause.
func (f *flow) trapEarly(m *module) {
	var kept []instruction
	for _, in := range f.code {
		kept = append(kept, in)
		if !endsWith(kept, directCall...) {
			continue
		}
		start := len(kept) - len(directCall)
		isBroken := false
		if m.callee(in) == "runtime.throw" && endsWith(kept[:start], passText...) {
			text := textPassed(kept[start-len(passText):])
			isBroken = !usersErrors.Match(m.memory[text.start:text.end])
		}
		if isBroken || hasAnyPrefix(m.callee(in), unusedRuntime) {
			kept = append(kept[:skipArguments(kept, start, math.MaxInt32)], bare(opUnreachable))
		}
	}
	f.code = kept
}

// passText stores a constant string as a call's first argument.
var passText = list(
	get(localSP), is(opI64Const, anything), store64(0),
	get(localSP), is(opI64Const, anything), store64(wordBytes),
)

// textPassed is the string of some code that starts with passText.
func textPassed(code []instruction) span {
	address, length := int(code[1].n), int(code[4].n)
	return span{address, address + length}
}

// messages finds the constant strings that the runtime's functions, as they were linked, print or throw.
func (m *module) messages() (texts []span) {
	call := slices.Concat(passText, directCall)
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
				texts = append(texts, textPassed(code[at:]))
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
