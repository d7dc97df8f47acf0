//go:build !lean

package dispatch

import "github.com/shaderopt/shaderopt/core"

// tools are left out of the default module, which is built with the tag "lean".
var tools = []operation{
	{"verify", func(d *Dispatcher, a, b []byte) error {
		comparison, err := core.Verify(a, b, d.options)
		comparison.WriteJSON(&d.JSON)
		return err
	}},
	{"reduce", reduce},
}
