// Coverage sums a profile from "go test -coverpkg" by package, and fails if a package is under the floor:
//
//	go run ./tools/coverage build/coverage.out
//
// A statement counts as run if the tests of any package ran it. "go tool cover -html" shows the profile line by line.
package main

import (
	"fmt"
	"io"
	"log"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

const (
	floor  = 80 // percent
	module = "github.com/shaderopt/shaderopt/"
)

func main() {
	log.SetFlags(0)
	if err := run(os.Args[1:], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

type tally struct{ run, all int }

func run(arguments []string, out io.Writer) error {
	if len(arguments) != 1 {
		return fmt.Errorf("usage: coverage PROFILE")
	}
	profile, err := os.ReadFile(arguments[0])
	if err != nil {
		return err
	}
	tallies, err := sum(string(profile))
	if err != nil {
		return err
	}
	var low []string
	for _, pkg := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[pkg]
		fmt.Fprintf(out, "%5.1f%%  %s\n", 100*float64(t.run)/float64(t.all), pkg)
		if 100*t.run < floor*t.all {
			low = append(low, pkg)
		}
	}
	if low != nil {
		return fmt.Errorf("under %d%%: %s", floor, strings.Join(low, " "))
	}
	return nil
}

// sum counts statements by package. A profile lists each block once for every package that was tested.
func sum(profile string) (map[string]tally, error) {
	tallies := map[string]tally{}
	wasRun := map[string]bool{}                // by block
	_, profile, _ = strings.Cut(profile, "\n") // the first line names the mode
	for line := range strings.Lines(profile) {
		var block string
		var statements, count int
		if _, err := fmt.Sscan(line, &block, &statements, &count); err != nil {
			return nil, fmt.Errorf("%q: %w", line, err)
		}
		if statements == 0 {
			continue
		}
		pkg := strings.TrimPrefix(path.Dir(block), module)
		t := tallies[pkg]
		before, seen := wasRun[block]
		if !seen {
			t.all += statements
		}
		if count > 0 && !before {
			t.run += statements
		}
		tallies[pkg], wasRun[block] = t, before || count > 0
	}
	return tallies, nil
}
