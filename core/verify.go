//go:build !lean

package core

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/verify"
)

// Verify runs two shaders, in any of the languages, on the same seeded inputs and says whether b can
// replace a. If b is invalid they are different; if a is, that is an error. options.Constants are
// pinned in a.
func Verify(a, b []byte, options Options) (comparison Comparison, err error) {
	defer guard(&err)
	tolerance := verify.Rounding
	if options.FastMath {
		tolerance = verify.FastMath
	}
	original, err := newOriginal(a, options, tolerance)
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

func newOriginal(input []byte, options Options, tolerance verify.Tolerance) (o original, err error) {
	if o = (original{options: options, tolerance: tolerance}); options.Exact {
		o.tolerance = verify.Exact
	}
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
	if err = w.decode(); err == nil && !options.SkipValidation {
		err = w.validate()
	}
	err = w.locate(err)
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

// verifyResult is Optimize's last step under [Options.Verify]. A difference is an error that names
// the guilty pass, and a comparison that had to be skipped is a warning.
func verifyResult(input []byte, options Options, result *Result) error {
	tolerance := verify.BuiltIns
	if options.FastMath {
		tolerance = verify.FastMath
	}
	input, err := skipDeliberateChanges(input, &options, result)
	if err != nil {
		return err
	}
	var comparison Comparison
	original, err := newOriginal(input, options, tolerance)
	if err == nil {
		comparison, err = original.compare(result)
	} else if refusal := AsError(err); refusal.Kind == BadInput { // valid WGSL that has no form in SPIR-V
		comparison, err = Comparison{Verdict: Skipped, Detail: refusal.Diagnostics[0].Message}, nil
	}
	switch {
	case err != nil || comparison.Verdict == Same:
		return err
	case comparison.Verdict == Skipped:
		result.Warnings = append(result.Warnings, Diagnostic{Severity: SeverityWarning, Message: NotVerified + comparison.Detail})
		return nil
	}
	failure := internalError(original.blame(input) + " changed the shader's behaviour (A is the input, B the result): " + comparison.Detail)
	for _, line := range comparison.Inputs {
		failure.Diagnostics = append(failure.Diagnostics, Diagnostic{Severity: SeverityInfo, Message: line})
	}
	return failure
}

// deliberateChanges are the passes whose purpose is to change bindings, precision or behaviour.
var deliberateChanges = []string{
	"resolve-binding-conflicts", "switch-descriptorset", "convert-relaxed-to-half", "loop-to-selection",
	"descriptor-scalar-replacement", "descriptor-array-scalar-replacement", "descriptor-composite-scalar-replacement",
}

// skipDeliberateChanges returns the shader after the last such pass, and leaves the later passes in options.
func skipDeliberateChanges(input []byte, options *Options, result *Result) ([]byte, error) {
	pipeline := options.AppendPipeline(nil)
	for i, pass := range slices.Backward(pipeline) {
		if name, _, _ := strings.Cut(pass, "="); slices.Contains(deliberateChanges, name) {
			message := NotVerified + "the passes up to " + name + ", which changes the shader on purpose"
			result.Warnings = append(result.Warnings, Diagnostic{Severity: SeverityWarning, Message: message})
			before := *options
			before.Level, before.Passes, before.To = LevelNone, pipeline[:i+1], ""
			options.Level, options.Passes, options.Constants = LevelNone, pipeline[i+1:], nil
			changed, err := transform(input, &before)
			return changed.Code, err
		}
	}
	return input, nil
}

// blame bisects the pipeline for a pass before which the result is right and after which it is wrong.
func (o *original) blame(input []byte) string {
	options := o.options
	options.PrintAll, options.TimeReport = false, true
	whole, _ := transform(input, &options) // it has succeeded before
	count := sort.Search(len(whole.Trace), func(count int) bool {
		partial := options
		if partial.passLimit = count; count == 0 {
			partial.Level, partial.Passes = LevelNone, specializing(options.Passes)
		}
		result, err := transform(input, &partial)
		if err != nil {
			return false
		}
		comparison, _ := o.compare(&result)
		return comparison.Verdict == Different
	})
	if count == 0 {
		return "reading or writing"
	}
	return "the pass " + whole.Trace[count-1].Pass + " (step " + strconv.Itoa(count) + " of " + strconv.Itoa(len(whole.Trace)) + ")"
}
