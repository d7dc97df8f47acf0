package opt

import (
	"slices"
	"strings"

	"github.com/shaderopt/shaderopt/opt/loop"
)

// This file is the one place that knows in which order passes run.

// A step is one stage of a level.
type step struct {
	name string
	// needed, if not nil, says whether the step has anything to work on.
	needed func(*Optimizer) bool
	run    func(*Optimizer)
	// transforms, in place of run, are applied to each loop in turn.
	transforms []loop.Transform
}

// speedSteps are -O.
var speedSteps = []step{
	{name: "simplify", run: (*Optimizer).simplify},
	{name: "private-to-local", run: (*Optimizer).localizeAndSimplify},
	{name: "remove-copies", needed: (*Optimizer).hasCopies, run: (*Optimizer).removeCopies},
	{name: "regroup", needed: (*Optimizer).mayRegroup, run: (*Optimizer).regroup},
	{name: "loops", needed: (*Optimizer).hasLoops, transforms: []loop.Transform{
		loop.Simplify, loop.Hoist, loop.Rotate, loop.Unswitch, loop.Peel, loop.Split, loop.Fuse, loop.Fission,
	}},
	{name: "loop-unroll-partial", needed: (*Optimizer).hasLoops, transforms: []loop.Transform{loop.UnrollPartial, loop.UnrollRuntime}},
	{name: "shrink", run: (*Optimizer).shrink},
	{name: "eliminate-dead-variables", run: (*Optimizer).removeUnused},
}

// sizeSteps are -Os.
var sizeSteps = []step{
	{name: "pass-by-value", run: (*Optimizer).passByValue},
	{name: "simplify", run: (*Optimizer).simplify},
	{name: "private-to-local", run: (*Optimizer).localizeAndSimplify},
	{name: "remove-copies", needed: (*Optimizer).hasCopies, run: (*Optimizer).removeCopies},
	{name: "drop-parameters", needed: (*Optimizer).hasCalls, run: (*Optimizer).dropParameters},
	{name: "loops", needed: (*Optimizer).hasLoops, transforms: []loop.Transform{loop.Simplify, loop.Fuse}},
	{name: "shrink", run: (*Optimizer).shrink},
	{name: "eliminate-dead-variables", run: (*Optimizer).removeUnused},
}

// pinningSteps make the pointers and indices that lead into uniforms known, as far as they can be.
var pinningSteps = speedSteps[:3]

// driverSteps, without the passes in leftToUs, are what any driver does. Costs are estimated after them.
var (
	driverSteps = []step{
		{name: "simplify", run: (*Optimizer).simplify},
		{name: "private-to-local", run: (*Optimizer).localizeAndSimplify},
		{name: "shrink", run: (*Optimizer).shrink},
	}
	leftToUs = []string{string(loop.Unroll)}
)

// Optional lists the passes that a level can be asked to leave out.
func Optional() []string {
	names := []string{inlining, promoting, convertingIfs, string(loop.Unroll)} // the features of the sweep
	add := func(name string) {
		if name != "simplify" && !slices.Contains(names, name) { // every other step needs the sweep
			names = append(names, name)
		}
	}
	for _, s := range slices.Concat(speedSteps, sizeSteps) {
		add(s.name)
		for _, t := range s.transforms {
			add(string(t))
		}
	}
	return names
}

// The sequences of named passes that other packages run.
var (
	// AfterTranslation makes values of the private variables that stand for the inputs and outputs of a module that has
	// just become WGSL.
	AfterTranslation = []string{"private-to-local", promoting, "eliminate-dead-code-aggressive"}

	// AfterTranslationWithBarriers inlines first, so that no such variable is left. WGSL takes nothing that is read from
	// a private variable to be uniform, not even the workgroup's id.
	AfterTranslationWithBarriers = []string{inlining, "private-to-local", promoting, "eliminate-dead-code-aggressive"}

	// BeforeCountingTrips makes counters values. The second sweep folds the counts that the first has found.
	BeforeCountingTrips = []string{inlining, "private-to-local", promoting, promoting}
)

// ChangesOnPurpose reports whether a pass is meant to change bindings, precision or behaviour, so that its result
// cannot be compared with its input.
func ChangesOnPurpose(spelling string) bool {
	return isOneOf(spelling,
		"resolve-binding-conflicts", "switch-descriptorset", "convert-relaxed-to-half", "loop-to-selection",
		"descriptor-scalar-replacement", "descriptor-array-scalar-replacement", "descriptor-composite-scalar-replacement")
}

// Specializes reports whether a pass is meant to change or settle the values of specialization constants.
func Specializes(spelling string) bool {
	return isOneOf(spelling, "set-spec-const-default-value", "freeze-spec-const", "fold-spec-const-op-composite")
}

func isOneOf(spelling string, names ...string) bool {
	name, _, _ := strings.Cut(spelling, "=")
	return slices.Contains(names, name)
}
