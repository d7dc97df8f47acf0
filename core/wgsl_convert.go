package core

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/barriers"
	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/opt/resource"
	"github.com/shaderopt/shaderopt/opt/specialize"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/convert"
)

// conversion is a workspace's storage for going from SPIR-V to WGSL.
type conversion struct {
	plan           convert.Plan
	drawParameters map[string]int32
	spare          ir.Module
}

// planConversion comes before the passes.
func (w *workspace) planConversion() {
	pipeline := w.options.bindings
	if pipeline == nil {
		pipeline = convert.NewPipeline()
	}
	w.conversion.plan = pipeline.Plan(&w.module)
	if !slices.Contains(w.pipeline, passStripDebug) {
		w.module.Traits |= ir.NamedValues
	}
}

// takeDrawParameters moves the values for overrides such as base_vertex, which only the translation has, out of the options.
func (w *workspace) takeDrawParameters() (err error) {
	o := &w.options
	w.conversion.drawParameters = nil
	if o.To != WGSL || len(o.Constants) == 0 {
		return nil
	}
	o.Constants = maps.Clone(o.Constants)
	w.conversion.drawParameters, err = drawParameters(o.Constants)
	for name := range w.conversion.drawParameters {
		if !specialize.HasConstant(&w.module, name) {
			delete(o.Constants, name)
		}
	}
	return err
}

func drawParameters(constants map[string]string) (map[string]int32, error) {
	values := map[string]int32{}
	for _, p := range convert.DrawParameters {
		text, ok := constants[p.Override]
		if !ok {
			continue
		}
		value, err := strconv.ParseInt(text, 0, 32)
		if err != nil {
			return nil, NewError(BadUsage, p.Override+" cannot have the value "+strconv.Quote(text))
		}
		values[p.Override] = int32(value)
	}
	return values, nil
}

func (o *Options) imageFormats() (map[string]wgsl.Format, error) {
	formats := map[string]wgsl.Format{}
	for image, name := range o.ImageFormats {
		formats[image] = wgsl.FormatNamed(name)
		if formats[image] == 0 {
			return nil, NewError(BadUsage, "--image-format takes one of WGSL's texel formats, such as rgba16float; not "+strconv.Quote(name))
		}
	}
	return formats, nil
}

// convert puts w.module in the WGSL form.
func (w *workspace) convert(result *Result) (*wgsl.Program, []wgsl.Rename, error) {
	o, c := &w.options, &w.conversion
	formats, err := o.imageFormats()
	if err != nil {
		return nil, nil, err
	}
	parts := map[ir.ID]resource.Origin{}
	resource.SeparateArrays(&w.module, parts)
	if err := resource.SeparateSamplers(&w.module, parts); err != nil {
		return nil, nil, NewError(BadInput, wgsl.Unsupported("choosing a texture or sampler at run time").Error())
	}
	origins := map[ir.ID]convert.Origin{}
	for v, origin := range parts {
		origins[v] = convert.Origin(origin)
	}
	converted := convert.Convert(&c.spare, &w.module, convert.Options{
		EntryPoint: o.EntryPoint, FlipY: o.FlipY, KeepBindings: o.PreserveBindings, InferReadOnly: o.barriers == readOnlyBuffers,
		Plan: c.plan, Origins: origins, Formats: formats, DrawParameters: c.drawParameters,
	})
	w.module, c.spare = c.spare, w.module
	result.MovedBindings = movedBindings(converted.Moves)
	result.InterfaceChanges = interfaceChanges(converted.Changes)
	if slices.ContainsFunc(result.InterfaceChanges, isFixedConstant) {
		return nil, nil, errNeedsConstants
	}
	w.keepPinnedUses(&converted.Program)
	return &converted.Program, converted.Renames, w.tidyConverted(converted.Synchronizes, result)
}

// tidyConverted makes values of the variables that stand for inputs and outputs, and lowers what is still beyond WGSL.
func (w *workspace) tidyConverted(hasBarriers bool, result *Result) error {
	passes := opt.AfterTranslation
	if hasBarriers {
		passes = opt.AfterTranslationWithBarriers
	}
	w.keepApart()
	m, options := &w.module, w.passOptions()
	options.PreserveBindings = true
	options.PreserveInterface = true
	options.PreserveSpecConstants = true
	err := w.optimizer.Run(m, passes, options)
	if err != nil {
		return err
	}
	switch w.options.barriers {
	case uniformLoads, readOnlyBuffers:
		barriers.UniformLoads(m)
	case lockstep:
		if barriers.Lockstep(m) > 0 {
			result.warn("WGSL cannot see that all invocations leave a loop with a barrier together, so they vote on each trip")
		}
		err = w.optimizer.Run(m, opt.AfterTranslation, options)
	}
	lower.SplitConstructors(m, wgsl.MaxConstructorParts)
	return err
}

func movedBindings(moves []convert.Move) (moved []MovedBinding) {
	for _, move := range moves {
		binding := MovedBinding{Name: move.Name, Kind: string(move.Kind), Element: move.Element, To: Binding{move.To.Group, move.To.Number}}
		if move.Kind != convert.PushConstants {
			binding.From = &Binding{move.From.Group, move.From.Number}
		}
		moved = append(moved, binding)
	}
	return moved
}

func interfaceChanges(changes []convert.Change) (list []InterfaceChange) {
	for _, c := range changes {
		change := InterfaceChange{
			Kind: ChangeKind(c.Kind), Name: c.Name, ID: c.ID, Value: c.Value, Message: cmp.Or(c.Name, "a resource") + " " + c.Message,
		}
		if c.Binding != nil {
			change.Binding = &Binding{c.Binding.Group, c.Binding.Number}
		}
		list = append(list, change)
	}
	return list
}
