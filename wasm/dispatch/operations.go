package dispatch

import (
	"github.com/shaderopt/shaderopt/core"
	"github.com/shaderopt/shaderopt/internal/jsonw"
)

// operations are in every module.
var operations = []operation{
	{"optimize", func(d *Dispatcher, input, _ []byte) error {
		result, err := core.Optimize(input, d.options)
		d.Code = result.Code
		result.WriteJSON(&d.JSON)
		return err
	}},
	{"passes", func(d *Dispatcher, _, _ []byte) error {
		jsonw.List(&d.JSON, core.Passes())
		return nil
	}},
}
