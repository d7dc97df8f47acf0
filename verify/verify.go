// Package verify runs two modules on the same inputs and says whether the second can replace the
// first. The second may be more defined than the first, never less.
package verify

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/interp"
)

// A Verdict is "same", "different" or "skipped". Same means that everything was compared, and Skipped
// that something could not be, and that the rest showed no difference.
type Verdict string

// The verdicts.
const (
	Same      Verdict = "same"
	Different Verdict = "different"
	Skipped   Verdict = "skipped"
)

// A Tolerance says how far floats may differ.
type Tolerance uint8

// The tolerances.
const (
	// Rounding allows a difference of 1e-4, relative above 1, and any that the first module shows
	// itself when its arithmetic is rounded otherwise.
	Rounding Tolerance = iota
	// Exact allows no difference, except between NaNs.
	Exact
	// BuiltIns allows only what follows from the precision that the APIs leave open, as for sin and division.
	BuiltIns
	// FastMath is Rounding, and also leaves the sign of zero open.
	FastMath
)

// Options say how to compare. The zero value suits two modules of unknown origin.
type Options struct {
	Tolerance Tolerance
	// AssumeNoAlias binds one buffer twice only where both variables are decorated Aliased.
	AssumeNoAlias bool
	// Trials is the number of sets of inputs. By default cheap shaders get more than costly ones.
	Trials int
	// EntryPoint, if not empty, is the only one that is compared.
	EntryPoint string
	// Uniforms are the values that have been promised or are expected.
	Uniforms []Uniform

	// These undo what a translation changed in the second module.
	Renamed  map[string]string   // entry points, from the first module's name to the second's
	Moved    map[Binding]Binding // resources, from the second module's binding to the first's
	Elements map[Binding]uint32  // for those that were in an array: which element, by the second module's binding
	Channels map[Binding]int     // of the images that have been given a format, by the first module's binding
	BuiltIns map[uint32]uint64   // the values of built-in inputs that the second module has as constants
	Merged   []uint32            // the specialization ids that have two defaults in the first module, and one in the second
	SpecIDs  map[uint32]uint32   // specialization constants, from the second module's id to the first's
	FlipY    bool                // the position's Y is negated
	WebGPU   bool                // one module was WGSL, so points have the size 1 and depths are clamped

	// Cancelled, if not nil, is polled before each run. Once it is true, the verdict is Skipped.
	Cancelled func() bool
}

// A Binding is where a resource is bound.
type Binding struct{ Set, Number uint32 }

// PushConstants stands for their binding in [Options.Moved].
var PushConstants = Binding{Set: 1<<32 - 1}

// A Report is the result of a comparison.
type Report struct {
	Verdict Verdict
	// Detail is the first difference, or else what was not compared and how much was.
	Detail string
	// Inputs are the first values of each input on which the modules differ.
	Inputs []string
	// Steps counts the instructions that each module executed on the same inputs.
	Steps [2]int64
}

// Compare runs every entry point of two valid modules.
func Compare(a, b *spirv.Module, options Options) Report {
	pairs, missing := pairEntryPoints(a, b, options)
	if missing != "" {
		return Report{Verdict: Different, Detail: missing}
	}
	return compareAll(pairs)
}

// pairEntryPoints finds B's namesake for each entry point of A, or else says which is missing.
func pairEntryPoints(a, b *spirv.Module, options Options) (pairs []*pair, missing string) {
	modules := [2]*interp.Module{interp.Load(a), interp.Load(b)}
	type identity struct {
		name  string
		model uint32
	}
	entries, others := modules[0].EntryPoints, map[identity]interp.EntryPoint{}
	for _, entry := range modules[1].EntryPoints {
		others[identity{entry.Name, entry.Model}] = entry
	}
	for _, entry := range entries {
		if options.EntryPoint != "" && entry.Name != options.EntryPoint {
			continue
		}
		name := cmp.Or(options.Renamed[entry.Name], entry.Name)
		other, ok := others[identity{name, entry.Model}]
		if !ok {
			return nil, "B lacks the " + spirv.KindExecutionModel.Name(entry.Model) + " entry point " + strconv.Quote(name)
		}
		p := &pair{Options: options, modules: modules, size: len(a.Insts), entries: [2]interp.EntryPoint{entry, other}}
		if len(entries) > 1 {
			p.label = entry.Name + ": "
		}
		pairs = append(pairs, p)
	}
	return pairs, ""
}

func compareAll(pairs []*pair) Report {
	var gaps []string // what could not be compared
	var total tally
	for i, p := range pairs {
		result := p.compare()
		result.Detail = p.label + result.Detail
		total.add(p.tally)
		pairs[i] = nil // its programs may be large
		switch result.Verdict {
		case Different:
			result.Steps = total.steps
			return result
		case Skipped:
			gaps = append(gaps, result.Detail)
		}
	}
	return total.report(gaps)
}

// A tally counts what has been compared.
type tally struct {
	trials int // in which A ended
	tamed  int // those of them in which ordinary values stood in for huge ones
	// matched counts A's defined outputs that B gave too. agreed and disagreed count those of
	// invocations that had branched on an undefined value, where a difference proves nothing.
	matched, agreed, disagreed int
	steps                      [2]int64
}

func (t *tally) add(other tally) {
	t.trials += other.trials
	t.tamed += other.tamed
	t.matched += other.matched
	t.steps[0] += other.steps[0]
	t.steps[1] += other.steps[1]
}

// report is the result for modules that showed no difference.
func (t *tally) report(gaps []string) Report {
	matches := strconv.Itoa(t.matched) + " values match on " + strconv.Itoa(t.trials) + " sets of inputs"
	if t.tamed > 0 {
		matches += " (in " + strconv.Itoa(t.tamed) + ", huge values that kept both shaders running were replaced by small ones)"
	}
	switch {
	case len(gaps) == 0 && t.matched > 0:
		return Report{Verdict: Same, Detail: matches, Steps: t.steps}
	case len(gaps) == 0 && t.trials > 0:
		gaps = []string{noOutput}
	case len(gaps) == 0:
		gaps = []string{"there is no entry point to compare"}
	case t.matched > 0:
		gaps = append(gaps, "otherwise "+matches)
	}
	return Report{Verdict: Skipped, Detail: strings.Join(gaps, "; "), Steps: t.steps}
}
