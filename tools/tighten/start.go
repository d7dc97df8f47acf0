package main

import (
	"bytes"
	"context"
	"strconv"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"

	"github.com/shaderopt/shaderopt/internal/base/collector"
)

const (
	initializer = "_rt0_wasm_wasip1_lib" // exported as _initialize
	pageBytes   = 1 << 16
	kindGlobal  = 3
	typeI32     = 0x7f
)

func (m *module) isReactor() bool {
	return bytes.Contains(m.section(sectionExport).content, []byte("_initialize"))
}

// start runs a reactor's _initialize, makes the memory and globals that it leaves the initial ones, and empties it.
func (m *module) start() {
	globals := reader(m.section(sectionGlobal).content)
	count := globals.unsigned()
	started, stop := instantiate(m.exposingGlobals(count))
	defer stop()

	size := started.Memory().Size()
	memory, _ := started.Memory().Read(0, size)
	m.memory = bytes.Clone(memory)
	m.section(sectionMemory).content = appendUnsigned([]byte{1, 0}, int(size/pageBytes)) // one, with no maximum

	content := appendUnsigned(nil, count)
	for i := range count {
		declaration, constant := globals.take(2), globals.instruction() // its type and mutability
		globals.byte()                                                  // end
		constant.n = int64(started.ExportedGlobal(strconv.Itoa(i)).Get())
		if declaration[0] == typeI32 {
			constant.n = int64(int32(constant.n))
		}
		content = append(content, function{declaration, list(constant, bare(opEnd))}.encode()...)
	}
	m.section(sectionGlobal).content = content
	m.setBody(m.indices[initializer])
}

// exposingGlobals encodes the module with each global exported under its index.
func (m *module) exposingGlobals(count int) []byte {
	exports := m.section(sectionExport)
	defer func(old []byte) { exports.content = old }(exports.content)
	r := reader(exports.content)
	content := appendUnsigned(nil, r.unsigned()+count)
	content = append(content, r...)
	for i := range count {
		content = appendUnsigned(append(appendVector(content, []byte(strconv.Itoa(i))), kindGlobal), i)
	}
	exports.content = content
	return m.encode()
}

// instantiate starts a reactor with a clock that stands still and wazero's fixed random bytes, so that builds repeat.
func instantiate(binary []byte) (started api.Module, stop func()) {
	ctx := context.Background()
	engine := wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfigInterpreter())
	wasi_snapshot_preview1.MustInstantiate(ctx, engine)
	never := func() uint32 { return 0 }
	_, err := engine.NewHostModuleBuilder("shaderopt").NewFunctionBuilder().WithFunc(never).Export("cancelled").Instantiate(ctx)
	if err == nil {
		config := wazero.NewModuleConfig().WithStartFunctions("_initialize").WithNanotime(func() int64 { return 1 }, 1)
		started, err = engine.InstantiateWithConfig(ctx, binary, collector.Tune(config))
	}
	if err != nil {
		panic(err)
	}
	return started, func() { _ = engine.Close(ctx) }
}
