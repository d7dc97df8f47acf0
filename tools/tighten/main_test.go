package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

func TestTightenedProgramBehavesAsNative(t *testing.T) {
	if !strings.HasPrefix(runtime.Version(), knownGo) {
		t.Skip("build with " + knownGo + " to run this test")
	}
	want, err := exec.Command("go", "run", "./testdata/exercise").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, want)
	}
	path := filepath.Join(t.TempDir(), "exercise.wasm")
	build := exec.Command("go", "build", "-trimpath", "-o", path, "./testdata/exercise")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	linked := testenv.Read(t, path)
	tightened := tighten(bytes.Clone(linked))
	if len(tightened) > len(linked)*9/10 {
		t.Errorf("%d bytes became %d", len(linked), len(tightened))
	}

	engine := wazero.NewRuntime(t.Context())
	defer engine.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), engine)
	var got bytes.Buffer
	config := wazero.NewModuleConfig().WithStderr(&got).WithEnv("GOGC", "1") // collect all the time
	if _, err := engine.InstantiateWithConfig(t.Context(), tightened, config); err != nil || got.String() != string(want) {
		t.Errorf("got %v and\n%s\nwant\n%s", err, &got, want)
	}
}
