// Tighten makes a WebAssembly module from Go's linker smaller and faster, in place:
//
//	go run ./tools/tighten shaderopt.wasm
//
// Go's compiler sends every jump through one table at the top of its function, so that a goroutine can
// be resumed anywhere. Engines see no loops in that, and optimize little. Tighten restores real branches
// and loops, handles all of a function's failed bounds and nil checks in one way, and drops what only
// stack traces or debugging need. A fault in a tightened module is still a panic that can be recovered, but it always
// reads as a nil dereference; run the native program to see the real one.
//
// A reactor is also started, and saved as it then is, so that engines need not compile the start-up. If its own
// code runs on one goroutine, that code also loses its write barriers and its ways of being resumed, and gets cheaper
// calls (see waiting.go). If it does not use reflection, it loses most of what describes its types (see types.go).
//
// The module must have been linked without -s, since functions are known by name. Run this program with the
// toolchain that built the module: it reads the layout of the runtime's tables from that toolchain's source.
package main

import (
	"bytes"
	"errors"
	"log"
	"os"
	"slices"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("tighten: ")
	if len(os.Args) != 2 {
		log.Fatal("usage: tighten MODULE.wasm")
	}
	if err := tightenFile(os.Args[1]); err != nil {
		log.Fatalf("%s: %v", os.Args[1], err)
	}
}

func tightenFile(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	data, err = tighten(data)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func tighten(data []byte) ([]byte, error) {
	if !bytes.HasPrefix(data, []byte(wasmHeader)) {
		return nil, errors.New("it is not a WebAssembly module")
	}
	m := parseModule(data)
	if len(m.names) == 0 {
		return nil, errors.New("the module has no function names: link it without -s, and tighten it only once")
	}
	layout, err := toolchainLayout(m.release)
	if err != nil {
		return nil, err
	}
	t, err := findTables(m.memory, layout)
	if err != nil {
		return nil, err
	}
	if err := m.requireFunctions("runtime.findfunc", "runtime.memmove", sigpanic); err != nil {
		return nil, err
	}
	messages := m.messages()
	flows, err := rewriteCode(m, t)
	if err != nil {
		return nil, err
	}
	m.prune(unusedRuntime, m.mayBeMethod)
	isShallow := func(body int) bool { return flows[body] != nil && flows[body].isShallow }
	if err := t.shrink(func(body int) bool { return !m.isEmpty(body) && !isShallow(body) }); err != nil {
		return nil, err
	}
	for body, f := range flows {
		if f != nil && f.waits {
			m.memory[t.marks()+body] = 1
		}
	}
	if m.isReactor() {
		if err := startAndTrim(m, t); err != nil {
			return nil, err
		}
	}
	m.eraseUnmentioned(messages)
	return m.encode(), nil
}

// startAndTrim starts a reactor, and drops what it no longer needs.
func startAndTrim(m *module, t *tables) error {
	m.start()
	t.memory = m.memory
	t.forgetIndex()
	unused := slices.Concat(unusedRuntime, startUp)
	m.prune(unused, m.mayBeMethod)
	methods, err := m.trimTypes(t)
	if err != nil {
		return err
	}
	addressed := m.prune(unused, func(index int) bool {
		return slices.Contains(methods, firstFunctionNumber+index-m.imports-t.word(t.moduleText))
	})
	for body := range t.length(t.moduleIndex) - 1 {
		if m.isEmpty(body) {
			clear(t.slot(body))
		}
	}
	// A function that does not wait is also entered through the table when it resumes.
	m.thinTable(func(body int) bool {
		return addressed[m.imports+body] || !m.isEmpty(body) && m.memory[t.marks()+body] == 0
	})
	return nil
}
