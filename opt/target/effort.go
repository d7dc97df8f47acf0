package target

// The limits of this file bound how long a pass or an analysis searches. Past one, it gives the safe answer, so they
// cost some optimization in rare shaders and keep the time linear in all.

// Repetition.
const (
	MostSweeps         = 8         // of one function, while each opens new chances
	LargestSweptAgain  = 2_000_000 // instructions that the module has made so far; each sweep adds a copy of the function
	MostShrinkRounds   = 4
	MostLoopRounds     = 6 // of a named loop transform that needs a sweep between its steps
	MostLegalizeRounds = 8
)

// The sweep.
const (
	FarthestStore    = 24      // stores that an access looks back over
	DeepestFact      = 3       // operators of a condition that a branch's outcome is traced through
	MostComparedPhis = 32      // earlier phis of a join that a new one is compared with
	LargestViewed    = 1 << 16 // parts of a value that are traced back to the memory that it copies
	MostTailOperands = 24      // in which the ends of two arms may differ, and still be merged
	DeepestReshape   = 6       // operations that move between scalars and vectors together
	MostCountedCalls = 1 << 12 // copies that inlining would make of a function
)

// Regrouping and copies.
const (
	DeepestUnfolded    = 12 // of an expression of constants that only a driver folds
	MostRegroupRounds  = 3
	LargestRegrouped   = 64 // operations in one sum or product
	DeepestMatrixChain = 8
	MostCopyRounds     = 3
	FarthestCopyWrite  = 4096 // instructions or writes between a copy and its last use
)

// Folding.
const (
	DeepestFold    = 16 // rules that call on further rules
	FarthestInsert = 64 // inserts that an extract looks through
	FarthestLane   = 12 // shuffles and constructions that a lane is followed through
	DeepestSign    = 4  // additions that are searched for a negative zero
)

// Analyses.
const (
	DeepestRange         = 5  // operations whose ranges are combined
	DeepestTermRange     = 4  // the same, for each term of a sum
	DeepestEqual         = 4  // operations that are compared to tell that two values are computed alike
	DeepestCondition     = 4  // operators of a loop's test that are taken apart
	LargestLinear        = 24 // operations in a linear sum
	LargestInvariant     = 16 // operations that are searched to tell that a value is invariant
	LargestHoisted       = 32 // operations that are moved out of a loop for the sake of one value
	LargestUniform       = 32 // operations that are searched to tell that a value is uniform
	MostDivergenceRounds = 12 // walks of a function, each of which carries divergence round its loops once more
	MostWraps            = 64 // times that a counter may pass the end of its type, and still be counted

	MostSimulatedTrips  = 4096 // of a counter that has no formula
	FewSimulatedTrips   = 128  // enough for a level, which would not unroll more
	MostSimulatedValues = 32
	MostInnerTrips      = 16 // of an inner loop that is expected to be unrolled with the outer one
)

// Loop transforms.
const (
	MostDivergenceUpdates = 16      // times that a function is analysed again after a transform has changed it
	MostPlannedPairs      = 1 << 20 // of a loop and an index into a local array, in one function
	MostAccessPairs       = 1 << 14 // that are tested for dependence
	MostPromotedAccesses  = 256     // in a loop whose stores are kept out of memory
	FarthestFusion        = 256     // values between two loops that are moved out of the way
	MostListedDependences = 16      // in a loop's report
)

// MostPinningRounds limits how often code is simplified so that more of its loads from uniforms can be pinned.
// Each round helps where a pinned value gives the index of another.
const MostPinningRounds = 3
