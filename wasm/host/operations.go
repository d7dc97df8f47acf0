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
