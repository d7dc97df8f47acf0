//go:build lean

package core

func verifyResult([]byte, Options, *Result) error {
	return NewError(BadUsage, "--verify is not in this WebAssembly module; load the full one")
}

func (*pipeline) verify() error { return verifyResult(nil, Options{}, nil) }
