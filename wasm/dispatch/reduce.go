//go:build !lean

package dispatch

import (
	"bytes"
	"slices"

	"github.com/shaderopt/shaderopt/core"
)

// A reduction is a Reducer with the request that has brought it this far.
type reduction struct {
	header          string
	input, verdicts []byte
	reducer         *core.Reducer
}

// reductions caches the latest reductions, so that a few can take turns without replaying their verdicts.
var reductions []*reduction

const mostReductions = 8

// reduce takes a shader and all verdicts so far, a byte each that is 1 for interesting. Its reply is
// the next candidate with false, or the result with true. A request holds all of the state, so a host may
// replace an instance in the middle of a reduction.
func reduce(d *Dispatcher, input, verdicts []byte) (err error) {
	r := &reduction{header: d.header}
	if i := slices.IndexFunc(reductions, func(r *reduction) bool {
		return r.header == d.header && len(r.verdicts) < len(verdicts) && bytes.HasPrefix(verdicts, r.verdicts) && bytes.Equal(r.input, input)
	}); i >= 0 {
		r = reductions[i]
		reductions = slices.Delete(reductions, i, i+1)
	} else {
		r.input = slices.Clone(input)
		r.reducer, err = core.NewReducer(input, d.options)
		if err == nil {
			d.Code = r.input
			_, err = r.reducer.Next(1)
		}
	}
	for err == nil && len(r.verdicts) < len(verdicts) {
		d.Code, err = r.advance(verdicts[len(r.verdicts)])
	}
	if err != nil {
		return err
	}
	done := d.Code == nil
	d.JSON.Bool(done)
	if done {
		d.Code = r.reducer.Best()
	} else {
		reductions = append(reductions[max(len(reductions)+1-mostReductions, 0):], r)
	}
	return nil
}

// advance takes a verdict and returns the next candidate, or nil at the end.
func (r *reduction) advance(verdict byte) ([]byte, error) {
	r.verdicts = append(r.verdicts, verdict)
	if err := r.reducer.Report(verdict == 1); err != nil {
		return nil, err
	}
	candidates, err := r.reducer.Next(1)
	if len(candidates) == 0 {
		return nil, err
	}
	return candidates[0], nil
}
