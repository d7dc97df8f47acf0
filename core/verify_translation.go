//go:build !lean

package core

import (
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/reflect"
	"github.com/shaderopt/shaderopt/verify"
	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/convert"
)

// guessChanges fills in what our own translation of a did to its interface, which depends on a alone.
// It pins in options the constants that the translation has fixed.
func guessChanges(a []byte, candidate *Result, options *Options) {
	plain := *options
	plain.Level = LevelNone
	plain.Passes = nil
	plain.Minify = false
	plain.Verify = false
	plain.Cost = false
	translation, err := Optimize(a, plain)
	if err != nil {
		plain.Level = LevelSpeed
		translation, _ = Optimize(a, plain) // without one, nothing is taken to have changed
	}
	candidate.MovedBindings = translation.MovedBindings
	candidate.Renames = translation.Renames
	candidate.InterfaceChanges = translation.InterfaceChanges

	// The passes may have removed the array that a constant was fixed for.
	b, _ := Reflect(candidate.Code, Options{From: WGSL})
	fixed := slices.DeleteFunc(slices.Clone(translation.InterfaceChanges), func(change InterfaceChange) bool {
		hasID := func(c reflect.Constant) bool { return c.ID != nil && *c.ID == *change.ID }
		return !isFixedConstant(change) || slices.ContainsFunc(b.Constants, hasID)
	})
	options.Constants = withFixedConstants(options.Constants, fixed)
}

// drawValues has the value that each draw parameter has in a comparison, by built-in. pins gives them to a candidate's overrides.
func (o *original) drawValues(candidate *Result) (values map[uint32]uint64, pins map[string]string) {
	values, pins = map[uint32]uint64{}, map[string]string{}
	if !o.options.translates(o.input) {
		return nil, pins
	}
	pinned, _ := drawParameters(o.options.Constants) // reading the original has checked them
	for i, p := range convert.DrawParameters {
		value, isPinned := pinned[p.Override]
		if !isPinned {
			value = int32(i + 1)
		}
		values[p.BuiltIn] = uint64(uint32(value))
		isOverride := func(c InterfaceChange) bool { return c.Kind == ChangeNewOverride && c.Name == p.Override }
		if slices.ContainsFunc(candidate.InterfaceChanges, isOverride) {
			pins[p.Override] = strconv.Itoa(int(value))
		}
	}
	return values, pins
}

// followChanges tells a comparison what a translation has done to the interface. It returns what cannot be compared, if anything.
func followChanges(how *verify.Options, candidate *Result) (gap string) {
	how.Renamed, how.Moved = map[string]string{}, map[verify.Binding]verify.Binding{}
	how.Elements, how.Channels = map[verify.Binding]uint32{}, map[verify.Binding]int{}
	how.SpecIDs = map[uint32]uint32{}
	for _, rename := range candidate.Renames {
		how.Renamed[rename.From] = rename.To
	}
	for _, moved := range candidate.MovedBindings {
		to := moved.To.forVerify()
		how.Moved[to] = verify.PushConstants
		if moved.From != nil {
			how.Moved[to] = moved.From.forVerify()
		}
		if moved.Element != nil {
			how.Elements[to] = *moved.Element
		}
	}
	for _, change := range candidate.InterfaceChanges {
		switch change.Kind {
		case ChangeRenamedOverride:
			if newID, err := strconv.Atoi(change.Value); err == nil { // otherwise it has a new name, and no id
				how.SpecIDs[uint32(newID)] = *change.ID
				how.SpecIDs[*change.ID] = verify.Unpaired
			}
		case ChangeMergedConstant:
			how.Merged = append(how.Merged, *change.ID)
		case ChangeImageFormat, ChangeTexelBuffer:
			how.Channels[originalBinding(how, *change.Binding)] = wgsl.FormatNamed(change.Value).Channels()
			if change.Kind == ChangeTexelBuffer && !strings.Contains(change.Value, "32") {
				gap = "the interpreter does not support texel buffers of the format " + change.Value
			}
		default: // the others change nothing that the interpreter sees
		}
	}
	return gap
}

// followDepthTextures gives one channel to the images that a translation has declared as depth textures. The SPIR-V does not say
// what it samples, but only such an image allows its comparisons.
func followDepthTextures(how *verify.Options, translation *Reflection) {
	for _, b := range translation.Bindings {
		if strings.HasPrefix(b.Type, "texture_depth") {
			how.Channels[originalBinding(how, Binding{b.Group, b.Binding})] = 1
		}
	}
}

// originalBinding is where a resource of a translation was before.
func originalBinding(how *verify.Options, b Binding) verify.Binding {
	if original, moved := how.Moved[b.forVerify()]; moved {
		return original
	}
	return b.forVerify()
}

func (b Binding) forVerify() verify.Binding { return verify.Binding{Set: b.Group, Number: b.Binding} }

// renamedOverrides has the old key of each override that linking has given a new one.
func renamedOverrides(candidate *Result) map[string]string {
	keys := map[string]string{}
	for _, change := range candidate.InterfaceChanges {
		if change.Kind != ChangeRenamedOverride {
			continue
		}
		keys[change.Value] = change.Name
		if change.ID != nil {
			keys[change.Value] = strconv.Itoa(int(*change.ID))
		}
	}
	return keys
}
