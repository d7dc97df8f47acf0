package core

// A Verdict says whether two shaders behave alike.
type Verdict string

// The verdicts.
const (
	Same      Verdict = "same"
	Different Verdict = "different"
	Skipped   Verdict = "skipped" // something could not be compared, and the rest showed no difference
)

// A Comparison is the result of [Verify].
//
//json:fields
type Comparison struct {
	Verdict Verdict `json:"verdict"`
	// Detail is the first difference, or else what was not compared and how much was.
	Detail string `json:"detail"`
	// Steps counts the instructions that each shader executed on the same inputs.
	Steps [2]int64 `json:"steps"`
	// Inputs lists the first values of each input on which the shaders differ.
	Inputs []string `json:"inputs"`
}

// NotVerified starts the warning that [Optimize] gives when [Options.Verify] could not compare everything.
const NotVerified = "not verified: "
