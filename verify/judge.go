package verify

import (
	"math"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/interp"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// An output is something that can be observed of a run.
type output struct {
	kind outputKind
	interp.Scalar
	owner int    // an invocation, or an index in the trial's memories
	at    [2]int // by side: an index in the program's outputs or -1, or an offset in bytes
}

type outputKind uint8

const (
	ending outputKind = iota
	faulting
	discarding
	stageOutput
	memoryOutput
)

// An observation is the value of an output in one run.
type observation struct {
	bits              uint64
	undefined, astray bool
	absent            bool // the module lacks the output, or discarded the fragment
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (t *trial) observe(r *result, o output) observation {
	at := o.at[r.side]
	switch {
	case o.kind == ending:
		return observation{bits: bit(r.Ended), astray: r.Astray}
	case !r.Ended:
		return observation{undefined: true}
	case o.kind == faulting:
		return observation{bits: bit(r.Fault != ""), undefined: r.Fault != "" || r.MayFault, astray: r.Astray}
	case o.kind == memoryOutput:
		buffer := &r.buffers[o.owner]
		undefined := slices.Contains(buffer.Marks[at:][:o.Bytes()], interp.Undefined)
		return observation{bits: buffer.Get(at, o.Bytes()), undefined: undefined, astray: r.Astray}
	}
	invocation := &r.Invocations[o.owner]
	switch {
	case o.kind == discarding:
		return observation{bits: bit(invocation.Discarded), astray: invocation.Astray}
	case t.WebGPU && r.side == 1 && t.programs[0].Outputs[o.at[0]].Place == pointSize && (at < 0 || invocation.Undefined[at]):
		return observation{bits: sem.FloatBits(1, 32)}
	case invocation.Discarded || at < 0:
		return observation{undefined: true, absent: true}
	}
	bits := invocation.Bits[at]
	if t.FlipY && r.side == 1 && t.programs[1].Outputs[at].Place == positionY {
		bits ^= sem.SignBit(int(o.Width))
	}
	undefined := invocation.Undefined[at]
	if t.WebGPU && t.programs[r.side].Outputs[at].Place == fragDepth {
		depth := sem.Float(bits, 32)
		bits = sem.FloatBits(min(max(depth, 0), 1), 32)
		undefined = undefined || math.IsNaN(depth)
	}
	return observation{bits: bits, undefined: undefined, astray: invocation.Astray}
}

var (
	positionY = interp.Place{BuiltIn: true, Location: spirv.BuiltInPosition, Component: 1}
	pointSize = interp.Place{BuiltIn: true, Location: spirv.BuiltInPointSize}
	fragDepth = interp.Place{BuiltIn: true, Location: spirv.BuiltInFragDepth}
)

// pairSlots finds B's slot for each of A's, or -1. Slots that share a place pair in order.
func pairSlots(a, b []interp.Slot) (partners []int) {
	places := map[interp.Place][]int{}
	for i, slot := range b {
		places[slot.Place] = append(places[slot.Place], i)
	}
	for _, slot := range a {
		partner := -1
		if free := places[slot.Place]; len(free) > 0 {
			partner, places[slot.Place] = free[0], free[1:]
		}
		partners = append(partners, partner)
	}
	return partners
}

// outputs yields all that either side did.
func (t *trial) outputs(a, b *result, yield func(output)) {
	yield(output{kind: ending})
	if !b.Ended {
		return
	}
	for i := range a.Invocations {
		yield(output{kind: discarding, owner: i})
	}
	for at, slot := range t.programs[0].Outputs {
		if t.feedsFragments && !slot.BuiltIn {
			continue
		}
		for i := range a.Invocations {
			yield(output{stageOutput, slot.Scalar, i, [2]int{at, t.partners[at]}})
		}
	}
	for i, m := range t.memories {
		for at := 0; m.writable && at < len(m.data); {
			mark := a.buffers[i].Marks[at]
			if mark == interp.Unwritten {
				mark = b.buffers[i].Marks[at]
			}
			if mark == interp.Unwritten {
				at++
				continue
			}
			scalar := scalarAt(mark, a.buffers[i].Marks[at:])
			yield(output{memoryOutput, scalar, i, [2]int{at, at}})
			at += scalar.Bytes()
		}
	}
	yield(output{kind: faulting})
}

// scalarAt is the type of what was written at the first of some bytes. Integers are compared by
// words where A marked all four bytes alike, and by bytes elsewhere.
func scalarAt(mark interp.Mark, marks []interp.Mark) interp.Scalar {
	s := interp.Scalar{Kind: interp.Int, Width: 32}
	if mark >= interp.Float16 {
		s = interp.Scalar{Kind: interp.Float, Width: 16 << (mark - interp.Float16)}
	}
	if len(marks) < s.Bytes() || slices.ContainsFunc(marks[:s.Bytes()], func(m interp.Mark) bool { return m != marks[0] }) {
		return interp.Scalar{Kind: interp.Int, Width: 8}
	}
	return s
}

// distance is how far apart two values of an output are. Integers are equal or infinitely far.
func distance(o output, x, y uint64) float64 {
	if x == y {
		return 0
	}
	if o.Kind == interp.Float {
		switch a, b := sem.Float(x, int(o.Width)), sem.Float(y, int(o.Width)); {
		case math.IsNaN(a) && math.IsNaN(b):
			return 0
		case !math.IsNaN(a - b):
			return max(math.Abs(a-b), math.SmallestNonzeroFloat64) // -0 is not +0
		}
	}
	return math.Inf(1)
}

// allowance is the distance from a value that the tolerance grants outright.
func (t *trial) allowance(o output, bits uint64) float64 {
	if o.Kind != interp.Float || t.Tolerance == Exact || t.Tolerance == BuiltIns || !sem.IsFinite(bits, int(o.Width)) {
		return 0
	}
	scale := max(math.Abs(sem.Float(bits, int(o.Width))), 1)
	if o.Width == 16 {
		return 1e-2 * scale
	}
	return 1e-4 * scale
}

// A mismatch is an output that A defines and B does not reproduce.
type mismatch struct {
	output
	a, b observation
}

// translationWork is what WGSL may have to do even where A returns at once: zero its workgroup memory, and walk past every barrier.
func (t *trial) translationWork() int64 {
	b := t.programs[1]
	if !t.WebGPU || b.Model != spirv.ExecutionModelGLCompute {
		return 0
	}
	invocations := int64(b.WorkgroupSize[0] * b.WorkgroupSize[1] * b.WorkgroupSize[2])
	return int64(t.groups[0]*t.groups[1]*t.groups[2]) * (32*int64(b.WorkgroupScalars()) + 4*int64(t.size)*invocations)
}

// judge runs B, and describes its first difference from a run of A that has ended, if there is one.
func (t *trial) judge(a *result) *Report {
	// B's undefined values get arbitrary bits rather than being tracked, so that one which cannot
	// change an output, as in "false && undefined", raises no alarm.
	b := t.run(1, interp.Run{Budget: 32*a.Work + 100_000 + t.translationWork(), Garbage: !a.Astray, Seed: t.seed})
	t.trials++
	t.longest = max(t.longest, a.Work)
	if b.Ended {
		t.steps[0] += a.Steps
		t.steps[1] += b.Steps
	}
	var mismatches []mismatch
	t.outputs(a, b, func(o output) {
		x, y := t.observe(a, o), t.observe(b, o)
		equal := !y.absent && distance(o, x.bits, y.bits) <= t.allowance(o, x.bits)
		isValue := o.kind >= stageOutput || o.kind == discarding && x.bits == 1
		switch {
		case x.undefined || equal && !isValue:
		case equal && x.astray:
			t.agreed++
		case equal:
			t.matched++
		case x.astray:
			t.disagreed++
		default:
			mismatches = append(mismatches, mismatch{o, x, y})
		}
	})
	mismatches = t.unexcused(mismatches, a)
	if len(mismatches) == 0 {
		return nil
	}
	return &Report{Verdict: Different, Detail: t.describe(mismatches[0], b), Inputs: t.describeInputs(mismatches[0].output)}
}

const (
	noisyRuns = 24
	// noiseMargin is how many times as far as noise moves an output B may move it.
	noiseMargin = 16
	// rarely is the share of all outputs, as one in so many, up to which mismatches may be put down to chaos.
	rarely = 16
)

// unexcused drops the mismatches at outputs that A does not pin down, because they move as far
// when A itself is run with noise in its floats.
func (t *trial) unexcused(mismatches []mismatch, a *result) []mismatch {
	noise := [...]interp.Noise{
		Rounding: interp.RoundingNoise, Exact: interp.NoNoise, BuiltIns: interp.BuiltInNoise, FastMath: interp.FastMathNoise,
	}[t.Tolerance]
	mostShaken, outputs := 0, 0
	for i := uint64(0); i < noisyRuns && len(mismatches) > 0 && noise != interp.NoNoise; i++ {
		if t.cancelled() {
			return nil
		}
		noisy := t.run(0, interp.Run{Budget: 4*a.Work + 100_000, Noise: noise, Seed: interp.Mix(i)})
		if !noisy.Ended {
			t.gap = "B differs on a set of inputs on which rounding decides whether A ends"
			return nil
		}
		mismatches = slices.DeleteFunc(mismatches, func(m mismatch) bool {
			moved := t.observe(noisy, m.output)
			return moved.undefined || moved.astray ||
				!m.b.absent && distance(m.output, m.a.bits, m.b.bits) <= noiseMargin*distance(m.output, m.a.bits, moved.bits)
		})
		if t.Tolerance == FastMath {
			shaken, all := t.countShaken(a, noisy)
			mostShaken, outputs = max(mostShaken, shaken), all
		}
	}
	// Where rounding decides a branch or an address, each run moves other outputs, and no run need have moved the same as B.
	isFailure := func(m mismatch) bool { return m.kind == ending || m.kind == faulting }
	if n := len(mismatches); n > 0 && n <= mostShaken && n*rarely <= outputs && !slices.ContainsFunc(mismatches, isFailure) {
		t.gap = "B differs in a few outputs, but rounding alone changes as many others"
		return nil
	}
	return mismatches
}

// countShaken counts the outputs that A defines, and those of them that a noisy run of A does not reproduce.
func (t *trial) countShaken(a, noisy *result) (shaken, all int) {
	t.outputs(a, noisy, func(o output) {
		x, y := t.observe(a, o), t.observe(noisy, o)
		if x.undefined || o.kind < stageOutput {
			return
		}
		all++
		if y.undefined || distance(o, x.bits, y.bits) > t.allowance(o, x.bits) {
			shaken++
		}
	})
	return shaken, all
}
