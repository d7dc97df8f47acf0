//go:build !lean

package core

import (
	"slices"

	"github.com/shaderopt/shaderopt/opt/reduce"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/asm"
)

// Reduce returns the smallest shader that it can make of input and that is still interesting.
// With an error it returns the best so far, if there is one.
func Reduce(input []byte, options Options, interesting func(candidate []byte) (bool, error)) ([]byte, error) {
	r, err := NewReducer(input, options)
	if err != nil {
		return nil, err
	}
	for {
		candidates, err := r.Next(1)
		if err != nil || len(candidates) == 0 {
			return r.Best(), err
		}
		verdict, err := interesting(candidates[0])
		if err == nil {
			err = r.Report(verdict)
		}
		if err != nil {
			return r.Best(), err
		}
	}
}

// A Reducer yields candidates and takes verdicts, for callers that test them in their own way.
// Every candidate is valid, and in the input's language. It is not safe for concurrent use.
type Reducer struct {
	search    *reduce.Search
	input     []byte
	language  Language
	confirmed bool // the input has been found interesting
	improved  bool
	pending   int
}

// NewReducer starts on a valid shader. It reads options.From, Validation, AllowNontermination and Cancelled.
func NewReducer(input []byte, options Options) (r *Reducer, err error) {
	defer guard(&err)
	options.Constants, options.Expect = nil, nil
	w, err := acquire(input, &options)
	if err != nil {
		return nil, err
	}
	defer w.release()
	err = w.front.check(w)
	if err != nil {
		return nil, err
	}
	r = &Reducer{input: slices.Clone(input), language: w.from}
	if w.from == WGSL {
		r.search = reduce.WGSL(slices.Clone(w.source), options.AllowNontermination)
	} else {
		rules, _ := w.rules() // check has used them
		r.search = reduce.SPIRV(&w.binary, rules, options.AllowNontermination)
	}
	if options.Cancelled != nil {
		r.search.Poll = (&workspace{options: options}).poll
	}
	return r, nil
}

// Next returns up to n candidates to test, or none once the reduction is over. The first call returns
// the input alone. No candidate comes twice, and n does not change the result.
func (r *Reducer) Next(n int) (candidates [][]byte, err error) {
	defer guard(&err)
	switch {
	case r.pending > 0:
		return nil, NewError(BadUsage, "the last candidates have had no verdicts")
	case !r.confirmed:
		candidates = [][]byte{r.input}
	default:
		for _, shader := range r.search.Next(max(n, 1)) {
			candidates = append(candidates, r.spell(shader))
		}
	}
	r.pending = len(candidates)
	return candidates, nil
}

// Report says of each of Next's candidates whether it is interesting. It fails if the input is not.
func (r *Reducer) Report(interesting ...bool) (err error) {
	defer guard(&err)
	if len(interesting) != r.pending || r.pending == 0 {
		return NewError(BadUsage, "each candidate needs one verdict")
	}
	r.pending = 0
	if r.confirmed {
		r.improved = r.search.Report(interesting) || r.improved
		return nil
	}
	r.confirmed = interesting[0]
	if !r.confirmed {
		return NewError(BadInput, "the input is not interesting: the test must pass on it before it can be reduced")
	}
	return nil
}

// Best is the smallest shader that has been found interesting, or nil before the first verdict.
func (r *Reducer) Best() []byte {
	switch {
	case r.improved:
		return r.spell(r.search.Best())
	case r.confirmed:
		return r.input
	}
	return nil
}

// spell writes one of the search's shaders, which are valid, in the input's language.
func (r *Reducer) spell(shader []byte) []byte {
	module := spirv.Module{BoundLimit: ^uint32(0)}
	if r.language == Assembly && module.Decode(shader) == nil {
		return asm.Disassemble(nil, &module, asm.Format{})
	}
	return slices.Clone(shader)
}
