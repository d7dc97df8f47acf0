package core

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/specialize"
)

// specialize applies Options.EntryPoint and Options.Constants to a module that was SPIR-V.
func (w *workspace) specialize() error {
	o := &w.options
	if o.EntryPoint != "" {
		if err := specialize.EntryPoint(&w.module, o.EntryPoint); err != nil {
			return NewError(BadUsage, err.Error())
		}
	}
	if len(o.Constants) == 0 {
		return nil
	}
	if err := specialize.Pin(&w.module, o.Constants); err != nil {
		return NewError(BadUsage, err.Error())
	}
	return w.checkConstants()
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
