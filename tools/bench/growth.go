package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"time"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/generate/shapes"
)

var (
	growth  = flag.Int("growth", 0, "measure nothing but -O on generated shaders of this many parts, and of ten times as many")
	oneCall = flag.Bool("one-call", false, "optimize FILE, and print the milliseconds and the kilobytes that it took")
)

// A cost is that of the first call in a process.
type cost struct{ inputKB, ms, peakKB float64 }

func reportGrowth(work string) {
	rows := []string{"Growth, for ten times the bytes\t\tinput KB\tms\tpeak MB\ttime\tmemory"}
	for _, shape := range shapes.All {
		for _, language := range []core.Language{core.SPIRV, core.WGSL} {
			var costs [2]cost
			for i, parts := range [2]int{*growth, 10 * *growth} {
				shader := []byte(shape.Make(parts))
				if language == core.SPIRV {
					shader = must(core.Optimize(shader, core.Options{Level: core.LevelNone, To: language})).Code
				}
				costs[i] = leastCost(filepath.Join(work, "shape"), shader)
			}
			small, large := costs[0], costs[1]
			scale := 10 * small.inputKB / large.inputKB
			rows = append(rows, fmt.Sprintf("%s\t%s\t%.0f\t%.1f\t%.1f\t%.1f\t%.1f", shape.Name, language,
				large.inputKB, large.ms, large.peakKB/1e3, scale*large.ms/small.ms, scale*large.peakKB/small.peakKB))
		}
	}
	table(rows)
}

func leastCost(path string, shader []byte) cost {
	check(os.WriteFile(path, shader, 0o600))
	least := cost{float64(len(shader)) / 1e3, math.Inf(1), math.Inf(1)}
	for range 5 {
		var c cost
		must(fmt.Sscan(string(must(exec.Command(must(os.Executable()), "-one-call", path).Output())), &c.ms, &c.peakKB))
		least.ms, least.peakKB = min(least.ms, c.ms), min(least.peakKB, c.peakKB)
	}
	return least
}

func beOneCall(path string) {
	runtime.GOMAXPROCS(1)
	shader := must(os.ReadFile(path))
	before, start := peakKB(), time.Now()
	must(core.Optimize(shader, core.Options{}))
	fmt.Println(time.Since(start).Seconds()*1e3, peakKB()-before)
	os.Exit(0)
}

// peakKB is the most memory that has been resident. It needs Linux.
func peakKB() int {
	status := must(os.ReadFile("/proc/self/status"))
	return must(strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1])))
}
