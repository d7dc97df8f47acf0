package core

import (
	"errors"
	"slices"
	"strconv"

	"github.com/shaderopt/shaderopt/internal/base/order"
	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/minify"
	wgslread "github.com/shaderopt/shaderopt/wgsl/read"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// wgslInput is a workspace's storage for reading WGSL.
type wgslInput struct {
	checked check.Module
	reader  wgslread.Reader
}

// checkWGSL fills w.wgsl.checked, with the overrides pinned.
func (w *workspace) checkWGSL() error {
	m := &w.wgsl.checked
	m.Pins, m.IsJoined, m.ReportsAll = w.options.Constants, false, true
	err := m.Check(string(w.source))
	if len(m.Errors) > 0 {
		return &Error{BadInput, w.wgslDiagnostics()}
	}
	return w.wgslError(err)
}

// wgslDiagnostics lists the errors of the input in the order of the source, or if it has none, its warnings.
func (w *workspace) wgslDiagnostics() (list []Diagnostic) {
	m := &w.wgsl.checked
	for _, e := range m.Errors {
		list = append(list, textDiagnostic(w.source, e.Offset, e.Length, SeverityError, e.Message))
	}
	if len(list) == 0 {
		for _, e := range m.Warnings {
			list = append(list, textDiagnostic(w.source, e.Offset, e.Length, Severity(wgsl.SeverityNames[e.Severity]), e.Message))
		}
	}
	order.Stable(list, func(a, b Diagnostic) int { return a.Offset - b.Offset })
	return slices.Compact(list)
}

// readWGSL fills w.module: for Vulkan if it will be written as SPIR-V, and otherwise in the WGSL form.
func (w *workspace) readWGSL(to Language) error {
	if len(w.source) > MaxWGSLBytes {
		return NewError(BadInput, "the source is larger than the limit of "+strconv.Itoa(MaxWGSLBytes>>20)+" MiB for optimizing WGSL")
	}
	if err := w.checkWGSL(); err != nil {
		return err
	}
	o := &w.options
	w.wgsl.checked.IsJoined = to == WGSL && o.EntryPoint == "" && slices.Contains(o.KeepNames, minify.KeepModule)
	o.PreserveBindings, o.PreserveInterface, o.PreserveSpecConstants = true, true, true
	options := wgslread.Options{
		EntryPoint: o.EntryPoint, LocalNames: !slices.Contains(w.pipeline, passStripDebug) || len(o.KeepNames) > 0,
		KeepNames: o.KeepNames,
		Dialect:   ir.WGSL, FlipY: o.FlipY, MayLoseIDs: o.isComparing, HidesDefaults: o.isExamining,
		StandardLayout: o.Validation.UniformBufferStandard || o.Validation.ScalarBlockLayout,
	}
	if to == SPIRV || to == Assembly {
		options.Dialect = ir.SPIRV
	}
	var err error
	if o.hasValues() {
		err = w.readWithUniforms(options)
	} else {
		err = w.wgslError(w.wgsl.reader.Read(&w.module, &w.wgsl.checked, options))
	}
	if err == nil && options.Dialect == ir.SPIRV {
		lower.Total(&w.module)
	}
	return err
}

// keepsBufferViews reports whether the output must have the input's own code. The IR turns a buffer into
// an array of words, for which `layout: 'auto'` derives another minimum size unless the buffer has one.
func (w *workspace) keepsBufferViews() bool {
	m := &w.wgsl.checked
	return w.mayCopyInput() && m.UsesBuffers &&
		slices.ContainsFunc(m.Symbols[:m.Globals], func(s check.Symbol) bool {
			return s.Space == check.Storage && m.Types[s.Type].Kind == check.Buffer && m.Types[s.Type].Count == 0
		})
}

// wgslError gives an error of the front end its line and column. One that has no place is about an option.
func (w *workspace) wgslError(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*syntax.Error](err); ok {
		return textError(w.source, e.Offset, e.Length, e.Message)
	}
	return NewError(BadUsage, err.Error())
}
