//go:build !lean

package core

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/verify"
)

// verifyResult is Optimize's last step under [Options.Verify]. A difference is an error that names
// the guilty pass, and a comparison that had to be skipped is a warning.
func verifyResult(input []byte, options Options, result *Result) error {
	input, err := skipDeliberateChanges(input, &options, result)
	if err != nil {
		return err
	}
	original, err := newOriginal(input, options, verify.BuiltIns)
	if err != nil {
		return err
	}
	comparison, err := original.compare(result)
	switch {
	case err != nil || comparison.Verdict == Same:
		return err
	case comparison.Verdict == Skipped:
		result.Warnings = append(result.Warnings, Diagnostic{Severity: SeverityWarning, Message: NotVerified + comparison.Detail})
		return nil
	}
	return changedBehaviour(original.blame(input)+" changed the shader's", comparison)
}

func changedBehaviour(culprit string, comparison Comparison) error {
	failure := internalError(culprit + " behaviour (A is the input, B the result): " + comparison.Detail)
	for _, line := range comparison.Inputs {
		failure.Diagnostics = append(failure.Diagnostics, Diagnostic{Severity: SeverityInfo, Message: line})
	}
	return failure
}

// skipDeliberateChanges returns the shader after the last pass that changes it on purpose, and leaves the later passes in options.
func skipDeliberateChanges(input []byte, options *Options, result *Result) ([]byte, error) {
	pipeline := options.AppendPipeline(nil)
	for i, pass := range slices.Backward(pipeline) {
		if name, _, _ := strings.Cut(pass, "="); opt.ChangesOnPurpose(name) {
			message := NotVerified + "the passes up to " + name + ", which changes the shader on purpose"
			result.Warnings = append(result.Warnings, Diagnostic{Severity: SeverityWarning, Message: message})
			before := *options
			before.Level, before.Passes, before.To = LevelNone, pipeline[:i+1], ""
			options.Level = LevelNone
			options.Passes = pipeline[i+1:]
			options.Constants = nil
			options.Expect = nil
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
		partial.passLimit = count
		if count == 0 {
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
