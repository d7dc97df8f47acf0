package core

import (
	"errors"
	"slices"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/asm"
	"github.com/shaderopt/shaderopt/spirv/val"
)

// Validate checks a shader: SPIR-V by the rules that options.Validation chooses, and WGSL as a browser would.
func Validate(input []byte, options Options) error {
	_, err := Diagnose(input, options)
	return err
}

// Diagnose is [Validate] that also returns the warnings about a valid shader.
func Diagnose(input []byte, options Options) (warnings []Diagnostic, err error) {
	defer guard(&err)
	w, err := acquire(input, &options)
	if err != nil {
		return nil, err
	}
	defer w.release()
	if err := w.front.check(w); err != nil {
		return nil, err
	}
	return w.front.warnings(w), nil
}

func (v *Validation) env() (val.Env, error) {
	env, ok := val.ParseEnv(v.TargetEnv)
	if !ok {
		return env, NewError(BadUsage, "unknown target environment "+v.TargetEnv+"; use one such as vulkan1.3 or spv1.5")
	}
	return env, nil
}

// checkTarget refuses an environment that is unknown, or too old for what WGSL translates to.
func (w *workspace) checkTarget(to Language) error {
	v := &w.options.Validation
	env, err := v.env()
	if version := env.Version(); w.from == WGSL && to != WGSL && version != 0 && version < spirv.Version(3) {
		return NewError(BadUsage, "WGSL translates to SPIR-V 1.3, which is too new for "+v.TargetEnv)
	}
	return err
}

// validate checks w.binary.
func (w *workspace) validate() error {
	rules, err := w.rules()
	if err != nil {
		return err
	}
	return w.validator.Validate(&w.binary, rules)
}

// validateResult checks the output in w.binary by the input's rules, except that legalization must have done its work.
func (w *workspace) validateResult() error {
	rules, err := w.rules()
	if err != nil {
		return err
	}
	legalizes := slices.Contains(w.options.Passes, passLegalizeHLSL)
	if legalizes {
		rules.BeforeHLSLLegalization = false
	}
	fault, isInvalid := errors.AsType[*spirv.Error](w.validator.Validate(&w.binary, rules))
	switch {
	case !isInvalid:
		return nil
	case val.PassesLimit(fault):
		return NewError(BadInput, "the result would be too large for SPIR-V: "+fault.Message+"; try -Os or -O0")
	case legalizes && w.validate() == nil:
		return NewError(BadInput, "the shader cannot be legalized: in the result, "+fault.Message)
	}
	return internalError("the result is not valid SPIR-V: " + fault.Message)
}

func (w *workspace) rules() (val.Options, error) {
	v := &w.options.Validation
	env, err := v.env()
	return val.Options{
		Env: env, RelaxBlockLayout: v.RelaxBlockLayout, UniformBufferStandardLayout: v.UniformBufferStandard,
		ScalarBlockLayout: v.ScalarBlockLayout, WorkgroupScalarBlockLayout: v.WorkgroupScalarBlockLayout,
		SkipBlockLayout:  v.SkipBlockLayout,
		RelaxStructStore: v.RelaxStructStore, RelaxLogicalPointer: v.RelaxLogicalPointer,
		AllowOffsetTextureOperand: v.AllowOffsetTextureOperand,
		BeforeHLSLLegalization:    v.BeforeHLSLLegalization || slices.Contains(w.options.Passes, passLegalizeHLSL),
	}, err
}

// locate moves an error in assembled words to its place in the text.
func (w *workspace) locate(err error) error {
	if fault, ok := errors.AsType[*spirv.Error](err); ok && w.from == Assembly {
		return w.assemblyError(asm.Locate(w.source, fault))
	}
	return err
}
