package interp

import (
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/sem"
)

// A Run describes one draw or dispatch.
type Run struct {
	// Groups is how many workgroups to run along each axis. For other stages a group is one subgroup
	// of vertices or fragments, in which every four fragments are a quad, row by row.
	Groups [3]uint32
	// Bindings has an entry for each of [Program.Resources].
	Bindings []Binding
	// Heap is what physical pointers point to.
	Heap *Buffer
	// Input supplies the stage inputs, except the built-ins that follow from an invocation's position.
	Input func(slot *Slot, invocation int) uint64
	// IsUndefined, if not nil, says which of those an earlier stage has left undefined.
	IsUndefined func(slot *Slot, invocation int) bool
	// Budget is the [Outcome.Work] after which the run is given up.
	Budget int64
	// Garbage gives undefined values arbitrary bits. Otherwise they are zero, or what a formula gives.
	Garbage bool
	Noise   Noise
	Seed    uint64 // of garbage and noise
}

// A Binding is what a resource is bound to.
type Binding struct {
	Memory *Buffer // of a buffer or a storage image
	Seed   uint64  // decides the texels of a texture, and how a sampler filters
	// Channels, if not zero, is how many a texel has, whatever the image's type says.
	Channels int
}

// An Outcome is the result of a run, beside what it wrote to memory.
type Outcome struct {
	// Steps counts executed instructions, without labels, merge markers, variables and debug instructions.
	Steps int64
	// Work is Steps, and more for instructions on large values. It is a measure of time.
	Work int64
	// Ended is false if the budget ran out.
	Ended bool
	// Fault says what the run first did that has undefined behaviour, and MayFault that whether it does
	// such a thing depends on an undefined value.
	Fault    string
	MayFault bool
	// Astray says that some invocation is.
	Astray bool
	// Invocations has an entry for each vertex or fragment.
	Invocations []Invocation
}

// An Invocation is what one vertex or fragment produced.
type Invocation struct {
	Bits      []uint64 // for each of [Program.Outputs]
	Undefined []bool
	Discarded bool
	// Astray says that it chose a branch or an address by an undefined value, or stored out of bounds,
	// so that another implementation might have gone another way.
	Astray bool
}

type machine struct {
	*Program
	Run
	outcome   Outcome
	budget    int64
	workgroup cells
	group     [3]uint32
	present   subgroup // at the meeting being held
}

type state uint8

const (
	running state = iota
	waiting
	finished
)

// A thread runs one invocation.
type thread struct {
	cells
	*machine
	pc        int
	state     state
	calls     []*site
	index     int // in its group
	discarded bool
	astray    bool
	meeting   *meeting // what it is waiting at
	position  []uint64 // which execution of that it is
}

func (t *thread) float(at int) float64 { return sem.Float(t.bits[at], int(t.scalars[at].Width)) }
func (t *thread) signed(at int) int64  { return sem.Signed(t.bits[at], int(t.scalars[at].Width)) }

func (m *machine) fault(what string) {
	if m.outcome.Fault == "" {
		m.outcome.Fault = what
	}
}

// check records a fault unless ok. doubtful says that an undefined value took part.
func (m *machine) check(ok, doubtful bool, what string) {
	if !ok {
		m.fault(what)
	}
	if doubtful {
		m.outcome.MayFault = true
	}
}

func (p *Program) groupSize() int {
	if p.Model != spirv.ExecutionModelGLCompute {
		return SubgroupSize
	}
	return int(p.WorkgroupSize[0] * p.WorkgroupSize[1] * p.WorkgroupSize[2])
}

// Run executes the program. Invocations take turns in order, each going on until it must wait for
// others, so a run is repeatable even if the shader has a race.
func (p *Program) Run(run Run) Outcome {
	m := &machine{Program: p, Run: run, budget: run.Budget, workgroup: p.shared.clone()}
	count := 1
	if p.Convergent {
		count = p.groupSize()
	}
	for len(p.threads) < count {
		p.threads = append(p.threads, &thread{cells: p.initial.clone()})
	}
	for g := uint32(0); g < run.Groups[0]*run.Groups[1]*run.Groups[2] && m.budget >= 0; g++ {
		m.group = unflatten(g, run.Groups)
		for i, undefined := range p.shared.undefined {
			if m.workgroup.set(i, 0, undefined); undefined {
				m.workgroup.bits[i] = m.garbage(p.sharedScalars[i])
			}
		}
		for first := 0; first < p.groupSize() && m.budget >= 0; first += count {
			for i, t := range p.threads {
				t.begin(m, first+i, int(g)*p.groupSize()+first+i)
			}
			m.schedule()
			m.collect()
		}
	}
	m.outcome.Work, m.outcome.Ended = run.Budget-m.budget, m.budget >= 0
	return m.outcome
}

func unflatten(index uint32, size [3]uint32) [3]uint32 {
	return [3]uint32{index % size[0], index / size[0] % size[1], index / size[0] / size[1]}
}

func (t *thread) begin(m *machine, index, invocation int) {
	*t = thread{cells: t.cells, machine: m, pc: m.start, calls: t.calls[:0], index: index, position: t.position}
	for i := range m.Inputs {
		slot := &m.Inputs[i]
		bits, known := t.builtIn(slot.Place)
		if !known {
			bits = m.Input(slot, invocation)
		}
		t.set(slot.cell, bits&sem.Mask(int(slot.Width)), m.IsUndefined != nil && m.IsUndefined(slot, invocation))
	}
}

// builtIn computes the inputs that follow from an invocation's position.
func (t *thread) builtIn(p Place) (bits uint64, known bool) {
	if !p.BuiltIn {
		return 0, false
	}
	axis, lane := p.Component%3, uint64(t.index%SubgroupSize)
	var lanes uint64
	switch p.Location {
	case spirv.BuiltInNumWorkgroups:
		return uint64(t.Groups[axis]), true
	case spirv.BuiltInWorkgroupSize:
		return uint64(t.WorkgroupSize[axis]), true
	case spirv.BuiltInWorkgroupId:
		return uint64(t.group[axis]), true
	case spirv.BuiltInLocalInvocationId:
		return uint64(t.localID()[axis]), true
	case spirv.BuiltInGlobalInvocationId:
		return uint64(t.group[axis]*t.WorkgroupSize[axis] + t.localID()[axis]), true
	case spirv.BuiltInLocalInvocationIndex:
		id := t.localID()
		return uint64(id[0] + t.WorkgroupSize[0]*(id[1]+t.WorkgroupSize[1]*id[2])), true
	case spirv.BuiltInHelperInvocation:
		return 0, true
	case spirv.BuiltInSubgroupSize:
		return SubgroupSize, true
	case spirv.BuiltInNumSubgroups:
		return uint64(t.groupSize()+SubgroupSize-1) / SubgroupSize, true
	case spirv.BuiltInSubgroupId:
		return uint64(t.index / SubgroupSize), true
	case spirv.BuiltInSubgroupLocalInvocationId:
		return lane, true
	case spirv.BuiltInSubgroupEqMask:
		lanes = 1 << lane
	case spirv.BuiltInSubgroupGeMask:
		lanes = -(1 << lane)
	case spirv.BuiltInSubgroupGtMask:
		lanes = -(2 << lane)
	case spirv.BuiltInSubgroupLeMask:
		lanes = 2<<lane - 1
	case spirv.BuiltInSubgroupLtMask:
		lanes = 1<<lane - 1
	default:
		return 0, false
	}
	return lanes & sem.Mask(SubgroupSize) >> (32 * p.Component), true
}

func (t *thread) localID() [3]uint32 {
	index, size := uint32(t.index), t.WorkgroupSize
	if !t.derivativeQuads || size[0]%2+size[1]%2 != 0 {
		return unflatten(index, size)
	}
	quad := unflatten(index/4, [3]uint32{size[0] / 2, size[1] / 2, size[2]})
	return [3]uint32{2*quad[0] + index&1, 2*quad[1] + index>>1&1, quad[2]}
}

func (t *thread) run() {
	for code := t.code; t.state == running; {
		t.pc++
		code[t.pc-1](t)
	}
}

// collect records the results of the threads that have just finished.
func (m *machine) collect() {
	astray := slices.ContainsFunc(m.threads, func(t *thread) bool { return t.astray })
	if m.outcome.Astray = m.outcome.Astray || astray; m.Model == spirv.ExecutionModelGLCompute {
		return
	}
	for _, t := range m.threads {
		result := Invocation{make([]uint64, len(m.Outputs)), make([]bool, len(m.Outputs)), t.discarded, astray}
		for i, slot := range m.Outputs {
			result.Bits[i], result.Undefined[i] = t.bits[slot.cell], t.undefined[slot.cell]
		}
		m.outcome.Invocations = append(m.outcome.Invocations, result)
	}
}
