package core

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/reflect"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/merge"
	"github.com/shaderopt/shaderopt/wgsl/minify"
)

// mergeWGSL makes one module of the stages. Stages that stay apart need it too, for their requirements.
func (p *pipeline) mergeWGSL() error {
	modules := make([]*check.Module, len(p.stages))
	for i, s := range p.stages {
		modules[i] = new(check.Module)
		if err := modules[i].Check(string(s.result.Code)); err != nil {
			return internalError("a stage is not valid WGSL: " + err.Error())
		}
	}
	code, changes := merge.Modules(modules)
	var merged check.Module
	if err := merged.Check(string(code)); err != nil {
		return internalError("the linked module is not valid WGSL: " + err.Error())
	}
	p.RequiredFeatures, p.RequiredLimits = reflect.Requirements(&merged)
	if !p.isOneModule() {
		return nil
	}
	var shortened []wgsl.Rename
	if p.options.Minify {
		header := []byte(strings.Join(merged.Licences, ""))
		code, shortened = new(minify.Minifier).Append(header, &merged, p.options.KeepNames)
	}
	p.Code = code
	for i, s := range p.stages {
		own := slices.DeleteFunc(slices.Clone(changes), func(c merge.Change) bool { return c.Module != i })
		s.followMerge(modules[i], own, shortened)
	}
	return nil
}

// followMerge takes a stage's renames through two more steps: the changes that kept its module's names apart from those of
// the other stages, and the minifying of the merged module.
func (s *stage) followMerge(module *check.Module, changes []merge.Change, shortened []wgsl.Rename) {
	var renames, apart []wgsl.Rename
	for _, rename := range s.result.Renames {
		renames = append(renames, wgsl.Rename(rename))
	}
	for _, change := range changes {
		if change.From != change.To {
			apart = append(apart, wgsl.Rename{From: change.From, To: change.To})
		}
		if change.IsOverride {
			s.noteOverride(change)
		}
	}
	renames = wgsl.Compose(renames, apart)
	renames = wgsl.Compose(renames, ownRenames(shortened, module, apart))
	s.result.Renames = nil
	for _, rename := range renames {
		s.result.Renames = append(s.result.Renames, Rename(rename))
	}
}

// ownRenames picks the renames of a merged module that concern one of its parts, whose own names changed as apart says.
func ownRenames(all []wgsl.Rename, part *check.Module, apart []wgsl.Rename) []wgsl.Rename {
	isOwn := map[string]bool{}
	for _, s := range part.Symbols[1:part.Globals] {
		isOwn[part.Word(s.Node)] = true
	}
	for _, rename := range apart {
		isOwn[rename.From], isOwn[rename.To] = false, true
	}
	return slices.DeleteFunc(slices.Clone(all), func(r wgsl.Rename) bool {
		name, _, _ := strings.Cut(r.From, ".")
		return !isOwn[name]
	})
}

// noteOverride records a new key for an override: an id if it has one, and otherwise a name.
func (s *stage) noteOverride(c merge.Change) {
	change := InterfaceChange{Kind: ChangeRenamedOverride, Name: c.From, Value: c.To}
	if c.OldID >= 0 {
		if c.NewID == c.OldID {
			return
		}
		change.ID, change.Value = new(uint32(c.OldID)), strconv.Itoa(int(c.NewID))
	}
	change.Message = "the " + s.kind + " shader's override " + c.From + " differs from another stage's, and its key is now " + change.Value
	s.result.InterfaceChanges = append(s.result.InterfaceChanges, change)
}
