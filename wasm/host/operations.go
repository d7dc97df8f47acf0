package host

import (
	"context"

	"github.com/shaderopt/shaderopt/core"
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
