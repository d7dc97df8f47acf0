package core

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl/convert"
)

// A Level chooses a ready-made sequence of passes.
type Level uint8

// The levels.
const (
	LevelDefault Level = iota // LevelSize with Minify, else LevelNone if Passes names any, else LevelSpeed
	LevelSpeed                // -O
	LevelSize                 // -Os
	LevelNone                 // -O0: only read and write
)

// The levels as entries of [Options.Passes], for running them among other passes.
const (
	PassSpeed = "O"
	PassSize  = "Os"
)

const (
	passStripDebug   = "strip-debug"
	passLegalizeHLSL = "legalize-hlsl"
)

// Options are shared by all operations, each of which reads the ones that concern it.
// The zero value means -O.
type Options struct {
	Level Level
	// Passes run in order after Level. Each is "name" or "name=argument"; see [Passes].
	Passes []string
	// Disable names passes that the levels leave out, such as "loop-unroll".
	Disable []string

	From Language // of the input; detected by default
	To   Language // of the output; the input's by default

	Minify        bool // -Os and StripDebug, and for WGSL the shortest text
	StripDebug    bool // drop names and line information
	FastMath      bool // allow the float rewrites that Vulkan and WGSL allow
	AssumeNoAlias bool // distinct buffers overlap only if they are decorated Aliased

	// Piece takes WGSL that is not whole, and only drops its comments and spaces and renames its locals.
	Piece     bool
	SourceMap bool // fill [Result.SourceMap]

	// Constants pins specialization constants and overrides, by name or id, to a number, true or false.
	// It also pins members of uniforms, such as "params.size", to numbers between commas. The buffer must hold those values.
	Constants map[string]string
	// Expect takes members of uniforms as Constants does. The result tests their values, and so is right for any others too.
	Expect map[string]string
	// SkipMissing puts a name of Constants or Expect that the shader lacks into [Result.Missing], and not into an error.
	SkipMissing bool

	EntryPoint string // keep only this entry point
	FlipY      bool   // flip the position's Y when translating
	// ImageFormats gives texel formats of WGSL to the storage images and texel buffers of a translation that have none.
	// A key is a name, "SET:BINDING", or "*" for all others.
	ImageFormats map[string]string

	// KeepNames are the WGSL names that Minify keeps. "interface" stands for all bindings, structures and members.
	// "module" keeps every module-scope declaration and adds none, so that the result can be joined to other WGSL.
	KeepNames []string

	SeparateStages bool // Link writes WGSL as a module for each stage

	PreserveBindings      bool
	PreserveInterface     bool
	PreserveSpecConstants bool

	OnlyLoop      uint32 // limit the loop passes to the loop with this id
	LoopClosedSSA bool   // write loops with dedicated exits and loop-closed SSA

	SkipValidation bool
	Validation     Validation

	Cost   bool // estimate what the input and the result cost on a GPU, in [Result.Costs]
	Verify bool // compare the result with the input, and name the pass that changed its behaviour
	Exact  bool // when comparing, floats must match bit for bit

	RawIDs bool // Disassemble writes ids as numbers, and Assemble keeps numeric ids

	AllowNontermination bool // the reducer may make loops that never end

	ValidateAfterAll bool // check the program after every pass
	PrintAll         bool // record the program after every pass in [Result.Trace]
	TimeReport       bool // record the time of every pass in [Result.Trace]

	// Cancelled, if not nil, is polled during the work. Once it returns true, the operation fails
	// with an error of kind [Cancelled].
	Cancelled func() bool

	barriers barrierRemedy
	bindings *convert.Pipeline // shared by the stages that are linked

	rewire func(*ir.Module) // changes what passes between those stages

	minifiesLater bool // the text will be merged with others first
	isExamining   bool // the module is only for linking to look at
	isStage       bool // a comparison is of whole pipelines
	isRetry       bool // the WGSL of the first try was not valid
	isComparing   bool // the SPIR-V is only for Verify to run
	keepApart     int  // if not zero, variables of this many scalars stay in their functions, or private
	passLimit     int  // if not zero, the pipeline stops after this many steps
}

// Validation chooses the rules that SPIR-V must keep. The fields are spirv-val's options.
type Validation struct {
	TargetEnv  string // such as "vulkan1.2" or "spv1.5"
	MaxIDBound uint32 // zero means 0x3fffff

	BeforeHLSLLegalization     bool
	RelaxLogicalPointer        bool
	RelaxStructStore           bool
	AllowOffsetTextureOperand  bool
	RelaxBlockLayout           bool
	UniformBufferStandard      bool
	ScalarBlockLayout          bool
	WorkgroupScalarBlockLayout bool
	SkipBlockLayout            bool
}

// AppendPipeline adds all that o asks to run, in order: the level, Passes, then "strip-debug".
func (o *Options) AppendPipeline(passes []string) []string {
	switch level := o.Level; {
	case level == LevelSize, level == LevelDefault && o.Minify && !o.namesLevel():
		passes = append(passes, PassSize)
	case level == LevelSpeed, level == LevelDefault && len(o.Passes) == 0:
		passes = append(passes, PassSpeed)
	}
	passes = append(passes, o.Passes...)
	if (o.StripDebug || o.Minify) && !slices.Contains(o.Passes, passStripDebug) {
		passes = append(passes, passStripDebug)
	}
	return passes
}

func (o *Options) namesLevel() bool {
	return slices.Contains(o.Passes, PassSpeed) || slices.Contains(o.Passes, PassSize)
}
