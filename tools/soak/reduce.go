package main

import (
	"regexp"

	"github.com/shaderopt/shaderopt/core"
)

// particulars are the parts of a message that differ between failures of one kind.
var particulars = regexp.MustCompile(`(?s) \((step|A is) .*|\n.*|\d+`)

func kindOf(err error) string { return particulars.ReplaceAllString(err.Error(), "") }

// reduce shrinks the shader while the same flags give the same kind of failure.
func (f *failure) reduce() ([]byte, error) {
	options, err := core.ParseFlags(f.flags)
	if err != nil || core.Validate(f.shader, core.Options{}) != nil {
		return f.shader, err // the fault is the generator's
	}
	// The interpreter limits its steps, and the proof that loops end may meet the very fault.
	return core.Reduce(f.shader, core.Options{AllowNontermination: true}, func(candidate []byte) (bool, error) {
		_, err := optimize(candidate, options, f.way)
		return err != nil && kindOf(err) == kindOf(f.err), nil
	})
}
