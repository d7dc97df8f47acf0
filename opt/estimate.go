package opt

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An EntryEstimate is the cost of one entry point.
type EntryEstimate struct {
	EntryPoint ir.ID
	analysis.Estimate
}

// Estimate gives the cost of each entry point. It changes the module, by doing to it what any driver would.
// isGuarded, if not nil, says whether a browser adds a counter to a loop.
func (o *Optimizer) Estimate(m *ir.Module, options pass.Options, isGuarded func(loop ir.ID) bool) (estimates []EntryEstimate) {
	options.Disabled = leftToUs
	o.start(m, options)
	o.level(pass.Speed, driverSteps)
	calls := &o.simplifier.Calls
	calls.Build(m)
	estimator := analysis.Estimator{IsGuarded: isGuarded}
	for _, entry := range m.EntryPoints {
		estimates = append(estimates, EntryEstimate{entry, estimator.Function(m, calls, m.Arg(entry, 0))})
	}
	return estimates
}
