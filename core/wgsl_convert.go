package core

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/convert"
)

// conversion is a workspace's storage for going from SPIR-V to WGSL.
type conversion struct {
	moves convert.Moves
	spare ir.Module
}

// planConversion comes before the passes.
func (w *workspace) planConversion() {
	w.conversion.moves = convert.Plan(&w.module)
	if !slices.Contains(w.pipeline, passStripDebug) {
		w.module.Traits |= ir.NamedValues
	}
}

// convert puts w.module in the WGSL form, and tidies the variables that stand for its inputs and outputs.
func (w *workspace) convert(result *Result) (*wgsl.Program, []wgsl.Rename, error) {
	o, c := &w.options, &w.conversion
	converted := convert.Convert(&c.spare, &w.module, convert.Options{
		EntryPoint: o.EntryPoint, FlipY: o.FlipY, KeepBindings: o.PreserveBindings, Moves: c.moves, InferReadOnly: o.isRetry,
	})
	w.module, c.spare = c.spare, w.module
	result.MovedBindings = movedBindings(converted.Moves)
	w.keepPinnedUses(&converted.Program)
	passes := opt.AfterTranslation
	if converted.Synchronizes {
		passes = opt.AfterTranslationWithBarriers
	}
	w.keepApart()
	options := w.passOptions()
	options.PreserveBindings, options.PreserveInterface, options.PreserveSpecConstants = true, true, true
	err := w.optimizer.Run(&w.module, passes, options)
	lower.SplitTables(&w.module, wgsl.MaxConstructorParts)
	return &converted.Program, converted.Renames, err
}

func movedBindings(moves []convert.Move) (moved []MovedBinding) {
	for _, move := range moves {
		binding := MovedBinding{Name: move.Name, Kind: string(move.Kind), To: Binding{move.To.Group, move.To.Number}}
		if move.Kind != convert.PushConstants {
			binding.From = &Binding{move.From.Group, move.From.Number}
		}
		moved = append(moved, binding)
	}
	return moved
}
