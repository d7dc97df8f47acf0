package opt

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/loop"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/regroup"
	"github.com/shaderopt/shaderopt/opt/scalar"
	"github.com/shaderopt/shaderopt/opt/sweep"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// What the steps of the levels do.

// workers are the passes that keep storage.
type workers struct {
	simplifier scalar.Simplifier
	globals    scalar.Globals
	signatures scalar.Signatures
	engine     loop.Engine
	regrouper  regroup.Regrouper
}

// level runs -O or -Os.
func (o *Optimizer) level(goal pass.Goal, steps []step) {
	o.Goal, o.simplifier.HasLoops, o.simplifier.HasCopies = goal, false, false
	for i := range steps {
		s := &steps[i]
		if !o.Allows(s.name) || s.needed != nil && !s.needed(o) || !o.beginStep(s.name) {
			continue
		}
		if s.run != nil {
			s.run(o)
		} else {
			o.transformLoops(o.allFeatures(), 0, o.allowed(s.transforms)...)
		}
		o.endStep()
	}
}

func (o *Optimizer) allowed(transforms []loop.Transform) []loop.Transform {
	if len(o.Disabled) == 0 {
		return transforms
	}
	return slices.DeleteFunc(slices.Clone(transforms), func(t loop.Transform) bool { return !o.Allows(string(t)) })
}

// allFeatures are those of a level's sweeps.
func (o *Optimizer) allFeatures() sweep.Features {
	features := sweep.Features{
		Inline: o.Allows(inlining), Promote: o.Allows(promoting), ConvertIfs: o.Allows(convertingIfs),
		DeleteLoops: o.Allows(string(loop.Simplify)),
	}
	if o.Allows(string(loop.Unroll)) {
		features.Unroller = &o.engine.Unroller
	}
	return features
}

func (o *Optimizer) hasLoops() bool   { return o.simplifier.HasLoops }
func (o *Optimizer) hasCopies() bool  { return o.simplifier.HasCopies }
func (o *Optimizer) mayRegroup() bool { return o.FastMath }
func (o *Optimizer) hasCalls() bool   { return len(o.M.Functions) > 1 }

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

func (o *Optimizer) shrink() { o.alternateWithSweeps(target.MostShrinkRounds, o.simplifier.Shrink) }
func (o *Optimizer) removeCopies() {
	o.alternateWithSweeps(target.MostCopyRounds, o.simplifier.RemoveCopies)
}

func (o *Optimizer) regroup() {
	regroup := func(f ir.ID) bool { return o.regrouper.Function(&o.Context, f) }
	// Whole vectors come first, since a factor that all lanes share can no longer be seen once they are apart.
	o.alternateWithSweeps(target.MostRegroupRounds, regroup)
	o.alternateWithSweeps(target.MostRegroupRounds, func(f ir.ID) bool { return o.regrouper.SplitLanes(&o.Context, f) })
	o.alternateWithSweeps(target.MostRegroupRounds, regroup)
}

// alternateWithSweeps runs a pass on each function, and a sweep whenever it reports a change.
func (o *Optimizer) alternateWithSweeps(rounds int, pass func(f ir.ID) bool) {
	for _, f := range o.M.Functions {
		if !o.M.IsStructured(f) {
			continue
		}
		for round := 0; round < rounds && pass(f); round++ {
			o.simplifier.Function(f, o.allFeatures())
		}
	}
}
