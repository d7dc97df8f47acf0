package core

import (
	"errors"

	"github.com/shaderopt/shaderopt/opt/lower"
)

// This file holds the second tries at WGSL that a browser would refuse.

// rejectedOutput is why a browser would not accept the WGSL that was written.
type rejectedOutput string

func (r rejectedOutput) Error() string { return "a browser would reject the result: " + string(r) }

// transformWithRetries is transform, with as many tries as it takes.
func transformWithRetries(input []byte, options *Options) (Result, error) {
	if options.translates(input) {
		return translate(input, options)
	}
	result, err := transformUncrowded(input, options)
	if rejected, ok := errors.AsType[rejectedOutput](err); ok {
		return rejected.retry(input, *options)
	}
	return result, err
}

// retry writes WGSL without any pass, and with a warning. Inlining can go past the limits on nesting, and a name
// that must stay can hide a built-in that the passes or the writer need.
func (r rejectedOutput) retry(input []byte, options Options) (Result, error) {
	options.Level, options.Passes = LevelNone, specializing(options.Passes)
	options.isRetry = true
	result, err := transform(input, &options)
	result.Stats.Retries++
	result.warn(NotOptimized + r.Error())
	return result, err
}

func transformUncrowded(input []byte, options *Options) (Result, error) {
	result, err := transform(input, options)
	if crowded, ok := errors.AsType[*crowdedOutput](err); ok {
		return crowded.retry(result, input, *options)
	}
	return result, err
}

// crowdedOutput says that the variables of a function pass WGSL's limit, although the writer has shared
// those that it could. It comes with a complete result, which Chromium and Firefox would accept.
type crowdedOutput struct{ isTranslation bool }

func (*crowdedOutput) Error() string { return "a function has more than 8,192 bytes of variables" }

// isCrowded reports whether the output passes the limit on a function's variables, and the input may not have.
func (w *workspace) isCrowded() bool {
	input := w.front.checkedWGSL(w)
	return !w.text.checked.KeepsVariableLimit() && (input == nil || input.KeepsVariableLimit())
}

// retry runs the same passes again, but lets them bring fewer variables together: first no large ones, then none.
func (c *crowdedOutput) retry(first Result, input []byte, options Options) (Result, error) {
	const large = 64
	for _, scalars := range [...]int{large, 1} {
		options.keepApart = scalars
		result, err := transform(input, &options)
		if _, isCrowded := errors.AsType[*crowdedOutput](err); !isCrowded {
			return result, err
		}
	}
	if c.isTranslation {
		return first, nil // its own functions are past the limit
	}
	return Result{}, rejectedOutput(c.Error())
}

func (w *workspace) keepApart() {
	if w.options.keepApart > 0 {
		lower.KeepApart(&w.module, w.options.keepApart)
	}
}
