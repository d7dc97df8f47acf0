package target

import "github.com/shaderopt/shaderopt/spirv/ir"

// Inlining. Sizes are in words.
const (
	// LargestRepeatedInline and MostInliningGrowth stop a call tree that doubles at each level.
	LargestRepeatedInline = 20_000
	MostInliningGrowth    = 400_000

	// In WGSL, a function above LargestCopiedInText stays one if its copies would add more than MostCopiedInText.
	LargestCopiedInText = 250
	MostCopiedInText    = 1000

	// DeepestInlined is the nesting of a function that may still be inlined, and DeepestInlining that of a caller that may
	// still take callees in. Together they stay within what the IR can hold.
	DeepestInlined  = ir.MaxDepth / 4
	DeepestInlining = ir.MaxDepth / 2

	// DeepestDeferred is how long a chain of functions that are each called once may be, and still be inlined in one sweep.
	DeepestDeferred = 100
)

// Variables.
const (
	// MostLeaves is the number of scalars, vectors and matrices that a variable may be split into. A larger one stays in memory.
	MostLeaves = 160

	// Once a variable is split, each copy of it costs an instruction for each leaf, and in a branch also a phi. Copies of up to
	// FreelyCopiedLeaves are not counted. A variable stays in memory if its stores in branches would pass MostBranchedLeaves,
	// or if its copies would take the whole module's past MostCopiedLeaves.
	FreelyCopiedLeaves = 8
	MostBranchedLeaves = 512
	MostCopiedLeaves   = 1 << 14
	// MostJoinedLeaves limits a large variable's leaves times its function's constructs, each of which may need a phi for each leaf.
	MostJoinedLeaves = 1 << 18

	// LargestLoadedWhole is the number of leaves above which an aggregate is loaded only in the parts that are used.
	LargestLoadedWhole = 24
	// MostLeavesReturned is the size of an output parameter that becomes a function's result.
	MostLeavesReturned = 4
)

// What a level accepts from the loop transforms. Sizes are in instructions.
const (
	// LargestUnrolled is what may be left of a fully unrolled loop once its counters have folded.
	LargestUnrolled = 400
	// FoldingRatio is how many times that the sweep may have to visit before the counters have folded.
	FoldingRatio = 8
	// Up to SmallUnrolled that needs no other reason. Above it, LeastUnrollingGain of each trip's cycles must fold away.
	SmallUnrolled      = 48
	LeastUnrollingGain = 0.15
	// A driver moves the loads of unrolled trips to the front, which takes registers. So a loop with loads is unrolled only
	// within what drivers choose themselves.
	MostTripsDriversUnroll   = 32
	DearestUnrolledWithLoads = 600 // cycles
	// LargestUnrolledWithExits applies to a loop that can leave early. It may never reach its later copies, which still cost
	// compile time, so it gets a smaller budget than one that always makes every trip.
	LargestUnrolledWithExits = 160

	// UnrollingAllowance, plus an eighth of the input, is what all unrolled loops together may add.
	UnrollingAllowance = 600

	// LargestUnrolledForArray is what unrolling may add, before anything folds, so that one local array can live in registers.
	// ArrayAllowance, plus the size of the input, is the same for all arrays together.
	LargestUnrolledForArray = 6000
	ArrayAllowance          = 12000
	// LongestTripForArray is the most that any one of those loops may hold, without its inner loops.
	LongestTripForArray = 400
	// MostTripsWithExits keeps that to short loops if they have several ways out.
	MostTripsWithExits = 8

	// MostUnrolledBranches limits the branches that unrolling may put in a row: some drivers' compile times climb steeply with them.
	MostUnrolledBranches = 8

	// LargestUnswitched limits the code around the test, which unswitching copies. A branch that all invocations take alike is
	// cheap, so removing it is worth little code.
	LargestUnswitched = 16

	// FreelyHoisted is the number of registers that hoisting may take without asking whether as many waves will still fit.
	FreelyHoisted = 8

	// FewestRunsToHoist is how often a loop must be expected to come to a dear instruction in a branch, for that to be hoisted.
	FewestRunsToHoist = 2

	LargestPeeled   = 60
	MostPeeledTrips = 2
	LargestSplit    = 100
	FewestSplit     = 8  // trips
	LargestRotated  = 12 // of the header, which is what rotation copies

	// LargestPartlyUnrolled keeps partial unrolling to loops in which the test and the branch are much of a trip.
	LargestPartlyUnrolled = 12
	PartialFactor         = 4

	// TallestNest is the number of levels of a nest that are transformed, from the inside. Each level is analysed with all that
	// is inside it, so taking every level of a deep nest would be quadratic.
	TallestNest = 6
)

// What binds every loop transform, even one that is asked for by name or by a loop's control.
const (
	LargestLoopCopy   = 1 << 15 // instructions in all copies of one loop
	LoopGrowthBudget  = 1 << 18 // instructions in all copies of a module's loops
	MostForcedPeeling = 16
)
