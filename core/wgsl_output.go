package core

import (
	"bytes"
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

// NotOptimized starts the warning about WGSL that had to be written without any pass.
const NotOptimized = "not optimized: "

// wgslOutput is a workspace's storage for writing WGSL.
type wgslOutput struct {
	counted  lower.CountedLoops
	writer   wgslwrite.Writer
	minifier minify.Minifier
	code     []byte
	renames  []wgsl.Rename
	checked  check.Module
}

// writeWGSL fills result.Code, with text that the checker has accepted.
func (w *workspace) writeWGSL(result *Result) (err error) {
	out, program := &w.text, &w.wgsl.reader.Program
	out.renames = nil
	if w.from != WGSL {
		program, out.renames, err = w.convert(result)
		if err != nil {
			return err
		}
	}
	if w.keepsBufferViews() {
		w.copyInput(result)
		result.warn(NotOptimized + "the views of a buffer without a size decide its binding's minimum size")
	} else {
		w.print(program, result)
	}
	err = out.check(program.Filters, result)
	if w.options.isRetry && w.mayCopyInput() && (err != nil || w.isCrowded()) {
		w.copyInput(result)
		result.Stats.TokensOnly = true
		err = out.check(program.Filters, result)
	}
	if err != nil {
		return err
	}
	isCrowded := w.isCrowded()
	w.checkKeptNames(result)
	if w.options.Minify {
		if err := w.minify(result); err != nil {
			return err
		}
	}
	for _, rename := range out.renames {
		result.Renames = append(result.Renames, Rename{strings.Clone(rename.From), rename.To})
	}
	result.Code = w.withLicences(out.code)
	if isCrowded && !w.options.isRetry {
		return &crowdedOutput{from: w.from}
	}
	return nil
}

func (r *Result) warn(message string) {
	r.Warnings = append(r.Warnings, Diagnostic{Severity: SeverityWarning, Message: message})
}

// print lowers the module to what WGSL can express, and writes its text.
func (w *workspace) print(program *wgsl.Program, result *Result) {
	out, m := &w.text, &w.module
	if w.from != WGSL {
		lower.SplitTables(m, wgsl.MaxConstructorParts)
	}
	lower.Fallthroughs(m)
	// Counting trips takes more text, and built-ins that a library may not be able to mention.
	out.counted.CountTrips, out.counted.PreferOwn = !w.asksForSizeAlone(), program.Library
	out.counted.Run(m, wgsl.OpCounter)
	w.exits.NoBreakInSwitch, w.exits.NoNewContinue = true, true
	w.exits.Run(m)

	out.writer.Compact = w.options.Minify
	out.code = out.writer.Write(out.code[:0], m, program)
	out.renames = wgsl.Compose(out.renames, out.writer.Renames)
	for _, kept := range out.writer.Unchanged {
		result.Remarks = slices.DeleteFunc(result.Remarks, func(r Remark) bool { return r.Function == kept.Function })
		result.warn(NotOptimized + "the function " + kept.Function + " would need '" + kept.Needs +
			"', which the library does not mention and other code may declare")
	}
}

// mayCopyInput reports whether the input's own tokens are a correct result.
func (w *workspace) mayCopyInput() bool {
	return w.from == WGSL && len(w.options.Constants) == 0 && w.options.EntryPoint == ""
}

// copyInput makes the input the output. What the passes did is then not in the result.
func (w *workspace) copyInput(result *Result) {
	w.text.code, w.text.renames = append(w.text.code[:0], w.source...), nil
	result.forgetPasses()
}

// forgetPasses takes back what has been said about a text that is not the result after all.
func (r *Result) forgetPasses() {
	r.Remarks, r.Stats.AddedFilters = nil, 0
	r.Warnings = slices.DeleteFunc(r.Warnings, func(d Diagnostic) bool { return strings.HasPrefix(d.Message, addedFilter) })
}

// asksForSizeAlone reports whether the user wants the shortest text, and has named no pass that works for anything else.
func (w *workspace) asksForSizeAlone() bool {
	servesMore := func(pass string) bool { return pass != PassSize && pass != passStripDebug }
	return w.options.Minify && !slices.ContainsFunc(w.pipeline, servesMore)
}

// minify replaces the output by its shortest text, or by that of the input, and follows the renames through.
func (w *workspace) minify(result *Result) error {
	out, keep := &w.text, w.options.KeepNames
	var renames []wgsl.Rename
	out.code, renames = out.minifier.Append(out.code[:0], &out.checked, keep)
	out.renames = wgsl.Compose(out.renames, renames)
	if err := out.check(wgsl.Filters{}, result); err != nil {
		return err
	}
	if !w.mayCopyInput() || !w.asksForSizeAlone() || w.specializesUniforms() {
		return nil
	}

	tokens, renames := out.minifier.Append(nil, &w.wgsl.checked, keep)
	length := len(w.withLicences(tokens))
	if length > len(w.source) || len(tokens) < len(out.code) && out.checked.Check(string(tokens)) != nil {
		tokens, renames, length = w.source, nil, len(w.source)
	}
	if length < len(w.withLicences(out.code)) {
		out.code, out.renames = append(out.code[:0], tokens...), renames
		result.Stats.TokensOnly = true
		result.forgetPasses()
	}
	return nil
}

// withLicences returns a copy of some code that starts with the input's licence comments, unless it has them already.
func (w *workspace) withLicences(code []byte) (text []byte) {
	if w.from != WGSL || bytes.Equal(code, w.source) {
		return slices.Clone(code)
	}
	for _, licence := range w.wgsl.checked.Licences {
		text = append(text, strings.ReplaceAll(licence, "\r\n", "\n")...)
		if !w.options.Minify {
			text = append(text, '\n')
		}
	}
	return append(text, code...)
}

// checkKeptNames warns about each name to keep that the output, before it is minified, does not declare.
func (w *workspace) checkKeptNames(result *Result) {
	for _, name := range w.options.KeepNames {
		switch {
		case name == "" || name == minify.KeepInterface || w.text.checked.Declares(name):
		case w.from == WGSL && w.wgsl.checked.Declares(name):
			result.warn("--keep-names: '" + name + "' is unused or has been inlined, and so may be gone")
		default:
			result.warn("--keep-names: the shader has no declaration, member or parameter named '" + name + "'")
		}
	}
}

const addedFilter = "the result passes the uniformity analysis only with "

// check gives the browser's verdict on the output. Passes keep derivatives where they are defined, but WGSL's
// coarser analysis may no longer see that; then it is turned off.
func (out *wgslOutput) check(filters wgsl.Filters, result *Result) error {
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
		result.Stats.AddedFilters++
		result.warn(addedFilter + "diagnostic(off, " + wgsl.RuleNames[rule] + "), which has been added")
	}
}
