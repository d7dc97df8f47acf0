//go:build js

// Gojs is shaderopt for GOOS=js, which js/src/gojs.ts loads beside Go's wasm_exec.js.
//
// Its first argument names a global function, which it calls once with the function
// (header, a, b: Uint8Array) => [ok, code: Uint8Array, json: string]. See package dispatch.
package main

import (
	"os"

	"github.com/hack-pad/safejs"

	"github.com/shaderopt/shaderopt/wasm/dispatch"
)

var dispatcher dispatch.Dispatcher

func main() {
	function, err := safejs.FuncOf(func(_ safejs.Value, args []safejs.Value) any {
		reply, err := call(args)
		if err != nil {
			return err.Error()
		}
		return reply
	})
	if err == nil {
		_, err = safejs.Global().Call(os.Args[1], function)
	}
	if err != nil {
		panic(err)
	}
	select {}
}

func call(args []safejs.Value) ([]any, error) {
	var parts [3][]byte
	for i := range parts {
		length, err := args[i].Length()
		if err != nil {
			return nil, err
		}
		parts[i] = make([]byte, length)
		if _, err := safejs.CopyBytesToGo(parts[i], args[i]); err != nil {
			return nil, err
		}
	}
	ok := dispatcher.Call(parts[0], parts[1], parts[2])
	uint8Array, err := safejs.Global().Get("Uint8Array")
	if err != nil {
		return nil, err
	}
	code, err := uint8Array.New(len(dispatcher.Code))
	if err == nil {
		_, err = safejs.CopyBytesToJS(code, dispatcher.Code)
	}
	return []any{ok, safejs.Unsafe(code), string(dispatcher.JSON.Bytes)}, err
}
