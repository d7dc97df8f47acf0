package core

import (
	"cmp"
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An EntryPointCost is what one invocation of an entry point is expected to cost on a GPU, once a driver has compiled it.
// Use it to compare shaders and to find what is dear; it does not predict milliseconds.
type EntryPointCost struct {
	Name  string `json:"name"`
	Stage string `json:"stage"` // such as "vertex", "fragment" or "compute"
	// Invocations is the size of a workgroup, or zero. A wave of 64 that it does not fill makes all cycles count for more.
	Invocations int `json:"invocations"`
	// Cycles is the whole estimate. An addition of two numbers takes one, and a loop whose count is not known makes 8 trips.
	Cycles int64 `json:"cycles"`
	// Arithmetic is the part of Cycles that is spent computing.
	Arithmetic int64 `json:"arithmetic"`
	// CyclesOnce is what its operations would cost if each ran exactly once, whatever loops and branches are around it.
	CyclesOnce int64 `json:"cyclesOnce"`
	// Samples counts the texture samples and fetches that are executed.
	Samples int64 `json:"samples"`
	// Accesses counts the executed loads, stores and atomics whose address or value differs between invocations.
	Accesses int64 `json:"accesses"`

	// Registers is the most 32-bit lanes that each invocation keeps at once.
	Registers int `json:"registers"`
	// UniformRegisters is the same for the values that all invocations share.
	UniformRegisters int `json:"uniformRegisters"`
	// Waves is how many waves then fit on a processor, of at most 16. With fewer, a GPU waits longer for memory.
	Waves int `json:"waves"`

	// Arrays are the local and private arrays that are indexed at run time, and so may stay in memory.
	Arrays            []ArrayCost `json:"arrays"`
	DivergentBranches int         `json:"divergentBranches"`
	Loops             int         `json:"loops"`
	// GuardedLoops counts the loops of WGSL to which Chromium adds a 64-bit counter, because it cannot see that they end.
	GuardedLoops int `json:"guardedLoops"`

	// Lines are the dearest lines of the source, at most 10, dearest first. SPIR-V has them only with line information.
	Lines []LineCost `json:"lines"`
	// Uniforms are those that are worth pinning or expecting.
	Uniforms []UniformAdvice `json:"uniforms"`
}

// An ArrayCost is an array that stays in memory.
type ArrayCost struct {
	Name  string `json:"name"`
	Line  int    `json:"line"` // zero if unknown
	Bytes int    `json:"bytes"`
}

// A LineCost is one line's share of an [EntryPointCost].
type LineCost struct {
	File   string `json:"file"` // as SPIR-V's line information names it; empty for WGSL
	Line   int    `json:"line"`
	Cycles int64  `json:"cycles"`
	// Kind is what most of those cycles are spent on.
	Kind CostKind `json:"kind"`
}

// A CostKind is a part of a GPU that can be kept busy.
type CostKind string

// The kinds of cost.
const (
	CostArithmetic CostKind = "arithmetic"
	CostSamples    CostKind = "samples"
	CostMemory     CostKind = "memory"
	CostInterface  CostKind = "interface"
	CostControl    CostKind = "control"
)

var costKinds = [target.Units]CostKind{
	target.Arithmetic: CostArithmetic, target.Sampler: CostSamples, target.Memory: CostMemory,
	target.Interface: CostInterface, target.Control: CostControl,
}

// A CostChange is an entry point's cost before and after [Optimize].
type CostChange struct {
	Before EntryPointCost `json:"before"`
	After  EntryPointCost `json:"after"`
}

// Cost estimates each entry point of a shader as it is. It does what every driver does first, such as inlining and folding,
// so that only the work that a GPU would really run is counted. It reads options.Constants and options.EntryPoint.
// options.Expect says which values the uniforms have while it runs: they decide its branches and trips, but no compiler knows them.
func Cost(input []byte, options Options) (costs []EntryPointCost, err error) {
	defer guard(&err)
	options.To, options.FastMath, options.Disable = "", false, nil
	w, err := acquire(input, &options)
	if err != nil {
		return nil, err
	}
	defer w.release()
	w.pipeline = w.pipeline[:0]
	err = w.front.read(w, &Result{})
	if err != nil {
		return nil, err
	}
	reflection, _ := w.front.reflect(w) // a shader whose interface is too large to describe still has a cost
	positions := newLineFinder(&w.module, w.front.checkedWGSL(w))
	costs = []EntryPointCost{}
	for _, e := range w.optimizer.Estimate(&w.module, w.passOptions(), w.uniforms.Uniforms, w.guardedLoops()) {
		costs = append(costs, newCost(&w.module, &e, &reflection, positions))
	}
	return costs, nil
}

// guardedLoops tells the loops that Chromium guards from the others, by where they start in the source.
func (w *workspace) guardedLoops() func(loop ir.ID) bool {
	input := w.front.checkedWGSL(w)
	if input == nil {
		return nil
	}
	var starts []int
	for _, loop := range input.GuardedLoops() {
		start, _ := input.Span(loop)
		starts = append(starts, start)
	}
	slices.Sort(starts)
	return func(loop ir.ID) bool {
		_, found := slices.BinarySearch(starts, int(w.module.Place(w.module.At(loop).Loc).Offset)-1)
		return found
	}
}

// addCosts fills r.Costs. An estimate inlines everything and reads the result, so it may pass a limit that optimizing kept within.
// That is no reason to lose the result.
func (r *Result) addCosts(input []byte, options Options) error {
	costs, err := compareCosts(input, options, r)
	if err != nil && AsError(err).Kind == BadInput {
		r.warn("the cost is not estimated: " + AsError(err).Diagnostics[0].Message)
		return nil
	}
	r.Costs = costs
	return err
}

// compareCosts pairs the entry points of an input and its result, which have them in the same order.
func compareCosts(input []byte, options Options, result *Result) ([]CostChange, error) {
	// The input is estimated without pinning, since that is part of what has been gained. Both run on the same uniforms.
	values, err := uniformValues(input, options)
	if err != nil {
		return nil, err
	}
	before, err := Cost(input, Options{
		From: options.From, EntryPoint: options.EntryPoint, Validation: options.Validation, SkipValidation: true, Cancelled: options.Cancelled,
		Expect: values, SkipMissing: true,
	})
	if err != nil {
		return nil, err
	}
	after, err := Cost(result.Code, Options{
		From: result.Language, SkipValidation: true, Cancelled: options.Cancelled, Expect: values, SkipMissing: true,
	})
	var changes []CostChange
	for i := range min(len(before), len(after)) {
		changes = append(changes, CostChange{before[i], after[i]})
	}
	return changes, err
}

func rounded(x float64) int64 { return int64(math.Round(min(x, 1<<53))) }

func describeEntryPoint(m *ir.Module, entry ir.ID, reflection *Reflection) (name, stage string, invocations int) {
	name = spirv.Text(m.Lits(entry)[1:])
	// SPIR-V may use one name for several stages, and both lists are in the shader's order.
	namesakes := 0
	for _, earlier := range m.EntryPoints[:slices.Index(m.EntryPoints, entry)] {
		if spirv.Text(m.Lits(earlier)[1:]) == name {
			namesakes++
		}
	}
	for _, e := range reflection.EntryPoints {
		if e.Name != name {
			continue
		}
		if namesakes > 0 {
			namesakes--
			continue
		}
		size := e.WorkgroupSize
		if m.WorkgroupSize[0] != 0 { // it is fixed, perhaps by a pinned constant
			size = m.WorkgroupSize[:]
		}
		if size != nil {
			invocations = int(min(float64(size[0])*float64(size[1])*float64(size[2]), math.MaxInt32))
		}
		return name, e.Stage, invocations
	}
	return name, "", 0
}

func newCost(m *ir.Module, e *opt.EntryEstimate, reflection *Reflection, positions lineFinder) EntryPointCost {
	name, stage, invocations := describeEntryPoint(m, e.EntryPoint, reflection)
	idle := target.IdleFactor(invocations)
	cost := EntryPointCost{
		Name: name, Stage: stage, Invocations: invocations,
		Cycles: rounded(idle * e.Total()), Arithmetic: rounded(idle * e.Cycles[target.Arithmetic]),
		CyclesOnce: rounded(idle * e.Once), Samples: rounded(e.Samples), Accesses: rounded(e.Accesses),
		Registers: e.Registers.Vector, UniformRegisters: e.Registers.Scalar, Waves: target.Waves(e.Registers.Vector),
		DivergentBranches: e.DivergentBranches, Loops: e.Loops, GuardedLoops: e.GuardedLoops,
		Lines: dearestLines(e.Charges, idle, positions), Uniforms: newAdvice(m, e.Advice),
	}
	for _, array := range e.Arrays {
		_, line := positions.of(array)
		cost.Arrays = append(cost.Arrays, ArrayCost{m.Name(array), line, 4 * target.Registers(m, m.Pointee(array))})
	}
	return cost
}

func dearestLines(charges []analysis.Charge, idle float64, positions lineFinder) (lines []LineCost) {
	const most = 10
	type share struct {
		file   ir.ID
		line   int
		cycles [target.Units]float64
		total  float64
	}
	var shares []share
	index := map[uint64]int{}
	for _, charge := range charges {
		file, line := positions.of(charge.Inst)
		if line == 0 {
			continue
		}
		key := uint64(file)<<32 | uint64(line)
		if _, seen := index[key]; !seen {
			index[key] = len(shares)
			shares = append(shares, share{file: file, line: line})
		}
		shares[index[key]].cycles[charge.Unit] += charge.Cycles
		shares[index[key]].total += idle * charge.Cycles
	}
	for len(lines) < most && len(shares) > 0 {
		dearest := slices.MaxFunc(shares, func(a, b share) int { return cmp.Compare(a.total, b.total) })
		if rounded(dearest.total) == 0 {
			break
		}
		unit := slices.Index(dearest.cycles[:], slices.Max(dearest.cycles[:]))
		lines = append(lines, LineCost{positions.fileName(dearest.file), dearest.line, rounded(dearest.total), costKinds[unit]})
		shares[index[uint64(dearest.file)<<32|uint64(dearest.line)]].total = 0
	}
	return lines
}
