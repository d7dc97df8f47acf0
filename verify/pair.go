package verify

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv/interp"
)

// A pair is an entry point of A and its namesake in B.
type pair struct {
	Options
	tally
	modules  [2]*interp.Module
	size     int // A's instructions
	entries  [2]interp.EntryPoint
	programs [2]*interp.Program
	partners []int             // by output of A: its index among B's
	spec     map[uint32]uint64 // by A's ids; nil for the defaults

	merged map[uint32]uint64 // the part of spec that is always set

	label string // starts what is said about it
	// In a pipeline, the fragment shaders' upstream is the vertex shaders, of which only the built-in outputs are compared.
	upstream       *pair
	feedsFragments bool

	spent   int64 // A's work with the present specialization constants
	longest int64 // A's work in the longest run that ended

	// What has not been compared:
	unfinished int    // the sets of inputs on which A did not end
	gap        string // anything else
}

func (p *pair) compare() Report {
	if err := p.compileWithDefaults(); err != nil {
		return Report{Verdict: Skipped, Detail: err.Error()}
	}
	if difference := p.compareInterfaces(); difference != "" {
		return Report{Verdict: Different, Detail: difference}
	}
	if difference := p.sample(maxTrials); difference != nil {
		return *difference
	}
	if difference := p.sampleOtherConstants(); difference != nil {
		return *difference
	}
	if difference := p.sampleOtherUpstreamConstants(); difference != nil {
		return *difference
	}
	if p.matched == 0 && p.disagreed == 0 {
		p.matched = p.agreed
	}
	if reason := p.whyIncomplete(); reason != "" {
		return Report{Verdict: Skipped, Detail: reason}
	}
	return Report{Verdict: Same}
}

// whyIncomplete says what keeps a pair without differences from being the same, if anything does.
func (p *pair) whyIncomplete() string {
	switch {
	case p.cancelled():
		return "cancelled"
	case p.unfinished > 0:
		return "A does not end in time on " + strconv.Itoa(p.unfinished) + " of " + strconv.Itoa(p.unfinished+p.trials) + " sets of inputs"
	case p.gap != "" || p.matched > 0:
		return p.gap
	case p.disagreed > 0:
		return "A's outputs depend on a branch or an address that is undefined"
	case p.isSilent(0) && p.isSilent(1):
		return ""
	}
	return noOutput
}

const noOutput = "A has no defined output"

// isSilent reports whether a side has nothing that it could write to, so that the runs have missed nothing.
func (p *pair) isSilent(side int) bool {
	program := p.programs[side]
	isWritable := func(r interp.Resource) bool { return r.Kind == interp.StorageBuffer || r.Kind == interp.StorageImage }
	return len(program.Outputs) == 0 && !program.UsesAddresses && !slices.ContainsFunc(program.Resources, isWritable)
}

func (p *pair) cancelled() bool { return p.Cancelled != nil && p.Cancelled() }

func (p *pair) compile() error {
	var programs [2]*interp.Program
	for side, m := range p.modules {
		program, err := m.Compile(p.entries[side], p.specFor(side))
		if err != nil {
			return err
		}
		if totalSize(program) > maxMemory {
			return interp.Unsupported("more than " + strconv.Itoa(maxMemory>>20) + " MiB of buffers")
		}
		programs[side] = program
	}
	p.programs, p.partners = programs, pairSlots(programs[0].Outputs, programs[1].Outputs)
	return nil
}

// These bound the work, in steps of A.
const (
	maxTrials  = 8 * styles
	cheapWork  = 300_000     // up to here, trials go on after each style has had two
	costlyWork = 20_000_000  // from here, each style gets only one
	maxWork    = 150_000_000 // here trials stop
	longBudget = 8_000_000   // for a run's second try, at least
	maxBudget  = 50_000_000  // for any run
)

// budget is how long A may run at first. Once a run has ended, it shows roughly what the others need.
func (p *pair) budget() int64 {
	if p.trials == 0 {
		return p.budgetBySize()
	}
	return min(max(32*p.longest, p.budgetBySize()/32), maxBudget)
}

// budgetBySize lets each invocation execute each instruction 2,000 times.
func (p *pair) budgetBySize() int64 {
	size := p.programs[0].WorkgroupSize
	invocations := max(2*int64(size[0]*size[1]*size[2]), interp.SubgroupSize)
	return min(int64(p.size)*invocations*2000, maxBudget)
}

func (p *pair) wantsTrial(number, most int) bool {
	switch {
	case p.cancelled() || p.spent > maxWork:
		return false
	case p.Trials > 0:
		return number < p.Trials
	case p.matched > 0 && p.spent > costlyWork:
		return number < styles
	}
	return number < most && (number < 2*styles || p.spent < cheapWork)
}

// sample runs the trials for one choice of specialization constants, and returns the first difference.
func (p *pair) sample(most int) *Report {
	if a, b := p.programs[0].WorkgroupSize, p.programs[1].WorkgroupSize; a != b {
		return &Report{Verdict: Different, Detail: "the workgroup sizes differ", Inputs: p.describeConstants()}
	}
	trials := 0
	for p.spent = 0; p.wantsTrial(trials, most); trials++ {
		if difference := p.try(trials, nil); difference != nil {
			return difference
		}
	}
	if trials < styles && p.spent > maxWork {
		p.gap = "A is so costly that only " + strconv.Itoa(trials) + " of the " + strconv.Itoa(styles) + " kinds of input were tried"
	}
	// Steps are only counted above, so that they do not depend on what may alias.
	defer func(steps [2]int64) { p.steps = steps }(p.steps)
	for number := 0; number <= trials/4 && !p.cancelled(); number++ {
		if shared := p.chooseAliases(number); len(shared) > 0 {
			if difference := p.try(number, shared); difference != nil {
				return difference
			}
		}
	}
	return nil
}

// try compares the two sides on one set of inputs, or else counts it as unfinished.
func (p *pair) try(number int, shared map[key]key) *Report {
	t := p.newTrial(number, shared, false)
	a := t.runA(p.budget())
	// A count of -3 or of 2^31 makes a loop run on, as it would on a GPU. If it does so on both sides,
	// they agree as far as anyone can tell, and the set is tried with small values in those places.
	if !a.Ended && t.rolledHuge && !t.run(1, interp.Run{Budget: p.budget()}).Ended {
		t = p.newTrial(number, shared, true)
		a = t.runA(p.budget())
	}
	// A branch that few sets take may be far longer than the others. A second try that fails is
	// costly, so it is the last.
	if long := max(p.budgetBySize(), longBudget); !a.Ended && p.unfinished == 0 && long > p.budget() {
		a = t.runA(long)
	}
	if !a.Ended {
		p.unfinished++
		return nil
	}
	if t.tame {
		p.tamed++
	}
	return t.judge(a)
}

// runA runs the first side, and counts the work.
func (t *trial) runA(budget int64) *result {
	a := t.run(0, interp.Run{Budget: budget})
	t.spent += a.Work
	for _, m := range t.memories {
		t.spent += int64(len(m.data) / 4)
	}
	return a
}
