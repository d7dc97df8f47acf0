package loop

import (
	"strconv"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An Unroller tells a sweep which loops to unroll fully. The sweep applies that, by evaluating the body for each trip.
//
//	for i in 0..3 { A(i) }  =>  A(0); A(1); A(2)
type Unroller struct {
	*site
	estimate estimate
	arrays   arrayPlan
	// The instructions that the cost model still lets unrolling add to the module: for the sake of arrays, and for other gains.
	arrayAllowance, allowance int
}

func (u *Unroller) reset(s *site) {
	u.site, u.estimate.site, u.arrays.site, u.arrays.function = s, s, s, ir.None
	u.arrayAllowance = target.ArrayAllowance + s.m.Len()
	u.allowance = target.UnrollingAllowance + s.m.Len()/8
}

// Plan implements [sweep.Unroller].
func (u *Unroller) Plan(loop ir.ID, height, copies int, outside analysis.Resolver) (analysis.Trips, bool) {
	m, l := u.m, &u.l
	if !u.c.Selects(loop) {
		return analysis.Trips{}, false
	}
	freesArray := u.c.Goal == pass.Speed && u.arrays.wants(loop, &u.arrayAllowance)
	u.begin(0, outside, m.Body(loop))
	if m.Control(loop)&spirv.LoopControlUnroll != 0 || freesArray {
		l.SimulateUpTo = target.MostSimulatedTrips
	} else if u.tooTall(loop, height) {
		return analysis.Trips{}, false
	}
	l.Analyze(loop)
	if len(l.Continues) == 0 {
		return analysis.Trips{}, false // the sweep makes a Block of it
	}
	decided := freesArray && l.Min == l.Max || u.c.Goal == pass.Speed && u.mustObeyAuthor()
	if why := u.judge(u.policy.asksCostModel && !decided, copies); why != "" {
		u.c.Remark(string(Unroll), loop, false, string(why))
		return analysis.Trips{}, false
	}
	did := "unrolled fully: "
	if l.Min != l.Max {
		did = "unrolled fully, to its upper bound of "
	}
	u.c.Remark(string(Unroll), loop, true, did+plural(int(l.TripCount()), "trip"))
	return l.Trips, true
}

// mustObeyAuthor reports whether the author has asked for all trips in one round, and only we can do it. SPIR-V carries
// the request on to the driver, which knows better what fits. So we unroll such a loop only if the cost model would anyway,
// or if it is going to WGSL and is not huge.
func (u *Unroller) mustObeyAuthor() bool {
	l := &u.l
	asked := u.m.Control(l.ID)&spirv.LoopControlUnroll != 0 || u.askedFactor() > 0 && l.TripCount() <= uint64(u.askedFactor())
	switch {
	case !asked || u.c.Target.CarriesLoopControls():
		return false
	case u.m.Dialect == ir.WGSL:
		return true
	}
	return l.Exact() && l.Max <= target.LargestUnrolledForArray && u.work() <= target.LargestUnrolledForArray
}

// judge says why the loop is not unrolled. If it is, what that takes has been subtracted from the budgets.
func (u *Unroller) judge(asksCostModel bool, copies int) reason {
	if why := u.legal(); why != "" {
		return why
	}
	if why := u.mayPay(); asksCostModel && why != "" {
		return why
	}
	u.estimate.trip()
	if asksCostModel {
		if why := u.pays(copies); why != "" {
			return why
		}
	}
	if u.work() > u.budget || u.work() > 4*target.LargestLoopCopy || u.size() > target.LargestLoopCopy {
		return overBudget
	}
	u.budget -= u.work()
	if asksCostModel && u.c.Goal == pass.Speed {
		u.allowance -= max(0, u.growth(copies))
	}
	return ""
}

func (u *Unroller) trips() int { return int(u.l.TripCount()) }

// size is the instructions that will be left of all trips.
func (u *Unroller) size() int { return u.trips() * u.estimate.instructions }

// work is the instructions that the sweep will visit, which it must also for those that fold away.
func (u *Unroller) work() int { return (u.trips() + 1) * u.l.Size }

// growth is what the module gains if inlining makes so many copies of the loop.
func (u *Unroller) growth(copies int) int { return copies * (u.size() - u.l.Size) }

func (u *Unroller) legal() reason {
	switch l := &u.l; {
	case forbidsUnrolling(u.m, l.ID):
		return dontUnroll
	case l.Max > target.LargestLoopCopy && l.Min == l.Max:
		return overBudget
	case l.Max > target.LargestLoopCopy:
		return "the trip count is not a constant, and has no small upper bound"
	case passesOpaqueValue(l):
		return passesOpaque
	}
	return ""
}

// mayPay rules out what it can without estimating a trip, which takes as long as a sweep of it.
func (u *Unroller) mayPay() reason {
	switch l := &u.l; {
	case u.trips() <= 1:
		return ""
	case u.askedFactor() > 0 && u.trips() > u.askedFactor():
		return "the loop is marked to be unrolled in part"
	case l.Min != l.Max && u.c.Goal == pass.Speed:
		return "only an upper bound of its trips is known, so each copy would keep the test"
	case u.work() > target.FoldingRatio*target.LargestUnrolled:
		return u.tooMuchCode(l.Size)
	}
	return ""
}

func (u *Unroller) pays(copies int) reason {
	if u.c.Goal == pass.Size {
		if u.trips()*u.estimate.words >= u.l.Words+target.LoopWords {
			return "the module would grow"
		}
		return u.fitsIn(target.LargestUnrolled)
	}
	if why := u.paysInSpeed(); why != "" {
		return why
	}
	if growth := u.growth(copies); growth > 0 && growth > u.allowance {
		return "unrolling has made the module large enough"
	}
	return ""
}

// paysInSpeed accepts a loop if its copies are little code, or if a good share of each trip folds away. Anything else is left to
// the driver, which unrolls what suits its GPU and cannot roll a loop up again.
func (u *Unroller) paysInSpeed() reason {
	l, trip := &u.l, &u.estimate
	saved := trip.foldedCycles / (trip.foldedCycles + trip.cycles)
	switch {
	case u.trips() <= 1:
		return ""
	case u.trips()*trip.branches > target.MostUnrolledBranches:
		return "the copies would put too many branches in a row"
	case u.size() <= target.SmallUnrolled:
		return u.fitsIn(target.LargestUnrolled)
	case u.c.FastMath && l.Exact() && !trip.loads && !trip.keepsLoop && u.trips() <= target.MostTripsDriversUnroll:
		// The driver would unroll it too, but not regroup the constants that then appear.
		return u.fitsIn(target.LargestUnrolled)
	case saved < target.LeastUnrollingGain:
		return "too little of each trip would fold away"
	case trip.loads && (u.trips() > target.MostTripsDriversUnroll || float64(u.trips())*trip.cycles > target.DearestUnrolledWithLoads):
		return "the driver would start the loads of all trips at once, and need registers for them"
	case !l.Exact():
		return u.fitsIn(target.LargestUnrolledWithExits)
	}
	return u.fitsIn(target.LargestUnrolled)
}

func (u *Unroller) fitsIn(limit int) reason {
	if u.trips() <= 1 || u.size() <= limit && u.work() <= target.FoldingRatio*limit {
		return ""
	}
	return u.tooMuchCode(u.estimate.instructions)
}

func (u *Unroller) tooMuchCode(instructions int) reason {
	return reason("its " + strconv.Itoa(u.trips()) + " trips of about " + plural(instructions, "instruction") +
		" each would make too much code")
}
