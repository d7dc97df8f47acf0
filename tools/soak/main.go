// Soak optimizes random shaders in several ways and verifies each result against its input.
// It reduces, saves and lists the smallest shaders that fail with each message, smallest first.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// listed is how many failures of each kind are saved and shown.
const listed = 3

func main() {
	count := flag.Uint64("count", 100_000, "how many shaders")
	first := flag.Uint64("seed", 0, "the first seed")
	jobs := flag.Int("jobs", runtime.GOMAXPROCS(0), "how many to work on at once")
	only := flag.String("ways", strings.Join(defaultWays, ","), "a list of "+strings.Join(wayNames(), ", "))
	folder := flag.String("out", filepath.Join("build", "soak"), "where shaders are saved")
	keep := flag.Bool("keep", false, "only save the first way's shaders, for other tools to judge")
	flag.Parse()

	names := strings.Split(*only, ",")
	var err error
	switch {
	case flag.NArg() > 0 || *jobs < 1 || slices.ContainsFunc(names, func(name string) bool { return ways[name] == nil }):
		flag.Usage()
		os.Exit(2)
	case *keep:
		for seed := *first; seed < *first+*count && err == nil; seed++ {
			shader, extension := input(seed, names[0])
			err = save(filepath.Join(*folder, fmt.Sprint(seed, extension)), shader)
		}
	default:
		start := time.Now()
		total := soak(*first, *count, *jobs, names)
		fmt.Printf("%d shaders, %s: %d same, %d skipped, %d failed in %.0f s\n", *count, *only, total.same, total.skipped, len(total.failures), time.Since(start).Seconds())
		err = report(total.failures, *folder)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func soak(first, count uint64, jobs int, names []string) *tally {
	total := &tally{}
	var next atomic.Uint64
	var workers sync.WaitGroup
	for range jobs {
		workers.Go(func() {
			for i := next.Add(1); i <= count; i = next.Add(1) {
				for _, name := range names {
					total.try(first+i-1, name)
				}
				if i%10_000 == 0 {
					fmt.Fprintf(os.Stderr, "%d of %d\n", i, count)
				}
			}
		})
	}
	workers.Wait()
	return total
}

func report(failures []failure, folder string) error {
	slices.SortFunc(failures, func(a, b failure) int {
		return cmp.Or(cmp.Compare(len(a.shader), len(b.shader)), cmp.Compare(a.seed, b.seed), cmp.Compare(a.way, b.way))
	})
	kinds := map[string]int{}
	for _, f := range failures {
		kind := kindOf(f.err)
		if kinds[kind]++; kinds[kind] > listed {
			continue
		}
		_, extension := input(f.seed, f.way)
		path := filepath.Join(folder, fmt.Sprintf("%d-%s%s", f.seed, f.way, extension))
		small, err := f.reduce()
		if err = errors.Join(err, save(path, small)); err != nil {
			return err
		}
		message, _, _ := strings.Cut(f.err.Error(), "\n")
		fmt.Printf("shaderopt %s %s -o %s.out  # %d bytes, reduced from %d\n  %s\n", strings.Join(f.flags, " "), path, path, len(small), len(f.shader), message)
	}
	if len(failures) > 0 {
		return fmt.Errorf("%d failed", len(failures))
	}
	return nil
}

func save(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}
