// Package core is shaderopt's Go API: it optimizes, translates, checks and describes shaders in
// SPIR-V, SPIR-V assembly and WGSL. It does no I/O, and every function is safe for concurrent use.
// Every error is an [*Error].
package core

//go:generate go run ../tools/genresults ..
