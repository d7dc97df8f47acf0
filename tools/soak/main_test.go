package main

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// runMain runs the program with arguments that make it succeed, and returns what it prints.
func runMain(t *testing.T, arguments ...string) string {
	t.Helper()
	defer func(old []string, flags *flag.FlagSet) { os.Args, flag.CommandLine = old, flags }(os.Args, flag.CommandLine)
	os.Args = append([]string{"soak"}, arguments...)
	flag.CommandLine = flag.NewFlagSet("soak", flag.PanicOnError)
	return testenv.Printed(t, main)
}

func TestEveryWayRuns(t *testing.T) {
	if got := runMain(t, "-count", "2", "-ways", strings.Join(wayNames(), ",")); !strings.Contains(got, " 0 failed") {
		t.Error(got)
	}
}

func TestKeepSavesEachShader(t *testing.T) {
	folder := t.TempDir()
	runMain(t, "-keep", "-count", "3", "-seed", "7", "-out", folder)
	if saved := testenv.Files(t, folder, ".spv"); len(saved) != 3 || filepath.Base(saved[0]) != "7.spv" {
		t.Errorf("it saved %v", saved)
	}
}

func TestReportSavesTheSmallestOfEachKind(t *testing.T) {
	var failures []failure
	for seed := range uint64(listed + 2) {
		// An invalid shader is saved as it is.
		failures = append(failures, failure{seed: seed, way: "O", shader: make([]byte, 10-seed), err: errors.New("wrong")})
	}
	folder := t.TempDir()
	var err error
	printed := testenv.Printed(t, func() { err = report(failures, folder) })
	saved := testenv.Files(t, folder, ".spv")
	if err == nil || strings.Count(printed, "wrong") != listed || len(saved) != listed || filepath.Base(saved[0]) != "2-O.spv" {
		t.Errorf("%v, with %v and\n%s", err, saved, printed)
	}
}
