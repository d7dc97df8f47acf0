package loop

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
)

// The cost model of -O, in instructions. It weighs what a transform saves on each trip against the code
// that it adds, which a driver must compile and a GPU must fetch.
const (
	// A loop is unrolled fully if that leaves no more than this.
	largestUnrolled = 400
	// It may leave more if it turns indices into local arrays into constants, so that the arrays become values.
	largestUnrolledForArrays = 1600
	// Trips that may never run are worth less.
	largestUnrolledWithExits = 160

	// All unrolled loops together may add this, and a quarter of the input.
	unrollingAllowance = 2000

	// Some drivers' compile times climb steeply with the branches in a row.
	mostUnrolledBranches = 8

	// Of the code around the test. A branch that all invocations take alike is cheap, so it is worth few copies.
	largestUnswitched = 16

	largestPeeled   = 60
	mostPeeledTrips = 2
	largestSplit    = 100
	largestRotated  = 12 // of the header

	// Partial and runtime unrolling pay only where the test and the branch are much of a trip.
	largestPartlyUnrolled = 12
	partialFactor         = 4

	// Each level of a nest is analysed with all that is inside it, so only the inner levels are.
	tallestNest = 6

	// Above this many live values, fusion stops and fission starts.
	mostRegisters = 96
)

// The size budget, which also binds transforms that are asked for by name or by a loop's control.
const (
	largestCopy       = 1 << 15
	growthBudget      = 1 << 18 // for a whole module
	mostForcedPeeling = 16
)

// simulationLimit keeps a level from counting trips that it would not unroll anyway.
func (e *Engine) simulationLimit() uint64 {
	if e.forced() {
		return analysis.MaxSimulatedTrips
	}
	return 128
}

// pays reports whether the goal allows copies of a loop of which the cost model accepts up to a size.
func (e *Engine) pays(largest int) bool {
	if e.forced() || e.l.Size <= largest {
		return true
	}
	return e.decline(notWorthIt)
}

func (e *Engine) registerLimit() int {
	if e.forced() {
		return e.Argument
	}
	return mostRegisters
}
