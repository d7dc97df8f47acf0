package opt

// A Pass is a name that users can ask for. It has one of a function, CoveredBy and Refusal.
type Pass struct {
	Name string
	// Argument is empty if the pass takes none, and in brackets if it is optional: "N", "[N]".
	Argument    string
	Description string
	// CoveredBy names the pass that does the work of this spirv-opt flag.
	CoveredBy string
	// Refusal says why this spirv-opt flag is not supported.
	Refusal string

	run func(o *Optimizer, argument string) error
}

// Passes yields every pass, and every other pass flag of spirv-opt.
func Passes(yield func(*Pass) bool) {
	for _, table := range [...][]Pass{ownPasses[:], spirvOptFlags[:]} {
		for i := range table {
			if !yield(&table[i]) {
				return
			}
		}
	}
}

// Find is the pass with a name, or nil.
func Find(name string) *Pass {
	for p := range Passes {
		if p.Name == name {
			return p
		}
	}
	return nil
}

var ownPasses = [...]Pass{
	{Name: "strip-debug", Description: "drop names and line information",
		run: func(o *Optimizer, _ string) error { o.StripDebug = true; return nil }},
}
