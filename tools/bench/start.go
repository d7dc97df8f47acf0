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

	"github.com/shaderopt/shaderopt/core"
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
	ours, theirs := fastest(inNode(typical), inNode(empty))
	rows = append(rows, fmt.Sprintf("load() and the median shader, in Node\t%.1f\tan empty Go reactor\t%.1f", ours, theirs))
	add := func(what string, c comparison) {
		ours, theirs, peer := process("bin/shaderopt", c.ours...), func() float64 { return 0 }, "\t"
		if s.hasPeer() && c.theirs != nil {
			theirs = process(c.theirs[0], c.theirs[1:]...)
		}
		ms, peerMS := fastest(ours, theirs)
		if peerMS > 0 {
			peer = fmt.Sprintf("%s\t%.1f", c.theirs[0], peerMS)
		}
		rows = append(rows, fmt.Sprintf("shaderopt %s, %s\t%.1f\t%s", c.ours[0], what, ms, peer))
	}
	for _, c := range commands(s, typical, out) {
		add("the median shader", c)
	}
	for _, c := range commands(s, bySize[len(bySize)-1], out) {
		add("the largest shader", c)
	}
	add("the folder on all cores", comparison{ours: []string{"-O", s.folder, "-o", out + "-all"}})
	table(rows)
}

// A comparison is our command's arguments, and the command of SPIRV-Tools that does the same.
type comparison struct{ ours, theirs []string }

func commands(s *set, in, out string) []comparison {
	all := []comparison{{[]string{"-O", in, "-o", out}, []string{"spirv-opt", "-O", in, "-o", out}}}
	if !*everything {
		return all
	}
	all = append(all,
		comparison{[]string{"-Os", in, "-o", out}, []string{"spirv-opt", "-Os", in, "-o", out}},
		comparison{[]string{"-O0", in, "-o", out}, []string{"spirv-opt", in, "-o", out}},
		comparison{[]string{"validate", in}, []string{"spirv-val", in}},
		comparison{ours: []string{"verify", in, in}}, comparison{ours: []string{"reflect", in}}, comparison{ours: []string{"loops", in}},
	)
	if s.language == core.WGSL {
		return all
	}
	text := out + ".spvasm"
	return append(all,
		comparison{[]string{"disassemble", in, "-o", text}, []string{"spirv-dis", in, "-o", text}},
		comparison{[]string{"assemble", text, "-o", out}, []string{"spirv-as", text, "-o", out}},
	)
}

// fastest lets two things take turns, so that both meet the same machine.
func fastest(a, b func() float64) (bestA, bestB float64) {
	bestA = a()
	bestB = b()
	for range 20 {
		bestA = min(bestA, a())
		bestB = min(bestB, b())
	}
	return bestA, bestB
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
