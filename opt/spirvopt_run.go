package opt

import (
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt/legalize"
	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/precision"
	"github.com/shaderopt/shaderopt/opt/resource"
	"github.com/shaderopt/shaderopt/opt/scalar"
	"github.com/shaderopt/shaderopt/opt/specialize"
	"github.com/shaderopt/shaderopt/opt/trim"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// How the passes in spirvOptFlags run.

type runner = func(o *Optimizer, argument string) error

// errWGSLForm is why these passes decline a module that has WGSL's own instructions and interface.
const errWGSLForm = UsageError("it works on SPIR-V, and both the input and the output are WGSL")

func onSPIRV(run runner) runner {
	return func(o *Optimizer, argument string) error {
		if o.WGSLForm {
			return errWGSLForm
		}
		return run(o, argument)
	}
}

func tries(edit func(*ir.Module) error) runner {
	return onSPIRV(func(o *Optimizer, _ string) error { return edit(o.M) })
}

func edits(edit func(*ir.Module)) runner {
	return tries(func(m *ir.Module) error { edit(m); return nil })
}

func onWords(finish func(*spirv.Module) []uint32) runner {
	return func(o *Optimizer, _ string) error {
		o.Finishers = append(o.Finishers, finish)
		return nil
	}
}

// alwaysDone stands for the work of the reader and the writer.
func alwaysDone(*Optimizer, string) error { return nil }

func (o *Optimizer) setDefaults(pairs string) error {
	if err := specialize.SetDefaults(o.M, pairs); err != nil {
		return UsageError(err.Error())
	}
	return nil
}

func (o *Optimizer) dropUnusedConstants(string) error {
	if !o.PreserveSpecConstants {
		trim.Constants(o.M)
	}
	return nil
}

func (o *Optimizer) trimInterfaces(string) error {
	trim.Interfaces(o.M, o.PreserveInterface)
	return nil
}

const defaultLoadShare = 0.9

func (o *Optimizer) trimLoads(argument string) (err error) {
	share := defaultLoadShare
	if argument != "" {
		if share, err = strconv.ParseFloat(argument, 64); err != nil {
			return UsageError("takes a number, not " + strconv.Quote(argument))
		}
	}
	trim.Loads(o.M, share)
	return nil
}

func splitDescriptors(which resource.Aggregates) runner {
	return tries(func(m *ir.Module) error { return resource.SplitDescriptors(m, which) })
}

func (o *Optimizer) switchSet(sets string) error {
	first, second, _ := strings.Cut(sets, ":")
	from, fromErr := strconv.ParseUint(first, 10, 32)
	to, toErr := strconv.ParseUint(second, 10, 32)
	if fromErr != nil || toErr != nil {
		return UsageError("takes FROM:TO, not " + strconv.Quote(sets))
	}
	resource.SwitchSet(o.M, uint32(from), uint32(to))
	return nil
}

func (o *Optimizer) setReconvergence(action string) error {
	if action != "add" && action != "remove" {
		return UsageError("takes add or remove, not " + strconv.Quote(action))
	}
	lower.SetMaximalReconvergence(o.M, action == "add")
	return nil
}

func (o *Optimizer) toHalf(string) error {
	precision.ToHalf(o.M)
	o.simplifier.Module(scalar.Features{})
	return nil
}

func (o *Optimizer) legalize(string) error {
	features := scalar.Features{Inline: true, Promote: true, PromoteHandles: true, DeleteLoops: true, Unroller: &o.engine}
	o.Goal = pass.Speed
	const mostRounds = 8
	for round, changed := 0, true; changed && round < mostRounds; round++ {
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
