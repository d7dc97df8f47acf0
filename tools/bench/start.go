package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// reportStart times what a user waits for who does not keep a process running.
func reportStart(s *set) {
	bySize := slices.Clone(s.paths)
	slices.SortFunc(bySize, func(a, b string) int { return int(must(os.Stat(a)).Size() - must(os.Stat(b)).Size()) })
	typical, out := bySize[len(bySize)/2], s.folder+"-start"

	empty := filepath.Join(filepath.Dir(s.folder), "empty.wasm")
	build := exec.Command("go", "build", "-buildmode=c-shared", "-ldflags=-s -w", "-o", empty, "./tools/bench/empty")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	check(build.Run())

	rows := []string{"Cold start\tms\tbeside\tms"}
	add := func(what string, ours func() float64, beside string, theirs func() float64) {
		row := fmt.Sprintf("%s\t%.1f", what, fastest(ours))
		if beside != "" {
			row += fmt.Sprintf("\t%s\t%.1f", beside, fastest(theirs))
		}
		rows = append(rows, row)
	}
	peer := ""
	if s.hasPeer() {
		peer = "spirv-opt"
	}
	add("load() and the median shader, in Node", inNode(typical), "an empty Go reactor", inNode(empty))
	add("the command on the median shader", process("bin/shaderopt", typical, "-o", out), peer, process(peer, "-O", typical, "-o", out))
	add("the command on the folder, all cores", process("bin/shaderopt", s.folder, "-o", out+"-all"), "", nil)
	table(rows)
}

func fastest(run func() float64) float64 {
	best := run()
	for range 8 {
		best = min(best, run())
	}
	return best
}

func inNode(path string) func() float64 {
	return func() float64 {
		printed := must(exec.Command("node", "--no-warnings", "tools/bench/start.mjs", path).Output())
		return must(strconv.ParseFloat(strings.TrimSpace(string(printed)), 64))
	}
}

func process(name string, args ...string) func() float64 {
	return func() float64 {
		start := time.Now()
		check(exec.Command(name, args...).Run())
		return float64(time.Since(start).Microseconds()) / 1e3
	}
}
