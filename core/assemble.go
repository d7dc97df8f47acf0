package core

import (
	"errors"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/asm"
)

// Assemble turns SPIR-V assembly into a binary, instruction for instruction, without validating it.
// Its version is that of options.Validation.TargetEnv, else of a "; Version: 1.x" comment, else the
// lowest from 1.3 up that it needs.
func Assemble(input []byte, options Options) (code []byte, err error) {
	defer guard(&err)
	options.From = Assembly
	w, err := acquire(input, &options)
	if err != nil {
		return nil, err
	}
	defer w.release()
	if w.from != Assembly {
		return nil, NewError(BadInput, "this is already a SPIR-V binary")
	}
	env, err := options.Validation.env()
	if err != nil {
		return nil, err
	}
	words, err := w.assemble(asm.Options{Version: env.Version(), PreserveNumericIDs: options.RawIDs})
	if err != nil {
		return nil, err
	}
	return spirv.AppendBytes(nil, words, false), nil
}

// Disassemble turns a SPIR-V binary into assembly, instruction for instruction, without validating it.
func Disassemble(input []byte, options Options) (text []byte, err error) {
	defer guard(&err)
	options.From = SPIRV
	w, err := acquire(input, &options)
	if err != nil {
		return nil, err
	}
	defer w.release()
	if err := w.decode(); err != nil {
		return nil, err
	}
	return asm.Disassemble(nil, &w.binary, asm.Format{RawIDs: options.RawIDs}), nil
}

func (w *workspace) assemble(options asm.Options) ([]uint32, error) {
	words, err := asm.Assemble(w.source, options)
	if fault, ok := errors.AsType[*asm.Error](err); ok {
		return nil, w.assemblyError(fault)
	}
	return words, err
}

func (w *workspace) assemblyError(fault *asm.Error) error {
	return textError(w.source, fault.Offset, fault.Length, fault.Message)
}
