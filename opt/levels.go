package opt

import (
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/scalar"
)

// workers are the passes that keep storage.
type workers struct {
	simplifier scalar.Simplifier
	globals    scalar.Globals
}

func (o *Optimizer) everything() scalar.Features {
	return scalar.Features{Inline: true, Promote: true, ConvertIfs: true, DeleteLoops: true}
}

// level runs -O or -Os.
func (o *Optimizer) level(goal pass.Goal) {
	o.Goal = goal
	o.step("simplify", func(o *Optimizer) { o.simplifier.Module(o.everything()) })
	o.step("private-to-local", func(o *Optimizer) {
		if o.globals.Localize(&o.Context, &o.simplifier.Calls) {
			o.simplifier.Module(o.everything())
		}
	})
	o.step("eliminate-dead-variables", func(o *Optimizer) { o.globals.RemoveUnused(&o.Context) })
}
