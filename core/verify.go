//go:build !lean

package core

import (
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/verify"
)

// Verify runs two shaders, in any of the languages, on the same seeded inputs and says whether b can
// replace a. If b is invalid they are different; if a is, that is an error. options.Constants are
// pinned in a.
func Verify(a, b []byte, options Options) (comparison Comparison, err error) {
	defer guard(&err)
	original, err := newOriginal(a, options, verify.Rounding)
	if err != nil {
		return Comparison{}, err
	}
	candidate := Result{Code: b, Language: options.From}
	if _, language, _ := detect(b, options.From); language == WGSL && original.language != WGSL {
		// B is taken to be our own translation, whose new bindings and names depend on A alone.
		options.Level, options.Passes, options.Minify, options.To = LevelNone, nil, false, WGSL
		options.isRetry, options.Verify = true, false
		translation, err := Optimize(a, options)
		if err != nil {
			options.Level = LevelSpeed
			translation, _ = Optimize(a, options) // without one, nothing is taken to have moved
		}
		candidate.MovedBindings, candidate.Renames = translation.MovedBindings, translation.Renames
	}
	return original.compare(&candidate)
}

// An original is a shader that others are compared with.
type original struct {
	module    *spirv.Module
	language  Language
	options   Options
	tolerance verify.Tolerance
}

// newOriginal takes the tolerance that holds unless the options ask for another.
func newOriginal(input []byte, options Options, tolerance verify.Tolerance) (o original, err error) {
	if options.Exact {
		tolerance = verify.Exact
	} else if options.FastMath {
		tolerance = verify.FastMath
	}
	o = original{options: options, tolerance: tolerance}
	o.module, o.language, err = runnable(input, options)
	return o, err
}

// runnable is a shader as valid SPIR-V words. Only WGSL and specializing need a trip through the IR.
func runnable(input []byte, options Options) (*spirv.Module, Language, error) {
	w, err := acquire(input, &options)
	if err != nil {
		return nil, "", err
	}
	defer w.release()
	plain := Options{Level: LevelNone, From: w.from, To: SPIRV, Constants: options.Constants, SkipValidation: options.SkipValidation, Validation: options.Validation}
	plain.Passes = specializing(options.Passes)
	module := &spirv.Module{BoundLimit: options.Validation.MaxIDBound}
	if w.from == WGSL || len(plain.Constants)+len(plain.Passes) > 0 {
		result, err := transform(input, &plain)
		if err == nil {
			err = module.Decode(result.Code)
		}
		return module, w.from, err
	}
	err = w.loadSPIRV(!options.SkipValidation)
	*module, w.binary = w.binary, *module
	return module, w.from, err
}

// compare judges a candidate, and undoes the renames and moves that it reports.
func (o *original) compare(candidate *Result) (Comparison, error) {
	options := o.options
	options.From, options.Constants, options.Passes = candidate.Language, nil, nil
	module, language, err := runnable(candidate.Code, options)
	if err != nil {
		return Comparison{Verdict: Different, Detail: "B is invalid: " + err.Error()}, nil
	}
	how := verify.Options{
		Tolerance: o.tolerance, EntryPoint: options.EntryPoint, Cancelled: options.Cancelled,
		AssumeNoAlias: options.AssumeNoAlias || o.language == WGSL || language == WGSL,
		FlipY:         options.FlipY && (o.language == WGSL) != (language == WGSL),
		UnitPoints:    o.language == WGSL || language == WGSL,
		Renamed:       map[string]string{}, Moved: map[verify.Binding]verify.Binding{},
	}
	for _, rename := range candidate.Renames {
		how.Renamed[rename.From] = rename.To
	}
	for _, moved := range candidate.MovedBindings {
		from := verify.PushConstants
		if moved.From != nil {
			from = verify.Binding{Set: moved.From.Group, Number: moved.From.Binding}
		}
		how.Moved[verify.Binding{Set: moved.To.Group, Number: moved.To.Binding}] = from
	}
	report := verify.Compare(o.module, module, how)
	if options.Cancelled != nil && options.Cancelled() {
		return Comparison{}, NewError(Cancelled, "cancelled")
	}
	return Comparison{Verdict(report.Verdict), report.Detail, report.Steps, report.Inputs}, nil
}
