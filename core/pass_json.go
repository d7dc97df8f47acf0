package core

import "github.com/shaderopt/shaderopt/internal/jsonw"

// WriteJSON writes p as an object with its fields' names in lower camel case.
func (p Pass) WriteJSON(w *jsonw.Writer) {
	w.Object().Key("name").String(p.Name).Key("argument").String(p.Argument).Key("description").String(p.Description)
	w.Key("coveredBy").String(p.CoveredBy).Key("refusal").String(p.Refusal).EndObject()
}
