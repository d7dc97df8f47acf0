//go:build !lean

package core

import (
	"cmp"
	"maps"
	"slices"

	"github.com/shaderopt/shaderopt/reflect"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/verify"
)

// Verify runs two shaders, in any of the languages, on the same seeded inputs and says whether b can
// replace a. If b is invalid they are different; if a is, that is an error. options.Constants are
// pinned in a, or for uniforms are put into the inputs. options.Expect are put into some of the inputs.
func Verify(a, b []byte, options Options) (comparison Comparison, err error) {
	defer guard(&err)
	candidate := Result{Code: b, Language: options.From}
	_, options.To, _ = detect(b, options.From)
	if options.translates(a) {
		guessChanges(a, &candidate, &options)
	}
	original, err := newOriginal(a, options, verify.Rounding)
	if err != nil {
		return Comparison{}, err
	}
	return original.compare(&candidate)
}

// An original is a shader that others are compared with.
type original struct {
	side
	input     []byte
	options   Options
	tolerance verify.Tolerance
	uniforms  []verify.Uniform
}

// A side is a valid shader in a comparison.
type side struct {
	language Language
	module   *spirv.Module // nil for WGSL that has no form in SPIR-V
	refusal  string        // the reason for that
	declared verify.Declarations
	// reflection is that of WGSL, which its form in SPIR-V would not give.
	reflection *Reflection
}

// newOriginal takes the tolerance that holds unless the options ask for another.
func newOriginal(input []byte, options Options, tolerance verify.Tolerance) (o original, err error) {
	if options.Exact {
		tolerance = verify.Exact
	} else if options.FastMath {
		tolerance = verify.FastMath
	}
	o = original{input: input, options: options, tolerance: tolerance}
	if options.hasValues() {
		options.Constants, o.uniforms, err = separateUniforms(input, options)
		if err != nil {
			return o, err
		}
	}
	o.side, err = newSide(input, options)
	return o, err
}

// newSide makes a shader into valid SPIR-V words. Only WGSL and specializing need a trip through the IR.
func newSide(input []byte, options Options) (side, error) {
	w, err := acquire(input, &options)
	if err != nil {
		return side{}, err
	}
	defer w.release()
	s := side{language: w.from, module: &spirv.Module{BoundLimit: options.Validation.MaxIDBound}}
	plain := Options{
		Level: LevelNone, Passes: specializing(options.Passes), From: w.from, To: SPIRV, isComparing: true,
		Constants: options.Constants, SkipMissing: options.SkipMissing, SkipValidation: options.SkipValidation, Validation: options.Validation,
	}
	if w.from == WGSL {
		if options.isStage {
			plain.EntryPoint = options.EntryPoint
		}
		if err := w.checkWGSL(); err != nil {
			return s, err
		}
		s.declared = verify.Declared(&w.wgsl.checked)
		s.reflection = unlessTooLarge(reflect.WGSL(&w.wgsl.checked))
	} else if len(plain.Constants)+len(plain.Passes) == 0 {
		err = w.loadSPIRV(!options.SkipValidation)
		*s.module, w.binary = w.binary, *s.module
		return s, err
	}
	result, err := tryTransform(input, &plain)
	if err == nil {
		return s, s.module.Decode(result.Code)
	}
	if refusal := AsError(err); w.from == WGSL && refusal.Kind == BadInput {
		s.module, s.refusal = nil, refusal.Diagnostics[0].Message
		return s, nil
	}
	return s, err
}

// describe returns the side's interface, or nil if it is too large to describe.
func (s *side) describe() *Reflection {
	if s.language == WGSL {
		return s.reflection
	}
	return unlessTooLarge(reflect.SPIRV(s.module))
}

func unlessTooLarge(reflection Reflection, err error) *Reflection {
	if err != nil {
		return nil
	}
	return &reflection
}

func tryTransform(input []byte, options *Options) (result Result, err error) {
	defer catchRefusal(&err)
	return transform(input, options)
}

// compare judges a candidate, and undoes the renames and moves that it reports.
func (o *original) compare(candidate *Result) (Comparison, error) {
	comparison, b := o.compareWithPinned(candidate, nil)
	if comparison.Verdict != Different && o.module != nil && b.language == WGSL {
		comparison = o.compareDerivedOverrides(candidate, &b, comparison)
	}
	if o.options.Cancelled != nil && o.options.Cancelled() {
		return Comparison{}, NewError(Cancelled, "cancelled")
	}
	return comparison, nil
}

// compareDerivedOverrides repeats a comparison with values for the overrides whose defaults depend on
// other overrides. SPIR-V has no such specialization constants, so the first one could not vary them.
func (o *original) compareDerivedOverrides(candidate *Result, b *side, first Comparison) Comparison {
	pins := o.declared.DerivedOverrides()
	if len(pins) == 0 || b.module == nil {
		return first
	}
	options := o.options
	options.Constants = maps.Clone(pins)
	maps.Copy(options.Constants, o.options.Constants)
	pinned, err := newOriginal(o.input, options, o.tolerance)
	if err != nil {
		first.Verdict, first.Detail = Skipped, "A refuses other values for its derived overrides; otherwise "+first.Detail
		return first
	}
	second, _ := pinned.compareWithPinned(candidate, pins)
	if second.Verdict == Same || second.Verdict == first.Verdict {
		return first
	}
	for _, key := range slices.Sorted(maps.Keys(pins)) {
		second.Detail += ", with override " + key + " set to " + pins[key]
	}
	return second
}

// compareWithPinned gives the candidate's overrides some values first. It also returns the candidate's side.
func (o *original) compareWithPinned(candidate *Result, pins map[string]string) (Comparison, side) {
	b, how, settled := o.prepare(candidate, pins, o.options.EntryPoint)
	if settled != nil {
		return *settled, b
	}
	report := verify.Compare(o.module, b.module, how)
	return Comparison{Verdict(report.Verdict), report.Detail, report.Steps, report.Inputs}, b
}

// prepare readies a candidate, in which the entry point has a name, for running. If no run is needed or possible, it returns the verdict.
func (o *original) prepare(candidate *Result, pins map[string]string, entryPoint string) (side, verify.Options, *Comparison) {
	options := o.options
	drawValues, allPins := o.drawValues(candidate)
	maps.Copy(allPins, pins)
	options.From = candidate.Language
	options.Constants = allPins
	options.Passes = nil
	options.SkipMissing = true
	options.EntryPoint = entryPoint
	b, err := newSide(candidate.Code, options)
	if err != nil {
		return b, verify.Options{}, &Comparison{Verdict: Different, Detail: "B is invalid: " + err.Error()}
	}
	how := o.verifyOptions(b.language)
	how.BuiltIns = drawValues
	gap := followChanges(&how, candidate)
	if o.language != WGSL && b.reflection != nil {
		followDepthTextures(&how, b.reflection)
	}
	if o.language == WGSL && b.language == WGSL {
		if difference := o.declared.Difference(&b.declared, how); difference != "" && !options.isStage {
			return b, how, &Comparison{Verdict: Different, Detail: difference}
		}
		how.SpecIDs = b.declared.SpecIDsIn(&o.declared, renamedOverrides(candidate))
	}
	if difference := o.interfaceDifference(&b, how); difference != "" {
		return b, how, &Comparison{Verdict: Different, Detail: difference}
	}
	if o.module == nil || b.module == nil || gap != "" {
		return b, how, &Comparison{Verdict: Skipped, Detail: cmp.Or(o.refusal, b.refusal, gap)}
	}
	return b, how, nil
}

// interfaceDifference compares what two shaders of one language ask of the host. A translation changes that on purpose.
func (o *original) interfaceDifference(b *side, how verify.Options) string {
	if (o.language == WGSL) != (b.language == WGSL) {
		return ""
	}
	first, second := o.describe(), b.describe()
	if first == nil || second == nil {
		return ""
	}
	difference := verify.InterfaceDifference(first, second, how)
	if difference == "" && !o.options.isStage { // a linked module also has the other stage's features
		difference = verify.FeatureDifference(first, second)
	}
	return difference
}

func (o *original) verifyOptions(language Language) verify.Options {
	hasWGSL := o.language == WGSL || language == WGSL
	return verify.Options{
		Tolerance: o.tolerance, EntryPoint: o.options.EntryPoint, Cancelled: o.options.Cancelled, Uniforms: o.uniforms,
		AssumeNoAlias: o.options.AssumeNoAlias || hasWGSL, WebGPU: hasWGSL,
		FlipY: o.options.FlipY && (o.language == WGSL) != (language == WGSL),
	}
}
