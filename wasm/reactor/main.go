//go:build wasip1

// The reactor is shaderopt as a WASI module, for the npm package's loader and for package host:
//
//	GOOS=wasip1 GOARCH=wasm go build -buildmode=c-shared -o shaderopt.wasm ./wasm/reactor
//
// A host copies a request (see package dispatch) to the address that reserve returns, and calls call.
// It tunes the collector through the environment (see package collector), because runtime/debug would add 75 KB to the download.
package main

import (
	"unsafe"

	"github.com/shaderopt/shaderopt/wasm/dispatch"
)

var (
	dispatcher = dispatch.Dispatcher{Cancelled: func() bool { return cancelled() != 0 }}
	request    []byte
	reply      struct{ ok, code, codeLength, json, jsonLength uint32 }
)

//go:wasmimport shaderopt cancelled
func cancelled() uint32

func init() { growStack(0) }

// growStack gets the stack that a usual call needs while the module starts, which tools/tighten does ahead of time.
//
//go:noinline
func growStack(i int) byte {
	var frame [48 << 10]byte
	frame[i] = 1
	return frame[0]
}

// reserve makes room for requests of up to size bytes. The room stays until reserve is called again.
//
//go:wasmexport reserve
func reserve(size uint32) uint32 {
	request = make([]byte, size)
	return address(request)
}

// call answers the request whose three parts have these lengths, and returns the address of reply.
//
//go:wasmexport call
func call(header, a, b uint32) unsafe.Pointer {
	reply.ok = 0
	if dispatcher.Call(request[:header], request[header:][:a], request[header+a:][:b]) {
		reply.ok = 1
	}
	reply.code, reply.codeLength = address(dispatcher.Code), uint32(len(dispatcher.Code))
	reply.json, reply.jsonLength = address(dispatcher.JSON.Bytes), uint32(len(dispatcher.JSON.Bytes))
	return unsafe.Pointer(&reply)
}

func address(data []byte) uint32 { return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(data)))) }

func main() {}
