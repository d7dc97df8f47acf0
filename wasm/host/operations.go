package host

import (
	"context"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/wasm/dispatch"
)

// Optimize is [core.Optimize].
func (h *Host) Optimize(ctx context.Context, input []byte, options core.Options) (core.Result, error) {
	var result core.Result
	code, err := h.call(ctx, "optimize", options, input, nil, &result)
	result.Code = code
	return result, err
}

// Verify is [core.Verify]. It needs the full module.
func (h *Host) Verify(ctx context.Context, a, b []byte, options core.Options) (core.Comparison, error) {
	var comparison core.Comparison
	_, err := h.call(ctx, "verify", options, a, b, &comparison)
	return comparison, err
}

// Link is [core.Link].
func (h *Host) Link(ctx context.Context, inputs [][]byte, options core.Options) (core.Linked, error) {
	var linked core.Linked
	code, err := h.call(ctx, "link", options, dispatch.Pack(inputs), nil, &linked)
	for i := range linked.Stages {
		if stage := &linked.Stages[i]; stage.Bytes > 0 {
			stage.Code, code = code[:stage.Bytes:stage.Bytes], code[stage.Bytes:]
		}
	}
	if len(code) > 0 {
		linked.Code = code
	}
	return linked, err
}

// VerifyPipelines is [core.VerifyPipelines]. It needs the full module.
func (h *Host) VerifyPipelines(ctx context.Context, a, b [][]byte, options core.Options) (core.Comparison, error) {
	var comparison core.Comparison
	_, err := h.call(ctx, "verify-pipelines", options, dispatch.Pack(a), dispatch.Pack(b), &comparison)
	return comparison, err
}

// Validate is [core.Validate].
func (h *Host) Validate(ctx context.Context, input []byte, options core.Options) error {
	_, err := h.Diagnose(ctx, input, options)
	return err
}

// Diagnose is [core.Diagnose].
func (h *Host) Diagnose(ctx context.Context, input []byte, options core.Options) ([]core.Diagnostic, error) {
	var warnings []core.Diagnostic
	_, err := h.call(ctx, "validate", options, input, nil, &warnings)
	return warnings, err
}

// Reflect is [core.Reflect].
func (h *Host) Reflect(ctx context.Context, input []byte, options core.Options) (core.Reflection, error) {
	var reflection core.Reflection
	_, err := h.call(ctx, "reflect", options, input, nil, &reflection)
	return reflection, err
}

// Loops is [core.Loops].
func (h *Host) Loops(ctx context.Context, input []byte, options core.Options) ([]core.Loop, error) {
	var loops []core.Loop
	_, err := h.call(ctx, "loops", options, input, nil, &loops)
	return loops, err
}

// Cost is [core.Cost].
func (h *Host) Cost(ctx context.Context, input []byte, options core.Options) ([]core.EntryPointCost, error) {
	var costs []core.EntryPointCost
	_, err := h.call(ctx, "cost", options, input, nil, &costs)
	return costs, err
}

// Assemble is [core.Assemble].
func (h *Host) Assemble(ctx context.Context, input []byte, options core.Options) ([]byte, error) {
	return h.call(ctx, "assemble", options, input, nil, new(any))
}

// Disassemble is [core.Disassemble].
func (h *Host) Disassemble(ctx context.Context, input []byte, options core.Options) ([]byte, error) {
	return h.call(ctx, "disassemble", options, input, nil, new(any))
}

// Reduce is [core.Reduce]. It needs the full module.
func (h *Host) Reduce(ctx context.Context, input []byte, options core.Options,
	interesting func(candidate []byte) (bool, error),
) (best []byte, err error) {
	var verdicts []byte
	for {
		var done bool
		candidate, err := h.call(ctx, "reduce", options, input, verdicts, &done)
		if err != nil {
			return best, err
		}
		if done {
			return candidate, nil
		}
		verdict, err := interesting(candidate)
		if err != nil {
			return best, err
		}
		verdicts = append(verdicts, 0)
		if verdict {
			verdicts[len(verdicts)-1], best = 1, candidate
		}
	}
}
