package core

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
func Passes() []Pass {
	return []Pass{{Name: passStripDebug, Description: "drop names and line information"}}
}

func findPass(name string) (Pass, bool) {
	for _, pass := range Passes() {
		if pass.Name == name {
			return pass, true
		}
	}
	return Pass{}, false
}
