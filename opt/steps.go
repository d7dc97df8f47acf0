package opt

import (
	"github.com/shaderopt/shaderopt/opt/loop"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/scalar"
	"github.com/shaderopt/shaderopt/opt/sweep"
	"github.com/shaderopt/shaderopt/opt/target"
)

// What the steps of the levels do.

// workers are the passes that keep storage.
type workers struct {
	simplifier scalar.Simplifier
	globals    scalar.Globals
	signatures scalar.Signatures
	engine     loop.Engine
}

// level runs -O or -Os.
func (o *Optimizer) level(goal pass.Goal, steps []step) {
	o.Goal, o.simplifier.HasLoops = goal, false
	for i := range steps {
		s := &steps[i]
		if s.needed != nil && !s.needed(o) || !o.beginStep(s.name) {
			continue
		}
		if s.run != nil {
			s.run(o)
		} else {
			o.transformLoops(o.allFeatures(), 0, s.transforms...)
		}
		o.endStep()
	}
}

func (o *Optimizer) allFeatures() sweep.Features {
	return sweep.Features{Inline: true, Promote: true, ConvertIfs: true, DeleteLoops: true, Unroller: &o.engine.Unroller}
}

func (o *Optimizer) hasLoops() bool { return o.simplifier.HasLoops }
func (o *Optimizer) hasCalls() bool { return len(o.M.Functions) > 1 }

func (o *Optimizer) simplify()     { o.simplifier.Module(o.allFeatures()) }
func (o *Optimizer) passByValue()  { o.signatures.PassByValue(o.M, &o.simplifier.Calls) }
func (o *Optimizer) removeUnused() { o.globals.RemoveUnused(&o.Context) }

func (o *Optimizer) localizeAndSimplify() {
	if o.globals.Localize(&o.Context, &o.simplifier.Calls) {
		o.simplify()
	}
}

func (o *Optimizer) dropParameters() {
	o.signatures.DropParameters(o.M, &o.simplifier.Calls)
	o.simplify()
}

// transformLoops runs the engine on each function, and a sweep on those that it changed.
func (o *Optimizer) transformLoops(tidy sweep.Features, argument int, transforms ...loop.Transform) (changed bool) {
	for _, f := range o.M.Functions {
		if o.M.IsStructured(f) && o.engine.Run(f, argument, transforms...) {
			o.simplifier.Function(f, tidy)
			changed = true
		}
	}
	return changed
}

func (o *Optimizer) shrink() {
	for _, f := range o.M.Functions {
		if !o.M.IsStructured(f) {
			continue
		}
		for round := 0; round < target.MostShrinkRounds && o.simplifier.Shrink(f); round++ {
			o.simplifier.Function(f, o.allFeatures())
		}
	}
}
