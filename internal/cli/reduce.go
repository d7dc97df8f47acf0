package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shaderopt/shaderopt/core"
)

// defaultTimeout limits one test, so that a candidate that hangs the command does not hang the reduction.
const defaultTimeout = time.Minute

// A reduction runs the user's command on candidates.
type reduction struct {
	*invocation
	folder, extension string
	best              []byte
	tests             int
	timeouts          atomic.Int64
}

func reduce(in *invocation) error {
	if len(in.paths) != 1 || in.output == "" || len(in.program) == 0 {
		return in.usage()
	}
	path := in.paths[0]
	input, options, err := in.read(path)
	var reducer *core.Reducer
	if err == nil {
		reducer, err = core.NewReducer(input, options)
	}
	if err != nil {
		return in.finish(failure(path, err))
	}
	language, _ := core.Detect(input) // the reducer has read it
	language = cmp.Or(options.From, language)
	if to := cmp.Or(options.To, languageOf(in.output), language); to != language {
		return usageError("reduce keeps the input's language, so it cannot write .%s", to)
	}
	r := &reduction{invocation: in, extension: cmp.Or(filepath.Ext(path), "."+string(language))}
	r.folder, err = os.MkdirTemp("", "shaderopt-reduce")
	if err != nil {
		return err
	}
	defer os.RemoveAll(r.folder)
	err = r.run(reducer, len(input))
	if n := r.timeouts.Load(); n > 0 {
		fmt.Fprintf(in.Stderr, "%s ran out of time, and counted as not interesting; see --timeout\n", count(int(n), "test"))
	}
	if r.best != nil {
		fmt.Fprintln(in.Stderr, r.progress(len(input)))
	}
	if r.best != nil && in.output == standardStream {
		err = errors.Join(err, in.write(in.output, r.best))
	}
	return err
}

func (r *reduction) progress(inputBytes int) string {
	return fmt.Sprintf("%d -> %d bytes, %s", inputBytes, len(r.best), count(r.tests, "test"))
}

func (r *reduction) run(reducer *core.Reducer, inputBytes int) error {
	status := statusLine{System: r.System}
	defer status.clear()
	for {
		candidates, err := reducer.Next(r.jobs)
		err = cmp.Or(err, r.save(reducer.Best()))
		if err != nil || len(candidates) == 0 {
			return err
		}
		verdicts, err := r.testAll(candidates)
		if err == nil {
			err = reducer.Report(verdicts...)
		}
		err = cmp.Or(err, r.save(reducer.Best()))
		if err != nil {
			return err
		}
		status.update("%s", r.progress(inputBytes))
	}
}

// save keeps the best result on disk, so that an interrupt loses nothing.
func (r *reduction) save(best []byte) error {
	if bytes.Equal(best, r.best) {
		return nil
	}
	if r.output != standardStream {
		if err := r.write(r.output, best); err != nil {
			return errors.New(r.output + ": " + cause(err))
		}
	}
	r.best = best
	return nil
}

func (r *reduction) testAll(candidates [][]byte) ([]bool, error) {
	verdicts, errs := make([]bool, len(candidates)), make([]error, len(candidates))
	var tests sync.WaitGroup
	for i, candidate := range candidates {
		r.tests++
		path := filepath.Join(r.folder, strconv.Itoa(r.tests)+r.extension)
		tests.Go(func() { verdicts[i], errs[i] = r.test(path, candidate) })
	}
	tests.Wait()
	return verdicts, cmp.Or(r.ctx.Err(), cmp.Or(errs...))
}

func (r *reduction) test(path string, candidate []byte) (bool, error) {
	if err := os.WriteFile(path, candidate, 0o600); err != nil {
		return false, err
	}
	defer os.Remove(path)
	deadline := time.Now().Add(cmp.Or(r.timeout, defaultTimeout))
	ctx, cancel := context.WithDeadline(r.ctx, deadline)
	defer cancel()
	ok, err := r.Succeeds(ctx, append(slices.Clone(r.program), path))
	if err != nil {
		return false, errors.New("cannot run " + r.program[0] + ": " + cause(err))
	}
	if !ok && !time.Now().Before(deadline) {
		r.timeouts.Add(1)
	}
	return ok, nil
}
