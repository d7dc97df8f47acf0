//go:build !lean

package core

// isFullModule is false in the default WebAssembly module. The linker then drops the code that it guards.
const isFullModule = true
