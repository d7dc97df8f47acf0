package analysis

import (
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An Estimate is what one invocation of a function is expected to cost on a GPU.
type Estimate struct {
	Cycles [target.Units]float64
	// Once is what the operations would cost if each ran exactly once.
	Once float64
	// Samples and Accesses count what is executed, with the trips of the loops around it.
	Samples, Accesses float64
	// Waits is how often a wave must wait for memory. Those in a loop count once, since a driver overlaps its trips.
	Waits     float64
	Registers Registers

	// Arrays are the variables of an invocation that stay in memory.
	Arrays            []ir.ID
	DivergentBranches int
	Loops             int
	GuardedLoops      int

	// Charges has an entry for each instruction that costs anything.
	Charges []Charge
}

// A Charge is what one instruction adds to an Estimate.
type Charge struct {
	Inst   ir.ID
	Unit   target.Unit
	Cycles float64
}

// Total is the whole estimate. While one wave waits, others work, so a processor is held up by whichever takes longer.
func (e *Estimate) Total() float64 {
	busy := 0.0
	for _, cycles := range e.Cycles {
		busy += cycles
	}
	return target.Launch + max(busy, e.Waits*target.Wait+busy*target.UnhiddenShare)
}

// An Estimator adds up the costs of package target over a function that has been through a sweep. A loop counts once for each trip.
// A wave is expected to take each arm of a uniform branch equally often, and mostly to run both arms of a divergent one.
type Estimator struct {
	// IsGuarded, if not nil, says whether a browser adds a counter of its own to a loop.
	IsGuarded func(loop ir.ID) bool

	m          *ir.Module
	stage      uint32 // an execution model
	function   ir.ID
	divergence Divergence
	pressure   Pressure
	loop       Loop
	waits      waitCounter
	vertex     vertexTraffic
	listed     ir.Table[bool] // in Arrays
	estimate   Estimate
	runs       ir.Table[float64] // how often each function that was not inlined is called
}

// mostRuns keeps a deep nest within what JSON and integers can hold.
const mostRuns = 1e12

// EntryPoint estimates an entry point with all that it calls.
func (e *Estimator) EntryPoint(m *ir.Module, calls *CallGraph, entryPoint ir.ID) Estimate {
	entry := m.Arg(entryPoint, 0)
	e.stage = m.Lit(entryPoint, 0)
	e.m, e.loop.M, e.estimate, e.divergence.TrustsMemory = m, m, Estimate{}, true
	e.loop.SimulateUpTo = target.MostSimulatedTrips
	e.listed.Clear(m)
	e.runs.Clear(m)
	e.waits.reset(m)
	e.vertex = vertexTraffic{}
	e.runs.Set(entry, 1)
	// Callers come before their callees, so that each function is walked once, with all its calls added up.
	for i := len(calls.BottomUp) - 1; i >= 0; i-- {
		f := calls.BottomUp[i]
		times := min(e.runs.Get(f), mostRuns)
		if times == 0 || !m.IsStructured(f) {
			continue
		}
		e.function = f
		e.divergence.Analyze(m, f)
		e.code(m.Body(f), times)
		most, _ := e.pressure.Of(&e.divergence, f)
		e.estimate.Registers = e.estimate.Registers.Max(most)
	}
	e.signature(entry)
	if e.stage == spirv.ExecutionModelVertex {
		e.estimate.Waits += e.vertex.waits()
	}
	return e.estimate
}

// signature charges the inputs and outputs of an entry point of the WGSL dialect, which are its parameters and its result.
func (e *Estimator) signature(entry ir.ID) {
	m := e.m
	for param := m.Next(m.Body(entry)); m.Op(param) == ir.OpParam; param = m.Next(param) {
		if m.Decoration(param, spirv.DecorationBuiltIn) == ir.None {
			e.vertex.fetches = true
			e.charge(entry, target.Interface, e.inputFactor()*target.InputLane*float64(target.Registers(m, m.Type(param))))
		}
	}
	e.vertex.exports = e.vertex.exports || m.IsAggregate(m.Type(entry))
	e.charge(entry, target.Interface, target.OutputLane*float64(target.Registers(m, m.Type(entry))))
}

// inputFactor is how much dearer the stage's inputs are than those that are merely fetched.
func (e *Estimator) inputFactor() float64 {
	if e.stage == spirv.ExecutionModelFragment {
		return target.Interpolation
	}
	return 1
}

func (e *Estimator) charge(v ir.ID, unit target.Unit, cycles float64) {
	cycles *= unit.Share()
	if cycles > 0 {
		e.estimate.Cycles[unit] += cycles
		e.estimate.Charges = append(e.estimate.Charges, Charge{v, unit, cycles})
	}
}

func (e *Estimator) code(region ir.ID, times float64) {
	m := e.m
	for v := m.Next(region); v != region; v = m.Next(v) {
		if ir.IsConstruct(m.Op(v)) {
			e.estimate.Waits += min(times, 1) * e.waits.end()
		}
		switch op := m.Op(v); {
		case op == ir.OpLoop:
			e.chargeLoop(v, times)
		case ir.IsConstruct(op):
			times = e.chargeBranch(v, times)
		case op == spirv.OpFunctionCall:
			*e.runs.At(m.Arg(v, 0)) += times
		case ir.IsOperation(op):
			e.chargeOperation(v, times)
		}
	}
	e.estimate.Waits += min(times, 1) * e.waits.end()
}

func (e *Estimator) chargeOperation(v ir.ID, times float64) {
	m := e.m
	if IsSpecialized(m, v) {
		return // the driver folds it
	}
	unit, cycles := target.Cycles(m, v)
	uniform := m.Op(v) != spirv.OpStore && e.divergence.Uniform(v)
	if uniform {
		unit, cycles = target.UniformCycles(m, v)
	}
	if unit == target.Interface && m.Op(v) == spirv.OpLoad && !isBuiltIn(m, m.Root(m.Arg(v, 0))) {
		cycles *= e.inputFactor()
	}
	e.charge(v, unit, cycles*times)
	e.estimate.Once += cycles * unit.Share()
	e.waits.run(v, unit == target.Sampler || unit == target.Memory && cycles > 0 && !uniform && leavesProcessor(m, v))
	switch {
	case unit == target.Interface && !isBuiltIn(m, m.Root(m.Arg(v, 0))):
		e.vertex.fetches = e.vertex.fetches || m.Op(v) == spirv.OpLoad
		e.vertex.exports = e.vertex.exports || m.Op(v) == spirv.OpStore
	case unit == target.Memory && uniform && m.Op(v) == spirv.OpLoad && leavesProcessor(m, v):
		e.vertex.readsUniforms = true
	case unit == target.Sampler:
		e.estimate.Samples += times
	case unit == target.Memory && cycles > 0 && !uniform:
		e.estimate.Accesses += times
	}
	if m.Op(v) == spirv.OpLoad || m.Op(v) == spirv.OpStore {
		e.noteArray(m.Root(m.Arg(v, 0)))
	}
}

// isBuiltIn reports whether a stage's variable is a built-in one, or a block of them. Those have no location.
func isBuiltIn(m *ir.Module, variable ir.ID) bool {
	return m.Decoration(variable, spirv.DecorationLocation) == ir.None
}

func (e *Estimator) noteArray(root ir.ID) {
	m := e.m
	if m.Op(root) != spirv.OpVariable || m.Has(root, ir.ReadOnly) || !m.IsAggregate(m.Pointee(root)) || e.listed.Get(root) {
		return
	}
	if class := m.StorageClass(root); class == spirv.StorageClassFunction || class == spirv.StorageClassPrivate {
		e.listed.Set(root, true)
		e.estimate.Arrays = append(e.estimate.Arrays, root)
	}
}

// chargeBranch returns how often the code after the construct runs.
func (e *Estimator) chargeBranch(v ir.ID, times float64) float64 {
	m, each := e.m, times
	switch {
	case m.Op(v) == ir.OpBlock:
	case m.IsConstant(m.Arg(v, 0)):
		return e.chargeKnownBranch(v, times)
	case e.divergence.Uniform(m.Arg(v, 0)):
		e.charge(v, target.Control, target.UniformBranch*times)
		each *= target.ArmShare(true, len(m.Regions(v)))
	default:
		e.charge(v, target.Control, target.DivergentBranch*times)
		each *= target.ArmShare(false, len(m.Regions(v)))
		e.estimate.DivergentBranches++
	}
	for _, region := range m.Regions(v) {
		e.code(region, each)
	}
	// What follows an early return is the other arm.
	if leaving, _, ok := m.Guard(v); ok && m.IsExitTo(m.Terminator(leaving), e.function) {
		return each
	}
	return times
}

// chargeKnownBranch is for a selector that the estimate was told, and that the GPU still has to test.
func (e *Estimator) chargeKnownBranch(v ir.ID, times float64) float64 {
	m := e.m
	e.charge(v, target.Control, target.UniformBranch*times)
	selector, _ := m.Bits(m.Arg(v, 0))
	if m.Op(v) == ir.OpSwitch {
		e.code(CaseFor(m, v, selector), times)
		return times
	}
	taken := m.Region(v, int(1-selector))
	e.code(taken, times)
	if last := m.Terminator(taken); m.Op(last) == ir.OpExit && m.Target(last) != v {
		return 0 // it leaves what is around the If too
	}
	return times
}

func (e *Estimator) chargeLoop(v ir.ID, times float64) {
	l := &e.loop
	l.Analyze(v)
	times = min(times*l.ExpectedTrips(), mostRuns)
	e.estimate.Loops++
	if e.IsGuarded != nil && e.IsGuarded(v) {
		e.estimate.GuardedLoops++
		e.charge(v, target.Control, target.LoopGuard*times)
	}
	e.code(e.m.Body(v), times)
}
