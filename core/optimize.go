package core

import (
	"cmp"
	"errors"
	"slices"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/target"
)

// Optimize runs the passes that options ask for on a shader, and writes it in the language options.To.
func Optimize(input []byte, options Options) (result Result, err error) {
	defer guard(&err)
	if options.Piece {
		return minifyPiece(input, options)
	}
	result, err = transform(input, &options)
	if crowded, ok := errors.AsType[*crowdedOutput](err); ok {
		result, err = crowded.retry(result, input, options)
	}
	if rejected, ok := errors.AsType[rejectedOutput](err); ok {
		result, err = rejected.retry(input, options)
	}
	if err == nil && options.Verify {
		err = verifyResult(input, options, &result)
	}
	if err == nil && options.Cost {
		result.Costs, err = compareCosts(input, options, &result)
	}
	if err != nil {
		return Result{}, err
	}
	return result, nil
}

func transform(input []byte, options *Options) (result Result, err error) {
	w, err := acquire(input, options)
	if err != nil {
		return result, err
	}
	defer w.release()
	if result.Language = cmp.Or(options.To, w.from); !result.Language.Known() {
		return result, NewError(BadUsage, "unknown language "+string(options.To))
	}
	if options.SourceMap && (w.from != WGSL || result.Language != WGSL) {
		return result, NewError(BadUsage, "--source-map needs WGSL as the input and the output")
	}
	if err = w.checkTarget(result.Language); err != nil {
		return result, err
	}
	w.pipeline = options.AppendPipeline(w.pipeline[:0])
	w.reader.SkipNames = slices.Contains(w.pipeline, passStripDebug) && result.Language != WGSL && !options.hasValues()
	if err = w.read(&result); err != nil {
		return result, err
	}
	result.Missing = w.uniforms.missing
	w.keepApart()
	if err = w.runPasses(&result); err != nil {
		return result, err
	}
	err = w.write(&result)
	result.Stats.InputBytes, result.Stats.OutputBytes = len(input), len(result.Code)
	return result, err
}

// read fills w.module.
func (w *workspace) read(result *Result) error {
	if w.from == WGSL {
		err := w.readWGSL(result.Language)
		if err == nil {
			result.Warnings = w.wgslDiagnostics()
		}
		return err
	}
	err := w.readSPIRV()
	if result.Stats.Fallbacks = w.reader.Carried; err == nil && result.Language == WGSL {
		w.planConversion()
	}
	return err
}

// write fills result.Code.
func (w *workspace) write(result *Result) (err error) {
	if result.Language == WGSL {
		return w.writeWGSL(result)
	}
	result.Code, err = w.writeSPIRV(result.Language)
	return err
}

func (w *workspace) passOptions() pass.Options {
	o := &w.options
	options := pass.Options{
		FastMath: o.FastMath, AssumeNoAlias: o.AssumeNoAlias, OnlyLoop: o.OnlyLoop, Disabled: o.Disable,
		PreserveBindings: o.PreserveBindings, PreserveInterface: o.PreserveInterface, PreserveSpecConstants: o.PreserveSpecConstants,
	}
	if cmp.Or(o.To, w.from) == WGSL {
		options.Target = target.WGSL
	}
	if o.Cancelled != nil {
		options.Poll = w.poll
	}
	return options
}

func (w *workspace) runPasses(result *Result) error {
	w.optimizer.After = w.watch(result)
	err := w.optimizer.RunSpecialized(&w.module, w.pipeline, w.passOptions(), w.uniforms.Uniforms)
	w.optimizer.After = nil
	if usage, ok := errors.AsType[opt.UsageError](err); ok {
		return NewError(BadUsage, string(usage))
	}
	if len(w.optimizer.Finishers) > 0 && result.Language == WGSL {
		return NewError(BadUsage, "the passes on ids, opcodes and capabilities need SPIR-V as the output")
	}
	if err == nil && w.from != WGSL && slices.ContainsFunc(w.pipeline, opt.Specializes) {
		err = w.checkConstants()
	}
	result.Remarks = w.remarks()
	return err
}

func (w *workspace) poll() {
	if w.options.Cancelled() {
		panic(NewError(Cancelled, "cancelled"))
	}
}
