package core

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/specialize"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// specialize applies Options.EntryPoint and Options.Constants to a module that was SPIR-V, and finds the named uniforms.
func (w *workspace) specialize() error {
	o, m := &w.options, &w.module
	if err := w.takeDrawParameters(); err != nil {
		return err
	}
	var variables []ir.ID
	constants := map[string]string{}
	if o.hasValues() {
		variables = specialize.Uniforms(m) // also those of other entry points
		for name, value := range o.Constants {
			if specialize.HasConstant(m, name) {
				constants[name] = value
			}
		}
	}
	if o.EntryPoint != "" {
		if err := specialize.EntryPoint(&w.module, o.EntryPoint); err != nil {
			return NewError(BadUsage, err.Error())
		}
	}
	if len(constants) > 0 {
		if err := specialize.Pin(m, constants); err != nil {
			return NewError(BadUsage, err.Error())
		}
		if err := w.checkConstants(); err != nil {
			return err
		}
	}
	if !o.hasValues() {
		return nil
	}
	return w.resolveUniforms(variables, func(name string) bool {
		_, isConstant := constants[name]
		return isConstant
	})
}

// checkConstants catches a value that leaves an array empty, or makes it overlap the next member.
func (w *workspace) checkConstants() error {
	if w.options.SkipValidation {
		return nil
	}
	if err := w.validateModule(); err != nil {
		return NewError(BadUsage, "the shader is invalid with these constants: "+AsError(err).Diagnostics[0].Message)
	}
	return nil
}

// specializing keeps the passes that are meant to change the specialization constants.
func specializing(passes []string) []string {
	return slices.DeleteFunc(slices.Clone(passes), func(pass string) bool { return !opt.Specializes(pass) })
}
