package opt

import (
	"github.com/shaderopt/shaderopt/opt/loop"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/scalar"
)

// workers are the passes that keep storage.
type workers struct {
	simplifier scalar.Simplifier
	globals    scalar.Globals
	signatures scalar.Signatures
	engine     loop.Engine
}

func (o *Optimizer) everything() scalar.Features {
	return scalar.Features{Inline: true, Promote: true, ConvertIfs: true, DeleteLoops: true, Unroller: &o.engine}
}

// level runs -O or -Os.
func (o *Optimizer) level(goal pass.Goal) {
	o.Goal, o.simplifier.HasLoops = goal, false
	if goal == pass.Size {
		o.step("pass-by-value", func(o *Optimizer) { o.signatures.PassByValue(o.M, &o.simplifier.Calls) })
	}
	o.step("simplify", func(o *Optimizer) { o.simplifier.Module(o.everything()) })
	o.step("private-to-local", func(o *Optimizer) {
		if o.globals.Localize(&o.Context, &o.simplifier.Calls) {
			o.simplifier.Module(o.everything())
		}
	})
	if goal == pass.Size && len(o.M.Functions) > 1 {
		o.step("drop-parameters", func(o *Optimizer) {
			o.signatures.DropParameters(o.M, &o.simplifier.Calls)
			o.simplifier.Module(o.everything())
		})
	}
	switch {
	case !o.simplifier.HasLoops:
	case goal == pass.Size:
		o.step("loops", func(o *Optimizer) { o.transformLoops(o.everything(), &loop.Simplify, &loop.Fuse) })
	default:
		o.step("loops", func(o *Optimizer) {
			o.transformLoops(o.everything(), &loop.Simplify, &loop.Hoist, &loop.Rotate, &loop.Unswitch, &loop.Peel, &loop.Split, &loop.Fuse, &loop.Fission)
		})
		o.step("loop-unroll-partial", func(o *Optimizer) { o.transformLoops(o.everything(), &loop.UnrollPartial, &loop.UnrollRuntime) })
	}
	o.step("shrink", (*Optimizer).shrink)
	o.step("eliminate-dead-variables", func(o *Optimizer) { o.globals.RemoveUnused(&o.Context) })
}

// transformLoops runs the engine on each function, and a sweep on those that it changed.
func (o *Optimizer) transformLoops(tidy scalar.Features, transforms ...*loop.Transform) (changed bool) {
	for _, f := range o.M.Functions {
		if !o.M.IsStructured(f) {
			continue
		}
		o.engine.Dirty = false
		if o.engine.Run(f, transforms...); o.engine.Dirty {
			o.simplifier.Function(f, tidy)
			changed = true
		}
	}
	return changed
}

func (o *Optimizer) shrink() {
	const mostRounds = 4
	for _, f := range o.M.Functions {
		for round := 1; o.M.IsStructured(f) && round <= mostRounds && o.simplifier.Shrink(f); round++ {
			o.simplifier.Function(f, o.everything())
		}
	}
}
