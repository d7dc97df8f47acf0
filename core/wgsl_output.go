package core

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/reflect"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/minify"
	"github.com/shaderopt/shaderopt/wgsl/piece"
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
	piece    piece.Minifier
	code     []byte
	marks    []wgsl.Mark // from code to the input, under Options.SourceMap
	renames  []wgsl.Rename
	checked  check.Module
}

// writeWGSL fills result.Code, with text that the checker has accepted.
func (w *workspace) writeWGSL(result *Result) error {
	out, input := &w.text, w.front.checkedWGSL(w)
	out.writer.WantsMarks, out.minifier.WantsMarks = w.options.SourceMap, w.options.SourceMap
	out.checked.IsJoined = input != nil && input.IsJoined
	program, renames, err := w.front.wgslForm(w, result)
	if err != nil {
		return err
	}
	out.renames = renames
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
	if w.options.SourceMap {
		out.marks = markDeclarations(out.marks, &w.wgsl.checked, &out.checked, out.renames)
	}
	result.RequiredFeatures, result.RequiredLimits = reflect.Requirements(&out.checked)
	isCrowded := w.isCrowded()
	w.checkKeptNames(result)
	if w.options.Minify && !w.options.minifiesLater {
		if err := w.minify(result); err != nil {
			return err
		}
	}
	for _, rename := range out.renames {
		result.Renames = append(result.Renames, Rename{strings.Clone(rename.From), rename.To})
	}
	result.Code = w.withHeader(out.code)
	if w.options.SourceMap {
		wgsl.ShiftMarks(out.marks, len(result.Code)-len(out.code))
		result.SourceMap = newSourceMap(w.wgsl.checked.Source, string(result.Code), out.marks)
	}
	if isCrowded && !w.options.isRetry {
		return &crowdedOutput{isTranslation: input == nil}
	}
	return nil
}

func (r *Result) warn(message string) {
	r.Warnings = append(r.Warnings, Diagnostic{Severity: SeverityWarning, Message: message})
}

// print lowers the module to what WGSL can express, and writes its text.
func (w *workspace) print(program *wgsl.Program, result *Result) {
	out, m := &w.text, &w.module
	lower.Fallthroughs(m)
	lower.NestedMatrices(m)
	// Counting trips takes more text, and built-ins that a library may not be able to mention.
	out.counted.CountTrips, out.counted.PreferOwn = !w.asksForSizeAlone(), program.Library
	out.counted.Run(m, wgsl.OpCounter)
	w.exits.NoBreakInSwitch, w.exits.NoNewContinue = true, true
	w.exits.Run(m)

	out.writer.Compact = w.options.Minify
	out.code = out.writer.Write(out.code[:0], m, program)
	out.renames = wgsl.Compose(out.renames, out.writer.Renames)
	out.marks = out.writer.Marks
	for _, kept := range out.writer.Unchanged {
		result.Remarks = slices.DeleteFunc(result.Remarks, func(r Remark) bool { return r.Function == kept.Function })
		result.warn(NotOptimized + "the function " + kept.Function + " would need '" + kept.Needs +
			"', which the library does not mention and other code may declare")
	}
}

// mayCopyInput reports whether the input's own tokens are a correct result.
func (w *workspace) mayCopyInput() bool {
	return w.front.checkedWGSL(w) != nil && len(w.options.Constants) == 0 && w.options.EntryPoint == ""
}

// copyInput makes the input the output. What the passes did is then not in the result.
func (w *workspace) copyInput(result *Result) {
	w.text.code = append(w.text.code[:0], w.source...)
	w.text.renames = nil
	w.text.marks = w.inputMarks()
	result.forgetPasses()
}

// inputMarks are those of an output that is the input.
func (w *workspace) inputMarks() []wgsl.Mark {
	if !w.options.SourceMap {
		return nil
	}
	return markTokens(&w.wgsl.checked.Tree)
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
	out.marks = wgsl.ComposeMarks(out.marks, out.minifier.Marks)
	if err := out.check(wgsl.Filters{}, result); err != nil {
		return err
	}
	if w.mayCopyInput() && w.asksForSizeAlone() && !w.specializesUniforms() {
		w.preferShorterInput(result)
	}
	return nil
}

// preferShorterInput makes the input's own tokens the output if they are shorter: minified, or else as they stand.
func (w *workspace) preferShorterInput(result *Result) {
	out := &w.text
	tokens, renames := out.minifier.Append(nil, &w.wgsl.checked, w.options.KeepNames)
	marks := out.minifier.Marks
	length := len(w.withHeader(tokens))
	isRefused := len(tokens) < len(out.code) && out.checked.Check(string(tokens)) != nil
	if length > len(w.source) || isRefused {
		tokens, renames = w.source, nil
		marks = w.inputMarks()
		length = len(w.source)
	}
	if length < len(w.withHeader(out.code)) {
		out.code = append(out.code[:0], tokens...)
		out.renames, out.marks = renames, marks
		result.Stats.TokensOnly = true
		result.forgetPasses()
	}
}

// withHeader returns a copy of some code that starts with the input's licence comments, unless it has them already.
func (w *workspace) withHeader(code []byte) (text []byte) {
	if w.front.checkedWGSL(w) == nil || bytes.Equal(code, w.source) {
		return slices.Clone(code)
	}
	// The text before this one may end in a line comment. Where the input survives that, so must the output.
	input := &w.wgsl.checked
	if input.IsJoined && syntax.EndOfLine(input.Source, 0) < int(input.Tokens[0].Start) {
		text = append(text, '\n')
	}
	for _, licence := range input.Licences {
		text = append(text, strings.ReplaceAll(licence, "\r\n", "\n")...)
		if !w.options.Minify {
			text = append(text, '\n')
		}
	}
	return append(text, code...)
}

// checkKeptNames warns about each name to keep that the output, before it is minified, does not declare.
func (w *workspace) checkKeptNames(result *Result) {
	input := w.front.checkedWGSL(w)
	for _, name := range w.options.KeepNames {
		switch {
		case name == "" || name == minify.KeepInterface || name == minify.KeepModule || w.text.checked.Declares(name):
		case input != nil && input.Declares(name):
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
		// A directive must come first, which it cannot in text that is joined to other text.
		if !filterable || filters[rule] != wgsl.Error || out.checked.IsJoined {
			at := textDiagnostic(out.code, e.Offset, e.Length, SeverityError, "")
			return rejectedOutput(e.Message + ", in `" + strings.TrimSpace(at.Source) + "`")
		}
		var added wgsl.Filters
		added[rule], filters[rule] = wgsl.Off, wgsl.Off
		directive := added.AppendDirectives(nil)
		out.code = slices.Insert(out.code, 0, directive...)
		wgsl.ShiftMarks(out.marks, len(directive))
		result.Stats.AddedFilters++
		result.warn(addedFilter + "diagnostic(off, " + wgsl.RuleNames[rule] + "), which has been added")
	}
}
