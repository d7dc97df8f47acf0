//go:build !lean

// Package build tells the default WebAssembly module, which has the tag "lean", from all other builds.
package build

// Full is false in that module. The linker then drops the code that it guards.
const Full = true
