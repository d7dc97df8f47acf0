package opt

import (
	"github.com/shaderopt/shaderopt/opt/compat/legalize"
	"github.com/shaderopt/shaderopt/opt/compat/trim"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/resource"
	"github.com/shaderopt/shaderopt/opt/sweep"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// legalize is the pipeline of --legalize-hlsl.
func (o *Optimizer) legalize(string) error {
	if o.M.Dialect != ir.SPIRV {
		return errNeedsSPIRV
	}
	features := sweep.Features{Inline: true, Promote: true, PromoteHandles: true, DeleteLoops: true, Unroller: &o.engine.Unroller}
	o.Goal = pass.Speed
	for round, changed := 0, true; changed && round < target.MostLegalizeRounds; round++ {
		legalize.Types(o.M)
		o.simplifier.Module(features)
		changed = o.globals.Localize(&o.Context, &o.simplifier.Calls)
		changed = legalize.Joins(o.M) || changed
		if !changed && o.Goal != pass.Forced && legalize.HasLocalHandles(o.M) {
			o.Goal, changed = pass.Forced, true // which unrolls the loops that index them
		}
	}
	legalize.Types(o.M)
	trim.Loads(o.M, defaultLoadShare)
	legalize.Interpolants(o.M)
	legalize.Interlocks(o.M)
	if err := resource.FlattenArrays(o.M); err != nil {
		return err
	}
	o.Goal = pass.Speed
	o.simplifier.Module(features)
	o.globals.RemoveUnused(&o.Context)
	return legalize.Check(o.M)
}
