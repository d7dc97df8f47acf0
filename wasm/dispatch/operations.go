package dispatch

import (
	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/base/jsonw"
)

// operations are in every module.
var operations = []operation{
	{"optimize", func(d *Dispatcher, input, _ []byte) error {
		result, err := core.Optimize(input, d.options)
		d.Code = result.Code
		result.WriteJSON(&d.JSON)
		return err
	}},
	{"validate", func(d *Dispatcher, input, _ []byte) error {
		warnings, err := core.Diagnose(input, d.options)
		jsonw.List(&d.JSON, warnings)
		return err
	}},
	{"reflect", func(d *Dispatcher, input, _ []byte) error {
		reflection, err := core.Reflect(input, d.options)
		reflection.WriteJSON(&d.JSON)
		return err
	}},
	{"loops", func(d *Dispatcher, input, _ []byte) error {
		loops, err := core.Loops(input, d.options)
		jsonw.List(&d.JSON, loops)
		return err
	}},
	{"cost", func(d *Dispatcher, input, _ []byte) error {
		costs, err := core.Cost(input, d.options)
		jsonw.List(&d.JSON, costs)
		return err
	}},
	{"link", link},
	{"assemble", convert(core.Assemble)},
	{"disassemble", convert(core.Disassemble)},
	{"passes", func(d *Dispatcher, _, _ []byte) error {
		jsonw.List(&d.JSON, core.Passes())
		return nil
	}},
}

// convert makes an operation whose reply is only a shader.
func convert(operation func([]byte, core.Options) ([]byte, error)) func(d *Dispatcher, input, _ []byte) error {
	return func(d *Dispatcher, input, _ []byte) (err error) {
		d.JSON.Null()
		d.Code, err = operation(input, d.options)
		return err
	}
}
