//go:build lean

package opt

// full is inlined, so the linker never sees the pass that it is given.
func full(runner) runner { return notInThisModule }

func notInThisModule(*Optimizer, string) error {
	return UsageError("it is not in this WebAssembly module; load the full one")
}
