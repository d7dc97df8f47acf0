package reduce

import (
	"cmp"
	"slices"

	"github.com/shaderopt/shaderopt/opt"
	"github.com/shaderopt/shaderopt/opt/loop"
	"github.com/shaderopt/shaderopt/opt/lower"
	"github.com/shaderopt/shaderopt/opt/pass"
	"github.com/shaderopt/shaderopt/spirv"
	"github.com/shaderopt/shaderopt/spirv/ir"
	"github.com/shaderopt/shaderopt/spirv/read"
	"github.com/shaderopt/shaderopt/spirv/val"
	"github.com/shaderopt/shaderopt/spirv/write"
)

// SPIRV starts a search on a valid module. Every candidate keeps the given rules.
func SPIRV(input *spirv.Module, rules val.Options, allowNontermination bool) *Search {
	l := &spirvLanguage{rules: rules, table: spirvSteps(), sites: map[int][]site{}}
	l.best.BoundLimit, l.measured.BoundLimit = input.BoundLimit, input.BoundLimit
	return newSearch(l, spirv.AppendBytes(nil, input.Words, input.BigEndian), allowNontermination)
}

// A site is a place where a step could reduce the module. The step decides what operand and value mean.
type site struct {
	at      int // an instruction's index
	operand int
	value   spirv.ID
	gain    int // sites with a greater one are tried first
}

// A spirvStep edits words, and so leaves the rest of the module just as it was. Only a step with
// a rewrite takes a trip through the IR, which may erase the bug being hunted.
type spirvStep struct {
	traits
	find    func(*draft) []site
	edit    func(*draft, *inst, site)
	rewrite func(*ir.Module, []site) error
}

// spirvSteps has the coarse steps first, since they leave less for the fine ones to try.
func spirvSteps() []spirvStep {
	unusedStep := spirvStep{find: (*draft).findUnused, edit: (*draft).removeSite}
	constructStep := spirvStep{find: (*draft).findConstructs, edit: (*draft).skipConstruct}
	return []spirvStep{
		{traits: traits{keepsBehaviour: true}, find: (*draft).findDebug, edit: (*draft).removeSite},
		{find: (*draft).findEntryPoints, edit: (*draft).removeEntryPoint},
		optimizing([]string{"Os"}),
		unusedStep,
		constructStep,
		{find: (*draft).findStatements, edit: (*draft).removeStatement},
		{find: (*draft).findInstructions, edit: (*draft).removeSite},
		constructStep,
		{find: (*draft).findLoops, edit: (*draft).unwrapLoop},
		{find: (*draft).findLoops, rewrite: loopsToSelections},
		{find: arms(0), edit: (*draft).takeArm},
		{find: arms(1), edit: (*draft).takeArm},
		{find: (*draft).findCases, edit: (*draft).removeCase},
		{find: (*draft).findCalls, edit: (*draft).inline},
		{find: (*draft).findParameters, edit: (*draft).removeParameter},
		{traits: traits{keepsBehaviour: true}, find: (*draft).findMerges, edit: (*draft).mergeBlocks},
		{find: (*draft).findEmptyBlocks, edit: (*draft).skipBlock},
		{find: findSources(0), edit: (*draft).replaceValue},
		{find: findSources(1), edit: (*draft).replaceValue},
		{find: (*draft).findScalars, edit: (*draft).replaceByOne},
		{find: (*draft).findVariables, edit: (*draft).removeSite},
		{find: (*draft).findConstants, edit: (*draft).zeroOperand},
		{find: (*draft).findConstants, edit: (*draft).undefineOperand},
		optimizing([]string{"eliminate-dead-members"}, []string{"inline-entry-points-exhaustive"},
			[]string{"private-to-local", "ssa-rewrite"}, []string{"if-conversion"}),
		unusedStep,
		{find: (*draft).findAnnotations, edit: (*draft).removeSite},
	}
}

// optimizing makes a step that tries each of some pipelines.
func optimizing(pipelines ...[]string) spirvStep {
	return spirvStep{
		traits: traits{oneAtATime: true, keepsBehaviour: true},
		find: func(*draft) (sites []site) {
			for i := range pipelines {
				sites = append(sites, site{operand: i})
			}
			return sites
		},
		rewrite: func(m *ir.Module, sites []site) error {
			return new(opt.Optimizer).Run(m, pipelines[sites[0].operand], pass.Options{})
		},
	}
}

func loopsToSelections(m *ir.Module, sites []site) error {
	for _, v := range loop.All(m) {
		if slices.ContainsFunc(sites, func(s site) bool { return s.value == m.Place(m.At(v).Loc).Header }) {
			loop.ToSelection(m, v)
		}
	}
	return nil
}

type spirvLanguage struct {
	rules          val.Options
	validator      val.Validator
	best, measured spirv.Module
	needed         []bool // by index in best
	table          []spirvStep
	sites          map[int][]site // by step, filled when the step is first counted
}

func (l *spirvLanguage) steps() (all []traits) {
	for i := range l.table {
		all = append(all, l.table[i].traits)
	}
	return all
}

func (l *spirvLanguage) load(shader []byte) {
	_ = l.best.Decode(shader) // it has been measured
	l.needed = newDraft(&l.best, nil).mark()
	clear(l.sites)
}

func (l *spirvLanguage) count(step int) int {
	if _, found := l.sites[step]; !found {
		l.sites[step] = l.table[step].find(newDraft(&l.best, l.needed))
		slices.SortStableFunc(l.sites[step], func(a, b site) int { return cmp.Compare(b.gain, a.gain) })
	}
	return len(l.sites[step])
}

func (l *spirvLanguage) apply(index, from, to int) []byte {
	step, sites := &l.table[index], l.sites[index][from:to]
	if step.rewrite != nil {
		return spirv.AppendBytes(nil, l.throughIR(step, sites), l.best.BigEndian)
	}
	d := newDraft(&l.best, l.needed)
	for _, s := range sites {
		if in := &d.original[s.at]; !in.removed {
			step.edit(d, in, s)
		}
	}
	return spirv.AppendBytes(nil, d.finish(), l.best.BigEndian)
}

// throughIR returns no words if the step fails.
func (l *spirvLanguage) throughIR(step *spirvStep, sites []site) (words []uint32) {
	succeedsWithoutPanic(func() error {
		m := new(ir.Module)
		if err := new(read.Reader).Read(&l.best, m); err != nil {
			return err
		}
		if err := step.rewrite(m, sites); err != nil {
			return err
		}
		new(lower.Exits).Run(m)
		words = (&write.Writer{BoundLimit: l.best.BoundLimit}).Write(nil, m)
		return nil
	})
	return words
}

func (l *spirvLanguage) measure(shader []byte) (size, bool) {
	return size{len(shader)}, l.measured.Decode(shader) == nil && l.validator.Validate(&l.measured, l.rules) == nil
}

func (l *spirvLanguage) loops(m *ir.Module) (bool, error) {
	if !slices.ContainsFunc(l.measured.Insts, func(in spirv.Inst) bool { return in.Op == spirv.OpLoopMerge }) {
		return false, nil
	}
	return true, (&read.Reader{SkipNames: true}).Read(&l.measured, m)
}
