//go:build !lean

package dispatch

import (
	"cmp"

	"github.com/shaderopt/shaderopt/core"
)

// tools are left out of the default module, which is built with the tag "lean".
var tools = []operation{
	{"verify", func(d *Dispatcher, a, b []byte) error {
		comparison, err := core.Verify(a, b, d.options)
		comparison.WriteJSON(&d.JSON)
		return err
	}},
	{"verify-pipelines", verifyPipelines},
	{"reduce", reduce},
}

func verifyPipelines(d *Dispatcher, packedA, packedB []byte) error {
	a, errA := unpack(packedA)
	b, errB := unpack(packedB)
	if err := cmp.Or(errA, errB); err != nil {
		return err
	}
	comparison, err := core.VerifyPipelines(a, b, d.options)
	comparison.WriteJSON(&d.JSON)
	return err
}
