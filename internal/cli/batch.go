package cli

import (
	"cmp"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/shaderopt/shaderopt/core"
)

// A report is what the work on one file has to say.
type report struct {
	stdout, stderr string
	failed         bool
	usage          error // the options are at fault, so no other file can succeed
}

func failure(file string, err error) report {
	switch core.AsError(err).Kind {
	case core.BadUsage:
		return report{failed: true, usage: err}
	case core.Cancelled:
		return report{failed: true}
	default:
		return report{failed: true, stderr: describe(file, err)}
	}
}

// finish prints the report of a command's only file.
func (in *invocation) finish(r report) error {
	if err := in.show(r); err != nil || !r.failed {
		return err
	}
	return errReported
}

func (in *invocation) show(r report) error {
	if r.stderr != "" {
		fmt.Fprint(in.Stderr, r.stderr)
	}
	if r.stdout != "" {
		return in.print(r.stdout)
	}
	return r.usage
}

// forEach does n pieces of work in parallel, prints their reports in order, and counts the failures.
func (in *invocation) forEach(n int, work func(i int) report) (failures int, err error) {
	reports := make([]chan report, n)
	for i := range reports {
		reports[i] = make(chan report, 1)
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(cmp.Or(in.jobs, runtime.GOMAXPROCS(0)), n) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				reports[i] <- work(i)
			}
		})
	}
	status := statusLine{System: in.System}
	for i := 0; i < n && err == nil; i++ {
		status.update("%d/%d", i, n)
		r := <-reports[i]
		if r.failed {
			failures++
		}
		if r.stdout != "" || r.stderr != "" {
			status.clear()
		}
		err = cmp.Or(in.show(r), in.ctx.Err())
	}
	next.Store(int64(n))
	workers.Wait() // so that no temporary file is left behind
	status.clear()
	return failures, err
}

// summarize ends a run over many files with one line.
func (in *invocation) summarize(failures int, format string, args ...any) error {
	line := "shaderopt: " + fmt.Sprintf(format, args...)
	if failures > 0 {
		line += fmt.Sprintf("; %d failed", failures)
	}
	return in.finish(report{stderr: line + "\n", failed: failures > 0})
}
