//go:build unix

package main

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shaderopt/shaderopt/internal/cli"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// TestMain lets a test run this binary as the program.
func TestMain(m *testing.M) {
	if os.Getenv("SHADEROPT_TEST_AS_MAIN") != "" {
		main()
	}
	os.Exit(m.Run())
}

func TestFullDiskLeavesTheInputWhole(t *testing.T) {
	shader := testenv.Read(t, "../../examples/shaders/raymarch.spvasm")
	folder := t.TempDir()
	path := filepath.Join(folder, "a.spvasm")
	if err := os.WriteFile(path, shader, 0o600); err != nil {
		t.Fatal(err)
	}
	// A limit on the size of files makes a write fail part-way, as a full disk does.
	command := exec.Command("sh", "-c", `ulimit -f 1 && exec "$0" "$1" -o "$1"`, os.Args[0], path)
	command.Env = append(os.Environ(), "SHADEROPT_TEST_AS_MAIN=1")
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), "a.spvasm: error: file too large") {
		t.Errorf("%v: %s", command.ProcessState, output)
	}
	if entries, _ := os.ReadDir(folder); len(entries) != 1 || !bytes.Equal(testenv.Read(t, path), shader) {
		t.Errorf("the folder holds %v, or the input changed", entries)
	}
}

func TestWritesToStandardOutput(t *testing.T) {
	status := -1
	printed := testenv.Printed(t, func() { status = run([]string{"--minify", "../../examples/shaders/blur.wgsl", "-o", "-"}) })
	if status != 0 || !strings.Contains(printed, "@compute") {
		t.Errorf("status %d: %s", status, printed)
	}
}

func TestInterruptEndsABlockedRead(t *testing.T) {
	command := exec.CommandContext(t.Context(), os.Args[0], "-", "-o", "-")
	command.Env = append(os.Environ(), "SHADEROPT_TEST_AS_MAIN=1")
	stdin, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	// This is more than a pipe holds, so the program is reading by the time that the write returns.
	if _, err := stdin.Write(make([]byte, 1<<20)); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != cli.ExitInterrupted {
		t.Errorf("it ended with %v", err)
	}
}

func TestSucceeds(t *testing.T) {
	for program, want := range map[string]bool{"true": true, "false": false} {
		if got, err := succeeds(t.Context(), []string{program}); got != want || err != nil {
			t.Errorf("%s: %v, %v", program, got, err)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if got, err := succeeds(ctx, []string{"sleep", "60"}); got || err != nil {
		t.Errorf("past the time limit: %v, %v", got, err)
	}
	if _, err := succeeds(t.Context(), []string{"./no such program"}); err == nil {
		t.Error("a missing program is no error")
	}
}
