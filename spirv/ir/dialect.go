package ir

import "github.com/shaderopt/shaderopt/spirv"

// A Dialect says which instructions a module may hold, and what their operands may be. [Module.Check] holds a module to it.
type Dialect uint8

// The dialects.
const (
	// SPIRV has only what SPIR-V has. Instructions flagged Total must be lowered before it is written.
	SPIRV Dialect = iota
	// WGSL is the form that package wgsl describes: entry points with parameters, and a few operations of its own.
	WGSL
	// WGSLText is private to the WGSL writer, which gives each instruction the shape that it has in the text.
	// No pass may run on it.
	WGSLText
)

// The opcodes that only some dialects have. Passes assume the worst effects of them.
const (
	OpCustom     = OpResult + 1  // the first of the WGSL dialect's
	OpCustomText = OpCustom + 16 // the first of WGSLText's
)

// allows reports whether a module in this dialect may hold an opcode.
func (d Dialect) allows(op spirv.Op) bool {
	return op < OpCustom || d == WGSL && op < OpCustomText || d == WGSLText
}
