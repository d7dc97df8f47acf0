package core

import (
	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/specialize"
)

// A Loop is one loop of a shader, with what the loop engine knows about it.
type Loop struct {
	ID       uint32   `json:"id"` // what remarks and the flag --only-loop call it: in SPIR-V, the id of its header
	Function string   `json:"function"`
	Line     int      `json:"line"`  // in the source; zero if unknown
	Depth    int      `json:"depth"` // 1 for an outermost loop
	Parent   *uint32  `json:"parent"`
	Children []uint32 `json:"children"`
	// Blocks has the ids of its blocks in SPIR-V, with zero for one that it lacks. It is nil for WGSL.
	Blocks *LoopBlocks `json:"blocks"`

	Exits int  `json:"exits"`
	Ends  bool `json:"ends"` // it surely ends, and so do the loops inside it
	// TripCount is the number of trips if that is a constant, and MaxTripCount a constant upper bound.
	// A trip that leaves counts unless all that it does is test.
	TripCount    *uint64 `json:"tripCount"`
	MaxTripCount *uint64 `json:"maxTripCount"`
	// TripFormula is the count, or with several exits a bound, where it is known only at run time.
	TripFormula string `json:"tripFormula"`

	Inductions []Induction `json:"inductions"`
	// Dependences lists up to 16 pairs of accesses that may touch the same memory on different trips.
	Dependences []Dependence `json:"dependences"`
	Effects     []string     `json:"effects"`

	Instructions int `json:"instructions"`
	Registers    int `json:"registers"` // the most values that are live at once
}

// LoopBlocks are the ids of a loop's blocks in the input. Zero means that it has no such block.
//
//ts:inline
type LoopBlocks struct {
	Preheader uint32 `json:"preheader"`
	Header    uint32 `json:"header"`
	Latch     uint32 `json:"latch"`
	Continue  uint32 `json:"continue"`
	Merge     uint32 `json:"merge"`
}

// An Induction is a variable that changes in the same way on every trip.
//
//ts:inline
type Induction struct {
	Name  string    `json:"name"`
	Start string    `json:"start"`
	Step  string    `json:"step"`  // one that does not add starts with its operator: "* 2", ">> 1"
	Range *[2]int64 `json:"range"` // its least and greatest value in the body, if known
}

// A Dependence is a pair of accesses that may touch the same memory on different trips.
//
//ts:inline
type Dependence struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Distance *int64 `json:"distance"` // in trips, if known
}

// Loops lists a shader's loops in program order, outer before inner.
func Loops(input []byte, options Options) (loops []Loop, err error) {
	defer guard(&err)
	w, err := acquire(input, &options)
	if err != nil {
		return nil, err
	}
	defer w.release()
	w.pipeline, w.reader.SkipNames, w.reader.Loops = w.pipeline[:0], false, nil
	err = w.front.read(w, &Result{})
	if err != nil {
		return nil, err
	}
	specialize.PinUniforms(&w.module, w.uniforms.Pinned)
	blocks := map[uint32]*LoopBlocks{}
	for _, b := range w.reader.Loops {
		blocks[b.Header] = &LoopBlocks{b.Preheader, b.Header, b.Latch, b.Continue, b.Merge}
	}
	loops = []Loop{}
	for _, r := range w.optimizer.DescribeLoops(&w.module, w.passOptions()) {
		l := newLoop(&r)
		l.Function, l.Blocks = functionName(&w.module, r.Place.Function), blocks[l.ID]
		if r.Parent >= 0 {
			parent := &loops[r.Parent]
			l.Parent = new(parent.ID)
			parent.Children = append(parent.Children, l.ID)
		}
		loops = append(loops, l)
	}
	return loops, nil
}

func newLoop(r *opt.LoopReport) Loop {
	l := Loop{
		ID: r.Place.Header, Line: int(r.Place.Line), Depth: r.Depth, Exits: r.Exits, Ends: r.Ends,
		TripFormula: r.Formula, Effects: r.Effects, Instructions: r.Instructions, Registers: r.Registers,
	}
	if r.MaxTrips != analysis.Unbounded {
		l.MaxTripCount = new(r.MaxTrips)
	}
	if r.Exact {
		l.TripCount = l.MaxTripCount
	}
	for _, in := range r.Inductions {
		induction := Induction{Name: in.Name, Start: in.Start, Step: in.Step}
		if in.Range != nil {
			induction.Range = &[2]int64{in.Range.Lo, in.Range.Hi}
		}
		l.Inductions = append(l.Inductions, induction)
	}
	for _, d := range r.Dependences {
		l.Dependences = append(l.Dependences, Dependence(d))
	}
	return l
}
