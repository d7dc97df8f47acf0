package main

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// TestMain lets the program start copies of itself.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && (os.Args[1] == "-one-call" || os.Args[1] == "-predicate") {
		main()
	}
	os.Exit(m.Run())
}

// expectRows runs the program from the repository's root, and looks for each pattern in what it prints.
func expectRows(t *testing.T, arguments []string, patterns ...string) {
	t.Helper()
	defer func(old []string) { os.Args = old }(os.Args)
	defer func() { *everything, *growth = false, 0 }()
	os.Args = append([]string{"bench"}, arguments...)
	printed := testenv.Printed(t, main)
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(printed) {
			t.Errorf("nothing matches %q in\n%s", pattern, printed)
		}
	}
}

// The other programs are stand-ins with known answers, so this checks the reports' arithmetic and no timing.
func TestReportsCompareWithThePeers(t *testing.T) {
	t.Chdir("../..")
	for _, built := range []string{"bin/shaderopt", "js/dist/shaderopt-full.wasm"} {
		if _, err := os.Stat(built); err != nil {
			t.Skip("run make before this test")
		}
	}
	folder := t.TempDir()
	check(os.WriteFile(filepath.Join(folder, "a.spvasm"), testenv.Read(t, "examples/shaders/raymarch.spvasm"), 0o600))
	check(os.WriteFile(filepath.Join(folder, "empty.spv"), nil, 0o600))

	tools := t.TempDir()
	check(os.Mkdir(filepath.Join(tools, "peer-time"), 0o700))
	check(os.WriteFile(filepath.Join(tools, "peer-time/peer-time"), []byte("#!/bin/sh\nprintf 'a\\t50\\t0\\n'\n"), 0o700))
	t.Setenv("SHADEROPT_TOOLS", tools)
	// Node takes 10, 2 and 4 milliseconds in turn.
	testenv.StandIn(t, "node", `case $1 in *time.mjs) ;; *) echo 7; exit;; esac
		while true; do for ms in 10 2 4; do
			read operation || exit 0
			echo '[{"interface":"Node","operation":"'$operation'","milliseconds":['$ms']}]'
		done; done`)
	testenv.StandIn(t, "spirv-opt", `exec bin/shaderopt "$@"`)
	testenv.StandIn(t, "spirv-reduce", `in=$1; cp "$1" "$3"; shift 4; "$@" "$in"`)
	for _, name := range []string{"spirv-val", "spirv-dis", "spirv-as"} {
		testenv.StandIn(t, name, "")
	}

	expectRows(t, []string{"-all", "-rounds", "3", folder},
		`Left out: 1 \.spv`, `-O +Node +[\d.]+ +2\.0 +2\.00 +12\.5 +5\.0 to 25\.0`, `disassemble +wazero +[\d.]+`,
		`in Node +7\.0 +an empty Go reactor +7\.0`, `-O +bytes +\d+ +\d+ +1\.000`, `mean of 1 +\d+ +\d+ +1\.000`,
		`opcode +1 +\d+ +\d+ +\d+ +1\n`)
}

func TestGrowthHasARowForEachLanguage(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("run this test on Linux")
	}
	expectRows(t, []string{"-growth", "1", "."}, ` spv +\d+ +[\d.]+`, ` wgsl +\d+ +[\d.]+`)
}
