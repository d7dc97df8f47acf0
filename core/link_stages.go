package core

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt/link"
	"github.com/shaderopt/shaderopt/reflect"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// This file holds what passes between a pipeline's vertex shader and its fragment shader, and the resources that they share.

// planRoutes decides what becomes of each varying.
func (p *pipeline) planRoutes() error {
	if p.vertex == nil || p.fragment == nil {
		return nil
	}
	if slices.ContainsFunc(p.stages, func(s *stage) bool { return s.kind != "compute" && s != p.vertex && s != p.fragment }) {
		p.warn("varyings are linked only where the fragment shader follows the vertex shader directly")
		return nil
	}
	var outputs []link.Output
	options := link.Options{KeepOutputs: p.options.PreserveInterface, Requalify: p.Language == WGSL}
	err := p.examine(p.vertex, spirv.StorageClassOutput, func(m *ir.Module, _ []link.Varying) {
		outputs = link.Outputs(m)
		options.KeepOutputs = options.KeepOutputs || m.HasCapability(spirv.CapabilityTransformFeedback)
	})
	if err != nil {
		return err
	}
	err = p.refineRoutes(outputs, options)
	if err == nil && p.routes.HasConstants() {
		// With those in place, the fragment shader may have fewer inputs to read.
		err = p.refineRoutes(outputs, options)
	}
	if err == nil {
		p.noteRoutes(outputs)
	}
	return err
}

// refineRoutes looks at what the fragment shader reads under the routes so far.
func (p *pipeline) refineRoutes(outputs []link.Output, options link.Options) error {
	var inputs []link.Input
	err := p.examine(p.fragment, spirv.StorageClassInput, func(m *ir.Module, declared []link.Varying) {
		inputs = link.Inputs(m, declared)
	})
	if err != nil {
		return err
	}
	next, misfit := link.Plan(outputs, inputs, options)
	if misfit != nil {
		return mismatch(p.vertex, p.fragment, describeMismatch(misfit))
	}
	p.routes = p.routes.Refined(next)
	return nil
}

func (p *pipeline) warn(message string) {
	p.Warnings = append(p.Warnings, Diagnostic{Severity: SeverityWarning, Message: message})
}

// examine optimizes a copy of a stage in SPIR-V's dialect, with its varyings of a class flattened, and lends it out.
func (p *pipeline) examine(s *stage, class uint32, use func(m *ir.Module, declared []link.Varying)) (err error) {
	defer func() {
		if err != nil {
			err = inShader(s.index, err)
		}
	}()
	defer guard(&err)
	options := p.stageOptions(s)
	options.isExamining = true
	options.PrintAll, options.TimeReport, options.ValidateAfterAll = false, false, false
	w, err := acquire(s.input, &options)
	if err != nil {
		return err
	}
	defer w.release()
	// Passes that the user has named come first, since they may legalize the shader or set its constants.
	w.pipeline = append(w.pipeline[:0], specializing(options.Passes)...)
	if slices.Contains(options.Passes, passLegalizeHLSL) {
		w.pipeline = append(w.pipeline, passLegalizeHLSL)
	}
	w.pipeline = append(w.pipeline, PassSpeed)
	result := Result{Language: SPIRV}
	if err := w.front.read(w, &result); err != nil {
		return err
	}
	m := &w.module
	if result.Stats.Fallbacks > 0 {
		return NewError(BadInput, "a shader whose control flow is not structured cannot be linked")
	}
	if options.rewire != nil {
		options.rewire(m)
	}
	declared := link.Varyings(m, class)
	link.Flatten(m, class)
	w.options.PreserveInterface = true
	if err := w.runPasses(&result); err != nil {
		return err
	}
	use(m, declared)
	return nil
}

func describeVarying(v *link.Varying) string {
	return strings.TrimPrefix(v.Name+": "+v.Type.String(), ": ")
}

func describePlace(place link.Place) string {
	text := "location " + strconv.Itoa(int(place.Location))
	if place.Component != 0 {
		text += ", component " + strconv.Itoa(int(place.Component))
	}
	return text
}

func describeMismatch(m *link.Mismatch) string {
	written := "nothing"
	if m.Output != nil {
		written = describeVarying(m.Output)
	}
	return "at " + describePlace(m.Input.Place) + " the fragment shader reads " + describeVarying(&m.Input) +
		", but the vertex shader writes " + written
}

// noteRoutes counts the varyings, and lists those that go.
func (p *pipeline) noteRoutes(outputs []link.Output) {
	p.Stats.InputVaryings = len(outputs)
	for _, output := range outputs {
		var reason string
		switch route := p.routes[output.Place]; route.Fate {
		case link.Kept:
			p.Stats.OutputVaryings++
			continue
		case link.Unread:
			reason = "the fragment shader does not read it"
		case link.Constant:
			reason = "it is a constant"
		case link.Duplicate:
			reason = "it repeats " + describePlace(route.Twin)
		}
		p.InterfaceChanges = append(p.InterfaceChanges, InterfaceChange{
			Kind: ChangeRemovedVarying, Name: output.Name, Location: new(output.Location),
			Message: cmp.Or(output.Name, "the output") + " at " + describePlace(output.Place) + " is gone, since " + reason,
		})
	}
}

// checkBindings finds a binding that the vertex and the fragment shader use in ways that no layout allows.
func (p *pipeline) checkBindings() error {
	if p.vertex == nil || p.fragment == nil {
		return nil
	}
	var used [2][]reflect.Binding
	for i, s := range [...]*stage{p.vertex, p.fragment} {
		shader, err := Reflect(s.result.Code, Options{From: p.Language, Validation: p.options.Validation})
		if err != nil {
			return inShader(s.index, err)
		}
		for _, index := range shader.EntryPoints[0].Bindings {
			used[i] = append(used[i], shader.Bindings[index])
		}
	}
	for _, second := range used[1] {
		// Vulkan lets a stage declare a texture and a sampler at one binding, so one partner that fits is enough.
		partners := slices.DeleteFunc(slices.Clone(used[0]), func(b reflect.Binding) bool {
			return b.Group != second.Group || b.Binding != second.Binding
		})
		if len(partners) > 0 && !slices.ContainsFunc(partners, func(b reflect.Binding) bool { return p.canShare(&b, &second) }) {
			place := "group " + strconv.Itoa(int(second.Group)) + ", binding " + strconv.Itoa(int(second.Binding))
			return mismatch(p.vertex, p.fragment,
				"at "+place+" the fragment shader has "+describeBinding(&second)+", but the vertex shader has "+describeBinding(&partners[0]))
		}
	}
	return nil
}

func (p *pipeline) canShare(a, b *reflect.Binding) bool {
	if p.Language == WGSL {
		isBuffer := a.Kind == reflect.UniformBuffer || a.Kind == reflect.StorageBuffer
		return a.Kind == b.Kind && a.Access == b.Access && (isBuffer || a.Type == b.Type)
	}
	isHalfOfCombined := func(kind reflect.Kind) bool {
		return kind == reflect.CombinedSampler || kind == reflect.Texture || kind == reflect.Sampler
	}
	return a.Kind == b.Kind || isHalfOfCombined(a.Kind) && isHalfOfCombined(b.Kind)
}

func describeBinding(b *reflect.Binding) string {
	return strings.Join(strings.Fields("the "+b.Access+" "+string(b.Kind)+" "+b.Name+" of type "+b.Type), " ")
}
