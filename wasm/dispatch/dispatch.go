// Package dispatch is the table of operations behind both WebAssembly builds.
//
// A request is a header and up to two shaders. The header is the operation's name and then its flags
// as on the command line, separated by zero bytes. A reply is JSON and, for some operations, a shader.
// A pipeline counts as one shader; see [Pack].
package dispatch

import (
	"strings"

	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/base/jsonw"
)

// Separator stands between the words of a header.
const Separator = "\x00"

// A Dispatcher answers one request at a time. A reply is valid until the next request.
type Dispatcher struct {
	// Cancelled is polled during an operation.
	Cancelled func() bool

	Code []byte
	JSON jsonw.Writer

	// The last header, parsed: callers tend to repeat it.
	header    string
	operation operation
	options   core.Options
}

type operation struct {
	name string
	run  func(d *Dispatcher, a, b []byte) error
}

// Call answers a request. If it fails, the reply's JSON is a core.Error.
func (d *Dispatcher) Call(header, a, b []byte) (ok bool) {
	d.Code = nil
	d.JSON.Reset()
	err := d.parse(header)
	if err == nil {
		err = d.operation.run(d, a, b)
	}
	if err != nil {
		d.JSON.Reset()
		core.AsError(err).WriteJSON(&d.JSON)
	}
	return err == nil
}

func (d *Dispatcher) parse(header []byte) error {
	if d.header == string(header) && d.operation.run != nil {
		return nil
	}
	text := string(header)
	words := strings.Split(text, Separator)
	operation, err := find(words[0])
	if err != nil {
		return err
	}
	options, err := core.ParseFlags(words[1:])
	if err != nil {
		return err
	}
	options.Cancelled = d.Cancelled
	d.header, d.operation, d.options = text, operation, options
	return nil
}

func find(name string) (operation, error) {
	for _, table := range [][]operation{operations, tools} {
		for _, operation := range table {
			if operation.name == name {
				return operation, nil
			}
		}
	}
	return operation{}, core.NewError(core.BadUsage, name+" is not in this WebAssembly module; load the full one")
}
