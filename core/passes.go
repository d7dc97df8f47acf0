package core

import (
	"strings"

	"github.com/shaderopt/shaderopt/internal/base/jsonw"
	"github.com/shaderopt/shaderopt/opt"
)

// A Pass describes a name that [Options.Passes] and the command line know. It has the fields of [opt.Pass].
type Pass opt.Pass

// Passes lists every pass, and every other pass flag of spirv-opt.
func Passes() (passes []Pass) {
	for p := range opt.Passes {
		passes = append(passes, Pass(*p))
	}
	return passes
}

// Synopsis is p as a flag, with its argument: "--loop-fusion[=N]".
func (p Pass) Synopsis() string {
	if optional, ok := strings.CutPrefix(p.Argument, "["); ok {
		return "--" + p.Name + "[=" + optional
	}
	return strings.TrimSuffix("--"+p.Name+"="+p.Argument, "=")
}

// WriteJSON writes p as an object with its fields' names in lower camel case.
func (p Pass) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("name").String(p.Name).Key("argument").String(p.Argument).Key("description").String(p.Description)
	w.Key("coveredBy").String(p.CoveredBy).Key("refusal").String(p.Refusal).EndObject()
}
