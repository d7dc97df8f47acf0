package opt

import (
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt/compat/encoded"
	"github.com/shaderopt/shaderopt/opt/compat/legalize"
	"github.com/shaderopt/shaderopt/opt/compat/precision"
	"github.com/shaderopt/shaderopt/opt/compat/shapes"
	"github.com/shaderopt/shaderopt/opt/compat/trim"
	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/opt/resource"
	"github.com/shaderopt/shaderopt/opt/specialize"
	"github.com/shaderopt/shaderopt/opt/sweep"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// How the passes in spirvOptFlags run. Each is a method, not a closure, so that the table is static data.

type runner = func(o *Optimizer, argument string) error

// errNeedsSPIRV is why these passes decline a module that has WGSL's own instructions and interface.
const errNeedsSPIRV = UsageError("it works on SPIR-V, and both the input and the output are WGSL")

func (o *Optimizer) try(edit func(*ir.Module) error) error {
	if o.M.Dialect != ir.SPIRV {
		return errNeedsSPIRV
	}
	return edit(o.M)
}

func (o *Optimizer) edit(edit func(*ir.Module)) error {
	return o.try(func(m *ir.Module) error { edit(m); return nil })
}

// finish asks for a pass on the written module.
func (o *Optimizer) finish(pass func(*spirv.Module) []uint32) error {
	o.Finishers = append(o.Finishers, pass)
	return nil
}

func (o *Optimizer) split(which resource.Aggregates) error {
	return o.try(func(m *ir.Module) error { return resource.SplitDescriptors(m, which) })
}

func (o *Optimizer) freezeConstants(string) error  { return o.edit(specialize.Freeze) }
func (o *Optimizer) foldConstants(string) error    { return o.edit(specialize.Fold) }
func (o *Optimizer) stripNonSemantic(string) error { return o.edit(trim.NonSemantic) }
func (o *Optimizer) removeDuplicates(string) error { return o.edit(trim.Duplicates) }
func (o *Optimizer) trimMembers(string) error      { return o.edit(trim.Members) }
func (o *Optimizer) trimCapabilities(string) error { return o.finish(encoded.TrimCapabilities) }
func (o *Optimizer) compactIDs(string) error       { return o.finish(encoded.CompactIDs) }
func (o *Optimizer) canonicalizeIDs(string) error  { return o.finish(encoded.CanonicalizeIDs) }
func (o *Optimizer) splitSamplers(string) error    { return o.try(resource.SplitSamplers) }
func (o *Optimizer) resolveConflicts(string) error { return o.edit(resource.ResolveConflicts) }
func (o *Optimizer) splitAll(string) error         { return o.split(resource.Arrays | resource.Structures) }
func (o *Optimizer) splitArrays(string) error      { return o.split(resource.Arrays) }
func (o *Optimizer) splitStructures(string) error  { return o.split(resource.Structures) }
func (o *Optimizer) clampIndices(string) error     { return o.try(lower.RobustAccess) }
func (o *Optimizer) relaxFloats(string) error      { return o.edit(precision.Relax) }
func (o *Optimizer) wrapKills(string) error        { return o.edit(shapes.WrapKills) }
func (o *Optimizer) mergeReturns(string) error     { return o.edit(shapes.MergeReturns) }
func (o *Optimizer) reduceStrength(string) error   { return o.edit(shapes.Multiplications) }
func (o *Optimizer) allowInlining(string) error    { return o.edit(shapes.AllowInlining) }
func (o *Optimizer) fixTypes(string) error         { return o.edit(legalize.Types) }
func (o *Optimizer) flattenArrays(string) error    { return o.try(resource.FlattenArrays) }
func (o *Optimizer) fixInterpolants(string) error  { return o.edit(legalize.Interpolants) }
func (o *Optimizer) joinInterlocks(string) error   { return o.edit(legalize.Interlocks) }
func (o *Optimizer) markVolatiles(string) error    { return o.edit(legalize.Volatiles) }
func (o *Optimizer) fixForwardRefs(string) error   { return o.finish(encoded.FixForwardReferences) }

// alwaysDone stands for the work of the reader and the writer.
func alwaysDone(*Optimizer, string) error { return nil }

func (o *Optimizer) setDefaults(pairs string) error {
	return o.try(func(m *ir.Module) error {
		if err := specialize.SetDefaults(m, pairs); err != nil {
			return UsageError(err.Error())
		}
		return nil
	})
}

func (o *Optimizer) dropUnusedConstants(string) error {
	if !o.PreserveSpecConstants {
		trim.Constants(o.M)
	}
	return nil
}

func (o *Optimizer) trimInterfaces(string) error {
	return o.edit(func(m *ir.Module) { trim.Interfaces(m, o.PreserveInterface) })
}

const defaultLoadShare = 0.9

func (o *Optimizer) trimLoads(argument string) (err error) {
	share := defaultLoadShare
	if argument != "" {
		share, err = strconv.ParseFloat(argument, 64)
		if err != nil {
			return UsageError("takes a number, not " + strconv.Quote(argument))
		}
	}
	return o.edit(func(m *ir.Module) { trim.Loads(m, share) })
}

func (o *Optimizer) switchSet(sets string) error {
	first, second, _ := strings.Cut(sets, ":")
	from, fromErr := strconv.ParseUint(first, 10, 32)
	to, toErr := strconv.ParseUint(second, 10, 32)
	if fromErr != nil || toErr != nil {
		return UsageError("takes FROM:TO, not " + strconv.Quote(sets))
	}
	return o.edit(func(m *ir.Module) { resource.SwitchSet(m, uint32(from), uint32(to)) })
}

func (o *Optimizer) setReconvergence(action string) error {
	if action != "add" && action != "remove" {
		return UsageError("takes add or remove, not " + strconv.Quote(action))
	}
	return o.edit(func(m *ir.Module) { shapes.SetMaximalReconvergence(m, action == "add") })
}

func (o *Optimizer) toHalf(string) error {
	return o.edit(func(m *ir.Module) {
		precision.ToHalf(m)
		o.simplifier.Module(sweep.Features{})
	})
}
