package core

import "github.com/shaderopt/shaderopt/spirv"

// Optimize runs the passes that options ask for on a shader, and writes it in the language options.To.
func Optimize(input []byte, options Options) (result Result, err error) {
	defer guard(&err)
	source, from, err := detect(input, options.From)
	if err != nil {
		return Result{}, err
	}
	if from != SPIRV || options.To != "" && options.To != SPIRV {
		return Result{}, NewError(BadInput, "only SPIR-V binaries are supported")
	}
	module := spirv.Module{BoundLimit: options.Validation.MaxIDBound}
	if err := module.Decode(source); err != nil {
		return Result{}, err
	}
	code := spirv.AppendBytes(nil, module.Words, module.BigEndian)
	result = Result{Code: code, Language: SPIRV, Stats: Stats{InputBytes: len(input), OutputBytes: len(code)}}
	if options.Verify {
		if err := verifyResult(input, options, &result); err != nil {
			return Result{}, err
		}
	}
	return result, nil
}
