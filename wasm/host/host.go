// Package host runs shaderopt's WebAssembly module, the one that browsers load, under wazero.
// Its methods are core's functions with a context, and give the same bytes.
package host

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/wasm/dispatch"
)

// A Host is a compiled module and its instances. It is safe for concurrent use: each call takes an
// instance of its own, up to one for each core. An instance that fails is replaced.
type Host struct {
	runtime  wazero.Runtime
	cache    wazero.CompilationCache
	compiled wazero.CompiledModule
	busy     chan struct{}  // a token for each running call
	idle     chan *instance // never full, since it has room for an instance for each token
}

// Config holds the settings for which New uses defaults.
type Config struct {
	// CacheDir keeps compiled code, which saves seconds at the next start. Empty means no cache.
	CacheDir string
	// MemoryLimit bounds each instance, in bytes. Zero means WebAssembly's 4 GiB.
	MemoryLimit uint32
}

// New compiles the reactor, keeping the compiled code in the user's cache folder if there is one.
func New(ctx context.Context, reactor []byte) (*Host, error) {
	return NewWithConfig(ctx, reactor, Config{CacheDir: defaultCacheDir()})
}

func defaultCacheDir() string {
	dir, err := os.UserCacheDir()
	dir = filepath.Join(dir, "shaderopt", "wazero")
	if err != nil || os.MkdirAll(dir, 0o700) != nil {
		return ""
	}
	return dir
}

// NewWithConfig is New with the choices in config.
func NewWithConfig(ctx context.Context, reactor []byte, config Config) (_ *Host, err error) {
	cores := runtime.GOMAXPROCS(0)
	h := &Host{cache: wazero.NewCompilationCache(), busy: make(chan struct{}, cores), idle: make(chan *instance, cores)}
	if config.CacheDir != "" {
		h.cache, err = wazero.NewCompilationCacheWithDir(config.CacheDir)
		if err != nil {
			return nil, err
		}
	}
	settings := wazero.NewRuntimeConfig().WithCompilationCache(h.cache)
	if config.MemoryLimit != 0 {
		settings = settings.WithMemoryLimitPages(config.MemoryLimit / pageBytes)
	}
	h.runtime = wazero.NewRuntimeWithConfig(ctx, settings)
	if err := h.start(ctx, reactor); err != nil {
		return nil, errors.Join(fmt.Errorf("load shaderopt's reactor: %w", err), h.Close(ctx))
	}
	return h, nil
}

func (h *Host) start(ctx context.Context, reactor []byte) (err error) {
	_, err = wasi_snapshot_preview1.Instantiate(ctx, h.runtime)
	if err != nil {
		return err
	}
	_, err = h.runtime.NewHostModuleBuilder("shaderopt").NewFunctionBuilder().WithFunc(pollCancelled).Export("cancelled").Instantiate(ctx)
	if err != nil {
		return err
	}
	h.compiled, err = h.runtime.CompileModule(ctx, reactor)
	if err != nil {
		return err
	}
	first, err := h.instantiate(ctx)
	if err == nil {
		h.idle <- first
	}
	return err
}

// Close frees the module and its instances.
func (h *Host) Close(ctx context.Context) error {
	return errors.Join(h.runtime.Close(ctx), h.cache.Close(ctx))
}

type cancelledKey struct{}

func pollCancelled(ctx context.Context) uint32 {
	cancelled, _ := ctx.Value(cancelledKey{}).(func() bool) // from core.Options
	if ctx.Err() != nil || cancelled != nil && cancelled() {
		return 1
	}
	return 0
}

// call runs an operation, stores its JSON in result, and returns its shader.
func (h *Host) call(ctx context.Context, name string, options core.Options, a, b []byte, result any) ([]byte, error) {
	if options.Cancelled != nil {
		ctx = context.WithValue(ctx, cancelledKey{}, options.Cancelled)
	}
	in, err := h.acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer h.release(ctx, in)
	return in.run(ctx, name, options, a, b, result)
}

func (in *instance) run(ctx context.Context, name string, options core.Options, a, b []byte, result any) ([]byte, error) {
	header := strings.Join(append([]string{name}, options.Args()...), dispatch.Separator)
	// One byte past the limit is enough for the module to refuse an input.
	const limit = core.MaxInputBytes + 1
	reply, err := in.call(ctx, []byte(header), a[:min(len(a), limit)], b[:min(len(b), limit)])
	if err != nil {
		return nil, err
	}
	if reply.ok {
		return reply.code, json.Unmarshal(reply.json, result)
	}
	failure := new(core.Error)
	if err := json.Unmarshal(reply.json, failure); err != nil {
		return nil, err
	}
	if failure.Kind == core.Cancelled {
		return nil, errors.Join(failure, ctx.Err())
	}
	return nil, failure
}

func (h *Host) acquire(ctx context.Context) (*instance, error) {
	if ctx.Err() == nil {
		select {
		case h.busy <- struct{}{}:
			return h.idleOrNew(ctx)
		case <-ctx.Done():
		}
	}
	return nil, errors.Join(core.NewError(core.Cancelled, "cancelled"), ctx.Err())
}

func (h *Host) idleOrNew(ctx context.Context) (*instance, error) {
	select {
	case in := <-h.idle:
		return in, nil
	default:
	}
	in, err := h.instantiate(ctx)
	if err != nil {
		<-h.busy
	}
	return in, err
}

func (h *Host) release(ctx context.Context, in *instance) {
	if in.reusable() {
		h.idle <- in
	} else {
		_ = in.module.Close(ctx) // the call's own outcome matters more
	}
	<-h.busy
}
