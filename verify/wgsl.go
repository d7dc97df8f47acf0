package verify

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/wgsl"
	"github.com/shaderopt/shaderopt/wgsl/check"
	"github.com/shaderopt/shaderopt/wgsl/syntax"
)

// Declarations are what a WebGPU pipeline depends on in WGSL, and its translation to SPIR-V does not show.
type Declarations struct {
	overrides   []override
	entryPoints []entryPoint
}

type override struct {
	key        string // what a pipeline calls it: its id, or else its name
	typeName   string
	hasDefault bool
	derived    bool // its default depends on other overrides
	specID     uint32
}

type entryPoint struct {
	name     string
	varyings []varying
}

// A varying is an input or output with a location. Two stages only make a pipeline if theirs agree.
type varying struct {
	place       string // such as "input at location 0"
	description string // its type and interpolation
}

// Declared lists a checked source's declarations. The result does not refer to the source.
func Declared(m *check.Module) (d Declarations) {
	var symbols []*check.Symbol
	taken := map[uint32]bool{}
	for id := range m.Globals {
		if s := &m.Symbols[id]; s.Kind == syntax.Override {
			symbols = append(symbols, s)
			taken[uint32(s.ID)] = true
		}
	}
	var free uint32 // as in the translation, an override without an id gets the lowest that is free
	for _, s := range symbols {
		initializer := m.Nodes[s.Node].C
		o := override{key: strings.Clone(m.Word(s.Node)), typeName: m.TypeName(s.Type), hasDefault: initializer != 0}
		o.derived = o.hasDefault && m.Info[initializer].Stage != check.Constant
		if s.ID >= 0 {
			o.key, o.specID = strconv.Itoa(int(s.ID)), uint32(s.ID)
		} else if !o.derived {
			for taken[free] {
				free++
			}
			o.specID, taken[free] = free, true
		}
		d.overrides = append(d.overrides, o)
	}
	for i := range m.Funcs {
		if f := &m.Funcs[i]; f.Stage != 0 {
			d.entryPoints = append(d.entryPoints, declaredEntryPoint(m, f))
		}
	}
	return d
}

func declaredEntryPoint(m *check.Module, f *check.Func) entryPoint {
	e := entryPoint{name: strings.Clone(m.Word(f.Node))}
	for _, parameter := range m.Symbols[f.Params:][:f.NumParams] {
		e.addVaryings(m, "input", f.Stage == wgsl.Fragment, parameter.Node, parameter.Type)
	}
	if f.Result != check.Void {
		e.addVaryings(m, "output", f.Stage == wgsl.Vertex, m.Nodes[f.Node].B, f.Result)
	}
	return e
}

func (e *entryPoint) addVaryings(m *check.Module, direction string, interpolated bool, declaration syntax.NodeID, t check.Type) {
	if m.Types[t].Kind == check.Struct {
		for _, member := range m.Members(t) {
			e.addVaryings(m, direction, interpolated, member.Node, member.Type)
		}
		return
	}
	io := m.IO(declaration)
	if io.Location < 0 {
		return
	}
	v := varying{direction + " at location " + strconv.FormatInt(io.Location, 10), m.TypeName(t)}
	if interpolated {
		sampling := "center"
		if io.Interpolation == "flat" {
			sampling = "first"
		}
		v.description += " with @interpolate(" + cmp.Or(io.Interpolation, "perspective") + ", " + cmp.Or(io.Sampling, sampling) + ")"
	}
	e.varyings = append(e.varyings, v)
}

// Difference describes the first reason why a pipeline that was written for d would not work with b, if there is one.
func (d *Declarations) Difference(b *Declarations, options Options) string {
	overrides := b.overridesByKey()
	for _, o := range d.overrides {
		switch other, ok := overrides[o.key]; {
		case !ok:
			return "B lacks the override " + o.key
		case other.typeName != o.typeName:
			return "the override " + o.key + " is " + o.typeName + " in A, and " + other.typeName + " in B"
		case o.hasDefault && !other.hasDefault:
			return "the override " + o.key + " has a default only in A"
		}
	}
	entryPoints := map[string]entryPoint{}
	for _, e := range b.entryPoints {
		entryPoints[e.name] = e
	}
	for _, e := range d.entryPoints {
		if options.EntryPoint != "" && e.name != options.EntryPoint {
			continue
		}
		other, ok := entryPoints[cmp.Or(options.Renamed[e.name], e.name)]
		if !ok {
			return "B lacks the entry point " + strconv.Quote(e.name)
		}
		if difference := e.difference(&other); difference != "" {
			return e.name + ": " + difference
		}
	}
	return ""
}

func (e *entryPoint) difference(b *entryPoint) string {
	descriptions := map[string]string{}
	for _, v := range e.varyings {
		descriptions[v.place] = v.description
	}
	for _, v := range b.varyings {
		description, ok := descriptions[v.place]
		if ok && description != v.description {
			return "the " + v.place + " is " + description + " in A, and " + v.description + " in B"
		}
		if !ok && strings.HasPrefix(v.place, "input") {
			return "only B has an " + v.place
		}
	}
	return ""
}

func (d *Declarations) overridesByKey() map[string]override {
	overrides := map[string]override{}
	for _, o := range d.overrides {
		overrides[o.key] = o
	}
	return overrides
}

// SpecIDsIn pairs overrides as a pipeline does, for [Options.SpecIDs]. oldKeys has a's key for each that has changed.
func (d *Declarations) SpecIDsIn(a *Declarations, oldKeys map[string]string) map[uint32]uint32 {
	ids, overrides := map[uint32]uint32{}, a.overridesByKey()
	for key, old := range oldKeys {
		overrides[key] = overrides[old]
		delete(overrides, old)
	}
	for _, o := range d.overrides {
		if o.derived {
			continue
		}
		ids[o.specID] = Unpaired
		if other, ok := overrides[o.key]; ok && !other.derived {
			ids[o.specID] = other.specID
		}
	}
	return ids
}

// DerivedOverrides has a value for each override whose default depends on others.
func (d *Declarations) DerivedOverrides() map[string]string {
	values := map[string]string{}
	for _, o := range d.overrides {
		if o.derived && o.typeName == "bool" {
			values[o.key] = "true"
		} else if o.derived {
			values[o.key] = "3"
		}
	}
	return values
}
