//go:build !lean

package opt

// full marks a pass that the lean WebAssembly module leaves out.
func full[T any](adapt func(T) runner, work T) runner { return adapt(work) }
