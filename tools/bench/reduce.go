package main

import (
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/predicate"
)

var (
	reduced      = flag.Int("reduce", 6, "how many shaders to reduce")
	reduceOnly   = flag.Bool("reduce-only", false, "measure nothing but the reducer, and list each run")
	runPredicate = flag.Bool("predicate", false, "be spirv-reduce's test: KIND SUBJECT TALLY FILE")
)

// largestReduced keeps spirv-reduce within its step limit and its runs within seconds.
const largestReduced = 16 << 10

// An outcome is a result's size and the number of tests that it took.
type outcome struct{ bytes, tests float64 }

// reportReduction compares reducers on shaders that are spread evenly over the set.
func reportReduction(s *set) {
	var small []int
	for i, shader := range s.shaders {
		if len(shader) <= largestReduced {
			small = append(small, i)
		}
	}
	ours, theirs := map[predicate.Kind][]outcome{}, map[predicate.Kind][]outcome{}
	n := min(*reduced, len(small))
	for k := range n {
		i := small[k*len(small)/n]
		for _, p := range predicate.For(s.shaders[i]) {
			our := reduce(s.shaders[i], p)
			their, ok := peerReduce(s.paths[i], p)
			if !ok {
				fmt.Printf("Left out: %s, %s, for which spirv-reduce writes no result.\n", filepath.Base(s.paths[i]), p.Kind)
				continue
			}
			if *reduceOnly {
				fmt.Println(filepath.Base(s.paths[i]), p.Kind, our, their)
			}
			for _, kind := range []predicate.Kind{p.Kind, "all"} {
				ours[kind] = append(ours[kind], our)
				theirs[kind] = append(theirs[kind], their)
			}
		}
	}
	rows := []string{"Reducing (geometric means)\tcases\tbytes\ttests\tspirv-reduce's bytes\ttests"}
	for _, kind := range []predicate.Kind{predicate.Opcode, predicate.NestedLoop, predicate.Dependence, "all"} {
		if len(ours[kind]) > 0 {
			rows = append(rows, fmt.Sprintf("%s\t%d\t%s\t%s", kind, len(ours[kind]), means(ours[kind]), means(theirs[kind])))
		}
	}
	table(rows)
}

func means(outcomes []outcome) string {
	var logs outcome
	for _, o := range outcomes {
		if o.tests == 0 {
			return "-\t-"
		}
		logs.bytes += math.Log(o.bytes)
		logs.tests += math.Log(o.tests)
	}
	n := float64(len(outcomes))
	return fmt.Sprintf("%.0f\t%.0f", math.Exp(logs.bytes/n), math.Exp(logs.tests/n))
}

// reduce also has spirv-val, if it is on PATH, check every candidate.
func reduce(shader []byte, p predicate.Predicate) (o outcome) {
	folder := must(os.MkdirTemp("", "shaderopt-candidates"))
	defer os.RemoveAll(folder)
	result := must(core.Reduce(shader, core.Options{}, func(candidate []byte) (bool, error) {
		o.tests++
		return p.Holds(candidate), os.WriteFile(filepath.Join(folder, fmt.Sprint(o.tests, ".spv")), candidate, 0o600)
	}))
	if _, err := exec.LookPath("spirv-val"); err == nil {
		if message, err := exec.Command("spirv-val", folder).CombinedOutput(); err != nil {
			log.Panicf("spirv-val rejects a candidate: %s", message)
		}
	}
	o.bytes = float64(len(result))
	return o
}

// peerReduce is zero if spirv-reduce is not on PATH.
func peerReduce(path string, p predicate.Predicate) (o outcome, ok bool) {
	if _, err := exec.LookPath("spirv-reduce"); err != nil {
		return o, true
	}
	folder := must(os.MkdirTemp("", "shaderopt-peer"))
	defer os.RemoveAll(folder)
	command := exec.Command("spirv-reduce", path, "-o", "out.spv", "--", must(os.Executable()), "-predicate", string(p.Kind),
		fmt.Sprint(p.Subject), "tally")
	command.Dir = folder
	_ = command.Run() // at its step limit it fails, but still writes its best result
	result, err := os.Stat(filepath.Join(folder, "out.spv"))
	if err != nil {
		return o, false
	}
	return outcome{float64(result.Size()), float64(must(os.Stat(filepath.Join(folder, "tally"))).Size())}, true
}

// bePredicate adds a byte to the tally, and exits with the verdict.
func bePredicate(args []string) {
	tally := must(os.OpenFile(args[2], os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
	must(tally.WriteString("."))
	p := predicate.Predicate{Kind: predicate.Kind(args[0]), Subject: uint32(must(strconv.ParseUint(args[1], 10, 32)))}
	if p.Holds(must(os.ReadFile(args[3]))) {
		os.Exit(0)
	}
	os.Exit(1)
}
