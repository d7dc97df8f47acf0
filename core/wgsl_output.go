package core

import (
	"errors"
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/minify"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
	wgslwrite "github.com/shaderopt/shaderopt/wgsl/write"
)

// wgslOutput is a workspace's storage for writing WGSL.
type wgslOutput struct {
	writer   wgslwrite.Writer
	minifier minify.Minifier
	code     []byte
	checked  check.Module
}

// writeWGSL fills result.Code, with text that the checker has accepted.
func (w *workspace) writeWGSL(result *Result) (err error) {
	out, program := &w.text, &w.wgsl.reader.Program
	var renames []wgsl.Rename
	if w.from != WGSL {
		if program, renames, err = w.convert(result); err != nil {
			return err
		}
	}
	lower.Fallthroughs(&w.module)
	w.exits.NoBreakInSwitch, w.exits.NoNewContinue = true, true
	w.exits.Run(&w.module)
	out.writer.Compact = w.options.Minify
	if w.keepsBufferViews() {
		out.code = append(out.code[:0], w.source...)
		result.Warnings = append(result.Warnings, Diagnostic{Severity: SeverityWarning,
			Message: NotOptimized + "the views of a buffer without a size decide its binding's minimum size"})
	} else {
		out.code = out.writer.Write(out.code[:0], &w.module, program)
		renames = wgsl.Compose(renames, out.writer.Renames)
	}
	if err = out.check(program.Filters); err != nil && w.options.isRetry && w.mayCopyInput() {
		out.code, renames, result.Stats.TokensOnly = append(out.code[:0], w.source...), nil, true
		err = out.check(program.Filters)
	}
	if err != nil {
		return err
	}
	if w.options.Minify {
		if renames, err = w.minify(renames, &result.Stats); err != nil {
			return err
		}
	}
	for _, rename := range renames {
		result.Renames = append(result.Renames, Rename{strings.Clone(rename.From), rename.To})
	}
	result.Code = slices.Clone(out.code)
	return nil
}

// mayCopyInput reports whether the input's own tokens are a correct result.
func (w *workspace) mayCopyInput() bool {
	return w.from == WGSL && len(w.options.Constants) == 0 && w.options.EntryPoint == ""
}

// minify replaces the output by its shortest text, or by that of the input, and follows the renames through.
func (w *workspace) minify(earlier []wgsl.Rename, stats *Stats) ([]wgsl.Rename, error) {
	out, o := &w.text, &w.options
	var renames []wgsl.Rename
	out.code, renames = out.minifier.Append(out.code[:0], &out.checked, o.KeepNames)
	if err := out.check(wgsl.Filters{}); err != nil {
		return nil, err
	}
	renames = wgsl.Compose(earlier, renames)

	// Passes that the user chose are given up only if the result would be longer than the input.
	chosePasses := len(w.pipeline) > 1 && !slices.Equal(w.pipeline, []string{PassSize, passStripDebug})
	if !w.mayCopyInput() || chosePasses && len(out.code) <= len(w.source) {
		return renames, nil
	}
	tokens, tokenRenames := out.minifier.Append(nil, &w.wgsl.checked, o.KeepNames)
	if len(tokens) > len(w.source) || len(tokens) < len(out.code) && out.checked.Check(string(tokens)) != nil {
		tokens, tokenRenames = w.source, nil
	}
	if len(tokens) < len(out.code) {
		out.code, renames, stats.TokensOnly = append(out.code[:0], tokens...), tokenRenames, true
	}
	return renames, nil
}

// check gives the browser's verdict on the output. Passes keep derivatives where they are defined, but WGSL's
// coarser analysis may no longer see that; then it is turned off.
func (out *wgslOutput) check(filters wgsl.Filters) error {
	for {
		e, failed := errors.AsType[*syntax.Error](out.checked.Check(string(out.code)))
		if !failed {
			return nil
		}
		builtin, _, _ := strings.Cut(string(out.code[e.Offset:]), "(")
		rule, filterable := check.BuiltinNamed(builtin).UniformityRule()
		if !filterable || filters[rule] != wgsl.Error {
			at := textDiagnostic(out.code, e.Offset, e.Length, SeverityError, "")
			return rejectedOutput(e.Message + ", in `" + strings.TrimSpace(at.Source) + "`")
		}
		var added wgsl.Filters
		added[rule], filters[rule] = wgsl.Off, wgsl.Off
		out.code = slices.Insert(out.code, 0, added.AppendDirectives(nil)...)
	}
}

// rejectedOutput is why a browser would not accept the WGSL that was written.
type rejectedOutput string

func (r rejectedOutput) Error() string { return "a browser would reject the result: " + string(r) }

// retry gives up something, with a warning. WGSL is written without any pass: inlining can go past the limits
// on nesting, and a name that must stay can hide a built-in that the passes or the writer need. SPIR-V gets
// read-only buffers, since a barrier may not depend on any other.
func (r rejectedOutput) retry(input []byte, options Options) (Result, error) {
	warning := "storage buffers that are never written are declared read-only; otherwise "
	if _, from, _ := detect(input, options.From); from == WGSL {
		warning, options.Level, options.Passes = NotOptimized, LevelNone, specializing(options.Passes)
	}
	options.isRetry = true
	result, err := transform(input, &options)
	result.Warnings = append(result.Warnings, Diagnostic{Severity: SeverityWarning, Message: warning + r.Error()})
	return result, err
}

// NotOptimized starts the warning about WGSL that had to be written without any pass.
const NotOptimized = "not optimized: "
