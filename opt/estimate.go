package opt

import (
	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/opt/specialize"
	"github.com/shaderopt/shaderopt/opt/target"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An EntryEstimate is the cost of one entry point.
type EntryEstimate struct {
	EntryPoint ir.ID
	analysis.Estimate
	Advice []specialize.Advice
}

// Estimate gives the cost of each entry point. It changes the module, by doing to it what any driver would.
// isGuarded, if not nil, says whether a browser adds a counter to a loop.
// Expected uniforms decide which arms run and how often, and nothing else.
func (o *Optimizer) Estimate(m *ir.Module, options pass.Options, uniforms Uniforms, isGuarded func(loop ir.ID) bool) []EntryEstimate {
	options.Disabled, options.Target = leftToUs, target.SPIRV // a driver inlines everything, whatever the browser was given
	if m.Dialect != ir.WGSL {
		// A driver compiles for one value of each specialization constant, and the default is the likeliest.
		specialize.Freeze(m)
		specialize.Fold(m)
	}
	o.pinAll(m, []string{"O"}, options, func() bool { return specialize.PinUniforms(m, uniforms.Pinned) })
	o.start(m, options)
	o.level(pass.Speed, driverSteps)
	var estimates []EntryEstimate
	for _, entry := range m.EntryPoints {
		estimates = append(estimates, EntryEstimate{EntryPoint: entry, Advice: specialize.Advise(m, entry)})
	}
	specialize.Assume(m, uniforms.Expected)
	calls := &o.simplifier.Calls
	calls.Build(m)
	estimator := analysis.Estimator{IsGuarded: isGuarded}
	for i, entry := range m.EntryPoints {
		estimates[i].Estimate = estimator.EntryPoint(m, calls, entry)
	}
	return estimates
}
