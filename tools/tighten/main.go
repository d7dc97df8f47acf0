// Tighten makes a WebAssembly module from Go's linker smaller and faster, in place:
//
//	go run ./tools/tighten shaderopt.wasm
//
// Go's compiler sends every jump through one table at the top of its function, so that a goroutine can
// be resumed anywhere. Engines see no loops in that, and optimize little. Tighten restores real branches
// and loops, gives each function one block for all its failed bounds and nil checks, and drops what only
// stack traces or debugging need. A fault in a tightened module is still a panic that can be recovered, but it always
// reads as a nil dereference; run the native program to see the real one.
//
// A reactor is also started, and saved as it then is, so that engines need not compile the start-up.
//
// The module must have been linked without -s, since functions are known by name.
package main

import (
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
)

// knownGo is the release whose code shapes and runtime tables this program knows.
const knownGo = "go1.26"

func main() {
	log.SetFlags(0)
	log.SetPrefix("tighten: ")
	if len(os.Args) != 2 {
		log.Fatal("usage: tighten MODULE.wasm")
	}
	if !strings.HasPrefix(runtime.Version(), knownGo) {
		log.Printf("leaving %s as it is, which is larger and slower: only the output of %s is known", os.Args[1], knownGo)
		return
	}
	data, err := os.ReadFile(os.Args[1])
	if err == nil {
		err = os.WriteFile(os.Args[1], tighten(data), 0o666)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func tighten(data []byte) []byte {
	m := parseModule(data)
	t := findTables(m.memory)
	functions := make([]function, len(m.bodies))
	for i, body := range m.bodies {
		f := decodeFunction(body)
		if flow, ok := recoverFlow(m, f.code); ok {
			flow.simplify(m)
			t.renumber(flow, i)
			f.code = flow.structure()
		}
		functions[i] = f
	}
	moveReturnAddresses(m, functions)
	for i, f := range functions {
		m.bodies[i] = f.encode()
	}
	t.shrink()
	unused := unusedRuntime
	if m.isReactor() {
		m.start()
		unused = slices.Concat(unused, startUp)
	}
	m.prune(unused)
	return m.encode()
}
