package opt

import (
	"strconv"

	"github.com/shaderopt/shaderopt/opt/loop"
	"github.com/shaderopt/shaderopt/opt/sweep"
	"github.com/shaderopt/shaderopt/opt/target"
)

// What the passes do when a user names them. Every sweep also folds, numbers and removes dead code.

func sweepWith(features sweep.Features) func(*Optimizer, string) error {
	return func(o *Optimizer, _ string) error {
		o.simplifier.Module(features)
		return nil
	}
}

func (o *Optimizer) localize(string) error {
	o.globals.Localize(&o.Context, &o.simplifier.Calls)
	return nil
}

func (o *Optimizer) dropUnused(string) error {
	o.globals.RemoveUnused(&o.Context)
	return nil
}

func (o *Optimizer) dropDeadCode(string) error {
	o.simplifier.Module(sweep.Features{DeleteLoops: true})
	return o.dropUnused("")
}

func (o *Optimizer) unroll(string) error {
	o.simplifier.Module(sweep.Features{Promote: true, Unroller: &o.engine.Unroller})
	return nil
}

func (o *Optimizer) loopsToSelections(string) error {
	for _, v := range loop.All(o.M) {
		if o.Selects(v) {
			loop.ToSelection(o.M, v)
		}
	}
	return nil
}

func onLoops(t loop.Transform) func(*Optimizer, string) error {
	return func(o *Optimizer, argument string) error {
		number := uint64(0)
		if argument != "" || t == loop.UnrollPartial || t == loop.UnrollRuntime {
			var err error
			number, err = strconv.ParseUint(argument, 10, 20)
			if err != nil || number == 0 {
				return UsageError("takes a positive number, not " + strconv.Quote(argument))
			}
		}
		o.runNamedTransform(t, int(number))
		return nil
	}
}

func (o *Optimizer) runNamedTransform(t loop.Transform, argument int) {
	if !o.simplifier.Swept { // the transforms match the shapes that a sweep leaves
		o.simplifier.Module(sweep.Features{Promote: true})
	}
	rounds := 1
	if t == loop.Fission || t == loop.Fuse || t == loop.Hoist {
		rounds = target.MostLoopRounds // these can only tell whether to go on once a sweep has tidied what they did
	}
	tidy := sweep.Features{Promote: true, DeleteLoops: t == loop.Simplify || t == loop.Fission}
	for range rounds {
		if !o.transformLoops(tidy, argument, t) {
			break
		}
	}
	if t == loop.Simplify {
		o.simplifier.Module(tidy)
	}
}
