package core

import "github.com/shaderopt/shaderopt/internal/base/jsonw"

// A Verdict says whether two shaders behave alike.
type Verdict string

// The verdicts.
const (
	Same      Verdict = "same"
	Different Verdict = "different"
	Skipped   Verdict = "skipped" // nothing could be compared
)

// A Comparison is the result of [Verify].
type Comparison struct {
	Verdict Verdict `json:"verdict"`
	// Detail is the first difference, or why the pair was skipped, or how much was compared.
	Detail string `json:"detail"`
	// Steps counts the instructions that each shader executed on the same inputs.
	Steps [2]int64 `json:"steps"`
	// Inputs lists the first values of each input on which the shaders differ.
	Inputs []string `json:"inputs"`
}

// WriteJSON writes c as encoding/json would.
func (c *Comparison) WriteJSON(w *jsonw.Writer) {
	c.WriteFields(w.Object())
	w.EndObject()
}

// WriteFields adds c's fields to an object that is being written.
func (c *Comparison) WriteFields(w *jsonw.Writer) {
	w.Key("verdict").String(string(c.Verdict)).Key("detail").String(c.Detail)
	w.Key("steps").Array().Int64(c.Steps[0]).Int64(c.Steps[1]).EndArray().Key("inputs").Strings(c.Inputs)
}

// NotVerified starts the warning that [Optimize] gives when [Options.Verify] had nothing to compare.
const NotVerified = "not verified: "
