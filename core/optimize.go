package core

import (
	"cmp"
	"errors"
	"slices"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/pass"
)

// Optimize runs the passes that options ask for on a shader, and writes it in the language options.To.
func Optimize(input []byte, options Options) (result Result, err error) {
	defer guard(&err)
	if options.Piece {
		return minifyPiece(input, options)
	}
	result, err = transformWithRetries(input, &options)
	if err == nil && options.Verify {
		err = verifyResult(input, options, &result)
	}
	if err == nil && options.Cost {
		err = result.addCosts(input, options)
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
	result.Language = cmp.Or(options.To, w.from)
	if !result.Language.Known() {
		return result, NewError(BadUsage, "unknown language "+string(options.To))
	}
	if options.SourceMap && (w.from != WGSL || result.Language != WGSL) {
		return result, NewError(BadUsage, "--source-map needs WGSL as the input and the output")
	}
	err = w.checkTarget(result.Language)
	if err != nil {
		return result, err
	}
	w.pipeline = options.AppendPipeline(w.pipeline[:0])
	err = w.front.read(w, &result)
	if err != nil {
		return result, err
	}
	result.Missing = w.uniforms.missing
	if options.rewire != nil {
		options.rewire(&w.module)
	}
	w.keepApart()
	err = w.runPasses(&result)
	if err != nil {
		return result, err
	}
	err = result.Language.backEnd().write(w, &result)
	result.Stats.InputBytes, result.Stats.OutputBytes = len(input), len(result.Code)
	return result, err
}

func (w *workspace) passOptions() pass.Options {
	o := &w.options
	options := pass.Options{
		FastMath: o.FastMath, AssumeNoAlias: o.AssumeNoAlias, OnlyLoop: o.OnlyLoop, Disabled: o.Disable,
		Target:           cmp.Or(o.To, w.from).backEnd().target(),
		PreserveBindings: o.PreserveBindings, PreserveInterface: o.PreserveInterface, PreserveSpecConstants: o.PreserveSpecConstants,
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
	if err == nil && slices.ContainsFunc(w.pipeline, opt.Specializes) {
		err = w.front.checkSpecialized(w)
	}
	result.Remarks = w.remarks()
	return err
}

func (w *workspace) poll() {
	if w.options.Cancelled() {
		panic(NewError(Cancelled, "cancelled"))
	}
}
