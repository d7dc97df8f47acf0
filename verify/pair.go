package verify

import (
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv/interp"
	"github.com/shaderopt/shaderopt/spirv/sem"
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
	if p.spec = otherConstants(p.specConstants()); len(p.spec) > 0 && p.compile() == nil {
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
		if programs[i], err = m.Compile(p.entries[i], p.spec); err != nil {
			return err
		}
		if totalSize(programs[i]) > maxMemory {
			return interp.Unsupported("more than " + strconv.Itoa(maxMemory>>20) + " MiB of buffers")
		}
	}
	p.programs, p.partners = programs, pairOutputs(programs[0].Outputs, programs[1].Outputs)
	return nil
}

// specConstants lists those that either side uses. Where they share an id, A's comes last.
func (p *pair) specConstants() []interp.SpecConstant {
	return slices.Concat(p.programs[1].SpecConstants, p.programs[0].SpecConstants)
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
	return min(int64(p.size)*invocations*2000, maxBudget)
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
