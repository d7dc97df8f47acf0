package opt

import (
	"strconv"

	"github.com/shaderopt/shaderopt/opt/loop"
	"github.com/shaderopt/shaderopt/opt/scalar"
)

// What the passes do when a user names them. Every sweep also folds, numbers and removes dead code.

func sweep(features scalar.Features) func(*Optimizer, string) error {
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
	o.simplifier.Module(scalar.Features{DeleteLoops: true})
	return o.dropUnused("")
}

func (o *Optimizer) unroll(string) error {
	o.simplifier.Module(scalar.Features{Promote: true, Unroller: &o.engine})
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

func onLoops(t *loop.Transform) func(*Optimizer, string) error {
	return func(o *Optimizer, argument string) error {
		o.engine.Argument = 0
		if argument != "" || t == &loop.UnrollPartial || t == &loop.UnrollRuntime {
			n, err := strconv.ParseUint(argument, 10, 20)
			if err != nil || n == 0 {
				return UsageError("takes a positive number, not " + strconv.Quote(argument))
			}
			o.engine.Argument = int(n)
		}
		tidy := scalar.Features{Promote: true, DeleteLoops: t == &loop.Simplify || t == &loop.Fission}
		if !o.simplifier.Swept { // the transforms match the shapes that a sweep leaves
			o.simplifier.Module(scalar.Features{Promote: true})
		}
		// These can only tell whether to go on once a sweep has tidied what they did.
		const mostRounds = 6
		repeats := t == &loop.Fission || t == &loop.Fuse || t == &loop.Hoist
		for round := 1; o.transformLoops(tidy, t) && repeats && round < mostRounds; {
			round++
		}
		if t == &loop.Simplify {
			o.simplifier.Module(tidy)
		}
		return nil
	}
}
