package core

import (
	"strings"

	"github.com/shaderopt/shaderopt/opt"
)

// A Pass describes a name that [Options.Passes] and the command line know.
type Pass struct {
	Name string `json:"name"`
	// Argument is empty if the pass takes none, and in brackets if it is optional.
	Argument    string `json:"argument"`
	Description string `json:"description"`
	// CoveredBy names the pass that does the work of this spirv-opt flag.
	CoveredBy string `json:"coveredBy"`
	// Refusal says why this spirv-opt flag is not supported.
	Refusal string `json:"refusal"`
}

// Passes lists every pass, and every other pass flag of spirv-opt.
func Passes() (passes []Pass) {
	for p := range opt.Passes {
		passes = append(passes, Pass{p.Name, p.Argument, p.Description, p.CoveredBy, p.Refusal})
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
