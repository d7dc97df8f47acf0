package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/shaderopt/shaderopt/core"
)

// reportOutput compares our outputs with spirv-opt's for the same flags, or else with the inputs.
func reportOutput(s *set) {
	baseline, small := "input", "--minify"
	if s.hasPeer() {
		baseline, small = "spirv-opt", "-Os --strip-debug"
	}
	rows := []string{"Output\t\tshaderopt\t" + baseline + "\tratio"}
	for _, flags := range []string{small, "-O"} {
		options := must(core.ParseFlags(strings.Fields(flags)))
		var ourBytes, theirBytes int
		var steps stepCounts
		for i, theirs := range s.shaders {
			ours := must(core.Optimize(theirs, options)).Code
			if s.hasPeer() {
				theirs = peerOutput(s.paths[i], strings.Fields(flags)...)
			}
			if theirs == nil {
				continue
			}
			ourBytes, theirBytes = ourBytes+len(ours), theirBytes+len(theirs)
			if flags == "-O" {
				steps.add(s.shaders[i], ours, theirs)
			}
		}
		rows = append(rows, fmt.Sprintf("%s\tbytes\t%d\t%d\t%.3f", flags, ourBytes, theirBytes, float64(ourBytes)/float64(theirBytes)))
		if steps.shaders > 0 {
			n := float64(steps.shaders)
			ours, theirs := math.Exp(steps.ourLogs/n), math.Exp(steps.theirLogs/n)
			rows = append(rows, fmt.Sprintf("%s\tsteps, geometric mean of %d\t%.0f\t%.0f\t%.3f (worst %.3f)", flags, steps.shaders, ours,
				theirs, ours/theirs, steps.worst))
		}
	}
	table(rows)
}

type stepCounts struct {
	shaders                   int
	ourLogs, theirLogs, worst float64
}

// add runs both outputs on the inputs that verify makes for the original. A shader counts if both ran alike.
func (c *stepCounts) add(original, ours, theirs []byte) {
	options := core.Options{AssumeNoAlias: true} // as spirv-opt does
	a, errA := core.Verify(original, ours, options)
	b, errB := core.Verify(original, theirs, options)
	if errA != nil || errB != nil || a.Verdict != core.Same || b.Verdict != core.Same || a.Steps[0] != b.Steps[0] {
		return
	}
	c.shaders++
	c.ourLogs += math.Log(float64(a.Steps[1]))
	c.theirLogs += math.Log(float64(b.Steps[1]))
	c.worst = max(c.worst, float64(a.Steps[1])/float64(b.Steps[1]))
}
