package host

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"strings"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/base/collector"
)

const (
	pageBytes = 1 << 16
	// An instance's memory never shrinks, so one that a huge shader grew past this is replaced.
	maxIdleBytes = 256 << 20
)

// An instance speaks the protocol of package reactor.
type instance struct {
	module            api.Module
	reserve, dispatch api.Function
	request, room     uint32
	stderr            strings.Builder
	crashed           bool
}

type reply struct {
	ok   bool
	code []byte
	json []byte // part of the instance's memory, so valid until its next call
}

func (h *Host) instantiate(ctx context.Context) (*instance, error) {
	in := new(instance)
	config := wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize").WithStderr(&in.stderr).WithSysNanotime()
	module, err := h.runtime.InstantiateModule(ctx, h.compiled, collector.Tune(config))
	if err != nil {
		return nil, err
	}
	in.module = module
	in.reserve = module.ExportedFunction("reserve")
	in.dispatch = module.ExportedFunction("call")
	if in.reserve == nil || in.dispatch == nil {
		return nil, errors.New("the module lacks shaderopt's exports")
	}
	return in, nil
}

func (in *instance) reusable() bool { return !in.crashed && in.module.Memory().Size() <= maxIdleBytes }

func (in *instance) call(ctx context.Context, header, a, b []byte) (reply, error) {
	if size := uint32(len(header) + len(a) + len(b)); size > in.room {
		room := max(size, 2*in.room, pageBytes)
		results, err := in.reserve.Call(ctx, uint64(room))
		if err != nil {
			return reply{}, in.crash(err)
		}
		in.request, in.room = uint32(results[0]), room
	}
	free := in.view(in.request, in.room)
	for _, part := range [][]byte{header, a, b} {
		free = free[copy(free, part):]
	}
	results, err := in.dispatch.Call(ctx, uint64(len(header)), uint64(len(a)), uint64(len(b)))
	if err != nil {
		return reply{}, in.crash(err)
	}
	field := func(i uint32) uint32 { return binary.LittleEndian.Uint32(in.view(uint32(results[0])+4*i, 4)) }
	return reply{field(0) != 0, bytes.Clone(in.view(field(1), field(2))), in.view(field(3), field(4))}, nil
}

func (in *instance) view(address, length uint32) []byte {
	data, _ := in.module.Memory().Read(address, length) // the reactor only hands out its own memory
	return data
}

// crash explains a trap by what Go's runtime printed before it, such as "out of memory".
func (in *instance) crash(trap error) error {
	in.crashed = true
	cause := trap.Error()
	if _, fatal, ok := strings.Cut(in.stderr.String(), "fatal error: "); ok {
		cause = fatal
	}
	cause, _, _ = strings.Cut(cause, "\n")
	return core.NewError(core.Internal, "the WebAssembly module stopped: "+cause)
}
