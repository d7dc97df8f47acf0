// Package verify runs two modules on the same inputs and says whether the second can replace the
// first. The second may be more defined than the first, never less.
package verify

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/interp"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A Verdict is "same", "different" or "skipped".
type Verdict string

// The verdicts.
const (
	Same      Verdict = "same"
	Different Verdict = "different"
	Skipped   Verdict = "skipped"
)

// A Tolerance says how far floats may differ.
type Tolerance uint8

// The tolerances.
const (
	// Rounding allows a difference of 1e-4, relative above 1, and any that the first module shows
	// itself when its arithmetic is rounded otherwise.
	Rounding Tolerance = iota
	// Exact allows no difference, except between NaNs.
	Exact
	// BuiltIns allows only what follows from the precision that the APIs leave open, as for sin and division.
	BuiltIns
	// FastMath is Rounding, and also leaves the sign of zero open.
	FastMath
)

// Options say how to compare. The zero value suits two modules of unknown origin.
type Options struct {
	Tolerance Tolerance
	// AssumeNoAlias binds one buffer twice only where both variables are decorated Aliased.
	AssumeNoAlias bool
	// Trials is the number of sets of inputs. By default cheap shaders get more than costly ones.
	Trials int
	// EntryPoint, if not empty, is the only one that is compared.
	EntryPoint string

	// These undo what a translation changed in the second module.
	Renamed    map[string]string   // entry points, from the first module's name to the second's
	Moved      map[Binding]Binding // resources, from the second module's binding to the first's
	FlipY      bool                // the position's Y is negated
	UnitPoints bool                // points have the size 1, as in WebGPU

	// Cancelled, if not nil, is polled before each run. Once it is true, the verdict is Skipped.
	Cancelled func() bool
}

// A Binding is where a resource is bound.
type Binding struct{ Set, Number uint32 }

// PushConstants stands for their binding in [Options.Moved].
var PushConstants = Binding{Set: 1<<32 - 1}

// A Report is the result of a comparison.
type Report struct {
	Verdict Verdict
	// Detail is the first difference, or why the pair was skipped, or how much was compared.
	Detail string
	// Inputs are the first values of each input on which the modules differ.
	Inputs []string
	// Steps counts the instructions that each module executed on the same inputs.
	Steps [2]int64
}

// Compare runs every vertex, fragment and compute entry point of two valid modules.
func Compare(a, b *spirv.Module, options Options) Report {
	report := Report{Verdict: Skipped, Detail: "there is no entry point to compare"}
	var skipped string
	var total tally
	entries, others := interp.EntryPoints(a), interp.EntryPoints(b)
	for _, entry := range entries {
		if options.EntryPoint != "" && entry.Name != options.EntryPoint {
			continue
		}
		name := entry.Name
		if renamed, ok := options.Renamed[name]; ok {
			name = renamed
		}
		other := slices.IndexFunc(others, func(e interp.EntryPoint) bool { return e.Name == name && e.Model == entry.Model })
		if other < 0 {
			return Report{Verdict: Different, Detail: "B lacks the " + spirv.KindExecutionModel.Name(entry.Model) + " entry point " + strconv.Quote(name)}
		}
		p := pair{Options: options, modules: [2]*spirv.Module{a, b}, entries: [2]interp.EntryPoint{entry, others[other]}}
		result := p.compare()
		if len(entries) > 1 {
			result.Detail = entry.Name + ": " + result.Detail
		}
		switch total.add(p.tally); result.Verdict {
		case Different:
			result.Steps = total.steps
			return result
		case Same:
			report.Verdict = Same
		case Skipped:
			report.Detail, skipped = result.Detail, skipped+"; skipped "+result.Detail
		}
	}
	if report.Steps = total.steps; report.Verdict == Same {
		report.Detail = strconv.Itoa(total.matched) + " values match on " + strconv.Itoa(total.trials) + " sets of inputs" + skipped
	}
	return report
}

// A tally counts what has been compared.
type tally struct {
	trials int // in which A ended
	// matched counts A's defined outputs that B gave too. agreed and disagreed count those of
	// invocations that had branched on an undefined value, where a difference proves nothing.
	matched, agreed, disagreed int
	steps                      [2]int64
}

func (t *tally) add(other tally) {
	t.trials, t.matched = t.trials+other.trials, t.matched+other.matched
	t.steps[0], t.steps[1] = t.steps[0]+other.steps[0], t.steps[1]+other.steps[1]
}

// A pair is an entry point of A and its namesake in B.
type pair struct {
	Options
	tally
	modules  [2]*spirv.Module
	entries  [2]interp.EntryPoint
	programs [2]*interp.Program
	partners []int             // by output of A: its index among B's
	spec     map[uint32]uint64 // nil for the defaults

	spent, longest int64 // A's work in all runs, and in the longest that ended
}

func (p *pair) compare() Report {
	if err := p.compile(); err != nil {
		return Report{Verdict: Skipped, Detail: err.Error()}
	}
	if difference := p.sample(); difference != nil {
		return *difference
	}
	if p.spec = otherConstants(p.programs[0].SpecConstants); len(p.spec) > 0 && p.compile() == nil {
		if difference := p.sample(); difference != nil {
			return *difference
		}
	}
	if p.matched == 0 && p.disagreed == 0 {
		p.matched = p.agreed
	}
	switch {
	case p.cancelled():
		return Report{Verdict: Skipped, Detail: "cancelled"}
	case p.matched > 0:
		return Report{Verdict: Same}
	case p.disagreed > 0:
		return Report{Verdict: Skipped, Detail: "A's outputs depend on a branch or an address that is undefined"}
	case p.trials == 0:
		return Report{Verdict: Skipped, Detail: "A does not end within " + strconv.FormatInt(p.fullBudget(), 10) + " steps"}
	}
	return Report{Verdict: Skipped, Detail: "A has no defined output"}
}

func (p *pair) cancelled() bool { return p.Cancelled != nil && p.Cancelled() }

func (p *pair) compile() error {
	var programs [2]*interp.Program
	for i, m := range p.modules {
		var err error
		if programs[i], err = interp.Compile(m, p.entries[i], p.spec); err != nil {
			return err
		}
		if totalSize(programs[i]) > maxMemory {
			return interp.Unsupported("more than " + strconv.Itoa(maxMemory>>20) + " MiB of buffers")
		}
	}
	p.programs, p.partners = programs, pairOutputs(programs[0].Outputs, programs[1].Outputs)
	return nil
}

// otherConstants moves every specialization constant a little.
func otherConstants(constants []interp.SpecConstant) map[uint32]uint64 {
	values := map[uint32]uint64{}
	for _, c := range constants {
		switch width := int(c.Width); {
		case c.Kind == interp.Bool:
			values[c.ID] = c.Bits ^ 1
		case c.Kind == interp.Float:
			values[c.ID] = sem.FloatBits(sem.Float(c.Bits, width)+0.625, width)
		case c.Bits >= 16:
			values[c.ID] = c.Bits / 2
		default:
			values[c.ID] = c.Bits + 1
		}
	}
	return values
}

// These bound the work, in steps of A.
const (
	maxTrials  = 8 * styles
	cheapWork  = 300_000    // up to here, trials go on after each style has had two
	costlyWork = 20_000_000 // from here, trials stop as soon as anything has matched
	maxBudget  = 50_000_000 // for one run
)

// fullBudget is how long A may run, until a run that ends has shown what it needs.
func (p *pair) fullBudget() int64 {
	size := p.programs[0].WorkgroupSize
	invocations := max(2*int64(size[0]*size[1]*size[2]), interp.SubgroupSize)
	return min(int64(len(p.modules[0].Insts))*invocations*2000, maxBudget)
}

func (p *pair) budget() int64 {
	if p.trials == 0 {
		return p.fullBudget()
	}
	return min(max(32*p.longest, p.fullBudget()/32), maxBudget)
}

func (p *pair) wantsTrial(number int) bool {
	switch {
	case p.cancelled() || p.spent > 3*maxBudget:
		return false
	case p.Trials > 0:
		return number < p.Trials
	case p.matched > 0 && p.spent > costlyWork:
		return number == 0
	}
	return number < 2*styles || number < maxTrials && p.spent < cheapWork
}

// sample runs the trials for one choice of specialization constants, and returns the first difference.
func (p *pair) sample() *Report {
	if a, b := p.programs[0].WorkgroupSize, p.programs[1].WorkgroupSize; a != b {
		return &Report{Verdict: Different, Detail: "the workgroup sizes differ", Inputs: p.describeConstants()}
	}
	trials := 0
	for p.spent = 0; p.wantsTrial(trials); trials++ {
		if difference := p.judge(p.newTrial(trials, nil)); difference != nil {
			return difference
		}
	}
	// Steps are only counted above, so that they do not depend on what may alias.
	defer func(steps [2]int64) { p.steps = steps }(p.steps)
	for number := 0; number <= trials/4 && !p.cancelled(); number++ {
		if shared := p.chooseAliases(number); len(shared) > 0 {
			if difference := p.judge(p.newTrial(number, shared)); difference != nil {
				return difference
			}
		}
	}
	return nil
}
