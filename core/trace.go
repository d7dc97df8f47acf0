package core

import (
	_ "unsafe"

	"github.com/shaderopt/shaderopt/spirv/ir"
)

// nanotime stands in for package time, which would add 40 KB to the download.
//
//go:linkname nanotime runtime.nanotime
func nanotime() int64

// watch returns what to do after each step of the pipeline, or nil if the options ask for nothing.
func (w *workspace) watch(result *Result) func(step string) bool {
	o := &w.options
	if !o.PrintAll && !o.TimeReport && !o.ValidateAfterAll && o.passLimit == 0 {
		return nil
	}
	if o.PrintAll {
		result.Trace = append(result.Trace, PassTrace{Pass: "read", Text: w.module.String()})
	}
	start, steps := nanotime(), 0
	return func(step string) bool {
		trace := PassTrace{Pass: step}
		if o.TimeReport {
			trace.Nanoseconds = nanotime() - start
		}
		if o.ValidateAfterAll {
			w.checkModule(step)
		}
		if o.PrintAll {
			trace.Text = w.module.String()
		}
		if o.PrintAll || o.TimeReport {
			result.Trace = append(result.Trace, trace)
		}
		start, steps = nanotime(), steps+1
		return steps != o.passLimit
	}
}

// checkModule checks the IR, and for SPIR-V also what would be written from it.
func (w *workspace) checkModule(step string) {
	err := w.module.Check()
	if err == nil {
		err = w.front.validateModule(w)
	}
	if err != nil {
		panic(internalError("after the pass " + step + ": " + err.Error()))
	}
}

// validateModule checks the SPIR-V that would be written from w.module.
func (w *workspace) validateModule() error {
	var snapshot ir.Module
	snapshot.CopyFrom(&w.module)
	if err := w.binary.DecodeWords(w.encode(&snapshot)); err != nil {
		return err
	}
	return w.validate()
}
