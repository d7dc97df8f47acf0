package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

// link builds the exercise for WebAssembly, and returns the module's path.
func link(t *testing.T, flags ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "exercise.wasm")
	build := exec.Command("go", append(append([]string{"build", "-trimpath", "-o", path}, flags...), "./testdata/exercise")...)
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return path
}

// manyFunctionsWait goes by their parameters: Go's own functions have one.
func manyFunctionsWait(m *module) bool {
	count := 0
	for _, signature := range m.signatures {
		if signature == m.signature(2, 1) {
			count++
		}
	}
	return count > 20
}

func TestTightenedProgramBehavesAsNative(t *testing.T) {
	native, err := exec.Command("go", "run", "./testdata/exercise").CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, native)
	}
	for _, c := range []struct {
		name  string
		flags []string
		calls []string
		runs  int
		waits bool
	}{
		{"command", []string{"-tags=goroutines"}, []string{"_start"}, 1, false},
		{"reactor", []string{"-buildmode=c-shared"}, []string{"_initialize", "run", "run"}, 2, true},
		{"reactor with goroutines", []string{"-buildmode=c-shared", "-tags=goroutines"}, []string{"_initialize", "run"}, 1, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := link(t, c.flags...)
			linked := testenv.Read(t, path)
			if err := tightenFile(path); err != nil {
				t.Fatal(err)
			}
			tightened := testenv.Read(t, path)
			if len(tightened) > len(linked)*7/10 {
				t.Errorf("%d bytes became %d", len(linked), len(tightened))
			}
			if waits := manyFunctionsWait(parseModule(tightened)); waits != c.waits {
				t.Errorf("its functions wait: %v", waits)
			}
			isReactor := c.calls[0] == "_initialize"
			if hasFieldNames := bytes.Contains(tightened, []byte("cleanUp")); hasFieldNames == isReactor {
				t.Errorf("has the names of fields: %v", hasFieldNames)
			}

			engine := wazero.NewRuntime(t.Context())
			defer engine.Close(t.Context())
			wasi_snapshot_preview1.MustInstantiate(t.Context(), engine)
			var got bytes.Buffer
			// GOGC makes the command collect all the time. A reactor's settings are fixed.
			config := wazero.NewModuleConfig().WithStderr(&got).WithEnv("GOGC", "1").WithStartFunctions(c.calls...)
			_, err := engine.InstantiateWithConfig(t.Context(), tightened, config)
			if want := strings.Repeat(string(native), c.runs); err != nil || got.String() != want {
				t.Errorf("got %v and\n%s\nwant\n%s", err, &got, want)
			}
		})
	}
}

func TestRefusesWhatItDoesNotKnow(t *testing.T) {
	linked := testenv.Read(t, link(t))
	m := parseModule(linked)
	builtBy := func(release string) []byte {
		padded := release + strings.Repeat(" ", len(m.release)-len(release))
		return bytes.ReplaceAll(linked, []byte(m.release), []byte(padded))
	}
	for want, module := range map[string][]byte{
		"not a WebAssembly module":     []byte("text"),
		"tighten it only once":         m.encode(),
		`built by "go1.99", but only`:  builtBy("go1.99"),
		"built by go1.26, but the go ": builtBy("go1.26"),
	} {
		if _, err := tighten(module); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
