// Package opt holds the table of passes and the pipelines. Nothing else knows their order.
package opt

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt/analysis"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
)

// An Optimizer runs passes on one module after another, and keeps its storage between them.
type Optimizer struct {
	pass.Context
	// After, if not nil, is called after each step of a pass or level. It ends the run by returning false.
	After func(step string) bool
	// Running is the step that is under way.
	Running string

	// StripDebug says that a pass has asked the writer to leave out debug information.
	StripDebug bool
	// Finishers are the passes that have asked to run on the written module. Each returns its new words.
	Finishers []func(*spirv.Module) []uint32

	stopped bool
	workers
}

// A UsageError is a pass that does not exist, or an argument that it cannot take.
type UsageError string

func (e UsageError) Error() string { return string(e) }

// Run applies passes to a module. Each is "name" or "name=argument", and the levels are "O" and "Os".
func (o *Optimizer) Run(m *ir.Module, passes []string, options pass.Options) error {
	for _, name := range options.Disabled {
		if optional := Optional(); !slices.Contains(optional, name) {
			return UsageError("--disable takes one of " + strings.Join(optional, ", ") + "; not " + strconv.Quote(name))
		}
	}
	o.start(m, options)
	for _, spelling := range passes {
		switch spelling {
		case "O":
			o.level(pass.Speed, speedSteps)
		case "Os":
			o.level(pass.Size, sizeSteps)
		default:
			if err := o.named(spelling); err != nil {
				return err
			}
		}
	}
	return nil
}

func (o *Optimizer) start(m *ir.Module, options pass.Options) {
	o.Reset(m, options)
	m.WorkgroupSize = analysis.WorkgroupSize(m)
	o.StripDebug, o.Finishers, o.stopped = false, o.Finishers[:0], false
	o.simplifier.Reset(&o.Context)
	o.engine.Reset(&o.Context)
}

func (o *Optimizer) named(spelling string) error {
	name, argument, _ := strings.Cut(spelling, "=")
	p := Find(name)
	switch {
	case p == nil:
		return UsageError("unknown pass " + name)
	case p.Refusal != "":
		return UsageError("--" + name + " is not supported: " + p.Refusal)
	case p.CoveredBy != "":
		p, argument = Find(p.CoveredBy), ""
	}
	if !o.beginStep(name) {
		return nil
	}
	o.Goal = pass.Forced
	err := p.run(o, argument)
	o.endStep()
	if usage, ok := errors.AsType[UsageError](err); ok {
		return UsageError("--"+name+": ") + usage
	}
	if err != nil {
		return errors.New("--" + name + ": " + err.Error())
	}
	return nil
}

// beginStep reports whether the run goes on.
func (o *Optimizer) beginStep(name string) bool {
	if o.stopped {
		return false
	}
	o.Check()
	o.Running = name
	return true
}

func (o *Optimizer) endStep() {
	o.stopped = o.After != nil && !o.After(o.Running)
	o.Running = ""
}
