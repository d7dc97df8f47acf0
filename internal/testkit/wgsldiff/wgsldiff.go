// Package wgsldiff lets tests ask Chromium about WGSL, through the wgsldiff program on PATH.
package wgsldiff

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// Shaders maps file names, which end in ".wgsl", to sources.
type Shaders map[string]string

// Rejected returns Chromium's first error for each shader that it rejects.
func Rejected(t testing.TB, shaders Shaders) map[string]string {
	t.Helper()
	dir, rejected := shaders.write(t), map[string]string{}
	for _, line := range run(t, "check", dir) {
		if path, message, ok := strings.Cut(line, ": "); ok {
			rejected[filepath.Base(path)] = message
		}
	}
	return rejected
}

// Same fails the test if some shader of after does not behave as its namesake in before.
func Same(t testing.TB, before, after Shaders) {
	t.Helper()
	lines := run(t, before.write(t), after.write(t))
	for _, line := range lines {
		if strings.Contains(line, "DIFFERENT") && strings.Contains(line, ".wgsl") {
			t.Error(line)
		}
	}
	t.Log(lines[len(lines)-1])
}

func (s Shaders) write(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	for name, source := range s {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func run(t testing.TB, args ...string) []string {
	t.Helper()
	out, err := exec.Command(testenv.Tool(t, "wgsldiff"), args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() != 1 {
		t.Fatalf("wgsldiff: %v: %s", err, exit.Stderr)
	} else if err != nil && !ok {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}
