package core

import "github.com/shaderopt/shaderopt/opt"

// A Pass describes a name that [Options.Passes] and the command line know.
type Pass struct {
	Name string
	// Argument is empty if the pass takes none, and in brackets if it is optional: "N", "[N]".
	Argument    string
	Description string
	// CoveredBy names the pass that does the work of this spirv-opt flag.
	CoveredBy string
	// Refusal says why this spirv-opt flag is not supported.
	Refusal string
}

// Passes lists every pass, and every other pass flag of spirv-opt.
func Passes() (passes []Pass) {
	for p := range opt.Passes {
		passes = append(passes, describePass(p))
	}
	return passes
}

func findPass(name string) (Pass, bool) {
	if p := opt.Find(name); p != nil {
		return describePass(p), true
	}
	return Pass{}, false
}

func describePass(p *opt.Pass) Pass {
	return Pass{p.Name, p.Argument, p.Description, p.CoveredBy, p.Refusal}
}
