package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/testkit/testenv"
)

const (
	examples = "../../examples/shaders/"
	small    = "@fragment fn main() -> @location(0) vec4f { return vec4f(1 + 2); }"
)

var buildReactor = sync.OnceValues(func() ([]byte, error) {
	folder, err := os.MkdirTemp("", "reactor")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "shaderopt.wasm")
	build := exec.Command("go", "build", "-trimpath", "-buildmode=c-shared", "-o", path, "../reactor")
	build.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm")
	for _, step := range []*exec.Cmd{build, exec.Command("go", "run", "../../tools/tighten", path)} {
		if output, err := step.CombinedOutput(); err != nil {
			return nil, fmt.Errorf("%w: %s", err, output)
		}
	}
	return os.ReadFile(path)
})

func start(t *testing.T, config Config) *Host {
	t.Helper()
	config.CacheDir = defaultCacheDir()
	h := must(NewWithConfig(t.Context(), must(buildReactor()), config))
	t.Cleanup(func() { must(0, h.Close(context.Background())) })
	return h
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// outcome prints a result, so that an empty slice equals a nil one.
func outcome(value any, err error) string {
	if err != nil {
		return fmt.Sprintf("%+v", *core.AsError(err))
	}
	return strings.ReplaceAll(string(must(json.Marshal(value))), "[]", "null")
}

func checkSameAsNative(t *testing.T, h *Host, name string, input []byte, options core.Options) {
	t.Helper()
	got, gotErr := h.Optimize(t.Context(), input, options)
	want, wantErr := core.Optimize(input, options)
	if outcome(got, gotErr) != outcome(want, wantErr) || string(got.Code) != string(want.Code) {
		t.Errorf("%s with %v: got %s, want %s", name, options.Args(), outcome(got, gotErr), outcome(want, wantErr))
	}
}

func TestCorpusGivesNativeBytes(t *testing.T) {
	paths := testenv.Sample(append(testenv.Corpus(t, "spirv", ".spv"), testenv.Corpus(t, "wgsl", ".wgsl")...), 10)
	h := start(t, Config{})
	for _, path := range paths {
		for _, level := range []core.Level{core.LevelNone, core.LevelSpeed, core.LevelSize} {
			checkSameAsNative(t, h, path, testenv.Read(t, path), core.Options{Level: level})
		}
	}
}

func TestConcurrentCallsGiveNativeResults(t *testing.T) {
	h := start(t, Config{})
	var calls sync.WaitGroup
	for _, name := range []string{"dunes.wgsl", "blur.wgsl", "raymarch.spvasm", "raymarch.frag"} {
		input := testenv.Read(t, examples+name)
		for _, options := range []core.Options{
			{},
			{Minify: true, To: core.WGSL},
			{StripDebug: true, FastMath: true, To: core.SPIRV},
			{Constants: map[string]string{"radius": "2"}, PrintAll: true},
		} {
			calls.Go(func() { checkSameAsNative(t, h, name, input, options) })
		}
	}
	calls.Wait()
}

func TestOtherOperationsGiveNativeResults(t *testing.T) {
	h, ctx, options := start(t, Config{}), t.Context(), core.Options{}
	for _, name := range []string{"blur.wgsl", "raymarch.spvasm", "raymarch.frag"} {
		input := testenv.Read(t, examples+name)
		for operation, pair := range map[string][2]string{
			"validate": {outcome(nil, h.Validate(ctx, input, options)), outcome(nil, core.Validate(input, options))},
			"reflect":  {outcome(h.Reflect(ctx, input, options)), outcome(core.Reflect(input, options))},
			"assemble": {outcome(h.Assemble(ctx, input, options)), outcome(core.Assemble(input, options))},
			"cost":     {outcome(h.Cost(ctx, input, options)), outcome(core.Cost(input, options))},
			"loops":    {outcome(h.Loops(ctx, input, options)), outcome(core.Loops(input, options))},
			"verify":   {outcome(h.Verify(ctx, input, input, options)), outcome(core.Verify(input, input, options))},
		} {
			if pair[0] != pair[1] {
				t.Errorf("%s of %s: got %s, want %s", operation, name, pair[0], pair[1])
			}
		}
	}
}

func TestCancellingStopsTheWork(t *testing.T) {
	h := start(t, Config{})
	input := testenv.Read(t, examples+"raymarch.spvasm")
	ctx, cancel := context.WithCancel(t.Context())
	polls := 0
	_, err := h.Optimize(ctx, input, core.Options{Cancelled: func() bool { polls++; cancel(); return false }})
	if !errors.Is(err, context.Canceled) || core.AsError(err).Kind != core.Cancelled || polls != 1 {
		t.Errorf("got %v after %d polls", err, polls)
	}
	if _, err := h.Optimize(ctx, input, core.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
	checkSameAsNative(t, h, "the next call", input, core.Options{})
}

func TestCallAfterOutOfMemoryWorks(t *testing.T) {
	h := start(t, Config{MemoryLimit: 48 << 20})
	_, err := h.Optimize(t.Context(), make([]byte, 60<<20), core.Options{})
	if err == nil || core.AsError(err).Kind != core.Internal || !strings.Contains(err.Error(), "out of memory") {
		t.Errorf("got %v", err)
	}
	checkSameAsNative(t, h, "the next call", []byte(small), core.Options{})
}

func TestMemoryStaysFlat(t *testing.T) {
	h := start(t, Config{})
	binary := must(core.Optimize([]byte(small), core.Options{To: core.SPIRV})).Code
	inputs := [][]byte{[]byte(small), binary, []byte("fn f() { let x = missing; }"), binary[:24]}
	first := <-h.idle
	memoryAfter := func(calls int) uint32 {
		h.idle <- first
		for i := range calls {
			if _, err := h.Optimize(t.Context(), inputs[i%4], core.Options{}); (err == nil) != (i%4 < 2) {
				t.Fatalf("call %d: %v", i, err)
			}
		}
		if <-h.idle != first {
			t.Fatal("the instance was replaced")
		}
		return first.module.Memory().Size()
	}
	if warm, late := memoryAfter(40_000), memoryAfter(60_000); late > warm+warm/4 {
		t.Errorf("%d bytes grew to %d", warm, late)
	}
}

func TestOtherModulesAreRefused(t *testing.T) {
	for _, module := range []string{"<!doctype html>", "\x00asm\x01\x00\x00\x00"} {
		if _, err := NewWithConfig(t.Context(), []byte(module), Config{}); err == nil {
			t.Errorf("%q was accepted", module)
		}
	}
}

func TestLinkIsAsNative(t *testing.T) {
	h := start(t, Config{})
	stages := [][]byte{[]byte("@vertex fn main() -> @builtin(position) vec4f { return vec4f(2); }"), []byte(small)}
	for _, options := range []core.Options{{}, {SeparateStages: true}, {To: core.SPIRV}, {EntryPoint: "none"}} {
		got, gotErr := h.Link(t.Context(), stages, options)
		want, wantErr := core.Link(stages, options)
		if outcome(got, gotErr) != outcome(want, wantErr) || string(got.Code) != string(want.Code) {
			t.Errorf("%v: got %s, want %s", options.Args(), outcome(got, gotErr), outcome(want, wantErr))
		}
		for i := range want.Stages {
			if string(got.Stages[i].Code) != string(want.Stages[i].Code) {
				t.Errorf("%v: the code of stage %d differs", options.Args(), i)
			}
		}
	}
	linked := [][]byte{must(core.Link(stages, core.Options{})).Code}
	if comparison := must(h.VerifyPipelines(t.Context(), stages, linked, core.Options{})); comparison.Verdict != core.Same {
		t.Error(comparison)
	}
}
