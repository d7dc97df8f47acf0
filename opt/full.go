//go:build !lean

package opt

// full marks a pass that the lean WebAssembly module leaves out.
func full(run runner) runner { return run }
