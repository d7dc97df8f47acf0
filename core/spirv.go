package core

import (
	"cmp"
	"strconv"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/asm"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// decode fills w.binary from SPIR-V or its assembly text.
func (w *workspace) decode() error {
	w.binary.BoundLimit = w.options.Validation.MaxIDBound
	if w.from == SPIRV {
		return w.binary.Decode(w.source)
	}
	words, err := w.assemble(asm.Options{})
	if err != nil {
		return err
	}
	return w.binary.DecodeWords(words)
}

// loadSPIRV is decode with validation, if wanted, and with errors at their place in the input.
func (w *workspace) loadSPIRV(validate bool) error {
	err := w.decode()
	if err == nil && validate {
		err = w.validate()
	}
	return w.locate(err)
}

func (w *workspace) readSPIRV() error {
	if err := w.loadSPIRV(!w.options.SkipValidation); err != nil {
		return err
	}
	if len(w.binary.Insts) > MaxSPIRVInstructions {
		return NewError(BadInput, "the module has more than the limit of "+strconv.Itoa(MaxSPIRVInstructions)+" instructions for optimizing")
	}
	if err := w.reader.Read(&w.binary, &w.module); err != nil {
		return w.locate(err)
	}
	w.bigEndian = w.binary.BigEndian
	return w.specialize()
}

// encode lowers a module, and returns its words, which last until the next call.
func (w *workspace) encode(m *ir.Module) []uint32 {
	w.exits.NoBreakInSwitch, w.exits.NoNewContinue = false, false
	w.exits.Run(m)
	w.writer.StripDebug, w.writer.CloseLoops = w.optimizer.StripDebug, w.options.LoopClosedSSA
	w.writer.BoundLimit = w.options.Validation.MaxIDBound
	w.words = w.writer.Write(w.words[:0], m)
	return w.words
}

func (w *workspace) writeSPIRV(to Language) ([]byte, error) {
	words := w.encode(&w.module)
	for _, finish := range w.optimizer.Finishers {
		if err := w.binary.DecodeWords(words); err != nil {
			return nil, internalError(err.Error())
		}
		words = finish(&w.binary)
		if limit := cmp.Or(w.options.Validation.MaxIDBound, spirv.MaxBound); words[spirv.BoundWord] > limit {
			return nil, NewError(BadUsage, "the result needs an id bound above the limit of "+strconv.Itoa(int(limit)))
		}
	}
	if len(words) > spirv.MaxBytes/4 {
		return nil, NewError(BadInput, "the result would be larger than the limit of "+strconv.Itoa(spirv.MaxBytes>>20)+" MiB")
	}
	// A step of a bisection may stop before legalization is done.
	validates := !w.options.SkipValidation && w.options.passLimit == 0
	if validates || to == Assembly {
		if err := w.binary.DecodeWords(words); err != nil {
			return nil, internalError(err.Error())
		}
	}
	if validates {
		if err := w.validateResult(); err != nil {
			return nil, err
		}
	}
	if to == Assembly {
		return asm.Disassemble(nil, &w.binary, asm.Format{}), nil
	}
	return spirv.AppendBytes(nil, words, w.from == SPIRV && w.bigEndian), nil
}
