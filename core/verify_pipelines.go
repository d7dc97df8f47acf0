//go:build !lean

package core

import (
	"slices"

	"github.com/shaderopt/shaderopt/verify"
	"github.com/shaderopt/shaderopt/wgsl/convert"
)

// VerifyPipelines compares two pipelines, each given as the shaders that hold its stages, from vertex inputs to colours.
// What passes between the stages may differ. If b is WGSL, it is taken to have the interface that [Link] gives to a.
func VerifyPipelines(a, b [][]byte, options Options) (comparison Comparison, err error) {
	defer guard(&err)
	options.Verify, options.To = false, ""
	candidates := &pipeline{options: options, bindings: convert.NewPipeline()}
	candidates.options.EntryPoint = ""
	if err := candidates.findStages(b); err != nil {
		return Comparison{Verdict: Different, Detail: "B is invalid: " + AsError(err).Error()}, nil //nolint:nilerr // that is the verdict
	}
	options.To, options.SeparateStages = candidates.Language, len(b) > 1
	p, err := guessPipeline(a, options)
	if err != nil {
		return Comparison{}, err
	}
	for _, s := range p.stages {
		i := slices.IndexFunc(candidates.stages, func(c *stage) bool { return c.kind == s.kind && c.name == s.finalName() })
		if i < 0 {
			i = slices.IndexFunc(candidates.stages, func(c *stage) bool { return c.kind == s.kind })
		}
		if i < 0 {
			return Comparison{Verdict: Different, Detail: "B lacks a " + s.kind + " shader"}, nil
		}
		c := candidates.stages[i]
		s.result.Code = c.input
		s.result.Language = options.From
		s.result.Renames = []Rename{{s.name, c.name}}
		candidates.stages = slices.Delete(candidates.stages, i, i+1)
	}
	return p.compare(verify.Rounding)
}

// guessPipeline lists the stages of a pipeline, with what linking does to their interfaces.
func guessPipeline(inputs [][]byte, options Options) (*pipeline, error) {
	options.Passes, options.Minify = nil, false
	for _, options.Level = range [...]Level{LevelSpeed, LevelNone} {
		if p, err := linkPipeline(inputs, options); err == nil {
			return p, nil
		}
	}
	p := &pipeline{options: options, bindings: convert.NewPipeline()}
	err := p.findStages(inputs)
	for _, s := range p.stages {
		s.options = p.stageOptions(s)
	}
	return p, err
}

// verify is Link's last step under [Options.Verify].
func (p *pipeline) verify() error {
	for _, s := range p.stages {
		if p.isOneModule() {
			s.result.Code = p.Code
		}
	}
	comparison, err := p.compare(verify.BuiltIns)
	switch {
	case err != nil || comparison.Verdict == Same:
		return err
	case comparison.Verdict == Skipped:
		p.warn(NotVerified + comparison.Detail)
		return nil
	}
	return changedBehaviour("linking changed the pipeline's", comparison)
}

// compare runs each stage beside the code in its result.
func (p *pipeline) compare(tolerance verify.Tolerance) (Comparison, error) {
	var stages []verify.Stage
	for _, s := range p.stages {
		options := s.options
		options.rewire, options.isStage = nil, true
		original, err := newOriginal(s.input, options, tolerance)
		if err != nil {
			return Comparison{}, inShader(s.index, err)
		}
		b, how, settled := original.prepare(&s.result, nil, s.finalName())
		if settled != nil {
			return *settled, nil
		}
		stages = append(stages, verify.Stage{A: original.module, B: b.module, Options: how})
	}
	report := verify.ComparePipelines(stages)
	if p.options.Cancelled != nil && p.options.Cancelled() {
		return Comparison{}, NewError(Cancelled, "cancelled")
	}
	return Comparison{Verdict(report.Verdict), report.Detail, report.Steps, report.Inputs}, nil
}
