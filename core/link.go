package core

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/opt/link"
	"github.com/shaderopt/shaderopt/reflect"
	"github.com/shaderopt/shaderopt/wgsl/convert"
)

// A Linked is a pipeline whose stages have been optimized together.
//
//ts:name Linked<C = string | Uint32Array<ArrayBuffer>>
type Linked struct {
	// Code is one WGSL module with all entry points. It is empty if each stage has its own code.
	Code     []byte        `json:"-" ts:"string"`
	Language Language      `json:"language" ts:"Language"`
	Stages   []LinkedStage `json:"stages" ts:"LinkedStage<C>[]"`
	Stats    LinkStats     `json:"stats"`
	Warnings []Diagnostic  `json:"warnings"`
	// MovedBindings and InterfaceChanges are those of all stages, each once.
	MovedBindings    []MovedBinding    `json:"movedBindings"`
	InterfaceChanges []InterfaceChange `json:"interfaceChanges"`
	// RequiredFeatures and RequiredLimits are what requestDevice must ask for. They are empty for SPIR-V.
	RequiredFeatures []reflect.Feature `json:"requiredFeatures" ts:"Feature[]"`
	RequiredLimits   reflect.Limits    `json:"requiredLimits" ts:"Readonly<RequiredLimits>"`
}

// A LinkedStage is one entry point of a pipeline.
//
//ts:name LinkedStage<C = string | Uint32Array<ArrayBuffer>>
type LinkedStage struct {
	Input      int    `json:"input"` // the index of the shader that it came from
	Stage      string `json:"stage"` // such as "vertex", "fragment" or "compute"
	EntryPoint string `json:"entryPoint"`
	// Code has so many Bytes. It is empty if the stages share one module.
	Code  []byte `json:"-" ts:"C"`
	Bytes int    `json:"bytes"`
	// Renames lists the WGSL names of this stage that changed.
	Renames []Rename `json:"renames"`
}

// LinkStats measure a pipeline before and after. A varying is a scalar or vector that the vertex shader writes to a location.
//
//ts:inline
type LinkStats struct {
	InputBytes     int `json:"inputBytes"`
	OutputBytes    int `json:"outputBytes"`
	InputVaryings  int `json:"inputVaryings"`
	OutputVaryings int `json:"outputVaryings"`
}

// MaxStages is the most entry points that can be linked at once.
const MaxStages = 256

// Link optimizes the entry points of some shaders as one pipeline, and writes them in the language options.To, which
// by default is the first shader's. WGSL becomes one module, unless options.SeparateStages is set.
// options.EntryPoint may name several, between commas.
func Link(inputs [][]byte, options Options) (linked Linked, err error) {
	defer guard(&err)
	p, err := linkPipeline(inputs, options)
	if err == nil && options.Verify {
		err = p.verify()
	}
	if err != nil {
		return Linked{}, err
	}
	return p.Linked, nil
}

// A pipeline is the state of linking.
type pipeline struct {
	Linked
	options          Options
	stages           []*stage
	vertex, fragment *stage // or nil
	bindings         *convert.Pipeline
	routes           link.Routes
}

// A stage is an entry point of one of a pipeline's shaders.
type stage struct {
	index      int
	input      []byte
	kind, name string
	options    Options // those that made result
	result     Result
}

func linkPipeline(inputs [][]byte, options Options) (*pipeline, error) {
	if options.Piece || options.SourceMap || options.Cost {
		return nil, NewError(BadUsage, "--piece, --source-map and --cost do not apply to linking")
	}
	p := &pipeline{options: options, bindings: convert.NewPipeline()}
	p.bindings.IsLinked = true
	for _, step := range [...]func() error{
		func() error { return p.findStages(inputs) }, p.planRoutes, p.transformStages, p.checkBindings, p.assemble,
	} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// inShader says which of several shaders an error is about.
func inShader(index int, err error) error {
	e := AsError(err)
	for i := range e.Diagnostics {
		e.Diagnostics[i].Shader = index + 1
	}
	return e
}

// findStages lists the entry points that the options choose.
func (p *pipeline) findStages(inputs [][]byte) error {
	o := &p.options
	wanted := strings.FieldsFunc(o.EntryPoint, func(r rune) bool { return r == ',' })
	for index, input := range inputs {
		shader, err := Reflect(input, Options{From: o.From, Validation: o.Validation, Passes: o.Passes, Cancelled: o.Cancelled})
		if err != nil {
			return inShader(index, err)
		}
		_, language, _ := detect(input, o.From)
		o.To = cmp.Or(o.To, language)
		p.Stats.InputBytes += len(input)
		for _, b := range shader.Bindings {
			p.bindings.Reserve(convert.Binding{Group: b.Group, Number: b.Binding})
		}
		count := len(p.stages)
		for _, entry := range shader.EntryPoints {
			if len(wanted) == 0 || slices.Contains(wanted, entry.Name) {
				if err := p.add(&stage{index: index, input: input, kind: entry.Stage, name: entry.Name}); err != nil {
					return err
				}
			}
		}
		if len(p.stages) == count {
			return inShader(index, NewError(BadInput, "this shader has no entry point to link"))
		}
	}
	for _, name := range wanted {
		if !slices.ContainsFunc(p.stages, func(s *stage) bool { return s.name == name }) {
			return NewError(BadUsage, "there is no entry point named "+name)
		}
	}
	if len(p.stages) == 0 {
		return NewError(BadUsage, "there is no shader to link")
	}
	p.Language = o.To
	return nil
}

func (p *pipeline) add(s *stage) error {
	for _, other := range p.stages {
		if other.kind == s.kind && (s.kind == "vertex" || s.kind == "fragment") {
			return mismatch(other, s, "a pipeline has one "+s.kind+" shader, but here are "+other.name+" and "+s.name+"; --entry-point can choose")
		}
		if other.index == s.index && other.name == s.name {
			return mismatch(other, s, "two entry points of one module are named "+s.name)
		}
	}
	if len(p.stages) == MaxStages {
		return NewError(BadInput, "there are more entry points than the limit of "+strconv.Itoa(MaxStages))
	}
	switch s.kind {
	case "vertex":
		p.vertex = s
	case "fragment":
		p.fragment = s
	}
	p.stages = append(p.stages, s)
	return nil
}

// mismatch is an error in the second of two stages, with a note that leads to the first.
func mismatch(first, second *stage, message string) error {
	return &Error{BadInput, []Diagnostic{
		{Severity: SeverityError, Message: message, Shader: second.index + 1},
		{Severity: SeverityInfo, Message: "the other side is the " + first.kind + " shader " + first.name, Shader: first.index + 1},
	}}
}

func (p *pipeline) isOneModule() bool { return p.Language == WGSL && !p.options.SeparateStages }

// stageOptions are those for optimizing one stage alone.
func (p *pipeline) stageOptions(s *stage) Options {
	o := p.options
	o.EntryPoint, o.Verify, o.SkipMissing = s.name, false, true
	o.bindings, o.minifiesLater = p.bindings, p.isOneModule()
	if p.routes != nil && (s == p.vertex || s == p.fragment) {
		o.rewire = p.routes.Apply
	}
	return o
}

// transformStages optimizes each, and again if one has learned what another should have known.
func (p *pipeline) transformStages() (err error) {
	for again := true; again; again = p.bindings.Learned && len(p.stages) > 1 {
		p.bindings.Learned = false
		for _, s := range p.stages {
			s.options = p.stageOptions(s)
			s.result, err = transformWithRetries(s.input, &s.options)
			if err != nil {
				return inShader(s.index, err)
			}
		}
	}
	for _, name := range p.stages[0].result.Missing {
		hasIt := func(s *stage) bool { return !slices.Contains(s.result.Missing, name) }
		if !p.options.SkipMissing && !slices.ContainsFunc(p.stages, hasIt) {
			return NewError(BadUsage, "no stage has a constant or uniform with the name or id "+strconv.Quote(name))
		}
	}
	return nil
}

// assemble fills in the result from those of the stages.
func (p *pipeline) assemble() error {
	if p.Language == WGSL {
		if err := p.mergeWGSL(); err != nil {
			return err
		}
	}
	p.Stats.OutputBytes = len(p.Code)
	for _, s := range p.stages {
		linked := LinkedStage{Input: s.index, Stage: s.kind, EntryPoint: s.finalName(), Renames: s.result.Renames}
		if !p.isOneModule() {
			linked.Code, linked.Bytes = s.result.Code, len(s.result.Code)
		}
		p.Stats.OutputBytes += linked.Bytes
		p.Stages = append(p.Stages, linked)
		for _, warning := range s.result.Warnings {
			warning.Shader = s.index + 1
			if !slices.Contains(p.Warnings, warning) {
				p.Warnings = append(p.Warnings, warning)
			}
		}
		for _, moved := range s.result.MovedBindings {
			if !slices.ContainsFunc(p.MovedBindings, func(other MovedBinding) bool { return other.To == moved.To }) {
				p.MovedBindings = append(p.MovedBindings, moved)
			}
		}
		for _, change := range s.result.InterfaceChanges {
			if !slices.ContainsFunc(p.InterfaceChanges, change.repeats) {
				p.InterfaceChanges = append(p.InterfaceChanges, change)
			}
		}
	}
	return nil
}

func (c InterfaceChange) repeats(other InterfaceChange) bool {
	return c.Message == other.Message && (c.Binding == nil || other.Binding != nil && *c.Binding == *other.Binding)
}

// finalName is that of the stage's entry point in the result.
func (s *stage) finalName() string {
	for _, rename := range s.result.Renames {
		if rename.From == s.name {
			return rename.To
		}
	}
	return s.name
}
