// Testreport condenses the output of "go test -json": a line for each package, all that failed tests
// printed, and the skipped tests grouped by how to enable them. The pipe's status is go test's.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

type event struct{ Action, Package, Test, Output string }

func main() { condense(os.Stdin, os.Stdout) }

func condense(in io.Reader, out io.Writer) {
	printed := map[[2]string][]string{} // by package and test
	skipped := map[string][]string{}    // by reason
	counts := map[string]int{}          // by action
	for decoder := json.NewDecoder(in); ; {
		var e event
		if decoder.Decode(&e) != nil {
			break
		}
		key := [2]string{e.Package, e.Test}
		lines := printed[key]
		if e.Test != "" {
			counts[e.Action]++
		}
		switch {
		case e.Action == "build-output":
			fmt.Fprint(out, e.Output)
		case e.Action == "output" && !strings.HasPrefix(e.Output, "=== "):
			printed[key] = append(lines, e.Output)
		case e.Action == "fail":
			fmt.Fprint(out, strings.Join(lines, ""), unfinished(printed, e))
		case e.Action == "pass" && e.Test == "":
			fmt.Fprint(out, lines[len(lines)-1])
		case e.Action == "skip" && e.Test != "":
			_, reason, _ := strings.Cut(lines[max(len(lines)-2, 0)], ": ") // the last line is "--- SKIP"
			name, _, _ := strings.Cut(e.Test, "/")
			skipped[reason] = append(skipped[reason], path.Base(e.Package)+"."+name)
		}
		if e.Action == "pass" || e.Action == "fail" || e.Action == "skip" {
			delete(printed, key)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(skipped)) {
		slices.Sort(skipped[reason])
		fmt.Fprintf(out, "Skipped: %s    %s\n", reason, strings.Join(slices.Compact(skipped[reason]), " "))
	}
	fmt.Fprintf(out, "Go tests: %d passed, %d failed, %d skipped\n", counts["pass"], counts["fail"], counts["skip"])
}

// unfinished is the output of the tests that were still running when their package failed, as after a timeout.
func unfinished(printed map[[2]string][]string, e event) (text string) {
	for key, lines := range printed {
		if e.Test == "" && key[0] == e.Package && key[1] != "" {
			text += strings.Join(lines, "")
		}
	}
	return text
}
