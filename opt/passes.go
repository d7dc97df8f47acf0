package opt

import (
	"github.com/shaderopt/shaderopt/opt/loop"
	"github.com/shaderopt/shaderopt/opt/sweep"
)

// A Pass is a name that users can ask for. It has one of a function, CoveredBy and Refusal.
type Pass struct {
	Name string
	// Argument is empty if the pass takes none, and in brackets if it is optional: "N", "[N]".
	Argument    string
	Description string
	// CoveredBy names the pass that does the work of this spirv-opt flag.
	CoveredBy string
	// Refusal says why this spirv-opt flag is not supported.
	Refusal string

	run func(o *Optimizer, argument string) error
}

// Passes yields every pass, and every other pass flag of spirv-opt.
func Passes(yield func(*Pass) bool) {
	for _, table := range [...][]Pass{ownPasses[:], spirvOptFlags[:]} {
		for i := range table {
			if !yield(&table[i]) {
				return
			}
		}
	}
}

// Find is the pass with a name, or nil.
func Find(name string) *Pass {
	for p := range Passes {
		if p.Name == name {
			return p
		}
	}
	return nil
}

var ownPasses = [...]Pass{
	{Name: "inline-entry-points-exhaustive", Description: "inline every call", run: sweepWith(sweep.Features{Inline: true})},
	{Name: "ssa-rewrite", Description: "keep local variables, and the parts of local aggregates, in values",
		run: sweepWith(sweep.Features{Promote: true})},
	{Name: "simplify-instructions", Description: "propagate, fold, number and forward values; remove dead code and functions",
		run: sweepWith(sweep.Features{})},
	{Name: "if-conversion", Description: "turn cheap branches into selects", run: sweepWith(sweep.Features{ConvertIfs: true})},
	{Name: "private-to-local", Description: "make private variables local or constant, or remove them", run: (*Optimizer).localize},
	{Name: "eliminate-dead-variables", Description: "drop unused variables and constants", run: (*Optimizer).dropUnused},
	{Name: "eliminate-dead-code-aggressive", Description: "remove dead code, loops, functions and variables", run: (*Optimizer).dropDeadCode},

	{Name: "loop-unroll", Description: "unroll loops fully", run: (*Optimizer).unroll},
	{Name: string(loop.UnrollPartial), Argument: "N", Description: "unroll loops by a factor", run: onLoops(loop.UnrollPartial)},
	{Name: string(loop.UnrollRuntime), Argument: "N", Description: "unroll loops whose count is known only at run time",
		run: onLoops(loop.UnrollRuntime)},
	{Name: string(loop.Peel), Description: "copy out first or last trips, where that removes a branch", run: onLoops(loop.Peel)},
	{Name: string(loop.Rotate), Description: "test at the end of loops, behind a guard", run: onLoops(loop.Rotate)},
	{Name: string(loop.Split), Description: "cut loops where a test of the counter changes its answer", run: onLoops(loop.Split)},
	{Name: string(loop.Unswitch), Description: "move invariant tests out of loops", run: onLoops(loop.Unswitch)},
	{Name: string(loop.Hoist), Description: "hoist invariant values and loads, and sink stores", run: onLoops(loop.Hoist)},
	{Name: string(loop.Fuse), Argument: "[N]", Description: "join adjacent loops, if at most N values are then live", run: onLoops(loop.Fuse)},
	{Name: string(loop.Fission), Argument: "[N]", Description: "split loops in which more than N values are live", run: onLoops(loop.Fission)},
	{Name: string(loop.Simplify), Description: "simplify counters, tests and exit values; delete dead loops", run: onLoops(loop.Simplify)},
	{Name: "loop-to-selection", Description: "run each loop's body at most once; this changes what the shader does",
		run: (*Optimizer).loopsToSelections},

	{Name: "strip-debug", Description: "drop names and line information",
		run: func(o *Optimizer, _ string) error { o.StripDebug = true; return nil }},
}
