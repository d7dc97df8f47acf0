package core

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/reflect"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
)

// A frontEnd reads one language into a workspace.
type frontEnd interface {
	// check fills w.binary or w.wgsl.checked with a valid shader.
	check(w *workspace) error
	// warnings and reflect describe the shader that has been checked.
	warnings(w *workspace) []Diagnostic
	reflect(w *workspace) (Reflection, error)
	// checkedWGSL returns that shader if it is WGSL, and otherwise nil.
	checkedWGSL(w *workspace) *check.Module

	// read fills w.module, for the language result.Language.
	read(w *workspace, result *Result) error
	// validateModule checks what a pass has made of w.module by the language's own rules.
	validateModule(w *workspace) error
	// checkSpecialized checks w.module after passes have changed its specialization constants.
	checkSpecialized(w *workspace) error
	// wgslForm puts w.module in the WGSL form.
	wgslForm(w *workspace, result *Result) (*wgsl.Program, []wgsl.Rename, error)

	// constantKind is what the language calls a constant that a pipeline can set.
	constantKind() string
}

// A backEnd writes a workspace's module in one language.
type backEnd interface {
	target() target.Target
	// write fills result.Code.
	write(w *workspace, result *Result) error
}

func (l Language) frontEnd() frontEnd {
	if l == WGSL {
		return wgslEnd{}
	}
	return spirvEnd{}
}

func (l Language) backEnd() backEnd {
	if l == WGSL {
		return wgslEnd{}
	}
	return spirvEnd{}
}

// spirvEnd reads and writes SPIR-V, as words or as assembly text.
type spirvEnd struct{}

func (spirvEnd) check(w *workspace) error                 { return w.loadSPIRV(true) }
func (spirvEnd) warnings(*workspace) []Diagnostic         { return nil }
func (spirvEnd) reflect(w *workspace) (Reflection, error) { return reflect.SPIRV(&w.binary) }
func (spirvEnd) checkedWGSL(*workspace) *check.Module     { return nil }
func (spirvEnd) validateModule(w *workspace) error        { return w.validateModule() }
func (spirvEnd) checkSpecialized(w *workspace) error      { return w.checkConstants() }
func (spirvEnd) constantKind() string                     { return "specialization constant" }
func (spirvEnd) target() target.Target                    { return target.SPIRV }

func (spirvEnd) read(w *workspace, result *Result) error {
	translates := result.Language == WGSL
	w.reader.SkipNames = slices.Contains(w.pipeline, passStripDebug) && !translates && !w.options.hasValues()
	err := w.readSPIRV()
	result.Stats.Fallbacks = w.reader.Carried
	if err == nil && translates {
		w.planConversion()
	}
	return err
}

func (spirvEnd) wgslForm(w *workspace, result *Result) (*wgsl.Program, []wgsl.Rename, error) {
	return w.convert(result)
}

func (spirvEnd) write(w *workspace, result *Result) (err error) {
	result.Code, err = w.writeSPIRV(result.Language)
	return err
}

// wgslEnd reads and writes WGSL.
type wgslEnd struct{}

func (wgslEnd) warnings(w *workspace) []Diagnostic       { return w.wgslDiagnostics() }
func (wgslEnd) reflect(w *workspace) (Reflection, error) { return reflect.WGSL(&w.wgsl.checked) }
func (wgslEnd) checkedWGSL(w *workspace) *check.Module   { return &w.wgsl.checked }
func (wgslEnd) validateModule(*workspace) error          { return nil }
func (wgslEnd) checkSpecialized(*workspace) error        { return nil }
func (wgslEnd) constantKind() string                     { return "override" }
func (wgslEnd) target() target.Target                    { return target.WGSL }

func (wgslEnd) check(w *workspace) error {
	if w.options.hasValues() { // a name may be that of a uniform
		return w.readWGSL(WGSL)
	}
	return w.checkWGSL()
}

func (wgslEnd) read(w *workspace, result *Result) error {
	err := w.readWGSL(result.Language)
	if err == nil {
		result.Warnings = w.wgslDiagnostics()
	}
	return err
}

func (wgslEnd) wgslForm(w *workspace, _ *Result) (*wgsl.Program, []wgsl.Rename, error) {
	return &w.wgsl.reader.Program, nil, nil
}

func (wgslEnd) write(w *workspace, result *Result) error {
	if len(w.optimizer.Finishers) > 0 {
		return NewError(BadUsage, "the passes on ids, opcodes and capabilities need SPIR-V as the output")
	}
	return w.writeWGSL(result)
}
